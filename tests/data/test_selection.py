"""`where` and `times`."""

import csv
import io
import json

import pytest

from tests.support import COOKIE, bowls

TABLE = """\
outcome,shop,size,limit,n,day,is new
vanilla,North,1,1.0,2,2024-01-05,yes
chocolate,north,2.50,2.5,1,2024-02-05,no
vanilla,South,3,9,4,2023-02-05,TRUE
vanilla,NA,NA,9,8,2023-02-05,no
broken,Lab,large,9,16,2023-02-05,no
"""


@pytest.fixture(params=["a.csv", "a.jsonl"])
def problem(bayes, request):
    records = "\n".join(map(json.dumps, csv.DictReader(io.StringIO(TABLE))))
    name = bayes.write(TABLE if request.param == "a.csv" else "\n" + records, request.param)
    return lambda more: f"{COOKIE}constants: {{most: 2}}\nobservations:\n  file: {name}\n  {more}"


@pytest.mark.parametrize(
    ("where", "vanilla", "chocolate"),
    [
        ("shop == north", 2, 1),
        ('"North" == Shop', 2, 1),
        ("outcome != broken", 14, 1),
        ("shop != Lab and size > most", 4, 1),
        ("shop != NA and shop != Lab", 6, 1),
        ("size == limit", 2, 1),
        ("year(day) == 2024", 2, 1),
        ('day >= "2024-01-05"', 2, 1),
        ('"2023-12-31" < day < "2024-02-05"', 2, 0),
        ("`is new`", 6, 0),
        ("n < 16 and (n == 8 or size < 2)", 10, 0),
    ],
)
def test_where_comes_first_and_times_repeats(bayes, problem, where, vanilla, chocolate):
    assert bayes.exact(problem(f"where: '{where}'\n  times: n")) == bowls(vanilla, chocolate)


def test_what_where_cannot_decide_or_never_finds_is_said(bayes, problem):
    warnings = bayes.result(problem("where: shop != Lab and shop != Nroth"))["warnings"]
    assert 'no row has shop = "Nroth"' in warnings[0]
    assert "skipped 1 row where a blank" in warnings[1]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("where: n > 100", ["problem.yaml:8:", "keeps no row of the 5"]),
        ("where: shop == East", ["keeps no row", 'no row has shop = "East"']),
        ("where: size > 1", [":6:", '"large" is not a number']),
        ("where: sise > 1", ['"sise"']),
        ("where: day >= 2024-02-01", ['in quotes: "2024-02-01"']),
        ('where: day >= "2024-02-30"', ["problem.yaml:8:", "is not a date"]),
        ('where: day >= "01/02/2024"', ["day or the month first"]),
        ('where: day >= "2024-02-01 10:00"', ["hour()"]),
        ('where: shop >= "2024-02-01"', ['"North" is not a date']),
        ("where: 1 > 0", ["names no column"]),
        ("where: n < 16\n  times: size", [":3:", "is not a count"]),
        ("times: number", ['no column "number"']),
        ("wear: n > 1", ['"wear" is not a key of a data file']),
    ],
)
def test_refused(bayes, problem, more, words):
    assert bayes.run(problem(more)).refuses(*words)


def test_where_cannot_use_a_parameter(bayes):
    bayes.write("x\n1\n", "a.csv")
    problem = "parameters: {m: [0, 1]}\nlikelihood: {x: Normal(m, 1)}\nobservations: {file: a.csv, where: x > m}"
    assert bayes.run(problem).refuses("problem.yaml:3:", '"m"', "parameter")


def test_they_need_columns_and_are_not_applied_to_data(bayes, problem):
    bayes.write("vanilla\n", "lines.txt")
    assert bayes.run(COOKIE + "observations: {file: lines.txt, times: n}").refuses("lines.txt:1:", "no header")
    assert "not applied to --data" in bayes.result(problem("times: n"), "--data", "lines.txt")["warnings"][0]


def test_a_word_that_is_both_a_column_and_a_value_is_refused(bayes):
    bayes.write("arm,treatment,outcome\ncontrol,none,vanilla\nTreatment,aspirin,chocolate\n", "a.csv")
    problem = COOKIE + "observations:\n  file: a.csv\n  where: "
    assert bayes.run(problem + "arm != treatment", "--skip-invalid").refuses("yaml:7:", "both a column and a value")
    assert bayes.exact(problem + 'arm != "treatment"') == bowls(1, 0)
    assert bayes.exact(problem + "treatment != arm") == bowls(1, 1)


@pytest.mark.parametrize(
    "days", [("2024-02-29 23:59", "2024-03-01 00:00"), ("29/02/2024", "01/03/2024"), ("29 Feb 2024", "1 March 2024")]
)
def test_dates_are_compared_by_the_day_however_they_are_written(bayes, days):
    bayes.write("day,outcome\n{},vanilla\n{},chocolate\n".format(*days), "a.csv")
    assert bayes.exact(COOKIE + 'observations:\n  file: a.csv\n  where: day <= "2024-02-29"') == bowls(1, 0)
