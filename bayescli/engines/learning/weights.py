"""The power for each feature's likelihood that makes the left-out rows most probable.

The log loss is convex in the weights, so Newton's method within their bounds finds the best.
"""

import numpy as np

from bayescli.engines.learning.sample import LeftOut, Sample
from bayescli.model.weights import Floats

# Where the rows say little, a weight stays near this; and copies of one feature share equally.
_USUAL, _SPREAD = 1.0, 1.0
_MOST_STEPS = 50
_MOST_SWEEPS = 200
_CLOSE_ENOUGH = 2e-3
_SMALL_GAIN = 0.002  # for each weight; chance alone moves the loss by a half
_NUMBERS_AT_ONCE = 1 << 19


def fit_weights(logs: LeftOut, sample: Sample) -> tuple[Floats, float]:
    """`logs` is [feature, class, row]. Also returns the log loss of a row."""
    # Counting a sampled row as more than one would make the prior weaker than the rows warrant.
    rows = int(sample.is_counted.sum())
    times = sample.times * rows / sample.times.sum()
    observed = logs[:, sample.classes, np.arange(len(times))] @ times

    def evaluated(weights: Floats) -> tuple[float, LeftOut]:
        log_posteriors = sample.log_posteriors(np.tensordot(weights.astype(np.float32), logs, 1))
        penalty = np.square((weights - _USUAL) / _SPREAD).sum() / 2
        return penalty - times @ sample.own(log_posteriors), log_posteriors

    weights = np.full(len(logs), 1 / np.sqrt(len(logs)))
    loss, log_posteriors = evaluated(weights)
    for _ in range(_MOST_STEPS):
        expected, curvature = _moments(logs, np.exp(log_posteriors), times)
        slope = expected - observed + (weights - _USUAL) / _SPREAD**2
        step = _bounded_step(curvature + np.eye(len(logs)) / _SPREAD**2, slope, weights)
        while (trial := evaluated(weights + step))[0] > loss and np.abs(step).max() > _CLOSE_ENOUGH:
            step /= 2
        gain = loss - trial[0]
        if gain >= 0:
            weights, (loss, log_posteriors) = weights + step, trial
        if np.abs(step).max() <= _CLOSE_ENOUGH or gain < _SMALL_GAIN * len(weights):
            break
    return weights, float(-times @ sample.own(log_posteriors) / rows)


def _moments(logs: LeftOut, posteriors: LeftOut, times: Floats) -> tuple[Floats, Floats]:
    """The mean and the covariance of the features' logs under each row's posterior, added up."""
    features, classes, rows = logs.shape
    expected, covariance = np.zeros(features), np.zeros((features, features))
    step = max(256, _NUMBERS_AT_ONCE // (features * classes))
    for some in (slice(start, start + step) for start in range(0, rows, step)):
        means = np.einsum("fcr,cr->fr", logs[:, :, some], posteriors[:, some])
        centred = logs[:, :, some] - means[:, None]
        centred *= np.sqrt(posteriors[:, some] * times[some].astype(np.float32))
        flat = centred.reshape(features, -1)
        expected += means @ times[some]
        covariance += flat @ flat.T
    return expected, covariance


def _bounded_step(curvature: Floats, slope: Floats, weights: Floats) -> Floats:
    """The lowest point of the quadratic that keeps the weights from 0 to 1, by a primal active set method."""
    step, is_free = np.zeros(len(weights)), (weights > 0) & (weights < 1)
    for _ in range(_MOST_SWEEPS + 4 * len(weights)):
        pull = slope + curvature @ step
        move = np.zeros(len(weights))
        move[is_free] = -np.linalg.solve(curvature[np.ix_(is_free, is_free)], pull[is_free])
        here = weights + step
        room = np.where(move > 0, 1 - here, -here) / np.where(move == 0, np.nan, move)
        if (is_blocked := room < 1).any():
            # Up to the first bound or, if that is lower, to all that are in the way.
            shares = (max(0.0, room[is_blocked].min()), 1.0)
            moves = [(here + share * move).clip(0, 1) - here for share in shares]
            best = int(np.argmin([one @ (pull + curvature @ one / 2) for one in moves]))
            step += moves[best]
            is_free &= ~(room <= shares[best] + 1e-12)
            continue
        step += move
        pull = slope + curvature @ step
        wants_in = ~is_free & np.where(weights + step > 0.5, pull > 1e-9, pull < -1e-9)
        if not wants_in.any():
            break
        is_free |= wants_in
    return np.asarray((weights + step).clip(0, 1) - weights)
