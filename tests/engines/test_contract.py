"""What holds whatever the engine. Each case is one model, solved by every method that applies to it."""

import csv
import io
import math
from typing import NamedTuple

import numpy as np
import pytest
from scipy import special, stats

from tests.support import csv_text, near

RANDOM = np.random.default_rng(5)
X = np.round(RANDOM.uniform(0.5, 2, 9), 3)


class Model(NamedTuple):
    """Its unknown `u` has a grid fine enough to stand for the truth, which is worked out on it by SciPy."""

    methods: tuple[str, ...]
    prior: str
    law: str
    y: np.ndarray
    grid: tuple[float, float, int]
    prior_density: object
    scipy_law: object

    def text(self, method):
        values = "values: 'linspace({}, {}, {})', ".format(*self.grid) * (method == "enumeration")
        return f"parameters: {{u: {{{values}prior: '{self.prior}'}}}}\nlikelihood: {{y: '{self.law}'}}"

    @property
    def points(self):
        return np.linspace(*self.grid)

    @property
    def logs(self):
        """[row, point]"""
        law = self.scipy_law(self.points, X[:, None])
        return (getattr(law, "logpmf", None) or law.logpdf)(self.y[:, None])

    def log_evidence(self, rows=slice(None)):
        prior = self.prior_density(self.points)
        return special.logsumexp(self.logs[rows].sum(0), b=prior / prior.sum())

    @property
    def posterior(self):
        return special.softmax(np.log(self.prior_density(self.points)) + self.logs.sum(0))


MODELS = {
    "chance": Model(
        ("enumeration", "closed form", "quadrature"),
        "Beta(4, 5)",
        "Binomial(3 if x > 0 else 0, u)",
        RANDOM.binomial(3, 0.4, 9),
        (0.0005, 0.9995, 1000),
        stats.beta(4, 5).pdf,
        lambda u, x: stats.binom(3, u),
    ),
    "rate": Model(
        ("enumeration", "closed form", "quadrature"),
        "Gamma(5, 2)",
        "Poisson(u * x)",
        RANDOM.poisson(2 * X),
        (0.005, 19.995, 2000),
        stats.gamma(5, scale=0.5).pdf,
        lambda u, x: stats.poisson(u * x),
    ),
    "slope": Model(
        ("enumeration", "linear regression", "quadrature"),
        "Normal(1, 2)",
        "Normal(u * x, 1.5)",
        np.round(RANDOM.normal(X, 1.5), 2),
        (-15, 17, 3201),
        stats.norm(1, 2).pdf,
        lambda u, x: stats.norm(u * x, 1.5),
    ),
    "dose": Model(
        ("enumeration", "quadrature"),
        "Normal(0, 2)",
        "Binomial(4, logistic(u * x))",
        RANDOM.binomial(4, 0.7, 9),
        (-15, 15, 3001),
        stats.norm(0, 2).pdf,
        lambda u, x: stats.binom(4, special.expit(u * x)),
    ),
}


class Case(NamedTuple):
    model: Model
    method: str
    bayes: object

    def __call__(self, command, *arguments, stdin=None):
        return self.bayes(command, "problem.yaml", *arguments, "--method", self.method, stdin=stdin)

    def result(self, *arguments, stdin=None):
        return self("run", *arguments, "--format", "json", stdin=stdin).json

    def rows(self, which=slice(None)):
        return csv_text(x=X[which], y=self.model.y[which])

    def mean(self, values):
        return self.model.posterior @ values


@pytest.fixture(params=[(name, method) for name, model in MODELS.items() for method in model.methods], ids="-".join)
def case(request, bayes):
    name, method = request.param
    case = Case(MODELS[name], method, bayes)
    bayes.write(case.model.text(method))
    bayes.write(case.rows(), "all.csv")
    return case


def table(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def assert_is_whole(case, result):
    assert result["log_evidence"] == near(case.model.log_evidence(), 1e-7)
    assert result["summary"]["u"]["mean"] == near(case.mean(case.model.points), 1e-7)


def test_queries(case):
    u, law = case.model.points, case.model.scipy_law(case.model.points, 1.5)
    expected = {
        "sd(u)": math.sqrt(case.mean(u**2) - case.mean(u) ** 2),
        "mean(sin(u))": case.mean(np.sin(u)),
        "mean(y, x=1.5)": case.mean(law.mean()),
        "P(y <= 1, x=1.5)": case.mean(law.cdf(1)),
        "mean(u | next y <= 1, x=1.5)": case.mean(u * law.cdf(1)) / case.mean(law.cdf(1)),
    }
    result = case.result("--data", "all.csv", *(word for query in expected for word in ("-q", query)))
    assert result["method"] == case.method
    assert result["queries"] == near(expected, 1e-7)
    assert_is_whole(case, result)
    peaks = {"map": case.model.posterior, "mode": case.model.posterior, "mle": case.model.logs.sum(0)}
    for name, heights in peaks.items():
        assert result["summary"]["u"][name] == pytest.approx(u[heights.argmax()], abs=u[1] - u[0])
    median = u[case.model.posterior.cumsum().searchsorted(0.5)]
    assert result["summary"]["u"]["median"] == pytest.approx(median, abs=u[1] - u[0])


def test_every_step_of_a_stream(case):
    steps = case("run", "--format", "jsonl", stdin=case.rows()).lines
    assert [step["log_evidence"] for step in steps] == near(
        [case.model.log_evidence(slice(n)) for n in range(1, 10)], 1e-7
    )
    assert_is_whole(case, steps[-1])
    assert float(table(case("run", "--format", "csv", stdin=case.rows()))[-1]["mean(u)"]) == near(
        steps[-1]["summary"]["u"]["mean"]
    )
    assert f"method: {case.method}" in case("run", "--steps", stdin=case.rows(slice(None, None, -1))).out


@pytest.mark.parametrize("kept_rows", [2000, 2])
def test_states_resume_and_merge(case, monkeypatch, kept_rows):
    monkeypatch.setattr("bayescli.model.limits.KEPT_ROWS", kept_rows)
    for state, rows in (("a", slice(4)), ("a", slice(4, 5)), ("b", slice(5, None))):
        case.result("--state", state, stdin=case.rows(rows))
    assert case.bayes("merge", "a", "b", "-o", "c").status == 0
    assert_is_whole(case, case.result("--state", "c"))


def test_groups(case):
    groups = case.result("--by", "g", stdin=csv_text(g=list("ababababa"), x=X, y=case.model.y))["groups"]
    expected = [case.model.log_evidence(slice(first, None, 2)) for first in (0, 1)]
    assert [groups[name]["log_evidence"] for name in "ab"] == near(expected, 1e-7)


def test_draws(case):
    arguments = ("sample", "--data", "all.csv", "-n", "20000", "--at", "x=1.5")
    u, y = np.array([[row["u"], row["y"]] for row in table(case(*arguments))], float).T
    points = case.model.points
    for draws, values in ((u, points), (u**2, points**2), (u * y, points * case.model.scipy_law(points, 1.5).mean())):
        assert draws.mean() == pytest.approx(case.mean(values), abs=4 * stats.sem(draws))
    assert case(*arguments) == case(*arguments)


def test_trees(case):
    if case.model.law.startswith("Binomial"):
        arguments = ("tree", "--data", "all.csv", "--after", "--at", "x=1.5", "--depth", "2")
        first = case(*arguments, "--format", "json").json["children"][0]
        none = case.model.scipy_law(case.model.points, 1.5).pmf(0)
        ours = [first["probability"], first["summary"]["u"]["mean"]]
        assert ours == near([case.mean(none), case.mean(none * case.model.points) / case.mean(none)], 1e-7)
        assert case(*arguments).status == 0
    else:
        assert case("tree", "--at", "x=1.5").refuses("outcomes")


def test_predictions(case):
    new = case.bayes.write("id,x\nfirst,0.5\nsecond,3\n", "new.csv")
    rows = table(case("predict", new, "--data", "all.csv", "--keep", "id", "--level", "80%"))
    assert [row["id"] for row in rows] == ["first", "second"]
    for row, x in zip(rows, (0.5, 3), strict=True):
        law = case.model.scipy_law(case.model.points, x)
        mean = case.mean(law.mean())
        sd = math.sqrt(case.mean(law.var() + (law.mean() - mean) ** 2))
        assert [float(row["mean"]), float(row["sd"])] == near([mean, sd], 1e-6)
        for end, level in ((float(row["low"]), 0.1), (float(row["high"]), 0.9)):
            assert case.mean(law.cdf(end - 1e-5)) < level <= case.mean(law.cdf(end + 1e-5))


def test_waic_and_loo(case):
    logs, weights = case.model.logs, case.model.posterior
    waic = np.log(np.exp(logs) @ weights) - np.square(logs - (logs @ weights)[:, None]) @ weights
    loo = [case.model.log_evidence() - case.model.log_evidence(np.arange(9) != row) for row in range(9)]
    queries = case.result("--data", "all.csv", "-q", "waic", "-q", "loo")["queries"]
    assert queries == near({"waic": waic.sum(), "loo": sum(loo)}, 1e-6)
