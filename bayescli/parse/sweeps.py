"""`NAME=VALUES`: a constant, and the values that a sweep gives it."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from bayescli.model import limits
from bayescli.model.axes import Domain
from bayescli.model.errors import InputError, Place
from bayescli.model.problem import Constants
from bayescli.parse.arguments import read_items
from bayescli.parse.domains import is_range, read_domain, read_value
from bayescli.parse.nodes import Scalar, refuse_repeats, scalar_at

EXAMPLES = "prevalence=1%,5%,10%, most=100..1000 or 'p=linspace(0, 1, 101)'"
_TOO_MANY = f"these values go past the limit of {limits.SWEEP_POINTS:,} points in a sweep"
_UNQUOTED_STEP = re.compile(r"[^\0]+=[^\0]+\.\.[^\0]+\0(?:step|by)\0 ?-?\.?\d[^\0]*")
_FEWEST_DIGITS = 4


class Setting(NamedTuple):
    typed: Scalar  # as --set would take it
    shown: str
    value: float


def read_sweep(node: Scalar, constants: Constants, warnings: list[str]) -> list[Setting]:
    settings: list[Setting] = []
    for item in read_items(node, EXAMPLES):
        if is_range(item) or item.text.lower().startswith(("linspace", "geomspace")):
            domain = _domain(item, constants, warnings)
            refuse_many([len(settings) + domain.size], item)
            settings += _spaced(domain, item)
        else:
            settings.append(Setting(item, item.text, float(read_value(item, item.text, constants))))
    refuse_repeats([setting.typed for setting in settings])
    return settings


def with_steps_joined(arguments: Sequence[str]) -> list[str]:
    """Without quotes, a shell cuts `p=0..1 step 0.1` in three."""
    joined: list[str] = []
    for argument in arguments:
        joined.append(argument)
        if len(joined) > 2 and _UNQUOTED_STEP.fullmatch("\0".join(joined[-3:])):
            joined[-3:] = [" ".join(joined[-3:])]
    return joined


def refuse_many(sizes: Sequence[int], place: Place) -> None:
    if math.prod(sizes) > limits.SWEEP_POINTS:
        raise InputError(_TOO_MANY, place, "use fewer values, further apart")


def _domain(node: Scalar, constants: Constants, warnings: list[str]) -> Domain:
    try:
        return read_domain(node, constants, warnings)
    except InputError as error:
        error.cause = _TOO_MANY if "cells in a grid" in error.cause else error.cause
        raise


def _spaced(domain: Domain, node: Scalar) -> list[Setting]:
    """Percentages stay so, since 100% is a probability where 1 would be a count."""
    scale, unit = (100, "%") if "%" in node.text else (1, "")
    floats = domain.floats.tolist()
    for digits in range(_FEWEST_DIGITS, 18):
        shown = [_brief(value * scale, digits) + unit for value in floats]
        if len(set(shown)) == len(shown):
            break
    exact = (_exactly(value, scale, unit) for value in domain.fractions.tolist())
    return list(map(Setting, (scalar_at(node, text) for text in exact), shown, floats))


def _brief(value: float, digits: int) -> str:
    """A number that is short anyway keeps all its digits."""
    whole = f"{value:.14g}"
    return whole if len(whole) <= 10 else f"{value:.{max(digits, min(15, len(f'{abs(value):.0f}')))}g}"


def _exactly(value: Fraction | float, scale: int, unit: str) -> str:
    if isinstance(value, float):
        return repr(value)
    places = value.denominator.bit_length()
    if 10**places % value.denominator:
        return f"{value.numerator}/{value.denominator}"
    whole, decimals = divmod(abs(value.numerator) * scale * 10**places // value.denominator, 10**places)
    return f"{'-' * (value.numerator < 0)}{whole}.{decimals:0{places}}".rstrip("0").rstrip(".") + unit
