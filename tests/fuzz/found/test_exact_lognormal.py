from scipy import stats

from tests.support import near


def test_a_lognormal_is_predicted_under_exact(bayes):
    problem = "parameters: {k: [1, 2]}\nlikelihood:\n  y: LogNormal(k, k)"
    assert bayes.ask(problem, "P(y > 1)", "--exact") == near(stats.norm.cdf(1))
