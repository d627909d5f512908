"""bayes compare, waic and loo."""

import csv
import io
import math

import numpy as np
import pytest
from scipy import special, stats

from tests.support import COOKIE, csv_text, near

FAIR = "likelihood: {toss: {heads: 1/2, tails: 1/2}}\nparameters: {unused: [0]}\n"
BIASED = "parameters: {p: 'Beta(1, 1)'}\nlikelihood: {toss: {heads: p, tails: rest}}\n"
TOSSES = "observations: {heads: 8, tails: 2}"
FLAT = "parameters: {a: Flat(), b: Flat(), s: {range: [0, inf], prior: 1/s}}\nlikelihood: {y: 'Normal(a + b * x, s)'}\n"
X = np.array([0, 1, 2, 3, 4, 5, 6, 20.0])
Y = np.round(2 + X / 2 + np.sin(5 * X), 3)


def compare(bayes, *problems, arguments=("--format", "json")):
    return bayes("compare", *(bayes.write(text, f"{at}.yaml") for at, text in enumerate(problems)), *arguments)


def test_evidence_factors_and_probabilities(bayes):
    fair, biased = compare(bayes, FAIR + TOSSES, BIASED + TOSSES).json["models"]
    factor = 0.5**10 / special.beta(9, 3)
    assert [fair["log_evidence"], fair["bayes_factor"], biased["bayes_factor"]] == near([math.log(0.5**10), factor, 1])
    assert [fair["probability"], biased["probability"]] == near([factor / (1 + factor), 1 / (1 + factor)])
    pointwise = np.log([8 / 11] * 8 + [2 / 11] * 2)
    assert [biased["loo"], biased["loo_se"]] == near([pointwise.sum(), 10 * stats.sem(pointwise)], 1e-7)
    rows = csv.DictReader(
        io.StringIO(compare(bayes, FAIR + TOSSES, BIASED + TOSSES, arguments=["--format", "csv"]).out)
    )
    assert [float(row["bayes_factor"]) for row in rows] == near([factor, 1])
    assert f"{factor:.4f}" in compare(bayes, FAIR + TOSSES, BIASED + TOSSES, arguments=()).out


def test_an_improper_prior_leaves_only_the_scores(bayes):
    """One row is far from the rest, which importance sampling would get wrong."""
    loo = 0
    for row in range(len(X)):
        design, y, at = np.delete(np.column_stack([X**0, X]), row, 0), np.delete(Y, row), np.array([1, X[row]])
        weights, (squares,) = np.linalg.lstsq(design, y)[:2]
        scale = math.sqrt(squares / 5 * (1 + at @ np.linalg.solve(design.T @ design, at)))
        loo += stats.t(5, at @ weights, scale).logpdf(Y[row])
    data = ("--data", bayes.write(csv_text(x=X, y=Y), "line.csv"))
    proper = FLAT.replace("Flat()", "'Normal(0, 5)'").replace("{range: [0, inf], prior: 1/s}", "HalfNormal(2)")
    first, second = compare(bayes, FLAT, proper, arguments=[*data, "--format", "json"]).json["models"]
    assert first["loo"] == near(loo, 1e-6)
    assert [first["log_evidence"], first["probability"], second["probability"], second["bayes_factor"]] == [None] * 4
    outcome = compare(bayes, FLAT, proper, arguments=data)
    assert "improper" in outcome.err
    assert "evidence" not in outcome.out


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (BIASED + "observations: {heads: 7, tails: 3}", "differ"),
        (BIASED + "observations: {heads: 8, tails: 3}", "11 observations"),
        (BIASED.replace("toss", "spin") + TOSSES, "observed quantities"),
    ],
)
def test_other_observations_are_refused(bayes, other, words):
    assert compare(bayes, BIASED + TOSSES, other).refuses("1.yaml", words)


def test_other_quantities_are_refused(bayes):
    normal = "parameters: {m: 'Gamma(2, 1)'}\nobservations: [{y: 2}, {y: 3}]\nlikelihood: {y: 'Normal(m, 1)'}\n"
    assert compare(bayes, normal, normal.replace("Normal(m, 1)", "Poisson(m)")).refuses("a probability", "a density")
    assert compare(bayes, normal, normal.replace("{y: 'N", "{z: 'N") + "define: {z: log(y)}").refuses("LogNormal")
    assert compare(bayes, normal, normal.replace("Normal(m", "LogNormal(m")).status == 0
    assert compare(bayes, normal, normal.replace("Normal(m, 1)", "pmf(Poisson(m), y)")).refuses("a probability")
    assert compare(bayes, normal).refuses("two")


def test_scores_of_a_table(bayes):
    """Without the one chocolate, or one of the two vanillas."""
    loo = math.log(17 / 52) * 1 + 2 * math.log(17 / 28)
    assert bayes.ask(COOKIE, "loo", "vanilla*2", "chocolate") == near(loo)


def test_a_row_that_alone_rules_values_out(bayes):
    problem = "parameters: {sides: [4, 6, 8]}\nlikelihood: {roll: 'DiscreteUniform(1, sides)'}"
    both = 1 / 36 + 1 / 64
    assert bayes.ask(problem, "loo", "2", "5") == near(math.log(both / (1 / 6 + 1 / 8)) + math.log(both / (13 / 24)))


def test_scores_need_the_rows(bayes, monkeypatch):
    monkeypatch.setattr("bayescli.model.limits.KEPT_ROWS", 3)
    whole = bayes.answers(FLAT, ["waic"], "--data", bayes.write(csv_text(x=X, y=Y), "line.csv"))
    assert bayes.answers(FLAT, ["waic"], stdin=csv_text(x=X, y=Y)) == near(whole)
    bayes.run(FLAT, "--data", "line.csv", "--state", "s.json")
    assert bayes.run(FLAT, "--state", "s.json", "-q", "waic").refuses("only sums")


def slopes_loo(x, y):
    """Each row's, for a slope of 0, 1 or 2."""
    logs = stats.norm.logpdf(y, np.arange(3)[:, None] * x)
    return special.logsumexp(logs.sum(1)) - special.logsumexp(logs.sum(1)[:, None] - logs, 0)


@pytest.mark.parametrize(
    ("y", "other", "is_paired"),
    [([0.5, 2.5, 1.0, 4.0, 3.5], "z", True), ([1, 1, 3, 3, 3], "x * z / 2", True), ([1, 1, 3, 3, 3], "z", False)],
)
def test_the_difference_in_loo_is_from_paired_rows(bayes, y, other, is_paired):
    x, z = np.array([0, 1, 1, 2, 1.5]), np.array([2, 0, 1, 0.5, 1])
    problems = [f"parameters: {{b: 0..2}}\nlikelihood: {{y: 'Normal(b * {one}, 1)'}}\n" for one in ("x", other)]
    data = ("--data", bayes.write(csv_text(x=x, y=np.array(y), z=z), "rows.csv"))
    best, worse = compare(bayes, *problems, arguments=[*data, "--format", "json"]).json["models"]
    gaps = slopes_loo(z if other == "z" else x * z / 2, y) - slopes_loo(x, y)
    assert [best["loo_difference"], best["loo_difference_se"]] == [0, 0]
    assert worse["loo_difference"] == near(gaps.sum())
    assert worse["loo_difference_se"] == (near(5 * stats.sem(gaps)) if is_paired else None)
    assert ("cannot be paired" in compare(bayes, *problems, arguments=data).out) != is_paired


def test_the_difference_in_loo_of_named_outcomes(bayes):
    fair, _ = compare(bayes, FAIR + TOSSES, BIASED + TOSSES).json["models"]
    gaps = math.log(1 / 2) - np.log([8 / 11] * 8 + [2 / 11] * 2)
    assert [fair["loo_difference"], fair["loo_difference_se"]] == near([gaps.sum(), 10 * stats.sem(gaps)], 1e-6)


def test_too_many_refits_are_refused_before_the_first(bayes, monkeypatch):
    monkeypatch.setattr("bayescli.model.limits.REFITS", 1)
    monkeypatch.delattr("bayescli.answers.scores._Scorer._refitted")
    problem = "parameters: {a: 0..3, b: 6..9}\nlikelihood: {y: 'Uniform(a, b)'}\nobservations: [1.5, 4, 7.5]"
    assert "limit of 1 observations" in bayes.run(problem, "-q", "loo").err


def test_with_data_a_problem_file_may_have_any_name(bayes):
    problems = bayes.write(FAIR, "fair"), bayes.write(BIASED, "biased.json")
    files = bayes.write("heads\n", "one.txt"), bayes.write("heads\ntails\n", "two.txt")
    models = bayes("compare", *problems, "--data", *files, "--format", "json").json["models"]
    assert [one["log_evidence"] for one in models] == near([math.log(1 / 8), math.log(1 / 12)], 1e-6)
