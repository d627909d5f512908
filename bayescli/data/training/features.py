"""Which columns of a labelled table, and which formulas of them, are its features."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from bayescli.data.columns import Table
from bayescli.data.header import Layout
from bayescli.data.wanted import Wanted, loose
from bayescli.model import limits
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.formula import Formula
from bayescli.model.frequencies import label_number
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Constants, DataFile, Model
from bayescli.parse.dates import date_part
from bayescli.parse.nodes import Scalar, typed
from bayescli.parse.numbers import checked_name
from bayescli.parse.observations import ObservationReader, encoding_error, is_undecoded
from bayescli.parse.readings import Readings
from bayescli.parse.resolver import read_formula
from bayescli.parse.scope import Scope
from bayescli.parse.vocabulary import NOT_OBSERVED

KINDS = Labels(["categories", "bins", "density"])
_MOST_LISTED = 40
_DATES_TRIED = 50
_NEARLY_ALL_DATES = 0.8  # of the different cells
_NOTHING = Model(Constants(), Labels(()), (), {}, (), {}, frozenset())


class Choices(NamedTuple):
    """As typed."""

    target: str
    features: Sequence[str] = ()
    excluded: Sequence[str] = ()
    kinds: Sequence[str] = ()


class Feature(NamedTuple):
    name: str
    is_asked_for: bool
    formula: str = ""
    definition: Formula | None = None
    kind: str = ""  # unless the data is to decide

    @property
    def sources(self) -> list[str]:
        return sorted({one.name for one in self.definition.fields}) if self.definition else [self.name]

    @property
    def is_as_written(self) -> bool:
        """Whether its cells are labels even where they look like numbers."""
        return self.kind == "categories" and not self.definition

    @property
    def is_measured(self) -> bool:
        return self.kind in ("bins", "density")


class WantedToLearn(Wanted):
    """A header is a line that names the target. The first one settles the features."""

    def __init__(self, choices: Choices) -> None:
        super().__init__(ObservationReader(_NOTHING, Scope.of(_NOTHING)), DataFile(""))
        self._choices = choices
        self.target = choices.target.strip()
        self.times, self.chunks_at_once = "", 4
        self.names = self.fields = [self.target]
        self._observed = self._all = {loose(self.target)}
        self.observed_names = quoted(self.target)
        self.features: list[Feature] = []
        self.left_out: dict[str, str] = {}  # with the reason
        self._header: Sequence[str] = ()

    @property
    def numbers_and_dates(self) -> tuple[set[str], set[str]]:
        names = {name for feature in self.features if not feature.is_as_written for name in feature.sources}
        return names, names

    @property
    def readings(self) -> Readings:
        return self._reader.readings

    def is_observation(self, line: str) -> bool:
        return False

    def reads_as_row(self, names: Sequence[str], cells: Sequence[str]) -> bool:
        return len(names) > 1 and 2 * sum(bool(cell.strip()) for cell in cells) > len(names)

    def no_header_error(self, names: Sequence[str], line: Scalar) -> InputError:
        return _unknown(self.target, "--target", names, line)

    def note(self, file_name: str, layout: Layout, warnings: Sequence[str] = ()) -> None:
        self.warnings += warnings

    def columns(self, names: Sequence[str], header: Scalar) -> dict[str, int]:
        if not self._header:
            self._header = names
            self.target = self._column(self.target, "--target", header)
            self.features = self._chosen(header)
            sources = (name for feature in self.features for name in feature.sources)
            self.names = self.fields = list(dict.fromkeys([self.target, *sources]))
            self._all = set(map(loose, self.names))
        return super().columns(names, header)

    def split_dates(self, table: Table) -> None:
        """A date never comes again, but its parts do."""
        features, taken = [], set(map(loose, [*self._header, *(feature.name for feature in self.features)]))
        for feature in self.features:
            is_open = not (feature.definition or feature.kind or "`" in feature.name)
            parts = _date_parts(table, feature.name) if is_open else []
            source = feature.name if re.fullmatch(r"[A-Za-z_]\w*", feature.name) else f"`{feature.name}`"
            formulas = {f"{feature.name}_{part}": f"{part}({source})" for part in parts}
            new = [_defined(name, text, False) for name, text in formulas.items() if loose(name) not in taken]
            features += new if parts else [feature]
        self.features = features

    def _missing(self, columns: dict[str, int]) -> Iterator[tuple[str, str]]:
        return ((name, "`bayes learn`") for name in self.names if name not in columns)

    def _chosen(self, header: Scalar) -> list[Feature]:
        choices = self._choices
        excluded = {self._column(name, "--exclude", header) for name in self._separate(choices.excluded)}
        features = [self._asked(text, header) for text in self._separate(choices.features)]
        if not features:
            others = [name for name in dict.fromkeys(self._header) if name != self.target and name not in excluded]
            self.left_out = {name: reason for name in others if (reason := _unusable(name))}
            features = [Feature(name, False) for name in others if name not in self.left_out]
        if any(is_undecoded(name) for name in [self.target, *(feature.name for feature in features)]):
            raise encoding_error(header)
        by_name: dict[str, Feature] = {}
        for feature in features:
            if self.target in feature.sources:
                cause = f"{quoted(feature.name)} cannot be a feature: it gives away the target, {quoted(self.target)}"
                raise InputError(cause, None, "leave it out of --feature")
            if feature.name in by_name or excluded.intersection(feature.sources):
                fault = "given twice" if feature.name in by_name else "also excluded"
                raise InputError(f"the feature {quoted(feature.name)} is {fault}", None, "leave one of the two out")
            by_name[feature.name] = feature
        if len(features) > limits.FEATURES:
            cause = f"{len(features):,} features are past the limit of {limits.FEATURES:,}"
            raise InputError(cause, header, "pick some with --feature, or leave some out with --exclude")
        for text in choices.kinds:
            name, kind = _kind(text, Labels(by_name))
            by_name[name] = by_name[name]._replace(kind=kind, is_asked_for=True)
        return list(by_name.values())

    def _separate(self, texts: Sequence[str]) -> list[str]:
        """`a,b` is two names, unless it is a column's or has a formula."""
        pieces = ([text] if "=" in text or self._positions(text) else text.split(",") for text in texts)
        return [piece.strip() for each in pieces for piece in each]

    def _asked(self, text: str, header: Scalar) -> Feature:
        name, equals, formula = map(str.strip, text.partition("="))
        if self._positions(text) or not equals:
            if not self._positions(text) and "(" in text:
                raise InputError(f"{quoted(text)} is a formula with no name", None, f"write --feature 'NAME={text}'")
            feature = Feature(self._column(text, "--feature", header), True)
        elif self._positions(name):
            cause = f"{quoted(name)} is a column, so it cannot also name a formula"
            raise InputError(cause, typed(text, "--feature"), "give the feature a name of its own")
        else:
            feature = _defined(checked_name(typed(name, "--feature")), formula, True)
            for source in feature.sources:
                if (column := self._column(source, f"the feature {quoted(name)}", header)) != source:
                    cause = f"the feature {quoted(name)} spells the column {quoted(column)} as {quoted(source)}"
                    raise InputError(cause, None, "spell it as the header does; a name with spaces goes in `backticks`")
        if reason := _unusable(feature.name):
            raise InputError(f"{quoted(feature.name)} cannot be a feature: {reason}", None, "rename it")
        return feature

    def _positions(self, name: str) -> list[int]:
        found = ([at for at, one in enumerate(self._header) if key(one) == key(name)] for key in (str, fold, loose))
        return next(filter(None, found), [])

    def _column(self, name: str, user: str, header: Scalar) -> str:
        spellings = list(dict.fromkeys(self._header[at] for at in self._positions(name)))
        if len(spellings) != 1:
            raise _unknown(name, user, self._header, header)
        return spellings[0]


def _unknown(name: str, user: str, names: Sequence[str], header: Scalar) -> InputError:
    if is_undecoded(header.text):
        return encoding_error(header)
    columns = Labels(filter(None, dict.fromkeys(one.strip() for one in names)))
    remedy = f"did you mean {quoted(nearest)}?\n" if (nearest := columns.nearest(name)) else ""
    remedy += f"the columns are {listed(columns.names, _MOST_LISTED)}"
    return InputError(f"there is no column {quoted(name)}, which {user} names", header, remedy)


def _unusable(name: str) -> str:
    if not name.strip():
        return "it has no name"
    return "a problem file keeps that name for the classes" if name == "hypothesis" else ""


def _defined(name: str, formula: str, is_asked_for: bool) -> Feature:
    place = typed(formula, f"--feature {name}")
    definition = read_formula(place, Scope(Constants()), "model")
    if not definition.fields or any(used.is_label for used in definition.fields):
        remedy = "a column of labels is a feature as it stands: give just its name"
        raise InputError("a feature is worked out from columns of numbers or dates", place, remedy)
    return Feature(name, is_asked_for, formula, definition)


def _kind(text: str, features: Labels) -> tuple[str, str]:
    place = typed(text, "--kind")
    name, equals, kind = map(str.strip, text.rpartition("="))
    if not equals or (at := KINDS.find(kind)) is None:
        raise InputError(f"{quoted(text)} is not NAME=KIND", place, KINDS.advice(kind, "kinds"))
    if (position := features.find(name)) is None:
        raise InputError(f"{quoted(name)} is not a feature", place, features.advice(name, "features"))
    return features.names[position], KINDS.names[at]


def _date_parts(table: Table, name: str) -> list[str]:
    """Those that the column has, if nearly all of its first different cells are dates or times of day."""
    column = table.columns[name]
    first_rows = np.arange(min(table.size, 20 * _DATES_TRIED))
    cells = (text or "" for text in column.taken(first_rows).distinct[0])
    texts = list(islice((text for text in cells if fold(text) not in NOT_OBSERVED), _DATES_TRIED))

    def if_nearly_all_have(part: str) -> list[str]:
        found: list[str] = []
        for tried, text in enumerate(texts, 1):
            found += [text] * _has_date_part(text, part)
            if len(found) + len(texts) - tried < _NEARLY_ALL_DATES * len(texts):
                return []
        return found

    day = ["year", "month", "weekday"] if if_nearly_all_have("year") else []
    clock = ["hour", "minute"] if any(":" in text for text in if_nearly_all_have("hour")) else []
    return day + clock


def _has_date_part(text: str, part: str) -> bool:
    """20240113 may be any number, but 13.01.2024 is none."""
    with suppress(InputError):
        return label_number(text.strip()) is None and date_part(text, part, typed(text, "")) >= 0
    return False
