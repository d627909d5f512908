"""One column of a labelled table, gathered block by block. Each row has a number, a label or nothing."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from bayescli.data.notation import Notation, Sign, signs_in
from bayescli.data.parts import Values
from bayescli.data.training.spool import Spool, Stored
from bayescli.model.axes import Array
from bayescli.model.errors import InputError
from bayescli.model.frequencies import is_long_integer
from bayescli.model.labels import fold
from bayescli.model.weights import Counts, Floats, Mask
from bayescli.parse.nodes import Scalar, typed
from bayescli.parse.observations import encoding_error, is_undecoded
from bayescli.parse.readings import Readings, looks_like_number
from bayescli.parse.vocabulary import NOT_OBSERVED

BLANK = -1
_NEW = -2
_FIRST_NUMBER = -3  # from here down, a text's code tells which of the numbers it spells
# Plain text with a letter that no number has, and not NA or the like. It spares most labels the longer way.
_SURELY_A_LABEL = re.compile(r"(?=.{5}|[^Nn])(?=.*[A-DF-Za-df-z])[!-~](?:[ -~]*[!-~])?").fullmatch
_ROWS_AT_ONCE = 1 << 18

Locate = Callable[[int], Scalar]


class Chunk(NamedTuple):
    numbers: Floats | None  # NaN where there is none
    labels: Array | None  # BLANK where there is none

    @property
    def is_filled(self) -> Mask:
        has_number = self.numbers is not None and self.numbers == self.numbers
        return np.asarray(has_number | (self.labels is not None and self.labels != BLANK))


class Gathered:
    """Without `readings`, a number is a label like any other. So is a long integer, unless it `is_measured`."""

    def __init__(self, spool: Spool, readings: Readings | None, is_measured: bool = False) -> None:
        self.labels: dict[str, int] = {}
        self.number_rows = self.label_rows = 0
        self.first_label: Callable[[], Scalar] | None = None
        self.fault: Callable[[], InputError] | None = None  # which matters only if the column is used
        self.signs: set[Sign] = set()  # of the notation, in the last block
        self._spool = spool
        self._readings = readings
        self._is_measured = is_measured
        self._codes: dict[Notation, dict[str | None, int]] = {}
        self._spelt_numbers: list[float] = []
        self._pieces: list[tuple[int, Stored | None, Stored | None]] = []

    def read(self, values: Values, notation: Notation, locate: Locate) -> Chunk:
        if values.codes is None:
            return Chunk(values.numbers, None)
        known, self.signs = self._codes.setdefault(notation, {None: BLANK}), set()
        codes = np.fromiter(map(known.get, [*values.texts, None], repeat(_NEW)), np.int32, len(values.texts) + 1)
        rows = values.codes
        new, labels = np.flatnonzero(codes == _NEW), self.labels
        texts = [values.texts[at] or "" for at in new.tolist()]
        codes[new] = found = [
            labels.setdefault(text, len(labels))
            if labels and _SURELY_A_LABEL(text)
            else self._code(text, notation, _cell_of(rows, at, locate))
            for at, text in zip(new.tolist(), texts, strict=True)
        ]
        known.update(zip(texts, found, strict=True))
        numbers = values.numbers
        if (is_number := codes <= _FIRST_NUMBER).any():
            spelt = np.full(len(codes), np.nan)
            spelt[is_number] = [self._spelt_numbers[at] for at in (_FIRST_NUMBER - codes[is_number]).tolist()]
            numbers = spelt[rows] if numbers is None else np.where(rows < 0, numbers, spelt[rows])
        if codes.max() < 0:
            return Chunk(numbers, None)
        return Chunk(numbers, codes.clip(BLANK).astype(np.min_scalar_type(-1 - len(self.labels)))[rows])

    def keep(self, chunk: Chunk, is_kept: Mask) -> None:
        size = int(is_kept.sum())
        numbers, labels = (part if part is None or size == len(part) else part[is_kept] for part in chunk)
        self.number_rows += 0 if numbers is None else int((numbers == numbers).sum())
        self.label_rows += 0 if labels is None else int((labels >= 0).sum())
        put = self._spool.put
        self._pieces.append((size, None if numbers is None else put(numbers), None if labels is None else put(labels)))

    def chunks(self, blanked: Counts | None = None) -> Iterator[Chunk]:
        """Every column of a table is cut at the same rows. The `blanked` rows come with nothing in them."""
        start = first_row = rows = 0
        for end, (size, *_) in enumerate(self._pieces, 1):
            if (rows := rows + size) >= _ROWS_AT_ONCE or end == len(self._pieces):
                sizes, numbers, labels = zip(*self._pieces[start:end], strict=True)
                here = np.zeros(0, np.int64) if blanked is None else blanked - first_row
                here = here[(here >= 0) & (here < rows)]
                yield Chunk(
                    _joined(sizes, numbers, math.nan, here) if self.number_rows else None,
                    _joined(sizes, labels, BLANK, here) if self.label_rows else None,
                )
                start, first_row, rows = end, first_row + rows, 0

    def at(self, rows: Counts) -> tuple[Floats, Counts]:
        """The numbers and the labels of these rows, which are in order."""
        numbers, labels, start = np.full(len(rows), np.nan), np.full(len(rows), BLANK), 0
        for size, *stored in self._pieces:
            first, last = rows.searchsorted([start, start + size])
            for into, fetch in zip((numbers, labels), stored, strict=True):
                if fetch and last > first:
                    into[first:last] = fetch()[rows[first:last] - start]
            start += size
        return numbers, labels

    def _code(self, text: str, notation: Notation, cell: Callable[[], Scalar]) -> int:
        if fold(text) in NOT_OBSERVED:
            return BLANK
        if self._readings and looks_like_number(text) and (self._is_measured or not is_long_integer(text)):
            readings = self._readings
            self.signs |= signs_in([text])
            try:
                number = readings.number(notation.plain_number(place := typed(text, "")).text, place)
            except InputError as error:
                cause, remedy = error.cause, error.remedy
                self.fault = self.fault or (lambda: InputError(cause, cell(), remedy))
                return BLANK
            if number is not None:
                self._spelt_numbers.append(float(number))
                return _FIRST_NUMBER + 1 - len(self._spelt_numbers)
        if not text.isprintable() and is_undecoded(text):
            self.fault = self.fault or (lambda: encoding_error(cell()))
            return BLANK
        self.first_label = self.first_label or cell
        return self.labels.setdefault(text.strip(), len(self.labels))


def _cell_of(codes: Array, code: int, locate: Locate) -> Callable[[], Scalar]:
    return lambda: locate(int((codes == code).argmax()))


def _joined(sizes: Sequence[int], pieces: Sequence[Stored | None], blank: float, blanked: Counts) -> Array:
    parts = [fetch() if fetch else np.full(size, blank) for size, fetch in zip(sizes, pieces, strict=True)]
    joined: Array = np.concatenate(parts)
    joined[blanked] = blank
    return joined
