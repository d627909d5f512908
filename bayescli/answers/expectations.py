"""Whether an answer is what was expected."""

import math
from fractions import Fraction
from typing import NamedTuple

from bayescli.answers.queries import Values
from bayescli.model import limits
from bayescli.model.formula import COMPARISONS
from bayescli.model.queries import Expectation
from bayescli.model.weights import Fractions, Weights

_EQUAL_WITHIN = Fraction(1, 10**9)
_ROUNDING = Fraction(1, 10**12)  # so that 3/5 is not above 0.6 for the sake of its last bit
# Anything beyond this compares alike with every number that can be written.
_FARTHEST_LOG = 3 * limits.NUMBER_DIGITS * math.log(10)


class Verdict(NamedTuple):
    expectation: Expectation
    actual: Values
    holds: bool


def judge(expectation: Expectation, actual: Values) -> Verdict:
    return Verdict(expectation, actual, _holds(expectation, _as_fraction(actual), isinstance(actual, Fractions)))


def _holds(expectation: Expectation, actual: Fraction | float, is_exact: bool) -> bool:
    relation, expected = expectation.relation, expectation.value
    if isinstance(actual, float) or isinstance(expected, float):  # an infinity
        return COMPARISONS[relation](actual, expected)
    distance, size = abs(actual - expected), abs(expected)
    # Certainty is never a rounding error: a probability that is not 1 does not come out as 1.
    noise = 0 if is_exact or (expectation.query.kind == "P" and expected == 1) else _ROUNDING * size
    if relation not in ("==", "!="):
        return COMPARISONS[relation](expected if distance <= noise else actual, expected)
    tolerance = _EQUAL_WITHIN * size if expectation.tolerance is None else expectation.tolerance + noise
    return (distance <= tolerance) == (relation == "==")


def _as_fraction(values: Values) -> Fraction | float:
    if isinstance(values, Fractions):
        exact: Fraction | float = values.data[-1]
        return exact
    if not isinstance(values, Weights):
        return Fraction(float(values[-1]))
    log = float(values.data[-1])
    if math.isinf(log):
        return Fraction(0) if log < 0 else math.inf
    if abs(log) < 0.5:
        return 1 + Fraction(math.expm1(log))
    if abs(log) < 700:
        return Fraction(math.exp(log))
    doublings, remainder = divmod(math.copysign(min(abs(log), _FARTHEST_LOG), log), math.log(2))
    return Fraction(math.exp(remainder)) * Fraction(2) ** int(doublings)
