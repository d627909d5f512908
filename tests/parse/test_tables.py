import pytest

from tests.support import ALERTS, COOKIE


def rows(first, second, more=""):
    return f"hypotheses: [a, b]\nlikelihood:\n  a: {first}\n  b: {second}\n{more}"


@pytest.mark.parametrize(
    "row",
    [
        "{x: 3, y: 1}",
        "{y: 1, x: 3}",
        "{x: 30.0, y: 10.0}",
        "{x: 75%, y: rest}",
        "{x: Rest, y: 1:3}",
        "{x: 3e6, y: 1e6}",
    ],
)
def test_ways_to_write_a_row(bayes, row):
    assert bayes.exact(rows(row, "{x: 1/2, y: 1/2}"), "x") == ["3/5", "2/5"]


def test_the_output_shows_what_counts_were_divided_by(bayes):
    out = bayes.run(rows("{x: 95, y: 6}", "{x: 1, y: 1}", "priors: {a: 3, b: 4}"), "x").out
    assert "divided by 101 (a), 2 (b)" in out
    assert "The priors are counts, divided by 7" in out


def test_a_whole_row_that_nearly_adds_up_is_rescaled_with_a_warning(bayes):
    outcome = bayes.run("hypotheses: {a: 0.33, b: 0.33, c: 0.33}", "--format", "json", "--exact")
    assert set(outcome.json["posterior"]["hypothesis"].values()) == {"1/3"}
    assert "0.99" in outcome.err
    assert "0.99" in outcome.json["warnings"][0]


def test_floats_printed_by_a_program_need_no_warning(bayes):
    outcome = bayes.run(rows(f"{{x: {1 / 3}, y: {2 / 3}}}", "{x: 1, y: 1, z: 1}"), "x")
    assert (outcome.status, outcome.err) == (0, "")


@pytest.mark.parametrize("priors", ["{b: 3, a: 1}", "{B: rest, A: 25%}", "[1, 3]"])
def test_priors_kept_apart(bayes, priors):
    assert bayes.exact(f"hypotheses: [a, b]\npriors: {priors}") == ["1/4", "3/4"]


def test_an_omitted_outcome_is_impossible(bayes):
    assert bayes.exact(rows("{x: 1}", "{x: 1, y: 1}"), "y") == ["0", "1"]


def test_outcomes_may_be_named_like_the_hypotheses(bayes):
    assert bayes.exact(rows("{a: 0.9, b: 0.1}", "{a: 0.2, b: 0.8}"), "a") == ["9/11", "2/11"]


def test_an_event_may_be_named_like_a_hypothesis(bayes):
    assert bayes.exact(ALERTS.replace("errors", "network"), "network") == ["5/7", "10/49", "4/49"]


def test_an_urn_may_hold_one_kind(bayes):
    problem = rows("{x: 2}", "{x: 3, y: 1}", "without_replacement: [outcome]")
    assert bayes.exact(problem, "x*2") == ["2/3", "1/3"]
    assert bayes.exact(problem, "x*3") == ["0", "1"]
    assert bayes.run(problem, "x*4").refuses('"x*4" is impossible', "not put back")


@pytest.mark.parametrize(
    "pair",
    [("door 2", "door 3"), ("says A", "says B"), ("male", "female"), ("AB+", "AB-"), ("cat", "car"), ("HHTH", "HHHT")],
)
def test_outcomes_that_differ_on_purpose_are_not_typos(bayes, pair):
    assert bayes.exact(rows(*(f"{{{label}: 1, neither: 1}}" for label in pair)), pair[0]) == ["1", "0"]


@pytest.mark.parametrize("slip", ["vanila", "vanillla", "vanlila", "vanilka", "Vanilla"])
def test_a_typo_is_refused_until_an_explicit_zero_settles_it(bayes, slip):
    assert bayes.run(rows("{vanilla: 1, x: 1}", f"{{{slip}: 1, x: 1}}")).refuses(":4:7", slip, "typo", "vanilla: 0")
    assert bayes.exact(rows("{vanilla: 1, x: 1}", f"{{{slip}: 1, x: 1, vanilla: 0}}"), "vanilla") == ["1", "0"]


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (rows("{x: 0.7, y: 0.2}", "{x: 1, y: 1}"), [":3:3", "0.9", "rest"]),
        (rows("{x: 0.5, y: 0.495}", "{x: 1, y: 1, z: 1}"), [":3:3", "0.995"]),
        (rows("{x: 99.5, y: 0.5}", "{x: 1, y: 1}"), ["99.5%"]),
        (rows("{x: 100%, y: 100%}", "{x: 1, y: 1}"), ["add up to 2"]),
        (rows("{x: 95}", "{x: 5}"), ["95%"]),
        (rows("{x: 99.5%}", "{x: 99.1%}"), ["rest"]),
        (rows("{x: 30, y: rest}", "{x: 1, y: 1}"), ["30%"]),
        (rows("{x: rest, y: rest}", "{x: 1, y: 1}"), ["twice"]),
        (rows("{x: 0, y: 0}", "{x: 1, y: 1}"), ["all 0"]),
        (rows("[0.5, 0.5]", "{x: 1, y: 1}"), ["row of outcomes", "a list"]),
        (rows("0.5", "{x: 1, y: 1}"), ["row of outcomes"]),
        (rows("{x: 0.5, y: 0.5}", "{x: 1, y: 1}", "without_replacement: [outcome]"), ["needs counts"]),
        (COOKIE + "without_replacement: [cookie]", ['"cookie" is not an observed variable', "outcome"]),
        (COOKIE.replace("  Bowl 2", "  Bwol 2"), [":4:3", 'did you mean "Bowl 2"']),
        (COOKIE.replace("  Bowl", "  Bowl_"), [":3:3", 'did you mean "Bowl 1"']),
        (COOKIE.replace("Bowl 2]", "Bowl 2, Bowl 3]"), ['no row for "Bowl 3"']),
        (ALERTS.replace("90%", "90"), [":3:17", "90%"]),
        (ALERTS.replace(", nothing: 5%", ""), ['no probability for "nothing"']),
        (ALERTS + "without_replacement: [errors]", ["yes-or-no"]),
        ("hypotheses: {a: 1, b: 1}\npriors: {a: 1, b: 1}", ["twice"]),
        ("hypotheses: [a, b]\npriors: {a: 1}", ['no prior for "b"']),
        ("hypotheses: [a, b]\npriors: [1, 2, 3]", ["3 entries"]),
    ],
)
def test_bad_tables(bayes, problem, words):
    assert bayes.run(problem).refuses("problem.yaml", *words)
