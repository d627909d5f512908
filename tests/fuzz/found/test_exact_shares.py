def test_a_dirichlet_shows_its_prediction_under_exact(bayes):
    problem = "parameters: {p: {prior: Dirichlet(1), for: [lion, tiger, bear]}}\nlikelihood: {y: Categorical(p)}"
    result = bayes.run(problem, "lion*5", "--exact")
    assert result.status == 0, result.err
    assert "0.7500" in result.out.partition("next")[2]  # (1 + 5) / (3 + 5)
