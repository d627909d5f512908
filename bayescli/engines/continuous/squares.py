"""Least squares over sets of rows that each have a scale of their own, for many values of those scales at once.

Every set is a triangle whose columns are the weights' and then some right-hand sides. No normal equations are formed.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from bayescli.data.statistics import factor_r
from bayescli.model.weights import Floats

_NOTHING = 1e-13  # beside a column's own size, this much is only rounding
_MANY_WEIGHTS = 12


class Fit(NamedTuple):
    """At each point, the weights are normal: basis @ (centre + spread * z), where z is standard but for `narrowed`."""

    basis: Floats  # [point or 1, weight, direction]
    centre: Floats  # [point, direction]
    spread: Floats  # [point, direction]
    squares: Floats  # [point]: the least sum of them
    log_volume: Floats  # [point]: of the root of the covariance
    narrowed: tuple[Floats, Floats] | None = None  # unit vectors [point, direction, few], and z's sd along each

    def projected(self, forms: Floats) -> tuple[Floats, Floats]:
        """The means and the variances of these combinations of the weights: [point, form]."""
        if len(self.basis) > 1:
            return (self.basis @ self.centre[..., None])[..., 0] @ forms.T, np.square(self.roots(forms)).sum(2)
        turned = forms @ self.basis[0]
        variances = whole = np.square(self.spread) @ np.square(turned).T
        for along, sd in zip(*(one.T for one in self.narrowed or ()), strict=True):
            variances = variances - np.square((along.T * self.spread) @ turned.T) * (1 - sd**2)[:, None]
        return self.centre @ self.basis[0].T @ forms.T, np.maximum(variances, 1e-15 * whole)

    def roots(self, forms: Floats) -> Floats:
        """[point, form, direction]: how each combination varies with independent standard normals."""
        return self._narrow(forms @ self.basis * self.spread[:, None])

    def drawn(self, z: Floats) -> Floats:
        """[point, weight], from standard normals."""
        z = self.centre + self.spread * self._narrow(z[:, None])[:, 0]
        return z @ self.basis[0].T if len(self.basis) == 1 else (self.basis @ z[..., None])[..., 0]

    def _narrow(self, rows: Floats) -> Floats:
        if self.narrowed is None:
            return rows
        along, sds = self.narrowed
        return rows - (rows @ along * (1 - sds[:, None])) @ along.swapaxes(1, 2)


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


class Squares(Protocol):
    """The first set has a scale of 1."""

    cost: int  # of a point, in rows

    def fit(self, scales: Sequence[Floats], sides: Floats) -> Fit:
        """The scales of the other sets are each [point]; `sides` [point, side] combine the right-hand sides."""


def squares_of(sets: Sequence[Floats], size: int) -> Squares:
    if len(sets) <= 2:
        return _OneScale(sets[0], sets[1] if len(sets) == 2 else sets[0][:0], size)
    is_hierarchy = len(sets) == 3 and size >= max(_MANY_WEIGHTS, 2 * len(sets[0])) and not undetermined(sets[1:], size)
    return _TwoScales(sets, size) if is_hierarchy else _AnyScales(sets, size)


class _OneScale:
    """One basis serves every value of the scale (the generalised SVD, by the CS decomposition)."""

    def __init__(self, fixed: Floats, scaled: Floats, size: int, unit: float = 0.0) -> None:
        """The unit is a typical scale."""
        self._size, self.cost = size, 1 + size * size // 200
        self._unit = unit or float(np.linalg.norm(scaled[:, -1]) / np.sqrt(max(1, len(scaled))))
        self._unit = self._unit or float(np.linalg.norm(scaled) / (np.linalg.norm(fixed[:, :size]) or 1)) or 1.0
        self._diagonalise(fixed, scaled)

    def fit(self, scales: Sequence[Floats], sides: Floats) -> Fit:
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
        size = self._size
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


class _TwoScales:
    """As in a hierarchy: one basis serves the ratio of the scales, and the few other rows are added after."""

    def __init__(self, sets: Sequence[Floats], size: int) -> None:
        self._fixed, first, second = sets
        self._size, self.cost = size, 1 + size * (1 + len(self._fixed)) ** 2 + size * size // 200
        unit = float(np.linalg.norm(second[:, :size]) / (np.linalg.norm(first[:, :size]) or 1))
        self._scaled = _OneScale(first, second, size, unit)

    def fit(self, scales: Sequence[Floats], sides: Floats) -> Fit:
        (first, second), size = scales, self._size
        basis, centre, spread, squares, log_volume, _ = self._scaled.fit([second / first], sides)
        spread, squares, log_volume = spread * first[:, None], squares / first**2, log_volume + size * np.log(first)
        if not len(self._fixed):
            return Fit(basis, centre, spread, squares, log_volume)
        rows = self._fixed[:, :size] @ basis[0]
        along, gains, turn = np.linalg.svd(np.nan_to_num(spread[..., None] * rows.T), full_matrices=False)
        misses = (turn @ (sides @ self._fixed[:, size:].T - centre @ rows.T)[..., None])[..., 0]
        sds = 1 / np.hypot(1, gains)
        centre = centre + spread * (along @ (misses * gains * sds**2)[..., None])[..., 0]
        squares, log_volume = squares + np.square(misses * sds).sum(1), log_volume + np.log(sds).sum(1)
        return Fit(basis, centre, spread, squares, log_volume, (along, sds))


class _AnyScales:
    """Each point is factorised for itself."""

    def __init__(self, sets: Sequence[Floats], size: int) -> None:
        self._sets, self._size, self.cost = sets, size, 1 + size**3 // 30 + size * size

    def fit(self, scales: Sequence[Floats], sides: Floats) -> Fit:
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
