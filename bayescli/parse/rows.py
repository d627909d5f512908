"""A row: exclusive alternatives whose probabilities add up to 1."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants
from bayescli.parse.nodes import Node, Pair, Scalar, described, repeat_error
from bayescli.parse.numbers import read_number

_RESCALED_WITHIN = Fraction(1, 100)
_FLOAT_ROUNDING = Fraction(1, 10**12)  # 0.3333333333333333 three times, as a program prints it, is 1


class Shares(NamedTuple):
    chances: list[Fraction]  # in the order of the entries
    total: int | None = None  # what counts were divided by
    rescaled_from: Fraction | None = None


def read_row(
    entries: list[Pair], constants: Constants, owner: str, place: Place, *, is_complete: bool, is_urn: bool = False
) -> Shares:
    """`owner` names the row in messages; `is_complete` says that it names every alternative."""
    rests = [at for at, (_, node) in enumerate(entries) if is_rest(node, constants)]
    if len(rests) > 1:
        raise InputError(f'{owner} use "rest" twice', entries[rests[1]][1], "give all but one of them a number")
    nodes = [node for at, (_, node) in enumerate(entries) if at not in rests]
    numbers = [read_number(node, constants) for node in nodes]
    values = [number.value for number in numbers]
    for node, value in zip(nodes, values, strict=True):
        if value.numerator < 0:
            raise InputError(f"{_stated(node, value)} is negative", node, "a probability or a count is at least 0")

    are_counts = not rests and all(value.denominator == 1 and not is_share for value, is_share in numbers)
    if is_urn and not are_counts:
        remedy = "write how many there are of each, like {red: 3, blue: 2}"
        raise InputError(f"drawing without replacement needs counts, and {owner} are not whole numbers", place, remedy)
    total = _sum(values)
    if len(values) == 1 and not rests and total != 1 and not is_urn:
        remedy = 'add the alternative, like "other: rest"' + _percent_advice(values)
        raise InputError(f"{owner} have one entry, which must be 1, not {_stated(nodes[0], total)}", nodes[0], remedy)
    if are_counts:
        if total == 0:
            raise InputError(f"{owner} are all 0", place, "at least one alternative must be possible")
        return Shares([Fraction(value.numerator, total.numerator) for value in values], total.numerator)
    if rests:
        if total > 1:
            cause = f'{owner} already add up to {decimal_text(total)}, which leaves less than nothing for "rest"'
            raise InputError(cause, place, 'beside "rest", numbers are probabilities' + _percent_advice(values))
        values.insert(rests[0], 1 - total)
        return Shares(values)
    if total == 1:
        return Shares(values)
    miss = abs(total - 1)
    if miss > (_RESCALED_WITHIN if is_complete else _FLOAT_ROUNDING):
        remedy = 'correct them, or write "rest" for what is left over' + _percent_advice(values)
        raise InputError(f"{owner} add up to {decimal_text(total)}, not 1", place, remedy)
    return Shares([value / total for value in values], rescaled_from=total if miss > _FLOAT_ROUNDING else None)


def rescaling_warning(row: Shares, owner: str, place: Place) -> list[str]:
    if row.rescaled_from is None:
        return []
    return [f"{place}: {owner} add up to {decimal_text(row.rescaled_from)}, and were rescaled to 1"]


def read_probability(node: Node, constants: Constants) -> Fraction:
    value = read_number(node, constants).value
    if not 0 <= value <= 1:
        remedy = "a probability lies between 0 and 1" + _percent_advice([value])
        raise InputError(f"{_stated(node, value)} is not a probability", node, remedy)
    return value


def by_hypothesis(
    entries: list[Pair], hypotheses: Labels, what: str, place: Place, plural: str = "hypotheses"
) -> list[Pair]:
    """The entries in the order of the hypotheses, every one of which they must name."""
    found: dict[int, Pair] = {}
    for key, value in entries:
        position = hypotheses.find(key.text)
        if position is None:
            remedy = _layout_advice(key) or hypotheses.advice(key.text, plural)
            raise InputError(
                f"{quoted(key.text)} is not {'a hypothesis' if plural == 'hypotheses' else 'one of the values'}",
                key,
                remedy,
            )
        if position in found:
            raise repeat_error(key, found[position][0])
        found[position] = (key, value)
    if len(found) < len(hypotheses):
        missing = [name for position, name in enumerate(hypotheses.names) if position not in found]
        raise InputError(f"there is no {what} for {listed(missing)}", place, f"give each of the {plural} a {what}")
    return [found[position] for position in range(len(hypotheses))]


def checked_label(name: Scalar) -> str:
    if not name.text.strip():
        raise InputError("a label is missing here", name, "give it a name, or remove the entry")
    return name.text


def decimal_text(value: Fraction) -> str:
    digits = (Decimal(value.numerator) / value.denominator).normalize()
    return f"{digits:f}" if value.denominator == 1 and value < 10**15 else f"{digits:.14g}"


def _sum(values: list[Fraction]) -> Fraction:
    """Over one common denominator, which is several times faster than adding fractions."""
    common = math.lcm(*{value.denominator for value in values})
    return Fraction(sum(value.numerator * (common // value.denominator) for value in values), common)


def is_rest(node: Node, constants: Constants) -> bool:
    return isinstance(node, Scalar) and node.text.lower() == "rest" and node.text not in constants


def _stated(node: Node, value: Fraction) -> str:
    text = decimal_text(value)
    return text if described(node) == quoted(text) else f"{described(node)} ({text})"


def _percent_advice(values: list[Fraction]) -> str:
    large = next((value for value in values if 1 < value <= 100), None)
    return "" if large is None else f"; if {decimal_text(large)} is a percentage, write {decimal_text(large)}%"


def _layout_advice(key: Scalar) -> str:
    if key.text in ("likelihood", "observations", "queries", "expect", "without_replacement"):
        return "it is a key of the file: start it at the left margin"
    return "put a space after the colon" if ":" in key.text and key.is_plain else ""
