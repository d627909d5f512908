import math

import pytest

from tests.support import COOKIE, TWO_BAGS

GRID = "parameters: {a: [1, 2], b: [1, 2]}\n"
TOTAL = GRID + "define: {total: a + b}\n"


def model(formula):
    return f"{GRID}likelihood:\n  y: {formula}\n"


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (model("Bernoulli(inv_logit(a))"), '"logistic"'),
        (model("dnorm(a, 1)"), "Normal(mean, sd)"),
        (model("pnorm(a)"), "cdf(Normal("),
        (model("poisson_lpmf(a)"), "Poisson(rate)"),
        (model("Multinomial(3, a)"), "tally"),
        ("parameters:\n  a: Gaussian(0, 1)", "Normal(mean, sd)"),
        (model("Normal(a * (x - mean(x)), 1)"), "under `constants`"),
        (GRID + "queries: [P(a > b) + P(a == b) / 2]", "mean((a > b) + (a == b) / 2)"),
        (GRID + "queries: [mean(a) - mean(b)]", "do not combine"),
        (GRID + "queries: [P(a > mean(a))]", "inside another"),
        (TOTAL + "observations: [{total: 3}]", "likelihood: total == 3"),
        (TOTAL + "observations: [total > 3]", "likelihood: total > 3"),
        (TOTAL + "observations: {total: 3}", "likelihood: total =="),
        (TWO_BAGS + "observations: [first == second]", "P(... | first == second)"),
        (TWO_BAGS + "observations: [{likelihood: first == second}]", "P(... | first == second)"),
        ("parameters: {n: 3..5, w: {values: [0, 1], for: 1..n}}", '"n" is a parameter'),
        ("parameters: {n: 3..5, k: 1..n}", "joint_prior: k <= n"),
        ("parameters: {a: [1, 2], u: {prior: 'Normal(a * A, 1)', for: state}}", "a + b * A + u[state]"),
        ("parameters: {p: {values: [0, 1], for: [d, g]}}\nlikelihood:\n  y: p[d, g]", "a[d] + b[g]"),
        ("parameters: {p: {values: [0, 1], for: d}}\nlikelihood:\n  y: p[d, g]", "more than one index"),
        (COOKIE + "queries: [P(vanilla*2)]", "bayes tree"),
        (COOKIE + "queries: [P(Bowl 1 | next vanilla*2)]", "one next value"),
    ],
)
def test_the_remedy_leads_the_right_way(bayes, problem, words):
    assert bayes.run(problem).refuses(words)


def test_the_remedies_work(bayes):
    assert bayes.ask(GRID, "mean((a > b) + (a == b) / 2)") == pytest.approx(1 / 2)
    assert bayes.ask(TOTAL + "observations: [{likelihood: total == 4}]", "mean(a)") == pytest.approx(2)


def test_a_normal_takes_mu_and_sigma(bayes):
    assert bayes.ask(model("Normal(sigma=2, mu=a)"), "odds(a == 2)", "2") == pytest.approx(math.exp(1 / 8))
    assert bayes.ask(model("HalfNormal(sigma=a)"), "odds(a == 2)", "0") == pytest.approx(1 / 2)


@pytest.mark.parametrize(
    ("formula", "value"), [("log(1e400)", 400 * math.log(10)), ("log10(1e-400)", -400), ("log2(2^2000)", 2000)]
)
def test_the_log_of_a_constant_past_the_range_of_a_float(bayes, formula, value):
    assert bayes.ask(f"constants:\n  c: {formula}\n{GRID}", "mean(c)") == pytest.approx(value, rel=1e-14)
