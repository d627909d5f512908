import pytest

from tests.support import near

COIN = "parameters: {p: [1/4, 1/2]}\nlikelihood: {y: Bernoulli(p)}\n"


@pytest.mark.parametrize(
    ("constant", "words"), [("prod(1/2, j, exp(1000), 1)", "limit"), ("choose(1e309 * 1, 1e300)", "problem.yaml:1")]
)
def test_constants_past_a_float(bayes, constant, words):
    assert bayes.run(f"constants: {{c: '{constant}'}}\n{COIN}").refuses(words)


def test_an_exact_density_with_a_huge_and_an_invalid_argument(bayes):
    problem = "parameters: {p: [1, 2]}\nlikelihood: {y: 'Hypergeometric(sqrt(-p), 1, 10^400)'}"
    assert bayes.run(problem, "1", "--exact").refuses()


def test_where_may_compare_fields_that_no_record_has(bayes):
    bayes.write('{"y": 1}\n{"y": 0}\n', "rows.jsonl")
    problem = COIN + "observations: {file: rows.jsonl, where: 'u > v and v != u'}"
    assert bayes.run(problem).refuses("`where`")


def test_a_law_that_names_one_group_of_a_field(bayes):
    problem = "parameters: {m: {values: [1, 2], for: shop}}\nlikelihood: {y: 'Normal(m[1], 1)'}"
    outcome = bayes.run(problem)
    assert outcome.status == 0, outcome.err


def test_the_next_outcome_of_shares_that_crowd_an_end(bayes):
    problem = """\
parameters: {p: {prior: Dirichlet(0.5), for: [a, b, c]}}
likelihood: {y: Categorical(p)}
observations: [b*30, {likelihood: 'p[a]'}]
"""
    outcome = bayes.run(problem, "--digits", 6)
    rows = [line.split() for line in outcome.out.partition("next y")[2].splitlines()[1:4]]
    assert [float(row[1]) for row in rows] == near([1.5 / 32.5, 30.5 / 32.5, 0.5 / 32.5], 1e-4)


def test_a_range_that_a_float_cannot_divide(bayes):
    problem = "parameters: {p: 'Gamma(1e308, 1e30)', q: {range: [-inf, -1e149], prior: 'exp(-abs(p + 4 + (-p)^q))'}}"
    outcome = bayes.run(problem + "\nlikelihood: {y: Exponential(p)}", ">=1", "--format", "json")
    assert outcome.status == 3
    assert "unexpected" not in outcome.err


def test_an_end_that_is_nearly_the_least_float(bayes):
    assert bayes.ask("parameters: {q: 'Uniform(5e-324, 0.9)'}", "mean(q^2)") == near(0.27, 1e-6)


def test_an_irrational_prior_has_no_exact_answer(bayes):
    problem = "parameters: {p: 'Beta(exp(3), 2)'}\nlikelihood: {y: Bernoulli(p)}"
    assert bayes.run(problem, "1*300", "--exact").refuses("--exact")


def test_a_count_of_draws_past_a_float(bayes):
    assert bayes.run("parameters: {q: 'Max(Normal(0, 1), -1e400)'}").refuses("whole number")
