import itertools
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.oracle import tables
from tests.support import ALERTS, COOKIE, TWO_BAGS

DICE = "hypotheses: [2, 4]\nlikelihood:\n  roll:\n    2: {1: 1, 2: 1}\n    4: {1: 1, 2: 1, 3: 1, 4: 1}\n"
SEEN = COOKIE + "observations: [vanilla]"


@pytest.mark.parametrize(
    ("problem", "query", "value"),
    [
        (SEEN, "P(Bowl 1)", "3/5"),
        (SEEN, "p( bowl 1 )", "3/5"),
        (SEEN, "P(hypothesis == 'Bowl 2')", "2/5"),
        (SEEN, "P(not Bowl 1)", "2/5"),
        (SEEN, "P(Bowl 1 or Bowl 2)", "1"),
        (SEEN, "odds(Bowl 1)", "3/2"),
        (SEEN, "odds(Bowl 1 or Bowl 2)", "inf"),
        (SEEN, "evidence", "5/8"),
        (SEEN, "P(vanilla)", "13/20"),
        (SEEN, "P(outcome != vanilla)", "7/20"),
        (SEEN, "P(vanilla | Bowl 1)", "3/4"),
        (SEEN, "P(Bowl 1 and vanilla)", "9/20"),
        (SEEN, "P(Bowl 1 | next vanilla)", "9/13"),
        (SEEN, "P(Bowl 1 | next outcome == chocolate)", "3/7"),
        (SEEN + "\npriors: {Bowl 1: 1%, Bowl 2: rest}", "bayes_factor(Bowl 1)", "3/2"),
        (COOKIE, "P(Bowl 1 | vanilla)", "3/5"),
        (COOKIE, "evidence", "1"),
        (ALERTS, "P(db | latency and not errors)", "45/191"),
        (ALERTS, "P(latency or errors | db)", "97/100"),
        (ALERTS + "observations: [latency]", "P(db | errors == no)", "45/191"),
        (TWO_BAGS, "P(first == second | old)", "1/2"),
        (DICE, "P(2)", "1/2"),
        (DICE, "P(next 2)", "3/8"),
        (DICE, "P(1 < roll <= 3)", "1/2"),
        (DICE, "P(roll >= hypothesis)", "3/8"),
    ],
)
def test_queries_worked_by_hand(bayes, problem, query, value):
    assert bayes.ask(problem, query, "--exact") == value
    assert bayes.ask(problem, query) == (value if value == "inf" else pytest.approx(float(Fraction(value))))


@pytest.mark.parametrize(
    "label", ["a | b", "this or that", "not sure", "x (y)", "[/x]", "it's", "a == b", "50%", "甲 乙"]
)
def test_any_label_can_be_asked_for(bayes, label):
    problem = f'hypotheses: {{"{label}": 1, other: 3}}'
    assert bayes.ask(problem, f"P({label})") == 0.25
    assert bayes.ask(problem, f'P(not "{label}")') == 0.75


def test_a_tiny_complement_is_not_lost(bayes):
    assert bayes.ask("hypotheses: {a: 1e-40, b: rest}", "odds(b)") == pytest.approx(1e40)


def test_any_of_thirty_events_does_not_enumerate_them_all(bayes):
    problem = "hypotheses: [a]\nlikelihood:\n" + "".join(f"  e{i}: {{a: 1/2}}\n" for i in range(30))
    assert bayes.ask(problem, f"P({' or '.join(f'e{i}' for i in range(30))})", "--exact") == f"{2**30 - 1}/{2**30}"


@given(table=tables(), data=st.data())
def test_conditions_agree_with_brute_force(bayes, table, data):
    labels = [*table.priors, *(outcome for variable in table.counts for outcome in table.outcomes(variable))]
    conditions = st.recursive(
        st.sampled_from(labels),
        lambda inner: (
            st.builds("(not {})".format, inner)
            | st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
        ),
        max_leaves=6,
    )
    asked, given_that = data.draw(conditions), data.draw(conditions)
    masses = {True: Fraction(0), False: Fraction(0)}
    for outcomes in itertools.product(*map(table.outcomes, table.counts)):
        for hypothesis, weight in table.joint(list(zip(table.counts, outcomes, strict=True))).items():
            truths = {label: label == hypothesis or label in outcomes for label in labels}
            masses[eval(asked, truths)] += weight * eval(given_that, truths)
    assume(sum(masses.values()))
    assert Fraction(bayes.ask(table.text, f"P({asked} | {given_that})", "--exact")) == masses[True] / sum(
        masses.values()
    )


@pytest.mark.parametrize(
    ("problem", "query", "words"),
    [
        (SEEN, "P(Bowl 1 | vanilla)", ["P(Bowl 1) ", "P(Bowl 1 | next vanilla)"]),
        (SEEN, "P(Bowl 3)", ['"Bowl 3" is neither', "did you mean"]),
        (SEEN, "P(outcome == vanila)", ['did you mean "vanilla"']),
        (SEEN, "P(outcome)", ["is a variable"]),
        (SEEN, "P(outcome > 3)", ["as a number"]),
        (SEEN, "P()", ["needs a condition"]),
        (SEEN, "P(Bowl 1 or)", ["cannot read"]),
        (SEEN, "Bowl 1", ["did you mean P(Bowl 1)"]),
        (SEEN, "chance(Bowl 1)", ["not a query"]),
        (SEEN, "P(Bowl 1 | Bowl 1 and Bowl 2)", ["probability 0"]),
        (SEEN, "bayes_factor(Bowl 1 or Bowl 2)", ["undefined", "prior"]),
        (TWO_BAGS, "P(red)", ["first == red", "second == red"]),
    ],
)
@pytest.mark.parametrize("exact", [[], ["--exact"]])
def test_bad_queries(bayes, problem, query, words, exact):
    assert bayes.run(problem, "-q", query, *exact).refuses("--query", *words)
