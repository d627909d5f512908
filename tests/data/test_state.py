"""--state and merge."""

import json
import math
import os
import random
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from bayescli.model import limits
from tests.support import COIN, COOKIE, LINE, bowls, line_evidence

FIXTURES = Path(__file__).parent / "states"
S = ("--state", "s.json")
URN = COOKIE + "without_replacement: yes\n"
GROUPED = "parameters: {m: {values: [2, 0, 1], for: g}, s: [2, 1]}\nlikelihood: {y: 'Normal(m[g], s)'}\n"
CASES = {
    COOKIE: ["vanilla", "chocolate", "vanilla*7", '{"likelihood": {"Bowl 1": 2, "Bowl 2": 0.3}}'],
    URN: ["vanilla", "chocolate"],
    COIN + "observations: [{likelihood: p > 1/4}, heads]": ["heads", "tails*2", "likelihood=p"],
    LINE: ["x=1,y=2", "x=0.1,y=1/3", "x=-3,y>0.5", "x=2,y=1..2", "x=7,y=9", "x=1.5,y=0"],
    GROUPED: ["g=a,y=1", "g=A,y=0.25", "g=a,y=3", "g=a,y=-1", "g=b,y=2", "g=c,y<1"],
}


@pytest.fixture
def few_rows(monkeypatch):
    monkeypatch.setattr(limits, "KEPT_ROWS", 2)


def numbers(result):
    posterior = {
        f"{name}={value}".lower(): p for name, each in result["posterior"].items() for value, p in each.items()
    }
    return {"count": result["observations"], "evidence": result["log_evidence"], **posterior}


def content(bayes, name="s.json"):
    return (bayes.folder / name).read_bytes()


@pytest.mark.parametrize("problem", CASES, ids=["cookie", "urn", "coin", "line", "grouped"])
@settings(max_examples=15)
@given(st.data())
def test_split_anywhere_resumed_or_merged_it_gives_one_runs_answer(bayes, few_rows, problem, data):
    parts = data.draw(
        st.lists(st.lists(st.sampled_from(CASES[problem]), min_size=1, max_size=5), min_size=1, max_size=3)
    )
    output = data.draw(st.sampled_from(["table", "json", "jsonl"]))
    for path in bayes.folder.glob("*.json"):
        path.unlink()
    for at, part in enumerate(parts):
        for name in ("s.json", f"{at}.json"):
            assert bayes.run(problem, "--state", name, "--format", output, stdin="\n".join(part)).status == 0
    assert bayes("merge", *(f"{at}.json" for at in range(len(parts))), "-o", "m.json").status == 0
    whole = pytest.approx(
        numbers(bayes.result(problem, *(one for part in parts for one in part))), rel=1e-11, abs=1e-13
    )
    assert numbers(bayes.result(problem, *S)) == whole
    assert numbers(bayes.result(problem, "--state", "m.json")) == whole


def test_counts_resume_to_the_last_digit_and_steps_go_on(bayes):
    first, second = ["vanilla*630929754", "chocolate*369070000"], ["chocolate*246", "vanilla"]
    bayes.run(COOKIE, *S, *first)
    steps = bayes.run(COOKIE, *S, "--format", "jsonl", *second).lines
    assert [(step["step"], step["observations"]) for step in steps] == [(3, 10**9), (4, 10**9 + 1)]
    assert bayes.result(COOKIE, *S) == bayes.result(COOKIE, *first, *second) | {"source": "state"}


def test_yesterdays_posterior_is_todays_prior(bayes):
    bayes.run(COOKIE, *S, "vanilla*20")
    out = bayes.run(COOKIE, *S, "chocolate", "--exact").out
    assert "2. chocolate" in out
    assert bowls(20, 0)[0] in out
    assert "The state held 20 observations" in out


@pytest.mark.parametrize("output", ["table", "json", "jsonl", "csv"])
def test_with_nothing_new_it_is_only_shown(bayes, output):
    assert "no state s.json yet" in bayes.run(COOKIE, *S).err
    assert os.listdir(bayes.folder) == ["problem.yaml"]
    bayes.run(COOKIE, *S, "vanilla")
    before = os.stat("s.json")
    for stdin in (None, ""):
        shown = bayes.run(COOKIE + "observations: chocolate", *S, "--format", output, "--exact", stdin=stdin)
        assert (shown.status, shown.err, "3/5" in shown.out) == (0, "", True)
    assert (os.stat("s.json").st_ino, os.stat("s.json").st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("output", ["table", "json", "jsonl"])
def test_it_never_stores_the_problems_own(bayes, output):
    bayes.write("outcome\nchocolate\n", "a.csv")
    problem = COOKIE + "observations: [chocolate, {file: a.csv}, {likelihood: {Bowl 1: 3, Bowl 2: 2}}]"
    for _ in range(2):
        assert bayes.run(problem, *S, "--append", "vanilla", "--format", output).status == 0
    assert bayes.exact(COOKIE, *S) == bowls(2, 0)
    assert bayes.exact(problem, *S) == bowls(3, 0)
    assert bayes.exact(problem, *S, "--append") == bowls(3, 2)


def test_a_changed_title_query_prior_or_order_is_fine(bayes):
    bayes.run(COOKIE, *S, "vanilla*2", "chocolate", '{"likelihood": {"Bowl 1": 5, "Bowl 2": 1}}', "--exact")
    changed = """
title: New
hypotheses: {Bowl 2: 3, Bowl 1: 1}
likelihood:
  Bowl 2: {chocolate: 50%, vanilla: rest}
  Bowl 1: {chocolate: 1/4, vanilla: 0.75}
queries: [odds(Bowl 1)]
"""
    assert Fraction(bayes.result(changed, *S, "--exact")["queries"]["odds(Bowl 1)"]) == Fraction(9 * 5, 8 * 3)
    assert bayes.result(changed, *S)["queries"]["odds(Bowl 1)"] == pytest.approx(45 / 24)


@pytest.mark.parametrize(
    ("saved", "changed", "observation"),
    [
        (COOKIE, COOKIE.replace("30", "31"), "vanilla"),
        (
            COOKIE,
            COOKIE.replace("Bowl 1:", "Bowl 3:").replace("Bowl 2:", "Bowl 1:").replace("Bowl 3", "Bowl 2"),
            "vanilla",
        ),
        (COOKIE, URN, "vanilla"),
        (URN, URN.replace("30", "3").replace("10", "1"), "vanilla"),
        (COIN, COIN.replace("heads: p, tails: rest", "tails: p, heads: rest"), "heads"),
        (LINE, LINE.replace("Normal", "Laplace"), "x=1,y=1"),
        (LINE, LINE.replace("slope * x", "slope * x + 1"), "x=1,y=1"),
        (LINE + "define: {y: log(z)}", LINE + "define: {y: sqrt(z)}", "x=1,z=1"),
    ],
)
def test_a_changed_likelihood_is_refused(bayes, saved, changed, observation):
    bayes.run(saved, *S, observation)
    before = content(bayes)
    assert bayes.run(changed, *S, observation).refuses("s.json", "different likelihood")
    assert content(bayes) == before


def test_a_constant_counts_only_where_the_likelihood_uses_it(bayes):
    problem = "constants: {a: 1/2, b: 1/2}\nhypotheses: {x: a, y: rest}\nlikelihood: {e: {x: b, y: 1/4}}"
    bayes.run(problem, *S, "e")
    assert bayes.exact(problem, *S, "--set", "a=1/3") == ["1/2", "1/2"]
    assert bayes.run(problem, *S, "--set", "b=1/3").refuses('different likelihood for "e"')


def test_a_new_grid_is_fine_while_the_rows_are_kept(bayes):
    randomly = random.Random(1)
    rows = [(randomly.random(), randomly.gauss(0, 1)) for _ in range(limits.KEPT_ROWS + 1)]
    lines = [f"x={x},y={y}\n" for x, y in rows]
    wider = LINE.replace("[0, 1, 2]", "[0, 1, 2, 3]")
    bayes.run(LINE, *S, stdin="".join(lines[:-1]))
    assert bayes.result(wider, *S)["log_evidence"] == line_evidence(rows[:-1], slopes=range(4))
    bayes.run(LINE, *S, stdin=lines[-1])
    assert len(content(bayes)) < 2000
    assert bayes.run(wider, *S).refuses('values that "slope" had before')
    reordered = LINE.replace(
        "{slope: [0, 1, 2], sd: [1, 2]}", "{sd: [2, 1], slope: {values: [1, 2, 0], prior: [1, 0, 0]}}"
    )
    assert bayes.result(reordered, *S)["log_evidence"] == line_evidence(rows, slopes=[1])


def test_a_prior_cannot_revive_cells_whose_likelihood_was_undefined(bayes, few_rows):
    problem = "parameters: {s: {values: [-1, 1, 2], prior: [%s]}}\nlikelihood: {x: Normal(0, s)}"
    assert bayes.run(problem % "0, 1, 1", *S, 1, 2, 3, 4).status == 0
    expected = stats.norm(0, 2).logpdf([1, 2, 3, 4]).sum()
    assert bayes.result(problem % "0, 0, 1", *S)["log_evidence"] == pytest.approx(expected)
    assert bayes.run(problem % "1, 1, 1", *S).refuses("s = -1")
    masked = "parameters: {s: {values: [-1, 1], prior: [%s]}}\nlikelihood: {e: Bernoulli(1/2)}"
    assert bayes.run(masked % "0, 1", "--state", "t.json", "likelihood=sqrt(s)").status == 0
    assert bayes.run(masked % "1, 1", "--state", "t.json").refuses("no likelihood where s = -1")


def test_a_prior_that_rules_the_state_out_is_refused(bayes):
    problem = "hypotheses: {a: %s, b: rest}\nlikelihood: {e: {a: 1/2, b: 0}}"
    bayes.run(problem % "1/2", *S, "e")
    assert bayes.run(problem % "0", *S).refuses("in the state are impossible")


def test_fractions_are_given_only_if_they_were_kept(bayes):
    problem = "parameters: {b: [2, 4]}\nlikelihood: {x: Uniform(0, b)}"
    bayes.run(problem, *S, "1")
    bayes.run(problem, "--state", "t.json", "--exact", "> 1/3")
    assert bayes.result(problem, *S, "--exact")["posterior"]["b"]["2"] == "2/3"
    assert bayes.result(problem, "--state", "t.json", "--exact")["posterior"]["b"]["2"] == "10/21"
    assert bayes.result(problem, "--state", "t.json")["posterior"]["b"]["2"] == pytest.approx(10 / 21)
    bayes.run(problem, *S, "> 1/3")
    assert bayes.run(problem, *S, "--exact").refuses("rounded numbers")


@pytest.mark.parametrize(
    "arguments",
    [["vanila"], ["--data", "bad.csv"], ["vanilla", "-q", "P(Bowl 1 | Bowl 1 and Bowl 2)"], ["chocolate*99"]],
)
@pytest.mark.parametrize("output", ["table", "jsonl"])
def test_a_failed_run_leaves_it_as_it_was_and_says_so(bayes, arguments, output):
    bayes.write("outcome\nvanilla\nvanila\n", "bad.csv")
    bayes.run(URN, *S, "vanilla")
    before = content(bayes)
    assert bayes.run(URN, *S, *arguments, "--format", output).refuses("s.json is as it was")
    assert content(bayes) == before


def test_a_failed_expectation_is_still_saved(bayes):
    assert bayes.run(COOKIE, *S, "vanilla", "--expect", "P(Bowl 1) > 0.9").status == 1
    assert bayes.exact(COOKIE, *S) == bowls(1, 0)


def test_a_file_is_not_counted_twice(bayes):
    bayes.write("outcome\nvanilla\n", "week/a.csv")
    state = ("--state", "week/s.json")
    bayes.run(COOKIE, *state, "--data", "week/a.csv")
    assert bayes.run(COOKIE, *state, "--data", "./week/*.csv", "vanilla").refuses("a.csv", "already taken in")
    shutil.move("week", "moved")
    state = ("--state", "moved/s.json")
    assert bayes.run(COOKIE, *state, "--data", "moved/a.csv").refuses("already taken in")
    assert bayes.run(COOKIE, *state, "--data", bayes.write("outcome\nvanilla\nvanilla\n", "moved/a.csv")).refuses(
        "first 16 bytes"
    )
    assert bayes.exact(COOKIE, *state, "--data", bayes.write("outcome\nchocolate\n", "moved/a.csv")) == bowls(1, 1)
    assert bayes.exact(COOKIE, *state, "--data", bayes.write("outcome\nchocolate\n", "b.csv")) == bowls(1, 2)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: text.replace(b'"count":1', b'"count":2'), "damaged"),
        (lambda text: text.replace(b'"version": 2', b'"version": 3'), "upgrade bayes"),
        (lambda _: b"outcome\nvanilla\n", "not a state"),
        (lambda _: b'{"format": 3}', "not a state"),
        (lambda _: b"\x80\x04\x95", "not a state"),
    ],
)
def test_what_is_not_a_sound_state_is_left_alone(bayes, change, words):
    bayes.run(COOKIE, *S, "vanilla")
    bayes.write(changed := change(content(bayes)), "s.json")
    assert bayes.run(COOKIE, *S, "vanilla").refuses("s.json", words)
    assert content(bayes) == changed


def test_saving_keeps_links_and_permissions_and_survives_a_full_disk(bayes, monkeypatch):
    bayes.write("", "real.json")
    os.chmod("real.json", 0o600)
    os.symlink("real.json", "s.json")
    bayes.run(COOKIE, *S, "vanilla")
    assert (os.path.islink("s.json"), os.stat("real.json").st_mode & 0o777) == (True, 0o600)
    bayes.write(json.dumps(json.loads(content(bayes)), indent=2), "real.json")  # as a formatter would leave it

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert bayes.run(COOKIE, *S, "vanilla").refuses("cannot save", "No space", "as it was")
    assert bayes.exact(COOKIE, *S) == bowls(1, 0)
    assert not list(bayes.folder.glob(".*.tmp"))
    assert bayes.run(COOKIE, "--state", "no/s.json", "vanilla").refuses("folder does not exist")


def test_trees_and_draws_only_read_it(bayes):
    bayes.run(COOKIE, *S, "vanilla")
    before = content(bayes)
    tree = bayes("tree", "problem.yaml", *S, "vanilla", "--after", "--exact", "--format", "json").json
    assert list(tree["posterior"]["hypothesis"].values()) == bowls(2, 0)
    assert bayes("tree", "problem.yaml", *S).refuses("--after")
    assert bayes("sample", "problem.yaml", *S, "vanilla") == bayes("sample", "problem.yaml", "vanilla*2")
    assert content(bayes) == before


def test_merge_counts_nothing_twice_and_loses_nothing(bayes):
    bayes.write("vanilla\n", "a.txt")
    for name, arguments in {"a": ["--data", "a.txt"], "b": ["chocolate"], "again": ["--data", "a.txt"]}.items():
        bayes.run(COOKIE, "--state", name, *arguments)
    bayes.run(URN, "--state", "urn", "vanilla")
    for _ in range(2):
        assert bayes("merge", "a", "b", "-o", "ab").out == "ab: 2 observations, from 2 states\n"
    assert bayes("merge", "a", "a", "-o", "x").refuses("shares observations")
    assert bayes("merge", "ab", "b", "-o", "x").refuses("shares observations")
    assert bayes("merge", "a", "again", "-o", "x").refuses("a.txt", "twice")
    assert bayes("merge", "a", "urn", "-o", "x").refuses("urn", "different likelihood")
    assert bayes("merge", "a", "none", "-o", "x").refuses("no such file")
    assert bayes("merge", "a", "b", "-o", "problem.yaml").refuses("not a state")
    assert bayes.run(COOKIE, "--state", "ab", "--data", "a.txt").refuses("already taken in")
    bayes.run(COOKIE, "--state", "ab", "vanilla")
    assert bayes("merge", "a", "b", "-o", "ab").refuses("would lose")
    assert bayes("merge", "a", "b", "-o", "a").status == 0
    assert bayes.exact(COOKIE, "--state", "a") == bowls(1, 1)
    assert not os.path.exists("x")


def test_states_of_the_first_format_open_whole(bayes):
    """The observations that they were saved from stand in the comments of their problems."""
    shutil.copytree(FIXTURES / "1", bayes.folder, dirs_exist_ok=True)

    def resumed(name, *arguments):
        return bayes("run", f"{name}.yaml", "--state", f"{name}.json", "--format", "json", *arguments)

    assert list(resumed("cookie", "chocolate", "--exact").json["posterior"]["hypothesis"].values()) == bowls(4, 2)
    assert resumed("cookie", "--data", bayes.write("vanilla*3\n", "monday.txt")).refuses("already taken in")
    groups = resumed("shops", "--by", "shop").json["groups"]
    x = [at / 1000 for at in range(3000)]
    north = [
        stats.norm.logpdf([math.sin(9 * one) for one in x], [m * one for one in x], s).sum()
        for m in (0, 1)
        for s in (1, 2)
    ]
    assert groups["North"]["log_evidence"] == pytest.approx(
        max(north) + math.log(sum(math.exp(one - max(north)) for one in north) / 4)
    )
    south = [stats.norm(2 * m, s).pdf(1) ** 2 * stats.norm(m, s).sf(3) * (1 + m) / 4 for m in (0, 1) for s in (1, 2)]
    assert groups["South"]["log_evidence"] == pytest.approx(math.log(sum(south)))
    observation = "g=a,k=1,side=up,mood=calm,die>1,t=1/2,size=3,day=2020-03-01,ball=red"
    assert numbers(resumed("forms").json) == numbers(bayes("run", "forms.yaml", observation, "--format", "json").json)


def test_states_of_the_second_format_open_whole(bayes):
    shutil.copytree(FIXTURES / "2", bayes.folder, dirs_exist_ok=True)
    summary = bayes("run", "sums.yaml", "--state", "sums.json", "--format", "json").json["summary"]
    x = np.arange(3000) / 1000
    design = np.column_stack([x**0, x])
    means = np.linalg.solve(design.T @ design + np.diag([1 / 4, 1 / 9]), design.T @ np.sin(9 * x))
    assert [summary[name]["mean"] for name in "ab"] == pytest.approx(means, rel=1e-10)
    assert summary["rate"]["mean"] == pytest.approx((2 + 6000) / (1 + (1 + x).sum()), rel=1e-12)
    centres = np.linspace(-60, 60, 24001)
    weights = stats.norm(0, 5).pdf(centres) * stats.cauchy.pdf(1, centres) * stats.cauchy.pdf(4, centres)
    assert summary["centre"]["mean"] == pytest.approx(np.average(centres, weights=weights), rel=1e-8)
