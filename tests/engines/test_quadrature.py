"""Posteriors that are hard to integrate, against what is known of them by hand or from SciPy."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from tests.support import csv_text, near

QUADRATURE = ("--method", "quadrature")


def assert_is(summary, law):
    """To a hundredth of what is promised."""
    ours = [summary["mean"], summary["sd"], summary["median"], *summary["interval"]]
    assert ours == pytest.approx([law.mean(), law.std(), law.median(), *law.interval(0.9)], abs=1e-6 * law.std(), rel=0)


def untrusted(outcome, *words):
    return outcome.status == 3 and "Traceback" not in outcome.err and all(word in outcome.err for word in words)


@settings(max_examples=25)
@given(st.floats(-6, 6), st.floats(-8, 0), st.sampled_from([-1, 1]))
def test_a_narrow_peak_is_found_anywhere(bayes, size, sharpness, sign):
    centre, sd = sign * 10**size, 10 ** (size + sharpness)
    result = bayes.result(
        f"parameters: {{m: Flat()}}\nobservations: [likelihood: 'exp(-((m - {centre}) / {sd})^2 / 2)']"
    )
    assert_is(result["summary"]["m"], stats.norm(centre, sd))


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (0.05, 3), (2, 0.1), (1e6, 3)])
def test_a_prior_that_is_infinite_at_its_edge(bayes, a, b):
    result = bayes.result(f"parameters: {{p: {{range: [0, 1], prior: p^({a} - 1) * (1 - p)^({b} - 1)}}}}")
    assert_is(result["summary"]["p"], stats.beta(a, b))


def test_peaks_far_apart(bayes):
    """The square of m is seen, so each sign has the prior's share."""
    problem = "parameters: {m: 'Normal(10, 40)'}\nlikelihood: {y: 'Normal(m^2, 0.01)'}"
    plus, minus = stats.norm(10, 40).pdf([50, -50])
    chance, mean, region = bayes.answers(problem, ["P(m > 0)", "mean(m)", "hdi(m, 0.99)"], "2500")
    assert [chance, mean] == near([plus / (plus + minus), 50 * (plus - minus) / (plus + minus)], 1e-7)
    assert np.mean(region, axis=1) == near([-50, 50], 1e-7)


def test_a_mixture_has_both_its_labellings(bayes):
    problem = """\
parameters: {a: 'Normal(0, 20)', b: 'Normal(0, 20)'}
likelihood: {x: {formula: '(exp(-(x - a)^2 / 2) + exp(-(x - b)^2 / 2)) / sqrt(8 * pi)', range: [-inf, inf]}}"""
    rows = [centre + offset for centre in (-15, 25) for offset in np.linspace(-1, 1, 10)]
    answers = bayes.answers(problem, ["P(a < b)", "mean(a)", "mean(max(a, b))"], "--", *rows)
    assert answers == near([0.5, 5 * 4000 / 4001, 25 * 4000 / 4001], 1e-5)


def test_a_thin_curved_ridge(bayes):
    """a is a standard normal, and b is its square to within 0.003."""
    problem = "parameters: {a: 'Normal(0, 1)', b: Flat()}\nlikelihood: {y: 'Laplace(b - a^2, 0.003)'}"
    result = bayes.result(problem, "0", "-q", "P(b > 2)")
    assert_is(result["summary"]["a"], stats.norm())
    assert [result["summary"]["b"]["mean"], result["summary"]["b"]["sd"]] == near([1, math.sqrt(2 + 18e-6)], 1e-6)
    assert result["queries"]["P(b > 2)"] == near(stats.chi2(1).sf(2), 1e-5)


def test_a_product_is_all_that_is_seen(bayes):
    """Given the product r, p lies between r and 1 with a density of 1 / p."""
    problem = "parameters: {p: 'Beta(1, 1)', q: 'Beta(1, 1)'}\nlikelihood: {k: 'Binomial(10000, p * q)'}"
    law, summary = stats.beta(3001, 7001), bayes.result(problem, "3000")["summary"]["p"]
    total = law.expect(lambda r: -np.log(r), lb=0.25, ub=0.35)
    assert (summary["mean"], summary["mle"]) == (near((1 - law.mean()) / total, 1e-7), None)


def test_a_ring(bayes):
    problem = "parameters: {a: 'Normal(0.5, 2)', b: 'Normal(0, 2)'}\nlikelihood: {r: 'Normal(sqrt(a^2 + b^2), 0.05)'}"
    radii = np.linspace(1.6, 2.4, 401)
    weights = radii * stats.norm(2, 0.05).pdf(radii) * np.exp(-(radii**2) / 8)
    mean = weights @ (radii * special.i1(radii / 8)) / (weights @ special.i0(radii / 8))
    ours, end = bayes.answers(problem, ["mean(a)", "quantile(a, 0.95)"], "2")
    assert [ours, bayes.ask(problem, f"P(a < {end})", "2")] == near([mean, 0.95], 1e-6)


def test_three_unknowns_that_are_strongly_correlated(bayes):
    x = np.arange(2000, 2012)
    y = 3 + 0.5 * (x - 2000) + np.sin(x * 7)
    problem = (
        "parameters: {a: Flat(), b: Flat(), s: {range: [0, inf], prior: 1/s}}\nlikelihood: {y: 'Normal(a + b * x, s)'}"
    )
    result, fit = bayes.result(problem, *QUADRATURE, stdin=csv_text(x=x, y=y)), stats.linregress(x, y)
    assert result["method"] == "quadrature"
    assert 0 < result["error"] < 1e-4
    for name, law in {
        "a": stats.t(10, fit.intercept, fit.intercept_stderr),
        "b": stats.t(10, fit.slope, fit.stderr),
    }.items():
        summary = result["summary"][name]
        assert [summary["mean"], summary["sd"], *summary["interval"]] == pytest.approx(
            [law.mean(), law.std(), *law.interval(0.9)], abs=1e-5 * law.std(), rel=0
        )


@pytest.mark.parametrize(("count", "has_mean", "has_sd"), [(2, False, False), (3, True, False), (4, True, True)])
def test_a_jump_and_a_heavy_tail(bayes, count, has_mean, has_sd):
    """With a flat prior, the top of a uniform has a Pareto distribution."""
    problem = "parameters: {top: {range: [0, inf]}}\nlikelihood: {x: 'Uniform(0, top)'}"
    summary, law = bayes.result(problem, *[7, 1, 2, 3][:count])["summary"]["top"], stats.pareto(count - 1, scale=7)
    assert [summary["median"], *summary["interval"], summary["mode"]] == near(
        [law.median(), *law.interval(0.9), 7], 1e-6
    )
    assert summary["mean"] == (near(law.mean(), 1e-6) if has_mean else "inf")
    assert summary["sd"] == (near(law.std(), 1e-6) if has_sd else "inf")


def test_a_mean_that_does_not_exist_is_no_number(bayes):
    problem = "parameters: {m: 'Cauchy(3, 2)', z: 'Normal(1, 1)', far: 'Normal(20, 1)'}"
    summary = bayes.result(problem)["summary"]["m"]
    assert (summary["mean"], summary["median"]) == (None, near(3))
    for query in ("mean(m)", "mean(m + z)", "mean(1 / z)", "mean(z / (far + z))", "mean(3 / far)"):
        assert bayes.run(problem, "-q", query).refuses("is undefined")
    mild = {"mean(sin(z) / z)": lambda z: np.sinc(z / np.pi), "mean(log(abs(z)))": lambda z: np.log(abs(z))}
    mild["mean(abs(z)^-0.5)"] = lambda z: abs(z) ** -0.5
    expected = [sum(stats.norm(1).expect(one, lb=end, ub=end + 12) for end in (-12, 0)) for one in mild.values()]
    assert bayes.answers(problem, [*mild]) == near(expected, 1e-5)


@pytest.mark.parametrize(
    ("parameters", "law", "words"),
    [
        ("{m: Flat()}", "Bernoulli(logistic(m))", "m goes to inf"),
        ("{m: {range: [0, 1], prior: 1/m}}", "Bernoulli(1 - m / 2)", "m goes to 0"),
        ("{m: Flat(), s: {range: [0, inf], prior: 1/s}}", "Normal(m, s)", "goes to"),
        ("{a: Flat(), b: Flat()}", "Normal(a + b, 1)", "combination"),
        ("{a: Flat(), b: Flat()}", "Cauchy(a + b, 1)", "improper"),
    ],
)
def test_an_improper_posterior_is_exit_3(bayes, parameters, law, words):
    outcome = bayes.run(f"parameters: {parameters}\nlikelihood: {{x: '{law}'}}", "1")
    assert untrusted(outcome, "improper", words), outcome


def test_too_many_unknowns_are_exit_3(bayes):
    names = "".join(f"  {name}: Normal(0, 1)\n" for name in "abcd")
    problem = f"parameters:\n{names}likelihood: {{x: Poisson(exp(a + b + c + d))}}"
    assert untrusted(bayes.run(problem, "1", "--method", "quadrature"), "limit of 3")


def test_hypotheses_beside_a_continuous_unknown(bayes):
    problem = """\
hypotheses: [fair, biased]
parameters: {p: 'Beta(1, 1)'}
likelihood:
  fair: {heads: 1/2, tails: 1/2}
  biased: {heads: p, tails: rest}"""
    biased, fair = special.beta(9, 3), 0.5**10
    chance = biased / (biased + fair)
    answers = bayes.answers(problem, ["P(biased)", "mean(p)", "mean(p | biased)", "P(heads)"], "heads*8", "tails*2")
    assert answers == near([chance, 0.5 + chance / 4, 0.75, 0.5 + chance / 4], 1e-8)
    assert bayes.ask(problem, "mode(0.5 if hypothesis == fair else p)", "heads*8", "tails*2") == 0.5
    assert bayes.run(problem, "-q", "hdi(0.5 if hypothesis == fair else p)").refuses("probability of its own")


def test_a_change_point_is_summed_out(bayes):
    problem = """\
parameters: {at: 1..7, early: 'Gamma(2, 1)', late: 'Gamma(2, 1)'}
likelihood: {k: Poisson(early if day <= at else late)}"""
    counts = np.array([5, 4, 6, 1, 2, 0, 1, 1])
    parts = [(counts[:at], counts[at:]) for at in range(1, 8)]
    logs = [sum(math.lgamma(2 + k.sum()) - (2 + k.sum()) * math.log(1 + len(k)) for k in pair) for pair in parts]
    result = bayes.result(problem, stdin=csv_text(day=range(1, 9), k=counts))
    assert list(result["posterior"]["at"].values()) == near(special.softmax(logs), 1e-6)
    means = [(2 + late.sum()) / (1 + len(late)) for _, late in parts]
    assert result["summary"]["late"]["mean"] == near(special.softmax(logs) @ means, 1e-6)


def test_censored_lifetimes(bayes):
    problem = "parameters: {shape: 'Gamma(2, 1)', scale: 'LogNormal(1, 1)'}\nlikelihood: {t: 'Weibull(shape, scale)'}"
    shape, scale = np.meshgrid(np.linspace(1e-4, 14, 700), np.geomspace(0.02, 3000, 900))
    law = stats.weibull_min(shape, scale=scale)
    weights = stats.gamma(2).pdf(shape) * stats.lognorm(1, scale=math.e).pdf(scale) * scale
    weights *= law.pdf(2) * law.pdf(3.5) * law.sf(5) * (law.cdf(2) - law.cdf(1))
    expected = [np.average(values, weights=weights) for values in (shape, np.log(scale), law.sf(4))]
    assert bayes.answers(problem, ["mean(shape)", "mean(log(scale))", "P(t > 4)"], "2", "3.5", "t>5", "t=1..2") == near(
        expected, 1e-5
    )


def test_a_prior_that_depends_on_another_and_an_order(bayes):
    problem = "parameters: {a: 'Uniform(0, 1)', b: 'Uniform(0, a)'}"
    assert bayes.answers(problem, ["mean(b)", "P(b < 0.2)", "cov(a, b)"]) == near(
        [1 / 4, 0.2 - 0.2 * math.log(0.2), 1 / 24], 1e-6
    )
    ordered = "parameters: {a: 'Normal(0, 1)', b: 'Normal(0, 1)'}\nobservations: [likelihood: a > b]"
    assert bayes.answers(ordered, ["mean(a)", "evidence"]) == near([1 / math.sqrt(math.pi), 0.5], 1e-6)


def test_every_kind_of_query(bayes):
    """The posterior is Gamma(5, 3)."""
    problem = "parameters: {r: 'Gamma(2, 1)'}\nlikelihood: {k: Poisson(r)}"
    law, counts = stats.gamma(5, scale=1 / 3), stats.nbinom(5, 3 / 4)
    above = integrate.quad(lambda r: r * law.pdf(r), 2, np.inf)[0] / law.sf(2)
    expected = {
        "odds(r > 1)": law.sf(1) / law.cdf(1),
        "bayes_factor(r > 1)": law.sf(1) / law.cdf(1) / (stats.gamma(2).sf(1) / stats.gamma(2).cdf(1)),
        "mean(r | r > 2)": above,
        "mean(r | next k == 4)": 9 / 4,
        "sd(log(r))": math.sqrt(special.polygamma(1, 5)),
        "median(1 / r)": 1 / law.median(),
        "mode(r)": 4 / 3,
        "map(r)": 4 / 3,
        "mle(r)": 3 / 2,
        "P(k == 0)": counts.pmf(0),
        "P(k == 0, plugin=mean)": math.exp(-5 / 3),
        "P(k == 0, plugin=map)": math.exp(-4 / 3),
        "sd(k)": counts.std(),
        "quantile(k, 0.9)": counts.ppf(0.9),
        "mode(k)": 1,
    }
    for method in ((), QUADRATURE):
        assert bayes.answers(problem, [*expected], "1", "2", *method) == near([*expected.values()], 1e-6)
        mode, ((low, high),) = bayes.answers(problem, ["mode(log(r))", "hdi(r, 0.8)"], "1", "2", *method)
        assert [mode, law.cdf(high) - law.cdf(low), law.pdf(low)] == near([math.log(5 / 3), 0.8, law.pdf(high)], 1e-4)


def test_the_bioassay(bayes):
    """The data of Gelman et al., Bayesian Data Analysis, section 3.7, against a fine Gauss-Legendre mesh."""
    doses, deaths = np.array([-0.86, -0.30, -0.05, 0.73]), np.array([0, 1, 3, 5])
    problem = "parameters: {a: 'Uniform(-5, 7)', b: 'Uniform(0, 50)'}\n"
    problem += "likelihood: {deaths: 'Binomial(5, logistic(a + b * dose))'}"
    *means, median = bayes.answers(
        problem, ["mean(a)", "mean(b)", "median(-a / b)"], stdin=csv_text(dose=doses, deaths=deaths)
    )
    nodes, weights = np.polynomial.legendre.leggauss(120)
    b = 25 + 25 * nodes[:, None]

    def mesh(lowest):
        a = lowest + (7 - lowest) * (nodes + 1) / 2 + 0 * b
        chances = stats.binom.pmf(deaths, 5, special.expit(a[..., None] + b[..., None] * doses)).prod(-1)
        return a, chances * (7 - lowest) * weights * weights[:, None]

    a, masses = mesh(-5)
    assert means == near([(values * masses).sum() / masses.sum() for values in (a, b)], 1e-7)
    assert mesh(-median * b)[1].sum() / masses.sum() == near(0.5, 1e-7)


@pytest.mark.parametrize("method", ["auto", "quadrature"])
def test_mass_nearer_to_an_end_than_a_float_can_tell(bayes, method):
    problem, law = "parameters: {p: 'Beta(0.1, 0.1)'}\nlikelihood: {k: 'Binomial(10, p)'}", stats.beta(0.1, 10.1)
    answers = bayes.answers(problem, ["P(p > 0.99)", "P(logit(p) > 5)"], "10", "--method", method)
    assert answers == near(law.cdf([0.01, special.expit(-5)]), 1e-5)
    for query in ("mean(logit(p))", "quantile(logit(p), 0.99)", "P(logit(p) > 50)", "sd(log(1 - p))"):
        assert untrusted(bayes.run(problem, "10", "-q", query, "--method", method), "nearer to 1")


@pytest.mark.parametrize("unit", [1e-34, 1e27])
def test_the_units_do_not_matter(bayes, unit):
    def summary(size):
        problem = f"parameters: {{m: Flat(), s: HalfNormal({3 * size})}}\nlikelihood: {{y: 'StudentT(4, m, s)'}}"
        result = bayes.result(problem, *(size * np.array([1, 5, 2, 3])))["summary"]
        return [result[name][part] / size for name in "ms" for part in ("mean", "sd", "map", "mle")]

    assert summary(unit) == near(summary(1), 1e-5)


def test_a_formula_prior_is_normalised_for_each_value_of_its_parent(bayes):
    problem = "parameters: {a: 'Gamma(5, 1)', b: {range: [0, inf], prior: exp(-a * b)}}"
    assert bayes.answers(problem, ["mean(a)", "mean(b)", "P(b > 1)"]) == near([5, 1 / 4, 1 / 32], 1e-6)


def test_an_unknown_number_of_trials(bayes):
    problem = "parameters: {N: {values: 1..500, prior: 1/N}, p: 'Beta(1, 1)'}\nlikelihood: {k: 'Binomial(N, p)'}"
    counts, n = np.array([53, 57, 66, 67, 72]), np.arange(72, 501)
    logs = np.log(special.binom(n[:, None], counts)).sum(1) + special.betaln(316, 5 * n - 314) - np.log(n)
    assert bayes.ask(problem, "mean(N)", *counts) == near(special.softmax(logs) @ n, 1e-7)


def test_what_only_a_prior_mentions_has_no_mle(bayes):
    summary = bayes.result("parameters: {c: [2, 5], p: 'Beta(c, c)'}\nlikelihood: {k: 'Binomial(10, p)'}", "3")[
        "summary"
    ]
    assert (summary["c"]["mle"], summary["p"]["mle"]) == (None, near(0.3, 1e-5))


def test_a_predictive_mean_may_be_infinite(bayes):
    """It is gamma(1 + 1 / k), which outgrows any power as k goes to 0."""
    problem = "parameters: {k: 'Gamma(2, 1)', s: 'LogNormal(2, 1)'}\nlikelihood: {t: 'Weibull(k, s)'}"
    assert bayes.ask(problem, "mean(t)", "3.1", "5.2", "8.8") == "inf"


def test_a_formula_whose_values_are_cut_off(bayes):
    problem = """\
parameters: {p: 'Beta(1, 1)', r: 'Gamma(2, 2)'}
likelihood: {k: {formula: 'p * (k == 0) + (1 - p) * pmf(Poisson(r), k)', values: 0..60}}"""
    assert bayes.answers(problem, ["mean(k)", "P(k == 0)"], "3") == near([2 / 3 * 5 / 3, 1 / 3 + 2 / 3 * 0.75**5], 1e-6)


@pytest.mark.parametrize("family", ["Cauchy", "Laplace"])
def test_many_rows_with_a_smooth_likelihood_and_with_a_kinked_one(bayes, family):
    random = np.random.default_rng(3)
    x = random.uniform(1, 2, 700).round(5)
    y = (x + random.standard_t(3, 700)).round(5)
    slopes = np.linspace(0.4, 1.6, 12_001)
    law = getattr(stats, family.lower())
    logs = sum(law.logpdf(one, slopes * at) for at, one in zip(x, y, strict=True)) + stats.norm.logpdf(slopes)
    weights = np.exp(logs - logs.max())
    mean = np.average(slopes, weights=weights)
    sd = np.average((slopes - mean) ** 2, weights=weights) ** 0.5
    problem = f"parameters: {{b: 'Normal(0, 1)'}}\nlikelihood: {{y: '{family}(b * x, 1)'}}"
    data = ("--data", bayes.write(csv_text(x=x, y=y), "rows.csv"))
    edge = slopes[slopes.searchsorted(mean + 7 * sd)] + 5e-5
    answers = bayes.answers(problem, ["mean(b)", "sd(b)", "log_evidence", f"P(b > {edge})"], *data)
    assert answers[:3] == pytest.approx([mean, sd, logs.max() + np.log(weights.sum() * 1e-4)], abs=2e-6)
    assert answers[3] == pytest.approx(weights[slopes > edge].sum() / weights.sum(), rel=1e-3, abs=0)
    draws = bayes("sample", "problem.yaml", "-n", 2000, *data).numbers[:, 0]
    assert stats.kstest(draws, lambda at: np.interp(at, slopes, weights.cumsum() / weights.sum())).pvalue > 1e-3
