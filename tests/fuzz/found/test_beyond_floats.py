import pytest

LINE = "parameters:\n  a: Normal(0, 2)\n  b: Normal(0, %s)\nlikelihood:\n  y: Normal(a + b * x, 1)"


@pytest.mark.parametrize(("sd", "observation"), [("3", "x=1e300,y=2"), ("1e-200", "x=1,y=2")])
def test_a_regression_whose_squares_overflow_gives_no_answer(bayes, sd, observation):
    result = bayes.run(LINE % sd, observation)
    assert result.status == 3
    assert "over 1e150 times the sd" in result.err


def test_a_beta_with_all_its_mass_at_an_end_is_shown(bayes):
    result = bayes.run("parameters:\n  p: Beta(1, 1e-308)\nlikelihood:\n  toss: {heads: p, tails: rest}", "heads*10")
    assert result.status == 0, result.err
    assert "Beta(11, 1e-308)" in result.out
