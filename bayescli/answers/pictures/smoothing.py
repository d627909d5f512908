"""Taking the noise out of a histogram of draws."""

from typing import NamedTuple

import numpy as np

from bayescli.model.weights import Floats

_LEVELS = (np.arange(400) + 0.5) / 400
_CENTRES = np.array([0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1])  # as quantiles
_UNITS = 2.0 ** np.arange(-5, 5)  # in interquartile ranges


class Scale(NamedTuple):
    """Linear near its centre, and logarithmic far from it."""

    centre: float
    unit: float

    @classmethod
    def suiting(cls, draws: Floats) -> "Scale":
        """The one on which they are most nearly normal, so that one bell suits a steep side and a long tail."""
        values, (low, high) = np.quantile(draws, _LEVELS), np.quantile(draws, [0.25, 0.75])
        scales = [cls(centre, unit) for centre in np.quantile(values, _CENTRES) for unit in _UNITS * (high - low or 1)]
        return min(scales, key=lambda one: one._misfit(values))

    def _misfit(self, values: Floats) -> float:
        places = self.of(values)
        return float(np.log(places.std() * self.stretch(places)).mean())

    def of(self, values: Floats | tuple[float, float]) -> Floats:
        return np.asarray(np.arcsinh(np.subtract(values, self.centre) / self.unit))

    def back(self, places: Floats) -> Floats:
        return np.asarray(self.centre + self.unit * np.sinh(places))

    def stretch(self, places: Floats) -> Floats:
        return np.asarray(self.unit * np.cosh(places))


def span(places: Floats, ends: Floats) -> tuple[float, float]:
    first, inner, outer, last = np.quantile(places, [0.0005, 0.1, 0.9, 0.9995]).tolist()
    reach, margin = 3 * (outer - inner) or np.inf, (outer - inner) / 5
    return max(first - margin, inner - reach, ends[0]), min(last + margin, outer + reach, ends[1])


def bin_points(edges: Floats) -> Floats:
    """The middles, but the outermost bins reach to their edges, which may be bounds."""
    return np.asarray(np.r_[edges[0], (edges[1:-2] + edges[2:-1]) / 2, edges[-1]])


def density(counts: Floats, sizes: Floats, width: float) -> Floats:
    """Of bins that differ in size. The sizes are smoothed as the counts are, so what is flat stays so at a bound."""
    heights = _smoothed(counts, width) / _smoothed(sizes, width)
    return np.asarray(heights / (heights * sizes).sum())


def _smoothed(counts: Floats, width: float) -> Floats:
    """By a bell of so many bins along each axis. It is reflected at the ends, so that a bound loses nothing."""
    for size in counts.shape:
        at = np.arange(size)
        bell = sum(np.exp(-(((at[:, None] - to) / width) ** 2) / 2) for to in (at, -1 - at, 2 * size - 1 - at))
        counts = ((bell / np.sum(bell, 0)) @ counts).T
    return counts
