import csv
import io
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from tests.support import COOKIE

COUNT = 20_000


def sample(bayes, problem, *arguments):
    outcome = bayes("sample", bayes.write(problem), "-n", COUNT, *arguments)
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def fits(rows, chances):
    counts = Counter(tuple(row.values()) for row in rows)
    assert set(counts) <= set(chances)
    return (
        stats.chisquare([counts[cell] for cell in chances], [COUNT * chance for chance in chances.values()]).pvalue
        > 1e-3
    )


def test_draws_are_joint_and_follow_the_posterior_or_the_prior(bayes):
    posterior = {
        ("Bowl 1", "vanilla"): 0.45,
        ("Bowl 1", "chocolate"): 0.15,
        ("Bowl 2", "vanilla"): 0.2,
        ("Bowl 2", "chocolate"): 0.2,
    }
    prior = dict(zip(posterior, [0.375, 0.125, 0.25, 0.25], strict=True))
    assert fits(sample(bayes, COOKIE, "vanilla"), posterior)
    assert fits(sample(bayes, COOKIE, "vanilla", "--prior"), prior)
    assert not fits(sample(bayes, COOKIE, "vanilla"), prior)


def test_a_chain_of_parameters(bayes):
    problem = "parameters: {a: 1..3, b: 1..3, c: 1..3}\nobservations: [likelihood: (a < b) * b, likelihood: b <= c]"
    chances = {("1", "2", "2"): 0.2, ("1", "2", "3"): 0.2, ("1", "3", "3"): 0.3, ("2", "3", "3"): 0.3}
    assert fits(sample(bayes, problem), chances)


def test_an_urn_is_drawn_from_as_it_now_is(bayes):
    problem = "hypotheses: [a, b]\nlikelihood: {a: {x: 1, y: 1}, b: {x: 1}}\nwithout_replacement: [outcome]"
    assert fits(sample(bayes, problem, "x"), {("a", "y"): 1 / 3, ("b", ""): 2 / 3})


def test_the_same_seed_gives_the_same_bytes(bayes):
    path = bayes.write("parameters: {m: 0..9}\nlikelihood: {x: Normal(m, 1)}")
    assert bayes("sample", path).out == bayes("sample", path, "--seed", 0).out != bayes("sample", path, "--seed", 1).out


def test_a_formula_with_a_range_is_drawn_from(bayes):
    problem = "parameters: {r: [2]}\nlikelihood:\n  x: {formula: r^2 * x * exp(-r * x), range: [0, inf]}"
    draws = [float(row["x"]) for row in sample(bayes, problem, "-n", 2000)]
    assert stats.kstest(draws, stats.gamma(2, 0, 0.5).cdf).pvalue > 1e-3


def test_covariates_are_given_or_the_variable_is_left_out(bayes):
    problem = "parameters: {b: [2]}\nlikelihood: {y: Normal(b * x, 1)}\nobservations: [{x: 1, y: 2}]"
    assert np.mean([float(row["y"]) for row in sample(bayes, problem, "--at", "x=5")]) == pytest.approx(10, abs=0.03)
    outcome = bayes("sample", "problem.yaml", "-n", 2)
    assert (outcome.out, "--at x=" in outcome.err) == ("b\n2\n2\n", True)
