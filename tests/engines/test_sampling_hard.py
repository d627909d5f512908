"""Posteriors whose highest point is not where their mass is."""

import numpy as np
import pytest
from scipy import special, stats

from tests.sampled import MCMC, Grid, agrees, midpoints, observations, sampled
from tests.support import PROBLEMS

RANDOM = np.random.default_rng(3)


def test_latent_values_that_could_fit_the_data_exactly(bayes):
    """As sigma goes to 0 the joint density has no bound, but there is no mass there."""
    true = RANDOM.normal(size=50)
    x, y = RANDOM.normal(true, 0.5).round(2), RANDOM.normal(true, 0.8).round(2)
    problem = """\
parameters: {b: "Normal(0, 2)", sigma: Exponential(1), true: {prior: "Normal(0, 1)", for: id}}
likelihood: {x: "Normal(true[id], 0.5)", y: "Normal(b * true[id], sigma)"}
"""
    result = sampled(bayes, problem + observations(id=range(50), x=x, y=y))
    b, sigma = np.meshgrid(midpoints(-1, 3, 200), midpoints(0, 2.5, 200))
    # Given x, a true value is Normal(0.8 x, sqrt(0.2)).
    logs = stats.norm.logpdf(y[:, None, None], b * 0.8 * x[:, None, None], np.sqrt(0.2 * b**2 + sigma**2)).sum(0)
    grid = Grid(logs + stats.norm.logpdf(b, 0, 2) - sigma)
    assert agrees(result, "mean(b)", grid.mean(b), 0.01)
    assert agrees(result, "mean(sigma)", grid.mean(sigma), 0.01)


def test_a_hierarchy_that_is_cut_at_0(bayes):
    y = np.array([2.1, 1.4, 3.0, 0.9, 2.4, 1.8, 2.9, 1.1])
    problem = """\
parameters: {mu: "Normal(2, 0.5)", tau: HalfNormal(1), t: {prior: "Normal(mu, tau)", range: [0, inf], for: g}}
likelihood: {y: "Normal(t[g], 0.5)"}
"""
    result = sampled(bayes, problem + observations(g=range(8), y=y))
    mu, tau = np.meshgrid(midpoints(-1, 5, 200), midpoints(0, 4, 300))
    total, y = tau**2 + 0.25, y[:, None, None]
    inside = special.log_ndtr((mu * 0.25 + y * tau**2) / total / np.sqrt(0.25 * tau**2 / total))
    logs = (stats.norm.logpdf(y, mu, np.sqrt(total)) + inside - special.log_ndtr(mu / tau)).sum(0)
    grid = Grid(logs + stats.norm.logpdf(mu, 2, 0.5) - tau**2 / 2)
    assert agrees(result, "mean(tau)", grid.mean(tau), 0.02)


SWITCH = """\
constants: {spread: 1}
parameters: {z: [0, 1], b: "Normal(0, spread)"}
likelihood: {y: "Normal(z * b, 0.07)"}
"""


def switched_on(y, spread):
    return special.expit(stats.norm.logpdf(y, 0, np.hypot(spread, 0.07)) - stats.norm.logpdf(y, 0, 0.07))


def test_a_switch_that_the_chains_can_cross(bayes):
    assert agrees(sampled(bayes, SWITCH, ["P(z == 1)"], "0.2"), "P(z == 1)", switched_on(0.2, 1), 0.03)


@pytest.mark.parametrize(("y", "spread"), [(0.33, 1000), (0.35, 100), (0.42, 1e6)])
@pytest.mark.parametrize("seed", range(2))
def test_a_switch_with_a_vague_prior_is_right_or_refused(bayes, monkeypatch, y, spread, seed):
    monkeypatch.setattr("bayescli.model.limits.LEAPFROG_STEPS", 400_000)
    arguments = (y, "--set", f"spread={spread}", "--seed", seed, "-q", "P(z == 1)", "--format", "json", *MCMC)
    outcome = bayes.run(SWITCH, *arguments)
    if outcome.status:
        assert (outcome.status, outcome.out) == (3, "")
        assert "narrower prior" in outcome.err
    else:
        assert agrees(outcome.json, "P(z == 1)", switched_on(y, spread), 0.05)


def test_an_integral_that_would_take_minutes_gives_way_unless_the_evidence_is_wanted(bayes, monkeypatch):
    monkeypatch.setattr("bayescli.model.limits.PATIENT_WORK", 1000)
    path = PROBLEMS / "eight-schools.yaml"
    assert bayes("run", path, "--format", "json").json["method"] == "MCMC"
    assert bayes("run", path, "--format", "json", "-q", "log_evidence").json["method"] == "linear regression"


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ('{m: {prior: "Normal(m[t-1], 1)", for: t}}', "another of its own members"),
        ('{u: {prior: "Normal(0, 1)", for: school}, m: {prior: "Normal(u[school], 1)", for: t}}', "u[school] + v[t]"),
    ],
)
def test_priors_that_cannot_be_written(bayes, parameters, words):
    assert bayes.run(f'parameters: {parameters}\nlikelihood: {{y: "Normal(m[t], 1)"}}').refuses("problem.yaml:1", words)


def test_predict_names_a_group_that_it_has_not_seen(bayes):
    rows = bayes.write("school,error\nA,1\nZ,1\n", "new.csv")
    assert '"gain[Z]": such a group' in bayes("predict", PROBLEMS / "eight-schools.yaml", rows).err
