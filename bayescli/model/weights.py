"""Arrays of non-negative numbers, kept as logs or as exact fractions behind the same operators.

The update is written once against these, so `--exact` is a choice of class and not a second engine.
Sums run over the last axis. 0/0 is NaN, which stands for an undefined answer.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from bayescli.model.factorials import log_falling

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# A log of exactly 0 means certainty. One that is too near 0 for a float is rounded down to this instead.
_LOG_NEARLY_ONE = -math.ulp(0.0)
_quietly = np.errstate(divide="ignore", invalid="ignore", under="ignore")


def log_of(value: Fraction | float) -> float:
    """The log to full precision, near 1 and far outside a float's range too."""
    if isinstance(value, float):
        return math.log(value)
    top, bottom = value.numerator, value.denominator
    if top == 0:
        return -math.inf
    if bottom < 2 * top < 4 * bottom:
        return math.log1p((top - bottom) / bottom) or (_LOG_NEARLY_ONE if top < bottom else 0.0)
    if abs(top.bit_length() - bottom.bit_length()) < 1000:
        return math.log(top / bottom)
    return math.log(top) - math.log(bottom)


class Weights(ABC):
    __slots__ = ("data",)
    ZERO: ClassVar[Any]
    ONE: ClassVar[Any]

    def __init__(self, data: NDArray[Any]) -> None:
        self.data = data

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.data[index])

    @classmethod
    def ones(cls, *shape: int) -> Self:
        return cls(np.full(shape, cls.ONE))

    @classmethod
    def stack(cls, parts: Sequence["Weights"]) -> Self:
        return cls(np.array([part.data for part in parts]))

    @classmethod
    def join(cls, parts: Sequence["Weights"], axis: int = 0) -> Self:
        return cls(np.concatenate([part.data for part in parts], axis))

    def only(self, mask: Mask) -> Self:
        """These weights where the mask holds, and 0 elsewhere."""
        return type(self)(np.where(mask, self.data, self.ZERO))

    def is_positive(self) -> Mask:
        mask: Mask = self.data > self.ZERO
        return mask

    def peak(self) -> Self:
        return type(self)(self.data.max(-1, keepdims=True))

    @classmethod
    @abstractmethod
    def of(cls, values: Iterable[Fraction]) -> Self: ...

    @classmethod
    @abstractmethod
    def falling(cls, n: Counts, k: Counts) -> Self:
        """n (n-1) … (n-k+1), for 1 <= k <= n."""

    @abstractmethod
    def __mul__(self, other: "Weights") -> Self: ...

    @abstractmethod
    def __truediv__(self, other: "Weights") -> Self: ...

    @abstractmethod
    def __add__(self, other: "Weights") -> Self: ...

    @abstractmethod
    def __pow__(self, times: Counts) -> Self:
        """For times >= 1."""

    @abstractmethod
    def sum(self) -> Self:
        """The last axis stays, with length 1."""

    @abstractmethod
    def normalised(self) -> Self: ...

    @abstractmethod
    def average(self, values: "Weights") -> Self:
        """The mean of the values under these weights, which add up to 1."""

    @abstractmethod
    def running_product(self, start: "Weights", correction: "Weights") -> tuple[Self, Self]:
        """`start` times each leading run of rows, and the factor that undoes the rounding so far."""

    @abstractmethod
    def logs(self) -> Floats: ...


class Logs(Weights):
    __slots__ = ()
    ZERO = -math.inf
    ONE = 0.0

    @classmethod
    def of(cls, values: Iterable[Fraction]) -> Self:
        return cls(np.array([log_of(value) for value in values]))

    @classmethod
    def falling(cls, n: Counts, k: Counts) -> Self:
        return cls(log_falling(n, k))

    def __mul__(self, other: Weights) -> Self:
        return type(self)(self.data + other.data)

    @_quietly
    def __truediv__(self, other: Weights) -> Self:
        return type(self)(self.data - other.data)

    def __add__(self, other: Weights) -> Self:
        return type(self)(np.logaddexp(self.data, other.data))

    def __pow__(self, times: Counts) -> Self:
        return type(self)(self.data * times)

    @_quietly
    def sum(self) -> Self:
        return type(self)(np.logaddexp.reduce(self.data, -1, keepdims=True) if self._is_short() else self._long_sum())

    def _is_short(self) -> bool:
        # Adding logs one by one is a single call, but its rounding errors grow with the length.
        return bool(self.data.shape[-1] <= 16)

    def _long_sum(self) -> Floats:
        top = self.data.max(-1, keepdims=True)
        below = self.data < top
        ties = (~below).sum(-1, keepdims=True) - 1
        others = np.where(below, np.exp(self.data - top), 0.0).sum(-1, keepdims=True)
        total: Floats = top + np.log1p(others + ties)
        return total

    def normalised(self) -> Self:
        relative = self / self.peak()
        log_total = relative.sum().data
        if not log_total.all():
            has_rivals = self.is_positive().sum(-1, keepdims=True) > 1
            log_total = np.where((log_total == 0) & has_rivals, -_LOG_NEARLY_ONE, log_total)
        return type(self)(relative.data - log_total)

    def average(self, values: Weights) -> Self:
        # Dividing by the weights' own rounded sum makes the mean of ones exactly 1.
        mean = ((self * values).sum() / self.sum()).data
        if (mean >= 0).any():
            living = np.where(self.is_positive(), values.data, 0.0)
            below_one = (living.max(-1, keepdims=True) <= 0) & (living.min(-1, keepdims=True) < 0)
            mean = np.where((mean >= 0) & below_one, _LOG_NEARLY_ONE, mean)
        return type(self)(mean)

    @_quietly
    def running_product(self, start: Weights, correction: Weights) -> tuple[Self, Self]:
        # Knuth's two-sum recovers each addition's rounding error (Ogita, Rump and Oishi 2005, Sum2). A million steps
        # then lose no more than one does, and the result does not depend on how the rows were cut into blocks.
        sums = np.concatenate([start.data, self.data]).cumsum(0)
        before, after = sums[:-1], sums[1:]
        added = after - before
        errors = np.where(after > -math.inf, (before - (after - added)) + (self.data - added), 0.0)
        errors[:1] += correction.data
        return type(self)(after), type(self)(errors.cumsum(0))

    def logs(self) -> Floats:
        return self.data


def _quotient(top: Fraction, bottom: Fraction) -> Fraction | float:
    return top / bottom if bottom else math.inf if top else math.nan


class Fractions(Weights):
    __slots__ = ()
    ZERO = Fraction(0)
    ONE = Fraction(1)

    @classmethod
    def of(cls, values: Iterable[Fraction]) -> Self:
        return cls(np.array(list(values), dtype=object))

    @classmethod
    def falling(cls, n: Counts, k: Counts) -> Self:
        return cls(np.frompyfunc(lambda n, k: Fraction(math.perm(n, k)), 2, 1)(n, k))

    def __mul__(self, other: Weights) -> Self:
        return type(self)(self.data * other.data)

    @_quietly
    def __truediv__(self, other: Weights) -> Self:
        return type(self)(np.frompyfunc(_quotient, 2, 1)(self.data, other.data))

    def __add__(self, other: Weights) -> Self:
        return type(self)(self.data + other.data)

    def __pow__(self, times: Counts) -> Self:
        return type(self)(self.data ** times.astype(object))

    def sum(self) -> Self:
        return type(self)(self.data.sum(-1, keepdims=True))

    def normalised(self) -> Self:
        return self / self.sum()

    def average(self, values: Weights) -> Self:
        return (self * values).sum()

    def running_product(self, start: Weights, correction: Weights) -> tuple[Self, Self]:
        products = np.concatenate([start.data, self.data]).cumprod(0)[1:]
        return type(self)(products), self.ones(*products.shape)

    def logs(self) -> Floats:
        return np.array([log_of(value) for value in self.data.flat], dtype=float).reshape(self.data.shape)
