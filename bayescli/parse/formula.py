"""Formula text to a syntax tree."""

import re
from collections.abc import Callable
from typing import NamedTuple

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.formula import COMPARISONS, Chain, Formula, Name, Number, Prefix
from bayescli.parse.literals import DECIMAL, read_literal

_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>{DECIMAL}(?:\s*%)?)(?!\w)|(?P<word>\w+)|(?P<quoted>"[^"]*"|'[^']*')|(?P<name>`[^`]*`)"""
    r"|(?P<symbol>\*\*|[<>=!]=|\S))"
)
_KEYWORDS = {"and", "or", "not", "next"}
_SPELLINGS = {"**": "^", "=": "==", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="}
_LONGEST_LABEL_IN_TOKENS = 24
# From the loosest binding to the tightest: infix operators, and the prefixes that their operands may have.
_LEVELS: tuple[tuple[set[str], set[str]], ...] = (
    ({"|"}, set()),
    ({"or"}, set()),
    ({"and"}, {"not", "next"}),
    (set(COMPARISONS), set()),
    ({"+", "-"}, set()),
    ({"*", "/"}, {"-", "+"}),
)


class _Token(NamedTuple):
    text: str
    symbol: str = ""
    operand: Formula | None = None


def parse_formula(text: str, place: Place, is_label: Callable[[str], bool] | None = None) -> Formula:
    """`is_label` lets declared labels of several words, or with symbols in them, stand without quotes."""
    if len(text) > limits.FORMULA_CHARACTERS:
        cause = f"this goes past the limit of {limits.FORMULA_CHARACTERS:,} characters in a formula"
        raise InputError(cause, place, "split it into several")
    return _Parser(text, place, _tokens(text, place, is_label)).whole()


def _tokens(text: str, place: Place, is_label: Callable[[str], bool] | None) -> list[_Token]:
    pieces = list(_TOKEN.finditer(text.rstrip()))
    tokens = []
    at = 0
    while at < len(pieces):
        for last in range(min(at + _LONGEST_LABEL_IN_TOKENS, len(pieces)) - 1, at, -1) if is_label else ():
            phrase = text[pieces[at].start() : pieces[last].end()].strip()
            if is_label and is_label(phrase):
                tokens.append(_Token(phrase, operand=Name(phrase)))
                at = last
                break
        else:
            tokens.append(_token(pieces[at].lastgroup, pieces[at][0].strip(), place))
        at += 1
    return [*tokens, _Token("", "end")]


def _token(kind: str | None, text: str, place: Place) -> _Token:
    if kind == "number" and (number := read_literal(text, place)):
        return _Token(text, operand=Number(text, number.value))
    if kind in ("quoted", "name"):
        return _Token(text, operand=Name(text[1:-1], is_quoted=kind == "quoted"))
    if kind == "word" and text.lower() not in _KEYWORDS:
        return _Token(text, operand=Name(text))
    return _Token(text, _SPELLINGS.get(text, text.lower()))


class _Parser:
    def __init__(self, text: str, place: Place, tokens: list[_Token]) -> None:
        self._text = text
        self._place = place
        self._tokens = tokens
        self._at = 0
        self._depth = 0

    def whole(self) -> Formula:
        formula = self._chain(0)
        self._expect("end", "an operator")
        return formula

    def _take(self, symbols: set[str]) -> str:
        symbol = self._tokens[self._at].symbol
        if symbol not in symbols:
            return ""
        self._at += 1
        return symbol

    def _chain(self, level: int) -> Formula:
        operators, operands = [], [self._operand(level)]
        while operator := self._take(_LEVELS[level][0]):
            operators.append(operator)
            operands.append(self._operand(level))
        return Chain(tuple(operators), tuple(operands)) if operators else operands[0]

    def _operand(self, level: int) -> Formula:
        if prefix := self._take(_LEVELS[level][1]):
            return Prefix(prefix, self._nested(self._operand, level))
        return self._chain(level + 1) if level + 1 < len(_LEVELS) else self._power()

    def _power(self) -> Formula:
        base = self._atom()
        if not self._take({"^"}):
            return base
        return Chain(("^",), (base, self._nested(self._operand, len(_LEVELS) - 1)))

    def _atom(self) -> Formula:
        if self._take({"("}):
            inner = self._nested(self._chain, 1)
            self._expect(")", 'an operator or ")"')
            return inner
        operand = self._tokens[self._at].operand
        if operand is None:
            raise self._unexpected("a number or a name")
        self._at += 1
        if isinstance(operand, Name) and self._tokens[self._at].symbol == "(":
            cause = f"{quoted(operand.text)} is called as a function, and this version has no functions or families"
            raise InputError(cause, self._place, "use numbers, constants and + - * / ^")
        return operand

    def _nested(self, parse: Callable[[int], Formula], level: int) -> Formula:
        self._depth += 1
        if self._depth > limits.FORMULA_DEPTH:
            cause = f"the formula's nesting goes past the limit of {limits.FORMULA_DEPTH} levels"
            raise InputError(cause, self._place, "use fewer brackets")
        formula = parse(level)
        self._depth -= 1
        return formula

    def _expect(self, symbol: str, expected: str) -> None:
        if not self._take({symbol}):
            raise self._unexpected(expected)

    def _unexpected(self, expected: str) -> "FormulaSyntaxError":
        token = self._tokens[self._at]
        found = quoted(token.text) if token.text else "the end"
        return FormulaSyntaxError(f"cannot read {quoted(self._text)}: expected {expected}, found {found}", self._place)


class FormulaSyntaxError(InputError):
    """It has no remedy yet: the caller knows what the text was meant to be."""
