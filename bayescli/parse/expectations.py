"""What an answer should be: from a file's `expect`, or from `--expect`."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from bayescli.model.errors import InputError, Source, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants
from bayescli.model.queries import Bound, Expectation, Query, Wanted
from bayescli.parse.literals import DECIMAL, plain_digits
from bayescli.parse.nodes import Items, Node, Scalar, as_scalar, scalar_at
from bayescli.parse.numbers import read_number
from bayescli.parse.queries import read_query
from bayescli.parse.rows import read_probability
from bayescli.parse.scope import Scope
from bayescli.parse.yaml_reader import read_yaml

_RELATION = r"<=|>=|==|!=|[<>=≤≥≠]"
_SPELLINGS = {None: "==", "=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_EXPECTED = re.compile(rf"\s*({_RELATION})?(.*?)(?:(?:\+/?-|±)(.*))?", re.DOTALL)
_STATEMENT = re.compile(rf"\s*(\w+(?:\s*\(.*\))?)\s*(?::|(?={_RELATION}))(.+)", re.DOTALL)
_DIGITS = re.compile(rf"([-+]?{DECIMAL})\s*(%?)")
_INFINITIES = {"inf": math.inf, ".inf": math.inf, "-inf": -math.inf, "-.inf": -math.inf}
_FORMS = 'write 3/5, 0.6923, 16.1%, 4.41 +- 0.3 or "> 0.95"'


def read_statement(node: Scalar, scope: Scope) -> Expectation:
    """A query and its expected value in one piece of text."""
    found = _STATEMENT.fullmatch(node.text)
    if found is None or re.search(rf"\)\s*(?:{_RELATION}).*\b(?:P|odds|mean)\(", node.text):
        cause = f"{quoted(node.text)} is not one query, a comparison and a number"
        raise InputError(cause, node, "write it like --expect 'P(broken) < 0.05', and repeat --expect for each bound")
    value: Node = scalar_at(node, found[2].strip())
    if listing := re.fullmatch(r"=*\s*(\[.*)", found[2].strip()):
        value = read_yaml(Source(node.source.name, listing[1], None)) or value
    return read_expectation(read_query(scalar_at(node, found[1]), scope), value, scope.constants)


def read_expectation(query: Query, node: Node, constants: Constants) -> Expectation:
    depth = {"interval": 1, "hdi": 2}.get(query.kind, 0)
    if depth == 2 and isinstance(node, Items) and all(isinstance(item, Scalar) for item in node.items):
        node = Items(node, [node])  # a region in one piece
    return Expectation(query, _text(node), node, _wanted(query, node, depth, constants))


def _text(node: Node) -> str:
    return f"[{', '.join(map(_text, node.items))}]" if isinstance(node, Items) else as_scalar(node, "a value").text


def _wanted(query: Query, node: Node, depth: int, constants: Constants) -> Wanted:
    if not depth:
        scalar = as_scalar(node, "one value", _FORMS)
        return _label(query.labels, scalar) if query.labels else _bound(query, scalar, constants)
    if not isinstance(node, Items) or (depth == 1 and len(node.items) != 2):
        raise InputError(f"{query.kind} is expected as a low and a high end", node, "write it like [91, 243]")
    return [_wanted(query, item, depth - 1, constants) for item in node.items]


def _label(labels: Labels, node: Scalar) -> Bound:
    found = re.fullmatch(r"\s*(==?|!=)?\s*(.*)", node.text, re.DOTALL)
    relation, text = ("==", node.text) if found is None or labels.matches(node.text) else found.groups("==")
    if (position := labels.find(text)) is None:
        raise InputError(f"{quoted(text)} is not a possible answer", node, labels.advice(text, "answers"))
    return Bound(_SPELLINGS.get(relation, relation), labels.names[position])


def _bound(query: Query, node: Scalar, constants: Constants) -> Bound:
    found = _EXPECTED.fullmatch(plain_digits(node.text, node))
    assert found is not None  # every part of the pattern is optional
    relation, centre, margin = _SPELLINGS.get(found[1], found[1]), found[2].strip(), found[3]
    if centre.lower() in _INFINITIES:
        return Bound(relation, _INFINITIES[centre.lower()])
    if not query.is_probability:
        centre = centre.replace(":", "/")  # 3:2 is a ratio here, not a probability of 3/5
    constants = Constants(constants)  # an irrational expectation does not stand in the way of --exact
    number = scalar_at(node, centre)
    # A forgotten percent sign would make a test that cannot fail.
    value = read_probability(number, constants) if query.is_probability else read_number(number, constants).value
    if margin is None:
        return Bound(relation, value, _half_of_last_digit(centre))
    tolerance = read_number(scalar_at(node, margin.strip()), constants).value
    if tolerance < 0 or relation not in ("==", "!="):
        raise InputError("a tolerance is at least 0, and does not go with a bound", node, _FORMS)
    return Bound(relation, value, tolerance)


def _half_of_last_digit(text: str) -> Fraction | None:
    """Decimals are taken as rounded, to at least two significant digits. Whole numbers and fractions are exact."""
    found = _DIGITS.fullmatch(text)
    if found is None or text.lstrip("+-").isdigit():
        return None
    written = Decimal(found[1])
    last_place = min(int(written.as_tuple().exponent), written.adjusted() - 1) - (2 if found[2] else 0)
    return Fraction(10**last_place, 2) if last_place >= 0 else Fraction(1, 2 * 10**-last_place)
