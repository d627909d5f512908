"""Numbers as text, for people and for programs."""

import json
import math
from collections.abc import Iterable
from itertools import repeat, zip_longest
from typing import Any

import numpy as np

from bayescli.answers.values import Values
from bayescli.model.axes import to_decimals
from bayescli.model.rough import Rough, error_of
from bayescli.model.weights import Floats, Logs, Mask, Weights

DEFAULT_DIGITS = 4
_FLOAT_DIGITS = 15  # what a float always holds; more would print 3/5 as 0.6000000000000001
_FLOAT_LOG_RANGE = 700.0
_LOG_TEN = math.log(10)


class Figure(str):
    """An answer that is a number, and not a label that looks like one."""


def for_people(values: Values, digits: int | None = None, are_probabilities: bool = True) -> list[str]:
    """Row by row. A probability that is not 0 or 1 never reads as 0 or 1."""
    if not isinstance(values, Logs):
        plain = values.data if isinstance(values, Weights) else values
        return [value_for_people(value, digits) for value in plain.ravel().tolist()]
    digits = DEFAULT_DIGITS if digits is None else digits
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
    if not isinstance(values, Logs):
        plain = (values.data if isinstance(values, Weights) else values).ravel()
        if plain.dtype == float and digits is None and np.isfinite(plain).all():
            return list(map(repr, (plain + 0.0).tolist()))
        return [_value_for_programs(value, digits, as_json) for value in plain.tolist()]
    logs = values.data.ravel()
    is_near = np.abs(logs) < _FLOAT_LOG_RANGE
    near = _tidied(np.exp(logs[is_near])).tolist()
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


def rounded_numbers(values: Logs | Floats, digits: int) -> tuple[Floats, Mask]:
    """As `for_programs` rounds them, all at once; and which are too near 0 or 1, or too large, for that."""
    numbers = values.plain() if isinstance(values, Logs) else values
    sizes, decimals = np.abs(numbers), np.full(numbers.shape, float(digits))
    is_small = (sizes <= 0.5 * 10.0**-digits) & (sizes > 0)
    decimals[is_small] = digits - 1 - np.floor(np.log10(sizes[is_small]))
    rounded = to_decimals(numbers, decimals)
    is_lost = (numbers == 0) & (values.data > -np.inf) if isinstance(values, Logs) else False
    return rounded, is_lost | (decimals > 22) | ((rounded == 1) & (numbers < 1)) | (sizes * 10.0**digits > 1e15)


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


def _tidied(numbers: Floats) -> Floats:
    """A log's rounding can reach the fifteenth digit, which would print 0.009 as 0.00900000000000001."""
    brief = to_decimals(numbers, 10 - np.floor(np.log10(numbers)))
    return np.where((np.abs(brief - numbers) < 4e-15 * numbers) & (brief != 1), brief, numbers)


def value_for_people(value: Any, digits: int | None = None, spread: float = math.inf, is_listed: bool = False) -> str:
    """By default, with enough decimals for four digits of the value and two of its `spread`.

    A whole number, or a value that is one of a grid's (`is_listed`), has no trailing zeros.
    """
    if isinstance(value, list):
        return f"[{', '.join(value_for_people(item, digits, spread, is_listed=True) for item in value)}]"
    if value is None or value != value:
        return "undefined"
    if not isinstance(value, float) or math.isinf(value):
        return str(value)
    if isinstance(value, Rough) and value.error and digits is None:
        return earned(value, value.error)
    size = abs(value)
    is_vague = size >= 1e7 and spread >= 1e3 and not (value.is_integer() and size < 1e15)
    if is_vague or size >= 1e15 or 0 < size < 10.0 ** -(digits or DEFAULT_DIGITS):
        return f"{value:.{max(1, (digits or DEFAULT_DIGITS) - 1)}e}"
    if digits is None:
        needed = [
            3 - math.floor(math.log10(size or 1)),
            1 - math.floor(math.log10(spread)) if 0 < spread < math.inf else 0,
        ]
        digits = min(max(DEFAULT_DIGITS, *needed), max(0, 14 - math.floor(math.log10(size or 1))))
    text = f"{value + 0.0:.{digits}f}"
    is_whole = abs(value - round(value)) <= 1e-14 * size and size < 1e9 and not 0.9 < value < 1
    is_short = value.is_integer() or is_whole or (is_listed and abs(float(text) - value) <= 1e-13 * size)
    return text.rstrip("0").rstrip(".") if is_short and "." in text else text


def earned(value: float, error: float) -> str:
    """Down to the place of the error's first digit."""
    if not math.isfinite(error):
        return f"{value:.1g}"
    place = math.floor(math.log10(error * 1.05))
    if -7 < place < 7 and abs(value) < 1e15:
        return f"{round(value, -place) + 0.0:.{max(0, -place)}f}"
    return f"{round(value, -place):.{max(0, min(14, math.floor(math.log10(max(abs(value), error))) - place))}e}"


def earned_digits(error: float, digits: int | None) -> int | None:
    """For probabilities with this Monte Carlo error."""
    return min(DEFAULT_DIGITS, max(1, -math.floor(math.log10(error * 1.05)))) if error and digits is None else digits


def answers_for_people(values: Values, digits: int | None, kind: str) -> list[str]:
    """With the Monte Carlo error of those that have one."""
    texts = for_people(values, digits, kind in ("P", "evidence"))
    plain = [] if isinstance(values, Weights) else values.tolist()
    for at, value in enumerate(plain):
        if error := error_of(value):
            texts[at] += f" ± {earned(error, error)}"
            if kind == "P" and min(value, 1 - value) < error:  # it may not be 0 or 1, so it must not read so
                bound = earned(value + (3 * error if value < 0.5 else -3 * error), error)
                texts[at] = f"{'<' if value < 0.5 else '>'}{bound}"
    return [text if isinstance(value, str) else Figure(text) for text, value in zip_longest(texts, plain)]


def _value_for_programs(value: Any, digits: int | None, as_json: bool) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_value_for_programs(item, digits, as_json) for item in value)}]"
    if value is None or value != value:
        return "null" if as_json else ""
    if isinstance(value, float) and math.isfinite(value):
        return repr(float(value) + 0.0) if digits is None else _rounded(float(value), digits)
    return json.dumps(str(value)) if as_json else str(value)


def _rounded(value: float, digits: int) -> str:
    """To so many decimals, with more where that would turn it into 0 or 1."""
    rounded = round(value, digits)
    if rounded == 0:
        rounded = float(f"{value:.{max(1, digits)}g}")
    while value < 1 == rounded and digits < _FLOAT_DIGITS - 1:
        digits += 1
        rounded = round(value, digits)
    return repr(rounded)
