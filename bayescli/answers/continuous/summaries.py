"""The summaries of many continuous unknowns, worked out together where they are of one kind."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from bayescli.answers.report import INTERVAL_ENDS, Summary
from bayescli.answers.statistics import root
from bayescli.engines.continuous.inverses import coordinate_of, modes, quantiles
from bayescli.engines.continuous.marginals import Closed, Marginal, NormalMixture, Tabulated, closed_together
from bayescli.model.axes import Array
from bayescli.model.distributions import Distribution

_NUMBERS_AT_ONCE = 1 << 16
_MANY_POINTS = 1000
_LEVELS = np.array([[0.5], *([float(end)] for end in INTERVAL_ENDS)])


def summaries(marginals: Sequence[Marginal | None], exact: bool) -> Summary:
    """A row for each. What does not exist is NaN."""
    kinds: dict[Hashable, dict[Marginal, list[int]]] = {}
    for at, marginal in enumerate(marginals):
        if marginal is not None:
            kind = marginal.family if isinstance(marginal, Closed) else id(getattr(marginal, "log_weights", marginal))
            kinds.setdefault(kind, {}).setdefault(marginal, []).append(at)
    table = np.full((len(Summary._fields), len(marginals)), math.nan, object if exact else float)
    for distinct in kinds.values():
        each = list(distinct)
        step = 1 + _NUMBERS_AT_ONCE // len(getattr(each[0], "log_weights", [0]))
        parts = (np.array(_alike(each[at : at + step], exact), table.dtype) for at in range(0, len(each), step))
        columns = np.hstack(list(parts))
        repeats = [len(positions) for positions in distinct.values()]
        table[:, np.concatenate([*distinct.values()])] = np.repeat(columns, repeats, axis=1)
    return Summary(*table)


def _alike(marginals: list[Marginal], exact: bool) -> Summary:
    closed = [one for one in marginals if isinstance(one, Closed)]
    mixtures = [one for one in marginals if isinstance(one, NormalMixture)]
    first = marginals[0]
    law: Distribution = (
        closed_together(closed)
        if isinstance(first, Closed)
        else NormalMixture.together(mixtures)
        if mixtures
        else first
    )
    mean, variance = (closed_together(closed, exact) if closed else law).moments()
    levels = np.broadcast_to(_LEVELS, (3, len(marginals)))
    large = law if isinstance(law, NormalMixture) and len(law.log_weights) > _MANY_POINTS else None
    median, low, high = large.quick_quantiles(levels) if large else quantiles(law, levels)
    if closed:
        mode: Array = np.array([_mode(one) for one in closed], mean.dtype)
    else:
        near = first.weighty_values[:, None] if isinstance(first, Tabulated) else np.linspace(low, high, 17)
        found = large.quick_modes(median) if large else None
        mode = coordinate_of(law).snapped(modes(law, near), 1e-4 * (high - low)) if found is None else found
        mode, mean, median = (zeroed(mode, low, high, 1e-6), zeroed(mean, low, high), zeroed(median, low, high))
    return Summary(mean, root(variance), median, low, high, mode)


def zeroed(centre: Array, low: Array, high: Array, within: float = 1e-9) -> Array:
    """The centre of something symmetric about 0 comes out as a little noise, which would be printed in full."""
    return np.where(np.abs(centre) < within * np.minimum(-low, high), 0.0, centre)


def _mode(closed: Closed) -> object:
    """Of two ends that are both peaks, the higher; of a level density, the first."""
    *_, first, second = closed.arguments
    if closed.family == "Beta":
        return (first - 1) / (first + second - 2) if min(first, second) > 1 else first * 0 + (first > second)
    return max(first - 1, 0) / second if closed.family == "Gamma" else first
