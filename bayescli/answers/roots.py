"""The value at which a cumulative probability reaches a level."""

import math
from collections.abc import Callable
from fractions import Fraction

from bayescli.engines.factors import TIED_WITHIN

Tail = Callable[[float, bool], float]  # P(X > x) if upper, else P(X <= x)


def solve(tail: Tail, level: Fraction, centre: float, width: float, is_whole: bool, within: float = 1e-14) -> float:
    """The smallest x whose cumulative probability reaches the level, working from the nearer tail."""
    upper = level > Fraction(1, 2)
    beyond = float(1 - level if upper else level)
    forgiven = beyond * TIED_WITHIN * is_whole

    def excess(x: float) -> float:
        return (beyond - tail(x, True) if upper else tail(x, False) - beyond) + forgiven

    if is_whole:
        centre, width = float(round(centre)), float(math.ceil(width))
    low = high = centre
    at_low = at_high = excess(centre)
    if not is_whole and abs(at_low) <= within * beyond:
        return centre
    growth, closest = 2.0, within * width * (within > 1e-14)
    while not at_low < 0 <= at_high:
        if not math.isfinite(high - low) or math.isnan(at_low + at_high):
            return math.nan if math.isnan(at_low + at_high) else high if at_high < 0 else low
        if at_high < 0:
            low, at_low, high = high, at_high, high + width
            at_high = excess(high)
        else:
            high, at_high, low = low, at_low, low - width
            at_low = excess(low)
        width, growth = width * growth, 2 * growth
    for step in range(400):
        if high - low <= max(float(is_whole), closest, 4e-16 * max(abs(low), abs(high))):
            break
        # Regula falsi with damping; every fourth step halves the bracket, whatever the function's shape.
        x = low - at_low * (high - low) / (at_high - at_low)
        x = x if step % 4 != 3 and low < x < high and not is_whole else _middle(low, high)
        x = 0.0 if low < 0 < high else float(min(max(math.floor(x), low + 1), high - 1)) if is_whole else x
        at_x = excess(x)
        if not is_whole and abs(at_x) <= within * beyond:
            return x
        if at_x < 0:
            low, at_low, at_high = x, at_x, at_high * _damping(at_x, at_low)
        else:
            high, at_high, at_low = x, at_x, at_low * _damping(at_x, at_high)
    return high


def _middle(low: float, high: float) -> float:
    """Halving its orders of magnitude, where the bracket has many: a quantile may be 1e-60."""
    near, far = sorted((abs(low), abs(high)))
    if far < 1000 * near:
        return low + (high - low) / 2
    return math.copysign(math.sqrt(near) * math.sqrt(far) or far * 1e-8, low + high)


def _damping(new: float, old: float) -> float:
    """Anderson and Björck's factor for the end that stays."""
    return 1 - new / old if old and new / old < 1 else 0.5
