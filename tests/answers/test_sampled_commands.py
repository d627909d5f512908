"""sample, predict, --by, --state and merge, when the posterior is draws."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

from tests.sampled import COUNTS, MCMC, POISSON, A, B, X, Y, means_agree, poisson_grid, rows, sampled
from tests.support import csv_text

GRID = poisson_grid()


def test_sample_writes_the_draws_that_run_summarises(bayes):
    result = sampled(bayes, COUNTS)
    length = result["sampling"]["draws"]
    outcome = bayes("sample", "problem.yaml", *MCMC, "-n", 4 * length)
    assert outcome.table[0] == ["chain", "draw", "a", "b"]
    draws = np.array(sorted(outcome.numbers.tolist()))
    assert draws[:, :2].tolist() == [[chain, draw] for chain in range(4) for draw in range(length)]
    for summary, chains in zip(result["summary"].values(), draws[:, 2:].T.reshape(2, 4, -1), strict=True):
        assert summary["mean"] == pytest.approx(chains.mean())
        assert summary["r_hat"] == pytest.approx(array_stats.rhat(chains), abs=1e-3)
        assert summary["ess_bulk"] == pytest.approx(array_stats.ess(chains, method="bulk"), rel=0.02)
        assert summary["ess_tail"] == pytest.approx(array_stats.ess(chains, method="tail", prob=(0.05, 0.95)), rel=0.02)


def test_sample_runs_the_chains_on_and_draws_next_values(bayes):
    draws = bayes("sample", bayes.write(COUNTS), *MCMC, "-n", 20_001, "--at", "x=1").numbers
    _, _, a, b, y = draws.T
    assert len(np.unique(draws[:, :2], axis=0)) == len(draws) == 20_001
    assert len(np.unique(a)) > 15_000  # a chain sometimes stays put, but old draws are not used again
    assert b.mean() == pytest.approx(GRID.mean(B), abs=4 * GRID.sd(B) / np.sqrt(5000))
    # Each count comes from the parameters in its own row.
    assert stats.linregress(np.exp(a + b), y).slope == pytest.approx(1, abs=0.1)


def test_chains_numbers_independent_draws_too(bayes):
    problem = bayes.write("parameters: {p: 'Beta(2, 3)'}")
    assert bayes("sample", problem, "-n", 8).table[0] == ["p"]
    header, *lines = bayes("sample", problem, "-n", 8, "--chains").table
    assert header == ["chain", "draw", "p"]
    assert sorted(line[:2] for line in lines) == [[chain, draw] for chain in "0123" for draw in "01"]


def test_predict(bayes):
    outcome = bayes.predict("x\n-0.5\n1\n", *MCMC, problem=COUNTS)
    assert outcome.table[0] == ["mean", "sd", "low", "high"]
    assert "Monte Carlo error" in outcome.err
    for x, (mean, sd, low, high) in zip((-0.5, 1), outcome.numbers, strict=True):
        rate = np.exp(A + B * x)
        assert mean == pytest.approx(GRID.mean(rate), abs=4 * GRID.sd(rate) / np.sqrt(1000))
        assert sd == pytest.approx(np.sqrt(GRID.mean(rate) + GRID.cov(rate, rate)), rel=0.04)
        for end, level in [(low, 0.05), (high, 0.95)]:
            assert GRID.mean(stats.poisson.cdf(end - 1, rate)) - 0.01 < level
            assert GRID.mean(stats.poisson.cdf(end, rate)) + 0.01 > level


def test_each_group_has_chains_of_its_own(bayes):
    groups = {"falling": Y[::-1], "rising": Y}
    table = csv_text(site=np.repeat(list(groups), len(X)), x=np.tile(X, 2), y=np.concatenate([*groups.values()]))
    result = sampled(bayes, POISSON, [], "--data", bayes.write(table, "rows.csv"), "--by", "site")
    assert list(result["groups"]) == list(groups)
    for name, y in groups.items():
        assert means_agree(result["groups"][name], poisson_grid(y), a=A, b=B)


@pytest.fixture
def halves(bayes):
    """A state for each half of the rows. They are made without sampling, which a state does not record."""
    for name, which in {"first": slice(6), "second": slice(6, None)}.items():
        assert bayes.run(POISSON, "--data", rows(bayes, f"{name}.csv", which), "--state", f"{name}.json").status == 0


@pytest.mark.usefixtures("halves")
def test_resuming_equals_one_run(bayes):
    whole = sampled(bayes, POISSON, [], "--data", rows(bayes, "all.csv"))
    resumed = sampled(bayes, POISSON, [], "--data", "second.csv", "--state", "first.json")
    assert resumed["observations"] == len(Y)
    assert means_agree(resumed, GRID, a=A, b=B)
    assert resumed["summary"] == whole["summary"]
    assert sampled(bayes, POISSON, [], "--state", "first.json")["summary"] == whole["summary"]


@pytest.mark.usefixtures("halves")
def test_merged_states_equal_one_run(bayes):
    assert bayes("merge", "second.json", "first.json", "-o", "both.json").status == 0
    merged = sampled(bayes, POISSON, [], "--state", "both.json")
    assert merged["observations"] == len(Y)
    assert merged["summary"] == sampled(bayes, POISSON, [], "--data", rows(bayes, "all.csv"))["summary"]


def test_only_the_last_step_is_sampled(bayes):
    (line,) = bayes.run(POISSON, *MCMC, "--format", "jsonl", *(f"x={x},y={y}" for x, y in zip(X, Y, strict=True))).lines
    assert line["observations"] == len(Y)
    assert means_agree(line, GRID, a=A, b=B)
