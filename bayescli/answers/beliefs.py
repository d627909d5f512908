"""Each unknown's own distribution and summary."""

from collections.abc import Sequence
from fractions import Fraction

from bayescli.answers.overview import MOST_LISTED
from bayescli.answers.report import INTERVAL_ENDS, Belief, Beliefs, Estimate, Summary
from bayescli.answers.statistics import Moments, Ranked, root
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.axes import Array, Axes, Axis, cell_count
from bayescli.model.weights import Weights


def tabled_axes(engine: Enumeration) -> Axes:
    """Hypotheses of any number make a textbook table, and so does a grid with few cells."""
    axes = engine.unknowns.declared
    is_only_hypotheses = len(engine.model.parameters) == 1 and engine.model.hypotheses
    is_small = not (engine.unknowns.has_open_groups or engine.model.has_continuous) and cell_count(axes) <= MOST_LISTED
    return axes if is_only_hypotheses or (is_small and len(axes) <= limits.GRID_AXES) else ()


def beliefs(posterior: Posterior, tabled: Axes) -> Beliefs:
    if posterior.method != "enumeration":
        from bayescli.answers.continuous.beliefs import beliefs

        return beliefs(posterior)
    each = [belief_of(axis, posterior.joint((axis,))) for axis in posterior.axes]
    return Beliefs(each, posterior.joint(tabled) if tabled else None)


def belief_of(axis: Axis, weights: Weights) -> Belief:
    if not axis.domain.is_numeric:
        return Belief(axis, weights, None)
    values = axis.domain.numbers(weights.data.dtype == object)
    moments = Moments(weights)
    mean = moments.mean(values)
    sd = root(moments.covariance(values, values, (mean, mean)))
    del moments
    ranked = Ranked(values, weights)
    median, low, high = map(ranked.quantile, (Fraction(1, 2), *INTERVAL_ENDS))
    return Belief(axis, weights, Summary(mean, sd, median, low, high, ranked.mode()))


def estimates(engine: Enumeration, posterior: Posterior, each: Sequence[Belief], draws: bool) -> list[Estimate]:
    if engine.model.has_continuous:
        from bayescli.answers.continuous.beliefs import estimates

        return estimates(engine, posterior, each, draws)
    if not any(axis.domain.is_numeric for axis in posterior.axes) and tabled_axes(engine):
        return []

    def value(axis: Axis, peak: dict[Axis, int]) -> Array | None:
        return axis.domain.numbers(engine.is_exact)[[peak[axis]]] if axis.domain.is_numeric and axis in peak else None

    peaks = posterior.most_probable, posterior.most_likely
    return [
        Estimate(
            value(axis, peaks[0]), value(axis, peaks[1]), axis, engine.prior.joint((axis,)), posterior.joint((axis,))
        )
        for axis in posterior.axes
    ]
