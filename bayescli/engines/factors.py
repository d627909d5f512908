"""Arrays of weights over a few axes each, and summing axes out of their product one bucket at a time.

This is variable elimination (Dechter 1999). Parameters that no factor links are never multiplied together.
"""

import heapq
from collections.abc import Callable, Container, Iterable, Sequence
from functools import reduce
from operator import mul
from typing import NamedTuple

import numpy as np

from bayescli.model.axes import Axes, Axis, Slab, cell_count, in_order, refuse_large, slab_index, slabs
from bayescli.model.cells import Cells
from bayescli.model.weights import Along, Fractions, Logs, Weights

_FEW_FACTORS = 8
TIED_WITHIN = 1e-12


class Factor(NamedTuple):
    axes: Axes
    weights: Weights  # [row, *axes]; a single row holds for all

    def spread(self, axes: Axes, slab: Slab | None = None) -> Weights:
        """Ready to broadcast against [row, *axes]."""
        weights = self.weights[slab_index(self.axes, slab)] if slab else self.weights
        if axes == self.axes:
            return weights
        sizes = dict(zip(self.axes, weights.shape[1:], strict=True))
        return weights.reshape(len(weights), *(sizes.get(axis, 1) for axis in axes))

    def at(self, cells: Cells) -> Weights:
        """Its first row."""
        return self.weights[(np.zeros(1, int), *(cells.positions[axis] for axis in self.axes))]


class Bucket(NamedTuple):
    gone: Axes
    product: Factor
    message: Weights  # the product without those axes, which keep a length of 1


def product(factors: Sequence[Factor], axes: Axes, slab: Slab | None = None) -> Weights:
    return reduce(mul, sorted((factor.spread(axes, slab) for factor in factors), key=lambda one: one.data.size))


def filled(axes: Axes, exact: bool, weigh: Callable[[Cells], Weights], most_cells: int = 1 << 18) -> Factor:
    """A factor worked out a slab at a time, so that temporary arrays stay small."""
    refuse_large(axes, exact)
    whole = None
    for slab in slabs(axes, most_cells):
        cells = Cells.grid(axes, exact, slab)
        part = weigh(cells)
        part = part.broadcast(np.broadcast_shapes(part.shape, cells.shape))
        if not slab:
            return Factor(axes, part)
        if whole is None:
            whole = type(part)(np.empty((len(part), *(axis.size for axis in axes)), part.data.dtype))
        whole.data[slab_index(axes, slab)] = part.data
    assert whole is not None
    return Factor(axes, whole)


def eliminate(
    factors: Iterable[Factor], keep: Container[Axis], reduced: Callable[[Weights, Along], Weights]
) -> tuple[list[Bucket], list[Factor]]:
    """Takes out every axis but those kept, the cheapest first. Returns the buckets in order, and what remains."""
    pool = dict(enumerate(factors))
    users: dict[Axis, set[int]] = {}
    for key, factor in pool.items():
        for axis in factor.axes:
            users.setdefault(axis, set()).add(key)

    def scope_of(axis: Axis) -> set[Axis]:
        return {other for key in users[axis] for other in pool[key].axes}

    queue = [(cell_count(scope_of(axis)), axis.rank, axis) for axis in users if axis not in keep]
    heapq.heapify(queue)
    buckets: list[Bucket] = []
    while queue:
        size, _, axis = heapq.heappop(queue)
        if axis not in users:
            continue
        scope = scope_of(axis)
        if cell_count(scope) > size:
            heapq.heappush(queue, (cell_count(scope), axis.rank, axis))
            continue
        nearby = (key for other in scope if len(users[other]) <= _FEW_FACTORS for key in users[other])
        keys = sorted(users[axis].union(key for key in nearby if scope.issuperset(pool[key].axes)))
        axes, members = in_order(scope), [pool.pop(key) for key in keys]
        refuse_large(axes, isinstance(members[0].weights, Fractions))
        for other in axes:
            users[other].difference_update(keys)
        gone = tuple(other for other in axes if not users[other] and other not in keep)
        along = tuple(1 + axes.index(other) for other in gone)
        whole = product(members, axes)
        message = reduced(whole, along[0] if len(along) == 1 else along)
        buckets.append(Bucket(gone, Factor(axes, whole), message))
        rest = tuple(other for other in axes if other not in gone)
        pool[key := -len(buckets)] = Factor(rest, message.reshape(len(message), *(other.size for other in rest)))
        for other in axes:
            if other in gone:
                del users[other]
            else:
                users[other].add(key)
    return buckets, list(pool.values())


def first_peak(weights: Weights) -> np.ndarray[tuple[int, ...], np.dtype[np.intp]]:
    """Along the last axis, the first of the largest. Weights that only rounding tells apart are tied."""
    top = weights.peak().data
    if isinstance(weights, Logs):
        top = top - TIED_WITHIN * np.maximum(1, np.abs(top) * 1e-3)
    return np.asarray((weights.data >= top).argmax(-1))


def best_cell(factors: Iterable[Factor]) -> dict[Axis, int]:
    """Where the product of these single rows peaks."""
    chosen: dict[Axis, int] = {}
    for gone, whole, _ in reversed(eliminate(factors, (), lambda weights, along: weights.peak(along))[0]):
        options = whole.weights[(slice(None), *(chosen.get(axis, slice(None)) for axis in whole.axes))]
        position = np.unravel_index(first_peak(options.flat())[0], options.shape[1:])
        chosen.update(zip(gone, map(int, position), strict=True))
    return chosen
