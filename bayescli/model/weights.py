"""Arrays of non-negative numbers, kept as logs or as exact fractions behind the same operators.

The update is written once against these, so `--exact` is a choice of class and not a second engine. The first axis
holds separate rows. NaN stands for an undefined number, such as 0/0, and is always looked for by whoever needs the
answer; so numpy's warnings about it are turned off, once, by the command line.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from bayescli.model import rationals
from bayescli.model.axes import Array, Symbolic, as_array
from bayescli.model.special import log_one_minus, log_rising

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Along = int | tuple[int, ...]

# A log of exactly 0 means certainty. One that is too near 0 for a float is rounded down to this instead.
LOG_NEARLY_ONE = -math.ulp(0.0)


def log_of(value: Fraction | float) -> float:
    """The log to full precision, near 1 and far outside a float's range too."""
    if isinstance(value, float):
        return math.log(value) if value > 0 else -math.inf if value == 0 else math.nan
    top, bottom = value.numerator, value.denominator
    if top <= 0:
        return math.nan if top else -math.inf
    if bottom < 2 * top < 4 * bottom:
        return math.log1p((top - bottom) / bottom) or (LOG_NEARLY_ONE if top < bottom else 0.0)
    if abs(top.bit_length() - bottom.bit_length()) < 1000:
        return math.log(top / bottom)
    return math.log(top) - math.log(bottom)


class Weights(ABC):
    __slots__ = ("data",)
    ZERO: ClassVar[Any]
    ONE: ClassVar[Any]

    def __init__(self, data: Array) -> None:
        self.data = data

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.data[index])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @classmethod
    def ones(cls, *shape: int) -> Self:
        return cls(np.full(shape, cls.ONE))

    @classmethod
    def stack(cls, parts: Sequence["Weights"], axis: int = 0) -> Self:
        return cls(np.stack(np.broadcast_arrays(*(part.data for part in parts)), axis))

    @classmethod
    def join(cls, parts: Sequence["Weights"], axis: int = 0) -> Self:
        return cls(np.concatenate([part.data for part in parts], axis))

    def reshape(self, *shape: int) -> Self:
        return type(self)(self.data.reshape(shape))

    def broadcast(self, shape: tuple[int, ...]) -> Self:
        return self if self.data.shape == shape else type(self)(np.broadcast_to(self.data, shape))

    def flat(self) -> Self:
        """[row, cell]"""
        return type(self)(self.data.reshape(len(self.data), math.prod(self.data.shape[1:])))

    def where(self, mask: Any, other: "Weights") -> Self:
        return type(self)(np.where(mask, self.data, other.data))

    def only(self, mask: Any) -> Self:
        """These weights where the mask holds, and 0 elsewhere."""
        return type(self)(np.where(mask, self.data, self.ZERO))

    def valid(self, mask: Any) -> Self:
        """These weights where the mask holds, and undefined elsewhere."""
        return self if np.all(mask) else type(self)(np.where(mask, self.data, np.nan))

    def is_positive(self) -> Mask:
        mask: Mask = self.data > self.ZERO
        return mask

    def is_finite(self) -> Mask:
        mask: Mask = self.data < math.inf
        return mask

    def peak(self, axis: Along = -1) -> Self:
        return type(self)(self.data.max(axis, keepdims=True))

    @classmethod
    @abstractmethod
    def of(cls, values: Iterable[Fraction]) -> Self: ...

    @classmethod
    @abstractmethod
    def lift(cls, numbers: Array) -> Self:
        """From plain numbers. A negative one is undefined."""

    @classmethod
    @abstractmethod
    def rising(cls, first: Any, count: Any) -> Self:
        """first (first+1) … (first+count-1)"""

    @abstractmethod
    def __mul__(self, other: "Weights") -> Self: ...

    @abstractmethod
    def __truediv__(self, other: "Weights") -> Self: ...

    @abstractmethod
    def __add__(self, other: "Weights") -> Self: ...

    @abstractmethod
    def __sub__(self, other: "Weights") -> Self:
        """For other <= self, but for rounding."""

    @abstractmethod
    def __pow__(self, times: Any) -> Self:
        """For times other than 0."""

    @abstractmethod
    def sum(self, axis: Along = -1) -> Self:
        """The axes stay, with length 1."""

    @abstractmethod
    def product(self) -> Self:
        """Of the rows."""

    @abstractmethod
    def normalised(self) -> Self:
        """Along the last axis."""

    @abstractmethod
    def average(self, values: "Weights") -> Self:
        """The mean of the values under these weights, which add up to 1 along the last axis."""

    @abstractmethod
    def running_product(self, start: "Weights", correction: "Weights") -> tuple[Self, Self]:
        """`start` times each leading run of rows, and the factor that undoes the rounding so far."""

    @abstractmethod
    def logs(self) -> Floats: ...

    @abstractmethod
    def plain(self) -> Array: ...


class Logs(Weights):
    __slots__ = ()
    ZERO = -math.inf
    ONE = 0.0

    @classmethod
    def of(cls, values: Iterable[Fraction]) -> Self:
        return cls(np.array([log_of(value) for value in values]))

    @classmethod
    def lift(cls, numbers: Array) -> Self:
        return cls(np.log(numbers))

    @classmethod
    def rising(cls, first: Any, count: Any) -> Self:
        return cls(log_rising(first, count))

    def __mul__(self, other: Weights) -> Self:
        return type(self)(self.data + other.data)

    def __truediv__(self, other: Weights) -> Self:
        return type(self)(self.data - other.data)

    def __add__(self, other: Weights) -> Self:
        return type(self)(np.logaddexp(self.data, other.data))

    def __sub__(self, other: Weights) -> Self:
        difference = self.data + log_one_minus(other.data - self.data)
        return type(self)(np.where(other.data >= self.data, -math.inf, difference))

    def __pow__(self, times: Any) -> Self:
        return type(self)(self.data * times)

    def sum(self, axis: Along = -1) -> Self:
        data = self.data
        if isinstance(data, Symbolic):
            return type(self)(data.apply("logsumexp", data, axis))
        if isinstance(axis, int) and data.shape[axis] <= 16 and data.size <= 1 << 18:
            # One call, but its rounding errors grow with the length.
            return type(self)(np.logaddexp.reduce(data, axis, keepdims=True))
        top = data.max(axis, keepdims=True)
        others = data - np.where(np.isfinite(top), top, 0.0)
        is_top = others == 0
        np.exp(others, out=others)
        others[is_top] = 0.0  # the largest is kept apart, so that log1p sees what little the others may add
        ties = np.count_nonzero(is_top, axis, keepdims=True) - 1
        return type(self)(top + np.log1p(others.sum(axis, keepdims=True) + ties))

    def product(self) -> Self:
        return type(self)(self.data.sum(0, keepdims=True))

    def normalised(self) -> Self:
        relative = self / self.peak()
        log_total = relative.sum().data
        if not log_total.all():
            has_rivals = self.is_positive().sum(-1, keepdims=True) > 1
            log_total = np.where((log_total == 0) & has_rivals, -LOG_NEARLY_ONE, log_total)
        relative.data -= log_total
        return relative

    def average(self, values: Weights) -> Self:
        # Dividing by the weights' own rounded sum makes the mean of ones exactly 1.
        mean = ((self * values).sum() / self.sum()).data
        if (mean >= 0).any():
            living = np.where(self.is_positive(), values.data, 0.0)
            below_one = (living.max(-1, keepdims=True) <= 0) & (living.min(-1, keepdims=True) < 0)
            mean = np.where((mean >= 0) & below_one, LOG_NEARLY_ONE, mean)
        return type(self)(mean)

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

    def plain(self) -> Array:
        return as_array(np.exp(self.data))


class Fractions(Weights):
    __slots__ = ()
    ZERO = Fraction(0)
    ONE = Fraction(1)

    @classmethod
    def of(cls, values: Iterable[Fraction]) -> Self:
        return cls(np.array(list(values), dtype=object))

    @classmethod
    def lift(cls, numbers: Array) -> Self:
        return cls(numbers if numbers.dtype == object else rationals.from_whole(numbers)).valid(numbers >= 0)

    @classmethod
    def rising(cls, first: Any, count: Any) -> Self:
        return cls(rationals.rising(first, count))

    def __mul__(self, other: Weights) -> Self:
        return type(self)(rationals.safely(operator.mul, self.data, other.data))

    def __truediv__(self, other: Weights) -> Self:
        return type(self)(rationals.quotient(self.data, other.data))

    def __add__(self, other: Weights) -> Self:
        return type(self)(rationals.safely(operator.add, self.data, other.data))

    def __sub__(self, other: Weights) -> Self:
        return type(self)(rationals.safely(operator.sub, self.data, other.data)).only(~(other.data >= self.data))

    def __pow__(self, times: Any) -> Self:
        return type(self)(rationals.power(self.data, times, rows=max(1, len(self), len(np.atleast_1d(times)))))

    def sum(self, axis: Along = -1) -> Self:
        if len(self):
            rationals.admit_sum(self.data[-1:], self.data[-1:].size)
        return type(self)(self.data.sum(axis, keepdims=True))

    def product(self) -> Self:
        self._admit_product(self.data)
        return type(self)(self.data.prod(0, keepdims=True))

    def normalised(self) -> Self:
        return self / self.sum()

    def average(self, values: Weights) -> Self:
        return (self * values).sum()

    def running_product(self, start: Weights, correction: Weights) -> tuple[Self, Self]:
        factors = np.concatenate([start.data, self.data])
        self._admit_product(factors)
        return type(self)(factors.cumprod(0)[1:]), self.ones(*self.shape)

    @staticmethod
    def _admit_product(factors: Array) -> None:
        rationals.admit(rationals.digits(factors).sum(0).max(), factors[0:1].size)

    def logs(self) -> Floats:
        return np.array([log_of(value) for value in self.data.flat], dtype=float).reshape(self.data.shape)

    def plain(self) -> Array:
        return self.data


def numbers_for(exact: bool) -> type[Weights]:
    return Fractions if exact else Logs
