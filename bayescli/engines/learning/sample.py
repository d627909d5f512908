"""The rows on which choices are tuned. Each is scored as if it had been left out of the counts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayescli.data.training.column import Gathered
from bayescli.model.weights import Counts, Floats, Mask

LeftOut = NDArray[np.float32]  # [class, row]: log likelihoods, but for a constant in each row

_NUMBERS = 3_000_000  # rows times classes times features
_MOST_NUMBERS = 40_000_000
_FEWEST_ROWS, _MOST_ROWS = 10_000, 100_000


class Sample(NamedTuple):
    rows: Counts
    classes: Counts
    times: Floats  # how many rows of the table each stands for; 0 if it is held out of the counts and the tuning
    log_priors: Floats

    @property
    def is_counted(self) -> Mask:
        return self.times > 0

    @property
    def held_out(self) -> Counts:
        return self.rows[~self.is_counted]

    def without(self, is_held_out: Mask) -> "Sample":
        return self._replace(times=np.where(is_held_out, 0, self.times))

    def log_posteriors(self, logs: LeftOut) -> LeftOut:
        joint = logs + self.log_priors.astype(np.float32)[:, None]
        joint -= joint.max(0)
        joint -= np.log(np.exp(joint).sum(0))
        return joint

    def own(self, by_class: LeftOut) -> Floats:
        return by_class[self.classes, np.arange(len(self.classes))].astype(float)

    def gain(self, logs: LeftOut) -> float:
        """In the log probability of all the table's classes, over the priors alone."""
        return float(self.times @ (self.own(self.log_posteriors(logs)) - self.log_priors[self.classes]))


class Sampled:
    """One column in the rows of a sample. Only `numbers` and `labels` include those that are held out."""

    def __init__(self, column: Gathered, sample: Sample) -> None:
        self.numbers, self.labels = column.at(sample.rows)
        self.has_number: Mask = self.numbers == self.numbers
        self.in_order = np.sort(self.numbers[self.has_number & sample.is_counted])
        self._points = np.unique(self.in_order)
        self.different = len(self._points)

    @property
    def are_whole(self) -> bool:
        return not (self._points % 1).any()

    @property
    def are_consecutive(self) -> bool:
        return self.are_whole and bool((np.diff(self._points) == 1).all())


def draw_sample(chunks: Iterable[Counts], counts: Counts, features: int) -> Sample:
    """All of a small table. Of a large one, more of the rare classes than their share, and always the same rows."""
    width = len(counts) * max(1, features)
    size = min(max(_FEWEST_ROWS, _NUMBERS // width), _MOST_ROWS, max(len(counts), _MOST_NUMBERS // width))
    roots = np.sqrt(counts)
    chances = np.ones(len(counts)) if size >= counts.sum() else np.minimum(1, size / roots.sum() / roots)
    random, start, rows, classes = np.random.default_rng(0), 0, [], []
    for chunk in chunks:
        picked = np.flatnonzero(random.random(len(chunk)) < chances[chunk])
        rows.append(start + picked)
        classes.append(chunk[picked])
        start += len(chunk)
    own = np.concatenate(classes)
    times = counts[own] / np.bincount(own)[own]
    return Sample(np.concatenate(rows), own, times, np.log(counts / counts.sum()))
