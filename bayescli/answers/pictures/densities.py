"""The densities of continuous unknowns, before and after."""

from collections.abc import Sequence

import numpy as np

from bayescli.answers.pictures.panels import Line
from bayescli.answers.pictures.smoothing import Scale, bin_points, density, span
from bayescli.engines.continuous.coordinates import cells_at
from bayescli.engines.continuous.engine import solutions_of
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.continuous.marginals import distribution_of
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axis
from bayescli.model.distributions import Distribution
from bayescli.model.weights import Floats

_LEVELS = np.array([0.001, 0.1, 0.9, 0.999])
_POINTS = 200
_IMPROPER_HEIGHT = 0.25  # of the posterior's


def densities(engine: Enumeration, posterior: Posterior, axes: Sequence[Axis]) -> tuple[list[Line], list[Line], str]:
    """Priors, posteriors and a note."""
    (solution,) = solutions_of(posterior)
    posteriors = [_posterior(solution, axis) for axis in axes]
    x = np.unique([line.x for line in posteriors])
    peak = max(float(np.max(np.asarray(line.y))) for line in posteriors)
    priors = [line for axis in axes if (line := _prior(engine, axis, x, peak))]
    notes = [f"Smoothed from {solution.chains.size:,} draws."] if solution.is_sampled else []
    notes += ["Its prior depends on other unknowns, and is not drawn."] * (not priors)
    return priors, posteriors, " ".join(notes)


def _law(solution: Solution, axis: Axis) -> Distribution:
    return distribution_of(solution.marginals(solution.block_of[axis])[axis])


def _posterior(solution: Solution, axis: Axis) -> Line:
    draws = solution.chains.values(axis) if solution.is_sampled else None
    levels = quantiles(_law(solution, axis), _LEVELS) if draws is None else np.quantile(draws, _LEVELS)
    (first, inner, outer, last), (low, high) = levels.tolist(), axis.domain.ends
    reach = 2.5 * (outer - inner)  # a heavy tail would fill the panel
    first, last = max(first, inner - reach), min(last, outer + reach)
    margin = (high - low) if 6 * (last - first) > high - low else (last - first) / 6
    edges = np.linspace(max(low, first - margin), min(high, last + margin), _POINTS + 1)
    x = (edges[:-1] + edges[1:]) / 2  # a density may be infinite at an end
    if draws is None:
        return Line(axis.name, x, _law(solution, axis).density(x).plain(), style="area")
    return Line(axis.name, x, _smoothed_at(x, draws, axis), style="area")


def _smoothed_at(x: Floats, draws: Floats, axis: Axis) -> Floats:
    scale = Scale.suiting(draws)
    counts, edges = np.histogram(places := scale.of(draws), _POINTS, span(places, scale.of(axis.domain.ends)))
    inner, outer = np.quantile(places, [0.1, 0.9])
    # This is over Silverman's rule, as draws are not independent.
    width = 0.5 * (outer - inner) * len(draws) ** -0.2 / (edges[1] - edges[0])
    heights = density(counts, np.diff(scale.back(edges)), width)
    return np.asarray(np.interp(x, scale.back(bin_points(edges)), heights, left=0, right=0))


def _prior(engine: Enumeration, axis: Axis, x: Floats, peak: float) -> Line | None:
    prior = Prior(axis, engine.unknowns.prior_formula(axis))
    if prior.parents or prior.is_dirichlet or engine.unknowns.is_reweighed(axis):
        before = engine.prior.including([axis])
        (solution,) = solutions_of(before)
        is_known = before.is_closed and solution.has_proper_prior and solution.is_sound
        return Line("prior", x, _law(solution, axis).density(x).plain()) if is_known else None
    logs = np.broadcast_to(prior.log_at(cells_at({axis: x})).ravel(), x.shape)
    if prior.is_proper:
        return Line("prior", x, np.exp(logs))
    return Line("improper prior (not to scale)", x, np.exp(logs - np.median(logs)) * peak * _IMPROPER_HEIGHT)
