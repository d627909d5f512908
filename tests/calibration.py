"""Simulation-based calibration of the sampler: `python -m tests.calibration [ROUNDS]`. It takes some minutes.

Each round draws a hierarchy and its data from the prior, by numpy, and ranks the true values among the posterior's
draws. The ranks are uniform if the draws are right. A likelihood that is wrong on purpose must fail the same test.
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import special, stats

from bayescli.cli.exits import exit_status
from tests.support import csv_text

MODEL = """\
parameters:
  mu: Normal(0, 1)
  tau: HalfNormal(1)
  logit_p: {{prior: "Normal(mu, tau)", for: group}}
likelihood:
  y: Binomial(n, logistic({logit}))
"""
LOGITS = {"right": "logit_p[group]", "wrong": "1.3 * logit_p[group]"}
TRIALS = np.array([2, 3, 5, 8, 12, 20, 40, 80])
QUANTITIES = ("mu", "tau", "smallest group", "largest group", "log likelihood")
DRAWS, BINS = 99, 10
LEAST_P = 0.01 / len(QUANTITIES)


def quantities(rows, successes):
    """Of rows of mu, tau and the logits. The last one fails draws that ignore the data."""
    logs = stats.binom.logpmf(successes, TRIALS, special.expit(rows[:, 2:])).sum(1)
    return np.column_stack([rows[:, [0, 1, 2, -1]], logs])


def ranks(problem, seed):
    """None if the draws were refused."""
    random = np.random.default_rng(seed)
    mu, tau = random.normal(), abs(random.normal())
    logits = random.normal(mu, tau, len(TRIALS))
    successes = random.binomial(TRIALS, special.expit(logits))
    data = problem.with_suffix(".csv")
    data.write_text(csv_text(group=range(len(TRIALS)), n=TRIALS, y=successes))
    out = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.TextIOWrapper(io.BytesIO(), "utf-8")):
        if exit_status(["sample", str(problem), "--data", str(data), "-n", "2000", "--seed", str(seed)]):
            return None
    draws = np.loadtxt(out.detach().getvalue().decode().splitlines(), delimiter=",", skiprows=1)[:, 2:]
    thinned = draws[np.linspace(0, len(draws) - 1, DRAWS).astype(int)]
    return (quantities(thinned, successes) < quantities(np.array([[mu, tau, *logits]]), successes)).sum(0)


def is_calibrated(name, problem, rounds):
    problem.write_text(MODEL.format(logit=LOGITS[name]))
    found = np.array([own for seed in range(rounds) if (own := ranks(problem, seed)) is not None])
    counts = [np.bincount(column * BINS // (DRAWS + 1), minlength=BINS) for column in found.T]
    p_values = stats.chisquare(counts, axis=1).pvalue
    print(f"{name} likelihood: {len(found)} of {rounds} rounds gave draws")
    for quantity, own, p in zip(QUANTITIES, counts, p_values, strict=True):
        print(f"  {quantity:15} p = {p:<9.2g} {own}")
    return p_values.min() > LEAST_P and len(found) >= 0.99 * rounds


def main(rounds=500):
    with tempfile.TemporaryDirectory() as folder:
        right, wrong = (is_calibrated(name, Path(folder, "model.yaml"), rounds) for name in LOGITS)
    print("passed" if right and not wrong else "FAILED")
    return int(not right or wrong)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
