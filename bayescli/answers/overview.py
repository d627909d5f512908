"""Many hypotheses, reduced to what fits on a screen."""

from typing import NamedTuple

import numpy as np

from bayescli.answers.report import Working
from bayescli.model.weights import Counts, Floats, Weights

MOST_LISTED = 20
LEADERS = 10
COVERED = 0.9


class Overview(NamedTuple):
    possible: int
    covering: int  # the fewest hypotheses that hold COVERED of the posterior
    prior: Floats  # [bin]: the mean probability of neighbouring hypotheses
    posterior: Floats


def leading(working: Working) -> tuple[Counts, Working]:
    """One step's table cut down to its leading hypotheses, with the others added up in a last row."""
    ranking = np.argsort(-working.posterior.logs()[0], kind="stable")
    top, others = ranking[:LEADERS], ranking[LEADERS:]

    def cut(column: Weights) -> Weights:
        return column.join([column[:, top], column[:, others].sum()], axis=1)

    prior, product, posterior = cut(working.prior), cut(working.product), cut(working.posterior)
    return top, Working(prior, working.likelihood[:, top], product, working.evidence, posterior)


def leaders(posteriors: Weights) -> tuple[Counts, Weights]:
    """Each row's most probable hypothesis, and its probability."""
    top = posteriors.data.argmax(1)
    return top, posteriors[np.arange(len(top)), top]


def shares(weights: Weights) -> Floats:
    return np.exp(weights.logs())


def overview(working: Working, bins: int) -> Overview:
    prior, posterior = shares(working.prior)[0], shares(working.posterior)[0]
    covering = np.sort(posterior)[::-1].cumsum().searchsorted(COVERED - 1e-12) + 1
    edges = np.linspace(0, len(prior), min(bins, len(prior)) + 1).astype(int)
    prior, posterior = (np.add.reduceat(column, edges[:-1]) / np.diff(edges) for column in (prior, posterior))
    return Overview(int(working.posterior.is_positive().sum()), int(covering), prior, posterior)
