"""Whether an answer is what was expected."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from bayescli.answers.values import Values
from bayescli.model import limits
from bayescli.model.formula import COMPARISONS
from bayescli.model.queries import Expectation, Wanted
from bayescli.model.weights import Logs, Weights

_EQUAL_WITHIN = Fraction(1, 10**9)
_ROUNDING = Fraction(1, 10**12)  # so that 3/5 is not above 0.6 for the sake of its last bit
# Anything beyond this compares alike with every number that can be written.
_FARTHEST_LOG = 3 * limits.NUMBER_DIGITS * math.log(10)


class Verdict(NamedTuple):
    query: str
    expected: str
    line: int | None
    is_probability: bool
    actual: Values
    holds: bool


def judge(expectation: Expectation, actual: Values) -> Verdict:
    is_logs = isinstance(actual, Logs)
    last = (actual.data if isinstance(actual, Weights) else actual).tolist()[-1]
    query, is_defined = expectation.query, last is not None and last == last
    holds = is_defined and _holds(
        expectation.wanted, _from_log(last) if is_logs else last, is_logs, query.is_probability
    )
    return Verdict(query.text, expectation.text, expectation.place.line_number, query.is_probability, actual, holds)


def _holds(wanted: Wanted, actual: Any, is_rounded: bool, is_probability: bool) -> bool:
    if isinstance(wanted, list):
        return len(wanted) == len(actual) and all(
            _holds(*pair, False, False) for pair in zip(wanted, actual, strict=True)
        )
    relation, expected, tolerance = wanted
    if not isinstance(expected, Fraction) or abs(actual) == math.inf:  # a label or an infinity
        return bool(COMPARISONS[relation](actual, expected))
    is_rounded = is_rounded or isinstance(actual, float)
    distance, size = abs(Fraction(actual) - expected), abs(expected)
    # Certainty is never a rounding error: a probability that is not 1 does not come out as 1.
    noise = _ROUNDING * size * (is_rounded and not (is_probability and expected == 1))
    if relation not in ("==", "!="):
        noise = noise if size < 1000 else noise / 1000  # a large value came from no log, and has kept more digits
        return bool(COMPARISONS[relation](expected if distance <= noise else actual, expected))
    return (distance <= (_EQUAL_WITHIN * size if tolerance is None else tolerance + min(noise, tolerance / 10**6))) == (
        relation == "=="
    )


def _from_log(log: float) -> Fraction | float:
    if math.isinf(log):
        return Fraction(0) if log < 0 else math.inf
    if abs(log) < 0.5:
        return 1 + Fraction(math.expm1(log))
    if abs(log) < 700:
        return Fraction(math.exp(log))
    doublings, remainder = divmod(math.copysign(min(abs(log), _FARTHEST_LOG), log), math.log(2))
    return Fraction(math.exp(remainder)) * Fraction(2) ** int(doublings)
