"""Naming the observation that every hypothesis rules out."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bayescli.data.batch import Batch
from bayescli.data.tally import Tally, total
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor
from bayescli.engines.posterior import Posterior
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.problem import Outcome
from bayescli.model.weights import Logs


class ImpossibleError(InputError):
    """An observation that every hypothesis rules out. The run is as it was before it."""


class Suspect(NamedTuple):
    tally: Tally
    reread: Callable[[], Batch] | None  # a state's observations cannot be read again


def first_impossible(engine: Enumeration, start: Posterior, suspects: Sequence[Suspect]) -> InputError:
    """Together, and from this start, the suspects are impossible."""

    def is_fatal(*tallies: Tally) -> bool:
        return not engine.infer(total(tallies), start).is_possible()[0]

    tallies = [suspect.tally for suspect in suspects]
    at = bisect_left(range(len(suspects) - 1), True, key=lambda at: is_fatal(*tallies[: at + 1]))
    before, reread = total(tallies[:at]), suspects[at].reread
    if reread:
        batch = reread()
        row = bisect_left(range(batch.length - 1), True, key=lambda row: is_fatal(before, _first(batch, row + 1)))
        return impossible(engine, batch.rows([row]), engine.infer(total([before, _first(batch, row)]), start))
    remedy = "check the zeros among the priors, the parameters' values and the file's own evidence"
    return ImpossibleError("the observations in the state are impossible under every hypothesis", None, remedy)


def _first(batch: Batch, count: int) -> Tally:
    return Tally.of(batch.rows(slice(count)))


def impossible(engine: Enumeration, step: Batch, before: Posterior) -> InputError:
    factors = engine.advance(before, step)[0]
    factors = factors or [Factor((), Logs(np.full(1, -np.inf)))]  # with continuous unknowns, only that it is 0 is known
    axes, weights = next((factor for factor in factors if not factor.weights.is_positive().any()), factors[0])
    allowing = weights.is_positive().ravel().nonzero()[0]
    facts = step.kinds[step.order[0]]
    law = engine.likelihoods.formula(facts[0])
    if len(allowing) and len(axes) == 1 and len(factors) == 1 and axes[0].name == "hypothesis":
        gone = listed([axes[0].domain.name(at) for at in allowing.tolist()], most=4)
        remedy = f"it needs {gone}, which the priors or earlier observations rule out"
    elif len(allowing):
        remedy = "what would allow it is ruled out by the priors or by other observations"
    elif any(isinstance(fact, Outcome) and fact.variable in before.drawn for fact in facts):
        remedy = "no hypothesis has that many left, as draws are not put back"
    elif step.numbers.size and step.numbers[0, 0] % 1 and law and law.op == "family" and law.value.is_discrete:
        remedy = "its family gives only whole numbers"
    else:
        remedy = "its likelihood is 0 under each of them"
    group = f" for {quoted(step.groups.labels[step.groups.codes[0]])}" if step.groups else ""
    cause = f"{quoted(step.texts()[0])} is impossible under every hypothesis{group}"
    suspect = (
        "the parameters' values" if any(axis.domain.is_numeric for axis in (law.axes if law else axes)) else "the zeros"
    )
    place = step.origin.place(int(step.positions[0]))
    return ImpossibleError(cause, place, f"{remedy}: check the observation and {suspect}")
