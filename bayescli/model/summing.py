"""Quantiles and moments of a distribution that has formulas only for its density and its tails."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bayescli.model import limits, rationals
from bayescli.model.axes import Array, as_array
from bayescli.model.distributions import Distribution, IrrationalError
from bayescli.model.errors import InputError
from bayescli.model.quadrature import edges, node_count, nodes
from bayescli.model.rationals import floats
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Logs

_LOG_NEGLIGIBLE = np.log([1e-20])
_STEPS = 64  # in a panel of whole numbers
_STRIDES = (1, 2, 4, 8, 16)
_ALL_SUMMED = 256
_LARGEST_WHOLE = 2.0**60
_LEVELS = range(1, 6)
_SETTLED, _USABLE = 1e-8, 1e-4
_FAR = 1e30  # widths
_MAGNITUDE = np.int64(2**63 - 1)


def _shape_of(law: Distribution) -> tuple[int, ...]:
    one = rationals.from_whole(np.ones(1)) if law.numbers is not Logs else np.ones(1)
    return np.broadcast_shapes(law.density(one).shape, *(end.shape for end in law.bounds()))


def _flipped(bits: Array) -> Array:
    """From the bits of floats to whole numbers in the same order, and back."""
    return np.where(bits < 0, bits ^ _MAGNITUDE, bits)


def quantile(law: Distribution, log_chances: Array, upper: bool) -> Array:
    """The least x with at least this chance up to it or, if `upper`, at most this chance above it.

    It bisects the floats themselves, so it needs no idea of the scale.
    """

    def is_reached(x: Array) -> Array:
        logs = law.tail(x, upper).data
        return as_array(~(logs > log_chances) if upper else ~(logs < log_chances))

    shape = np.broadcast_shapes(_shape_of(law), log_chances.shape)
    low, high = (np.broadcast_to(np.nan_to_num(floats(end)), shape).copy() for end in law.bounds())
    if (points := law.support()) is not None:
        return as_array(points[sum((~is_reached(np.array([x])) for x in points[:-1]), np.zeros(shape, int))])
    if law.is_discrete:
        low, step = low - 1, 1.0
        while step < _LARGEST_WHOLE and not (is_enough := is_reached(np.minimum(low + step, high))).all():
            low, step = np.where(is_enough, low, low + step), 4 * step
        high = np.minimum(low + step, high)
        while (is_open := ((middle := np.floor((low + high) / 2)) > low) & (middle < high)).any():
            is_past = is_reached(middle)
            low, high = np.where(is_open & ~is_past, middle, low), np.where(is_open & is_past, middle, high)
        return high if step < _LARGEST_WHOLE else np.where(is_reached(high), high, np.inf)
    low, high = _flipped(low.view(np.int64)), _flipped(high.view(np.int64))
    for _ in range(64):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        is_past = is_reached(_flipped(middle).view(float))
        low, high = np.where(is_past, low, middle), np.where(is_past, middle, high)
    return _flipped(high).view(float)


def summed_moments(law: Distribution) -> tuple[Array, Array]:
    """The mean and the variance of a discrete distribution."""
    shape, (low, high) = _shape_of(law), map(floats, law.bounds())
    points, span = law.support(), np.nanmax(high) - np.nanmin(low)
    is_exact = law.numbers is not Logs
    if points is None and is_exact:
        if span == np.inf:
            raise IrrationalError("a sum without end")
        if span * math.prod(shape) > limits.EXACT_CELLS:
            cause = f"this sum goes past the limit of {limits.EXACT_CELLS:,} points under --exact"
            raise InputError(cause, None, "leave out --exact")
    if points is None and (is_exact or span <= _ALL_SUMMED):
        points = np.arange(np.nanmin(low), np.nanmax(high) + 1)
        points = rationals.from_whole(points) if is_exact else points
    if points is None:
        low, high = (quantile(law, _LOG_NEGLIGIBLE, upper) for upper in (False, True))
        terms = _strided(low, np.where(high < np.inf, high, low))
    else:
        terms = ((x, np.ones(1, int)) for x in points.reshape(-1, 1, *[1] * len(shape)))
    # About the median, so that the variance is no small difference of large squares.
    centre = np.zeros(1, int) if is_exact else quantile(law, np.log([0.5]), upper=False)
    first = second = np.zeros(1, int)
    for x, weights in terms:
        part = law.density(x).plain() * weights * (x - centre)
        first, second = first + part.sum(0), second + (part * (x - centre)).sum(0)
    is_endless = points is None and high == np.inf
    return np.where(is_endless, np.inf, centre + first), np.where(is_endless, np.inf, second - first**2)


def _strided(low: Array, high: Array) -> Iterator[tuple[Array, Array]]:
    """[point, …]: whole numbers, and weights that give a smooth function's sum over all from low to high.

    The trapezoid rule is a series in the square of its stride (Euler and Maclaurin), so a few long strides tell what a
    stride of 1 would give. Panels are short near the ends, where the function may not be smooth.
    """
    start, steps = low, np.arange(_STEPS + 1).reshape(-1, *[1] * low.ndim)
    some = max(1, BLOCK // low.size)
    while (start <= high).any():
        stride = np.maximum(1, np.floor(np.minimum(start - low, (high - start) / 2) / _STEPS))
        weights = np.zeros(1)
        for own in _STRIDES:
            others = (other * stride for other in _STRIDES if other != own)
            share = math.prod((1 - other**2) / ((own * stride) ** 2 - other**2) for other in others)
            weights = weights + share * own * stride * (steps % own == 0) / np.where(steps % _STEPS, 1, 2)
        x = start + stride * steps
        weights = np.where(x <= high, weights + (steps == 0) / 2 - (steps == _STEPS) / 2, 0.0)
        used = np.flatnonzero(weights.reshape(len(x), -1).any(1))
        yield from ((x[part], weights[part]) for part in np.split(used, range(some, len(used), some)))
        start = np.maximum(x[-1], np.nextafter(start, np.inf))


def integrated_moments(law: Distribution) -> tuple[Array, Array]:
    """The mean and the variance of a continuous one, from its tails, which stay finite where its density need not."""
    if law.numbers is not Logs:
        raise IrrationalError("an integral")
    centre, width = law.bulk()
    width = np.where(width > 0, width, 1.0)
    before: Array = np.full(1, np.nan)
    for level in _LEVELS:
        (down, down_square), (up, up_square) = (_side(law, centre, width, upper, level) for upper in (False, True))
        mean, square = up - down, up_square + down_square
        moments = np.stack([mean, np.where(square < np.inf, square - mean**2, square)])
        change = np.where(np.isfinite(moments), np.abs(moments - before) / np.maximum(1, np.abs(moments)), 0.0)
        if (change <= _SETTLED + 1e-14 * np.abs(centre) / width).all():
            break
        before = moments
    moments = np.where(change <= _USABLE + 1e-14 * np.abs(centre) / width, moments, np.nan)
    return centre + width * moments[0], width**2 * moments[1]


def _side(law: Distribution, centre: Array, width: Array, upper: bool, level: int) -> tuple[Array, Array]:
    """The mean distance past the centre on one side, and its mean square, in widths."""
    power, sign = law.tail_powers()[upper], 1 if upper else -1
    # A tail that falls this slowly holds much beyond any node, so its leading term is taken out and added by hand.
    is_heavy = power < 4
    power = np.where(is_heavy, power, 4.0)
    height = np.where(is_heavy, law.tail(centre + sign * _FAR * width, upper).plain() * _FAR**power, 0.0)
    first = np.where(power > 1, height / (power - 1), np.inf)
    second = np.where(power > 2, 2 * height / ((power - 1) * (power - 2)), np.inf)
    end, step = law.bounds()[upper], max(1, BLOCK // centre.size)
    ends = edges(centre, end, law.cuts()) if upper else edges(end, centre, law.cuts())
    for low, high in pairwise(ends):
        for start in range(0, node_count(level), step) if (low < high).any() else ():
            x, logs = nodes(low, high, width, level, slice(start, start + step))
            distance = np.abs(x - centre) / width
            rest = law.tail(x, upper).plain() - height * (1 + distance) ** -power
            part = np.where((logs > -np.inf) & ~(is_heavy & (distance > 1e14)), rest * np.exp(logs) / width, 0.0)
            first, second = first + part.sum(0), second + 2 * (part * distance).sum(0)
    return first, second
