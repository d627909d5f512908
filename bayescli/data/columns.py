"""A table's cells, a column at a time.

Arrays pass between Arrow and numpy as bare buffers: Arrow's own conversions import pandas wherever it is installed,
which takes longer than reading a million rows.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import compute

from bayescli.data.blocks import decoded, line_ends
from bayescli.data.notation import Notation, Sign
from bayescli.model.axes import Array
from bayescli.model.weights import Counts, Floats, Mask
from bayescli.parse.literals import DECIMAL
from bayescli.parse.nodes import Scalar

Distinct = tuple[Sequence[str | None], Counts]  # the different cells, and which of them each row has
_FIRST_CELLS = 100
# By whether the day comes first.
_DAYS = {
    None: r"^(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    True: r"^(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})",
    False: r"^(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.](?P<year>\d{4})",
}
_CLOCK = (
    r"(?:[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)? ?(?P<half>[AaPp][Mm])? ?(?:Z|UTC|[-+]\d\d:?\d\d)?)?$"
)


def _as_text(array: pa.Array) -> pa.Array:
    return array if array.type == pa.string() else array.cast(pa.string())


def _bits(buffer: pa.Buffer, array: pa.Array) -> Mask:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), count=array.offset + len(array), bitorder="little")
    return bits[array.offset :].view(bool)


def _values(array: pa.Array, kind: type, null: float = 0) -> Array:
    validity, data = array.buffers()[:2]
    if not len(array):
        return np.zeros(0, kind)
    values = (
        _bits(data, array) if kind is bool else np.frombuffer(data, kind, array.offset + len(array))[array.offset :]
    )
    return np.where(_bits(validity, array), values, kind(null)) if array.null_count else values


def _all_floats(texts: pa.Array) -> Floats | None:
    """Arrow goes on to the end after a cell has failed, and slowly, so a few are tried first."""
    try:
        if len(texts) > 50 * _FIRST_CELLS:
            texts[:_FIRST_CELLS].cast(pa.float64())
        return _values(texts.cast(pa.float64()), np.float64, np.nan)
    except pa.ArrowInvalid:
        return None


def _strings(texts: pa.Array) -> list[str]:
    """Of an array with no nulls. Cutting one long string is several times as quick as asking Arrow for each."""
    _, offsets, data = texts.buffers()
    ends = (
        np.frombuffer(offsets, np.int32, texts.offset + len(texts) + 1)[texts.offset :].tolist() if len(texts) else []
    )
    whole = bytes(data or b"")
    cells = map(slice, ends, ends[1:])
    return list(
        map(whole.decode().__getitem__, cells) if whole.isascii() else map(decoded, map(whole.__getitem__, cells))
    )


def _arrow(kind: pa.DataType, size: int, is_valid: Mask | None, *parts: Any) -> pa.Array:
    validity = None if is_valid is None else pa.py_buffer(np.packbits(is_valid, bitorder="little"))
    return pa.Array.from_buffers(kind, size, [validity, *map(pa.py_buffer, parts)])


class Column:
    """A null is a blank or, in JSON, a field that the record does not have."""

    def __init__(self, array: pa.Array, null: str | None = "") -> None:
        self._array = array.view(pa.string()) if array.type == pa.binary() else array
        self._null = null
        self._moments: dict[bool | None, tuple[Mask, pa.Array] | None] = {}

    @classmethod
    def of_lines(cls, data: bytes) -> "Column":
        """Each keeps its line break."""
        ends = line_ends(data)
        offsets = np.zeros(len(ends) + 1, np.int32)
        np.add(ends, 1, out=offsets[1:], casting="unsafe")
        return cls(_arrow(pa.string(), len(ends), None, offsets, data))

    @classmethod
    def of_texts(cls, texts: Sequence[str | None]) -> "Column":
        cells = [(text or "").encode(errors="surrogatepass") for text in texts]  # what was not UTF-8 still is not
        offsets = np.fromiter(map(len, [b"", *cells]), np.int32).cumsum(dtype=np.int32)
        is_valid = np.array([text is not None for text in texts], bool)
        return cls(_arrow(pa.string(), len(cells), is_valid, offsets, b"".join(cells)), None)

    @classmethod
    def of_floats(cls, values: Floats, null: str | None = None) -> "Column":
        """A row whose value is not finite has none."""
        return cls(_arrow(pa.float64(), len(values), np.isfinite(values), values + 0.0), null)

    def __len__(self) -> int:
        return len(self._array)

    def is_absent(self) -> Mask:
        array = self._array
        has_some = array.null_count and self._null is None
        return ~_bits(array.buffers()[0], array) if has_some else np.zeros(len(array), bool)

    def taken(self, rows: Counts) -> "Column":
        if len(rows) == len(self):
            return self
        return Column(self._array.take(_arrow(pa.int64(), len(rows), None, np.ascontiguousarray(rows))), self._null)

    def text(self, row: int) -> str | None:
        cell = self._texts[row].as_py()
        return self._null if cell is None else decoded(cell)

    @cached_property
    def _texts(self) -> pa.Array:
        return _as_text(self._array).view(pa.binary())

    @cached_property
    def distinct(self) -> Distinct:
        array = self._array.dictionary_encode()
        texts: list[str | None] = list(_strings(_as_text(array.dictionary)))
        return texts + [self._null] * bool(array.null_count), _values(array.indices, np.int32, len(texts))

    def floats(self, notation: Notation) -> Floats:
        """Not finite wherever a cell is anything but a plain number."""
        array = self._array
        if pa.types.is_float64(array.type) or pa.types.is_integer(array.type):
            return _values(array.cast(pa.float64(), safe=False), np.float64, np.nan)
        array = _as_text(array)
        is_plain_point = notation.point == "decimal" or not self.may_have(".")
        has_point = None if is_plain_point else _values(compute.match_substring(array, "."), bool)
        if notation.comma == "decimal":
            array = compute.replace_substring(array, ",", ".")
        if (values := _all_floats(array)) is None:
            values = _all_floats(array := compute.ascii_trim_whitespace(array))
        if values is None:
            is_plain = compute.match_substring_regex(array, f"^[-+]?{DECIMAL}$")
            values = np.full(len(array), np.nan)
            values[_values(is_plain, bool)] = _all_floats(array.filter(is_plain))
        return values if has_point is None else np.where(has_point, np.nan, values)

    def starts_with_numbers(self) -> bool:
        """Whether its first cells are mostly numbers, with perhaps a decimal comma."""
        if self._array.type != pa.string():
            return True
        head = self._array[:_FIRST_CELLS]
        if _all_floats(head) is not None:
            return True
        is_number = _values(compute.match_substring_regex(head, r"^ *[-+]?[.,]?\d[-+.,e\d]*\s*$"), bool)
        return 2 * int(is_number.sum()) > len(head)

    def may_have(self, text: str) -> bool:
        """A quick look at a column of text, with no regard for where its cells end."""
        return text.encode() in bytes(self._texts.buffers()[2] or b"")

    def has_number(self, pattern: str) -> bool:
        return bool(_values(compute.match_substring_regex(self._texts, f"^ *[-+]?({pattern}) *$"), bool).any())

    def date_parts(self, part: str, is_day_first: bool | None) -> Floats:
        """NaN unless every cell that starts like a date is one, in digits."""
        if is_day_first not in self._moments:
            self._moments[is_day_first] = _moments(_as_text(self._array), is_day_first)
        values = np.full(len(self), np.nan)
        if (found := self._moments[is_day_first]) is None:
            return values
        is_long, moments = found
        if part == "date":
            values[is_long] = _values(moments.cast(pa.date32(), safe=False), np.int32) + date(1970, 1, 1).toordinal()
        else:
            parts = compute.call_function("day_of_week" if part == "weekday" else part, [moments])
            values[is_long] = _values(parts, np.int64)
        return values


def _moments(texts: pa.Array, is_day_first: bool | None) -> tuple[Mask, pa.Array] | None:
    """Which cells are long enough to be dates, and so no blank or NA; and their times, as written."""
    is_long = _values(compute.binary_length(texts), np.int32) >= len("1/1/2020")
    if not is_long.all():
        texts = texts.filter(_arrow(pa.bool_(), len(texts), None, np.packbits(is_long, bitorder="little")))
    with suppress(pa.ArrowInvalid):
        texts[:_FIRST_CELLS].cast(pa.timestamp("us"))
        moments = texts.cast(pa.timestamp("us"))
        has_year_0 = (_values(moments, np.int64).view("datetime64[us]") < np.datetime64("0001")).any()
        return None if has_year_0 else (is_long, moments)
    found = compute.extract_regex(texts, _DAYS[is_day_first] + _CLOCK)
    if found.null_count:
        return None

    def digits(name: str) -> Floats:
        return _values(compute.utf8_lpad(found.field(name), 2, "0").cast(pa.float64()), np.float64)

    year, month, day, hour, minute = map(digits, ("year", "month", "day", "hour", "minute"))
    is_am, is_pm = (_values(compute.starts_with(found.field("half"), one, ignore_case=True), bool) for one in "ap")
    hour = np.where(is_am | is_pm, hour % 12 + 12 * is_pm, hour)
    months = (12 * (year - 1970) + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months + (day - 1).astype(np.int64).astype("timedelta64[D]")
    is_real = (days.astype("datetime64[M]") == months) & (year > 0) & (month >= 1) & (month <= 12)
    if not (is_real & (hour < 24) & (minute < 60)).all():
        return None
    seconds = days.astype(np.int64) * 86_400 + (3600 * hour + 60 * minute).astype(np.int64)
    return is_long, _arrow(pa.timestamp("s"), len(seconds), None, seconds)


def joined_numbers(columns: Floats) -> list[str]:
    """A line of CSV for each row, blank where a number is NaN. Arrow writes floats three times as fast as Python."""
    arrays = (_arrow(pa.float64(), len(column), column == column, column + 0.0).cast(pa.string()) for column in columns)
    commas = Column.of_texts([","])._array[0]
    return list(compute.binary_join_element_wise(*arrays, commas, null_handling="replace").to_pylist())


def joined_pieces(pieces: Sequence[Column], which: Array) -> pa.Buffer:
    """The texts of all these columns are numbered in turn, and those wanted are put end to end."""
    taken = pa.concat_arrays([one._array for one in pieces]).take(_arrow(pa.int32(), which.size, None, which))
    _, offsets, data = taken.buffers()
    return data[: np.frombuffer(offsets, np.int32)[len(taken)]]


def record_batch(names: Sequence[str], columns: Sequence[Distinct | Floats]) -> pa.RecordBatch:
    arrays = [
        Column.of_texts(one[0])._array.take(_arrow(pa.int32(), len(one[1]), None, one[1].astype(np.int32)))
        if isinstance(one, tuple)
        else _arrow(pa.float64(), len(one), one == one, one + 0.0)
        for one in columns
    ]
    return pa.RecordBatch.from_arrays(arrays, names=list(names))


class Fault(NamedTuple):
    cause: str
    remedy: str


class Table(NamedTuple):
    columns: Mapping[str, Column]  # by the name of the field
    size: int
    place: Callable[[int, str], Scalar]  # of a row's cell for some field; or, for "", of the row
    notation: Notation = Notation()
    faults: Mapping[int, Fault] = {}  # rows that cannot be observations, whatever their cells say
    signs: set[Sign] | None = None  # where the notation is a guess, what the cells that have been read show of it
    swallowed: tuple[int, Scalar] | None = None  # how many lines inside quotes look like rows, and the first

    def taken(self, rows: Counts) -> "Table":
        """The rows are in order."""
        place = self.place
        columns = {name: column.taken(rows) for name, column in self.columns.items()}
        positions = rows.searchsorted(list(self.faults)).tolist()
        faults = {
            at: fault
            for at, (row, fault) in zip(positions, self.faults.items(), strict=True)
            if row in rows[at : at + 1]
        }
        return self._replace(
            columns=columns, size=len(rows), place=lambda row, name: place(int(rows[row]), name), faults=faults
        )
