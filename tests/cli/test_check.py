from xml.etree import ElementTree

import pytest

from tests.support import COOKIE, PROBLEMS, strict_json

SEEN = COOKIE + "observations: [vanilla]\n"


@pytest.fixture
def suite(bayes):
    bayes.write("hypotheses: [a, b\n", "suite/a-broken.yaml")
    bayes.write(SEEN + "expect:\n  evidence: 5/8\n  P(Bowl 1): 70%\n", "suite/deep/er/wrong.yml")
    bayes.write(SEEN + "expect: {P(Bowl 1): 3/5}", "suite/right.YAML")
    bayes.write(SEEN, "suite/unchecked.yaml")
    bayes.write("on: push", "suite/.github/workflow.yml")
    bayes.write("notes", "suite/README.md")


def test_the_shipped_problems_hold_and_say_where_they_are_from(bayes):
    paths = list(PROBLEMS.glob("*.yaml"))
    assert f"{len(paths)} passed, 0 failed" in bayes("check", PROBLEMS).out
    assert all("\ndescription:" in text and "\nsource:" in text for text in (path.read_text("utf-8") for path in paths))


@pytest.mark.usefixtures("suite")
def test_a_broken_file_hides_no_other(bayes):
    outcome = bayes("check", "missing.yaml", "suite", "suite/right.YAML")
    assert outcome.status == 2
    assert [line for line in outcome.out.splitlines() if not line.startswith("  ")] == [
        "ERROR      missing.yaml",
        "ERROR      suite/a-broken.yaml",
        "FAILED     suite/deep/er/wrong.yml",
        "ok         suite/right.YAML",
        "no expect  suite/unchecked.yaml",
        "",
        "5 problems: 1 passed, 1 failed, 2 errors, 1 without expectations",
    ]
    assert "  line 8: P(Bowl 1): expected 70%, got 0.6\n" in outcome.out


@pytest.mark.usefixtures("suite")
@pytest.mark.parametrize(("path", "status"), [("deep", 1), ("right.YAML", 0), ("unchecked.yaml", 0), ("README.md", 2)])
def test_exit_status(bayes, path, status):
    assert bayes("check", f"suite/{path}").status == status


def test_a_problem_without_expectations_is_still_evaluated(bayes):
    outcome = bayes("check", bayes.write("hypotheses: [a]\nlikelihood: {a: {x: 1, y: 0}}\nobservations: [y]"))
    assert outcome.status == 2
    assert "impossible" in outcome.out


def test_finding_nothing_is_an_error(bayes):
    assert bayes("check", ".").refuses("no problem")


def test_it_never_reads_standard_input(bayes):
    assert bayes("check", PROBLEMS / "cookie.yaml", stdin="chocolate").status == 0


def test_a_folder_that_links_to_itself_is_read_once(bayes):
    bayes.write(SEEN, "suite/one.yaml")
    (bayes.folder / "suite/again").symlink_to(bayes.folder / "suite")
    assert "1 problem:" in bayes("check", "suite").out


def test_set_applies_where_the_constant_is_declared(bayes):
    assert "1 failed" in bayes("check", PROBLEMS, "--set", "habit=1").out
    assert bayes("check", PROBLEMS, "--set", "habitt=1").refuses('did you mean "habit"')


@pytest.mark.usefixtures("suite")
def test_json(bayes):
    result = strict_json(bayes("check", "suite", "--format", "json").out)
    assert result["summary"] == {"problems": 4, "passed": 1, "failed": 1, "error": 1, "inconclusive": 0, "unchecked": 1}
    assert result["problems"][0]["error"]["line"] == 1
    failure = {"query": "P(Bowl 1)", "line": 8, "passed": False, "expected": "70%", "actual": 0.6}
    assert result["problems"][1]["expectations"][1] == failure


@pytest.mark.usefixtures("suite")
def test_junit(bayes):
    bayes.write('hypotheses: ["<a>&\\e"]\nexpect: {"P(<a>&\\e)": 0}', "suite/z<&>.yaml")
    bayes("check", "suite", "--junit", "reports/bayes.xml")
    suite = ElementTree.parse(bayes.folder / "reports/bayes.xml").getroot()[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["5", "2", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [["error"], ["failure"], [], ["skipped"], ["failure"]]
    assert suite[4][0].get("message") == "P(<a>&\\x1b): expected 0, got 1.0"


def test_junit_never_overwrites_a_problem(bayes):
    assert bayes("check", "--junit", bayes.write(SEEN), PROBLEMS).refuses("overwrite")
    assert (bayes.folder / "problem.yaml").read_text() == SEEN
    assert bayes("check", PROBLEMS, "--junit", "problem.yaml/report.xml").refuses("cannot write")


@pytest.mark.usefixtures("suite")
def test_annotations_under_github_actions(bayes, monkeypatch):
    assert "::error" not in bayes("check", "suite").out
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(bayes.folder))
    monkeypatch.chdir("suite")
    annotation = "::error file=suite/deep/er/wrong.yml,line=8,title=bayes check::P(Bowl 1): expected 70%25, got 0.6\n"
    assert annotation in bayes("check", "deep").out
    as_json = bayes("check", "deep", "--format", "json")
    assert (strict_json(as_json.out)["summary"]["failed"], as_json.err) == (1, annotation)
