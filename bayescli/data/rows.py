"""A table's rows to observations. Rows whose cells have the same shapes mean the same but for their numbers, so the
ordinary reader is shown only one of them."""

from collections.abc import Hashable, Sequence

import numpy as np

from bayescli.data.batch import Groups
from bayescli.data.codes import combined, rows_of_each
from bayescli.data.columns import Table
from bayescli.data.intake import BadRowError, Intake, Read
from bayescli.data.parts import NUMBER, UNREADABLE, Part, Parts
from bayescli.data.selection import Selection
from bayescli.data.wanted import Wanted
from bayescli.model import limits
from bayescli.model.axes import Array
from bayescli.model.errors import InputError
from bayescli.model.formula import Field
from bayescli.model.labels import fold
from bayescli.model.problem import Observation, Reading
from bayescli.model.weights import Counts, Mask
from bayescli.parse.nodes import Scalar, typed
from bayescli.parse.numbers import read_count
from bayescli.parse.observations import INVALID, ObservationReader, is_undecoded
from bayescli.parse.readings import Number
from bayescli.parse.vocabulary import NOT_OBSERVED

_MOST_REMEMBERED = 1 << 16
_A_VALUE = ("=", frozenset[int]())


class RowReader:
    def __init__(self, reader: ObservationReader, wanted: Wanted, exact: bool) -> None:
        self._reader = reader
        self._variables = reader.model.variables
        self._wanted = wanted
        self._exact = exact
        self._selection = wanted.file.where and Selection(wanted.file.where, reader.model.constants)
        self._known: dict[Hashable, Observation] = {}

    def read(self, table: Table, intake: Intake) -> Read:
        is_bad = np.zeros(table.size, bool)
        is_bad[list(table.faults)] = True
        if self._selection:
            holds, is_unreadable = self._selection.test(self._parts(table, exact=False), intake.matched_labels)
            is_undecided = np.isnan(holds)
            is_bad = (is_bad & (holds != 0)) | (is_undecided & is_unreadable)
            kept = np.flatnonzero(is_bad | (np.abs(holds) > 0))
            intake.counts.update({"undecided": int((is_undecided & ~is_bad).sum()), "kept": len(kept)})
            intake.counts["filtered"] += table.size - len(kept)
            table, is_bad = table.taken(kept), is_bad[kept]
        intake.supplied.update(table.columns)
        read = self._read(table, is_bad, intake)
        invalid = [code for code, observation in enumerate(read.observations) if observation.is_invalid]
        if invalid and not self._reader.skip_invalid:
            row = int(np.isin(read.order, invalid).argmax())
            before = self._read(table.taken(np.arange(row)), is_bad[:row], intake) if row else None
            raise BadRowError(before, self._error(table, row, is_bad[row]))
        return read

    def _parts(self, table: Table, exact: bool) -> Parts:
        return Parts(table, *self._wanted.numbers_and_dates, exact, self._wanted.times)

    def _read(self, table: Table, is_bad: Mask, intake: Intake) -> Read:
        parts, readings = self._parts(table, self._exact), self._reader.readings
        times = groups = None
        if self._wanted.times in table.columns:
            times, is_bad = self._times(self._parts(table, exact=False), is_bad, intake)
        if self._wanted.by:
            texts, codes = table.columns[self._wanted.by].distinct
            groups = Groups([(text or "").strip() for text in texts], codes)
            if is_undecoded("".join(groups.labels)):
                is_bad = is_bad | np.array(list(map(is_undecoded, groups.labels)))[codes]
        fields = self._fields(parts, range(len(self._variables)))
        order, firsts = combined([is_bad, *(part.codes for part in fields.values())])
        shapes = zip(
            *([part.shapes[code] for code in part.codes[firsts].tolist()] for part in fields.values()), strict=True
        )
        observations = [
            INVALID if is_bad[row] else self._observation((*fields, *shape), parts, row)
            for row, shape in zip(firsts.tolist(), shapes, strict=True)
        ]
        own = []
        if any(observation.numbers for observation in observations):
            own = [
                (rows, self._numbers(observation, fields, rows if len(observations) > 1 else slice(None)))
                for observation, rows in zip(observations, rows_of_each(order, len(observations)), strict=True)
            ]
        return Read(
            observations,
            order,
            lambda row: table.place(row, ""),
            own,
            lambda row: readings.text(self._cells(self._parts(table, self._exact), row)),
            times,
            groups,
        )

    def _fields(self, parts: Parts, positions: Sequence[int]) -> dict[int | Field, Part]:
        """The values of these variables, by their positions, and of what their laws need."""
        readings, fields = self._reader.readings, dict[int | Field, Part]()
        for at in positions:
            variable = self._variables[at]
            if variable.definition and variable.name not in parts.columns:
                fields.update(parts.derive(variable.name, variable.definition, readings).items())
            if variable.name in parts.columns:
                fields[at] = self._values(parts, at)
        for need in (need for at in positions for need in self._variables[at].needs):
            if need.name in parts.columns and need not in fields:
                fields[need] = parts.covariate(need, readings)
        return fields

    def _values(self, parts: Parts, variable: int) -> Part:
        def read(cell: Scalar) -> tuple[Hashable, Sequence[Number]]:
            seen = self._reader.readings.seen(variable, cell)
            return (None, ()) if seen is None else (seen[:2], seen[2])

        name = self._variables[variable].name
        quick = None if self._variables[variable].frequencies else parts.plain_numbers(name)
        return parts.read(name, read, quick, _A_VALUE)

    def _times(self, parts: Parts, is_bad: Mask, intake: Intake) -> tuple[Counts, Mask]:
        """How often each row counts; and the bad rows, with those whose count cannot be read."""

        def read(cell: Scalar) -> tuple[Hashable, Sequence[Number]]:
            if fold(cell.text) in NOT_OBSERVED:
                return None, ()
            return NUMBER, [float(read_count(cell, self._reader.model.constants))]

        quick = parts.plain_numbers(self._wanted.times)
        if quick is not None:
            quick = np.where((quick % 1 == 0) & (quick >= 0) & (quick <= limits.OBSERVATIONS), quick, np.nan)
        counts = parts.read(self._wanted.times, read, quick)
        is_bad = is_bad | counts.has(UNREADABLE)
        intake.counts["uncounted"] += int((counts.has(None) & ~is_bad).sum())
        return np.where(counts.has(NUMBER), counts.numbers[:, 0], ~counts.has(None)).astype(np.int64), is_bad

    def _cells(self, parts: Parts, row: int, is_placed: bool = False) -> dict[str, Scalar]:
        names = (name for name in parts.table.columns if name in self._wanted.fields)
        return {name: cell for name in names if (cell := parts.cell(row, name, is_placed)) is not None}

    def _observation(self, shape: Hashable, parts: Parts, row: int) -> Observation:
        if shape not in self._known:
            if len(self._known) >= _MOST_REMEMBERED:
                self._known.clear()
            try:
                self._known[shape] = self._reader.readings.observation(self._cells(parts, row))
            except InputError:
                return INVALID
        return self._known[shape]

    def _numbers(self, observation: Observation, fields: dict[int | Field, Part], rows: Counts | slice) -> Array:
        columns = []
        for fact in observation.facts:
            if isinstance(fact, Reading):
                needs = [fields[need] for need in self._variables[fact.variable].needs if not need.is_label]
                columns += [fields[fact.variable].numbers[rows, : fact.width - len(needs)]]
                columns += [need.numbers[rows, :1] for need in needs]
        return np.vstack([one.T for one in columns]).T if columns else np.zeros((1, 0))  # each column in one piece

    def _error(self, table: Table, row: int, is_bad: bool) -> InputError:
        """The row is read again with its true places, and the first fault is the one reported."""
        parts, wanted = self._parts(table, exact=False), self._wanted
        if row in table.faults:
            return InputError(table.faults[row].cause, table.place(row, ""), table.faults[row].remedy)
        try:
            if is_bad and self._selection:
                self._selection.refuse(parts, row)
            parts.cell(row, wanted.by, is_placed=True)
            self._reader.readings.observation(self._cells(parts, row, is_placed=True))
            read_count(parts.cell(row, wanted.times, is_placed=True) or typed("1", ""), self._reader.model.constants)
        except InputError as error:
            return error
        return InputError("this row cannot be read", table.place(row, ""), "correct it, or use --skip-invalid")
