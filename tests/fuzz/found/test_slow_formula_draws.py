import math

import pytest
from scipy import integrate

from bayescli.engines.densities import FormulaOnRange


def test_the_information_of_a_formula_takes_few_draws(bayes, monkeypatch):
    sizes, draw = [], FormulaOnRange.draw
    monkeypatch.setattr(FormulaOnRange, "draw", lambda *given: sizes.append(math.prod(given[2])) or draw(*given))
    problem = "parameters: {k: [1, 2]}\nlikelihood:\n  t: {formula: k * t^(k - 1), range: [0, 1]}"
    bits, _ = integrate.quad(lambda t: math.log2(2 / (1 + 2 * t)) / 2 + t * math.log2(4 * t / (1 + 2 * t)), 0, 1)
    assert bayes.ask(problem, "information(t)") == pytest.approx(bits, rel=1e-5)
    assert 0 < sum(sizes) < 10_000
