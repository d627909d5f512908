"""The streams: everything said on stderr, and stdout as each format needs it."""

import io
import sys
from collections.abc import Iterable
from typing import TextIO

from bayescli.model.errors import InputError
from bayescli.render.messages import error_lines, labelled
from bayescli.render.terminal import Style, Terminal

PAGES = ("table", "markdown", "latex")  # the formats that people read


def page(output: str) -> Terminal:
    if output == "markdown":
        from bayescli.render.markdown import MarkdownPage

        return MarkdownPage(_utf8_stdout())
    if output == "latex":
        from bayescli.render.latex import LatexPage

        return LatexPage(_utf8_stdout())
    return Terminal(sys.stdout)


def csv_output() -> Terminal:
    return Terminal(sys.stdout if sys.stdout.isatty() else _utf8_stdout())


def _utf8_stdout() -> TextIO:
    """For files that other programs read, which have no escapes to keep a label by."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    return sys.stdout


def tell(message: str | InputError) -> None:
    if isinstance(message, InputError):
        terminal = Terminal(sys.stderr)
        terminal.write(error_lines(terminal, message))
    else:
        say("note", "cyan", [message])


def warn(warnings: Iterable[str]) -> None:
    say("warning", "yellow", warnings)


def say(label: str, style: Style, messages: Iterable[str]) -> None:
    for message in messages:
        terminal = Terminal(sys.stderr)
        terminal.write(labelled(terminal, label, style, message))
