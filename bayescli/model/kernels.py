"""`KDE`: the family of a sample's kernel density estimate, with a normal kernel on each value."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model.axes import Array, Symbolic, as_array
from bayescli.model.compression import compressed
from bayescli.model.family import Family, Term
from bayescli.model.samples import Sample
from bayescli.model.special import LOG_ROOT_TAU, log_normal_cdf
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Logs

if TYPE_CHECKING:
    from numpy.random import Generator

_REACH = 11  # bandwidths, past which a kernel is under 1e-26 of the nearest
_STEPS_WITHOUT_A_BANDWIDTH = 256


class _Kernels:
    def __init__(self, centres: Array, weights: Array) -> None:
        self._centres, self._weights = centres, weights
        self._log_weights = np.log(weights)
        self._log_before = np.append(-np.inf, np.log(weights.cumsum()))

    def mirrored(self) -> "_Kernels":
        return _Kernels(-self._centres[::-1], self._weights[::-1])

    def log_density(self, x: Array, bandwidth: Array) -> Array:
        logs = self._log_sum(lambda z: -np.square(z) / 2, x, bandwidth)[0]
        return as_array(logs - np.log(bandwidth) - LOG_ROOT_TAU)

    def log_below(self, x: Array, bandwidth: Array) -> Array:
        logs, firsts = self._log_sum(log_normal_cdf, x, bandwidth)
        return as_array(np.minimum(np.logaddexp(logs, self._log_before[firsts]) if firsts.any() else logs, 0.0))

    def _log_sum(self, kernel: Callable[[Array], Array], x: Array, bandwidth: Array) -> tuple[Array, Array]:
        """Over a run of kernels that holds all that matter at each x; and where each run starts."""

        def over(which: Array, x: Array, bandwidth: Array) -> Array:
            return as_array(
                Logs(self._log_weights[which] + kernel((x - self._centres[which]) / bandwidth)).sum(0).data[0]
            )

        shape, count = np.broadcast_shapes(x.shape, bandwidth.shape), len(self._centres)
        if isinstance(x, Symbolic) or isinstance(bandwidth, Symbolic):  # the sampler's x may be anywhere
            return over(np.arange(count).reshape(-1, *[1] * len(shape)), x, bandwidth), np.zeros(1, int)
        if bandwidth.size == 1:  # a difference of two grids, or an integral for each cell, repeats its points
            x, back = np.unique(x.ravel(), return_inverse=True)
            bandwidth = np.full(len(x), bandwidth.flat[0])
        else:
            x, bandwidth = (np.broadcast_to(one, shape).ravel() for one in (x, bandwidth))
            back = np.arange(len(x))
        firsts, lengths = self._runs(x, bandwidth)
        logs, waiting = np.empty(len(x)), np.argsort(-lengths)
        while len(waiting):
            length = lengths[waiting[0]]
            some, waiting = np.split(waiting, [max(1, BLOCK // length)])
            firsts[some] = np.minimum(firsts[some], count - length)
            logs[some] = over(firsts[some] + np.arange(length)[:, None], x[some], bandwidth[some])
        return logs[back].reshape(shape), firsts[back].reshape(shape)

    def _runs(self, x: Array, bandwidth: Array) -> tuple[Array, Array]:
        centres = self._centres
        after = centres.searchsorted(x)
        left, right = np.maximum(after - 1, 0), np.minimum(after, len(centres) - 1)
        reach = np.hypot(np.minimum(np.abs(x - centres[left]), np.abs(x - centres[right])), _REACH * bandwidth)
        firsts = np.minimum(centres.searchsorted(x - reach), left)
        return firsts, np.maximum(centres.searchsorted(x + reach), right + 1) - firsts


class _Height(Term):
    def __init__(self, logs: Array) -> None:
        self._logs = logs

    def log(self) -> Array:
        return self._logs


class _Estimate:
    def __init__(self, sample: Sample, bandwidth: float | None) -> None:
        self._sample, self._bandwidth = sample, bandwidth

    @cached_property
    def _kernels(self) -> _Kernels:
        values, weights = self._sample.values, self._sample.counts / self._sample.size
        return _Kernels(*compressed(values, weights, self._bandwidth)) if self._bandwidth else _Kernels(values, weights)

    @cached_property
    def _mirrored(self) -> _Kernels:
        return self._kernels.mirrored()

    @cached_property
    def _marks(self) -> Array:
        span = float(np.ptp(self._sample.values)) or 1.0
        return self._sample.landmarks(self._bandwidth or span / _STEPS_WITHOUT_A_BANDWIDTH)

    def landmarks(self) -> Array:
        return self._marks

    def terms(self, x: Array, bandwidth: Array) -> list[Term]:
        return [_Height(self._kernels.log_density(x, bandwidth))]

    def tail(self, upper: bool, x: Array, bandwidth: Array) -> Logs:
        return Logs(self._mirrored.log_below(-x, bandwidth) if upper else self._kernels.log_below(x, bandwidth))

    def draw(self, random: "Generator", bandwidth: Array) -> Array:
        sample = self._sample
        return random.normal(random.choice(sample.values, bandwidth.shape, p=sample.counts / sample.size), bandwidth)


@lru_cache(maxsize=8)  # so that a sweep finds the same family at each point, and compresses its sample once
def kde_family(sample: Sample, bandwidth: float | None) -> Family:
    """`bandwidth` is its argument, if that is a constant."""
    estimate = _Estimate(sample, bandwidth)
    return Family(
        "KDE",
        {"bandwidth": "positive"},
        terms=estimate.terms,
        tail=estimate.tail,
        moments=lambda bandwidth: (sample.mean, sample.variance + bandwidth**2),
        bounds=lambda bandwidth: (-np.inf, np.inf),
        draw=estimate.draw,
        has_statistics=False,
        meets_x="bandwidth",
        landmarks=estimate.landmarks,
        digest=sample.digest,
    )
