import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import COOKIE, PROBLEMS


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + COOKIE.encode(),
        COOKIE.replace("\n", "\r\n"),
        COOKIE.replace("\n", "\r"),
        COOKIE.encode("utf-16"),
        f"---\n{COOKIE}...\n",
        f"{COOKIE}---\n",
        COOKIE.replace("hypotheses", "Hypotheses").replace("  Bowl 2", "  bowl 2"),
        COOKIE.replace(", ", ","),
        COOKIE.replace(" ", "\xa0"),
        COOKIE + "observations:\nqueries: []\nexpect: {}\nconstants:\n",
        COOKIE.replace("[Bowl 1, Bowl 2]", "\n  - Bowl 1: 1\n  - Bowl 2: 1"),
    ],
)
def test_files_as_people_save_them(bayes, content):
    assert bayes.exact(content, "vanilla") == ["3/5", "2/5"]


def test_yaml_does_not_type_anything(bayes):
    problem = "hypotheses: {NO: 010, 1:30: 10, null: 0, 1e3: 0, ~: 0, 2001-01-01: 0}"
    posterior = bayes.run(problem, "--format", "json").json["posterior"]["hypothesis"]
    assert posterior == {"NO": 0.5, "1:30": 0.5, "null": 0, "1e3": 0, "~": 0, "2001-01-01": 0}


def test_anchors_and_merge_keys(bayes):
    problem = """
        hypotheses: [a, b, c]
        likelihood:
          a: &a {x: 1, y: 1}
          b: &b {y: 3, <<: *a}
          c: {<<: [*b, *a], z: 4}
    """
    assert bayes.exact(problem, "x") == ["4/7", "2/7", "1/7"]


def test_text_in_brackets_is_joined_again_where_a_comma_cut_a_call(bayes):
    problem = """
        hypotheses: {urn (big, red): 1, urn (small,blue): 3}
        queries: [P(urn (big, red)), evidence]
        expect: {P(urn (small,blue)): 3/4, P(urn (big, red)): 1/4}
    """
    assert bayes.run(problem, "--format", "json").json["queries"] == {"P(urn (big, red))": 0.25, "evidence": 1}
    assert bayes("check", "problem.yaml").status == 0


def test_labels_match_in_any_unicode_form(bayes):
    problem = "hypotheses: [甲, 乙]\nlikelihood:\n  甲: {バニラ: 3, café: 1}\n  乙: {バニラ: 1, café: 1}\n"
    assert bayes.exact(problem, "ﾊﾞﾆﾗ", unicodedata.normalize("NFD", "CAFÉ")) == ["3/7", "4/7"]


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(30))
DEEP_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(2000))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["hypotheses"]),
        ("just some words", ["expected keys"]),
        (COOKIE + "observatoins: [x]", [":5:1", 'did you mean "observations"']),
        (COOKIE + "hypotheses: [a]", [":5:1", "twice", "line 1"]),
        (COOKIE + "Likelihood: {}", [":5:1", "twice"]),
        ("hypotheses: [a, b, a]", [":1:20", "twice"]),
        ("hypotheses: {a: 0,25, b: 0,75}", [":1:17", "comma"]),
        ("hypotheses: {a: 12,5%, b: rest}", ["comma"]),
        ("hypotheses: [a, b]\npriors: [1,200, 1,350]", [":2:10", "comma"]),
        (COOKIE + "observations: [vanilla*1,000]", ["comma"]),
        ("hypotheses: {a:0.5, b:0.5}", ["space"]),
        ("hypotheses: [a, b\nlikelihood: {}", [":1:13", '"]"']),
        ("hypotheses:\n\ta: 1", [":2:1", "spaces"]),
        ("title: Bayes: a start\nhypotheses: [a]", [":1:13", "quotes"]),
        ("hypotheses: [a]\nexpect:\n  P(a): > 0.95", [":3:", "quotes"]),
        ("hypotheses: [a]\nexpect:\n  P(a): >5", [":3:", "quotes"]),
        ("hypotheses: [a]\nexpect: {P(a[1]): 1}", [":2:", "quotes"]),
        ("hypotheses:\n- Bowl #1\n- Bowl #2", ["comment"]),
        ("hypotheses：[甲, 乙]", ["full-width"]),
        ("hypotheses: [!a, b]", ["tag", "quotes"]),
        ("hypotheses: !!python/object/apply:os.getcwd []", ["tag"]),
        ("hypotheses: *nowhere", ["no anchor"]),
        ("hypotheses: &loop [*loop]", ["no anchor"]),
        (f"{COOKIE}---\n{COOKIE}", [":6:1", "second"]),
        (b"title: x\nhypotheses: [caf\xe9]", [":2:", "UTF-8"]),
        (b"PK\x03\x04\x00\x00", ["not a text file"]),
        pytest.param("hypotheses: " + "[" * 200_000, ["limit", "nesting"], id="nesting"),
        pytest.param(ALIAS_BOMB, ["limit", "aliases"], id="alias bomb"),
        pytest.param(DEEP_ALIASES, ["limit", "nesting"], id="deep aliases"),
    ],
)
def test_bad_files(bayes, content, words):
    assert bayes.run(content).refuses("problem.yaml", *words)


def test_an_error_reads_like_a_compilers(bayes):
    assert bayes.run(COOKIE + "observations: [chocolate, vanila]").err == (
        'error: problem.yaml:5:27: "vanila" is not an outcome\n'
        "  5 | observations: [chocolate, vanila]\n"
        "    |                           ^^^^^^\n"
        '  did you mean "vanilla"?\n'
    )


def test_the_marks_stand_under_wide_characters(bayes):
    lines = bayes.run("hypotheses: [甲, 乙乙, 乙乙]").err.splitlines()
    assert lines[2] == "    | " + " " * len("hypotheses: [xx, xxxx, ") + "^^^^"


def test_paths_that_are_not_problem_files(bayes):
    assert bayes("run", "cookie.yaml").refuses("no such file", "bayes example cookie")
    assert bayes("run", "nothing.yaml").refuses("nothing.yaml", "bayes example")
    bayes.write(COOKIE, "problems/mine.yaml")
    assert bayes("run", "mine.yaml").refuses("did you mean problems/mine.yaml")
    assert bayes("run", "problems").refuses("folder", "bayes check problems")


SLIPS = [*"[]{}:,-*&!|>'\"#%=()?/^ \n", "", "rest", "0", "1e9", "-1", "not ", "<<: ", "times: ", "likelihood", "é"]


@settings(max_examples=400)
@given(
    path=st.sampled_from(sorted(PROBLEMS.glob("*.yaml"))),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), st.sampled_from(SLIPS)), min_size=1, max_size=3),
)
def test_a_damaged_file_is_answered_or_refused(bayes, path, edits):
    text = path.read_text(encoding="utf-8")
    text = text[text.index("\n", text.index("source:")) :]
    for where, length, slip in edits:
        at = int(where * len(text))
        text = text[:at] + slip + text[at + length :]
    outcome = bayes.run(text)
    assert outcome.status == 0 or outcome.refuses("problem.yaml")
