"""Bad input, and where it stood."""

from collections.abc import Sequence
from typing import NamedTuple


class Source(NamedTuple):
    """Text that a user gave. `first_line` is None where there are no lines to count, as in an argument."""

    name: str
    text: str = ""
    first_line: int | None = 1


class Place:
    """A stretch of one line of a source. Lines and columns count from 0."""

    __slots__ = ("column", "length", "line", "source")

    def __init__(self, source: Source, line: int = 0, column: int = 0, length: int = 0) -> None:
        self.source = source
        self.line = line
        self.column = column
        self.length = length

    @property
    def line_number(self) -> int | None:
        first = self.source.first_line
        return None if first is None else first + self.line

    @property
    def line_text(self) -> str:
        lines = self.source.text.splitlines()
        return lines[self.line] if self.line < len(lines) else ""

    def __str__(self) -> str:
        if self.line_number is None:
            return self.source.name
        return f"{self.source.name}:{self.line_number}:{self.column + 1}"


def whole_file(name: str) -> Place:
    return Place(Source(name, first_line=None))


class InputError(Exception):
    """What was found, where, and what to do about it."""

    def __init__(self, cause: str, place: Place | None = None, remedy: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place
        self.remedy = remedy

    def __str__(self) -> str:
        return self.cause if self.place is None else f"{self.place}: {self.cause}"


class UntrustedError(InputError):
    """The input is fine, but no answer could be found to the accuracy that we promise."""


class BeyondQuadratureError(UntrustedError):
    """Too many unknowns or too much data to integrate over. Unless an exact method was asked for, they are sampled."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause, place, "leave out --method, and they are sampled")


class UnconvergedError(UntrustedError):
    """The draws cannot be trusted. A check of them is inconclusive."""


class ImproperError(UntrustedError):
    def __init__(self, reason: str) -> None:
        remedy = "give the parameters proper priors, such as Normal(0, 10) or HalfNormal(5), or give more observations"
        super().__init__(f"the posterior is improper: {reason}", None, remedy)
        self.args = (reason,)


class Stopped(BaseException):
    """By a signal."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


def unexpected(error: Exception, place: Place | None = None) -> InputError:
    # JAX, and a thread that has no room for its stack, raise a RuntimeError.
    if isinstance(error, MemoryError) or str(error).startswith(("RESOURCE_EXHAUSTED", "can't start new thread")):
        return InputError("out of memory", place, "use a smaller problem, or show fewer steps")
    remedy = "this is a fault in bayes: please report it, with the problem file and the command"
    return UntrustedError(f"unexpected {type(error).__name__}: {error}", place, remedy)


def shortened(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
