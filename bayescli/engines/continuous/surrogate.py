"""A polynomial that stands in for a costly log density near its peak. Much data makes that nearly a parabola."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from bayescli.model.weights import Floats

_REACH = 7.0  # in sds
_DEGREES = (4, 7, 10)
_WITHIN = 1e-5
_POINTS_A_TERM, _CHECKS = 3, 100
_AT_ONCE = 1 << 12
LogDensity = Callable[[Floats], Floats]  # of [point, axis]


def surrogate(log_density: LogDensity, centre: Floats, frame: Floats, uses: int) -> LogDensity:
    """The density itself, unless a polynomial matches it at fresh points and is worth fitting for so many uses."""
    random, size = np.random.default_rng(0), len(centre)
    for degree in _DEGREES:
        powers = np.array([one for one in product(range(degree + 1), repeat=size) if sum(one) <= degree])
        if 4 * (count := _POINTS_A_TERM * len(powers) + _CHECKS) > uses:
            break
        directions = random.normal(size=(count, size))
        scores = directions * (_REACH * random.random(count) / np.linalg.norm(directions, axis=1))[:, None]
        if not np.isfinite(logs := log_density(centre + scores @ frame.T)).all():
            break
        # Where the density is low, its log may be further off.
        terms, care = _terms(scores, powers), np.exp(np.maximum(logs - logs.max(), -14) / 2)
        fit = np.linalg.lstsq((terms * care[:, None])[_CHECKS:], ((logs - logs.max()) * care)[_CHECKS:])[0]
        fit[0] += logs.max()
        if (np.abs(terms @ fit - logs) * care).max() < _WITHIN:
            return lambda points: _near(log_density, points, np.linalg.solve(frame, (points - centre).T).T, powers, fit)  # noqa: B023
    return log_density


def _terms(scores: Floats, powers: Floats) -> Floats:
    """[point, term]"""
    each = chebvander(scores / _REACH, int(powers.max()))
    return np.asarray(np.prod([each[:, axis, own] for axis, own in enumerate(powers.T)], axis=0))


def _near(log_density: LogDensity, points: Floats, scores: Floats, powers: Floats, fit: Floats) -> Floats:
    logs = np.concatenate([_terms(scores[at : at + _AT_ONCE], powers) @ fit for at in range(0, len(scores), _AT_ONCE)])
    if (is_far := np.linalg.norm(scores, axis=1) > _REACH).any():
        logs[is_far] = log_density(points[is_far])
    return logs
