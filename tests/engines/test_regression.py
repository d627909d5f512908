"""Linear regression, against the normal equations in floats and in fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.support import ROOT, csv_text, near

FILIP = ROOT.parent / "shared/data/nist_filip.csv"
X = np.linspace(-1, 2, 12)
Y = 1 + 2 * X + np.sin(11 * X)
LINE = csv_text(x=X, y=Y)


def polynomial(degree, prior="Flat()", noise="{range: [0, inf], prior: 1/s}"):
    return f"""\
parameters: {{w: {{prior: '{prior}', for: 0..{degree}}}, s: {noise}}}
likelihood: {{y: 'Normal(sum(w[j] * x^j, j, 0, {degree}), s)'}}"""


def means(result, name="w"):
    return [summary["mean"] for key, summary in result["summary"].items() if key.startswith(name)]


def ridge(design, y, prior_sd, noise):
    covariance = np.linalg.inv(design.T @ design / noise**2 + np.eye(design.shape[1]) / prior_sd**2)
    return covariance @ design.T @ y / noise**2, covariance


def least_squares_in_fractions(x, y, degree):
    powers = range(degree + 1)
    rows = [
        [sum(one ** (i + j) for one in x) for j in powers] + [sum(a**i * b for a, b in zip(x, y, strict=True))]
        for i in powers
    ]
    for i in powers:
        pivot = rows[i] = [value / rows[i][i] for value in rows[i]]
        rows = [row if row is pivot else [a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
    return [float(row[-1]) for row in rows]


@pytest.mark.parametrize(
    "mean",
    ["a + b * x", "x * b + a", "(2 * a + b * x * 2) / 2", "a - b + b * (x + 1)", "line", "a + (b * x if x else 0)"],
)
def test_however_the_mean_is_written(bayes, mean):
    problem = "parameters: {a: 'Normal(0, 3)', b: 'Normal(0, 3)'}\ndefine: {line: a + b * x}\n"
    problem += f"likelihood: {{y: 'Normal({mean}, 0.7)'}}"
    design = np.column_stack([X**0, X])
    centre, covariance = ridge(design, Y, 3, 0.7)
    at = np.array([1, 5])
    queries = ["mean(a)", "sd(b)", "cov(a, b)", "mean(y, x=5)", "sd(y, x=5)", "P(a + 5 * b > 11)", "log_evidence"]
    spread = at @ covariance @ at
    evidence = stats.multivariate_normal(cov=9 * design @ design.T + 0.49 * np.eye(len(X))).logpdf(Y)
    above = stats.norm(at @ centre, math.sqrt(spread)).sf(11)
    assert bayes.result(problem, stdin=LINE)["method"] == "linear regression"
    assert bayes.answers(problem, queries, stdin=LINE) == near(
        [
            centre[0],
            math.sqrt(covariance[1, 1]),
            covariance[0, 1],
            at @ centre,
            math.sqrt(spread + 0.49),
            above,
            evidence,
        ]
    )


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(0, 5))
def test_noise_under_any_prior(bayes, seed, count, degree):
    random = np.random.default_rng(seed)
    x, y = random.uniform(-1, 1, count), random.normal(1, 2, count)
    design, noises = np.vander(x, degree + 1, increasing=True), np.geomspace(1e-3, 100, 400)
    logs = [stats.multivariate_normal(cov=4 * design @ design.T + s**2 * np.eye(count)).logpdf(y) for s in noises]
    weights = np.exp(logs) * stats.lognorm(0.6).pdf(noises) * noises * math.log(noises[1] / noises[0])
    result = bayes.result(polynomial(degree, "Normal(0, 2)", "'LogNormal(0, 0.6)'"), stdin=csv_text(x=x, y=y))
    assert result["log_evidence"] == near(math.log(weights.sum()), 1e-8)
    assert means(result) == near(np.average([ridge(design, y, 2, s)[0] for s in noises], 0, weights), 1e-6)
    assert result["summary"]["s"]["mean"] == near(np.average(noises, 0, weights), 1e-7)


def test_hundreds_of_weights(bayes):
    random = np.random.default_rng(1)
    groups, x = np.arange(1500) % 300, random.normal(size=1500)
    y = random.normal(size=300)[groups] + 2 * x + random.normal(size=1500)
    problem = "parameters: {w: {prior: 'Normal(0, 2)', for: g}, b: 'Normal(0, 2)'}\n"
    problem += "likelihood: {y: 'Normal(w[g] + b * x, 1)'}"
    summary = bayes.result(problem, stdin=csv_text(g=groups, x=x, y=y))["summary"]
    centre, _ = ridge(np.column_stack([np.eye(300)[groups], x]), y, 2, 1)
    assert [summary[name]["mean"] for name in [*(f"w[{at}]" for at in range(300)), "b"]] == near(centre)


def test_a_hierarchy_of_normals(bayes):
    problem = """\
parameters: {m: 'Normal(0, 5)', tau: HalfNormal(3), w: {prior: 'Normal(m, tau)', for: g}}
likelihood: {y: 'Normal(w[g], se)'}"""
    y, se, taus = np.array([4.0, -1, 2, 7, 0]), np.array([1.0, 2, 1, 3, 2]), np.arange(0.005, 25, 0.01)
    covariances = [25 + np.diag(tau**2 + se**2) for tau in taus]
    weights = stats.halfnorm(0, 3).pdf(taus) * [stats.multivariate_normal(cov=one).pdf(y) for one in covariances]
    each = [y - se**2 * np.linalg.solve(one, y) for one in covariances]
    result = bayes.result(problem, stdin=csv_text(g=list("abcde"), y=y, se=se))
    assert means(result) == near(np.average(each, 0, weights), 1e-7)


@pytest.mark.parametrize("count", [80, 3000])
def test_ill_conditioning(bayes, count):
    """The normal equations in floats have no right digit here."""
    x = [Fraction(-9000 + 6000 * at // count, 1000) for at in range(count)]
    y = [Fraction(round(1e4 * (math.tanh(one + 6) + math.sin(99 * one) / 100)), 10**4) for one in x]
    result = bayes.result(polynomial(10), stdin=csv_text(x=list(map(float, x)), y=list(map(float, y))))
    assert means(result) == near(least_squares_in_fractions(x, y, 10), 1e-6)


@pytest.mark.skipif(not FILIP.exists(), reason="the data set is not part of the project")
def test_nist_filip(bayes):
    y, x = zip(*(map(Fraction, line.split(",")) for line in FILIP.read_text().split()[1:]), strict=True)
    assert means(bayes.result(polynomial(10), "--data", FILIP)) == near(least_squares_in_fractions(x, y, 10), 5e-7)


def test_too_few_rows_for_flat_priors(bayes):
    outcome = bayes.run(polynomial(3), "x=1,y=2", "x=2,y=3", "x=4,y=3")
    assert outcome.status == 3
    assert "improper" in outcome.err


def test_a_large_hierarchy_with_unknown_noise(bayes):
    """The mesh has every weight integrated out by the covariance of the rows."""
    random = np.random.default_rng(4)
    groups, x = np.arange(60) % 15, random.normal(size=60)
    y = 4 + random.normal(size=15)[groups] + x + random.normal(size=60)
    problem = """\
parameters:
  m: Normal(1, 1)
  b: Normal(0, 0.3)
  tau: HalfNormal(2)
  s: HalfNormal(2)
  w: {prior: 'Normal(m, tau)', for: g}
likelihood: {y: 'Normal(w[g] + b * x, s)'}"""
    tau, s = (axis.ravel() for axis in np.meshgrid(np.arange(0.04, 7, 0.08), np.arange(0.4, 2.6, 0.04)))
    same = groups[:, None] == groups
    covariances = 1 + 0.09 * np.outer(x, x) + np.multiply.outer(tau**2, same) + np.multiply.outer(s**2, np.eye(60))
    pulls = np.linalg.solve(covariances, (y - 1)[:, None])[..., 0]
    weights = np.exp(-(pulls @ (y - 1) + np.linalg.slogdet(covariances)[1] + (tau**2 + s**2) / 4) / 2)
    with_first = 1 + np.outer(tau**2, groups == 0)
    centres = 1 + (with_first * pulls).sum(1)
    variances = 1 + tau**2 - (with_first * np.linalg.solve(covariances, with_first[..., None])[..., 0]).sum(1)
    mean = np.average(centres, 0, weights)
    sd = math.sqrt(np.average(variances + (centres - mean) ** 2, 0, weights))
    data = ("--data", bayes.write(csv_text(g=groups, x=x, y=y), "rows.csv"))
    assert bayes.answers(problem, ["mean(w[0])", "sd(w[0])", "mean(tau)", "cov(w[0], w[0] + 0 * tau)"], *data) == near(
        [mean, sd, np.average(tau, 0, weights), sd**2], 1e-5
    )
    header, *lines = bayes("sample", "problem.yaml", *data, "-n", "20000").out.splitlines()
    draws = np.loadtxt(lines, delimiter=",")[:, header.split(",").index("w[0]")]
    assert [draws.mean(), draws.std()] == pytest.approx([mean, sd], abs=0.03 * sd)


def test_members_peak_at_exactly_0_where_their_spread_does(bayes):
    problem = "parameters: {sigma: Exponential(1), u: {prior: 'Normal(0, sigma)', for: g}}\n"
    problem += "likelihood: {y: 'Normal(u[g], 1)'}\nobservations: {g: [a, b, c], y: [0.5, -0.2, 0.3]}"
    assert bayes.answers(problem, ["map(sigma)", "map(u[a])"]) == [0, 0]
