"""Numbers as people write them: 0.75, 3/4, 75%, 1e-3, 1:3 and 0,75."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.problem import Quantity
from bayescli.parse.commas import COMMA_REMEDY

DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_LITERAL = re.compile(rf"([-+]?{DECIMAL})(?:\s*(%)|\s*([/:])\s*({DECIMAL}))?")
_GROUPED = re.compile(r"[-+]?[0-9]+(?:_[0-9]+)+(?:\.[0-9]*)?")
_SHORT = 40  # longer numbers go the way that checks the limit on digits
_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_AMBIGUOUS_COMMA = re.compile(r"(?<![0-9.])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])|[.,][0-9]+,[0-9]|,[0-9]+\.")
# Not NFKC, which would turn 10² into 102.
_PLAIN_CHARACTERS = str.maketrans("０１２３４５６７８９．％／：＋－−", "0123456789.%/:+--")


class _UnreadableError(Exception):
    """A cause and a remedy. It has no place, since readings are cached by their text alone."""


def plain_digits(text: str, place: Place) -> str:
    """The text with ASCII digits and decimal points."""
    try:
        return _plain_digits(text)
    except _UnreadableError as error:
        raise InputError(error.args[0], place, error.args[1]) from None


def is_plain_decimal(text: str) -> bool:
    """A test that is far quicker than reading the number, and true of most cells of a table."""
    return text.isascii() and text.replace(".", "", 1).isdigit()


def read_literal(text: str, place: Place) -> Quantity | None:
    """The number, or None if the text is not a plain number."""
    try:
        return _literal(text)
    except _UnreadableError as error:
        raise InputError(error.args[0], place, error.args[1]) from None


def _plain_digits(text: str) -> str:
    text = text.strip() if text.isascii() else text.translate(_PLAIN_CHARACTERS).strip()
    if "_" in text and _GROUPED.fullmatch(text):
        return text.replace("_", "")
    if "," not in text or "(" in text:
        return text
    if _AMBIGUOUS_COMMA.search(text):
        raise _UnreadableError(
            f"the comma in {quoted(text)} could mark decimals or thousands",
            f"{COMMA_REMEDY}; give separate values one by one",
        )
    return _COMMA.sub(".", text)


@lru_cache(maxsize=4096)
def _literal(text: str) -> Quantity | None:
    if len(text) <= _SHORT and is_plain_decimal(text):
        whole, _, decimals = text.partition(".")
        return Quantity(Fraction(int(whole + decimals), 10 ** len(decimals)))
    found = _LITERAL.fullmatch(_plain_digits(text))
    if found is None:
        return None
    first, percent, separator, second = found.groups()
    value = _exactly(first)
    if percent:
        return Quantity(value / 100, is_share=True)
    if not separator:
        return Quantity(value)
    if separator == ":" and value < 0:
        raise _UnreadableError(f"the odds {quoted(text)} are negative", "odds of 1:3 mean a probability of 1/4")
    divisor = _exactly(second) + (value if separator == ":" else 0)
    if divisor == 0:
        raise _UnreadableError(f"{quoted(text)} divides by zero", "write a fraction like 3/4, or odds like 1:3")
    return Quantity(value / divisor, is_share=separator == ":")


def _exactly(decimal: str) -> Fraction:
    digits, _, exponent = decimal.lower().partition("e")
    if len(exponent) > 8 or sum(map(str.isdigit, digits)) + abs(int(exponent or 0)) > limits.NUMBER_DIGITS:
        cause = f"{quoted(decimal)} goes past the limit of {limits.NUMBER_DIGITS:,} digits in a number"
        raise _UnreadableError(cause, "give a likelihood this extreme as a log_likelihood")
    return Fraction(*Decimal(decimal).as_integer_ratio())
