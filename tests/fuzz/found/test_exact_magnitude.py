import math

from tests.support import COIN, near


def test_a_constant_compares_an_irrational_number(bayes):
    problem = "constants: {c: (exp(1) > 2) + (2^0.5 > 3/2)}\n" + COIN
    assert bayes.ask(problem, "mean(c * p)") == near(1 / 2)


def test_exact_answers_rank_and_compare_powers(bayes):
    assert bayes.ask(COIN, "median(p^2)", "--exact") == "1/4"
    assert bayes.ask(COIN, "median(exp(p))", "--exact") == near(math.exp(1 / 2))
