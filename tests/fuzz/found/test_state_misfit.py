import pytest

from tests.fuzz.saved import edited_state

ONE = {"floats": "AAAAAAAA8D8=", "shape": [1, 1]}


@pytest.mark.parametrize(
    ("name", "path", "changes", "words"),
    [
        ("1/forms", ["facts", 0], {"labels": []}, "damaged"),
        ("1/forms", ["facts", 5], {"width": 1, "rows": ONE}, "damaged"),
        ("1/forms", ["facts", 5], {"outcome": "1"}, "damaged"),
        ("1/forms", ["facts", 5], {"rows": {"floats": "AAAAAAAA8D8AAAAAAAAAQA==", "shape": [1, 2]}}, "damaged"),
        ("1/cookie", ["sums", 0], {"product": ONE}, "shape"),
        ("2/sums", ["facts", 0, "statistics"], {"triangle": ONE}, "only sums"),
        ("2/sums", ["facts", 1, "statistics"], {"sums": ONE | {"shape": [1]}}, "only sums"),
    ],
)
def test_a_state_that_does_not_fit_its_problem_is_refused(bayes, name, path, changes, words):
    problem, state = edited_state(name, ["groups", 0, *path], changes)
    assert bayes.run(problem, "--state", bayes.write(state, "s.json")).refuses(words)
