import math
from random import Random

import pytest
from scipy import stats

GOALS = "constants: {few: 2}\nparameters: {r: [1, 2]}\nlikelihood: {goals: Poisson(r)}\n"
LINE = "constants: {sd: 1}\nparameters: {b: [1, 2]}\nlikelihood: {y: Normal(b * x, sd)}\n"


@pytest.mark.parametrize(
    "observations",
    [
        "[2, 2, 3]",
        "[2*2, 3.0]",
        "{2: 2, 3: 1}",
        "[few, 4/2, NA, goals=3]",
        "{goals: [2, 2, 3]}",
        "[{goals: 2, times: 2}, 3..3]",
    ],
)
def test_ways_to_write_numbers(bayes, observations):
    assert bayes.ask(f"{GOALS}observations: {observations}", "odds(r == 2)") == pytest.approx(2**7 / math.e**3)


@pytest.mark.parametrize(
    "stdin", ["2\n2\n3", "\ufeff2\r\n 2,0 \r\n\r\nNaN\r\n３\r\n", '2*2\n{"goals": 3, "id": 1}\n', "2e0\n+2\nfew + 1"]
)
@pytest.mark.parametrize("output", ["json", "jsonl"])
def test_ways_to_pipe_numbers(bayes, stdin, output):
    result = bayes.run(GOALS, "-q", "odds(r == 2)", "--format", output, stdin=stdin).lines[-1]
    assert (result["observations"], result["queries"]["odds(r == 2)"]) == (3, pytest.approx(2**7 / math.e**3))


def test_negative_numbers_are_arguments_and_not_options(bayes):
    problem = "parameters: {m: [-1, 1]}\nlikelihood: {x: Normal(m, 1)}"
    assert bayes.ask(problem, "odds(m < 0)", "-1.5", "-1e-1*2", "-3..-2*0") == pytest.approx(math.exp(3.4))
    assert bayes.run(problem, "-1", "--formt", "json").refuses("--format")


@pytest.mark.parametrize(
    "line", ["three", "3 goals", "1,000", "inf", "1e999", "1:30", "2020-01-02", "5..1", "2 3", "goals"]
)
def test_what_is_not_a_number_is_refused_with_its_line(bayes, line):
    assert bayes.run(GOALS, stdin=f"1\n2\n{line}\n4").refuses("<stdin>:3:")
    assert bayes.run(GOALS, "--skip-invalid", "--format", "json", stdin=f"1\n2\n{line}\n4").json["observations"] == 3


def test_a_row_without_its_covariate_is_skipped_and_counted(bayes):
    result = bayes.run(LINE, "x=1,y=2", "y=5", "x=NA,y=5", "x=2,y=?", "--format", "json", "-q", "odds(b == 2)").json
    assert result["queries"]["odds(b == 2)"] == pytest.approx(math.exp(0.5))
    assert result["warnings"] == [
        "1 value blank or NA: taken as not observed",
        "skipped 2 observations for want of a covariate",
    ]


def test_a_covariate_that_nothing_supplies_is_an_error(bayes):
    assert bayes.run(LINE, "2").refuses("problem.yaml:3", '"x" is not declared')
    assert bayes.run(LINE + "observations: [{x: 1, y: 1}]", "2").refuses('"x" is not declared')
    assert bayes.ask(LINE, "mean(y, x=2)") == 3


def test_a_field_may_not_share_its_name_with_a_constant_in_use(bayes):
    assert bayes.run(LINE, stdin='{"x": 1, "y": 2, "sd": 3}').refuses('"sd" is both')


def test_labels_in_fields(bayes):
    problem = "parameters: {d: [0, 1]}\nlikelihood:\n  y: Normal(d * (group == treated) + (smoker and age > 50), 1)"
    seen = ["y=2,group=Treated,smoker=yes,age=60", "y=9,group=control,smoker=no,age=60"]
    assert bayes.answers(problem, ["odds(d == 1)", "mean(y, group=control, smoker=1, age=70)"], *seen) == pytest.approx(
        [math.exp(0.5), 1]
    )


def test_a_label_outside_the_listed_ones_is_refused(bayes):
    problem = "parameters: {m: {values: 0..1, for: [north, south]}}\nlikelihood: {y: 'Normal(m[side], 1)'}"
    assert bayes.run(problem, "side=North,y=1", "side=soth,y=1").refuses("observation 2", 'did you mean "south"')


def test_an_observed_variable_defined_from_a_field(bayes):
    problem = "parameters: {m: [2]}\ndefine: {log_pay: log(pay)}\nlikelihood: {log_pay: Normal(m, 1)}"
    assert bayes.ask(problem, "evidence", "pay=10") == pytest.approx(stats.norm.pdf(math.log(10), 2))
    assert bayes.run(problem, "pay=0").refuses("observation 1", "finite")
    assert bayes.run(problem, "10").refuses("pay=10", "log_pay=10")


def test_a_table_of_numbered_outcomes_can_be_censored(bayes):
    problem = "hypotheses: [a, b]\nlikelihood: {a: {1: 1, 2: 1, 3: 2}, b: {1: 1, 2: 1}}"
    assert bayes.exact(problem, ">= 2", "1.0") == ["3/7", "4/7"]


def test_a_lone_number_needs_a_name_among_several_variables(bayes):
    assert bayes.run("parameters: {r: [1]}\nlikelihood: {a: Poisson(r), b: Poisson(r)}", "3").refuses("a=3", "b=3")


MIXED = """
    parameters: {b: [0.5, 1], m: {values: [0, 1], for: site}}
    likelihood:
      y: Normal(m[site] + b * x2, 1)
      hit: Bernoulli(logistic(b * x2))
"""
SHAPES = [
    "site=s{k},x2={x},y={y}",
    "y={y}, x2={x}%, site={k}",
    "site={k},x2={x},y>{y}",
    "site={k},x2={k}/4,y=-9..{y},times={k}",
    "x2={x},hit={k},site=a",
    "site={k},x2={k},{k},y={y}",
    '{{"id": {x}, "at": "2020-0{k}-11", "site": {k}, "x2": {x}, "y": {y}, "hit": {k}}}',
    '{{"site": "a", "x2": null, "y": {y}}}',
]


@pytest.mark.parametrize("shapes", [*([shape] for shape in SHAPES[:-1]), SHAPES])
def test_many_lines_of_one_pattern_mean_what_each_means_alone(bayes, shapes):
    random = Random(1)
    numbers = [
        {"k": random.randint(0, 1), "x": round(random.gauss(0, 1), 3), "y": f"{random.gauss(0, 1):.3e}"}
        for _ in range(400)
    ]
    lines = [random.choice(shapes).format(**row) for row in numbers]
    piped = bayes.run(MIXED, "--format", "jsonl", stdin="\n".join(lines))
    assert piped.lines == [{**line, "source": "stdin"} for line in bayes.run(MIXED, "--format", "jsonl", *lines).lines]
    assert bayes.run(MIXED, stdin="\n".join([*lines, "x2=1,hit=2"])).refuses("<stdin>:401")
