"""Each kind of query, from draws, against a sum over a fine grid."""

import re

import numpy as np
import pytest
from scipy import optimize, stats

from tests.sampled import (
    COUNTS,
    MCMC,
    A,
    B,
    Grid,
    agrees,
    four_runs,
    is_untrusted,
    poisson_grid,
    poisson_logs,
    poisson_prior,
    sampled,
)

GRID = poisson_grid()
RATE = np.exp(A + B)  # at x = 1
STEEP, PRIOR_STEEP = GRID.mean(B > 1), stats.norm.sf(1, 0, 0.8)
# Each has its true value, and about twice the error that 1,000 independent draws would leave.
QUERIES = {
    "P(b > 1)": (STEEP, 0.03),
    "odds(b > 1)": (STEEP / (1 - STEEP), 0.05),
    "bayes_factor(b > 1)": (STEEP / (1 - STEEP) / (PRIOR_STEEP / (1 - PRIOR_STEEP)), 0.5),
    "mean(exp(a + b))": (GRID.mean(RATE), 0.04),
    "sd(b)": (GRID.sd(B), 0.013),
    "cov(a, b)": (GRID.cov(A, B), 0.007),
    "corr(a, b)": (GRID.cov(A, B) / GRID.sd(A) / GRID.sd(B), 0.022),
    "median(a)": (GRID.quantile(A, 0.5), 0.025),
    "quantile(b, 0.9)": (GRID.quantile(B, 0.9), 0.03),
    "interval(a, 0.8)": (GRID.quantile(A, [0.1, 0.9]), 0.04),
    "mean(a | b > 1)": (GRID.given(B > 1).mean(A), 0.03),
    "P(a > 0.2 | b > 1)": (GRID.given(B > 1).mean(A > 0.2), 0.06),
    "mean(y, x=1)": (GRID.mean(RATE), 0.04),
    "sd(y, x=1)": (np.sqrt(GRID.mean(RATE) + GRID.cov(RATE, RATE)), 0.02),
    "P(y == 0, x=1)": (GRID.mean(np.exp(-RATE)), 0.002),
    "mean(b | next y == 6, x=1)": (Grid(GRID.logs + stats.poisson.logpmf(6, RATE)).mean(B), 0.02),
}


@pytest.mark.parametrize("query", QUERIES)
def test_an_answer_is_within_its_error(bayes, query):
    assert agrees(four_runs(bayes, COUNTS, [query]), query, *QUERIES[query])


def test_the_stated_errors_are_how_far_other_seeds_move_the_answers(bayes):
    queries = ["P(b > 1)", "sd(b)", "corr(a, b)", "quantile(b, 0.9)", "mean(a | b > 1)", "mean(y, x=1)"]
    results = [sampled(bayes, COUNTS, queries, "--seed", seed) for seed in range(30)]
    misses = {one: [own["queries"][one] - QUERIES[one][0] for own in results] for one in queries}
    misses["mean(a)"] = [own["summary"]["a"]["mean"] - GRID.mean(A) for own in results]
    for query, own in misses.items():
        errors = [result["mc_errors"][query] for result in results]
        # With 30 seeds, the ratio has an sd of 0.13.
        assert 0.5 < np.linalg.norm(own) / np.linalg.norm(errors) < 1.8, query


def test_the_hdi_of_a_skewed_quantity_is_the_shortest_interval(bayes):
    starts = np.linspace(1e-4, 0.1, 1000)
    ends = np.exp(4 * GRID.quantile(B, np.array([starts, starts + 0.9])))
    shortest = ends[:, np.diff(ends, axis=0).argmin()]
    result = sampled(bayes, COUNTS, ["hdi(exp(4 * b))"])
    assert agrees(result, "hdi(exp(4 * b))", [shortest], shortest[1] / 10)
    assert result["queries"]["hdi(exp(4 * b))"][0][0] < np.exp(4 * GRID.quantile(B, 0.03))


@pytest.mark.parametrize(("kind", "power"), [("map", 1), ("mle", 0)])
def test_peaks_are_found_and_not_estimated(bayes, kind, power):
    peak = optimize.minimize(lambda at: -poisson_logs(*at).sum() - power * poisson_prior(*at), [0, 0]).x
    result = sampled(bayes, COUNTS, [f"{kind}(a)", f"{kind}(b)"])
    assert list(result["queries"].values()) == pytest.approx(peak, abs=1e-4)


def test_the_quantiles_of_a_next_count_are_whole(bayes):
    below = np.array([GRID.mean(stats.poisson.cdf(count, RATE)) for count in range(15)])
    assert np.abs(below[:, None] - [0.25, 0.75]).min() > 0.015  # or else the draws could fall either way
    result = sampled(bayes, COUNTS, ["interval(y, 0.5, x=1)"])
    assert result["queries"]["interval(y, 0.5, x=1)"] == below.searchsorted([0.25, 0.75]).tolist()


def test_a_rare_condition_lengthens_the_chains(bayes):
    result = sampled(bayes, COUNTS, ["mean(a | b > 1.4)"])
    assert 4 * result["sampling"]["draws"] * GRID.mean(B > 1.4) > 140  # it asks for 200 such draws
    assert agrees(result, "mean(a | b > 1.4)", GRID.given(B > 1.4).mean(A), 0.04)


def test_what_no_draw_reaches_has_an_error_and_no_odds(bayes):
    assert agrees(sampled(bayes, COUNTS, ["P(b > 3)"]), "P(b > 3)", GRID.mean(B > 3), 0.003)
    assert is_untrusted(bayes.run(COUNTS, *MCMC, "-q", "odds(b > 3)"), "ask for P()")


def test_heavy_tails_have_no_mean(bayes):
    assert bayes.run(COUNTS, *MCMC, "-q", "mean(1 / (b - 0.8)^2)").refuses("tails are too heavy", "median")


def test_a_table_prints_each_number_to_the_first_digit_of_its_error(bayes):
    queries = ["mean(1000 * b)", "mean(b / 1000)", "P(b > 1)"]
    result = sampled(bayes, COUNTS, queries)
    text = bayes.run(COUNTS, *MCMC, *(word for query in queries for word in ("-q", query))).out
    printed = {one: re.search(rf"{re.escape(one)} +(\S+) ± (\S+)", text).groups() for one in queries}
    printed |= {f"mean({name})": re.search(rf"\n  {name} +(\S+) +(\S+)", text).groups() for name in "ab"}
    values = result["queries"] | {f"mean({name})": result["summary"][name]["mean"] for name in "ab"}
    for query, (value, error) in printed.items():
        assert re.fullmatch(r"(0\.0*)?[1-9]0*", error), text
        decimals = len(error.partition(".")[2])
        assert len(value.partition(".")[2]) == decimals, text
        half = 0.500001 * 10 ** np.floor(np.log10(float(error)) + 1e-9)
        assert float(value) == pytest.approx(values[query], abs=half)
        assert float(error) == pytest.approx(result["mc_errors"][query], abs=half)


def test_digits_that_are_asked_for_are_printed(bayes):
    value = sampled(bayes, COUNTS, ["sd(b)"])["queries"]["sd(b)"]
    assert re.search(rf"sd\(b\) +{value:.7f}\b", bayes.run(COUNTS, *MCMC, "-q", "sd(b)", "--digits", 7).out)


def test_the_mean_of_a_quantity_whose_largest_draws_are_all_equal(bayes):
    problem, query = "parameters: {m: 'Normal(0, 1)'}\nlikelihood: {y: 'Normal(m, 1)'}\n", "mean(m if m < 1 else 1000)"
    sd = 0.5**0.5
    expected = 1000 * stats.norm.sf(1 / sd) - sd * stats.norm.pdf(1 / sd)
    assert agrees(sampled(bayes, problem + "observations: [0]", [query]), query, expected, 10)
