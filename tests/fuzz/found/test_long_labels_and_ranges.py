import pytest

from tests.fuzz.running import Case, run_case

COUNTS = 'hypotheses: [a]\nlikelihood: {y: {pooling: 1, counts: {a: {? "%sx": 1}}}}\nobservations: [y=2]'


@pytest.mark.parametrize(
    ("problem", "run"),
    [(COUNTS, "1"), ("parameters:\n  p: 1%sx", " "), ("parameters:\n  p: 1..2%sx", " ")],
    ids=["label", "no range", "range"],
)
def test_a_long_run_of_one_character_is_read_in_linear_time(problem, run, tmp_path):
    case = Case({"p.yaml": (problem % (run * 200_000)).encode()}, ["run", "p.yaml"])
    assert run_case(case, tmp_path, hang=5).fault is None
