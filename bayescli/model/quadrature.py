"""Nodes for integrating over an observed variable, by the double exponential rule (Takahasi and Mori 1974).

Its nodes crowd towards the ends of each piece, so it copes with an infinite density there, and with a narrow peak once
a cut has been put near it.
"""

import math
from collections.abc import Sequence

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.distributions import ROUNDING
from bayescli.model.special import log_logistic

LEVELS = range(7)


def edges(low: Array, high: Array, cuts: Sequence[Array]) -> Array:
    """[edge, …]: both ends, with the cuts in order between them."""
    high = np.maximum(low, high)
    inner = [np.minimum(np.maximum(np.where(cut == cut, cut, high), low), high) for cut in cuts]
    return np.sort(np.stack(np.broadcast_arrays(low, *inner, high)), axis=0)


def node_count(level: int) -> int:
    return (2 * (16 + level) << level) + 1


def nodes(low: Array, high: Array, width: Array, level: int, which: slice = slice(None)) -> tuple[Array, Array]:
    """[node, …]: points and the logs of their weights, for a piece with at most one infinite end.

    Each level halves the step and also reaches further, so that an integral that diverges never seems to settle.
    """
    step = 2.0 ** -(level + 2)
    t = ((np.arange(node_count(level)) - node_count(level) // 2)[which] * step).reshape(
        -1, *[1] * max(low.ndim, high.ndim, width.ndim)
    )
    push, log_slope = math.pi * np.sinh(t), np.log(math.pi * np.cosh(t) * step)
    log_up, log_down, span = log_logistic(push), log_logistic(-push), high - low
    x = np.where(t < 0, low + span * np.exp(log_up), high - span * np.exp(log_down))
    log_weights = np.log(span) + (log_up + log_down + log_slope)
    if not np.isfinite(span).all():
        distance = width * np.exp(push / 2)
        x = np.where(np.isfinite(span), x, np.where(np.isfinite(low), low + distance, high - distance))
        log_weights = np.where(np.isfinite(span), log_weights, np.log(distance / 2) + log_slope)
    margin = 3 * ROUNDING * np.abs(x)  # nearer than this, a comparison could not tell the node from the end
    is_inside = (x - low > margin) & (high - x > margin)
    return x, np.where(is_inside, log_weights, -np.inf)
