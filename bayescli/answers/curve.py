"""The mode and the highest-density region of a continuous quantity."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property

import numpy as np

from bayescli.answers.roots import solve
from bayescli.model.axes import Array
from bayescli.model.errors import UntrustedError

_SCAN_POINTS = 401
_ZOOM_POINTS = 17
_MOST_ZOOMS = 40
_MOST_PIECES = 200


class Curve(ABC):
    landmarks: Array = np.zeros(0)  # places where it may have a narrow peak

    @cached_property
    @abstractmethod
    def bulk(self) -> tuple[float, float]:
        """A rough centre and width."""

    @abstractmethod
    def bounds(self) -> tuple[float, float]: ...

    @abstractmethod
    def tail(self, x: float, upper: bool) -> float: ...

    @abstractmethod
    def quantile(self, level: Fraction) -> float: ...

    @abstractmethod
    def densities(self, points: Array) -> Array: ...

    def _scan(self, beyond: Fraction) -> tuple[Array, Array]:
        """The density across all but so much of each tail, and at the ends of the support if they are near."""
        first, last = self.quantile(beyond), self.quantile(1 - beyond)
        ends = [end for end in self.bounds() if math.isfinite(end)]
        middle = np.linspace(self.quantile(Fraction(1, 20)), self.quantile(Fraction(19, 20)), _SCAN_POINTS)
        outwards = [
            start + (end - start) * np.geomspace(1e-6, 1, 40) for start, end in ((middle[0], first), (middle[-1], last))
        ]
        points = np.unique(np.concatenate([*outwards, middle, ends, self.landmarks]))
        return points, self.densities(points)

    def mode(self) -> float:
        points, densities = self._scan(Fraction(1, 10_000))
        for _ in range(_MOST_ZOOMS):
            at = int(np.argmax(densities >= densities.max() * (1 - 1e-15)))
            best = float(points[at])
            # A peak is flat, so its place has only half the digits.
            unit = 1e-6 * min(self.bulk[1], *(abs(best - end) for end in self.bounds()))
            points = np.linspace(points[max(0, at - 1)], points[min(len(points) - 1, at + 1)], _ZOOM_POINTS)
            if points[-1] - points[0] < unit / 10:
                break
            densities = self.densities(points)
        return _to_digits(best, unit)

    def highest_density(self, level: Fraction) -> list[list[float]]:
        """Where its density is above the height at which that holds the level."""
        if level == 1:
            return [list(self.bounds())]
        points, densities = self._scan((1 - level) / 1000)

        def tail(depth: float, upper: bool) -> float:
            region = _above(points, densities, math.exp(min(-depth, 700)))[0].tolist()
            mass = math.fsum(self.tail(end, False) - self.tail(start, False) for start, end in region)
            return 1 - mass if upper else mass

        depth, step, region = math.log(self.bulk[1]), 1.0, np.empty((0, 2))
        for _ in range(_MOST_ZOOMS):
            depth, step, before = solve(tail, level, depth, step, is_whole=False), 1e-3, region
            region, after = _above(points, densities, math.exp(min(-depth, 700)))
            if len(region) > _MOST_PIECES:  # rounding noise decides, and each zoom would multiply the pieces
                raise UntrustedError("its density is too flat or ragged for an hdi", None, "ask for an interval")
            gaps = points[np.minimum(after, len(points) - 1)], points[np.maximum(after - 1, 0)]
            is_close = (gaps[0] - gaps[1] <= 1e-7 * np.diff(region).min(initial=np.inf)).all()
            if is_close and before.shape == region.shape:
                break
            closer = np.linspace(*gaps, _ZOOM_POINTS).ravel()
            points, first = np.unique(np.concatenate([points, closer]), return_index=True)
            densities = np.concatenate([densities, self.densities(closer)])[first]
        return [[_to_digits(end, 1e-7 * (piece[1] - piece[0])) for end in piece] for piece in region.tolist()]


def _to_digits(value: float, unit: float) -> float:
    return round(value, -math.floor(math.log10(unit))) + 0.0 if unit > 0 else value


def _above(points: Array, densities: Array, height: float) -> tuple[Array, Array]:
    """[piece, 2]: where the line through the densities is above the height; and the point after each crossing."""
    after = np.flatnonzero(np.diff(densities > height, prepend=False, append=False))
    right, left = np.minimum(after, len(points) - 1), np.maximum(after - 1, 0)
    share = (height - densities[left]) / (densities[right] - densities[left])
    ends = points[left] + np.where(np.isfinite(share), share, 1.0) * (points[right] - points[left])
    return ends.reshape(-1, 2), after
