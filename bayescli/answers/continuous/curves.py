"""Densities of continuous unknowns and of formulas of them, for their modes and highest-density regions."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from bayescli.answers.curve import Curve
from bayescli.answers.roots import solve
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.continuous.marginals import Blended, Tabulated
from bayescli.model.axes import Array
from bayescli.model.distributions import Distribution
from bayescli.model.errors import UntrustedError
from bayescli.model.weights import Floats

_FIRST_KNOTS = 25
_MOST_KNOTS = 300
_CLOSE = 2e-6
_AT_ONCE = 1 << 21


class DistributionCurve(Curve):
    def __init__(self, law: Distribution) -> None:
        self._law = law
        self.landmarks = law.weighty_values if isinstance(law, Tabulated) else np.zeros(0)

    @cached_property
    def bulk(self) -> tuple[float, float]:
        low, centre, high = quantiles(self._law, np.array([0.16, 0.5, 0.84])).tolist()
        return centre, (high - low) / 2

    def bounds(self) -> tuple[float, float]:
        low, high = self._law.bounds()
        return float(low[0]), float(high[0])

    def tail(self, x: float, upper: bool) -> float:
        low, high = np.array([[x], [np.inf]] if upper else [[-np.inf], [x]])
        return float(self._law.between(low, high, "(]").plain()[0])

    def quantile(self, level: Fraction) -> float:
        return float(quantiles(self._law, np.array([float(level)]))[0])

    def densities(self, points: Array) -> Array:
        count = 1 + len(points) * len(self._law.log_weights) // _AT_ONCE if isinstance(self._law, Blended) else 1
        return np.concatenate([self._law.density(some).plain() for some in np.array_split(points, count)])


class SplineCurve(Curve):
    """Where each point of the cumulative distribution is an integral of its own, a quintic through a few of them."""

    ENDS = (Fraction(1, 10**7), 1 - Fraction(1, 10**7))

    def __init__(self, cumulative: Callable[[float], float], draws: Floats, low: float, high: float) -> None:
        from scipy.interpolate import make_interp_spline

        first, self._centre, last = np.quantile(draws if len(draws) else [np.nan], [0.16, 0.5, 0.84]).tolist()
        self._width, self._ends = last - first, (low, high)
        knots = np.linspace(self._stretched(np.array(low)), self._stretched(np.array(high)), _FIRST_KNOTS)
        if not (np.diff(knots) > 0).all():
            cause = "too few of its values are finite, distinct and meet the condition to show a density"
            raise UntrustedError(cause, None, "ask for its median or an interval")
        known = {u: cumulative(self._value(u)) for u in knots.tolist()}
        doubts = list(zip(knots[:-1].tolist(), knots[1:].tolist(), strict=True))
        while doubts:
            if len(known) > _MOST_KNOTS:
                raise UntrustedError("its density is too rough to follow", None, "ask for its median or an interval")
            self._spline = make_interp_spline(*zip(*sorted(known.items()), strict=True), k=5)
            middles = {(a + b) / 2: (a, b) for a, b in doubts}
            known |= {u: cumulative(self._value(u)) for u in middles}
            doubts = [
                pair
                for u, (a, b) in middles.items()
                for pair in ((a, u), (u, b))
                if abs(self._spline(u) - known[u]) > _CLOSE
            ]
        self._spline = make_interp_spline(*zip(*sorted(known.items()), strict=True), k=5)

    def _stretched(self, x: Array) -> Array:
        return np.asarray(np.arcsinh((np.clip(x, *self._ends) - self._centre) / self._width))

    def _value(self, u: float) -> float:
        return float(self._centre + self._width * np.sinh(u))

    @cached_property
    def bulk(self) -> tuple[float, float]:
        return self._centre, self._width / 2

    def bounds(self) -> tuple[float, float]:
        return self._ends

    def tail(self, x: float, upper: bool) -> float:
        below = (
            0.0
            if x <= self._ends[0]
            else 1.0
            if x >= self._ends[1]
            else float(self._spline(self._stretched(np.array(x))))
        )
        return 1 - below if upper else below

    def quantile(self, level: Fraction) -> float:
        return solve(self.tail, level, *self.bulk, is_whole=False)

    def densities(self, points: Array) -> Array:
        u = self._stretched(points)
        return np.asarray(self._spline(u, 1) / (self._width * np.cosh(u)))
