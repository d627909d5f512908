"""One continuous unknown's own posterior: a named family, a mixture of normals, or the panels of an integral."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from bayescli.engines.continuous.coordinates import Coordinate
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.continuous.lines import NODES, TO_SERIES, Lines
from bayescli.engines.continuous.nesting import node_shares
from bayescli.model.axes import Array
from bayescli.model.distributions import Distribution, FamilyAt
from bayescli.model.families import FAMILIES
from bayescli.model.formula import Formula, number
from bayescli.model.special import scipy
from bayescli.model.weights import Counts, Floats, Logs, Weights

if TYPE_CHECKING:
    from numpy.random import Generator

Number = Fraction | float
_SMOOTH_RANGE = 60.0
_MOST_COMPARED = 100_000  # values times lines


class Closed(NamedTuple):
    family: str
    arguments: tuple[Number, ...]

    @property
    def law(self) -> Formula:
        return Formula("family", [number(argument) for argument in self.arguments], FAMILIES[self.family])

    def __str__(self) -> str:
        return f"{self.family}({', '.join(map(_brief, self.arguments))})"


def _brief(value: Number) -> str:
    """A count with a half added keeps its half."""
    return f"{float(value):.{15 if 1000 * value % 1 == 0 else 7}g}"


def closed_together(each: Sequence[Closed], exact: bool = False) -> FamilyAt:
    """[which]: they are all of one family."""
    columns = np.array([one.arguments for one in each], object if exact else float).T
    return FamilyAt(FAMILIES[each[0].family], list(columns), exact)


class Blended(Distribution):
    """A mixture over the last axis of some distributions."""

    numbers = Logs

    def __init__(self, parts: Distribution, log_weights: Floats, moments: tuple[Array, Array] | None = None) -> None:
        """`moments` are for when they are known better than the mixture's points can tell, as with heavy tails."""
        self.parts = parts
        self.is_discrete = parts.is_discrete
        self.log_weights, self._weights = log_weights, Logs(log_weights)
        self._known = moments

    def _averaged(self, weights: Weights) -> Weights:
        return (weights * self._weights).sum()[..., 0]

    def density(self, x: Array) -> Weights:
        return self._averaged(self.parts.density(x[..., None]))

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        return self._averaged(self.parts.between(low[..., None], high[..., None], ends))

    def chance_of(self, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        return self._averaged(self.parts.chance_of(outcomes, inverted))

    def _mixed(self, centres: Array, squares: Array) -> tuple[Array, Array]:
        chances = self._weights.plain()
        mean = np.atleast_1d((chances * centres).sum(-1))
        spread = (chances * (squares + np.square(centres - mean[..., None]))).sum(-1)
        return mean, np.where((squares == np.inf).any(-1), np.inf, spread)

    def moments(self) -> tuple[Array, Array]:
        return self._known or self._mixed(*self.parts.moments())

    def bulk(self) -> tuple[Array, Array]:
        centres, widths = np.broadcast_arrays(*self.parts.bulk(), self._weights.data)[:2]
        centre = np.atleast_1d(centres[..., self.log_weights.argmax() % centres.shape[-1]])
        spread = (np.log(widths + np.abs(centres - centre[..., None]) + 1e-300) * self._weights.plain()).sum(-1)
        return centre, np.exp(np.nan_to_num(spread))

    def bounds(self) -> tuple[Array, Array]:
        low, high = self.parts.bounds()
        return np.atleast_1d(low.min(-1)), np.atleast_1d(high.max(-1))

    def support(self) -> Array | None:
        return self.parts.support()

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        return quantiles(self, random.random(shape))


class NormalMixture(Blended):
    def __init__(
        self, means: Floats, sds: Floats, log_weights: Floats, moments: tuple[Array, Array] | None = None
    ) -> None:
        super().__init__(FamilyAt(FAMILIES["Normal"], [means, sds], False), log_weights, moments)
        self._means, self._sds, self._known = means, sds, self.moments()

    def quick_quantiles(self, levels: Floats) -> Floats:
        """To about 1e-8 sd. Where it is nearly a normal, one or two of Halley's steps from that are enough."""
        mean, variance = self.moments()
        x = mean + np.sqrt(variance) * scipy().ndtri(levels)
        heights = (chances := self._weights.plain()) / (self._sds * math.sqrt(math.tau))
        for _ in range(5):
            z = (x[..., None] - self._means) / self._sds
            densities = np.exp(-0.5 * z * z) * heights
            newton = (scipy().ndtr(z) @ chances - levels) / (density := densities.sum(-1))
            x = x - newton / (1 + newton * (densities * z / self._sds).sum(-1) / (2 * density))
            if (np.abs(newton) < 2e-3 * self._sds[..., chances.argmax()]).all():
                return np.asarray(x)
        return quantiles(self, levels, within=1e-9)

    def quick_modes(self, medians: Floats) -> Floats | None:
        """By Newton's steps on the log of the density, if each has a peak close to its median."""
        x, heights, sd = medians, self._weights.plain() / self._sds, np.sqrt(self.moments()[1])
        for _ in range(6):
            z = (x[..., None] - self._means) / self._sds
            shares = np.exp(-0.5 * z * z) * heights
            shares /= shares.sum(-1, keepdims=True)
            slope = -(shares * z / self._sds).sum(-1)
            bend = slope**2 - (shares * (z * z - 1) / self._sds**2).sum(-1)
            x = x + slope / bend
            if ((bend > 0) & (np.abs(slope / bend) < 1e-4 * sd) & (np.abs(x - medians) < sd / 2)).all():
                return np.asarray(x)
        return None

    @classmethod
    def together(cls, each: Sequence["NormalMixture"]) -> "NormalMixture":
        """[which]: they have the same weights."""
        means, sds, mean, variance = map(
            np.array, zip(*((one._means, one._sds, *one.moments()) for one in each), strict=True)
        )
        return cls(means, sds, each[0].log_weights, (mean[:, 0], variance[:, 0]))


class Tabulated(Distribution):
    """The outermost lines of an integral, one for each cell of the discrete unknowns, with those cells' chances."""

    numbers = Logs
    is_discrete = False

    def __init__(self, lines: Lines, coordinate: Coordinate, chances: Floats, moments: tuple[Array, Array]) -> None:
        self._guide, self._coordinate, self._moments = lines.guide, coordinate, moments
        self._chances = np.where(lines.totals.logs[:, 0] > -np.inf, chances, 0.0)
        self._lines = np.flatnonzero(self._chances > 1e-18)
        self._panels = panels = lines.panels
        totals = np.nan_to_num(lines.totals.logs[:, 0], neginf=0)
        self._logs = panels.density - totals[panels.line, None]
        halves = (panels.end - panels.start)[:, None] / 2
        self._integrals = legendre.legint(np.exp(self._logs) @ TO_SERIES.T * halves, lbnd=-1, axis=1)
        self._masses = self._integrals.sum(1)
        self._firsts = panels.line.searchsorted(np.arange(len(chances) + 1))
        beyond = np.exp(lines.beyond - totals[:, None])
        runs = np.split(self._masses, self._firsts[1:-1])
        self._below = np.concatenate(
            [np.cumsum([start, *run[:-1]]) for start, run in zip(beyond[:, 0], runs, strict=True)]
        )
        self._above = np.concatenate(
            [np.cumsum([end, *run[:0:-1]])[::-1] for end, run in zip(beyond[:, 1], runs, strict=True)]
        )
        self._shares = np.exp(node_shares(lines)) * self._chances[panels.line, None]

    @cached_property
    def weighty_values(self) -> Floats:
        """In order, and close enough together to show every peak."""
        positions = self._guide.position(self._panels.line[:, None], self._panels.nodes())
        is_weighty = self._shares > 1e-9 * self._shares.max()
        values, shares = self._coordinate.value(positions[is_weighty]), self._shares[is_weighty]
        if len(self._lines) * len(values) <= _MOST_COMPARED:
            return np.unique(values)
        order = values.argsort()  # the lines overlap, and even steps of probability crowd where the peaks are
        return np.unique(values[order[shares[order].cumsum().searchsorted(np.linspace(0, 1 - 1e-6, 300))]])

    def _located(self, x: Array) -> tuple[Counts, Floats, Floats]:
        """[…, line]: the panel, the place in it from -1 to 1 or else beyond, and u."""
        t = self._coordinate.position(np.clip(x, *self._coordinate))
        t = np.where(x <= self._coordinate.low, -np.inf, np.where(x >= self._coordinate.high, np.inf, t))
        u, panels = self._guide.stretched(self._lines, t[..., None]), self._panels
        low, high = (
            np.broadcast_to(ends, u.shape) for ends in (self._firsts[self._lines], self._firsts[self._lines + 1] - 1)
        )
        while (low < high).any():
            is_past = u >= panels.start[middle := (low + high + 1) // 2]
            low, high = np.where(is_past, middle, low), np.where(is_past | (low == high), high, middle - 1)
        return low, 2 * (u - panels.start[low]) / (panels.end - panels.start)[low] - 1, u

    def density(self, x: Array) -> Weights:
        """Its log is interpolated, which keeps it right where it is small, and at an end of the range."""
        first, last = (self._coordinate.value(np.array(end)) for end in self._guide.limits)
        is_inside, x = (x >= self._coordinate.low) & (x <= self._coordinate.high), np.clip(x, first, last)
        at, place, u = self._located(x)
        logs, inside = self._logs[at], place.clip(-1, 1)
        smooth = (legendre.legvander(inside, len(NODES) - 1) * (np.nan_to_num(logs, neginf=0) @ TO_SERIES.T)).sum(-1)
        after = NODES.searchsorted(inside).clip(1, len(NODES) - 1)[..., None]
        left, right = (np.take_along_axis(logs, one, -1)[..., 0] for one in (after - 1, after))
        share = (inside - NODES[after[..., 0] - 1]) / np.diff(NODES)[after[..., 0] - 1]
        rough = np.nan_to_num(left + share * (right - left), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
        logs = np.where(np.ptp(logs, axis=-1) < _SMOOTH_RANGE, smooth, rough) - self._guide.log_slope(self._lines, u)
        chances = np.where(np.abs(place) <= 1 + 1e-9, np.exp(logs), 0.0) @ self._chances[self._lines]
        return Logs(np.where(is_inside, np.log(chances) - self._coordinate.log_slope(x), -np.inf))

    def _tail(self, x: Array, upper: bool) -> Floats:
        at, place, _ = self._located(x)
        part = (legendre.legvander(place.clip(-1, 1), len(NODES)) * self._integrals[at]).sum(-1)
        part = np.where(place <= -1, 0.0, np.where(place >= 1, self._masses[at], part.clip(0, self._masses[at])))
        tails = (self._above[at] + (self._masses[at] - part) if upper else self._below[at] + part) @ self._chances[
            self._lines
        ]
        return np.where(x <= self._coordinate.low, upper, np.where(x >= self._coordinate.high, not upper, tails))

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        up_to_high, from_low = self._tail(high, upper=False), self._tail(low, upper=True)
        from_below, from_above = up_to_high - self._tail(low, upper=False), from_low - self._tail(high, upper=True)
        return Logs.lift(np.maximum(np.where(up_to_high < from_low, from_below, from_above), 0))

    def moments(self) -> tuple[Array, Array]:
        return self._moments

    def bounds(self) -> tuple[Array, Array]:
        return np.array([self._coordinate.low]), np.array([self._coordinate.high])

    def bulk(self) -> tuple[Array, Array]:
        positions = self._guide.position(self._panels.line[:, None], self._panels.nodes()).ravel()
        order = positions.argsort()
        ranks = self._shares.ravel()[order].cumsum().searchsorted([0.16, 0.5, 0.84])
        low, centre, high = self._coordinate.value(positions[order[ranks]])
        return np.array([centre]), np.array([(high - low) / 2])

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        return quantiles(self, random.random(shape))


Marginal = Closed | NormalMixture | Tabulated


def law_of(marginal: Marginal) -> Formula:
    return marginal.law if isinstance(marginal, Closed) else Formula("given", value=marginal)


def distribution_of(marginal: Marginal) -> Distribution:
    return closed_together([marginal]) if isinstance(marginal, Closed) else marginal
