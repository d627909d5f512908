"""R-hat and effective sample sizes, as Vehtari, Gelman, Simpson, Carpenter and Bürkner define them, and as ArviZ gives
them. Here a thousand quantities go together, and nothing has to be imported."""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.weights import Floats

HIGHEST_R_HAT = 1.01
LOWEST_ESS = 1000
_FIRST_LAGS = 12
_NUMBERS_AT_ONCE = 1 << 17


class Health(NamedTuple):
    """Each is [quantity]. One that never varies has R-hat 1, and all of its draws count."""

    r_hat: Floats
    bulk: Floats
    tail: Floats

    @property
    def shortfalls(self) -> Floats:
        """By about what factor each needs more draws: below 1 it has enough."""
        sizes = LOWEST_ESS / np.minimum(self.bulk, self.tail)
        return np.maximum(sizes, np.where(self.r_hat < HIGHEST_R_HAT, 0, np.minimum((self.r_hat - 1) * 101, 3)))


def pieces(draws: Floats) -> list[Floats]:
    step = max(1, _NUMBERS_AT_ONCE // draws[0].size)
    return [draws[start : start + step] for start in range(0, len(draws), step)]


def health(draws: Floats) -> Health:
    """[quantity, chain, draw]; the draws are even in number."""
    halves = draws.reshape(len(draws), 2 * draws.shape[1], -1)
    flat = draws.reshape(len(draws), -1)
    scores, ranked = _normal_scores(flat)
    size = flat.shape[1]
    median, low, high = (_quantile(ranked, level)[:, None] for level in (0.5, 0.05, 0.95))
    folded = _normal_scores(np.abs(flat - median))[0]
    r_hats = np.fmax(*(r_hat(one.reshape(halves.shape)) for one in (scores, folded)))
    tails = np.minimum(*(ess((flat <= end).astype(np.float32).reshape(halves.shape)) for end in (low, high)))
    is_fixed = ranked[:, 0] == ranked[:, -1]
    bulk = np.where(is_fixed, size, ess(scores.reshape(halves.shape)))
    return Health(np.where(is_fixed, 1, r_hats), bulk, tails)


def r_hat(chains: Floats) -> Floats:
    within, between = chains.var(2, ddof=1).mean(1), chains.mean(2).var(1, ddof=1)
    return np.asarray(np.sqrt(between / within + 1 - 1 / chains.shape[2]), float)


def ess(chains: Array, lags: int = _FIRST_LAGS) -> Floats:
    """By Geyer's initial monotone sequence. Most need only a few lags, so more are worked out only for the rest."""
    _, count, length = chains.shape
    means, lags = chains.mean(2, keepdims=True), min(lags, length - 1) // 2 * 2
    centred = chains - means
    if lags <= _FIRST_LAGS:
        products = np.stack(
            [np.einsum("qcn,qcn->q", centred[..., lag:], centred[..., : length - lag]) for lag in range(lags)], 1
        )
    else:
        power = np.square(np.abs(np.fft.rfft(centred, 2 * length))).sum(1)
        products = np.fft.irfft(power)[:, :lags]
    covariances = products.astype(float) / (count * length)
    within = covariances[:, :1] * length / (length - 1)
    correlations = 1 - (within - covariances) / (covariances[:, :1] + means.var(1, ddof=1))
    correlations[:, 0] = 1
    pairs = correlations[:, ::2] + correlations[:, 1::2]
    is_open = (pairs > 0).all(1)
    last = np.where(is_open, pairs.shape[1] - 1, (pairs > 0).argmin(1))
    falling = np.minimum.accumulate(pairs, 1) * (np.arange(pairs.shape[1]) < last[:, None])
    time = 2 * falling.sum(1) - 1 + np.maximum(0, correlations[np.arange(len(last)), 2 * last])
    sizes = np.where(time == time, count * length / np.maximum(time, 1 / np.log10(count * length)), count * length)
    if is_open.any() and lags <= _FIRST_LAGS < length - 3:
        sizes[is_open] = ess(chains[is_open], length)
    return np.asarray(sizes)


def _quantile(ranked: Floats, level: float) -> Floats:
    at, share = divmod(level * (ranked.shape[1] - 1), 1)
    return np.asarray(ranked[:, int(at)] + share * (ranked[:, int(at) + 1] - ranked[:, int(at)]))


def _normal_scores(flat: Floats) -> tuple[Floats, Floats]:
    """Of each row's ranks; and the rows in order."""
    order, table = flat.argsort(1), _scores_by_half_rank(flat.shape[1])
    ranked, scores = np.take_along_axis(flat, order, 1), np.empty(flat.shape, np.float32)
    np.put_along_axis(scores, order, table[::2], 1)
    # A step that stays put makes a tie too, but a few of those change nothing.
    for row in np.flatnonzero((ranked[:, 1:] == ranked[:, :-1]).mean(1) > 0.1).tolist():
        scores[row] = table[ranked[row].searchsorted(flat[row]) + ranked[row].searchsorted(flat[row], "right") - 1]
    return scores, ranked  # type: ignore[return-value]


@lru_cache(maxsize=2)
def _scores_by_half_rank(size: int) -> Floats:
    levels = (np.arange(2 * size - 1) / 2 + 1 - 3 / 8) / (size + 1 / 4)
    return np.fromiter(map(NormalDist().inv_cdf, levels.tolist()), np.float32)
