import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from bayescli.model.cells import Cells
from bayescli.model.problem import Constants
from bayescli.model.weights import log_of
from bayescli.parse.nodes import typed
from bayescli.parse.resolver import Resolver, read_syntax
from bayescli.parse.scope import Scope


def law(text, exact=False):
    node, scope = typed(text, "test"), Scope(Constants())
    return Cells({}, exact).family(Resolver(scope, node, "constant").family(read_syntax(node, scope)))


def moments(text):
    return [float(one[0]) for one in law(text).moments()]


@given(st.integers(1, 40), st.integers(1, 99), st.integers(1, 30), st.booleans())
@settings(max_examples=25)
def test_every_chance_of_a_binomial_is_that_of_fractions(trials, percent, n, is_max):
    p, x = Fraction(percent, 100), np.arange(trials + 1.0)
    each = [math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)]
    chances = [
        sum(each[: k + 1]) ** n - sum(each[:k]) ** n if is_max else sum(each[k:]) ** n - sum(each[k + 1 :]) ** n
        for k in range(trials + 1)
    ]
    found = law(f"{'Max' if is_max else 'Min'}(Binomial({trials}, {percent}%), {n})")
    for weights, expected in [
        (found.density(x), chances),
        (found.tail(x, upper=True), [sum(chances[k + 1 :]) for k in range(trials + 1)]),
        (found.tail(x, upper=False), [sum(chances[: k + 1]) for k in range(trials + 1)]),
        (found.between(x, x + 3, "[)"), [sum(chances[k : k + 3]) for k in range(trials + 1)]),
    ]:
        np.testing.assert_allclose(weights.data, [log_of(Fraction(one)) for one in expected], 1e-10, 1e-10)
    mean = sum(k * chance for k, chance in enumerate(chances))
    variance = sum((k - mean) ** 2 * chance for k, chance in enumerate(chances))
    np.testing.assert_allclose(np.ravel(found.moments()), [float(mean), float(variance)], 1e-9)


def test_far_tails_of_a_billion_draws():
    n, x = 1e9, np.array([-30, 0, 5, 6, 7, 12, 100.0])
    best = law("Max(Normal(0, 1), 1e9)")
    np.testing.assert_allclose(best.density(x).data, np.log(n) + stats.norm.logpdf(x) + (n - 1) * special.log_ndtr(x))
    np.testing.assert_allclose(best.tail(x, upper=False).data, n * special.log_ndtr(x), 1e-10)
    np.testing.assert_allclose(best.tail(x[-2:], upper=True).data, np.log(n) + special.log_ndtr(-x[-2:]), 1e-12)
    counts = np.array([60, 400.0])
    expected = np.log(n) + stats.poisson.logpmf(counts, 3)
    np.testing.assert_allclose(law("Max(Poisson(3), 1e9)").density(counts).data, expected, 1e-12)


def test_the_least_of_geometric_draws_is_geometric():
    p, x = -math.expm1(1e9 * math.log1p(-1e-15)), np.array([1, 1e3, 1e6, 1e8])
    text = "Min(Geometric(1e-15), 1e9)"
    np.testing.assert_allclose(law(text).density(x).data, stats.geom.logpmf(x, p), 1e-10)
    assert moments(text) == pytest.approx([1 / p, (1 - p) / p**2], 1e-8)


HARMONIC = special.digamma(1e9 + 1) + np.euler_gamma


@pytest.mark.parametrize(
    ("text", "mean", "variance"),
    [
        ("Max(Normal(5, 2), 2)", 5 + 2 / math.sqrt(math.pi), 4 * (1 - 1 / math.pi)),
        ("Max(Exponential(2), 1e9)", HARMONIC / 2, (math.pi**2 / 6 - 1e-9) / 4),
        ("Min(Exponential(2), 1e9)", 5e-10, 25e-20),
        ("Min(Weibull(0.5, 3), 10)", *stats.weibull_min(0.5, scale=0.03).stats()),
        ("Max(Beta(0.1, 1), 3)", *stats.beta(0.3, 1).stats()),
        ("Min(Uniform(0, 1), 7)", *stats.beta(1, 7).stats()),
        ("Max(Max(Uniform(0, 1), 7), 1000)", *stats.beta(7000, 1).stats()),
        ("Max(LogNormal(1, 3), 1)", *stats.lognorm(3, scale=math.e).stats()),
        ("Max(Laplace(0, 1), 2)", 3 / 4, 2 - 9 / 16),
        ("Max(StudentT(2.1, 0, 1), 1)", 0, 21),
        ("Max(InverseGamma(1.05, 1), 1)", 20, math.inf),
        ("Min(HalfCauchy(1), 2)", 4 * math.log(2) / math.pi, math.inf),
        ("Max(Cauchy(0, 1), 3)", math.inf, math.inf),
        ("Min(Cauchy(0, 1), 3)", -math.inf, math.inf),
        ("Max(Cauchy(0, 1), 1)", math.nan, math.inf),
        ("Max(StudentT(0.3, 0, 1), 3)", math.nan, math.inf),
        ("Max(DiscreteUniform(1, 1e9), 2)", 2e9 / 3 + 1 / 2, 1e18 / 18),
        ("Max(Poisson(1e6), 1)", 1e6, 1e6),
        ("Max(NegativeBinomial(0.2, 1e-4), 1)", *stats.nbinom(0.2, 1e-4).stats()),
        ("Max(Geometric(0), 2)", math.inf, math.inf),
    ],
)
def test_moments_with_closed_forms(text, mean, variance):
    assert moments(text) == pytest.approx([mean, variance], rel=1e-7, abs=1e-12 * (mean == 0), nan_ok=True)


def test_a_mean_that_only_the_nesting_gives():
    def density(x):
        above, own = stats.cauchy.sf(x), stats.cauchy.pdf(x)
        return 2 * (1 - above**3) * 3 * above**2 * own

    mean = integrate.quad(lambda x: x * density(x), -np.inf, np.inf)[0]
    assert moments("Max(Min(Cauchy(0, 1), 3), 2)") == pytest.approx([mean, math.inf], 1e-7)


@pytest.mark.parametrize(
    ("text", "below"),
    [
        ("Max(Normal(0, 1), 5)", lambda x: stats.norm.cdf(x) ** 5),
        ("Max(Normal(0, 1), 1e9)", lambda x: np.exp(1e9 * special.log_ndtr(x))),
        ("Min(Exponential(1), 1e9)", stats.expon(scale=1e-9).cdf),
        ("Max(DiscreteUniform(1, 1e6), 100)", lambda x: (x / 1e6) ** 100),
    ],
)
def test_draws(text, below):
    assert stats.kstest(law(text).draw(np.random.default_rng(0), (2000,)), below).pvalue > 0.001
