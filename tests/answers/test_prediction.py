import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from tests import oracle
from tests.engines.test_grids import close, family_problem, lines, normalised

COIN = "parameters: {p: linspace(0, 1, 5)}\nlikelihood: {toss: {heads: p, tails: rest}}\n"
NORMAL = "parameters: {m: [0, 2], s: [1, 3]}\nlikelihood: {x: Normal(m, s), y: Normal(1, s)}\n"
CELLS = [stats.norm(m, s) for m in (0, 2) for s in (1, 3)]


def averaged(function):
    return np.mean([function(cell) for cell in CELLS])


@pytest.mark.parametrize("name", [name for name in oracle.FAMILIES if name != "Bernoulli"])
def test_the_predictive_of_every_family_agrees_with_scipy(bayes, name):
    problem, theirs, data = family_problem(name, 5)
    weights = normalised(oracle.log_density(theirs, data).sum(-1))[..., None]
    cut, is_discrete = float(np.median(data)), hasattr(theirs.dist, "pmf")

    def mixed(values):
        return np.where(weights > 0, weights * values, 0).sum()

    above, (low, high) = bayes.answers(problem, [f"P(x > {cut})", "interval(x, 0.9)"], stdin=lines(data.tolist()))
    assert above == close(mixed(theirs.sf(cut)))
    for end, level in ((low, 0.05), (high, 0.95)):
        reached = mixed(theirs.cdf(end))
        assert mixed(theirs.cdf(end - 1)) < level <= reached if is_discrete else reached == close(level)
    if "Cauchy" not in name:
        mean = mixed(theirs.mean())
        sd = math.sqrt(mixed(theirs.var() + (theirs.mean() - mean) ** 2))
        queries = ["mean(x)", "sd(x)", "sd(2 * x + 1)", "mean(x^2)"]
        assert bayes.answers(problem, queries, stdin=lines(data.tolist())) == close(
            [mean, sd, 2 * sd, sd**2 + mean**2], rel=1e-7
        )


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("P(x > m + s)", stats.norm.sf(1)),
        ("P(abs(x - 1) < 2)", averaged(lambda cell: cell.cdf(3) - cell.cdf(-1))),
        ("P(x^2 > 4 or x == 0)", averaged(lambda cell: cell.sf(2) + cell.cdf(-2))),
        ("P(x > 200)", averaged(lambda cell: cell.sf(200))),
        ("P(x > 3 | x > 1)", averaged(lambda cell: cell.sf(3)) / averaged(lambda cell: cell.sf(1))),
        ("P(m == 2 | x > 3)", (CELLS[2].sf(3) + CELLS[3].sf(3)) / 4 / averaged(lambda cell: cell.sf(3))),
        ("P(m == 2 | next x == 3)", (CELLS[2].pdf(3) + CELLS[3].pdf(3)) / 4 / averaged(lambda cell: cell.pdf(3))),
        ("P(x > y + 1)", averaged(lambda cell: stats.norm.sf(2, cell.mean(), cell.std() * math.sqrt(2)))),
        ("mean(exp(x / 3))", averaged(lambda cell: math.exp(cell.mean() / 3 + cell.var() / 18))),
        ("mean(max(x, 0))", averaged(lambda cell: cell.mean() * cell.sf(0) + cell.var() * cell.pdf(0))),
        (
            "mean(x | x > 0)",
            averaged(lambda cell: cell.mean() * cell.sf(0) + cell.var() * cell.pdf(0))
            / averaged(lambda cell: cell.sf(0)),
        ),
        ("sd(x - y)", math.sqrt(11)),
        ("corr(x, m)", 1 / math.sqrt(6)),
        ("median(3 * x + 1)", 4),
        ("quantile(x | m == 0 and s == 3, 0.975)", 3 * stats.norm.ppf(0.975)),
    ],
)
def test_questions_about_a_continuous_next_value(bayes, query, value):
    assert bayes.ask(NORMAL, query) == close(value, rel=1e-8)


def test_the_mode_and_the_densest_region_of_a_continuous_next_value(bayes):
    gamma = stats.gamma(3)
    low = optimize.brentq(lambda x: gamma.pdf(x) - gamma.pdf(gamma.ppf(gamma.cdf(x) + 0.9)), 1e-3, gamma.ppf(0.0999))
    mode, (region,) = bayes.answers("parameters: {a: [3]}\nlikelihood: {x: Gamma(a, 1)}", ["mode(x)", "hdi(x, 0.9)"])
    assert [mode, *region] == close([2, low, gamma.ppf(gamma.cdf(low) + 0.9)], rel=1e-6)
    pieces = bayes.ask("parameters: {m: [-9, 9]}\nlikelihood: {x: Normal(m, 1)}", "hdi(x, 0.9)")
    assert np.ravel(pieces) == close(np.repeat([-9, 9], 2) + np.tile(stats.norm.interval(0.9), 2), rel=1e-6)
    assert bayes.ask("parameters: {r: [1]}\nlikelihood: {x: Exponential(r)}", "hdi(x, 0.9)")[0] == close(
        [0, math.log(10)], rel=1e-6
    )


def test_no_tail_is_cut_off(bayes):
    problem = "parameters: {p: [1e-9, 0.5]}\nlikelihood: {n: Geometric(p)}"
    found = bayes.answers(problem, ["mean(n)", "P(n > 2e9)", "quantile(n, 0.75)"])
    assert found == close(
        [(1e9 + 2) / 2, math.exp(2e9 * math.log1p(-1e-9)) / 2, math.ceil(math.log(0.5) / math.log1p(-1e-9))]
    )
    goals = "parameters: {r: [2]}\nlikelihood: {a: Poisson(r), b: Poisson(r)}"
    found = bayes.answers(goals, ["P(a + b > 60)", "mean(3^a)", "P(a == b)", "mode(a + b)", "interval(a - b, 0.9)"])
    assert found[:4] == close([stats.poisson.sf(60, 4), math.exp(4), stats.skellam.pmf(0, 2, 2), 3])
    assert bayes.ask(goals, "P(sqrt(a) < 0.5)") == close(math.exp(-2))
    assert found[4] == list(stats.skellam.interval(0.9, 2, 2))


def test_a_moment_that_does_not_exist_is_not_a_number(bayes):
    problem = "parameters: {m: [0, 1]}\nlikelihood: {x: Cauchy(m, 1), t: StudentT(2, m, 1)}"
    assert bayes.run(problem, "-q", "mean(x)").refuses("does not exist")
    assert bayes.answers(problem, ["sd(t)", "sd(2 * t)", "mean(t)"]) == ["inf", "inf", 0.5]
    assert bayes.run(problem, "-q", "mean(abs(x))").status == 3


def test_three_ways_to_predict(bayes):
    queries = ["P(heads, plugin=map)", "P(heads, plugin=mean)", "P(toss == heads)"]
    assert bayes.answers(COIN, queries, "heads*2", "--exact") == ["1", "5/6", "5/6"]
    assert bayes.answers(NORMAL, ["sd(x, plugin=mean)", "sd(x)", "P(x > 3, plugin=mean)"]) == close(
        [2, math.sqrt(6), stats.norm.sf(1)]
    )


def test_plugging_in_a_hypothesis(bayes):
    problem = "hypotheses: {a: 2, b: 1}\nlikelihood: {a: {x: 3, y: 1}, b: {x: 1, y: 1}}"
    assert bayes.ask(problem, "P(x, plugin=map)", "--exact") == "3/4"
    assert bayes.run(problem, "-q", "P(x, plugin=mean)").refuses("plugin=map")


def test_a_variable_that_depends_on_another(bayes):
    problem = "parameters: {p: [1/2]}\nlikelihood:\n  both: Binomial(first, p)\n  first: Binomial(8, p)"
    queries = ["mean(both)", "mean(both, first=2)", "P(both == 8)", "cov(first, both)"]
    assert bayes.answers(problem, queries, "--exact") == ["2", "1", f"1/{4**8}", "1"]


DECAY = """
    parameters: {r: [0.1, 0.5]}
    likelihood:
      x: {formula: r * exp(-r*x) / (exp(-r) - exp(-20*r)), range: [1, 20]}
"""


def test_a_formula_with_its_range_predicts_and_is_censored(bayes):
    cells = [stats.truncexpon(19 * rate, 1, 1 / rate) for rate in (0.1, 0.5)]
    weights = np.array([cell.pdf(3) * cell.sf(6) for cell in cells])
    weights /= weights.sum()
    queries = ["P(r == 0.1)", "mean(x)", "P(x < 5)", "mean(log(x))", "median(x)"]
    *found, median = bayes.answers(DECAY, queries, "3", "> 6")
    logs = [integrate.quad(lambda x, cell=cell: math.log(x) * cell.pdf(x), 1, 20)[0] for cell in cells]
    assert found == close(
        [
            weights[0],
            *(weights @ np.array([[cell.mean(), cell.cdf(5), log] for cell, log in zip(cells, logs, strict=True)])),
        ]
    )
    assert weights @ [cell.cdf(median) for cell in cells] == close(0.5)
    assert all(bayes.run(DECAY, seen).refuses("impossible") for seen in ("21", "> 25", "< 0.5"))
    assert bayes.answers(DECAY, ["P(x < 0.5)", "P(x < 25)"]) == [0, 1]


@pytest.mark.parametrize(
    ("law", "mean", "sd"),
    [
        ("{formula: pdf(Normal(170 + n, 0.5), x), range: [-inf, inf]}", 174, 0.5),
        ("{formula: 1/n if x <= n else 0, range: [0, inf]}", 2, 4 / math.sqrt(12)),
        ("{formula: 1/n if x <= n else 0, values: 1..20}", 2.5, math.sqrt(1.25)),
        ("{formula: 1 / (2 * sqrt(n * x)), range: [0, n]}", 4 / 3, math.sqrt(16 / 5 - 16 / 9)),
    ],
)
def test_formulas_with_peaks_jumps_and_poles(bayes, law, mean, sd):
    assert bayes.answers(f"parameters: {{n: [4]}}\nlikelihood:\n  x: {law}", ["mean(x)", "sd(x)"]) == close(
        [mean, sd], rel=1e-8
    )


def test_a_query_undefined_at_one_step_is_null_there(bayes):
    steps = bayes.run(
        COIN, "NA", "heads*0", "heads", "tails", "-q", "mean(p / (1 - p) * (1 - p))", "--format", "jsonl"
    ).lines
    assert [step["queries"].popitem()[1] for step in steps] == [None, pytest.approx(0.5)]


def test_under_a_scale_of_zero_the_next_value_is_the_centre(bayes):
    problem = "parameters: {s: [0, 1]}\nlikelihood: {x: Normal(2, s)}"
    queries = ["P(s == 0 or x > 100)", "P(x == 2)", "P(x >= 2)", "sd(x)", "mean(x^2)", "quantile(x, 0.9)"]
    assert bayes.answers(problem, queries) == close([0.5, 0.5, 0.75, math.sqrt(0.5), 4.5, 2 + stats.norm.ppf(0.8)])


def test_at_a_rate_of_zero_the_wait_never_ends(bayes):
    problem = "parameters: {r: [0, 1]}\nlikelihood: {x: Exponential(r)}"
    assert bayes.answers(problem, ["odds(r == 0)", "mean(x)"], "> 5") == [close(math.exp(5)), "inf"]


def test_cells_with_no_next_value_are_left_out_with_a_warning(bayes):
    outcome = bayes.run(
        "parameters: {N: 0..2}\nlikelihood: {x: DiscreteUniform(1, N)}", "-q", "P(x == 1)", "--format", "json"
    )
    assert (outcome.json["queries"], "where N = 0" in outcome.err) == ({"P(x == 1)": 0.75}, True)


@pytest.mark.parametrize(
    ("law", "query", "value"),
    [
        ("Gamma(0.02, m)", "quantile(x, 0.05)", stats.gamma.ppf(0.05, 0.02)),
        ("LogNormal(m, 5)", "mode(x)", math.exp(-24)),
        ("Normal(m - 1, 1)", "median(x)", 0),
        ("Normal(m, 1)", "P(round(x) == 1)", 2 * stats.norm.cdf(0.5) - 1),
        ("Normal(m, 1)", "P(floor(x) <= 0.5)", 0.5),
        ("Normal(m, 1)", "quantile(x + y, 0.9)", stats.norm.ppf(0.9, 2, math.hypot(1, 0.001))),
    ],
)
def test_awkward_shapes(bayes, law, query, value):
    assert bayes.ask(f"parameters: {{m: [1]}}\nlikelihood: {{x: {law}, y: Normal(1, 0.001)}}", query) == close(
        value, rel=1e-6
    )


def test_two_infinite_halves_do_not_make_a_mean(bayes):
    assert bayes.run("parameters: {m: [0]}\nlikelihood: {x: Normal(m, 1)}", "-q", "mean(1 / x)").status == 3


def test_plugging_in_an_urn(bayes):
    problem = "parameters: {k: 0..10}\nlikelihood: {ball: {red: k, blue: 10 - k}}\nwithout_replacement: [ball]"
    assert bayes.answers(problem, ["map(k)", "P(red, plugin=map)"], "red*2", "blue", "--exact") == ["7", "5/7"]


def test_a_mean_that_is_not_whole_cannot_be_plugged_in(bayes):
    problem = "parameters: {N: 1..2}\nlikelihood: {x: DiscreteUniform(1, N)}"
    assert bayes.run(problem, "-q", "mean(x, plugin=mean)").refuses("--query", "1.5", "plugin=map")


@pytest.mark.parametrize(
    ("values", "law", "level", "high"),
    [
        ("[0.2]", "Weibull(k, 1)", 0.9, math.log(10) ** 5),
        ("[4, 6, 8]", "Uniform(0, k)", 0.5, 4),
        ("[2]", "{formula: k * exp(-k * x), range: [0, inf]}", 0.9, math.log(10) / 2),
    ],
)
def test_the_densest_region_of_a_falling_density(bayes, values, law, level, high):
    problem = f"parameters: {{k: {values}}}\nlikelihood:\n  x: {law}"
    assert bayes.answers(problem, [f"hdi(x, {level})", "mode(x)"]) == [[close([0, high], rel=1e-6)], 0]


def test_a_jump_at_the_point_that_is_asked_about(bayes):
    problem = "parameters: {t: 1..10}\nlikelihood:\n  x: {formula: (x <= t) / t, range: [0, 10]}"
    assert bayes.ask(problem, "P(x > 5)") == close(sum(1 - 5 / t for t in range(5, 11)) / 10)
    assert bayes.ask(problem, "P(t <= 5)", "> 5") == 0


@pytest.mark.parametrize("low", [-math.inf, -40])
def test_a_mixture_written_as_a_formula(bayes, low):
    formula = "w * pdf(Normal(-2, 1), x) + pdf(Normal(3, 2), x) * (1 - w)"
    problem = f"parameters: {{w: [0, 0.5]}}\nlikelihood:\n  x: {{formula: '{formula}', range: [{low}, inf]}}"
    above = stats.norm.sf(3) / 4 + stats.norm.cdf(1) * 3 / 4
    assert bayes.answers(problem, ["P(x > 1)", "mean(x)", "mean(x^2)"]) == close([above, 1.75, 11], rel=1e-8)


def test_exact_goes_as_far_as_it_can_with_an_endless_variable(bayes):
    problem = "parameters: {p: [0.2, 0.5]}\nlikelihood: {k: Geometric(p)}"
    assert bayes.answers(problem, ["P(k <= 2)", "median(k)", "mean(k | k > 2)"], "--exact") == [
        "111/200",
        2,
        close(548 / 89),
    ]


def test_many_values_under_many_cells(bayes):
    problem = "parameters: {N: 1..8000}\nlikelihood: {y: DiscreteUniform(1, N)}"
    wanted = sum(math.lgamma(n + 1) / n for n in range(1, 8001)) / 8000
    assert bayes.answers(problem, ["mode(y)", "mean(log(y))"]) == close([1, wanted])
