def test_a_count_with_no_possible_value_has_no_information(bayes):
    problem = "parameters: {p: [1/4, 1/2]}\nlikelihood:\n  y: Binomial(n, p)"
    assert bayes.run(problem, "-q", "information(y, n=-3)").refuses("no next value")
