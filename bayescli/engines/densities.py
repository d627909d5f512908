"""A distribution given by a formula, with or without its support."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce
from itertools import pairwise
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from bayescli.engines.blends import as_blend
from bayescli.model.axes import Array
from bayescli.model.cells import Cells
from bayescli.model.distributions import ROUNDING, Distribution, IrrationalError
from bayescli.model.errors import InputError, UntrustedError, quoted
from bayescli.model.finite import Finite
from bayescli.model.formula import Formula
from bayescli.model.landmarks import landmark_cuts
from bayescli.model.quadrature import LEVELS, edges, node_count, nodes
from bayescli.model.rationals import floats
from bayescli.model.solving import cuts
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Logs, Weights

if TYPE_CHECKING:
    from numpy.random import Generator

_SETTLED = 1e-9
_LEVEL_FOR_SLIVERS = 4
_NORMALISED_WITHIN = 1e-6


def _formula_at(node: Formula, cells: Cells, x: Array) -> Weights:
    weights = cells.with_fields({node.value[0]: x}).weight(node.args[0])
    return weights.broadcast(np.broadcast_shapes(weights.shape, x.shape))


def _is_normalised(total: Weights) -> Array:
    """A total of 0 is a cell under which nothing can be observed."""
    return np.asarray((np.abs(total.logs()) <= _NORMALISED_WITHIN) | (total.logs() == -np.inf))


def _mass_fault(total: Weights, verb: str) -> str:
    if _is_normalised(total).all():
        return ""
    mass = f"{np.exp(total.logs()).flat[0]:.8g}".replace("nan", "no number")
    return f"the formula {verb} to {mass} over its support, and not to 1"


class FormulaOnValues(Finite):
    def __init__(self, node: Formula, cells: Cells) -> None:
        super().__init__(cells, node.value[1].numbers(cells.exact))
        self._node = node

    def chance(self, at: int) -> Weights:
        return _formula_at(self._node, self._cells, self.points[at : at + 1])

    def blocks(self) -> Iterator[tuple[Array, Weights]]:
        for points, chances in self._unchecked_blocks():
            yield points, chances.valid(_is_normalised(self._total))

    def _unchecked_blocks(self) -> Iterator[tuple[Array, Weights]]:
        step = max(1, BLOCK // math.prod(self._cells.shape))
        for start in range(0, len(self.points), step):
            points = self._lifted(self.points[start : start + step])
            yield points, _formula_at(self._node, self._cells, points)

    @cached_property
    def _total(self) -> Weights:
        return reduce(add, (chances.sum(0)[0] for _, chances in self._unchecked_blocks()))

    def density(self, x: Array) -> Weights:
        points, values = np.sort(floats(self.points)), floats(x)
        nearest = points[np.minimum(points.searchsorted(values - ROUNDING * np.abs(values)), len(points) - 1)]
        return _formula_at(self._node, self._cells, x).only(np.abs(nearest - values) <= ROUNDING * np.abs(values))

    def fault(self) -> str:
        return _mass_fault(self._total, "adds up") if self._total.is_finite().all() else ""


class FormulaOnRange(Distribution):
    """Without a range it is only a likelihood: it cannot be integrated, so it cannot predict."""

    is_discrete = False

    def __init__(self, node: Formula, cells: Cells) -> None:
        self._node = node
        self._cells = cells
        self.numbers = cells.numbers

    def density(self, x: Array) -> Weights:
        weights = _formula_at(self._node, self._cells, x)
        if len(self._node.args) == 1:
            return weights
        low, high = self.bounds()
        return weights.only((x >= low) & (x <= high))

    def bounds(self) -> tuple[Array, Array]:
        if len(self._node.args) == 1:
            name = quoted(self._node.value[0].name)
            cause = f"predicting, sampling and censoring need to know which values {name} can take"
            remedy = "write {formula: ..., range: [0, inf]} or, for whole numbers, {formula: ..., values: 0..100}"
            raise InputError(cause, self._node.place, remedy)
        return self._cells.value(self._node.args[1]), self._cells.value(self._node.args[2])

    def cuts(self) -> list[Array]:
        known, formula, own = self._cells.fields.keys(), self._node.args[0], self._node.value[0]
        found = cuts(formula, own)[0] + landmark_cuts(formula, own)
        return [point for _, one in self._blend for point in (one.bulk()[0], *one.bounds())] + [
            self._cells.value(cut) for cut in found if cut.fields <= known
        ]

    @cached_property
    def _blend(self) -> list[tuple[Weights, Distribution]]:
        """Empty unless the formula is a mixture of families."""
        parts = as_blend(self._node.args[0], self._node.value[0]) or []
        blend = [(self._cells.weight(weight), self._cells.family(family)) for weight, family in parts]
        return blend if all(weight.is_finite().all() for weight, _ in blend) else []

    @cached_property
    def _is_whole_blend(self) -> bool:
        """A mixture that the range cuts nothing from."""
        low, high = self.bounds()
        ends = [family.bounds() for _, family in self._blend]
        return bool(ends) and all((low <= first).all() and (last <= high).all() for first, last in ends)

    def _mass(self, low: Array, high: Array) -> Weights:
        if not self._blend:
            return Logs(self._settled(low, high))
        return reduce(add, (weight * family.between(low, high, "()") for weight, family in self._blend))

    def _blended(self, values: Iterable[Array]) -> Array:
        shares = ((weight / self._total).plain() for weight, _ in self._blend)
        return reduce(
            add, (np.where(share > 0, share * value, 0.0) for share, value in zip(shares, values, strict=True))
        )

    def bulk(self) -> tuple[Array, Array]:
        return self._bulk

    @cached_property
    def _bulk(self) -> tuple[Array, Array]:
        """Where a fine first pass finds the most mass, and how far the rest lies from there."""
        low, high = self.bounds()
        if self._cells.exact:
            raise IrrationalError("the integral of a formula")
        if self._is_whole_blend:
            centre = self._blended(family.bulk()[0] for _, family in self._blend)
            return centre, self._blended(
                np.abs(middle - centre) + width for middle, width in (one.bulk() for _, one in self._blend)
            )
        best, centre = np.full(1, -np.inf), np.where(np.isfinite(low), low, np.minimum(high, 0))
        for x, logs in self._pieces(low, high, np.where(np.isfinite(low), high, centre), np.ones(1), LEVELS[-2]):
            logs = np.where(logs < np.inf, logs, -np.inf)
            at = logs.argmax(0, keepdims=True)
            top, place = (np.take_along_axis(np.broadcast_to(array, logs.shape), at, 0)[0] for array in (logs, x))
            best, centre = np.maximum(best, top), np.where(top > best, place, centre)
        mass, spread = self._sums(low, high, centre, np.ones(1), LEVELS[3], lambda x: np.abs(x - centre) ** 0.25)
        width = (spread / np.exp(mass)) ** 4
        return centre, np.where((width > 0) & (width < np.inf), width, 1.0)

    def _pieces(
        self, low: Array, high: Array, centre: Array, width: Array, level: int
    ) -> Iterator[tuple[Array, Array]]:
        shape = np.broadcast_shapes(self._cells.shape, low.shape, high.shape)
        padding = np.zeros([1] * len(shape))
        ends = edges(low + padding, high + padding, [centre, *self.cuts()])
        step = max(1, 4 * BLOCK // math.prod(shape))
        for first, last in pairwise(ends):
            for start in range(0, node_count(level), step) if (first < last).any() else ():
                x, log_weights = nodes(first, last, width, level, slice(start, start + step))
                yield (
                    x,
                    np.where(
                        log_weights > -np.inf, log_weights + _formula_at(self._node, self._cells, x).data, -np.inf
                    ),
                )

    def _sums(
        self,
        low: Array,
        high: Array,
        centre: Array,
        width: Array,
        level: int,
        function: Callable[[Array], Array] | None,
    ) -> tuple[Array, Array]:
        """The log of the mass between the ends, and the integral of the function there."""
        mass, integral = Logs(np.full(1, -np.inf)), np.zeros(1)
        for x, logs in self._pieces(low, high, centre, width, level):
            mass += Logs(logs).sum(0)[0]
            if function:
                integral = integral + np.where(logs == -np.inf, 0.0, np.exp(logs) * function(x)).sum(0)
        return mass.data, integral

    def _settled(self, low: Array, high: Array, function: Callable[[Array], Array] | None = None) -> Array:
        """The log of the mass or, given a function of size about 1, its integral. NaN where it does not settle."""
        before: Array = np.full(1, np.nan)
        for level in LEVELS[1:]:
            value = self._sums(low, high, *self._bulk, level, function)[function is not None]
            is_settled = (value == before) | (np.abs(value - before) <= _SETTLED * np.maximum(1, np.abs(value)))
            if function is None and level >= _LEVEL_FOR_SLIVERS:  # all that is left is rounding at a jump or an end
                is_settled |= np.abs(np.exp(value) - np.exp(before)) < 1e-14
            if (is_settled | np.isnan(value)).all():
                return value
            before = value
        if function is None:
            remedy = "check that it is a density, with any jump written as a comparison; or use a family"
            raise UntrustedError("the integral of this formula does not settle", self._node.place, remedy)
        return np.where(is_settled, value, np.nan)

    @cached_property
    def _total(self) -> Weights:
        return self._mass(*self.bounds())

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        first, last = self.bounds()
        mass = self._mass(np.maximum(low, first), np.minimum(high, last)) / self._total
        return mass.only(self._total.data != -np.inf).valid(_is_normalised(self._total))

    def possibility(self) -> Weights:
        return Logs.ones(1).only(self._total.is_positive()).valid(_is_normalised(self._total))

    def moments(self) -> tuple[Array, Array]:
        valid = _is_normalised(self._total) & self._total.is_positive()
        if self._is_whole_blend:
            pairs = [family.moments() for _, family in self._blend]
            mean = np.where(valid, self._blended(own for own, _ in pairs), np.nan)
            return mean, self._blended(variance + np.square(own - mean) for own, variance in pairs)
        centre, width = self._bulk
        mean = np.where(valid, centre + width * self._settled(*self.bounds(), lambda x: (x - centre) / width), np.nan)
        return mean, width**2 * self._settled(*self.bounds(), lambda x: np.square((x - mean) / width))

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        """Inverts the cumulative distribution, by Newton's steps kept inside a shrinking bracket."""
        targets = random.random(shape)
        low, high = (np.broadcast_to(bound, shape) for bound in self.bounds())
        x, width = (np.broadcast_to(array, shape) for array in self._bulk)
        for _ in range(200):
            miss = self.between(np.full(1, -np.inf), x, "()").plain() - targets
            if not (np.abs(miss) > _SETTLED).any() or not self._total.is_positive().all():
                break
            low, high, width = np.where(miss < 0, x, low), np.where(miss < 0, high, x), 2 * width
            newton = x - miss / self.density(x).plain()
            fallback = np.where(np.isfinite(high - low), (low + high) / 2, x - np.sign(miss) * width)
            is_sound = (newton > low) & (newton < high) & (np.abs(newton - x) < 4 * width)
            x = np.where(np.abs(miss) > _SETTLED, np.where(is_sound, newton, fallback), x)
        return np.where(np.abs(miss) <= _NORMALISED_WITHIN, x, np.nan)

    def fault(self) -> str:
        if len(self._node.args) == 1 or self._cells.exact or not self._total.is_finite().all():
            return ""
        return _mass_fault(self._total, "integrates")
