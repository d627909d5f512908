"""The streams: everything said on stderr, and stdout as CSV needs it."""

import io
import sys
from collections.abc import Iterable

from bayescli.model.errors import InputError
from bayescli.render.messages import error_lines, labelled
from bayescli.render.terminal import Style, Terminal

PAGES = ("table", "markdown", "latex")  # the formats that people read


def page(output: str) -> Terminal:
    return Terminal(sys.stdout)


def csv_output() -> Terminal:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # CSV has no escapes to keep a label by
    return Terminal(sys.stdout)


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
