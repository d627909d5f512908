"""Arithmetic on constants, done exactly while the formula is read."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

from bayescli.model import limits
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, Place
from bayescli.model.formula import Formula, number
from bayescli.model.rationals import TooLongError

_MOST_BITS = limits.NUMBER_DIGITS * math.log2(10)
_MOST_BITS_TOGETHER = 20 * _MOST_BITS  # exact arithmetic on more could take hours
_LARGEST = Fraction(10**308)  # past a float's range, though its log is not
_LOGS: dict[str, Callable[[int], float]] = {"log": math.log, "log2": math.log2, "log10": math.log10}
_RATIONAL: dict[str, Callable[..., Fraction]] = {
    "+": lambda *terms: reduce(operator.add, terms),
    "*": lambda *factors: reduce(operator.mul, factors),
    "neg": operator.neg,
    "1/": lambda value: 1 / value,
    "^": operator.pow,
}


def folded(op: str, args: Sequence[Formula], place: Place) -> Formula:
    values = [arg.value for arg in args if arg.op == "number" and isinstance(arg.value, Fraction)]
    if op in _LOGS and values and values[0] > 0 and not 1 / _LARGEST < values[0] < _LARGEST:
        return number(_LOGS[op](values[0].numerator) - _LOGS[op](values[0].denominator))
    if op not in _RATIONAL or len(values) < len(args) or sum(map(_bits, values)) > _MOST_BITS_TOGETHER:
        return Formula(op, args, place=place)
    if op == "^":
        base, exponent = values
        is_long = (_bits(base) - 1) * abs(exponent) > _MOST_BITS
        if is_long and abs(exponent) > limits.CONSTANT_EXPONENT:
            cause = f"this power of a constant goes past the limit of {limits.CONSTANT_EXPONENT:,} on its exponent"
            raise InputError(cause, place, "use a smaller power, or a log_likelihood")
        if is_long or exponent.denominator != 1:
            return Formula(op, args, place=place)
    try:
        value = _RATIONAL[op](*values)
    except ZeroDivisionError:
        raise InputError("this divides by zero", place, "check the constants that it uses") from None
    return number(value) if _bits(value) <= _MOST_BITS else Formula(op, args, place=place)


def constant_value(formula: Formula, place: Place) -> tuple[Fraction, bool]:
    """The value of a formula of constants, and whether it had to be rounded."""
    value, is_rounded = formula.value, False
    if formula.op != "number" or isinstance(value, float):
        numbers = (node.value for node in formula.walk() if node.op == "number" and isinstance(node.value, Fraction))
        if sum(map(_bits, numbers)) > _MOST_BITS_TOGETHER:
            raise _too_long(place)
        try:
            value = Cells({}, exact=True).value(formula)[0]
        except InputError as error:
            if "limit" in error.cause and not isinstance(error, TooLongError):
                raise
            value = math.nan
        if is_rounded := isinstance(value, float):
            value = _rounded(formula, place)
    if _bits(value) > _MOST_BITS:
        raise _too_long(place)
    return Fraction(value), is_rounded


def _rounded(formula: Formula, place: Place) -> Fraction:
    signed = Cells({}).signed(formula)
    log = float(signed.log[0])
    if math.isnan(log) or log == math.inf:
        cause = "this is infinite" if log > 0 else "this is not a number"
        raise InputError(cause, place, "check the arguments of its functions, and what it divides by")
    plain = float(Cells({}).value(formula)[0])
    if log == -math.inf:
        return Fraction(plain if math.isfinite(plain) else 0)
    # A part of it may have left a float's range. Only terms that cancel make a 0 that the logs miss.
    if abs(log) < 700 and math.isfinite(plain) and (plain or any(node.op == "+" for node in formula.walk())):
        return Fraction(plain)
    if abs(log) > _MOST_BITS * math.log(2):
        raise _too_long(place)
    doublings, remainder = divmod(log, math.log(2))
    return Fraction(float(signed._replace(log=signed.log * 0 + remainder).plain()[0])) * Fraction(2) ** int(doublings)


def _too_long(place: Place) -> InputError:
    cause = f"the result goes past the limit of {limits.NUMBER_DIGITS:,} digits in a number"
    return InputError(cause, place, "use shorter numbers, or a log_likelihood")


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
