import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from bayescli.model.compression import compressed
from bayescli.model.distributions import FamilyAt
from bayescli.model.kernels import kde_family
from bayescli.model.samples import Sample


def estimate(values, bandwidth=None):
    sample = Sample(np.array(values, float), np.ones(len(values)))
    bandwidth = bandwidth or sample.bandwidth
    return FamilyAt(kde_family(sample, bandwidth), [np.array([bandwidth])], exact=False)


def assert_matches_every_kernel(values, bandwidth, x):
    law, z = estimate(values, bandwidth), (x[:, None] - values) / bandwidth
    for found, each in [
        (law.density(x), -z * z / 2 - np.log(bandwidth * np.sqrt(2 * np.pi))),
        (law.tail(x, upper=False), special.log_ndtr(z)),
        (law.tail(x, upper=True), special.log_ndtr(-z)),
    ]:
        np.testing.assert_allclose(found.data, special.logsumexp(each, 1) - np.log(len(values)), 1e-12, 1e-10)


@given(st.lists(st.integers(-10_000, 10_000), min_size=2, max_size=60).filter(lambda values: len(set(values)) > 1))
@settings(max_examples=30)
def test_the_default_is_scipys_estimate(values):
    oracle, law = stats.gaussian_kde(values), estimate(values)
    x = np.linspace(min(values) - 500, max(values) + 500, 9)
    np.testing.assert_allclose(law.density(x).data, oracle.logpdf(x), 1e-10, 1e-10)
    below = [oracle.integrate_box_1d(-np.inf, one) for one in x]
    np.testing.assert_allclose(law.tail(x, upper=False).plain(), below, 1e-9, 1e-14)
    moments = [np.mean(values), np.var(values) + oracle.covariance[0, 0]]
    np.testing.assert_allclose(np.ravel(law.moments()), moments, 1e-12, 1e-9)


SHAPES = {
    "a bell": lambda random, size: random.normal(size=size),
    "sharp edges": lambda random, size: random.uniform(-3, 3, size),
    "heavy tails": lambda random, size: random.standard_cauchy(size),
    "two blocks and a stray": lambda random, size: np.append(random.random(size) + 3 * (random.random(size) < 0.5), 2),
    "near ties": lambda random, size: random.integers(-40, 40, size) / 20 + 1e-13 * random.normal(size=size),
}


@pytest.mark.parametrize("bandwidth", [0.003, 0.1, 5])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_large_sample_keeps_its_digits_in_gaps_and_far_tails(shape, bandwidth):
    values = SHAPES[shape](np.random.default_rng(1), 20_000)
    far = bandwidth * np.geomspace(0.5, 3000, 8)
    assert_matches_every_kernel(
        values, bandwidth, np.concatenate([np.linspace(-4, 5, 37), values.max() + far, values.min() - far])
    )


def test_a_million_values_become_a_few_thousand_kernels():
    values = np.unique(np.random.default_rng(2).normal(size=1_000_000))
    points, weights = compressed(values, np.full(len(values), 1 / len(values)), 0.063)
    assert len(points) < 3000
    assert [weights @ points**power for power in range(4)] == pytest.approx([np.mean(values**k) for k in range(4)])
