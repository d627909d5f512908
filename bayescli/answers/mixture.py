"""The posterior predictive of one numeric variable: its law, averaged over the cells."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from bayescli.answers.curve import Curve
from bayescli.answers.points import UndefinedError
from bayescli.answers.roots import solve
from bayescli.answers.statistics import Moments
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.laws import is_discrete
from bayescli.engines.network import Network
from bayescli.model import limits
from bayescli.model.axes import Array, TooLargeError, in_order
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution
from bayescli.model.formula import Formula
from bayescli.model.landmarks import landmarks
from bayescli.model.rationals import floats
from bayescli.model.threads import BLOCK, sum_over_rows

_SCANNED_A_STRETCH = 32


class Mixture(Curve):
    """For a single row. Cells under which nothing could be observed drop out."""

    def __init__(self, engine: Enumeration, network: Network, law: Formula, negligible: float = 1e-14) -> None:
        """Tails and densities leave out the lightest cells, up to a total weight that is `negligible`."""
        self._negligible = negligible
        self._engine = engine
        self._law = law
        self._axes = in_order(law.axes)
        self.is_discrete = is_discrete(law)
        if len(marks := landmarks(law)):
            self.landmarks = np.interp(np.arange(0, len(marks), 1 / _SCANNED_A_STRETCH), np.arange(len(marks)), marks)
        self._cells = cells = Cells.grid(self._axes, network.exact)
        self._whole = engine.likelihoods.laws.at(law, cells, predicts=True)
        self._weights = network.joint(self._axes)
        is_possible = engine.checked(law, cells, self._whole.possibility()).is_positive()
        if not is_possible.all():
            engine.note_unobservable(law, network, cells, ~is_possible)
            self._weights = self._weights.only(is_possible)
            if not self._weights.is_positive().any():
                raise UndefinedError(
                    "nothing could be observed under any hypothesis", None, "check the family's arguments"
                )
            self._weights = self._weights.flat().normalised().reshape(*self._weights.shape)
        self._thinned: dict[float, list[tuple[Array, Distribution]]] = {}

    def moments(self) -> tuple[Array, Array]:
        """The mean and the variance, each [1]."""
        means, variances = map(self._cells.flat, self._whole.moments())
        moments = Moments(self._weights.flat())
        mean = moments.mean(means)
        within = moments.mean(variances)
        return mean, np.where(within == np.inf, within, within + moments.covariance(means, means, (mean, mean)))

    def bounds(self) -> tuple[float, float]:
        is_alive = self._weights.is_positive().ravel()
        low, high = (self._cells.flat(floats(bound))[is_alive] for bound in self._whole.bounds())
        return float(low.min()), float(high.max())

    def support(self) -> Array | None:
        return self._whole.support()

    def weighty_cells(self) -> int:
        return int(self._is_weighty(self._negligible).sum())

    def _is_weighty(self, negligible: float) -> Array:
        logs = self._weights.logs().ravel()
        return logs > math.log(negligible) - math.log(logs.size)

    def _thin(self, negligible: float) -> list[tuple[Array, Distribution]]:
        """The cells that hold all but so much of the weight, in blocks: their chances, and the law at them."""
        if negligible not in self._thinned:
            logs, kept = self._weights.logs().ravel(), np.flatnonzero(self._is_weighty(negligible))
            total = np.exp(logs[kept]).sum()
            self._thinned = {negligible: []}
            for block in np.split(kept, range(BLOCK, len(kept), BLOCK)):
                cells = Cells(dict(zip(self._axes, np.unravel_index(block, self._cells.shape)[1:], strict=True)))
                law = self._engine.likelihoods.laws.at(self._law, cells, predicts=True)
                self._thinned[negligible].append((np.exp(logs[block]) / total, law))
        return self._thinned[negligible]

    @cached_property
    def bulk(self) -> tuple[float, float]:
        blocks = self._thin(self._negligible)
        chances, law = max(blocks, key=lambda block: block[0].max())
        centre = float(np.broadcast_to(law.bulk()[0], chances.shape)[chances.argmax()])
        spreads = ((chances, *law.bulk()) for chances, law in blocks)
        width = math.fsum(
            (chances * np.minimum(widths + np.abs(centres - centre), 1e100)).sum()
            for chances, centres, widths in spreads
        )
        return (centre if math.isfinite(centre) else 0.0), (width if 0 < width < 1e50 else 1.0)

    def tail(self, x: float, upper: bool, beyond: float = 1.0) -> float:
        """`beyond` is about how small the tail will be."""
        blocks = self._thin(max(1e-300, self._negligible * min(1, 1000 * beyond)))
        ends = (np.array([x]), np.array([np.inf])) if upper else (np.array([-np.inf]), np.array([x]))

        def part(which: slice) -> Array:
            ((chances, law),) = blocks[which]
            return np.asarray((chances * law.between(*ends, "(]").plain()).sum())

        return float(sum_over_rows(part, len(blocks), 1))

    def quantile(self, level: Fraction) -> float:
        if level in (0, 1):
            return self.bounds()[int(level)]
        beyond = float(min(level, 1 - level))
        return solve(lambda x, upper: self.tail(x, upper, beyond), level, *self.bulk, self.is_discrete)

    def densities(self, points: Array) -> Array:
        densities = np.zeros(len(points))
        for chances, law in self._thin(self._negligible):
            for start in range(0, len(points), step := max(1, BLOCK // len(chances))):
                densities[start : start + step] += (
                    law.density(points[start : start + step, None]).plain() * chances
                ).sum(1)
        return densities

    def chances(self, points: Array) -> Array:
        """Of a discrete variable, at many points."""
        if len(points) * self.weighty_cells() > limits.QUERY_POINTS:
            cause = f"{len(points):,} values under each of {self.weighty_cells():,} cells go past the limit of a query"
            raise TooLargeError(
                cause, None, "ask for its mean or an interval, or work from the draws of `bayes sample`"
            )
        return self.densities(points)
