"""A formula as it was typed, before its names mean anything."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple


class Number(NamedTuple):
    text: str
    value: Fraction


class Name(NamedTuple):
    """Something declared, a field or a label. In quotes it can only be a label."""

    text: str
    is_quoted: bool = False


class Prefix(NamedTuple):
    operator: str
    operand: "Syntax"


class Chain(NamedTuple):
    """Operands joined by operators of one precedence. It is flat, so a long sum is not a deep tree."""

    operators: tuple[str, ...]
    operands: tuple["Syntax", ...]


class Conditional(NamedTuple):
    test: "Syntax"
    then: "Syntax"
    otherwise: "Syntax"


class Argument(NamedTuple):
    keyword: str
    text: str
    value: "Syntax | None"  # None if a keyword's text is no formula, as a date is not


class Call(NamedTuple):
    name: str
    arguments: tuple[Argument, ...]


class Index(NamedTuple):
    name: str
    text: str
    formula: "Syntax | None"  # None if the text is no formula, and so a label


Syntax = Number | Name | Prefix | Chain | Conditional | Call | Index


def walk(syntax: Syntax | None) -> Iterator[Syntax]:
    if syntax is None:
        return
    yield syntax
    parts: tuple[Syntax | None, ...] = ()
    match syntax:
        case Prefix(_, operand):
            parts = (operand,)
        case Chain(_, operands):
            parts = operands
        case Conditional():
            parts = syntax
        case Call(_, arguments):
            parts = tuple(argument.value for argument in arguments)
        case Index(_, _, index):
            parts = (index,)
    for part in parts:
        yield from walk(part)


def is_quoted(syntax: Syntax) -> bool:
    return isinstance(syntax, Name) and syntax.is_quoted
