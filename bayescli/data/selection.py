"""Which rows of a table a `where` keeps."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from bayescli.data.intake import Tallied
from bayescli.data.parts import UNREADABLE, Parts
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Field, Formula, field, substituted
from bayescli.model.labels import label_key
from bayescli.model.problem import Constants
from bayescli.model.weights import Floats, Mask
from bayescli.parse.readings import Readings
from bayescli.parse.scope import Scope
from bayescli.parse.vocabulary import NOT_OBSERVED


def checked_use(where: Formula, counts: Mapping[Tallied, int], matched: set[str]) -> list[str]:
    """Once all its files are read: keeping no row is an error, and a label that no row has may be a slip."""
    strays = [
        f"no row has {name} = {quoted(label)}"
        for name, label in _compared_labels(where)
        if label not in matched and label_key(label) not in NOT_OBSERVED
    ]
    strays += [
        f"no row has {quoted(one.name)}"
        for one in sorted(where.fields)
        if one.kind != "word" and one.name not in matched
    ]
    if not counts["kept"]:
        cause = f"`where` keeps no row of the {counts['filtered']:,} that were read"
        raise InputError(cause, where.place, "; ".join(strays) or "check the condition against the data")
    return [f"{where.place}: {stray}" for stray in strays]


def _compared_labels(where: Formula) -> Iterator[tuple[str, str]]:
    """Each column that is compared with a label, and that label. A bare word may turn out to be a column too."""
    for node in where.walk():
        if node.op == "same":
            left, right = node.args
            yield left.value.name, right.value if right.op == "label" else right.value.name


class Selection:
    def __init__(self, where: Formula, constants: Constants) -> None:
        self._readings = Readings(Scope(constants))
        self._comparisons: dict[Field, Formula] = {}

        def set_apart(node: Formula) -> Formula | None:
            if node.op != "same":
                return None
            stand_in = field(str(len(self._comparisons)), "same")
            self._comparisons[stand_in.value] = node
            return stand_in

        self._where = substituted(where, set_apart, lambda node: not node.is_bound)
        self._needs = sorted(need for need in self._where.fields if need not in self._comparisons)
        self._names = sorted({used.name for used in where.fields})

    def test(self, parts: Parts, matched: set[str]) -> tuple[Floats, Mask]:
        """Its value in each row, NaN if that is undecided; and the rows with a cell that it could not read."""
        values, is_unreadable = {}, np.zeros(parts.table.size, bool)
        matched.update(
            name for name in self._names if name in parts.columns and not parts.columns[name].is_absent().all()
        )
        for need in self._needs:
            part = parts.covariate(need, self._readings)
            values[need] = part.numbers[:, 0].astype(float)
            is_unreadable |= part.has(UNREADABLE)
        for stand_in, node in self._comparisons.items():
            values[stand_in], unreadable = _same(node, parts, matched)
            is_unreadable |= unreadable
        return np.broadcast_to(Cells({}).with_fields(values).value(self._where), parts.table.size), is_unreadable

    def refuse(self, parts: Parts, row: int) -> None:
        cells = {name: parts.cell(row, name, is_placed=True) for name in self._names}
        for need in self._needs:
            self._readings.covariate(need, cells[need.name])


def _same(node: Formula, parts: Parts, matched: set[str]) -> tuple[Floats, Mask]:
    ((name, other),) = _compared_labels(node)
    are_columns = node.args[1].op == "field" and other in parts.columns
    literal = None if are_columns else label_key(other)
    # `sex != NA` asks for the rows that have a value, so there a blank is no reason for doubt.
    codes: dict[object, float] = dict.fromkeys(NOT_OBSERVED, 0.0 if literal in NOT_OBSERVED else np.nan)

    def coded(name: str) -> tuple[Floats, Mask]:
        part = parts.read(name, lambda cell: (_as_number(cell.text) if are_columns else label_key(cell.text), ()))
        keys = ["" if isinstance(shape, tuple) else shape for shape in part.shapes]
        values = np.array([codes.setdefault(key, len(codes)) for key in keys], float)[part.codes]
        return np.where(is_unreadable := part.has(UNREADABLE), np.nan, values), is_unreadable

    first, is_unreadable = coded(name)
    if are_columns and label_key(other) in codes.keys() - NOT_OBSERVED:
        cause = f"{quoted(other)} is both a column and a value of {quoted(name)}"
        remedy = f"for the value, write it in quotes; for the column, put it on the left, and {name} on the right"
        raise InputError(cause, node.place, remedy)
    second = coded(other)[0] if are_columns else np.array([codes.get(literal, -1.0)])
    if are_columns or literal in codes:
        matched.add(other)
    return np.where(np.isnan(first + second), np.nan, first == second), is_unreadable


def _as_number(text: str) -> str | float:
    """Between two columns, 2.50 is 2.5."""
    if (key := label_key(text)) not in NOT_OBSERVED and not key.isdigit():
        with suppress(ValueError):
            return label_key(repr(float(key)))
    return key
