"""Real numbers as a sign and a log, so that a product of densities neither underflows nor overflows."""

from typing import Any, NamedTuple

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.special import log_power

_CANCELLED = 8 * np.finfo(float).eps


class Signed(NamedTuple):
    log: Array
    is_negative: Any = False  # or an array

    @classmethod
    def of(cls, values: Array) -> "Signed":
        is_negative = values < 0
        return cls(np.log(np.abs(values)), is_negative) if is_negative.any() else cls(np.log(values))

    def plain(self) -> Array:
        return self._with_sign(np.exp(self.log))

    def positive_log(self) -> Array:
        """NaN for a negative number."""
        if self.is_negative is False:
            return self.log
        return np.where(self.is_negative & (self.log > -np.inf), np.nan, self.log)

    def negated(self) -> "Signed":
        return Signed(self.log, self.is_negative ^ True)

    def times(self, other: "Signed") -> "Signed":
        return Signed(self.log + other.log, self.is_negative ^ other.is_negative)

    def to_the(self, exponent: Array) -> "Signed":
        log = log_power(exponent, self.log)
        if self.is_negative is False:
            return Signed(log)
        is_negative = self.is_negative & (self.log > -np.inf)
        return Signed(np.where(is_negative & (exponent % 1 != 0), np.nan, log), is_negative & (exponent % 2 == 1))

    def where(self, mask: Array, other: "Signed") -> "Signed":
        is_positive = self.is_negative is False and other.is_negative is False
        is_negative = False if is_positive else np.where(mask, self.is_negative, other.is_negative)
        return Signed(np.where(mask, self.log, other.log), is_negative)

    def plus(self, other: "Signed") -> "Signed":
        top = np.maximum(self.log, other.log)
        gap = np.where(np.isfinite(top), -np.abs(self.log - other.log), -np.inf)
        if self.is_negative is False and other.is_negative is False:
            return Signed(top + np.log1p(np.exp(gap)))
        opposed = self.is_negative ^ other.is_negative
        # What is left after cancellation is rounding error, unless one log is exactly 0, as in 1 - exp(-tiny).
        is_noise = -gap <= _CANCELLED * np.minimum(np.abs(self.log), np.abs(other.log))
        difference = np.where(is_noise, -np.inf, np.where(gap > -0.7, np.log(-np.expm1(gap)), np.log1p(-np.exp(gap))))
        log = top + np.where(opposed, difference, np.log1p(np.exp(gap)))
        return Signed(log, np.where(self.log >= other.log, self.is_negative, other.is_negative))

    def summed(self) -> "Signed":
        """Over the first axis."""
        top = self.log.max(0)
        top = np.where(np.isfinite(top), top, 0.0)
        rest = Signed.of(self._with_sign(np.exp(self.log - top)).sum(0))
        return Signed(rest.log + top, rest.is_negative)

    def multiplied(self) -> "Signed":
        """Over the first axis."""
        if self.is_negative is False:
            return Signed(self.log.sum(0))
        return Signed(self.log.sum(0), np.broadcast_to(self.is_negative, self.log.shape).sum(0) % 2 == 1)

    def _with_sign(self, sizes: Array) -> Array:
        return sizes if self.is_negative is False else np.where(self.is_negative, -sizes, sizes)
