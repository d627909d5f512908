"""Conjugate priors, against their textbook updates and SciPy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from tests.support import near

RATE = "parameters: {p: 'Beta(2, 3)'}\nlikelihood:\n  "
GAMMA = "parameters: {p: 'Gamma(2, 3)'}\nlikelihood:\n  "
GROUPS = "parameters: {p: {prior: 'Beta(1, 1)', for: arm}}\nlikelihood: {k: 'Binomial(n, p[arm])'}\n"
DIE = "parameters: {share: {prior: Dirichlet(2), for: [a, b, c]}}\nlikelihood:\n  face: Categorical(share)\n"


@pytest.mark.parametrize(
    ("problem", "observations", "form", "law"),
    [
        (RATE + "x: Bernoulli(p)", ["1*4", "0"], "Beta(6, 4)", stats.beta(6, 4)),
        (RATE + "x: {up: 1 - p, down: p}", ["up*4", "down"], "Beta(3, 7)", stats.beta(3, 7)),
        (RATE + "x: Binomial(n, p)", ["n=100,x=16", "n=5,x=0"], "Beta(18, 92)", stats.beta(18, 92)),
        (RATE + "x: Geometric(p)", ["3", "1"], "Beta(4, 5)", stats.beta(4, 5)),
        (GAMMA + "x: Poisson(p)", ["3", "4"], "Gamma(9, 5)", stats.gamma(9, scale=1 / 5)),
        (GAMMA + "x: Poisson(t * p / 2)", ["x=3,t=1", "x=0,t=8"], "Gamma(5, 7.5)", stats.gamma(5, scale=1 / 7.5)),
        (GAMMA + "x: Exponential(p)", ["0.5", "2", "x>4"], "Gamma(4, 9.5)", stats.gamma(4, scale=1 / 9.5)),
        (
            "parameters: {p: 'Normal(0, 3)'}\nlikelihood: {x: 'Normal(p, 4)'}",
            ["5"],
            "Normal(1.8, 2.4)",
            stats.norm(1.8, 2.4),
        ),
    ],
)
def test_the_textbook_updates(bayes, problem, observations, form, law):
    result = bayes.result(problem, *observations, "-q", "P(p > 0.4)", "-q", "mean(exp(p))")
    assert (result["method"], result["summary"]["p"]["closed_form"]) == ("closed form", f"p ~ {form}")
    summary = result["summary"]["p"]
    assert [summary["mean"], summary["sd"], summary["median"], *summary["interval"]] == near(
        [law.mean(), law.std(), law.median(), *law.interval(0.9)]
    )
    assert list(result["queries"].values()) == near([law.sf(0.4), law.expect(np.exp, ub=40)], 1e-7)
    assert f"p ~ {form}" in bayes.run(problem, *observations).out
    forced = bayes.result(problem, *observations, "--method", "quadrature")
    assert (forced["method"], forced["log_evidence"]) == ("quadrature", near(result["log_evidence"]))


@given(st.floats(0.05, 50), st.floats(0.05, 50), st.integers(0, 10**6), st.integers(0, 10**6))
def test_any_beta_and_any_counts(bayes, a, b, heads, tails):
    problem = f"parameters: {{p: 'Beta({a}, {b})'}}\nlikelihood: {{toss: {{heads: p, tails: rest}}}}"
    result = bayes.result(problem, f"heads*{heads}", f"tails*{tails}", "-q", "quantile(p, 0.3)")
    law = stats.beta(a + heads, b + tails)
    assert result["log_evidence"] == pytest.approx(special.betaln(*law.args) - special.betaln(a, b), rel=1e-9, abs=1e-8)
    assert result["queries"]["quantile(p, 0.3)"] == pytest.approx(law.ppf(0.3), abs=1e-7 * law.std())


def test_fractions(bayes):
    problem = "parameters: {p: 'Beta(1, 1)'}\nlikelihood: {toss: {heads: p, tails: rest}}"
    assert bayes.answers(problem, ["mean(p)", "P(heads)", "evidence"], "heads*10", "--exact") == [
        "11/12",
        "11/12",
        "1/11",
    ]
    assert bayes.run(GAMMA + "x: Poisson(p)", "3", "--exact").refuses("--exact")


def test_a_dirichlet(bayes):
    queries = ["mean(share[a])", "corr(share[a], share[b])", "P(share[a] > share[b])", "P(face == c)", "evidence"]
    law = stats.dirichlet([5, 3, 2])
    correlation = law.cov()[0, 1] / math.sqrt(law.var()[0] * law.var()[1])
    evidence = Fraction(2 * 3 * 4 * 2, 6 * 7 * 8 * 9)
    assert bayes.answers(DIE, queries, "a*3", "b") == near([0.5, correlation, stats.beta(5, 3).sf(0.5), 0.2, evidence])
    assert "share ~ Dirichlet(5, 3, 2)" in bayes.run(DIE, "a*3", "b").out


def test_a_dirichlet_with_no_closed_form(bayes):
    """Seeing "a or b" adds to the two together, and leaves their ratio as it was."""
    problem = DIE + "  either: Bernoulli(share[a] + share[b])"
    result = bayes.result(problem, "either=1*3", "face=a", "-q", "P(share[a] > share[b])")
    assert result["method"] == "quadrature"
    assert [result["summary"][f"share[{name}]"]["mean"] for name in "abc"] == near([0.48, 0.32, 0.2], 1e-6)
    assert result["queries"]["P(share[a] > share[b])"] == near(stats.beta(3, 2).sf(0.5), 1e-6)


def test_a_normal_with_unknown_spread(bayes):
    """The mean and the next value have the usual Student t distributions."""
    problem = "parameters: {m: Flat(), s: {range: [0, inf], prior: 1/s}}\nlikelihood: {x: 'Normal(m, s)'}"
    x = np.array([1.5, 4.0, 2.25, 3.0, 7.0])
    mean, scale = x.mean(), x.std(ddof=1)
    queries = ["interval(m, 0.95)", "median(s^2)", "mean(x)", "quantile(x, 0.9)", "P(x > 6)", "log_evidence"]
    next_x = stats.t(4, mean, scale * math.sqrt(1.2))
    ends, *others, evidence = bayes.answers(problem, queries, *x)
    assert ends == near(stats.t(4, mean, scale / math.sqrt(5)).interval(0.95))
    assert others == near([stats.invgamma(2, scale=2 * scale**2).median(), mean, next_x.ppf(0.9), next_x.sf(6)], 1e-6)
    assert evidence is None
    assert bayes.result(problem, *x)["method"] == "closed form"
    summary = bayes.result(problem, 1, 2)["summary"]["m"]  # a Cauchy
    assert (summary["mean"], summary["sd"], summary["median"]) == (None, "inf", near(1.5))
    assert bayes.run(problem, 1, 2, "-q", "mean(m)").refuses("does not exist")


def test_groups_are_compared_by_integrals(bayes):
    rows = ["arm=A,n=120,k=12", "arm=B,n=110,k=20", "arm=C,n=40,k=6"]
    a, b, c = stats.beta(13, 109), stats.beta(21, 91), stats.beta(7, 35)

    def over_b(function):
        return integrate.quad(lambda x: b.pdf(x) * function(x), 0, 1, points=[0.1, 0.2, 0.3], epsabs=1e-13)[0]

    queries = ["P(p[B] > p[A])", "P(p[B] > max(p[A], p[C]))", "mean(p[B] / p[A])", "mean(max(p[A] - p[B], 0))"]
    loss = over_b(lambda x: a.mean() * stats.beta(14, 109).sf(x) - x * a.sf(x))
    result = bayes.result(
        GROUPS, *rows, *(word for query in queries for word in ("-q", query)), "-q", "median(p[B] - p[A])"
    )
    *answers, median = result["queries"].values()
    assert answers == near([over_b(a.cdf), over_b(lambda x: a.cdf(x) * c.cdf(x)), b.mean() * 121 / 12, loss], 1e-7)
    assert over_b(lambda x: a.sf(x - median)) == near(0.5, 1e-7)
    assert result["warnings"] == []


def test_the_best_of_many_groups_is_not_simulated(bayes):
    rows = [f"arm=g{at},n=50,k=10" for at in range(8)]
    query = f"P(p[g0] > max({', '.join(f'p[g{at}]' for at in range(1, 8))}))"
    assert bayes.ask(GROUPS, query, *rows) == near(1 / 8, 1e-8)


def test_a_method_that_does_not_apply_is_refused(bayes):
    assert bayes.run(RATE + "x: Bernoulli(p^2)", "1", "--method", "closed-form").refuses("does not apply", "quadrature")
    assert bayes.run(RATE + "x: Bernoulli(p)", "--method", "enumeration").refuses("continuous", "values")
    assert bayes.run(RATE + "x: Bernoulli(p)", "--method", "quadratur").refuses('did you mean "quadrature"')
