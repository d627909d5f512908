"""`KDE`, `Max` and `Min` under the sampler."""

import numpy as np
from scipy import stats

from tests.engines.test_sampling_density import matches  # noqa: F401 - a fixture
from tests.sampled import MCMC

VALUES = np.array([-1, 0.2, 0.5, 2, 2.2, 4])


def test_an_estimate_as_a_prior_and_as_a_likelihood(matches):  # noqa: F811
    problem = f"""\
samples: {{s: {VALUES.tolist()}}}
parameters: {{m: KDE(s), cut: {{prior: KDE(s), range: [0, 3]}}, h: Exponential(1), top: 'Max(KDE(s), 3)'}}
likelihood: {{x: 'KDE(s, h)', y: 'pdf(KDE(s), y - m - cut - top - h)'}}
observations: [x=1, x=3, x>2, y=4]
"""
    oracle = stats.gaussian_kde(VALUES)

    def log_density(at):
        each = stats.norm(VALUES, at["h"])
        own = each.pdf([[1], [3]]).mean(1).prod() * each.sf(2).mean() * np.exp(-at["h"])
        heights = oracle([at["m"], at["cut"], at["top"], 4 - sum(at.values())]).prod()
        return np.log(own * heights * oracle.integrate_box_1d(-np.inf, at["top"]) ** 2)

    assert matches(problem, log_density)


def test_extremes_of_families_and_of_a_row(matches):  # noqa: F811
    problem = """\
parameters: {m: 'Normal(0, 1)', top: 'Max(Normal(m, 1), 3)', rate: 'Min(Uniform(0, exp(top)), 2)', p: 'Beta(2, 2)'}
likelihood:
  x: Max(Normal(top, rate), 4)
  k: Max(Poisson(rate), 3)
  roll: {1: p/2, 2: p/2, 6: rest}
  worst: Min(roll, 2)
observations: [x=1, x=2..3, k=0, k=2, k>1, worst=2, {likelihood: 1 + p * rate}]
"""

    def log_density(at):
        m, top, rate, p = (at[name] for name in ("m", "top", "rate", "p"))
        x, k = stats.norm(top, rate), stats.poisson(rate).cdf([0, 1, 2]) ** 3
        priors = stats.norm.pdf([m, top - m]).prod() * stats.norm.cdf(top - m) ** 2 * p * (1 - p)
        priors *= (1 - rate / np.exp(top)) / np.exp(top)
        seen = x.pdf(1) * x.cdf(1) ** 3 * (x.cdf(3) ** 4 - x.cdf(2) ** 4) * k[0] * (k[2] - k[1]) * (1 - k[1])
        return np.log(priors * seen * ((1 - p / 2) ** 2 - (1 - p) ** 2) * (1 + p * rate))

    assert matches(problem, log_density)


def test_a_small_far_peak_is_not_passed_over(bayes):
    problem = f"samples: {{s: {[*np.linspace(0, 2, 19).tolist(), 100]}}}\nparameters: {{p: 'KDE(s, 1)'}}\n"
    result = bayes.run(problem + "likelihood: {g: 'Normal(p, 100)'}", "45", *MCMC)
    assert (result.status, "different modes" in result.err) == (3, True)
