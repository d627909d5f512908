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
        ("1:99", "95:5", "H1,H2"),
        ("1%:99%", "positive:0.95:0.05", "H1,H2"),
        ("1:99,rest", "19:1,1:19", "H1,H2"),
        ("0.5:49.5", "-ve:95%,5%", "H1,H2"),
        ("1:0.01,2:rest", "2:0.05,1:0.95", "1,2"),
        ("4=1,6=99", "4:19,6:1", "4,6"),
        ("-=1%,+=rest", "-:95%,5%", "-,+"),
        ("[0.01, rest]", "[0.95, 1 - 0.95]", "H1,H2"),
        ("ill=1%", "positive=95%,5%", "ill,not ill"),
        ("{ill: 1%, well: rest}", "well:5%,ill:95%", "ill,well"),
        ("ill=1:99,well=rest", "test 1:well=5%,ill=95%", "ill,well"),
    ],
)
def test_spellings(bayes, priors, column, names):
    assert posterior(bayes, priors, column) == dict(zip(names.split(","), ["19/118", "99/118"], strict=True))


@pytest.mark.parametrize("names", ["Bowl 1,Bowl 2", "6 sides,8 sides", "4-sided,6-sided", "H,~H", "H,¬H", "-ve,+ve"])
def test_names_alone_have_equal_priors(bayes, names):
    assert posterior(bayes, names, "3/4,1/2") == dict(zip(names.split(","), ["3/5", "2/5"], strict=True))


@pytest.mark.parametrize("name", ["30 percent,70 percent", "1 in 4,3 in 4"])
def test_numbers_in_words_are_no_names(bayes, name):
    assert bayes("calc", name, "1,1").refuses("priors:")


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("3:0.25,0.125", "3"),
        ("x=3:0.25,0.125", "x=3"),
        ("1: 0.5, 0.25", "1"),
        ("6:1/4,1/8", "6"),
        ("-1:50%,25%", "-1"),
        ("3=2,1", "3"),
        ("x=3:(2),1", "x=3"),
        ("x=3:B=0.1,A=0.2", "x=3"),
    ],
)
def test_a_number_names_an_observation(bayes, column, name):
    assert posterior(bayes, "A,B", column) == {"A": "2/3", "B": "1/3"}
    assert f'show "{name}"' in bayes("calc", "A,B", column).out


def test_numbered_observations_and_longer_odds(bayes):
    assert posterior(bayes, "1%", "test1:0.95,0.05", "2:0.9,0.1")["H1"] == str(Fraction(19 * 9, 19 * 9 + 99))
    assert list(posterior(bayes, "1:2:3", "6:0,1/6,1/8").values()) == ["0", "8/17", "9/17"]


def test_what_is_too_rare_to_count_has_no_table(bayes):
    out = bayes("calc", "1,1", "1e-20,2e-20").out
    assert "Not even 1 of 1,000,000,000,000 cases would show the observation" in out
    assert "less than 1" not in out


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
        ("1,1 3:1,2", ["could be a name", "write 3=1 if 3 is a name, or 3/4 for the odds"]),
        ("1,1 x=3:1,2", ["write x=3:(1) if x=3 is a name, or x=3/4 for the odds"]),
        ("1,1 0.2:0.8,0.5", ["0.2=0.8", "1/5"]),
        ("1:0.5,rest 1,1", ["priors:", "1=0.5", "2/3"]),
        ("1,1 1:0.5,1:3", ["1=0.5", "2/3"]),
        ("1:1,2:2 1,1", ["priors:", "1=1", "1/2"]),
        ("1,1 1:0.25,2:0.125", ['"1" is not a hypothesis']),
        ("1,1 1:2:3", ["3 likelihoods for 2 hypotheses"]),
        ("1,1 1:95%", ["1 likelihood for 2 hypotheses"]),
        ("1:-2:3 1,1,1", ["negative"]),
        ("0:0 1,1", ["all 0"]),
        ("~0.3,~0.7 1,1", ["priors:"]),
        ("5k,10k 1,1", ["priors:"]),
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
