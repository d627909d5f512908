"""Many hypotheses, reduced to what fits on a screen."""

import numpy as np

from bayescli.answers.report import Working
from bayescli.model.weights import Counts, Floats, Weights

MOST_LISTED = 20
LEADERS = 10
COVERED = 0.9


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


def coverage(posterior: Weights) -> tuple[int, int]:
    """How many hypotheses remain possible, and the fewest that hold COVERED of the posterior."""
    covering = np.sort(shares(posterior)[0])[::-1].cumsum().searchsorted(COVERED - 1e-12) + 1
    return int(posterior.is_positive().sum()), int(covering)


def profile(weights: Weights, bins: int) -> Floats:
    """The mean probability in each of so many runs of neighbours; with fewer values than that, each takes several."""
    chances = shares(weights)[0]
    if len(chances) <= bins:
        return np.repeat(chances, bins // len(chances))
    edges = np.linspace(0, len(chances), bins + 1).astype(int)
    means: Floats = np.add.reduceat(chances, edges[:-1]) / np.diff(edges)
    return means


def window(posterior: Weights) -> slice:
    """All of the values, unless the posterior takes up only a small part of them."""
    size = posterior.shape[1]
    first, last = shares(posterior)[0].cumsum().searchsorted([0.001, 0.999]).tolist()
    if 6 * (last - first + 1) > size:
        return slice(0, size)
    margin = max(4, (last - first) // 2)
    return slice(max(0, first - margin), min(size, last + 1 + margin))
