"""A variable's law at some cells, as a distribution."""

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from bayescli.engines.finite import Columns, FrequenciesAt, TableAt
from bayescli.model.axes import Array
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution
from bayescli.model.errors import InputError
from bayescli.model.finite import RowAt
from bayescli.model.formula import Formula, is_within
from bayescli.model.weights import Weights

if TYPE_CHECKING:
    from numpy.random import Generator


class Laws:
    def __init__(self, warnings: dict[str, None]) -> None:
        self._warnings = warnings
        self._columns: dict[int, Columns] = {}

    def columns(self, node: Formula) -> Columns:
        if id(node.value) not in self._columns:
            self._columns[id(node.value)] = Columns(node.value)
        return self._columns[id(node.value)]

    def at(self, node: Formula, cells: Cells, predicts: bool = False) -> Distribution:
        if node.op == "counts":
            return TableAt(self.columns(node), cells.index(node.args[0]), cells)
        if node.op == "frequencies":
            return FrequenciesAt(node.value, cells.index(node.args[0]), cells)
        if node.op == "given":
            given: Distribution = node.value
            return given
        if node.op == "family":
            family = cells.family(node)
            return Collapsing(family, *collapse) if predicts and (collapse := family.collapse()) else family
        if node.op == "density":
            from bayescli.engines.densities import FormulaOnRange, FormulaOnValues

            return FormulaOnRange(node, cells) if node.value[1] is None else FormulaOnValues(node, cells)
        if node.op == "cases":
            which = cells.index(node.args[0])
            parts = {at: self.at(node.args[1 + at], cells, predicts) for at in np.unique(which).tolist()}
            return Cases(which, parts) if len(parts) > 1 else parts.popitem()[1]
        row = RowAt(node, cells)
        if row.is_rescaled:
            self._warnings[f"{node.place}: this row adds up to nearly 1, and was rescaled to 1"] = None
        return row


def case_at(node: Formula, cell: Cells) -> Formula:
    """The law that holds at a single cell."""
    return node.args[1 + int(cell.index(node.args[0]).flat[0])] if node.op == "cases" else node


def is_listed(node: Formula) -> bool:
    """Whether the law lists all of its values."""
    tables = ("row", "counts", "frequencies")
    return all(
        part.value.is_listed
        if part.op == "family"
        else part.op in tables or (part.op == "density" and part.value[1] is not None)
        for part in node.cases()
    )


def is_discrete(node: Formula) -> bool:
    parts = node.cases()
    kinds = {is_listed(part) or (part.op == "family" and part.value.is_discrete) for part in parts}
    if len(kinds) > 1:
        cause = "this variable is discrete under some hypotheses and continuous under others, so it cannot be predicted"
        raise InputError(cause, node.place, "use one kind of family for all")
    return bool(kinds.pop())


class Cases(Distribution):
    """A distribution for each hypothesis."""

    def __init__(self, which: Array, parts: dict[int, Distribution]) -> None:
        self._which = which
        self._parts = parts
        self.numbers = next(iter(parts.values())).numbers
        self.is_discrete = all(part.is_discrete for part in parts.values())

    def _chosen(self, values: dict[int, Array]) -> Array:
        return reduce(
            lambda rest, at: np.where(self._which == at, values[at], rest), list(values)[1:], values[min(values)]
        )

    def _weights(self, ask: Callable[[Distribution], Weights]) -> Weights:
        return self.numbers(self._chosen({at: ask(part).data for at, part in self._parts.items()}))

    def _pair(self, ask: Callable[[Distribution], tuple[Array, Array]]) -> tuple[Array, Array]:
        pairs = {at: ask(part) for at, part in self._parts.items()}
        first, second = (self._chosen({at: pair[side] for at, pair in pairs.items()}) for side in (0, 1))
        return first, second

    def density(self, x: Array) -> Weights:
        return self._weights(lambda part: part.density(x))

    def total(self, x: Array, counts: Array) -> Weights:
        return self._weights(lambda part: part.total(x, counts))

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        return self._weights(lambda part: part.between(low, high, ends))

    def chance_of(self, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        return self._weights(lambda part: part.chance_of(outcomes, inverted))

    def possibility(self) -> Weights:
        return self._weights(lambda part: part.possibility())

    def stock(self, outcome: int) -> Array:
        return self._chosen({at: part.stock(outcome) for at, part in self._parts.items()})

    def moments(self) -> tuple[Array, Array]:
        return self._pair(lambda part: part.moments())

    def bounds(self) -> tuple[Array, Array]:
        return self._pair(lambda part: part.bounds())

    def bulk(self) -> tuple[Array, Array]:
        return self._pair(lambda part: part.bulk())

    def support(self) -> Array | None:
        listed = [points for part in self._parts.values() if (points := part.support()) is not None]
        return np.unique(np.concatenate(listed)) if listed else None

    def cuts(self) -> list[Array]:
        return [cut for part in self._parts.values() for cut in part.cuts()]

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        return self._chosen({at: part.draw(random, shape) for at, part in self._parts.items()})


class Collapsing(Distribution):
    """For predictions. No observation has any density under a scale of 0, but the next one would be its centre."""

    is_discrete = False

    def __init__(self, spread: Distribution, is_point: Array, point: Array) -> None:
        self._spread = spread
        self._is_point = is_point
        self._point = point
        self.numbers = spread.numbers

    def _pair(self, pair: tuple[Array, Array], width: float) -> tuple[Array, Array]:
        return np.where(self._is_point, self._point, pair[0]), np.where(self._is_point, width, pair[1])

    def density(self, x: Array) -> Weights:
        return self._spread.density(x)

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        is_inside = is_within(self._point, low, high, ends)
        return self.numbers.ones(1).only(is_inside).where(self._is_point, self._spread.between(low, high, ends))

    def moments(self) -> tuple[Array, Array]:
        return self._pair(self._spread.moments(), 0.0)

    def bounds(self) -> tuple[Array, Array]:
        return self._spread.bounds()

    def bulk(self) -> tuple[Array, Array]:
        return self._pair(self._spread.bulk(), 0.0)

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        return np.where(self._is_point, self._point, self._spread.draw(random, shape))
