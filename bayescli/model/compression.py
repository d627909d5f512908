"""A few weighted points that stand for many under any normal kernel of a given width.

The values within one bandwidth give way to their Gauss rule (Golub and Welsch 1969), which has the same first sixteen
moments and positive weights. Far from the sample only its outermost values count, so the bins halve towards each gap.
That keeps the error relative, however small the density is.
"""

import numpy as np

from bayescli.model.axes import Array

_NODES = 8
_GAP = 3  # bandwidths
_ONLY_ROUNDING = 1e-14


def compressed(values: Array, weights: Array, bandwidth: float) -> tuple[Array, Array]:
    """The values are distinct and in order, and so are the points."""
    sizes = np.diff(_bin_starts(values, bandwidth), append=len(values))
    is_crowded = np.repeat(sizes > _NODES, sizes)
    if not is_crowded.any():
        return values, weights
    nodes, shares = _gauss_rules(values[is_crowded], weights[is_crowded], sizes[sizes > _NODES])
    points, weights = np.append(values[~is_crowded], nodes), np.append(weights[~is_crowded], shares)
    order = points.argsort()
    return points[order], weights[order]


def _bin_starts(values: Array, bandwidth: float) -> Array:
    is_first = np.diff(values, prepend=-np.inf) > _GAP * bandwidth
    cluster = is_first.cumsum() - 1
    for ends in (values[is_first], values[np.roll(is_first, -1)]):
        depth = np.abs(values - ends[cluster]) / bandwidth
        step = np.floor(np.where(depth < 1, np.log2(depth + 1e-300), depth))
        is_first = is_first | (np.diff(step, prepend=np.nan) != 0)
    return np.flatnonzero(is_first)


def _gauss_rules(values: Array, weights: Array, sizes: Array) -> tuple[Array, Array]:
    """Of runs of values, all at once, by the recurrence of Lanczos."""
    starts = sizes.cumsum() - sizes
    low, span = values[starts], values[starts + sizes - 1] - values[starts]
    totals = np.add.reduceat(weights, starts)
    t = (values - low.repeat(sizes)) / span.repeat(sizes)
    jacobi = np.zeros((len(sizes), _NODES + 1, _NODES + 1))
    before, now = np.zeros(1), np.sqrt(weights / totals.repeat(sizes))
    for at in range(_NODES):
        after = t * now - before
        jacobi[:, at, at] = centre = np.add.reduceat(after * now, starts)
        after -= centre.repeat(sizes) * now
        jacobi[:, at + 1, at] = norm = np.sqrt(np.add.reduceat(np.square(after), starts))
        before, now = norm.repeat(sizes) * now, after / np.maximum(norm, 1e-300).repeat(sizes)
    roots, vectors = np.linalg.eigh(jacobi[:, :_NODES, :_NODES])
    shares = np.square(vectors[:, 0])
    is_kept = shares > _ONLY_ROUNDING
    return (low[:, None] + span[:, None] * roots.clip(0, 1))[is_kept], (totals[:, None] * shares)[is_kept]
