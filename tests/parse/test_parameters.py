from fractions import Fraction

import numpy as np
import pytest
from scipy import stats


def prior(bayes, text, *arguments, name="p"):
    return bayes.run(f"constants: {{n: 3}}\nparameters:\n  p: {text}", "--format", "json", *arguments).json[
        "posterior"
    ][name]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("[4, 6, 8]", "4 6 8"),
        ("[girl, boy]", "girl boy"),
        ("[1/2, 75%]", "1/2 75%"),
        ("[1..3, n + 7]", "1 2 3 10"),
        ("-1..n", "-1 0 1 2 3"),
        ("32..47 step 5", "32 37 42 47"),
        ("0.1..0.4 step 0.1", "0.1 0.2 0.3 0.4"),
        ("0..0,5 step 0,25", "0 0.25 0.5"),
        ("linspace(0, 1, 2 * n)", "0 0.2 0.4 0.6 0.8 1"),
        ("geomspace(0.01, 100, 5)", "0.01 0.1 1 10 100"),
        ("{values: linspace(0,1,3), prior: Flat()}", "0 0.5 1"),
    ],
)
def test_ways_to_write_values(bayes, text, values):
    assert prior(bayes, text, "--exact") == dict.fromkeys(values.split(), str(Fraction(1, len(values.split()))))


@pytest.mark.parametrize("text", ["[1, 2, 3]", "{3: rest, 1: 1/6, 2: 1/3}", "p", "2 * p", "choose(p, 1)"])
def test_ways_to_write_a_prior(bayes, text):
    assert list(prior(bayes, f"{{values: 1..3, prior: {text}}}", "--exact").values()) == ["1/6", "1/3", "1/2"]


@pytest.mark.parametrize(("grid", "width"), [("linspace", 0), ("geomspace", 1)])
def test_a_familys_density_is_times_the_width_only_on_a_geomspace(bayes, grid, width):
    points = getattr(np, grid)(0.5, 8, 9)
    weights = stats.gamma.pdf(points, 1.4) * points**width
    found = prior(bayes, f"{{values: {grid}(0.5, 8, 9), prior: Gamma(1.4, 1)}}")
    assert list(found.values()) == pytest.approx(weights / weights.sum())
    formula = prior(bayes, f"{{values: {grid}(0.5, 8, 9), prior: p}}")
    assert list(formula.values()) == pytest.approx(points / points.sum())


def test_a_dependent_prior_is_normalised_for_each_earlier_value(bayes):
    problem = "parameters:\n  a: 1..2\n  b: {values: 1..2, prior: b <= a}"
    assert bayes.answers(problem, ["P(a == 1)", "P(b == 1)"], "--exact") == ["1/2", "3/4"]


def test_a_warning_when_values_cut_off_a_dependent_prior(bayes):
    problem = "constants: {top: 8}\nparameters:\n  rate: [2, 10]\n  n: {values: 0..top, prior: Poisson(rate)}"
    assert f"cut off {stats.poisson.sf(8, 10):.0%} of its prior where rate = 10" in bayes.run(problem).err
    assert bayes.run(problem, "--set", "top=40").err == ""


def test_one_parameter_for_each_listed_label(bayes):
    problem = """
        parameters:
          w: {values: 0..2, for: 0..2}
          k: 0..2
          share: {values: [1/4, 3/4], for: [lion, big cat]}
        observations: [likelihood: "sum(w[j], j, 0, 2) == 5", likelihood: "share[lion] < share[big cat]"]
    """
    assert bayes.answers(problem, ["mean(w[0])", "mean(w[k])", "mean(share[big cat])"], "--exact") == [
        "5/3",
        "5/3",
        "3/4",
    ]


GROUPS = "parameters:\n  p: {values: [1/4, 3/4], for: shop}\nlikelihood:\n  sale: Bernoulli(p[shop])\n"


def test_one_parameter_for_each_label_in_the_data(bayes):
    seen = ["shop=New York,sale=1", "shop=B,sale=no", "shop=new york,sale=yes"]
    queries = ["P(p[New York] > p[b])", "P(sale, shop=B)"]
    result = bayes.run(GROUPS, *seen, "--exact", "--format", "json", *(f"-q{query}" for query in queries)).json
    assert result["posterior"] == {"p[New York]": {"1/4": "1/10", "3/4": "9/10"}, "p[B]": {"1/4": "3/4", "3/4": "1/4"}}
    assert list(result["queries"].values()) == ["27/40", "3/8"]
    assert bayes.run(GROUPS, *seen, "-q", "mean(p[New Yrok])").refuses('did you mean "New York"')
    assert bayes.run(GROUPS, *seen, "-q", "mean(p)").refuses("p[shop]")
    assert bayes.run(GROUPS, *seen, "-q", "P(sale)").refuses("P(sale, shop=...)")


def test_labels_of_parameters_in_formulas(bayes):
    problem = """
        parameters: {elder: [girl, boy], younger: [girl, boy]}
        observations: [likelihood: elder == girl or younger == 'girl']
    """
    queries = ["P(elder == younger)", "mode(elder)", "P(elder != girl)"]
    assert bayes.answers(problem, queries, "--exact") == ["1/3", "girl", "1/3"]
    assert bayes.run(problem, "-q", "P(girl)").refuses("elder == girl")
    assert bayes.run(problem, "-q", "P(elder == gril)").refuses('did you mean "girl"')


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("5", ["expected values"]),
        ("10..1", ["no values"]),
        ("0..1 step 0", ["no values"]),
        ("0.5..2", ["add a step"]),
        ("1..1e12", ["limit"]),
        ("linspace(0, 1, 1e10)", ["limit"]),
        ("linspace(0, 1)", ["3 arguments"]),
        ("linspace(0, 1, 0.1)", ["whole number"]),
        ("geomspace(0, 1, 5)", ["cross 0"]),
        ("[1, 2, 4O]", ['"4O" is not a number']),
        ("[0.1, ..., 0.9]", ["step"]),
        ("[0.1 0.5]", ["commas"]),
        ("[1, 1.0]", ["twice"]),
        ("{vlaues: 1..3}", ['did you mean "values"']),
        ("{values: 1..3, prior: [1, 2]}", ["2 entries"]),
        ("{values: 1..3, prior: {1: 1, 2: 1}}", ['no prior for "3"']),
        ("{values: 1..3, prior: q}\n  q: 1..3", ["before it is declared"]),
        ("{values: linspace(0, 1, 5), prior: Beta(0.5, 0.5)}", ["p = 0", "infinite"]),
        ("{values: [a, b], prior: Poisson(1)}", ["numbers"]),
    ],
)
def test_bad_parameters(bayes, text, words):
    assert bayes.run(f"parameters:\n  p: {text}").refuses("problem.yaml:2", *words)


def test_a_name_is_declared_once(bayes):
    assert bayes.run("constants: {p: 1}\nparameters: {p: 1..3}").refuses("already taken")
    assert bayes.run("parameters: {p: 1..3}\nlikelihood: {p: Poisson(1)}").refuses("already taken")


def test_a_member_with_a_number_for_its_label_is_no_constant(bayes):
    problem = "parameters: {w: {values: [1, 2], for: 0..1}}\nlikelihood:\n  side:\n    up: w[0] / 4\n    down: rest"
    assert bayes.ask(problem, "P(w[0] == 2)", "up", "--exact") == "2/3"
