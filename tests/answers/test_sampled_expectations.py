"""An estimate passes, fails or is inconclusive, by its Monte Carlo error."""

import subprocess
from xml.etree import ElementTree

import pytest

from bayescli.model import limits
from tests.sampled import COUNTS, MCMC, B, poisson_grid, sampled
from tests.support import COMMAND, environment, strict_json

GRID = poisson_grid()
MEAN, SD = GRID.mean(B), GRID.sd(B)
# No draw has b above 3, so no number of them can tell its chance, which is about 1e-15, from this.
UNDECIDED = "P(b > 3): '< 1e-9'"
HOLDS, FAILS = f"mean(b): {MEAN:.4f} +- {SD / 5:.4f}", f"median(b): {MEAN + SD:.4f} +- {SD / 5:.4f}"


def expecting(*lines):
    return COUNTS + "expect:\n" + "".join(f"  {line}\n" for line in lines)


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(limits, "DRAWS", 40_000)


@pytest.mark.parametrize(
    ("lines", "status", "word"),
    [
        ([HOLDS], 0, "passed"),
        ([FAILS], 1, "failed"),
        ([HOLDS, UNDECIDED], 3, "inconclusive"),
        ([UNDECIDED, FAILS], 1, "failed"),
    ],
)
def test_the_verdict_of_check(bayes, lines, status, word):
    outcome = bayes("check", bayes.write(expecting(*lines)), *MCMC, "--format", "json")
    result = strict_json(outcome.out)
    assert (outcome.status, result["problems"][0]["status"], result["summary"][word]) == (status, word, 1)
    verdicts = {HOLDS: True, FAILS: False, UNDECIDED: None}
    assert [one["passed"] for one in result["problems"][0]["expectations"]] == [verdicts[line] for line in lines]


def test_inconclusive_in_the_table_and_in_junit(bayes):
    outcome = bayes("check", bayes.write(expecting(UNDECIDED)), *MCMC, "--junit", "report.xml")
    assert outcome.status == 3
    assert outcome.out.split()[:2] == ["inconclusive", "problem.yaml"]
    assert "0 passed, 0 failed, 1 inconclusive" in outcome.out
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert (suite.get("errors"), suite.get("failures")) == ("1", "0")
    assert "P(b > 3)" in suite.find("testcase/error").get("message")


def test_chains_that_do_not_converge_are_inconclusive(bayes, monkeypatch):
    monkeypatch.setattr(limits, "DRAWS", 200)
    outcome = bayes("check", bayes.write(expecting(HOLDS)), *MCMC, "--format", "json")
    (problem,) = strict_json(outcome.out)["problems"]
    assert (outcome.status, problem["status"]) == (3, "inconclusive")
    assert "budget" in problem["error"]["message"]


def test_run_shows_the_answer_and_says_that_it_is_inconclusive(bayes):
    outcome = bayes.run(COUNTS, *MCMC, "--expect", "P(b > 3) < 1e-9", "--format", "json")
    assert outcome.status == 3
    assert outcome.err.startswith("inconclusive: P(b > 3)")
    assert strict_json(outcome.out)["expectations"][0]["passed"] is None


def test_a_tolerance_is_never_widened(bayes):
    """Not even for the very value that the draws give."""
    value = sampled(bayes, COUNTS, ["mean(b)"])["queries"]["mean(b)"]
    for expected in (f"{value:.6f}", f"{value:.6f} +- 0.0005"):
        assert bayes("check", bayes.write(expecting(f"mean(b): {expected}")), *MCMC).status == 3


def test_a_near_thing_makes_the_chains_longer(bayes):
    first = sampled(bayes, COUNTS)
    tolerance = abs(first["summary"]["b"]["mean"] - MEAN) + 1.5 * first["mc_errors"]["mean(b)"]
    outcome = bayes.run(COUNTS, *MCMC, "--expect", f"mean(b) == {MEAN:.6f} +- {tolerance:.6f}", "--format", "json")
    result = strict_json(outcome.out)
    assert result["sampling"]["draws"] >= 4 * first["sampling"]["draws"]
    margin = tolerance - abs(result["queries"]["mean(b)"] - MEAN)
    assert outcome.status == (0 if margin > 3 * result["mc_errors"]["mean(b)"] else 3)


def test_an_expectation_of_the_evidence_does_not_pass(bayes):
    outcome = bayes("check", bayes.write(expecting("log_evidence: '< 0'")), *MCMC)
    assert outcome.status == 3
    assert outcome.out.startswith("inconclusive")


@pytest.mark.parametrize("before", ["", "import jax; "], ids=["forked", "spawned"])
def test_sampling_in_worker_processes_prints_nothing_on_stderr(bayes, before):
    names = [bayes.write(expecting(HOLDS), f"{at}.yaml") for at in range(3)]
    command = [COMMAND[0], "-c", f"{before}from bayescli.__main__ import main; main()"] if before else COMMAND
    done = subprocess.run(
        [*command, "check", *names, *MCMC, "--jobs", "2"], capture_output=True, text=True, env=environment()
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "3 problems: 3 passed" in done.stdout
