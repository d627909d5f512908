"""A density over up to three continuous unknowns, for each cell of some discrete ones, integrated adaptively."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bayescli.data.statistics import factor_r
from bayescli.engines.continuous.climbing import Height, Peaks, climbed, longest_frame
from bayescli.engines.continuous.coordinates import Coordinate, Spots, count_of, taken
from bayescli.engines.continuous.lines import Values
from bayescli.engines.continuous.marginals import Tabulated
from bayescli.engines.continuous.nesting import Cut, Dimension, Nest, Nodes
from bayescli.engines.continuous.search import Search
from bayescli.engines.continuous.surrogate import Surrogate, surrogate
from bayescli.model.axes import Array, Axes, Axis, cell_count
from bayescli.model.errors import ImproperError, UntrustedError, listed
from bayescli.model.weights import Counts, Floats

ACCURACY = 1e-4
_THINNEST = 1e-9  # a ridge's width over its length
_FAINTEST_PEAK = 30.0
_METROPOLIS_STEPS = 16


class _Pass(NamedTuple):
    nest: Nest
    totals: Values  # [cell]: the mass, and the first two moments of the outermost unknown about its peak
    centres: Floats


def cells_numbered(parents: Axes, numbers: Counts) -> Spots:
    """The inverse of `cell_of`."""
    positions = np.unravel_index(numbers, [axis.size for axis in parents]) if parents else ()
    return dict(zip(parents, positions, strict=True))


def every_cell(parents: Axes) -> Spots:
    return cells_numbered(parents, np.arange(cell_count(parents)))


def cell_of(parents: Axes, spots: Spots) -> Counts:
    if not parents:
        return np.zeros(count_of(spots), np.int64)
    return np.asarray(np.ravel_multi_index([spots[axis] for axis in parents], [axis.size for axis in parents]))


def mixed_moments(chances: Floats, centres: Floats, first: Floats, second: Floats) -> tuple[Array, Array]:
    """The mean and the variance, from each cell's moments about its own centre: [cell, …]."""
    is_alive = chances > 0
    chances, centres, first, second = chances[is_alive], centres[is_alive], first[is_alive], second[is_alive]
    mean = chances @ (centres + first)
    variance = chances @ (second - first**2 + np.square(centres + first - mean))
    mean = np.where(np.abs(mean) < 1e-12 * np.sqrt(variance), np.where(variance < np.inf, 0.0, mean), mean)
    return mean, np.where((second == np.inf).any(0), np.inf, variance)


class Integral:
    work = 0

    def __init__(
        self,
        axes: Axes,
        parents: Axes,
        log_density: Callable[[Spots], Floats],
        search: Search,
        cuts: Callable[[Axis], Iterable[Cut]],
        improper: Sequence[Axis] = (),
    ) -> None:
        """`improper` are the axes whose priors are."""
        self.axes, self.parents, self.log_density = axes, parents, log_density
        self._cells, self._count = every_cell(parents), cell_count(parents)
        self._search = search
        self._cuts = {axis: list(cuts(axis)) for axis in axes}
        self._improper = improper
        self._height = search.height(log_density, is_stretched=True)

    def quick_log_density(self, spots: Spots) -> Floats:
        """For many points."""
        if self._surrogate is None:
            return self.log_density(spots)
        logs = self._surrogate.logs(self._positions(spots))
        if (is_far := np.isnan(logs)).any():
            logs[is_far] = self.log_density(taken(spots, is_far))
        return logs

    def has_mass(self) -> bool:
        return self._search.finds_mass(self._height) if self.axes else bool((self.log_masses > -np.inf).any())

    def log_masses_or_infinity(self) -> Floats:
        try:
            return self.log_masses
        except ImproperError:
            return np.full(self._count, np.inf)

    @cached_property
    def log_masses(self) -> Floats:
        """[cell]"""
        if not self.axes:
            return self.log_density(self._cells)
        if not self.error <= ACCURACY:
            cause = f"the integral over {self._names} does not settle: its error is about {self.error:.1g}"
            remedy = "the posterior may be improper, or too rough or too narrow for a float; try a grid, with `values`"
            raise UntrustedError(cause, None, remedy)
        return np.asarray(np.median([one.totals.logs[:, 0] for one in self._passes.values()], axis=0))

    @cached_property
    def error(self) -> float:
        """Of a probability, or of a mean in sds. Each order of the unknowns is also a check on the others."""
        if not self.axes:
            return 0.0
        logs, errors = (np.array([one.totals[at][:, 0] for one in self._passes.values()]) for at in (0, 2))
        gaps = np.where(logs.max(0) > -np.inf, np.ptp(logs, axis=0), 0.0)
        gaps += self._surrogate.error if self._surrogate else 0
        # The last terms of a series overstate its error many times where it is smooth, and a few times at a jump.
        return float(np.maximum(gaps, errors.max(0) / 4 + 1e-15 * np.abs(np.nan_to_num(logs[0], neginf=0))).max())

    def dimensions(self, order: Sequence[Axis]) -> list[Dimension]:
        if not order:
            return []
        turn = [self.axes.index(axis) for axis in order]
        centres, frames, log_masses = self._peak_table
        # Lower triangles, so that each row tells of one unknown given those before it.
        roots = factor_r(frames[:, :, turn].swapaxes(2, 3)).swapaxes(2, 3)
        aim = partial(self._aim, order, centres[:, :, turn], roots, log_masses)
        looks_far = len(order) == 2 and self._search.is_cheap
        return [
            Dimension(axis, partial(aim, depth), self._cuts[axis], looks_far and depth > 0, self._search.extra_decades)
            for depth, axis in enumerate(order)
        ]

    def marginal(self, axis: Axis, chances: Floats) -> Tabulated:
        nest, totals, centres = self._passes[axis]
        is_rough = (totals.errors[:, 1:] > 10 * ACCURACY) & (totals.logs[:, 1:] < np.inf)
        moments = mixed_moments(chances, centres[:, None], *np.hsplit(np.where(is_rough, np.nan, totals.means()), 2))
        return Tabulated(nest.outermost(), Coordinate.of(axis), chances, moments)

    def expected(self, factors: Callable[[Spots], Sequence[Floats]]) -> tuple[Floats, Nodes]:
        """[cell, factor], and the points that it took."""
        nest = Nest(
            self.dimensions(self.axes), lambda spots: Values.of(self.quick_log_density(spots), *factors(spots)), True
        )
        hints = Values.of(self.log_masses, *factors(self.at_peaks)).logs
        return nest.totals(self._cells, np.where(np.isfinite(hints), hints, -np.inf)).means(), nest.nodes()

    @cached_property
    def nodes(self) -> Nodes:
        if not self.axes:
            return Nodes(self._cells, np.arange(self._count), np.zeros(self._count))
        return self._passes[self.axes[0]].nest.nodes()

    @property
    def at_peaks(self) -> Spots:
        """A point of each cell where its mass is."""
        return self._search.spots(np.arange(self._count), self._peak_table[0][:, 0]) if self.axes else self._cells

    def highest(self, log_density: Callable[[Spots], Floats], may_be_level: bool) -> tuple[Floats, Spots]:
        """For each cell, the peak of some density of values that is much like ours. It is NaN if there is none.

        A likelihood may be level along a ridge. Then two climbs end at the same height, but not at the same place.
        """
        if not self.axes:
            return log_density(self._cells), self._cells
        height = self._search.height(log_density, is_stretched=False)
        heights, positions = self._summit(height, 0.0)
        other_heights, others = self._summit(height, 0.6) if may_be_level and self.axes[1:] else (heights, positions)
        is_tied = np.abs(heights - other_heights) < 1e-8 + 1e-14 * np.abs(heights)
        spots, (centres, frames, _) = self._search.spots(np.arange(self._count), positions), self._peak_table
        for at, axis in enumerate(self.axes):
            coordinate, length = Coordinate.of(axis), np.abs(frames[:, 0, at]).max(1)
            width = length * np.exp(coordinate.log_slope(coordinate.value(centres[:, 0, at])))
            is_lost = np.abs(positions[:, at] - centres[:, 0, at]) > 1e4 * length
            is_lost = (is_lost & coordinate.is_free) | (np.abs(spots[axis]) > 10 ** (20 + self._search.extra_decades))
            is_lost |= is_tied & (np.abs(coordinate.value(others[:, at]) - spots[axis]) > 0.01 * width)
            spots[axis] = np.where(is_lost, np.nan, coordinate.snapped(spots[axis], 1e-7 * np.minimum(width, 1e300)))
        return heights, spots

    def _summit(self, height: Height, offset: float) -> tuple[Floats, Floats]:
        """[cell]: its height and position, climbing from about so many sds off our own peaks."""
        start, limits = self._peaks, self._search.limits
        moved = (start.positions + offset * start.frames @ 0.7 ** np.arange(len(self.axes))).clip(*limits)
        start = start._replace(positions=moved, heights=height(start.cells, moved))
        peaks = climbed(height, start.rows((start.heights > -np.inf) | (not offset)), limits, 1e-11)
        peaks = peaks.rows(np.lexsort([-peaks.heights, peaks.cells]))
        peaks = peaks.rows(np.diff(peaks.cells, prepend=-1) != 0)
        heights, positions = np.full(self._count, -np.inf), np.zeros((self._count, len(self.axes)))
        heights[peaks.cells], positions[peaks.cells] = peaks.heights, peaks.positions
        return heights, positions

    def draw(self, random: Generator, given: Spots, count: int, steps: int = _METROPOLIS_STEPS) -> Spots:
        """Nodes, drawn by their weights and then spread by a few steps that leave the posterior as it is."""
        cells, (spots, owners, logs) = np.broadcast_to(cell_of(self.parents, given), count), self.nodes
        ladder = np.exp(logs).cumsum()
        firsts, lasts = owners.searchsorted(cells), owners.searchsorted(cells, "right") - 1
        starts = ladder[firsts] - np.exp(logs[firsts])
        spots = taken(
            spots, ladder.searchsorted(starts + random.random(count) * (ladder[lasts] - starts)).clip(firsts, lasts)
        )
        if not (self.axes and steps):
            return spots
        positions, height = self._positions(spots), self._search.height(self.quick_log_density, is_stretched=True)
        heights, frames = height(cells, positions), self._peak_table[1][cells, 0]
        for _ in range(steps):
            jumps = frames @ random.normal(size=(*positions.shape, 1)) * np.exp(random.uniform(-2, 1, (count, 1, 1)))
            trials = positions + jumps[..., 0]
            tried = height(cells, inside := trials.clip(*self._search.limits))
            is_taken = (np.log(random.random(count)) < tried - heights) & (inside == trials).all(1)
            positions, heights = np.where(is_taken[:, None], trials, positions), np.where(is_taken, tried, heights)
        return self._search.spots(cells, positions)

    def _positions(self, spots: Spots) -> Floats:
        return np.column_stack([Coordinate.of(axis).position(spots[axis]) for axis in self.axes])

    @cached_property
    def _surrogate(self) -> Surrogate | None:
        if not self.axes or self._search.is_cheap or self._count > 1 or any(self._cuts.values()):
            return None
        centres, frames, log_masses = self._peak_table
        if log_masses.size > 1 or log_masses[0, 0] == -np.inf:
            return None
        height = self._search.height(self.log_density, is_stretched=False)
        return surrogate(lambda points: height(np.zeros(len(points), np.int64), points), centres[0, 0], frames[0, 0])

    @property
    def _names(self) -> str:
        return listed([axis.name for axis in self.axes])

    @cached_property
    def _peaks(self) -> Peaks:
        peaks = self._search.peaks(self._height)
        best = peaks.rows(np.diff(peaks.cells, prepend=-1) != 0)
        for axis in self._improper if len(best.cells) else ():
            self._refuse_endless(best, self.axes.index(axis))
        lengths = np.abs(best.frames).max(2, keepdims=True)
        if self._improper and len(lengths) and np.linalg.svd(best.frames / lengths, compute_uv=False).min() < _THINNEST:
            raise ImproperError(f"the observations fix only some combination of {self._names}")
        return peaks

    def _refuse_endless(self, best: Peaks, at: int) -> None:
        """A level tail makes the whole infinite, however low it lies."""
        axis, coordinate = self.axes[at], Coordinate.of(self.axes[at])
        for limit in self._search.limits[:, at]:
            ends = [limit, limit / 10 if coordinate.is_free else limit - math.copysign(2, limit)]
            logs = [
                self._height(best.cells, np.where(np.arange(len(self.axes)) == at, end, best.positions))
                + (math.log(abs(end)) if coordinate.is_free else 0)
                for end in ends
            ]
            is_level = np.abs(best.frames[:, at]).max() > longest_frame(self._search.limits) / 2
            if is_level or ((logs[0] > logs[1] - 1e-4) & (logs[0] > -1e11)).any():
                raise ImproperError(_endless(axis, limit > 0))

    @cached_property
    def _peak_table(self) -> tuple[Floats, Floats, Floats]:
        """[cell, peak]: their positions, their frames and about the logs of their masses."""
        peaks, size = self._peaks, len(self.axes)
        ranks = np.arange(len(peaks.cells)) - peaks.cells.searchsorted(peaks.cells)
        shape = (self._count, ranks.max(initial=0) + 1)
        centres, frames, masses = (
            np.zeros((*shape, size)),
            np.tile(np.eye(size), (*shape, 1, 1)),
            np.full(shape, -np.inf),
        )
        centres[peaks.cells, ranks], frames[peaks.cells, ranks] = peaks.positions, peaks.frames
        masses[peaks.cells, ranks] = peaks.heights + np.nan_to_num(np.linalg.slogdet(peaks.frames)[1], neginf=-700)
        return centres, frames, masses

    def _aim(
        self, order: Sequence[Axis], centres: Floats, roots: Floats, log_masses: Floats, depth: int, spots: Spots
    ) -> tuple[Floats, Floats, Floats]:
        """As if each peak were normal."""
        cells = cell_of(self.parents, spots)
        means, roots, weights = centres[cells], roots[cells], log_masses[cells]
        for at, axis in enumerate(order[:depth]):
            z = (Coordinate.of(axis).position(spots[axis])[:, None] - means[..., at]) / roots[..., at, at]
            means = means + roots[..., at] * z[..., None]
            weights = weights - z**2 / 2 - np.log(np.abs(roots[..., at, at]))
        means, sds = means[..., depth], np.abs(roots[..., depth, depth])
        main = np.nan_to_num(weights, nan=-np.inf).argmax(1, keepdims=True)
        mean, sd = np.take_along_axis(means, main, 1), np.take_along_axis(sds, main, 1)
        is_other = (log_masses[cells] > -np.inf) & ((np.abs(means - mean) > 2 * sd) | (np.abs(np.log(sds / sd)) > 1.5))
        is_other &= weights > weights.max(1, keepdims=True) - _FAINTEST_PEAK * (1 if depth else 100)
        breaks = [np.where(is_other, means + step * sds, np.nan) for step in (-5, 0, 5)] if is_other.any() else []
        return mean[:, 0], sd[:, 0], np.hstack([np.zeros((len(cells), 0)), *breaks])

    @cached_property
    def _passes(self) -> dict[Axis, _Pass]:
        return {axis: self._pass(axis) for axis in self.axes}

    def _pass(self, axis: Axis) -> _Pass:
        centres, at, coordinate = self.at_peaks[axis], self.axes.index(axis), Coordinate.of(axis)

        def leaf(spots: Spots) -> Values:
            offsets = spots[axis] - centres[cell_of(self.parents, spots)]
            return Values.of(self.quick_log_density(spots), offsets, np.square(offsets))

        _, frames, log_masses = self._peak_table
        log_sd = np.log(np.minimum(np.linalg.norm(frames[:, 0, at], axis=1), np.inf if coordinate.is_free else 1))
        hints = log_masses[:, :1] + (log_sd + coordinate.log_slope(centres))[:, None] * np.arange(3)
        nest = Nest(self.dimensions([axis, *(other for other in self.axes if other is not axis)]), leaf, keeps=not at)
        totals = nest.totals(self._cells, hints)
        if not (totals.logs[:, 0] < np.inf).all():
            is_endless = (nest.outermost().beyond == np.inf).any(0)
            if not self._improper and len(self.axes) > 1:
                cause = f"the posterior of {self._names} is improper, or lies nearer to an end than a float can tell"
                raise UntrustedError(cause, None, "keep each shape or scale away from 0, with a `range` from 0.1, say")
            raise ImproperError(
                _endless(axis, is_endless[1]) if is_endless.any() else f"it has no end in {self._names}"
            )
        return _Pass(nest, totals, centres)


def _endless(axis: Axis, is_upwards: bool) -> str:
    end = Coordinate.of(axis)[int(is_upwards)]
    return f"it does not die away as {axis.name} goes to {end:g}"
