import pytest

COIN = "likelihood: {toss: {heads: p, tails: rest}}"
HERD = "likelihood: {y: Binomial(N, p)}"
SERIAL = "likelihood: {x: DiscreteUniform(1, N)}"


@pytest.mark.parametrize(
    ("parameters", "likelihood", "seen", "warning"),
    [
        ("p: linspace(0, 0.5, 51)", COIN, "heads*9 tails", "piled against 0.5"),
        ("p: linspace(0, 1, 101)", COIN, "heads*20", ""),
        ("p: linspace(0.5, 1, 51)", COIN, "heads*20", ""),
        ("p: linspace(0, 1, 101)", COIN, "heads*140 tails*110", ""),
        ("p: linspace(0, 1, 101)", COIN, "heads*56000 tails*44000", "squeezed into a cell or two at 0.56"),
        ("p: [0.1, 0.2, 0.3, 0.4, 0.5]", COIN, "heads*900", ""),
        ("r: linspace(0, 5, 51)", "likelihood: {n: Poisson(r)}", "9", "piled against 5"),
        ("r: linspace(0, 5, 51)", "likelihood: {n: Poisson(r)}", "0*3", ""),
        ("m: linspace(0, 5, 51)", "likelihood: {x: Normal(m, 1)}", "0", "piled against 0"),
        ("s: geomspace(1, 100, 51)", "likelihood: {x: Normal(0, s)}", "0.1*3", "piled against 1"),
        ("r: {values: linspace(0, 5, 51), prior: Gamma(20, 1)}", "likelihood: {n: Poisson(r)}", "4", "piled against 5"),
        # By hand, the mean is 333 up to 1,000 and 553 up to 2,000; after three, it is 164 and 171, with an sd of 120.
        ("N: 1..1000", SERIAL, "60", "still heavy at 1000"),
        ("N: 1..1000", SERIAL, "60 30 90", ""),
        ("N: {values: 1..1000, prior: 1/N}\n  p: Uniform(0, 1)", HERD, "53 57 66 67 72", "still heavy at 1000"),
        ("N: {values: 1..1000, prior: 1/N}\n  p: Beta(20, 20)", HERD, "53 57 66 67 72", ""),
        ("N: 1..100\n  p: Beta(20, 20)", HERD, "53 57 66 67 72", "piled against 100"),
        ("N: 1..1000", SERIAL + "\njoint_prior: N <= 1000", "60", ""),
        ("N: 60..1000", SERIAL, "60*500", ""),
        ("N: 100..1000", SERIAL, "60*5", "piled against 100"),
        ("k: {values: 0..11, prior: Binomial(11, 1/2)}", "likelihood: {x: Normal(k, 0.1)}", "11", ""),
    ],
)
def test_a_warning_only_where_the_grid_shaped_the_answer(bayes, parameters, likelihood, seen, warning):
    outcome = bayes.run(f"parameters:\n  {parameters}\n{likelihood}", *seen.split(), "--format", "json")
    assert [warning in text for text in outcome.json["warnings"]] == [True] * bool(warning)
    assert warning in outcome.err


def test_dice_are_not_piled_against_six(bayes):
    assert bayes.run("parameters: {a: 1..6, b: 1..6}\nobservations: [likelihood: a > b]").err == ""


def test_a_probability_from_0_to_1_is_only_two_values(bayes):
    assert "linspace(0, 1, 101)" in bayes.run(f"parameters: {{p: 0..1}}\n{COIN}", "heads").err


def test_a_forgotten_normalising_constant(bayes):
    problem = "parameters: {r: [1, 2, 3]}\nlikelihood: {x: {formula: exp(-r * x), range: [0, inf]}}"
    assert "integrates to 0.5" in bayes.run(problem, "1").err
    assert bayes.run(problem.replace("exp", "r * exp"), "1").err == ""
