"""Errors, warnings and failed expectations. An error reads like a compiler's."""

from bayescli.answers.expectations import Verdict
from bayescli.model.errors import InputError, Place
from bayescli.model.rough import error_of
from bayescli.model.weights import Weights
from bayescli.render.numbers import answers_for_people, for_people, for_programs
from bayescli.render.terminal import Style, Terminal, width_of

_CONTEXT = 30  # characters kept before the fault in a long line


def labelled(terminal: Terminal, label: str, style: Style, text: str) -> list[str]:
    first, *rest = terminal.wrapped(text, "  ", f"{label}: ")
    return [terminal.styled(f"{label}:", style) + first[len(label) + 1 :], *rest]


def error_lines(terminal: Terminal, error: InputError) -> list[str]:
    lines = labelled(terminal, "error", "red", str(error))
    if error.place is not None and error.place.line_text.strip():
        lines += _excerpt(terminal, error.place)
    return lines + [line for advice in error.remedy.splitlines() for line in terminal.wrapped(advice, "  ")]


def mismatch(verdict: Verdict) -> str:
    (last,) = [None] if isinstance(verdict.actual, Weights) else verdict.actual.tolist()[-1:]
    actual = (
        _actual(verdict) if not error_of(last) else answers_for_people(verdict.actual, None, "")[-1].replace("±", "+-")
    )
    doubt = "" if verdict.is_decided else ", which draws cannot decide"
    return f"{verdict.query}: expected {verdict.expected}, got {actual}{doubt}"


def _actual(verdict: Verdict) -> str:
    """With every digit, since the mismatch may be in the ninth."""
    (text,) = for_programs(verdict.actual)
    (rounded,) = for_people(verdict.actual, 14, verdict.is_probability)
    return rounded if rounded.startswith(">") or not text else text


def _excerpt(terminal: Terminal, place: Place) -> list[str]:
    gutter = f"  {place.line_number or ''} | ".replace("   |", "  |")
    room = max(20, terminal.width - len(gutter))
    line, column = place.line_text.replace("\t", " "), place.column
    before = terminal.text(line[max(0, column - room) : column])
    if width_of(before) + min(place.length, _CONTEXT) > room or column > room:
        before = "..." + before[-min(_CONTEXT, room // 3) :]
    shown = terminal.shortened(before + terminal.text(line[column : column + room]), room)
    marks = max(
        1, min(width_of(terminal.text(line[column : column + min(place.length, room)])), room - width_of(before))
    )
    underline = " " * width_of(before) + terminal.styled("^" * marks, "red")
    return [terminal.styled(gutter, "dim") + shown, terminal.styled("| ".rjust(len(gutter)), "dim") + underline]
