"""Lines that differ only in their numbers, read as a whole column at a time.

Nothing here knows how a line is written. The ordinary reader is shown one line of each pattern, and then the same line
with marker numbers in it: where the markers come out tells where every such line's numbers go.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from bayescli.model.errors import InputError
from bayescli.model.problem import Observation, Reading
from bayescli.model.weights import Counts, Floats
from bayescli.parse.json_reader import essentials
from bayescli.parse.nodes import typed
from bayescli.parse.observations import ObservationReader

# Starting with one class of characters lets the search skip ahead, at twice the speed of "-?[0-9]+".
_NUMBER = re.compile(r"([-0-9][0-9]*(?<=[0-9])(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2}(?![0-9]))?)")
_HOLE = "\0"
_FEWEST_LINES = 8
_MOST_NUMBERS = 200


class Match(NamedTuple):
    observation: Observation  # but for its numbers
    rows: Counts
    numbers: Floats  # [row, column]


def _grouped(keys: Iterable[Hashable], size: int) -> Iterator[Counts]:
    """The positions of each key that is common enough to be worth it."""
    codes: defaultdict[Hashable, int] = defaultdict(count().__next__)
    which = np.fromiter(map(codes.__getitem__, keys), np.int64, size)
    order, sizes = which.argsort(kind="stable"), np.bincount(which)
    for end, length in zip(sizes.cumsum()[sizes >= _FEWEST_LINES], sizes[sizes >= _FEWEST_LINES], strict=True):
        yield order[end - length : end]


def are_alike(lines: Sequence[str]) -> bool:
    """Whether the first few have patterns in common. Lines with a random identifier in them have none."""
    sample = lines[: 32 * _FEWEST_LINES]
    return 2 * len({_NUMBER.sub(_HOLE, line) for line in sample}) <= len(sample)


def _marker(hole: int) -> str:
    return f"{7919 + hole}.0625"


class Patterns:
    def __init__(self, reader: ObservationReader) -> None:
        self._reader = reader
        self._free: dict[str, list[int]] = {}
        self._layout = lru_cache(maxsize=1 << 14)(self._layout_of)

    def matches(self, text: str) -> Iterator[Match]:
        pieces = _NUMBER.split(text)
        tokens, patterns = np.array(pieces[1::2], object), _HOLE.join(pieces[::2]).split("\n")
        holes = np.fromiter(map(str.count, patterns, [_HOLE] * len(patterns)), np.int64, len(patterns))
        if holes.sum() != len(tokens):
            return
        starts = holes.cumsum() - holes
        for rows in _grouped(patterns, len(patterns)):
            pattern = patterns[rows[0]]
            if not 0 < holes[rows[0]] <= _MOST_NUMBERS:
                continue
            table = tokens[starts[rows, None] + np.arange(holes[rows[0]])]
            free = self._free_holes(pattern, table[0].tolist())
            others = np.delete(table, free, axis=1)
            groups = (
                _grouped(zip(*others.T.tolist(), strict=True), len(rows)) if others.size else [np.arange(len(rows))]
            )
            for same in groups if free else ():
                marked = [_marker(hole) if hole in free else token for hole, token in enumerate(table[same[0]])]
                if layout := self._layout(pattern, tuple(marked)):
                    observation, columns, sources = layout
                    numbers = np.tile(np.array(observation.numbers, float), (len(same), 1))
                    numbers[:, columns] = table[same[:, None], sources].astype(float)
                    if np.isfinite(numbers[:, columns]).all():
                        yield Match(observation, rows[same], numbers)

    def _free_holes(self, pattern: str, tokens: list[str]) -> list[int]:
        """Those that take any number: not an outcome, a count, a label or a part of a name or a date."""
        if pattern not in self._free:
            if len(self._free) > 1 << 14:
                self._free.clear()
            trials = ((*tokens[:hole], _marker(hole), *tokens[hole + 1 :]) for hole in range(len(tokens)))
            self._free[pattern] = [hole for hole, trial in enumerate(trials) if self._layout_of(pattern, trial)]
        return self._free[pattern]

    def _layout_of(self, pattern: str, tokens: Sequence[str]) -> tuple[Observation, list[int], Counts] | None:
        """The observation, its columns with a marker, and their holes; if each marker is a number or is ignored."""
        line = _filled(pattern, tokens)
        try:
            observation = self._reader.read(typed(line, "", 0), may_skip=False)
        except InputError:
            return None
        readings = [fact for fact in observation.facts if isinstance(fact, Reading)]
        markers = {float(token): hole for hole, token in enumerate(tokens) if token == _marker(hole)}
        columns = [column for column, number in enumerate(observation.numbers) if number in markers]
        sources = [markers[float(observation.numbers[column])] for column in columns]
        ignored = self._reader.ignored_fields
        without = _filled(
            pattern, ["0" if token == _marker(at) and at not in sources else token for at, token in enumerate(tokens)]
        )
        is_label = any(".0625" in label for one in readings for label in one.labels) or ".0625" in (
            observation.group or ""
        )
        # An interval's ends must still be checked to be in order.
        if (
            is_label
            or any(reading.ends == "[]" for reading in readings)
            or essentials(line, ignored) != essentials(without, ignored)
        ):
            return None
        return observation, columns, np.array(sources, np.int64)


def _filled(pattern: str, tokens: Sequence[str]) -> str:
    return "".join(piece + token for piece, token in zip(pattern.split(_HOLE), [*tokens, ""], strict=True))
