import pytest

from tests.support import ALERTS, COOKIE, TWO_BAGS

TWO_VANILLA_ONE_CHOCOLATE = ["9/17", "8/17"]


@pytest.mark.parametrize(
    "observations",
    [
        "[vanilla, vanilla, chocolate]",
        "[vanilla*2, chocolate]",
        '[VANILLA * 2, " Chocolate ", chocolate*0]',
        "{vanilla: 2, chocolate: 1}",
        "\n- vanilla*2\n- ?\n-\n- chocolate",
        "[{vanilla: 2}, chocolate]",
        "[{outcome: vanilla, times: 2, note: a good start}, outcome=chocolate]",
        "[vanilla, NA, vanilla, '?', n/a, null, '', NaN, chocolate]",
        "[vanilla*2, {likelihood: {Bowl 1: 1, Bowl 2: 2}}]",
        "[{likelihood: {Bowl 1: 3, Bowl 2: 2}, times: 2}, chocolate]",
    ],
)
def test_ways_to_write_observations(bayes, observations):
    assert bayes.exact(f"{COOKIE}observations: {observations}") == TWO_VANILLA_ONE_CHOCOLATE


@pytest.mark.parametrize(
    "stdin",
    [
        "vanilla\nvanilla\nchocolate\n",
        "\ufeffvanilla\r\nvanilla\r\n\r\nchocolate",
        "vanilla\rvanilla\rchocolate\r",
        "\n\n Vanilla\t\nvanilla\nCHOCOLATE\n\n",
        '"vanilla"\n{"outcome": "vanilla"}\nnull\n{"outcome": null}\n{"Outcome": "chocolate", "id": {"n": [7]}}\n',
        '{"outcome": "vanilla", "times": 2}\n{"likelihood": {"Bowl 1": 0.25, "Bowl 2": 0.5}}\n',
    ],
)
def test_ways_to_pipe_observations(bayes, stdin):
    assert bayes.exact(COOKIE, stdin=stdin) == TWO_VANILLA_ONE_CHOCOLATE


@pytest.mark.parametrize(
    "observations",
    [
        "[latency, not errors]",
        "[Latency, No errors]",
        "[{latency: yes, errors: no}]",
        "[{latency: TRUE}, {errors: 0}]",
        '["latency=1,errors=false"]',
        "{latency: 1, not errors: 1}",
        "{latency: yes, errors: no}",
    ],
)
def test_ways_to_observe_events(bayes, observations):
    assert bayes.exact(f"{ALERTS}observations: {observations}")[0] == "45/191"


def test_fields_are_one_observation_and_a_blank_one_is_counted(bayes):
    result = bayes.run(TWO_BAGS, "first=red, second=blue", "first=NA,second=red", "--format", "json", "--exact").json
    assert result["posterior"]["hypothesis"]["old"] == "4/7"  # 1/2 4/5 1/5 against 1/4 2/5 3/5
    assert result["observations"] == 2
    assert "1 value blank" in result["warnings"][0]


@pytest.mark.parametrize("label", ["NA", "?", "a*2", "x=y", "not y", "Y", "{y}", "a, b", "100%"])
def test_a_declared_label_wins_over_any_notation(bayes, label):
    problem = f"hypotheses: [a, b]\nlikelihood:\n  a: {{'{label}': 3, y: 1}}\n  b: {{'{label}': 1, y: 1}}\n"
    assert bayes.exact(problem, label) == bayes.exact(problem, f"outcome={label}") == ["3/5", "2/5"]
    assert bayes.exact(problem, stdin=f"{label}*2") == ["9/13", "4/13"]


def test_a_log_likelihood_can_rule_a_hypothesis_out(bayes):
    assert bayes.exact("hypotheses: [a, b]\nobservations:\n- log_likelihood: {a: -inf, b: 0}") == ["0", "1"]


@pytest.mark.parametrize(
    ("problem", "observations", "words"),
    [
        (COOKIE, "[vanilla*1.5]", ["not a count"]),
        (COOKIE, "[vanilla*-1]", ["not a count"]),
        (COOKIE, "[vanilla*1e16]", ["limit"]),
        (COOKIE, "[vanilla*1e15, vanilla]", ["limit"]),
        (COOKIE, "[vanila*3]", ['did you mean "vanilla"']),
        (COOKIE, "vanilla, chocolate", ["brackets"]),
        (COOKIE, "[Bowl 1]", ["it is a hypothesis"]),
        (COOKIE, "[vanilla, ?, vanilla]", ["needs quotes"]),
        (COOKIE, "[[vanilla]]", ["found a list"]),
        (COOKIE, "{vanilla: 2, choclate: 1}", ['did you mean "chocolate"']),
        (COOKIE, "[{note: hm}]", ["does not say"]),
        (COOKIE, "[{outcome: vanilla, time: 2}]", ['did you mean "times"']),
        (COOKIE, "[{likelihood: {Bowl 1: 1}}]", ['no likelihood for "Bowl 2"']),
        (COOKIE, "[{likelihood: {Bowl 1: -1, Bowl 2: 1}}]", ["negative", "log_likelihood"]),
        (COOKIE, "[{likelihood: {Bowl 1: 0, Bowl 2: 0}, note: a miracle}]", ['"a miracle" is impossible']),
        (COOKIE, "[{outcome: vanilla, likelihood: {Bowl 1: 1, Bowl 2: 1}}]", ["of its own"]),
        (TWO_BAGS, "[red]", ["first=red", "second=red"]),
        (TWO_BAGS, "[{frist: red}]", ['did you mean "first"']),
        (TWO_BAGS, "[{first: green}]", ['"green" is not an outcome of "first"']),
        (TWO_BAGS, '["first=red,first=blue"]', ["twice"]),
        (ALERTS, "[yes]", ["latency", "errors"]),
        (ALERTS, "{latency: 1, errors: 0}", ["could mean"]),
    ],
)
def test_bad_observations(bayes, problem, observations, words):
    line = problem.count("\n") + 1
    assert bayes.run(f"{problem}observations: {observations}").refuses(f"problem.yaml:{line}:", *words)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b"frist=red", ['did you mean "first"']),
        (b'{"frist": "red", "second": "red"}', ['did you mean "first"']),
        (b'{"colour": "red"}', ["not an observed variable"]),
        (b'{"first": "red", "first": "blue"}', ["twice"]),
        (b'{"first": "red"', ["JSON"]),
        (b'{"first": ["red"]}', ["a list"]),
        (b"caf\xe9", ["UTF-8"]),
        pytest.param(b'{"a": ' * 100_000, ["limit"], id="nesting"),
    ],
)
def test_a_bad_line_is_named_however_far_down(bayes, line, words):
    assert bayes.run(TWO_BAGS, stdin=b"first=red\n" * 70_000 + line).refuses("<stdin>:70001:", *words)


def test_skipped_lines_and_ignored_fields_are_reported(bayes):
    stdin = 'vanilla\nmint\n{"outcome": "vanilla", "id": 1}\nmint\nchocolate\n'
    result = bayes.run(COOKIE, "--skip-invalid", "--exact", "--format", "json", stdin=stdin).json
    assert list(result["posterior"]["hypothesis"].values()) == TWO_VANILLA_ONE_CHOCOLATE
    assert "skipped 2 invalid observations, from <stdin>:2" in result["warnings"][0]
    assert '"id"' in result["warnings"][1]
