"""The syntax tree of a formula. It is only ever walked, never handed to Python to run."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class Number(NamedTuple):
    text: str
    value: Fraction


class Name(NamedTuple):
    """A constant, a variable or a label. In quotes it can only be a label."""

    text: str
    is_quoted: bool = False


class Prefix(NamedTuple):
    operator: str
    operand: "Formula"


class Chain(NamedTuple):
    """Operands joined by operators of one precedence. It is flat, so a long sum is not a deep tree."""

    operators: tuple[str, ...]
    operands: tuple["Formula", ...]


Formula = Number | Name | Prefix | Chain
