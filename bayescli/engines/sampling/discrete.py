"""The discrete unknowns beside continuous ones. They are summed out at every step, and never sampled by the chains.

Those that all rows may share are summed over together. Members of a `for` are summed over in clumps that only the
shared ones link, so a thousand labels of two values each cost two thousand cells.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from bayescli.engines.continuous.integral import cells_numbered
from bayescli.engines.sampling.tracing import added_at
from bayescli.model import limits
from bayescli.model.axes import Array, Axes, Axis, cell_count, in_order
from bayescli.model.errors import UntrustedError, listed
from bayescli.model.weights import Logs

_FEW_CELLS = 64

_MOST_SUPPOSITIONS = 40


class Home(NamedTuple):
    kind: int  # clumps with the same shape are of one kind
    clump: int  # among those of its kind
    place: int  # among the clump's axes


def linked(axes: Iterable[Axis], scopes: Iterable[Iterable[Axis]]) -> list[Axes]:
    """The axes, in the sets that these scopes tie together."""
    sets = {axis: [axis] for axis in axes}
    for scope in scopes:
        own = sorted((sets[axis] for axis in scope if axis in sets), key=len, reverse=True)
        for other in own[1:]:
            if sets[other[0]] is not own[0]:
                own[0] += other
                sets.update(dict.fromkeys(other, own[0]))
    return [in_order(one) for one in {id(one): one for one in sets.values()}.values()]


class Discrete:
    """Arrays are [row, cell of the shared axes, cell of the row's clump]."""

    def __init__(self, axes: Sequence[Axis], scopes: Sequence[Iterable[Axis]]) -> None:
        is_few = len(axes) < _FEW_CELLS and cell_count(axes) <= _FEW_CELLS
        self.shared = in_order(axis for axis in axes if is_few or not axis.rank[1])
        kinds: dict[tuple[int, ...], list[Axes]] = {}
        for clump in linked((axis for axis in axes if axis not in self.shared), scopes):
            kinds.setdefault(tuple(axis.size for axis in clump), []).append(clump)
        self.kinds = list(kinds.values())
        self.homes = {
            axis: Home(kind, at, place)
            for kind, clumps in enumerate(self.kinds)
            for at, clump in enumerate(clumps)
            for place, axis in enumerate(clump)
        }
        self.is_empty = not axes
        self.refuse_large(1, self.shared)
        for clumps in self.kinds:
            self.refuse_large(len(clumps), clumps[0])
        self._shared_logs: Any = np.zeros((1, cell_count(self.shared), 1))
        self._own_logs: list[Any] = [np.zeros((len(one), 1, cell_count(one[0]))) for one in self.kinds]

    def refuse_large(self, rows: int, axes: Sequence[Axis]) -> None:
        reached = {*self.shared, *(other for axis in axes for other in self.clump_of(axis))} if axes else set()
        if rows * cell_count(reached) > limits.SUMMED_CELLS:
            cause = f"summing over {listed([axis.name for axis in in_order(reached)])} at every draw"
            remedy = "give them fewer values, or make them continuous"
            raise UntrustedError(f"{cause} goes past the limit of {limits.SUMMED_CELLS:,} cells", None, remedy)

    def clump_of(self, axis: Axis) -> Axes:
        return self.kinds[home.kind][home.clump] if (home := self.homes.get(axis)) else self.shared

    def role(self, axis: Axis) -> object:
        """Rows can be worked out together if their discrete unknowns have the same roles."""
        return (home.kind, home.place, axis.domain) if (home := self.homes.get(axis)) else axis

    def positions(self, axis: Axis) -> Array:
        clump = self.clump_of(axis)
        positions = cells_numbered(clump, np.arange(cell_count(clump)))[axis]
        return positions.reshape((1, 1, -1) if axis in self.homes else (1, -1, 1))

    def add(self, logs: Any, axes: Sequence[Sequence[Axis]], which: Array) -> None:
        """`axes` are the unknowns of each of some members, and `which` is each row's member."""
        slot = next((at for at, axis in enumerate(axes[0]) if axis in self.homes), None)
        if slot is None:
            self._shared_logs = self._shared_logs + logs.sum(0, keepdims=True)
            return
        kind, clumps = self.homes[axes[0][slot]].kind, np.array([self.homes[own[slot]].clump for own in axes])[which]
        is_one_each = np.array_equal(clumps, np.arange(len(self.kinds[kind])))
        self._own_logs[kind] = self._own_logs[kind] + (
            logs if is_one_each else added_at(logs, clumps, len(self.kinds[kind]))
        )

    def suppositions(self) -> list[Array]:
        """Logs over the shared cells, each of which holds one unknown at one value."""
        positions = cells_numbered(self.shared, np.arange(cell_count(self.shared)))
        values = ((axis, np.unique(np.linspace(0, axis.size - 1, 5).round())) for axis in self.shared)
        each = (np.where(positions[axis] == at, 0.0, -np.inf) for axis, own in values for at in own)
        return list(islice(each, _MOST_SUPPOSITIONS))

    def summed(self, supposed: Any) -> tuple[Any, list[Any]]:
        """The log of the total; and the logs of the shared cells and of each kind's, not normalised."""
        shared = self._shared_logs + supposed.reshape(1, -1, 1)
        for logs in self._own_logs:
            shared = shared + Logs(logs).sum(2).data.sum(0, keepdims=True)
        return Logs(shared).sum(1).data.sum(), [shared, *self._own_logs]
