"""Which bytes of CSV are inside quotes, found without going through them one by one."""

from functools import cached_property

import numpy as np

from bayescli.model.weights import Counts

_QUOTE, _NEWLINE = b'"\n'


class Quotes:
    """The data starts at a row, and ends in a line break."""

    def __init__(self, data: bytes, separator: str) -> None:
        self._data = data
        self._bytes = np.frombuffer(data, np.uint8)
        self._between_cells = [ord(separator), _NEWLINE]

    def end_of_rows(self) -> int:
        """Where the last whole row ends."""
        last = self._data.rfind(b'"')
        if last < 0 or self._data[last - 1] not in (*self._between_cells, _QUOTE):  # a lone quote that opens nothing
            return len(self._data)
        opens, closes = self._spans
        if len(opens) == len(closes):
            return len(self._data)
        breaks = np.flatnonzero(self._bytes == _NEWLINE)
        outside = breaks[opens.searchsorted(breaks) == closes.searchsorted(breaks)]
        return int(outside[-1]) + 1 if len(outside) else 0

    def runaway_line(self) -> int | None:
        """Where a stray quote swallows rows: it spans lines, and the quote that ends it stands in mid-cell."""
        opens, closes = self._spans
        is_odd = ~np.isin(self._bytes[closes + 1], self._between_cells)
        breaks = np.flatnonzero(self._bytes == _NEWLINE)
        firsts, lasts = breaks.searchsorted(opens[: len(closes)][is_odd]), breaks.searchsorted(closes[is_odd])
        return int(firsts[firsts < lasts][0]) if (firsts < lasts).any() else None

    def swallowed_lines(self, width: int) -> Counts:
        """Those that go on a quoted cell, if each line of that cell has the separators of a whole row."""
        opens, closes = self._spans
        breaks = np.flatnonzero(self._bytes == _NEWLINE)
        separators = np.flatnonzero(self._bytes == self._between_cells[0])
        is_whole = np.diff(separators.searchsorted(breaks), prepend=0) == width - 1
        odd_lines = np.append(0, np.cumsum(~is_whole & (np.diff(breaks, prepend=-1) > 1)))  # above each line
        firsts, lasts = breaks.searchsorted(opens[: len(closes)]), breaks.searchsorted(closes)
        swallows = (firsts < lasts) & (odd_lines[firsts] == odd_lines[lasts + 1])
        depth = np.zeros(len(breaks) + 1, np.int64)
        depth[firsts[swallows] + 1] += 1
        depth[lasts[swallows] + 1] -= 1
        return np.flatnonzero((depth.cumsum()[:-1] > 0) & is_whole)

    @cached_property
    def _spans(self) -> tuple[Counts, Counts]:
        """The quotes that open a cell, and those that close one."""
        quotes = np.flatnonzero(self._bytes == _QUOTE)
        firsts, lasts = quotes[np.diff(quotes, prepend=-2) > 1], quotes[np.diff(quotes, append=len(self._data) + 2) > 1]
        # Quotes in pairs change nothing. An odd run closes an open cell, and opens one only at a cell's start.
        is_odd = (lasts - firsts) % 2 == 0
        firsts, lasts = firsts[is_odd], lasts[is_odd]
        may_open = np.isin(self._bytes[firsts - 1], self._between_cells)
        turns = may_open.cumsum()
        is_open = (turns - np.maximum.accumulate(np.where(may_open, 0, turns))) % 2 == 1
        return firsts[is_open], lasts[1:][is_open[:-1]]
