"""How long exact fractions would grow, found before any is computed."""

import math
from collections.abc import Iterable
from fractions import Fraction

from bayescli.data.batch import Tally
from bayescli.engines.tables import Tables
from bayescli.model import limits
from bayescli.model.errors import InputError
from bayescli.model.problem import Fact, Model, Outcome


class ExactSize:
    def __init__(self, model: Model, tables: Tables) -> None:
        self._model = model
        self._tables = tables
        self._limit = min(limits.EXACT_DIGITS, limits.EXACT_TOTAL_DIGITS // len(model.priors))
        self._prior_digits = self._digits(model.priors)
        self._fact_digits: dict[Fact, float] = {}

    def admit(self, tallies: Iterable[Tally], unseen: Iterable[int]) -> None:
        digits = self._prior_digits
        draws = dict.fromkeys(self._tables.urns, 0)
        counts = [entry for tally in tallies for entry in tally.counts.items()]
        for variable in unseen:
            outcomes = (Outcome(variable, value) for value in range(len(self._model.variables[variable].outcomes)))
            counts.append((max(outcomes, key=self._digits_of), 1))
        for fact, count in counts:
            if isinstance(fact, Outcome) and fact.variable in draws:
                draws[fact.variable] += count
            else:
                digits += count * self._digits_of(fact)
        for variable, count in draws.items():
            # The common denominator divides both the product of the urns' own, and the largest one's factorial.
            sizes = set(self._tables.urns[variable].totals.tolist())
            digits += min(count * sum(map(math.log10, sizes)), math.lgamma(max(sizes) + 1) / math.log(10))
        if digits > self._limit:
            cause = (
                f"the exact fractions could run to {digits:,.0f} digits, past this problem's limit of {self._limit:,}"
            )
            raise InputError(cause, None, "leave out --exact: the answer is then good to about twelve digits")

    def _digits_of(self, fact: Fact) -> float:
        if fact not in self._fact_digits:
            self._fact_digits[fact] = self._digits(self._tables.fractions(fact))
        return self._fact_digits[fact]

    def _digits(self, values: Iterable[Fraction]) -> float:
        """The length of these fractions over their common denominator."""
        distinct = set(values)
        common = 1
        for denominator in {value.denominator for value in distinct}:
            common = math.lcm(common, denominator)
            if math.log10(common) > self._limit:
                break
        return math.log10(common * max(1, math.ceil(max(distinct))))
