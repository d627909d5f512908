"""Queries that join several unknowns, where their form spares an integral over all of them."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from tests.support import near

TEAMS = """\
parameters: {a: 'Gamma(23, 7)', b: 'Gamma(14, 7)'}
likelihood: {home: Poisson(a), away: Poisson(b), home_wait: Exponential(a), away_wait: Exponential(b)}
"""
GOALS = np.arange(400)
HOME, AWAY = (stats.nbinom(shape, 7 / 8) for shape in (23, 14))


def test_a_win_with_sudden_death(bayes):
    # A tie adds its goals to both shapes, and the home side's share of the two rates is then a beta.
    sudden_death = (HOME.pmf(GOALS) * AWAY.pmf(GOALS)) @ ((23 + GOALS) / (37 + 2 * GOALS))
    query = "P(home > away or (home == away and home_wait < away_wait))"
    assert bayes.ask(TEAMS, query) == near(HOME.sf(GOALS) @ AWAY.pmf(GOALS) + sudden_death, 1e-7)


@pytest.mark.parametrize("lead", [0, 60])
def test_a_lead_however_unlikely(bayes, lead):
    chance = HOME.sf(GOALS + lead) @ AWAY.pmf(GOALS)
    assert bayes.ask(TEAMS, f"P(home > away + {lead})") == pytest.approx(chance, rel=1e-5, abs=0)


def test_laws_with_edges(bayes):
    problem = (
        "parameters: {a: 'Uniform(1, 2)', b: 'Uniform(1, 3)'}\nlikelihood: {x: 'Uniform(0, a)', y: 'Uniform(0, b)'}"
    )
    chance = integrate.quad(lambda a: (a - 1.5) / a, 1.5, 2)[0] * integrate.quad(lambda b: (b - 2) / b / 2, 2, 3)[0]
    assert bayes.ask(problem, "P(x > 1.5 and y > 2)") == near(chance, 1e-5)


def test_the_largest_share_is_the_largest_of_independent_gammas(bayes):
    problem = "parameters: {s: {prior: 'Dirichlet(4, 3, 2, 1)', for: [a, b, c, d]}}"
    chance = integrate.quad(lambda x: stats.gamma.pdf(x, 4) * stats.gamma.cdf(x, [3, 2, 1]).prod(), 0, 60)[0]
    queries = ["P(s[a] > max(s[b], s[c], s[d]))", "mean(s[a] / (s[b] + s[c]))", "P(s[a] + s[b] + s[c] > 0.9)"]
    assert bayes.answers(problem, queries) == near([chance, 4 / (5 - 1), 1 - 0.9**9], 1e-5)


def test_the_interval_of_a_next_value_with_two_unknowns(bayes):
    problem = "parameters: {m: 'Uniform(0, 1)', s: 'Uniform(1, 2)'}\nlikelihood: {y: 'Laplace(m, s)'}"

    def above(y):
        return integrate.dblquad(lambda m, s: np.exp((m - y) / s) / 2, 1, 2, 0, 1)[0]

    high = optimize.brentq(lambda y: above(y) - 0.05, 1, 20)
    assert bayes.ask(problem, "interval(y)") == near([1 - high, high], 1e-6)


def test_the_mode_and_hdi_of_a_new_member_of_a_hierarchy(bayes):
    problem = """\
parameters: {s: 'Uniform(1, 3)', m: {prior: 'Normal(5, s)', for: [a, b]}}
likelihood: {y: 'Normal(m[a], 2)'}
"""

    def above(y):
        return integrate.quad(lambda s: stats.norm.sf(y, 5, np.hypot(s, 2)) / 2, 1, 3)[0]

    high = optimize.brentq(lambda y: above(y) - 0.1, 5, 20)
    mode, (region,) = bayes.answers(problem, ["mode(y)", "hdi(y, 0.8)"])
    assert [mode, *region] == near([5, 10 - high, high], 1e-5)
