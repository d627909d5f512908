"""Distributions whose chances are known numbers, as in a table of constants."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.cells import Cells
from bayescli.model.finite import Finite
from bayescli.model.problem import Table
from bayescli.model.weights import Weights, numbers_for

if TYPE_CHECKING:
    from bayescli.model.frequencies import Frequencies

_ZERO = Fraction(0)
_CACHED_NUMBERS = 1 << 22


class Listed(Finite):
    def __init__(self, cells: Cells, points: Array, chances: Sequence[Weights]) -> None:
        super().__init__(cells, points)
        self._chances = chances

    def chance(self, at: int) -> Weights:
        return self._chances[at]


class Columns:
    """A table's columns, made when first needed: one of 100,000 outcomes is mostly zeros that nobody asks for."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._kept: dict[tuple[frozenset[int], bool, bool], Weights] = {}

    def chance_of(self, outcomes: frozenset[int], inverted: bool, exact: bool) -> Weights:
        """[hypothesis], added up as fractions so that a complement is exact."""
        chances, count = self.table.chances, len(self.table.totals)
        if inverted and 2 * len(outcomes) >= len(chances):
            outcomes, inverted = frozenset(range(len(chances))) - outcomes, False
        key = (outcomes, inverted, exact)
        if key not in self._kept:
            sums = [_ZERO] * count
            for outcome in outcomes:
                for hypothesis, chance in chances[outcome].items():
                    sums[hypothesis] = chance if len(outcomes) == 1 else sums[hypothesis] + chance
            if len(self._kept) * max(count, 64) > _CACHED_NUMBERS:
                self._kept.clear()
            self._kept[key] = numbers_for(exact).of([1 - total for total in sums] if inverted else sums)
        return self._kept[key]

    def stock(self, outcome: int) -> Array:
        stock = np.zeros(len(self.table.totals))
        for hypothesis, chance in self.table.chances[outcome].items():
            stock[hypothesis] = (self.table.totals[hypothesis] or 0) * chance.numerator // chance.denominator
        return stock


class TableAt(Finite):
    def __init__(self, columns: Columns, hypotheses: Array, cells: Cells) -> None:
        super().__init__(cells, cells.from_whole(np.arange(len(columns.table.chances))))
        self._columns = columns
        self._hypotheses = hypotheses

    def chance(self, at: int) -> Weights:
        return self.chance_of(frozenset([at]))

    def chance_of(self, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        return self._columns.chance_of(outcomes, inverted, self._cells.exact)[self._hypotheses]

    def possibility(self) -> Weights:
        return self.numbers.ones(1)

    def stock(self, outcome: int) -> Array:
        return np.asarray(self._columns.stock(outcome)[self._hypotheses])


class FrequenciesAt(Finite):
    def __init__(self, table: "Frequencies", hypotheses: Array, cells: Cells) -> None:
        super().__init__(cells, cells.from_whole(np.arange(len(table))))
        self._table = table
        self._hypotheses = hypotheses

    def chance(self, at: int) -> Weights:
        return self.chance_of(frozenset([at]))

    def chance_of(self, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        wanted = np.array(sorted(outcomes), np.int64)
        wanted = np.delete(np.arange(len(self._table)), wanted) if inverted else wanted
        if len(wanted) in (0, len(self._table)):
            return self.numbers.ones(1).only(len(wanted) > 0)
        filled, totals = self._table.filled(wanted, self._cells.exact)
        return self.numbers.lift(filled.sum(0) / totals)[self._hypotheses]

    def possibility(self) -> Weights:
        return self.numbers.ones(1)


@lru_cache(maxsize=4096)
def precise_log(value: Fraction) -> Decimal:
    return (Decimal(value.numerator) / value.denominator).ln()
