"""A pattern that goes back over a run of spaces takes hours on a line far within the limit."""

import pytest

from tests.fuzz.running import STDIN, Case, run_case

NUMBERS = "parameters: {m: 0..1}\nlikelihood:\n  y: Normal(m, 1)"
DATES = "parameters: {m: 0..1}\nlikelihood:\n  y: Normal(m * hour(at), 1)"
COUNTS = "hypotheses: [a]\nlikelihood: {y: {pooling: 1, counts: {a: {red: 1}}}}"


@pytest.mark.parametrize(
    ("problem", "line"),
    [(NUMBERS, "1%sx"), (NUMBERS, "y=1;%s=2"), (DATES, "y=1,at=1%sx"), (DATES, "y=1,at=1:11%sx"), (COUNTS, "y=1%sx")],
)
def test_a_long_run_of_spaces_is_read_in_linear_time(problem, line, tmp_path):
    files = {"p.yaml": problem.encode(), STDIN: (line % (" " * 200_000)).encode()}
    assert run_case(Case(files, ["run", "p.yaml"]), tmp_path, hang=5).fault is None
