"""Observations in their order, and the tally that is all an engine needs of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayescli.model import limits
from bayescli.model.errors import Place
from bayescli.model.problem import Fact, Observation, Outcome
from bayescli.model.weights import Counts
from bayescli.parse.numbers import too_many_observations


class Batch(NamedTuple):
    """A row for each step. Each distinct observation is held once, so a long batch is only arrays of integers."""

    kinds: Sequence[Observation]
    order: Counts  # [step]: its kind
    times: Counts  # [step]
    steps: Counts  # [step]: its number in the whole run
    positions: Counts  # [step]: where its source had it
    locate: Callable[[int], Place]  # from a position

    @property
    def length(self) -> int:
        return len(self.order)

    def outcomes(self, variable: int) -> Counts:
        """[step]: the variable's outcome, or -1 where it was not observed."""
        by_kind = [
            next((fact.value for fact in kind.facts if isinstance(fact, Outcome) and fact.variable == variable), -1)
            for kind in self.kinds
        ]
        return np.array(by_kind, np.int64)[self.order]

    def rows(self, which: Any) -> "Batch":
        kinds, order = self.kinds, self.order[which]
        if len(kinds) > len(order):
            used, order = np.unique(order, return_inverse=True)
            kinds = [kinds[kind] for kind in used]
        return Batch(kinds, order, self.times[which], self.steps[which], self.positions[which], self.locate)

    def blocks(self, length: int) -> Iterator["Batch"]:
        if 0 < self.length <= length:
            yield self
        else:
            yield from (self.rows(slice(start, start + length)) for start in range(0, self.length, length))


class Tally:
    """How often each fact was seen. Order does not matter to it, so tallies add up."""

    __slots__ = ("counts", "observations")

    def __init__(self, batch: Batch | None = None) -> None:
        self.counts: Counter[Fact] = Counter()
        self.observations = 0
        if batch is not None and batch.length:
            for kind, count in zip(batch.kinds, np.bincount(batch.order, batch.times).tolist(), strict=False):
                self.observations += int(count)
                for fact in kind.facts if count else ():
                    self.counts[fact] += int(count)

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.observations += other.observations

    def as_batch(self) -> Batch:
        """A step for each fact, which has the same likelihood as any order of them."""
        order = np.arange(len(self.counts))
        kinds = [Observation((fact,), "") for fact in self.counts]
        return Batch(kinds, order, np.array(list(self.counts.values()), np.int64), order, order, _nowhere)


def _nowhere(position: int) -> Place:
    raise LookupError("a tally does not remember where its observations stood")


class Intake:
    """Turns what was read into batches: numbers the steps, and counts what is left out."""

    def __init__(self) -> None:
        self.steps = 0
        self.observations = 0
        self.blanks = 0
        self.invalid = 0
        self.first_invalid: Place | None = None

    def listing(self, observations: Sequence[Observation], places: Sequence[Place]) -> Batch:
        codes: dict[Observation, int] = {}
        order = [codes.setdefault(observation, len(codes)) for observation in observations]
        return self.batch(list(codes), np.array(order, np.int64), places.__getitem__)

    def batch(self, kinds: Sequence[Observation], order: Counts, locate: Callable[[int], Place]) -> Batch:
        times = np.array([kind.times if kind.facts else 0 for kind in kinds], np.int64)[order]
        positions = np.arange(len(order))
        if any(kind.blanks or not (kind.facts and kind.times) for kind in kinds):
            self._count_left_out(kinds, order, locate)
            positions = np.flatnonzero(times)
            order, times = order[positions], times[positions]
        total = self.observations + times.sum(dtype=float)
        if total > limits.OBSERVATIONS:
            past = np.argmax(self.observations + times.cumsum(dtype=float) > limits.OBSERVATIONS)
            raise too_many_observations(locate(int(positions[past])))
        steps = np.arange(self.steps + 1, self.steps + 1 + len(order))
        self.steps += len(order)
        self.observations = int(total)
        return Batch(kinds, order, times, steps, positions, locate)

    def _count_left_out(self, kinds: Sequence[Observation], order: Counts, locate: Callable[[int], Place]) -> None:
        for kind, count in zip(kinds, np.bincount(order).tolist(), strict=False):
            self.blanks += count * kind.blanks * kind.times
            self.invalid += count * kind.is_invalid * kind.times
        if self.invalid and self.first_invalid is None:
            self.first_invalid = locate(int(np.array([kind.is_invalid for kind in kinds])[order].argmax()))
