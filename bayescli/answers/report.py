"""What a run has to show, unrounded."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bayescli.answers.expectations import Verdict
from bayescli.answers.values import Values
from bayescli.model.axes import Array, Axes, Axis
from bayescli.model.problem import Problem
from bayescli.model.queries import Query
from bayescli.model.weights import Counts, Weights
from bayescli.parse.queries import DEFAULT_LEVEL

if TYPE_CHECKING:
    from bayescli.answers.decisions.advice import Advice
    from bayescli.answers.replication import Replicated
    from bayescli.engines.sampling.diagnostics import Health

INTERVAL_ENDS = ((1 - DEFAULT_LEVEL) / 2, (1 + DEFAULT_LEVEL) / 2)


class Heading(NamedTuple):
    """What is known before any observation is read."""

    problem: Problem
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
    weights: Weights | None  # [row, value]; a continuous unknown has none
    summary: Summary | None
    forms: Sequence[tuple[str, object] | None] = ()  # [row]: a name and its closed form, if there is one
    health: "Health | None" = None  # of its draws, in the last row
    error: float = 0.0  # the largest Monte Carlo error among its weights


class Beliefs(NamedTuple):
    each: Sequence[Belief]
    table: Weights | None  # [row, cell] of the tabled axes

    @property
    def rows(self) -> int:
        first = self.each[0] if self.each else None
        return len(first.summary.mean if first.summary else first.weights or ()) if first else 1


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
    method: str
    working: Working | None = None
    by_feature: Sequence[tuple[Sequence[str], Working]] = ()  # [step]: a classifier's working, a row for each feature


class Prediction(NamedTuple):
    """A variable's next value: the chances of its few outcomes, or else a summary."""

    name: str
    outcomes: Sequence[str] = ()
    chances: Weights | None = None
    mean: Array | None = None
    sd: Array | None = None
    interval: tuple[Array, Array] | None = None
    error: float = 0.0  # the largest Monte Carlo error among its chances


class Sampling(NamedTuple):
    """With the worst of the diagnostics, unless the draws are straight from the prior."""

    seed: int
    chains: int
    draws: int  # in each
    divergences: int | None = None
    r_hat: float | None = None
    ess_bulk: float | None = None
    ess_tail: float | None = None


class Estimate(NamedTuple):
    """What is shown of an unknown beside its posterior."""

    most_probable: Array | None  # [1]: its value at the joint peak, if it is a number and there is one
    most_likely: Array | None
    axis: Axis | None = None  # its own or, for a continuous one, that of the bars to draw
    prior: Weights | None = None
    posterior: Weights | None = None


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
    error: float  # an estimate, where the method is approximate
    sampling: Sampling | None = None
    replicated: Sequence["Replicated"] = ()
    advice: "Advice | None" = None
