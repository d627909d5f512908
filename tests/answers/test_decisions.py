"""Decisions on tables and grids, against brute force in fractions."""

import json
import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from tests.support import near

TREAT = """\
constants: {chance: 10%, harm: 30}
hypotheses: {sick: chance, healthy: rest}
likelihood:
  test:
    sick: {positive: 90%, negative: 10%}
    healthy: {positive: 20%, negative: 80%}
  coin: {sick: 1/2, healthy: 1/2}
decision:
  utility:
    treat: {sick: 80, healthy: -harm}
    wait: {sick: -100, healthy: 0}
"""


@st.composite
def tables(draw):
    size, outcomes, options = draw(st.integers(2, 4)), draw(st.integers(2, 3)), draw(st.integers(1, 4))

    def matrix(rows, columns, low, high):
        return draw(st.lists(st.tuples(*[st.integers(low, high)] * columns).filter(any), min_size=rows, max_size=rows))

    priors, rows = matrix(1, size, 0, 5)[0], matrix(size, outcomes, 0, 4)
    seen = draw(st.lists(st.integers(0, outcomes - 1), max_size=3))
    return priors, rows, matrix(options, size, -9, 9), seen


def text_of(priors, rows, utilities):
    def named(letter, values):
        return {f"{letter}{at}": value for at, value in enumerate(values)}

    likelihood = {"x": named("h", [named("o", row) for row in rows])}
    decision = {"utility": named("act", [named("h", row) for row in utilities])}
    return json.dumps({"hypotheses": named("h", priors), "likelihood": likelihood, "decision": decision})


def joint(priors, rows, seen):
    return [
        prior * math.prod(Fraction(row[at], sum(row)) for at in seen) for prior, row in zip(priors, rows, strict=True)
    ]


def scores(weights, utilities):
    return [sum(w * u for w, u in zip(weights, row, strict=True)) for row in utilities]


@given(tables())
def test_any_table(bayes, table):
    priors, rows, utilities, seen = table
    if not (total := sum(joint(priors, rows, seen))):
        return
    now = [Fraction(one) / total for one in joint(priors, rows, seen)]
    after = [joint(now, rows, [at]) for at in range(len(rows[0]))]
    expected = scores(now, utilities)
    value = sum(max(scores(weights, utilities)) for weights in after) - max(expected)
    perfect = sum(w * max(column) for w, column in zip(now, zip(*utilities, strict=True), strict=True))
    bits = stats.entropy(np.array(now, float), base=2) - sum(
        float(sum(one)) * stats.entropy(np.array(one, float), base=2) for one in after if sum(one)
    )
    asked = ["best_option", "utility(act0)", "value_of(x)", "information(x)"]
    arguments = [*(f"o{at}" for at in seen), *(word for query in asked for word in ("-q", query))]
    for options, read in (([], lambda one: pytest.approx(float(one), abs=1e-12)), (["--exact"], str)):
        result = bayes.result(text_of(priors, rows, utilities), *arguments, *options)
        best = f"act{expected.index(max(expected))}"
        assert list(result["queries"].values()) == [
            best,
            read(expected[0]),
            read(value),
            pytest.approx(bits, abs=1e-12),
        ]
        assert result["options"][0]["option"] == best
        assert {one["option"]: one["regret"] for one in result["options"]} == {
            f"act{at}": read(perfect - one) for at, one in enumerate(expected)
        }
        assert result["perfect_information"] == read(perfect - max(expected))


@given(tables())
def test_the_answer_changes_at_each_break_even_and_not_before(bayes, table):
    priors, rows, utilities, seen = table
    if 0 in priors or not sum(joint(priors, rows, seen)):
        return
    arguments = [f"o{at}" for at in seen]
    found = bayes.result(text_of(priors, rows, utilities), *arguments, "--break-even", "--exact")["break_even"]

    def leaders(kind, which, prior):
        moved = [
            prior if at == which else (1 - prior) * one / (sum(priors) - priors[which]) for at, one in enumerate(priors)
        ]
        weights = joint(moved, rows, seen)
        each = weights if kind == "leader" else scores(weights, utilities)
        return {f"{'h' if kind == 'leader' else 'act'}{at}" for at, one in enumerate(each) if one == max(each)}

    tiny = Fraction(1, 10**12)
    for kind in ("leader", "best_option"):
        for which in range(len(priors) if len(priors) > 2 else 1):
            now = Fraction(priors[which], sum(priors))
            for side, sign in (("above", 1), ("below", -1)):
                own = [one for one in found if kind in one and (one["hypothesis"], one["side"]) == (f"h{which}", side)]
                point = Fraction(own[0]["prior"]) if own else Fraction(1 + sign, 2)
                assert leaders(kind, which, now) & leaders(kind, which, point - sign * tiny)
                for one in own:
                    assert one[kind] in leaders(kind, which, point + sign * tiny)
                    assert not leaders(kind, which, point + sign * tiny) & leaders(kind, which, point - sign * tiny)


def test_what_a_person_sees(bayes):
    out = " ".join(bayes.run(TREAT, "--break-even", "--exact").out.split())
    assert "wait -10 18 treat -19 27" in out
    assert "test 0.1448 54/5 coin 0 0 perfect information 18" in out
    assert "If the prior of sick, now 1/10, were above 1/7, the best option would be treat." in out


def test_steps_groups_and_checks(bayes):
    steps = bayes.run(
        TREAT, "positive", "negative", "-q", "best_option", "-q", "value_of(test)", "--format", "jsonl"
    ).lines
    assert [step["queries"]["best_option"] for step in steps] == ["treat", "wait"]
    assert [step["queries"]["value_of(test)"] for step in steps] == near([10, 100 / 17 * 1.62 - 96 / 17])
    rows = "who,test\nann,positive\nbob,negative\n"
    groups = bayes.result(TREAT, "--by", "who", "-q", "best_option", stdin=rows)["groups"]
    assert [one["queries"]["best_option"] for one in groups.values()] == ["treat", "wait"]
    assert bayes.run(TREAT, "--expect", "best_option == WAIT").status == 0
    assert bayes.run(TREAT, "--expect", "best_option == wait", "--set", "harm=1").status == 1


def test_a_break_even_beyond_a_float(bayes):
    result = bayes.run(TREAT, "negative*400", "--break-even", "--format", "json", "--exact").json
    assert Fraction(result["break_even"][0]["prior"]) == Fraction(8**400, 8**400 + 1)
    assert "above >0.9999" in bayes.run(TREAT, "negative*400", "--break-even").out


def test_an_urn_is_used_up(bayes):
    problem = """
    hypotheses: [a, b]
    likelihood: {a: {red: 2, blue: 1}, b: {red: 1, blue: 2}}
    without_replacement: true
    decision: {options: [a, b], utility: hypothesis == option}
    """
    # After red, it is 2:1 for a. Blue then comes with a and with b, 1/3 each; red is a's alone.
    assert bayes.answers(problem, ["utility(a)", "value_of(outcome)"], "red", "--exact") == ["2/3", "0"]
    assert bayes.ask(problem, "information(outcome)", "red") == near(math.log2(3) - 4 / 3)


def test_the_newsvendor(bayes):
    """The utility's demand is another day's than the one that is seen."""
    problem = """
    parameters: {rate: [3, 6, 12]}
    likelihood: {demand: Poisson(rate)}
    decision:
      options: 0..30
      utility: 5 * min(option, demand) - 2 * option
    """
    demand, stock = np.arange(100), np.arange(31)[:, None]
    chances = stats.poisson.pmf(demand[:, None], [3, 6, 12])
    payoffs = (5 * np.minimum(stock, demand) - 2 * stock) @ chances
    result = bayes.result(problem, "-q", "best_option")
    assert result["queries"]["best_option"] == payoffs.mean(1).argmax()
    assert result["options"][0]["utility"] == near(payoffs.mean(1).max())
    assert result["perfect_information"] == near(payoffs.max(0).mean() - payoffs.mean(1).max(), 1e-7)
    assert result["next"][0]["value"] == near((chances @ payoffs.T / 3).max(1).sum() - payoffs.mean(1).max(), 1e-7)
    bits = stats.entropy(chances.mean(1), base=2) - stats.entropy(chances, base=2).mean()
    assert result["next"][0]["information"] == near(bits, 1e-7)


@pytest.mark.parametrize(
    ("family", "law", "ends"),
    [
        ("Normal(m, 2)", lambda m: stats.norm(m, 2), (-20, 30)),
        ("Cauchy(m, 1)", stats.cauchy, (-np.inf, np.inf)),
        ("Uniform(0, m)", lambda m: stats.uniform(0, m), (0, 5)),
        ("Gamma(0.5, m)", lambda m: stats.gamma(0.5, scale=1 / m), (0, np.inf)),
        ("Normal(m, 0.001)", lambda m: stats.norm(m, 0.001), None),
    ],
)
def test_a_continuous_variable_on_a_grid(bayes, family, law, ends):
    problem = f"""
    parameters: {{m: [1, 2, 5]}}
    likelihood: {{x: "{family}"}}
    decision: {{utility: {{go: m - 3, stay: 0}}}}
    """
    values = np.array([1, 2, 5])

    def integral(function):
        cuts = sorted({*ends, 1, 2, 5})
        return sum(
            integrate.quad(lambda x: function(law(values).pdf(x)), *pair, limit=500)[0] for pair in pairwise(cuts)
        )

    bits, value = math.log2(3), 2 / 3
    if ends:
        bits -= integral(lambda p: p.mean() * stats.entropy(p, base=2) if p.any() else 0)
        value = integral(lambda p: max(0, p @ (values - 3) / 3))
    assert bayes.answers(problem, ["information(x)", "value_of(x)"]) == pytest.approx([bits, value], abs=1e-6)


def test_covariates_and_labelled_options(bayes):
    problem = """
    parameters: {rate: {values: [1/4, 3/4], for: page}}
    likelihood: {sales: "Binomial(visits, rate[page])"}
    observations: [{page: A, visits: 1, sales: 1}, {page: B, visits: 0, sales: 0}]
    decision: {options: [A, B], utility: "rate[option]"}
    """
    queries = ["best_option", "utility(B)", "value_of(sales, page=B, visits=1)", "value_of(sales, page=B, visits=2)"]
    # B beats A's 5/8 only after two sales in two: 5/16 of the time, when its mean is 7/10.
    assert bayes.answers(problem, queries, "--exact") == ["A", "1/2", "0", "3/128"]
    assert bayes.result(problem, "--next", "--at", "page=B", "--at", "visits=2")["next"][0]["value"] == near(3 / 128)
    assert "add --at" in bayes.run(problem, "--next").err
    assert bayes.run(problem, "-q", "information(sales)").refuses("information(sales, page=")
    assert bayes.run(problem.replace("[A, B]", "[A, C]")).refuses("no rate[C]")


@pytest.mark.parametrize(
    ("decision", "words"),
    [
        ("{utility: {go: {sick: 1}}}", ['no utility for "healthy"']),
        ("{utility: {go: {sik: 1, healthy: 0}}}", ['did you mean "sick"']),
        ("{utility: {sick: {go: 1}, healthy: {go: 0}}}", ["hypotheses stand where the options"]),
        ("{utility: {go: 1, go: 2}}", ["twice"]),
        ("{utility: {go: }}", ["missing"]),
        ("{utility: {go: cost}}", ['"cost" is not declared', "constants"]),
        ("{utility: option}", ["no `options`"]),
        ("{options: [a, b]}", ["no `utility`"]),
        ("{options: [a, b], utility: 2 * option}", ["labels"]),
        ("{options: [a, b], utility: 2}", ["same for every option"]),
        ("{options: [treat, wait], utility: option == treet}", ['did you mean "treat"']),
        ("{options: [a, b], utility: {a: 1}}", ['no utility for "b"']),
        ("{options: 1..1e6, utility: option}", ["limit of 10,000"]),
        ("{options: 0..3, utility: log(option - 1)}", ["undefined"]),
        ("{utilty: {go: 1}}", ['did you mean "utility"']),
        ("[go, stay]", ["expected `utility`"]),
    ],
)
def test_a_bad_decision(bayes, decision, words):
    assert bayes.run(f"hypotheses: [sick, healthy]\ndecision: {decision}").refuses("problem.yaml:2", *words)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("utility(tret)", 'did you mean "treat"'),
        ("utility", "wrong arguments"),
        ("best_option(treat)", "wrong arguments"),
        ("value_of(positive)", "not an observed variable"),
    ],
)
def test_a_bad_query(bayes, query, words):
    assert bayes.run(TREAT, "-q", query).refuses(words)


def test_only_information_needs_no_decision(bayes):
    problem = TREAT.partition("decision")[0]
    assert bayes.run(problem, "-q", "best_option").refuses("needs a `decision`")
    assert [one["variable"] for one in bayes.result(problem, "--next")["next"]] == ["test", "coin"]
    assert bayes.run("parameters: {n: 1..3, m: 1..2}", "--break-even").refuses("bayes sweep")


def test_a_large_constant_makes_no_tie(bayes):
    assert (
        bayes.ask("hypotheses: [a, b]\ndecision: {utility: {x: 1e12, y: {a: 1e12 + 1, b: 1e12}}}", "best_option") == "y"
    )


def test_rows_of_output_name_the_best_option(bayes):
    assert bayes.run(TREAT, "positive", "--format", "jsonl").lines[0]["queries"] == {"best_option": "treat"}


def test_a_covariate_before_any_data_and_a_table_written_as_a_parameter(bayes):
    problem = """
    parameters: {p: [1/4, 3/4]}
    likelihood: {heads: "Binomial(n, p)"}
    decision: {utility: {bet: 2 * p - 1.2, pass: 0}}
    """
    result = bayes.result(problem, "--next", "--at", "n=1", "--break-even", "--exact")
    assert result["next"][0]["value"] == "1/40"  # heads, half the time, makes p 5/8 on average
    assert {"hypothesis": "p=1/4", "side": "below", "prior": "3/10", "best_option": "bet"} in result["break_even"]
