"""One feature's likelihood: as categories, as bins or as a density, whichever best predicts rows that are left out."""

import math
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayescli.data.training.column import Chunk, Gathered
from bayescli.data.training.features import Feature
from bayescli.data.training.table import IDENTIFIER, Training
from bayescli.engines.learning.normals import Moments, Normals
from bayescli.engines.learning.sample import LeftOut, Sample
from bayescli.engines.learning.tables import Cuts, best_pooling, left_out
from bayescli.model import limits
from bayescli.model.errors import InputError, counted, quoted
from bayescli.model.frequencies import Frequencies, bin_labels, number_labels
from bayescli.model.labels import Labels, fold
from bayescli.model.weights import Counts, Floats

_ID = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid|key|index|no|number|nr)|row|unnamed: ?\d+)|.*[a-z]I[Dd]")
_FEW_VALUES = 12
_MANY_VALUES = 1_000
_FEW_ROWS = 10
_MOSTLY_DISTINCT = 0.9
_ROWS_FOR_A_CATEGORY = 5
_MOST_PLAIN_CATEGORIES = 60
_WELL_KNOWN_ROWS = 1_000  # in a class, after which pooling its variance changes nothing
# The best of many tries is a little lucky, so the likelihood that is easier to read may score this much less.
_LUCK = 3.0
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
    def __init__(self, feature: Feature, training: Training, sample: Sample, skip_invalid: bool) -> None:
        self._feature = feature
        self._column: Gathered = training.features[feature]
        self._training = training
        self._sample = sample
        self._skip_invalid = skip_invalid
        self._width = len(sample.log_priors)
        self._sampled = self._column.at(sample.rows)
        assert self._sampled.numbers is not None
        self._numbers = self._sampled.numbers
        self._some = np.sort(self._numbers[self._numbers == self._numbers])
        self._different = len(np.unique(self._some))
        self.warnings: list[str] = []

    def learnt(self, is_plain: bool) -> Learnt | str:
        """Or else why it is of no use."""
        learnt = self._learnt(is_plain)
        is_long = isinstance(learnt, Learnt) and learnt.kind == "categories" and len(learnt.likelihood) > _MANY_VALUES
        if (
            isinstance(learnt, Learnt)
            and is_long
            and learnt.gain < _LUCK
            and not (self._feature.is_asked_for or is_plain)
        ):
            return "many values that tell nothing"
        return learnt

    def _learnt(self, is_plain: bool) -> Learnt | str:
        column, kind = self._column, self._feature.kind
        if not self._feature.is_asked_for and self._is_identifier():
            return IDENTIFIER
        if column.fault:
            self._skip(column.fault(), "some of its cells")
        if not column.number_rows + column.label_rows:
            return "always blank"
        if kind == "categories" or (column.label_rows and not self._has_stray_labels()):
            return self._categories(is_plain)
        if column.label_rows and column.first_label:
            cell = column.first_label()
            cause = f"{quoted(cell.text.strip())} is not a number, and {quoted(self._feature.name)} needs one"
            remedy = f"correct it or write NA; or use --skip-invalid, or --kind {self._feature.name}=categories"
            self._skip(InputError(cause, cell, remedy), counted(column.label_rows, "cell"))
        if self._different < 2:
            return "too few numbers" if column.label_rows else self._categories(is_plain)
        if is_plain:
            is_few = not (self._some % 1).any() and self._different <= min(
                _MOST_PLAIN_CATEGORIES, math.isqrt(column.number_rows)
            )
            kind = kind or ("categories" if is_few or self._different == 2 else "density")
        if kind:
            learnt = {"categories": self._number_categories, "bins": self._bins, "density": self._density}[kind](
                is_plain
            )
            return learnt or self._bins(is_plain)
        return self._best()

    def _skip(self, error: InputError, what: str) -> None:
        if not self._skip_invalid:
            raise error
        self.warnings.append(f"{quoted(self._feature.name)}: took {what} as not observed, such as {error}")

    def _is_identifier(self) -> bool:
        column, some = self._column, self._some
        if column.label_rows > column.number_rows:
            return len(column.labels) >= _MOSTLY_DISTINCT * column.label_rows >= _FEW_ROWS - 1
        if len(some) < _FEW_ROWS or self._different < len(some) or (some % 1).any() or self._feature.definition:
            return False
        # By the birthday problem, so many whole numbers in this range would not all differ by chance.
        is_dense = min(len(some) ** 2 / 14, 4 * column.number_rows) > some[-1] - some[0]
        return bool(is_dense or _ID.fullmatch(self._feature.name) or (np.diff(some) == 1).all())

    def _has_stray_labels(self) -> bool:
        """Whether it is a measurement with a few slips or notes, and not a set of codes."""
        column = self._column
        is_rare = len(column.labels) <= _FEW_VALUES or 20 * column.label_rows <= column.number_rows
        is_measured = self._different > 2 * _FEW_VALUES and column.number_rows > column.label_rows
        return bool(self._feature.kind) or (is_rare and is_measured)

    def _best(self) -> Learnt | str:
        if self._different == 2 and (categories := self._number_categories(False)):
            return categories
        best = self._bins(False)
        are_repeated = self._different < _MOSTLY_DISTINCT * len(self._some)
        if are_repeated and (categories := self._number_categories(False)):
            size = len(categories.likelihood)
            is_short = size <= max(_FEW_VALUES, 2 * len(best.likelihood))
            margin = _LUCK + _NEGLIGIBLE * abs(best.gain) if is_short else -_LUCK
            is_filled = size <= _FEW_VALUES or size * _ROWS_FOR_A_CATEGORY <= self._column.number_rows
            best = categories if is_filled and categories.gain + margin > best.gain else best
        if self._different > _FEW_VALUES and (density := self._density(False)):
            logs = best.left_out()
            return density if density.gain + _LUCK > self._sample.gain(logs) else best._replace(left_out=lambda: logs)
        return best

    def _chunks(self) -> Iterator[tuple[Chunk, Counts]]:
        return zip(self._column.chunks(), self._training.class_chunks(), strict=True)

    def _all_numbers(self) -> Iterator[tuple[Floats, Counts]]:
        for (numbers, _), classes in self._chunks():
            if numbers is not None:
                is_there = numbers == numbers
                yield (numbers, classes) if is_there.all() else (numbers[is_there], classes[is_there])

    def _number_rows(self) -> Iterator[tuple[Floats, Counts, Counts | None]]:
        """Numbers, their classes and, where few are different, how often each came."""
        if self._different < _MOSTLY_DISTINCT * len(self._some) and self._by_value:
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

    def _table(self, labels: Labels, counts: Counts, outcomes: Counts, is_plain: bool, edges: Floats | None) -> Learnt:
        gain, pooling = best_pooling(counts)
        table = Frequencies(labels, counts, Fraction(1) if is_plain else pooling, not is_plain, edges)
        return Learnt(table, gain, lambda: left_out(table, outcomes, self._sample))

    def _number_categories(self, is_plain: bool) -> Learnt | None:
        if self._by_value is None:
            return None
        points, counts = self._by_value
        outcomes = np.where(self._numbers == self._numbers, points.searchsorted(self._numbers), -1)
        return self._table(Labels(number_labels(points.tolist())), counts, outcomes, is_plain, None)

    def _categories(self, is_plain: bool) -> Learnt | str:
        """Of labels, numbers or both."""
        spellings, by_value = list(self._column.labels), self._by_value
        if by_value is None or (len(spellings) + len(by_value[0])) * self._width > limits.LEARNT_CELLS:
            cause = f"{quoted(self._feature.name)} has too many different values"
            if self._feature.is_asked_for:
                raise InputError(f"{cause}: the limit is {limits.LEARNT_CELLS:,} times classes", None, "leave it out")
            return "too many different values"
        labelled = ((labels, classes) for (_, labels), classes in self._chunks() if labels is not None)
        rows = ((labels.astype(np.int64) + 1, classes, None) for labels, classes in labelled)
        names, counts, merged = _merged(spellings, self._counted(len(spellings) + 1, rows)[1:])
        points, number_counts = by_value
        if len(names) + len(points) < 2:
            return "constant"
        outcomes = np.where(self._numbers == self._numbers, points.searchsorted(self._numbers), -1)
        outcomes = np.maximum(outcomes, np.append(merged + len(points), -1)[self._sampled.labels])
        labels = Labels([*number_labels(points.tolist()), *names])
        return self._table(labels, np.vstack([number_counts, counts]), outcomes, is_plain, None)

    def _bins(self, is_plain: bool) -> Learnt:
        cuts = Cuts(self._some)
        rows = ((cuts.edges.searchsorted(numbers, "right"), own, times) for numbers, own, times in self._number_rows())
        choices = list(cuts.choices(self._counted(len(cuts.edges) + 1, rows)))
        gains = [best_pooling(counts).gain for _, counts in choices]
        edges, counts = next(one for one, gain in zip(choices, gains, strict=True) if gain + _LUCK >= max(gains))
        outcomes = np.where(self._numbers == self._numbers, edges.searchsorted(self._numbers, "right"), -1)
        return self._table(bin_labels(edges), counts, outcomes, is_plain, edges)

    def _density(self, is_plain: bool) -> Learnt | None:
        moments = Moments(self._number_rows(), self._width, self._some)
        if not moments.is_usable:
            return None

        def fitted(pooling: float) -> Learnt:
            logs = moments.left_out(self._numbers, self._sample, pooling)
            return Learnt(moments.normals(0 if is_plain else pooling), self._sample.gain(logs), lambda: logs)

        poolings = (2,) if self._column.number_rows > _WELL_KNOWN_ROWS * self._width else (2, 20, 200)
        best = max(map(fitted, poolings), key=lambda learnt: learnt.gain)
        return best if math.isfinite(best.gain) else None


def _merged(spellings: list[str], counts: Counts) -> tuple[list[str], Counts, Counts]:
    """The labels in order, their counts, and which of them each spelling is. Those that differ only in letter case are
    one, unless that loses something: Aa and AA are different genotypes."""
    totals = counts.sum(1).tolist()
    seen = sorted((at for at, total in enumerate(totals) if total), key=spellings.__getitem__)
    keys = [fold(spellings[at]) for at in seen]
    merged = np.zeros(len(spellings), np.int64)
    merged[seen] = np.arange(len(seen))
    apart = [spellings[at] for at in seen], counts[seen], merged
    if len(set(keys)) == len(keys):
        return apart
    commonest: dict[str, int] = {}
    for key, at in zip(keys, seen, strict=True):
        commonest[key] = max(commonest.get(key, at), at, key=totals.__getitem__)
    order = {key: position for position, key in enumerate(sorted(commonest, key=lambda key: spellings[commonest[key]]))}
    merged = merged.copy()
    merged[seen] = [order[key] for key in keys]
    together = np.zeros((len(order), counts.shape[1]), np.int64)
    np.add.at(together, merged, counts)
    if best_pooling(apart[1]).gain > best_pooling(together).gain + 2 * _LUCK:
        return apart
    return [spellings[commonest[key]] for key in order], together, merged
