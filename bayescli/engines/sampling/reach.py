"""Bounds on what a traced array can hold, so that the checks which cannot fail are left out of the sampler's work.

Overflow is taken not to happen: where it does, the density is no number, and the step is thrown away.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

HUGE, TINY = 1e100, 1e-100
_WIDE_LOG = 30


class Reach(NamedTuple):
    low: float
    high: float
    may_be_nan: bool = False

    @classmethod
    def of(cls, values: Any) -> "Reach":
        low, high = (float(values.min()), float(values.max())) if values.size else (0, 0)
        return cls(low, high) if low <= high else ANYTHING

    @property
    def is_finite(self) -> bool:
        return not self.may_be_nan and -math.inf < self.low and self.high < math.inf


ANYTHING = Reach(-math.inf, math.inf, True)
FINITE, POSITIVE, EITHER = Reach(-HUGE, HUGE), Reach(TINY, HUGE), Reach(0, 1)
_NEVER, _ALWAYS = Reach(0, 0), Reach(1, 1)


def _between(*ends: float) -> Reach:
    if any(end != end for end in ends):
        return ANYTHING
    sized = [math.copysign(min(max(abs(end), TINY), HUGE), end) if 0 < abs(end) < math.inf else end for end in ends]
    return Reach(min(sized), max(sized))


def _hull(*parts: Reach) -> Reach:
    return Reach(min(one.low for one in parts), max(one.high for one in parts), any(one.may_be_nan for one in parts))


def _sum(a: Reach, b: Reach) -> Reach:
    may_cancel = math.isnan(a.low + b.high) or math.isnan(a.high + b.low)
    return ANYTHING if may_cancel else _between(a.low + b.low, a.high + b.high)


def _product(a: Reach, b: Reach) -> Reach:
    if any(one.low <= 0 <= one.high and not other.is_finite for one, other in ((a, b), (b, a))):
        return ANYTHING
    return _between(*(x * y for x in a[:2] for y in b[:2]))


def _size(a: Reach) -> Reach:
    return _between(abs(a.low), abs(a.high), *[0] * (a.low < 0 < a.high))


def _exp(a: Reach) -> Reach:
    return _between(*(max(0.0, end) if math.isinf(end) else math.exp(min(max(end, -300), 300)) for end in a[:2]))


def _log(a: Reach) -> Reach:
    if a.low < 0:
        return ANYTHING
    logs = [math.log(end) if end else -math.inf for end in a[:2]]
    return _between(*(math.copysign(HUGE, log) if _WIDE_LOG < abs(log) < math.inf else log for log in logs))


def _power(base: Reach, exponent: Reach) -> Reach:
    if base.is_finite and exponent.is_finite:
        if base.low > 0:
            return POSITIVE
        if exponent.low == exponent.high > 0 and exponent.low % 1 == 0:
            return FINITE if exponent.low % 2 else Reach(0, HUGE)
    return ANYTHING


def _less(a: Reach, b: Reach, or_equal: bool = False) -> Reach:
    if a.high < b.low or (or_equal and a.high == b.low):
        return _ALWAYS
    return _NEVER if a.low > b.high or (not or_equal and a.low == b.high) else EITHER


def _total(a: Reach, *_: Reach) -> Reach:
    return _product(a, Reach(1, HUGE)) if a.low > -math.inf or a.high < math.inf else ANYTHING


def _finite_if(holds: bool) -> Reach:
    return FINITE if holds else ANYTHING


_RULES: dict[str, Callable[..., Reach]] = {
    "add": _sum,
    "negative": lambda a: Reach(-a.high, -a.low),
    "multiply": _product,
    "divide": lambda a, b: _product(a, _between(1 / b.low, 1 / b.high)) if b.low > 0 or b.high < 0 else ANYTHING,
    "absolute": _size,
    "square": lambda a: _product(_size(a), _size(a)),
    "sqrt": lambda a: ANYTHING if a.low < 0 else _hull(a, _ALWAYS),
    "power": _power,
    "exp": _exp,
    "expm1": lambda a: Reach(max(-1, a.low), -TINY if a.high < 0 else _exp(a).high),
    "log": _log,
    "log1p": lambda a: _hull(_log(_sum(a, _ALWAYS)), _NEVER),
    "logistic": lambda a: Reach(TINY, 1 - 2**-52) if a.is_finite else EITHER,
    "log_normal_cdf": lambda a: Reach(-HUGE, -TINY) if a.is_finite else ANYTHING,
    "log_gamma": lambda a: _finite_if(a.is_finite and a.low > 0),
    "log_rising": lambda a, n: _finite_if(a.is_finite and n.is_finite and a.low > 0 and n.low >= 0),
    "minimum": lambda a, b: Reach(min(a.low, b.low), min(a.high, b.high)),
    "maximum": lambda a, b: Reach(max(a.low, b.low), max(a.high, b.high)),
    "logaddexp": lambda a, b: _finite_if(a.is_finite and b.is_finite),
    "combination": lambda *parts: _finite_if(all(one.is_finite for one in parts)),
    "less": _less,
    "less_equal": lambda a, b: _less(a, b, or_equal=True),
    "equal": lambda a, b: _NEVER if a.high < b.low or a.low > b.high else EITHER,
    "isfinite": lambda a: _ALWAYS if a.is_finite else EITHER,
    **dict.fromkeys(["sum", "cumsum"], _total),
    **dict.fromkeys(["sin", "cos", "logsumexp", "arcsinh", "interp"], lambda a, *_: _finite_if(a.is_finite)),
}
KEEPS_VALUES = frozenset(["index", "take", "reshape", "broadcast_to", "max", "as_float"])
CONDITIONS = frozenset(
    ["less", "less_equal", "equal", "isfinite", "logical_not", "logical_and", "logical_or", "logical_xor"]
)


def reach_of(op: str, parts: Sequence[Reach]) -> Reach:
    if op in KEEPS_VALUES:
        return parts[0]
    if op in ("where", "concatenate"):
        return _hull(*parts[op == "where" :])
    if op in _RULES and not any(part.may_be_nan for part in parts):
        return _RULES[op](*parts)
    return EITHER if op in CONDITIONS else ANYTHING
