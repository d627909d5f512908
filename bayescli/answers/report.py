"""What a run has to show, unrounded."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bayescli.answers.expectations import Verdict
from bayescli.answers.values import Values
from bayescli.model.axes import Array, Axes, Axis
from bayescli.model.problem import Problem
from bayescli.model.queries import Query
from bayescli.model.weights import Counts, Weights


class Heading(NamedTuple):
    """What is known before any observation is read."""

    problem: Problem
    method: str
    sources: Sequence[str]
    queries: Sequence[Query]
    tabled: Axes  # the axes whose cells are the rows of the textbook table; none for a larger grid
    by: str = ""

    @property
    def source(self) -> str:
        return " + ".join(self.sources) or "none"


class Inputs(NamedTuple):
    """What is known of the sources once they have been read."""

    tables: Mapping[str, Sequence[str]]  # the columns that were used of each
    resumed: int | None = None  # observations that a state already held

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.tables.values() for name in names))


class Summary(NamedTuple):
    """Of a numeric unknown; each is [row]."""

    mean: Array
    sd: Array
    median: Array
    low: Array
    high: Array
    mode: Array


class Belief(NamedTuple):
    axis: Axis
    weights: Weights  # [row, value]
    summary: Summary | None


class Beliefs(NamedTuple):
    each: Sequence[Belief]
    table: Weights | None  # [row, cell] of the tabled axes


class Working(NamedTuple):
    """The columns of the textbook table, each [step, hypothesis]; the evidence is [step, 1]."""

    prior: Weights
    likelihood: Weights
    product: Weights
    evidence: Weights
    posterior: Weights

    def step(self, row: int) -> "Working":
        return Working(*(column[row : row + 1] for column in self))


class Steps(NamedTuple):
    numbers: Counts
    observations: Counts  # how many there have been, repeats included
    texts: Sequence[str]
    beliefs: Beliefs
    evidence: Weights  # [step]: of all observations so far
    answers: Sequence[Values]  # [query][step]
    working: Working | None = None


class Prediction(NamedTuple):
    """A variable's next value: the chances of its few outcomes, or else a summary."""

    name: str
    outcomes: Sequence[str] = ()
    chances: Weights | None = None
    mean: Array | None = None
    sd: Array | None = None
    interval: tuple[Array, Array] | None = None


class Estimate(NamedTuple):
    """What is shown of an unknown beside its posterior."""

    prior: Weights
    most_probable: int  # its position at the joint peak
    most_likely: int | None


class Report(NamedTuple):
    last: Steps  # one row, numbered 0 if there were no observations
    whole: Working | None  # all observations as one update
    estimates: Sequence[Estimate]  # for each of the last step's beliefs, unless there are only hypotheses
    predictions: Sequence[Prediction]
    counts: Sequence[tuple[str, int]]
    has_named_outcomes: bool
    verdicts: Sequence[Verdict]
    warnings: Sequence[str]
    inputs: Inputs
