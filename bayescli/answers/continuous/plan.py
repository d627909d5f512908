"""How each continuous unknown of a query is dealt with. Only those with no cheaper way are integrated over.

One that enters linearly is its mean; quadratically, two points with its mean and variance; and one that is only
compared with other things is the stretches between them, whose chances its own distribution gives.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bayescli.answers.unseen import Need
from bayescli.engines.continuous.blocks import Unfolded
from bayescli.engines.continuous.conjugate import own_dimension
from bayescli.engines.continuous.coordinates import Coordinate
from bayescli.engines.continuous.integral import ACCURACY
from bayescli.engines.continuous.linear import degree
from bayescli.engines.continuous.nesting import FEWEST_DECADES, Cut, Dimension
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.unknowns import fixed
from bayescli.model.axes import Axis, in_order
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution
from bayescli.model.formula import Field, Formula, number
from bayescli.model.solving import cuts

# The argument that a family's mean and variance are polynomials in, of degrees one and two.
LINEAR_IN = {"Normal": 0, "StudentT": 1, "Laplace": 0, "Poisson": 0, "Binomial": 1}


def crowded_ends(axis: Axis, law: Distribution, extra_decades: float = 0) -> Iterator[tuple[float, float]]:
    """Each end that has mass beyond the last value that an integral can reach: that value, and the end."""
    coordinate = Coordinate.of(axis)
    lasts = coordinate.value(np.array(coordinate.limits(FEWEST_DECADES + extra_decades)))
    for last, end in zip(lasts.tolist(), coordinate, strict=True):
        low, high = np.sort([[last], [end]], axis=0)
        if math.isfinite(end) and law.between(low, high, "[]").plain()[0] > ACCURACY / 10:
            yield last, end


class Plan:
    def __init__(
        self,
        engine: Enumeration,
        solution: Solution,
        formulas: Sequence[Formula],
        condition: Formula | None,
        laws: dict[Field, Formula],
        need: Need,
        prefers_marginals: bool,
        exact: bool,
    ) -> None:
        """`laws` are those of the observed variables whose next values the formulas mention."""
        everything = [*formulas, *([condition] if condition else []), *laws.values()]
        blocks = solution.blocks_of(axis for formula in everything for axis in formula.axes)
        self.unfolded: list[Unfolded] = []
        for block in blocks:
            self.unfolded.append(block.unfold(everything, prefers_marginals or len(blocks) > 1))
            everything = list(self.unfolded[-1].formulas)
        self._need, self._count, self._fields = need, len(formulas), list(laws)
        self._everything = everything
        self.own_laws = {axis: law for one in self.unfolded for axis, law in one.laws.items()}

        def at(axis: Axis, exact: bool) -> Distribution:
            return engine.likelihoods.laws.at(self.own_laws[axis], Cells({}, exact))

        degrees = {axis: self._degree(axis) for axis in self.own_laws}
        means = {
            axis: number(at(axis, exact).moments()[0].tolist()[0]) for axis, power in degrees.items() if power <= 1
        }
        self._everything = [fixed(formula, means, {}) for formula in everything]
        feeding = {axis for law in self.laws.values() for axis in law.axes}
        self.paired = [
            axis
            for axis, power in degrees.items()
            if power == 2 and (axis not in feeding or Coordinate.of(axis).is_free)
        ]
        others = {axis: at(axis, False) for axis in degrees if axis not in means and axis not in self.paired}
        self.stretched = self._stretched({axis: one for axis, one in others.items() if axis not in feeding})
        self.outer = {axis: one for axis, one in others.items() if axis not in self.stretched}

        self.integrals = [one.integral for one in self.unfolded if one.integral]
        dimensions = [
            own
            for one in self.integrals
            for own in one.dimensions(sorted(one.axes, key=lambda axis: bool(self._cuts(axis))))
        ]
        dimensions += [own_dimension(axis, one) for axis, one in self.outer.items()]
        self.dimensions: list[Dimension] = [one._replace(cuts=[*one.cuts, *self._cuts(one.axis)]) for one in dimensions]
        used = {axis for formula in self._everything for axis in formula.axes}.union(
            *(one.parents for one in self.integrals)
        )
        self.discrete = in_order(axis for axis in used if not axis.is_continuous)

    @property
    def formulas(self) -> list[Formula]:
        """With the condition last."""
        return self._everything[: len(self._everything) - len(self._fields)]

    @property
    def laws(self) -> dict[Field, Formula]:
        return dict(zip(self._fields, self._everything[len(self.formulas) :], strict=True))

    def _cuts(self, axis: Axis) -> list[Cut]:
        found = (cut for formula in self._everything for cut in cuts(formula, axis)[0])
        return [Cut(cut) for cut in found if not cut.fields]

    def _degree(self, axis: Axis) -> float:
        """Of what is to be averaged, as a polynomial in it."""
        degrees: dict[Field, float] = {}
        of_chances = 0.0

        def of_leaf(node: Formula) -> float:
            return (
                float(node.value is axis)
                if node.op == "axis"
                else degrees.get(node.value, 0)
                if node.op == "field"
                else 0
            )

        for field, law in self.laws.items():
            each = [degree(arg, of_leaf) for arg in law.args]
            if law.op == "row" and (law.value.has_rest or all(arg.op in ("axis", "*") for arg in law.args)):
                of_chances += max(each)
            elif any(each):
                at = LINEAR_IN.get(law.value.name, -1) if law.op == "family" else -1
                degrees[field] = each[at] if at >= 0 and sum(map(bool, each)) == bool(each[at]) else math.inf
        each = [degree(formula, of_leaf) for formula in self.formulas]
        is_polynomial = self._need != "distribution" and not any(each[self._count :])
        # Beyond its own two moments, a next value is no polynomial in its law's argument.
        is_polynomial &= all(
            degree(formula, lambda node: float(node.op == "field" and bool(degrees.get(node.value)))) <= 1
            for formula in self.formulas
        )
        return of_chances + (sum(each) if is_polynomial or not any(each) else math.inf)

    def _stretched(self, candidates: dict[Axis, Distribution]) -> dict[Axis, list[Formula]]:
        """As many as can be, none of which is compared with another. The wider it is, the more it smooths the rest."""
        flat = {}
        for axis in candidates:
            found = [cuts(formula, axis) for formula in self.formulas]
            points = [point for points, _ in found for point in points]
            parts = (node for formula in self.formulas for node in formula.walk())
            is_magnified = any(node.op.startswith("log") and axis in node.axes for node in parts)
            if is_magnified and any(crowded_ends(axis, candidates[axis])):
                continue
            if all(is_flat for _, is_flat in found) and not any(point.fields for point in points):
                flat[axis] = points
        rivals = {
            axis: {other for point in points for other in point.axes if other in flat} for axis, points in flat.items()
        }
        chosen: dict[Axis, list[Formula]] = {}
        for axis in sorted(flat, key=lambda axis: (len(rivals[axis]), -float(candidates[axis].bulk()[1].flat[0]))):
            if rivals[axis].isdisjoint(chosen) and not any(axis in rivals[other] for other in chosen):
                chosen[axis] = flat[axis]
        return chosen
