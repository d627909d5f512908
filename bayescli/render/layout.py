"""Columns of numbers beside a column of labels, fitted to the terminal without ever cutting a number."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import chop_cells

from bayescli.model.weights import Floats
from bayescli.render.terminal import Terminal, width_of

GAP = "   "
_LONGEST_BAR = 20
_SHORTEST_BAR = 5
_LONGEST_HEADING = 12


class Column(NamedTuple):
    heading: str  # it may have several lines
    cells: Sequence[str]
    short_heading: str = ""

    @property
    def width(self) -> int:
        return max(map(width_of, [*self.heading.split("\n"), *self.cells]))

    def narrowed(self) -> "Column":
        """With its short heading, or else its heading broken into lines."""
        words = (self.short_heading or self.heading).split()
        width = max(min(_LONGEST_HEADING, max(map(width_of, words), default=0)), *map(width_of, self.cells))
        lines: list[str] = []
        for piece in (piece for word in words for piece in _broken(word, max(2, width))):
            if lines and width_of(lines[-1]) + 1 + width_of(piece) <= width:
                lines[-1] += f" {piece}"
            else:
                lines.append(piece)
        return Column("\n".join(lines), self.cells)


def _broken(word: str, width: int) -> Iterator[str]:
    """After an opening bracket or the like if it can be, and otherwise evenly, so that no sign is left alone."""
    while (length := width_of(word)) > width:
        cuts = [found.end() for found in re.finditer(r"[(\[_,](?=..)", word[: width + 2])]
        even = len(chop_cells(word[:width], max(2, -(-length // -(-length // width))))[0])
        cuts = [cut for cut in cuts if width_of(word[:cut]) <= width] or [even]
        cut = next((cut for cut in cuts if width_of(word[cut:]) <= width), cuts[-1])
        yield word[:cut]
        word = word[cut:]
    yield word


class Curve(NamedTuple):
    name: str
    heights: Floats
    rows: int  # of text, that it is as tall as


class Page(Terminal, ABC):
    """Markup, in which something else lines the columns up. `handout.py` has the rest, which a terminal never loads."""

    @abstractmethod
    def table(self, labels: Column, columns: Sequence[Column]) -> list[str]: ...

    @abstractmethod
    def head(self, columns: Sequence[Column], text_room: int) -> str:
        """Opens a table of unknown length, which lasts until something other than `rows` is written.

        A column of text may be wrapped to `text_room` characters.
        """

    @abstractmethod
    def rows(self, columns: Sequence[Column]) -> list[str]: ...

    @abstractmethod
    def plot(self, curves: Sequence[Curve], ends: tuple[str, str], drawing: Sequence[str]) -> list[str]:
        """`drawing` is the same plot in characters."""


def right(text: str, width: int) -> str:
    return " " * (width - width_of(text)) + text


def left(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def lay_out(
    terminal: Terminal, labels: Column, columns: Sequence[Column], bars: Sequence[float] = (), indent: str = "  "
) -> list[str]:
    """Gives up, in this order: the bars, long headings, wide gaps, labels beside their numbers, and being one table."""
    if isinstance(terminal, Page):
        return terminal.table(labels, columns)
    room = terminal.width - len(indent)
    label_width = max(map(width_of, [labels.heading, *labels.cells]))
    gap = GAP
    if label_width + span(columns, gap) > room:
        columns = [column.narrowed() for column in columns]
    if label_width + span(columns, gap) > room:
        gap = "  "
    # A label too long for the room that the numbers leave goes on a line of its own.
    spare = room - span(columns, gap)
    beside_widest = max(0, min(room // 2, *(room - span([column], gap) for column in columns)))
    label_width = min(label_width, spare if spare >= 0 else beside_widest)
    lines: list[str] = []
    for group in column_groups(columns, gap, room - label_width):
        bar_width = min(_LONGEST_BAR, room - label_width - span(group, gap) - 2) if group[-1] is columns[-1] else 0
        widths = [column.width for column in group]
        title = labels.heading if width_of(labels.heading) <= label_width else ""
        upwards = zip_longest([title], *(column.heading.split("\n")[::-1] for column in group), fillvalue="")
        lines += [""] * bool(lines)
        for title, *headings in reversed(list(upwards)):
            heading = left(title, label_width) + "".join(gap + text for text in map(right, headings, widths))
            lines.append(indent + terminal.styled(heading.rstrip(), "dim"))
        for row, label in enumerate(labels.cells):
            numbers = "".join(
                gap + right(column.cells[row], width) for column, width in zip(group, widths, strict=True)
            )
            if not numbers.strip() and (not label or len(group) < len(columns)) and row == len(labels.cells) - 1:
                continue
            if width_of(label) > label_width:
                lines.append(indent + label)
                label = ""
            line = (indent + left(label, label_width) + numbers).rstrip()
            if row < len(bars) and bar_width >= _SHORTEST_BAR and (blocks := round(bars[row] * bar_width)):
                line += "  " + terminal.styled(terminal.glyphs("█") * blocks, "cyan")
            lines.append(line)
    return lines


def answer_lines(terminal: Terminal, queries: Sequence[str], answers: Sequence[str]) -> list[str]:
    if isinstance(terminal, Page):
        return terminal.table(Column("query", queries), [Column("answer", answers)]) if queries else []
    width = max(map(width_of, queries), default=0)
    return [
        (left(query, width) + GAP if width + len(GAP) + len(answer) <= terminal.width else f"{query}\n{GAP}")
        + terminal.styled(answer, "bold")
        for query, answer in zip(queries, answers, strict=True)
    ]


def span(columns: Sequence[Column], gap: str) -> int:
    return sum(len(gap) + column.width for column in columns)


def column_groups(columns: Sequence[Column], gap: str, room: int) -> Iterator[list[Column]]:
    group: list[Column] = []
    used = 0
    for column in columns:
        needed = len(gap) + column.width
        if group and used + needed > room:
            yield group
            group, used = [], 0
        group.append(column)
        used += needed
    yield group
