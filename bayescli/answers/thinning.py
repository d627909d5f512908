"""Fewer weighted points, which give nearly the same averages as many."""

import math
from itertools import combinations_with_replacement

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from bayescli.model.weights import Counts, Floats

_MOST_MOMENTS = 500
_CANDIDATES_A_MOMENT = 12
_REACH = 5.0  # in sds. Beyond it a tail is squeezed, so that a heavy one has moments too


def sampled(logs: Floats, count: int) -> tuple[Counts, Floats, float]:
    """Heavy points all stay, and the rest are taken at even steps of weight.

    Returns the points, their log weights, and that step.
    """
    weights = np.exp(logs)
    ranked = np.sort(weights)
    steps = ranked.cumsum()[-count:] / np.arange(1, count + 1)
    step = float(steps[steps >= ranked[-count:]][-1])
    chosen = np.flatnonzero(np.diff(np.floor(np.minimum(weights / step, 1).cumsum() + 0.5), prepend=0))
    return chosen, np.maximum(logs[chosen], math.log(step)), step


def matched(points: Floats, logs: Floats, degree: int) -> tuple[Counts, Floats] | None:
    """Some of the points [point, axis], weighted to have the same moments up to a degree, if few will do."""
    from scipy.optimize import nnls

    weights, size = np.exp(logs), points.shape[1]
    count = math.comb(degree + size, size)
    if count > min(_MOST_MOMENTS, len(logs) / 2):
        return None
    offsets = points - weights @ points
    _, sds, turn = np.linalg.svd(offsets * np.sqrt(weights)[:, None], full_matrices=False)
    series = chebvander(np.tanh(offsets @ turn.T / (_REACH * np.maximum(sds, 1e-12 * sds.max()))), degree)
    candidates = sampled(logs / 3, min(len(logs), _CANDIDATES_A_MOMENT * count))[0]  # that reaches into the tails
    table, moments = np.empty((count, len(candidates))), np.empty(count)
    for row, axes in enumerate(combinations_with_replacement(range(size + 1), degree)):
        values = math.prod((series[:, at, axes.count(at)] for at in range(size)), start=np.ones(1))
        table[row], moments[row] = values[candidates], values @ weights
    try:
        shares = nnls(table, moments, maxiter=30 * len(candidates))[0]
    except RuntimeError:
        return None
    return candidates[shares > 0], np.log(shares[shares > 0] / shares.sum())
