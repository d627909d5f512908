"""The joint posterior of two unknowns, as its most probable regions."""

from collections.abc import Iterator

import numpy as np

from bayescli.answers.pictures.panels import Surface
from bayescli.answers.pictures.smoothing import Scale, bin_points, density, span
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
_MARGINS = np.array([-0.2, 0.2])  # around the widest region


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
    scale_x, scale_y = Scale.suiting(x), Scale.suiting(y)
    u, v = scale_x.of(x), scale_y.of(y)
    ends_u, ends_v = scale_x.of(first.domain.ends), scale_y.of(second.domain.ends)
    # Square bins would blur a narrow ridge, so they lean with it.
    inner_u, inner_v = u.clip(*span(u, ends_u)), v.clip(*span(v, ends_v))
    correlation = np.corrcoef(inner_u, inner_v)[0, 1]
    slope = correlation * inner_v.std() / inner_u.std() if abs(correlation) > 0.7 else 0.0
    rest = v - slope * u
    spans = [span(u, ends_u), span(rest, np.array([-np.inf, np.inf]) if slope else ends_v)]
    counts, *edges = np.histogram2d(u, rest, _BINS, spans)
    across, up = np.meshgrid(*map(bin_points, edges), indexing="ij")
    up = up + slope * across
    heights = density(counts, scale_x.stretch(across) * scale_y.stretch(up), 12 * len(x) ** (-1 / 6))
    regions = _regions(heights, counts / len(x))
    # No region reaches past the outermost draws, beyond which there may be no mass at all.
    across, up = scale_x.back(across).clip(x.min(), x.max()), scale_y.back(up).clip(y.min(), y.max())
    inside = heights >= regions[0][1]
    yield Surface(
        "Joint posterior",
        (first.name, second.name),
        across.T,
        up.T,
        heights.T,
        regions=regions,
        box=np.array([_view(across[inside], first), _view(up[inside], second)]),
        note=f"Smoothed from {len(x):,} draws.",
    )


def _view(values: Floats, axis: Axis) -> Floats:
    return np.asarray((np.array([values.min(), values.max()]) + np.ptp(values) * _MARGINS).clip(*axis.domain.ends))
