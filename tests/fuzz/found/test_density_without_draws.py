def test_a_mode_with_no_finite_value_has_no_answer(bayes):
    result = bayes.run("parameters:\n  p: Gamma(2, 1)\nlikelihood:\n  y: Poisson(p)", "-q", "mode(inf + 1.5 | p < 5)")
    assert result.status == 3
    assert "too few of its values are finite" in result.err
