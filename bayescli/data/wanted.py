"""The columns that a problem wants of a table, and an account of those that it got."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.formula import Field
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import DataFile
from bayescli.parse.nodes import Pair, Scalar, scalar_at, typed
from bayescli.parse.observations import ObservationReader, clash_error, encoding_error, is_undecoded
from bayescli.parse.scope import Scope

if TYPE_CHECKING:
    from bayescli.data.header import Layout

_BETWEEN_WORDS = re.compile(r"[\s_.-]+")
_LIKE_COUNTS = {"count", "counts", "freq", "frequency"}


@lru_cache(maxsize=256)
def loose(name: str) -> str:
    """Bill Length, bill_length and bill.length are one name."""
    return _BETWEEN_WORDS.sub("", fold(name))


class Wanted:
    def __init__(self, reader: ObservationReader, file: DataFile, others: Sequence[str] = ()) -> None:
        model = reader.model
        self.file = file
        self._reader = reader
        self.by = reader.by
        self.times = file.times or ("" if reader.fields.matches("times") else "times")
        self._sources = {
            variable.name: {used.name for used in variable.definition.fields} if variable.definition else set()
            for variable in model.variables
        }
        self.used: list[Field] = [need for variable in model.variables for need in variable.needs]
        self.used += [used for one in model.variables if one.definition for used in sorted(one.definition.fields)]
        self.fields = list(dict.fromkeys([*self._sources, *(used.name for used in self.used)]))
        self._where = sorted(file.where.fields) if file.where else []
        self.words = [one for one in [*self.used, *self._where] if one.kind == "word"]
        self.names = list(
            filter(None, dict.fromkeys([*self.fields, *(one.name for one in self._where), self.by, *others]))
        )
        self.names += [self.times] if self.times and self.times not in self.names else []
        self._observed = {loose(name) for name in set(self._sources).union(*self._sources.values())}
        self._all = set(map(loose, self.names))
        self.observed_names = f"{'one of ' * (len(self._sources) > 1)}{listed(list(self._sources))}"
        self.chunks_at_once = 3 if self.by else 1  # each group costs something in each block
        self.tables: dict[str, list[str]] = {}  # the columns used of each
        self.warnings: list[str] = []

    @cached_property
    def numbers_and_dates(self) -> tuple[set[str], set[str]]:
        variables = self._reader.model.variables
        used = [*self.used, *self._where, Field(self.times), *(Field(variable.name) for variable in variables)]
        sources = {one.name for one in self.used if one.kind == "number"}
        named = {one.name for one in variables if one.outcomes and not one.frequencies}
        named |= {one.name for one in variables if one.frequencies and not one.frequencies.is_found_by_number} - sources
        numbers = {one.name for one in used if one.kind == "number"} - named
        return numbers, {one.name for one in used if one.kind != "number" and not one.is_label}

    @cached_property
    def _trial_reader(self) -> ObservationReader:
        return ObservationReader(self._reader.model, Scope.of(self._reader.model), skip_invalid=True, by=self.by)

    def is_observation(self, line: str) -> bool:
        observation = self._trial_reader.read(typed(line, ""))
        return bool(observation.facts or observation.incomplete)

    def as_record(self, line: str) -> list[Pair]:
        """Of a line that is not JSON, where there is no header."""
        remedy = f"give it a header that names {self.observed_names}, or write JSON records"
        raise InputError("columns are needed here, and this file has no header", None, remedy)

    def reads_as_row(self, names: Sequence[str], cells: Sequence[str]) -> bool:
        columns = self.found(names)
        if any(at >= len(cells) for at in columns.values()):
            return False
        fields = {name: typed(cells[columns[name]], "") for name in self.fields if name in columns}
        try:
            return bool(self._trial_reader.readings.observation(fields).facts)
        except InputError:
            return False

    def may_be_named_in(self, line: str) -> bool:
        text = loose(line.replace('"', ""))
        return any(name in text for name in self._observed)

    def count_observed(self, names: Iterable[str]) -> int:
        return len(self._observed.intersection(map(loose, names)))

    def count_named(self, names: Iterable[str]) -> int:
        return len(self._all.intersection(map(loose, names)))

    def is_satisfied_by(self, names: Sequence[str]) -> bool:
        return not any(self._missing(self.found(names)))

    def is_ambiguous(self, names: Sequence[str]) -> bool:
        """Whether two of these names are spellings of one that is wanted."""
        return sum(loose(name) in self._all for name in names) > self.count_named(names)

    def found(self, names: Sequence[str]) -> dict[str, int]:
        return dict(sorted(((name, at[0]) for name, at in self._matches(names).items()), key=lambda pair: pair[1]))

    def columns(self, names: Sequence[str], header: Scalar) -> dict[str, int]:
        """The position of each field that the header has. One that is needed and is not there is an error."""
        for name, matches in self._matches(names).items():
            if len(matches) > 1:
                cause = f"columns {matches[0] + 1} and {matches[1] + 1} could both be {quoted(name)}"
                raise InputError(cause, header, "rename one of them")
        columns = self.found(names)
        if clash := next((name for name in names if name in self._reader.model.names_in_use), None):
            raise clash_error(scalar_at(header, clash), "column")
        for name, user in self._missing(columns):
            if is_undecoded(header.text):
                raise encoding_error(header)
            cause = f"there is no column {quoted(name)}, which {user} needs"
            remedy = Labels(dict.fromkeys(names)).advice(name, "columns")
            if (slip := self._reader.model.covariates.get(name)) and slip.remedy.startswith("did you mean"):
                remedy += f"\nor is it a slip at {slip.place}, and {slip.remedy}"
            raise InputError(cause, header, remedy)
        return columns

    def no_header_error(self, names: Sequence[str], line: Scalar) -> InputError:
        columns = Labels(dict.fromkeys(name.strip() for name in names))
        near = next(filter(None, map(columns.nearest, self._sources)), None)
        found = f"is {quoted(near)} meant?" if near else f"the cells here are {listed(columns.names)}"
        remedy = f"{found}\nname the column as the observed variable is named, or the variable as the column is"
        return InputError(f"this looks like a table, but no header names {self.observed_names}", line, remedy)

    def note(self, file_name: str, layout: "Layout", warnings: Sequence[str] = ()) -> None:
        used = sorted(set(layout.columns.values()))
        self.tables[file_name] = [layout.names[at] for at in used]
        self.warnings += warnings
        self._reader.supplied.update(layout.columns)
        others = Labels(dict.fromkeys(name for at, name in enumerate(layout.names) if at not in used))
        for name in self._sources:
            if not self._is_observed(name, layout.columns):
                hint = f"; is {quoted(nearest)} meant?" if (nearest := others.nearest(name)) else ""
                self.warnings.append(f"{file_name}: no column {quoted(name)}, so it is not observed{hint}")
        counts = [name for name in others.names if fold(name) in _LIKE_COUNTS]
        if counts and self.times not in layout.columns:
            advice = 'if it counts repeats, call it "times"'
            self.warnings.append(f"{file_name}: each row counts once, as {listed(counts)} is not used; {advice}")

    def _matches(self, names: Sequence[str]) -> dict[str, list[int]]:
        """By the strictest comparison that finds any. A column that is one field's exactly is no other field's."""
        matches: dict[str, list[int]] = {}
        for key in (str, fold, loose):
            positions: dict[str, list[int]] = {}
            for at, name in enumerate(names):
                positions.setdefault(key(name), []).append(at)
            for name in self.names:
                others = {*self.fields, self._reader.model.target or name} - {name} if name in self.fields else ()
                if name not in matches and (
                    found := [at for at in positions.get(key(name), ()) if names[at] not in others]
                ):
                    matches[name] = found
        return matches

    def _is_observed(self, variable: str, columns: Iterable[str]) -> bool:
        return not {variable, *self._sources[variable]}.isdisjoint(columns)

    def _missing(self, columns: dict[str, int]) -> Iterator[tuple[str, str]]:
        """Each column that is lacking, and what needs it."""
        variables = self._reader.model.variables
        observed = [variable for variable in variables if self._is_observed(variable.name, columns)]
        needs = [(variable.name, "the likelihood") for variable in variables[:1] if not observed]
        for variable in observed:
            names = sorted(self._sources[variable.name]) if variable.name not in columns else []
            names += [need.name for need in variable.needs if need.kind != "word"]
            needs += [(name, f"the model of {quoted(variable.name)}") for name in names]
        needs += [(one.name, "`where`") for one in self._where if one.kind != "word"]
        needs += [(self.file.times, "`times`"), (self.by, "--by")]
        defined = {variable.name for variable in observed}
        return ((name, user) for name, user in needs if name and name not in columns and name not in defined)
