"""Whether a column is fit to be a feature, whether it holds labels or measurements, and what its blanks hide."""

import re
from typing import NamedTuple

import numpy as np

from bayescli.data.training.column import Gathered
from bayescli.data.training.features import Feature
from bayescli.data.training.strays import MANY_MEASUREMENTS, WITH_UNITS, have_units, stray_label_error
from bayescli.data.training.table import IDENTIFIER, Training
from bayescli.engines.learning.sample import Sampled
from bayescli.engines.learning.tables import LUCK, best_pooling
from bayescli.model.errors import InputError, counted, quoted

_ID = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid|key|index|no|number|nr)|row|unnamed: ?\d+)|.*[a-z]I[Dd]")
_FEW_ROWS = 10
_FEW_NOTES = 12
_FEW_PLACEHOLDERS = 3
_RARE = 0.05
_NEARLY_ALL = 0.9
_TELLING_BLANKS = 0.2  # of the doubt about the class


class Screened(NamedTuple):
    reason: str = ""  # for leaving it out
    kind: str = ""  # unless the fit is to decide
    warnings: tuple[str, ...] = ()


def screen(feature: Feature, column: Gathered, sampled: Sampled, skip_invalid: bool) -> Screened:
    def skipped(error: InputError, what: str) -> tuple[str]:
        if not skip_invalid:
            raise error
        return (f"{quoted(feature.name)}: took {what} as not observed, such as {error}",)

    has_units = not feature.kind and have_units(column.labels)
    if not (feature.is_asked_for or has_units) and _is_identifier(feature, column, sampled):
        return Screened(IDENTIFIER)
    warnings: tuple[str, ...] = skipped(column.fault(), "some of its cells") if column.fault else ()
    if not column.number_rows + column.label_rows:
        return Screened("always blank", warnings=warnings)
    if feature.kind == "categories" or not column.label_rows:
        return Screened("", feature.kind, warnings)
    if not (feature.kind or has_units or _has_stray_labels(column, sampled)):
        return Screened("", "categories", warnings)
    warnings += skipped(stray_label_error(feature, column), counted(column.label_rows, "cell"))
    if sampled.different < 2:
        return Screened(WITH_UNITS if has_units else "too few numbers", warnings=warnings)
    return Screened("", feature.kind, warnings)


def blanks_warning(feature: Feature, training: Training) -> str | None:
    """A blank is not observed, so whatever it tells of the class is lost."""
    column, everyone = training.features[feature], training.classes.counts
    if not 0 < column.number_rows + column.label_rows < training.rows:
        return None
    filled = np.zeros_like(everyone)
    for chunk, classes in zip(column.chunks(), training.class_chunks(), strict=True):
        filled += np.bincount(classes[chunk.is_filled], minlength=len(filled))
    gain = best_pooling(np.array([filled, everyone - filled])).gain
    share = gain / training.rows / training.classes.entropy
    if gain < LUCK or share < _TELLING_BLANKS:
        return None
    is_labelled = column.label_rows > column.number_rows
    remedy = "write a label such as `none` in them" if is_labelled else "add a column with a label such as `none` there"
    return (
        f"whether {' or '.join(map(quoted, feature.sources))} is blank removes {share:.0%} of the doubt, but blanks are"
        f" not observed. If they mean something, and are known before the class is, {remedy}"
    )


def _is_identifier(feature: Feature, column: Gathered, sampled: Sampled) -> bool:
    if column.label_rows > column.number_rows:
        return len(column.labels) >= _NEARLY_ALL * column.label_rows >= _FEW_ROWS - 1
    numbers = sampled.in_order
    if feature.definition or not sampled.are_whole or sampled.different < max(len(numbers), _FEW_ROWS):
        return False
    # By the birthday problem, so many whole numbers in this range would not all differ by chance.
    is_dense = min(len(numbers) ** 2 / 14, 4 * column.number_rows) > numbers[-1] - numbers[0]
    return bool(is_dense or _ID.fullmatch(feature.name) or sampled.are_consecutive)


def _has_stray_labels(column: Gathered, sampled: Sampled) -> bool:
    """Whether it is a measurement with slips, notes or placeholders, and not a set of codes."""
    most_labels = _FEW_NOTES if column.number_rows > column.label_rows else _FEW_PLACEHOLDERS
    are_stray = len(column.labels) <= most_labels or column.label_rows <= _RARE * column.number_rows
    return are_stray and sampled.different >= MANY_MEASUREMENTS
