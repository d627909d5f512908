"""`joint_prior`, in every engine and command."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from bayescli.model import limits
from tests.sampled import agrees, sampled
from tests.support import COOKIE, near

DICE = "parameters: {a: 1..3, b: 1..3}\njoint_prior: [a < b, b]\nlikelihood: {x: 'DiscreteUniform(1, b)'}\n"
ORDERED = "parameters: {a: 'Normal(0, 1)', b: 'Normal(0, 1)'}\njoint_prior: a < b\nlikelihood: {y: 'Normal(b, 1)'}\n"
TILTED = "parameters: {p: 'Beta(1, 1)'}\njoint_prior: p^2\nlikelihood: {toss: {heads: p, tails: rest}}\n"  # Beta(3, 1)
RESCALED = "normalised for each value"


def test_a_grid(bayes):
    """The pairs (1, 2), (1, 3) and (2, 3) have priors 2/8, 3/8 and 3/8."""
    result = bayes.result(DICE, "1", "--exact", "-q", "evidence", "-q", "P(b == 2)", "-q", "bayes_factor(b == 2)")
    assert list(result["queries"].values()) == ["3/8", "1/3", "3/2"]
    assert result["observations"] == 1
    assert bayes.ask(DICE, "P(a == 2)", "--exact") == "3/8"


def test_draws_and_trees_start_from_it(bayes):
    a, b, _ = bayes("sample", bayes.write(DICE), "1", "--prior", "-n", 4000).numbers.T
    assert (a < b).all()
    assert (b == 2).mean() == pytest.approx(1 / 4, abs=0.03)
    assert "3/8" in bayes("tree", bayes.write(DICE), "--depth", 1, "--exact").out
    assert "0.7500" in bayes("tree", bayes.write(TILTED), "--depth", 1).out
    a, b, _ = bayes("sample", bayes.write(ORDERED), "--prior", "-n", 4000).numbers.T
    assert (a < b).all()
    assert b.mean() == pytest.approx(1 / math.sqrt(math.pi), abs=0.05)


def test_the_mle_heeds_only_its_zeros(bayes):
    assert bayes.answers(DICE.replace("b]", "b^9]"), ["mle(b)", "map(b)"], "1") == [2, 3]
    assert bayes.answers(TILTED, ["mle(p)", "map(p)"], "heads", "tails*3") == near([1 / 4, 1 / 2], 1e-5)
    assert bayes.ask(TILTED.replace("p^2", "[p > 1/2, p]"), "mle(p)", "heads", "tails*3") == near(1 / 2, 1e-5)


def test_a_closed_form_gives_way(bayes):
    found = bayes.answers(TILTED, ["mean(p)", "evidence", "bayes_factor(p > 1/2)"], "heads", "tails*3")
    assert found == near([1 / 2, special.beta(4, 4) / special.beta(3, 1), 1 / 7], 1e-6)


def test_an_order_is_normalised(bayes):
    """The larger of two standard normals has the density 2 pdf cdf."""
    evidence = integrate.quad(lambda b: 2 * stats.norm.pdf(b) * stats.norm.cdf(b) * stats.norm.pdf(1.5, b), -9, 9)[0]
    assert bayes.ask(ORDERED, "evidence", "1.5") == near(evidence, 1e-6)


def test_a_regression_keeps_its_other_weights(bayes):
    problem = "parameters: {m: 'Normal(0, 2)', s: {range: [0, inf]}}\njoint_prior: exp(-s)\n"
    problem, y = problem + "likelihood: {y: 'Normal(m, s)'}\n", np.array([1.0, 2, 4])
    evidence = integrate.quad(
        lambda s: math.exp(-s) * stats.multivariate_normal(cov=4 + s**2 * np.eye(3)).pdf(y), 0.05, 30
    )
    found = bayes.answers(problem, ["evidence", "mle(s)"], *y, "--method", "regression")
    assert found == near([evidence[0], y.std()], 1e-5)


def test_an_improper_one_has_no_evidence(bayes):
    problem = "parameters: {r: Exponential(1)}\njoint_prior: 1/r\nlikelihood: {n: Poisson(r)}\n"
    assert bayes.answers(problem, ["evidence", "mean(r)"], "3") == [None, near(3 / 2, 1e-6)]
    assert "the prior is improper" in bayes("sample", bayes.write(problem), "--prior").err


def test_flat_priors_are_proper_only_where_it_holds_them(bayes):
    problem = "parameters: {m: Flat(), s: {range: [0, inf]}}\nlikelihood: {y: 'Normal(m, s)'}\njoint_prior: "
    assert bayes.ask(problem + "exp(-s)", "evidence", "1", "2") is None
    evidence = integrate.dblquad(lambda m, s: stats.norm.pdf(3, m, s) / 2, 1, 2, -1, 1)[0]
    assert bayes.ask(problem + "[-1 < m < 1, 1 < s < 2]", "evidence", "3") == near(evidence, 1e-6)


def test_a_discrete_unknown_under_a_continuous_one(bayes):
    """Without it, k is 0, 1 or 2 with equal chances; with it, in the ratio 0 : 1 : 4."""
    problem = "parameters: {p: 'Beta(1, 1)', k: {values: 0..2, prior: 'Binomial(2, p)'}}\njoint_prior: k^2\n"
    problem += "likelihood: {x: 'DiscreteUniform(0, k)'}\n"
    assert bayes.answers(problem, ["evidence", "P(k == 1)", "mle(k)"], "0") == near([11 / 30, 3 / 11, 1], 1e-6)


def test_it_may_change_between_runs_of_a_state(bayes, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_ROWS", 2)
    problem = "parameters: {k: 1..2, p: 'Beta(1, 1)'}\nlikelihood: {x: 'Normal(k, 1)'}\n"
    x = [0.5, 1.0, 1.5, 2.0, 2.25]
    assert bayes.run(problem + "joint_prior: p^k", *x, "--state", "s.json").status == 0
    odds = math.exp(stats.norm.logpdf(x, 1).sum() - stats.norm.logpdf(x, 2).sum())
    for joint, prior_odds in [("", 1), ("joint_prior: k", 1 / 2), ("joint_prior: p^k", 3 / 2)]:
        assert bayes.ask(problem + joint, "odds(k == 1)", "--state", "s.json") == near(odds * prior_odds, 1e-6)


def test_each_group_has_it_once(bayes):
    rows = bayes.write("shop,toss\na,heads\nb,tails\nb,tails\n", "rows.csv")
    groups = bayes.result(TILTED, "--data", rows, "--by", "shop", "-q", "mean(p)")["groups"]
    assert [one["queries"]["mean(p)"] for one in groups.values()] == near([4 / 5, 3 / 6], 1e-6)


def test_a_sweep_of_a_table_keeps_it(bayes):
    problem = COOKIE.replace("[Bowl 1, Bowl 2]", "{Bowl 1: w, Bowl 2: rest}")
    problem += "constants: {w: 1/2}\njoint prior: 1 + (hypothesis == `Bowl 1`)\n"
    rows = bayes("sweep", bayes.write(problem), "w=0.2,0.5,0.8", "vanilla", "-q", "odds(Bowl 1)", "--format", "csv")
    assert [float(row[1]) for row in rows.table[1:]] == near([3 / 4, 3, 12])


def test_it_is_compared_with_the_same_model_written_otherwise(bayes):
    other = bayes.write(TILTED.replace("joint_prior: p^2\n", "").replace("1, 1", "3, 1"), "other.yaml")
    models = bayes("compare", bayes.write(TILTED), other, "heads", "tails*2", "--format", "json").json["models"]
    assert [one["log_evidence"] for one in models] == near([math.log(3 * special.beta(4, 3))] * 2, 1e-6)
    evidence = bayes.write(TILTED.replace("joint_prior: p^2", "observations: [likelihood: p^2]"))
    assert bayes("compare", evidence, other, "heads").refuses("`joint_prior`")


def test_sampled(bayes):
    problem = "parameters: {a: 'Beta(1, 1)', b: 'Beta(1, 1)', j: 1..2, k: 1..2}\njoint_prior: [a < b, b, j <= k, k]\n"
    problem += "likelihood: {toss: {heads: b, tails: rest}, hit: {yes: a^k, no: rest}}\n"
    # b is Beta(3, 1) beforehand, and Beta(4, 4) after.
    result = sampled(bayes, problem, ["mle(b)", "P(k == 2)"], "heads", "tails*3")
    assert agrees(result, "mean(b)", 1 / 2, 0.01)
    assert agrees(result, "mean(a)", 1 / 4, 0.01)
    assert [result["queries"]["mle(b)"], result["queries"]["P(k == 2)"]] == near([1 / 4, 4 / 5], 1e-3)


def test_sampled_with_a_discrete_part_that_is_summed_out(bayes):
    problem = "parameters: {p: 'Beta(1, 1)', j: 1..2, k: 1..2}\njoint_prior: j + k^2\n"
    problem += "likelihood: {toss: {heads: p^k, tails: rest}}\n"
    masses = {(j, k): Fraction(j + k**2, k + 1) for j, k in product([1, 2], repeat=2)}
    expected = float((masses[1, 2] + masses[2, 2]) / sum(masses.values()))
    assert agrees(sampled(bayes, problem, ["P(k == 2)"], "heads"), "P(k == 2)", expected, 0.01)


@pytest.mark.parametrize(
    ("problem", "seen", "words"),
    [
        (DICE.replace("a < b", "a > b + 5"), "1", "rules out all"),
        (TILTED.replace("p^2", "p > 2"), "heads", "rules out all"),
        (DICE.replace("a < b", "a - 2"), "1", "negative"),
        (DICE.replace("a < b", "a < x"), "1", "x"),
        (DICE.replace("[a < b, b]", "{a: b}"), "1", "a formula or a condition"),
    ],
)
def test_refusals(bayes, problem, seen, words):
    assert bayes.run(problem, seen).refuses("problem.yaml:2", words)


@pytest.mark.parametrize(
    ("a", "b", "warns"),
    [
        ("1..5", "{values: 1..5, prior: (a + b)^(-5/2)}", True),
        ("{range: [0, 9]}", "{range: [1, 9], prior: (a + b)^(-5/2)}", True),
        ("{range: [0, 9]}", "{values: 1..5, prior: (a + b)^(-5/2)}", True),
        ("1..5", "{values: 1..5, prior: b <= a}", False),
        ("1..5", "{values: 1..5, prior: (b <= a) / a}", False),
        ("1..5", "{values: 1..50, prior: Poisson(a + 3)}", False),
        ("{range: [1, 9]}", "{range: [0, inf], prior: a * exp(-a * b)}", False),
    ],
)
def test_a_formula_that_is_normalised_for_each_value(bayes, a, b, warns):
    result = bayes.result(f"parameters:\n  a: {a}\n  b: {b}\nlikelihood: {{n: Poisson(b)}}", "2")
    assert any(RESCALED in warning for warning in result["warnings"]) == warns
