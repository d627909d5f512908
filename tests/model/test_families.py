import math

import numpy as np
import pytest
from scipy import special, stats

from bayescli.model.cells import Cells
from bayescli.model.families import FAMILIES
from bayescli.model.formula import Formula, number
from tests import oracle

CASES = [(name, arguments) for name, (_, listed) in oracle.FAMILIES.items() for arguments in listed]
LEVELS = np.array([1e-12, 1e-5, 0.1, 0.5, 0.9, 1 - 1e-5, 1 - 1e-12])


def ours(name, *arguments):
    return Cells({}).family(Formula("family", [number(float(value)) for value in arguments], FAMILIES[name]))


def points(theirs):
    """Through the bulk, out into both tails, and on and beyond each edge of the support."""
    inner = theirs.ppf(LEVELS if not hasattr(theirs.dist, "pmf") else LEVELS[1:-1])
    edges = [edge + step for edge in theirs.support() if np.isfinite(edge) for step in (-1, -0.5, 0, 1)]
    return np.unique(np.concatenate([inner[np.isfinite(inner)], edges]))


def test_every_family_has_an_oracle():
    assert set(FAMILIES) == set(oracle.FAMILIES)


@pytest.mark.parametrize(("name", "arguments"), CASES)
def test_densities_tails_and_moments_agree_with_scipy(name, arguments):
    family, theirs = ours(name, *arguments), oracle.FAMILIES[name][0](*arguments)
    x = points(theirs)
    assert family.density(x).data == pytest.approx(oracle.log_density(theirs, x), rel=1e-10, abs=1e-10)
    whole = np.floor(x) if family.is_discrete else x
    # Where SciPy takes a tail as 1 minus the other, it is only good to about 1e-15.
    slack = 1e-12 if name in ("BetaBinomial", "Uniform", "HalfCauchy", "HalfNormal") else 0
    assert family.tail(x, upper=False).plain() == pytest.approx(theirs.cdf(whole), rel=1e-8, abs=slack)
    assert family.tail(x, upper=True).plain() == pytest.approx(theirs.sf(whole), rel=1e-8, abs=slack)
    for mine, wanted in zip(family.moments(), (theirs.mean(), theirs.var()), strict=True):
        assert mine[0] == pytest.approx(wanted, rel=1e-10) if np.isfinite(wanted) else not np.isfinite(mine[0])


@pytest.mark.parametrize(
    ("family", "x", "upper", "log"),
    [
        (("Normal", 0, 1), -1000, False, special.log_ndtr(-1000)),
        (("Normal", 0, 1), 36, True, special.log_ndtr(-36)),
        (("HalfNormal", 1), 60, True, math.log(2) + special.log_ndtr(-60)),
        (("Gamma", 2, 1), 5000, True, math.log(5001) - 5000),
        (("Poisson", 2), 400, True, special.logsumexp(stats.poisson.logpmf(range(401, 500), 2))),
        (("Poisson", 2000), 3, False, special.logsumexp(stats.poisson.logpmf(range(4), 2000))),
        (("Binomial", 5000, 0.5), 100, False, special.logsumexp(stats.binom.logpmf(range(101), 5000, 0.5))),
        (("Binomial", 5000, 0.5), 4899, True, special.logsumexp(stats.binom.logpmf(range(101), 5000, 0.5))),
        (("NegativeBinomial", 1, 0.5), 2999, True, 3000 * math.log(0.5)),
        (("Beta", 500, 1), 0.01, False, 500 * math.log(0.01)),
        (("StudentT", 2, 0, 1), 1e200, True, -math.log(2) - 400 * math.log(10)),
        (("Cauchy", 0, 1), 1e100, True, -math.log(math.pi * 1e100)),
        (("Weibull", 2, 1), 100, True, -10_000),
    ],
)
def test_tails_too_small_for_a_float(family, x, upper, log):
    assert ours(*family).tail(np.array([float(x)]), upper).data[0] == pytest.approx(log, rel=1e-11)


def test_a_narrow_interval_far_in_the_upper_tail():
    found = ours("Exponential", 1).between(np.array([800.0]), np.array([801.0]), "[]").data[0]
    assert found == pytest.approx(-800 + math.log(1 - math.exp(-1)))


def test_a_huge_population_loses_no_digits():
    wanted = math.comb(10**12, 3) * math.comb(10**12, 7) / math.comb(2 * 10**12, 10)
    assert ours("Hypergeometric", 2 * 10**12, 10**12, 10).density(np.array([3.0])).plain()[0] == pytest.approx(
        wanted, rel=1e-12
    )


@pytest.mark.parametrize("name", FAMILIES)
def test_draws_follow_the_distribution(name):
    make, (arguments, *_) = oracle.FAMILIES[name]
    draws, theirs = ours(name, *arguments).draw(np.random.default_rng(1), (20_000,)), make(*arguments)
    for x in theirs.ppf([0.1, 0.5, 0.8]):
        assert (draws <= x).mean() == pytest.approx(theirs.cdf(x), abs=0.015)  # four standard errors
