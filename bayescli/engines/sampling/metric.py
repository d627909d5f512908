"""A linear map under which the posterior is nearly a standard normal: a scale for each coordinate, and some turns.

It is fitted to points and the gradients there, as the geometric mean of the points' covariance and the inverse of the
gradients'. For a normal posterior that is exact, wherever the points lie, so a short warm-up is enough.
"""

from typing import NamedTuple

import numpy as np

from bayescli.data.statistics import factor_r
from bayescli.model.weights import Floats

_MOST_CHANGE = 1e4
_WORTH_STRETCHING = 1.3  # where the directions had to be picked from many


class Metric(NamedTuple):
    origin: Floats
    scales: Floats
    directions: Floats  # [direction, coordinate]: at right angles, or 0
    stretches: Floats

    @classmethod
    def unit(cls, size: int, rank: int) -> "Metric":
        return cls(np.zeros(size), np.ones(size), np.zeros((rank, size)), np.ones(rank))

    def coordinates(self, positions: Floats) -> Floats:
        return self.origin + self.scales * self._stretched(positions, self.stretches)

    def positions(self, coordinates: Floats) -> Floats:
        return self._stretched((coordinates - self.origin) / self.scales, 1 / self.stretches)

    def slope_by_position(self, gradients: Floats) -> Floats:
        return self._stretched(gradients * self.scales, self.stretches)

    def slope_by_coordinate(self, gradients: Floats) -> Floats:
        return self._stretched(gradients, 1 / self.stretches) / self.scales

    def _stretched(self, vectors: Floats, by: Floats) -> Floats:
        return vectors + (vectors @ self.directions.T * (by - 1)) @ self.directions

    def refitted(self, points: Floats, gradients: Floats) -> "Metric":
        """Each is [set, point, coordinate], and each set has a centre of its own."""
        (rank, size), origin = self.directions.shape, points[0].mean(0)
        x, g = ((one - one.mean(1, keepdims=True)).reshape(-1, size) for one in (points, gradients))
        scales = np.sqrt(np.linalg.norm(x, axis=0) / np.linalg.norm(g, axis=0))
        if np.isnan(scales).any() or not scales.all():
            return self._replace(origin=origin)
        scales = np.minimum(scales, self.scales * self.stretches.max() * _MOST_CHANGE)
        x, g = x / scales, g * scales
        # Where a direction needs no stretch, the gradient along it cancels the point.
        count = size if rank == size <= len(x) - 2 * len(points) else min(rank, len(x) // 3)
        basis = np.eye(size) if count == size else np.linalg.svd(x + g, full_matrices=False)[2][:count]
        spread, pull = (factor_r(one @ basis.T) for one in (x, g))
        _, sizes, turn = np.linalg.svd(pull @ spread.T)
        directions, stretches = np.zeros((rank, size)), np.ones(rank)
        if count and sizes[-1] > 1e-13 * sizes[0]:
            axes, own, _ = np.linalg.svd(spread.T @ turn.T / np.sqrt(sizes))
            is_kept = (count == size) | (np.maximum(own, 1 / own) > _WORTH_STRETCHING)
            directions[:count], stretches[:count] = axes.T @ basis, np.where(is_kept, own, 1)
        return Metric(origin, scales, directions, stretches)
