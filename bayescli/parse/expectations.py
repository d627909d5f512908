"""What an answer should be: from a file's `expect`, or from `--expect`."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from bayescli.model.errors import InputError, quoted
from bayescli.model.queries import Expectation, Query
from bayescli.parse.literals import DECIMAL, plain_digits
from bayescli.parse.nodes import Node, Scalar, as_scalar, scalar_at
from bayescli.parse.numbers import Constants, read_number
from bayescli.parse.queries import read_query
from bayescli.parse.vocabulary import Vocabulary

_RELATION = r"<=|>=|==|!=|[<>=≤≥≠]"
_SPELLINGS = {None: "==", "=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_EXPECTED = re.compile(rf"\s*({_RELATION})?(.*?)(?:(?:\+/?-|±)(.*))?", re.DOTALL)
_STATEMENT = re.compile(rf"\s*(\w+(?:\s*\(.*\))?)\s*(?::|(?={_RELATION}))(.+)", re.DOTALL)
_DIGITS = re.compile(rf"([-+]?{DECIMAL})\s*(%?)")
_INFINITIES = {"inf": math.inf, ".inf": math.inf, "-inf": -math.inf, "-.inf": -math.inf}
_FORMS = 'write 3/5, 0.6923, 16.1%, 4.41 +- 0.3 or "> 0.95"'


def read_statement(node: Scalar, vocabulary: Vocabulary) -> Expectation:
    """A query and its expected value in one piece of text."""
    found = _STATEMENT.fullmatch(node.text)
    if found is None:
        example = f"P({vocabulary.model.hypotheses.names[0]}) > 0.95"
        cause = f"{quoted(node.text)} is not a query, a comparison and a number"
        raise InputError(cause, node, f"write it in quotes, like --expect '{example}'")
    query = read_query(scalar_at(node, found[1]), vocabulary)
    return read_expectation(query, scalar_at(node, found[2].strip()), vocabulary.model.constants)


def read_expectation(query: Query, node: Node, constants: Constants) -> Expectation:
    text = as_scalar(node, "one number", _FORMS).text
    found = _EXPECTED.fullmatch(plain_digits(text, node))
    assert found is not None  # every part of the pattern is optional
    relation, centre, margin = _SPELLINGS.get(found[1], found[1]), found[2].strip(), found[3]
    if centre.lower() in _INFINITIES:
        return Expectation(query, text, node, relation, _INFINITIES[centre.lower()])
    if query.kind in ("odds", "bayes_factor"):
        centre = centre.replace(":", "/")  # 3:2 is a ratio here, not a probability of 3/5
    value = read_number(scalar_at(node, centre), constants).value
    if margin is None:
        return Expectation(query, text, node, relation, value, _half_of_last_digit(centre))
    tolerance = read_number(scalar_at(node, margin.strip()), constants).value
    if tolerance < 0 or relation not in ("==", "!="):
        raise InputError("a tolerance is at least 0, and does not go with a bound", node, _FORMS)
    return Expectation(query, text, node, relation, value, tolerance)


def _half_of_last_digit(text: str) -> Fraction | None:
    """Decimals are taken as rounded, to at least two significant digits. Whole numbers and fractions are exact."""
    found = _DIGITS.fullmatch(text)
    if found is None or text.lstrip("+-").isdigit():
        return None
    written = Decimal(found[1])
    last_place = min(int(written.as_tuple().exponent), written.adjusted() - 1) - (2 if found[2] else 0)
    return Fraction(10**last_place, 2) if last_place >= 0 else Fraction(1, 2 * 10**-last_place)
