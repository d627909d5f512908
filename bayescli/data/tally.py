"""All that an engine needs of the observations. Tallies add up: streams, states, merges and workers do just that."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from bayescli.data.batch import Batch, with_columns
from bayescli.data.codes import combined, rows_of_each
from bayescli.data.statistics import Statistics
from bayescli.model import limits
from bayescli.model.axes import Array
from bayescli.model.labels import label_key
from bayescli.model.problem import Evidence, Fact, Outcome, Reading
from bayescli.model.running import Running
from bayescli.model.weights import Counts
from bayescli.parse.numbers import too_many_observations

_SAMPLE_ROWS = 10_000


class Unknown(NamedTuple):
    """An axis, named so that it means the same in another process and another year."""

    parameter: str
    member: str  # the key of its label, if the parameter has `for`
    values: str  # a digest


class SumKey(NamedTuple):
    unknowns: tuple[Unknown, ...]
    is_evidence: bool


class Tally:
    """How often each fact was seen, and with which numbers. Order does not matter to it.

    Rows too many to keep, and evidence that brings its own likelihood, may have given way to their likelihood at every
    cell: those are the `sums`. For continuous unknowns they give way to `statistics`.
    Such rows still stand in `counts`, but such evidence only in `summed_evidence`.
    """

    __slots__ = (
        "counts",
        "label",
        "observations",
        "row_count",
        "rows",
        "statistics",
        "steps",
        "summed_evidence",
        "sums",
    )

    def __init__(self, label: str = "") -> None:
        self.label = label  # its group, under --by
        self.steps = self.observations = self.row_count = self.summed_evidence = 0
        self.counts: defaultdict[Fact, int] = defaultdict(int)
        self.rows: dict[Fact, list[tuple[Array, Counts]]] = {}
        self.sums: dict[SumKey, Running] = {}
        self.statistics: dict[Fact, Statistics] = {}

    @classmethod
    def of(cls, batch: Batch) -> "Tally":
        """All groups together."""
        return total(tallies_of(batch).values())

    def add(self, other: "Tally") -> None:
        """Arrays are shared with the other, and never changed."""
        if self.observations + other.observations > limits.OBSERVATIONS:
            raise too_many_observations(None)
        self.steps += other.steps
        self.observations += other.observations
        self.summed_evidence += other.summed_evidence
        for fact, count in other.counts.items():
            self.counts[fact] += count
        for fact, parts in other.rows.items():
            self.rows.setdefault(fact, []).extend(parts)
        self.row_count += other.row_count
        for key, running in other.sums.items():
            self.add_sum(key, running)
        for fact, statistics in other.statistics.items():
            self.add_statistics(fact, statistics)

    def add_statistics(self, fact: Fact, statistics: Statistics) -> None:
        self.statistics[fact] = self.statistics[fact].plus(statistics) if fact in self.statistics else statistics

    def copy_fact(self, fact: Fact, other: "Tally") -> None:
        self.counts[fact] += other.counts[fact]
        for numbers, counts in other.rows.get(fact, ()):
            self.add_rows(fact, numbers, counts)
        if fact in other.statistics:
            self.add_statistics(fact, other.statistics[fact])

    def add_rows(self, fact: Fact, numbers: Array, counts: Counts) -> None:
        self.rows.setdefault(fact, []).append((numbers, counts))
        self.row_count += len(counts)

    def add_sum(self, key: SumKey, running: Running) -> None:
        self.sums[key] = self.sums[key].times(running) if key in self.sums else running

    def observed(self) -> Iterator[tuple[Outcome | Reading, Array | None, Counts]]:
        """Each fact about a variable, with its distinct rows as floats, and their counts."""
        for fact, count in self.counts.items():
            if not isinstance(fact, Evidence):
                numbers, counts = self.distinct(fact) if fact in self.rows else (None, np.array([count]))
                yield fact, None if numbers is None else numbers.astype(float, copy=False), counts

    def distinct(self, fact: Fact) -> tuple[Array, Counts]:
        """The fact's distinct rows of numbers, and their counts. Those seen once come first."""
        parts = self.rows[fact]
        if all(numbers.dtype == object for numbers, _ in parts):
            return _distinct_fractions(parts)
        numbers, counts = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        numbers = numbers.astype(float, copy=False)
        if len(numbers) == 1:
            return numbers, counts
        if numbers.shape[1] == 1 and counts.max() == 1:
            numbers = np.sort(numbers[:, 0])[:, None]
        else:
            # Sorting by every column is slow, and gains nothing where a sample shows the rows to be all different.
            sample = numbers[:: 1 + len(numbers) // _SAMPLE_ROWS]
            hashes = sample.clip(-1e100, 1e100) @ np.sqrt(np.arange(2, 2 + numbers.shape[1]) + np.pi)
            if len(numbers) > 2 * limits.KEPT_ROWS and len(np.unique(hashes)) == len(sample):
                return numbers, counts
            order = np.lexsort(numbers.T[::-1])
            numbers, counts = numbers[order], counts[order]
        is_new = np.concatenate([[True], (numbers[1:] != numbers[:-1]).any(1)])
        if is_new.all() and counts.max() == 1:
            return numbers, counts
        numbers, counts = numbers[is_new], np.add.reduceat(counts, is_new.nonzero()[0])
        order = np.argsort(counts > 1, kind="stable")
        return numbers[order], counts[order]


Tallies = dict[str, Tally]  # by the key of the group's label; without --by there is only ""


class Counted(NamedTuple):
    """Observations that were tallied elsewhere: by a worker or, if they cannot be read again, by an earlier run."""

    tallies: Tallies
    reread: Callable[[], Batch] | None = None

    @property
    def is_resumed(self) -> bool:
        return self.reread is None

    @property
    def length(self) -> int:
        return sum(tally.steps for tally in self.tallies.values())

    @property
    def observations(self) -> int:
        return sum(tally.observations for tally in self.tallies.values())


Arrival = Batch | Counted | None  # None is a pause in a live stream


def total(tallies: Iterable[Tally]) -> Tally:
    whole = Tally()
    for tally in tallies:
        whole.add(tally)
    return whole


def add_each(tallies: Tallies, others: Mapping[str, Tally]) -> None:
    for key, other in others.items():
        if key not in tallies:
            tallies[key] = Tally(other.label)
        tallies[key].add(other)


def tallies_of(batch: Batch) -> Tallies:
    order, kinds, labels = batch.order, batch.kinds, [""] * len(batch.kinds)
    if batch.groups:
        order, firsts = combined([batch.groups.codes, order])
        kinds = [kinds[kind] for kind in batch.order[firsts].tolist()]
        labels = [batch.groups.labels[code] for code in batch.groups.codes[firsts].tolist()]
    steps = np.bincount(order, minlength=len(kinds))
    counts = steps if batch.times.max(initial=1) == 1 else np.bincount(order, batch.times, len(kinds)).astype(np.int64)
    rows = rows_of_each(order, len(kinds)) if batch.numbers.size else []
    keys, layouts = (
        {label: label_key(label) for label in set(labels)},
        {kind: [*with_columns(kind)] for kind in batch.kinds},
    )
    tallies: Tallies = {}
    for at, step_count, count in zip(range(len(kinds)), steps.tolist(), counts.tolist(), strict=True):
        if not step_count:
            continue
        if (key := keys[labels[at]]) not in tallies:
            tallies[key] = Tally(labels[at])
        tally = tallies[key]
        tally.steps += step_count
        tally.observations += count
        for fact, columns in layouts[kinds[at]]:
            tally.counts[fact] += count
            if columns is not None:
                own = rows[at] if step_count < batch.length else slice(None)
                tally.add_rows(fact, batch.numbers[own, columns], batch.times[own])
    return tallies


def _distinct_fractions(parts: list[tuple[Array, Counts]]) -> tuple[Array, Counts]:
    seen: Counter[tuple[object, ...]] = Counter()
    for numbers, counts in parts:
        for row, count in zip(numbers.tolist(), counts.tolist(), strict=True):
            seen[tuple(row)] += count
    return np.array(list(seen), object), np.array(list(seen.values()))
