"""The factors that densities are made of.

Each gives its log at every point and, given counts [row, 1, …], the sum of its logs over the rows. The sum takes out
whatever does not vary by row, so where sufficient statistics exist it costs the grid plus the data, not their product.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import mul
from typing import Any

import numpy as np

from bayescli.model import rationals
from bayescli.model.axes import Array, as_array
from bayescli.model.family import Separated, Term, total, varies
from bayescli.model.special import log_power, log_rising
from bayescli.model.threads import BLOCK, sum_over_rows
from bayescli.model.weights import Weights


def _total_by_value(function: Callable[[Array, Array], Array], data: Array, unknown: Array, counts: Array) -> Array:
    """Of function(data, unknown), once for each distinct value of the unknown."""
    distinct, which = np.unique(unknown, return_inverse=True)
    data, weights = data.reshape(-1, 1), counts.ravel()
    sums = sum_over_rows(
        lambda rows: weights[rows] @ function(data[rows], distinct), len(data), max(1, BLOCK // len(distinct))
    )
    return as_array(sums[which].reshape(unknown.shape))


def _are_apart(data: Any, unknown: Any, counts: Array) -> bool:
    return varies(data, counts) and data.size == len(data) and not varies(unknown, counts)


@dataclass(eq=False, repr=False)
class Power(Term):
    """base^exponent, where 0^0 is 1."""

    base: Any
    exponent: Any = 1

    def _log_base(self) -> Array:
        return self.base.data if isinstance(self.base, Weights) else as_array(np.log(self.base))

    def log(self) -> Array:
        return log_power(self.exponent, self._log_base())

    def summed(self, counts: Array) -> Array:
        if isinstance(self.base, Separated):
            return reduce(np.add, (Power(part[0], self.exponent).summed(counts) for part in self.base))
        log_base = self._log_base()
        if not varies(log_base, counts):
            return log_power(total(self.exponent, counts), log_base)
        if not varies(self.exponent, counts):
            return log_power(self.exponent, total(log_base, counts))
        return total(log_power(self.exponent, log_base), counts)

    def exact(self) -> Array:
        return rationals.power(self.base.data if isinstance(self.base, Weights) else self.base, self.exponent)


@dataclass(eq=False, repr=False)
class Rising(Term):
    """first (first+1) … (first+count-1), or its reciprocal. With first = 1 it is count!."""

    first: Any
    count: Any
    sign: int = 1

    def _log(self, count: Any, first: Any) -> Array:
        return log_rising(first, count)

    def log(self) -> Array:
        return self.sign * self._log(self.count, self.first)

    def summed(self, counts: Array) -> Array:
        if _are_apart(self.count, self.first, counts):
            return self.sign * _total_by_value(self._log, self.count, as_array(self.first), counts)
        return total(self.log(), counts)

    def exact(self) -> Array:
        return rationals.power(rationals.rising(self.first, self.count), self.sign)


class Falling(Rising):
    """first (first-1) … (first-count+1)"""

    def _log(self, count: Any, first: Any) -> Array:
        return log_rising(first - count + 1, count)

    def exact(self) -> Array:
        return Rising(self.first - self.count + 1, self.count, self.sign).exact()


class Decay(Term):
    """exp(-product of the factors)"""

    def __init__(self, *factors: Array | Separated) -> None:
        self.factors = [
            part for one in factors for part in (one.data + one.unknowns if isinstance(one, Separated) else [one])
        ]

    def log(self) -> Array:
        return -reduce(mul, self.factors)

    def summed(self, counts: Array) -> Array:
        varying = reduce(mul, [factor for factor in self.factors if varies(factor, counts)], 1.0)
        return reduce(mul, [factor for factor in self.factors if not varies(factor, counts)], -total(varying, counts))


@dataclass(eq=False, repr=False)
class Bell(Term):
    """exp(-((x - centre) / scale)^2 / 2)"""

    x: Array
    centre: Any
    scale: Array

    def log(self) -> Array:
        return as_array(-0.5 * np.square((self.x - self.centre) / self.scale))

    def summed(self, counts: Array) -> Array:
        scale = self.scale
        if varies(scale, counts):
            if scale.size > len(scale):
                return total(self.log(), counts)
            counts, scale = counts / np.square(scale), np.ones(1)
        if isinstance(self.centre, Separated):
            squares = _regression_squares(self.x, self.centre, counts)
        elif _are_apart(self.x, self.centre, counts):
            # About the data's own middle: raw sums of squares cancel to nothing when the mean is 1e9 times the sd.
            middle = total(self.x, counts) / counts.sum()
            deviations, offset = self.x - middle, self.centre - middle
            squares = total(np.square(deviations), counts) + offset * (
                counts.sum() * offset - 2 * total(deviations, counts)
            )
        else:
            deviations = self.x - self.centre
            squares = total(np.square(deviations, out=deviations), counts)
        return as_array(squares * (-0.5 / np.square(scale)))


def _regression_squares(x: Array, centre: Separated, counts: Array) -> Array:
    """The triangle of a QR factorisation has the same sum of squares as all the rows, without their cancellation."""
    columns = np.stack([np.broadcast_to(column, counts.shape).ravel() for column in (*centre.data, x)], axis=1)
    triangle = np.linalg.qr(columns * np.sqrt(counts).reshape(-1, 1), mode="r")
    residuals = (reduce(np.subtract, map(np.multiply, row[:-1], centre.unknowns), row[-1]) for row in triangle)
    return reduce(np.add, map(np.square, residuals))


@dataclass(eq=False, repr=False)
class Tent(Term):
    """exp(-|x - centre| / scale)"""

    x: Array
    centre: Array
    scale: Array

    def log(self) -> Array:
        return as_array(-np.abs(self.x - self.centre) / self.scale)

    def summed(self, counts: Array) -> Array:
        if varies(self.scale, counts):
            return total(self.log(), counts)
        if not _are_apart(self.x, self.centre, counts):
            return as_array(-total(np.abs(self.x - self.centre), counts) / self.scale)
        order = self.x.ravel().argsort()
        middle = self.x.flat[order[len(order) // 2]]
        x, weights, centre = self.x.ravel()[order] - middle, counts.ravel()[order], self.centre - middle
        count_below, sum_below = (np.concatenate([[0], column.cumsum()]) for column in (weights, weights * x))
        at = x.searchsorted(centre)
        distances = centre * (2 * count_below[at] - count_below[-1]) + sum_below[-1] - 2 * sum_below[at]
        return as_array(-distances / self.scale)


@dataclass(eq=False, repr=False)
class Stretched(Term):
    """exp(-(x / scale)^shape)"""

    x: Array
    scale: Array
    shape: Array

    def log(self) -> Array:
        return as_array(-((self.x / self.scale) ** self.shape))

    def summed(self, counts: Array) -> Array:
        if varies(self.scale, counts) or not _are_apart(self.x, self.shape, counts):
            return total(self.log(), counts)
        top = self.x.max() or 1.0  # powers of x / top cannot overflow
        sums = _total_by_value(lambda log, shape: np.exp(log * shape), np.log(self.x / top), self.shape, counts)
        return as_array(-sums * (top / self.scale) ** self.shape)


@dataclass(eq=False, repr=False)
class Student(Term):
    """(1 + ((x - centre) / scale)^2 / df)^(-(df + 1) / 2)"""

    x: Array
    centre: Array
    scale: Array
    df: Any

    def log(self) -> Array:
        z = np.abs(self.x - self.centre) / (self.scale * np.sqrt(self.df))
        logs = np.log1p(np.square(z))
        if (z > 1e150).any():
            logs = np.where(z > 1e150, 2 * np.log(z), logs)
        return as_array(-(self.df + 1) / 2 * logs)

    def summed(self, counts: Array) -> Array:
        arrays = (self.x, self.centre, self.scale, self.df)
        cells = math.prod(np.broadcast_shapes(counts.shape, *map(np.shape, arrays))[1:])
        step = max(1, BLOCK // cells)

        def rows_of(rows: Any) -> "Student":
            return Student(*(array[rows] if varies(array, counts) else array for array in arrays))

        def part(rows: slice) -> Array:
            term, weights = rows_of(rows), counts[rows]
            fast = term._by_products() if len(weights) > 1 and (weights == 1).all() else None
            if fast is not None:
                return fast
            blocks = (slice(at, min(at + step, rows.stop)) for at in range(rows.start, rows.start + len(weights), step))
            return reduce(np.add, (total(rows_of(block).log(), counts[block]) for block in blocks))

        if varies(self.scale, counts) or varies(self.df, counts) or cells < 1000:
            return sum_over_rows(lambda rows: total(rows_of(rows).log(), counts[rows]), len(counts), step)
        return sum_over_rows(part, len(counts), max(2, min(64, 16 * BLOCK // self.centre[:1].size)))

    def _by_products(self) -> Array | None:
        """One log of a product of many rows, which is several times faster than a log for each."""
        squares, width = np.square(self.x - self.centre), self.df * np.square(self.scale)
        usable = width[width > 0]
        if not usable.size or np.max(self.df) > 1e4 or len(squares) < 2:  # a large df needs log1p's accuracy
            return None
        unit = usable.min()
        squares, width = squares / unit, width / unit
        reach = np.log10(usable.max() / unit + squares.max() + 1)
        if not reach < 100:
            return None
        at_once, logs = int(300 / reach), -len(squares) * np.log(width)
        factor = squares[:1] + width
        for start in range(0, len(squares), at_once):
            product = squares[start : start + 1] + width
            for row in range(start + 1, min(start + at_once, len(squares))):
                product *= np.add(squares[row : row + 1], width, out=factor)
            logs = logs + np.log(product, out=product)
        return as_array(-(self.df + 1) / 2 * logs)
