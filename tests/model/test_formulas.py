import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

AT_THREE = "constants: {c: 2}\nparameters: {x: [3]}"


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-x^2 + 2**x * 50%", -5),
        ("2^-1 * x / 3 / 2", 0.25),
        ("(x > 2) + (x > 3) + (1 < x <= 3) + (x != 3)", 2),
        ("x > 2 and not x > 5 or x < 0", 1),
        ("1 if x < 0 else 2 if x < 5 else 3", 2),
        ("exp(log(x)) + log2(8) + log10(1000) + log1p(x - 3)", 9),
        ("sqrt(x^2 + 16) + abs(-x) + min(x, c, 7) + max(x, c)", 13),
        ("floor(x / c) + ceil(x / c) + round(x / c) + round(-x / 6)", 4),
        ("floor(0.19 * x * 100) + mod(x / 10, 0.1) + mod(-x, 5)", 59),
        ("sin(pi / 6) * cos(0) + tan(pi / 4)", 1.5),
        ("logit(logistic(x))", 3),
        ("gamma(x + 2) + factorial(x) + choose(10, x) + choose(x, 4)", 150),
        ("lgamma(x) + gamma(0.5)^2", math.log(2) + math.pi),
        ("sum(i^2, i, 1, x) + prod(i, i, 1, x + 1) + sum(1, i, 1, 0) + prod(5, i, 1, 0)", 39),
        ("sum(sum(i * j, j, 1, i), i, 1, x)", 25),
        ("sum((-1)^i / factorial(i), i, 0, 30)", math.exp(-1)),
        ("pdf(Normal(sd=c, mean=1), x)", stats.norm.pdf(3, 1, 2)),
        (
            "pmf(Binomial(5, 1/2), x) + cdf(Poisson(c), x) + sf(Gamma(2, scale=c), x)",
            10 / 32 + 19 / 3 / math.e**2 + 2.5 * math.exp(-1.5),
        ),
        ("1 / inf + (x < inf)", 1),
        ("log(exp(-1000 * x) * exp(-500))", -3500),
        ("exp(-1000 * x) / (exp(-1000 * x) + exp(-3001))", 1 / (1 + math.exp(-1))),
        ("exp(-1000 * x) > exp(-3001)", 1),
        ("log(max(exp(-1000 * x), exp(-4000)))", -3000),
        ("choose(3000, 1500) * 0.5^3000", stats.binom.pmf(1500, 3000, 0.5)),
        ("factorial(200 * x) / factorial(599)", 600),
        ("x > 5 and log(x - 5) > 0", 0),
    ],
)
def test_formulas_worked_by_hand(bayes, formula, value):
    assert bayes.ask(AT_THREE, f"mean({formula})") == pytest.approx(value, rel=1e-11)


@pytest.mark.parametrize("output", [[], ["--exact"]])
@given(
    st.recursive(
        st.sampled_from(["x", "c", "F(1)", "F(7)"]),
        lambda inner: (
            st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "<", ">=", "=="]), inner)
            | st.builds("({} / F(10))".format, inner)
            | st.builds("abs({})".format, inner)
            | st.builds("max({}, {})".format, inner, inner)
            | st.builds("({} if {} else {})".format, inner, inner, inner)
        ),
        max_leaves=8,
    )
)
def test_random_formulas_agree_with_pythons_fractions(bayes, output, formula):
    values = [eval(formula, {"x": Fraction(tenths, 10), "c": Fraction(3, 10), "F": Fraction}) for tenths in range(11)]
    found = bayes.ask(
        "constants: {c: 0.3}\nparameters: {x: 0..1 step 0.1}", f"mean({formula.replace('F', '')})", *output
    )
    assert Fraction(found) == pytest.approx(Fraction(sum(values), 11), abs=0 if output else 1e-12)


@pytest.mark.parametrize(
    ("condition", "count"),
    [("p + q <= 0.3", 10), ("p - q == 0.1", 10), ("abs(p - q) <= 0.1", 31), ("3 * p == q", 4), ("p + q - 0.3 == 0", 4)],
)
def test_comparisons_forgive_binary_rounding(bayes, condition, count):
    assert bayes.ask("parameters: {p: linspace(0, 1, 11), q: 0..1 step 0.1}", f"P({condition})") == pytest.approx(
        count / 121
    )


def test_comparisons_still_tell_close_values_apart(bayes):
    assert bayes.ask("parameters: {m: linspace(1e9, 1000000000.001, 11)}", "P(m <= 1000000000.0003)") == pytest.approx(
        4 / 11
    )
    assert bayes.ask("parameters: {r: geomspace(1e-30, 1, 31)}", "P(r < 1e-25)") == pytest.approx(5 / 31)


def test_a_product_of_densities_does_not_underflow(bayes):
    problem = "parameters: {m: [0, 1]}\nlikelihood:\n  x: 0.5 * pdf(Normal(m, 1), x)^2 + 0.5 * pdf(Normal(-m, 1), x)^2"
    assert math.log(bayes.ask(problem, "odds(m == 1)", "100")) == pytest.approx(100**2 - 99**2 - math.log(2))


def test_a_probability_near_one_keeps_its_complement(bayes):
    problem = "parameters: {b: [50, 51]}\nlikelihood:\n  hit: Bernoulli(logistic(b))"
    assert bayes.ask(problem, "odds(b == 50)", "0") == pytest.approx(math.e)


def test_a_declared_name_wins_over_a_built_in_one(bayes):
    problem = "constants: {pi: 3}\nparameters: {lambda: [1], gamma: [4], my rate: [5]}\ndefine: {exp: 2 * lambda}"
    assert bayes.ask(problem, "mean(pi + gamma(gamma) + exp + `my rate`)") == pytest.approx(16)


@pytest.mark.parametrize(
    "date", ["2015-05-13 23:53:00", "2015-05-13T23:53", "13/05/2015 23:53", "May 13, 2015 11:53 pm"]
)
def test_the_parts_of_a_date(bayes, date):
    parts = "year(d) + month(d) + day(d) + weekday(d) + hour(d) + minute(d)"  # a Wednesday
    problem = f"parameters: {{m: [0]}}\nlikelihood:\n  y: Normal(m + {parts}, 1)"
    assert bayes.ask(problem, f"mean(y, d='{date}')") == 2015 + 5 + 13 + 2 + 23 + 53


def test_a_date_that_could_go_either_way_is_refused(bayes):
    problem = "parameters: {m: [0]}\nlikelihood:\n  y: Normal(m + month(d), 1)"
    assert bayes.run(problem, "y=1,d=01/02/2024").refuses("day or the month first")


BOMB = "parameters: {x: 1..3}\ndefine:\n  d0: x\n" + "".join(f"  d{i + 1}: d{i} + d{i}\n" for i in range(40))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("xx", ['"xx"', 'did you mean "x"']),
        ("ln(x)", ['did you mean "log"']),
        ("exp(x, 2)", ["exp() takes 1 argument"]),
        ("pdf(Normal(0), x)", ['needs its argument "sd"', "Normal(mean, sd)"]),
        ("pdf(Normal(0, 1, 2), x)", ["takes 2 arguments"]),
        ("pdf(Normal(0, width=1), x)", ['no argument "width"']),
        ("pdf(Nromal(0, 1), x)", ['did you mean "Normal"']),
        ("2 * Normal(0, 1)", ["is a distribution"]),
        ("2x", ["star"]),
        ("x(1 - x)", ["star"]),
        ("e^x", ["exp(x)"]),
        ("x % 2", ["mod(a, b)"]),
        ("x if x > 1", ['"else"']),
        ("x.real", ["never runs Python"]),
        ("x[1]", ["single parameter"]),
        ("x - 2", ["x = 1", "negative"]),
        ("1 / (x - 1)", ["x = 1", "infinite"]),
        ("sqrt(2 - x)", ["x = 3", "not a number"]),
        ("pmf(Binomial(3, x / 2), 1)", ["x = 3", "p of Binomial(n, p) is 1.5"]),
        ("0 * x", ["0 for every value"]),
        ("x^9^9^9", ["limit"]),
        ("sum(x, i, 1, 1e12)", ["limit"]),
        ("sum(x, i, 1, inf)", ["limit"]),
        ("sum(sum(x * i * j, j, 1, 1e5), i, 1, 1e5)", ["limit"]),
    ],
)
def test_bad_formulas(bayes, formula, words):
    assert bayes.run(f"parameters:\n  x:\n    values: 1..3\n    prior: {formula}").refuses("problem.yaml:4", *words)


def test_definitions_cannot_grow_without_bound_or_go_in_circles(bayes):
    assert bayes.run(BOMB).refuses("limit")
    assert bayes.run("parameters: {x: 1..3}\ndefine: {a: b + x, b: a}").refuses('"b" is used before')


@pytest.mark.parametrize(
    ("step", "function"),
    [("sin(@) + x / 7", lambda y: math.sin(y) + 3 / 7), ("floor(@ * 1.5)", lambda y: math.floor(y * 1.5))],
)
def test_the_work_does_not_double_at_each_level_of_nesting(bayes, monkeypatch, step, function):
    from bayescli.model import cells

    def counted(*arguments, apply=cells.apply):
        calls.append(None)
        assert len(calls) < 5000
        return apply(*arguments)

    monkeypatch.setattr(cells, "apply", counted)
    calls, expected, problem = [], 3, f"{AT_THREE}\ndefine:\n  d0: x\n"
    for at in range(40):
        expected, problem = function(expected), f"{problem}  d{at + 1}: {step.replace('@', f'd{at}')}\n"
    assert bayes.ask(problem, "mean(d40)") == pytest.approx(expected, rel=1e-12)
