"""Tables as people save them."""

import csv
import io
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bayescli.data.quoting import Quotes
from tests.support import ALERTS, COOKIE, LINE, bowls, line_evidence

ROWS = [(0.5, 1234.5), (1.125, -2), (3, 0.25)]
CLEAN = "x,y\n0.5,1234.5\n1.125,-2\n3,0.25\n"


@pytest.fixture(params=["file", "stdin"])
def read(bayes, request):
    def run(problem, table, *arguments):
        source = ["--data", bayes.write(table, "a.csv")] if request.param == "file" else []
        return bayes.run(problem, "--format", "json", *source, *arguments, stdin=None if source else table)

    return run


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n").replace("y,", "y"),
        CLEAN.replace("\n", "\n\n  \n,\n"),
        "sep=;\nX;Y\n0,5;1234,5\n1,125;-2\n3;0,25\n",
        "x;y\n0,5;1.234,5\n1,125;-2\n3;0,25\n",
        "x\ty\n0,5\t1\xa0234,5\n1,125\t−2\n3\t0,25\n",
        'x,y\n0.5,"1,234.5"\n1.125,-2\n3,25%\n',
        'x,y\n"0,5","1234,5"\n"1,125",-2\n3,"0,25"\n',
        '"x", "y", "note"\n"0.5", "1234.5", "a, b"\n"1.125", "-2", ""\n"3", "0.25", "c"\n',
        'note,x,y\n"two\n\nlines, ""quoted""",0.5,1234.5\n5" disk,1.125,-2\n"x,y\n1,2",3,0.25\n',
        '"a long\nname",x,y\n,0.5,1234.5\n,1.125,-2\n,3,0.25\n',
        ",y,x\n0,1234.5,0.5\n1,-2,1.125\n2,0.25,3\n",
        "y\n\nMeasurements of y, against x\nby,the lab\n\n" + CLEAN,
        "# it's \"raw\n# y: height\n" + CLEAN,
        "x,y\n0.5,1234.5\n\ufeffx,y\n1.125,-2\nx,y\n3,0.25\n",
        b"x,y,town\n0.5,1234.5,Z\xfcrich\n1.125,-2,\n3,0.25,\n",
    ],
)
def test_it_gives_the_clean_tables_result(read, table):
    result = read(LINE, table).json
    assert (result["log_evidence"], result["observations"]) == (line_evidence(ROWS), 3)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('x,y\n1,"1,234"\n2,5\n', [":2:", "decimals or thousands"]),
        ("x;y\n1;1.234\n2,5;7\n", [":2:3", 'point in "1.234"']),
        ("x;y\n1;1.234\n2;987\n", [":2:3", 'point in "1.234"']),
        ("x;y\n1;1,234\n2.5;7\n", [":2:3", 'comma in "1,234"']),
        ("x,y\n1,(2.5)\n", [":2:3", "could be negative"]),
        ("x,y\n1,2\n1,2,5\n", [":3:", "3 cells", "header has 2"]),
        ("x,y,z\n1,2,3\n1,2\n", [":3:", "2 cells"]),
        ("x,y\n1,2\n# a note\n", [":3:", "above the header"]),
        ("x,y,Y\n1,2,3\n", None),
        ("x,Y,Y\n1,2,3\n", [":1:", 'columns 2 and 3 could both be "y"']),
        ("w,y\n1,2\n", [":1:", 'no column "x"', '"w", "y"']),
        ("x,y,slope\n1,2,3\n", ['"slope" is both a column and']),
        ("1,2\nx,y\n3,4\n", [":1:"]),
        ("a,b,c\nq,1,2\nn,x,y\nr,3,4\n", [":2:", "stands above the header"]),
        ('x,y,z\n1,2,"a\n3,4,b\n', [":2:", "a quote opens"]),
        ('x,y,z\n1,2,a\n1,2,"a\n3,4,b\n5,6,"c\n', [":3:", "a quote opens"]),
        ("n,x,y\na,1,2\nb,3,4\nTotal,4,6\n", [":4:", "a total"]),
        ('n,x,y\n"a\nb",1,2\n\nc,3,four\n', [":5:5", '"four" is not a number']),
        ("a,b\n1,2\n", [":1:", "header", '"y"']),
        ("1.5,2.5\n2.5,3.5\n", [":1:", "header", '"y"']),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, table, words):
    if words is None:  # the exact name wins
        assert read(LINE, table).json["log_evidence"] == line_evidence([(1, 2)])
    else:
        assert read(LINE, table).refuses(*words)


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("x;y\n1;1,234\n", [(1, 1.234)]),
        ("x;y\n1;1.234\n", [(1, 1.234)]),
        ("x;y\n1;1.234\n2;1.000,5\n", [(1, 1234), (2, 1000.5)]),
        ('x,y\n1,"1,234"\n2,987.5\n', [(1, 1234), (2, 987.5)]),
    ],
)
def test_other_cells_settle_a_mark_before_three_digits(read, table, rows):
    assert read(LINE, table).json["log_evidence"] == line_evidence(rows)


def test_other_cells_settle_whether_the_day_comes_first(read):
    problem = LINE.replace("* x", "* month(x)")
    assert read(problem, "x,y\n01/02/2024,2\n13/03/2024,1\n").json["log_evidence"] == line_evidence([(2, 2), (3, 1)])
    assert read(problem, "x,y\n01/02/2024,2\n03/13/2024,1\n").json["log_evidence"] == line_evidence([(1, 2), (3, 1)])
    assert read(problem, "x,y\n01/02/2024,2\n").refuses(":2:", "day or the month first")


def test_labels_and_names_in_another_case_or_spelling(read):
    problem = COOKIE.replace("likelihood:\n", "likelihood:\n cookie flavour:\n")
    result = read(problem, "Cookie_Flavour\nVANILLA\n vanilla \nChocolate\n", "--exact").json
    assert list(result["posterior"]["hypothesis"].values()) == bowls(2, 1)


def test_no_row_is_dropped_without_a_word(read):
    result = read(LINE, "A title\nx,y\n1,2\nNA,3\n4,?\nx,y\n5,junk\n6\n", "--skip-invalid").json
    assert result["log_evidence"] == line_evidence([(1, 2)])
    said = "\n".join(result["warnings"])
    for words in (
        "1 line above the header",
        "1 value blank",
        "1 observation for want",
        "1 repeat of",
        "2 invalid",
        ":7:",
    ):
        assert words in said


def test_a_first_line_that_could_be_either(read):
    assert read(ALERTS, "latency\nnot errors\nlatency\n").json["observations"] == 3
    result = read(ALERTS, "latency\nyes\nno\n").json
    assert result["observations"] == 2
    assert 'took "latency" for a header' in result["warnings"][0]
    assert 'no column "errors"' in result["warnings"][1]
    assert read(COOKIE, "vanila\nvanilla\n").refuses(":1:", 'did you mean "vanilla"')
    assert read(COOKIE, "flavour\nvanilla\n").refuses(":1:", 'header, it must name "outcome"')
    assert read(COOKIE, "vanilla\noutcome\nvanilla\n").refuses(":2:", "header above")


def test_a_column_of_counts_is_used_only_under_its_name(read):
    assert read(COOKIE, "outcome,times\nvanilla,3\nchocolate,0\n").json["observations"] == 3
    assert '"count" is not used' in read(COOKIE, "outcome,count\nvanilla,3\n").json["warnings"][0]


def test_cells_mean_what_fields_do(read):
    problem = (
        "parameters: {r: [1, 2]}\ndefine: {t: minutes / 60}\nlikelihood: {t: Exponential(r), life: Exponential(r)}"
    )
    result = read(problem, "minutes,life\n30,> 2\n,1..3\n90,1/2\n").json

    def likelihood(rate):
        law = stats.expon(scale=1 / rate)
        return law.pdf([0.5, 1.5, 0.5]).prod() * law.sf(2) * (law.cdf(3) - law.cdf(1))

    assert result["log_evidence"] == pytest.approx(math.log((likelihood(1) + likelihood(2)) / 2), rel=1e-12)
    assert read(problem.replace("minutes / 60", "log(minutes)"), "minutes\n2\n-1\n").refuses(":3:", "not a finite")


MIXED = """
parameters: {p: {values: [1/5, 3/5], for: g}, q: [1/4, 1/2]}
define: {big: size > 2}
likelihood:
  k: Binomial(n, p[g])
  side: {up: q, down: rest}
  big: Bernoulli(q if side == up else 1/3)
"""
CELLS = {
    "g": ["a", "A", "b", "NA", "7", "7.0"],
    "k": ["0", "1", "2.0", "", "> 0", "0..1", "x"],
    "n": ["2", "3", "4e0", "?", "x"],
    "side": ["up", "DOWN", "", "edge"],
    "size": ["1", "2.5", "null", "x"],
    "note": ["", "a,b", 'say "a"', "two\nlines"],
}


@given(
    st.lists(
        st.fixed_dictionaries({name: st.sampled_from(cells) for name, cells in CELLS.items()}), min_size=1, max_size=25
    ),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([[], ["--exact"], ["--jobs", "2"]]),
)
def test_a_table_agrees_with_its_rows_typed_one_by_one(bayes, small_blocks, rows, separator, options):
    table = io.StringIO()
    writer = csv.DictWriter(table, CELLS, delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    records = [{name: cell for name, cell in row.items() if name != "note"} for row in rows]
    typed = bayes.result(MIXED, "--skip-invalid", *map(json.dumps, records), *options)
    for name, content in {"a.csv": table.getvalue(), "a.jsonl": "\n".join(map(json.dumps, records))}.items():
        result = bayes.result(MIXED, "--skip-invalid", "--data", bayes.write(content, name), *options)
        assert result["observations"] == typed["observations"]
        assert result["log_evidence"] == pytest.approx(typed["log_evidence"], abs=1e-12)
        assert [one.split(", from")[0] for one in result["warnings"]] == [
            one.split(", from")[0] for one in typed["warnings"]
        ]


@given(st.text('a,"\n', max_size=30))
def test_rows_end_where_the_csv_module_ends_them(text):
    lines = (text + "\n").splitlines(keepends=True)
    rows = csv.reader([*lines, "more\n"])
    ends = [rows.line_num for _ in rows]
    whole = max((end for end in ends if end <= len(lines)), default=0)
    assert Quotes("".join(lines).encode(), ",").end_of_rows() == len("".join(lines[:whole]))


@pytest.mark.parametrize("line", ["{}", "7,{}", '{{"id": 7, "outcome": "{}"}}'])
def test_a_bad_line_far_down_is_reported_with_its_number(read, line):
    header = ["id,outcome"] * ("," in line[:2])
    good = [line.format("vanilla"), line.format("chocolate")] * 150_000
    text = "\n".join([*header, *good, line.format("vanila"), *good[:9]])
    assert read(COOKIE, text).refuses(f":{300_001 + len(header)}:", 'did you mean "vanilla"')
    result = read(COOKIE, text, "--skip-invalid").json
    assert result["observations"] == 300_009
    assert any(
        "skipped 1 invalid observation" in one and f":{300_001 + len(header)}:" in one for one in result["warnings"]
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_impossible_row_far_down_is_reported_with_its_number(read, small_blocks, jobs):
    problem = "parameters: {N: [4, 6]}\nlikelihood: {roll: DiscreteUniform(1, N)}"
    table = "id,roll\n" + "0,3\n" * 500 + "0,7\n" + "0,8\n" * 100
    assert read(problem, table, "--jobs", jobs).refuses(":502:", '"7" is impossible')


@pytest.mark.parametrize("options", [[], ["--jobs", "2"], ["--steps"], ["--skip-invalid"]])
@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        (";", ["1.234", "2.500,5"]),
        (";", ["1.234", "987"]),
        (";", ["1,234", "2.5"]),
        ("\t", ["1.234", "1.234.567"]),
        ("\t", ["5", "1.234", "2,5"]),
        ("\t", ["5", "2,5", "1.234"]),
        ("\t", ["2.5", "1,234", "2,5"]),
        (",", ["1.234", '"2,5"']),
    ],
)
def test_a_number_far_down_cannot_contradict_the_guessed_notation(read, small_blocks, separator, cells, options):
    table = "x,y\n".replace(",", separator) + (f"1{separator}5\n" * 100).join(f"1{separator}{cell}\n" for cell in cells)
    assert read(LINE, table, *options).refuses(f":{101 * len(cells) - 99}:", "decimals or thousands")


@pytest.mark.parametrize(("first", "last", "numbers"), [("5", "2.500,5", (5, 2500.5)), ("1.234", "2.5", (1.234, 2.5))])
def test_a_number_far_down_that_changes_no_other_is_read(read, small_blocks, first, last, numbers):
    table = f"x;y\n1;{first}\n" + "1;5\n" * 100 + f"1;{last}\n"
    assert read(LINE, table).json["log_evidence"] == line_evidence([(1, y) for y in (*numbers, *[5] * 100)])


@pytest.mark.parametrize(
    "table", ["outcome;times\nvanilla;1.000\n", "outcome;times\nvanilla;1,000\n", "outcome,times\nvanilla,1.000\n"]
)
def test_a_count_that_could_be_thousands_is_refused(read, table):
    assert read(COOKIE, table).refuses(":2:9", "decimals or thousands")


@pytest.mark.parametrize(("other", "total"), [("3.0", 5), ("1.000.000", 1_002_000)])
def test_other_counts_settle_it(read, other, total):
    assert read(COOKIE, f"outcome;times\nvanilla;2.000\nchocolate;{other}\n").json["observations"] == total


@pytest.mark.parametrize(
    "end",
    [
        "Total,4,12\n,,\n",
        "Total,4,12\nSource: ONS,,\n",
        "Total,,13\n\nSource: ONS\n",
        "Total,4,12\nAverage,2,6\n",
        "Summe,4,12\n",
        "Mean,2,6\n",
        "All,4,12\n",
        "All,,6.4\n",
    ],
)
def test_a_total_is_no_observation_whatever_follows_it(read, end):
    table = f"id,x,y\na,1,5\nb,3,7\n{end}"
    assert read(LINE, table).refuses(":4:", "a total")
    assert read(LINE, table, "--skip-invalid").json["log_evidence"] == line_evidence([(1, 5), (3, 7)])


def test_a_total_above_more_rows_is_known_by_its_sums(read):
    assert read(LINE, "id,x,y\na,1,5\nb,3,7\nTotal,4,12\nc,1,1\n").refuses(":4:", "a total")


@pytest.mark.parametrize(
    "end", ["Total,2,9\nc,1,1", "Average,2,6\nc,1,1", "c,1,1\nAverage,2,4", "All,2,6\nAll,2,6", "c,1,1\nAll,2,9"]
)
def test_such_a_word_may_be_an_honest_label(read, end):
    assert read(LINE, f"id,x,y\na,1,5\nb,3,7\n{end}\n").json["observations"] == 4


@pytest.mark.parametrize(
    ("notes", "observations", "words"),
    [
        (["ok", '"', '"', '"', '"'], 3, ["took 2 lines", ":4:"]),
        (['"big', "x", "x", '12"'], 1, ["took 3 lines", ":3:"]),
        (['"two\nlines, or so"', '"a, b"'], 2, []),
    ],
)
def test_quotes_that_swallow_rows_earn_a_warning(read, notes, observations, words):
    result = read(COOKIE, "id,outcome,note\n" + "".join(f"1,vanilla,{note}\n" for note in notes)).json
    assert (result["observations"], len(result["warnings"])) == (observations, bool(words))
    assert all(word in result["warnings"][0] for word in words)


def test_a_header_below_the_limit_is_named(bayes):
    table = "shop,outcome\nnorth,vanilla\n"
    assert bayes.exact(COOKIE, stdin="some words\n" * 1000 + table) == ["3/5", "2/5"]
    assert bayes.run(COOKIE, stdin="some words\n" * 1001 + table).refuses(":1002:", "limit of 1,000 lines")
