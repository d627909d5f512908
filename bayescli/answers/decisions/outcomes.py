"""What a variable's next value could be, and its chances at each point of a posterior."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayescli.answers.decisions.scenes import Scenes
from bayescli.answers.unseen import MissingCovariateError
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.laws import is_discrete, is_listed
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.axes import Array, TooLargeError
from bayescli.model.distributions import Distribution, IrrationalError
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Formula
from bayescli.model.queries import Given
from bayescli.model.rationals import floats
from bayescli.model.weights import Floats, Weights

_AT_ONCE = 1 << 19
_ALWAYS_LISTED = 1 << 22  # outcomes times points
_FIRST_BINS, _FINE_BINS = 32, 500
_NEGLIGIBLE, _LOG_NOTHING = 1e-9, -80.0
_TAIL = np.concatenate([1.04 ** np.arange(140), 250 * 4.0 ** np.arange(1, 16)]).cumsum()
_MOST_SPLITS = 60
_SIMULATED = 100_000
_SIMULATED_BY_INTEGRALS = 4_000  # each draw from a formula takes several


class Bins(NamedTuple):
    """Outcomes, or stretches (low, high] of them, in order. `scores` are [bin, column]."""

    lows: Array
    highs: Array
    scores: Array
    masses: Floats


class Work:
    """A count of chances that may be worked out."""

    def __init__(self, most: int = limits.QUERY_POINTS) -> None:
        self._most, self._done = most, 0

    def add(self, count: int) -> None:
        self._done += count
        if self._done > self._most:
            cause = f"weighing every outcome under every value of the unknowns goes past the limit of {self._most:,}"
            raise TooLargeError(cause, None, "use coarser grids, or fewer options")


def law_of(engine: Enumeration, position: int, given: Given) -> Formula:
    variable = engine.model.variables[position]
    law = engine.unknowns.bind(variable.law, given)
    if law.fields:
        name = min(law.fields).name
        raise MissingCovariateError(f"this needs a value for {quoted(name)}", None, f"{name}=...")
    return law


class Outcomes:
    def __init__(
        self,
        engine: Enumeration,
        posterior: Posterior,
        position: int,
        law: Formula,
        scenes: Scenes,
        work: Work,
        distribution: Distribution | None = None,
    ) -> None:
        """A `distribution` stands in for the law at the points."""
        self._engine, self._posterior, self._position, self._law = engine, posterior, position, law
        self._scenes, self._cells, self._work = scenes, scenes.cells, work
        self._named = engine.model.variables[position].outcomes
        self._is_whole = is_discrete(law)
        self._distribution = distribution or engine.likelihoods.laws.at(law, self._cells, predicts=True)

    @cached_property
    def listed(self) -> Array | None:
        if (listed := self._listed()) is None and self._scenes.is_exact:
            raise IrrationalError("a sum without end")
        if listed is not None and not len(listed):
            raise self._no_value_error()
        return listed

    def _listed(self) -> Array | None:
        """All of them, if they are few enough."""
        if self._named:
            return np.arange(len(self._named))
        self._engine.checked(self._law, self._cells, self._distribution.possibility())
        if not self._is_whole:
            return None
        points, (lows, highs) = self._distribution.support(), map(floats, self._distribution.bounds())
        low, high = float(np.nanmin(lows)), float(np.nanmax(highs))
        if high == np.inf and points is None and not self._scenes.is_exact:
            high = self._where_it_dies_away(low)
        if is_listed(self._law) or (points is None and (high - low) * self._scenes.size > _ALWAYS_LISTED):
            return points
        whole = self._cells.from_whole(np.arange(np.ceil(low), high + 1)) if high - low < _ALWAYS_LISTED else None
        return whole if points is None or whole is None else np.union1d(whole, points)

    def _where_it_dies_away(self, low: float) -> float:
        """Infinity, unless that is near enough for every value below it to be listed."""
        weights, count = self._scenes.weights, 32
        while count * self._scenes.size <= _ALWAYS_LISTED:
            last = np.array([[low + count]])
            is_past_the_bulk = (last > self._distribution.bulk()[0]) | (weights.data < _LOG_NOTHING)
            if is_past_the_bulk.all() and (weights * self._distribution.density(last)).data.max() < _LOG_NOTHING:
                return low + count
            count += count // 2
        return np.inf

    def chances(self, lows: Array, highs: Array) -> Array:
        """[bin, point]"""
        self._work.add(len(highs) * self._scenes.size)
        if self._named:
            each = [self._chance_of(int(at)).broadcast(self._cells.shape) for at in highs]
            weights = each[0].join(each)
        elif self.listed is not None:
            weights = self._distribution.density(highs[:, None])
        else:
            weights = self._distribution.between(lows[:, None], highs[:, None], "(]")
        return np.broadcast_to(weights.plain(), (len(highs), self._scenes.size))

    def _chance_of(self, outcome: int) -> Weights:
        engine, which = self._engine, frozenset([outcome])
        if self._position not in self._posterior.drawn:
            return engine.checked(self._law, self._cells, self._distribution.chance_of(which))
        chance = engine.next_chance(self._posterior, self._position, self._law, which).at(self._cells)
        return chance if self._scenes.is_exact else self._cells.numbers(chance.logs())

    def pieces(self, count: int) -> list[slice]:
        step = max(1, _AT_ONCE // self._scenes.size)
        return [slice(start, start + step) for start in range(0, count, step)]

    def scored(self, score: Callable[[Array], Array], tolerance: float) -> Bins:
        """`score` takes chances, and its largest column gains when a bin is split. A bin is split until that gain is
        within the tolerance, and until the column that leads is that of its neighbours."""

        def bins(lows: Array, highs: Array) -> Bins:
            each = (self.chances(lows[own], highs[own]) for own in self.pieces(len(highs)))
            columns = zip(*((score(chances), floats(chances) @ weights) for chances in each), strict=True)
            return Bins(lows, highs, *map(np.concatenate, columns))

        weights = np.exp(self._scenes.weights.logs()[0])
        if self.listed is not None:
            return bins(self.listed, self.listed)
        edges = self._edges(_FIRST_BINS, 3.0)
        found, gains = bins(edges[:-1], edges[1:]), np.full(len(edges) - 1, np.inf)
        for _ in range(_MOST_SPLITS):
            leaders, middles = found.scores.argmax(1), self._middles(found)
            ranges = np.ptp(found.scores, axis=1)
            changes = (leaders[1:] != leaders[:-1]) & (np.minimum(ranges[1:], ranges[:-1]) > 0)
            is_border = (np.pad(changes, (1, 0)) | np.pad(changes, (0, 1))) & (ranges > tolerance)
            is_split = ((gains > tolerance) | is_border) & (middles > found.lows) & (middles < found.highs)
            if not is_split.any():
                break
            left, right = bins(found.lows[is_split], middles[is_split]), bins(middles[is_split], found.highs[is_split])
            gain = left.scores.max(1) + right.scores.max(1) - found.scores[is_split].max(1)
            # A split that leaves nearly all on one side says nothing of what a fair one would gain.
            is_lopsided = np.minimum(left.masses, right.masses) < 0.1 * found.masses[is_split]
            both = [np.where(is_lopsided & (one.masses > _NEGLIGIBLE), np.inf, gain) for one in (left, right)]
            columns = [np.concatenate([old[~is_split], *new]) for old, *new in zip(found, left, right, strict=True)]
            order = columns[0].argsort()
            found = Bins(*(column[order] for column in columns))
            gains = np.concatenate([gains[~is_split], *both])[order]
        return found

    def unobservable(self) -> Array:
        """[point]: 1 where there is no next value, as from an empty urn."""
        if self._position in self._posterior.drawn and self.listed is not None:
            return self._cells.from_whole(self.chances(self.listed, self.listed).max(0) == 0)
        return self._cells.from_whole(~self._cells.flat(self._distribution.possibility().is_positive()))

    def fine(self, cuts: Floats) -> tuple[Array, Array, Array]:
        """Narrow bins that reach far into the tails, none of which spans a cut; and a value to stand for each."""
        if self.listed is not None:
            return self.listed, self.listed, self.listed
        coarseness = 1 if self._scenes.kind in ("grid", "nodes") else 5  # draws have a far larger error of their own
        inner, tail = self._edges(_FINE_BINS // coarseness, 4.0)[1:-1], _TAIL[::-coarseness]
        step = max(np.ptp(inner) / 400, 0.2 * self._is_whole) or abs(inner[0]) or 1.0
        if self._is_whole:
            inner = np.arange(inner[0], inner[-1] + 1) if step < 5 else inner
            cuts = np.concatenate([np.floor(cuts), np.ceil(cuts) - 1])
        edges = np.concatenate([inner[0] - step * tail, inner, inner[-1] + step * tail, cuts[np.isfinite(cuts)]])
        edges = np.unique([-np.inf, *(np.floor(edges) if self._is_whole else edges), np.inf])
        lows, highs = edges[:-1], edges[1:]
        middles = np.where(np.isinf(lows), highs, np.where(np.isinf(highs), lows, (lows + highs) / 2))
        return lows, highs, middles + 0.5 * (self._is_whole & np.isfinite(highs - lows))

    def means(self) -> Array:
        """[1, point]"""
        return np.broadcast_to(self._distribution.moments()[0], self._cells.shape)

    @cached_property
    def _simulated(self) -> Floats:
        random, size = np.random.default_rng(0), self._scenes.size
        is_slow = not self._is_whole and any(law.op == "density" for law in self._law.cases())
        count = _SIMULATED_BY_INTEGRALS if is_slow else _SIMULATED
        values = self._distribution.draw(random, (max(1, count // size), size))
        return np.asarray(values, float)

    def _edges(self, count: int, reach: float) -> Floats:
        """Quantiles of the prediction, out to so many sds as if it were normal."""
        values = self._simulated
        weights = np.broadcast_to(self._scenes.weights.plain(), values.shape)[np.isfinite(values)]
        if not weights.any():
            raise self._no_value_error()
        levels = 1 / (1 + np.exp(-np.sinh(np.linspace(-1, 1, count) * 1.5) * reach * 1.25))
        inner = np.quantile(values[np.isfinite(values)], levels, weights=weights, method="inverted_cdf")
        return np.unique([-np.inf, *inner, np.inf])

    def _no_value_error(self) -> InputError:
        cause = f"{quoted(self._engine.model.variables[self._position].name)} has no next value to weigh"
        return InputError(cause, self._law.place, "check its arguments: under them, nothing can be observed")

    def _middles(self, bins: Bins) -> Floats:
        """An endless bin is cut as far out again as all the others reach."""
        first, last = bins.highs[0], bins.lows[-1]
        reach = max(last - first, 1.0 * self._is_whole) or abs(first) or 1.0
        middles = np.concatenate([[first - reach], (bins.lows[1:-1] + bins.highs[1:-1]) / 2, [last + reach]])
        return np.floor(middles) if self._is_whole else middles
