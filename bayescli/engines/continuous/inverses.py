"""Quantiles and modes of many distributions at once."""

import numpy as np

from bayescli.engines.continuous.coordinates import Coordinate
from bayescli.model.distributions import Distribution
from bayescli.model.weights import Floats

_MOST_STEPS = 200
_ZOOM = np.linspace(0, 1, 9)[:, None]


def coordinate_of(distribution: Distribution) -> Coordinate:
    low, high = distribution.bounds()
    return Coordinate(float(np.min(low)), float(np.max(high)))


def aimed(distribution: Distribution, coordinate: Coordinate) -> tuple[Floats, Floats]:
    """A rough centre and sd, as positions."""
    centre, width = (np.asarray(array, float) for array in distribution.bulk())
    position, scale = coordinate.position(centre), width / np.exp(coordinate.log_slope(centre))
    scale = np.where((scale > 0) & (scale < np.inf), scale, 1.0)
    return np.where(np.isfinite(position), position, 0.0), scale if coordinate.is_free else np.minimum(scale, 3.0)


def quantiles(distribution: Distribution, levels: Floats, within: float = 1e-13) -> Floats:
    """Newton's steps on the log of the nearer tail, kept inside a bracket. Levels lie strictly between 0 and 1."""
    is_whole = distribution.is_discrete
    coordinate = Coordinate() if is_whole else coordinate_of(distribution)
    is_upper, target = levels > 0.5, np.log(np.minimum(levels, 1 - levels))
    t, step = aimed(distribution, coordinate)
    t = t + step * np.sign(levels - 0.5) * np.sqrt(-1.57 * np.log(4 * levels * (1 - levels)))  # as if it were normal
    first, last = coordinate.limits(300)
    t, step = (np.rint(t), np.ceil(step)) if is_whole else (t.clip(first, last), step)
    low, high = np.full(t.shape, -np.inf), np.full(t.shape, np.inf)
    for turn in range(_MOST_STEPS):
        x = coordinate.value(t)
        tail = distribution.between(np.where(is_upper, x, -np.inf), np.where(is_upper, np.inf, x), "(]").logs()
        miss = np.where(is_upper, target - tail, tail - target) + 1e-12 * is_whole
        low, high = np.where(miss < 0, t, low), np.where(miss < 0, high, t)
        is_done = high - low <= np.maximum(is_whole, 4e-16 * np.abs(t))
        if not is_whole:
            is_done |= (np.abs(miss) <= within) | (high <= first) | (low >= last)
        if (is_done | np.isnan(miss)).all():
            break
        onwards = np.where(np.isfinite(high - low), (low + high) / 2, t - np.where(miss < 0, -step, step))
        if is_whole:
            onwards = np.floor(onwards)
        elif turn < 8 or turn % 2:  # where the density is only rounding noise, Newton's steps alone would creep
            newton = t - miss / np.exp(distribution.density(x).logs() + coordinate.log_slope(x) - tail)
            onwards = np.where((newton > low) & (newton < high) & (np.abs(newton - t) < 4 * step), newton, onwards)
            if (is_done | np.isnan(miss) | ((onwards == newton) & (np.abs(miss) < within**0.5))).all():
                t = np.where(is_done, t, newton)  # it squares the error
                break
        t, step = np.where(is_done, t, onwards.clip(first, last)), 3 * step
    return np.where(np.isnan(miss), np.nan, high if is_whole else coordinate.value(t))


def modes(distribution: Distribution, candidates: Floats) -> Floats:
    """Zooms in between the neighbours of the highest candidate. They are [candidate, distribution], in order."""
    points, columns = candidates, np.arange(candidates.shape[1])
    for _ in range(10):
        logs = distribution.density(points).logs()
        at = np.nan_to_num(logs, nan=-np.inf).argmax(0)
        best = points[at, columns]
        left, right = points[np.maximum(at - 1, 0), columns], points[np.minimum(at + 1, len(points) - 1), columns]
        points = left + (right - left) * _ZOOM
    return np.asarray(best)
