"""Numbers as text, for people and for programs."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import repeat

import numpy as np

from bayescli.answers.queries import Values
from bayescli.model.weights import Floats, Fractions, Mask, Weights

DEFAULT_DIGITS = 4
_FLOAT_DIGITS = 15  # what a float always holds; more would print 3/5 as 0.6000000000000001
_FLOAT_LOG_RANGE = 700.0
_LOG_TEN = math.log(10)


def for_people(values: Values, digits: int | None = None, are_probabilities: bool = True) -> list[str]:
    """Row by row. A probability that is not 0 or 1 never reads as 0 or 1."""
    if isinstance(values, Fractions):
        return [_fraction(value) or "undefined" for value in values.data.flat]
    digits = DEFAULT_DIGITS if digits is None else digits
    if not isinstance(values, Weights):
        return [_signed(value, digits) for value in values.ravel().tolist()]
    logs = values.data.ravel()
    numbers = _numbers(logs)
    unit = 10.0**-digits
    # The nudge rounds a half up, as by hand, whichever side of it the last bit fell.
    texts = list(map(f"{{:.{digits}f}}".format, (numbers * (1 + (digits < 11) * 1e-13)).tolist()))
    is_far = ((numbers < min(10 * unit, max(0.01, unit)) * (1 - 1e-13)) | (numbers >= 1e7)) & np.isfinite(logs)
    _put(texts, is_far, _scientific(logs[is_far], max(1, digits - 2)))
    if are_probabilities:
        _put(texts, (logs < 0) & (numbers >= 1 - unit / 2 - 1e-13 * (digits < 11)), repeat(f">{1 - unit:.{digits}f}"))
    _put(texts, np.isnan(logs), repeat("undefined"))
    return texts


def for_programs(values: Values, digits: int | None = None, as_json: bool = False) -> list[str]:
    """Row by row, unrounded unless `digits` is given. In JSON, what is not a float's number is a string."""
    quote, undefined = ('"', "null") if as_json else ("", "")
    if isinstance(values, Fractions):
        return [f"{quote}{text}{quote}" if text else undefined for text in map(_fraction, values.data.flat)]
    if not isinstance(values, Weights):
        floats = (values.ravel() + 0.0).tolist()
        return list(map(repr, floats)) if digits is None else [_rounded(value, digits) for value in floats]
    logs = values.data.ravel()
    is_near = np.abs(logs) < _FLOAT_LOG_RANGE
    near = np.exp(logs[is_near]).tolist()
    near_texts = (
        map(format, near, repeat(f".{_FLOAT_DIGITS}")) if digits is None else map(_rounded, near, repeat(digits))
    )
    if is_near.all():
        return list(near_texts)
    texts = np.full(len(logs), undefined, dtype=object)
    texts[is_near] = list(near_texts)
    texts[logs == -np.inf], texts[logs == np.inf] = "0.0", f"{quote}inf{quote}"
    is_far = ~is_near & np.isfinite(logs)
    texts[is_far] = _scientific(logs[is_far], _FLOAT_DIGITS - 1 if digits is None else max(0, digits - 1))
    if (is_huge := is_far & (logs > 0)).any():  # many JSON parsers reject a number that overflows
        texts[is_huge] = [f"{quote}{text}{quote}" for text in texts[is_huge]]
    return list(texts)


def _numbers(logs: Floats) -> Floats:
    return np.exp(np.where(np.isfinite(logs), logs.clip(-_FLOAT_LOG_RANGE, _FLOAT_LOG_RANGE), logs))


def _put(texts: list[str], where: Mask, replacements: Iterable[str]) -> None:
    for at, text in zip(where.nonzero()[0].tolist(), replacements, strict=False):
        texts[at] = text


def _scientific(logs: Floats, most_decimals: int) -> list[str]:
    """From the log, since the number may not fit a float. A long exponent uses up the digits that the log had."""
    if not len(logs):
        return []
    exponents, fractions = np.divmod(logs / _LOG_TEN, 1)
    decimals = (_FLOAT_DIGITS - 1 - np.log10(np.abs(logs) + 1)).clip(0, most_decimals).astype(int)
    mantissas = 10**fractions
    carries = mantissas >= 10 - 0.5 * 10.0**-decimals
    parts = zip(
        decimals.tolist(), np.where(carries, 1, mantissas).tolist(), (exponents + carries).tolist(), strict=True
    )
    return list(map("%.*fe%+03d".__mod__, parts))


def _fraction(value: Fraction | float) -> str:
    return "" if value != value else str(value)


def _signed(value: float, digits: int) -> str:
    is_small = 0 < abs(value) < 10.0 ** (1 - max(2, digits))
    return f"{value:.{max(1, digits - 2)}e}" if is_small else f"{value + 0.0:.{digits}f}"


def _rounded(value: float, digits: int) -> str:
    """To so many decimals, with more where that would turn it into 0 or 1."""
    rounded = round(value, digits)
    if rounded == 0:
        rounded = float(f"{value:.{max(1, digits)}g}")
    while value < 1 == rounded and digits < _FLOAT_DIGITS - 1:
        digits += 1
        rounded = round(value, digits)
    return repr(rounded)
