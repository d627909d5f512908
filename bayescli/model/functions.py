"""The functions of the formula language, on arrays of floats and of fractions."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import numpy as np

from bayescli.model import rationals
from bayescli.model.axes import Array
from bayescli.model.distributions import floor, is_whole
from bayescli.model.signed import Signed
from bayescli.model.special import log_gamma, log_logistic, log_rising

DATE_PARTS = ("year", "month", "day", "weekday", "hour", "minute")
# The number of arguments; None is two or more.
ARITIES: dict[str, int | None] = {
    **dict.fromkeys(["exp", "log", "log2", "log10", "log1p", "sqrt", "abs", "floor", "ceil", "round"], 1),
    **dict.fromkeys(["sin", "cos", "tan", "logistic", "logit", "gamma", "lgamma", "factorial", *DATE_PARTS], 1),
    **dict.fromkeys(["mod", "choose", "pdf", "pmf", "cdf", "sf"], 2),
    **dict.fromkeys(["sum", "prod"], 4),
    **dict.fromkeys(["min", "max"], None),
}


def _gamma(x: Array) -> Signed:
    is_pole = (x <= 0) & is_whole(x)
    return Signed(np.where(is_pole, np.nan, log_gamma(x)), (x < 0) & (np.floor(x) % 2 == 1) if (x < 0).any() else False)


def _choose(n: Array, k: Array) -> Signed:
    """0 where there is no way to choose."""
    fewer = np.minimum(k, n - k)
    return Signed(np.where(fewer < 0, -np.inf, log_rising(n - fewer + 1, fewer) - log_gamma(fewer + 1)))


IN_LOGS: dict[str, Callable[..., Signed]] = {
    "exp": Signed,
    "logistic": lambda z: Signed(log_logistic(z)),
    "gamma": _gamma,
    "factorial": lambda n: _gamma(n + 1),
    "choose": _choose,
}


def _counting(name: str) -> Callable[..., Array]:
    def function(*arguments: Array) -> Array:
        values = IN_LOGS[name](*arguments).plain()
        return np.where(reduce(np.logical_and, map(is_whole, arguments)), np.rint(values), values)

    return function


def _exact_choose(n: Fraction, k: Fraction) -> Fraction:
    rationals.admit(min(int(k), int(n - k), 10**9) * math.log10(int(n) + 1) if 0 <= k <= n else 0)
    return Fraction(math.comb(int(n), int(k)) if 0 <= k <= n else 0)


_FLOATS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "log2", "log10", "log1p", "sqrt", "sin", "cos", "tan")},
    **{name: _counting(name) for name in ("gamma", "factorial", "choose")},
    "logistic": lambda z: np.exp(log_logistic(z)),
    "logit": lambda p: np.log(p) - np.log1p(-p),
    "lgamma": log_gamma,
    "^": np.power,
}
_ANY_NUMBERS: dict[str, Callable[..., Array]] = {
    "neg": np.negative,
    "1/": lambda x: rationals.quotient(1, x),
    "abs": np.abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
}


def apply(name: str, arguments: list[Array], exact: bool) -> Array:
    if name in _ANY_NUMBERS:
        return _ANY_NUMBERS[name](*arguments)
    if not exact:
        return _FLOATS[name](*arguments)
    if name in ("^", "sqrt"):
        return rationals.power(arguments[0], arguments[1] if name == "^" else np.array([Fraction(1, 2)]))
    if name in ("gamma", "factorial", "choose") and all(
        rationals.is_rational(argument) and is_whole(argument).all() for argument in arguments
    ):
        if name == "choose":
            return rationals.elementwise(_exact_choose, *arguments)
        return rationals.rising(1, arguments[0] - (name == "gamma"))
    return _FLOATS[name](*map(rationals.floats, arguments)).astype(object)
