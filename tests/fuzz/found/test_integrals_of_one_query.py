from bayescli.model import limits


def test_the_integrals_of_one_query_share_a_limit(bayes, monkeypatch):
    monkeypatch.setattr(limits, "QUERY_POINTS", 2_000)
    problem = "parameters:\n  p: Beta(2, 2)\nlikelihood:\n  y: Bernoulli(p)"
    result = bayes.run(problem, "-q", "mode(p * exp(p))")
    assert result.status == 3
    assert "limit of 2,000 points" in result.err
