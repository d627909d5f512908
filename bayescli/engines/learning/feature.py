"""One feature's likelihood: as categories, as bins or as a density, whichever best predicts rows that are left out."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayescli.data.training.column import Chunk
from bayescli.data.training.features import Feature
from bayescli.data.training.table import Training
from bayescli.engines.learning.normals import Moments, Normals
from bayescli.engines.learning.sample import LeftOut, Sample, Sampled
from bayescli.engines.learning.spellings import merged
from bayescli.engines.learning.tables import LUCK, Cuts, best_pooling, left_out
from bayescli.model import limits
from bayescli.model.errors import InputError, quoted
from bayescli.model.frequencies import UNSEEN, Frequencies, bin_labels, number_labels
from bayescli.model.labels import Labels
from bayescli.model.weights import Counts, Floats

_FEW_VALUES = 12
_MANY_VALUES = 1_000
_FEWEST_FOR_A_DENSITY = 7
_MOSTLY_DISTINCT = 0.9
_ROWS_FOR_A_CATEGORY = 5
_MOST_PLAIN_CATEGORIES = 60
_WELL_KNOWN_ROWS = 1_000  # in a class, after which pooling its variance changes nothing
_NEGLIGIBLE = 0.001


class Learnt(NamedTuple):
    likelihood: Frequencies | Normals
    gain: float  # in the log probability of the table's classes, each row left out in turn
    left_out: Callable[[], LeftOut]

    @property
    def kind(self) -> str:
        if isinstance(self.likelihood, Normals):
            return "density"
        return "categories" if self.likelihood.edges is None else "bins"


class FeatureLearner:
    """From all the table's rows but those that the sample holds out."""

    def __init__(self, feature: Feature, training: Training, sample: Sample, is_plain: bool) -> None:
        self._feature = feature
        self._column = training.features[feature]
        self._training = training
        self._sample = sample
        self._is_plain = is_plain
        self._width = len(sample.log_priors)
        self.sampled = Sampled(self._column, sample)

    def learnt(self, kind: str) -> Learnt | str:
        """Or else why it is of no use. With no `kind`, the numbers decide."""
        if kind == "categories" or self.sampled.different < 2:
            learnt = self._categories()
        elif kind or self._is_plain:
            fits = {"categories": self._number_categories, "bins": self._bins, "density": self._density}
            learnt = fits[kind or self._plain_kind()]() or self._bins()
        else:
            learnt = self._best()
        if isinstance(learnt, str) or self._feature.is_asked_for or self._is_plain:
            return learnt
        is_long = learnt.kind == "categories" and len(learnt.likelihood) > _MANY_VALUES
        return "many values that tell nothing" if is_long and learnt.gain < LUCK else learnt

    def _plain_kind(self) -> str:
        different, most = self.sampled.different, min(_MOST_PLAIN_CATEGORIES, math.isqrt(self._column.number_rows))
        return "categories" if different == 2 or (self.sampled.are_whole and different <= most) else "density"

    def _best(self) -> Learnt:
        if self.sampled.different == 2 and (categories := self._number_categories()):
            return categories
        best = self._bins()
        if self._are_repeated and (categories := self._number_categories()) and self._beats_bins(categories, best):
            best = categories
        if self.sampled.different >= _FEWEST_FOR_A_DENSITY and (density := self._density()):
            logs = best.left_out()
            return density if density.gain + LUCK > self._sample.gain(logs) else best._replace(left_out=lambda: logs)
        return best

    def _beats_bins(self, categories: Learnt, bins: Learnt) -> bool:
        """Categories say nothing of a new value, so they win a near tie only where none can come between theirs."""
        size = len(categories.likelihood)
        if size > max(_FEW_VALUES, self._column.number_rows / _ROWS_FOR_A_CATEGORY):
            return False
        wins_ties = self.sampled.are_consecutive and size <= max(_FEW_VALUES, 2 * len(bins.likelihood))
        margin = LUCK + _NEGLIGIBLE * abs(bins.gain) if wins_ties else -LUCK
        return categories.gain + margin > bins.gain

    @property
    def _are_repeated(self) -> bool:
        return self.sampled.different < _MOSTLY_DISTINCT * len(self.sampled.in_order)

    def _chunks(self) -> Iterator[tuple[Chunk, Counts]]:
        return zip(self._column.chunks(self._sample.held_out), self._training.class_chunks(), strict=True)

    def _all_numbers(self) -> Iterator[tuple[Floats, Counts]]:
        for (numbers, _), classes in self._chunks():
            if numbers is not None:
                is_there = numbers == numbers
                yield (numbers, classes) if is_there.all() else (numbers[is_there], classes[is_there])

    def _number_rows(self) -> Iterator[tuple[Floats, Counts, Counts | None]]:
        """Numbers, their classes and, where few are different, how often each came."""
        if self._are_repeated and self._by_value:
            points, counts = self._by_value
            at, classes = counts.nonzero()
            yield points[at], classes, counts[at, classes]
        else:
            yield from ((*pair, None) for pair in self._all_numbers())

    def _counted(self, size: int, rows: Iterator[tuple[Counts, Counts, Counts | None]]) -> Counts:
        counts = np.zeros(size * self._width, np.int64)
        for outcomes, classes, times in rows:
            np.add.at(counts, outcomes * self._width + classes, 1 if times is None else times)
        return counts.reshape(size, self._width)

    @cached_property
    def _by_value(self) -> tuple[Floats, Counts] | None:
        """The different numbers and their counts, unless they are too many."""
        points, most = np.zeros(0), min(limits.LEARNT_VALUES, limits.LEARNT_CELLS // self._width)
        for numbers, _ in self._all_numbers():
            if len(points := np.union1d(points, np.unique(numbers))) > most:
                return None
        rows = ((points.searchsorted(numbers), classes, None) for numbers, classes in self._all_numbers())
        return points, self._counted(len(points), rows)

    def _positions_among(self, points: Floats) -> Counts:
        """Of the sampled numbers. One that only held-out rows have is not there."""
        at = points.searchsorted(self.sampled.numbers)
        return np.where(np.append(points, np.nan)[at] == self.sampled.numbers, at, UNSEEN)

    def _table(self, labels: Labels, counts: Counts, outcomes: Counts, edges: Floats | None = None) -> Learnt:
        gain, pooling = best_pooling(counts)
        table = Frequencies(labels, counts, Fraction(1) if self._is_plain else pooling, not self._is_plain, edges)
        return Learnt(table, gain, lambda: left_out(table, outcomes, self._sample))

    def _number_categories(self) -> Learnt | None:
        if self._by_value is None:
            return None
        points, counts = self._by_value
        return self._table(Labels(number_labels(points.tolist())), counts, self._positions_among(points))

    def _categories(self) -> Learnt | str:
        """Of labels, numbers or both."""
        spellings, by_value = list(self._column.labels), self._by_value
        if by_value is None or (len(spellings) + len(by_value[0])) * self._width > limits.LEARNT_CELLS:
            cause = f"{quoted(self._feature.name)} has too many different values"
            if self._feature.is_asked_for:
                raise InputError(f"{cause}: the limit is {limits.LEARNT_CELLS:,} times classes", None, "leave it out")
            return "too many different values"
        points, number_counts = by_value
        words = merged(spellings, self._spelling_counts(), may_be_numbers=self._feature.is_as_written)
        if len(words.names) + len(points) < 2:
            return "constant"
        label_of_row = np.append(words.of_spelling, UNSEEN)[self.sampled.labels]  # a blank picks the last
        outcomes = np.where(label_of_row == UNSEEN, self._positions_among(points), len(points) + label_of_row)
        labels = Labels([*number_labels(points.tolist()), *words.names])
        return self._table(labels, np.vstack([number_counts, words.counts]), outcomes)

    def _spelling_counts(self) -> Counts:
        """Blanks are counted in a first row, which is quicker than picking them out."""
        labelled = ((labels, classes) for (_, labels), classes in self._chunks() if labels is not None)
        rows = ((labels.astype(np.int64) + 1, classes, None) for labels, classes in labelled)
        return self._counted(len(self._column.labels) + 1, rows)[1:]

    def _bins(self) -> Learnt:
        cuts = Cuts(self.sampled.in_order, will_be_read=not len(self._sample.held_out))
        rows = ((cuts.edges.searchsorted(numbers, "right"), own, times) for numbers, own, times in self._number_rows())
        choices = list(cuts.choices(self._counted(len(cuts.edges) + 1, rows)))
        gains = [best_pooling(counts).gain for _, counts in choices]
        edges, counts = next(one for one, gain in zip(choices, gains, strict=True) if gain + LUCK >= max(gains))
        outcomes = np.where(self.sampled.has_number, edges.searchsorted(self.sampled.numbers, "right"), UNSEEN)
        return self._table(bin_labels(edges), counts, outcomes, edges)

    def _density(self) -> Learnt | None:
        moments = Moments(self._number_rows(), self._width, self.sampled.in_order)
        if not moments.is_usable:
            return None

        def fitted(pooling: float) -> Learnt:
            logs = moments.left_out(self.sampled.numbers, self._sample, pooling)
            return Learnt(moments.normals(0 if self._is_plain else pooling), self._sample.gain(logs), lambda: logs)

        poolings = (2,) if self._column.number_rows > _WELL_KNOWN_ROWS * self._width else (2, 20, 200)
        best = max(map(fitted, poolings), key=lambda learnt: learnt.gain)
        return best if math.isfinite(best.gain) else None
