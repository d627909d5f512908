"""An unknown's range, stretched over the whole line. A density that is infinite at an end becomes a mere tail."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bayescli.model.axes import Array, Axis, Interval, as_array
from bayescli.model.cells import Cells
from bayescli.model.special import log_logistic
from bayescli.model.weights import Floats

# Points, all equally many: for a continuous axis its values, and for a discrete one its positions.
Spots = dict[Axis, Array]
_NEAREST = 1e-11  # to an end that is not 0, relative to it: nearer, a float cannot say how near


def count_of(spots: Mapping[Any, Array]) -> int:
    return len(next(iter(spots.values()))) if spots else 1


def taken(spots: Spots, which: Any) -> Spots:
    return {axis: values[which] for axis, values in spots.items()}


def cells_at(spots: Spots) -> Cells:
    """[1, point]: the first dimension is for rows of observations."""
    return Cells({axis: values[None] for axis, values in spots.items()}, shape=(1, count_of(spots)))


class Coordinate(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def of(cls, axis: Axis) -> "Coordinate":
        assert isinstance(axis.domain, Interval)
        return cls(axis.domain.low, axis.domain.high)

    @property
    def is_free(self) -> bool:
        return self.low == -math.inf and self.high == math.inf

    def value(self, t: Floats) -> Floats:
        low, high = self
        if math.isinf(high - low):
            return t if self.is_free else low + np.exp(t) if low > -math.inf else high - np.exp(-t)
        inwards = (high - low) * np.exp(log_logistic(-np.abs(t)))
        middle = (low + high) / 2 + (high - low) / 2 * np.tanh(t / 2)
        return np.where(np.abs(t) < 1, middle, np.where(t < 0, low + inwards, high - inwards))

    def position(self, x: Floats) -> Floats:
        """NaN outside the range."""
        low, high = self
        if self.is_free:
            return x
        return (np.log(x - low) if low > -math.inf else 0.0) - (np.log(high - x) if high < math.inf else 0.0) + 0 * x

    def log_slope(self, x: Floats) -> Floats:
        """Of the value against the position. It is worked out from the rounded value, as the density there is."""
        low, high = self
        logs = (np.log(x - low) if low > -math.inf else 0.0) + (np.log(high - x) if high < math.inf else 0.0) + 0 * x
        return as_array(logs - (math.log(high - low) if math.isfinite(high - low) else 0.0))

    def limits(self, decades: float) -> tuple[float, float]:
        """The positions of values that are so many powers of ten from 1, or as near to an end as can be told."""
        low, high = self
        if self.is_free:
            return -(10.0**decades), 10.0**decades
        reach, unit = decades * math.log(10), math.log(high - low) if math.isfinite(high - low) else 0.0
        first, last = (math.log(abs(end) * _NEAREST) - unit if 1e-290 < abs(end) < math.inf else -reach for end in self)
        return min(first, -5.0) if unit else first, max(-last, 5.0) if unit else -last

    def snapped(self, x: Floats, within: Floats | float) -> Floats:
        return np.where(x - self.low <= within, self.low, np.where(self.high - x <= within, self.high, x))
