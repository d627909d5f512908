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


def test_nor_does_it_in_a_law_that_is_predicted(tmp_path):
    mean = f"{'round(' * 22}k{')' * 22}"
    problem = f"parameters: {{k: [0, 2]}}\nlikelihood: {{y: 'Normal({mean}, exp({mean}))'}}"
    result = run_case(Case({"p.yaml": problem.encode()}, ["run", "p.yaml", "-q", "mean(y)"]), tmp_path, hang=10)
    assert result.fault is None
    assert "mean(y)   1" in result.output
