"""A number wherever one can stand: a literal, a constant, or arithmetic on them."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.formula import Chain, Formula, Name, Number, Prefix
from bayescli.model.labels import Labels
from bayescli.model.problem import Quantity
from bayescli.parse.formula import FormulaSyntaxError, parse_formula
from bayescli.parse.literals import plain_digits, read_literal
from bayescli.parse.nodes import Node, Scalar, as_pairs, as_scalar, described, is_empty

Constants = Mapping[str, Quantity]

_HOW_TO_WRITE = "write a number like 0.75, 3/4, 75% or 1e-3, odds like 1:3, or the name of a constant"
_HOW_TO_COUNT = "say how many times it was observed, with a whole number"
_MOST_BITS = limits.NUMBER_DIGITS * math.log2(10)
_ARITHMETIC: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}


def read_constants(node: Node | None, overrides: Mapping[str, Scalar]) -> Constants:
    """Each constant may use those above it. An override takes a constant's place before later ones are worked out."""
    constants: dict[str, Quantity] = {}
    if node is None or is_empty(node):
        return constants
    for name, value in as_pairs(node, "a name and a number for each constant", "constants: {prevalence: 1%}"):
        if is_empty(name) or read_literal(name.text, name):
            raise InputError(f"a constant cannot be named {described(name)}", name, "start its name with a letter")
        number = read_number(value, constants)
        constants[name.text] = read_number(overrides[name.text], constants) if name.text in overrides else number
    return constants


def read_number(node: Node, constants: Constants) -> Quantity:
    text = as_scalar(node, "a number", _HOW_TO_WRITE).text
    if known := read_literal(text, node) or constants.get(text):
        return known
    if not text.strip():
        raise InputError("a number is missing here", node, f'{_HOW_TO_WRITE}; "name: value" needs its space')
    try:
        return evaluate(parse_formula(plain_digits(text, node), node), constants, node)
    except FormulaSyntaxError as error:
        error.remedy = _HOW_TO_WRITE
        raise


def read_count(node: Node, constants: Constants) -> int:
    """How many times something was observed."""
    try:
        value, is_share = read_number(node, constants)
    except InputError as error:
        error.remedy = _HOW_TO_COUNT if error.remedy.startswith(_HOW_TO_WRITE) else error.remedy
        raise
    if is_share or value.denominator != 1 or value < 0:
        raise InputError(f"{described(node)} is not a count", node, _HOW_TO_COUNT)
    if value > limits.OBSERVATIONS:
        raise too_many_observations(node)
    return value.numerator


def too_many_observations(place: Place) -> InputError:
    return InputError(f"this goes past the limit of {limits.OBSERVATIONS:,} observations", place, "check the counts")


def evaluate(formula: Formula, constants: Constants, place: Place) -> Quantity:
    match formula:
        case Number(text, value):
            return Quantity(value, is_share=text.endswith("%"))
        case Name(text):
            return _constant(text, constants, place)
        case Prefix("-" | "+" as sign, operand):
            value, is_share = evaluate(operand, constants, place)
            return Quantity(-value if sign == "-" else value, is_share)
        case Chain(operators, operands) if operators[0] in _ARITHMETIC:
            value, is_share = evaluate(operands[0], constants, place)
            for symbol, operand in zip(operators, operands[1:], strict=True):
                other = evaluate(operand, constants, place)
                value, is_share = _apply(symbol, value, other.value, place), is_share or other.is_share
            return Quantity(value, is_share and value <= 1)  # 30% of 200 is a count again
    raise InputError("expected a number, found a condition", place, _HOW_TO_WRITE)


def _constant(name: str, constants: Constants, place: Place) -> Quantity:
    names = Labels(constants)
    position = names.find(name)
    if position is None:
        nearest = names.nearest(name) or Labels(["rest"]).nearest(name)
        remedy = f"did you mean {quoted(nearest)}?" if nearest and nearest != name else _HOW_TO_WRITE
        raise InputError(f"{quoted(name)} is neither a number nor a constant declared before it", place, remedy)
    return constants[names.names[position]]


def _apply(symbol: str, left: Fraction, right: Fraction, place: Place) -> Fraction:
    too_long = f"the result goes past the limit of {limits.NUMBER_DIGITS:,} digits in a number"
    if symbol == "^":
        if right.denominator != 1:
            raise InputError("this version takes only whole powers", place, "write the result as a decimal")
        if (_bits(left) - 1) * abs(right) > _MOST_BITS:
            raise InputError(too_long, place, "use a smaller power, or a log_likelihood")
    try:
        result = _ARITHMETIC[symbol](left, right)
    except ZeroDivisionError:
        raise InputError("this divides by zero", place, "check the constants that it uses") from None
    if _bits(result) > _MOST_BITS:
        raise InputError(too_long, place, "use shorter numbers")
    return result


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
