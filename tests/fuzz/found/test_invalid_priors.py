import pytest

from tests.support import near


def problem(prior, law):
    return f"parameters:\n  s: [1, 2]\n  p: {prior}\nlikelihood:\n  y: {law}\nobservations: [1, 1]"


@pytest.mark.parametrize(
    ("prior", "law", "fault"),
    [
        ("Gamma(0.5, -1)", "Exponential(p)", "rate of Gamma(shape, rate) is -1"),
        ("Beta(-1, 2)", "Bernoulli(p)", "a of Beta(a, b) is -1"),
        ("Beta(inf, 2)", "Bernoulli(p)", "a of Beta(a, b) is inf"),
        ("Normal(s, -1)", "Normal(p, 1)", "sd of Normal(mean, sd) is -1"),
        ("Normal(0, 0)", "Normal(p, 1)", "sd is 0"),
        ("Normal(0, -2 * s)", "Normal(p, 1)", "sd of Normal(mean, sd) is -2"),
    ],
)
def test_a_continuous_prior_with_a_bad_argument_is_named(bayes, prior, law, fault):
    assert bayes.run(problem(prior, law)).refuses("problem.yaml:3", fault)


def test_an_improper_gamma_still_has_its_closed_form(bayes):
    assert bayes.ask(problem("Gamma(1/2, 0)", "Poisson(p)"), "mean(p)") == near((1 / 2 + 2) / 2)


@pytest.mark.parametrize("prior", ["Max(Normal(0, -1), 3)", "Min(Max(Normal(0, 0), 2), 2)", "Max(Normal(0, 1), -1)"])
def test_an_extreme_of_an_invalid_family(bayes, prior):
    assert bayes.run(f"parameters: {{m: '{prior}'}}").refuses("problem.yaml:1")
