"""A problem as validated data. Numbers are exact fractions until an engine takes them."""

from collections.abc import Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from bayescli.model.axes import Axis, Domain
from bayescli.model.errors import InputError, Place, Source
from bayescli.model.formula import Field, Formula
from bayescli.model.labels import Labels
from bayescli.model.queries import Expectation, Query

if TYPE_CHECKING:
    from bayescli.model.decision import Decision
    from bayescli.model.frequencies import Frequencies
    from bayescli.model.samples import Sample

YES, NO = 0, 1  # the outcomes of an event


class Quantity(NamedTuple):
    """A number. One written as a percentage or as odds is a share, so never a count, even if it is whole."""

    value: Fraction
    is_share: bool = False


class Constants(dict[str, Quantity]):
    """Also remembers the first irrational number that had to be rounded, which rules --exact out."""

    rounded: Place | None = None


class Parameter(NamedTuple):
    """An unknown or, with `for`, one for each label. The hypotheses are the parameter `hypothesis`."""

    name: str
    domain: Domain
    place: Place
    prior: tuple[Fraction, ...] | Formula | None = None  # a row; weights or a family; or equal
    prior_total: int | None = None  # what a row of counts was divided by
    axes: tuple[Axis, ...] = ()  # one, or one for each of the members
    members: Labels | None = None  # with `for` and a list
    field: str = ""  # with `for` and a field, whose labels only the observations tell

    @property
    def is_group(self) -> bool:
        return bool(self.members or self.field)


class Table(NamedTuple):
    """A row of constants for each hypothesis."""

    chances: tuple[Mapping[int, Fraction], ...]  # [outcome][hypothesis]; what is absent is 0
    totals: tuple[int | None, ...]  # [hypothesis]: what a row of counts was divided by


class Row(NamedTuple):
    """The shape of a row of formulas. The node's arguments are its entries, without the one that is `rest`."""

    outcomes: tuple[Fraction, ...]  # positions among named outcomes, or numbers; `rest` comes last
    has_rest: bool
    is_complete: bool = True


class Variable(NamedTuple):
    """Something that can be observed. Its value is a number or, if it has `outcomes`, the position of one."""

    name: str
    outcomes: Labels | None
    law: Formula  # its distribution
    place: Place
    is_event: bool = False
    is_bernoulli: bool = False  # an event whose outcomes are written 1 and 0
    is_urn: bool = False  # drawn without replacement
    definition: Formula | None = None  # if it is worked out from other fields
    needs: tuple[Field, ...] = ()  # the other fields that its law reads
    frequencies: "Frequencies | None" = None  # if its law is counts from data
    weight: Fraction = Fraction(1)  # the power that its likelihood is raised to

    @property
    def takes_any_number(self) -> bool:
        return self.outcomes is None or bool(self.frequencies and self.frequencies.edges is not None)


class Model(NamedTuple):
    """What is unknown, and how observations depend on it."""

    constants: Constants
    hypotheses: Labels
    parameters: tuple[Parameter, ...]
    definitions: Mapping[str, Formula]
    variables: tuple[Variable, ...]
    covariates: Mapping[str, InputError]  # each with what to say if no observation ever supplies it
    names_in_use: frozenset[str]  # the constants and parameters that a likelihood mentions
    target: str = ""  # in a classifier, the column of a table that holds each row's true hypothesis
    decision: "Decision | None" = None
    samples: "Mapping[str, Sample]" = MappingProxyType({})
    joint_prior: tuple[Formula, ...] = ()  # each multiplies the prior, which is then normalised as a whole

    @property
    def has_continuous(self) -> bool:
        return any(parameter.domain.is_continuous for parameter in self.parameters)


class Outcome(NamedTuple):
    """One named outcome of one variable, by their positions."""

    variable: int
    value: int


class Reading(NamedTuple):
    """Any other observation of a variable, without its numbers. Those are its value or its two ends, and then the
    variable's numeric needs."""

    variable: int
    ends: str  # "=" for a value, brackets such as "(]" for an interval, or "" for named outcomes
    outcomes: frozenset[int]
    labels: tuple[str, ...]  # the variable's other needs
    width: int  # how many numbers


class Evidence:
    """A fact that brings its own likelihood. Each one written is a fact of its own."""

    __slots__ = ("in_logs", "likelihood", "place")

    def __init__(self, likelihood: tuple[Fraction | None, ...] | Formula, in_logs: bool, place: Place) -> None:
        self.likelihood = likelihood  # by hypothesis, where None is the log of 0; or a formula
        self.in_logs = in_logs
        self.place = place


class JointPrior(Evidence):
    """A part of `joint_prior`. Engines multiply it in as they do evidence, but it is never observed or tallied."""

    __slots__ = ()

    def __init__(self, formula: Formula) -> None:
        assert formula.place is not None
        super().__init__(formula, False, formula.place)


Fact = Outcome | Reading | Evidence


class Observation(NamedTuple):
    """Facts seen together, `times` over. With no facts, it only records what was left out."""

    facts: tuple[Fact, ...]
    text: str
    times: int = 1
    numbers: tuple[Fraction | float, ...] = ()  # those of each reading in turn
    blanks: int = 0
    incomplete: int = 0  # readings dropped for want of a covariate
    unseen: tuple[str, ...] = ()  # values that a table of counts does not have
    is_invalid: bool = False
    group: str | None = None  # its value of the field that --by names


class DataFile(NamedTuple):
    """Observations that are kept apart from the problem."""

    pattern: str  # a path, perhaps with wildcards
    place: Place | None = None
    folder: str = ""  # what the pattern is relative to
    where: Formula | None = None
    times: str = ""  # a column of counts
    sheet: str = ""


class Problem(NamedTuple):
    source: Source
    overrides: Mapping[str, Any]  # with the source, all that another machine needs to read the problem again
    title: str
    model: Model
    observations: tuple[Observation | DataFile, ...]
    observation_places: tuple[Place, ...]
    supplied: frozenset[str]  # the fields that its own observations name
    queries: tuple[Query, ...]
    expectations: tuple[Expectation, ...]
    warnings: tuple[str, ...]
