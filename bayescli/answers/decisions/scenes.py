"""A posterior as weighted points, so that every option and every outcome can be weighed at once, on any engine."""

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from bayescli.answers.statistics import Moments
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array, Axes, Axis, TooLargeError, cell_count
from bayescli.model.cells import Cells
from bayescli.model.formula import call, position_of
from bayescli.model.rough import Rough
from bayescli.model.weights import Floats, Logs, Weights

if TYPE_CHECKING:
    from bayescli.answers.cloud import Cloud

Kind = Literal["grid", "nodes", "draws", "chains"]
_MOST_CELLS = 4_000_000
_FEW_CELLS, _NEGLIGIBLE = 10_000, 1e-14
_MOST_NODES, _DRAWS = 12_000, 20_000
_NORMAL_SCORES = np.linspace(-7, 7, 2001)


class Scenes(NamedTuple):
    kind: Kind
    spots: dict[Axis, Array]  # each is [point]
    weights: Weights  # [1, point]

    @property
    def size(self) -> int:
        return self.weights.shape[1]

    @property
    def is_exact(self) -> bool:
        return not isinstance(self.weights, Logs)

    @property
    def cells(self) -> Cells:
        return Cells({axis: own[None] for axis, own in self.spots.items()}, self.is_exact, shape=(1, self.size))

    def mean(self, values: Array) -> Any:
        """Of [point]; from draws, with its error."""
        values = np.broadcast_to(values, self.size)
        if self.kind == "chains":
            from bayescli.answers.sampled.weighted import Weighted

            return Weighted([values[None]], self.weights.plain()).mean()
        mean = Moments(self.weights).mean(values).tolist()[0]
        return Rough(mean, values.std() / math.sqrt(self.size)) if self.kind == "draws" else mean


def scenes_of(engine: Enumeration, posterior: Posterior, axes: Axes, exact: bool) -> Scenes:
    """Of a single row."""
    posterior = posterior.including(axes)
    if posterior.is_sampled:
        from bayescli.engines.continuous.engine import solutions_of

        chains = solutions_of(posterior)[0].chains
        return Scenes("chains", chains.spots(axes), Logs.ones(1, chains.size).normalised())
    if not any(axis.is_continuous for axis in axes):
        try:
            return _grid(posterior, axes, exact) if cell_count(axes) <= _MOST_CELLS else drawn(posterior, axes)
        except TooLargeError:
            return drawn(posterior, axes)
    if len(axes) == 1 and posterior.is_closed:
        return dense(posterior, axes)
    cloud = cloud_of(engine, posterior, call("+", *map(position_of, axes)))
    return drawn(posterior, axes) if cloud.is_simulated else nodes_of(cloud)


def cloud_of(engine: Enumeration, posterior: Posterior, formula: Any) -> "Cloud":
    from bayescli.answers.cloud import Cloud, Detail

    return Cloud(engine, posterior, formula, Detail(1e-10, _MOST_NODES))


def nodes_of(cloud: "Cloud") -> Scenes:
    spots = {axis: own[0] for axis, own in cloud.cells({}).positions.items()}
    return Scenes("nodes", spots, Logs(cloud.log_weights[None]))


def drawn(posterior: Posterior, axes: Axes) -> Scenes:
    from bayescli.answers.sample import posterior_spots

    spots = posterior_spots(posterior.including(axes), axes, _DRAWS, np.random.default_rng(0))
    return Scenes("draws", {axis: spots[axis] for axis in axes}, Logs.ones(1, _DRAWS).normalised())


def _grid(posterior: Posterior, axes: Axes, exact: bool) -> Scenes:
    weights = posterior.joint(axes)
    weights, is_kept = weights if exact else Logs(weights.logs()), weights.is_positive()[0]
    if not exact and is_kept.sum() > _FEW_CELLS:
        is_kept = weights.data[0] > math.log(_NEGLIGIBLE / is_kept.sum())
    kept = np.flatnonzero(is_kept)
    positions = np.unravel_index(kept, [axis.size for axis in axes]) if axes else ()
    return Scenes("grid", dict(zip(axes, positions, strict=True)), weights[:, kept])


def dense(posterior: Posterior, axes: Axes) -> Scenes:
    """Points far closer than an integral's, for sharp edges. For one unknown: the trapezoid rule on normal scores."""
    if len(axes) > 1:
        return drawn(posterior, axes)
    from scipy.special import ndtr

    from bayescli.engines.continuous.engine import solutions_of
    from bayescli.engines.continuous.inverses import quantiles
    from bayescli.engines.continuous.marginals import distribution_of

    (axis,), solution = axes, solutions_of(posterior)[0]
    marginal = distribution_of(solution.marginals(solution.block_of[axis])[axis])
    values: Floats = quantiles(marginal, ndtr(_NORMAL_SCORES), within=1e-9)
    return Scenes("nodes", {axis: values}, Logs(-np.square(_NORMAL_SCORES)[None] / 2).normalised())
