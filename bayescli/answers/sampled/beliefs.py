"""Each unknown's summary, from draws."""

import math
from collections.abc import Sequence

import numpy as np

from bayescli.answers.beliefs import belief_of
from bayescli.answers.report import INTERVAL_ENDS, Belief, Sampling, Summary
from bayescli.answers.sampled.tails import usable_moments
from bayescli.answers.sampled.weighted import MODE_WINDOW
from bayescli.answers.values import objects
from bayescli.engines.continuous.engine import solutions_of
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.posterior import Posterior
from bayescli.engines.sampling.chains import Chains
from bayescli.engines.sampling.diagnostics import ess
from bayescli.model.axes import Axis
from bayescli.model.method import CHAINS
from bayescli.model.rough import Rough
from bayescli.model.weights import Floats, Logs

_NEAR_AN_END = 0.03


def sampled_beliefs(solution: Solution, axes: Sequence[Axis]) -> list[Belief]:
    chains = solution.chains
    return [_continuous(chains, axis) if axis.is_continuous else _discrete(solution, axis) for axis in axes]


def sampling(posterior: Posterior) -> Sampling:
    chains = solutions_of(posterior)[0].chains
    if (fit := chains.fit) is None:
        return Sampling(chains.seed, CHAINS, chains.length)
    r_hat, bulk, tail = fit.health
    return Sampling(
        chains.seed, CHAINS, chains.length, fit.divergences, *map(float, (r_hat.max(), bulk.min(), tail.min()))
    )


def _continuous(chains: Chains, axis: Axis) -> Belief:
    """Errors come from the effective sample sizes, which is far quicker for many unknowns than resampling is."""
    health = chains.health(axis)
    ranked, (_, bulk, tail) = np.sort(chains.values(axis)), (float(column[0]) for column in health)
    last, moments = len(ranked) - 1, min(usable_moments(ranked), chains.moments(axis))

    def quantile(level: float, size: float) -> Rough:
        doubt = math.sqrt(level * (1 - level) / size)
        low, middle, high = (float(ranked[round(last * max(0, min(1, level + side * doubt)))]) for side in (-1, 0, 1))
        return Rough(middle, (high - low) / 2)

    mean = float(ranked.mean())
    squares = np.square(ranked - mean)
    sd = math.sqrt(squares.mean())
    # Squares mix about as the tails do, and a skewed mean more slowly than its ranks.
    sd_error = float(squares.std()) / math.sqrt(min(bulk, tail)) / (2 * sd) if sd else 0.0
    values = [
        Rough(mean, sd / math.sqrt(min(bulk, 1.5 * tail))) if moments else math.nan,
        Rough(sd, sd_error) if moments > 1 else math.nan,
        quantile(0.5, min(bulk, 1.5 * tail)),
        *(quantile(float(level), tail) for level in INTERVAL_ENDS),
        _mode(ranked, axis),
    ]
    return Belief(axis, None, Summary(*(objects([value]) for value in values)), health=health)


def _mode(ranked: Floats, axis: Axis) -> Rough:
    span = int(MODE_WINDOW * len(ranked))
    at = int((ranked[span:] - ranked[:-span]).argmin())
    low, high, (first, last) = float(ranked[at]), float(ranked[at + span]), axis.domain.ends
    near = (high - low) * _NEAR_AN_END
    return Rough(first if low - first < near else last if last - high < near else (low + high) / 2, (high - low) / 3)


def _discrete(solution: Solution, axis: Axis) -> Belief:
    chains = solution.chains
    if axis in chains.exact_axes:
        return belief_of(axis, solution.discrete.joint((axis,)))
    if summed := chains.chances([axis]):
        clump, by_cell = summed
        chances = by_cell.reshape(-1, *(one.size for one in clump))
        chances = chances.sum(tuple(1 + at for at, one in enumerate(clump) if one is not axis))
    else:
        chances = (chains.values(axis)[:, None] == np.arange(axis.size)).astype(float)
    belief, error = (
        belief_of(axis, Logs.lift(chances.mean(0)[None]).normalised()),
        _error(chances[:, chances.std(0).argmax()]),
    )
    if summary := belief.summary:
        errors = [_error(chances @ axis.domain.floats)] * 2
        mean, sd = (objects([Rough(one[0], own)]) for one, own in zip(summary[:2], errors, strict=True))
        belief = belief._replace(summary=summary._replace(mean=mean, sd=sd))
    return belief._replace(error=error)


def _error(series: Floats) -> float:
    return float(series.std() / np.sqrt(ess(series.reshape(1, 2 * CHAINS, -1))[0]))
