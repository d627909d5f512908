"""What a column's cells mean. The ordinary reader sees each different cell once, and plain numbers not at all."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bayescli.data.columns import Column, Table
from bayescli.data.notation import Notation, signs_in
from bayescli.model.axes import Array
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError
from bayescli.model.formula import Field, Formula
from bayescli.model.frequencies import LONG_DIGITS
from bayescli.model.weights import Counts, Floats, Mask
from bayescli.parse.nodes import Scalar, scalar_at, typed
from bayescli.parse.observations import encoding_error, is_undecoded
from bayescli.parse.readings import Number, Readings

# A cell's shape is all of its meaning but its numbers. None is a blank.
NUMBER, UNREADABLE, ABSENT = ("number",), ("unreadable",), ("absent",)
ReadCell = Callable[[Scalar], tuple[Hashable, Sequence[Number]]]


class Part(NamedTuple):
    shapes: Sequence[Hashable]
    codes: Counts  # [row]: its shape
    numbers: Array  # [row, column]; NaN where it has fewer

    def has(self, shape: Hashable) -> Mask:
        matches = np.array([own == shape for own in self.shapes], bool)
        return np.full(len(self.codes), matches[0]) if len(matches) == 1 else matches[self.codes]


class Values(NamedTuple):
    """A row has a plain number, or else a text."""

    numbers: Floats | None  # [row]; NaN where it has a text
    texts: Sequence[str | None]
    codes: Array | None  # [row]: its text, or -1


class Parts:
    """`numbers` and `dates` are the names of the fields that are written in the table's notation."""

    def __init__(self, table: Table, numbers: set[str], dates: set[str], exact: bool, times: str = "") -> None:
        self.table = table
        self.columns = dict(table.columns)
        self._numbers, self._dates = numbers, dates
        self._exact = exact
        self._times = times
        self._derived: set[str] = set()

    def derive(self, name: str, definition: Formula, readings: Readings) -> dict[Field, Part]:
        """Adds the column, if all that it is worked out from are there. Returns those that are."""
        sources = {one: self.covariate(one, readings) for one in sorted(definition.fields) if one.name in self.columns}
        if len(sources) == len(definition.fields):
            values = {one: part.numbers[:, 0].astype(float, copy=False) for one, part in sources.items()}
            is_known = np.logical_and.reduce([part.has(NUMBER) for part in sources.values()])
            derived = Cells({}).with_fields(values).value(definition)
            self.columns[name] = Column.of_floats(np.where(is_known, derived, np.nan))
            self._derived.add(name)
        return sources

    def faulty(self, name: str, sources: dict[Field, Part]) -> Mask:
        """The rows where a derived column has no value, though none of its sources is blank."""
        is_blank = np.logical_or.reduce([part.has(None) | part.has(ABSENT) for part in sources.values()])
        is_unreadable = np.logical_or.reduce([part.has(UNREADABLE) for part in sources.values()])
        mask: Mask = is_unreadable | (self.columns[name].is_absent() & ~is_blank)
        return mask

    def texts(self, name: str) -> Values:
        return Values(None, *self.columns[name].distinct)

    def values(self, name: str, is_measured: bool) -> Values:
        """For a column that may hold numbers, labels or both. Unless it is measured, a long number may be a label."""
        column = self.columns[name]
        numbers = self.plain_numbers(name) if column.starts_with_numbers() else None
        if numbers is None:
            return self.texts(name)
        limit = np.inf if is_measured or name in self._derived else 10.0 ** (LONG_DIGITS - 1)
        rest = np.flatnonzero(~((numbers < limit) & (numbers > -limit)))
        if not len(rest):
            return Values(numbers, [], None)
        codes = np.full(len(numbers), -1, np.int32)
        texts, codes[rest] = column.taken(rest).distinct
        return Values(np.where(codes < 0, numbers, np.nan), texts, codes)

    def cell(self, row: int, name: str, is_placed: bool = False) -> Scalar | None:
        """Finding its place may take a pass over the block."""
        text = self.columns[name].text(row) if name in self.columns else None
        if text is None:
            return None
        return self.plain(name, scalar_at(self.table.place(row, name), text) if is_placed else typed(text, ""))

    def plain_numbers(self, name: str) -> Floats | None:
        if self._exact or name not in self._numbers:
            return None
        column, notation = self.columns[name], self._notation(name)
        values = column.floats(notation)
        if self.table.signs is not None and name not in self._derived:
            for sign, pattern in notation.unseen_signs(values):
                if sign not in self.table.signs and column.may_have(sign[1]) and column.has_number(pattern):
                    self.table.signs.add(sign)
        return values

    def covariate(self, need: Field, readings: Readings) -> Part:
        def read(cell: Scalar) -> tuple[Hashable, Sequence[Number]]:
            value = readings.covariate(need, cell)
            return (NUMBER, [value]) if isinstance(value, Fraction | float) else (value, [])

        quick = self.plain_numbers(need.name) if need.kind == "number" else None
        if need.kind != "number" and not need.is_label and not self._exact:
            known = self.table.notation.is_day_first
            either = (True, False) if known is None and need.kind in ("year", "hour", "minute") else ()
            for is_day_first in (known, *either):
                if np.isfinite(quick := self.columns[need.name].date_parts(need.kind, is_day_first)).any():
                    break
        return self.read(need.name, read, quick, NUMBER)

    def read(self, name: str, read: ReadCell, quick: Floats | None = None, quick_shape: Hashable = NUMBER) -> Part:
        """`quick` has the rows that are known to have one shape and a finite number."""
        column = self.columns[name]
        if quick is None:
            return self._by_cell(name, column, read)
        rest, codes = np.flatnonzero(~np.isfinite(quick)), np.zeros(len(quick), np.int64)
        if not len(rest):
            return Part([quick_shape], codes, quick[:, None])
        slow = self._by_cell(name, column.taken(rest), read)
        numbers = np.full((len(quick), slow.numbers.shape[1]), np.nan)
        numbers[:, 0] = quick
        codes[rest], numbers[rest] = slow.codes + 1, slow.numbers
        return Part([quick_shape, *slow.shapes], codes, numbers)

    def _by_cell(self, name: str, column: Column, read: ReadCell) -> Part:
        texts, which = column.distinct
        if self.table.signs is not None and name in self._numbers - self._derived:
            self.table.signs.update(signs_in(filter(None, texts)))
        shapes: dict[Hashable, int] = {}
        codes, numbers = [], []
        for text in texts:
            try:
                shape, values = (ABSENT, ()) if text is None else read(self.plain(name, typed(text, "")))
            except InputError:
                shape, values = UNREADABLE, ()
            codes.append(shapes.setdefault(shape, len(shapes)))
            numbers.append(values)
        width = max(map(len, [[0], *numbers]))
        table = np.array([[*row, *[np.nan] * (width - len(row))] for row in numbers], object if self._exact else float)
        by_row = table.reshape(-1, width)[which] if any(numbers) else np.broadcast_to(np.nan, (len(which), 1))
        return Part(list(shapes), which if len(shapes) == len(texts) else np.array(codes)[which], by_row)

    def _notation(self, name: str) -> Notation:
        if name == self._times:
            return self.table.notation.for_counts()
        return Notation() if name in self._derived else self.table.notation

    def plain(self, name: str, cell: Scalar) -> Scalar:
        if is_undecoded(cell.text):
            raise encoding_error(cell)
        if name in self._numbers:
            return self._notation(name).plain_number(cell)
        return self._notation(name).plain_date(cell) if name in self._dates else cell
