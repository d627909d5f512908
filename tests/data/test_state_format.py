"""States whose checksum is right and whose content is not."""

import base64
import math
import struct

import pytest

from tests.fuzz.saved import edited_state
from tests.support import LINE, line_evidence

GROUP = ["groups", 0]
FACT, SUM = [*GROUP, "facts", 0], [*GROUP, "sums", 0]


def floats(shape, *values):
    return {"shape": shape, "floats": base64.b64encode(struct.pack(f"<{len(values)}d", *values)).decode()}


def fractions(*values):
    return {"product": {"shape": [1, len(values)], "fractions": values}}


@pytest.mark.parametrize(
    ("name", "path", "changes"),
    [
        ("1/cookie", [], {"by": False}),
        ("1/cookie", [], {"name": ["a"]}),
        ("1/cookie", [], {"origins": {"a": "5"}}),
        ("1/cookie", ["files", 0], {"size": "10"}),
        ("1/cookie", ["likelihood", 0], {"name": True}),
        ("1/cookie", GROUP, {"steps": "3"}),
        ("1/cookie", GROUP, {"steps": 0}),
        ("1/cookie", GROUP, {"observations": 10**400}),
        ("1/cookie", GROUP, {"label": "a group, with no --by"}),
        ("1/cookie", FACT, {"count": -3}),
        ("1/cookie", FACT, {"count": 0}),
        ("1/cookie", FACT, {"count": 0.5}),
        ("1/cookie", FACT, {"outcome": "chocolate"}),
        ("1/cookie", SUM, fractions("1/0", "1")),
        ("1/cookie", SUM, fractions("-1", "2")),
        ("1/cookie", SUM, fractions("1e99999999999", "1")),
        ("1/cookie", SUM, {"product": floats([2], 0, 0)}),
        ("1/cookie", SUM, {"correction": floats([1, 2], 0, 0)}),
        ("1/forms", FACT, {"ends": "<"}),
        ("1/forms", FACT, {"ends": "()"}),
        ("1/forms", FACT, {"labels": [1]}),
        ("1/forms", FACT, {"repeats": [1, 0]}),
        ("1/forms", FACT, {"repeats": [2]}),
        ("1/forms", FACT, {"rows": floats([1, 1], math.nan)}),
        ("2/sums", [*FACT, "statistics"], {"triangle": floats([1], 1)}),
        ("2/sums", [*FACT, "statistics"], {"triangle": floats([1, 3], 1, math.inf, 1)}),
    ],
)
def test_content_that_bayes_could_not_have_saved_is_damage(bayes, name, path, changes):
    problem, state = edited_state(name, path, changes)
    assert bayes.run(problem, "--state", bayes.write(state, "s.json")).refuses("s.json", "damaged")
    assert bayes("merge", "s.json", "-o", "all.json").refuses("s.json", "damaged")


def test_an_edit_that_is_sound_is_read(bayes):
    """Three vanilla, one chocolate, and evidence of 1 to 2: odds of (3/2)^3 * 1/2 * 1/2."""
    problem, state = edited_state("1/cookie", SUM, fractions("1", "2"))
    assert bayes.exact(problem, "--state", bayes.write(state, "s.json")) == ["27/59", "32/59"]


def test_sums_of_different_shapes_do_not_merge(bayes):
    bayes.write(edited_state("1/cookie", [], {"origins": {}, "files": []})[1], "a.json")
    bayes.write(edited_state("1/cookie", SUM, fractions("1", "2", "3"))[1], "b.json")
    assert bayes("merge", "a.json", "b.json", "-o", "all.json").refuses("b.json", "edited")


@pytest.mark.parametrize("rows", ["x=1,y=2\nx=2,y>1,times=0\n", "x,y,times\n1,2,1\n2,>1,0\n"])
def test_what_was_seen_no_times_leaves_a_state_that_opens(bayes, rows):
    assert bayes.run(LINE, "--state", "s.json", stdin=rows).status == 0
    assert bayes.result(LINE, "--state", "s.json")["log_evidence"] == line_evidence([(1, 2)])
