import math
import random
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given

from tests.oracle import tables_with_steps
from tests.support import COOKIE, strict_json

COINS = "hypotheses: [A, B]\nlikelihood:\n  A: {heads: 0.9, tails: 0.1}\n  B: {heads: 0.1, tails: 0.9}\n"


def close(value):
    return pytest.approx(value, rel=1e-11, abs=0)


@pytest.mark.parametrize("exact", [False, True])
@given(case=tables_with_steps())
def test_every_step_agrees_with_the_oracle(bayes, exact, case):
    table, steps = case
    outcome = bayes.run(table.text, *(text for text, _ in steps), "--format", "jsonl", "--steps", *["--exact"] * exact)
    lines = [strict_json(line) for line in outcome.out.splitlines()]
    read, expect = (Fraction, Fraction) if exact else (float, close)
    seen = []
    for number, (_, draws) in enumerate(steps, 1):
        before, seen = seen, seen + draws
        if not table.evidence(seen):
            assert outcome.refuses(f"observation {number}:", "impossible")
            assert len(lines) == number - 1
            return
        line = lines[number - 1]
        for key, wanted in (("prior", table.posterior(before)), ("posterior", table.posterior(seen))):
            assert {name: read(value) for name, value in line[key]["hypothesis"].items()} == {
                name: expect(value) for name, value in wanted.items()
            }
        assert read(line["evidence"]) == expect(table.evidence(seen) / table.evidence(before))
        assert line["log_evidence"] == pytest.approx(math.log(table.evidence(seen)), abs=1e-11)
    assert (outcome.status, len(lines)) == (0, len(steps))


@given(case=tables_with_steps())
def test_the_tally_alone_gives_the_oracles_answer(bayes, case):
    table, steps = case
    seen = [draw for _, draws in steps for draw in draws]
    outcome = bayes.run(table.text, "--format", "json", stdin="\n".join(text for text, _ in steps))
    if table.evidence(seen):
        assert outcome.json["posterior"]["hypothesis"] == {name: close(p) for name, p in table.posterior(seen).items()}
    else:
        first = next(n for n in range(1, 9) if not table.evidence([d for _, draws in steps[:n] for d in draws]))
        assert outcome.refuses(f"<stdin>:{first}:", "impossible")


@pytest.mark.parametrize("repeats", [400, 10**6, 10**9, 10**14])
@pytest.mark.parametrize("output", ["json", "jsonl"])
def test_a_hypothesis_comes_back_from_any_distance(bayes, repeats, output):
    last = bayes.run(COINS, f"heads*{repeats}", f"tails*{repeats}", "heads", "--format", output).lines[-1]
    assert last["posterior"]["hypothesis"] == {"A": close(0.9), "B": close(0.1)}  # all cancels but the last head


def test_a_billion_observations_that_nearly_balance(bayes):
    vanilla, chocolate = 630_929_754, 369_070_246
    with localcontext(prec=60):
        odds = (vanilla * Decimal("1.5").ln() + chocolate * Decimal("0.5").ln()).exp()
    assert bayes.ask(COOKIE, "odds(Bowl 1)", f"vanilla*{vanilla}", f"chocolate*{chocolate}") == close(float(odds))


def test_rounding_does_not_pile_up_over_many_steps(bayes):
    tosses = ["heads"] * 100_001 + ["tails"] * 100_000
    last = bayes.run(COINS, "--format", "csv", stdin="\n".join(tosses)).out.splitlines()[-1].split(",")
    assert float(last[3]) == close(0.9)


def test_huge_log_likelihoods_keep_their_difference(bayes):
    problem = "hypotheses: [a, b]\nobservations:\n- log_likelihood: {a: -1000000000000.1, b: -1000000000000.2}\n"
    assert bayes.ask(problem, "odds(a)") == close(math.exp(0.1))


@pytest.mark.parametrize(("size", "draws"), [(10, 7), (200, 190), (10**6, 5), (10**12, 3), (10**12, 10**9)])
def test_urns_of_any_size(bayes, size, draws):
    problem = (
        f"hypotheses: [pure, one blue]\nwithout_replacement: [ball]\nlikelihood:\n  ball:\n"
        f"    pure: {{red: {size}}}\n    one blue: {{red: {size - 1}, blue: 1}}\n"
    )
    # The blue ball is equally likely to be in any place of the order.
    assert bayes.ask(problem, "odds(one blue)", f"red*{draws}") == close((size - draws) / size)


def test_a_hundred_thousand_hypotheses(bayes):
    count = 100_000
    names = ", ".join(f"h{i}" for i in range(1, count + 1))
    chances = ", ".join(f"h{i}: {i}e-5" for i in range(1, count + 1))
    outcome = bayes.run(
        f"hypotheses: [{names}]\nlikelihood:\n  hit: {{{chances}}}\n", "hit", "-q", "P(hit)", "--digits", 9
    )
    assert f"{(2 * count + 1) / (3 * count):.9f}" in outcome.out  # the sum of squares over the sum
    assert "99,990 others" in outcome.out
    assert len(outcome.out.splitlines()) < 30


def test_the_order_of_many_observations_does_not_matter(bayes):
    draws = ["vanilla"] * 630 + ["chocolate"] * 370
    random.Random(1).shuffle(draws)
    odds = Fraction(3, 2) ** 630 / 2**370
    assert Fraction(bayes.exact(COOKIE, stdin="\n".join(draws))[0]) == odds / (1 + odds)


def test_exact_fractions_may_be_longer_than_python_prints_by_default(bayes):
    assert bayes.exact(COINS, "heads*6000")[1] == f"1/{9**6000 + 1}"


def test_exact_is_refused_before_it_grows_too_long(bayes):
    assert bayes.run(COOKIE, "vanilla*1000000000", "--exact").refuses("limit", "--exact")


def test_exact_is_refused_for_a_log_likelihood(bayes):
    problem = "hypotheses: [a, b]\nobservations:\n- log_likelihood: {a: -1, b: -2}\n"
    assert bayes.run(problem, "--exact").refuses("problem.yaml:3", "not a fraction")
