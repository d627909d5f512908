from fractions import Fraction

import pytest
from hypothesis import given

from tests.oracle import tables
from tests.support import COOKIE, PROBLEMS, TWO_BAGS


def tree(bayes, problem, *arguments, stdin=None):
    return bayes("tree", bayes.write(problem), *arguments, "--format", "json", stdin=stdin).json


def observed_path(node):
    marked = [child for child in node["children"] if child["observed"]]
    assert len(marked) <= 1
    return [marked[0]["observation"], *observed_path(marked[0])] if marked else []


def test_three_of_a_kind(bayes):
    root = tree(bayes, COOKIE, "--exact")
    assert root["observation"] is None
    for branch, wanted in ((0, "27/35"), (1, "1/9")):
        leaf = root["children"][branch]["children"][branch]["children"][branch]
        assert (leaf["posterior"]["hypothesis"]["Bowl 1"], leaf["children"]) == (wanted, [])


@pytest.mark.parametrize("exact", [False, True])
@given(table=tables())
def test_every_node_agrees_with_the_oracle(bayes, exact, table):
    turns = (list(table.counts) * 3)[:3]
    read, expect = (Fraction, Fraction) if exact else (float, lambda value: pytest.approx(value, rel=1e-11, abs=0))

    def check(node, path):
        if not table.evidence(path):
            assert (node["posterior"], node["children"]) == (None, [])
            return
        posterior = {name: read(value) for name, value in node["posterior"]["hypothesis"].items()}
        assert posterior == {name: expect(value) for name, value in table.posterior(path).items()}
        outcomes = table.outcomes(turns[len(path)]) if len(path) < 3 else []
        assert [child["observation"] for child in node["children"]] == outcomes
        for child in node["children"]:
            longer = [*path, (child["variable"], child["observation"])]
            assert read(child["probability"]) == expect(table.evidence(longer) / table.evidence(path))
            check(child, longer)

    check(tree(bayes, table.text, *["--exact"] * exact), [])


def test_the_observed_path_is_marked(bayes):
    assert observed_path(tree(bayes, COOKIE, "chocolate", "vanilla*1000")) == ["chocolate", "vanilla", "vanilla"]
    assert observed_path(tree(bayes, COOKIE, stdin="chocolate")) == ["chocolate"]


def test_variables_take_turns_unless_one_is_picked(bayes):
    seen = ["first=red", "first=blue,second=red"]
    assert observed_path(tree(bayes, TWO_BAGS, *seen)) == ["first=red", "second=red", "first=blue"]
    assert observed_path(tree(bayes, TWO_BAGS, *seen, "--variable", "first")) == ["first=red", "first=blue"]


def test_after_starts_from_the_posterior_and_the_emptier_bowl(bayes):
    root = tree(bayes, COOKIE + "without_replacement: [outcome]", "vanilla", "--after", "--exact")
    assert root["posterior"]["hypothesis"]["Bowl 1"] == "3/5"
    assert Fraction(root["children"][0]["probability"]) == Fraction(3 * 29 + 2 * 19, 5 * 39)
    assert observed_path(root) == []


def test_the_terminal_tree(bayes):
    problem = "hypotheses: [a, b]\nlikelihood: {a: {x: 1, y: 1}, b: {x: 2}}\nwithout_replacement: yes"
    assert bayes("tree", bayes.write(problem), "y", "--depth", 2).out.splitlines()[:8] == [
        "                          chance        a        b",
        "prior                              0.5000   0.5000",
        "├── x                     0.7500   0.3333   0.6667",
        "│   ├── x                 0.6667   0.0000   1.0000",
        "│   └── y                 0.3333   1.0000   0.0000",
        "└── y  ◀ observed         0.2500   1.0000   0.0000",
        "    ├── x                 1.0000   1.0000   0.0000",
        "    └── y  (impossible)   0.0000",
    ]


def test_impossible_branches_do_not_count_towards_the_limit(bayes):
    node = tree(bayes, "hypotheses: [a, b]\nlikelihood: {a: {x: 1}, b: {y: 1}}", "--depth", 200)
    for _ in range(200):
        node = node["children"][0]
    assert node["posterior"]["hypothesis"] == {"a": 1, "b": 0}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["cookie.yaml", "--depth", 16], ["limit", "--depth 15"]),
        (["cookie.yaml", "--depth", 40, "--exact"], ["limit"]),
        (["cookie.yaml", "--depth", 10**12], ["limit"]),
        (["pandas.yaml", "--variable", "brith"], ['did you mean "birth"']),
        (["olivers-blood.yaml"], ["observed variable"]),
    ],
)
def test_trees_that_are_refused(bayes, arguments, words):
    assert bayes("tree", PROBLEMS / arguments[0], *arguments[1:]).refuses(*words)
