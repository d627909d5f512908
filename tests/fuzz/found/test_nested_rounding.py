import pytest

from tests.fuzz.running import Case, run_case
from tests.support import strict_json


@pytest.mark.parametrize(("opening", "closing"), [("mod(", ", 3)"), ("round(", ")"), ("floor(0.5 + 0 + ", ")")])
def test_nested_rounding_takes_no_exponential_time(opening, closing, tmp_path):
    query = f"mean({opening * 40}k{closing * 40})"
    case = Case({"p.yaml": b"parameters: {k: [1, 2]}"}, ["run", "p.yaml", "--format=json", "-q", query])
    result = run_case(case, tmp_path, hang=10)
    assert result.fault is None
    assert strict_json(result.output)["queries"][query] == 1.5
