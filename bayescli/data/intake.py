"""What was read, into batches: numbering the steps, and counting what is left out."""

from collections.abc import Callable, Sequence

import numpy as np

from bayescli.data.batch import Batch, Origin
from bayescli.model import limits
from bayescli.model.errors import Place
from bayescli.model.problem import Fact, Observation
from bayescli.model.weights import Counts, Floats
from bayescli.parse.numbers import too_many_observations


class Intake:
    def __init__(self, exact: bool) -> None:
        self._exact = exact
        self.steps = 0
        self.observations = 0
        self.blanks = 0
        self.incomplete = 0
        self.invalid = 0
        self.first_invalid: Place | None = None

    def listing(self, observations: Sequence[Observation], places: Sequence[Place]) -> Batch:
        codes: dict[int, int] = {}
        order = [codes.setdefault(id(observation), len(codes)) for observation in observations]
        distinct = list({id(observation): observation for observation in observations}.values())
        return self.batch(distinct, np.array(order, np.int64), places.__getitem__)

    def batch(
        self,
        distinct: Sequence[Observation],
        order: Counts,
        place: Callable[[int], Place],
        own_numbers: Sequence[tuple[Counts, Floats]] = (),
        own_text: Callable[[int], str] = str,
    ) -> Batch:
        """`own_numbers` has, for each of the first observations, the positions that share it and their numbers."""
        whole_order = order
        times = np.array([one.times if one.facts else 0 for one in distinct], np.int64)[order]
        positions = np.arange(len(order))
        if any(one.blanks or one.incomplete or not (one.facts and one.times) for one in distinct):
            self._count_left_out(distinct, order, place)
            positions = np.flatnonzero(times)
            order, times = order[positions], times[positions]
        total = self.observations + times.sum(dtype=float)
        if total > limits.OBSERVATIONS:
            past = np.argmax(self.observations + times.cumsum(dtype=float) > limits.OBSERVATIONS)
            raise too_many_observations(place(int(positions[past])))
        steps = np.arange(self.steps + 1, self.steps + 1 + len(order))
        self.steps += len(order)
        self.observations = int(total)

        width = max(len(one.numbers) for one in distinct)
        padded = [one.numbers + (0,) * (width - len(one.numbers)) for one in distinct]
        numbers = np.array(padded, object if self._exact else float).reshape(len(distinct), width)[whole_order]
        for rows, values in own_numbers:
            numbers[rows, : values.shape[1]] = values
        numbers, shared = numbers if len(order) == len(whole_order) else numbers[positions], len(own_numbers)
        names = [one.text for one in distinct]

        def texts(at: Counts) -> list[str]:
            pairs = zip(whole_order[at].tolist(), at.tolist(), strict=True)
            return [own_text(position) if code < shared and width else names[code] for code, position in pairs]

        kinds: dict[tuple[Fact, ...], int] = {}
        kind_of = np.array([kinds.setdefault(one.facts, len(kinds)) for one in distinct])
        order = order if len(kinds) == len(distinct) else kind_of[order]
        return Batch(list(kinds), order, times, numbers, steps, positions, Origin(place, texts))

    def _count_left_out(self, distinct: Sequence[Observation], order: Counts, place: Callable[[int], Place]) -> None:
        for one, count in zip(distinct, np.bincount(order).tolist(), strict=False):
            self.blanks += count * one.blanks * one.times
            self.incomplete += count * one.incomplete * one.times
            self.invalid += count * one.is_invalid * one.times
        if self.invalid and self.first_invalid is None:
            self.first_invalid = place(int(np.array([one.is_invalid for one in distinct])[order].argmax()))
