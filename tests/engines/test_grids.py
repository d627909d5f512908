import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from tests import oracle

WHOLE = {"Binomial": [0], "BetaBinomial": [0], "Hypergeometric": [0, 1, 2], "DiscreteUniform": [0, 1]}


def close(value, rel=1e-9):
    return pytest.approx(value, rel=rel, abs=1e-300)


def normalised(logs):
    return np.exp(logs - special.logsumexp(logs))


def marginal(result, name):
    return list(result["posterior"][name].values())


def lines(values):
    return "\n".join(map(str, values))


def family_problem(name, count):
    """Each argument on a small grid about its true value, with data drawn at that value."""
    make, (truth, *_) = oracle.FAMILIES[name]
    grids = [
        [value + step for step in (-1, 0, 1, 3)]
        if at in WHOLE.get(name, ())
        else [value * share for share in (0.7, 1, 1.1, 1.3)]
        for at, value in enumerate(truth)
    ]
    parameters = "".join(f"  a{at}: {grid}\n" for at, grid in enumerate(grids))
    mesh = [axis[..., None] for axis in np.meshgrid(*grids, indexing="ij")]
    return (
        f"parameters:\n{parameters}likelihood:\n  x: {name}({', '.join(f'a{at}' for at in range(len(truth)))})\n",
        make(*mesh),
        make(*truth).rvs(count, random_state=1),
    )


@pytest.mark.parametrize("name", oracle.FAMILIES)
@pytest.mark.parametrize("output", ["json", "jsonl"])
def test_every_family_agrees_with_scipy_all_at_once_and_step_by_step(bayes, name, output):
    problem, theirs, data = family_problem(name, 40)
    data = [*data.tolist(), *data[:5].tolist()]
    logs = oracle.log_density(theirs, np.array(data)).sum(-1)
    result = bayes.run(problem, "--format", output, stdin=lines(data)).lines[-1]
    assert result["log_evidence"] == close(special.logsumexp(logs) - math.log(logs.size))
    for at in range(logs.ndim):
        assert marginal(result, f"a{at}") == close(np.moveaxis(normalised(logs), at, 0).reshape(4, -1).sum(1))


@pytest.mark.parametrize("name", [name for name in oracle.FAMILIES if name != "Bernoulli"])
def test_censored_values_agree_with_scipy(bayes, name):
    problem, theirs, data = family_problem(name, 40)
    low, high = np.quantile(data, [0.3, 0.7], method="nearest").tolist()
    step = hasattr(theirs.dist, "pmf")  # whether the end itself has any chance
    chances = theirs.sf(low) * theirs.sf(high - step) * theirs.cdf(high - step) * theirs.cdf(low)
    chances = chances * (theirs.cdf(high) - theirs.cdf(low - step))
    seen = [f"> {low}", f"x>={high}", f"x=<{high}", f"<={low}", f"{low}..{high}"]
    assert bayes.run(problem, "--format", "json", stdin=lines(seen)).json["log_evidence"] == close(
        math.log(chances.mean())
    )


@pytest.mark.parametrize(
    ("law", "theirs"),
    [
        ("Normal(a + b * x, s)", lambda a, b, s, x: stats.norm(a + b * x, s)),
        ("Normal((a + b) * (1 - x / s) - x^2, x)", lambda a, b, s, x: stats.norm((a + b) * (1 - x / s) - x**2, x)),
        ("LogNormal(a - b * x, s)", lambda a, b, s, x: stats.lognorm(s, 0, np.exp(a - b * x))),
        ("Gamma(a + b, s / x)", lambda a, b, s, x: stats.gamma(a + b, 0, x / s)),
        ("Exponential(x * (a + b) / s)", lambda a, b, s, x: stats.expon(0, s / (a + b) / x)),
        ("Normal(a + b, x)", lambda a, b, s, x: stats.norm(a + b + 0 * s, x)),
        ("Normal(a * x^b, s * x)", lambda a, b, s, x: stats.norm(a * x**b, s * x)),
        ("StudentT(3, a + b * x, s)", lambda a, b, s, x: stats.t(3, a + b * x, s)),
        ("StudentT(1 + 3 * b, a, s)", lambda a, b, s, x: stats.t(1 + 3 * b, a, s)),
        ("Laplace(a + b * x, s)", lambda a, b, s, x: stats.laplace(a + b * x, s)),
        ("Gamma(a + b * x, s)", lambda a, b, s, x: stats.gamma(a + b * x, 0, 1 / s)),
        ("Weibull(s, a + b * x)", lambda a, b, s, x: stats.weibull_min(s, 0, a + b * x)),
        ("pdf(Normal(a, s), y) * b + (1 - b) * pdf(Normal(x, 1), y)", None),
    ],
)
def test_covariates_on_a_grid_large_enough_for_slabs_and_threads(bayes, law, theirs):
    random = np.random.default_rng(2)
    x, y = random.uniform(0.5, 2, 60), random.gamma(4, 0.5, 60)
    a, b, s = (
        axis[..., None] for axis in np.ix_(np.linspace(1, 3, 45), np.linspace(0, 1, 41), np.linspace(0.5, 2, 40))
    )
    mixture = None if theirs else np.log(stats.norm.pdf(y, a, s) * b + (1 - b) * stats.norm.pdf(y, x))
    logs = (theirs(a, b, s, x).logpdf(y) if theirs else mixture).sum(-1)
    problem = "parameters: {a: linspace(1, 3, 45), b: linspace(0, 1, 41), s: linspace(0.5, 2, 40)}\n"
    problem += f"likelihood:\n  y: {law}"
    rows = [f"y={one}" + f",x={other}" * ("x" in law) for one, other in zip(y, x, strict=True)]
    result = bayes.run(problem, "--format", "json", stdin=lines(rows)).json
    assert result["log_evidence"] == close(special.logsumexp(logs) - math.log(logs.size))
    assert marginal(result, "b") == close(normalised(logs).sum((0, 2)))


@pytest.mark.parametrize("idle", [[], ["n=0,hours=0"]])
def test_counts_with_exposure(bayes, idle):
    hours, rates = np.arange(1, 21) / 2, np.linspace(0, 3, 31)
    counts = stats.poisson.rvs(1.3 * hours, random_state=1)
    rows = [f"n={n},hours={time}" for n, time in zip(counts, hours, strict=True)]
    result = bayes.run(
        "parameters: {r: linspace(0, 3, 31)}\nlikelihood: {n: Poisson(r * hours)}", *rows, *idle, "--format", "json"
    ).json
    assert marginal(result, "r") == close(normalised(stats.poisson.logpmf(counts, rates[:, None] * hours).sum(1)))


@pytest.mark.parametrize("reach", [3, 900])
@pytest.mark.parametrize("law", ["Bernoulli(logistic(a + b * x))", "{1: logistic(b * x + a), 0: rest}"])
def test_logistic_regression(bayes, reach, law):
    random = np.random.default_rng(5)
    x = random.normal(size=300).round(1 if reach == 3 else 3)
    y = (random.random(300) < special.expit(x)).astype(int)
    z = np.linspace(-1, 1, 5)[:, None, None] + np.linspace(0, reach, 7)[:, None] * x
    logs = special.log_expit(np.where(y, z, -z)).sum(-1)
    problem = f"parameters: {{a: linspace(-1, 1, 5), b: linspace(0, {reach}, 7)}}\nlikelihood:\n  y: {law}"
    result = bayes.run(problem, "--format", "json", stdin=lines(map("x={},y={}".format, x, y))).json
    assert marginal(result, "b") == close(normalised(logs).sum(0))
    assert result["log_evidence"] == close(special.logsumexp(logs) - math.log(35))


def test_a_mean_a_billion_times_the_sd(bayes):
    data = 1e9 + np.random.default_rng(3).normal(0, 1, 200_000)
    offsets, sds = np.linspace(-0.01, 0.01, 41)[:, None], np.linspace(0.99, 1.01, 41)
    centred = data - 1e9  # exact, since the two are so near
    squares = math.fsum(centred**2) - 2 * offsets * math.fsum(centred) + len(data) * offsets**2
    weights = normalised(-squares / (2 * sds**2) - len(data) * np.log(sds))
    problem = "parameters: {m: linspace(1e9 - 0.01, 1e9 + 0.01, 41), s: linspace(0.99, 1.01, 41)}\n"
    problem += "likelihood: {x: Normal(m, s)}"
    mean, sd, spread = bayes.answers(problem, ["mean(m)", "sd(m)", "mean(s)"], stdin=lines(data.tolist()))
    wanted = (weights * offsets).sum()
    assert mean - 1e9 == pytest.approx(wanted, abs=3e-7)  # a float near 1e9 has steps of 1.2e-7
    assert sd == close(math.sqrt((weights * (offsets - wanted) ** 2).sum()), rel=1e-4)
    assert spread == close((weights * sds).sum())


def test_more_rows_than_wait_at_once(bayes):
    problem = "parameters: {rate: [2.999, 3, 3.001]}\nlikelihood: {goals: Poisson(rate)}"
    odds = bayes.answers(problem, ["odds(rate == 3 | rate >= 3)"], stdin="2\n4\n" * 600_000)[0]
    assert math.log(odds) == close(1_200_000 * (0.001 - 3 * math.log1p(1 / 3000)), rel=1e-7)


@pytest.mark.parametrize("exact", [[], ["--exact"]])
@given(data=st.data())
def test_linked_parameters_agree_with_brute_force(bayes, exact, data):
    names = "abcde"
    pairs = st.tuples(st.sampled_from(names), st.sampled_from(names), st.sampled_from(["+", "*"]))
    links = [f"1 + {one} {sign} {other}" for one, other, sign in data.draw(st.lists(pairs, max_size=5))]
    parents = {name: data.draw(st.sampled_from(["1", *names[:at]])) for at, name in enumerate(names)}
    problem = "parameters:\n" + "".join(
        f"  {name}: {{values: 1..3, prior: {name} + {parents[name]}}}\n" for name in names
    )
    problem += "observations:\n" + "".join(f"  - likelihood: {link}\n" for link in links)
    joint = {}
    for values in itertools.product((1, 2, 3), repeat=5):
        cell = dict(zip(names, values, strict=True))
        priors = (Fraction(cell[name] + (shift := eval(parents[name], {}, cell)), 6 + 3 * shift) for name in names)
        joint[values] = math.prod(priors) * math.prod(eval(link, {}, cell) for link in links)
    evidence = sum(joint.values())
    wanted = [
        evidence,
        sum(weight for values, weight in joint.items() if values[0] + values[2] > values[4] + 1) / evidence,
        sum(weight * values[1] * values[3] for values, weight in joint.items()) / evidence,
    ]
    *found, a, b, c, d, e = bayes.answers(
        problem, ["evidence", "P(a + c > e + 1)", "mean(b * d)", *map("map({})".format, names)], *exact
    )
    assert list(map(Fraction, found)) == (wanted if exact else close(wanted))
    assert joint[tuple(int(value) for value in (a, b, c, d, e))] == max(joint.values())


def test_a_hierarchy_of_forty_groups_is_not_one_grid(bayes):
    random = np.random.default_rng(4)
    hits = random.binomial(20, random.beta(4, 4, 40))
    strengths, rates = np.arange(1, 21)[:, None], np.linspace(0.01, 0.99, 50)
    priors = stats.beta.pdf(rates, strengths, strengths)
    each = priors / priors.sum(1, keepdims=True) @ stats.binom.pmf(hits, 20, rates[:, None])
    problem = """
        parameters:
          k: 1..20
          p: {values: linspace(0.01, 0.99, 50), prior: Beta(k, k), for: group}
        likelihood:
          hits: Binomial(20, p[group])
    """
    result = bayes.run(
        problem, "--format", "json", stdin=lines(f"group=g{at},hits={n}" for at, n in enumerate(hits))
    ).json
    assert marginal(result, "k") == close(normalised(np.log(each).sum(1)))
    assert len(result["summary"]) == 41


def test_queries_across_blocks_too_large_to_join(bayes):
    problem = "parameters:\n  p: {values: 1..1000, for: [a, b, c, d]}\n  q: {values: 1..60, for: 1..5}"
    total = "q[1] + q[2] + q[3] + q[4] + q[5]"
    queries = [
        "P(p[a] > max(p[b], p[c], p[d]))",
        "mean(p[a] + p[b] - 2 * p[c] + p[d])",
        "sd(p[a] + p[b] + p[c] + p[d])",
    ]
    found = bayes.answers(problem, [*queries, f"P({total} == 5)", f"median({total})"])
    best = sum(below**3 for below in range(1000)) / 1000**4
    assert found == close([best, 500.5, 2 * math.sqrt((1000**2 - 1) / 12), 60**-5, 152])
    assert bayes.run(problem, "-q", "median(p[a] / p[b] + p[c] / p[d])").refuses("limit", "bayes sample")


def test_two_fine_grids_are_compared_without_visiting_every_pair(bayes):
    problem = "parameters:\n  a: {values: 0..1 step 1e-5, prior: Normal(0.5, 0.0005)}"
    problem += "\n  b: {values: 0..1 step 1e-5, prior: Normal(0.4, 0.0002)}"
    problem += "\n  c: 1..100000\n  d: 1..100000"
    found = bayes.answers(problem, ["P(c > d)", "P(c == 2 * d)", "P(c <= d + 1)", "median(a - b)"])
    assert found == close([0.499995, 5e-6, 0.500005 + 99_999e-10, 0.1])


def test_exact_numbers_beyond_a_float_may_meet_an_impossible_cell(bayes):
    problem = "parameters: {n: [1, 2000], p: [1/2, 1]}\nlikelihood: {k: Binomial(n, p)}"
    assert bayes.ask(problem, "evidence", "1000", "--exact") == str(Fraction(math.comb(2000, 1000), 2**2002))


def test_rows_of_formulas(bayes):
    problem = "parameters: {p: linspace(0, 1, 3)}\nlikelihood:\n  kind: {AA: p^2, Aa: 2 * p * (1 - p), aa: (1 - p)^2}"
    assert bayes.answers(problem, ["mean(p)", "P(Aa)"], "AA", "--exact") == ["9/10", "1/10"]


def test_an_urn_whose_counts_are_unknown(bayes):
    problem = "parameters: {k: 0..4}\nlikelihood:\n  ball: {red: k, blue: 4 - k}\n"
    assert bayes.ask(problem, "P(red)", "red*2", "--exact") == "5/6"  # the sum of cubes over that of squares, over 4
    assert bayes.ask(problem + "without_replacement: [ball]", "P(red)", "red*2", "--exact") == "3/4"  # Laplace's rule


def test_a_model_for_each_hypothesis(bayes):
    problem = """
        hypotheses: [small, large, fixed]
        likelihood:
          n: {small: Poisson(1), large: Poisson(4), fixed: {2: 1, 7: 1}}
    """
    chances = np.array([stats.poisson.pmf(2, 1), stats.poisson.pmf(2, 4), 0.5])
    found = bayes.answers(problem, ["P(fixed)", "mean(n)", "P(n == 7)"], "2")
    sevens = [stats.poisson.pmf(7, 1), stats.poisson.pmf(7, 4), 0.5]
    assert found == close(np.array([0.5, chances @ [1, 4, 4.5], chances @ sevens]) / chances.sum())


def test_what_is_invalid_only_under_a_prior_of_zero_is_no_error(bayes):
    problem = """
        parameters:
          p: 0..1 step 0.1
          q: {values: 0..1 step 0.1, prior: p + q <= 1}
        likelihood:
          vote: {left: p, right: q, none: 1 - p - q}
    """
    assert bayes.ask(problem, "P(p + q == 1)", "none") == 0
    assert bayes.run(problem.replace("p + q <= 1", "1"), "none").refuses("problem.yaml:6", "p = 0.1, q = 1", "-0.1")
    assert (
        bayes.ask(
            problem.replace("p + q <= 1", "1") + "    observations: [likelihood: p + q <= 1]", "P(p + q >= 1)", "none"
        )
        == 0
    )


@pytest.mark.parametrize(
    ("law", "seen", "words"),
    [
        ("Normal(0, p - 1)", "1", ["p = 0", "sd of Normal(mean, sd) is -1"]),
        ("Binomial(p / 2, 1/2)", "0", ["p = 1", "whole number"]),
        ("Poisson(p - d)", "x=1,d=2", ["p = 0, d = 2", "rate of Poisson(rate) is -2"]),
        ("{a: p / 3, b: p / 4}", "a", ["p = 0", "adds up to 0"]),
        ("{a: p / 2, b: rest}", "a", ["p = 3", "1.5"]),
        ("log(p - x)", "2", ["not a number"]),
        ("Poisson(p)", "2.5", ["impossible", "whole numbers"]),
        ("Poisson(x)", "1", ["itself"]),
        ("exp(-p * x)", "> 1", ["range"]),
        ("{formula: exp(-(p + 2) * x), range: [0, inf]}", "> 1", ["integrates to 0.5"]),
    ],
)
def test_bad_likelihoods_name_the_hypothesis(bayes, law, seen, words):
    assert bayes.run(f"parameters: {{p: 0..3}}\nlikelihood:\n  x: {law}", seen).refuses(*words)


def test_a_scale_of_zero_and_an_impossible_count_have_likelihood_zero(bayes):
    assert bayes.ask("parameters: {s: 0..2}\nlikelihood: {x: Normal(0, s)}", "P(s == 0)", "0") == 0
    assert bayes.ask("parameters: {N: 1..9}\nlikelihood: {x: Hypergeometric(N, 4, 3)}", "P(N < 5)", "2") == 0


def test_the_first_impossible_number_is_named(bayes):
    problem = "parameters: {N: 1..100}\nlikelihood: {x: DiscreteUniform(1, N)}"
    assert bayes.run(problem, stdin="7\n" * 300_000 + "101\n7\n500").refuses("<stdin>:300001", '"101" is impossible')


@pytest.mark.parametrize(
    ("law", "seen", "evidence"),
    [
        ("Binomial(4, p)", "3", "15/64"),
        ("Geometric(p)", "> 2", "5/16"),
        ("BetaBinomial(2, 4 * p, 1)", "2", "7/15"),
        ("NegativeBinomial(2, p)", "1", "3/16"),
        ("Hypergeometric(4, 4 * p, 2)", ">= 1", "3/4"),
        ("Uniform(0, p)", "1/8", "8/3"),
        ("Beta(4 * p, 1)", "1/2", "7/8"),
    ],
)
def test_exact_wherever_the_arithmetic_is_rational(bayes, law, seen, evidence):
    assert bayes.ask(f"parameters: {{p: [1/4, 3/4]}}\nlikelihood:\n  x: {law}", "evidence", seen, "--exact") == evidence


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("parameters: {r: 1..3}\nlikelihood: {x: Poisson(r)}\nobservations: [1]", ["not a fraction"]),
        ("parameters: {r: {values: 1..3, prior: sqrt(r)}}", ["not a fraction"]),
        ("constants: {c: sqrt(2)}\nparameters: {r: [1, c]}", ["not a fraction"]),
        ("parameters: {r: 1..1000000}", ["limit"]),
        ("parameters: {r: {values: 1..100000, prior: 1/r}}", ["limit"]),
        ("parameters: {r: {values: 1..3, prior: r^1000000}}", ["limit"]),
        ("parameters: {p: [1/3]}\nlikelihood: {x: Binomial(1e9, p)}\nobservations: [5e8]", ["limit"]),
    ],
)
def test_exact_is_refused_otherwise(bayes, problem, words):
    assert bayes.run(problem, "--exact").refuses(*words)
