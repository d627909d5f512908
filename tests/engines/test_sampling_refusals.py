"""What the sampler will not answer, and what it says instead."""

import importlib.util

import numpy as np
import pytest

from bayescli.model import limits
from tests.sampled import COUNTS, FOUR, MCMC, MIXTURE, SCHOOLS, Y, is_untrusted, observations, sampled

SUM = FOUR + observations(y=Y)


def test_parts_of_a_mixture_that_can_swap_places(bayes):
    y = np.random.default_rng(0).normal(np.repeat([-4, 4], 20)).round(3)
    # All eight starts may lead to one mode, once in 128 seeds.
    outcomes = [bayes.run(MIXTURE + observations(y=y), *MCMC, "--seed", seed) for seed in range(3)]
    refused = [one for one in outcomes if one.status]
    assert len(refused) >= 2
    assert all(is_untrusted(one, "different modes", "joint_prior: low < high") for one in refused)


def test_too_few_draws_are_refused_until_the_budget_is_raised(bayes, monkeypatch):
    monkeypatch.setattr(limits, "DRAWS", 200)
    assert is_untrusted(bayes.run(COUNTS, *MCMC), "within the budget", "R-hat", "--budget 10")
    assert sampled(bayes, COUNTS, [], "--budget", 100)["sampling"]["ess_bulk"] >= 1000


def test_too_few_steps_are_refused(bayes, monkeypatch):
    monkeypatch.setattr(limits, "LEAPFROG_STEPS", 400)
    assert is_untrusted(bayes.run(COUNTS, *MCMC), "within the budget", "--budget 10")


def test_a_condition_too_rare_for_the_budget(bayes, monkeypatch):
    monkeypatch.setattr(limits, "DRAWS", 8000)
    assert is_untrusted(bayes.run(COUNTS, *MCMC, "-q", "mean(a | b > 1.5)"), "too few draws", "--budget 10")


def test_divergences_at_a_cliff(bayes):
    problem = "parameters: {a: 'Normal(0, 1)'}\nobservations:\n  - log_likelihood: -5000 * floor(abs(a))\n"
    assert is_untrusted(bayes.run(problem, *MCMC), "diverged, even with small steps", 'the density jumps as "a" moves')


def test_an_improper_prior_that_nothing_informs(bayes):
    problem = COUNTS.replace("likelihood:", "  spare: Flat()\nlikelihood:")
    outcome = bayes.run(problem, *MCMC, "-q", "mean(spare)")
    assert is_untrusted(outcome, 'no observation bears on "spare", whose prior is improper')


def test_an_improper_posterior(bayes, monkeypatch):
    monkeypatch.setattr(limits, "LEAPFROG_STEPS", 200_000)  # the whole budget would only take longer
    problem = "parameters: {a: Flat()}\nlikelihood: {y: Bernoulli(logistic(a))}\nobservations: [1, 1, 1]"
    assert is_untrusted(bayes.run(problem, *MCMC), "the posterior is improper", "a goes to inf")


def test_there_is_no_evidence_and_the_reason_is_given(bayes):
    result = sampled(bayes, COUNTS, ["evidence", "log_evidence"])
    assert result["log_evidence"] is None
    assert result["queries"] == {"evidence": None, "log_evidence": None}
    assert any("only waic and loo" in warning for warning in result["warnings"])


def test_a_tree_is_refused(bayes):
    coin = FOUR.replace("Poisson(a + b + c + d)", "Bernoulli(logistic(a + b - c - d))")
    assert bayes("tree", bayes.write(coin), "--depth", 2).refuses("has to be sampled", "bayes sample")


@pytest.mark.parametrize(("problem", "options"), [(SUM, ()), ("parameters: {p: 'Beta(1, 1)'}", MCMC)])
def test_fractions_are_refused(bayes, problem, options):
    assert bayes.run(problem, "--exact", *options).refuses("--exact")


@pytest.mark.parametrize("library", ["jax", "blackjax", "flatbuffers", "arviz_stats"])
def test_a_missing_library_gives_the_command_that_installs_it(bayes, monkeypatch, library):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *rest: None if name == library else find(name, *rest))
    assert bayes.run(SUM).refuses("has to be sampled", "pip install '.[mcmc]'")
    assert bayes.result(COUNTS)["method"] == "quadrature"


def test_too_many_unknowns(bayes, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLED_UNKNOWNS", 9)
    assert bayes.run(SCHOOLS, *MCMC).refuses("10 continuous unknowns are past the limit of 9", "--by")


def test_too_many_cells_to_sum_out(bayes):
    problem = "parameters: {m: 1..1000, n: 1..1000, s: Exponential(1)}\nlikelihood: {y: 'Laplace(m + n * x, s)'}\n"
    outcome = bayes.run(problem + observations(x=range(30), y=range(30)), *MCMC)
    assert is_untrusted(outcome, 'summing over "m", "n"', "limit of 20,000,000 cells")


@pytest.mark.parametrize("budget", [0, 101])
def test_a_budget_out_of_range(bayes, budget):
    assert bayes.run(COUNTS, *MCMC, "--budget", budget).refuses("--budget")


def test_a_misspelt_group_is_not_taken_for_a_new_one(bayes):
    outcome = bayes.run(SCHOOLS, *MCMC, "-q", "mean(gain[AA])")
    assert outcome.refuses("there is no gain[AA]", '"new" stands for a group that has not been seen')


def test_only_a_hierarchy_has_a_new_group(bayes):
    outcome = bayes.run(SCHOOLS.replace("Normal(typical, spread)", "Normal(0, 5)"), "-q", "mean(gain[new])")
    assert outcome.refuses("there is no gain[new]")
    assert "stands for" not in outcome.err
