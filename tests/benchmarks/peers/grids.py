"""Each family on a grid of two parameters, a and b, as a problem file and SciPy write it."""

from collections.abc import Callable
from typing import NamedTuple


class Grid(NamedTuple):
    law: str
    scipy: Callable  # (stats, a, b)
    ranges: tuple


E = 2.718281828459045
PLACE_AND_SCALE = ((0.5, 1.5), (1.5, 2.5))
BOTH_POSITIVE = ((2, 3), (1.5, 2.5))
GRIDS = {
    "Normal": Grid("Normal(a, b)", lambda stats, a, b: stats.norm(a, b), PLACE_AND_SCALE),
    "StudentT": Grid("StudentT(4, a, b)", lambda stats, a, b: stats.t(4, a, b), PLACE_AND_SCALE),
    "StudentT-df": Grid("StudentT(2 * b, a, 1)", lambda stats, a, b: stats.t(2 * b, a, 1), PLACE_AND_SCALE),
    "Cauchy": Grid("Cauchy(a, b)", lambda stats, a, b: stats.cauchy(a, b), PLACE_AND_SCALE),
    "Laplace": Grid("Laplace(a, b)", lambda stats, a, b: stats.laplace(a, b), PLACE_AND_SCALE),
    "LogNormal": Grid("LogNormal(a, b)", lambda stats, a, b: stats.lognorm(b, 0, E**a), PLACE_AND_SCALE),
    "Uniform": Grid("Uniform(a, b)", lambda stats, a, b: stats.uniform(a, b - a), ((0, 1), (4, 5))),
    "Gamma": Grid("Gamma(a, b)", lambda stats, a, b: stats.gamma(a, 0, 1 / b), BOTH_POSITIVE),
    "InverseGamma": Grid("InverseGamma(a, b)", lambda stats, a, b: stats.invgamma(a, 0, b), BOTH_POSITIVE),
    "Beta": Grid("Beta(a, b)", lambda stats, a, b: stats.beta(a, b), BOTH_POSITIVE),
    "Weibull": Grid("Weibull(a, b)", lambda stats, a, b: stats.weibull_min(a, 0, b), BOTH_POSITIVE),
    "HalfNormal": Grid("HalfNormal(a * b)", lambda stats, a, b: stats.halfnorm(0, a * b), BOTH_POSITIVE),
    "HalfCauchy": Grid("HalfCauchy(a * b)", lambda stats, a, b: stats.halfcauchy(0, a * b), BOTH_POSITIVE),
    "Exponential": Grid("Exponential(a * b)", lambda stats, a, b: stats.expon(0, 1 / (a * b)), BOTH_POSITIVE),
    "Bernoulli": Grid("Bernoulli(a * b)", lambda stats, a, b: stats.bernoulli(a * b), ((0.1, 0.9), (0.1, 0.9))),
    "Poisson": Grid("Poisson(a + b)", lambda stats, a, b: stats.poisson(a + b), ((1e6, 1000200), (1e6, 1000200))),
    "Geometric": Grid("Geometric(a * b)", lambda stats, a, b: stats.geom(a * b), ((0.005, 0.015), (0.005, 0.015))),
    "Binomial": Grid("Binomial(a, b)", lambda stats, a, b: stats.binom(a, b), ((1e7, 10000199), (0.4999, 0.5001))),
    "NegativeBinomial": Grid("NegativeBinomial(a, b)", lambda stats, a, b: stats.nbinom(a, b), ((2, 3), (4e-4, 6e-4))),
    "BetaBinomial": Grid("BetaBinomial(10000, a, b)", lambda stats, a, b: stats.betabinom(10000, a, b), BOTH_POSITIVE),
    "Hypergeometric": Grid(
        "Hypergeometric(a, b, 50000)",
        lambda stats, a, b: stats.hypergeom(a, b, 50000),
        ((200000, 200199), (100000, 100199)),
    ),
    "DiscreteUniform": Grid(
        "DiscreteUniform(a, b)", lambda stats, a, b: stats.randint(a, b + 1), ((1, 200), (9001, 9200))
    ),
}
