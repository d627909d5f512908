"""Each command, with each engine, source and format, gives SciPy's answer or says in a sentence why it cannot."""

import functools
import os
import re
import shlex
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import special, stats

from tests.pairings import COMMANDS, ENGINES, FORMATS, SOURCES, Pairing, write_inputs
from tests.support import strict_json

ROWS = {"g": np.zeros(3, int), "x": np.array([1.7, 0.6, 1.2]), "y": np.array([1, 0, 1])}
HANDOUTS = ["table", "json", "markdown", "latex", "plot"]
OUTPUTS = {
    "run": [*HANDOUTS, "csv", "jsonl"],
    "by": [*HANDOUTS, "csv", "jsonl"],
    "tree": [*HANDOUTS, "mermaid", "dot"],
    "sample": ["csv"],
    "predict": ["csv", "plot"],
    "compare": [*HANDOUTS, "csv"],
    "sweep": [*HANDOUTS, "csv"],
    "check": ["table", "json"],
}
MARKS = {"markdown": "| :--", "latex": r"\begin{", "mermaid": "flowchart", "dot": "digraph"}
# A picture takes ten times as long as a run, and a kind of file is nothing to it.
PLOTTED = ["inline", "piped-csv", "csv", "state"]
LINE, GRID, UNIT = np.linspace(-12, 12, 4801), np.linspace(-4, 4, 161), np.linspace(0, 1, 4001)
NORMAL = stats.norm(0, 2).pdf
# The unknown's values, or so many that a sum is the integral; its prior; and the law of y.
TABLE = (np.arange(2), lambda u: 1 + u, lambda u, x: stats.bernoulli(np.where(u, 3 / 5, 1 / 4) + 0 * x))
LOGISTIC = (NORMAL, lambda u, x: stats.bernoulli(special.expit(u * x)))
ORACLES = {
    "table": TABLE,
    "fractions": TABLE,
    "grid": (GRID, *LOGISTIC),
    "closed": (UNIT, stats.beta(2, 3).pdf, lambda u, x: stats.bernoulli(u + 0 * x)),
    "regression": (LINE, NORMAL, lambda u, x: stats.norm(u * x, 1)),
    "quadrature": (LINE, *LOGISTIC),
    "mcmc": (LINE, *LOGISTIC),
}
METHODS = {"closed": "closed form", "regression": "linear regression", "quadrature": "quadrature", "mcmc": "MCMC"}


def reasons(command, engine, source, output):
    """Any that holds may be the one that is given."""
    refusals = {
        r"no --format \w+: \w|no --plot: \w|belongs to --score": output not in OUTPUTS[command],
        r"no --exact: \w": engine == "fractions" and command in ("sample", "predict", "compare"),
        "infinitely many outcomes": (command, engine) == ("tree", "regression"),
        "chains of its own for every branch": (command, engine) == ("tree", "mcmc"),
        "its own observations": command == "check" and SOURCES[source].startswith("--"),
    }
    return [reason for reason, holds in refusals.items() if holds]


@functools.cache
def truths(name, has_data=True):
    """The query; P(y = 1) or mean(y) at x = 1; the mean after that y; and the expected log density by loo."""
    points, prior, law_at = ORACLES[name]
    law = law_at(points, ROWS["x"][:, None])
    rows = (getattr(law, "pmf", None) or law.pdf)(ROWS["y"][:, None])
    weights = prior(points) * rows.prod(0) ** has_data
    next_y = law_at(points, 1).mean()
    return {
        "mean": 100 + np.average(points, weights=weights),
        "next": np.average(next_y, weights=weights),
        "after": np.average(points, weights=weights * next_y) if name != "regression" else None,
        "loo": sum(np.log(weights.sum() / (prior(points) * np.delete(rows, at, 0).prod(0)).sum()) for at in range(3)),
    }


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairings")
    write_inputs(folder, ROWS, lambda engine: f"{truths(engine)['mean']} +- {tolerance(engine) * 2}")
    return folder


def tolerance(engine):
    """Five Monte Carlo errors, or the rounding of a table."""
    return 0.15 if engine == "mcmc" else 6e-5


def numbers(text):
    text = re.sub(r"\\[td]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text).replace("$-$", "-")
    return np.array([float(Fraction(one)) for one in re.findall(r"-?\d+/[1-9]\d*|-?\d+\.\d+", text)])


def shown(pairing, outcome):
    """The numbers among which the answer must be, that answer, and how near."""
    command, name, source, _ = pairing
    # Rows to classify are a source of their own, and so replace the file's observations and an unasked pipe's.
    is_classified = command == "predict" and name == "table"
    truth = truths(name, not (is_classified and (source in ("inline", "named") or source.startswith("piped"))))
    within = tolerance(name)
    if command == "sample":
        header, *rows = outcome.table
        draws = np.array([row[header.index("y")] for row in rows], float)
        return np.array([draws.mean()]), truth["next"], 5 * draws.std() / 1000**0.5
    if command == "compare":
        return numbers(outcome.out), truth["loo"], max(within, 0.006)
    wanted = "after" if is_classified else "next" if command in ("tree", "predict") else "mean"
    return numbers(outcome.out), truth[wanted], within if wanted == "mean" else min(within, 0.04)


@pytest.mark.parametrize("output", [*FORMATS, "plot"])
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("command", COMMANDS)
def test_it_works_or_says_why_not(bayes, inputs, command, engine, output):
    for file in inputs.iterdir():
        os.link(file, bayes.folder / file.name)

    def run(line):
        line, _, piped = line.partition(" < ")
        return bayes(*shlex.split(line), stdin=(inputs / piped).read_text() if piped else None)

    for source in PLOTTED if output == "plot" else SOURCES:
        pairing = Pairing(command, engine, source, output)
        if command == "check" and source not in ("inline", "named", "csv", "state"):
            continue  # its arguments are all problems, and CI's standard input is not its to read
        expected = reasons(*pairing)
        if source == "state" and not expected:
            assert run(pairing.saving(inputs)).status == 0
        outcome = run(pairing.line(inputs))
        if expected:
            assert outcome.refuses()
            assert re.search("|".join(expected), outcome.err.splitlines()[0]), (source, outcome.err)
            assert not outcome.out
            continue
        assert outcome.status == 0, (source, outcome.err)
        assert MARKS.get(output, "") in outcome.out
        if output in ("json", "jsonl"):
            assert all(map(strict_json, outcome.out.splitlines() if output == "jsonl" else [outcome.out]))
        if (command, output) == ("run", "json"):
            assert outcome.json["method"] == METHODS.get(engine, "enumeration")
        if output == "csv":
            assert len(set(map(len, outcome.table))) == 1
        if output == "plot":
            assert ElementTree.parse("picture.svg").getroot().tag.endswith("svg")
            os.remove("picture.svg")
        if command == "check":
            assert re.search('1 passed|"passed": 1', outcome.out)
        else:
            found, answer, within = shown(pairing, outcome)
            assert np.abs(found - answer).min() <= within, (source, answer, outcome.out)


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("command", ["calc", "learn", "merge"])
def test_the_commands_that_take_no_problem(bayes, tmp_path, command, output):
    write_inputs(tmp_path, {"g": np.arange(8), "x": np.array(list("aaabbbba")), "y": np.repeat([0, 1], 4)})
    bayes("run", "table-named.yaml", "y=1", "--state", "one.state")
    tables = [f"rows.{kind}" for kind in ("csv", "csv.gz", "jsonl", "parquet", "xlsx")]
    lines, works = {
        "calc": (["calc 1,1 1/4,3/4"], output in [*HANDOUTS, "csv"]),
        "learn": ([f"learn {rows} --target y --feature x --plain -o y.yaml" for rows in [*tables, "-"]], False),
        "merge": (["merge one.state -o all.state"], False),
    }[command]
    for line in lines:
        outcome = bayes(*line.split(), "--format", output, stdin=(tmp_path / "rows.csv").read_text())
        if command == "learn" and output in ("table", "json"):
            assert outcome.status == 0
            # Laplace's rule: (3 + 1) / (4 + 2) against (1 + 1) / (4 + 2).
            assert bayes("run", "y.yaml", "x=a", "--expect", "P(hypothesis == 0) == 2/3").status == 0
        elif works:
            assert 0.75 in numbers(outcome.out)
        else:
            assert outcome.refuses(f"`bayes {command}` has no --format")


def test_an_option_of_another_command_may_be_a_value(bayes):
    assert bayes.run("hypotheses: [a, b]\nlikelihood: {'--plot': {a: 1, b: 1/2}}").status == 0
    assert bayes("sample", "problem.yaml", "-n", "1", "--", "--plot").status == 0
