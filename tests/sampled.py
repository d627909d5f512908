"""What the tests of sampling share. Each new form of model must be compiled, so most use one Poisson regression."""

import json

import numpy as np
import pytest
from scipy import special, stats

from tests.support import PROBLEMS, csv_text

MCMC = ("--method", "mcmc")
SCHOOLS = (PROBLEMS / "eight-schools.yaml").read_text().partition("expect:")[0]
POISSON = "parameters:\n  a: Normal(0.3, 1.5)\n  b: Normal(0, 0.8)\nlikelihood:\n  y: Poisson(exp(a + b * x))\n"
# Too many unknowns for quadrature. Their sum is Gamma(4, 1).
FOUR = "parameters: {a: Exponential(1), b: Exponential(1), c: Exponential(1), d: Exponential(1)}\n"
FOUR += "likelihood: {y: Poisson(a + b + c + d)}\n"
X = np.array([-0.6, -0.4, -0.2, 0.1, 0.3, 0.45, 0.6, 0.8, 1.1, 1.3, 1.4, 1.6])
Y = np.array([1, 0, 2, 1, 3, 2, 1, 4, 3, 6, 4, 7])


def observations(**columns):
    return f"observations: {json.dumps({name: np.asarray(one).tolist() for name, one in columns.items()})}\n"


COUNTS = POISSON + observations(x=X, y=Y)


MIXTURE = """\
parameters: {low: 'Normal(0, 3)', high: 'Normal(0, 3)', share: 'Beta(3, 3)'}
likelihood:
  y: share * pdf(Normal(low, 1), y) + (1 - share) * pdf(Normal(high, 1), y)
"""


def rows(bayes, name, which=slice(None)):
    return bayes.write(csv_text(x=X[which], y=Y[which]), name)


def sampled(bayes, problem, queries=(), *arguments):
    result = bayes.result(problem, *MCMC, *(word for query in queries for word in ("-q", query)), *arguments)
    assert result["method"] == "MCMC"
    return result


def four_runs(bayes, problem, queries=()):
    """One run's error is itself rough, so their mean misses by chance less often, and it shows half the bias."""
    return [sampled(bayes, problem, queries, "--seed", seed) for seed in range(4)]


def agrees(results, query, expected, most_error):
    """Within four stated errors, of one run or of the mean of several. `most_error` fails an inflated one."""
    results = results if isinstance(results, list) else [results]
    found = [
        one["queries"][query] if query in one["queries"] else one["summary"][query[5:-1]]["mean"] for one in results
    ]
    errors = [one["mc_errors"][query] for one in results]
    assert 0 < np.mean(errors) < most_error, query
    assert np.mean(found, 0) == pytest.approx(np.array(expected), abs=4 * np.linalg.norm(errors) / len(errors)), query
    return True


def means_agree(result, grid, **unknowns):
    # An effective sample size of 1,000 is promised, which is an error of sd / 32.
    return all(agrees(result, f"mean({name})", grid.mean(one), grid.sd(one) / 22) for name, one in unknowns.items())


def is_untrusted(outcome, *words):
    assert (outcome.status, outcome.out) == (3, ""), outcome.err
    for word in words:
        assert word in outcome.err, outcome.err
    return True


def midpoints(low, high, count):
    return low + (np.arange(count) + 0.5) * (high - low) / count


class Grid:
    """A posterior by brute force, from its log density at evenly spaced points."""

    def __init__(self, logs):
        self.logs, self.weights = logs, special.softmax(logs)

    def given(self, condition):
        return Grid(np.where(condition, self.logs, -np.inf))

    def mean(self, values):
        return float((self.weights * values).sum())

    def cov(self, one, other):
        return self.mean((one - self.mean(one)) * (other - self.mean(other)))

    def sd(self, values):
        return self.cov(values, values) ** 0.5

    def quantile(self, values, levels):
        different, which = np.unique(np.broadcast_to(values, self.logs.shape), return_inverse=True)
        masses = np.bincount(which.ravel(), self.weights.ravel())
        return np.interp(levels, masses.cumsum() - masses / 2, different)


# Steps of 0.02 with an edge at every round number, so a condition such as b > 1 cuts no cell.
A, B = np.meshgrid(midpoints(-3, 4, 350), midpoints(-3, 4, 350), sparse=True, indexing="ij")


def poisson_logs(a, b, y=Y):
    """[..., row]"""
    return stats.poisson.logpmf(y, np.exp(np.asarray(a)[..., None] + np.asarray(b)[..., None] * X))


def poisson_prior(a, b):
    return stats.norm.logpdf(a, 0.3, 1.5) + stats.norm.logpdf(b, 0, 0.8)


def poisson_grid(y=Y):
    return Grid(poisson_prior(A, B) + poisson_logs(A, B, y).sum(-1))
