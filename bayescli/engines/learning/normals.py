"""A normal density for each class as a feature's likelihood."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bayescli.engines.learning.sample import LeftOut, Sample
from bayescli.model.weights import Counts, Floats

# A class whose values are all the same would have no density at all, so it gets this share of the overall variance.
_NARROWEST = 1e-9


class Normals(NamedTuple):
    means: Floats
    sds: Floats


class Moments:
    """Of each class, in units of `scale` from `centre`, so that no offset or size of value loses digits."""

    def __init__(self, rows: Iterable[tuple[Floats, Counts, Counts | None]], classes: int, some: Floats) -> None:
        """`rows` has numbers, their classes and how often each came. `some` are a few of the numbers, in order."""
        self._centre = some[len(some) // 2]
        self._scale = some[-1] / 2 - some[0] / 2
        self._counts, self._means, self._squares = np.zeros((3, classes))
        for numbers, own, times in rows:
            x, weights = self._standard(numbers), 1 if times is None else times
            counts = np.bincount(own, times, classes)
            means = np.bincount(own, x * weights, classes) / np.maximum(counts, 1)
            share = counts / np.maximum(self._counts + counts, 1)
            self._squares += np.bincount(own, np.square(x - means[own]) * weights, classes)
            self._squares += np.square(means - self._means) * self._counts * share
            self._means += (means - self._means) * share
            self._counts += counts
        size, self._mean = self._counts.sum(), np.average(self._means, weights=self._counts)
        self._variance = (self._squares.sum() + self._counts @ np.square(self._means - self._mean)) / size
        spare = size - np.count_nonzero(self._counts)
        self._within = self._squares.sum() / spare if spare else self._variance

    @property
    def is_usable(self) -> bool:
        return bool(0 < self._variance * self._scale < np.inf)

    def normals(self, pooling: float) -> Normals:
        means, variances = self._fitted(self._counts, self._means, self._squares, pooling)
        return Normals(self._centre + self._scale * means, self._scale * np.sqrt(variances))

    def left_out(self, numbers: Floats, sample: Sample, pooling: float) -> LeftOut:
        x, own = self._standard(numbers), sample.classes
        means, variances = self._fitted(self._counts, self._means, self._squares, pooling)
        logs = _log_density(x, means[:, None], variances[:, None])
        others, gap = self._counts[own] - 1, (x - self._means[own]) / np.maximum(self._counts[own] - 1, 1)
        squares = np.maximum(self._squares[own] - np.square(gap) * others * (others + 1), 0)
        without_itself = _log_density(x, *self._fitted(others, self._means[own] - gap, squares, pooling))
        counted = np.flatnonzero(sample.is_counted)
        logs[own[counted], counted] = without_itself[counted]
        logs -= logs.max(0)
        return np.where(x == x, logs, 0).astype(np.float32)

    def _standard(self, numbers: Floats) -> Floats:
        standard: Floats = (numbers - self._centre) / self._scale
        return standard

    def _fitted(self, counts: Floats, means: Floats, squares: Floats, pooling: float) -> tuple[Floats, Floats]:
        """Pooling adds so many rows with the variance that the classes share, and allows for the doubt in each mean.
        Without it, these are the textbook's estimates. A class with no rows gets those of all together."""
        size = np.maximum(counts, 1)
        variances = (
            (squares + pooling * self._within) / (size - 1 + pooling) * (1 + 1 / size) if pooling else squares / size
        )
        variances = np.where(variances > 0, variances, _NARROWEST * self._variance)
        return np.where(counts > 0, means, self._mean), np.where(counts > 0, variances, self._variance)


def _log_density(x: Floats, means: Floats, variances: Floats) -> Floats:
    logs: Floats = -0.5 * (np.square(x - means) / variances + np.log(variances))
    return logs
