"""Reading a labelled table: its features, its bad input, and the ways in which it may arrive."""

import csv
import gzip
import io
import json
import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support import csv_text, labelled, near

ROWS = "label,colour,size\na,red,1\na,red,2\nb,blue,2\nb,red,1\n"
LEARN = ("--target", "label", "-o", "model.yaml")


def names(outcome):
    return {feature["name"] for feature in outcome.json["features"]}


def written(bayes):
    """But for the title, which names the data. The files are then removed."""
    files = [bayes.folder / name for name in ("model.yaml", "model.tables.json")]
    problem, tables = (file.read_bytes() for file in files)
    for file in files:
        file.unlink()
    return problem.split(b"\n", 1)[1], tables


def test_columns_that_tell_nothing_are_left_out(bayes):
    random = np.random.default_rng(0)
    y, far = np.arange(60) % 2, random.choice(10**7, 60, replace=False)
    identifiers = {"serial": random.permutation(60), "user_id": far, "name": [f"person {at}" for at in range(60)]}
    useless = {"same": ["x"] * 60, "one": ["1", "1.0", "NA"] * 20, "empty": ["", "NA"] * 30}
    rows = csv_text(label=y, price=far, **identifiers, **useless)
    reasons = {"same": "constant", "one": "constant", "empty": "always blank"}
    assert bayes.learn(rows).json["left_out"] == dict.fromkeys(identifiers, "an identifier") | reasons
    assert names(bayes.learn(rows)) == {"price"}
    assert names(bayes.learn(rows, "--feature", "serial,name", "--feature", "same")) == {"serial", "name"}


def test_dates_become_their_parts(bayes):
    times = [f"{2019 + at % 2}-0{1 + at % 3}-1{at % 7} 0{at % 5}:{10 + at % 4}" for at in range(40)]
    columns = {"seen at": times, "day": [time[:10] for time in times], "clock": [time[11:] for time in times]}
    day, clock = ["year", "month", "weekday"], ["hour", "minute"]
    parts = {"seen at": day + clock, "day": day, "clock": clock}
    outcome = bayes.learn(csv_text(label=np.arange(40) % 5, **columns), "--plain")
    assert names(outcome) == {f"{name}_{part}" for name, each in parts.items() for part in each}
    # Each hour has eight rows of one class, and each minute two of every class.
    assert bayes.predict("clock\n03:11\n").numbers[0] == near(np.array([1, 1, 1, 9, 1]) / 13, 1e-5)


def test_a_formula_is_a_feature(bayes):
    rows = "label,at\n" + "day,2020-01-01 12:00\n" * 3 + "night,2020-01-02 23:10\n" * 3
    assert names(bayes.learn(rows, "--feature", "hr=hour(at)", "--plain")) == {"hr"}
    assert bayes.predict("at\n5 May 2021 11:59 pm\n").table[1] == bayes.predict("hr\n23\n").table[1] == ["0.2", "0.8"]
    assert bayes("run", "model.yaml", "hr=23", "--format", "json").json["posterior"]["hypothesis"]["day"] == near(0.2)
    assert bayes.learn(rows + "day,soon\n", "--feature", "hr=hour(at)").refuses("old.csv:8", "soon")


def test_spellings_of_one_value_are_one(bayes):
    summary = bayes.learn("label,x,n\na,Red,07\nA,red,7.0\na, red,7\nb,blue,8\nb,BLUE,8.00\n", "--plain").json
    assert summary["classes"] == {"a": 3, "b": 2}
    odds = 3 / 2 * (4 / 5 * 4) ** 2
    assert bayes.predict("x,n\nRED,7e0\n").numbers[0, 0] == near(odds / (1 + odds), 1e-5)


def test_letter_case_that_tells_the_classes_apart_is_kept(bayes):
    bayes.learn("label,gene\n" + "tall,AA\n" * 18 + "short,aa\n" * 18, "--plain")
    assert bayes.predict("gene\nAA\naa\n").table[1:] == [["0.05", "0.95"], ["0.95", "0.05"]]


def test_labels_are_not_taken_for_the_numbers_that_were_asked_for(bayes):
    assert bayes.learn(ROWS, "--kind", "colour=bins", "--skip-invalid").json["left_out"] == {
        "colour": "too few numbers"
    }


def test_a_stray_word_among_measurements(bayes):
    y, x = np.arange(60) % 2, np.random.default_rng(0).normal(size=59).tolist()
    assert bayes.learn(csv_text(label=y, x=[*x, "unknown"])).refuses("old.csv:61", "unknown", "--skip-invalid")
    assert "1 cell" in bayes.learn(csv_text(label=y, x=[*x, "unknown"]), "--skip-invalid").err
    skipped = (bayes.folder / "model.yaml").read_text()
    assert bayes.learn(csv_text(label=y, x=[*x, "NA"])).status == 0
    assert (bayes.folder / "model.yaml").read_text() == skipped


def chance_of_a(bayes, *arguments):
    return bayes("run", "model.yaml", *arguments, "--format", "json").json["posterior"]["hypothesis"]["a"]


def saved(bayes, name, **columns):
    if name.endswith(".parquet"):
        pyarrow.parquet.write_table(pa.table(columns), name)
        return name
    records = (json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in zip(*columns.values(), strict=True))
    return bayes.write(csv_text(**columns) if name.endswith(".csv") else "".join(records), name)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl", "rows.parquet"])
def test_long_integers_are_labels(bayes, name):
    one = 900719925474099201
    data = saved(bayes, name, label=["a", "b"] * 8, account=[one, one + 1] * 8, serial=list(range(one, one + 16)))
    summary = bayes("learn", data, *LEARN, "--plain", "--format", "json").json
    assert summary["left_out"] == {"serial": "an identifier"}
    new = saved(bayes, name, account=[one, one + 1, one + 2])
    assert bayes("predict", "model.yaml", new).numbers[:, 0] == near(np.array([0.9, 0.1, 0.5]))
    assert [chance_of_a(bayes, f"account={one + at}") for at in range(3)] == near([0.9, 0.1, 0.5])
    assert chance_of_a(bayes, "--data", saved(bayes, name, account=[one + 1, one + 2])) == near(0.1)


def test_long_integers_are_measurements_on_request(bayes):
    rows = csv_text(label=["a"] * 30 + ["b"] * 30, x=[at * 17 * 10**12 for at in range(1, 61)])
    assert bayes.learn(rows).refuses("old.csv:60", "many digits", "x=bins")
    assert bayes.learn(rows, "--kind", "x=bins").status == 0
    assert bayes.predict(f"x\n{10**17}\n", "--top", 1).table[1][0] == "b"


def test_codes_that_spell_one_number_are_kept_if_the_classes_tell_them_apart(bayes):
    bayes.learn("label,code\n" + "a,250.1\nb,250.10\n" * 18, "--plain", "--kind", "code=categories")
    assert bayes.predict("code\n250.1\n250.10\n250.100\n").numbers[:, 0] == near(np.array([0.95, 0.05, 0.5]))
    assert [chance_of_a(bayes, f"code={code}") for code in ("250.1", "250.10")] == near([0.95, 0.05])
    assert chance_of_a(bayes, "--data", bayes.write("code\n250.10\n", "one.csv")) == near(0.05)


def test_codes_that_spell_one_number_are_otherwise_one(bayes):
    bayes.learn("label,code\na,07\na,07\na,7.0\nb,8\nb,8\nb,8\n", "--plain", "--kind", "code=categories")
    assert "'07': 3" in (bayes.folder / "model.yaml").read_text()
    assert bayes.predict("code\n7\n07\n8.0\n").numbers[:, 0] == near(np.array([0.8, 0.8, 0.2]))


@pytest.mark.parametrize("rows", [4, 1500])
def test_a_total_is_no_class(bayes, rows):
    table = "label,x\n" + "a,1\nb,2\n" * rows
    assert bayes.learn(f"{table}Total,{3 * rows}\n").refuses(f"old.csv:{2 * rows + 2}", "a total", "--skip-invalid")
    assert bayes.learn(f"{table}Total,{3 * rows}\n", "--skip-invalid").json["classes"] == {"a": rows, "b": rows}
    assert bayes.learn(f"{table}Total,2\n").json["classes"]["Total"] == 1


def test_the_total_of_a_long_table_includes_earlier_blocks(bayes):
    assert bayes.learn("label,x\n" + "a,1\nb,2\n" * 300_000 + "Total,900000\n").refuses("a total")


@pytest.mark.parametrize("pattern", ["{day}.0{month}.2024", "2024-0{month}-{day}"])
def test_a_stray_word_among_dates(bayes, pattern):
    days = [pattern.format(day=13 + at % 11, month=1 + at % 2) for at in range(16)]
    rows = csv_text(label=["a", "b"] * 8, day=days)
    assert names(bayes.learn(rows)) == {"day_month", "day_weekday"}
    assert bayes.learn(rows + "a,unknown\n").refuses("old.csv:18", "not a date", "--skip-invalid")
    assert names(bayes.learn(rows + "a,unknown\n", "--skip-invalid")) == {"day_month", "day_weekday"}


@pytest.mark.parametrize("rows", [40, 40_000])
@pytest.mark.parametrize(("pattern", "unit"), [("${}.50", "$"), ("{} kg", "kg"), ("{}°C", "°C"), ("{} €", "€")])
def test_numbers_with_a_unit(bayes, monkeypatch, rows, pattern, unit):
    monkeypatch.setattr("bayescli.data.training.table._SURE_ROWS", 30_000)
    table = csv_text(label=np.arange(rows) % 2, x=list(map(pattern.format, range(rows))), other=np.arange(rows) % 3)
    assert bayes.learn(table).refuses("old.csv:2", f'the unit "{unit}"', "--skip-invalid", "x=categories")
    assert bayes.learn(table, "--skip-invalid").json["left_out"] == {"x": "numbers with a unit"}


def test_measurements_that_are_mostly_a_placeholder(bayes):
    rows = csv_text(label=np.arange(100) % 2, x=[*np.arange(40) / 8, *["-"] * 60])
    assert bayes.learn(rows).refuses("old.csv:42", '"-" is not a number')


def test_codes_with_numbers_in_them_are_labels(bayes):
    numbers = np.arange(120) % 40
    codes = {
        "cabin": [f"C{at}" for at in numbers],
        "seat": [f"{at}{'ABCD'[at % 4]}" for at in numbers],
        "street": [f"{at}th" for at in numbers],
        "ticket": [f"PC {at}" if at % 3 == 0 else 1000 + at for at in numbers],
    }
    features = bayes.learn(csv_text(label=np.arange(120) % 2, **codes)).json["features"]
    assert {one["name"]: one["kind"] for one in features} == dict.fromkeys(codes, "categories")


@pytest.mark.parametrize(
    ("rows", "arguments", "words"),
    [
        (ROWS.replace("label", "lable"), [], ['no column "label"', 'did you mean "lable"', '"colour"', '"size"']),
        (ROWS, ["--feature", "shape"], ['no column "shape"', '"label"', '"colour"', '"size"']),
        (ROWS, ["--feature", "big=weight > 1"], ['no column "weight"', '"colour"']),
        (ROWS, ["--exclude", "shape"], ['no column "shape"', '"colour"']),
        (ROWS, ["--feature", "label"], ["gives away the target"]),
        (ROWS, ["--feature", "twice=2 * label"], ["gives away the target"]),
        (ROWS, ["--feature", "size,size"], ["twice"]),
        (ROWS, ["--feature", "size", "--exclude", "size"], ["also excluded"]),
        (ROWS, ["--feature", "log(size)"], ["no name"]),
        (ROWS, ["--feature", "inverse=1 / (size - 1)"], ["old.csv:2", "not a finite number"]),
        (ROWS, ["--kind", "size=curve"], ["categories"]),
        (ROWS, ["--kind", "shape=bins"], ["not a feature"]),
        (ROWS, ["--kind", "colour=density"], ['"red" is not a number']),
        (ROWS, ["-o", "old.csv"], ["overwrite"]),
        (ROWS, ["-o", "-"], ["cannot be a problem file"]),
        (ROWS, ["-o", "nowhere/model.yaml"], ["cannot write"]),
        (ROWS + "a,red,1,2\n", [], ["old.csv:6"]),
        ("label,x\na,1\na,2\n", [], ["only one class"]),
        ("label,x\n", [], ["no rows"]),
        ("", [], ["no rows"]),
        ("label,x\n,1\nNA,2\n", [], ["no rows that have a class"]),
        ("label,x\na,1\nb,1\n", [], ["no feature", "constant"]),
        ("label\na\nb\n", [], ["no feature"]),
        pytest.param(csv_text(label=np.arange(99) / 7, x=np.arange(99) % 2), [], ["99 different"], id="measurements"),
    ],
)
def test_bad_input_leaves_the_old_problem_whole(bayes, rows, arguments, words):
    bayes.write("as it was", "model.yaml")
    assert bayes.learn(rows, *arguments).refuses(*words)
    assert (bayes.folder / "model.yaml").read_text() == "as it was"
    assert sorted(os.listdir()) == ["model.yaml", "old.csv"]


def test_however_the_rows_arrive_the_same_bytes_are_written(bayes, request, monkeypatch):
    columns = {name: np.asarray(one).tolist() for name, one in labelled(400).items()}
    rows = csv_text(**columns)
    summary, expected = bayes.learn(rows, "--jobs", 1), written(bayes)
    assert {feature["kind"] for feature in summary.json["features"]} == {"categories", "bins", "density"}
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    bayes.write("".join(json.dumps(record) + "\n" for record in records), "old.jsonl")
    bayes.write(gzip.compress(rows.encode()), "old.csv.gz")
    pyarrow.parquet.write_table(pa.table(columns), "old.parquet")
    for at in (0, 1):
        bayes.write(csv_text(**{name: one[200 * at : 200 * at + 200] for name, one in columns.items()}), f"p{at}.csv")
    for data in ("old.jsonl", "old.csv.gz", "old.parquet", "p*.csv", "-"):
        assert bayes("learn", data, *LEARN, stdin=rows).status == 0
        assert written(bayes) == expected, data
    request.getfixturevalue("small_blocks")
    monkeypatch.setattr("bayescli.data.training.spool._IN_MEMORY_BYTES", 500)
    monkeypatch.setattr("bayescli.data.training.column._ROWS_AT_ONCE", 50)
    for data, jobs in (("old.csv", 1), ("old.csv", 3), ("-", 2)):
        assert bayes("learn", data, *LEARN, "--jobs", jobs, stdin=rows).status == 0
        assert written(bayes) == expected, (data, jobs)


def test_a_data_file_whose_name_is_not_utf_8(bayes):
    try:
        data = bayes.write(ROWS, os.fsdecode(b"caf\xe9.csv"))
    except OSError:
        pytest.skip("this file system has no such names")
    assert bayes("learn", data, *LEARN, "--plain").status == 0
    assert bayes.predict("colour\nred\n").table[1] == ["0.6", "0.4"]


def test_a_spool_with_nowhere_to_spill(bayes, monkeypatch):
    monkeypatch.setattr("bayescli.data.training.spool._IN_MEMORY_BYTES", 0)
    monkeypatch.setattr("tempfile.tempdir", str(bayes.folder / "gone"))
    assert bayes.learn(ROWS).refuses("temporary file", "TMPDIR")


ODD = [
    *("yes", "no", "true", "~", "rest", "counts", "file", "pooling", "bins", "formula", "times", "note", "likelihood"),
    *("<<", "a: b", "# c", "*d", "x*3", "a,b", 'say "x"', "it's", "=1+1", "> 5", "1..3", "1/2", "3:1", "not x", "e"),
    *("pi", "a=b", "[x]", "{y}", "two\nlines", "tab\tbed", "naïve", "猫", "a\u2028b", "a\x85b", "a\\b", "`q`", "-"),
    *("2020-01-01x", "0x1F", "inf", "outcome", "next", "values", "a.json", "long " * 40 + "name"),
]
NAMES = st.sampled_from(ODD) | st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=4).map("q{}z".format)


@given(
    names=st.lists(NAMES, min_size=6, max_size=6, unique_by=str.casefold),
    is_beside=st.booleans(),
)
@example(names=["a\xa0b", "c\x85d", "e\xa0f", "g\x85h", "i\xa0j", "k\u2028l"], is_beside=False)
@example(names=["a\xa0b", "c\x85d", "e\xa0f", "g\x85h", "i\xa0j", "k\u2028l"], is_beside=True)
@example(names=["a", "b", "two\nlines", "x", "p", "q"], is_beside=False)
@example(names=["counts", "smoothing", "x", "y", "p", "q"], is_beside=False)
@example(names=["a", "b", "counts", "file", "p", "q"], is_beside=True)
def test_odd_names_survive_the_learnt_file(bayes, monkeypatch, names, is_beside):
    monkeypatch.setattr("bayescli.render.learnt_problem._MOST_READ_OUTCOMES", 0 if is_beside else 32)
    one, other, first, second, this, that = names
    rows = io.StringIO()
    csv.writer(rows).writerows([["label", first, second], *[[one, this, that]] * 3, *[[other, that, this]] * 3])
    assert bayes.learn(rows.getvalue(), "--plain").json["classes"] == {one: 3, other: 3}
    outcome = bayes.predict(rows.getvalue(), "-o", "out.parquet", "--score", "--format", "json")
    assert (outcome.json["rows"], outcome.json["log_loss"], outcome.err) == (6, near(np.log(17 / 16)), "")
    assert pyarrow.parquet.read_table("out.parquet").to_pylist()[0] == near({one: 16 / 17, other: 1 / 17})
