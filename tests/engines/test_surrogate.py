import numpy as np
import pytest

from bayescli.engines.continuous.surrogate import surrogate

CENTRE, FRAME = np.array([3.0, -1.0]), np.array([[0.02, 0.0], [0.01, 0.005]])


def scores(points):
    return np.linalg.solve(FRAME, (points - CENTRE).T)


def skewed(points):
    first, second = scores(points)
    return 1e4 * (first / 100 - np.exp(first / 100)) - second**2 / 2


def test_it_matches_a_smooth_density_and_knows_its_reach():
    points = CENTRE + np.random.default_rng(1).normal(size=(500, 2)) @ FRAME.T
    found = surrogate(skewed, CENTRE, FRAME)
    assert found.logs(points) == pytest.approx(skewed(points), rel=0, abs=1e-7)
    assert np.isnan(found.logs(CENTRE[None] + 1))


@pytest.mark.parametrize(
    "flaw", [lambda z: np.where(z > 2, -np.inf, 0), lambda z: 1e-4 * (z > 1), lambda z: 1e-3 * np.abs(z - 0.5)]
)
def test_there_is_none_for_a_wall_a_step_or_a_kink(flaw):
    assert surrogate(lambda points: skewed(points) + flaw(scores(points)[0]), CENTRE, FRAME) is None
