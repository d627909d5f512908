"""Problems in the manner of Statistical Rethinking and Bayesian Data Analysis, each against its own oracle."""

from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from tests.sampled import Grid, midpoints

HERE = Path(__file__).parent


def mesh(*axes):
    return np.meshgrid(*axes, sparse=True, indexing="ij")


def log_integral(logs, *axes):
    return special.logsumexp(logs) + sum(np.log(np.ptp(axis) / (axis.size - 1)) for axis in axes)


def interval(cdf, level):
    tails = (1 - level) / 2, (1 + level) / 2
    return [optimize.brentq(lambda x, tail: cdf(x) - tail, -20, 20, args=(tail,)) for tail in tails]


def globe_step_prior():
    """Beta(7, 4), cut at a half."""
    uncut = stats.beta(7, 4)
    kept = uncut.sf(0.5)
    mean = uncut.expect(lb=0.5, conditional=True)
    densest_end = uncut.isf(0.11 * kept)
    assert uncut.pdf(densest_end) < uncut.pdf(0.5), "the densest region starts at the step"
    return {
        "mean(p)": mean,
        "map(p)": 6 / 9,
        "interval(p, 0.89)": uncut.isf(kept * np.array([0.945, 0.055])),
        "hdi(p, 0.89)": [[0.5, densest_end]],
        "P(toss == W)": mean,
        "log_evidence": np.log(2 * special.beta(7, 4) * kept),
    }


def height_on_weight():
    weights = [47.8, 36.5, 31.9, 53.0, 41.3, 62.9, 38.2, 55.5, 34.9, 54.4, 49.9, 33.7]
    heights = [152, 141, 139, 158, 147, 166, 150, 168, 147, 163, 153, 145]
    a, b, sigma = axes = mesh(midpoints(128, 178, 100), midpoints(0, 3, 100), midpoints(0, 50, 200))
    squares = sum((height - a - b * (weight - 45)) ** 2 for weight, height in zip(weights, heights, strict=True))
    prior = stats.norm.logpdf(a, 178, 20) + stats.lognorm.logpdf(b, 1) - np.log(50)
    grid = Grid(prior - squares / (2 * sigma**2) - 12 * np.log(sigma * np.sqrt(2 * np.pi)))
    return {
        "mean(b)": grid.mean(b),
        "sd(b)": grid.sd(b),
        "mean(sigma)": grid.mean(sigma),
        "mean(mu, weight=50)": grid.mean(a + 5 * b),
        "sd(height, weight=50)": np.sqrt(grid.sd(a + 5 * b) ** 2 + grid.mean(sigma**2)),
        "log_evidence": log_integral(grid.logs, *axes),
    }


def milk_by_clade():
    """Given sigma, each clade's mean is conjugate."""
    clades = [-0.9, -0.4, -0.6], [0.3, 1.0, 0.1], [1.4, 0.6], [-1.0, -0.5]
    sigma = midpoints(0, 8, 400)
    logs = [
        sum(stats.multivariate_normal.logpdf(rows, cov=one**2 * np.eye(len(rows)) + 0.25) for rows in clades)
        for one in sigma
    ]
    grid = Grid(logs - sigma)
    variances = np.array([1 / (4 + len(rows) / sigma**2) for rows in clades])
    means = variances * np.array([sum(rows) / sigma**2 for rows in clades])

    def cdf(contrast, noise=0):
        given_sigma = stats.norm(contrast @ means, np.sqrt(np.square(contrast) @ variances + noise**2))
        return lambda x: grid.mean(given_sigma.cdf(x))

    return {
        "mean(a[Ape] - a[New World])": grid.mean(means[0] - means[1]),
        "interval(a[Ape] - a[New World], 0.89)": interval(cdf([1, -1, 0, 0]), 0.89),
        "P(a[Old World] > a[New World])": cdf([0, 1, -1, 0])(0),
        "interval(energy, clade=Ape)": interval(cdf([1, 0, 0, 0], sigma), 0.9),
        "log_evidence": log_integral(grid.logs, sigma),
    }


def zero_inflated_monks():
    logit_off, log_rate = axes = mesh(midpoints(-9, 3, 200), midpoints(-1, 2, 200))
    off, rate = special.expit(logit_off), np.exp(log_rate)
    chances = [off * (count == 0) + (1 - off) * stats.poisson.pmf(count, rate) for count in range(6)]
    prior = stats.norm.logpdf(logit_off, -1.5, 1) + stats.norm.logpdf(log_rate, 1, 0.5)
    grid = Grid(prior + np.tensordot([46, 29, 16, 6, 2, 1], np.log(chances), 1))
    return {
        "mean(off)": grid.mean(off),
        "mean(rate)": grid.mean(rate),
        "P(finished == 0)": grid.mean(chances[0]),
        "mean(finished)": grid.mean((1 - off) * rate),
        "log_evidence": log_integral(grid.logs, *axes),
    }


def ordered_responses():
    c1, gap, b = mesh(midpoints(-4, 2, 60), midpoints(0, 4, 60), midpoints(-3, 2, 60))
    logs = stats.norm.logpdf(c1, 0, 1.5) + stats.norm.logpdf(c1 + gap, 0, 1.5) + stats.norm.logpdf(b, 0, 0.5)
    for action, (ones, twos, threes) in enumerate([(8, 14, 18), (17, 13, 10)]):
        low, high = special.expit(c1 - b * action), special.expit(c1 + gap - b * action)
        logs = logs + ones * np.log(low) + twos * np.log(high - low) + threes * np.log1p(-high)
    grid = Grid(logs)
    return {
        "mean(b)": grid.mean(b),
        "mean(c2 - c1)": grid.mean(gap),
        "P(response == 3, action=1)": grid.mean(special.expit(b - c1 - gap)),
    }


def tadpole_tanks():
    """Given a_bar and sigma, each tank is an integral of its own, over its standard score."""
    a_bar, sigma = mesh(midpoints(-4, 6, 50), midpoints(0, 8, 50))
    score = midpoints(-6, 6, 240)
    weights = special.softmax(-(score**2) / 2)
    survival = special.expit(a_bar[..., None] + sigma[..., None] * score)
    tanks = zip([9, 10, 4, 23, 13, 7, 33, 22], [10, 10, 10, 25, 25, 25, 35, 35], strict=True)
    likelihoods = [(survival**alive * (1 - survival) ** (total - alive)) @ weights for alive, total in tanks]
    grid = Grid(stats.norm.logpdf(a_bar, 0, 1.5) - sigma + np.log(likelihoods).sum(0))
    return {
        "mean(a_bar)": grid.mean(a_bar),
        "mean(sigma)": grid.mean(sigma),
        "mean(logistic(a[2]))": grid.mean(survival**11 @ weights / likelihoods[1]),
        "mean(survivors, tadpoles=10, tank=new)": 10 * grid.mean(survival @ weights),
    }


def rounded_weights():
    """Over log sigma and (mu - 10.4) / sigma, whose Jacobian leaves the prior as sigma."""
    score, log_sigma = mesh(midpoints(-5, 5, 200), midpoints(-3, 9, 200))
    sigma = np.exp(log_sigma)
    y = stats.norm(10.4 + score * sigma, sigma)
    likelihood = np.prod([y.cdf(read + 0.5) - y.cdf(read - 0.5) for read in (10, 10, 12, 11, 9)], 0)
    grid = Grid(log_sigma + np.log(likelihood))
    return {
        "mean(mu)": grid.mean(y.mean()),
        "sd(mu)": grid.sd(y.mean()),
        "mean(sigma)": grid.mean(sigma),
        "P(y > 12)": grid.mean(y.sf(12)),
    }


def rat_tumours():
    """Over log(alpha / beta) and log(alpha + beta), whose Jacobian is alpha * beta."""
    log_odds, log_size = mesh(midpoints(-6, 4, 150), midpoints(-6, 20, 200))
    size = np.exp(log_size)
    alpha, beta = size * special.expit(log_odds), size * special.expit(-log_odds)
    experiments = zip([0, 0, 1, 2, 2, 5, 4, 9, 16, 4], [20, 19, 20, 25, 17, 46, 20, 24, 52, 14], strict=True)
    logs = sum(stats.betabinom.logpmf(tumours, rats, alpha, beta) for tumours, rats in experiments)
    grid = Grid(logs + np.log(alpha * beta) - 2.5 * log_size)
    return {
        "mean(alpha / (alpha + beta))": grid.mean(alpha / size),
        "mean(log(alpha + beta))": grid.mean(log_size),
        "mean((alpha + 4) / (alpha + beta + 14))": grid.mean((alpha + 4) / (size + 14)),
        "P(tumours == 0, rats=20)": grid.mean(stats.betabinom.pmf(0, 20, alpha, beta)),
    }


def meta_analysis():
    """Given tau, mu is normal about the precision-weighted mean."""
    died = np.array([[4, 9, 6, 85, 31, 5, 70], [5, 17, 12, 104, 26, 8, 118]])
    lived = np.array([[45, 130, 80, 1200, 340, 66, 800], [44, 125, 90, 1190, 350, 60, 810]]) - died
    effects = np.subtract(*np.log(died / lived))[:, None]
    variances = (1 / died + 1 / lived).sum(0)[:, None]
    tau = midpoints(0, 40, 40_000)
    precisions = 1 / (variances + tau**2)
    doubt = 1 / precisions.sum(0)
    centre = doubt * (precisions * effects).sum(0)
    grid = Grid(np.log(doubt) / 2 + stats.norm.logpdf(effects, centre, precisions**-0.5).sum(0))
    return {
        "interval(exp(mu), 0.95)": np.exp(interval(lambda x: grid.mean(stats.norm.cdf(x, centre, doubt**0.5)), 0.95)),
        "mean(tau)": grid.mean(tau),
        "mean(theta[5])": grid.mean(precisions[4] * (tau**2 * effects[4] + variances[4] * centre)),
        "P(theta[new] < 0)": grid.mean(stats.norm.cdf(0, centre, np.sqrt(doubt + tau**2))),
    }


def unknown_herd():
    """Given N, theta is a beta."""
    seen = np.array([31, 38, 29, 35, 40])
    herd = np.arange(seen.max(), 1001)
    a, b = 1 + seen.sum(), 1 + 5 * herd - seen.sum()
    prior = 1 / herd / (1 / np.arange(1, 1001)).sum()
    grid = Grid(np.log(prior) + np.log(special.comb(herd[:, None], seen)).sum(1) + special.betaln(a, b))
    return {
        "P(N > 100)": grid.mean(herd > 100),
        "median(N)": herd[grid.weights.cumsum() >= 0.5][0],
        "mean(theta)": grid.mean(a / (a + b)),
        "mean(seen)": grid.mean(herd * a / (a + b)),
        "log_evidence": special.logsumexp(grid.logs),
    }


def behrens_fisher():
    groups = [1.02, 0.81, 1.25, 0.97, 1.10, 0.88], [1.31, 1.05, 1.62, 0.94, 1.40]
    control, exposed = (stats.t(len(rows) - 1, np.mean(rows), stats.sem(rows)) for rows in groups)

    def cdf(difference):
        return integrate.tanhsinh(lambda mu: control.pdf(mu) * exposed.cdf(mu + difference), -np.inf, np.inf).integral

    return {
        "P(mu[exposed] > mu[control])": 1 - cdf(0),
        "interval(mu[exposed] - mu[control], 0.95)": interval(cdf, 0.95),
        "P(sigma[exposed] > sigma[control])": stats.f.cdf(stats.tvar(groups[1]) / stats.tvar(groups[0]), 4, 5),
    }


def run_beside_oracle(bayes, name, oracle):
    result, expected = bayes("run", HERE / f"{name}.yaml", "--format", "json").json, oracle()
    # Only the herd's mean depends on where its grid ends.
    assert ["still heavy" in warning for warning in result["warnings"]] == [True] * (name == "bda/unknown-herd")
    assert result["queries"].keys() == expected.keys()
    return result, expected


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("rethinking/globe-step-prior", globe_step_prior),
        ("rethinking/height-on-weight", height_on_weight),
        ("rethinking/milk-by-clade", milk_by_clade),
        ("rethinking/zero-inflated-monks", zero_inflated_monks),
        ("rethinking/ordered-responses", ordered_responses),
        ("bda/rounded-weights", rounded_weights),
        ("bda/rat-tumours", rat_tumours),
        ("bda/meta-analysis", meta_analysis),
        ("bda/unknown-herd", unknown_herd),
        ("bda/behrens-fisher", behrens_fisher),
    ],
)
def test_an_integrated_answer_matches_its_oracle(bayes, name, oracle):
    result, expected = run_beside_oracle(bayes, name, oracle)
    for query, value in expected.items():
        assert np.array(result["queries"][query]) == pytest.approx(np.array(value), abs=1e-5), query


def test_the_sampled_tanks_match_their_oracle(bayes):
    result, expected = run_beside_oracle(bayes, "rethinking/tadpole-tanks", tadpole_tanks)
    for query, value in expected.items():
        error = result["mc_errors"][query]
        assert error < 0.03 * value, f"an inflated error would let any {query} pass"
        assert result["queries"][query] == pytest.approx(value, abs=5 * error), query
