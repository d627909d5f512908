import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import near


def posterior(bayes, *arguments):
    return bayes("calc", *arguments, "--exact", "--format", "json").json["posterior"]["hypothesis"]


def test_the_usual_table_and_natural_frequencies(bayes):
    out = bayes("calc", "ill=1%,well=rest", "positive:95%,5%").out
    rows = [line.split()[:5] for line in out.splitlines()]
    assert ["ill", "0.0100", "0.9500", "0.0095", "0.1610"] in rows
    assert ["well", "9,900", "495"] in rows
    assert 'Of 10,000 cases, 590 show "positive", and 95 of those are "ill".' in out


@pytest.mark.parametrize(
    ("priors", "column", "names"),
    [
        ("1%,99%", "95%,5%", "H1,H2"),
        ("1,99", "19,1", "H1,H2"),
        ("1:99", "19/20,1:19", "H1,H2"),
        ("[0.01, rest]", "[0.95, 1 - 0.95]", "H1,H2"),
        ("ill=1%", "positive=95%,5%", "ill,not ill"),
        ("{ill: 1%, well: rest}", "well:5%,ill:95%", "ill,well"),
        ("ill=1:99,well=rest", "test 1:well=5%,ill=95%", "ill,well"),
    ],
)
def test_spellings(bayes, priors, column, names):
    assert posterior(bayes, priors, column) == dict(zip(names.split(","), ["19/118", "99/118"], strict=True))


def test_names_alone_have_equal_priors(bayes):
    assert posterior(bayes, "Bowl 1,Bowl 2", "3/4,1/2") == {"Bowl 1": "3/5", "Bowl 2": "2/5"}


@given(st.data(), st.lists(st.integers(1, 30), min_size=2, max_size=5))
def test_any_table(bayes, data, counts):
    column = st.lists(st.fractions(Fraction(1, 20), 3, max_denominator=20), min_size=len(counts), max_size=len(counts))
    columns = data.draw(st.lists(column, min_size=1, max_size=3))
    products = [math.prod(parts) for parts in zip(counts, *columns, strict=True)]
    expected = [product / sum(products) for product in products]
    result = bayes("calc", *(",".join(map(str, one)) for one in [counts, *columns]), "--exact", "--format", "json").json
    assert list(result["posterior"]["hypothesis"].values()) == list(map(str, expected))
    frequencies = result["frequencies"]
    first, *_, last = (list(stage.values()) for stage in frequencies["counts"])
    assert sum(first) == near(frequencies["population"])
    assert [count / sum(last) for count in last] == near(list(map(float, expected)))
    assert all(1 <= after <= before for before, after in zip(first, last, strict=True))


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        ("1,1,1 1/2,1,0", '300 cases, 150 show the observation: 50 of those are "H1", 100 are "H2" and none are "H3"'),
        ("1% 95%,5% 95%,5%", "Of 1,000,000 cases, 11,500 show both observations, and 9,025 of those"),
        ("1,2 0.1234567,0.5", "Of 10,000 cases, about 3,745 show the observation, and about 412 of those"),
        ("1e-30 1,1/2", "and less than 1 of those is"),
        (
            "1,1 flat:30,20",
            'Of 100 cases, 25 show "flat", and 15 of those are "H1".\nThe likelihoods of "flat" go above',
        ),
    ],
)
def test_sentences(bayes, arguments, sentence):
    assert sentence in bayes("calc", *arguments.split()).out


def test_queries_digits_and_formats(bayes):
    arguments = ["calc", "ill=1%,well=rest", "95%,5%", "-q", "odds(ill)", "--digits", "2", "--format"]
    assert dict(zip(*bayes(*arguments, "csv").table, strict=True)).items() >= {("ill", "0.16"), ("odds(ill)", "0.19")}
    for output in ("table", "markdown", "latex"):
        assert all(text in bayes(*arguments, output).out for text in ("0.19", "590"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("1%,90% 1,1", ["priors:", "add up to 0.91"]),
        ("50 1,1", ["write 50%"]),
        ("1%, 99% 1,1", ["missing"]),
        ("a=1,a=2 1,1", ["twice"]),
        ("1,1 1,1 95%", ["likelihoods 2:", "1 likelihood for 2 hypotheses"]),
        ("1,1 95%,rest", ["need not add up"]),
        ("1,1 95%,x", ['"x" is not a number']),
        ("1,1 -1,1", ["negative"]),
        ("1,1 3:1,2", ["probability or a ratio"]),
        ("1,1 1,0 0,1", ["likelihoods 2:", "impossible"]),
        ("ill,well ill=1,wel=2", ['did you mean "well"']),
        ("ill,well ill=1,2", ['only "ill"']),
        ("ill,well 1,well=2", ["does not name"]),
        ("1,1 heads*3:1,2", ["once for each time"]),
        ("1,1 exp(1),1 --exact", ["not a fraction"]),
    ],
)
def test_errors_point_at_the_argument(bayes, arguments, words):
    result = bayes("calc", *arguments.split())
    assert result.refuses(*words)
    assert not result.out
    assert "yaml" not in result.err.lower()
