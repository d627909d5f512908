def test_a_condition_on_an_invalid_law_names_it(bayes):
    problem = "parameters: {p: {range: [2, 3]}}\nlikelihood: {y: Bernoulli(p)}"
    assert bayes.run(problem, "-q", "median(2 * p | y == 0)").refuses("Bernoulli(p)", "between 0 and 1")
