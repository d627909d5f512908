"""Likelihood tables as arrays over the hypotheses."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from bayescli.model.errors import InputError
from bayescli.model.factorials import precise_log_falling
from bayescli.model.problem import Evidence, Fact, Model, Outcome, Variable
from bayescli.model.weights import Counts, Logs, Weights

_ZERO = Fraction(0)
_CACHED_NUMBERS = 1 << 22


class Urn:
    """A variable whose counts are used up. `drawn` is always [row, outcome]: how many have been taken out."""

    def __init__(self, variable: Variable, numbers: type[Weights]) -> None:
        self._variable = variable
        self._numbers = numbers
        self.totals = np.array(variable.totals, np.int64)  # [hypothesis]
        self._stock: dict[int, Counts] = {}

    def stock(self, outcome: int) -> Counts:
        """How many of this outcome each hypothesis starts with."""
        if outcome not in self._stock:
            stock = np.zeros_like(self.totals)
            for hypothesis, chance in self._variable.chances[outcome].items():
                stock[hypothesis] = int(self.totals[hypothesis]) * chance.numerator // chance.denominator
            self._stock[outcome] = stock
        return self._stock[outcome]

    def likelihoods(self, outcomes: Counts, times: Counts, drawn: Counts) -> Weights:
        """[row, hypothesis]: the chance of drawing each row's outcome `times` in a row."""
        used, which = np.unique(outcomes, return_inverse=True)
        stocks = np.array([self.stock(outcome) for outcome in used.tolist()])[which]
        left = stocks - drawn[np.arange(len(outcomes)), outcomes][:, None]
        return self._draws(left, times[:, None], drawn)

    def chance_of(self, outcomes: frozenset[int], inverted: bool, drawn: Counts) -> Weights:
        """That the next draw is one of these outcomes; inverted, that it is not, or that the urn is empty."""
        left = sum((self.stock(outcome) - drawn[:, [outcome]] for outcome in outcomes), 0 * self._all_left(drawn))
        if not inverted:
            return self._draws(left, np.ones_like(left), drawn)
        all_left = self._all_left(drawn)
        is_empty = self._numbers.ones(1, 1).only(all_left <= 0)
        return self._draws(all_left - left, np.ones_like(left), drawn) + is_empty

    def precise_log(self, outcome: int, times: int, drawn: Counts, hypothesis: int) -> Decimal:
        left = int(self.stock(outcome)[hypothesis] - drawn[outcome])
        return precise_log_falling(left, times) - precise_log_falling(int(self.totals[hypothesis] - drawn.sum()), times)

    def _all_left(self, drawn: Counts) -> Counts:
        all_left: Counts = self.totals - drawn.sum(1, keepdims=True)
        return all_left

    def _draws(self, left: Counts, times: Counts, drawn: Counts) -> Weights:
        all_left = self._all_left(drawn)
        possible = (times <= left) & (left <= all_left)
        left, all_left, times = (np.where(possible, counts, 1) for counts in (left, all_left, times))
        return (self._numbers.falling(left, times) / self._numbers.falling(all_left, times)).only(possible)


class Tables:
    """Columns are made when first needed: a table of 100,000 outcomes is mostly zeros that nobody asks for."""

    def __init__(self, model: Model, numbers: type[Weights]) -> None:
        self._model = model
        self._numbers = numbers
        self._columns: dict[object, Weights] = {}
        self.urns = {at: Urn(variable, numbers) for at, variable in enumerate(model.variables) if variable.is_urn}

    def is_drawn(self, fact: Fact) -> bool:
        return isinstance(fact, Outcome) and fact.variable in self.urns

    def fractions(self, fact: Fact) -> list[Fraction]:
        """[hypothesis]: the fact's exact likelihood, before any urn is drawn from."""
        if isinstance(fact, Outcome):
            chances = self._model.variables[fact.variable].chances[fact.value]
            return [chances.get(hypothesis, _ZERO) for hypothesis in range(len(self._model.priors))]
        if not fact.in_logs:
            return [value or _ZERO for value in fact.values]
        if any(fact.values):
            remedy = "leave out --exact, or give this as a `likelihood`"
            raise InputError("a log likelihood is not a fraction, so there is no exact answer", fact.place, remedy)
        return [Fraction(value is not None) for value in fact.values]

    def column(self, fact: Fact) -> Weights:
        """[hypothesis]: the same in the engine's numbers."""
        column = self._columns.get(fact)
        if column is not None:
            return column
        if isinstance(fact, Evidence) and fact.in_logs and self._numbers is Logs:
            return self._kept(fact, Logs(np.array([-math.inf if log is None else float(log) for log in fact.values])))
        return self._kept(fact, self._numbers.of(self.fractions(fact)))

    def chance_of(self, variable: int, outcomes: frozenset[int], inverted: bool) -> Weights:
        """[hypothesis]: that a variable with replacement takes one of these outcomes or, inverted, none of them."""
        chances = self._model.variables[variable].chances
        if inverted and 2 * len(outcomes) >= len(chances):
            outcomes, inverted = frozenset(range(len(chances))) - outcomes, False
        if len(outcomes) == 1 and not inverted:
            return self.column(Outcome(variable, *outcomes))
        key = (variable, outcomes, inverted)
        if key in self._columns:
            return self._columns[key]
        sums = [_ZERO] * len(self._model.priors)
        for outcome in outcomes:
            for hypothesis, chance in chances[outcome].items():
                sums[hypothesis] += chance
        return self._kept(key, self._numbers.of(1 - total if inverted else total for total in sums))

    def precise_log(self, fact: Fact, hypothesis: int) -> Decimal:
        """For a fact that the hypothesis allows."""
        if isinstance(fact, Outcome):
            return _precise_log(self._model.variables[fact.variable].chances[fact.value][hypothesis])
        value = fact.values[hypothesis] or _ZERO
        return Decimal(value.numerator) / value.denominator if fact.in_logs else _precise_log(value)

    def _kept(self, key: object, column: Weights) -> Weights:
        if len(self._columns) * max(len(column), 64) > _CACHED_NUMBERS:
            self._columns.clear()
        self._columns[key] = column
        return column


@lru_cache(maxsize=4096)
def _precise_log(value: Fraction) -> Decimal:
    return (Decimal(value.numerator) / value.denominator).ln()
