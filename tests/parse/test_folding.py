import pytest

from tests.support import COIN, near


@pytest.mark.parametrize(
    ("constant", "unit"),
    [
        ("(1e310 + 0.9)^0.5", "1e155"),
        ("sqrt(1e-400)", "1e-200"),
        ("1e400^-0.5", "1e-200"),
        ("1 / sqrt(1e400)", "1e-200"),
    ],
)
def test_a_constant_survives_a_part_that_no_float_can_hold(bayes, constant, unit):
    assert bayes.ask(f"constants:\n  c: {constant}\n{COIN}", f"mean(c / {unit})") == near(1)


@pytest.mark.parametrize(
    "constant", ["1e3999 * " * 1000 + "1", "+".join(f"1/(1e3999+{at})" for at in range(500))], ids=["*", "+"]
)
def test_very_many_long_numbers_are_refused_before_the_work(bayes, constant):
    assert bayes.run(f"constants:\n  c: {constant}\n{COIN}").refuses("problem.yaml:2", "4,000 digits")
