"""WAIC and leave-one-out from draws, the second by Pareto-smoothed importance sampling."""

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from bayescli.answers.sampled.tails import HIGHEST_SHAPE, arviz
from bayescli.answers.sampled.weighted import resampled
from bayescli.engines.continuous.coordinates import cells_at
from bayescli.engines.enumeration import Enumeration
from bayescli.model.axes import Array
from bayescli.model.errors import counted
from bayescli.model.problem import Fact
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Counts, Floats, Logs

if TYPE_CHECKING:
    from bayescli.engines.sampling.chains import Chains

_SWAYING_VARIANCE = 0.4


class SampledScorer:
    def __init__(self, engine: Enumeration, chains: "Chains", leaves_out: bool) -> None:
        self._engine, self._chains, self._leaves_out = engine, chains, leaves_out
        self._influence = np.zeros(chains.size)
        self._doubtful = self._rows = 0
        self._worst = 0.0

    def pointwise(self, fact: Fact, numbers: Array | None, counts: Counts) -> Floats:
        parts = []
        for rows, logs in self._log_likelihoods(fact, numbers, len(counts)):
            values, influence, doubts = (self._left_out if self._leaves_out else self._waic)(logs)
            self._influence += counts[rows] @ influence
            self._doubtful += int(counts[rows] @ (doubts > (HIGHEST_SHAPE if self._leaves_out else _SWAYING_VARIANCE)))
            self._worst = max(self._worst, doubts.max())
            parts.append(values)
        self._rows += int(counts.sum())
        return np.concatenate(parts)

    def error(self) -> float:
        """Of the sum, from the draws. This also says if some observations make it unreliable."""
        share = f"{self._doubtful:,} of {counted(self._rows, 'observation')}"
        if self._doubtful and self._leaves_out:
            warning = f"loo may be too high: Pareto k is above {HIGHEST_SHAPE} for {share}, and up to {self._worst:.2f}"
            self._engine.warnings[f"{warning}; each sways the posterior too much to be left out by reweighting"] = None
        elif self._doubtful:
            warning = f"waic may be too high: the log likelihood's variance is above {_SWAYING_VARIANCE} for {share}"
            self._engine.warnings[f"{warning}; loo is safer"] = None
        return resampled(lambda times: [self._influence @ times / times.sum()], self._chains.size)[0].error

    def _log_likelihoods(self, fact: Fact, numbers: Array | None, count: int) -> Iterator[tuple[slice, Floats]]:
        """[row, draw]"""
        likelihoods, size = self._engine.likelihoods, self._chains.size
        law = likelihoods.formula(fact)
        assert law is not None
        cells, step = cells_at(self._chains.spots(law.axes)), max(1, 2 * BLOCK // size)
        for rows in (slice(start, min(start + step, count)) for start in range(0, count, step)):
            logs = likelihoods.at(fact, law, cells, None if numbers is None else numbers[rows]).data
            yield rows, np.broadcast_to(logs, (rows.stop - rows.start, size))

    def _waic(self, logs: Floats) -> tuple[Floats, Floats, Floats]:
        log_mean, squares = Logs(logs).sum().data - np.log(logs.shape[1]), np.square(logs - logs.mean(1, keepdims=True))
        return log_mean[:, 0] - squares.mean(1), np.exp(logs - log_mean) - squares, squares.mean(1)

    def _left_out(self, logs: Floats) -> tuple[Floats, Floats, Floats]:
        log_weights, shapes = np.full(logs.shape, -np.log(logs.shape[1])), np.zeros(len(logs))
        # Weights that hardly vary have no tail to smooth, and with many rows those are nearly all.
        is_mild = np.ptp(logs, axis=1) < 1
        log_weights[is_mild] = Logs(-logs[is_mild]).normalised().data
        for row in np.flatnonzero(~is_mild).tolist():
            try:
                with warnings.catch_warnings(action="ignore"):
                    log_weights[row], shapes[row] = arviz().psislw(logs[row].copy())
            except ValueError:  # the largest weights are all equal
                log_weights[row] = Logs(-logs[row]).normalised().data
        values = Logs(logs + log_weights).sum().data
        influence = logs.shape[1] * np.exp(log_weights) * np.expm1(logs - values)
        return values[:, 0], influence, np.nan_to_num(shapes, nan=0.0, posinf=np.inf)
