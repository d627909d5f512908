"""`bayes schema` takes what the parser takes, as an editor reads it."""

import re

import pytest
import yaml
from jsonschema import Draft7Validator

from bayescli.model.families import FAMILIES
from bayescli.parse.problem import KEYS
from bayescli.parse.schema import problem_schema
from tests.support import COIN, COOKIE, PROBLEMS, ROOT, csv_text, labelled

VALIDATOR = Draft7Validator(problem_schema())
BLOCKS = [
    block
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for block in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    if not re.search(r"^\s*(?:- (?:run|uses)|jobs|steps|script):", block, re.MULTILINE)  # those configure CI
]
_NUMBER = r"[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0o[0-7]+|0x[0-9a-fA-F]+|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"
_CORE_TYPES = {"null|Null|NULL|~|": None, "true|True|TRUE|false|False|FALSE": True, _NUMBER: 0.5}


def as_an_editor_reads(node):
    """By YAML 1.2's core schema, in which `<<` is a key like any other. Only a value's type matters here."""
    if isinstance(node, yaml.MappingNode):
        return {key.value: as_an_editor_reads(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return list(map(as_an_editor_reads, node.value))
    typed = (value for pattern, value in _CORE_TYPES.items() if not node.style and re.fullmatch(pattern, node.value))
    return next(typed, node.value)


def faults(text):
    return [error.message for error in VALIDATOR.iter_errors(as_an_editor_reads(yaml.compose(text, yaml.BaseLoader)))]


def test_the_command_prints_a_schema_with_every_key_and_family(bayes):
    outcome = bayes("schema")
    Draft7Validator.check_schema(outcome.json)
    assert set(outcome.json["properties"]) == {*KEYS.names, "decision"}
    assert [name for name in [*FAMILIES, "Dirichlet", "Flat"] if f'"{name}(' not in outcome.out] == []
    for owner in [outcome.json, *outcome.json["definitions"].values()]:
        assert all(shape["description"] for shape in owner["properties"].values())


@pytest.mark.parametrize("path", sorted(PROBLEMS.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_problem(path):
    assert faults(path.read_text("utf-8")) == []


def test_every_problem_in_the_manual():
    assert len(BLOCKS) > 5
    assert {block: found for block in BLOCKS if (found := faults(block))} == {}


@pytest.mark.parametrize("options", [[], ["--plain"]])
def test_a_learnt_classifier(bayes, options):
    assert bayes.learn(csv_text(**labelled(600)), *options).status == 0
    assert faults((bayes.folder / "model.yaml").read_text("utf-8")) == []


@pytest.mark.parametrize(
    "text",
    [
        "Title: 1984\nHYPOTHESES: [true, null, 010]\nwithout-replacement:\nconstants: []\nqueries: {}",
        "hypotheses:\n  - a: 1\n  - b: 3",
        "parameters: {w: {Prior: 'StudentT(3, 0, 1)', for: 0..3}, v: {prior: StudentT(3, 0, 1), range: 0..1}}",
        "parameters: {w: Normal(0, 1), p: linspace(0, 1, 11)}\nqueries: [quantile(p, 0.9)]\nexpect: {cov(w, p): 0}",
        "parameters:\n  a: &grid {values: 1..3}\n  b: {<<: *grid, prior: [1, 2, 3]}",
        "parameters: {r: [1, 2]}\nlikelihood:\n  x: {formula: max(x, r), range: [0, min(r, 2)]}",
        "parameters: {r: [1, 2]}\nlikelihood:\n  x: {formula: x / 3, values: [1, 2]}",
        "hypotheses: [counts, b]\nlikelihood:\n  food:\n    counts: {formula: 1, file: 1}\n    b: {range: 1, bins: 1}",
        "hypotheses: [a, b]\nlikelihood: {file: {a: 0.1, b: 0.2}, x: 0.5}\nobservations: {file: yes, x: no}",
        COIN + "observations: {toss: [heads, tails], times: [2, 3]}\nexpect:\n  - hdi(p, 0.9): [[0.25, 0.75]]",
        COOKIE + "observations: [{note: a hint, Log_Likelihood: {Bowl 1: -.inf, Bowl 2: 0}}]",
    ],
)
def test_what_the_parser_takes(bayes, text):
    outcome = bayes.run(text)
    assert outcome.status == 0, outcome.err
    assert faults(text) == []


@pytest.mark.parametrize(
    "decision",
    [
        "{utility: {wait: 0, guess: 2 * p, eat: {Bowl 1: 80, Bowl 2: -cost}}}",
        "{options: linspace(0, 1, 100), utility: -abs(option - p)}",
        "{options: [1, 2], utility: min(option, p)}",
    ],
)
def test_decisions(decision):
    assert faults(f"{COOKIE}decision: {decision}") == []


@pytest.mark.parametrize(
    "text",
    [
        "- a list",
        "hypothesis: [a, b]",
        "hypotheses: a",
        "hypotheses: [[a, b]]",
        COOKIE + "title: [a]",
        COOKIE + "constants: {a: [1]}",
        COOKIE + "queries: {P(Bowl 1): 1}",
        COOKIE + "expect: P(Bowl 1)",
        COOKIE + "observations: [[vanilla]]",
        COOKIE + "observations: {file: a.csv, wehre: x > 1}",
        COOKIE + "observations: [{liklihood: {Bowl 1: 1, Bowl 2: 2}}]",
        COOKIE + "decision: {utilty: {eat: 1}}",
        COOKIE + "decision: {utility: [1, 2]}",
        "parameters: [p]",
        "parameters: {p: 3}",
        "parameters: {p: {valeus: [1, 2]}}",
        "parameters: {p: {range: [0, 1, 2]}}",
        "parameters: {p: [1, 2]}\nlikelihood: {x: {formula: x, rnge: [0, 1]}}",
        "parameters: {p: [1, 2]}\nlikelihood: {x: {formula: x, range: 1}}",
        "hypotheses: [a, b]\nlikelihood: {x: {counts: {a: {u: 1}, b: {u: 2}}, poling: 1}}",
        "hypotheses: [a, b]\nlikelihood: {x: {a: [1, 2], b: [2, 1]}}",
    ],
)
def test_what_the_parser_refuses(bayes, text):
    assert bayes.run(text).refuses()
    assert faults(text)
