"""bayes predict, for problems with hypotheses."""

import math
import os

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, log_loss

from tests.support import ALERTS, COIN, COOKIE, csv_text, labelled, near, six_digits

AB = "hypotheses: {a: 1, b: 2}\n"
FAMILIES = AB + "likelihood:\n  x: {a: 'Normal(0, 1)', b: 'Normal(1, 2)'}\n  k: {a: Poisson(1), b: Poisson(3)}\n"
COVARIATE = AB + "define: {z: log(y)}\nlikelihood:\n  z: {a: 'Normal(x, 1)', b: 'Normal(2 * x, 1)'}\n"
GRID = AB + "parameters: {m: [1, 2, 5]}\nlikelihood:\n  x: {a: 'Normal(0, m)', b: 'Normal(m, 1)'}\n  k: Poisson(m)\n"
CONTINUOUS = AB + "parameters: {p: 'Beta(2, 1)'}\nlikelihood:\n  hit: {a: 1/2, b: p}\n"
URN = COOKIE + "without_replacement: yes\nobservations: [chocolate*8]\n"
CERTAIN = AB + "likelihood:\n  x: {a: {p: 1}, b: {p: 1/2, q: 1/2, r: 0}}\n  hit: {a: 1/2, b: 1/4}\n"


def posterior(bayes, path, header, row, *arguments):
    fields = ",".join(f"{name}={cell}" for name, cell in zip(header.split(","), row.split(","), strict=True))
    return list(bayes("run", path, fields, "--format", "json", *arguments).json["posterior"]["hypothesis"].values())


@pytest.mark.parametrize(
    ("problem", "lines", "arguments"),
    [
        (COOKIE, "outcome vanilla Chocolate NA vanilla", []),
        (COOKIE, "outcome,times vanilla,3 chocolate,0 chocolate,700 vanilla,1", []),
        (COOKIE + "observations: [vanilla*5]", "outcome vanilla chocolate", []),
        (COOKIE + "observations: [vanilla*5]", "outcome vanilla chocolate", ["--append"]),
        (COOKIE, "outcome vanilla chocolate", ["--data", "earlier.txt"]),
        (ALERTS, "latency,errors yes,no 0,1 NA,true no,NA", []),
        (ALERTS + "weights: {errors: 0.3}", "latency,errors,times yes,no,2 0,1,1", []),
        (CERTAIN, "x,hit p,yes q,no", []),
        (FAMILIES, "x,k 0.5,2 -30,0 NA,7 1/3,NA 0.5,2", []),
        (FAMILIES, "x,k,times >1,2,1 <=0,>=3,2 1..2,0..1,1 4,<2,3 >2,1,1", []),
        (COVARIATE, "x,y 1,2 3,0.5 NA,2 2,NA -1,7", []),
        (GRID, "x,k 0.5,2 4,NA NA,3 >1,0", []),
        (GRID + "observations: [{k: 6}]", "x,times 0.5,2 4,1", ["--append"]),
        (CONTINUOUS, "hit,times yes,1 no,1 yes,5 yes,0 NA,1", []),
        (CONTINUOUS + "observations: [hit*3]", "hit yes no", ["--append"]),
        (URN, "outcome,times vanilla,1 chocolate,2 chocolate,3 vanilla,20", ["--append"]),
        (URN, "outcome,times chocolate,10 chocolate,11 vanilla,2", []),
    ],
)
def test_each_row_gets_what_run_would_give(bayes, problem, lines, arguments):
    bayes.write("chocolate\n" * 2, "earlier.txt")
    header, *rows = lines.split()
    found = bayes.predict(lines.replace(" ", "\n"), *arguments, problem=problem).numbers
    assert found == six_digits([posterior(bayes, "problem.yaml", header, row, *arguments) for row in rows])


@pytest.mark.parametrize("arguments", [[], ["--plain"]])
def test_each_row_of_a_learnt_problem_gets_what_run_would_give(bayes, arguments):
    bayes.learn(csv_text(**labelled(400)), *arguments)
    new = {name: column for name, column in labelled(4, 1).items() if name != "label"}
    header, *rows = [*csv_text(**new).splitlines(), "pink,STREET 3,NA,-99,NA", "NA,elsewhere,>1,1e3,1999-12-31"]
    found = bayes.predict("\n".join([header, *rows])).numbers
    assert found == six_digits([posterior(bayes, "model.yaml", header, row) for row in rows])


def test_a_classifier_shows_its_update_a_feature_at_a_time(bayes):
    out = bayes.run(ALERTS + "target: cause\nweights: {errors: 0.5}", "errors=yes,latency=yes").out
    first, second = ([float(word) for word in line.split()[1:5]] for line in out.splitlines() if line[:5] == "  db ")
    products = np.array([9, 6, 4]) / 19 * np.sqrt([0.7, 0.2, 0.01])
    assert first == pytest.approx([0.1, 0.9, 0.09, 9 / 19], abs=5e-5)
    assert second == pytest.approx([9 / 19, math.sqrt(0.7), products[0], products[0] / products.sum()], abs=5e-5)
    assert "with weight 0.5" in out


def test_the_target_column_changes_no_prediction(bayes):
    bayes.learn(csv_text(**labelled(300)))
    new = labelled(50, 1)
    expected = bayes.predict(csv_text(**{name: one for name, one in new.items() if name != "label"})).table
    for labels in (new["label"], new["label"][::-1], ["dog", "", "ant", "7", "NA"] * 10):
        for arguments in ([], ["--score", "-o", "-"]):
            assert bayes.predict(csv_text(**new | {"label": labels}), *arguments).table == expected


def test_the_score_by_hand(bayes):
    rows = "outcome,bowl\n" + "vanilla,Bowl 1\n" * 3 + "vanilla,bowl 2\n" * 2 + "chocolate,Bowl 2\n" * 4
    rows += "chocolate,Bowl 1\nvanilla,\nvanilla,Bowl 3\n"
    problem = COOKIE + "priors: [2, 1]"  # so vanilla gives 3/4, and chocolate a tie, which goes to the first
    outcome = bayes.predict(rows, "--score", "--target", "bowl", "--format", "json", problem=problem)
    assert outcome.json == {
        "rows": 10,
        "log_loss": near(-math.log((3 / 4) ** 3 * (1 / 4) ** 2 / 2**5) / 10),
        "accuracy": 0.4,
        "prior_log_loss": near(-math.log((2 / 3) ** 4 / 3**6) / 10),
        "prior_accuracy": 0.4,
        "confusions": [{"truth": "Bowl 2", "guess": "Bowl 1", "rows": 6}],
        "calibration": [
            near({"low": 0.5, "high": 0.6, "rows": 5, "claimed": 0.5, "right": 0.2}),
            near({"low": 0.7, "high": 0.8, "rows": 5, "claimed": 0.75, "right": 0.6}),
        ],
        "calibration_error": near(0.225),
        "warnings": [
            "the score leaves out 1 row whose class is blank or NA",
            'the score leaves out 1 row whose class is not a hypothesis: "Bowl 3"',
        ],
    }


def test_the_score_is_scikit_learns(bayes, request):
    bayes.learn(csv_text(**labelled(300)), "--feature", "size,colour")
    new = labelled(200, 1)
    request.getfixturevalue("small_blocks")
    score = bayes.predict(csv_text(**new), "--score", "--format", "json", "-o", "out.csv").json
    chances = np.loadtxt("out.csv", delimiter=",", skiprows=1)
    assert score["log_loss"] == near(log_loss(new["label"], chances / chances.sum(1, keepdims=True)), 1e-5)
    guesses = np.array(["ant", "bee", "cat"])[chances.argmax(1)]
    assert score["accuracy"] == accuracy_score(new["label"], guesses)
    counts = [sum((new["label"] == one["truth"]) & (guesses == one["guess"])) for one in score["confusions"]]
    assert [one["rows"] for one in score["confusions"]] == sorted(counts, reverse=True)
    assert len(counts) == 5


def test_a_true_class_that_was_ruled_out_costs_everything(bayes):
    rows = "x,hypothesis\nq,a\np,a\n"
    assert bayes.predict(rows, "--score", "--format", "json", problem=CERTAIN).json["log_loss"] == "inf"
    assert "inf" in bayes.predict(rows, "--score", problem=CERTAIN).out


def test_skipping_keeps_a_row_for_each(bayes):
    outcome = bayes.predict("x,hit\nr,yes\np,maybe\np,yes,extra\nq,no\n", "--skip-invalid", problem=CERTAIN)
    assert outcome.table[1:] == [["", ""], ["0.5", "0.5"], ["", ""], ["0", "1"]]
    assert "1 row impossible" in outcome.err


@pytest.mark.parametrize(
    ("problem", "rows", "arguments", "words"),
    [
        (CERTAIN, "x\np\nr\n", [], ["new.csv:3", "impossible"]),
        (COOKIE, "outcome\nvanilla\nvanila\n", [], ["new.csv:3", "vanila"]),
        (FAMILIES, "x,k\n1,1\nten,1\n", [], ["new.csv:3", "ten"]),
        (FAMILIES, "x,k\n1,1\n", ["--keep", "id"], ['"id"', "--keep"]),
        (FAMILIES, "x,k\n1,1\n", ["--score"], ['"hypothesis"', "--score"]),
        (FAMILIES, "x,hypothesis\n1,c\n", ["--score"], ["no row to score"]),
        (FAMILIES, "x,k\n1,1\n", ["--score", "--target", "k"], ['"k"', "holds the answer"]),
        (COVARIATE, "x,y\n1,1\n", ["--score", "--target", "X"], ['"X"', "holds the answer"]),
        (COVARIATE + "target: y", "x,y\n1,1\n", [], ['"y"', "holds the answer"]),
        (FAMILIES, "x,k\n1,1\n", ["--target", "k"], ["--score"]),
        (FAMILIES, "x,k\n1,1\n", ["--level", "0.5"], ["--level"]),
        (FAMILIES, "x,k\n1,1\n", ["--top", "0"], ["--top"]),
        (FAMILIES, "x,k\n1,1\n", ["-o", "out.xlsx"], [".xlsx"]),
        (FAMILIES, "x,k\n1,1\n", ["-o", "problem.yaml"], ["overwrite"]),
        (COIN, "toss\nheads\n", ["--top", "1"], ["hypotheses"]),
    ],
)
def test_bad_input_leaves_the_old_output_whole(bayes, problem, rows, arguments, words):
    bayes.write("as it was", "out.csv")
    assert bayes.predict(rows, "-o", "out.csv", *arguments, problem=problem).refuses(*words)
    assert (bayes.folder / "out.csv").read_text() == "as it was"
    assert sorted(os.listdir()) == ["new.csv", "out.csv", "problem.yaml"]


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet"])
def test_a_late_fault_leaves_the_old_output_whole(bayes, small_blocks, name):
    bayes.write("as it was", name)
    assert bayes.predict("x,k\n" + "1,1\n" * 300 + "ten,1\n", "-o", name, problem=FAMILIES).refuses("new.csv:302")
    assert (bayes.folder / name).read_text() == "as it was"


def test_jobs_blocks_and_pipes_change_no_byte(bayes, request):
    bayes.learn(csv_text(**labelled(300)))
    new, options = labelled(150, 1), ("--keep", "at", "--score", "-o", "-")
    expected = bayes.predict(rows := csv_text(**new), *options, "--jobs", 1)
    assert [row[0] for row in expected.table[1:]] == new["at"]
    request.getfixturevalue("small_blocks")
    for data, jobs in (("new.csv", 1), ("new.csv", 3), ("-", 2)):
        assert bayes("predict", "model.yaml", data, *options, "--jobs", jobs, stdin=rows) == expected


def test_a_blank_count_leaves_the_priors_and_is_reported(bayes):
    outcome = bayes.predict("outcome,times\nvanilla,\nvanilla,1\n", problem=COOKIE)
    assert outcome.numbers[:, 0] == six_digits(np.array([1 / 2, 3 / 5]))
    assert "1 row whose count is blank" in outcome.err
