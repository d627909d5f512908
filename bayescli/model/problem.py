"""A problem as validated data. Numbers are exact fractions until an engine takes them."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from bayescli.model.errors import Place
from bayescli.model.labels import Labels
from bayescli.model.queries import Expectation, Query

YES, NO = 0, 1  # the outcomes of an event


class Quantity(NamedTuple):
    """A number. One written as a percentage or as odds is a share, so never a count, even if it is whole."""

    value: Fraction
    is_share: bool = False


class Variable(NamedTuple):
    """Something that can be observed, with its likelihood table."""

    name: str
    outcomes: Labels
    chances: tuple[Mapping[int, Fraction], ...]  # [outcome][hypothesis]; what is absent is 0
    totals: tuple[int | None, ...]  # [hypothesis]: what a row of counts was divided by
    is_event: bool = False
    is_urn: bool = False  # drawn without replacement


class Model(NamedTuple):
    """What is unknown, and how observations depend on it."""

    constants: Mapping[str, Quantity]
    hypotheses: Labels
    priors: tuple[Fraction, ...]
    prior_total: int | None  # what priors given as counts were divided by
    variables: tuple[Variable, ...]


class Outcome(NamedTuple):
    """One value of one variable, by their positions."""

    variable: int
    value: int


class Evidence:
    """A fact that brings its own likelihood for each hypothesis. Each one written is a fact of its own."""

    __slots__ = ("in_logs", "place", "values")

    def __init__(self, values: tuple[Fraction | None, ...], in_logs: bool, place: Place) -> None:
        self.values = values  # None is the log of 0
        self.in_logs = in_logs
        self.place = place


Fact = Outcome | Evidence


class Observation(NamedTuple):
    """Facts seen together, `times` over. With no facts, it only records what was left out."""

    facts: tuple[Fact, ...]
    text: str
    times: int = 1
    blanks: int = 0
    is_invalid: bool = False


class Problem(NamedTuple):
    title: str
    model: Model
    observations: tuple[Observation, ...]
    observation_places: tuple[Place, ...]
    queries: tuple[Query, ...]
    expectations: tuple[Expectation, ...]
    warnings: tuple[str, ...]
