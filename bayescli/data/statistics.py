"""Sufficient statistics. What they mean is an engine's business; here they only add up."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.weights import Floats

_NUMBERS_AT_ONCE = 1 << 12


class Statistics(NamedTuple):
    sums: Array
    triangle: Floats | None = None  # a few rows with the same sums of squares and products as all that were seen
    factor: Fraction = Fraction(1)  # under --exact, a constant of the likelihood

    @property
    def shape(self) -> tuple[int, int]:
        """How many sums, and how many columns in the triangle."""
        return len(self.sums), 0 if self.triangle is None else self.triangle.shape[1]

    def plus(self, other: "Statistics") -> "Statistics":
        rows = None if self.triangle is None or other.triangle is None else np.vstack([self.triangle, other.triangle])
        return Statistics(self.sums + other.sums, None if rows is None else triangle(rows), self.factor * other.factor)


def factor_r(rows: Floats) -> Floats:
    return np.asarray(np.linalg.qr(rows, mode="r"))


def triangle(rows: Floats) -> Floats:
    """R of their QR factorisation, a block that fits the processor's cache at a time."""
    step = max(8 * rows.shape[1], _NUMBERS_AT_ONCE // rows.shape[1])
    if len(rows) <= step:
        return factor_r(rows)
    whole = len(rows) // step * step
    blocks = factor_r(rows[:whole].reshape(-1, step, rows.shape[1]))
    return triangle(np.vstack([blocks.reshape(-1, rows.shape[1]), rows[whole:]]))
