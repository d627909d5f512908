"""Decisions with continuous unknowns, by each method, against closed forms and SciPy."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats

COIN = """\
parameters: {p: "Beta(3, 2)"}
likelihood: {heads: "Binomial(6, p)"}
decision:
  utility:
    bet: 100 if p > 0.5 else -150
    pass: 0
"""
NORMAL = """\
constants: {noise: 3}
parameters: {m: "Normal(1, 2)"}
likelihood: {x: "Normal(m, noise)"}
decision: {utility: {go: m, stay: 0}}
"""
METHODS = ["", "quadrature", "mcmc"]


def agree(bayes, problem, expected, method, *arguments, within=1e-5):
    asked = [word for query in expected for word in ("-q", query)]
    result = bayes.result(problem, *asked, *arguments, *["--method", method] * bool(method))
    for query, value in expected.items():
        error = 5 * result.get("mc_errors", {}).get(query, 0)
        assert error < abs(value)
        assert result["queries"][query] == pytest.approx(value, rel=within, abs=error + 1e-9), query
    return result


def mean_above_zero(mean, sd):
    return mean * stats.norm.cdf(mean / sd) + sd * stats.norm.pdf(mean / sd)


@pytest.mark.parametrize("method", METHODS)
def test_a_utility_that_jumps(bayes, method):
    heads, (a, b) = np.arange(7), (3 + 3, 2 + 3)
    chances, now = stats.betabinom.pmf(heads, 6, a, b), 250 * stats.beta.sf(0.5, a, b) - 150
    after = 250 * stats.beta.sf(0.5, a + heads, b + 6 - heads) - 150
    nats = stats.beta(a, b).entropy() - chances @ [stats.beta(a + k, b + 6 - k).entropy() for k in heads]
    expected = {"value_of(heads)": chances @ np.maximum(after, 0) - now, "information(heads)": nats / math.log(2)}
    result = agree(bayes, COIN, expected, method, "3")
    perfect = 100 * stats.beta.sf(0.5, a, b) - now
    assert result["perfect_information"] == pytest.approx(perfect, rel=0.15 if method == "mcmc" else 1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("noise", [3, 0.2])
def test_a_normal_mean(bayes, method, noise):
    variance = 1 / (1 / 4 + 1 / noise**2)
    mean, shift = variance / 4, variance / math.sqrt(variance + noise**2)
    expected = {
        "utility(go)": mean if method != "mcmc" else None,
        "information(x)": math.log2(1 + variance / noise**2) / 2,
        "value_of(x)": mean_above_zero(mean, shift) - mean,
    }
    expected = {query: value for query, value in expected.items() if value}
    agree(bayes, NORMAL, expected, method, "0", "--set", f"noise={noise}")


@pytest.mark.parametrize("noise", [0.05, 1e-4])
def test_an_observation_far_sharper_than_the_prior(bayes, noise):
    expected = {
        "information(x)": math.log2(1 + 4 / noise**2) / 2,
        "value_of(x)": mean_above_zero(1, 4 / math.hypot(2, noise)) - 1,
    }
    agree(bayes, NORMAL, expected, "", "--set", f"noise={noise}")


@pytest.mark.parametrize("method", ["", "mcmc"])
def test_a_regression(bayes, method):
    problem = """
    parameters: {a: "Normal(0, 2)", b: "Normal(0.2, 1)"}
    likelihood: {y: "Normal(a + b * x, 1)"}
    observations: [{x: 0, y: 1}, {x: 1, y: 1}]
    decision: {utility: {go: b, stay: 0}}
    """
    design, at = np.array([[1, 0], [1, 1]]), np.array([1, 3])
    covariance = np.linalg.inv(np.diag([1 / 4, 1]) + design.T @ design)
    slope, spread = (covariance @ (design.T @ [1, 1] + [0, 0.2]))[1], at @ covariance @ at
    expected = {
        "information(y, x=3)": math.log2(1 + spread) / 2,
        "value_of(y, x=3)": mean_above_zero(slope, (covariance @ at)[1] / math.sqrt(1 + spread)) - slope,
    }
    agree(bayes, problem, expected, method, within=2e-4)


def test_an_ab_test(bayes):
    problem = """
    parameters: {rate: {prior: "Beta(1, 1)", for: page}}
    likelihood: {sales: "Binomial(visits, rate[page])"}
    observations: [{page: A, visits: 100, sales: 20}, {page: B, visits: 10, sales: 1}]
    decision: {options: [A, B], utility: "rate[option]"}
    """
    sales, old = np.arange(51), 21 / 102
    value = stats.betabinom.pmf(sales, 50, 2, 10) @ np.maximum((2 + sales) / 62 - old, 0)
    result = agree(bayes, problem, {"value_of(sales, page=B, visits=50)": value}, "")
    perfect = integrate.quad(lambda x: stats.beta.cdf(x, 21, 81) * stats.beta.sf(x, 2, 10), 0, 1)[0]
    assert result["options"][0] == {
        "option": "A",
        "utility": pytest.approx(old),
        "regret": pytest.approx(perfect, rel=1e-5),
    }


@pytest.mark.parametrize(
    ("loss", "best"), [("abs(option - p)", special.betaincinv(4, 1, 0.5)), ("(option - p)^2", 0.8)]
)
def test_the_best_guess_is_the_median_or_the_mean(bayes, loss, best):
    problem = f"""
    parameters: {{p: "Beta(4, 1)"}}
    decision: {{options: "linspace(0, 1, 1001)", utility: "-{loss}"}}
    """
    assert bayes.ask(problem, "best_option") == round(best, 3)
    assert bayes.ask(problem, "best_option", "--method", "mcmc") == pytest.approx(best, abs=0.015)


def test_draws_cannot_decide_a_tie(bayes):
    problem = NORMAL.replace("Normal(1, 2)", "Normal(0, 2)")
    outcome = bayes.run(problem, "0", "--method", "mcmc", "--expect", "best_option == go")
    assert outcome.status == 3
    assert "cannot tell" in outcome.err
    assert bayes.run(problem, "5", "--method", "mcmc", "--expect", "best_option == go").status == 0


def test_fractions_from_a_beta(bayes):
    problem = """
    parameters: {p: "Beta(1, 1)"}
    likelihood: {toss: {heads: p, tails: rest}}
    decision: {utility: {bet: 2 * p - 1, pass: 0}}
    """
    assert bayes.answers(problem, ["utility(bet)", "value_of(toss)", "best_option"], "--exact") == ["0", "1/6", "bet"]


def test_an_exponential_utility(bayes):
    problem = """
    parameters: {mu: "Normal(0.08, 0.02)"}
    likelihood: {r: "Normal(mu, 0.2)"}
    decision: {options: 0..1 step 0.25, utility: "1 - exp(-3 * option * r)"}
    """
    variance = 0.02**2 + 0.2**2
    utility = 1 - math.exp(-2.25 * 0.08 + 2.25**2 * variance / 2)
    expected = {"best_option": 0.75, "utility(0.75)": utility, "mean(exp(r))": math.exp(0.08 + variance / 2)}
    assert agree(bayes, problem, expected, "")["options"][0]["utility"] == pytest.approx(utility, abs=2e-5)


@pytest.mark.parametrize("loss", [100, 1e4, 1e8])
def test_a_rare_disaster(bayes, loss):
    problem = f"""
    hypotheses: [low, high]
    likelihood: {{level: {{low: "Normal(3, 0.5)", high: "Normal(3.3, 0.5)"}}}}
    decision: {{options: 4..8 step 0.25, utility: "-option - {loss} * (level > option)"}}
    """
    heights, levels = np.arange(4, 8.1, 0.25)[:, None], np.linspace(-2, 8, 100_001)[:, None]
    payoffs = -heights - loss * stats.norm.sf(heights, [3, 3.3], 0.5)
    now = payoffs.mean(1).max()
    after = (stats.norm.pdf(levels, [3, 3.3], 0.5) @ payoffs.T / 2).max(1).sum() * 1e-4
    result = bayes.result(problem)
    found = [result["options"][0]["utility"], result["perfect_information"], result["next"][0]["value"]]
    assert found == pytest.approx([now, payoffs.max(0).mean() - now, after - now], rel=1e-5)


def test_a_newsvendor_who_knows_neither_mean_nor_sd(bayes):
    problem = """
    parameters: {mu: Flat(), sigma: {range: [0, inf], prior: 1/sigma}}
    likelihood: {demand: "Normal(mu, sigma)"}
    observations: [80, 95, 120, 104, 99, 111]
    decision: {options: [90, 105], utility: "5 * min(option, demand) - 2 * option"}
    """
    seen = np.array([80, 95, 120, 104, 99, 111])
    demand = stats.t(5, seen.mean(), seen.std(ddof=1) * math.sqrt(7 / 6))
    utility = 5 * (105 - integrate.quad(demand.cdf, -np.inf, 105)[0]) - 210
    assert bayes.answers(problem, ["best_option", "utility(105)"]) == [105, pytest.approx(utility, abs=0.6)]


def test_a_utility_with_no_mean(bayes):
    problem = "parameters: {m: [0, 1]}\nlikelihood: {x: 'Cauchy(m, 1)'}\ndecision: {utility: {go: abs(x), stay: 9}}"
    assert bayes.run(problem).status in (2, 3)


def test_the_option_is_a_covariate(bayes):
    problem = """
    parameters: {rate: "Gamma(20, 1)"}
    likelihood: {sales: "Poisson(rate * exp(-price / 4))"}
    decision: {options: {price: 5..12}, utility: (price - 3) * sales}
    """
    assert bayes.answers(problem, ["best_option", "utility(7)"]) == [7, pytest.approx(80 * math.exp(-7 / 4))]
    assert (
        "options: {price"
        in bayes.run(problem.replace("{price: 5..12}", "5..12").replace("(price -", "(option -"), "price=1,sales=9").err
    )


@pytest.mark.parametrize("values", ["", ", values: 'linspace(10, 50, 81)'"])
def test_a_jump_that_moves_with_an_unknown(bayes, values):
    problem = f"""\
parameters: {{price: {{prior: 'Normal(26, 3)'{values}}}}}
likelihood: {{miss: 'Normal(4, 5)'}}
decision: {{options: {{bid: 20..26 step 0.25}}, utility: price * (bid <= price) * (miss < 0 or miss > price - bid)}}
"""
    prices, miss, prior = np.linspace(10, 50, 81), stats.norm(4, 5), stats.norm(26, 3)

    def utility(bid):
        def gain(price):
            return prior.pdf(price) * price * (miss.cdf(0) + miss.sf(price - bid))

        on_grid = gain(prices[prices >= bid]).sum() / prior.pdf(prices).sum()
        return on_grid if values else integrate.quad(gain, bid, 70)[0]

    options = bayes.result(problem)["options"]
    best = sorted(np.arange(20, 26.1, 0.25), key=utility, reverse=True)
    assert options[0]["option"] == best[0]
    assert [one["utility"] for one in options] == pytest.approx([utility(one["option"]) for one in options], rel=1e-7)
