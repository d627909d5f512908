"""A number wherever one can stand: a literal, a constant, or a formula of them."""

import re
from collections.abc import Mapping

from bayescli.model import limits
from bayescli.model.errors import InputError, Place
from bayescli.model.problem import Constants, Quantity
from bayescli.parse.folding import constant_value
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Node, Scalar, as_pairs, as_scalar, described, is_empty
from bayescli.parse.resolver import HOW_TO_WRITE, Resolver, read_syntax
from bayescli.parse.scope import Scope

_HOW_TO_COUNT = "say how many times it was observed, with a whole number and no separators"


def read_constants(node: Node | None, overrides: Mapping[str, Scalar]) -> Constants:
    """Each constant may use those above it. An override takes a constant's place before later ones are worked out."""
    constants = Constants()
    if node is None:
        return constants
    for name, value in as_pairs(node, "a name and a number for each constant", "constants: {prevalence: 1%}"):
        number = read_number(value, constants)
        constants[checked_name(name)] = (
            read_number(overrides[name.text], constants) if name.text in overrides else number
        )
    return constants


def checked_name(name: Scalar) -> str:
    if is_empty(name) or read_literal(name.text, name):
        raise InputError(f"{described(name)} cannot be a name", name, "start a name with a letter")
    return name.text


def read_number(node: Node, constants: Constants) -> Quantity:
    scalar = as_scalar(node, "a number", HOW_TO_WRITE)
    if known := read_literal(scalar.text, node) or constants.get(scalar.text):
        return known
    if is_empty(scalar):
        raise InputError("a number is missing here", node, f'{HOW_TO_WRITE}; "name: value" needs its space')
    scope = Scope(constants)
    resolver = Resolver(scope, scalar, "constant")
    value, is_rounded = constant_value(resolver.number(read_syntax(scalar, scope)), node)
    if is_rounded:
        constants.rounded = constants.rounded or node
    return Quantity(value, resolver.mentions_share and value <= 1)  # 30% of 200 is a count again


def read_count(node: Node, constants: Constants) -> int:
    """How many times something was observed."""
    try:
        value, is_share = read_number(node, constants)
    except InputError as error:
        error.remedy = _HOW_TO_COUNT if error.remedy.startswith(HOW_TO_WRITE) else error.remedy
        raise
    could_be_thousands = isinstance(node, Scalar) and re.fullmatch(r"[1-9]\d{0,2}\.000", node.text)
    if is_share or value.denominator != 1 or value < 0 or could_be_thousands:
        raise InputError(f"{described(node)} is not a count", node, _HOW_TO_COUNT)
    if value > limits.OBSERVATIONS:
        raise too_many_observations(node)
    return value.numerator


def too_many_observations(place: Place | None) -> InputError:
    return InputError(f"this goes past the limit of {limits.OBSERVATIONS:,} observations", place, "check the counts")
