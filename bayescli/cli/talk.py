"""Everything said on stderr."""

import sys
from collections.abc import Iterable

from bayescli.model.errors import InputError
from bayescli.render.messages import error_lines, labelled
from bayescli.render.terminal import Style, Terminal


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
