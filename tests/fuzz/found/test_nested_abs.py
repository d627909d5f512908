from tests.fuzz.running import Case, run_case
from tests.support import strict_json


def test_nested_abs_has_few_cuts(tmp_path):
    query = f"mean({'abs(' * 40}y{')' * 40})"
    problem = b"parameters: {p: [1/4, 3/4]}\nlikelihood: {y: {-2: p, 1: rest}}"
    result = run_case(
        Case({"p.yaml": problem}, ["run", "p.yaml", "--format=json", "--exact", "-q", query]), tmp_path, 10
    )
    assert result.fault is None
    assert strict_json(result.output)["queries"][query] == "3/2"
