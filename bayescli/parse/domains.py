"""`values`: a list, a range or a grid."""

import re
from fractions import Fraction

from bayescli.model import limits
from bayescli.model.axes import Domain, Geometric, Progression, number_text
from bayescli.model.errors import InputError, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants
from bayescli.parse.calls import family_name
from bayescli.parse.extremes import NOT_IN_A_PRIOR, WITH_A_FAMILY
from bayescli.parse.formula import parse_formula
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Items, Node, Scalar, as_scalar, described, refuse_repeats, repeat_error, scalar_at
from bayescli.parse.numbers import read_number
from bayescli.parse.other_names import translation
from bayescli.parse.rows import checked_label
from bayescli.parse.syntax import Call

FORMS = (
    "write a list like [4, 6, 8], a range like 1..100 or 0..1 step 0.1, linspace(0, 1, 101), or a prior like Beta(2, 2)"
)
_RANGE = re.compile(r"(.+?)(?<!\s)\s*+(?<!\.)\.\.(?!\.)\s*+(.+?)(?:(?<!\s)\s++(?:step|by)\s+(.+))?", re.IGNORECASE)
_CALL = re.compile(r"\w+\s*\(.*\)")
_ARITHMETIC = re.compile(r"[\w.\s()]+(?:[-+*/^][\w.\s()]+)*")
_NEARLY_A_NUMBER = re.compile(r"(?=.*[\d.…])[-\d.,;…OolI]+")
_LARGEST = Fraction(10**150)  # its square, in a variance, still fits a float


def read_domain(node: Node, constants: Constants, warnings: list[str]) -> Domain:
    if isinstance(node, Items) and node.items:
        return _listed([as_scalar(item, "a value") for item in node.items], constants, warnings)
    if isinstance(node, Scalar):
        if found := _RANGE.fullmatch(node.text.strip()):
            return _range(node, found, constants, warnings)
        syntax = parse_formula(node.text, node) if _CALL.fullmatch(node.text.strip()) else None
        if isinstance(syntax, Call) and syntax.name.lower() in ("linspace", "geomspace"):
            return _grid(node, syntax, constants)
        if isinstance(syntax, Call) and syntax.name in ("Max", "Min") and not family_name(syntax):
            raise InputError(NOT_IN_A_PRIOR, node, WITH_A_FAMILY)
        if isinstance(syntax, Call) and not family_name(syntax) and (remedy := translation(syntax.name)):
            raise InputError(f"expected values or a family, found {described(node)}", node, remedy)
    raise InputError(f"expected values, found {described(node)}", node, FORMS)


def is_range(node: Node) -> bool:
    return isinstance(node, Scalar) and bool(_RANGE.fullmatch(node.text.strip()))


def range_ends(node: Node) -> list[Scalar]:
    found = _RANGE.fullmatch(node.text.strip()) if isinstance(node, Scalar) else None
    return [scalar_at(node, end) for end in found.groups() if end] if found else []


def read_value(node: Scalar, text: str, constants: Constants) -> Fraction:
    value = read_number(scalar_at(node, text), constants).value
    if value and not 1 / _LARGEST <= abs(value) <= _LARGEST:
        raise InputError(
            f"{quoted(text)} is past the limit of 1e±150 for a value", node, "use its log as the parameter"
        )
    return value


def checked_size(size: Fraction | int, node: Scalar) -> int:
    if size > limits.GRID_CELLS:
        cause = f"{number_text(min(size, _LARGEST))} values go past the limit of {limits.GRID_CELLS:,} cells in a grid"
        raise InputError(cause, node, "use fewer values, further apart")
    return int(size)


def _range(node: Scalar, found: re.Match[str], constants: Constants, warnings: list[str]) -> Domain:
    if "inf" in (text.lower().lstrip("-.") for text in found.groups("")):
        raise InputError("a range needs two finite ends", node, "choose one beyond which nothing matters, like 0..1000")
    first, last, step = (read_value(node, text, constants) for text in found.groups("1"))
    if not step or (last - first) / step < 0:
        raise InputError(
            f"{quoted(node.text)} holds no values", node, "write it from low to high, with a positive step"
        )
    steps, remainder = divmod(last - first, step)
    if remainder and not found[3]:
        raise InputError(
            f"steps of 1 do not lead from {found[1]} to {found[2]}", node, "add a step, as in 0..1 step 0.1"
        )
    if remainder:
        warnings.append(
            f"{node}: steps of {found[3]} miss {found[2]}, so the last value is {number_text(last - remainder)}"
        )
    return Progression(first, step, checked_size(steps + 1, node), "range")


def _grid(node: Scalar, syntax: Call, constants: Constants) -> Domain:
    name, arguments = syntax.name.lower(), syntax.arguments
    example = f"write {name}(first, last, how many), like {name}(1, 100, 101)"
    if (
        len(arguments) != 3
        or any(argument.keyword for argument in arguments[:2])
        or arguments[2].keyword not in ("", "num")
    ):
        raise InputError(f"{name} takes 3 arguments", node, example)
    first, last, size = (read_value(node, argument.text, constants) for argument in arguments)
    if size.denominator != 1 or size < 2 or first == last:
        raise InputError(f"{name} needs two different ends, and a whole number of points from 2 up", node, example)
    if name == "linspace":
        step = (last - first) / (size - 1)
        if abs(step) < max(abs(first), abs(last)) / 10**15:
            raise InputError(
                "these points are too close together for a float to tell apart", node, "subtract an offset"
            )
        return Progression(first, step, checked_size(size, node), "linspace")
    if first * last <= 0:
        raise InputError("geomspace cannot reach or cross 0", node, example)
    return Geometric(first, last, checked_size(size, node))


def _listed(items: list[Scalar], constants: Constants, warnings: list[str]) -> Domain:
    names: list[Scalar] = []
    for item in items:
        if item.is_plain and (is_range(item) or item.text.startswith(("linspace(", "geomspace("))):
            part = read_domain(item, constants, warnings)
            checked_size(50 * (len(names) + part.size), item)  # a list holds each value apart, at fifty times the cost
            names += [scalar_at(item, name) for name in part.labels.names]
        else:
            names.append(item)
    refuse_repeats(names)
    labels = Labels(map(checked_label, names))
    values: dict[Fraction, Scalar] = {}
    for name in names:
        if (value := _listed_number(name, constants)) is None:
            _refuse_mistyped_number(names)
            return Domain(labels)
        if value in values:
            raise repeat_error(name, values[value])
        values[value] = name
    if any(not read_literal(name.text, name) for name in names):
        return Domain(None, list(values))  # shown by value, not by formula
    return Domain(labels, list(values))


def _refuse_mistyped_number(names: list[Scalar]) -> None:
    """One entry that is no number would turn them all into labels."""
    strays = [name for name in names if not read_literal(name.text, name)]
    for name in strays:
        is_run = " " in name.text and all(read_literal(word, name) for word in name.text.split())
        if name.is_plain and (is_run or (len(strays) < len(names) and _NEARLY_A_NUMBER.fullmatch(name.text))):
            remedy = "separate values with commas, or write a range like 0.1..0.9 step 0.1; a label goes in quotes"
            raise InputError(f"{quoted(name.text)} is not a number", name, remedy)


def _listed_number(name: Scalar, constants: Constants) -> Fraction | None:
    is_formula = _ARITHMETIC.fullmatch(name.text) and (
        "(" in name.text or "^" in name.text or any(word in constants for word in re.findall(r"\w+", name.text))
    )
    if read_literal(name.text, name):
        return read_value(name, name.text, constants)
    try:
        return read_value(name, name.text, constants) if is_formula and name.is_plain else None
    except InputError:
        return None  # a label with brackets in it
