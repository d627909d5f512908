from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st


def with_prior(text, constants="{}"):
    return f"constants: {constants}\nhypotheses:\n  a: {text}\n  b: rest\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, "3/4") for text in ["0.75", ".75", "3/4", "3 / 4", "75%", "75 %", "7.5e-1", "3:1", "0,75", "７５％"]),
        ("'0.75'", "3/4"),
        ("0,750", "3/4"),
        ("12,5%", "1/8"),
        ("1e-3", "1/1000"),
        ("010%", "1/10"),
        ("1:3", "1/4"),
        ("1 - 5%", "19/20"),
        ("2^-2", "1/4"),
        ("2**-1 * (1/4 + 1/4)", "1/4"),
        ("1 + -2^2/8", "1/2"),
        ("2^3^2 / 1024", "1/2"),
    ],
)
def test_ways_to_write_a_probability(bayes, text, value):
    assert bayes.exact(with_prior(text))[0] == value


@given(st.fractions(0, 1, max_denominator=10**6))
def test_fractions_and_odds_are_read_exactly(bayes, value):
    odds = f"{value.numerator}:{value.denominator - value.numerator}"
    assert Fraction(bayes.exact(with_prior(value))[0]) == Fraction(bayes.exact(with_prior(odds))[0]) == value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,000", ["comma"]),
        ("1.000,5", ["comma"]),
        ("1/0", ["divides by zero"]),
        ("1/(1-1)", ["divides by zero"]),
        ("0:0", ["divides by zero"]),
        ("-0.3", ["-0.3", "negative"]),
        ("nan", ["neither a number"]),
        ("inf", ["infinite"]),
        ("10²", ["neither a number"]),
        ("1 in 100", ["cannot read", "3/4"]),
        ("", ["missing"]),
        ("[1]", ["expected a number"]),
        ("95", ["95%"]),
        ("1e-999999999", ["limit"]),
        ("9^9^9^9", ["limit"]),
        ("(" * 500 + "1" + ")" * 500, ["limit"]),
        ("__import__('os').getpid()", ["__import__"]),
    ],
)
def test_what_is_not_a_probability_is_refused(bayes, text, words):
    assert bayes.run(with_prior(text)).refuses("problem.yaml:3", *words)


def test_constants_build_on_each_other_after_set(bayes):
    problem = with_prior("double", "{base: 10%, double: 2 * base}")
    assert bayes.exact(problem)[0] == "1/5"
    assert bayes.exact(problem, "--set", "base=1:3")[0] == "1/2"


def test_a_constant_stands_wherever_a_number_can(bayes):
    problem = """
        constants: {n: 3, half: 1/2}
        hypotheses: [a, b]
        likelihood: {a: {x: n, y: 1}, b: {x: half, y: half}}
        observations: [x*n, {outcome: y, times: n - 2}]
        expect: {P(a): 27 / (27 + 2^(n + 1))}
    """
    assert bayes("check", bayes.write(problem)).status == 0


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("bsae=1%", ['did you mean "base"']),
        ("base", ["NAME=VALUE"]),
        ("base=lots", ["--set", "lots"]),
        ("base=2", ["2%"]),
    ],
)
def test_bad_settings(bayes, setting, words):
    assert bayes.run(with_prior("base", "{base: 10%}"), "--set", setting).refuses(*words)


@pytest.mark.parametrize(("threes", "status"), [(3999, 0), (4000, 2)])
def test_a_point_is_no_digit(bayes, threes, status):
    assert bayes.run(f"hypotheses: {{a: 0.{'3' * threes}, b: rest}}").status == status
