"""What many tests share: a few problems, and the real process."""

import csv
import io
import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from scipy import special, stats

ROOT = Path(__file__).parent.parent
PROBLEMS = ROOT / "problems"
COMMAND = [sys.executable, "-m", "bayescli"]
# Settings of the machine that runs the tests, which would change what the command prints.
AMBIENT = ("COLUMNS", "NO_COLOR", "FORCE_COLOR", "GITHUB_ACTIONS", "GITHUB_WORKSPACE", "PYTHONUNBUFFERED")

COOKIE = """\
hypotheses: [Bowl 1, Bowl 2]
likelihood:
  Bowl 1: {vanilla: 30, chocolate: 10}
  Bowl 2: {vanilla: 20, chocolate: 20}
"""
ALERTS = """\
hypotheses: {db: 1, network: 1, nothing: 8}
likelihood:
  latency: {db: 90%, network: 60%, nothing: 5%}
  errors: {db: 70%, network: 20%, nothing: 1%}
"""
TWO_BAGS = """\
hypotheses: [old, new]
likelihood:
  first:
    old: {red: 1/2, blue: 1/2}
    new: {red: 1/4, blue: 3/4}
  second:
    old: {red: 1/5, blue: 4/5}
    new: {red: 3/5, blue: 2/5}
"""
COIN = "parameters: {p: [1/4, 1/2, 3/4]}\nlikelihood:\n  toss: {heads: p, tails: rest}\n"
LINE = "parameters: {slope: [0, 1, 2], sd: [1, 2]}\nlikelihood:\n  y: Normal(slope * x, sd)\n"


def bowls(vanilla, chocolate):
    """The cookie problem's posterior, by hand."""
    odds = Fraction(3, 2) ** vanilla * Fraction(1, 2) ** chocolate
    return [str(odds / (1 + odds)), str(1 / (1 + odds))]


def line_evidence(rows, slopes=(0, 1, 2), sds=(1, 2), family=stats.norm):
    """The log evidence of LINE for rows of x and y, by SciPy."""
    x, y = np.array(rows, float).T
    logs = [family.logpdf(y, slope * x, sd).sum() for slope in slopes for sd in sds]
    return pytest.approx(special.logsumexp(logs) - np.log(len(logs)), rel=1e-12)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return strict_json(self.out)

    @property
    def lines(self):
        assert self.status == 0, self.err
        return [strict_json(line) for line in self.out.splitlines()]

    @property
    def table(self):
        assert self.status == 0, self.err
        return list(csv.reader(io.StringIO(self.out)))

    @property
    def numbers(self):
        return np.array(self.table[1:], float)

    def refuses(self, *words):
        assert self.status == 2, self.out + self.err
        assert "Traceback" not in self.err
        for word in words:
            assert word in self.err, self.err
        return True


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def environment(**settings):
    return {name: value for name, value in os.environ.items() if name not in AMBIENT} | settings


def start(*arguments, env=None, **streams):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([*COMMAND, *map(str, arguments)], env=env or environment(), **streams)


def read_until(stream, text):
    seen = b""
    while text.encode() not in seen:
        chunk = os.read(stream if isinstance(stream, int) else stream.fileno(), 65536)
        assert chunk, seen
        seen += chunk
    return seen.decode()


def send(process, text):
    process.stdin.write(text.encode())
    process.stdin.flush()


def near(expected, within=1e-9):
    return pytest.approx(expected, rel=within, abs=within * 1e-3)


def csv_text(**columns):
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])


def six_digits(expected):
    return pytest.approx(np.array(expected, float), rel=5.1e-6, abs=0)


def labelled(count, seed=0):
    """Three classes; and features that call for categories, a file of tables, a density, bins and parts of dates."""
    random = np.random.default_rng(seed)
    classes = random.choice(3, count, p=[0.5, 0.3, 0.2])
    days, hours = random.integers(1, 29, count), 6 * classes + random.integers(0, 10, count)
    return {
        "label": np.array(["ant", "bee", "cat"])[classes],
        "colour": np.array(["red", "green", "blue", "NA"])[(classes + random.binomial(2, 0.3, count)) % 4],
        "street": [f"street {at}" for at in 8 * classes + random.integers(0, 24, count)],
        "size": random.normal(classes, 1 + classes / 4).round(4),
        "wave": (classes + 3 * random.integers(0, 2, count) + random.uniform(0, 1.3, count)).round(4),
        "at": [f"2020-03-{day:02} {hour:02}:30" for day, hour in zip(days, hours, strict=True)],
    }
