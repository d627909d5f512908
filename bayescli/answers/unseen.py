"""An observed variable in a query stands for its next value. Each becomes a small axis that is a child of its law's.

The axis is the cheapest that is exact for the query: groups of outcomes, the stretches between the points that it is
compared with, or two points with the right mean and variance. Failing those it is every value, or quadrature nodes.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal

import numpy as np

from bayescli.answers.mixture import Mixture
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor
from bayescli.engines.laws import is_discrete, is_listed
from bayescli.engines.network import Network
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array, Axes, TooLargeError, cell_count, helper_axis, in_order, refuse_large
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution, FamilyAt, IrrationalError, floor
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.formula import Field, Formula, position_of, table
from bayescli.model.problem import Model
from bayescli.model.quadrature import edges, node_count, nodes
from bayescli.model.rationals import floats
from bayescli.model.solving import cuts, is_linear
from bayescli.model.weights import Logs, Weights

Need = Literal["mean", "spread", "distribution"]
Bind = Callable[[Formula, Mapping[Field, Formula]], Formula]
_WORTH_TRIMMING = 2000
_WORTH_AVERAGING = 1 << 23


def unseen_variables(model: Model, fields: frozenset[Field], given: Mapping[Field, object]) -> list[int]:
    """The variables among these fields, each after those that its law depends on."""
    positions = {Field(variable.name): at for at, variable in enumerate(model.variables)}
    found: list[int] = []

    def visit(needs: Sequence[Field], path: tuple[int, ...]) -> None:
        for need in (need for need in needs if need not in given and need.kind != "word"):
            if need not in positions:
                example = "2015-05-13" if need.kind not in ("number", "label") else "..."
                raise MissingCovariateError(
                    f"this needs a value for {quoted(need.name)}", None, f"{need.name}={example}"
                )
            if positions[need] in path:
                names = listed([model.variables[at].name for at in path])
                raise InputError(f"{names} each depend on the other", None, f"give one a value, as in {need.name}=1")
            if positions[need] not in found:
                visit(model.variables[positions[need]].needs, (*path, positions[need]))
                found.append(positions[need])

    visit(sorted(fields), ())
    return found


class MissingCovariateError(InputError):
    """Its remedy is only the argument that is missing: the caller knows where that goes."""


class Unseen:
    def __init__(
        self,
        engine: Enumeration,
        posterior: Posterior,
        network: Network,
        bind: Bind,
        level: int,
        plug: Callable[[Factor], Factor] | None = None,
    ) -> None:
        """`plug` sets the parameters of an urn's chances, which come from no formula that `bind` could set them in."""
        self._plug = plug
        self._engine = engine
        self._posterior = posterior
        self._bind = bind
        self._level = level
        self.network = network
        self.is_approximate = False  # a higher level would give a closer answer

    def expanded(
        self, formulas: Sequence[Formula], variables: Sequence[int], need: Need, condition: Formula | None
    ) -> list[Formula]:
        """The formulas and then the condition, with no observed variable left in them."""
        model = self._engine.model
        given: dict[Field, Formula] = {}
        formulas = [*formulas, *([condition] if condition else [])]
        if len(variables) > 1 and not any(model.variables[at].needs for at in variables):
            variables = sorted(variables, key=self._width)
        for turn, position in enumerate(variables):
            variable = model.variables[position]
            field, law = Field(variable.name), self._bind(variable.law, given)
            feeds = any(field in model.variables[later].needs for later in variables[turn + 1 :])
            found = [cuts(formula, field) for formula in formulas]
            points = [point for points, _ in found for point in points if not point.fields]
            is_flat = all(is_flat and all(not point.fields for point in points) for points, is_flat in found)
            is_plain = all(is_linear(formula, field) for formula in formulas) and not (
                condition and field in condition.fields
            )
            if variable.outcomes:
                value = self._outcomes(
                    position, law, len(variable.outcomes), None if feeds else _tests(formulas, field)
                )
            elif is_flat and not feeds and not is_listed(law):
                value = self.stretches(variable.name, law, points)
            elif is_plain and not feeds and need != "distribution":
                value = self.two_points(variable.name, law, need)
            elif is_discrete(law):
                is_alone = len(variables) == 1 and not any(formula.axes for formula in formulas)
                value = self._every_value(variable.name, law, is_alone)
            else:
                value = self._nodes(variable.name, law, points)
            given[field] = value
            formulas = [self._bind(formula, {field: value}) for formula in formulas]
        return formulas

    def _width(self, position: int) -> float:
        """The last variable gets its exact tails, which smooth the sum over the others best if it is the widest."""
        law = self._bind(self._engine.model.variables[position].law, {})
        if is_discrete(law) or self.network.exact:
            return 0.0
        middle = Cells({axis: np.array([self.network.joint((axis,)).data[0].argmax()]) for axis in law.axes})
        return float(self._engine.likelihoods.laws.at(law, middle).bulk()[1].flat[0])

    def _child(self, name: str, axes: Axes, weights: Weights, values: Array) -> Formula:
        """Weights are [point, row, *axes]; values are the same, or [point]."""
        child = helper_axis(name, len(weights))
        shape = (child.size, *(axis.size for axis in axes))
        weights = type(weights)(weights.data.swapaxes(0, 1))
        self.network = self.network.with_child(child, Factor((child, *axes), weights.broadcast((len(weights), *shape))))
        if values.size == child.size:
            return table(values.ravel(), position_of(child))
        varying = [at for at, size in enumerate(values.shape[2:]) if size > 1]
        values = np.broadcast_to(values, (child.size, *values.shape[1:])).reshape(
            child.size, *(axes[at].size for at in varying)
        )
        return table(values, position_of(child), *(position_of(axes[at]) for at in varying))

    def _law_at(
        self, name: str, law: Formula, others: Sequence[Formula], size: int
    ) -> tuple[Axes, Cells, Distribution]:
        axes = in_order(law.axes.union(*(other.axes for other in others)))
        try:
            refuse_large((helper_axis(f"next {name}", size), *axes), self.network.exact)
        except TooLargeError as error:
            error.remedy = "use coarser grids, or work from the draws of `bayes sample`"
            raise
        cells = Cells.grid(axes, self.network.exact)
        distribution = self._engine.likelihoods.laws.at(law, cells, predicts=True)
        self._engine.note_unobservable(law, self.network, cells, ~distribution.possibility().is_positive())
        return axes, cells, distribution

    def _outcomes(self, position: int, law: Formula, count: int, tests: list[Array] | None) -> Formula:
        """A point for each group of outcomes that no test tells apart."""
        signatures = (
            zip(*(test.tolist() for test in tests), strict=True) if tests else ((at + 1,) for at in range(count))
        )
        groups: dict[tuple[object, ...], list[int]] = {}
        for outcome, signature in enumerate(signatures):
            groups.setdefault(signature, []).append(outcome)
        factors = []
        for signature, members in groups.items():
            # The outcomes that no test mentions are cheaper as a complement, which also covers an empty urn.
            is_rest = not any(signature) and len(groups) > 1
            outcomes = frozenset(range(count)).difference(members) if is_rest else frozenset(members)
            factors.append(
                self._engine.next_chance(self._posterior, position, law, outcomes, is_rest, not self.network.exact)
            )
        factors = list(map(self._plug, factors)) if self._plug and factors[0].axes else factors
        weights = factors[0].weights.stack([factor.weights for factor in factors])
        weights = weights if self.network.exact else Logs(weights.logs())
        name = self._engine.model.variables[position].name
        return self._child(name, factors[0].axes, weights, np.array([members[0] for members in groups.values()]))

    def stretches(self, name: str, law: Formula, points: Sequence[Formula]) -> Formula:
        axes, cells, distribution = self._law_at(name, law, points, 2 * len(points) + 3)
        is_whole = distribution.is_discrete
        has_points = is_whole or not isinstance(distribution, FamilyAt)
        bounds = [floats(bound) for bound in distribution.bounds()]
        padding = cells.constant(0).reshape([1] * len(cells.shape))
        low, high = (padding + _rational(end, cells) for end in (np.nanmin(bounds[0]), np.nanmax(bounds[1])))
        ends = edges(low, high, [cells.whole(point) + padding for point in points])
        weights, values = [], []
        for at, end in enumerate(ends if has_points else ()):
            is_new = (end > ends[at - 1] if at else True) & (np.abs(end) < np.inf)
            if is_new.any():
                weights.append(distribution.between(end, end, "[]").only(is_new))
                values.append(np.where(is_new, end, 0))
        for first, last in pairwise(ends):
            weights.append(distribution.between(first, last, "()").only(last > first))
            whole = floor(first) + 1  # a formula may have no value between a discrete variable's own
            values.append(np.where(is_whole & (whole < last) & (first > -np.inf), whole, _inside(first, last)))
        stacked = self._engine.checked(law, cells, weights[0].stack([one.broadcast(cells.shape) for one in weights]))
        return self._child(name, axes, stacked, np.stack(np.broadcast_arrays(*values)))

    def two_points(self, name: str, law: Formula, need: Need) -> Formula:
        axes, cells, distribution = self._law_at(name, law, (), 2)
        possible = self._engine.checked(law, cells, distribution.possibility()).broadcast(cells.shape)
        mean, variance = (
            moment.reshape(*[1] * (len(cells.shape) - moment.ndim), *moment.shape) for moment in distribution.moments()
        )
        if need == "mean":
            return self._child(name, axes, possible[None], mean[None])
        # Any step below the mean has a partner above that gives the right variance. Fractions have no square root.
        step = (
            cells.constant(1) if cells.exact else np.where((variance > 0) & (variance < np.inf), np.sqrt(variance), 1.0)
        )
        ratio = np.where(variance < np.inf, variance / step**2, 1)
        chances = [possible * possible.lift(share / (1 + ratio)) for share in (ratio, ratio * 0 + 1)]
        values = np.broadcast_arrays(np.where(variance < np.inf, mean - step, mean), mean + variance / step)
        return self._child(name, axes, possible.stack(chances), np.stack(values))

    def _every_value(self, name: str, law: Formula, is_alone: bool) -> Formula:
        mixture = Mixture(self._engine, self.network, law)
        listed_points, (low, high) = mixture.support(), mixture.bounds()
        is_trimmed = (
            not is_listed(law) and high - low > _WORTH_TRIMMING and not (self.network.exact and high < math.inf)
        )
        if is_trimmed:
            if self.network.exact:
                raise IrrationalError("a sum without end")
            beyond = Fraction(1, 10 ** min(280, 17 << self._level))
            low, high = mixture.quantile(beyond), mixture.quantile(1 - beyond)
            self.is_approximate |= (low, high) != mixture.bounds()
        size = len(listed_points) if listed_points is not None and is_listed(law) else int(min(high - low + 1, 1e30))
        if (
            is_alone
            and listed_points is None
            and not self.network.exact
            and size * cell_count(law.axes) > _WORTH_AVERAGING
        ):
            refuse_large((helper_axis(name, size),), exact=False)
            whole = np.arange(low, high + 1)  # nothing else in the query needs to know the cell, so it is averaged out
            return self._child(name, (), Logs.lift(mixture.chances(whole))[:, None], whole)
        axes, cells, distribution = self._law_at(name, law, (), size)
        points = (
            listed_points
            if listed_points is not None and is_listed(law)
            else cells.from_whole(np.arange(low, high + 1))
        )
        points = points if listed_points is None else np.union1d(points, listed_points)
        weights = distribution.density(points.reshape(-1, *[1] * len(cells.shape)))
        weights = type(weights)(np.broadcast_to(weights.data, (len(points), *cells.shape)).copy())
        if is_trimmed and len(points) > 1:  # the ends stand for all that lies beyond them, so nothing is cut off
            weights.data[0] = distribution.between(np.array([-np.inf]), points[:1], "(]").data
            weights.data[-1] = distribution.between(points[-1:], np.array([np.inf]), "[)").data
        return self._child(name, axes, self._engine.checked(law, cells, weights), points)

    def _nodes(self, name: str, law: Formula, points: Sequence[Formula]) -> Formula:
        if self.network.exact:
            raise IrrationalError("an integral")
        self.is_approximate = True
        axes, cells, distribution = self._law_at(name, law, points, (2 + len(points)) * node_count(self._level))
        padding = np.zeros([1] * len(cells.shape))
        low, high = (bound + padding for bound in distribution.bounds())
        centre, width = distribution.bulk()
        ends = edges(low, high, [centre, *distribution.cuts(), *map(cells.value, points)])
        pieces = [nodes(first, last, width, self._level) for first, last in pairwise(ends)]
        values, log_widths = (np.concatenate(np.broadcast_arrays(*column)) for column in zip(*pieces, strict=True))
        weights = self._engine.checked(
            law, cells, (distribution.density(values) * Logs(log_widths)).only(log_widths > -np.inf)
        )
        total = weights.sum(0)
        weights = (weights / total).only(total.is_positive())
        if (is_point := distribution.possibility().is_positive() & ~total.is_positive()[0]).any():
            weights.data[0], values = (
                np.where(is_point, 0.0, weights.data[0]),
                np.where(is_point, distribution.moments()[0], values),
            )
        return self._child(name, axes, weights, values)


def _tests(formulas: Sequence[Formula], field: Field) -> list[Array] | None:
    """The tables in which the variable's outcome is looked up, unless it is also used some other way."""
    tests = []
    for node in (node for formula in formulas for node in formula.walk()):
        if node.op == "table" and len(node.args) == 1 and node.args[0].op == "field" and node.args[0].value == field:
            tests.append(node.value)
    uses = sum(node.op == "field" and node.value == field for formula in formulas for node in formula.walk())
    return tests if uses == len(tests) else None


def _rational(value: float, cells: Cells) -> Array:
    return cells.constant(Fraction(value) if math.isfinite(value) else float(value))


def _inside(low: Array, high: Array) -> Array:
    from_low = np.where(np.abs(low) < np.inf, low + np.abs(low) + 1, 0)
    open_ended = np.where(np.abs(high) < np.inf, high - np.abs(high) - 1, from_low)
    return np.where(np.abs(high - low) < np.inf, (low + high) / 2, open_ended)
