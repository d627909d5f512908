"""The rows of a table that are to be classified, each a case of its own.

Rows of many features are nearly all different, so here each variable is read apart from the others.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from bayescli.data.blocks import Block
from bayescli.data.codes import combined, rows_of_each
from bayescli.data.columns import Distinct, Table
from bayescli.data.intake import Intake
from bayescli.data.notation import Notation
from bayescli.data.parts import Parts
from bayescli.data.reader import table_of
from bayescli.data.rows import RowReader
from bayescli.data.wanted import Wanted
from bayescli.model.errors import InputError
from bayescli.model.frequencies import UNSEEN
from bayescli.model.problem import DataFile, Fact, Model, Observation, Outcome, Reading
from bayescli.model.weights import Counts, Floats, Mask
from bayescli.parse.nodes import Pair, typed
from bayescli.parse.observations import INVALID, ObservationReader
from bayescli.parse.readings import NEVER_SEEN
from bayescli.parse.scope import Scope

_BLANK, _BAD, _NEW = UNSEEN - 1, UNSEEN - 2, UNSEEN - 3
_MOST_REMEMBERED = 1 << 19


class Seen(NamedTuple):
    """One variable in each row."""

    variable: int
    codes: Counts  # [row]: its fact or, with a table of counts, its outcome; -1 where it was not observed
    facts: Sequence[Fact] = ()
    numbers: Floats | None = None  # [row, column]


class Cases(NamedTuple):
    table: Table
    seen: Sequence[Seen]
    times: Counts | None  # [row]
    is_bad: Mask  # under --skip-invalid
    kept: Sequence[Distinct]
    truth: Distinct | None
    intake: Intake
    source: str


class _WantedToClassify(Wanted):
    def __init__(self, reader: ObservationReader, keep: Sequence[str], truth: str) -> None:
        super().__init__(reader, DataFile(""), others=[*keep, truth])
        self._users = {**dict.fromkeys(keep, "--keep"), truth: "--score"}
        self.chunks_at_once = 2
        self._typed = lru_cache(maxsize=1 << 14)(lambda line: reader.as_record(typed(line, "")))
        if reader.model.target:  # a classifier's rows are never counts
            self.names, self.times = [one for one in self.names if one != self.times or one in self._users], ""

    def is_observation(self, line: str) -> bool:
        """A line that names several features is a header, and telling so needs no list of all their values."""
        return self.count_observed(re.split(r"[,;\t|]", line.replace('"', ""))) < 2 and super().is_observation(line)

    def as_record(self, line: str) -> list[Pair]:
        return super().as_record(line) if any(self._users) else self._typed(line)

    def _missing(self, columns: dict[str, int]) -> Iterator[tuple[str, str]]:
        yield from super()._missing(columns)
        yield from ((name, user) for name, user in self._users.items() if name and name not in columns)


class CaseReader(RowReader):
    """Under --skip-invalid, a cell that cannot be read is not observed. Threads may share one reader."""

    def __init__(self, model: Model, keep: Sequence[str], truth: str, skip_invalid: bool) -> None:
        reader = ObservationReader(model, Scope.of(model))
        self.wanted = _WantedToClassify(reader, keep, truth)
        super().__init__(reader, self.wanted, exact=False)
        self._keep, self._truth, self._skip_invalid = keep, truth, skip_invalid
        self._outcomes: dict[tuple[int, Notation], dict[str | None, int]] = {}

    def cases(self, block: Block) -> Cases:
        table, repeats = table_of(block, self.wanted, self.wanted.numbers_and_dates[0].isdisjoint(self._keep))
        parts, intake = self._parts(table, exact=False), Intake(exact=False)
        intake.counts["header"] += repeats
        is_bad, times = np.zeros(table.size, bool), None
        is_bad[list(table.faults)] = True
        if table.size and self.wanted.times in table.columns:
            times, is_bad = self._times(parts, is_bad, intake)
        seen, is_faulty = [], is_bad.copy()
        for at, variable in enumerate(self._variables if table.size else ()):
            if one := (self._counted if variable.frequencies else self._modelled)(parts, at, intake):
                if (codes := one.codes).min() < 0:
                    self._note_absences(one, parts, is_bad, intake)
                    is_faulty |= codes == _BAD
                seen.append(one._replace(codes=np.maximum(codes, -1)))
        if is_faulty.any():
            row = int(is_faulty.argmax())
            if not self._skip_invalid:
                raise self._error(table, row, is_bad=False)
            intake.counts["invalid"] += int(is_bad.sum())
            intake.first_invalid = str(table.place(row, ""))
        kept = [table.columns[name].distinct for name in self._keep]
        truth = table.columns[self._truth].distinct if self._truth else None
        return Cases(table, seen, times, is_bad, kept, truth, intake, block.name)

    def _note_absences(self, seen: Seen, parts: Parts, is_bad: Mask, intake: Intake) -> None:
        codes = np.where(is_bad, 0, seen.codes)
        intake.counts["blank"] += int((codes == _BLANK).sum())
        intake.counts["invalid"] += int((codes == _BAD).sum())
        if self._variables[seen.variable].frequencies and (is_unseen := codes == UNSEEN).any():
            intake.counts["unseen"] += int(is_unseen.sum())
            text = parts.columns[self._variables[seen.variable].name].text(int(is_unseen.argmax())) or ""
            intake.first_unseen = intake.first_unseen or self._reader.readings.unseen_text(seen.variable, text.strip())

    def _counted(self, parts: Parts, at: int, intake: Intake) -> Seen | None:
        variable, sources = self._variables[at], {}
        name, table = variable.name, variable.frequencies
        assert table is not None
        if variable.definition and name not in parts.columns:
            sources = parts.derive(name, variable.definition, self._reader.readings)
        if name not in parts.columns:
            return None
        values = parts.values(name, table.edges is not None) if table.is_found_by_number else parts.texts(name)
        numbers, texts, which = values
        codes = np.zeros(0, np.int64) if which is None else self._codes(parts, at, texts)[which]
        if numbers is not None:
            positions = table.positions(np.nan_to_num(numbers) if len(texts) else numbers)
            codes = positions if which is None else np.where(which < 0, positions, codes)
        return Seen(at, np.where(parts.faulty(name, sources), _BAD, codes) if sources else codes)

    def _codes(self, parts: Parts, at: int, texts: Sequence[str | None]) -> Counts:
        variable, key = self._variables[at], (at, parts.table.notation)
        assert variable.outcomes is not None
        known = self._outcomes.get(key)
        if known is None or len(known) > len(variable.outcomes) + _MOST_REMEMBERED:
            known = self._outcomes[key] = {
                None: _BLANK,
                **{name: at for at, name in enumerate(variable.outcomes.names)},
            }
        codes = np.fromiter(map(known.get, texts, repeat(_NEW)), np.int64, len(texts))
        for new in np.flatnonzero(codes == _NEW).tolist():
            try:
                seen = self._reader.readings.seen(at, parts.plain(variable.name, typed(texts[new] or "", "")))
                codes[new] = _BLANK if seen is None else UNSEEN if seen[0] == NEVER_SEEN else min(seen[1])
            except InputError:
                codes[new] = _BAD
            known[texts[new]] = int(codes[new])
        return codes

    def _modelled(self, parts: Parts, at: int, intake: Intake) -> Seen | None:
        fields = self._fields(parts, [at])
        if at not in fields:
            return None
        names = {self._variables[at].name, *(key.name for key in fields if not isinstance(key, int))}
        order, firsts = combined([part.codes for part in fields.values()])
        facts: list[Fact] = []
        codes, numbers = np.full(len(firsts), _BLANK), None
        for group, (first, rows) in enumerate(zip(firsts.tolist(), rows_of_each(order, len(firsts)), strict=True)):
            try:
                cells = {name: cell for name in names if (cell := parts.cell(first, name)) is not None}
                observation = self._reader.readings.observation(cells)
            except InputError:
                observation = INVALID
            own = [fact for fact in observation.facts if isinstance(fact, Outcome | Reading) and fact.variable == at]
            if not own:
                is_incomplete = observation.incomplete and fields[at].shapes[fields[at].codes[first]] is not None
                intake.counts["incomplete"] += len(rows) * bool(is_incomplete)
                codes[group] = _BAD if observation.is_invalid else UNSEEN if is_incomplete else _BLANK
                continue
            codes[group] = len(facts)
            facts += own
            if isinstance(own[0], Reading) and own[0].width:
                numbers = np.zeros((len(order), 2 + len(self._variables[at].needs))) if numbers is None else numbers
                numbers[rows, : own[0].width] = self._numbers(Observation(tuple(own), ""), fields, rows)
        return Seen(at, codes[order], facts, numbers)
