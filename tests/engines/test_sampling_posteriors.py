"""Each shape of model that the sampler takes, against a closed form or a sum over a fine grid."""

import json

import numpy as np
import pytest
from scipy import stats

from tests.sampled import (
    COUNTS,
    FOUR,
    MIXTURE,
    SCHOOLS,
    A,
    B,
    Grid,
    Y,
    agrees,
    four_runs,
    means_agree,
    midpoints,
    observations,
    poisson_grid,
    sampled,
)


def test_the_funnel_of_the_centred_eight_schools(bayes):
    y, errors = np.array([28, 8, -3, 7, -1, 1, 18, 12]), np.array([15, 10, 16, 11, 9, 11, 10, 18])
    mu, tau = np.meshgrid(midpoints(-20, 30, 200), midpoints(0, 80, 1600), sparse=True)
    # Each gain is integrated out by hand.
    logs = stats.norm.logpdf(y, mu[..., None], np.hypot(tau[..., None], errors)).sum(-1)
    grid = Grid(logs + stats.norm.logpdf(mu, 0, 5) + stats.halfcauchy.logpdf(tau, 0, 5))
    result = four_runs(bayes, SCHOOLS, ["P(spread < 0.5)", "mean(gain[new])", "sd(gain[new])", "P(gain[new] > 0)"])
    assert means_agree(result, grid, typical=mu, spread=tau)
    for school, estimate, error in zip("ABCDEFGH", y, errors, strict=True):
        assert agrees(result, f"mean(gain[{school}])", grid.mean(mu + (estimate - mu) / (1 + (error / tau) ** 2)), 0.25)
    assert agrees(result, "P(spread < 0.5)", grid.mean(tau < 0.5), 0.016)  # the neck, which a centred sampler misses
    assert agrees(result, "mean(gain[new])", grid.mean(mu), 0.25)
    assert agrees(result, "sd(gain[new])", np.sqrt(grid.cov(mu, mu) + grid.mean(tau**2)), 0.6)
    assert agrees(result, "P(gain[new] > 0)", grid.mean(stats.norm.cdf(mu / tau)), 0.02)


def test_a_poisson_regression_and_what_is_said_of_its_chains(bayes):
    result, grid = sampled(bayes, COUNTS), poisson_grid()
    assert means_agree(result, grid, a=A, b=B)
    for name, values in {"a": A, "b": B}.items():
        summary, sd = result["summary"][name], grid.sd(values)
        # Four errors of each at an effective sample size of 1,000.
        assert summary["sd"] == pytest.approx(sd, rel=0.1)
        assert summary["median"] == pytest.approx(grid.quantile(values, 0.5), abs=0.16 * sd)
        assert summary["interval"] == pytest.approx(grid.quantile(values, [0.05, 0.95]), abs=0.3 * sd)
    sampling, summaries = result["sampling"], result["summary"].values()
    assert (sampling["seed"], sampling["chains"]) == (0, 4)
    assert sampling["r_hat"] == max(one["r_hat"] for one in summaries) < 1.01
    for name in ("ess_bulk", "ess_tail"):
        assert sampling[name] == min(one[name] for one in summaries) >= 1000


def test_an_ordered_mixture(bayes):
    y = np.array([-2.9, -2.2, -1.8, -1.1, -0.3, 0.9, 1.4, 1.7, 2.1, 2.4, 2.8, 3.5])
    problem = MIXTURE + f"observations: {json.dumps([{'likelihood': 'low < high'}, *y.tolist()])}"
    low, high, share = np.meshgrid(midpoints(-6, 3, 90), midpoints(-1, 6, 71), midpoints(0, 1, 50), sparse=True)
    logs = sum(np.log(share * stats.norm.pdf(one, low) + (1 - share) * stats.norm.pdf(one, high)) for one in y)
    logs = logs + stats.norm.logpdf(low, 0, 3) + stats.norm.logpdf(high, 0, 3) + stats.beta.logpdf(share, 3, 3)
    assert means_agree(four_runs(bayes, problem), Grid(logs).given(low < high), low=low, high=high, share=share)


def test_bounds_shares_and_censoring(bayes):
    """Three independent parts, which are compiled as one."""
    problem = """\
parameters:
  level: {prior: Flat(), range: [0, 1.5]}
  w: {prior: 'Dirichlet(0.5, 1, 2)', for: [red, green, blue]}
  rate: Gamma(2, 3)
likelihood:
  reading: Normal(level, 0.7)
  colour: Categorical(w)
  life: Exponential(rate)
observations: [reading=-0.4, green*3, blue*6, life=1.5, life=0.7, life=3.1, life>4, life>4, life>2.5]
"""
    shares = [stats.beta(size, 12.5 - size) for size in (0.5, 4, 8)]
    laws = dict(zip(("w[red]", "w[green]", "w[blue]"), shares, strict=True))
    laws |= {
        "level": stats.truncnorm(0.4 / 0.7, 1.9 / 0.7, -0.4, 0.7),
        "rate": stats.gamma(2 + 3, scale=1 / (3 + 15.8)),
    }
    total, outside = "mean(w[red] + w[green] + w[blue])", "P(level < 0 or level > 1.5)"
    result = four_runs(
        bayes, problem, ["quantile(level, 0.05)", outside, "sd(w[red] + w[green])", "corr(w[green], w[blue])"]
    )
    for name, law in laws.items():
        assert agrees(result, f"mean({name})", law.mean(), law.std() / 22)
    assert agrees(result, "quantile(level, 0.05)", laws["level"].ppf(0.05), 0.008)
    assert agrees(result, "sd(w[red] + w[green])", shares[2].std(), 0.005)
    assert agrees(result, "corr(w[green], w[blue])", -np.sqrt(4 * 8 / (8.5 * 4.5)), 0.015)
    assert {one["queries"][outside] for one in result} == {0}
    assert sampled(bayes, problem, [total])["queries"][total] == pytest.approx(1)


def test_a_constraint_that_bounds_no_single_unknown(bayes):
    problem = "parameters:\n  a: Normal(0, 1)\n  b: Normal(0, 1)\nobservations:\n  - likelihood: a^2 + b^2 < 3\n"
    result = sampled(bayes, problem, ["mean(a^2 + b^2)", "P(a^2 + b^2 >= 3)"])
    assert agrees(result, "mean(a^2 + b^2)", stats.chi2(2).expect(ub=3, conditional=True), 0.04)
    assert result["queries"]["P(a^2 + b^2 >= 3)"] == 0


def test_a_discrete_change_point_between_two_rates(bayes):
    y, points = np.array([5, 3, 6, 4, 2, 3, 1, 2, 0, 1]), np.arange(1, 10)
    problem = "parameters:\n  change: 1..9\n  early: Gamma(3, 1)\n  late: Gamma(3, 1)\n"
    problem += "likelihood:\n  y: Poisson(early if t < change else late)\n" + observations(t=range(10), y=y)

    def log_evidence(counts):
        before = np.arange(len(counts))
        return stats.nbinom.logpmf(counts, 3 + counts.cumsum() - counts, (1 + before) / (2 + before)).sum()

    grid = Grid(np.array([log_evidence(y[:at]) + log_evidence(y[at:]) for at in points]))
    early, late = (3 + y.cumsum()[:-1]) / (1 + points), (3 + y.sum() - y.cumsum()[:-1]) / (11 - points)
    result = sampled(bayes, problem, ["P(change == 4)", "mean(late | change == 6)", "mode(change)"])
    assert agrees(result, "mean(early)", grid.mean(early), 0.045)
    assert agrees(result, "mean(late)", grid.mean(late), 0.03)
    assert means_agree(result, grid, change=points)
    assert agrees(result, "P(change == 4)", grid.weights[3], 0.007)
    assert agrees(result, "mean(late | change == 6)", late[5], 0.025)
    assert list(result["posterior"]["change"].values()) == pytest.approx(grid.weights, abs=4 * 0.005)
    assert result["queries"]["mode(change)"] in points[grid.weights > grid.weights.max() - 0.03]


def test_without_observations_the_draws_are_from_the_priors(bayes):
    result = sampled(bayes, "parameters:\n  s: Gamma(6, 2)\n  u: Normal(1, s)\n", ["sd(u)"])
    assert agrees(result, "mean(s)", 3, 0.02)
    assert agrees(result, "sd(u)", np.sqrt(6 * 7 / 4), 0.05)


def test_four_unknowns_are_sampled_unasked(bayes):
    result = bayes.result(FOUR + observations(y=Y))
    assert result["method"] == "MCMC"
    assert agrees(result, "mean(a)", (4 + Y.sum()) / (1 + len(Y)) / 4, 0.03)
