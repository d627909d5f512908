"""Questions about a posterior, and what their answers are expected to be."""

from collections.abc import Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple

from bayescli.model.errors import Place
from bayescli.model.formula import Field, Formula
from bayescli.model.labels import Labels

Given = Mapping[Field, Formula]  # a number or a label for each of some fields


class Query(NamedTuple):
    text: str
    kind: str
    place: Place
    subjects: tuple[Formula, ...] = ()
    condition: Formula | None = None  # what follows the bar
    level: Fraction | None = None
    covariates: Given = MappingProxyType({})
    plugin: str = ""
    labels: Labels | None = None  # if the subject is a position among these, and the answer is one of them
    # Variables after the bar that lack `next`: once one has been observed, the query has two readings.
    unmarked: frozenset[int] = frozenset()

    @property
    def is_probability(self) -> bool:
        return self.kind == "P"

    @property
    def is_evidence(self) -> bool:
        return self.kind in ("evidence", "log_evidence")

    @property
    def weighs_choices(self) -> bool:
        return self.kind in ("best_option", "utility", "information", "value_of")

    @property
    def needs_rows(self) -> bool:
        return self.kind in ("waic", "loo")


class Bound(NamedTuple):
    """`answer relation value`. Equality holds within `tolerance` or, with none, to nine digits."""

    relation: str
    value: Fraction | float | str  # a float only when infinite
    tolerance: Fraction | None = None


Wanted = Bound | list["Wanted"]


class Expectation(NamedTuple):
    query: Query
    text: str
    place: Place
    wanted: Wanted
