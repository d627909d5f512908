"""Trees for Mermaid and Graphviz."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import given, settings

from tests.render.labels import LABELS, ODD, problem_with

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
URN = """\
hypotheses: [mixed, plain]
likelihood:
  ball: {mixed: {red: 1, blue: 1}, plain: {red: 2, blue: 0}}
without_replacement: ball
observations: [red]
"""
# Each branch: its parent, its edge, its node and its look.
BRANCHES = [
    (0, ["red", "3/4", "(observed)"], ["mixed: 1/3", "plain: 2/3"], "heavy"),
    (1, ["red", "2/3"], ["mixed: 0", "plain: 1"], "plain"),
    (1, ["blue", "1/3"], ["mixed: 1", "plain: 0"], "plain"),
    (0, ["blue", "1/4"], ["mixed: 1", "plain: 0"], "plain"),
    (4, ["red", "1"], ["mixed: 1", "plain: 0"], "plain"),
    (4, ["blue", "0"], ["impossible"], "broken"),
]


def graph(bayes, problem, output, depth=1):
    outcome = bayes("tree", bayes.write(problem), "--format", output, "--depth", depth, "--exact")
    assert outcome.status == 0, outcome.err
    return outcome.out


def read_mermaid(text):
    def lines(label):
        assert not re.search(r"[`$%&*_<\[\\]|direction\s|fa:fa", label.replace("<br>", ""))
        texts = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), line) for line in label.split("<br>")]
        assert not re.search(r"\$\$|:fa-|\\n", " ".join(texts))
        return [line.replace("\u2060", "") for line in texts]

    front = re.match(r"---\n(.*)\n---\n", text)
    looks = {"==>": "heavy", "-->": "plain", "-.->": "broken"}
    found = re.findall(r'^  n(\d+) (\S+)\|"([^"]*)"\| n\d+\["([^"]*)"\]', text, re.MULTILINE)
    branches = [(int(parent), lines(edge), lines(node), looks[arrow]) for parent, arrow, edge, node in found]
    return yaml.safe_load(front[1])["title"] if front else lines(re.search(r'n0\["(.*)"', text)[1])[0], branches


def read_dot(text):
    """From the picture that Graphviz draws."""
    picture = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=text.encode()))
    groups = {group.findtext("{*}title"): group for group in picture.iterfind(".//{*}g[@class]")}

    def lines(group):
        return [line.text.replace("\xa0", " ") for line in group.iterfind("{*}text")]

    branches = {}
    for name, group in groups.items():
        if ends := re.fullmatch(r"n(\d+)->n(\d+)", name or ""):
            stroke = group.find("{*}path").attrib
            look = "heavy" if "stroke-width" in stroke else "broken" if "stroke-dasharray" in stroke else "plain"
            branches[int(ends[2])] = (int(ends[1]), lines(group), lines(groups[f"n{ends[2]}"]), look)
    return "".join(lines(picture.find("{*}g"))), [branch for _, branch in sorted(branches.items())]


FORMATS = [("mermaid", read_mermaid), pytest.param("dot", read_dot, marks=needs_dot)]


@pytest.mark.parametrize(("output", "read"), FORMATS)
def test_chances_are_on_edges_and_beliefs_in_nodes(bayes, output, read):
    assert read(graph(bayes, URN, output, depth=2))[1] == BRANCHES


def assert_survives(bayes, output, read, label):
    title, ((_, edge, node, _), _) = read(graph(bayes, problem_with(label), output))
    assert (title, edge[0], node[0]) == (label.strip(), label, f"{label}: 3/5")


@pytest.mark.parametrize(("output", "read"), FORMATS)
def test_odd_labels_are_text(bayes, output, read):
    assert_survives(bayes, output, read, " ".join(ODD))


@pytest.mark.parametrize(("output", "read"), FORMATS)
@settings(max_examples=25)
@given(label=LABELS)
def test_any_label_survives(bayes, output, read, label):
    assert_survives(bayes, output, read, label)


@needs_dot
def test_a_title_longer_than_a_string_of_graphviz(bayes):
    assert read_dot(graph(bayes, f"{URN}title: {'é' * 9000}", "dot"))[0] == "é" * 9000
