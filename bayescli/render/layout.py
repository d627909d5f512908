"""Columns of numbers beside a column of labels, fitted to the terminal without ever cutting a number."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bayescli.render.terminal import Terminal, width_of

GAP = "   "
_LONGEST_BAR = 20
_SHORTEST_BAR = 5


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    short_heading: str = ""

    @property
    def width(self) -> int:
        return max(width_of(self.heading), *map(len, self.cells))


def right(text: str, width: int) -> str:
    return " " * (width - width_of(text)) + text


def left(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def lay_out(
    terminal: Terminal, labels: Column, columns: Sequence[Column], bars: Sequence[float] = (), indent: str = "  "
) -> list[str]:
    """Gives up, in this order: the bars, long headings, wide gaps, labels beside their numbers, and being one table."""
    room = terminal.width - len(indent)
    label_width = max(map(width_of, [labels.heading, *labels.cells]))
    gap = GAP
    if label_width + _span(columns, gap) > room:
        columns = [column._replace(heading=column.short_heading or column.heading) for column in columns]
    if label_width + _span(columns, gap) > room:
        gap = "  "
    if label_width + _span(columns, gap) > room:
        # A label too long for the room that the numbers leave goes on a line of its own.
        label_width = min(label_width, max(room - _span(columns, gap), room // 3))
    lines: list[str] = []
    for group in _groups(columns, gap, room - label_width):
        bar_width = min(_LONGEST_BAR, room - label_width - _span(group, gap) - 2) if group[-1] is columns[-1] else 0
        widths = [column.width for column in group]
        heading = "".join(gap + right(column.heading, width) for column, width in zip(group, widths, strict=True))
        title = labels.heading if width_of(labels.heading) <= label_width else ""
        lines += [""] * bool(lines) + [indent + terminal.styled(left(title, label_width) + heading, "dim")]
        for row, label in enumerate(labels.cells):
            numbers = "".join(gap + column.cells[row].rjust(width) for column, width in zip(group, widths, strict=True))
            if not label and not numbers.strip():
                continue
            if width_of(label) > label_width:
                lines.append(indent + label)
                label = ""
            line = (indent + left(label, label_width) + numbers).rstrip()
            if row < len(bars) and bar_width >= _SHORTEST_BAR and (blocks := round(bars[row] * bar_width)):
                line += "  " + terminal.styled(terminal.glyphs("█") * blocks, "cyan")
            lines.append(line)
    return lines


def _span(columns: Sequence[Column], gap: str) -> int:
    return sum(len(gap) + column.width for column in columns)


def _groups(columns: Sequence[Column], gap: str, room: int) -> Iterator[list[Column]]:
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
