"""Statistics of weighted draws. Each one's error is its spread when stretches of the chains are resampled."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.random import default_rng

from bayescli.model.rough import Rough
from bayescli.model.weights import Counts, Floats

_STRETCHES = 40
_RESAMPLES = 160
_WIDENING = 1.07  # for a bootstrap of few stretches, whose own spread is uncertain
MODE_WINDOW = 0.2  # the mode is the middle of the shortest interval that holds this much
_SLICES = 50
_CLEARLY_SHORTER = 0.75


def resampled(statistic: Callable[[Floats], Sequence[float]], draws: int) -> list[Rough]:
    """`statistic` takes how often each draw counts."""
    stretch = np.arange(draws) * _STRETCHES // draws
    times = default_rng(0).multinomial(_STRETCHES, np.full(_STRETCHES, 1 / _STRETCHES), _RESAMPLES).astype(float)
    values, others = statistic(np.ones(draws)), np.array([statistic(own[stretch]) for own in times])
    spreads = np.where((others == values).all(0), 0, _WIDENING * others.std(0, ddof=1))
    return [
        Rough(value, spread if spread == spread else math.inf) for value, spread in zip(values, spreads, strict=True)
    ]


class Weighted:
    """Values and weights are [point, draw]: a draw has a point for each discrete cell and each simulated next value."""

    def __init__(self, columns: Sequence[Floats], weights: Floats) -> None:
        self.columns, self.weights = columns, weights
        self.masses = weights.sum(0)

    @property
    def effective_draws(self) -> float:
        return float(self.masses.sum() ** 2 / np.square(self.masses).sum())

    def influence(self, column: int = 0) -> Floats:
        """[draw]: how far each moves the mean. It mixes as the answer does."""
        sums = (self.weights * self.columns[column]).sum(0)
        return np.asarray(sums - sums.sum() / self.masses.sum() * self.masses)

    def mean(self) -> Rough:
        centre, sums = self._centred[0]
        return self._rough(lambda times: [centre + sums @ times / (self.masses @ times)])[0]

    def covariance(self, kind: str) -> Rough:
        """Or its root, the sd; or the correlation."""
        ends = [self._centred[0], self._centred[-1]]
        offsets = [self.columns[at] - centre for at, (centre, _) in zip((0, -1), ends, strict=True)]
        products = [(self.weights * offsets[one] * offsets[other]).sum(0) for one, other in ((0, 1), (0, 0), (1, 1))]
        sums = np.array([*(own for _, own in ends), *products])

        def statistic(times: Floats) -> list[float]:
            x, y, xy, xx, yy = sums @ times / (self.masses @ times)
            scale = np.sqrt((xx - x * x) * (yy - y * y)) if kind == "corr" else 1
            return [np.sqrt(max(0, xx - x * x)) if kind == "sd" else (xy - x * y) / scale]

        return self._rough(statistic)[0]

    def quantiles(self, levels: Sequence[float]) -> list[Rough]:
        return self._rough(lambda times: self._quantiles(times, np.array(levels)).tolist())

    def chances(self) -> tuple[Floats, Floats]:
        """Its different values, and the chance of each."""
        values, _, weights = self._ranked
        starts = np.flatnonzero(np.diff(values, prepend=-np.inf))
        return values[starts], np.add.reduceat(weights, starts) / weights.sum()

    @property
    def is_discrete(self) -> bool:
        values = self._ranked[0]
        return bool(np.count_nonzero(np.diff(values)) < len(self.masses) / 10 or not (values % 1).any())

    def likeliest(self) -> Rough:
        values, draws, weights = self._ranked
        starts = np.flatnonzero(np.diff(values, prepend=-np.inf))
        return self._rough(lambda times: [values[starts[np.add.reduceat(weights * times[draws], starts).argmax()]]])[0]

    def mode(self, ends: tuple[float, float]) -> Rough:
        def statistic(times: Floats) -> list[float]:
            low, high = self._shortest(times, MODE_WINDOW, ends)
            return [low if low == ends[0] else high if high == ends[1] else (low + high) / 2, high - low]

        mode, width = self._rough(statistic)
        return Rough(mode, max(mode.error, width / 8))

    def highest_density(self, level: float, ends: tuple[float, float]) -> list[list[Rough]]:
        """The shortest interval or, if that is clearly longer, the narrowest of many slices of equal mass."""
        whole = self._rough(lambda times: self._shortest(times, level, ends))
        edges = self._quantiles(np.ones(len(self.masses)), np.linspace(0, 1, _SLICES + 1))
        widths = np.diff(edges)
        is_in = widths <= np.sort(widths)[math.ceil(level * _SLICES) - 1]
        if widths[is_in].sum() > _CLEARLY_SHORTER * (whole[1] - whole[0]):
            return [whole]
        is_in |= widths < 3 * widths[is_in].max()  # a gap is far wider than noise would make it
        runs = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).reshape(-1, 2)
        return [[Rough(edges[at], widths[is_in].max()) for at in run] for run in runs]

    @cached_property
    def _centred(self) -> list[tuple[float, Floats]]:
        """Each column's mean, and its draws' sums about that."""
        means = [float((self.weights * column).sum() / self.masses.sum()) for column in self.columns]
        return [(mean, (self.weights * (own - mean)).sum(0)) for mean, own in zip(means, self.columns, strict=True)]

    @cached_property
    def _ranked(self) -> tuple[Floats, Counts, Floats]:
        """The values in order, with the draw and the weight of each."""
        kept = np.flatnonzero(self.weights > 1e-12 * self.weights.max())
        order = kept[self.columns[0].ravel()[kept].argsort()]
        return self.columns[0].ravel()[order], order % len(self.masses), self.weights.ravel()[order]

    def _quantiles(self, times: Floats, levels: Floats) -> Floats:
        values, draws, weights = self._ranked
        below = (weights * times[draws]).cumsum()
        return np.asarray(values[below.searchsorted(levels * below[-1] * (1 - 1e-12))])

    def _shortest(self, times: Floats, level: float, ends: tuple[float, float]) -> list[float]:
        starts = np.linspace(0, 1 - level, 200)
        lows, highs = self._quantiles(times, np.array([starts, np.minimum(starts + level, 1)]))
        at = int((highs - lows).argmin())
        low, high = float(lows[at]), float(highs[at])
        is_at_end = [
            math.isfinite(end) and abs(own - end) < (high - low) * 0.005 / level
            for own, end in zip((low, high), ends, strict=True)
        ]
        return [ends[0] if is_at_end[0] else low, ends[1] if is_at_end[1] else high]

    def _rough(self, statistic: Callable[[Floats], Sequence[float]]) -> list[Rough]:
        return resampled(statistic, len(self.masses))
