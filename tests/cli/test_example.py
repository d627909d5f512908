import pytest

from tests.support import PROBLEMS


def test_every_listed_example_prints_as_shipped(bayes):
    names = [line.split()[0] for line in bayes("example").out.partition("\n\n")[0].splitlines()]
    assert sorted(names) == sorted(path.stem for path in PROBLEMS.glob("*.yaml"))
    for name in names:
        assert bayes("example", name).out == (PROBLEMS / f"{name}.yaml").read_bytes().decode()


@pytest.mark.parametrize(("name", "advice"), [("cokie", "cookie"), ("monty", "monty-hall"), ("../pyproject", "cookie")])
def test_an_unknown_example(bayes, name, advice):
    assert bayes("example", name).refuses(advice)
