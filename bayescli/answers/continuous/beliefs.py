"""Each unknown's own distribution and summary, where some are continuous."""

from collections.abc import Mapping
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
from bayescli.model.axes import Array, Axis, Progression
from bayescli.model.errors import UntrustedError
from bayescli.model.weights import Logs, numbers_for

_BARS = 60
_MOST_DRAWN = 8


def beliefs(posterior: Posterior) -> Beliefs:
    """A row whose posterior is improper has no numbers."""
    solutions, exact = solutions_of(posterior), posterior.unknowns.network.exact
    continuous = [axis for axis in posterior.axes if axis.is_continuous]
    known = [_known(solution) for solution in solutions]
    whole = summaries([marginals.get(axis) for axis in continuous for marginals, _ in known], exact)
    columns = (column.reshape(len(continuous), len(solutions)) for column in whole)
    each = {
        axis: Belief(axis, None, Summary(*own), [forms.get(axis) for _, forms in known])
        for axis, *own in zip(continuous, *columns, strict=True)
    }
    ones = numbers_for(exact).ones
    for axis in (axis for axis in posterior.axes if axis not in each):
        rows = [one.posterior.joint((axis,)) if one.is_sound else ones(1, axis.size).valid(False) for one in solutions]
        each[axis] = belief_of(axis, rows[0].join(rows))
    return Beliefs([each[axis] for axis in posterior.axes], None)


def _known(solution: Solution) -> tuple[dict[Axis, Marginal], dict[Axis, tuple[str, object]]]:
    marginals, forms = dict[Axis, Marginal](), dict[Axis, tuple[str, object]]()
    for block in solution.blocks:
        if solution.is_sound or (not block.parents and _is_sound(block)):
            marginals |= solution.marginals(block)
            forms |= block.closed_forms
    return marginals, forms


def _is_sound(block: Block) -> bool:
    try:
        return bool(block.masses.is_positive().any())
    except UntrustedError:
        return False


def estimates(engine: Enumeration, posterior: Posterior, draws: bool) -> list[Estimate]:
    (solution,) = solutions_of(posterior)
    probable, likely = solution.peak(with_priors=True), solution.peak(with_priors=False)

    def value(axis: Axis, peak: Mapping[Axis, Array]) -> Array | None:
        if axis not in peak or not axis.domain.is_numeric:
            return None
        return peak[axis] if axis.is_continuous else axis.domain.numbers(engine.is_exact)[peak[axis]]

    found = []
    for axis in posterior.axes:
        estimate = Estimate(value(axis, probable), value(axis, likely))
        if not axis.is_continuous:
            prior = Prior(axis, engine.unknowns.prior_formula(axis))
            is_plain = not any(parent.is_continuous for parent in prior.parents)
            before = engine.unknowns.network.joint((axis,)) if is_plain else None
            estimate = estimate._replace(axis=axis, prior=before, posterior=posterior.joint((axis,)))
        elif draws and len(posterior.axes) <= _MOST_DRAWN:
            estimate = _drawn(estimate, Prior(axis, engine.unknowns.prior_formula(axis)), solution)
        found.append(estimate)
    return found


def _drawn(estimate: Estimate, prior: Prior, solution: Solution) -> Estimate:
    """Over all of a finite range, unless the posterior takes up only a small part of it."""
    axis = prior.axis
    law, (low, high) = distribution_of(solution.marginals(solution.block_of[axis])[axis]), Coordinate.of(axis)
    first, inner, outer, last = quantiles(law, np.array([0.001, 0.1, 0.9, 0.999])).tolist()
    first, last = (
        max(first, 3 * inner - 2 * outer),
        min(last, 3 * outer - 2 * inner),
    )  # a heavy tail would fill the plot
    unit = Fraction(10) ** int(np.floor(np.log10((last - first) / 4 or 1e-300)))
    start, stop = Fraction(first) // unit * unit, -(-Fraction(last) // unit) * unit
    is_wide = 6 * (last - first) > high - low
    start, stop = Fraction(low if is_wide or start < low else start), Fraction(high if is_wide or stop > high else stop)
    edges = np.linspace(float(start), float(stop), _BARS + 1)
    shown = Axis(axis.name, Progression(start, (stop - start) / (_BARS - 1), _BARS, "linspace"), axis.rank)
    chances = law.between(edges[:-1], edges[1:], "(]")[None].normalised()
    if prior.parents or prior.is_dirichlet:
        return estimate._replace(axis=shown, posterior=chances)
    heights = Logs(prior.log_at(cells_at({axis: (edges[:-1] + edges[1:]) / 2}))).broadcast((1, _BARS))
    return estimate._replace(axis=shown, prior=heights.normalised(), posterior=chances)
