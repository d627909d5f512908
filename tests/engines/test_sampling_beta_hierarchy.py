"""A hierarchy of betas, whose density is rounding noise where the shapes are huge and whose tails are heavy."""

import numpy as np
from scipy import stats

from tests.sampled import Grid, agrees, four_runs, is_untrusted, midpoints, observations, sampled
from tests.support import near

Y, N = np.array([[0, 0, 1, 2, 2, 5, 4, 9, 16, 4], [20, 19, 20, 25, 17, 46, 20, 24, 52, 14]])
SEEN = "likelihood: {y: 'Binomial(n, theta[lab])'}\n" + observations(lab=range(10), y=Y, n=N)
SHAPES = "parameters:\n  alpha: {range: [0, inf]}\n  beta: {range: [0, inf]}\n"
SHAPES += "  theta: {prior: 'Beta(alpha, beta)', for: lab}\n"


def test_no_climb_follows_rounding_noise(bayes):
    problem = "parameters:\n  m: Uniform(0, 1)\n  s: {range: [0, inf]}\n"
    problem += "  theta: {prior: 'Beta(m / s^2, (1 - m) / s^2)', for: lab}\n"
    m, s = midpoints(0, 1, 200)[:, None, None], midpoints(0, 4, 400)[:, None]
    grid = Grid(stats.betabinom.logpmf(Y, N, m / s**2, (1 - m) / s**2).sum(-1))
    assert agrees(four_runs(bayes, problem + SEEN), "mean(m)", grid.mean(m[..., 0]), 0.002)


def test_chains_that_run_off(bayes):
    problem = SHAPES.replace("beta: {range: [0, inf]", "beta: {range: [0, inf], prior: (alpha + beta)^(-5/2)")
    assert is_untrusted(bayes.run(problem + SEEN), "posterior is improper", "alpha goes to inf", "`joint_prior`")


def test_a_tail_beyond_the_draws_leaves_no_mean(bayes):
    """The likelihood levels off as t = alpha + beta grows, so t's density falls as t^(-3/2)."""
    problem = SHAPES + "joint_prior: (alpha + beta)^(-5/2)\n" + SEEN
    alpha = sampled(bayes, problem)["summary"]["alpha"]
    assert [alpha["mean"], alpha["sd"]] == [None, None]
    assert bayes.run(problem, "-q", "mean(beta)").refuses("tails are too heavy")


def test_a_lighter_tail_leaves_a_mean_and_no_sd(bayes):
    """Far beyond any draw, the density of x is in proportion to x^(-5/2)."""
    problem = "parameters: {x: {range: [0, inf], prior: exp(-x) + 1e-9 * (1 + x)^(-5/2)}}"
    x = sampled(bayes, problem)["summary"]["x"]
    assert [x["mean"], x["sd"]] == [near(1, 0.1), None]
