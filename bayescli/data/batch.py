"""Observations in their order."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayescli.data.codes import rows_of_each
from bayescli.model.axes import Array
from bayescli.model.errors import Place
from bayescli.model.problem import Fact, Reading
from bayescli.model.weights import Counts


class Origin(NamedTuple):
    """What the source can tell of the observations at some of its positions."""

    place: Callable[[int], Place]
    texts: Callable[[Counts], list[str]]
    offset: int = 0  # bytes into the source


class Groups(NamedTuple):
    """The values of the field that --by names."""

    labels: Sequence[str]
    codes: Counts  # [row]


class Batch(NamedTuple):
    """A row for each step. Each distinct set of facts is held once, so a long batch is only arrays."""

    kinds: Sequence[tuple[Fact, ...]]
    order: Counts  # [step]: its kind
    times: Counts  # [step]
    numbers: Array  # [step, column]: those of each of its readings in turn
    steps: Counts  # [step]: its number in the whole run
    positions: Counts  # [step]: where its source had it
    origin: Origin
    groups: Groups | None = None

    @property
    def length(self) -> int:
        return len(self.order)

    def rows(self, which: Any) -> "Batch":
        kinds, order = self.kinds, self.order[which]
        if len(kinds) > len(order):
            used, order = np.unique(order, return_inverse=True)
            kinds = [kinds[kind] for kind in used]
        columns = (self.times, self.numbers, self.steps, self.positions)
        times, numbers, steps, positions = (column[which] for column in columns)
        groups = self.groups and self.groups._replace(codes=self.groups.codes[which])
        return Batch(kinds, order, times, numbers, steps, positions, self.origin, groups)

    def blocks(self, length: int) -> Iterator["Batch"]:
        if 0 < self.length <= length:
            yield self
        else:
            yield from (self.rows(slice(start, start + length)) for start in range(0, self.length, length))

    def facts(self) -> Iterator[tuple[Fact, Counts, Array | None]]:
        """Each fact of each kind, with its steps and its numbers."""
        for kind, rows in zip(self.kinds, rows_of_each(self.order, len(self.kinds)), strict=True):
            for fact, columns in with_columns(kind) if len(rows) else ():
                yield fact, rows, None if columns is None else self.numbers[rows, columns]

    def texts(self, with_repeats: bool = True) -> list[str]:
        texts = self.origin.texts(self.positions)
        for row in (self.times != 1).nonzero()[0].tolist() if with_repeats else ():
            texts[row] += f"*{self.times[row]}"
        return texts


def with_columns(kind: Sequence[Fact]) -> Iterator[tuple[Fact, slice | None]]:
    """Which of a step's numbers belong to each of its facts."""
    column = 0
    for fact in kind:
        width = fact.width if isinstance(fact, Reading) else 0
        yield fact, slice(column, column + width) if width else None
        column += width
