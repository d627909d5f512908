"""A sample's numbers from data files, which are read as the observations of one numeric variable would be."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from bayescli.data.batch import Batch
from bayescli.data.intake import Intake
from bayescli.model import limits
from bayescli.model.errors import InputError, whole_file
from bayescli.model.formula import ONE
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants, DataFile, Model, Reading, Variable
from bayescli.parse.observations import ObservationReader
from bayescli.parse.scope import Scope

if TYPE_CHECKING:
    from bayescli.model.samples import Sample

# The readers speak of observations.
_OF_A_SAMPLE = {
    "which the likelihood needs": "which the sample needs",
    "name the column as the observed variable is named, or the variable as the column is": "name it under `column`",
    "taken as not observed": "left out",
    "if it was not observed": "if it is missing",
    ', "> 10" or 3..5': "",
    ", or use --skip-invalid": "",
}


class SampleFiles:
    """A `ColumnReader` for one problem. Under other constants, it reads again only what they may have changed."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[Hashable, tuple[Sample, list[str]]]] = {}

    def __call__(
        self, name: str, files: list[DataFile], column: str, constants: Constants
    ) -> "tuple[Sample, list[str]]":
        where = files[0].where
        key = where and tuple((node.op, node.value) for node in where.walk())
        if name not in self._latest or self._latest[name][0] != key:
            try:
                self._latest[name] = key, _read(files, column, constants)
            except InputError as error:
                error.cause, error.remedy = _reworded(error.cause), _reworded(error.remedy)
                error.place = error.place or files[0].place
                raise
        return self._latest[name][1]


def _reworded(message: str) -> str:
    for old, new in _OF_A_SAMPLE.items():
        message = message.replace(old, new)
    return message


def _read(files: list[DataFile], column: str, constants: Constants) -> "tuple[Sample, list[str]]":
    from bayescli.model.samples import Sample

    intake, notes = Intake(exact=False), list[str]()
    values, counts = [np.zeros(0)], [np.zeros(0)]
    for batch in _batches(files, column, constants, intake, notes):
        for at, kind in enumerate(batch.kinds):
            is_number = len(kind) == 1 and isinstance(kind[0], Reading) and kind[0].ends == "="
            if not is_number and len(rows := np.flatnonzero(batch.order == at)):
                place = batch.origin.place(int(batch.positions[rows[0]]))
                raise InputError("a sample holds plain numbers, and this is not one", place, "correct it, or blank it")
        if intake.steps > limits.SAMPLE_VALUES:
            cause = f"this sample goes past the limit of {limits.SAMPLE_VALUES:,} rows"
            raise InputError(cause, files[0].place, "use a part of it, or a table with `times`")
        values.append(batch.numbers[:, :1].ravel())
        counts.append(batch.times.astype(float))
    notes += map(_reworded, intake.warnings())
    return Sample(np.concatenate(values), np.concatenate(counts)), list(dict.fromkeys(notes))


def _batches(
    files: list[DataFile], column: str, constants: Constants, intake: Intake, notes: list[str]
) -> Iterator[Batch]:
    from bayescli.data.files import file_blocks, find_files
    from bayescli.data.reader import BlockReader

    variable = Variable(column, None, ONE, files[0].place or whole_file(""))
    model = Model(constants, Labels(()), (), {}, (variable,), {}, frozenset())
    reader = BlockReader(ObservationReader(model, Scope.of(model)), files[0], exact=False)
    for path in find_files(files):
        for block in file_blocks(path, reader.wanted):
            yield from reader.batches(block, intake)
    intake.ignored_fields.clear()
    notes += reader.wanted.warnings
    if files[0].where:
        from bayescli.data.selection import checked_use

        notes += checked_use(files[0].where, intake.counts, intake.matched_labels)
