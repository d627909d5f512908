import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

COIN = "parameters: {p: linspace(0, 1, 101)}\nlikelihood: {toss: {heads: p, tails: rest}}\n"


@pytest.mark.parametrize("exact", [[], ["--exact"]])
@given(weights=st.lists(st.integers(0, 4), min_size=6, max_size=6).filter(any), level=st.integers(0, 20))
def test_summaries_of_a_formula_agree_with_their_definitions(bayes, exact, weights, level):
    level, chances = Fraction(level, 20), {}
    for a, weight in enumerate(weights):
        for b in range(3):
            chances[Fraction(a - b, 10)] = chances.get(Fraction(a - b, 10), 0) + Fraction(weight, 3 * sum(weights))
    mean = sum(value * chance for value, chance in chances.items())
    possible = sorted(value for value, chance in chances.items() if chance)
    quantile = next(value for value in possible if sum(chances[other] for other in possible if other <= value) >= level)
    mode = min(value for value in chances if chances[value] == max(chances.values()))
    variance = sum((value - mean) ** 2 * chance for value, chance in chances.items())
    problem = f"parameters:\n  a: {{values: 0..0.5 step 0.1, prior: {weights}}}\n  b: 0..0.2 step 0.1"
    queries = ["mean(a - b)", f"quantile(a - b, {level})", "mode(a - b)", "cov(a - b, a - b)"]
    found = [Fraction(value) for value in bayes.answers(problem, queries, *exact)]
    assert found == pytest.approx([mean, quantile, mode, variance], rel=0 if exact else 1e-12, abs=0)


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("median(k)", 6),
        ("interval(k, 50%)", [3, 9]),
        ("interval(k)", [1, 12]),
        ("mean(k | k > 6)", 9.5),
        ("quantile(k | k > 6, 0.5)", 9),
        ("mean(k - 6.5)", 0),
        ("sd(k)", math.sqrt(143 / 12)),
        ("corr(k, -2 * k)", -1),
        ("cov(k, j)", 0),
        ("corr(k + j, k)", math.sqrt(1 / 2)),
        ("mode(k + j)", 13),
        ("hdi(k + j, 0.2)", [[12, 14]]),
        ("hdi(abs(k - j), 0.2)", [[1, 2]]),
        ("mean(1 / (k - 1))", "inf"),
        ("odds(k > j)", 66 / 78),
    ],
)
def test_two_fair_dice(bayes, query, value):
    found = bayes.ask("parameters: {k: 1..12, j: 1..12}", query)
    assert found == (value if isinstance(value, list | str) else pytest.approx(value, rel=1e-12, abs=0))


def test_the_three_peaks_differ(bayes):
    problem = """
        parameters:
          a: {values: 1..2, prior: [3, 2]}
          b: {values: 1..2, prior: 1 if a == 1 or b == 2 else 0}
        observations: [likelihood: 1 + (a == 1 and b == 1) / 10]
    """
    assert bayes.answers(problem, ["mode(a)", "map(a)", "mle(a)", "mle(b)"]) == [1, 2, 1, 1]


def test_after_three_heads_the_maximum_likelihood_says_certainty(bayes):
    summary = bayes.run(COIN, "heads*3", "--format", "json").json["summary"]["p"]
    assert (summary["mle"], summary["mode"]) == (1, 1)
    assert summary["mean"] == pytest.approx(sum(k**4 for k in range(101)) / sum(k**3 for k in range(101)) / 100)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("mle(p)", ["same for every p"]),
        ("mean(q)", ['"q"']),
        ("mean(toss)", ["labels"]),
        ("quantile(p)", ["quantile(x, 0.9)"]),
        ("interval(p, 90)", ["90%"]),
        ("std(p)", ["did you mean sd(x)"]),
        ("P(p)", ["condition"]),
        ("P(p == 0.1 or 0.2)", ["p == 0.2"]),
        ("mean(p | p > 1)", ["probability 0"]),
        ("mean(p / p)", ["p = 0"]),
        ("corr(p, 1)", ["does not vary"]),
        ("P(heads, plugin=median)", ["plugin=map"]),
        ("P(heads, dose=1)", ['"dose" is not a field']),
    ],
)
def test_bad_queries(bayes, query, words):
    assert bayes.run(COIN, "-q", query).refuses("--query", *words)


@pytest.mark.parametrize(
    ("expected", "status"),
    [
        ("interval(p, 0.9): [0.51, 0.61]", 0),
        ("interval(p, 0.9): [0.51, 0.62]", 1),
        ('interval(p, 0.9): ["> 0.5", 0.6 +- 0.02]', 0),
        ("hdi(p, 0.5): [[0.54, 0.58]]", 0),
        ("hdi(p, 0.5): [[0.54, 0.58], [0.9, 1]]", 1),
        ("mode(toss): heads", 0),
        ("mode(toss): tails", 1),
        ("mode(toss): head", 2),
        ("interval(p, 0.9): 0.5", 2),
        ("P(p > 0.5): 97", 2),
    ],
)
def test_expecting_lists_and_labels(bayes, expected, status):
    seen = COIN + "observations: {heads: 140, tails: 110}\n"
    assert bayes("check", bayes.write(f"{seen}expect:\n  {expected}")).status == status
    assert bayes.run(seen, "--expect", expected).status == status


def test_ranking_many_different_values_takes_a_few_arrays(bayes):
    import tracemalloc

    problem = "parameters: {a: 'geomspace(1, 2, 2000)', b: 'linspace(1, 2, 1000)'}"
    tracemalloc.start()
    median = bayes.ask(problem, "median(a / b)")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert median == pytest.approx(np.median(np.geomspace(1, 2, 2000)[:, None] / np.linspace(1, 2, 1000)), rel=1e-5)
    assert peak < 80 * 2_000_000
