"""Finding where a posterior's mass is: a scan over very different scales, and a climb from its best points."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import permutations

import numpy as np
from numpy.random import Generator, default_rng

from bayescli.engines.continuous.climbing import Height, Peaks, climbed
from bayescli.engines.continuous.coordinates import Coordinate, Spots, taken
from bayescli.model.axes import Axes
from bayescli.model.weights import Counts, Floats

_DECADES = 24
_MOST_EXTRA_DECADES = 30
_SCAN_WORK = 10_000_000  # points times rows
_CHEAP_ROWS = 500
_MOST_SCANNED = 2048
_MOST_STARTS = 12
_MOST_ON_A_LINE = 32
_NEGLIGIBLE = 60.0

Guesses = Callable[[Generator, Spots, int], Spots]  # values that the priors or the data suggest; NaN for none


class Search:
    """`cells` are the values of the discrete unknowns. For each there is a density over the axes, and a search."""

    def __init__(self, axes: Axes, cells: Spots, cell_count: int, guesses: Guesses, rows: int) -> None:
        self._axes = axes
        self._cells = cells
        self._cell_count = cell_count
        self._guesses = guesses
        self._coordinates = [Coordinate.of(axis) for axis in axes]
        self.is_cheap = rows * cell_count <= _CHEAP_ROWS
        self._size = int(np.clip(_SCAN_WORK // (max(rows, 10) * cell_count), 48, _MOST_SCANNED))

    @cached_property
    def extra_decades(self) -> float:
        """Of reach, where the priors and the data are in units that make their numbers huge or tiny."""
        guesses = self._guesses(default_rng(0), taken(self._cells, np.zeros(33, np.int64)), 33)
        sizes = (np.log10(np.abs(guesses[axis])) for axis in self._axes)
        typical = [abs(np.median(own)) for one in sizes if len(own := one[np.isfinite(one)])]
        return float(np.clip(max(typical, default=0) - 6, 0, _MOST_EXTRA_DECADES))

    @cached_property
    def limits(self) -> Floats:
        """[side, axis]"""
        return np.array([one.limits(_DECADES + self.extra_decades) for one in self._coordinates]).T

    def spots(self, cells: Counts, positions: Floats) -> Spots:
        values = (one.value(column) for one, column in zip(self._coordinates, positions.T, strict=True))
        return taken(self._cells, cells) | dict(zip(self._axes, values, strict=True))

    def height(self, log_density: Callable[[Spots], Floats], is_stretched: bool) -> Height:
        """`is_stretched` makes it a density of positions, and not of values."""

        def height(cells: Counts, positions: Floats) -> Floats:
            logs = log_density(spots := self.spots(cells, positions))
            pairs = zip(self._axes, self._coordinates, strict=True) if is_stretched else ()
            return sum((one.log_slope(spots[axis]) for axis, one in pairs), logs)

        return height

    def finds_mass(self, height: Height) -> bool:
        cells, positions = self._scan
        return any((height(cells[some], positions[some]) > -np.inf).any() for some in (slice(4), slice(4, None)))

    def peaks(self, height: Height) -> Peaks:
        """Each cell's highest comes first. A cell with no mass has none."""
        cells, positions = self._scan
        heights = height(cells, positions)
        if len(self._axes) == 1:
            return self._climbed(height, [self._tops(cells, positions, heights, positions[:, 0])])
        peaks = self._climbed(height, [self._best(cells, positions, heights)])
        best = peaks.rows(np.diff(peaks.cells, prepend=-1) != 0)
        others = list(self._around(height, best)) if len(best.cells) else []
        return self._climbed(height, [peaks, *others]) if any(len(one.cells) for one in others) else peaks

    @cached_property
    def _scan(self) -> tuple[Counts, Floats]:
        random = default_rng(0)
        cells = np.tile(np.arange(self._cell_count), self._size)
        guesses, count = self._guesses(random, taken(self._cells, cells), len(cells)), len(cells)
        columns = []
        for axis, coordinate in zip(self._axes, self._coordinates, strict=True):
            sizes = (
                10 ** random.normal(0.5, 2.5, count) if coordinate.is_free else 10 ** random.uniform(-0.5, 1.5, count)
            )
            wide = random.uniform(-1, 1, count) * sizes
            guessed = coordinate.position(guesses[axis])
            columns.append(np.where(np.isfinite(guessed) & (random.random(count) < 0.8), guessed, wide))
        return cells, np.column_stack(columns).clip(*self.limits)

    def _around(self, height: Height, best: Peaks) -> Sequence[Peaks]:
        """Other peaks are likeliest along an axis from the best, or with its values swapped, as in a mixture."""
        cells, positions = self._scan
        owner = np.full(self._cell_count, -1)
        owner[best.cells] = np.arange(len(best.cells))
        cells, positions = cells[owner[cells] >= 0], positions[owner[cells] >= 0]
        starts = []
        for at in range(len(self._axes)):
            line = np.where(np.arange(len(self._axes)) == at, positions, best.positions[owner[cells]])
            on_line = np.concatenate([cells, best.cells]), np.concatenate([line, best.positions])
            tops = self._tops(*on_line, height(*on_line), on_line[1][:, at], most=4)
            starts.append(tops.rows((tops.positions != best.positions[owner[tops.cells]]).any(1)))
        for order in list(permutations(range(len(self._axes))))[1:]:
            swapped = best.positions[:, order].clip(*self.limits)
            heights = height(best.cells, swapped)
            starts.append(self._started(best.cells, swapped, heights).rows(heights > best.heights - _NEGLIGIBLE))
        return starts

    def _best(self, cells: Counts, positions: Floats, heights: Floats) -> Peaks:
        """The highest few, and some from further down, which may be on the flanks of other peaks."""
        most = max(2, _MOST_STARTS * self._size // _MOST_SCANNED)
        ranks = np.unique(np.geomspace(1, self._size // 8, most).astype(int)) - 1
        chosen = np.lexsort([-heights, cells]).reshape(self._cell_count, -1)[:, ranks].ravel()
        chosen = chosen[heights[chosen] > -np.inf]
        return self._started(cells[chosen], positions[chosen], heights[chosen])

    def _tops(
        self, cells: Counts, positions: Floats, heights: Floats, along: Floats, most: int = _MOST_ON_A_LINE
    ) -> Peaks:
        order = np.lexsort([along, cells])
        order = order[(np.diff(along[order], prepend=np.nan) != 0) | (np.diff(cells[order], prepend=-1) != 0)]
        ranked, is_edge = heights[order], np.diff(cells[order], prepend=-1) != 0
        noise = 1e-9 + 1e-13 * np.abs(ranked)
        is_top = (is_edge | (ranked > np.roll(ranked, 1) + noise)) & (
            np.roll(is_edge, -1) | (ranked >= np.roll(ranked, -1) - noise)
        )
        tops = order[is_top & (ranked > -np.inf)]
        tops = tops[np.lexsort([-heights[tops], cells[tops]])]
        tops = tops[
            np.arange(len(tops)) - cells[tops].searchsorted(cells[tops]) < max(2, most * self._size // _MOST_SCANNED)
        ]
        return self._started(cells[tops], positions[tops], heights[tops])

    def _climbed(self, height: Height, starts: Sequence[Peaks]) -> Peaks:
        peaks = climbed(height, Peaks(*map(np.concatenate, zip(*starts, strict=True))), self.limits, least_gain=1e-2)
        peaks = peaks.rows(np.lexsort([-peaks.heights, peaks.cells]))
        return peaks.rows(peaks.heights > peaks.heights[peaks.cells.searchsorted(peaks.cells)] - _NEGLIGIBLE)

    def _started(self, cells: Counts, positions: Floats, heights: Floats) -> Peaks:
        lengths = 1e-3 * np.maximum(np.abs(positions), 10 ** (-3 - self.extra_decades))
        return Peaks(cells, positions, heights, lengths[..., None] * np.eye(positions.shape[1]))
