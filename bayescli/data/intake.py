"""What was read, into batches: numbering the steps, and keeping account of what is left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from bayescli.data.batch import Batch, Groups, Origin
from bayescli.data.notation import Sign
from bayescli.model import limits
from bayescli.model.axes import Array
from bayescli.model.errors import InputError, Place, counted, listed, quoted
from bayescli.model.labels import fold
from bayescli.model.problem import Fact, Observation
from bayescli.model.weights import Counts
from bayescli.parse.numbers import too_many_observations
from bayescli.parse.vocabulary import NOT_OBSERVED

Tallied = Literal[
    "blank",
    "incomplete",
    "invalid",
    "unseen",
    "ungrouped",
    "uncounted",
    "undecided",
    "header",
    "swallowed",
    "kept",
    "filtered",
]
_WARNINGS: dict[Tallied, tuple[str, str]] = {
    "blank": ("value", "{} blank or NA: taken as not observed"),
    "incomplete": ("observation", "skipped {} for want of a covariate"),
    "ungrouped": ("observation", "skipped {} whose value for --by is blank or NA"),
    "uncounted": ("row", "skipped {} whose count is blank or NA"),
    "undecided": ("row", "skipped {} where a blank or NA leaves `where` undecided"),
    "header": ("repeat", "skipped {} of the header"),
}
UNCOUNTED = Observation((), "")


class Read(NamedTuple):
    """Rows of input. Each distinct observation stands once, but for its numbers."""

    observations: Sequence[Observation]
    order: Counts  # [row]: which of them it is
    place: Callable[[int], Place]
    own_numbers: Sequence[tuple[Counts, Array]] = ()  # for each of the first observations, its rows and their numbers
    own_text: Callable[[int], str] = str  # what such a row is called
    times: Counts | None = None  # [row], in place of the observation's
    groups: Groups | None = None  # likewise


class BadRowError(Exception):
    """The rows before a bad one are still handed over, so that output does not depend on how the input was cut."""

    def __init__(self, before: Read | None, error: InputError) -> None:
        self.before = before
        self.error = error


class Intake:
    """Like a tally, it adds up."""

    def __init__(self, exact: bool, by: str = "") -> None:
        self._exact = exact
        self._by = by
        self.steps = 0
        self.observations = 0
        self.counts: Counter[Tallied] = Counter()
        self.first_invalid = self.first_swallowed = self.first_unseen = ""
        self.supplied: set[str] = set()  # fields that some observation had
        self.ignored_fields: dict[str, None] = {}
        self.matched_labels: set[str] = set()  # the labels and the fields of `where` that some row had
        self.signs: dict[str, set[Sign]] = {}  # of each table's notation, besides those of its sample

    def knows_signs_of(self, other: "Intake") -> bool:
        return all(signs <= self.signs.get(name, set()) for name, signs in other.signs.items())

    def add(self, other: "Intake") -> None:
        self.steps += other.steps
        self.observations += other.observations
        self.counts.update(other.counts)
        self.first_invalid = self.first_invalid or other.first_invalid
        self.first_swallowed = self.first_swallowed or other.first_swallowed
        self.first_unseen = self.first_unseen or other.first_unseen
        self.supplied |= other.supplied
        self.ignored_fields |= other.ignored_fields
        self.matched_labels |= other.matched_labels

    def warnings(self) -> Iterator[str]:
        for kind, (noun, warning) in _WARNINGS.items():
            if self.counts[kind]:
                yield warning.format(counted(self.counts[kind], noun))
        if self.counts["unseen"]:
            values = counted(self.counts["unseen"], "value")
            yield f"{values} never seen in training: taken as not observed, such as {self.first_unseen}"
        if self.counts["invalid"]:
            yield f"skipped {counted(self.counts['invalid'], 'invalid observation')}, from {self.first_invalid}"
        if self.counts["swallowed"]:
            yield (
                f"took {counted(self.counts['swallowed'], 'line')} with the shape of a row for part of a quoted cell,"
                f" from {self.first_swallowed}; look for a stray quote above that line"
            )
        if self.ignored_fields:
            yield f"ignored fields that the likelihood does not use: {listed(list(self.ignored_fields))}"

    def listing(self, observations: Sequence[Observation], places: Sequence[Place]) -> Batch:
        codes: dict[int, int] = {}
        order = [codes.setdefault(id(observation), len(codes)) for observation in observations]
        distinct = list({id(observation): observation for observation in observations}.values())
        return self.batch(Read(distinct, np.array(order, np.int64), places.__getitem__))

    def batch(self, read: Read, offset: int = 0) -> Batch:
        distinct, order = read.observations, read.order
        times, positions = read.times, np.arange(len(order))
        if times is None:
            times = _each([one.times for one in distinct], order)
        if any(one.blanks or one.incomplete or one.unseen or not one.facts for one in distinct):
            self._count_left_out(read, times)
            times = times * _each([bool(one.facts) for one in distinct], order)
        groups = read.groups or self._groups(read) if self._by else None
        if groups and any(is_blank := [fold(label) in NOT_OBSERVED for label in groups.labels]):
            has_none = np.array(is_blank)[groups.codes]
            self.counts["ungrouped"] += int(times[has_none].sum())
            times = times * ~has_none
        kinds: dict[tuple[Fact, ...], int] = {}
        kind_of = np.array([kinds.setdefault(one.facts, len(kinds)) for one in distinct], np.int64)
        order = order if len(kinds) == len(distinct) else kind_of[order]
        origin = Origin(read.place, _texts(read), offset)
        batch = Batch(list(kinds), order, times, self._numbers(read), positions, positions, origin, groups)
        return self._numbered(batch if times.all() else batch.rows(np.flatnonzero(times)))

    def _numbered(self, batch: Batch) -> Batch:
        total = self.observations + batch.times.sum(dtype=float)
        if total > limits.OBSERVATIONS:
            past = np.argmax(self.observations + batch.times.cumsum(dtype=float) > limits.OBSERVATIONS)
            raise too_many_observations(batch.origin.place(int(batch.positions[past])))
        steps = np.arange(self.steps + 1, self.steps + 1 + batch.length)
        self.steps += batch.length
        self.observations = int(total)
        return batch._replace(steps=steps)

    def _numbers(self, read: Read) -> Array:
        distinct, kind = read.observations, object if self._exact else float
        width = max((len(one.numbers) for one in distinct), default=0)
        if not width:
            return np.zeros((len(read.order), 0), kind)
        if len(read.own_numbers) == len(distinct) == 1 and len(read.own_numbers[0][0]) == len(read.order):
            return read.own_numbers[0][1]
        numbers = np.array([one.numbers + (0,) * (width - len(one.numbers)) for one in distinct], kind)[read.order]
        for rows, values in read.own_numbers:
            numbers[rows, : values.shape[1]] = values
        return numbers

    def _groups(self, read: Read) -> Groups:
        lacks_one = _each([bool(one.facts) and one.group is None for one in read.observations], read.order)
        if lacks_one.any():
            remedy = f"give each observation that field, as in {self._by}=A,..., or use a table with that column"
            cause = f"this observation has no {quoted(self._by)}, which --by needs"
            raise InputError(cause, read.place(int(lacks_one.argmax())), remedy)
        return Groups([one.group or "" for one in read.observations], read.order)

    def _count_left_out(self, read: Read, times: Counts) -> None:
        for one, count in zip(read.observations, np.bincount(read.order, times).tolist(), strict=False):
            self.counts["blank"] += int(count) * one.blanks
            self.counts["incomplete"] += int(count) * one.incomplete
            self.counts["unseen"] += int(count) * len(one.unseen)
            self.first_unseen = self.first_unseen or (one.unseen[0] if one.unseen and count else "")
            self.counts["uncounted"] += int(count) * (one is UNCOUNTED)
        is_invalid = _each([one.is_invalid for one in read.observations], read.order)
        self.counts["invalid"] += int(is_invalid.sum())
        if is_invalid.any() and not self.first_invalid:
            self.first_invalid = str(read.place(int(is_invalid.argmax())))


def _each(values: Sequence[int], order: Counts) -> Counts:
    """For each row, its observation's value. If they all have the same, that takes no memory."""
    if len(set(values)) == 1:
        return np.broadcast_to(np.int64(values[0]), order.shape)
    return np.array(values, np.int64)[order]


def _texts(read: Read) -> Callable[[Counts], list[str]]:
    names = [
        None if at < len(read.own_numbers) and one.numbers else one.text for at, one in enumerate(read.observations)
    ]
    order, own_text = read.order, read.own_text

    def texts(positions: Counts) -> list[str]:
        pairs = zip(map(names.__getitem__, order[positions].tolist()), positions.tolist(), strict=True)
        return [own_text(position) if name is None else name for name, position in pairs]

    return texts
