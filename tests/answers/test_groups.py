"""--by"""

import csv
import io
import json
import tracemalloc
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayescli.model import limits
from tests.support import COIN, COOKIE, LINE, bowls, line_evidence

TABLE = "shop,outcome\ns10,vanilla\ns9,chocolate\nS10,vanilla\n,vanilla\ns9,vanilla\n"
BY = ("--by", "shop")


def posteriors(result):
    return {label: list(group["posterior"]["hypothesis"].values()) for label, group in result["groups"].items()}


def test_every_source_can_be_grouped(bayes):
    records = list(csv.DictReader(io.StringIO(TABLE)))
    fields = [f"shop={record['shop']},outcome={record['outcome']}" for record in records]
    for problem, arguments, stdin in [
        (COOKIE, ["--data", bayes.write(TABLE, "a.csv")], None),
        (COOKIE + "observations: {file: a.csv}", [], None),
        (COOKIE + f"observations: {json.dumps(records)}", [], None),
        (COOKIE, [], TABLE),
        (COOKIE, [], "\n".join(map(json.dumps, records))),
        (COOKIE, fields, None),
    ]:
        result = bayes.result(problem, "--by", "Shop", "--exact", *arguments, stdin=stdin)
        assert list(posteriors(result).items()) == [("s9", bowls(1, 1)), ("s10", bowls(2, 0))]
        assert (result["observations"], result["by"]) == (4, "Shop")
        assert result["warnings"] == ["skipped 1 observation whose value for --by is blank or NA"]


def test_each_format_has_a_line_for_each_group(bayes):
    def out(output):
        return bayes.run(COOKIE, *BY, "--exact", "-q", "odds(Bowl 1)", "--format", output, stdin=TABLE)

    assert [line.split() for line in out("table").out.splitlines()[1:3]] == [
        ["s9", "2", "3/7", "4/7", "3/4"],
        ["s10", "2", "9/13", "4/13", "9/4"],
    ]
    assert [(line["group"], line["queries"]) for line in out("jsonl").lines] == [
        ("s9", {"odds(Bowl 1)": "3/4"}),
        ("s10", {"odds(Bowl 1)": "9/4"}),
    ]
    rows = list(csv.DictReader(io.StringIO(out("csv").out)))
    assert [(row["shop"], row["observations"], row["Bowl 1"]) for row in rows] == [
        ("s9", "2", "3/7"),
        ("s10", "2", "9/13"),
    ]


def test_three_hundred_groups_take_a_line_each_on_a_narrow_screen(bayes, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    table = "test,toss\n" + "".join(f"tests/test_checkout.py::test_payment_{at},heads\n" for at in range(300))
    problem = COIN.replace("[1/4, 1/2, 3/4]", "linspace(0, 1, 101)")
    lines = bayes.run(problem, "--by", "test", "-q", "P(p > 0.5)", stdin=table).out.split("\n\n")[0].splitlines()
    assert (len(lines), max(map(len, lines)) <= 80, "P(p > 0.5)" in lines[0]) == (301, True, True)


@given(
    st.lists(st.tuples(st.sampled_from([1, 2, 30]), st.integers(-3, 3), st.integers(-9, 9)), min_size=1, max_size=40)
)
def test_each_group_is_a_run_of_its_own(bayes, small_blocks, rows):
    for name, text in {
        "a.csv": "g,x,y\n" + "".join(f"{g},{x},{y}\n" for g, x, y in rows),
        "a.jsonl": "".join(json.dumps({"g": g, "x": x, "y": y}) + "\n" for g, x, y in rows),
        "a.txt": "".join(f"g={g},x={x},y={y}\n" for g, x, y in rows),
    }.items():
        groups = bayes.result(LINE, "--by", "g", "--data", bayes.write(text, name))["groups"]
        expected = {str(g): line_evidence([row[1:] for row in rows if row[0] == g]) for g, *_ in rows}
        assert {label: group["log_evidence"] for label, group in groups.items()} == expected


def test_the_files_evidence_and_urns_are_each_groups_own(bayes):
    problem = COOKIE + "without_replacement: yes\nobservations: [{likelihood: {Bowl 1: 1, Bowl 2: 2}}, chocolate]"
    groups = bayes.result(problem, *BY, "--exact", "-q", "odds(Bowl 1)", stdin=TABLE)["groups"]
    odds = [Fraction(group["queries"]["odds(Bowl 1)"]) for group in groups.values()]
    assert odds == [Fraction(10 * 30, 20 * 20 * 2), Fraction(30 * 29, 20 * 19 * 2)]


def test_groups_may_have_different_members(bayes):
    problem = "parameters: {p: {values: [1/4, 3/4], for: coin}}\nlikelihood:\n  e: Bernoulli(p[coin])"
    table = "shop,coin,e\na,gold,1\nb,tin,0\n"
    groups = bayes.result(problem, *BY, "--exact", stdin=table)["groups"]
    assert [group["posterior"] for group in groups.values()] == [
        {"p[gold]": {"1/4": "1/4", "3/4": "3/4"}},
        {"p[tin]": {"1/4": "3/4", "3/4": "1/4"}},
    ]
    assert all(bayes.run(problem, *BY, "--format", output, stdin=table).status == 0 for output in ("table", "csv"))


def test_an_expectation_is_tested_in_every_group(bayes):
    result = bayes.run(COOKIE, *BY, "--expect", "P(Bowl 1) > 0.5", stdin=TABLE)
    assert (result.status, "failed: s9: P(Bowl 1)" in result.err, "s10:" in result.err) == (1, True, False)
    assert bayes.run(COOKIE, *BY, "--expect", "P(Bowl 1) > 0.5", "-", stdin="").refuses("no group")


def test_groups_resume_and_merge(bayes):
    for name in ("a", "a", "b"):
        assert bayes.run(COOKIE, *BY, "--state", name, stdin=TABLE + f"{name},chocolate\n").status == 0
    assert "in 4 groups" in bayes("merge", "a", "b", "-o", "ab").out
    result = bayes.result(COOKIE, *BY, "--state", "ab", "--exact")
    assert posteriors(result) == {"a": bowls(0, 2), "b": bowls(0, 1), "s9": bowls(3, 3), "s10": bowls(6, 0)}
    assert bayes.run(COOKIE, "--state", "ab").refuses('with --by "shop"')


@pytest.mark.parametrize(
    ("arguments", "stdin", "words"),
    [
        (["--by", "shpo"], TABLE, ['no column "shpo"', 'did you mean "shop"']),
        (BY, "vanilla\n", ["<stdin>:1:", 'no "shop"']),
        ([*BY, "--steps"], TABLE, ["cannot also show steps"]),
        (BY, "shop,outcome\n" + "a,chocolate\nb,chocolate\n" * 20 + "b,chocolate\n", ["<stdin>:42:", 'for "b"']),
        (BY, TABLE + "x,vanilla\ny,vanilla\n", ["limit of 3 groups"]),
    ],
)
def test_refused(bayes, monkeypatch, arguments, stdin, words):
    monkeypatch.setattr(limits, "GROUPS", 3)
    assert bayes.run(COOKIE + "without_replacement: yes", *arguments, stdin=stdin).refuses(*words)


def test_groups_keep_only_their_likelihoods_up_to_the_limit(bayes, monkeypatch):
    monkeypatch.setattr(limits, "GROUP_CELLS", 60 * 100_000)
    problem = "parameters: {p: 'linspace(0, 1, 100000)'}\nlikelihood: {sold: p}"
    rows = "shop,sold\n" + "".join(f"s{at},yes\n" for at in range(60))
    assert bayes.run(problem, *BY, stdin=rows + "other,yes\n").refuses("6,000,000 cells")
    tracemalloc.start()
    outcome = bayes.run(problem, *BY, stdin=rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (outcome.status, peak < 14 * limits.GROUP_CELLS) == (0, True)
