"""Observations in their order, and the tally that is all an engine needs of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.errors import Place
from bayescli.model.problem import Fact, Reading
from bayescli.model.weights import Counts

_SAMPLE_ROWS = 10_000


class Origin(NamedTuple):
    """What the source can tell of the observations at some of its positions."""

    place: Callable[[int], Place]
    texts: Callable[[Counts], list[str]]


class Batch(NamedTuple):
    """A row for each step. Each distinct set of facts is held once, so a long batch is only arrays."""

    kinds: Sequence[tuple[Fact, ...]]
    order: Counts  # [step]: its kind
    times: Counts  # [step]
    numbers: Array  # [step, column]: those of each of its readings in turn
    steps: Counts  # [step]: its number in the whole run
    positions: Counts  # [step]: where its source had it
    origin: Origin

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
        return Batch(kinds, order, times, numbers, steps, positions, self.origin)

    def blocks(self, length: int) -> Iterator["Batch"]:
        if 0 < self.length <= length:
            yield self
        else:
            yield from (self.rows(slice(start, start + length)) for start in range(0, self.length, length))

    def counts(self) -> dict[Fact, int]:
        counts: dict[Fact, int] = {}
        for kind, count in zip(self.kinds, np.bincount(self.order, self.times).tolist(), strict=False):
            for fact in kind if count else ():
                counts[fact] = counts.get(fact, 0) + int(count)
        return counts

    def facts(self) -> Iterator[tuple[Fact, Counts, Array | None]]:
        """Each fact of each kind, with its steps and its numbers."""
        ranked = self.order.argsort(kind="stable") if len(self.kinds) > 1 else np.arange(self.length)
        ends = np.bincount(self.order, minlength=len(self.kinds)).cumsum().tolist()
        for kind, start, end in zip(self.kinds, [0, *ends], ends, strict=False):
            rows, column = ranked[start:end], 0
            for fact in kind if end > start else ():
                width = fact.width if isinstance(fact, Reading) else 0
                yield fact, rows, self.numbers[rows, column : column + width] if width else None
                column += width

    def texts(self, with_repeats: bool = True) -> list[str]:
        texts = self.origin.texts(self.positions)
        for row in (self.times != 1).nonzero()[0].tolist() if with_repeats else ():
            texts[row] += f"*{self.times[row]}"
        return texts


class Tally:
    """How often each fact was seen, and with which numbers. Order does not matter to it, so tallies add up."""

    __slots__ = ("_rows", "counts")

    def __init__(self, batches: Sequence[Batch] = ()) -> None:
        self.counts: Counter[Fact] = Counter()
        self._rows: dict[Fact, list[tuple[Array, Counts]]] = {}
        for batch in batches:
            self.add(batch)

    def add(self, batch: Batch) -> None:
        self.counts.update(batch.counts())
        for fact, rows, numbers in batch.facts() if batch.numbers.size else ():
            if numbers is not None:
                self._rows.setdefault(fact, []).append((numbers, batch.times[rows]))

    def distinct(self, fact: Fact) -> tuple[Array, Counts]:
        """The fact's distinct rows of numbers, and their counts. Those seen once come first."""
        numbers, counts = map(np.concatenate, zip(*self._rows[fact], strict=True))
        if numbers.dtype == object or len(numbers) == 1:
            return numbers, counts
        if numbers.shape[1] == 1 and counts.max() == 1:
            numbers = np.sort(numbers[:, 0])[:, None]
        else:
            # Sorting by every column is slow, and gains nothing where a sample shows the rows to be all different.
            sample = numbers[:: 1 + len(numbers) // _SAMPLE_ROWS]
            if len(numbers) > _SAMPLE_ROWS and len(np.unique(sample, axis=0)) == len(sample):
                return numbers, counts
            order = np.lexsort(numbers.T[::-1])
            numbers, counts = numbers[order], counts[order]
        is_new = np.concatenate([[True], (numbers[1:] != numbers[:-1]).any(1)])
        if is_new.all() and counts.max() == 1:
            return numbers, counts
        numbers, counts = numbers[is_new], np.add.reduceat(counts, is_new.nonzero()[0])
        order = np.argsort(counts > 1, kind="stable")
        return numbers[order], counts[order]
