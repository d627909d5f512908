"""Tables of counts, their file, and `weights`."""

import hashlib
import json
import math
import os
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.support import ALERTS, COIN, COOKIE, near

COUNTS = "counts: {a: {p: 3, q: 1}, b: {q: 2}}"
WEIGHTED = COOKIE + "weights: {outcome: 1/2}\n"
TABLES = {
    "format": "bayescli tables",
    "version": 1,
    "hypotheses": ["b", "a"],
    "tables": {"x": {"outcomes": ["p", "q"], "gaps": [1, 1, 1], "counts": [3, 2, 1]}},
}


def problem(table):
    return f"hypotheses: [a, b]\nlikelihood:\n  x: {{{table}}}\n"


def first(result):
    return next(iter(result["posterior"]["hypothesis"].values()))


@settings(max_examples=25)
@given(
    cells=st.lists(st.integers(0, 9), min_size=6, max_size=6).filter(any),
    extra=st.fractions(Fraction(1, 10), 50, max_denominator=10),
    key=st.sampled_from(["pooling", "smoothing"]),
)
def test_the_chances_are_those_of_the_documented_formulas(bayes, cells, extra, key):
    rows, total = [cells[:3], cells[3:]], sum(cells)

    def chance(row):
        pooled = [extra * sum(row) / total + (rows[0][v] + rows[1][v] + extra) / (total + 3 * extra) for v in range(3)]
        filled = np.add(row, pooled if key == "pooling" else extra)
        return filled[1] / filled.sum()

    a, b = map(chance, rows)
    named = [dict(zip("pqr", row, strict=True)) for row in rows]
    by_name = problem(f"{key}: {extra}, counts: {{a: {named[0]}, b: {named[1]}}}")
    by_bin = problem(f"{key}: {extra}, bins: [0, 2.5], counts: {{a: {rows[0]}, b: {rows[1]}}}")
    assert bayes.exact(by_name, "x=q") == bayes.exact(by_bin, "x=0") == [str(a / (a + b)), str(b / (a + b))]
    assert bayes.result(by_name, "x=q")["log_evidence"] == near(math.log((a + b) / 2))


def test_hypotheses_may_be_named_as_the_keys_of_a_table_are(bayes):
    text = "hypotheses: [counts, pooling]\nlikelihood:\n  x: {counts: {p: 3, q: 1}, pooling: {p: 1, q: 3}}"
    assert bayes.exact(text, "x=p") == ["3/4", "1/4"]


def test_a_bin_includes_its_lower_edge(bayes):
    binned = problem("smoothing: 1, bins: [0.1, 7], counts: {a: [0, 1, 2], b: [2, 1, 0]}")
    values = {"-1e300": 1 / 4, "0.0999": 1 / 4, "0.1": 1 / 2, "1/10": 1 / 2, "6.99": 1 / 2, "7": 3 / 4, "1e300": 3 / 4}
    assert [first(bayes.result(binned, f"x={value}")) for value in values] == near(list(values.values()))
    assert bayes.predict("\n".join(["x", *values]), problem=binned).numbers[:, 0].tolist() == list(values.values())
    assert bayes.run(binned, "x=tall").refuses("tall")
    assert bayes.predict("x\n1\ntall\n", problem=binned).refuses("new.csv:3", "tall")


@pytest.mark.parametrize(
    ("table", "word"),
    [
        (COUNTS, "exactly one"),
        (f"pooling: 1, smoothing: 1, {COUNTS}", "exactly one"),
        (f"pooling: 1, file: t.json, {COUNTS}", "exactly one"),
        (f"pooling: 0, {COUNTS}", "above 0"),
        (f"poling: 1, {COUNTS}", "pooling"),
        ("pooling: 1, counts: {a: {p: 1}}", '"b"'),
        ("pooling: 1, counts: {a: {p: 0}, b: {}}", "add up"),
        ("pooling: 1, counts: {a: {p: -1}, b: {p: 2}}", "-1"),
        ("pooling: 1, counts: {a: {p: 0.5}, b: {p: 2}}", "0.5"),
        ("pooling: 1, bins: [2, 1], counts: {a: [1, 1, 1], b: [1, 1, 1]}", "low to high"),
        ("pooling: 1, bins: [1], counts: {a: [1, 1, 1], b: [1, 1]}", "2 counts"),
    ],
)
def test_bad_tables(bayes, table, word):
    assert bayes.run(problem(table)).refuses("problem.yaml:3", word)


def test_a_file_of_tables_is_found_beside_its_problem_and_matched_by_name(bayes):
    text = json.dumps(TABLES)
    table = f"smoothing: 1, file: t.json, digest: '{hashlib.sha256(text.encode()).hexdigest()[:16]}'"
    path = bayes.write(problem(table), "models/m.yaml")
    for ending in ("\n", "\r\n"):
        bayes.write(text + ending, "models/t.json")
        assert first(bayes("run", path, "x=p", "--exact", "--format", "json").json) == "8/11"  # 4/6 to 1/4
    bayes.write(text.replace("[3, 2, 1]", "[3, 2, 2]"), "models/t.json")
    assert bayes("run", path).refuses("t.json", "not the file that was written")
    os.remove("models/t.json")
    assert bayes("run", path).refuses("t.json", "not there")


def with_table(**changes):
    return TABLES | {"tables": {"x": TABLES["tables"]["x"] | changes}}


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (b"", "damaged"),
        (json.dumps(TABLES).encode()[:-9], "damaged"),
        (b"\x80\x04\xff", "damaged"),
        ([], "damaged"),
        (TABLES | {"format": "other"}, "not a file of tables"),
        (TABLES | {"version": 2}, "upgrade"),
        (TABLES | {"hypotheses": ["a", "c"]}, 'no counts for "b"'),
        (TABLES | {"hypotheses": [1, 2]}, "damaged"),
        (TABLES | {"hypotheses": ["a", "b", "a"]}, "damaged"),
        (TABLES | {"tables": {}}, 'no table for "x"'),
        (TABLES | {"tables": None}, "damaged"),
        (with_table(outcomes=[1, 2]), "damaged"),
        (with_table(outcomes=["p", "p"]), "damaged"),
        (with_table(gaps=[1, 1, 9]), "damaged"),
        (with_table(gaps=[1, -1, 1]), "damaged"),
        (with_table(gaps=[1, 0, 1]), "damaged"),
        (with_table(counts=[3, 2]), "damaged"),
        (with_table(counts=[3]), "damaged"),
        (with_table(counts=[3, 2, -1]), "damaged"),
        (with_table(counts=[3, 2, 1.5]), "damaged"),
        (with_table(counts=[3, 2, 10**30]), "damaged"),
    ],
)
def test_bad_files_of_tables(bayes, content, word):
    bayes.write(content if isinstance(content, bytes) else json.dumps(content), "t.json")
    assert bayes.run(problem("smoothing: 1, file: t.json"), "x=p").refuses("t.json", word)


def test_a_weight_is_a_power_in_every_command(bayes):
    def bowl(vanilla, chocolate):
        odds = math.sqrt(1.5**vanilla * 0.5**chocolate)
        return odds / (1 + odds)

    assert first(bayes.result(WEIGHTED, "vanilla*3", "chocolate")) == near(bowl(3, 1))
    assert first(bayes.result(WEIGHTED, stdin="vanilla\n" * 500 + "chocolate\n" * 290)) == near(bowl(500, 290))
    assert bayes.predict("vanilla*3\nchocolate\n", problem=WEIGHTED).numbers[:, 0] == near(
        [bowl(3, 0), bowl(0, 1)], 1e-5
    )
    root = bayes("tree", "problem.yaml", "--format", "json").json
    assert first(root["children"][0]["children"][1]) == near(bowl(1, 1))
    assert bayes.ask(WEIGHTED, "P(next vanilla)", "vanilla") == near(0.5 + bowl(1, 0) / 4)
    bayes.run(WEIGHTED, "--state", "s.json", "vanilla*2")
    assert first(bayes.result(WEIGHTED, "--state", "s.json", "chocolate")) == near(bowl(2, 1))
    assert bayes.run(WEIGHTED.replace("1/2", "1/3"), "--state", "s.json").refuses("s.json", "different")


@pytest.mark.parametrize("count", [2, 3000])
def test_a_weight_on_a_density(bayes, count):
    x = np.random.default_rng(0).normal(0.5, 1, count)
    text = "hypotheses: [a, b]\nlikelihood: {x: {a: 'Normal(0, 1)', b: 'Normal(1, 1)'}}\nweights: {x: 0.01}"
    log_odds = (stats.norm.logpdf(x) - stats.norm.logpdf(x, 1)).sum() + stats.norm.logsf(2) - stats.norm.logsf(1)
    result = bayes.result(text, stdin="\n".join([*map(str, x), "> 2"]))
    assert first(result) == near(1 / (1 + math.exp(-0.01 * log_odds)))


def test_a_weight_of_0_ignores_even_an_impossibility(bayes):
    text = ALERTS.replace("70%", "0") + "weights: {errors: 0, latency: 1}"
    assert bayes.exact(text, "errors", "latency") == ["9/19", "6/19", "4/19"]
    assert bayes.predict("errors,latency\nyes,yes\n", problem=text).numbers[0] == near([9 / 19, 6 / 19, 4 / 19], 1e-5)


def test_a_state_knows_its_counts(bayes):
    text = problem(f"smoothing: 1, {COUNTS}")
    bayes.run(text, "--state", "s.json", "x=p")
    assert bayes.exact(text, "--state", "s.json", "x=p") == ["64/73", "9/73"]
    for old, new in (("p: 3", "p: 4"), ("smoothing", "pooling"), ("smoothing: 1", "smoothing: 2")):
        assert bayes.run(text.replace(old, new), "--state", "s.json").refuses("different")


@pytest.mark.parametrize(
    ("text", "arguments", "word"),
    [
        (COOKIE + "weights: {outcome: 1.5}", [], "between 0 and 1"),
        (COOKIE + "weights: {outcome: -1}", [], "between 0 and 1"),
        (COOKIE + "weights: {flavour: 1}", [], "not an observed variable"),
        (COIN + "weights: {toss: 0.5}", [], "only unknown"),
        (WEIGHTED + "without_replacement: yes", [], "without replacement"),
        (WEIGHTED, ["vanilla", "--exact"], "weight"),
        (WEIGHTED, ["vanilla*2", "-q", "waic"], "weights"),
        (WEIGHTED, ["vanilla*2", "-q", "loo"], "weights"),
        (WEIGHTED, ["-q", "P(Bowl 1 | vanilla)"], "has a weight"),
        (COIN + "target: label", [], "there are none"),
        (ALERTS + "target: errors", [], "holds the answer"),
        (ALERTS + "target: cause", ["cause=db,errors=yes"], "it is the target"),
    ],
)
def test_what_weights_and_targets_refuse(bayes, text, arguments, word):
    assert bayes.run(text, *arguments).refuses(word)


def test_weighted_evidence_is_not_compared(bayes):
    paths = [bayes.write(text + "observations: [vanilla]", f"{at}.yaml") for at, text in enumerate([COOKIE, WEIGHTED])]
    assert bayes("compare", *paths).refuses("1.yaml", "weights")
