import csv
import io
import json
import math
import re
from decimal import Decimal

import pytest
from rich.cells import cell_len

from tests.support import COOKIE, PROBLEMS


def draws(count):
    return "vanilla\nchocolate\nvanilla\n" * (count // 3)


def test_the_textbook_table(bayes):
    assert bayes.run(COOKIE, "vanilla").out.splitlines()[:5] == [
        "1. vanilla",
        "  hypothesis    prior   likelihood   prior × likelihood   posterior",
        "  Bowl 1       0.5000       0.7500               0.3750      0.6000  ████████████",
        "  Bowl 2       0.5000       0.5000               0.2500      0.4000  ████████",
        "                          evidence               0.6250",
    ]


@pytest.mark.parametrize(
    ("count", "options", "tables", "lines"),
    [(6, [], 6, 0), (30, [], 1, 30), (3000, [], 1, 0), (30, ["--steps"], 30, 0), (3000, ["--every", 700], 1, 5)],
)
def test_the_view_suits_the_length_of_the_run(bayes, count, options, tables, lines):
    out = bayes.run(COOKIE, *options, stdin=draws(count)).out
    assert out.count("prior × likelihood") == tables
    assert len(re.findall(r"^ +\d+  (vanilla|chocolate)", out, re.MULTILINE)) == lines


@pytest.mark.parametrize("every", [1, 3, 4, 6000, 7000, 10**30])
def test_every_counts_observations_and_cuts_through_repeats(bayes, every):
    lines = bayes.run(
        COOKIE, "vanilla*7001", "chocolate", "chocolate*4998", "--every", every, "--format", "jsonl"
    ).lines
    assert [line["observations"] for line in lines] == [*range(every, 12_000, every), 12_000]
    for line in lines[::97]:
        vanilla = min(7001, line["observations"])
        chocolate = line["observations"] - vanilla
        logs = (vanilla * math.log(0.75) + chocolate * math.log(0.25), line["observations"] * math.log(0.5))
        assert line["log_evidence"] == pytest.approx(max(logs) + math.log((1 + math.exp(min(logs) - max(logs))) / 2))


def test_json_is_as_the_contract_shows(bayes):
    assert bayes("run", PROBLEMS / "cookie.yaml", "--format", "json", "-q", "P(Bowl 1)").json == {
        "title": "The cookie problem",
        "method": "enumeration",
        "observations": 1,
        "source": "file",
        "log_evidence": pytest.approx(math.log(5 / 8), abs=1e-15),
        "posterior": {"hypothesis": {"Bowl 1": 0.6, "Bowl 2": 0.4}},
        "summary": {},
        "queries": {"P(Bowl 1)": 0.6},
        "warnings": [],
    }


def test_json_lists_steps_on_request(bayes):
    steps = bayes.run(COOKIE, "vanilla", "vanilla", "--format", "json", "--steps", "--exact").json["steps"]
    assert [step["product"]["hypothesis"]["Bowl 1"] for step in steps] == ["3/8", "9/20"]


def test_csv_has_a_row_for_each_step(bayes):
    out = bayes.run(COOKIE, "vanilla", "vanilla", "--format", "csv", "--exact", "-q", "P(vanilla)").out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [(row["step"], row["Bowl 1"], row["P(vanilla)"], row["source"]) for row in rows] == [
        ("1", "3/5", "13/20", "arguments"),
        ("2", "9/13", "35/52", "arguments"),
    ]


def test_with_no_observations_each_format_shows_the_priors(bayes):
    assert "0.5000" in bayes.run(COOKIE).out
    assert bayes.run(COOKIE, "--format", "csv").out.splitlines()[1] == "0,,0,0.5,0.5,0.0,none"
    (line,) = bayes.run(COOKIE, "--format", "jsonl").lines
    assert (line["step"], line["observation"], line["log_evidence"]) == (0, None, 0)


def test_digits_round_every_format_but_never_to_certainty(bayes):
    assert "  0.69  " in bayes.run(COOKIE, "vanilla*2", "--digits", 2).out
    assert ",0.69,0.31," in bayes.run(COOKIE, "vanilla*2", "--digits", 2, "--format", "csv").out
    result = bayes.run("hypotheses: {a: 0.0001234, b: rest}", "--digits", 2, "--format", "json").json
    assert result["posterior"]["hypothesis"] == {"a": 0.00012, "b": 0.9999}


def test_a_probability_that_is_not_0_or_1_never_prints_as_one(bayes):
    problem = "hypotheses: {a: 1e-400, b: rest, c: 0}\nlikelihood: {a: {y: 1}, b: {x: 1}, c: {x: 1}}"
    out = bayes.run(problem, "x", "-q", "evidence").out
    assert re.search(r"a +1.00e-400 +0.0000 +0.0000 +0.0000", out)
    assert re.search(r"b +>0.9999 +1.0000 +>0.9999 +1.0000", out)
    assert len(re.findall(r"evidence +>0.9999", out)) == 2


def test_json_keeps_numbers_that_no_float_holds(bayes):
    out = bayes.run("hypotheses: {a: 2.5e-400, b: rest}", "--format", "json", "-q", "odds(b)").out
    result = json.loads(out, parse_float=Decimal)
    assert result["posterior"]["hypothesis"]["a"] == Decimal("2.5e-400")
    assert Decimal(result["queries"]["odds(b)"]) == Decimal("4e399")


def test_a_half_rounds_up(bayes):
    assert "0.0313" in bayes.run("hypotheses: {a: 1, b: 31}").out


HOSTILE = ["[bold]x[/bold]", ":smile:", "=1+1", "@x", "-2+3", "100%s", 'a,"b"', "\x1b[2J", "two\nlines", "step", "{0}"]


def hostile_problem():
    rows = {label: dict.fromkeys(HOSTILE, 1) for label in HOSTILE}
    return json.dumps(
        {"title": "\x1b]0;title\x07 %d", "hypotheses": HOSTILE, "likelihood": rows, "observations": HOSTILE}
    )


@pytest.mark.parametrize("command", [["run"], ["run", "--steps"], ["tree", "--depth", 1], ["run", "--format", "csv"]])
def test_labels_cannot_command_the_terminal(bayes, command):
    outcome = bayes(*command, bayes.write(hostile_problem()))
    assert outcome.status == 0
    assert "\x1b" not in outcome.out
    assert all(text in outcome.out for text in ["[bold]x[/bold]", ":smile:", "100%s", "\\x1b[2J", "{0}"])


def test_labels_come_back_whole_from_json(bayes):
    lines = bayes.run(hostile_problem(), "--format", "jsonl").lines
    assert [line["observation"] for line in lines] == list(lines[0]["posterior"]["hypothesis"]) == HOSTILE


def test_labels_are_not_formulas_in_a_spreadsheet(bayes):
    header, *rows = csv.reader(io.StringIO(bayes.run(hostile_problem(), "--format", "csv").out))
    assert len(set(header)) == len(header)
    assert [row[1] for row in rows[2:7]] == header[5:10] == ["'=1+1", "'@x", "'-2+3", "100%s", 'a,"b"']


@pytest.mark.parametrize("width", [24, 32, 40, 60, 80])
@pytest.mark.parametrize("command", ["run", "tree"])
def test_a_narrow_terminal_loses_no_number(bayes, monkeypatch, width, command):
    problem = (
        COOKIE.replace("Bowl 1", "左のボウル").replace("Bowl 2", "the right-hand bowl") + "observations: [vanilla]"
    )
    wide = bayes(command, bayes.write(problem)).out
    monkeypatch.setenv("COLUMNS", str(width))
    narrow = bayes(command, "problem.yaml").out
    assert sorted(re.findall(r"\d\.\d+", narrow)) == sorted(re.findall(r"\d\.\d+", wide))
    assert all(cell_len(line) <= width for line in narrow.splitlines() if re.search(r"\d\.\d", line))


def test_wide_characters_line_up(bayes):
    lines = bayes.run(COOKIE.replace("Bowl 1", "ボウル"), "vanilla").out.splitlines()
    assert cell_len(lines[2].partition("0.5000")[0]) == cell_len(lines[3].partition("0.5000")[0])
