"""Formulas of the unknowns, as weighted points. Large grids go by a slab at a time, so memory stays small."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import add

import numpy as np

from bayescli.answers.shrinking import shrunk
from bayescli.answers.statistics import Moments, Ranked, merged
from bayescli.engines.factors import Factor, product
from bayescli.engines.faults import formula_fault
from bayescli.engines.network import Network
from bayescli.model import limits
from bayescli.model.axes import SMALL, Array, Axes, Slab, TooLargeError, cell_count, in_order, slabs
from bayescli.model.cells import Cells
from bayescli.model.distributions import ROUNDING
from bayescli.model.errors import InputError, listed
from bayescli.model.formula import Formula
from bayescli.model.rationals import floats
from bayescli.model.weights import Weights

_WORTH_SHRINKING = 1 << 20
_SLAB = 1 << 18
_NEGLIGIBLE = math.log(1e-25)
_COARSER = "use coarser grids, or work from the draws of `bayes sample`"
NOTHING = -750.0  # a log whose number is 0 as a float


class UndefinedError(InputError):
    """A query with no answer. The cause continues the sentence "… is undefined:"."""


def axes_of(*formulas: Formula | None) -> Axes:
    return in_order(frozenset().union(*(formula.axes for formula in formulas if formula)))


def is_large(*formulas: Formula | None) -> bool:
    return cell_count(axes_of(*formulas)) > _WORTH_SHRINKING


class Points:
    def __init__(self, network: Network, formulas: Sequence[Formula], condition: Formula | None = None) -> None:
        self._network = network
        self._formulas = [*formulas, *([condition] if condition else [])]
        self._has_condition = condition is not None
        self._factors: list[Factor] | None = None
        if is_large(*self._formulas):
            try:
                smaller, parts = shrunk(network, self._formulas)
                self._factors, self._formulas = smaller.marginals(axes_of(*parts)), parts
            except TooLargeError:
                pass  # the parts are tied together too closely to gain by it
        self._axes = axes_of(*self._formulas)
        self._names = list(dict.fromkeys(axis.name for axis in axes_of(*formulas, condition)))

    def _slabs(self, box: Slab | None = None) -> Iterator[tuple[Cells, Weights, list[Array]]]:
        """The cells, their weights [row, point] under the condition, and each formula's values [point]."""
        axes, network = self._axes, self._network
        count = (
            math.prod([len(range(axis.size)[box.get(axis, slice(None))]) for axis in axes]) if box else cell_count(axes)
        )
        if count > (limit := limits.EXACT_CELLS if network.exact else limits.QUERY_POINTS):
            cause = f"this joins {listed(self._names)} into {count:,} points, past the limit of {limit:,}"
            raise TooLargeError(cause, None, _COARSER)
        if self._factors is None:
            self._factors = (
                [Factor(axes, network.joint(axes))] if cell_count(axes) <= SMALL else network.marginals(axes)
            )
        for slab in slabs(axes, _SLAB // max(len(factor.weights) for factor in self._factors), box):
            cells = Cells.grid(axes, network.exact, slab)
            weights = product(self._factors, axes, slab).flat()
            columns = []
            for at, formula in reversed(list(enumerate(self._formulas))):
                values = cells.flat(cells.value(formula))
                if (is_nan := values != values).any():
                    if (is_faulty := is_nan & weights.is_positive().any(0)).any():
                        cell = cells.single(is_faulty.reshape(cells.shape))
                        cause = f"{formula_fault(formula, cell)}{' where ' * bool(cell.described())}{cell.described()}"
                        raise UndefinedError(cause, None, 'leave those values out with a condition after "|"')
                    values = np.where(is_nan, 0, values)
                if self._has_condition and at == len(self._formulas) - 1:
                    weights = weights.only(truth(values))
                else:
                    columns.append(values)
            yield cells, weights, columns[::-1]

    def masses(self) -> Weights:
        """[row, 2]: the weight where the formula is true, and where it is false. Neither is 1 minus the other, which
        would lose a small one."""
        parts = []
        for _, weights, (values,) in self._slabs():
            is_true = truth(values)
            parts.append(weights[:, None].only(np.array([is_true, ~is_true])).sum()[..., 0])
        return reduce(add, parts)

    @cached_property
    def _by_slab(self) -> tuple[Moments, list[Array], Array]:
        """The slabs as points themselves, with their means and covariances: each [row, slab]."""
        masses, means, covariances = [], [], []
        for cells, weights, columns in self._slabs():
            for formula, values in zip(self._formulas, columns, strict=False):
                if (
                    not cells.exact and np.isinf(values).any()
                ):  # perhaps only overflow, at a weight that makes up for it
                    weights = weights.only(
                        ~(weights.data + 2 * cells.flat(cells.signed(formula).log) < NOTHING) | np.isfinite(values)
                    )
            masses.append(mass := weights.sum())
            moments = Moments(weights / mass.where(mass.is_positive(), mass.ones(1)))
            means.append([moments.mean(values) for values in columns[: 1 if self._is_single else 2]])
            if len(columns) == 2:
                second = columns[0] if self._is_single else columns[1]
                covariances.append(moments.covariance(columns[0], second, (means[-1][0], means[-1][-1])))
        shares = _possible(masses[0].join(masses, axis=1))
        return Moments(shares), list(np.array(means).transpose(1, 2, 0)), np.array(covariances).T

    @property
    def _is_single(self) -> bool:
        return len(self._formulas) - self._has_condition == 1 or self._formulas[0] is self._formulas[1]

    def mean(self) -> Array:
        moments, means, _ = self._by_slab
        return moments.mean(means[0])

    def covariance(self) -> Array:
        moments, means, within = self._by_slab
        between = moments.covariance(means[0], means[-1], (moments.mean(means[0]), moments.mean(means[-1])))
        return np.asarray(moments.mean(within) + between)

    def _bulk(self) -> Slab:
        """Each parameter's values but for the negligible ones at its ends."""
        box = {}
        for axis in (axis for axis in self._axes if axis.rank[0] >= 0):
            weighty = np.flatnonzero((self._network.joint((axis,)).logs() > _NEGLIGIBLE).any(0))
            box[axis] = slice(weighty[0], weighty[-1] + 1)
        return box

    def ranked(self, needs_ends: bool = True) -> Ranked:
        formula = self._formulas[0]
        if formula.op == "axis" and not self._has_condition:
            return Ranked(formula.value.domain.numbers(self._network.exact), self._network.joint((formula.value,)))
        parts, size = [], 0
        may_trim = is_large(formula) and not (needs_ends or self._has_condition or self._network.exact)
        for cells, weights, (values,) in self._slabs(self._bulk() if may_trim else None):
            slack = ROUNDING * cells.flat(floats(cells.magnitude(formula)))
            parts.append(merged(values, weights, slack))
            if (size := size + len(parts[-1][0])) > limits.GRID_CELLS:
                cause = f"this takes more than the limit of {limits.GRID_CELLS:,} different values"
                raise TooLargeError(cause, None, _COARSER)
        values, weights = parts[0]
        if len(parts) > 1:
            values = np.concatenate([values for values, _ in parts])
            weights = weights.join([part for _, part in parts], 1)
            del parts  # which would be a fifth of the peak
            values, weights = merged(values, weights, ROUNDING * np.abs(floats(values)))
        return Ranked(values, _possible(weights))


def truth(values: Array) -> Array:
    is_true = values == 1
    if not (is_true | (values == 0)).all():
        raise UndefinedError(
            "a number stands where a condition is needed", None, "compare it, as in p > 0.5, or ask mean()"
        )
    return np.asarray(is_true)


def _possible(weights: Weights) -> Weights:
    if not weights.is_positive().any(-1).all():
        raise impossible_condition()
    return weights.normalised()


def impossible_condition() -> UndefinedError:
    return UndefinedError(
        'what follows the "|" has probability 0', None, "condition on something that can still happen"
    )
