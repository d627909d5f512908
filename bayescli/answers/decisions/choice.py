"""The options, ranked by their expected utility."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bayescli.answers.decisions.outcomes import Work
from bayescli.answers.decisions.payoffs import Payoffs, Utility, all_utilities, utilities_of
from bayescli.answers.queries import answer
from bayescli.answers.values import Values, objects
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array
from bayescli.model.errors import quoted
from bayescli.model.formula import Formula, call
from bayescli.model.queries import Given, Query
from bayescli.model.rough import Rough, Unsure

FEW_OPTIONS, MOST_RANKED = 20, 10
_FEW_FOR_AN_INTEGRAL = 6
_ERRORS = 3
_TIED_WITHIN = 5e-14


class Choice:
    """Of many options, weighted points pick out the leading ones. A utility that is shown is a query's answer, unless
    that would have to sum or integrate over a next value."""

    def __init__(self, engine: Enumeration, posterior: Posterior, given: Given, exact: bool) -> None:
        assert engine.model.decision is not None
        self._engine, self._posterior, self._given, self._exact = engine, posterior, given, exact
        self._decision, self._options = engine.model.decision, engine.model.decision.options
        self._utilities: dict[int, Array] = {}

    @cached_property
    def payoffs(self) -> Payoffs:
        is_exact = self._exact and not (
            self._engine.model.has_continuous or any(one.needs_integral for one in self._each)
        )
        return Payoffs(self._engine, self._posterior, self._each, is_exact, Work())

    @cached_property
    def _each(self) -> list[Utility]:
        return all_utilities(self._engine, self._given)

    @cached_property
    def names(self) -> Sequence[Any]:
        options = self._options
        return options.numbers(self._exact).tolist() if options.is_numeric else options.labels.names

    def utilities(self, option: int) -> Array:
        """[row]"""
        if option not in self._utilities:
            query, values = self._decision.query(option, self._given), None
            utility, is_grid = self._each[option], not (self._exact or self._engine.model.has_continuous)
            is_slow = utility.needs_integral or (utility.curved and is_grid)
            if len(self._posterior) == 1 and is_slow and (utility.suits_points or self._posterior.is_sampled):
                values = _on_points(self.payoffs, option)
            if values is None:
                values = np.asarray(answer(query._replace(kind="mean"), self._engine, self._posterior))
            self._utilities[option] = values
        return self._utilities[option]

    def best(self) -> Values:
        """For each row, if the options are few. Of those that tie, it is the first."""
        if len(self._posterior) == 1:
            positions = self.ranked(1)[:1]
        else:
            positions = _first_best(np.array([self.utilities(at) for at in range(self._options.size)]).T).tolist()
        names = self.names
        is_rough = any(isinstance(one[0], Rough) for one in self._utilities.values())
        if not is_rough or not (rivals := self._rivals(positions[0])):
            return objects([names[at] for at in positions])
        best = names[positions[0]]
        if self._options.is_numeric:
            return objects([Rough(float(best), max(abs(float(names[at]) - float(best)) for at in rivals) / _ERRORS)])
        warning = f"the draws cannot tell whether {quoted(str(best))} is better than {quoted(str(names[rivals[0]]))}"
        self._engine.warnings[f"{warning}: their utilities are within Monte Carlo error"] = None
        return objects([Unsure(best)])

    def ranked(self, count: int) -> list[int]:
        """The leading options of a single row: so many, or all if they are few."""
        size = self._options.size
        found = list(range(size)) if size <= FEW_OPTIONS else self._leading(count)
        ranked = []
        while found:
            ranked.append(found.pop(int(_first_best(np.array([[self.utilities(at)[0] for at in found]]))[0])))
        return ranked if size <= FEW_OPTIONS else ranked[:count]

    def _leading(self, count: int) -> list[int]:
        means = self.payoffs.means
        found = {*np.argsort(-means, kind="stable")[:count].tolist(), int(_first_best(means[None])[0])}
        while self.payoffs.scenes.kind in ("nodes", "draws") or self.payoffs.has_variables:
            top = max(sorted(found), key=lambda at: self.utilities(at)[0])
            if not (beside := {top - 1, top + 1}.intersection(range(len(means))) - found):
                break
            found |= beside
        return sorted(found)

    def _rivals(self, best: int) -> list[int]:
        """Those that more draws might put first."""
        payoffs, table = self.payoffs, self.payoffs.table
        gaps, spreads = payoffs.means[best] - payoffs.means, (table[best] - table).std(1)
        near = (at for at in np.argsort(gaps).tolist() if gaps[at] < spreads[at] / 4)
        means = ((at, payoffs.scenes.mean(table[best] - table[at])) for at in near)
        return [at for at, mean in means if mean < _ERRORS * mean.error]

    def perfect_information(self, best: int) -> Any:
        """What it would be worth to know the unknowns before choosing, which is also the best option's regret."""
        payoffs = self.payoffs
        is_integrable = not payoffs.has_variables and len(payoffs.formulas) <= _FEW_FOR_AN_INTEGRAL
        if payoffs.scenes.kind in ("nodes", "draws") and is_integrable and len(payoffs.formulas) > 1:
            return self.mean(call("+", call("max", *payoffs.formulas), call("neg", payoffs.formulas[best])))
        return payoffs.scenes.mean(payoffs.table.max(0) - payoffs.table[best])

    def regret(self, option: int, best: int, least: Any) -> Any:
        """`least` is the best option's."""
        table, scenes = self.payoffs.table, self.payoffs.scenes
        if scenes.kind == "chains":
            return scenes.mean(table.max(0) - table[option])
        regret = least + (self.utilities(best)[0] - self.utilities(option)[0]) if option != best else least
        return Rough(regret, least.error) if isinstance(least, Rough) else regret

    def mean(self, formula: Formula) -> Any:
        query = Query(
            "the expected regret, or value of information,",
            "mean",
            self._decision.place,
            (formula,),
            covariates=self._given,
        )
        return np.asarray(answer(query, self._engine, self._posterior)).tolist()[0]


def expected_utility(query: Query, engine: Enumeration, posterior: Posterior) -> Values:
    """An integral over a next value, inside one over several unknowns, would take minutes."""
    (utility,) = utilities_of(engine, [query])
    is_slow = utility.needs_integral and sum(axis.is_continuous for axis in utility.axes) > 1
    is_slow = is_slow and (utility.suits_points or posterior.is_sampled)
    values = _on_points(Payoffs(engine, posterior, [utility], False, Work()), 0) if is_slow else None
    return answer(query._replace(kind="mean"), engine, posterior) if values is None else values


def _on_points(payoffs: Payoffs, option: int) -> Array | None:
    """None if only an integral can tell whether it exists."""
    row = payoffs.table[option]
    return None if option in payoffs.heavy_tailed else objects([payoffs.scenes.mean(row)])


def _first_best(utilities: Array) -> Array:
    """[row], of [row, option]"""
    if utilities.dtype == object and not any(isinstance(one, float) for one in utilities.flat):
        return np.asarray(utilities.argmax(1))
    utilities = utilities.astype(float)
    top = utilities.max(1, keepdims=True)
    return np.asarray((utilities >= top - _TIED_WITHIN * np.where(np.abs(top) < math.inf, np.abs(top), 0)).argmax(1))
