"""Formula text to a syntax tree."""

import re
from collections.abc import Callable
from typing import NamedTuple

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.formula import COMPARISONS
from bayescli.parse.literals import DECIMAL, read_literal
from bayescli.parse.syntax import Argument, Call, Chain, Conditional, Index, Name, Number, Prefix, Syntax

_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>{DECIMAL}(?:\s*%)?)(?!\w)|(?P<word>\w+)|(?P<quoted>"[^"]*"|'[^']*')|(?P<name>`[^`]*`)"""
    r"|(?P<symbol>\*\*|[<>=!]=|\S))"
)
_KEYWORDS = {"and", "or", "not", "next", "if", "else"}
_SPELLINGS = {"**": "^", "=": "==", "×": "*", "−": "-", "≤": "<=", "≥": ">=", "≠": "!="}
_FOREIGN = {"!": '"not"', "~": '"not"', "&": '"and"', "%": "mod(a, b)", "?": '"a if condition else b"'}
_LONGEST_LABEL_IN_TOKENS = 24
# From the loosest binding to the tightest: infix operators, and the prefixes that their operands may have.
_LEVELS: tuple[tuple[set[str], set[str]], ...] = (
    ({"or"}, set()),
    ({"and"}, {"not", "next"}),
    (set(COMPARISONS), set()),
    ({"+", "-"}, set()),
    ({"*", "/"}, {"-", "+"}),
)

IsLabel = Callable[[str], bool] | None  # lets declared labels of several words stand without quotes


class FormulaSyntaxError(InputError):
    """It may have no remedy yet: the caller knows what the text was meant to be."""


class _Token(NamedTuple):
    start: int
    text: str
    symbol: str = ""
    operand: Syntax | None = None


def parse_formula(text: str, place: Place, is_label: IsLabel = None) -> Syntax:
    parser = _Parser(text, place, is_label)
    syntax = parser.expression()
    parser.expect("end", "an operator")
    return syntax


def parse_question(text: str, place: Place, is_label: IsLabel) -> tuple[list[Argument], Syntax | None]:
    """What stands in a query's brackets: its arguments, and what follows a bar."""
    parser = _Parser(text, place, is_label)
    arguments, given = [Argument("", text, parser.expression())], None
    while separator := parser.take({","} if given else {",", "|"}):
        if separator == ",":
            arguments.append(parser.argument())
        else:
            given = parser.expression()
    parser.expect("end", "an operator")
    return arguments, given


def _tokens(text: str, place: Place, is_label: IsLabel) -> list[_Token]:
    pieces = list(_TOKEN.finditer(text.rstrip()))
    tokens = []
    at = 0
    while at < len(pieces):
        start = pieces[at].start()
        for last in range(min(at + _LONGEST_LABEL_IN_TOKENS, len(pieces)) - 1, at, -1) if is_label else ():
            phrase = text[start : pieces[last].end()].strip()
            if is_label and is_label(phrase):
                tokens.append(_Token(start, phrase, operand=Name(phrase)))
                at = last
                break
        else:
            tokens.append(_token(start, pieces[at].lastgroup, pieces[at][0].strip(), place))
        at += 1
    return [*tokens, _Token(len(text), "", "end")]


def _token(start: int, kind: str | None, text: str, place: Place) -> _Token:
    if kind == "number" and (number := read_literal(text, place)):
        return _Token(start, text, operand=Number(text, number.value))
    if kind in ("quoted", "name"):
        return _Token(start, text, operand=Name(text[1:-1], is_quoted=kind == "quoted"))
    if kind == "word" and text.lower() not in _KEYWORDS:
        return _Token(start, text, operand=Name(text))
    return _Token(start, text, _SPELLINGS.get(text, text.lower()))


class _Parser:
    def __init__(self, text: str, place: Place, is_label: IsLabel) -> None:
        if len(text) > limits.FORMULA_CHARACTERS:
            cause = f"this goes past the limit of {limits.FORMULA_CHARACTERS:,} characters in a formula"
            raise InputError(cause, place, "split it up with `define`")
        self._text = text
        self._place = place
        self._tokens = _tokens(text, place, is_label)
        self._at = 0
        self._depth = 0

    def take(self, symbols: set[str]) -> str:
        symbol = self._tokens[self._at].symbol
        if symbol not in symbols:
            return ""
        self._at += 1
        return symbol

    def expect(self, symbol: str, expected: str) -> None:
        if not self.take({symbol}):
            raise self._unexpected(expected)

    def expression(self, _: int = 0) -> Syntax:
        then = self._chain(0)
        if not self.take({"if"}):
            return then
        test = self._chain(0)
        self.expect("else", '"else"')
        return Conditional(test, then, self._nested(self.expression))

    def argument(self) -> Argument:
        keyword, equals = self._tokens[self._at], self._tokens[min(self._at + 1, len(self._tokens) - 1)]
        if isinstance(keyword.operand, Name) and equals.text == "=":
            self._at += 2
            return Argument(keyword.operand.text, *self._text_or_formula({",", ")", "|", "end"}))
        value = self._nested(self.expression)
        return Argument("", self._text[keyword.start : self._tokens[self._at].start].strip(), value)

    def _text_or_formula(self, closers: set[str]) -> tuple[str, Syntax | None]:
        first = end = self._at
        depth = 0
        while (symbol := self._tokens[end].symbol) != "end" and (depth or symbol not in closers):
            depth += (symbol in ("(", "[")) - (symbol in (")", "]"))
            end += 1
        depth_before, syntax = self._depth, None
        try:
            syntax = self._nested(self.expression)
        except FormulaSyntaxError:
            self._depth = depth_before
        is_formula, self._at = self._at == end, end
        return self._text[self._tokens[first].start : self._tokens[end].start].strip(), syntax if is_formula else None

    def _chain(self, level: int) -> Syntax:
        operators, operands = [], [self._operand(level)]
        while operator := self.take(_LEVELS[level][0]):
            operators.append(operator)
            operands.append(self._operand(level))
        return Chain(tuple(operators), tuple(operands)) if operators else operands[0]

    def _operand(self, level: int) -> Syntax:
        if prefix := self.take(_LEVELS[level][1]):
            return Prefix(prefix, self._nested(self._operand, level))
        if level + 1 < len(_LEVELS):
            return self._chain(level + 1)
        base = self._atom()
        return Chain(("^",), (base, self._nested(self._operand, level))) if self.take({"^"}) else base

    def _atom(self) -> Syntax:
        if self.take({"("}):
            inner = self._nested(self.expression)
            self.expect(")", 'an operator or ")"')
            return inner
        operand = self._tokens[self._at].operand
        if operand is None:
            raise self._unexpected("a number or a name")
        self._at += 1
        if isinstance(operand, Name) and self.take({"["}):
            index = Index(operand.text, *self._text_or_formula({"]"}))
            self.expect("]", '"]"')
            return index
        if not (isinstance(operand, Name) and self.take({"("})):
            return operand
        arguments = [] if self._tokens[self._at].symbol == ")" else [self.argument()]
        while self.take({","}):
            arguments.append(self.argument())
        self.expect(")", 'a comma or ")"')
        return Call(operand.text, tuple(arguments))

    def _nested(self, parse: Callable[[int], Syntax], level: int = 0) -> Syntax:
        self._depth += 1
        if self._depth > limits.FORMULA_DEPTH:
            cause = f"the formula's nesting goes past the limit of {limits.FORMULA_DEPTH} levels"
            raise InputError(cause, self._place, "use fewer brackets")
        syntax = parse(level)
        self._depth -= 1
        return syntax

    def _unexpected(self, expected: str) -> FormulaSyntaxError:
        token = self._tokens[self._at]
        found = quoted(token.text) if token.text else "the end"
        remedy = f"write {_FOREIGN[token.text]} instead" if token.text in _FOREIGN else ""
        if re.search(r"(?<![\w.])\d[\d.]*(?:\s*\(|(?![eE][-+]?\d)[a-zA-Z])|[\w)]\s+\(|\)\(", self._text):
            remedy = remedy or "multiplication needs its star, as in 2 * x"
        if "=>" in self._text or "=<" in self._text or "||" in self._text:
            remedy = 'write >=, <= and "or"'
        elif self._text.startswith("~") and "(" in self._text:
            remedy = 'leave out the "~"'
        elif token.text == "." or "__" in self._text:
            remedy = "a formula has arithmetic and functions such as exp(x), and never runs Python"
        cause = f"cannot read {quoted(self._text)}: expected {expected}, found {found}"
        return FormulaSyntaxError(cause, self._place, remedy)
