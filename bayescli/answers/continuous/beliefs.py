"""Each unknown's own distribution and summary, where some are continuous."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from bayescli.answers.beliefs import belief_of
from bayescli.answers.continuous.summaries import summaries
from bayescli.answers.report import Belief, Beliefs, Estimate, Summary
from bayescli.engines.continuous.blocks import Block
from bayescli.engines.continuous.coordinates import Coordinate, cells_at
from bayescli.engines.continuous.engine import solutions_of
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.continuous.marginals import Marginal, distribution_of
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array, Axes, Axis, Progression
from bayescli.model.errors import UntrustedError
from bayescli.model.weights import Logs, numbers_for

_BARS = 60
_MOST_DRAWN = 8


def beliefs(posterior: Posterior) -> Beliefs:
    """A row whose posterior is improper has no numbers."""
    solutions, exact = solutions_of(posterior), posterior.unknowns.network.exact
    if not any(solution.is_sampled for solution in solutions):
        return Beliefs(_integrated(solutions, posterior.axes, exact), None)
    from bayescli.answers.sampled.beliefs import sampled_beliefs

    rows = [
        sampled_beliefs(one, posterior.axes)
        if one.is_sampled and one.is_sound
        else _integrated([one], posterior.axes, exact)
        for one in solutions
    ]
    return Beliefs(rows[0] if len(rows) == 1 else list(map(_stacked, zip(*rows, strict=True))), None)


def _stacked(rows: Sequence[Belief]) -> Belief:
    last, weights = rows[-1], [one.weights for one in rows if one.weights is not None]
    summary = last.summary and Summary(*map(np.concatenate, zip(*(one.summary or () for one in rows), strict=True)))
    return last._replace(weights=Logs.join(weights) if weights else None, summary=summary, forms=())


def _integrated(solutions: Sequence[Solution], axes: Axes, exact: bool) -> list[Belief]:
    continuous = [axis for axis in axes if axis.is_continuous]
    known = [_known(solution) for solution in solutions]
    whole = summaries([marginals.get(axis) for axis in continuous for marginals, _ in known], exact)
    columns = (column.reshape(len(continuous), len(solutions)) for column in whole)
    each = {
        axis: Belief(axis, None, Summary(*own), [forms.get(axis) for _, forms in known])
        for axis, *own in zip(continuous, *columns, strict=True)
    }
    ones = numbers_for(exact).ones
    for axis in (axis for axis in axes if axis not in each):
        rows = [one.posterior.joint((axis,)) if one.is_sound else ones(1, axis.size).valid(False) for one in solutions]
        each[axis] = belief_of(axis, rows[0].join(rows))
    return [each[axis] for axis in axes]


def _known(solution: Solution) -> tuple[dict[Axis, Marginal], dict[Axis, tuple[str, object]]]:
    marginals, forms = dict[Axis, Marginal](), dict[Axis, tuple[str, object]]()
    for block in () if solution.is_sampled else solution.blocks:
        if solution.is_sound or (not block.parents and _is_sound(block)):
            marginals |= solution.marginals(block)
            forms |= block.closed_forms
    return marginals, forms


def _is_sound(block: Block) -> bool:
    try:
        return bool(block.masses.is_positive().any())
    except UntrustedError:
        return False


def estimates(engine: Enumeration, posterior: Posterior, each: Sequence[Belief], draws: bool) -> list[Estimate]:
    """Peaks take a search of their own, so where there are draws they are left to queries."""
    (solution,) = solutions_of(posterior)
    probable, likely = ({} if solution.is_sampled else solution.peak(with_priors) for with_priors in (True, False))

    def value(axis: Axis, peak: Mapping[Axis, Array]) -> Array | None:
        if axis not in peak or not axis.domain.is_numeric:
            return None
        return peak[axis] if axis.is_continuous else axis.domain.numbers(engine.is_exact)[peak[axis]]

    found = []
    for axis, weights, *_ in each:
        estimate = Estimate(value(axis, probable), value(axis, likely))
        if not axis.is_continuous:
            prior = Prior(axis, engine.unknowns.prior_formula(axis))
            is_plain = not (any(one.is_continuous for one in prior.parents) or engine.unknowns.is_reweighed(axis))
            before = engine.unknowns.network.joint((axis,)) if is_plain else None
            estimate = estimate._replace(axis=axis, prior=before, posterior=weights)
        elif draws and len(posterior.axes) <= _MOST_DRAWN:
            estimate = _drawn(estimate, Prior(axis, engine.unknowns.prior_formula(axis)), solution)
            estimate = estimate._replace(prior=None) if engine.unknowns.is_reweighed(axis) else estimate
        found.append(estimate)
    return found


def _histogram(draws: Array, edges: Array) -> Logs:
    """Each bar shares its draws with its neighbours, or the noise would look like detail."""
    counts = np.pad(np.histogram(draws, edges)[0], 2, mode="symmetric")
    return Logs.lift(np.convolve(counts, [1.0, 2, 3, 2, 1], "valid"))


def _drawn(estimate: Estimate, prior: Prior, solution: Solution) -> Estimate:
    """Over all of a finite range, unless the posterior takes up only a small part of it."""
    axis = prior.axis
    levels, (low, high) = np.array([0.001, 0.1, 0.9, 0.999]), Coordinate.of(axis)
    law = None if solution.is_sampled else distribution_of(solution.marginals(solution.block_of[axis])[axis])
    first, inner, outer, last = (
        quantiles(law, levels) if law else np.quantile(solution.chains.values(axis), levels)
    ).tolist()
    first, last = (
        max(first, 3 * inner - 2 * outer),
        min(last, 3 * outer - 2 * inner),
    )  # a heavy tail would fill the plot
    if not 0 <= last - first < 1e300:  # its quantiles are beyond floats, so there is nothing to draw
        return estimate
    unit = Fraction(10) ** int(np.floor(np.log10((last - first) / 4 or 1e-300)))
    start, stop = Fraction(first) // unit * unit, -(-Fraction(last) // unit) * unit
    is_wide = 6 * (last - first) > high - low
    start, stop = Fraction(low if is_wide or start < low else start), Fraction(high if is_wide or stop > high else stop)
    edges = np.linspace(float(start), float(stop), _BARS + 1)
    shown = Axis(axis.name, Progression(start, (stop - start) / (_BARS - 1), _BARS, "linspace"), axis.rank)
    bars = law.between(edges[:-1], edges[1:], "(]") if law else _histogram(solution.chains.values(axis), edges)
    chances = bars[None].normalised()
    if prior.parents or prior.is_dirichlet:
        return estimate._replace(axis=shown, posterior=chances)
    heights = Logs(prior.log_at(cells_at({axis: (edges[:-1] + edges[1:]) / 2}))).broadcast((1, _BARS))
    return estimate._replace(axis=shown, prior=heights.normalised(), posterior=chances)
