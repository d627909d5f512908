"""Data files of each kind, and how they are named."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from bayescli.model import limits
from tests.support import COOKIE, LINE, bowls, line_evidence

DRAWS = b"id,outcome\n1,vanilla\n2,chocolate\n3,vanilla\n"
ROWS = [(0.1, 1.5), (-2, -3.25), (3, 2)]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), content)
    return content.getvalue()


CSV = ("x,y\n" + "".join(f"{x},{y}\n" for x, y in ROWS)).encode()
KINDS = {
    "a.csv": CSV,
    "a.tsv": CSV.replace(b",", b"\t"),
    "A.CSV.GZ": gzip.compress(CSV[:9]) + gzip.compress(CSV[9:]),
    "a.csv.bz2": bz2.compress(CSV),
    "a.csv.xz": lzma.compress(CSV),
    "a.txt": "".join(f"x={x},y={y}\n" for x, y in ROWS),
    "a.jsonl": "".join(json.dumps({"y": y, "x": x}) + "\n" for x, y in ROWS),
    "a.parquet": parquet(x=pa.array([x for x, _ in ROWS], pa.float32()), y=[y for _, y in ROWS], more=[[1], [], [2]]),
    "a.xlsx": workbook(
        notes=[["measured in May"]], data=[["A title"], [], [None, "X", "Y"], *([None, *r] for r in ROWS)]
    ),
}


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("output", ["json", "jsonl"])
def test_each_kind_of_file(bayes, name, output):
    result = bayes.run(LINE, "--data", bayes.write(KINDS[name], name), "--format", output).lines[-1]
    assert (result["log_evidence"], result["observations"], result["source"]) == (line_evidence(ROWS), 3, "data")


def test_typed_columns_are_read_as_their_text_would_be(bayes):
    problem = "parameters: {r: {values: [1, 2], for: site}}\n"
    problem += "likelihood:\n  n: Poisson(r[site] * hour(at))\n  ok: Bernoulli(1/4)"
    times = [datetime.datetime(2020, 1, 2, hour) for hour in (3, 5, 7)]
    columns = {"site": [7, 7, 8], "n": [1, None, 2], "ok": [True, False, None], "at": times}
    text = "site,n,ok,at\n7,1,yes,2020-01-02 03:00\n7,,no,2020-01-02 05:00\n8,2,,2020-01-02 07:00\n"
    files = {
        "a.csv": text,
        "a.parquet": parquet(**columns),
        "a.xlsx": workbook(s=[[*columns], *zip(*columns.values(), strict=True)]),
    }
    columns |= {"site": pa.array(["7", "7", "8"]).dictionary_encode(), "at": pa.array(times, pa.timestamp("ns", "UTC"))}
    files["b.parquet"] = parquet(**columns)
    results = [bayes.result(problem, "--data", bayes.write(content, name)) for name, content in files.items()]
    assert results[0]["posterior"]["r[7]"]["1"] == pytest.approx(1 / (1 + 2 * 2.718281828459045**-3))
    assert all(result == results[0] for result in results)


def test_a_path_is_relative_to_the_problem_and_a_list_may_mix_sources(bayes):
    bayes.write(DRAWS, "lesson/data/draws.csv")
    problem = bayes.write(COOKIE + "observations: [vanilla, {file: data/draws.csv}, chocolate]", "lesson/p.yaml")
    steps = bayes("run", problem, "--format", "jsonl", "--exact").lines
    assert [step["observation"] for step in steps] == ["vanilla", "vanilla", "chocolate", "vanilla", "chocolate"]
    assert (list(steps[-1]["posterior"]["hypothesis"].values()), steps[-1]["source"]) == (bowls(3, 2), "file")


def test_data_replaces_the_problems_own_unless_appended(bayes):
    problem = COOKIE + "observations: {file: missing.csv}"
    assert bayes.exact(problem, "--data", bayes.write(DRAWS, "a.csv"), stdin="chocolate") == bowls(2, 1)
    assert bayes.exact(COOKIE + "observations: vanilla", "--data", "a.csv", "--append", "chocolate") == bowls(3, 2)
    assert bayes.exact(COOKIE, "--data", "a.csv", "--data", "-", stdin="chocolate") == bowls(2, 2)


def test_patterns_and_several_files(bayes):
    for name in ("logs/a.csv", "logs/old/b.csv", "logs/c[1].csv"):
        bayes.write(DRAWS, name)
    assert bayes.exact(COOKIE, "--data", "logs/**/*.csv") == bowls(6, 3)
    assert bayes.exact(COOKIE, "--data", "logs/c[1].csv") == bowls(2, 1)
    assert bayes.exact(COOKIE, "--data", "logs/a.csv", "--data", "./logs/*.csv") == bowls(4, 2)
    assert bayes.exact(COOKIE, "--data", "logs/a.csv", "logs/old/b.csv", "vanilla") == bowls(5, 2)  # as a shell expands
    assert bayes.exact(COOKIE + "observations: {file: [logs/a.csv, logs/old/*]}") == bowls(4, 2)
    assert bayes.run(COOKIE, "--data", "logs/a.csv", "--data", "logs/../logs/a.csv").refuses("twice")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("draw.csv", ["no file draw.csv", 'did you mean "draws.csv"']),
        ("*.tsv", ["no file matches"]),
        (".", ["is a folder"]),
        ("https://example.org/a.csv", ["nothing is fetched"]),
        ("s3://bucket/a.parquet", ["nothing is fetched"]),
    ],
)
def test_a_path_that_leads_to_no_file(bayes, path, words):
    bayes.write(DRAWS, "draws.csv")
    assert bayes.run(COOKIE, "--data", path).refuses(*words)
    assert bayes.run(COOKIE + f'observations: {{file: "{path}"}}').refuses("problem.yaml:5:", *words)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv.gz", gzip.compress(CSV)[:-9], ["cannot read it", "whole"]),
        ("a.csv.gz", CSV, ["cannot read it", "suffix"]),
        ("a.csv.xz", CSV, ["cannot read it"]),
        ("a.csv", gzip.compress(CSV, mtime=0), ["not UTF-8", "suffix"]),
        ("a.csv", CSV.decode().encode("utf-16"), ["not UTF-8"]),
        ("a.parquet", CSV, ["Parquet"]),
        ("a.parquet", parquet(x=[1], z=[2]), ['no column "y"', '"x", "z"']),
        ("a.parquet", parquet(x=[1], y=[[2]]), ["one value a row"]),
        ("a.parquet", parquet(x=[1, 2], y=["2", "two"]), ["a.parquet:2:", '"two" is not a number']),
        ("a.csv", "1,5\n2,7\n", ["a.csv:1:", "two cells", 'header that names "y"']),
        ("a.xlsx", CSV, ["workbook"]),
        ("a.xlsx", workbook(s=[["n", "x", "y"], ["a", 1, 2], ["Total", 1, 2], [], ["A note"]]), [":3:", "a total"]),
        ("a.xlsx", workbook(s=[["x", "y"], [1, "#DIV/0!"]]), ["a.xlsx:2:", "#DIV/0!"]),
        ("a.xlsx", workbook(s=[[], [], ["x", "y"], [1, "a\nb"], [1, 2]]), ["a.xlsx:4:", "not a number"]),
        ("a.xlsx", workbook(may=[["x", "y"], [1, 2]], june=[["x", "y"], [3, 4]]), ['"may", "june"', "sheet:"]),
    ],
)
def test_a_file_that_cannot_be_read(bayes, name, content, words):
    assert bayes.run(LINE, "--data", bayes.write(content, name)).refuses(name, *words)


def test_a_sheet_can_be_named(bayes, monkeypatch):
    bayes.write(workbook(may=[["x", "y"], [1, 2]], june=[["x", "y"], [3, 4]]), "a.xlsx")
    assert bayes.result(LINE + "observations: {file: a.xlsx, sheet: June}")["log_evidence"] == line_evidence([(3, 4)])
    assert bayes.run(LINE + "observations: {file: a.xlsx, sheet: july}").refuses('no sheet "july"')
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100)
    assert bayes.run(LINE, "--data", "a.xlsx").refuses("limit of 100 bytes")


@pytest.mark.parametrize("content", ["", "\n\n", "x,y\n", "x,y"])
def test_a_file_with_no_rows_says_so(bayes, content):
    result = bayes.result(LINE, "--data", bayes.write(content, "a.csv"))
    assert (result["observations"], result["warnings"][0]) == (0, "a.csv has no observations")


def test_every_format_names_the_columns(bayes):
    arguments = (COOKIE, "--data", bayes.write(DRAWS.replace(b"outcome", b"Outcome"), "a.csv"), "--format")
    assert 'Columns used of a.csv: "Outcome"' in bayes.run(*arguments, "table").out
    assert "3. vanilla\n  hypothesis" in bayes.run(*arguments, "table").out
    assert bayes.run(*arguments, "json").json["columns"] == ["Outcome"]
    assert all('"Outcome"' in bayes.run(*arguments, output).err for output in ("jsonl", "csv"))


def test_trees_draws_and_checks_take_files_too(bayes):
    bayes.write(DRAWS, "a.csv")
    tree = bayes("tree", bayes.write(COOKIE), "--data", "a.csv", "--depth", 1, "--format", "json").json
    assert [child["observed"] for child in tree["children"]] == [True, False]
    assert bayes("sample", "problem.yaml", "--data", "a.csv") == bayes("sample", "problem.yaml", stdin=DRAWS)._replace(
        err='note: Columns used of a.csv: "outcome".\n'
    )
    assert bayes("check", bayes.write(COOKIE + "observations: {file: a.csv}\nexpect: {P(Bowl 1): 9/17}")).status == 0


def test_reading_tables_does_not_load_pandas(bayes):
    """Arrow imports it, where it is installed, for many innocent calls; this stand-in shows if one is made."""
    bayes.write("open('loaded', 'w').close(); raise ImportError", "pandas.py")
    problem = LINE.replace("* x", "* x + hour(t)") + "observations: {file: a.*, where: g == a and x > 0}"
    bayes.write("x;y;t;g\n1,5;NA;2020-01-01 10:00;a\n-1;2;;b\n", "a.csv")
    bayes.write('{"x": 1, "y": null, "t": "2020-01-01", "g": "a"}\n' * 30_000, "a.jsonl")
    bayes.write(parquet(x=[1], y=[2.0], t=[datetime.datetime(2020, 1, 1)], g=["a"]), "a.parquet")
    subprocess.run([sys.executable, "-m", "bayescli", "run", bayes.write(problem), "--no-stdin"], check=True)
    assert not (bayes.folder / "loaded").exists()


@pytest.mark.parametrize(("text", "number"), [("1.234,5", 1234.5), ("2,5", 2.5), ("1,234.5", 1234.5)])
def test_a_numeric_cell_is_its_number_whatever_the_text_cells_say(bayes, text, number):
    bayes.write(workbook(s=[["x", "y"], [1, 1.234], [2, text]]), "a.xlsx")
    result = bayes.result(LINE, "--data", "a.xlsx")
    assert result["log_evidence"] == line_evidence([(1, 1.234), (2, number)])


def test_a_numeric_cell_settles_no_text_and_is_a_plain_label(bayes):
    bayes.write(workbook(s=[["x", "y"], [1.5, 2.5], [2, "1,234"]]), "a.xlsx")
    assert bayes.run(LINE, "--data", "a.xlsx").refuses("a.xlsx:3:", "decimals or thousands")
    bayes.write(workbook(s=[["outcome", "dose"], ["vanilla", 1.234], ["chocolate", 2.5]]), "a.xlsx")
    assert list(bayes.result(COOKIE, "--data", "a.xlsx", "--by", "dose")["groups"]) == ["1.234", "2.5"]
    assert bayes.exact(COOKIE + """observations: {file: a.xlsx, where: 'dose == "2.5"'}""") == bowls(0, 1)
    bayes.write(workbook(s=[[0.5], [1.5]]), "a.xlsx")
    assert bayes.exact(
        "hypotheses: [a, b]\nlikelihood: {a: {0.5: 1, 1.5: 1}, b: {0.5: 1, 1.5: 3}}", "--data", "a.xlsx"
    ) == ["4/7", "3/7"]


@pytest.mark.parametrize("content", ["id,outcome\n", "id,outcome\n1,V\n2,C\n"])
def test_an_expectation_is_not_tested_on_the_prior_by_accident(bayes, content):
    expect, data = ("--expect", "P(Bowl 1) < 90%", "--skip-invalid"), ("--data", bayes.write(content, "a.csv"))
    state = ("--state", "s.json")
    assert bayes.run(COOKIE, *expect, *data).refuses("a.csv", "no usable observation")
    assert bayes.run(COOKIE + "observations: {file: a.csv}", *expect).refuses("a.csv", "no usable observation")
    for more, stdin in [((), None), (data, None), ((), "")]:
        assert bayes.run(COOKIE, *expect, *state, *more, stdin=stdin).refuses("s.json holds no observations")
    assert not (bayes.folder / "s.json").exists()
    assert bayes.run(COOKIE, *expect, *state, "-", stdin="").status == 0
    assert bayes.run(COOKIE, *expect, *state, *data, "vanilla").status == 0
    assert bayes.run(COOKIE, *expect, *state, *data).status == 0


@pytest.mark.parametrize("blank", [None, "", "NA"])
@pytest.mark.parametrize("repeats", [1, 20])
def test_a_record_with_no_count_is_skipped_as_a_row_is(bayes, small_blocks, blank, repeats):
    records = [{"outcome": "chocolate", "times": blank}, {"outcome": "vanilla", "times": 2}] * repeats
    result = bayes.result(COOKIE, "--data", bayes.write("\n".join(map(json.dumps, records)), "a.jsonl"))
    assert result["observations"] == 2 * repeats
    assert f"skipped {repeats} row" in result["warnings"][0]
    assert "whose count is blank" in result["warnings"][0]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_duration_is_in_seconds(bayes, unit):
    spans = pa.array([datetime.timedelta(minutes=1), None, datetime.timedelta(seconds=2)], pa.duration(unit))
    result = bayes.result(LINE, "--data", bayes.write(parquet(x=[30, 1, 3], y=spans), "a.parquet"))
    assert result["log_evidence"] == line_evidence([(30, 60), (3, 2)])
    assert "1 value blank" in result["warnings"][0]


@pytest.mark.parametrize("table", ['"y"\n"1",2\n', '"x","y"\n"1",2,3\n"2",4,5\n', '"x" "y"\n"1" 2 3\n'])
def test_row_names_from_r_are_named_as_the_cause(bayes, table):
    assert bayes.run(LINE, "--data", bayes.write(table, "a.csv")).refuses("a.csv:1:", "row names")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "A.CSV.GZ", "a.csv.bz2", "a.csv.xz"])
def test_a_piped_file_that_is_not_text_is_sent_to_data(bayes, name):
    outcome = bayes.run(LINE, "--skip-invalid", stdin=KINDS[name])
    assert outcome.refuses("<stdin>", "--data")
    assert "\\" not in outcome.err


def test_a_folder_is_refused_with_a_pattern_that_matches_its_files(bayes):
    for name in ("all.parquet/g=a/0.parquet", "all.parquet/g=b/0.parquet", "all.parquet/_SUCCESS"):
        bayes.write(KINDS["a.parquet"], name)
    assert bayes.run(LINE, "--data", "all.parquet").refuses('"all.parquet/**/*.parquet"')
    assert bayes.result(LINE, "--data", "all.parquet/**/*.parquet")["observations"] == 6
