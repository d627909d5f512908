import math

import pytest

from tests.support import ALERTS, LINE, TWO_BAGS

BANDITS = (
    'parameters:\n  p: {prior: "Beta(1, 1)", for: machine}\nlikelihood:\n  result: {win: "p[machine]", loss: rest}\n'
)
QUIZ = "parameters: {skill: [1, 2]}\nlikelihood:\n  correct: skill / level\n"


@pytest.mark.parametrize("loss", ["machine=A,loss", "loss,machine=A", "machine=A; LOSS", "machine=A,loss,times=1"])
def test_an_outcome_needs_no_name_beside_fields(bayes, loss):
    lines = ["machine=A,result=win", loss, loss]
    assert bayes.ask(BANDITS, "mean(p[A])", *lines) == pytest.approx(2 / 5)  # Beta(2, 3)
    piped = bayes.run(BANDITS, "-q", "mean(p[A])", "--format", "json", stdin="\n".join(lines[::-1] * 10)).json
    assert (piped["queries"]["mean(p[A])"], piped["warnings"]) == (pytest.approx(11 / 32), [])


@pytest.mark.parametrize(
    ("observation", "odds"),
    [
        ('"level=4,correct"', 2),
        ('"level=4,correct*2"', 4),
        ('"not correct,level=4"', 2 / 3),
        ('"level=2,5,no"', 1 / 3),
        ("{level: 4, correct}", 2),
        ("{not correct, level: 4}", 2 / 3),
        ("{level: 4, correct: }", 1),
    ],
)
def test_an_event_needs_no_value_beside_fields(bayes, observation, odds):
    assert bayes.ask(f"{QUIZ}observations: [{observation}]", "odds(skill == 2)") == pytest.approx(odds)


def test_a_label_keeps_its_comma(bayes):
    lines = ["machine=Paris, Texas,win", "machine=Paris, Texas,result=win"]
    assert bayes.ask(BANDITS, "mean(p[Paris, Texas])", *lines) == pytest.approx(3 / 4)
    assert bayes.exact(ALERTS, "errors=no,latency")[0] == "45/191"


@pytest.mark.parametrize(
    ("problem", "text", "words"),
    [
        (BANDITS, "machine=A result=win", "comma between fields"),
        (BANDITS, "result=win,machine=A times=3", "comma between fields"),
        (BANDITS, "machine=A win", 'machine is "A win"'),
        (BANDITS, "machine=A,los", 'machine is "A,los"'),
        (BANDITS, "machine=A", "no value of an observed variable"),
        (BANDITS, "machine==A,win", 'one "="'),
        (BANDITS, "machine=A,loss,B", "could be an outcome"),
        (BANDITS, "machine=A,loss,result=win", "twice"),
        (BANDITS, '{"machine": "A", "outcome": "win"}', '"outcome" is not an observed variable'),
        (QUIZ, "level=4,1", 'level is "4,1"'),
        (LINE, "x=1,2", "no value of an observed variable"),
        (TWO_BAGS, "first=red,blue", "more than one outcome"),
    ],
)
def test_text_is_never_dropped_as_blank(bayes, problem, text, words):
    assert bayes.run(problem, text).refuses(words)
    assert bayes.run(problem, stdin=f"{text}\n").refuses("<stdin>:1", words)


def test_an_unused_column_is_ignored_with_a_warning(bayes):
    problem = LINE + "observations: {dept: [A, B], x: [1, 2], y: [1, 3]}"
    result = bayes.run(problem, "-q", "odds(slope == 2 | sd == 1)", "--format", "json").json
    assert list(result["queries"].values()) == [pytest.approx(math.exp(4) / (1 + math.exp(4.5)))]
    assert 'does not use: "dept"' in result["warnings"][0]


@pytest.mark.parametrize(
    ("problem", "columns", "words"),
    [
        (LINE, "{dose: [1, 2], y: [1, 3]}", '"dose" is not an observed variable'),
        (LINE, "{x: [1, 2], height: [1, 3]}", '"height" is not an observed variable'),
        (LINE, "{x: [1], y: [1], tims: [3]}", 'did you mean "times"'),
        (TWO_BAGS, "{first: [red], secnd: [red]}", 'did you mean "second"'),
        (LINE, "{x: 1..3, y: [1, 3]}", "this range has 3 values"),
        (LINE, "{x: [1, 2], y: 1..2}", "put the interval in quotes"),
        (LINE, '{x: [1, 2], y: [1, ">15*4"]}', "`times`"),
    ],
)
def test_bad_columns(bayes, problem, columns, words):
    assert bayes.run(f"{problem}observations: {columns}").refuses(words)


@pytest.mark.parametrize(("x", "gain"), [("1..2", 4.5), ("1/3..2/3 step 1/3", 7 / 3 - 5 / 18)])
def test_a_range_is_a_column(bayes, x, gain):
    problem = LINE + f"observations: {{x: {x}, y: [1, 3]}}"  # the gain is the sum of x y - x^2 / 2
    assert bayes.ask(problem, "odds(slope == 1 | sd == 1 and slope < 2)") == pytest.approx(math.exp(gain), rel=1e-12)
