"""Predictions as CSV and as Parquet."""

import gzip
import io
import math
from decimal import Context, Decimal
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayescli.model.weights import Logs
from bayescli.render.predictions_csv import PredictionsCsv
from tests.support import ALERTS, COOKIE, near

WIDE = Context(prec=30, Emin=-(10**15))
ROWS = "id,latency,errors\n007,yes,yes\n1.50,no,no\n"
CHANCES = np.array([[63, 12, 0.4], [3, 32, 752.4]]) / [[75.4], [787.4]]


def by_python(log):
    value = WIDE.exp(Decimal(log))
    if -700 < log <= 0 or log == -math.inf:
        text = f"{float(value):.6g}"
        return "0.9999999" if text == "1" and log else text
    digits, power = f"{value:.5e}".split("e")
    return f"{digits.rstrip('0').rstrip('.')}e{power}"


LOGS = st.one_of(
    st.floats(-12, 0),
    st.floats(-800, 0),
    st.floats(-1e5, -700),
    st.floats(-2e-6, 0),
    st.builds(
        lambda digits, power: math.log(digits) - power * math.log(10),
        st.sampled_from([1, 1.5, 1.23, 1.00001, 1.001, 9.99999, 9.9999949, 9.99999496, 9.9999951, 9.9999999]),
        st.integers(1, 7) | st.integers(300, 340),
    ),
    st.just(-math.inf),
)


@settings(max_examples=300)
@given(logs=st.lists(LOGS, min_size=6, max_size=6), width=st.sampled_from([1, 2, 3]))
@example(logs=[0, -5e-324, -4.9e-7, -5.05e-7, -5.2e-7, math.log(0.099999949)], width=2)
def test_six_digits_are_those_that_python_writes(logs, width):
    rows, writer = np.reshape(logs, (-1, width)), PredictionsCsv(io.BytesIO(), [], None)
    expected = "".join(",".join(map(by_python, row)) + "\n" for row in rows.tolist())
    assert bytes(writer.encoded([Logs(rows)])).decode() == expected


@pytest.mark.parametrize("times", [10**4, 10**8])
def test_a_probability_too_small_for_a_float_keeps_its_digits(bayes, times):
    row = bayes.predict(f"chocolate*{times}\n", problem=COOKIE).table[1]
    assert row == [f"{WIDE.power(2, -times):.5e}", "0.9999999"]


def test_digits_are_decimal_places_that_lose_no_small_number(bayes):
    assert bayes.predict(ROWS, "--digits", 2, problem=ALERTS).table[1:] == [
        ["0.84", "0.16", "0.01"],
        ["0.0038", "0.04", "0.96"],
    ]
    small, large = bayes.predict("chocolate*2000\n", "--digits", 3, problem=COOKIE).table[1]
    assert small == f"{WIDE.power(2, -2000):.2e}"
    assert large != "1"


@pytest.mark.parametrize("top", [1, 3, 9, 20])
def test_the_top_come_in_order_and_the_first_of_equals_first(bayes, top):
    counts = [3, 0, 7, 7, 1, 9, 0, 2, 5, 4, 2]
    problem = f"hypotheses: { ({f'h{at}': count for at, count in enumerate(counts)}) }\nlikelihood: {{hit: 1/2}}"
    header, row = bayes.predict("hit\nyes\n", "--top", top, problem=problem).table
    order = sorted(range(11), key=lambda at: -counts[at])[:top]
    assert header == [f"{kind}_{rank + 1}" for rank in range(len(order)) for kind in ("hypothesis", "probability")]
    assert row == [cell for at in order for cell in (f"h{at}", f"{counts[at] / 40:g}")]


def test_kept_columns_come_first_as_they_were_written(bayes):
    header, *rows = bayes.predict(ROWS, "--keep", "errors", "--keep", "id", problem=ALERTS).table
    assert header == ["errors", "id", "db", "network", "nothing"]
    assert [row[:2] for row in rows] == [["yes", "007"], ["no", "1.50"]]
    assert [row[2:] for row in rows] == [[f"{chance:.6g}" for chance in row] for row in CHANCES]
    clash = bayes.predict(ROWS.replace("id", "db"), "--keep", "db", problem=ALERTS)
    assert clash.table[0] == ["db", "predicted db", "network", "nothing"]


def test_parquet_is_unrounded_and_gzip_is_the_same_csv(bayes):
    plain = bayes.predict(ROWS, "--keep", "id", problem=ALERTS).out
    for name in ("out.csv.gz", "out.parquet"):
        assert bayes.predict(ROWS, "--keep", "id", "-o", name, problem=ALERTS) == (0, "", "")
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode() == plain
    columns = pyarrow.parquet.read_table("out.parquet").to_pydict()
    assert columns.pop("id") == ["007", "1.50"]
    assert list(columns) == ["db", "network", "nothing"]
    assert np.transpose(list(columns.values())) == near(CHANCES, 1e-13)
    bayes.predict(ROWS + "3,no,no,no\n", "--top", 1, "--skip-invalid", "-o", "out.parquet", problem=ALERTS)
    assert pyarrow.parquet.read_table("out.parquet").to_pydict() == {
        "hypothesis_1": ["db", "nothing", None],
        "probability_1": [*map(near, CHANCES.max(1)), None],
    }


def test_no_rows_give_just_the_header(bayes):
    assert bayes.predict("latency,errors\n", problem=ALERTS).table == [["db", "network", "nothing"]]
    bayes.predict("latency,errors\n", "-o", "out.parquet", problem=ALERTS)
    assert pyarrow.parquet.read_table("out.parquet").to_pydict() == {"db": [], "network": [], "nothing": []}


def test_a_spreadsheet_runs_no_label(bayes):
    problem, rows = "hypotheses: {'=1+1': 2, '@a,b': 1, '-1': 1}\nlikelihood: {hit: 1/2}", "id,hit\n+cmd,yes\n"
    assert bayes.predict(rows, problem=problem).table[0] == ["'=1+1", "'@a,b", "-1"]
    assert bayes.predict(rows, "--top", 1, "--keep", "id", problem=problem).table[1] == ["'+cmd", "'=1+1", "0.5"]
