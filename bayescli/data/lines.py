"""Lines of text to observations, at the cost of a look-up for a line seen before, or of a float for each number."""

import math
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from bayescli.data.blocks import Block, line_ends
from bayescli.data.intake import UNCOUNTED, BadRowError, Read
from bayescli.data.notation import Notation
from bayescli.data.patterns import Match, Patterns, are_alike
from bayescli.model.errors import InputError
from bayescli.model.labels import fold
from bayescli.model.problem import Observation, Reading
from bayescli.model.weights import Counts, Floats
from bayescli.parse.json_reader import essentials, read_json
from bayescli.parse.nodes import Pairs, Scalar, typed
from bayescli.parse.observations import ObservationReader
from bayescli.parse.vocabulary import NOT_OBSERVED

_SAMPLE_BYTES = 4096
_LINES_FOR_EACH_DISTINCT = 50
_TIMES_AS_TEXT = re.compile(r'"times"\s*:\s*[n"]', re.IGNORECASE)


class LineReader:
    def __init__(self, reader: ObservationReader, exact: bool) -> None:
        self._reader = reader
        variables = reader.model.variables
        has_numbers = any(not one.outcomes or one.needs for one in variables)
        is_direct = not (exact and has_numbers) and not any(one.definition or one.frequencies for one in variables)
        self._has_numbers = has_numbers
        self._patterns = Patterns(reader) if is_direct else None
        self._plain_number = self._plain_number_kind() if is_direct else None

    def read(self, block: Block, is_long: bool = False) -> Read:
        with suppress(InputError):  # which line has it is found below
            if is_long and (read := self._as_a_column(block)):
                return read
        texts = block.lines()
        matches = list(self._matches(texts))
        codes = _Codes(self._reader, [match.observation for match in matches])
        order = np.full(len(texts), -1)
        for code, match in enumerate(matches):
            order[match.rows] = code
        rows = np.flatnonzero(order < 0)
        others = [texts[row] for row in rows.tolist()] if matches else texts
        try:
            order[rows] = np.fromiter(map(codes.__getitem__, others), np.int64, len(others))
        except InputError as error:
            line = int(rows[next(at for at, text in enumerate(others) if text not in codes)])
            error.place = block.place(line)
            before = self.read(block.cut(line_ends(block.data)[line - 1] + 1)[0]) if line else None
            raise BadRowError(before, error) from None
        return self._whole(block, codes.observations, order, matches)

    def _as_a_column(self, block: Block) -> Read | None:
        """Plain numbers, and lines that come again and again, without making a string of each."""
        sample = block.data[:_SAMPLE_BYTES].decode(errors="replace").split("\n")
        has_numbers = self._plain_number and 2 * np.isfinite(_floats(sample)).sum() > len(sample)
        if not has_numbers and 2 * len(set(sample)) > len(sample):
            return None
        from bayescli.data.columns import Column

        column, matches = Column.of_lines(block.data), []
        size, rest = len(column), None
        if self._plain_number and has_numbers:
            is_number = np.isfinite(values := column.floats(Notation()))
            rows, rest = np.flatnonzero(is_number), np.flatnonzero(~is_number)
            matches, column = [Match(self._plain_number, rows, values[rows, None])], column.taken(rest)
        texts, which = column.distinct
        if self._patterns and self._has_numbers and len(texts) * _LINES_FOR_EACH_DISTINCT > size:
            return None
        codes = _Codes(self._reader, [match.observation for match in matches])
        order = np.array([codes[(text or "")[:-1]] for text in texts], np.int64).take(which)
        if rest is not None:
            order, others = np.zeros(size, np.int64), order
            order[rest] = others
        return self._whole(block, codes.observations, order, matches)

    def _whole(self, block: Block, observations: list[Observation], order: Counts, matches: list[Match]) -> Read:
        # Batches wait with the text whole, since a million separate lines would take ten times the memory.
        lines, own = cache(block.lines), [(match.rows, match.numbers) for match in matches]
        return Read(observations, order, block.place, own, lambda at: self._text_of(lines()[at]))

    def _text_of(self, line: str) -> str:
        """What an observation that was read by its pattern is called."""
        is_plain = len(self._reader.model.variables) == 1 and self._plain_number and math.isfinite(_float(line))
        return line.strip() if is_plain else self._reader.read(typed(line, "", 0)).text

    def _plain_number_kind(self) -> Observation | None:
        """What any line that is a plain number means, if they all mean the same."""
        variables = self._reader.model.variables
        numeric = [at for at, variable in enumerate(variables) if variable.outcomes is None]
        if len(numeric) != 1 or variables[numeric[0]].needs or any(variable.is_event for variable in variables):
            return None
        if not np.isnan(_floats(self._reader.vocabulary.words.names)).all():
            return None
        return Observation((Reading(numeric[0], "=", frozenset(), (), 1),), "", numbers=(0.0,))

    def _matches(self, texts: list[str]) -> Iterator[Match]:
        if self._plain_number and np.isfinite(_floats(texts[:10])).any():
            values = _floats(texts)
            rows = np.flatnonzero(np.isfinite(values))
            if 10 * len(rows) >= 9 * len(texts):
                yield Match(self._plain_number, rows, values[rows, None])
                return
        if self._patterns and (self._has_numbers or self._reader.ignored_fields) and are_alike(texts):
            yield from self._patterns.matches("\n".join(texts))


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _floats(texts: Sequence[str]) -> Floats:
    try:
        return np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return np.fromiter(map(_float, texts), float, len(texts))


class _Codes(dict[str, int]):
    def __init__(self, reader: ObservationReader, first: list[Observation]) -> None:
        self._reader = reader
        self._known: dict[Hashable, int] = {}
        self.observations = first

    def _lacks_count(self, text: str) -> bool:
        """Whether it is a JSON record whose `times` is blank, as a table's cell may be."""
        if not _TIMES_AS_TEXT.search(text) or self._reader.fields.matches("times"):
            return False
        try:
            record = read_json(text, typed(text, ""))
        except InputError:
            return False
        counts = (
            [value for key, value in record.pairs if fold(key.text) == "times"] if isinstance(record, Pairs) else []
        )
        return len(counts) == 1 and isinstance(counts[0], Scalar) and fold(counts[0].text) in NOT_OBSERVED

    def __missing__(self, text: str) -> int:
        # Records with an id or a time are all different lines, but few different observations.
        ignored = self._reader.ignored_fields
        meaning = essentials(text, ignored) if ignored else text
        code = self._known.get(meaning)
        if code is None:
            self.observations.append(UNCOUNTED if self._lacks_count(text) else self._reader.read(typed(text, "", 0)))
            code = self._known[meaning] = len(self.observations) - 1
        self[text] = code
        return code
