import pytest

from tests.support import COOKIE

SEEN = COOKIE + "observations: [vanilla]\n"
WITH_EVIDENCE = COOKIE + "observations: [vanilla, likelihood: {Bowl 1: 4, Bowl 2: 1}]\n"


@pytest.mark.parametrize(
    ("problem", "arguments", "stdin", "source", "odds"),
    [
        (COOKIE, [], None, "none", "1"),
        (SEEN, [], None, "file", "3/2"),
        (SEEN, ["chocolate"], None, "arguments", "1/2"),
        (SEEN, [], "chocolate", "stdin", "1/2"),
        (SEEN, ["chocolate"], "vanilla*9", "arguments", "1/2"),
        (SEEN, ["--no-stdin"], "chocolate", "file", "3/2"),
        (SEEN, ["-"], "", "stdin", "1"),
        (SEEN, ["-"], None, "stdin", "1"),
        (SEEN, [], "NA", "stdin", "1"),
        (SEEN, ["chocolate", "-"], "chocolate", "arguments + stdin", "1/4"),
        (SEEN, ["chocolate", "--append"], None, "file + arguments", "3/4"),
        (WITH_EVIDENCE, [], "chocolate", "file evidence + stdin", "2"),
    ],
)
def test_which_observations_are_used(bayes, problem, arguments, stdin, source, odds):
    result = bayes.run(problem, *arguments, "-q", "odds(Bowl 1)", "--exact", "--format", "json", stdin=stdin).json
    assert (result["source"], result["queries"]["odds(Bowl 1)"]) == (source, odds)


@pytest.mark.parametrize("stdin", ["", "\n \n"])
def test_empty_input_leaves_the_files_observations_with_a_notice(bayes, stdin):
    outcome = bayes.run(SEEN, "--format", "json", stdin=stdin)
    assert outcome.json["source"] == "file"
    assert "standard input is empty" in outcome.err
    assert bayes.run(SEEN, "--expect", "P(Bowl 1) > 0.5", stdin=stdin).refuses("empty", "--no-stdin")


def test_the_null_device_raises_no_doubt(bayes):
    outcome = bayes.run(SEEN, "--expect", "P(Bowl 1) > 0.5")
    assert (outcome.status, outcome.err) == (0, "")


def test_a_dash_stands_in_its_place_among_the_arguments(bayes):
    lines = bayes.run(COOKIE, "vanilla", "-", "vanilla*2", "--format", "jsonl", stdin="chocolate").lines
    assert [(line["step"], line["observation"], line["observations"]) for line in lines] == [
        (1, "vanilla", 1),
        (2, "chocolate", 2),
        (3, "vanilla*2", 4),
    ]


def test_an_endless_line_is_refused(bayes):
    assert bayes.run(COOKIE, stdin="x" * 17_000_000).refuses("<stdin>:1", "limit")


def test_a_line_that_ends_just_past_the_limit(bayes):
    rows = bayes.write(f"outcome,z\nvanilla,{'x' * (16_000_001 - len('vanilla,'))}\n", "a.csv")
    assert bayes.run(COOKIE, "--data", rows).refuses("a.csv:2", "16,000,000 characters")
