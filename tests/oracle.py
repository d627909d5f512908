"""Independent answers: Bayes's rule on random tables, one draw at a time in fractions; and SciPy's families."""

import json
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from scipy import stats


class Table(NamedTuple):
    priors: dict  # hypothesis: count
    counts: dict  # variable: hypothesis: outcome: count
    urns: list

    @property
    def text(self):
        return json.dumps({"hypotheses": self.priors, "likelihood": self.counts, "without_replacement": self.urns})

    def outcomes(self, variable):
        return list(next(iter(self.counts[variable].values())))

    def joint(self, draws):
        """Each hypothesis's prior times its chance of these (variable, outcome) draws, in order."""
        joint = {}
        for hypothesis, prior in self.priors.items():
            weight = Fraction(prior, sum(self.priors.values()))
            left = {variable: dict(rows[hypothesis]) for variable, rows in self.counts.items()}
            for variable, outcome in draws:
                if not left[variable][outcome]:
                    weight = Fraction(0)
                    break
                weight *= Fraction(left[variable][outcome], sum(left[variable].values()))
                left[variable][outcome] -= variable in self.urns
            joint[hypothesis] = weight
        return joint

    def evidence(self, draws):
        return sum(self.joint(draws).values())

    def posterior(self, draws):
        evidence = self.evidence(draws)
        return {hypothesis: weight / evidence for hypothesis, weight in self.joint(draws).items()}


def _counts(names):
    counts = st.lists(st.integers(0, 12), min_size=len(names), max_size=len(names)).filter(any)
    return counts.map(lambda values: dict(zip(names, values, strict=True)))


@st.composite
def tables(draw):
    hypotheses = [f"h{number}" for number in range(draw(st.integers(2, 5)))]
    counts = {}
    for variable in "xyz"[: draw(st.integers(1, 3))]:
        outcomes = [f"{variable}{number}" for number in range(draw(st.integers(2, 4)))]
        counts[variable] = {hypothesis: draw(_counts(outcomes)) for hypothesis in hypotheses}
    return Table(draw(_counts(hypotheses)), counts, [variable for variable in counts if draw(st.booleans())])


@st.composite
def tables_with_steps(draw):
    """Each step is its text and its draws."""
    table = draw(tables())
    steps = []
    for _ in range(draw(st.integers(1, 8))):
        variables = draw(st.lists(st.sampled_from(list(table.counts)), min_size=1, unique=True))
        draws = [(variable, draw(st.sampled_from(table.outcomes(variable)))) for variable in variables]
        times = draw(st.sampled_from([1, 1, 1, 2, 3]))
        text = draws[0][1] if len(draws) == 1 else ",".join(map("=".join, draws))
        steps.append((text if times == 1 else f"{text}*{times}", draws * times))
    return table, steps


# Each family as SciPy has it, with some arguments: ordinary ones first, then awkward ones.
FAMILIES = {
    "Bernoulli": (stats.bernoulli, [(0.3,), (0,), (1,), (1e-9,)]),
    "Binomial": (stats.binom, [(20, 0.3), (1, 0.5), (5, 0), (5, 1), (0, 0.5), (3000, 0.001)]),
    "BetaBinomial": (stats.betabinom, [(20, 2.5, 4), (7, 0.5, 0.5), (200, 30, 1)]),
    "Poisson": (stats.poisson, [(6.5,), (0,), (1e-4,), (2000,)]),
    "Geometric": (stats.geom, [(0.3,), (0.999,), (1e-4,)]),
    "NegativeBinomial": (stats.nbinom, [(3, 0.4), (0.5, 0.9), (200, 0.01)]),
    "Hypergeometric": (stats.hypergeom, [(50, 20, 12), (10, 8, 7), (5, 0, 3), (2000, 30, 900)]),
    "DiscreteUniform": (lambda low, high: stats.randint(low, high + 1), [(2, 15), (-3, -3), (-5, 1000)]),
    "Uniform": (lambda low, high: stats.uniform(low, high - low), [(1, 4.5), (-1000, 0.25)]),
    "Normal": (stats.norm, [(1.5, 2), (-300, 1e-3)]),
    "HalfNormal": (lambda sd: stats.halfnorm(0, sd), [(2,), (1e-3,)]),
    "LogNormal": (lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)), [(0.5, 0.6), (-3, 2)]),
    "StudentT": (stats.t, [(5, 1, 2), (0.5, 0, 1), (2, 0, 1), (300, -2, 0.1)]),
    "Cauchy": (stats.cauchy, [(1, 2), (0, 1e-3)]),
    "HalfCauchy": (lambda scale: stats.halfcauchy(0, scale), [(2,), (500,)]),
    "Laplace": (stats.laplace, [(1, 2), (-40, 0.01)]),
    "Exponential": (lambda rate: stats.expon(0, 1 / rate), [(0.7,), (1e4,)]),
    "Gamma": (lambda shape, rate: stats.gamma(shape, 0, 1 / rate), [(2.5, 1.5), (1, 2), (0.4, 1), (900, 3)]),
    "InverseGamma": (lambda shape, scale: stats.invgamma(shape, 0, scale), [(5, 2), (0.5, 1), (2, 7)]),
    "Beta": (stats.beta, [(2, 3.5), (1, 1), (0.5, 0.5), (400, 2)]),
    "Weibull": (lambda shape, scale: stats.weibull_min(shape, 0, scale), [(1.5, 2), (1, 3), (0.5, 1), (12, 100)]),
}


def log_density(distribution, x):
    return distribution.logpmf(x) if hasattr(distribution.dist, "pmf") else distribution.logpdf(x)
