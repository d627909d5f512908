"""The task that reads one block of a labelled table into columns, in a thread or far away."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayescli.data.blocks import Block
from bayescli.data.columns import Table
from bayescli.data.notation import Notation, Sign
from bayescli.data.parts import Parts, Values
from bayescli.data.reader import table_of
from bayescli.data.training.features import Feature, WantedToLearn
from bayescli.model.errors import InputError, quoted
from bayescli.model.frequencies import LONG_DIGITS
from bayescli.model.weights import Mask

_LONG_JSON_INTEGER = re.compile(rb":\s*-?\d{%d}" % LONG_DIGITS)  # which would be rounded if its type were guessed


class Task(NamedTuple):
    block: Block
    wanted: WantedToLearn
    features: Sequence[Feature]
    skip_invalid: bool

    def table(self) -> tuple[Table, int]:
        is_json = self.block.layout is None
        return table_of(self.block, self.wanted, not (is_json and _LONG_JSON_INTEGER.search(self.block.data)))


class Columns(NamedTuple):
    classes: Values
    features: dict[str, Values]
    is_bad: Mask  # rows that are no observation at all
    unreadable: int  # cells that a formula could not use
    repeated_headers: int
    notation: Notation
    signs: set[Sign]
    has_stray_quotes: bool


def try_columns(task: Task) -> Columns | None:
    """None if the block has a fault. Read again in its turn, it gives the error."""
    try:
        return columns_of(task, *task.table())
    except InputError:
        return None


def columns_of(task: Task, table: Table, repeated_headers: int) -> Columns:
    is_bad = np.zeros(table.size, bool)
    is_bad[list(table.faults)] = True
    if table.faults and not task.skip_invalid:
        row = min(table.faults)
        raise InputError(table.faults[row].cause, table.place(row, ""), table.faults[row].remedy)
    used = [one for feature in task.features if feature.definition for one in feature.definition.fields]
    dates = {one.name for one in used if one.kind != "number"}
    numbers = {feature.name for feature in task.features} | {one.name for one in used if one.kind == "number"}
    parts, features, unreadable = Parts(table, numbers - dates, dates, exact=False), {}, 0
    for feature in task.features:
        if feature.definition:
            sources = parts.derive(feature.name, feature.definition, task.wanted.readings)
            is_faulty = parts.faulty(feature.name, sources) & ~is_bad
            unreadable += int(is_faulty.sum())
            if unreadable and not task.skip_invalid:
                row = int(is_faulty.argmax())
                cells = [parts.cell(row, need.name, is_placed=True) for need in sources]
                try:
                    for need, cell in zip(sources, cells, strict=True):
                        task.wanted.readings.covariate(need, cell)
                except InputError as error:
                    raise InputError(error.cause, error.place, f"{error.remedy}; or use --skip-invalid") from None
                remedy = "correct the value or the formula, or use --skip-invalid"
                raise InputError(f"{quoted(feature.name)} is not a finite number here", cells[0], remedy)
        name = feature.name
        features[name] = parts.texts(name) if feature.is_as_written else parts.values(name, feature.is_measured)
    classes = parts.texts(task.wanted.target)
    signs, has_stray_quotes = table.signs or set(), bool(table.swallowed)
    return Columns(classes, features, is_bad, unreadable, repeated_headers, table.notation, signs, has_stray_quotes)
