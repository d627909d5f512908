"""Each unknown's prior against its posterior."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from bayescli.answers.overview import leaders, profile, shares, window
from bayescli.answers.pictures.panels import INTERVAL, MOST_BARS, Curves, Line, Panel, intervals, leading_bars
from bayescli.answers.report import Belief
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axis
from bayescli.model.weights import Floats, Logs, Weights

MOST_OVERLAID = 4
MEDIANS = f"Median and {INTERVAL}."
_MOST_MARKED = 60
_POINTS = 1000


def by_parameter(engine: Enumeration, each: Sequence[Belief]) -> Iterator[tuple[str, list[Belief]]]:
    """Those that belong in one panel. A few listed members, such as weights, may have nothing in common."""
    for _, members in groupby(each, lambda one: engine.unknowns.owner(one.axis).name):
        own = list(members)
        parameter = engine.unknowns.owner(own[0].axis)
        if len(own) > MOST_OVERLAID or (parameter.field and own[0].summary and len(own) > 1):
            yield parameter.name, own
        else:
            yield from ((one.axis.name, [one]) for one in own)


def middles(belief: Belief) -> Floats:
    """[median, low or high; row]"""
    assert belief.summary is not None
    return np.array([belief.summary.median, belief.summary.low, belief.summary.high], float)


def leaders_of(belief: Belief) -> tuple[list[str], Floats]:
    """Each row's most probable label, and [1, row] its probability."""
    assert belief.weights is not None
    top, chances = leaders(Logs(belief.weights.logs()))
    return [belief.axis.domain.name(at) for at in top.tolist()], chances.plain()[None]


def unknown_panel(engine: Enumeration, posterior: Posterior, name: str, own: Sequence[Belief]) -> Panel:
    axis, names = own[0].axis, [one.axis.name for one in own]
    if len(own) > 1 and not own[0].summary:
        labels, chances = zip(*map(leaders_of, own), strict=True)
        names = [f"{one}: {label}" for one, (label,) in zip(names, labels, strict=True)]
        return intervals(f"The most probable {name}", names, np.hstack(chances), "probability")
    if len(own) > MOST_OVERLAID:
        return _as_intervals(name, own)
    if axis.is_continuous:
        from bayescli.answers.pictures.densities import densities

        priors, posteriors, note = densities(engine, posterior, [one.axis for one in own])
        # A spike, or a spread over many powers of ten, falls between the points of a curve.
        is_traced = all(0.7 < np.trapezoid(np.asarray(one.y), one.x) < 1.2 for one in posteriors)
        return _overlaid(name, "density", priors, posteriors, note) if is_traced else _as_intervals(name, own)
    before, after = (
        [_discrete_prior(engine, one.axis) for one in own],
        [one.weights for one in own if one.weights is not None],
    )
    if len(own) == 1 and (not axis.domain.is_numeric or axis.size <= MOST_BARS):
        both = {"prior": before[0], "posterior": after[0]}
        series = {kind: Logs(one.logs()[0]) for kind, one in both.items() if one is not None}
        return leading_bars(_title(name, "prior" in series), axis.domain.labels.names, series)
    order = np.argsort(axis.domain.floats, kind="stable")
    views = [_view(one[:, order]) for one in after]
    shown = order[min(view.start for view in views) : max(view.stop for view in views)]
    count = min(len(shown), _POINTS)
    edges = np.linspace(0, len(shown), count + 1).astype(int)
    x = np.add.reduceat(axis.domain.floats[shown], edges[:-1]) / np.diff(edges)
    priors = [Line("prior", x, profile(one[:, shown], count)) for one in before if one is not None]
    posteriors = [
        Line(label, x, profile(one[:, shown], count), style="marked" if count <= _MOST_MARKED else "area")
        for label, one in zip(names, after, strict=True)
    ]
    notes = [f"Close up: {len(shown):,} of its {axis.size:,} values."] * (len(shown) < axis.size)
    notes += ["Neighbouring values are averaged."] * (count < len(shown))
    panel = _overlaid(name, "probability of each value", priors, posteriors, " ".join(notes))
    return panel._replace(is_log=axis.domain.spacing == "geomspace" and x[0] > 0)


def _as_intervals(name: str, own: Sequence[Belief]) -> Panel:
    names = [one.axis.name for one in own]
    return intervals(f"Posterior of {name}", names, np.hstack([middles(one) for one in own]), name, MEDIANS)


def _view(posterior: Weights) -> slice:
    """A heavy tail would fill the panel."""
    view, (inner, outer) = window(posterior), shares(posterior)[0].cumsum().searchsorted([0.1, 0.9]).tolist()
    reach = max(_POINTS, 3 * (outer - inner))
    return slice(max(view.start, inner - reach), min(view.stop, outer + reach))


def _discrete_prior(engine: Enumeration, axis: Axis) -> Weights | None:
    """None if it would take an integral."""
    network = engine.unknowns.network
    is_plain = not any(one.is_continuous for part in network.ancestry([axis]) for one in part.factor.axes)
    return network.joint((axis,)) if is_plain and not engine.unknowns.is_reweighed(axis) else None


def _title(name: str, has_prior: bool) -> str:
    return ("Prior and posterior" if has_prior else "Posterior") + f" of {name}" * (name != "hypothesis")


def _overlaid(name: str, measure: str, priors: list[Line], posteriors: list[Line], note: str) -> Curves:
    """Members that differ in their priors are shown without them."""
    is_shared = bool(priors) and all(np.array_equal(np.asarray(one.y), np.asarray(priors[0].y)) for one in priors)
    lines = [priors[0]._replace(style="reference")] if is_shared else []
    for at, line in enumerate(posteriors):
        lines.append(line._replace(name=line.name if len(posteriors) > 1 else "posterior", colour=at))
    # A prior with a spike would flatten the posterior.
    peaks = [float(np.nanmax(np.nan_to_num(np.asarray(one.y), posinf=0))) for one in lines]
    top = min(max(peaks), 3 * max(peaks[is_shared:]))
    return Curves(_title(name, is_shared), name, measure, lines, note, y_range=(0, 1.06 * top or None))
