"""The shortcuts of tuning, against refitting and general optimisers."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from bayescli.engines.learning.normals import Moments
from bayescli.engines.learning.sample import Sample
from bayescli.engines.learning.tables import Cuts, best_pooling, left_out
from bayescli.engines.learning.weights import fit_weights
from bayescli.model.frequencies import Frequencies
from bayescli.model.labels import Labels
from tests.support import near


def whole(classes):
    return Sample(np.arange(len(classes)), classes, np.ones(len(classes)), np.log(np.bincount(classes) / len(classes)))


def table(seed, values=30, rows=120):
    random = np.random.default_rng(seed)
    classes = random.choice(3, rows, p=[0.6, 0.3, 0.1])
    outcomes = (random.geometric(0.2, rows) + seed * classes) % values
    return outcomes, classes, counted(outcomes, classes, values)


def counted(outcomes, classes, values=30):
    return np.bincount(3 * outcomes + classes, minlength=3 * values).reshape(values, 3)


@pytest.mark.parametrize("seed", range(5))
def test_the_gain_of_pooling_is_that_of_counting_again_without_each_row(seed):
    outcomes, classes, counts = table(seed)
    shares = counts.sum(0) / counts.sum()

    def gain(pooling):
        total = 0
        for row, (outcome, own) in enumerate(zip(outcomes, classes, strict=True)):
            others = counted(np.delete(outcomes, row), np.delete(classes, row))[outcome] + pooling * shares
            total += np.log(others[own] / others.sum() / shares[own])
        return total

    found = best_pooling(counts)
    assert found.gain == near(gain(float(found.pooling)))
    assert found.gain > max(map(gain, np.geomspace(0.01, 1e5, 15))) - 1.5


@pytest.mark.parametrize("seed", range(3))
def test_a_left_out_row_is_scored_by_the_counts_of_the_others(seed):
    """The extra rows of pooling stay as the whole table shares them."""
    outcomes, classes, counts = table(seed)
    extra = 4 * counts.sum(0) / 120 + (counts.sum(1, keepdims=True) + 4) / (120 + 4 * 30)
    frequencies = Frequencies(Labels(map(str, range(30))), counts, Fraction(4), True)
    logs = left_out(frequencies, np.append(-1, outcomes[1:]), whole(classes))
    for row, outcome in enumerate(outcomes):
        others = counted(np.delete(outcomes, row), np.delete(classes, row))
        chances = (others + extra)[outcome] / (others + extra).sum(0) if row and others[outcome].any() else np.ones(3)
        assert special.softmax(logs[:, row]) == near(chances / chances.sum(), 1e-5)


@pytest.mark.parametrize("pooling", [0, 2, 20])
def test_a_left_out_row_is_scored_by_the_normals_of_the_others(pooling):
    """The variance that the classes share stays that of the whole table."""
    classes = np.arange(30) % 3
    x = np.random.default_rng(0).normal(1e6 + classes, 1 + classes)
    within = np.mean([x[classes == one].var(ddof=1) for one in range(3)])

    def normal(own):
        variance = (len(own) * own.var() + pooling * within) / (len(own) - 1 + pooling) * (1 + 1 / len(own))
        return own.mean(), np.sqrt(variance if pooling else own.var())

    moments = Moments([(x[:7], classes[:7], None), (x[7:], classes[7:], np.ones(23, int))], 3, np.sort(x))
    assert np.transpose(moments.normals(pooling)) == near(np.array([normal(x[classes == one]) for one in range(3)]))
    logs = moments.left_out(x, whole(classes), pooling)
    for row in range(30):
        laws = [normal(x[(classes == one) & (np.arange(30) != row)]) for one in range(3)]
        expected = stats.norm.logpdf(x[row], *np.transpose(laws))
        assert special.softmax(logs[:, row]) == near(special.softmax(expected), 1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_the_weights_are_those_of_a_general_optimiser(seed):
    """Some features are too sure, some too shy, and some misleading. Each weight has a prior of Normal(1, 1)."""
    random = np.random.default_rng(seed)
    classes, count = random.integers(0, 3, 500), 2 + 2 * seed
    signals = random.uniform(-0.4, 1, (count, 1, 1)) * np.eye(3)[:, classes]
    noise = random.normal(size=(count, 3, 500)) + random.normal(0, 0.7, (3, 500))
    logs = ((signals + noise) * random.choice([0.1, 1, 5], (count, 1, 1))).astype(np.float32)
    sample = whole(classes)

    def loss(weights):
        joint = np.tensordot(weights, logs, 1) + sample.log_priors[:, None]
        return -special.log_softmax(joint, 0)[classes, np.arange(500)].sum()

    best = optimize.minimize(lambda w: loss(w) + np.square(w - 1).sum() / 2, np.zeros(count), bounds=[(0, 1)] * count)
    weights, log_loss = fit_weights(logs, sample)
    assert weights == pytest.approx(best.x, abs=5e-3)
    assert log_loss == near(loss(weights) / 500, 1e-5)


@given(st.lists(st.floats(-1e300, 1e300) | st.integers(0, 3).map(float), min_size=2).filter(lambda x: len(set(x)) > 1))
def test_no_bin_is_empty_and_joined_bins_keep_their_rows(numbers):
    numbers = np.sort(numbers * 5)
    cuts = Cuts(numbers)
    finest = np.histogram(numbers, [-np.inf, *cuts.edges, np.inf])[0]
    assert finest.all()
    for edges, counts in cuts.choices(finest[:, None]):
        assert counts.ravel().tolist() == np.histogram(numbers, [-np.inf, *edges, np.inf])[0].tolist()


def test_a_held_out_row_is_scored_by_the_counts_as_they_stand():
    """The last row's value is in no other, and the one before it shares its value with one."""
    outcomes, classes = np.array([0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 0])
    frequencies = Frequencies(Labels("pqr"), np.array([[2, 0], [0, 1], [0, 0]]), Fraction(1), False)
    logs = left_out(frequencies, outcomes, whole(classes).without(np.arange(5) > 2))
    assert np.exp(logs[1, 3:] - logs[0, 3:]) == near(np.array([(2 / 4) / (1 / 5), 1]), 1e-5)
