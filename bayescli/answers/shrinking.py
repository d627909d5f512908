"""A formula over many axes, made small by giving each part with few values an axis of its own.

`a > b and a > c and a > d` joins four grids, but each comparison is only true or false. As children of their axes in
the network, those parts let elimination take the grids two at a time.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from bayescli.answers.statistics import groups
from bayescli.engines.factors import Factor
from bayescli.engines.network import Network
from bayescli.model.axes import cell_count, helper_axis, in_order
from bayescli.model.cells import Cells
from bayescli.model.distributions import ROUNDING
from bayescli.model.formula import Formula, call, position_of, table

_ASSOCIATIVE = ("+", "*", "and", "or", "min", "max")
_LARGEST_PART = 1 << 23
_LARGEST_FACTOR = 1 << 24
_LEAST_GAIN = 2


def shrunk(network: Network, formulas: Sequence[Formula]) -> tuple[Network, list[Formula]]:
    shrinker = _Shrinker(network)
    results = [shrinker.visit(formula) for formula in formulas]
    return shrinker.network, results


class _Shrinker:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._done: dict[Formula, Formula] = {}

    def _as_axis(self, part: Formula) -> Formula:
        axes = in_order(part.axes)
        if (
            len(axes) < 2
            or part.fields
            or part.op in ("family", "row")
            or cell_count(axes) > _LARGEST_PART >> 8 * self.network.exact
        ):
            return part
        cells = Cells.grid(axes, self.network.exact)
        values = cells.flat(cells.value(part))
        if len(np.unique(values[:: 1 + len(values) // 4096])) * len(values) > 8 * _LARGEST_FACTOR:
            return part
        slack = None if self.network.exact else ROUNDING * cells.flat(cells.magnitude(part))
        distinct, order, starts = groups(values, slack)
        if len(distinct) * _LEAST_GAIN > len(values) or len(distinct) * len(values) > _LARGEST_FACTOR:
            return part
        which = np.empty(len(values), int)
        which[order] = np.repeat(np.arange(len(distinct)), np.diff(starts, append=len(values)))
        child = helper_axis("a part of the formula", len(distinct))
        is_value = which.reshape(cells.shape) == np.arange(len(distinct)).reshape(-1, *[1] * len(axes))
        self.network = self.network.with_child(
            child, Factor((child, *axes), cells.numbers.ones(1).only(is_value[None]))
        )
        return table(distinct, position_of(child))

    def visit(self, node: Formula) -> Formula:
        if node not in self._done:
            self._done[node] = node if len(node.axes) < 2 else self._rebuilt(node)
        return self._done[node]

    def _rebuilt(self, node: Formula) -> Formula:
        node = without_extremes(node)
        args = [self.visit(arg) for arg in node.args]
        if node.op in _ASSOCIATIVE and len(args) > 2:
            return reduce(lambda left, right: self._as_axis(call(node.op, left, right)), args)
        return self._as_axis(node.with_args(args))


def without_extremes(node: Formula) -> Formula:
    """`a > max(b, c)` is `a > b and a > c`."""
    if node.op in (">", ">=", "<", "<="):
        for side, extreme in enumerate(node.args):
            if extreme.op in ("min", "max"):
                needs_all = (extreme.op == "max") == ((node.op[0] == ">") == (side == 1))
                pairs = ([node.args[0], arg] if side else [arg, node.args[1]] for arg in extreme.args)
                return call("and" if needs_all else "or", *map(node.with_args, pairs))
    return node
