"""Arithmetic on arrays of fractions, refused before it grows too long. A float among them is an irrational number."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from bayescli.model import limits
from bayescli.model.axes import Array, as_array
from bayescli.model.errors import InputError

Rational = Fraction | float
_DIGITS_A_BIT = math.log10(2)


class TooLongError(InputError):
    """Exact fractions past the limit."""


def admit(digits: float, count: int = 1) -> None:
    """For `count` fractions of this length."""
    limit = min(limits.EXACT_DIGITS, max(100, limits.EXACT_TOTAL_DIGITS // max(1, count)))
    if digits > limit:
        cause = f"exact fractions would run past this problem's limit of {limit:,} digits"
        raise TooLongError(cause, None, "leave out --exact: the answer is then good to about twelve digits")


def _digits(value: Rational) -> float:
    if isinstance(value, float):
        return 0.0
    return math.log10(max(abs(value.numerator), value.denominator))


def digits(values: Array) -> Array:
    return np.fromiter(map(_digits, values.flat), float, values.size).reshape(values.shape)


def admit_sum(values: Array, count: int) -> None:
    """A sum's denominator can be as long as all of its terms' together."""
    common = 1
    for denominator in {value.denominator for value in values.flat if not isinstance(value, float)}:
        if common % denominator:
            common = math.lcm(common, denominator)
            admit(common.bit_length() * _DIGITS_A_BIT, count)


def elementwise(function: Callable[..., Rational], *arrays: Any) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)


def is_exact(*arrays: Any) -> bool:
    return any(isinstance(array, np.ndarray) and array.dtype == object for array in arrays)


def is_rational(values: Array) -> bool:
    return not any(isinstance(value, float) and math.isfinite(value) for value in values.flat)


def _float(value: Rational) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def floats(values: Any) -> Array:
    return (elementwise(_float, values) if is_exact(values) else as_array(values)).astype(float, copy=False)


def _fraction(value: Any) -> Rational:
    return Fraction(int(value)) if math.isfinite(value) else float(value)


def from_whole(values: Array) -> Array:
    return elementwise(_fraction, values)


def safely(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Array:
    """Python makes a float of a fraction that meets one, and raises if it is too large."""
    try:
        return as_array(operation(left, right))
    except OverflowError:

        def one(a: Rational, b: Rational) -> Rational:
            is_mixed = isinstance(a, float) or isinstance(b, float)
            result: Rational = operation(_float(a), _float(b)) if is_mixed else operation(a, b)
            return result

        return elementwise(one, left, right)


def _quotient(top: Rational, bottom: Rational) -> Rational:
    if isinstance(top, float) or isinstance(bottom, float):
        return float(np.divide(_float(top), _float(bottom)))
    if bottom:
        return Fraction(top) / bottom
    return math.inf if top > 0 else -math.inf if top < 0 else math.nan


def quotient(top: Any, bottom: Any) -> Array:
    return elementwise(_quotient, top, bottom) if is_exact(top, bottom) else as_array(np.divide(top, bottom))


def _power(base: Rational, exponent: Rational) -> Rational:
    if isinstance(base, float) or isinstance(exponent, float):
        return float(np.power(_float(base), _float(exponent)))
    if exponent.denominator == 1:
        return math.inf if not base and exponent < 0 else Fraction(base) ** exponent.numerator
    root = float(np.power(_float(base), 1 / exponent.denominator))
    if math.isfinite(root) and exponent.denominator <= 12:
        near = Fraction(root).limit_denominator(base.denominator)
        if near**exponent.denominator == base:
            return _power(near, exponent.numerator)
    return float(np.power(_float(base), float(exponent)))


def power(base: Array, exponent: Any, rows: int = 1) -> Array:
    lengths = np.nan_to_num(digits(base) * np.abs(floats(exponent)), nan=0.0, posinf=np.inf)
    admit(lengths.max(initial=0), lengths.size // rows)
    return elementwise(_power, base, as_array(exponent).astype(object))


def _rising(first: Rational, count: Rational) -> Rational:
    if isinstance(first, float) or isinstance(count, float) or count < 0:
        return math.nan
    if count.denominator != 1:
        return 0.5  # any float: it marks the result as irrational
    top, bottom, whole = first.numerator, first.denominator, count.numerator
    if bottom == 1 and top > 0:
        return Fraction(math.perm(top + whole - 1, whole))
    return Fraction(math.prod(range(top, top + whole * bottom, bottom)), bottom**whole)


def rising(first: Any, count: Any) -> Array:
    """first (first+1) … (first+count-1)"""
    first, count = as_array(first).astype(object), as_array(count).astype(object)
    steps = np.nan_to_num(floats(count), nan=0.0).clip(0)
    admit((steps * (digits(first) + np.log10(steps + 1))).max(initial=0))
    return elementwise(_rising, first, count)
