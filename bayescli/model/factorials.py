"""Logs of falling factorials, n (n-1) … (n-k+1): the ways to draw k of n items in order.

Both forms use Stirling's series (Abramowitz and Stegun 6.1.41), so that a billion draws cost what one does.
"""

import math
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SERIES_FROM = 64  # where four terms are good to 1e-19
_SMALL_REMAINDERS = np.array(
    [math.nan]
    + [math.lgamma(x) - (x - 0.5) * math.log(x) + x - 0.5 * math.log(math.tau) for x in range(1, _SERIES_FROM + 1)]
)
_HALF_LOG_TAU = Decimal("0.9189385332046727417803297364056176398614")


def _series(x: Any) -> Any:
    """What Stirling's formula leaves of lgamma(x), for a large Decimal or an array of large floats."""
    return 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5) - 1 / (1680 * x**7)


def _remainder(x: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.where(x < _SERIES_FROM, _SMALL_REMAINDERS[np.minimum(x, _SERIES_FROM)], _series(x.astype(float)))


def log_falling(n: NDArray[np.int64], k: NDArray[np.int64]) -> NDArray[np.float64]:
    """For 1 <= k <= n. A plain difference of two lgammas would lose every digit to cancellation in a large urn."""
    single: NDArray[np.float64] = np.log(n)
    if (k == 1).all():
        return single
    low, high = n - k + 1, n + 1
    many = (low - 0.5) * np.log1p(k / low) + k * (np.log(high) - 1) + _remainder(high) - _remainder(low)
    return np.where(k == 1, single, many)


def precise_log_falling(n: int, k: int) -> Decimal:
    return _precise_log_factorial(n) - _precise_log_factorial(n - k)


def _precise_log_factorial(n: int) -> Decimal:
    if n < _SERIES_FROM:
        return Decimal(math.factorial(n)).ln()
    x = Decimal(n + 1)
    return (x - Decimal("0.5")) * x.ln() - x + _HALF_LOG_TAU + Decimal(_series(x))
