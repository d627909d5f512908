"""A block with no closed form, by quadrature."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from bayescli.engines.continuous.blocks import QUADRATURE, Block, Unfolded
from bayescli.engines.continuous.coordinates import Spots, count_of, taken
from bayescli.engines.continuous.integral import Integral, every_cell
from bayescli.engines.continuous.marginals import Marginal, law_of
from bayescli.engines.continuous.nesting import Cut, Nodes
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.search import Search
from bayescli.engines.continuous.terms import Seen, log_product
from bayescli.model import limits
from bayescli.model.axes import Axes, Axis, cell_count, in_order
from bayescli.model.errors import BeyondQuadratureError, listed
from bayescli.model.formula import COMPARISONS, Formula
from bayescli.model.problem import Evidence
from bayescli.model.weights import Floats, Logs, Weights

_POINTS_A_DIMENSION, _PIECES_A_LINE, _POINT_COST = 60, 3, 40


def parents_of(priors: Sequence[Prior], seen: Sequence[Seen]) -> Axes:
    axes = {axis for prior in priors for axis in (prior.axis, *prior.parents)}.union(
        *(one.formula.axes for one in seen)
    )
    return in_order(axis for axis in axes if not axis.is_continuous)


def in_checking_order(priors: Sequence[Prior], seen: Sequence[Seen]) -> list[Seen | Prior]:
    return [*priors, *sorted(seen, key=lambda one: not isinstance(one.fact, Evidence))]


def integral_over(
    priors: Sequence[Prior], seen: Sequence[Seen], parents: Axes, log_density: Callable[[Spots], Floats], cost: int
) -> Integral:
    """Over the continuous ones among these priors' axes. `cost` is about that of a point, in rows."""
    own = [prior for prior in priors if prior.axis.is_continuous]
    axes, cells = tuple(prior.axis for prior in own), cell_count(parents)
    points = cells * _POINTS_A_DIMENSION ** len(axes)
    if points > limits.QUADRATURE_POINTS or points * cost * len(axes) > limits.QUADRATURE_WORK:
        names = listed([axis.name for axis in (*axes, *parents)])
        cause = f"integrating over {names} goes past the limit of {limits.QUADRATURE_POINTS:,} points"
        cause += f", or {limits.QUADRATURE_WORK:,} points times distinct observations"
        raise BeyondQuadratureError(cause)
    # Where an unknown is compared with a covariate, the density has a piece for each row.
    pieces = sum(one.cost for one in seen if _jumps_by_row(one.formula))
    work = points * len(axes) * (cost + _POINT_COST) * max(1, pieces // _PIECES_A_LINE)

    def guesses(random: Generator, given: Spots, count: int) -> Spots:
        spots, marks = dict(given), _landmarks(seen, random)
        for prior in own:
            drawn = prior.guesses(random, spots, count)
            is_drawn = np.isfinite(drawn) & (random.random(count) < 0.7)
            spots[prior.axis] = np.where(is_drawn, drawn, random.choice(marks, count))
        return spots

    def cuts(axis: Axis) -> Iterator[Cut]:
        for factor in in_checking_order(priors, [one for one in seen if axis in one.formula.axes]):
            yield from factor.cuts(axis)

    search = Search(axes, every_cell(parents), cells, guesses, cost)
    integral = Integral(axes, parents, log_density, search, cuts, [prior.axis for prior in own if not prior.is_proper])
    integral.work = work
    return integral


def _jumps_by_row(formula: Formula) -> bool:
    tests = (node for node in formula.walk() if node.op in COMPARISONS and node.fields)
    return any(axis.is_continuous for test in tests for axis in test.axes)


def _landmarks(seen: Sequence[Seen], random: Generator) -> Floats:
    """Values that the data suggest for a location or a scale."""
    marks = [np.full(1, np.nan)]
    for numbers in (one.sample for one in seen[:20]):
        for column in () if numbers is None else numbers.T[:4].astype(float):
            if len(column := column[np.isfinite(column)]):
                low, high = column.min(), column.max()
                shapes = [
                    (low + high) / 2,
                    column.mean(),
                    column.std(),
                    high - low,
                    high + (high - low) / 9,
                    1.1 * high,
                ]
                marks += [random.choice(column, 96), np.repeat(shapes, 16), random.uniform(low, high, 64)]
    return np.concatenate(marks)


class Integrated(Block):
    method = QUADRATURE

    def __init__(self, priors: Sequence[Prior], seen: Sequence[Seen]) -> None:
        self.parents, self._seen = parents_of(priors, seen), seen
        self._factors = in_checking_order(priors, seen)
        cost = sum(one.cost for one in seen)
        self._integral = integral_over(priors, seen, self.parents, partial(log_product, self._factors), cost)
        self.axes = self._integral.axes

    @property
    def work(self) -> float:
        return self._integral.work

    @property
    def masses(self) -> Weights:
        return Logs(self._integral.log_masses)

    @property
    def error(self) -> float:
        return self._integral.error

    def is_possible(self) -> bool:
        return not any(one.rows for one in self._seen) or self._integral.has_mass()

    def marginals(self, chances: Floats) -> Mapping[Axis, Marginal]:
        return {axis: self._integral.marginal(axis, chances) for axis in self.axes}

    def highest(self, with_priors: bool) -> tuple[Floats, Spots]:
        def likelihood(spots: Spots) -> Floats:
            is_allowed = self._integral.log_density(spots) > -np.inf  # where it is not, the likelihood may be undefined
            logs = np.full(count_of(spots), -np.inf)
            if is_allowed.any():
                logs[is_allowed] = log_product(self._seen, taken(spots, is_allowed), with_joint_prior=False)
            return logs

        log_density = self._integral.log_density if with_priors else likelihood
        heights, spots = self._integral.highest(log_density, not with_priors)
        unseen = (axis for axis in self.axes if not any(axis in one.formula.axes for one in self._seen))
        return heights, spots | {axis: spots[axis] * np.nan for axis in unseen if not with_priors}

    def unfold(self, formulas: Sequence[Formula], prefers_marginal: bool) -> Unfolded:
        used = [axis for axis in self.axes if any(axis in formula.axes for formula in formulas)]
        if prefers_marginal and len(used) == 1 and not self.parents:
            return Unfolded(formulas, {used[0]: law_of(self._integral.marginal(used[0], np.ones(1)))})
        return Unfolded(formulas, {}, self._integral)

    def draw(self, random: Generator, given: Spots, count: int) -> Spots:
        return self._integral.draw(random, given, count)

    def nodes(self, focus: Axis | None) -> Nodes | None:
        return self._integral.nodes
