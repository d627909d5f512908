"""R-hat and effective sample sizes, against ArviZ."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from bayescli.engines.sampling.diagnostics import Health, health


def chains(seed=0, length=1000, correlation=0.0):
    noise = np.random.default_rng(seed).normal(size=(4, length + 500))
    return signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], noise)[:, 500:]


def ours(draws):
    return [float(column[0]) for column in health(draws[None])]


def agrees_with_arviz(draws):
    r_hat, bulk, tail = ours(draws)
    # Folding ties the two middle draws. ArviZ gives both the mean of their ranks, and we do not.
    assert r_hat == pytest.approx(array_stats.rhat(draws), abs=0.1 / draws.shape[1])
    assert bulk == pytest.approx(array_stats.ess(draws, method="bulk"), rel=1e-3)
    assert tail == pytest.approx(array_stats.ess(draws, method="tail", prob=(0.05, 0.95)), rel=1e-3)
    return True


FAULTY = {
    "one chain apart": chains() + np.array([[0], [0], [0], [1]]),
    "one chain wider": chains() * np.array([[1], [1], [1], [3]]),  # only folded draws show it
    "all drifting alike": chains() + np.linspace(0, 2, 1000),  # only split chains show it
}
SOUND = {
    "independent": chains(),
    "slow": chains(correlation=0.95),
    "alternating": chains(correlation=-0.8),
    "no mean": chains(1) / chains(2),
    "whole numbers": np.round(chains(correlation=0.5) * 2),
}


@pytest.mark.parametrize("name", FAULTY | SOUND)
def test_kinds_of_chains(name):
    assert agrees_with_arviz((FAULTY | SOUND)[name])


@given(st.integers(0, 2**32), st.integers(50, 600), st.floats(-0.7, 0.9), st.floats(0, 0.5), st.floats(1, 2))
def test_any_autoregression(seed, half, correlation, shift, scale):
    draws = chains(seed, 2 * half, correlation)
    draws[0] = draws[0] * scale + shift
    assert agrees_with_arviz(draws)


@given(st.integers(0, 2**32), st.lists(st.floats(-0.5, 0.95), min_size=2, max_size=6))
def test_quantities_together_are_as_each_alone(seed, correlations):
    draws = np.array([chains(seed + at, 300, one) for at, one in enumerate(correlations)])
    assert np.transpose(health(draws)) == pytest.approx(np.array(list(map(ours, draws))), rel=1e-4)


def test_the_size_of_an_autoregression_is_as_in_theory():
    assert ours(chains(length=20_000, correlation=0.6))[1] == pytest.approx(80_000 * 0.4 / 1.6, rel=0.1)


@pytest.mark.parametrize("name", FAULTY)
def test_faulty_chains_fall_short(name):
    found = health(FAULTY[name][None])
    assert found.r_hat[0] > 1.05
    assert found.shortfalls[0] > 1


def test_a_constant_counts_every_draw():
    with np.errstate(all="ignore"):
        assert ours(np.full((4, 300), 2.5)) == [1, 1200, 1200]


def test_each_threshold_holds_by_itself():
    rows = [(1.009, 1001, 1001), (1.01, 5000, 5000), (1, 999, 5000), (1, 5000, 999)]
    assert (Health(*np.transpose(rows)).shortfalls > 1).tolist() == [False, True, True, True]
