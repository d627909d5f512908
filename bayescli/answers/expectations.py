"""Whether an answer is what was expected."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from bayescli.answers.values import Values
from bayescli.model import limits
from bayescli.model.formula import COMPARISONS
from bayescli.model.queries import Expectation, Wanted
from bayescli.model.rough import Unsure, error_of
from bayescli.model.weights import Logs, Weights

_ERRORS = 3.0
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
    is_decided: bool = True  # or else its Monte Carlo error is too large to tell

    @property
    def passed(self) -> bool | None:
        return self.holds if self.is_decided else None


def judge(expectation: Expectation, actual: Values, errors: float = _ERRORS) -> Verdict:
    """An estimate must pass, or fail, all through so many of its standard errors."""
    is_logs = isinstance(actual, Logs)
    last = (actual.data if isinstance(actual, Weights) else actual).tolist()[-1]
    query, is_defined = expectation.query, last is not None and last == last
    value, line = _from_log(last) if is_logs else last, expectation.place.line_number
    holds = is_defined and _holds(expectation.wanted, value, is_logs, query.is_probability)
    is_decided = not is_defined or _is_decided(expectation.wanted, value, errors, query.is_probability)
    return Verdict(query.text, expectation.text, line, query.is_probability, actual, holds and is_decided, is_decided)


def _is_decided(wanted: Wanted, actual: Any, errors: float, is_probability: bool) -> bool:
    if not error_of(actual):
        return not isinstance(actual, Unsure)
    if isinstance(wanted, list):
        pairs = list(zip(wanted, actual, strict=False))
        are_decided = [_is_decided(*pair, errors, False) for pair in pairs]
        fails = any(is_so and not _holds(*pair, False, False) for pair, is_so in zip(pairs, are_decided, strict=True))
        return fails or all(are_decided) or len(wanted) != len(actual)
    low, high = actual - errors * actual.error, actual + errors * actual.error
    low, high = (max(low, 0.0), min(high, 1.0)) if is_probability else (low, high)
    nearest = min(max(low, float(wanted.value)), high) if isinstance(wanted.value, Fraction) else low
    return len({_holds(wanted, one, True, is_probability) for one in (low, nearest, high)}) == 1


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
