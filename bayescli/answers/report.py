"""What a run has to show, unrounded."""

from collections.abc import Sequence
from typing import NamedTuple

from bayescli.answers.expectations import Verdict
from bayescli.answers.queries import Values
from bayescli.model.problem import Problem
from bayescli.model.queries import Query
from bayescli.model.weights import Counts, Weights


class Heading(NamedTuple):
    """What is known before any observation is read."""

    problem: Problem
    method: str
    sources: Sequence[str]
    queries: Sequence[Query]

    @property
    def source(self) -> str:
        return " + ".join(self.sources) or "none"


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
    posterior: Weights  # [step, hypothesis]
    evidence: Weights  # [step]: of all observations so far
    answers: Sequence[Values]  # [query][step]
    working: Working | None = None


class Report(NamedTuple):
    last: Steps  # one row, numbered 0 if there were no observations
    whole: Working  # all observations as one update
    counts: Sequence[tuple[str, int]]
    verdicts: Sequence[Verdict]
    warnings: Sequence[str]
