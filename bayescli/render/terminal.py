"""A text stream, with its width, its colours and the characters that it can show."""

import os
import re
import sys
import threading
import time
from collections.abc import Iterable
from typing import ClassVar, Literal, TextIO

from rich.cells import cell_len, chop_cells

Style = Literal["title", "bold", "dim", "red", "green", "yellow", "cyan"]

_CODES: dict[Style, str] = {
    "title": "1",
    "bold": "1",
    "dim": "2",
    "red": "1;31",
    "green": "32",
    "yellow": "33",
    "cyan": "36",
}
_WIDTH_OF_A_FILE = 100
_GLYPHS = {
    "×": "x",
    "±": "+-",
    "◀": "<",
    "█": "#",
    "…": "...",
    "├": "|",
    "└": "`",
    "─": "-",
    "│": "|",
    **dict(zip("▁▂▃▄▅▆▇", "_.:-=+*", strict=True)),
}
# Controls could move the cursor or recolour the screen, and direction overrides could reorder the numbers.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """A user's text on one line, with anything that could act as a command spelt out."""
    return text if text.isprintable() else _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


class Terminal:
    # Standard output and standard error share one screen, where a status line must make way for all else.
    last_shown: ClassVar[float] = 0.0
    _screen: ClassVar[threading.Lock] = threading.Lock()
    _status: ClassVar[tuple[TextIO, int] | None] = None  # where it stands, and its width

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._encoding = stream.encoding or "utf-8"
        self.is_unicode = self._encoding.lower().replace("-", "").startswith("utf")
        self._is_interactive = is_interactive = stream.isatty()
        is_wanted = is_interactive and os.environ.get("TERM") != "dumb" and _understands_colour()
        self._has_colour = not os.environ.get("NO_COLOR") and (is_wanted or bool(os.environ.get("FORCE_COLOR")))
        columns = os.environ.get("COLUMNS", "")
        measured = os.get_terminal_size(stream.fileno()).columns if is_interactive else 0
        self.width = (int(columns) if columns.isdecimal() else 0) or measured or _WIDTH_OF_A_FILE
        self._wraps_prose = is_interactive or columns.isdecimal()

    def text(self, text: str) -> str:
        """A user's text as it will be printed, so that its width can be measured."""
        text = visible(text)
        if self.is_unicode or text.isascii():
            return text
        return text.encode(self._encoding, "backslashreplace").decode(self._encoding)

    def glyphs(self, text: str) -> str:
        """Our own text, in plain ASCII unless the stream is Unicode."""
        return text if self.is_unicode else "".join(_GLYPHS.get(character, character) for character in text)

    def figure(self, text: str) -> str:
        """A number within a sentence."""
        return text

    def nested(self, stem: str, text: str) -> str:
        """A label behind the branches of a tree."""
        return stem + text

    def styled(self, text: str, style: Style) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._has_colour and text else text

    def wrapped(self, text: str, indent: str = "", first_indent: str | None = None) -> list[str]:
        """Prose, broken between words. A word is never cut, since it may be a number or a path."""
        lines = [indent if first_indent is None else first_indent]
        if not self._wraps_prose:
            return [lines[0] + self.text(text)]
        is_fresh = True
        for word in self.text(text).split(" "):
            if not is_fresh and width_of(lines[-1]) + 1 + width_of(word) > self.width:
                lines.append(indent + word)
            else:
                lines[-1] += word if is_fresh else f" {word}"
            is_fresh = False
        return lines

    def shortened(self, text: str, width: int) -> str:
        if width_of(text) <= width:
            return text
        ellipsis = self.glyphs("…")
        return chop_cells(text, max(2, width - len(ellipsis)))[0] + ellipsis

    def write(self, lines: Iterable[str], end: str = "\n") -> None:
        text = end.join([*lines, ""])
        if not self._is_interactive:
            _put(self._stream, text)
            return
        with Terminal._screen:
            self._erase_status()
            _put(self._stream, text)
            Terminal.last_shown = time.monotonic()

    def show_status(self, text: str) -> None:
        text = self.shortened(self.text(text), self.width - 1)
        with Terminal._screen:
            self._erase_status()
            _put(self._stream, self.styled(text, "dim"))
            Terminal._status = self._stream, width_of(text)

    @staticmethod
    def _erase_status() -> None:
        if Terminal._status:
            (stream, width), Terminal._status = Terminal._status, None
            _put(stream, f"\r{' ' * width}\r")


def _put(stream: TextIO, text: str) -> None:
    stream.write(text)
    stream.flush()


def _understands_colour() -> bool:
    return sys.platform != "win32" or "WT_SESSION" in os.environ or "TERM" in os.environ
