"""No CSV file has a label that a spreadsheet would run, whether it cuts lines at commas or at semicolons."""

import csv
import io
import json
import re

import pytest
from hypothesis import given

from bayescli.render.csv_text import cell
from tests.render.labels import LABELS

RUNNABLE = ["=A1", "+A1", "-A1", "@A1", " =A1", "\t=A1", "＝A1", "\ufeff=A1", "x;=A1", 'x,y;"=A1', "x\n=A1", 'x",=A1']


def formulas(text):
    cells = (one for mark in ",;" for row in csv.reader(io.StringIO(text), delimiter=mark) for one in row)
    return [one for one in cells if re.match(r"[\s\ufeff]*[-=+@＝](?![\d.]+(,|$))", one)]


@pytest.mark.parametrize("label", RUNNABLE)
def test_every_writer(bayes, label):
    def written(name, **content):
        return bayes.write(json.dumps(content), name)

    rows = {label: {label: 3, "other": 1}, "rival": {label: 1, "other": 1}}
    seen = {"observations": [{"seen": label}], "queries": ["mode(hypothesis)"]}
    table, twin = (written(name, hypotheses=list(rows), likelihood={"seen": rows}, **seen) for name in ("a", "=b"))
    named = written("c", parameters={f"{label}p": [1, 2]}, likelihood={f"{label}v": {label: 0.5, "other": "rest"}})
    members = written("d", parameters={f"{label}p": {"values": [1, 2], "for": "shop"}}, likelihood={"seen": 0.5})
    record = json.dumps({"seen": label, f"{label}c": label}) + "\n"
    data = bayes.write(record, "rows.jsonl")
    for arguments in [
        ("run", table, "--format", "csv"),
        ("run", named, "--format", "csv"),
        ("run", members, "seen", "--format", "csv"),
        ("run", table, "--data", data, f"--by={label}c", "--format", "csv"),
        ("compare", table, twin, "--format", "csv"),
        ("sample", table, "-n", 20),
        ("sample", named, "-n", 20),
        ("predict", table, data, f"--keep={label}c"),
        ("predict", table, data, "--top", 2),
        ("predict", named, data),
    ]:
        outcome = bayes(*arguments)
        assert outcome.status == 0, (arguments, outcome.err)
        assert formulas(outcome.out) == [], arguments


@given(LABELS)
def test_any_label_gains_only_apostrophes(label):
    line = f"{cell(label)},{cell(label)}"
    assert formulas(line) == []
    assert [one.replace("'", "") for one in next(csv.reader([line]))] == [label.replace("'", "")] * 2


@pytest.mark.parametrize("label", ["-1", "+2.5", "-1e-05", "a-b", "a;b", "x=1"])
def test_what_cannot_run_is_left_alone(label):
    assert cell(label) == label
