"""A polynomial that stands in for a costly log density around its only peak. Much data makes that nearly a parabola."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from bayescli.model.weights import Counts, Floats

_REACHES = (20.0, 10.0, 6.0)  # in sds
_DEGREES = (4, 6, 9, 12)
_WITHIN = 1e-8  # at the peak
_LEAST_CARE = 1e-4  # far out, a log may be off by _WITHIN over this
_POINTS_A_TERM, _CHECKS = 2, 100
_AT_ONCE = 1 << 11


class Surrogate(NamedTuple):
    centre: Floats
    to_ball: Floats  # takes offsets from the centre to those in which its reach is 1
    powers: Counts  # [term, axis]
    factors: Floats
    error: float

    def logs(self, points: Floats) -> Floats:
        """Of [point, axis]. They are NaN beyond its reach."""
        offsets, logs = (points - self.centre) @ self.to_ball.T, np.full(len(points), np.nan)
        near = np.flatnonzero(np.square(offsets).sum(1) <= 1)
        for some in (near[start : start + _AT_ONCE] for start in range(0, len(near), _AT_ONCE)):
            logs[some] = self.factors @ _terms(offsets[some], self.powers)
        return logs


def surrogate(log_density: Callable[[Floats], Floats], centre: Floats, frame: Floats) -> Surrogate | None:
    """If one matches the density at points that it was not fitted to."""
    random, size = np.random.default_rng(0), len(centre)
    every = np.array([one for one in product(range(_DEGREES[-1] + 1), repeat=size) if sum(one) <= _DEGREES[-1]])
    count = _POINTS_A_TERM * len(every) + 2 * _CHECKS
    directions = random.normal(size=(count, size))
    offsets = directions * (np.sin(random.uniform(0, np.pi / 2, count)) / np.linalg.norm(directions, axis=1))[:, None]
    offsets[::4] *= random.random((len(offsets[::4]), 1)) ** 2  # the mass is near the centre
    for reach in _REACHES:
        if not np.isfinite(logs := log_density(centre + reach * offsets @ frame.T)).all():
            continue
        top = logs.max()
        care, within = np.maximum(np.exp((logs - top) / 4), _LEAST_CARE), _WITHIN + 1e-14 * abs(top)
        for powers in (every[every.sum(1) <= degree] for degree in _DEGREES):
            terms, targets = (_terms(offsets, powers) * care).T, (logs - top) * care
            factors = np.linalg.lstsq(terms[_CHECKS:], targets[_CHECKS:])[0]
            if (error := np.abs(terms @ factors - targets).max()) < within:
                factors[0] += top
                return Surrogate(centre, np.linalg.inv(reach * frame).astype(float), powers, factors, float(error))
    return None


def _terms(offsets: Floats, powers: Counts) -> Floats:
    """[term, point]"""
    terms = np.ones(1)
    for column, own in zip(offsets.T, powers.T, strict=True):
        terms = terms * chebvander(column, int(own.max())).T[own]
    return terms
