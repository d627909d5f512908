import csv
import io
import re

import pytest
from rich.cells import cell_len

from tests.support import PROBLEMS

COIN = "parameters: {p: linspace(0, 1, 101)}\nlikelihood: {toss: {heads: p, tails: rest}}\n"
GROUPS = "parameters:\n  p: {values: linspace(0, 1, 21), for: shop}\nlikelihood:\n  sale: Bernoulli(p[shop])\n"


def test_the_default_view(bayes):
    out = bayes.run(COIN, "heads", "heads", "heads").out
    # The means are sums of powers of 0..100: 0.67, then 0.7537, then 0.8040.
    assert re.findall(r"^ +\d  heads +(\S+)", out, re.MULTILINE) == ["0.6700", "0.7537", "0.8040"]
    assert re.search(r"mean \(EAP\) +mode \(MAP\) +median +sd +90% interval +MLE\n  p +0.8040 +1 .* 1\n", out)
    assert re.search(r"prior +█{60}\n(.*\n){5}  posterior +▁.*█\n +0 +1\n", out)
    assert re.search(r"next toss +chance\n  heads +0.8040", out)


def test_a_narrow_posterior_is_drawn_close_up_with_enough_digits(bayes):
    problem = "parameters: {m: linspace(999.99, 1000.01, 20001)}\nlikelihood: {x: Normal(m, 1e-4)}"
    out = bayes.run(problem, "1000.00123").out
    assert re.search(r"  m +1000.00123\d* +1000.00123 ", out)
    assert re.search(r"\n +1000.000\d+ +1000.001\d+\n", out)


@pytest.mark.parametrize("width", [40, 60, 80])
def test_every_shipped_problem_fits_the_terminal(bayes, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    for path in PROBLEMS.glob("*.yaml"):
        outcome = bayes("run", path)
        assert (outcome.status, bool(outcome.err)) == (0, path.stem == "locomotive"), path  # its cap decides its mean
        assert max(map(cell_len, outcome.out.splitlines())) <= width, outcome.out


def test_csv_shows_how_the_summary_moves(bayes):
    rows = list(
        csv.DictReader(io.StringIO(bayes.run(COIN, "heads", "tails", "--format", "csv", "-q", "interval(p, 0)").out))
    )
    assert [float(row["mean(p)"]) for row in rows] == pytest.approx([0.67, 0.5])
    assert rows[1]["interval(p, 0)"] == "[0.5, 0.5]"


def test_a_group_appears_at_the_step_that_first_names_it(bayes):
    seen = ["shop=A,sale=1", "shop=A,sale=0", "shop=B,sale=1"]
    assert [list(step["summary"]) for step in bayes.run(GROUPS, *seen, "--format", "jsonl").lines] == [
        ["p[A]"],
        ["p[A]"],
        ["p[A]", "p[B]"],
    ]
    rows = csv.DictReader(io.StringIO(bayes.run(GROUPS, *seen, "--format", "csv").out))
    assert [(row["step"], row["quantity"]) for row in rows if "mean" in row["quantity"]][-2:] == [
        ("3", "mean(p[A])"),
        ("3", "mean(p[B])"),
    ]
    assert "mean(p[B])" in bayes.run(GROUPS, *seen).out


def test_a_long_posterior_is_written_whole(bayes):
    posterior = bayes.run("parameters: {N: {values: 1..150000, prior: N}}", "--format", "json").json["posterior"]["N"]
    assert (len(posterior), posterior["150000"]) == (150_000, pytest.approx(2 / 150_001))


def test_a_tree_of_numbers(bayes):
    problem = (
        "parameters: {p: [1/4, 3/4]}\nlikelihood: {k: Binomial(n, p), t: Poisson(p)}\nobservations: [{k: 2, n: 2}]"
    )
    root = bayes(
        "tree", bayes.write(problem), "--variable", "k", "--at", "n=2", "--depth", 2, "--exact", "--format", "json"
    ).json
    assert [(child["observation"], child["probability"], child["observed"]) for child in root["children"]] == [
        ("k=0", "5/16", False),
        ("k=1", "3/8", False),
        ("k=2", "5/16", True),
    ]
    assert root["children"][2]["children"][2]["posterior"]["p"]["3/4"] == "81/82"
    assert bayes("tree", "problem.yaml", "--variable", "k").refuses("--at n=")
    assert bayes("tree", "problem.yaml", "--variable", "t").refuses("infinitely many")


def test_a_tree_marks_only_what_was_observed_at_its_covariates(bayes):
    seen = ["shop=A,sale=1", "shop=B,sale=0"]
    root = bayes("tree", bayes.write(GROUPS), *seen, "--at", "shop=b", "--depth", 1, "--format", "json").json
    assert [child["observation"] for child in root["children"] if child["observed"]] == ["0"]
