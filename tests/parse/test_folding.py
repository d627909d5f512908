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
