"""`Max` and `Min`, through the command."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

FAIR, LOADED = {1: 1, 2: 1, 3.5: 1, 10: 1}, {10: 5, 1: 1, 2: 2}
DICE = f"hypotheses: [fair, loaded]\nlikelihood:\n  best: %s\n  roll: {{fair: {FAIR}, loaded: {LOADED}}}\n"


def brute_force(row, n, pick=max):
    chances = Counter()
    for rolls in product(row, repeat=n):
        chances[Fraction(pick(rolls))] += math.prod(Fraction(row[one]) / sum(row.values()) for one in rolls)
    return chances


@pytest.mark.parametrize("exact", [["--exact"], []])
@pytest.mark.parametrize(
    ("model", "pick"),
    [
        ("Max(roll, 4)", max),
        ("min(roll, 4)", min),
        ("{fair: 'Max(roll, 4)', loaded: 'Max(roll, n=4)'}", max),
        ("Max(Min(roll, 2), 2)", lambda rolls: max(min(rolls[:2]), min(rolls[2:]))),
    ],
)
def test_a_row_for_each_hypothesis(bayes, model, pick, exact):
    each = [brute_force(row, 4, pick) for row in (FAIR, LOADED)]
    weights = [one[2] * (one[Fraction(7, 2)] + one[10]) for one in each]
    weights = [weight / sum(weights) for weight in weights]

    def mean(function):
        return sum(w * chance * function(x) for w, one in zip(weights, each, strict=True) for x, chance in one.items())

    queries = ["P(fair)", "P(best >= 3.5)", "mean(best)", "mean(best^3)"]
    found = bayes.answers(DICE % model, queries, "best=2", "best>2", *exact)
    expected = [weights[0], mean(lambda x: x >= 3.5), mean(lambda x: x), mean(lambda x: x**3)]
    assert list(map(Fraction, found)) == (expected if exact else pytest.approx(expected, 1e-11))


def test_a_row_of_formulas_in_a_likelihood_and_in_a_query(bayes):
    problem = "parameters: {p: [1/4, 1/2]}\nlikelihood: {roll: {6: p, 1: rest}, hit: 'sf(Max(roll, 2), 5)'}"
    found = bayes.answers(problem, ["P(p == 1/2)", "mean(pmf(Min(roll, 2), 6))"], "hit", "--exact", "--state", "s.json")
    assert list(map(Fraction, found)) == [Fraction(12, 19), Fraction(7, 19) / 16 + Fraction(12, 19) / 4]


def test_a_variable_with_a_family_for_each_hypothesis_in_a_formula(bayes):
    problem = "hypotheses: [a, b]\nlikelihood: {roll: {a: 'DiscreteUniform(1, 4)', b: {1: 1, 6: 1}}}"
    assert Fraction(bayes.ask(problem, "mean(cdf(Max(roll, 2), 3))", "--exact")) == Fraction(9 + 4, 32)


def test_n_may_be_an_unknown_or_a_field(bayes):
    problem = "parameters: {n: 0..4}\nlikelihood: {best: 'Max(DiscreteUniform(1, 6), n * rounds)'}"
    weights = [Fraction(5, 6) ** (2 * n) - Fraction(4, 6) ** (2 * n) for n in range(5)]
    found = bayes.ask(problem, "mean(n)", "best=5,rounds=2", "--exact")
    assert Fraction(found) == sum(n * weight for n, weight in enumerate(weights)) / sum(weights)


def test_lower_case_with_an_unknown_n(bayes):
    problem = "parameters: {n: 1..2}\nlikelihood: {roll: 'DiscreteUniform(1, 6)', best: 'max(roll, n)'}"
    assert bayes.ask(problem, "P(n == 2)", "best=6", "--exact") == "11/17"


def test_a_discrete_prior_needs_no_values(bayes):
    found = bayes.answers("parameters: {x: 'max(DiscreteUniform(1, 6), 3)'}", ["P(x == 6)", "mean(x)"], "--exact")
    assert found == ["91/216", "119/24"]


def test_a_continuous_prior(bayes):
    problem = "parameters: {p: 'Max(Uniform(0, 1), 3)'}\nlikelihood: {k: 'Binomial(10, p)'}\nobservations: [4]"
    assert bayes.answers(problem, ["mean(p)", "sd(p)"]) == pytest.approx([0.5, stats.beta(7, 7).std()], 1e-8)


def test_a_continuous_unknown_with_censoring_and_prediction(bayes):
    problem = "parameters: {rate: 'Gamma(5, 2)'}\nlikelihood: {life: 'Min(Exponential(rate), 4)'}"
    after = stats.lomax(6, scale=(2 + 4 * 1.5) / 4)
    found = bayes.answers(problem, ["mean(rate)", "mean(life)", "sd(life)", "interval(life, 0.9)"], "0.5", "> 1")
    assert np.hstack(found) == pytest.approx([6 / 8, after.mean(), after.std(), *after.interval(0.9)], 1e-5)


def test_the_moving_end_of_a_uniform(bayes):
    problem = "parameters: {top: {range: [0, inf], prior: 1/top}}\nlikelihood: {x: 'Max(Uniform(0, top), 5)'}"
    assert bayes.ask(problem, "mean(top)", "60") == pytest.approx(75, 1e-7)


def test_the_largest_of_an_estimate(bayes):
    oracle = stats.gaussian_kde([1, 2, 2.5, 9, 30])
    problem = "samples: {s: [1, 2, 2.5, 9, 30]}\nparameters: {y: 'Max(KDE(s), 3)'}\nlikelihood: {x: 'Max(KDE(s), 3)'}"
    mean = integrate.quad(lambda x: 3 * x * oracle(x)[0] * oracle.integrate_box_1d(-np.inf, x) ** 2, -99, 150)[0]
    assert bayes.answers(problem, ["mean(x)", "mean(y)"]) == pytest.approx([mean, mean], 1e-7)


def test_a_tree_and_draws(bayes):
    path = bayes.write(DICE % "Max(roll, 2)")
    chances = {x: sum(brute_force(row, 2)[x] for row in (FAIR, LOADED)) / 2 for x in map(Fraction, FAIR)}
    tree = bayes("tree", path, "--variable", "best", "--depth", 1, "--exact").out
    assert [chance for chance in chances.values() if str(chance) not in tree] == []
    rows = bayes("sample", path, "-n", 3000, "--seed", 1).out.splitlines()
    counts = Counter(Fraction(row.split(",")[rows[0].split(",").index("best")]) for row in rows[1:])
    assert stats.chisquare([counts[x] for x in chances], [3000 * float(p) for p in chances.values()]).pvalue > 0.001


def test_max_of_numbers_is_still_the_function(bayes):
    assert bayes.ask("parameters: {a: [1, 5]}", "mean(Max(a, 2) + min(a, 2))") == pytest.approx(5)
    problem = "parameters: {a: [0]}\nlikelihood: {x: 'Normal(a, 1)'}"
    assert bayes.ask(problem, "mean(Max(x, 0))") == pytest.approx(stats.norm.pdf(0))


@pytest.mark.parametrize("unknown", ["'Max(roll, 2)'", "{values: 1..2, prior: 'Max(roll, 2)'}"])
def test_a_prior_cannot_draw_from_a_variable(bayes, unknown):
    assert bayes.run(f"parameters: {{x: {unknown}}}\nlikelihood: {{roll: {{1: x, 2: 1}}}}").refuses(
        "draw from a family"
    )


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ("Max(roll, 0)", "whole number from 1"),
        ("Max(Normal(0, 1), 2.5)", "whole number from 1"),
        ("Max(roll, k / 2)", "the n of Max(distribution, n) is 0.5"),
        ("Max(Normal(0, -k), 2)", "the sd of Normal"),
        ("Max(Normal(0, 1))", "a number of draws"),
        ("Max(3, Normal(0, 1))", "starts with a family"),
        ("Max(rol, 2)", 'did you mean "roll"'),
        ("Max(best, 2)", "of itself"),
        ("Max(coin, 2)", "are not numbers"),
        ("Max(ball, 2)", "without replacement"),
        ("Max(wait, 2)", "neither a family nor a row"),
        ("Poisson(Max(roll, 2))", "is a distribution"),
    ],
)
def test_mistakes_are_explained(bayes, model, said):
    others = "roll: {1: k, 2: 1}, coin: {heads: k, tails: 1}, ball: {1: k, 2: 1}, wait: exp(-wait)"
    problem = f"parameters: {{k: [1, 2]}}\nwithout_replacement: ball\nlikelihood: {{best: '{model}', {others}}}"
    result = bayes.run(problem, "best=1")
    assert (result.status, said in result.err) == (2, True), result.err


def test_a_row_beside_a_family_gives_each_value_its_own_chance(bayes):
    problem = "hypotheses: [a, b]\nlikelihood: {roll: {a: 'DiscreteUniform(1, 2)', b: {1: 1, 3: 3}}}"
    assert bayes.ask(problem, "mean(roll^2)", "--exact") == "19/4"


def test_a_row_of_two_parameters_in_a_query(bayes):
    problem = "parameters: {a: 1..3, b: 1..3}\nlikelihood: {roll: {1: a, 2: b}}"
    expected = np.mean([(a / (a + b)) ** 2 > 0.3 for a in (1, 2, 3) for b in (1, 2, 3)])
    assert bayes.ask(problem, "P(pmf(Max(roll, 2), 1) > 0.3)") == pytest.approx(expected)
