import os
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from bayescli.answers.sweep import sweeping
from bayescli.data import file_source
from bayescli.data.samples import SampleFiles
from bayescli.engines.likelihoods import Likelihoods
from bayescli.model.errors import Source
from bayescli.parse.variants import Variants
from bayescli.render.layout import Column
from tests.support import PROBLEMS, csv_text, near, start, strict_json

TEST = """\
constants: {prevalence: 1%, hit: 95%}
hypotheses: {sick: prevalence, healthy: rest}
likelihood:
  test:
    sick: {positive: hit, negative: rest}
    healthy: {positive: 5%, negative: rest}
observations: [positive]
"""
GRID = """\
constants: {spread: 1, noise: 1, least: -9}
parameters:
  m: {values: 'linspace(-3, 3, 61)', prior: 'Normal(0, spread)'}
likelihood: {x: 'Normal(m, noise)'}
"""
COIN = "constants: {a: 1}\nparameters: {p: 'Beta(a, a)'}\nlikelihood: {toss: {heads: p, tails: rest}}\n"
XS = np.random.default_rng(1).normal(0.4, 1, 12).round(3)
LINES = "".join(f"{x}\n" for x in XS)


def sick(prevalence, hit=Fraction(19, 20)):
    return prevalence * hit / (prevalence * hit + (1 - prevalence) / 20)


def grid_mean(spread=1, noise=1, xs=XS):
    ms = np.linspace(-3, 3, 61)
    weights = stats.norm.pdf(ms, 0, spread) * stats.norm.pdf(np.array(xs)[:, None], ms, noise).prod(0)
    return ms @ weights / weights.sum()


@pytest.fixture
def sweep(bayes):
    return lambda problem, *arguments, stdin=None: bayes("sweep", bayes.write(problem), *arguments, stdin=stdin)


@pytest.fixture
def column(sweep):
    def answers(problem, query, *arguments, stdin=None):
        points = sweep(problem, "--format", "json", "-q", query, *arguments, stdin=stdin).json["points"]
        return [point["queries"][query] for point in points]

    return answers


@pytest.fixture
def calls(monkeypatch):
    def counted(owner, name):
        made, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: made.append(given) or real(*given, **named))
        return made

    return counted


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ("1%,5%,10%", "1/100 1/20 1/10"),
        ("[0.5, 1:3, 1/3, 1 - 0.1]", "1/2 1/4 1/3 9/10"),
        ("0..1 step 0.25", "0 1/4 1/2 3/4 1"),
        ("50%..100% step 25%", "1/2 3/4 1"),
        ("linspace(0, 1, 4)", "0 1/3 2/3 1"),
        ("geomspace(0.001, 0.1, 3)", "1/1000 1/100 1/10"),
        ("0.9,linspace(0.1,0.2,2)", "9/10 1/10 1/5"),
    ],
)
def test_values_are_spelt_as_in_a_file(column, values, meant):
    expected = [str(sick(Fraction(value))) for value in meant.split()]
    assert column(TEST, "P(sick)", f"prevalence={values}", "--exact") == expected


def test_a_step_needs_no_quotes(column):
    assert column(TEST, "P(sick)", "prevalence=0..1", "step", "0.5") == near([0, 0.95, 1])


def test_a_percentage_is_never_a_count(sweep, column):
    problem = "constants: {a: 1}\nhypotheses: {x: a, y: 1}"
    assert column(problem, "P(x)", "a=1..3") == near([1 / 2, 2 / 3, 3 / 4])
    assert sweep(problem, "a=0%..100% step 100%").refuses("with a=100%", "add up to 2")


@settings(max_examples=25)
@given(st.lists(st.fractions(0, 1, max_denominator=50), min_size=1, max_size=6, unique=True), st.booleans())
def test_each_point_is_bayes_rule(column, priors, exact):
    hits = [Fraction(1, 2), Fraction(9, 10)]
    first = f"prevalence={','.join(map(str, priors))}"
    for arguments, expected in (
        ([first], [sick(prior) for prior in priors]),
        ([first, "hit=1/2,90%"], [sick(prior, hit) for prior in priors for hit in hits]),
    ):
        found = column(TEST, "P(sick)", *arguments, *["--exact"] * exact)
        assert found == (list(map(str, expected)) if exact else near(list(map(float, expected))))


def test_a_tables_priors_go_together(column, calls):
    alone = calls(sweeping.Sweep, "_alone")
    priors = np.linspace(0, 1, 1001)
    assert column(TEST, "P(sick)", "prevalence=linspace(0, 1, 1001)") == near(sick(priors, 0.95))
    assert len(alone) == 3  # one for each set of hypotheses that the prior rules out


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("bayes_factor(sick)", lambda p: 19),
        ("evidence", lambda p: 0.95 * p + 0.05 * (1 - p)),
        ("P(sick | next positive)", lambda p: sick(sick(p, 0.95), 0.95)),
        ("map(hypothesis)", lambda p: "sick" if p > 0.05 else "healthy"),
        ("mle(hypothesis)", lambda p: "sick"),
        ("P(positive, plugin=map)", lambda p: 0.95 if p > 0.05 else 0.05),
        ("mean(prevalence * sick)", lambda p: p * sick(p, 0.95)),
        ("loo", lambda p: np.log(0.95 * p + 0.05 * (1 - p))),
    ],
)
def test_any_query_has_each_points_own_prior(column, query, expected):
    wanted = [expected(p) for p in (0.01, 0.02, 0.5, 0.9)]
    assert column(TEST, query, "prevalence=1%,2%,50%,90%") == (wanted if "hypothesis" in query else near(wanted))


@pytest.mark.parametrize(
    ("more", "is_safe"),
    [("description: the prevalence", True), ("later: {a: [2 * prevalence]}", False), ("later: prevalence2", True)],
)
def test_priors_go_together_only_if_no_other_key_names_the_constant(more, is_safe):
    assert (
        Variants(Source("p.yaml", TEST + more), {}, [], False, SampleFiles()).reach_only_priors(["prevalence"])
        is is_safe
    )


def test_a_constant_may_reach_the_likelihood_through_another(column):
    problem = TEST.replace("hit: 95%", "hit: 1 - prevalence")
    expected = [sick(p, 1 - p) for p in (0.1, 0.2, 0.3)]
    assert column(problem, "P(sick)", "prevalence=0.1,0.2,0.3") == near(expected)


@pytest.mark.parametrize(("arguments", "stdin"), [(["positive*n"], None), ([], "positive*n\n")])
def test_observations_may_name_the_constant(column, arguments, stdin):
    problem = TEST.replace("{prevalence: 1%,", "{n: 1, prevalence: n / 10,")
    odds = [Fraction(n, 10 - n) * 19**n for n in (1, 2, 3)]
    assert column(problem, "odds(sick)", "n=1..3", *arguments, "--exact", stdin=stdin) == list(map(str, odds))


def test_a_prior_on_a_grid_costs_one_reading_and_one_likelihood(bayes, column, calls):
    read, worked = calls(file_source, "file_blocks"), calls(Likelihoods, "total")
    found = column(GRID, "mean(m)", "spread=linspace(0.1, 5, 50)", "--data", bayes.write(csv_text(x=XS), "x.csv"))
    assert found == near([grid_mean(spread) for spread in np.linspace(0.1, 5, 50)])
    assert (len(read), len(worked)) == (1, 1)


def test_a_constant_in_the_likelihood_costs_one_reading(bayes, column, calls):
    read = calls(file_source, "file_blocks")
    found = column(GRID, "mean(m)", "noise=1..3", "spread=1,2", "--data", bayes.write(LINES, "x.txt"))
    assert found == near([grid_mean(spread, noise) for noise in (1, 2, 3) for spread in (1, 2)])
    assert len(read) == 1


def test_a_constant_may_select_the_rows(bayes, column):
    bayes.write(csv_text(x=XS), "x.csv")
    problem = GRID + "observations: {file: x.csv, where: x > least}"
    assert column(problem, "mean(m)", "least=-9,0") == near([grid_mean(), grid_mean(xs=XS[XS > 0])])


@pytest.mark.parametrize("source", [[], ["-"], *[["--data", "/dev/stdin"]] * os.path.exists("/dev/stdin")])
def test_a_pipe_serves_a_constant_that_changes_how_it_is_read(bayes, source):
    problem = GRID.replace("{x: ", "{z: ") + "define: {z: x - least}"
    process = start("sweep", bayes.write(problem), "least=0,1,-1", "--format", "json", *source)
    out, _ = process.communicate(csv_text(x=XS).encode())
    found = [point["queries"]["mean(m)"] for point in strict_json(out)["points"]]
    assert found == near([grid_mean(xs=XS - shift) for shift in (0, 1, -1)])


@pytest.mark.parametrize("is_own", [True, False])
def test_evidence_counts_at_every_point(column, is_own):
    problem = "constants: {k: 1}\nparameters: {n: {values: 1..3, prior: n^k}}\n"
    own, arguments = ("observations: [{likelihood: n > 1}]", []) if is_own else ("", ["likelihood=n"])
    expected = [3**k / (2**k + 3**k) if is_own else 3 ** (k + 1) / (1 + 2 ** (k + 1) + 3 ** (k + 1)) for k in range(3)]
    assert column(problem + own, "P(n == 3)", "k=0..2", *arguments) == near(expected)


def test_a_fault_that_one_prior_excuses_is_found_under_the_next(sweep):
    problem = "constants: {w: 0}\nparameters: {p: {values: [0.5, 2], prior: [1, w]}}\nlikelihood: {y: Bernoulli(p)}"
    assert sweep(problem, "w=0,1", "y=1").refuses("with w=1", "p = 2")


def test_groups_and_urns_are_carried_to_the_next_prior(sweep, column):
    problem = """\
constants: {w: 1}
parameters: {p: {values: [1/4, 3/4], prior: [1, w], for: shop}}
likelihood: {y: 'Bernoulli(p[shop])'}
"""
    points = sweep(problem, "w=1,3", "shop=A,y=1", "shop=B,y=0", "--exact", "--format", "json").json["points"]
    assert [point["queries"] for point in points] == [
        {"mean(p[A])": "5/8", "mean(p[B])": "3/8"},
        {"mean(p[A])": "7/10", "mean(p[B])": "1/2"},
    ]
    urns = """\
constants: {w: 1}
hypotheses: {a: w, b: 1}
likelihood: {ball: {a: {red: 2, blue: 1}, b: {red: 1, blue: 2}}}
without_replacement: ball
"""
    assert column(urns, "P(red)", "w=1..3", "red", "--exact") == ["1/3", "2/5", "3/7"]


def test_a_continuous_prior(column):
    found = column(COIN, "interval(p, 0.9)", "a=1,2,10", stdin="heads*7\ntails*3\n")
    assert found == [near(list(stats.beta(7 + a, 3 + a).interval(0.9)), 1e-7) for a in (1, 2, 10)]


def test_a_sampled_prior(sweep):
    pytest.importorskip("blackjax")
    result = sweep(COIN, "a=1,10", "heads*7", "tails*3", "--method", "mcmc", "--format", "json").json
    for a, point in zip((1, 10), result["points"], strict=True):
        assert abs(point["queries"]["mean(p)"] - (7 + a) / (10 + 2 * a)) < 5 * point["mc_errors"]["mean(p)"] < 0.05


def test_a_state_is_only_read(bayes, sweep, column):
    bayes.run(TEST, "positive", "--state", "s.json")
    before = (bayes.folder / "s.json").read_bytes()
    found = column(TEST, "odds(sick)", "prevalence=1:1,1:2,1:4", "positive", "--state", "s.json")
    assert found == near([361, 361 / 2, 361 / 4])
    assert (bayes.folder / "s.json").read_bytes() == before
    assert sweep(TEST, "hit=95%,90%", "--state", "s.json").refuses("with hit=90%")


@pytest.mark.parametrize("values", ["0,1%,1", "1%,1,0"])
def test_a_point_with_no_answer_is_a_blank(sweep, values):
    problem = TEST.replace("positive: 5%", "positive: 0")
    result = sweep(problem, f"prevalence={values}", "-q", "P(sick)", "-q", "bayes_factor(sick)", "--format", "csv")
    assert {row[0]: row[1:3] for row in result.table[1:]} == {"0": ["", ""], "0.01": ["1.0", "inf"], "1": ["1.0", ""]}
    assert "warning: with prevalence=0: " in result.err
    assert 'warning: with prevalence=1: "bayes_factor(sick)" is undefined' in result.err
    assert sweep(problem, "prevalence=0").refuses("impossible")


def test_an_improper_point_is_a_blank_that_cannot_be_trusted(sweep):
    problem = "constants: {k: 1}\nparameters: {r: {range: [1, inf], prior: r^-k}}"
    result = sweep(problem, "k=0,3", "-q", "median(r)", "--format", "json")
    assert result.status == 3
    assert [point["queries"]["median(r)"] for point in strict_json(result.out)["points"]] == [None, near(2**0.5, 1e-6)]


def test_without_queries_each_unknown_is_shown(sweep):
    problem = "constants: {n: 2}\nhypotheses: [a, b]\nparameters: {sex: [girl, boy], w: {values: [0, 1], for: 1..n}}"
    assert sweep(problem, "n=1,2", "--format", "csv").table == [
        ["n", "P(a)", "P(b)", "P(sex == girl)", "P(sex == boy)", "mean(w[1])", "mean(w[2])", "source"],
        ["1", *["0.5"] * 5, "", "none"],
        ["2", *["0.5"] * 6, "none"],
    ]


def test_a_long_table_is_thinned_but_keeps_a_change_of_label(sweep):
    out = sweep(TEST, "prevalence=linspace(0.0004, 0.9994, 1000)", "-q", "mode(hypothesis)", "-q", "P(sick)").out
    rows = [line.split()[:2] for line in out.splitlines()]
    assert rows[rows.index(["0.0494", "healthy"]) + 1] == ["0.0504", "sick"]  # they are even at 1/20
    assert len(rows) < 35
    assert "of the 1,000 values" in out
    assert "▁" in out


def test_two_constants_make_a_grid(sweep):
    lines = sweep(TEST, "prevalence=1%,50%", "hit=5%,95%", "-q", "P(sick)").out.splitlines()
    assert [line.split() for line in lines[1:4]] == [
        ["prevalence", "5%", "95%"],
        ["1%", "0.0100", "0.1610"],
        ["50%", "0.5000", "0.9500"],
    ]
    out = sweep(TEST, "prevalence=linspace(0, 1, 40)", "hit=linspace(0.1, 1, 9)", "-q", "P(sick)").out
    assert len(out.splitlines()) < 20


def test_labels_stay_text(sweep):
    problem = "constants: {w: 1}\nhypotheses: {'=a,%s': w, b: 2}"
    assert sweep(problem, "w=3", "-q", "mode(hypothesis)", "--format", "csv").table[1][1] == "'=a,%s"
    assert sweep(problem, "w=2", "--format", "json").json["points"][0]["queries"]["P(=a,%s)"] == 0.5


@pytest.mark.parametrize("output", ["table", "markdown", "latex"])
def test_pages(bayes, output):
    result = bayes("sweep", PROBLEMS / "monty-hall.yaml", "habit=0,1/2,1", "--format", output)
    assert "0.3333" in result.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["prevalence=1%,150%,2%"], ["with prevalence=150%", "problem.yaml:2"]),
        (["prevalance=1%"], ['did you mean "prevalence"']),
        (["hit=1", "prevalance=1%", "--skip-invalid"], ["sweep 2", 'did you mean "prevalence"']),
        (["positive"], ["NAME=VALUES"]),
        (["hit=1", "hit=0"], ["twice"]),
        (["hit=1", "--set", "hit=0"], ["twice", "--set"]),
        (["hit=1", "--set", "hat=0"], ["not a constant"]),
        (["hit=1,1"], ["twice"]),
        (["hit="], ["missing"]),
        (["hit=low,high"], ['"low"']),
        (["hit=1,000"], ["comma"]),
        (["hit=0..1e9"], ["100,000 points"]),
        (["hit=linspace(0, 1, 1000)", "prevalence=linspace(0, 1, 1000)"], ["100,000 points"]),
        (["hit=1", "postive"], ['did you mean "positive"']),
        (["prevalence=0.1,0.2,exp(-1),0.3", "--exact"], ["with prevalence=exp(-1)", "not a fraction"]),
    ],
)
def test_bad_input(sweep, arguments, words):
    assert sweep(TEST, *arguments).refuses(*words)


def test_there_must_be_one_constant_or_two(sweep):
    assert sweep(GRID, "spread=1", "noise=1", "least=1").refuses("one constant or two")
    assert sweep("hypotheses: [a, b]", "p=1,2").refuses("no constants")


def test_an_override_may_leave_an_unused_expectation_meaningless(bayes):
    path = PROBLEMS / "curve-fitting.yaml"
    assert bayes("sweep", path, "degree=0..3", "-q", "log_evidence").status == 0
    assert bayes("run", path, "--set", "degree=1").status == 0
    assert bayes("check", path, "--set", "degree=1").status == 2
    assert bayes.run(TEST + "expect: {P(nobody): 1}").refuses("nobody")


@pytest.mark.parametrize(("arguments", "value"), [("most=2000 500 1000", 2000), ("most=2000-500", 1500)])
def test_one_value_is_probably_a_slip(bayes, arguments, value):
    assert f"most has only one value, {value}:" in bayes("sweep", PROBLEMS / "locomotive.yaml", *arguments.split()).err


def test_thousands_are_refused_in_the_terms_of_an_argument(bayes):
    assert bayes("sweep", PROBLEMS / "locomotive.yaml", "most=1,000,2,000").refuses("as every comma does here")


@pytest.mark.parametrize(
    ("heading", "lines"),
    [
        ("mean(gain[A])", ["mean(", "gain[A])"]),
        ("bayes_factor(sick)", ["bayes_", "factor(sick)"]),
        ("abcdefghijklm", ["abcdefg", "hijklm"]),
    ],
)
def test_a_long_heading_leaves_no_sign_alone(heading, lines):
    assert Column(heading, ["0.5000"]).narrowed().heading.split("\n") == lines
