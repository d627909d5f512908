"""Predictions as CSV. A line is put together from numbered pieces of text, so no number becomes a Python object."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from bayescli.data.columns import Column, Distinct, joined_numbers, joined_pieces
from bayescli.model.axes import Array
from bayescli.model.weights import Floats, Logs
from bayescli.render.csv_text import cell
from bayescli.render.numbers import for_programs, rounded_numbers

Predicted = Distinct | Floats | Logs  # a column of text; or several, [row, column], of numbers or of probabilities

_LOG_TEN = math.log(10)
_CARRY = -math.log1p(-5e-7) / _LOG_TEN  # within this of a power of ten, six digits round up to it
_SMALLEST_PLAIN = -4  # the last power of ten that is written with zeros, as by %g
_FORMS = 1 - _SMALLEST_PLAIN  # one for each such power, and one with an exponent
_TABLED_POWERS = 330
_TAILS = 2 * _FORMS * 1000
_POWERS = _TAILS + 1000
_WHOLES = ("", "0", "1", "0.9999999")


class PredictionsCsv:
    def __init__(self, stream: BinaryIO, names: Sequence[str], digits: int | None) -> None:
        self._stream, self._digits = stream, digits
        self._header = (",".join(map(cell, names)) + "\n").encode(errors="backslashreplace")

    def encoded(self, columns: Sequence[Predicted]) -> Any:
        """Safe in any thread."""
        pieces, which = [_digit_pieces()], []
        for at, column in enumerate(columns):
            end, start = "\n" if at == len(columns) - 1 else ",", sum(map(len, pieces))
            if isinstance(column, Logs) and self._digits is None:
                texts, codes = _probabilities(column.data, end, start)
            else:
                cells, codes = self._texts(column)
                texts, codes = [text + end for text in cells], codes[:, None] + start
            pieces.append(Column.of_texts(texts))
            which.append(codes)
        return joined_pieces(pieces, which[0] if len(which) == 1 else np.hstack(which, dtype=np.int32))

    def write(self, encoded: Any) -> None:
        self._stream.write(self._header)
        self._stream.write(encoded)
        self._stream.flush()
        self._header = b""

    def close(self) -> None:
        self.write(b"")

    def _texts(self, column: Predicted) -> tuple[Sequence[str], Array]:
        if isinstance(column, tuple):
            distinct, codes = np.unique(column[1], return_inverse=True)
            cells = (column[0][at] or "" for at in distinct.tolist())
            return [text if text.isalnum() else cell(text) for text in cells], codes.astype(np.int32)
        rows = np.arange(len(column), dtype=np.int32)
        if self._digits is None and not isinstance(column, Logs):
            return joined_numbers(column.T), rows
        assert self._digits is not None
        rounded, is_hard = rounded_numbers(column, self._digits)
        lines, numbers = joined_numbers(rounded.T), iter(for_programs(column[is_hard.any(1)], self._digits))
        for row in np.flatnonzero(is_hard.any(1)).tolist():
            lines[row] = ",".join(islice(numbers, column.shape[1]))
        return lines, rows


@cache
def _digit_pieces() -> Column:
    """The first three digits in each form, and again for when the other three are zeros; those other three; each power
    of ten with its comma; and the cells that are written whole."""
    digits = [f"{number:03}" for number in range(1000)]
    heads = [f"0.{'0' * zeros}{text}" for zeros in range(_FORMS - 1) for text in digits]
    heads += [f"{text[0]}.{text[1:]}" for text in digits]
    powers = [_power(-power) + "," for power in range(_TABLED_POWERS)]
    short, tails = [text.rstrip("0").rstrip(".") for text in heads], [text.rstrip("0") for text in digits]
    return Column.of_texts([*heads, *short, *tails, *powers, *_WHOLES])


def _power(power: int) -> str:
    return "" if power >= _SMALLEST_PLAIN else f"e{power:03}"


def _probabilities(logs: Floats, end: str, start: int) -> tuple[list[str], Array]:
    """To six significant digits, however small. Returns the further pieces that they need, numbered from `start`, and
    three pieces for each."""
    tens = logs / _LOG_TEN
    is_odd = ~(tens > -1e15) | (tens >= -_CARRY)
    has_odd = is_odd.any()
    if has_odd:
        tens[is_odd] = -1
    powers = np.floor(tens + _CARRY)
    tens -= powers - 5
    tens *= _LOG_TEN
    mantissas = (np.exp(tens, out=tens) + 0.5).astype(np.int32).clip(100_000, 999_999)
    heads = mantissas // 1000
    tails, places = mantissas - 1000 * heads, (-powers).astype(np.int64)
    codes = np.empty((*logs.shape, 3), np.int32)
    codes[..., 0] = heads + 1000 * (np.minimum(places, _FORMS).astype(np.int32) - 1 + _FORMS * (tails == 0))
    codes[..., 1] = tails + _TAILS
    codes[..., 2] = places + _POWERS
    texts: list[str] = []
    is_own = places >= _TABLED_POWERS
    is_own[:, -1] |= end != ","
    if is_own.any():
        is_last = np.broadcast_to(np.arange(logs.shape[1]) == logs.shape[1] - 1, logs.shape)
        keys, own = np.unique(2 * places[is_own] + is_last[is_own], return_inverse=True)
        texts = [_power(-(key // 2)) + (end if key % 2 else ",") for key in keys.tolist()]
        codes[is_own, 2] = start + own
    if has_odd:
        odd = logs[is_odd]
        codes[is_odd, 0] = _POWERS + _TABLED_POWERS + np.select([odd == 0, odd > -1, odd == odd], [2, 3, 1])
        codes[is_odd, 1] = _TAILS
    return texts, codes.reshape(len(logs), -1)
