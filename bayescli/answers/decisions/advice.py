"""What a run says about acting: the options ranked, what to observe next, and how far the prior could move."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from bayescli.answers.decisions.break_even import BreakEven, break_evens
from bayescli.answers.decisions.choice import MOST_RANKED, Choice
from bayescli.answers.decisions.outcomes import Work
from bayescli.answers.decisions.worth import Worth
from bayescli.answers.unseen import MissingCovariateError
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.distributions import IrrationalError
from bayescli.model.errors import InputError, quoted
from bayescli.model.queries import Given

_Result = TypeVar("_Result")
# Nobody asked for this table, so it must not be what makes a run slow.
_UNASKED_WORK = 3_000_000


class Ranked(NamedTuple):
    option: Any  # a label or a number
    utility: Any
    regret: Any  # None where it is out of reach


class Candidate(NamedTuple):
    variable: str
    information: float | None
    value: Any  # None without a decision


class Advice(NamedTuple):
    options: Sequence[Ranked] = ()
    unranked: int = 0
    candidates: Sequence[Candidate] = ()
    perfect_information: Any = None
    break_evens: Sequence[BreakEven] | None = None


class Asked(NamedTuple):
    next: bool = False
    break_even: bool = False
    given: Given | None = None


def advice(engine: Enumeration, posterior: Posterior, asked: Asked) -> Advice:
    found, given = Advice(), asked.given or {}
    if engine.model.decision:
        try:
            found = _as_exactly(engine, lambda exact: _ranking(engine, posterior, given, exact))
        except MissingCovariateError as error:
            name = error.remedy.partition("=")[0]
            remedy = f"add --at {error.remedy}; or, if that is what you choose, write options: {{{name}: 1..10}}"
            engine.warnings[f"the options are not ranked: the utility needs a value for {quoted(name)}; {remedy}"] = (
                None
            )
        except InputError as error:
            error.place = error.place or engine.model.decision.place
            raise
    if asked.next or found.options:
        found = found._replace(candidates=_candidates(engine, posterior, given, asked.next, bool(found.options)))
    return found._replace(break_evens=break_evens(engine, posterior)) if asked.break_even else found


def _as_exactly(engine: Enumeration, work: Callable[[bool], _Result]) -> _Result:
    try:
        return work(engine.is_exact)
    except IrrationalError:
        return work(False)


def _ranking(engine: Enumeration, posterior: Posterior, given: Given, exact: bool) -> Advice:
    assert engine.model.decision is not None
    choice, options = Choice(engine, posterior, given, exact), engine.model.decision.options
    ranked = choice.ranked(MOST_RANKED)
    least = choice.perfect_information(ranked[0])
    rows = [
        Ranked(choice.names[at], choice.utilities(at).tolist()[0], choice.regret(at, ranked[0], least)) for at in ranked
    ]
    return Advice(rows, options.size - len(rows), perfect_information=least)


def _candidates(
    engine: Enumeration, posterior: Posterior, given: Given, is_asked: bool, has_decision: bool
) -> list[Candidate]:
    found, shared = [], Work(_UNASKED_WORK)
    for position, variable in enumerate(engine.model.variables):
        try:
            worth = Worth(engine, posterior, position, given, Work() if is_asked else shared)
            value = _as_exactly(engine, worth.value) if has_decision else None
            found.append(Candidate(variable.name, worth.information(), value))
        except InputError as error:
            if not is_asked:
                return []
            remedy = f"add --at {error.remedy}" if isinstance(error, MissingCovariateError) else error.remedy
            cause = error.cause.replace("this", "it", 1)
            engine.warnings[f"--next leaves out {quoted(variable.name)}: {cause}; {remedy}"] = None
    return sorted(found, key=lambda one: (-(one.value or 0), -(one.information or 0)))
