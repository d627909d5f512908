"""Special functions, in logs and out to their far tails.

scipy.special takes longer to import than a small problem takes to solve, so small arrays go through `math`.
"""

import importlib
import math
from collections.abc import Callable
from decimal import Decimal
from functools import wraps
from typing import Any, ParamSpec

import numpy as np

from bayescli.model.axes import Array, Symbolic, as_array

_WORTH_SCIPY = 50_000  # less than a block of a long sum, so that those run on every core
_SERIES_FROM = 64  # where four terms of Stirling's series are good to 1e-19
LOG_ROOT_TAU = math.log(math.tau) / 2
_HALF_LOG_TAU = Decimal("0.9189385332046727417803297364056176398614")
_UNDERFLOWING = 1e-280
_Arguments = ParamSpec("_Arguments")


def scipy() -> Any:
    return importlib.import_module("scipy.special")


def _primitive(function: Callable[_Arguments, Array]) -> Callable[_Arguments, Array]:
    """The sampler's library has a function of its own for this one, with its gradient."""

    @wraps(function)
    def either(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> Array:
        for argument in arguments:
            if isinstance(argument, Symbolic):
                return as_array(argument.apply(function.__name__, *arguments))
        return function(*arguments, **named)

    return either


def _each(function: Callable[[float], float], x: Array) -> Array:
    return np.fromiter(map(function, x.ravel().tolist()), float, x.size).reshape(x.shape)


@_primitive
def log_gamma(x: Any) -> Array:
    """Of the absolute value; infinite at the poles."""
    x = np.asarray(x, dtype=float)
    if x.size > _WORTH_SCIPY:
        return as_array(scipy().gammaln(x))
    is_infinite = ((x <= 0) & (x == np.floor(x))) | (x > 1e305)
    return np.where(is_infinite, np.inf, _each(math.lgamma, np.where(is_infinite, 1.0, x)))


def _series(x: Any) -> Any:
    """What Stirling's formula leaves of lgamma(x) (Abramowitz and Stegun 6.1.41), for a Decimal or an array."""
    inverse_square = 1 / (x * x)
    return (1 - inverse_square * (1 - inverse_square * (2 - inverse_square * 3 / 2) / 7) / 30) / (12 * x)


def _remainder(x: Array) -> Array:
    remainder = as_array(_series(x))
    if (is_small := x < _SERIES_FROM).any():
        small = x[is_small]
        remainder[is_small] = log_gamma(small) - (small - 0.5) * np.log(small) + small - float(_HALF_LOG_TAU)
    return remainder


@_primitive
def log_rising(first: Any, count: Any) -> Array:
    """log(first (first+1) … (first+count-1)), for first > 0, at a cost that does not depend on the count.

    A plain difference of two lgammas would lose every digit to cancellation when `first` is large.
    """
    first, count = np.asarray(first, dtype=float), np.asarray(count, dtype=float)
    if (count == 1).all():
        return as_array(np.log(first * count))
    end = as_array(first + count)
    rough = (first - 0.5) * np.log1p(count / first) + count * (np.log(end) - 1)
    return as_array(rough + (_remainder(end) - _remainder(first)))


def precise_log_falling(n: int, k: int) -> Decimal:
    return _precise_log_factorial(n) - _precise_log_factorial(n - k)


def _precise_log_factorial(n: int) -> Decimal:
    if n < _SERIES_FROM:
        return Decimal(math.factorial(n)).ln()
    x = Decimal(n + 1)
    return (x - Decimal("0.5")) * x.ln() - x + _HALF_LOG_TAU + Decimal(_series(x))


def log_one_minus(log: Array) -> Array:
    """log(1 - exp(log)) (Mächler 2012)."""
    return np.where(log > -math.log(2), np.log(-np.expm1(log)), np.log1p(-np.exp(log)))


def log_power(exponent: Any, log_base: Array) -> Array:
    """0^0 is 1."""
    product: Array = exponent * log_base
    return product if np.all(exponent) else np.where(exponent == 0, 0.0, product)


def log_logistic(z: Array) -> Array:
    return as_array(np.minimum(z, 0) - np.log1p(np.exp(-np.abs(z))))


@_primitive
def log_normal_cdf(z: Array) -> Array:
    if z.size > _WORTH_SCIPY:
        return as_array(scipy().log_ndtr(z))
    smaller = 0.5 * _each(math.erfc, np.abs(z) / math.sqrt(2))
    logs = np.where(z < 0, np.log(smaller), np.log1p(-smaller))
    if (is_far := z < -35).any():  # Abramowitz and Stegun 26.2.12
        far = z[is_far]
        u = far**-2
        series = np.log1p(-u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u * (1 - 9 * u)))))
        logs[is_far] = -far * far / 2 - np.log(-far) - float(_HALF_LOG_TAU) + series
    return logs


def log_half_normal_tail(z: Array, upper: bool) -> Array:
    if upper:
        return log_normal_cdf(-z) + math.log(2)
    return as_array(np.log(erf(z / math.sqrt(2))))


@_primitive
def erf(x: Array) -> Array:
    return as_array(scipy().erf(x)) if x.size > _WORTH_SCIPY else _each(math.erf, x)


@_primitive
def log_gamma_tail(shape: Array, x: Array, upper: bool) -> Array:
    """The regularised incomplete gamma function."""
    shape, x = np.broadcast_arrays(shape, x)
    tail = scipy().gammaincc(shape, x) if upper else scipy().gammainc(shape, x)
    logs = np.array(np.log(tail))
    if (is_lost := (tail < _UNDERFLOWING) & (x > 0) & (x < np.inf) & (shape > 0)).any():
        a, x = shape[is_lost], x[is_lost]
        if upper:  # DLMF 8.9.2, contracted
            fraction = _continued_fraction(x + 1 - a, lambda n: (n * (a - n), x + 2 * n + 1 - a))
        else:  # DLMF 8.9.1
            fraction = _continued_fraction(a, lambda n: (-(a + n // 2) * x if n % 2 else n // 2 * x, a + n))
        logs[is_lost] = a * np.log(x) - x - log_gamma(a) - np.log(fraction)
    return logs


@_primitive
def log_beta_tail(a: Array, b: Array, log_x: Array, log_complement: Array) -> Array:
    """The regularised incomplete beta function up to x. For the upper tail, swap both pairs."""
    a, b, log_x, log_complement = np.broadcast_arrays(a, b, log_x, log_complement)
    x = np.exp(log_x)
    tail = np.array(scipy().betainc(a, b, x))
    if (is_near_one := x > 0.9999).any():  # there x has lost digits that its complement still has
        tail[is_near_one] = scipy().betaincc(b[is_near_one], a[is_near_one], np.exp(log_complement[is_near_one]))
    logs = np.array(np.log(tail))
    if (is_lost := (tail < _UNDERFLOWING) & (log_x > -np.inf) & (a > 0) & (b > 0)).any():
        a, b, x = a[is_lost], b[is_lost], x[is_lost]

        def term(n: int) -> tuple[Array, Any]:  # DLMF 8.17.22
            m = n // 2
            top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
            return top * x / ((a + n - 1) * (a + n)), 1.0

        front = a * log_x[is_lost] + b * log_complement[is_lost] - np.log(a) + log_rising(a, b) - log_gamma(b)
        logs[is_lost] = front - np.log(_continued_fraction(np.ones_like(a), term))
    return logs


def _continued_fraction(start: Array, term: Callable[[int], tuple[Array, Any]]) -> Array:
    """start + a1/(b1 + a2/(b2 + …)), from its deep end. This far into a tail, a few terms would do."""
    rest: Any = 0.0
    for n in range(60, 0, -1):
        top, bottom = term(n)
        rest = top / (bottom + rest)
    return as_array(start + rest)
