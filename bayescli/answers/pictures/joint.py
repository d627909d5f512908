"""The joint posterior of two unknowns, as its most probable regions."""

from collections.abc import Iterator

import numpy as np

from bayescli.answers.pictures.panels import Surface
from bayescli.answers.pictures.smoothing import smoothed
from bayescli.answers.pictures.unknowns import MOST_OVERLAID
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axis, cell_count
from bayescli.model.weights import Floats

_REGIONS = (0.95, 0.8, 0.5)
_FEWEST_VALUES = 8
_MOST_CELLS = 10_000_000
_FEWEST_DRAWS, _MOST_DRAWS = 2000, 40_000
_WORK = 2_000_000  # draws times the rows and unknowns that each one weighs
_MOST_UNKNOWNS = 100
_BINS = 80


def joint_panels(posterior: Posterior) -> Iterator[Surface]:
    """Of the first two that are continuous or, on a grid, have many values. The members of a `for` come last."""
    is_grid = posterior.method == "enumeration"
    numeric = (axis for axis in posterior.axes if axis.domain.is_numeric)
    axes = [axis for axis in numeric if (axis.size >= _FEWEST_VALUES if is_grid else axis.is_continuous)]
    single = [axis for axis in axes if not posterior.unknowns.owner(axis).is_group]
    pair = list(dict.fromkeys(single + axes * (len(axes) <= MOST_OVERLAID)))[:2]
    if len(pair) == 2 and not is_grid:
        yield from _from_draws(posterior, *pair)
    elif len(pair) == 2 and cell_count(pair) <= _MOST_CELLS:
        yield from _on_grid(posterior, *sorted(pair, key=lambda axis: axis.rank))


def _regions(heights: Floats, masses: Floats) -> list[tuple[float, float]]:
    """Each contour runs between the last cell that its region needs and the next lower one."""
    levels, which = np.unique(heights, return_inverse=True)
    held = np.bincount(which.ravel(), masses.ravel())[::-1].cumsum()
    falling = np.append(levels[::-1], [0.0, 0.0])
    return [(share, float(falling[(at := held.searchsorted(share - 1e-12)) : at + 2].mean())) for share in _REGIONS]


def _on_grid(posterior: Posterior, first: Axis, second: Axis) -> Iterator[Surface]:
    chances = np.exp(posterior.joint((first, second)).logs()).reshape(first.size, second.size)
    regions, kept = _regions(chances, chances), []
    if regions[0][1] == regions[-1][1]:  # it is flat, or all in one cell
        return
    for axis, peaks in ((first, chances.max(1)), (second, chances.max(0))):
        order = np.argsort(axis.domain.floats, kind="stable")
        low, high = np.flatnonzero(peaks[order] >= regions[0][1])[[0, -1]]
        margin = 2 + (high - low) // 6
        kept.append(order[max(0, low - margin) : high + margin + 1])
    x, y = first.domain.floats[kept[0]], second.domain.floats[kept[1]]
    are_logs = (first.domain.spacing == "geomspace" and x[0] > 0, second.domain.spacing == "geomspace" and y[0] > 0)
    yield Surface("Joint posterior", (first.name, second.name), x, y, chances[np.ix_(*kept)].T, are_logs, regions)


def _from_draws(posterior: Posterior, first: Axis, second: Axis) -> Iterator[Surface]:
    from bayescli.answers.sample import posterior_spots
    from bayescli.engines.continuous.engine import solutions_of

    (solution,) = solutions_of(posterior)
    if solution.is_sampled:
        spots = {axis: solution.chains.values(axis) for axis in (first, second)}
    elif len(posterior.axes) > _MOST_UNKNOWNS:  # all of them would be drawn, which takes longer than the run
        return
    else:
        rows = sum(one.rows.row_count for one in solution.seen.values() if one.rows)
        count = max(_FEWEST_DRAWS, min(_MOST_DRAWS, _WORK // (rows + len(posterior.axes))))
        spots = posterior_spots(posterior, (), count, np.random.default_rng(0))
    x, y = spots[first], spots[second]
    box = np.quantile([x, y], [0.0005, 0.9995], axis=1).T
    first_tenth, low, high, last_tenth = np.quantile([x, y], [0.1, 0.25, 0.75, 0.9], axis=1)
    if not (
        np.isfinite(box).all() and (last_tenth - first_tenth < _BINS / 4 * (high - low)).all()
    ):  # too spiked to bin
        return
    # Square bins would blur a narrow ridge, so they lean with it.
    inner_x, inner_y = x.clip(*box[0]), y.clip(*box[1])
    correlation = np.corrcoef(inner_x, inner_y)[0, 1]
    slope = correlation * inner_y.std() / inner_x.std() if abs(correlation) > 0.7 else 0.0
    rest = y - slope * (x - inner_x.mean())
    spans = [_span(x, *first.domain.ends), _span(rest, *((-np.inf, np.inf) if slope else second.domain.ends))]
    counts, *edges = np.histogram2d(x, rest, _BINS, spans)
    heights = smoothed(counts, 12 * len(x) ** (-1 / 6))
    # The outermost bins reach to their edges, which may be bounds.
    across, up = np.meshgrid(*(np.r_[one[0], (one[1:-2] + one[2:-1]) / 2, one[-1]] for one in edges))
    up = up + slope * (across - inner_x.mean())
    yield Surface(
        "Joint posterior",
        (first.name, second.name),
        across,
        up,
        heights.T,
        regions=_regions(heights, counts / len(x)),
        box=np.array([spans[0], _span(y, *second.domain.ends)]),
        note=f"Smoothed from {len(x):,} draws.",
    )


def _span(draws: Floats, low: float, high: float) -> tuple[float, float]:
    first, inner, outer, last = np.quantile(draws, [0.0005, 0.1, 0.9, 0.9995]).tolist()
    reach, margin = 3 * (outer - inner) or np.inf, (outer - inner) / 5
    return max(low, first - margin, inner - reach), min(high, last + margin, outer + reach)
