import pytest

from tests.support import COOKIE


@pytest.mark.parametrize(
    ("prior", "expected", "holds"),
    [
        ("3/5", "3/5", True),
        ("3/5", "3:2", True),
        ("0.60000001", "3/5", False),
        ("0.6000000001", "3/5", True),
        ("9/13", "0.6923", True),
        ("9/13", "0.6924", False),
        ("9/13", "0,69", True),
        ("9/13", "0.7", False),  # read as 0.70
        ("0.604", "0.6", True),
        ("0.125", "0.13", True),
        ("19/118", "16.1%", True),
        ("19/118", "16%", True),
        ("19/118", "16.0%", False),
        ("0.054", "5%", False),
        ("1.04e-400", "1e-400", True),
        ("1.06e-400", "1e-400", False),
        ("1e-400", "0", False),
        ("0", "0", True),
        ("0.6", "0.5 +- 0.1", True),
        ("0.6", "0.5 ± 9%", False),
        ("0.6", "> 0.6", False),
        ("0.6", ">= 0.6", True),
        ("0.6", "<= 60%", True),
        ("0.6", "< 3/5", False),
        ("0.6", "!= 0.5", True),
        ("1e-400", "> 0", True),
        ("1 - 1e-400", "< 1", True),
        ("1", "< 1", False),
    ],
)
@pytest.mark.parametrize("exact", [[], ["--exact"]])
def test_when_an_expectation_holds(bayes, prior, expected, holds, exact):
    problem = f'hypotheses: {{a: {prior}, b: rest}}\nexpect:\n  P(a): "{expected}"'
    assert bayes("check", bayes.write(problem), *exact).status == (0 if holds else 1)


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("P(Bowl 1) > 0.5", 0),
        ("P(Bowl 1)<0.5", 1),
        ("P(Bowl 1) == 3/5", 0),
        ("P(Bowl 1): 0.61", 1),
        ("odds(Bowl 1) = 3:2", 0),
        ("odds(Bowl 1) < inf", 0),
        ("P(outcome == vanilla) >= 65%", 0),
        ("log_evidence < -1", 1),
        ("log_evidence = -0.47", 0),
        ("P(Bowl 1)", 2),
        ("P(Bowl 1) > high", 2),
        ("P(Bowl 1) > 0.5 +- 0.1", 2),
    ],
)
def test_expect_decides_the_exit_status(bayes, statement, status):
    assert bayes.run(COOKIE, "vanilla", "--expect", statement).status == status


def test_a_failure_still_gives_the_answer_and_says_what_failed(bayes):
    outcome = bayes.run(COOKIE, "vanilla", "--expect", "P(Bowl 2) < 0.5", "--expect", "P(Bowl 1) > 0.95")
    assert (outcome.status, outcome.err) == (1, "failed: P(Bowl 1): expected > 0.95, got 0.6\n")
    assert "0.6000" in outcome.out


def test_run_does_not_enforce_the_files_own_expectations(bayes):
    assert bayes.run(COOKIE + "expect: {P(Bowl 1): 1/2}", "vanilla").status == 0
