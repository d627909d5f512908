"""The rows of a table that predictions are wanted for: their covariates, and the columns to carry over."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bayescli.data.columns import Distinct, Table
from bayescli.data.files import argument_blocks
from bayescli.data.header import Layout
from bayescli.data.intake import Intake
from bayescli.data.parts import ABSENT, UNREADABLE, Part, Parts
from bayescli.data.reader import note_doubts, table_of
from bayescli.data.wanted import Wanted
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.formula import Field
from bayescli.model.problem import DataFile, Model
from bayescli.model.weights import Mask
from bayescli.parse.observations import ObservationReader
from bayescli.parse.scope import Scope


class Covariates(NamedTuple):
    size: int
    parts: dict[Field, Part]
    is_blank: dict[Field, Mask]  # or, under --skip-invalid, unreadable
    kept: list[Distinct]


class _WantedToPredict(Wanted):
    """Here a header is a line that names a covariate, and no line is an observation."""

    def __init__(self, reader: ObservationReader, keep: Sequence[str]) -> None:
        super().__init__(reader, DataFile(""), others=keep)
        self._keep = keep
        self._observed = self._all
        names = list(dict.fromkeys(need.name for variable in reader.model.variables for need in variable.needs))
        self.observed_names = listed(names or [*keep, *self._sources])
        if not (names or keep):
            self.observed_names += " (nothing depends on a covariate, so `bayes run` shows the one prediction)"

    def is_observation(self, line: str) -> bool:
        return False

    def note(self, file_name: str, layout: Layout, warnings: Sequence[str] = ()) -> None:
        self.warnings += warnings

    def _missing(self, columns: dict[str, int]) -> Iterator[tuple[str, str]]:
        for variable in self._reader.model.variables:
            needs = (need.name for need in variable.needs if need.kind != "word" and need.name not in columns)
            yield from ((name, f"the prediction of {quoted(variable.name)}") for name in needs)
        yield from ((name, "--keep") for name in self._keep if name not in columns)


class CovariateReader:
    def __init__(self, model: Model, keep: Sequence[str], skip_invalid: bool) -> None:
        self._reader = ObservationReader(model, Scope.of(model))
        self._wanted = _WantedToPredict(self._reader, keep)
        self._needs = list(dict.fromkeys(need for variable in model.variables for need in variable.needs))
        self._keep = keep
        self._skip_invalid = skip_invalid
        self._intake = Intake(exact=False)

    @property
    def warnings(self) -> Sequence[str]:
        return [*self._wanted.warnings, *self._intake.warnings()]

    def read(self, path: str) -> Iterator[Covariates]:
        for block in filter(None, argument_blocks(path, self._wanted)):
            if (table := table_of(block, self._wanted, may_guess_types=not self._keep)[0]).size:
                covariates = self._covariates(table)
                note_doubts(table, block.name, self._wanted, self._intake)
                yield covariates

    def _covariates(self, table: Table) -> Covariates:
        parts, readings = Parts(table, *self._wanted.numbers_and_dates, exact=False), self._reader.readings
        found = {need: parts.covariate(need, readings) for need in self._needs if need.name in table.columns}
        is_bad = np.logical_or.reduce([np.zeros(table.size, bool), *(part.has(UNREADABLE) for part in found.values())])
        is_bad[list(table.faults)] = True
        if is_bad.any() and not self._skip_invalid:
            if (row := int(is_bad.argmax())) in table.faults:
                raise InputError(table.faults[row].cause, table.place(row, ""), table.faults[row].remedy)
            for need in found:
                readings.covariate(need, parts.cell(row, need.name, is_placed=True))
        is_blank = {need: is_bad | part.has(None) | part.has(ABSENT) for need, part in found.items()}
        return Covariates(table.size, found, is_blank, [table.columns[name].distinct for name in self._keep])
