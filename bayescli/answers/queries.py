"""Answers to queries, for each row of a posterior."""

from collections.abc import Iterable, Iterator

import numpy as np

from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.errors import InputError, quoted
from bayescli.model.problem import Fact, Model, Outcome
from bayescli.model.queries import ALWAYS, NEVER, Among, Condition, Junction, Query, negated
from bayescli.model.weights import Floats, Mask, Weights

Values = Weights | Floats  # [row]; NaN where the answer is undefined


def answer(query: Query, posterior: Posterior, prior: Posterior) -> Values:
    if query.kind == "evidence":
        return posterior.evidence[:, 0]
    if query.kind == "log_evidence":
        return posterior.evidence.logs()[:, 0]
    true, false = _masses(query, posterior)
    if query.kind == "P":
        return true.join([true, false], axis=1).normalised()[:, 0]
    if query.kind == "bayes_factor":
        true_before, false_before = _masses(query, prior)
        true, false = true * false_before, false * true_before
    return (true / false)[:, 0]


def defined_answer(query: Query, posterior: Posterior, prior: Posterior) -> Values:
    values = answer(query, posterior, prior)
    last = values.data[-1] if isinstance(values, Weights) else values[-1]
    if last == last:
        return values
    if any(mass.is_positive().any() for mass in _masses(query, posterior)):
        cause = f"{quoted(query.text)} is undefined: the condition's prior probability is 0 or 1"
        raise InputError(cause, query.place, "no evidence can move it: ask P(...) instead")
    cause = f'{quoted(query.text)} is undefined: what follows the "|" has probability 0'
    raise InputError(cause, query.place, "condition on something that can still happen")


def refuse_two_readings(queries: Iterable[Query], seen: Iterable[Fact], model: Model) -> None:
    """Once a test has been seen, `P(sick | positive)` could mean that test or another."""
    for query in queries:
        if query.unmarked and (
            repeated := query.unmarked.intersection(fact.variable for fact in seen if isinstance(fact, Outcome))
        ):
            asked, _, given = (part.strip() for part in query.text.strip()[:-1].rpartition("|"))
            given = f"({given})" if {"and", "or"} & set(given.split()) else given
            name = model.variables[min(repeated)].name
            cause = f"{quoted(query.text)} could mean the {name} already observed, or another one"
            remedy = f"write {asked}) for what was observed, or {asked} | next {given}) for one more"
            raise InputError(cause, query.place, remedy)


def _masses(query: Query, posterior: Posterior) -> tuple[Weights, Weights]:
    """[row, 1]: the chance that the condition is true, and that it is false. Neither is 1 minus the other, which
    would lose a small one."""
    true, false = query.condition, negated(query.condition)
    if query.given != ALWAYS:
        true, false = Junction(True, (true, query.given)), Junction(True, (false, query.given))
    return _Weigher(query, posterior).mass(true), _Weigher(query, posterior).mass(false)


class _Weigher:
    """Under one hypothesis the variables are independent, so a condition is weighed one variable at a time."""

    def __init__(self, query: Query, posterior: Posterior) -> None:
        self._query = query
        self._posterior = posterior
        self._cases = 0

    def mass(self, condition: Condition) -> Weights:
        weights = self._posterior.weights
        width = weights.data.shape[1]
        total = None
        waiting = [(condition, weights)]
        while waiting:
            condition, weights = waiting.pop()
            tests = [test for test in _tests(condition) if test.variable is not None]
            if not tests:
                mass = weights.only(_mask(condition, width)).sum()
                total = mass if total is None else total + mass
                continue
            variable = tests[0].variable
            assert variable is not None
            for case in _cases([test for test in tests if test.variable == variable], variable):
                self._count_case()
                if (rest := _assuming(condition, case)) != NEVER:
                    waiting.append((rest, weights * self._posterior.chance_of(variable, case.members, case.inverted)))
        return weights.only(_mask(NEVER, width)).sum() if total is None else total

    def _count_case(self) -> None:
        self._cases += 1
        if self._cases > limits.QUERY_CASES:
            cause = f"this condition goes past the limit of {limits.QUERY_CASES:,} separate cases"
            raise InputError(cause, self._query.place, "ask about fewer variables at once")


def _tests(condition: Condition) -> Iterator[Among]:
    if isinstance(condition, Among):
        yield condition
    else:
        for part in condition.parts:
            yield from _tests(part)


def _cases(tests: list[Among], variable: int) -> list[Among]:
    """The variable's outcomes in groups that no test tells apart. The last holds those that none mentions."""
    mentions: dict[int, list[int]] = {}
    for number, test in enumerate(tests):
        for outcome in test.members:
            mentions.setdefault(outcome, []).append(number)
    groups: dict[tuple[int, ...], list[int]] = {}
    for outcome, numbers in mentions.items():
        groups.setdefault(tuple(numbers), []).append(outcome)
    return [
        *(Among(variable, frozenset(group)) for group in groups.values()),
        Among(variable, frozenset(mentions), True),
    ]


def _assuming(condition: Condition, case: Among) -> Condition:
    if isinstance(condition, Among):
        if condition.variable != case.variable:
            return condition
        is_member = not case.inverted and case.members <= condition.members
        return ALWAYS if is_member != condition.inverted else NEVER
    decisive, idle = (NEVER, ALWAYS) if condition.needs_all else (ALWAYS, NEVER)
    parts = [rest for part in condition.parts if (rest := _assuming(part, case)) != idle]
    return decisive if decisive in parts else Junction(condition.needs_all, tuple(parts))


def _mask(condition: Condition, width: int) -> Mask:
    """[hypothesis]: where a condition on the hypothesis alone holds."""
    if isinstance(condition, Among):
        mask = np.full(width, condition.inverted)
        mask[list(condition.members)] = not condition.inverted
        return mask
    mask = np.full(width, condition.needs_all)
    for part in condition.parts:
        mask = mask & _mask(part, width) if condition.needs_all else mask | _mask(part, width)
    return mask
