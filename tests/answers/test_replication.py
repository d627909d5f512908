"""--ppc: the statistics of the data, and where they fall among those of replicates."""

import numpy as np
import pytest
from scipy import stats

from bayescli.model import limits
from tests.sampled import COUNTS, MCMC, POISSON, A, B, X, Y, observations, poisson_grid
from tests.support import COOKIE, csv_text, near

RATE = "parameters: {rate: 'Gamma(2, 0.5)'}\nlikelihood: {y: Poisson(rate)}\n"
ON_A_GRID = RATE.replace("'Gamma(2, 0.5)'", "{values: 'linspace(0.01, 15, 1500)', prior: 'Gamma(2, 0.5)'}")
METHODS = {"closed form": (RATE, ()), "enumeration": (ON_A_GRID, ()), "quadrature": (RATE, ("--method", "quadrature"))}
MISFIT = "the model seldom makes data like these"


def checked(bayes, problem, *options):
    result = bayes.result(problem, "--ppc", *options)
    return {one["statistic"]: one for one in result.get("replicated", [])}, "\n".join(result["warnings"])


def share_above(law, value):
    """With half of the ties, to within four errors of 1,000 replicates."""
    share = law.sf(value) + law.pmf(value) / 2
    return pytest.approx(share, abs=4 * np.sqrt(share * (1 - share) / 1000))


def test_the_statistics_of_the_data_by_hand(bayes):
    checks, _ = checked(bayes, RATE + "observations: [0, 0, 1, 2, 7]")
    # About the mean of 2, the squares add up to 34 and the cubes to 108.
    by_hand = {"mean": 2, "sd": 6.8**0.5, "skewness": 21.6 / 6.8**1.5, "minimum": 0, "maximum": 7, "share 0": 0.4}
    assert {name: one["observed"] for name, one in checks.items()} == near(by_hand)
    assert {(one["variable"], one["replicates"]) for one in checks.values()} == {("y", 1000)}


def test_many_rows_far_from_zero_lose_no_digits(bayes):
    y = 1e8 + np.random.default_rng(0).gamma(2, 1, 3000).round(3)
    problem = "parameters: {m: 'Normal(1e8, 10)'}\nlikelihood: {y: 'Normal(m, 1.4)'}\n"
    checks, warnings = checked(bayes, problem, "--data", bayes.write(csv_text(y=y), "rows.csv"))
    theirs = {"mean": y.mean(), "sd": y.std(), "skewness": stats.skew(y), "minimum": y.min(), "maximum": y.max()}
    assert {name: one["observed"] for name, one in checks.items()} == near(theirs, 1e-6)
    assert "skewness of y" in warnings


@pytest.mark.parametrize("method", METHODS)
def test_the_replicated_mean_is_negative_binomial(bayes, method):
    problem, options = METHODS[method]
    checks, warnings = checked(bayes, problem + observations(y=Y), *options)
    total = stats.nbinom(2 + Y.sum(), 12.5 / 24.5)
    assert checks["mean"]["p"] == share_above(total, Y.sum())
    # Replicates from a single estimate of the rate would span only 19 counts, and these span 27.
    assert [12 * checks["mean"][end] for end in ("low", "high")] == pytest.approx(total.ppf([0.05, 0.95]), abs=2.5)
    assert MISFIT not in warnings


@pytest.mark.parametrize("method", METHODS)
def test_overdispersion_is_flagged(bayes, method):
    problem, options = METHODS[method]
    checks, warnings = checked(bayes, problem + observations(y=[0] * 6 + [9, 12, 7, 11]), *options)
    assert checks["sd"]["p"] < 0.01 < checks["mean"]["p"]
    assert f"{MISFIT}: look at the sd of y" in warnings
    assert "share 0 of y" in warnings
    assert "mean of y" not in warnings


def test_a_sampled_model_that_is_right_passes_at_the_observed_covariates(bayes):
    checks, warnings = checked(bayes, COUNTS, *MCMC)
    grid, total = poisson_grid(), stats.poisson(sum(np.exp(A + B * x) for x in X))
    assert checks["mean"]["observed"] == near(Y.mean())
    assert checks["mean"]["p"] == pytest.approx(grid.mean(total.sf(Y.sum()) + total.pmf(Y.sum()) / 2), abs=0.08)
    assert len(checks) == 6
    assert warnings == ""


def test_a_sampled_model_that_is_overdispersed_is_flagged(bayes):
    checks, warnings = checked(bayes, POISSON + observations(x=X, y=[0, 21, 0, 1, 30, 0, 0, 25, 2, 0, 19, 0]), *MCMC)
    assert checks["sd"]["p"] < 0.01
    assert f"{MISFIT}: look at the sd of y" in warnings


def test_named_outcomes_have_shares(bayes):
    checks, _ = checked(bayes, COOKIE + "observations: {vanilla: 3, chocolate: 1}")
    # The bowls' chances are 27/43 and 16/43.
    chances = np.array([27, 16]) / 43 @ stats.binom.pmf(np.arange(5), 4, [[0.75], [0.5]])
    assert list(checks) == ["share vanilla"]
    assert checks["share vanilla"]["observed"] == 0.75
    assert checks["share vanilla"]["p"] == share_above(stats.rv_discrete(values=(range(5), chances)), 3)


def test_the_table_has_a_row_for_each_statistic(bayes):
    outcome = bayes.run(RATE + "observations: [0, 0, 0, 0, 0, 0, 9, 12, 7, 11]", "--ppc")
    lines = {line.split()[1]: line.split() for line in outcome.out.splitlines() if line.startswith("  y: ")}
    assert list(lines) == ["mean", "sd", "skewness", "minimum", "maximum", "share"]
    assert (lines["sd"][2], lines["sd"][-1]) == (f"{(39.5 - 3.9**2) ** 0.5:.2f}", "<0.01")
    assert (outcome.status, MISFIT in outcome.err) == (0, True)


@pytest.mark.parametrize(
    ("seen", "warning"),
    [("[1, 2, '> 3']", "its values are censored"), ("[]", "no observations to check"), ("[1, 2*4]", "limit of 4 rows")],
)
def test_what_cannot_be_checked_is_said(bayes, monkeypatch, seen, warning):
    monkeypatch.setattr(limits, "REPLICATED_ROWS", 4)
    checks, warnings = checked(bayes, f"{RATE}observations: {seen}")
    assert checks == {}
    assert warning in warnings


def test_a_state_that_has_kept_only_sums_cannot_be_checked(bayes):
    problem = "parameters: {m: 'Normal(0, 10)'}\nlikelihood: {y: 'Normal(m, 1)'}\n"
    bayes.result(problem, "--data", bayes.write(csv_text(y=np.arange(3000) / 1000), "rows.csv"), "--state", "sums.json")
    assert checked(bayes, problem, "--state", "sums.json") == (
        {},
        "--ppc needs every row, and the state has kept only sums",
    )
