"""Ends of an unknown's range that other unknowns or the data set. The sampler stays within them, and meets no wall."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bayescli.engines.continuous.linear import linear
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.terms import Seen
from bayescli.model.axes import Axis
from bayescli.model.cells import Cells
from bayescli.model.formula import ZERO, Formula, call, value_of
from bayescli.model.problem import Evidence


class Bound(NamedTuple):
    is_upper: bool
    formula: Formula


class Bounds:
    def __init__(self, priors: Sequence[Prior], seen: Sequence[Seen]) -> None:
        self._order: Mapping[Axis, int] = {prior.axis: at for at, prior in enumerate(priors)}
        self._shares = {prior.axis for prior in priors if prior.is_dirichlet}
        self.each: dict[Axis, list[Bound]] = {}
        self.met: list[Seen] = []  # evidence that now holds by itself
        for prior in (prior for prior in priors if prior.ends and prior.axis.is_continuous):
            for op, end in zip("><", prior.ends, strict=True):
                if end.axes:
                    self._take(call(op, value_of(prior.axis), end))
        for one in seen:
            is_evidence = isinstance(one.fact, Evidence) and not one.fact.in_logs
            are_taken = list(map(self._take, _conjuncts(one.formula) if is_evidence else one.edges(one.formula)))
            self.met += [one] * (is_evidence and all(are_taken))

    def _take(self, condition: Formula) -> bool:
        """As a bound on its last unknown, if it is linear in that."""
        if condition.op not in ("<", "<=", ">", ">=") or condition.fields or not condition.axes:
            return False
        if not all(axis.is_continuous for axis in condition.axes):
            return False
        axis = max(condition.axes, key=self._order.__getitem__)
        gap = linear(call("+", condition.args[0], call("neg", condition.args[1])), frozenset([axis]))
        if axis in self._shares or not gap or gap[axis].axes or not (slope := float(Cells({}).value(gap[axis])[0])):
            return False
        end = call("*", call("neg", gap.get(None, ZERO)), call("1/", gap[axis]))
        self.each.setdefault(axis, []).append(Bound((condition.op[0] == "<") == (slope > 0), end))
        return True


def _conjuncts(formula: Formula) -> Iterator[Formula]:
    for part in formula.args if formula.op == "and" else ():
        yield from _conjuncts(part)
    yield from [formula] * (formula.op != "and")
