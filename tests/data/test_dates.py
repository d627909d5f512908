"""The reader of whole columns of dates, against the reader of one."""

from datetime import datetime

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayescli.data.columns import Column
from bayescli.model.errors import InputError
from bayescli.parse.dates import date_part
from bayescli.parse.nodes import typed

PARTS = ["year", "month", "day", "weekday", "hour", "minute", "date"]
DAYS = {
    "{0:04}-{1:02}-{2:02}": None,
    "{0:04}/{1}/{2}": None,
    "{0:04}.{1:02}.{2}": None,
    "{2}.{1}.{0:04}": True,
    "{2:02}/{1:02}/{0:04}": True,
    "{1}/{2}/{0:04}": False,
}
CLOCKS = ["", " {3}:{4:02}", "T{3:02}:{4:02}:{5:02}", " {3:02}:{4:02}:{5:02}.25", " {3}:{4:02} PM", " {3}:{4:02}am"]
ZONES = ["", "Z", " UTC", "+05:30", "-0800"]


def slowly(text, part):
    try:
        return date_part(text, part, typed(text, ""))
    except InputError as error:
        return "either" if "first" in error.cause else None


@settings(max_examples=300)
@given(
    numbers=st.tuples(
        st.sampled_from([0, 1, 1900, 1969, 2000, 2023, 9999]), *(st.integers(0, top) for top in (13, 32, 24, 60, 61))
    ),
    day=st.sampled_from(list(DAYS)),
    clock=st.sampled_from(CLOCKS),
    zone=st.sampled_from(ZONES),
)
@example(numbers=(0, 1, 1, 0, 0, 0), day="{0:04}-{1:02}-{2:02}", clock="", zone="")
def test_a_column_is_read_as_its_cells_would_be_or_not_at_all(numbers, day, clock, zone):
    text = (day + clock + zone).format(*numbers)
    column = Column.of_texts([text, "", "NA"])
    for part in PARTS:
        quick, *blanks = column.date_parts(part, DAYS[day])
        assert np.isnan(blanks).all()
        assert np.isnan(quick) or slowly(text, part) in (quick, "either"), text


@pytest.mark.parametrize("day", DAYS)
@pytest.mark.parametrize("clock", [*CLOCKS[1:4], " {6}:{4:02} {7}", "T{3:02}:{4:02}-08:00"])
def test_common_spellings_are_read_at_once(day, clock):
    moments = [datetime(2024, 2, 29, 0, 5), datetime(1969, 12, 31, 23, 59, 59), datetime(2015, 5, 3, 12)]
    texts = [(day + clock).format(*one.timetuple()[:6], f"{one:%I}", f"{one:%p}") for one in moments]
    found = np.transpose([Column.of_texts(texts).date_parts(part, DAYS[day]) for part in PARTS])
    assert found.tolist() == [
        [one.year, one.month, one.day, one.weekday(), one.hour, one.minute, one.toordinal()] for one in moments
    ]
