def test_a_continuous_family_cannot_use_its_own_parameter(bayes):
    problem = "parameters:\n  r: Gamma(abs(r), 1)\nlikelihood:\n  y: Cauchy(r, 1)"
    assert bayes.run(problem, "1").refuses("problem.yaml:2", "the parameter that it describes")
