"""A table of counts as a feature's likelihood: how much to pool it, and where to cut numbers into bins."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bayescli.engines.learning.sample import LeftOut, Sample
from bayescli.model.frequencies import Frequencies
from bayescli.model.weights import Counts, Floats

# The best of many tries is a little lucky, so the likelihood that is easier to read may gain this much less.
LUCK = 3.0
_POOLINGS = [step * Fraction(10) ** power for power in range(-2, 7) for step in (1, 2, 3, 5)]
_EXTRAS = np.array(_POOLINGS, float)[:, None]
# Where the rows say little, pooling stays near this many rows for each class.
_USUAL_ROWS, _LOG_SPREAD = 2, 2
_FINEST = 192
_BIN_COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 96, 192)
_FEWEST_IN_A_BIN = 5


class Pooled(NamedTuple):
    gain: float  # in the log probability of the classes, each row left out in turn
    pooling: Fraction


def best_pooling(counts: Counts) -> Pooled:
    """A row's class has the chance (n - 1 + m share) / (total - 1 + m), so equal counts are scored together."""
    width, cells = counts.shape[1], np.flatnonzero(counts)
    keys, repeats = np.unique(counts.ravel()[cells] * width + cells % width, return_counts=True)
    own, classes = np.divmod(keys, width)
    totals, total_repeats = np.unique(np.maximum(counts.sum(1), 1), return_counts=True)
    total_repeats[0] -= int((~counts.any(1)).sum())
    shares = counts.sum(0) / counts.sum()
    gains = np.log1p((own - 1) / shares[classes] / _EXTRAS) @ (own * repeats)
    gains -= np.log1p((totals - 1) / _EXTRAS) @ (totals * total_repeats)
    best = int((gains - np.square(np.log(_EXTRAS[:, 0] / (_USUAL_ROWS * width)) / _LOG_SPREAD) / 2).argmax())
    return Pooled(float(gains[best]), _POOLINGS[best])


def left_out(table: Frequencies, outcomes: Counts, sample: Sample) -> LeftOut:
    """Of each sampled row's outcome, which is negative where it has none. One that no other row has is unseen."""
    rows = np.flatnonzero(outcomes >= 0)
    itself = sample.is_counted.astype(np.int64)
    if table.edges is None:
        rows = rows[table.counts.sum(1)[outcomes[rows]] > itself[rows]]
    distinct, which = np.unique(outcomes[rows], return_inverse=True)
    filled, totals = table.filled(distinct)
    each = np.log(filled / totals)
    classes, centres = sample.classes[rows], each.mean(1)
    logs = np.zeros((len(outcomes), len(totals)), np.float32)
    logs[rows] = (each - centres[:, None]).astype(np.float32)[which]
    chances = (filled[which, classes] - itself[rows]) / (totals[classes] - itself[rows])
    logs[rows, classes] = np.log(chances) - centres[which]
    return np.ascontiguousarray(logs.T)


class Cuts:
    """Edges at many quantiles of some numbers. Fewer bins are had by joining neighbours."""

    def __init__(self, numbers: Floats, will_be_read: bool = True) -> None:
        """The numbers are in order, and not all the same. Edges with few digits are slow to find."""
        marks = np.arange(1, _FINEST) * len(numbers) // _FINEST
        first, end = (numbers.searchsorted(numbers[marks], side) for side in ("left", "right"))
        is_first = (first > 0) & ((marks - first <= end - marks) | (end == len(numbers)))
        starts, self._edge_of_mark = np.unique(np.where(is_first, first, end), return_inverse=True)
        self.edges = (_shortest_between if will_be_read else _halfway)(numbers[starts - 1], numbers[starts])

    def choices(self, counts: Counts) -> Iterator[tuple[Floats, Counts]]:
        """From the counts in the finest bins: edges, and the counts that go with them."""
        for bins in _BIN_COUNTS:
            if bins == 2 or bins * _FEWEST_IN_A_BIN <= counts.sum():
                kept = np.unique(self._edge_of_mark[_FINEST // bins - 1 :: _FINEST // bins])
                yield self.edges[kept], np.add.reduceat(counts, [0, *kept + 1])
                if len(kept) == len(self.edges):
                    return


def _halfway(lows: Floats, highs: Floats) -> Floats:
    edges: Floats = np.maximum(lows / 2 + highs / 2, np.nextafter(lows, highs))
    return edges


def _shortest_between(lows: Floats, highs: Floats) -> Floats:
    """Above each low and at most its high, near the middle, and with few digits."""
    edges = []
    for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
        short = (float(f"{point:.{digits}e}") for digits in range(17) for point in (low / 2 + high / 2, high))
        edges.append(next(edge for edge in short if low < edge <= high))
    return np.array(edges)
