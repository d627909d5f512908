"""A line for each step. The columns are fixed at the start, since a stream's later steps are not known yet."""

from collections.abc import Iterable, Sequence

from bayescli.answers.overview import MOST_LISTED
from bayescli.answers.report import Heading, Steps
from bayescli.parse.vocabulary import Vocabulary
from bayescli.render.belief_columns import belief_columns
from bayescli.render.layout import Column, Page, left, right
from bayescli.render.numbers import DEFAULT_DIGITS
from bayescli.render.terminal import Terminal, width_of

_GAP = "  "
_LEAST_TEXT_WIDTH = 11
_MOST_TEXT_WIDTH = 30


class StepLines:
    def __init__(self, terminal: Terminal, heading: Heading, digits: int | None) -> None:
        self._terminal = terminal
        self._heading = heading
        self._digits = digits
        self._most = MOST_LISTED
        self._count_width = self._text_width = 0
        self._widths: dict[str, int] = {}
        self._unknowns = -1

    def lines(self, steps: Steps) -> list[str]:
        columns, has_heading = self._columns(steps), False
        if len(steps.beliefs.each) != self._unknowns:  # at the start, or when a new group has turned up
            before, self._unknowns = list(self._widths), len(steps.beliefs.each)
            columns = self._choose(steps, columns)
            has_heading = list(self._widths) != before or not before
        columns = columns[: len(self._widths)]
        if not isinstance(page := self._terminal, Page):
            return ([self._heading_line(columns)] if has_heading else []) + self._padded(steps, columns)
        seen = Column("seen", list(map(str, steps.observations.tolist())))
        columns = [seen, Column("observation", list(map(page.text, steps.texts))), *columns]
        return ([page.head(columns, self._text_width)] if has_heading else []) + page.rows(columns)

    def _heading_line(self, columns: Sequence[Column]) -> str:
        text = left(self._terminal.shortened("observation", self._text_width), self._text_width)
        headings = [right(column.heading, width) for column, width in zip(columns, self._widths.values(), strict=False)]
        return self._terminal.styled(_GAP.join([right("seen", self._count_width), text, *headings]), "dim")

    def _padded(self, steps: Steps, columns: Sequence[Column]) -> list[str]:
        terminal = self._terminal
        texts = {
            text: left(terminal.shortened(terminal.text(text), self._text_width), self._text_width)
            for text in set(steps.texts)
        }
        cells: list[Iterable[str]] = [map(f"{{:{self._count_width}}}".format, steps.observations.tolist())]
        cells.append(map(texts.__getitem__, steps.texts))
        cells += [_aligned(column.cells, width) for column, width in zip(columns, self._widths.values(), strict=False)]
        return list(map(_GAP.join, zip(*cells, strict=True)))

    def _columns(self, steps: Steps) -> list[Column]:
        return belief_columns(self._terminal, self._heading, steps.beliefs, self._digits, self._most)

    def _choose(self, steps: Steps, columns: list[Column]) -> list[Column]:
        terminal = self._terminal
        self._count_width = max(6, len(str(steps.observations[-1])))
        room = terminal.width - self._count_width - len(_GAP)
        least = (self._digits or DEFAULT_DIGITS) + 5  # as in 1.23e-100

        def width(column: Column) -> int:
            return max(least, column._replace(cells=[*column.cells[:100], column.cells[-1]]).width)

        if (
            steps.beliefs.table is not None
            and _LEAST_TEXT_WIDTH + sum(width(one) + len(_GAP) for one in columns) > room
        ):
            self._most = 1
            columns = self._columns(steps)
        words = Vocabulary(self._heading.problem.model.variables).words.names
        longest = max(width_of(terminal.text(text)) for text in {*steps.texts[:100], *words[:100]})
        wanted = min(_MOST_TEXT_WIDTH, max(_LEAST_TEXT_WIDTH, longest))
        self._widths = {}
        for at, column in enumerate(columns):
            # What was observed matters more than a summary's lesser parts.
            is_lesser = steps.beliefs.table is None and not column.heading.startswith("mean(")
            reserved = wanted if is_lesser else _LEAST_TEXT_WIDTH
            if at and room - width(column) - len(_GAP) < reserved and column.heading != "posterior":
                break
            self._widths[f"{at} {column.heading}"] = width(column)
            room -= width(column) + len(_GAP)
        self._text_width = max(4, min(room, wanted))
        return columns


def _aligned(cells: Sequence[str], width: int) -> Iterable[str]:
    return map(f"{{:>{width}}}".format, cells) if "".join(cells).isascii() else (right(cell, width) for cell in cells)
