"""Least squares over sets of rows that each have a scale of their own, for many values of those scales at once.

Every set is a triangle whose columns are the weights' and then some right-hand sides. No normal equations are formed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayescli.data.statistics import factor_r
from bayescli.model.weights import Floats

_NOTHING = 1e-13  # beside a column's own size, this much is only rounding


class Fit(NamedTuple):
    """At each point, the weights are normal: basis @ (centre + spread * z)."""

    basis: Floats  # [point or 1, weight, direction]
    centre: Floats  # [point, direction]
    spread: Floats  # [point, direction]
    squares: Floats  # [point]: the least sum of them
    log_volume: Floats  # [point]: of the root of the covariance

    def projected(self, forms: Floats) -> tuple[Floats, Floats]:
        """The means and the variances of these combinations of the weights: [point, form]."""
        if len(self.basis) == 1:
            turned = forms @ self.basis[0]
            return self.centre @ self.basis[0].T @ forms.T, np.square(self.spread) @ np.square(turned).T
        means = (self.basis @ self.centre[..., None])[..., 0] @ forms.T
        return means, np.square(forms @ self.basis * self.spread[:, None]).sum(2)


def undetermined(sets: Sequence[Floats], size: int) -> list[int]:
    """The weights of some combination that no row tells anything about."""
    rows = np.vstack(
        [np.zeros((size, size)), *(one[:, :size] / (np.abs(one[:, :size]).max(initial=0) or 1) for one in sets)]
    )
    if (
        not size
        or (np.abs(rows[size:]).sum(1, keepdims=True) == np.abs(rows[size:])).any(0, where=rows[size:] != 0).all()
    ):
        return []  # each has a row to itself, as a proper prior gives it
    rows = factor_r(rows / np.maximum(np.linalg.norm(rows, axis=0), 1e-300))
    if np.abs(np.diag(rows)).min() > 10 * _NOTHING:
        return []
    return np.flatnonzero(np.abs(np.linalg.svd(rows)[2][-1]) > 1e-6).tolist()


class Squares:
    """The first set has a scale of 1."""

    def __init__(self, sets: Sequence[Floats], size: int) -> None:
        self._sets, self._size = sets, size
        self.cost = 1 + (size * size // 200 if len(sets) <= 2 else size**3 // 100 + size * size)  # of a point, in rows
        if len(sets) <= 2:
            self._diagonalise(sets[0], sets[1] if len(sets) == 2 else sets[0][:0])

    def fit(self, scales: Sequence[Floats], sides: Floats) -> Fit:
        """The scales of the other sets are each [point]; `sides` [point, side] combine the right-hand sides."""
        if len(self._sets) > 2:
            return self._factorised(scales, sides)
        ratio = np.square(self._unit / scales[0])[:, None] if scales else np.zeros((1, 1))
        a, b, fixed, scaled = self._a, self._b, sides @ self._fixed_sides.T, sides @ self._scaled_sides.T
        pull, along, precision = fixed @ self._fixed_basis, scaled[:, : self._size], a * a + ratio * b * b
        centre = (pull + ratio * b * along) / precision
        misfit = np.square((b * pull - a * a * along) / precision).sum(1) + np.square(scaled[:, self._size :]).sum(1)
        off = centre @ self._fixed_basis.T - fixed
        squares = np.square(off).sum(1) + ratio[:, 0] * misfit
        spread = np.broadcast_to(precision**-0.5, centre.shape)
        return Fit(self._basis[None], centre, spread, squares, np.log(spread).sum(1) - self._log_determinant)

    def _diagonalise(self, fixed: Floats, scaled: Floats) -> None:
        """With one unknown scale, one basis serves every value of it (the generalised SVD, by the CS decomposition)."""
        size = self._size
        spread = np.linalg.norm(scaled[:, -1]) / np.sqrt(max(1, len(scaled)))
        self._unit = spread or (np.linalg.norm(scaled) / (np.linalg.norm(fixed[:, :size]) or 1)) or 1.0
        q, r = np.linalg.qr(np.vstack([scaled[:, :size] / self._unit, fixed[:, :size]]))
        left, b, right = (
            np.linalg.svd(q[: len(scaled)])
            if len(scaled) and size
            else (np.eye(len(scaled)), np.zeros(0), np.eye(size))
        )
        self._b = np.pad(np.where(b > _NOTHING, b, 0.0), (0, size - len(b)))
        self._fixed_basis = q[len(scaled) :] @ right.T
        a = np.linalg.norm(self._fixed_basis, axis=0)
        self._a = np.where((a > _NOTHING) | (self._b == 0), a, 0.0)
        self._fixed_basis *= self._a > 0
        self._fixed_sides = fixed[:, size:]
        sides = np.pad(left.T @ scaled[:, size:] / self._unit, ((0, max(0, size - len(scaled))), (0, 0)))
        # What is left of rows that can be fitted exactly must be 0, or a scale near 0 would seem to be ruled out.
        is_left = np.arange(len(sides)) >= np.count_nonzero(self._b)
        sides[is_left] *= np.linalg.norm(sides[is_left], axis=0) > _NOTHING / 10 * np.linalg.norm(sides, axis=0)
        self._scaled_sides = sides
        self._basis = np.linalg.solve(r, right.T) if size else np.zeros((0, 0))
        self._log_determinant = np.log(np.abs(np.diag(r))).sum()

    def _factorised(self, scales: Sequence[Floats], sides: Floats) -> Fit:
        size, count = self._size, len(sides)
        parts = []
        for rows, scale in zip(self._sets, [np.ones(count), *scales], strict=True):
            left = np.broadcast_to(rows[:, :size], (count, len(rows), size))
            parts.append(np.concatenate([left, (sides @ rows[:, size:].T)[..., None]], 2) / scale[:, None, None])
        rows = np.concatenate([*parts, np.zeros((count, 1, size + 1))], 1)
        # Householder's method keeps each row's digits only if the heaviest come first.
        order = np.argsort(-np.abs(rows[..., :size]).max(2, initial=0), axis=1)
        r = factor_r(np.take_along_axis(rows, order[..., None], 1))
        diagonal = np.abs(np.diagonal(r, axis1=1, axis2=2)[:, :size])
        is_sound = np.asarray(((diagonal > 0) & (diagonal < np.inf)).all(1))
        basis = np.linalg.inv(np.where(is_sound[:, None, None], r[:, :size, :size], np.eye(size)))
        squares = np.where(is_sound, np.square(r[:, size, size]), np.inf)
        return Fit(
            basis,
            r[:, :size, size],
            np.ones((count, size)),
            squares,
            -np.log(np.where(is_sound[:, None], diagonal, 1)).sum(1),
        )
