"""The continuous unknowns in layers of alike ones, each worked out from the sampler's coordinates and earlier layers.

A member of a hierarchy is measured from where its prior and its data would put it, in units of the doubt that they
would leave. With little data that is the non-centred form, and with much the centred one, so neither has a funnel. The
data's part is a normal approximation, which the warm-up estimates. A poor one costs time, but any is a valid change of
variables.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from bayescli.engines.continuous.coordinates import Coordinate
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.sampling.bounds import Bound
from bayescli.engines.sampling.templates import template
from bayescli.engines.sampling.tracing import Traced
from bayescli.model.axes import Axis
from bayescli.model.cells import Cells
from bayescli.model.distributions import FamilyAt
from bayescli.model.families import FAMILIES

_WIDEST_LOG = 3.0


class Stretched(NamedTuple):
    values: Any
    log_slope: Any  # of the values against the sampler's coordinates
    centre: Any  # a coordinate is (the position on the whole line - centre) / width
    width: Any
    own_log_prior: Any = None  # a simplex has one for its coordinates, and not for its values


class Layer:
    def __init__(self, prior: Prior, bounds: Sequence[Bound], slots: list[Axis]) -> None:
        self.prior, self._bounds = prior, bounds
        self.members: list[list[Axis]] = []  # each one's own axis, and then those in the other slots of its formulas
        self.span = slice(0)  # in the sampler's coordinates
        self._is_cut_normal = prior.is_cut and prior.family == "Normal" and bool(prior.parents)
        self._is_cut_normal &= sum(map(math.isfinite, Coordinate.of(prior.axis))) == 1
        has_fixed_ends = not bounds and (self._is_cut_normal or not prior.is_cut) and not prior.ends
        self._is_standardised = bool(prior.family) and has_fixed_ends and all(one.is_continuous for one in slots)
        self.is_hierarchical = self._is_standardised and bool(prior.parents)

    @property
    def size(self) -> int:
        return len(self.members) - self.prior.is_dirichlet

    @property
    def is_open_above(self) -> bool:
        """Whether it has a lower end and no upper one, so that its line is in logs."""
        low, high = Coordinate.of(self.prior.axis)
        return low > -math.inf and high == math.inf and not any(bound.is_upper for bound in self._bounds)

    def stretched(self, z: Traced, precision: Traced, pull: Traced, cells: Cells) -> Stretched:
        """The data's log likelihood is about `pull` t - `precision` t^2 / 2."""
        if self.prior.is_dirichlet:
            return self._simplex(z, cells)
        centre, width = self._bulk(cells) if self._is_standardised else (np.zeros(1), np.ones(1))
        if self.is_hierarchical:
            kept = 1 / (1 + precision * np.square(width))
            centre, width = kept * (centre + pull * np.square(width)), width * np.sqrt(kept)
        values, log_slope = self._within_ends(centre + width * z, cells)
        return Stretched(values, log_slope + np.log(width), centre, width)

    def _bulk(self, cells: Cells) -> tuple[Any, Any]:
        """Of the prior, on the whole line."""
        assert self.prior.formula is not None
        coordinate = Coordinate.of(self.prior.axis)
        arguments = [cells.value(arg) for arg in self.prior.formula.args if arg.op != "family"]
        if self._is_cut_normal:
            sign, end = (1, coordinate.low) if math.isfinite(coordinate.low) else (-1, coordinate.high)
            inside = sign * (arguments[0] - end) / arguments[1]
            distance = (inside + np.sqrt(np.square(inside) + 2.5)) / 2  # about its mean's, from the end, in sds
            return sign * np.log(distance * arguments[1]), 1 / np.sqrt(0.7 + np.square(distance))
        if self.prior.family in ("Normal", "LogNormal"):
            return arguments[0], arguments[1]
        if self.is_hierarchical and self.prior.family in ("Gamma", "Beta"):
            first = _log_of_gamma(arguments[0])
            second = _log_of_gamma(arguments[1]) if self.prior.family == "Beta" else (np.log(arguments[1]), 0)
            return first[0] - second[0], np.sqrt(first[1] + second[1])
        centre, width = cells.family(self.prior.formula).bulk()
        if not coordinate.is_free:
            centre, width = coordinate.position(centre), width / np.exp(coordinate.log_slope(centre))
        if self.is_hierarchical:
            return centre, width
        is_usable = np.isfinite(centre) & (width > 0) & (width < np.inf)
        width = width if coordinate.is_free else np.minimum(width, _WIDEST_LOG)
        return np.where(is_usable, centre, 0.0), np.where(is_usable, width, 1.0)

    def _within_ends(self, t: Any, cells: Cells) -> tuple[Any, Any]:
        ends = [[np.array([end])] * math.isfinite(end) for end in Coordinate.of(self.prior.axis)]
        for bound in self._bounds:
            ends[bound.is_upper].append(cells.value(bound.formula))
        low, high = (
            reduce(pick, own) if own else None for pick, own in zip((np.maximum, np.minimum), ends, strict=True)
        )
        if low is None or high is None:
            return (t, 0.0) if low is high else (low + np.exp(t), t) if high is None else (high - np.exp(-t), -t)
        share = Traced.apply("logistic", t)
        return low + (high - low) * share, np.log(high - low) + np.log(share) + np.log1p(-share)

    def _simplex(self, z: Traced, cells: Cells) -> Stretched:
        """By breaking a stick. Under a Dirichlet, the share that each takes of what is left has a beta prior."""
        assert self.prior.formula is not None
        sizes = np.concatenate([cells.value(size) for size in self.prior.formula.args])
        own, later = sizes[:-1], sizes[::-1].cumsum()[::-1][1:]
        taken = Traced.apply("logistic", np.log(own / later) + z)
        log_taken, log_left = np.log(taken), np.log1p(-taken)
        logs = np.concatenate([log_taken, np.zeros(1)]) + np.concatenate([np.zeros(1), log_left.cumsum()])
        log_prior = FamilyAt(FAMILIES["Beta"], [own, later], exact=False).density(taken).data + log_taken + log_left
        # The values' own density differs from that of the coordinates by this.
        log_slope = logs[:-1] + log_left
        return Stretched(np.exp(logs), log_slope, np.log(own / later), np.ones(1), log_prior - log_slope)


def _log_of_gamma(shape: Any) -> tuple[Any, Any]:
    """About its mean and variance, which are the digamma and trigamma functions. A small shape has a long left tail."""
    return np.log(shape + 0.5) - 1 / shape, 1 / (shape + 0.5) + 1 / np.square(shape)


def layers_of(priors: Sequence[Prior], bounds: Mapping[Axis, Sequence[Bound]]) -> list[Layer]:
    layers: dict[Hashable, Layer] = {}
    homes: dict[Axis, Layer] = {}
    for prior in (prior for prior in priors if prior.axis.is_continuous):
        own = bounds.get(prior.axis, ())
        form, slots = template(prior.formula, *(bound.formula for bound in own), first=prior.axis)
        others = tuple(homes.get(axis) or (axis.domain if axis.rank[1] else axis) for axis in slots[1:])
        key = form, Coordinate.of(prior.axis), prior.is_cut, tuple(bound.is_upper for bound in own), others
        homes[prior.axis] = layer = layers[key] = layers.get(key) or Layer(prior, own, slots)
        layer.members.append(slots)
    start = 0
    for layer in layers.values():
        layer.span, start = slice(start, start + layer.size), start + layer.size
    return list(layers.values())
