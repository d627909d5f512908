"""What Markdown and LaTeX share: the lines of a report, sorted into prose, numbers and tables.

Text stays plain until it is written, and is escaped then, so a report cannot forget to escape, or do it twice.
"""

import os
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, TextIO

from bayescli.render.layout import Column, Page
from bayescli.render.numbers import Figure
from bayescli.render.terminal import Style, visible

# Marks inside a line, which no label can forge: `visible` leaves it no control character. A figure's mark has to pass
# through `visible` with its sentence, so it is random instead.
_FIGURE_MARK = os.urandom(8).hex() + "\ufdd0"
_STYLED = re.compile("\x01([a-z]+)\x02([^\x01]*)\x03")
_STEM_END = "\x04"
_DECIMAL = re.compile(r"[0-9]+(?:[.,][0-9]+)*|")
_FIGURE = re.compile(r"(?=.*(?:[0-9]|inf))(?:[-+0-9.,/<>\[\]± ]|(?<=[0-9])e(?=[-+][0-9])|inf)+")
_IN_MATH = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"\b([0-9]+)/([0-9]+)": r"\\frac{\1}{\2}",
        r"e\+?(-?)0*([0-9]+)": r" \\times 10^{\1\2}",
        r",(?! )": "{,}",
        r"[<>]": r"{\g<0>}",
        "inf": r"\\infty",
        "±": r"\\pm",
    }.items()
]


class Label(str):
    """A user's text, which is not set as a number however much it looks like one."""


class Block(str):
    """Finished markup, which stands apart from what is before it."""


class Row(str):
    """Finished markup, which goes on from what is before it."""


def as_math(figure: str) -> str:
    for pattern, replacement in _IN_MATH:
        figure = pattern.sub(replacement, figure)
    return f"${figure}$"


def unstyled(line: str) -> str:
    return _STYLED.sub(r"\2", line).replace(_FIGURE_MARK, "")


def is_text(column: Column) -> bool:
    return any(isinstance(cell, Label) for cell in column.cells)


class Handout(Page):
    WIDTH: ClassVar[int]

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self.width = self.WIDTH  # the window that it was made in has no say
        self._is_blank = True

    @abstractmethod
    def _escaped(self, text: str) -> str: ...

    @abstractmethod
    def _typeset(self, figure: str) -> str: ...

    @abstractmethod
    def _bold(self, markup: str) -> str: ...

    @abstractmethod
    def _stem(self, stem: str) -> str: ...

    @abstractmethod
    def _paragraph(self, markup: str, style: str) -> str:
        """`style` is that of the whole line, if it has one."""

    @abstractmethod
    def _row(self, cells: Iterable[str]) -> str: ...

    def text(self, text: str) -> str:
        return text if isinstance(text, Figure) else Label(super().text(text))

    def figure(self, text: str) -> str:
        return _FIGURE_MARK + text + _FIGURE_MARK if _FIGURE.fullmatch(text) else text

    def nested(self, stem: str, text: str) -> str:
        return stem + _STEM_END + text

    def styled(self, text: str, style: Style) -> str:
        words = text if isinstance(text, Label) else text.lstrip(" ")
        indent = text[: len(text) - len(words)]  # a drawing needs it, and prose drops it
        words = words if isinstance(text, Label) else self.figure(unstyled(words))
        return indent + (words and f"\x01{style}\x02{words}\x03")

    def wrapped(self, text: str, indent: str = "", first_indent: str | None = None) -> list[str]:
        return [Label((indent if first_indent is None else first_indent).lstrip() + self.text(text))]

    def shortened(self, text: str, width: int) -> str:
        return text

    def rows(self, columns: Sequence[Column]) -> list[str]:
        cells = zip(*(map(self._cell, column.cells) for column in columns), strict=True)
        return [Row(self._row(row)) for row in cells if any(row)]

    def write(self, lines: Iterable[str], end: str = "\n") -> None:
        super().write(self._markup(lines), end)

    def _markup(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if isinstance(line, Row):
                yield line
                continue
            for block in [line] if isinstance(line, Block) else map(self._prose, filter(str.strip, line.split("\n"))):
                yield block if self._is_blank else f"\n{block}"
                self._is_blank = False

    def _prose(self, line: str) -> str:
        whole = _STYLED.fullmatch(line := line.strip(" "))
        return self._paragraph(self._inline(whole[2]), whole[1]) if whole else self._paragraph(self._inline(line), "")

    def _cell(self, text: str) -> str:
        if _DECIMAL.fullmatch(text):
            return text
        if not isinstance(text, Label) and _FIGURE.fullmatch(text):
            return self._typeset(text)
        stem, is_nested, text = text.rpartition(_STEM_END)
        return self._stem(stem) + self._inline(text) if is_nested else self._inline(text)

    def _inline(self, line: str) -> str:
        if line.isprintable():
            return self._escaped(line)
        plain, *rest = _STYLED.split(line)
        parts = [self._words(plain)]
        for style, text, plain in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            parts += [self._bold(self._words(text)) if style == "bold" else self._words(text), self._words(plain)]
        return "".join(parts)

    def _words(self, text: str) -> str:
        parts = enumerate(text.split(_FIGURE_MARK))
        return "".join(self._typeset(part) if at % 2 else self._escaped(visible(part)) for at, part in parts)
