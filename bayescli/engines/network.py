"""A joint distribution, held as each group of axes given a few others. A question costs only the axes it reaches."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bayescli.engines.factors import Factor, eliminate, product
from bayescli.model.axes import SMALL, Array, Axes, Axis, cell_count, refuse_large
from bayescli.model.weights import Logs, Weights, numbers_for

if TYPE_CHECKING:
    from numpy.random import Generator


class Conditional(NamedTuple):
    children: Axes
    factor: Factor  # over the children and their parents


class Network:
    def __init__(self, own: Mapping[Axis, Conditional], others: Callable[[Axis], Conditional], exact: bool) -> None:
        self._own = own
        self._others = others
        self.exact = exact
        self._joints: dict[Axes, Factor] = {}

    def conditional(self, axis: Axis) -> Conditional:
        return self._own.get(axis) or self._others(axis)

    def with_child(self, child: Axis, factor: Factor) -> "Network":
        extended = Network({**self._own, child: Conditional((child,), factor)}, self._others, self.exact)
        extended._joints = self._joints  # a new child changes nothing about the others
        return extended

    def in_logs(self) -> "Network":
        converted: dict[Axes, Conditional] = {}

        def convert(axis: Axis) -> Conditional:
            children, (axes, weights) = self.conditional(axis)
            if children not in converted:
                converted[children] = Conditional(children, Factor(axes, Logs(weights.logs())))
            return converted[children]

        return Network({}, convert, exact=False)

    def ancestry(self, axes: Iterable[Axis]) -> list[Conditional]:
        """All that these axes depend on, parents before children."""
        found: dict[Axes, Conditional] = {}
        waiting = [(self.conditional(axis), False) for axis in axes][::-1]
        while waiting:
            conditional, is_ready = waiting.pop()
            if is_ready:
                found.setdefault(conditional.children, conditional)
            elif conditional.children not in found:
                waiting.append((conditional, True))
                parents = (axis for axis in conditional.factor.axes if axis not in conditional.children)
                waiting += [(self.conditional(parent), False) for parent in parents]
        return list(found.values())

    def marginals(self, axes: Axes) -> list[Factor]:
        """Factors whose product is the distribution of these axes. Independent ones stay apart."""
        if axes in self._joints:
            return [self._joints[axes]]
        factors = [conditional.factor for conditional in self.ancestry(axes)]
        if any(axis not in axes for factor in factors for axis in factor.axes):
            factors = eliminate(factors, axes, lambda weights, along: weights.sum(along))[1]
        return factors or [Factor((), numbers_for(self.exact).ones(1))]

    def joint(self, axes: Axes) -> Weights:
        """[row, *axes]"""
        if axes not in self._joints:
            refuse_large(axes, self.exact)
            weights = product(self.marginals(axes), axes)
            if cell_count(axes) <= SMALL:
                weights = weights.flat().normalised().reshape(*weights.shape)
            self._joints[axes] = Factor(axes, weights)
        return self._joints[axes].weights


class Sampler:
    def __init__(self, network: Network, axes: Sequence[Axis]) -> None:
        self._steps = []
        for children, (scope, weights) in network.ancestry(axes):
            parents = tuple(axis for axis in scope if axis not in children)
            order = [scope.index(axis) for axis in parents + children]
            chances = weights.plain()[0].transpose(order).reshape(cell_count(parents), -1).cumsum(1)
            totals = chances[:, -1:]
            # Each row of parents takes the stretch from its number to the next, so one search serves them all.
            ladder = np.arange(len(chances))[:, None] + np.where(totals > 0, chances / totals, 1.0)
            self._steps.append((parents, children, ladder))

    def draw(self, random: "Generator", count: int) -> dict[Axis, Array]:
        positions: dict[Axis, Array] = {}
        for parents, children, ladder in self._steps:
            rows = np.zeros(count, int)
            for parent in parents:
                rows = rows * parent.size + positions[parent]
            targets = np.minimum(rows + random.random(count), np.nextafter(rows + 1.0, 0))
            cells = ladder.ravel().searchsorted(targets, side="right") - rows * ladder.shape[1]
            positions.update(zip(children, np.unravel_index(cells, [child.size for child in children]), strict=True))
        return positions
