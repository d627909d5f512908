"""The posterior predictive of one numeric variable: its law, averaged over the cells."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from bayescli.answers.points import UndefinedError
from bayescli.answers.statistics import Moments
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import TIED_WITHIN
from bayescli.engines.laws import is_discrete
from bayescli.engines.network import Network
from bayescli.model import limits
from bayescli.model.axes import Array, TooLargeError, in_order
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution
from bayescli.model.formula import Formula
from bayescli.model.rationals import floats
from bayescli.model.threads import BLOCK, sum_over_rows

Tail = Callable[[float, bool], float]  # P(X > x) if upper, else P(X <= x)
_SCAN_POINTS = 401
_ZOOM_POINTS = 17
_MOST_ZOOMS = 40


class Mixture:
    """For a single row. Cells under which nothing could be observed drop out."""

    def __init__(self, engine: Enumeration, network: Network, law: Formula, negligible: float = 1e-14) -> None:
        """Tails and densities leave out the lightest cells, up to a total weight that is `negligible`."""
        self._negligible = negligible
        self._engine = engine
        self._law = law
        self._axes = in_order(law.axes)
        self.is_discrete = is_discrete(law)
        self._cells = cells = Cells.grid(self._axes, network.exact)
        self._whole = engine.likelihoods.laws.at(law, cells, predicts=True)
        self._weights = network.joint(self._axes)
        is_possible = engine.checked(law, cells, self._whole.possibility()).is_positive()
        if not is_possible.all():
            engine.note_unobservable(law, network, cells, ~is_possible)
            self._weights = self._weights.only(is_possible)
            if not self._weights.is_positive().any():
                raise UndefinedError(
                    "nothing could be observed under any hypothesis", None, "check the family's arguments"
                )
            self._weights = self._weights.flat().normalised().reshape(*self._weights.shape)
        self._thinned: dict[float, list[tuple[Array, Distribution]]] = {}

    def moments(self) -> tuple[Array, Array]:
        """The mean and the variance, each [1]."""
        means, variances = map(self._cells.flat, self._whole.moments())
        moments = Moments(self._weights.flat())
        mean = moments.mean(means)
        within = moments.mean(variances)
        return mean, np.where(within == np.inf, within, within + moments.covariance(means, means, (mean, mean)))

    def bounds(self) -> tuple[float, float]:
        is_alive = self._weights.is_positive().ravel()
        low, high = (self._cells.flat(floats(bound))[is_alive] for bound in self._whole.bounds())
        return float(low.min()), float(high.max())

    def support(self) -> Array | None:
        return self._whole.support()

    def weighty_cells(self) -> int:
        return int(self._is_weighty(self._negligible).sum())

    def _is_weighty(self, negligible: float) -> Array:
        logs = self._weights.logs().ravel()
        return logs > math.log(negligible) - math.log(logs.size)

    def _thin(self, negligible: float) -> list[tuple[Array, Distribution]]:
        """The cells that hold all but so much of the weight, in blocks: their chances, and the law at them."""
        if negligible not in self._thinned:
            logs, kept = self._weights.logs().ravel(), np.flatnonzero(self._is_weighty(negligible))
            total = np.exp(logs[kept]).sum()
            self._thinned = {negligible: []}
            for block in np.split(kept, range(BLOCK, len(kept), BLOCK)):
                cells = Cells(dict(zip(self._axes, np.unravel_index(block, self._cells.shape)[1:], strict=True)))
                law = self._engine.likelihoods.laws.at(self._law, cells, predicts=True)
                self._thinned[negligible].append((np.exp(logs[block]) / total, law))
        return self._thinned[negligible]

    @cached_property
    def bulk(self) -> tuple[float, float]:
        blocks = self._thin(self._negligible)
        chances, law = max(blocks, key=lambda block: block[0].max())
        centre = float(np.broadcast_to(law.bulk()[0], chances.shape)[chances.argmax()])
        spreads = ((chances, *law.bulk()) for chances, law in blocks)
        width = math.fsum(
            (chances * np.minimum(widths + np.abs(centres - centre), 1e100)).sum()
            for chances, centres, widths in spreads
        )
        return (centre if math.isfinite(centre) else 0.0), (width if 0 < width < 1e50 else 1.0)

    def tail(self, x: float, upper: bool, beyond: float = 1.0) -> float:
        """`beyond` is about how small the tail will be."""
        blocks = self._thin(max(1e-300, self._negligible * min(1, 1000 * beyond)))
        ends = (np.array([x]), np.array([np.inf])) if upper else (np.array([-np.inf]), np.array([x]))

        def part(which: slice) -> Array:
            ((chances, law),) = blocks[which]
            return np.asarray((chances * law.between(*ends, "(]").plain()).sum())

        return float(sum_over_rows(part, len(blocks), 1))

    def quantile(self, level: Fraction) -> float:
        if level in (0, 1):
            return self.bounds()[int(level)]
        beyond = float(min(level, 1 - level))
        return solve(lambda x, upper: self.tail(x, upper, beyond), level, *self.bulk, self.is_discrete)

    def densities(self, points: Array) -> Array:
        densities = np.zeros(len(points))
        for chances, law in self._thin(self._negligible):
            for start in range(0, len(points), step := max(1, BLOCK // len(chances))):
                densities[start : start + step] += (
                    law.density(points[start : start + step, None]).plain() * chances
                ).sum(1)
        return densities

    def chances(self, points: Array) -> Array:
        """Of a discrete variable, at many points."""
        if len(points) * self.weighty_cells() > limits.QUERY_POINTS:
            cause = f"{len(points):,} values under each of {self.weighty_cells():,} cells go past the limit of a query"
            raise TooLargeError(
                cause, None, "ask for its mean or an interval, or work from the draws of `bayes sample`"
            )
        return self.densities(points)

    def _scan(self, beyond: Fraction) -> tuple[Array, Array]:
        """The density across all but so much of each tail, and at the ends of the support if they are near."""
        first, last = self.quantile(beyond), self.quantile(1 - beyond)
        ends = [end for end in self.bounds() if math.isfinite(end)]
        middle = np.linspace(self.quantile(Fraction(1, 20)), self.quantile(Fraction(19, 20)), _SCAN_POINTS)
        outwards = [
            start + (end - start) * np.geomspace(1e-6, 1, 40) for start, end in ((middle[0], first), (middle[-1], last))
        ]
        points = np.unique(np.concatenate([*outwards, middle, ends]))
        return points, self.densities(points)

    def mode(self) -> float:
        """Of a continuous variable."""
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
        """Of a continuous variable: where its density is above the height at which that holds the level."""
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


def solve(tail: Tail, level: Fraction, centre: float, width: float, is_whole: bool) -> float:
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
    if not is_whole and abs(at_low) <= 1e-14 * beyond:
        return centre
    growth = 2.0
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
        if high - low <= max(float(is_whole), 4e-16 * max(abs(low), abs(high))):
            break
        # Regula falsi with damping; every fourth step halves the bracket, whatever the function's shape.
        x = low - at_low * (high - low) / (at_high - at_low)
        x = x if step % 4 != 3 and low < x < high and not is_whole else _middle(low, high)
        x = 0.0 if low < 0 < high else float(min(max(math.floor(x), low + 1), high - 1)) if is_whole else x
        at_x = excess(x)
        if not is_whole and abs(at_x) <= 1e-14 * beyond:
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
