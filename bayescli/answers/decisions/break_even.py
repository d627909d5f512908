"""The prior at which the leading hypothesis, or the best option, would change."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayescli.answers.decisions.outcomes import Work
from bayescli.answers.decisions.payoffs import Payoffs, all_utilities
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array
from bayescli.model.errors import InputError
from bayescli.model.problem import Model
from bayescli.model.weights import Weights

_MOST_HYPOTHESES = 10


class BreakEven(NamedTuple):
    """One hypothesis's prior moves, and the others keep their proportions."""

    hypothesis: str
    prior: Weights  # [1]
    is_above: bool
    at: Weights  # [1]
    what: str  # "hypothesis" or "option"
    becomes: str


def refuse_unless_a_table(model: Model) -> None:
    first, *others = model.parameters
    if others or first.is_group or first.domain.size < 2:
        remedy = "make the prior a constant, and vary it with `bayes sweep`"
        raise InputError("--break-even is for a table: one unknown, with two values or more", None, remedy)


def break_evens(engine: Enumeration, posterior: Posterior) -> list[BreakEven]:
    model = engine.model
    axes = model.parameters[0].axes
    names = model.hypotheses.names or [f"{axes[0].name}={name}" for name in axes[0].domain.labels.names]
    prior, likelihood = engine.prior.joint(axes), posterior.likelihood(axes)
    order = np.argsort(-posterior.joint(axes).logs()[0], kind="stable")[:_MOST_HYPOTHESES].tolist()
    utilities = None
    if model.decision:
        payoffs = Payoffs(engine, posterior, all_utilities(engine, {}), engine.is_exact, Work())
        payoffs.cover(axes[0])
        utilities = payoffs.table
    found = []
    for at in [0] if len(names) == 2 else order:
        is_other = np.arange(len(names)) != at
        others = prior.only(is_other).normalised() if prior.only(is_other).is_positive().any() else None
        others = others or prior.ones(1, len(names)).only(is_other).normalised()
        rest = others.average(likelihood)
        if not (rest.is_positive().all() and likelihood.is_positive()[0, at]):
            continue
        given_rest, ratio = (others * likelihood / rest).plain()[0], rest[0] / likelihood[0, [at]]
        rival = int(given_rest.argmax())
        lines = [("hypothesis", [names[at], names[rival]], np.array([1, 0]), np.array([0, 1]) * given_rest[rival])]
        if model.decision and utilities is not None:
            lines.append(
                ("option", list(model.decision.options.labels.names), utilities[:, at], utilities @ given_rest)
            )
        for what, labels, own, otherwise in lines:
            crossings = [
                (prior.lift(np.array([odds])) * ratio, old, new) for odds, old, new in _crossings(own, otherwise)
            ]
            found += _nearest(names[at], prior[0, [at]], crossings, what, labels)
    return found


def _crossings(own: Array, otherwise: Array) -> Iterator[tuple[Any, int, int]]:
    """At posterior odds r, a choice scores r `own` + `otherwise`. Each r at which the best changes, from and to."""
    best = max(range(len(own)), key=lambda at: (otherwise[at], own[at]))
    while len(steeper := np.flatnonzero((own > own[best]) & (otherwise > -np.inf) & (own[best] > -np.inf))):
        odds = (otherwise[best] - otherwise[steeper]) / (own[steeper] - own[best])
        first = min(range(len(steeper)), key=lambda at: (odds[at], -own[steeper[at]]))
        yield odds[first], best, int(steeper[first])
        best = int(steeper[first])


def _nearest(
    name: str, prior: Weights, crossings: Sequence[tuple[Weights, int, int]], what: str, labels: Sequence[str]
) -> list[BreakEven]:
    below, above = list[BreakEven](), list[BreakEven]()
    for odds, before, after in crossings:
        point = odds.join([odds, odds.ones(1)]).normalised()[:1]
        is_above = bool(point.data[0] >= prior.data[0])
        (above if is_above else below).append(
            BreakEven(name, prior, is_above, point, what, labels[after if is_above else before])
        )
    return below[-1:] + above[:1]
