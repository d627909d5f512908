"""bayes predict."""

import csv
import io
import math
import os

import numpy as np
import pytest
from scipy import stats

from tests.support import csv_text, near, read_until, send, start

X, Y = np.arange(6.0), np.array([1.1, 2.9, 5.3, 6.8, 9.4, 10.7])
LINE = f"""\
parameters: {{a: Flat(), b: Flat(), s: {{range: [0, inf], prior: 1/s}}}}
likelihood: {{y: 'Normal(a + b * x, s)'}}
observations: [{", ".join(f"{{x: {x}, y: {y}}}" for x, y in zip(X, Y, strict=True))}]
"""
ARMS = """\
parameters: {p: {prior: 'Beta(1, 1)', for: arm}}
likelihood: {click: {yes: 'p[arm]', no: rest}}
observations: [{arm: A, click: yes}, {arm: A, click: yes}, {arm: B, click: no}]
"""


def predict(bayes, problem, rows, *arguments):
    return bayes("predict", bayes.write(problem), bayes.write(rows, "new.csv"), *arguments)


def table(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.reader(io.StringIO(outcome.out)))


def textbook(x):
    """The prediction interval of least squares."""
    fit = stats.linregress(X, Y)
    spread = np.square(X - X.mean()).sum()
    scale = fit.stderr * math.sqrt(spread * (1 + 1 / 6) + (x - X.mean()) ** 2)
    law = stats.t(4, fit.intercept + fit.slope * x, scale)
    return near([law.mean(), law.std(), *law.interval(0.9)], 1e-6)


def test_weights_and_noise_both_count(bayes):
    header, *rows = table(predict(bayes, LINE, "x\n2.5\n100\n"))
    assert header == ["mean", "sd", "low", "high"]
    assert [list(map(float, row)) for row in rows] == [textbook(2.5), textbook(100)]


def test_three_unknowns_by_quadrature(bayes):
    outcome = predict(bayes, LINE, "x\n2.5\n", "--method", "quadrature")
    mean, _, *ends = map(float, table(outcome)[1])
    assert [mean, *ends] == pytest.approx(np.delete(textbook(2.5).expected, 1), abs=5e-5)
    assert outcome.err == ""


def test_many_rows_keep_their_order(bayes, small_blocks):
    x = np.random.default_rng(0).permutation(300) / 7
    _, *rows = table(predict(bayes, LINE, csv_text(x=x, y=x * 0), "--keep", "x"))
    assert [list(map(float, row[1:])) for row in rows] == list(map(textbook, x))
    assert [row[0] for row in rows] == list(map(str, x))


def test_kept_columns_stay_text(bayes):
    outcome = predict(bayes, LINE, 'Name;X\n"a,""b""";1,5\n=1+1;\n007;2\n', "--keep", "name")
    assert [row[0] for row in table(outcome)] == ["name", 'a,"b"', "'=1+1", "007"]
    assert list(map(float, table(outcome)[1][1:])) == textbook(1.5)
    assert table(outcome)[2][1:] == [""] * 4
    assert "1 prediction left blank" in outcome.err


def test_groups_seen_and_unseen(bayes):
    _, *rows = table(predict(bayes, ARMS, "arm\nb\nA\nC\n"))
    assert [float(row[0]) for row in rows] == near([1 / 3, 3 / 4, 1 / 2], 1e-6)


def test_a_file_appears_only_when_it_is_whole(bayes):
    assert predict(bayes, LINE, "x\n1\n", "-o", "out.csv").out == ""
    before = (bayes.folder / "out.csv").read_text()
    assert predict(bayes, LINE, "x\n1\ntwo\n", "-o", "out.csv").refuses("new.csv:3", "two")
    assert (bayes.folder / "out.csv").read_text() == before
    assert sorted(os.listdir()) == ["new.csv", "out.csv", "problem.yaml"]
    assert predict(bayes, LINE, "x\n1\n", "-o", "new.csv").refuses("overwrite")


@pytest.mark.parametrize(
    ("problem", "rows", "arguments", "words"),
    [
        (LINE, "z\n1\n", [], ['"x"']),
        (LINE, "x\n1\n", ["--keep", "id"], ['"id"']),
        (LINE, "x\n1\n", ["--level", "90"], ["between 0 and 1"]),
    ],
)
def test_bad_input(bayes, problem, rows, arguments, words):
    assert predict(bayes, problem, rows, *arguments).refuses(*words)


def test_a_pipe_is_answered_as_it_goes(bayes):
    with start("predict", bayes.write(LINE), "-", "--keep", "id") as process:
        send(process, "id,x\nfirst,1\n")
        assert "mean" in read_until(process.stdout, "first,")
        process.communicate()


@pytest.mark.parametrize(
    "law", ["Normal(a + b * x, s)", "Bernoulli(logistic(a + b * x))", "Poisson(exp(a + b * x / 9))"]
)
def test_a_long_table_gets_what_its_rows_would_get_alone(bayes, monkeypatch, law):
    """It is worked out from fewer points."""
    monkeypatch.setattr("bayescli.answers.forecast._WORTH_REDUCING", 0)
    problem = f"parameters: {{a: 'Normal(0, 1)', b: 'Normal(0, 1)', s: HalfNormal(1)}}\nlikelihood: {{y: '{law}'}}"
    data, x = (
        ("--data", bayes.write(csv_text(x=np.arange(30) / 10, y=np.arange(30) % 2), "old.csv")),
        np.arange(60) / 12,
    )
    together = np.array(table(predict(bayes, problem, csv_text(x=x), *data))[1:], float)
    alone = np.array(table(predict(bayes, problem, csv_text(x=x[3::11]), *data))[1:], float)
    assert together[3::11] == pytest.approx(alone, abs=1e-5)


def test_moments_that_do_not_exist_are_no_numbers(bayes):
    mean, sd, low, high = table(predict(bayes, LINE.replace("'Normal(a", "'LogNormal(a"), "x\n1\n"))[1]
    assert {mean, sd} <= {"inf", ""}
    assert 0 < float(low) < float(high)


def test_noise_that_is_narrow_beside_the_doubt(bayes):
    outcome = predict(bayes, "parameters: {r: 'Gamma(2, 0.001)'}\nlikelihood: {k: Poisson(r * x)}", "x\n1\n0.001\n")
    ends = [list(map(float, row[2:])) for row in table(outcome)[1:]]
    assert ends == [list(stats.nbinom(2, 1 / (1 + 1000 * x)).interval(0.9)) for x in (1, 0.001)]
    outcome = predict(bayes, "parameters: {m: 'Normal(0, 100)'}\nlikelihood: {y: 'Laplace(m * x, 0.001)'}", "x\n1\n")
    assert list(map(float, table(outcome)[1])) == near([0, 100, *stats.norm(0, 100).interval(0.9)], 1e-6)
    assert outcome.err == ""


def test_a_late_number_cannot_contradict_how_the_first_were_read(bayes, small_blocks):
    assert predict(bayes, LINE, "x\n1.234\n" + "5\n" * 200 + "2.500,5\n").refuses(
        "new.csv:203", "decimals or thousands"
    )


def test_rows_that_a_stray_quote_swallows_are_named(bayes):
    assert "stray quote" in predict(bayes, LINE, 'x,note\n1,"big\n2,a\n3,12"\n').err


def test_a_row_at_which_a_law_of_continuous_unknowns_is_invalid(bayes):
    problem = "parameters: {p: 'Beta(1, 1)'}\nlikelihood: {y: 'Binomial(n, p)'}"
    assert bayes("predict", bayes.write(problem), bayes.write("n\n2.5\n", "new.csv")).refuses("must be a whole number")
