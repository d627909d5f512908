"""Distributions with a list of outcomes, such as a row of formulas."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import reduce
from operator import add, and_
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model.axes import Array, Symbolic, number_text
from bayescli.model.cells import Cells
from bayescli.model.distributions import ROUNDING, Distribution, is_whole
from bayescli.model.formula import Formula, call, is_within
from bayescli.model.problem import Row
from bayescli.model.rationals import floats
from bayescli.model.weights import Weights

if TYPE_CHECKING:
    from numpy.random import Generator


_RESCALED_WITHIN = 0.01 + 1e-12
_ROUNDED_WITHIN = 1e-9


class Finite(Distribution):
    is_discrete = True

    def __init__(self, cells: Cells, points: Array) -> None:
        self._cells = cells
        self.numbers = cells.numbers
        self.points = points if cells.exact else floats(points)

    @abstractmethod
    def chance(self, at: int) -> Weights: ...

    def blocks(self) -> Iterator[tuple[Array, Weights]]:
        """Points and their chances, on a new first axis."""
        for at in range(len(self.points)):
            yield self._lifted(self.points[at : at + 1]), self.chance(at)[None]

    def _lifted(self, points: Array) -> Array:
        return points.reshape(-1, *[1] * len(self._cells.shape))

    def _aligned(self, chances: Weights) -> Weights:
        return chances.reshape(
            len(chances), *[1] * (1 + len(self._cells.shape) - len(chances.shape)), *chances.shape[1:]
        )

    def _where(self, low: Array, high: Array, ends: str) -> Weights:
        # Ends with more axes than the cells have must not meet the axis of the points.
        apart = (slice(None), *[None] * (max(low.ndim, high.ndim) - len(self._cells.shape)))
        parts = (
            self._aligned(chances)[apart].only(is_within(points[apart], low, high, ends)).sum(0)[0]
            for points, chances in self.blocks()
        )
        return reduce(add, parts)

    def density(self, x: Array) -> Weights:
        slack = 0 if self._cells.exact else ROUNDING * np.abs(x)
        return self._where(x - slack, x + slack, "[]")

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        return self._where(low, high, ends)

    def chance_of(self, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        wanted = [at for at, point in enumerate(self.points.tolist()) if (point in outcomes) != inverted]
        return reduce(add, map(self.chance, wanted)) if wanted else self.numbers.ones(1).only(False)

    def moments(self) -> tuple[Array, Array]:
        def expectation(centre: Array | int, power: int) -> Array:
            terms = (self._aligned(chances).plain() * (points - centre) ** power for points, chances in self.blocks())
            return np.asarray(reduce(add, (term.sum(0) for term in terms)))

        return (mean := expectation(0, 1)), expectation(mean, 2)

    def bounds(self) -> tuple[Array, Array]:
        return self.points.min(keepdims=True), self.points.max(keepdims=True)

    def support(self) -> Array | None:
        return np.sort(self.points)

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        remaining, draws = random.random(shape), np.full(shape, np.nan)
        for points, chances in self.blocks():
            for point, chance in zip(points, self._aligned(chances).plain(), strict=True):
                draws = np.where((remaining >= 0) & (chance > 0), point, draws)
                remaining = remaining - chance
        return np.where(remaining < _ROUNDED_WITHIN, draws, np.nan)


class RowAt(Finite):
    """At each cell, whole numbers are counts, and anything else must add up to 1."""

    def __init__(self, node: Formula, cells: Cells) -> None:
        row: Row = node.value
        super().__init__(cells, np.array(row.outcomes, dtype=object))
        self._node = node
        self._total: Weights | None = None
        self.is_rescaled = False
        entries = node.args
        if row.has_rest:
            named = cells.chance(entries[0] if len(entries) == 1 else call("+", *entries))
            self._chances = [*([named.yes] if len(entries) == 1 else map(cells.weight, entries)), named.no]
            self._valid = reduce(and_, (chance.is_finite() for chance in self._chances))
            return
        self._chances = [
            cells.weight(entry) if entry.is_wide else self.numbers.lift(cells.whole(entry)) for entry in entries
        ]
        total = reduce(add, self._chances)
        miss = np.abs(floats(total.plain()) - 1)
        self._valid = miss <= _ROUNDED_WITHIN
        if cells.exact or not self._valid.all():
            are_counts = reduce(and_, (is_whole(cells.whole(entry)) for entry in entries)) & total.is_positive()
            is_near = (miss <= _RESCALED_WITHIN) & row.is_complete & (len(entries) > 1)
            self.is_rescaled = not isinstance(miss, Symbolic) and bool((is_near & ~self._valid & ~are_counts).any())
            self._valid = self._valid | (are_counts & total.is_finite() & (len(entries) > 1)) | is_near
            self._total = total

    def chance(self, at: int) -> Weights:
        chance = self._chances[at]
        return (chance if self._total is None else chance / self._total).valid(self._valid)

    def chance_of(self, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        return super().chance_of(outcomes, inverted).valid(self._valid)

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        return super().between(low, high, ends).valid(self._valid)

    def stock(self, outcome: int) -> Array:
        entries = zip(self.points.tolist(), self._node.args, strict=True)
        return next((floats(self._cells.whole(entry)) for point, entry in entries if point == outcome), np.zeros(1))

    def fault(self) -> str:
        if self._valid.all():
            return ""
        values = [float(floats(self._cells.value(entry)).flat[0]) for entry in self._node.args]
        odd = next((value for value in values if not value >= 0), values[0] if len(values) == 1 else None)
        if odd is not None:
            return f"a probability is {number_text(odd).replace('nan', 'not a number')}, and must be between 0 and 1"
        if not any(values):
            return "the row adds up to 0: nothing could be observed"
        return f"the row adds up to {number_text(sum(values))}, and must add up to 1 or be all whole numbers"
