"""Formulas of continuous unknowns, averaged over the posterior. It answers as `Points` does for a grid."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, reduce

import numpy as np
from numpy.random import Generator, default_rng

from bayescli.answers.continuous.normal_scores import masses_by_scores
from bayescli.answers.continuous.plan import Plan, crowded_ends
from bayescli.answers.points import NOTHING, Points, UndefinedError, impossible_condition, truth
from bayescli.answers.shrinking import without_extremes
from bayescli.answers.unseen import Need, Unseen
from bayescli.engines.continuous.coordinates import Coordinate, Spots, count_of, taken
from bayescli.engines.continuous.integral import ACCURACY, cell_of, cells_numbered
from bayescli.engines.continuous.lines import Values, added
from bayescli.engines.continuous.nesting import TOLERANCES, Nest
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor, product
from bayescli.engines.network import Conditional, Network, Sampler
from bayescli.engines.posterior import Posterior
from bayescli.engines.unknowns import fixed
from bayescli.model import limits
from bayescli.model.axes import Array, Axis, cell_count, helper_axis, in_order, refuse_large
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, UntrustedError
from bayescli.model.formula import Field, Formula, call, position_of, table
from bayescli.model.weights import Floats, Logs, Mask, Weights

SIMULATED = 1 << 19
_ROUGH = 128
_NUMBERS_AT_ONCE = 1 << 20
_MOST_CELLS_KEPT_WHOLE = 200


class _AtPoints:
    """The formulas at some values of the dimensions, with all else that is uncertain as small axes beside them."""

    def __init__(self, network: Network, point: Axis, formulas: Sequence[Formula]) -> None:
        self._network, self._point, self.formulas = network, point, formulas
        self.widest = 1

    def _reach(self, formula: Formula) -> set[Axis]:
        return {one.children[0] for one in self._network.ancestry(in_order(formula.axes))} - {self._point}

    def spread(self, formulas: Sequence[Formula]) -> tuple[Floats, list[Array]]:
        """[case, point]: the log chance of each case given the point, and each formula's value."""
        helpers = set().union(*map(self._reach, formulas))
        axes = in_order([*helpers, self._point])
        refuse_large(axes, exact=False)
        self.widest = max(self.widest, cell_count(helpers))
        cells, factors = Cells.grid(axes, exact=False), [self._network.conditional(axis).factor for axis in helpers]
        logs = product(factors, axes).data if factors else np.zeros(1)
        values = list(map(cells.value, formulas))
        for formula, own in zip(formulas, values, strict=True):
            if helpers and np.isinf(own).any():  # perhaps only overflow, at a chance that makes up for it
                logs = np.where(np.isinf(own) & (logs + 2 * cells.signed(formula).log < NOTHING), -np.inf, logs)
        logs, *values = (cells.flat(one).reshape(-1, self._point.size) for one in (logs, *values))
        return logs, values

    def chances(self, event: Formula) -> Weights:
        """[true or false, point]"""
        event = without_extremes(event)
        if event.op == "not":
            return self.chances(event.args[0])[::-1]
        if event.op in ("and", "or") and len(groups := self._independent(event.args)) > 1:
            side = slice(None, None, 1 if event.op == "and" else -1)
            parts = (
                self.chances(
                    own[0] if len(own) == 1 else call(event.op, *own),
                )[side]
                for own in groups
            )
            return reduce(lambda a, b: Logs.stack([a[0] * b[0], a[1] * (b[0] + b[1]) + a[0] * b[1]]), parts)[side]
        logs, (values,) = self.spread([event])
        is_true = truth(_defined(values, logs))
        return Logs(logs).only(np.array([is_true, ~is_true])).sum(1)[:, 0]

    def _independent(self, parts: Sequence[Formula]) -> list[list[Formula]]:
        """Parts that share no small axis. Those with none at all stay together, so that one can guard another."""
        groups: list[tuple[set[Axis], list[Formula]]] = []
        for part in map(without_extremes, parts):
            reach = self._reach(part)
            linked = [group for group in groups if group[0] & reach or group[0] == reach]
            groups = [group for group in groups if not any(group is one for one in linked)]
            groups.append(
                (reach.union(*(own for own, _ in linked)), [*(one for _, own in linked for one in own), part])
            )
        return [own for _, own in groups]


def _defined(values: Array, logs: Floats) -> Array:
    if ((is_nan := values != values) & (logs > -np.inf)).any():
        raise UndefinedError("it is not a number for some values", None, 'leave those out with a condition after "|"')
    return np.where(is_nan, 0.0, values)


class Integrals:
    def __init__(
        self,
        engine: Enumeration,
        posterior: Posterior,
        network: Network,
        plan: Plan,
        has_condition: bool,
        need: Need,
        level: int,
    ) -> None:
        self._engine, self._posterior, self._network = engine, posterior, network
        self._plan, self._has_condition, self._need, self._level = plan, has_condition, need, level
        self._variables = [
            at for field in plan.laws for at, one in enumerate(engine.model.variables) if one.name == field.name
        ]
        self.is_approximate = False
        self.points = 0  # visited so far
        self.is_simulated = len(plan.dimensions) > limits.QUADRATURE_UNKNOWNS
        self.tolerance = 1e-4 if self.is_simulated else TOLERANCES[len(plan.dimensions)]

    def as_points(self) -> Points | None:
        """If nothing is left to integrate."""
        if self._plan.dimensions or self._plan.integrals:
            return None
        return self._points(self._network, {})

    def _points(self, network: Network, values: dict[Axis, Formula]) -> Points:
        network, formulas = self._expanded(network, values, {})
        return Points(
            network, formulas[: len(formulas) - self._has_condition], formulas[-1] if self._has_condition else None
        )

    def masses(self) -> Weights:
        if (masses := masses_by_scores(self._plan, self._network, self._points)) is not None:
            self.is_simulated = False
            return masses

        def parts(at: _AtPoints) -> tuple[Floats, Floats]:
            event, *condition = at.formulas
            sides = (call("and", side, *condition) for side in (event, call("not", event)))
            logs = Logs.stack([at.chances(side)[0] for side in sides]) if condition else at.chances(event)
            return logs.data.T, np.ones(logs.data.T.shape)

        return Logs(self._totals(parts).logs[:, 1:])

    def mean(self) -> Array:
        # What hardly varies is only rounding noise about its centre, so something smooth is added and taken off again.
        def terms(first: Floats, *spreads: Floats) -> list[Floats]:
            lift = sum((1e-3 * one for one in spreads), np.full(1, 1e-5 * abs(self._centres[0])))
            return [first + lift, lift]

        lifted, lift = self._moments(terms, [one for own in self._plan.unfolded for one in own.spreads])
        return np.array([math.nan if lift == math.inf else self._centres[0] + (lifted - lift)])

    def covariance(self) -> Array:
        first, second, both = self._moments(lambda first, second: [first, second, first * second])
        is_variance = self._plan.formulas[0] is self._plan.formulas[1]
        return np.array([math.inf if is_variance and both == math.inf else both - first * second])

    def drawn(self, count: int) -> Floats:
        """The first formula at some draws for which the condition holds."""
        random, plan = default_rng(0), self._plan
        spots = self._draws(random, count, steps=6)
        for axis in (axis for axis in plan.own_laws if axis not in spots):
            spots[axis] = self._engine.likelihoods.laws.at(plan.own_laws[axis], Cells({})).draw(random, (count,))
        cells = Cells(self._derived(spots), shape=(count,))
        for field, law in plan.laws.items():
            cells = cells.with_fields(
                {field: self._engine.likelihoods.laws.at(law, cells, True).draw(random, (count,))}
            )
        values, *condition = (cells.flat(cells.value(formula)) for formula in plan.formulas)
        return np.asarray(values[np.isfinite(values) & (condition[0] == 1 if condition else True)])

    def _moments(self, terms: Callable[..., list[Floats]], more: Sequence[Formula] = ()) -> list[float]:
        """The means of some terms in the formulas' distances from their centres, given the condition."""

        def parts(at: _AtPoints) -> tuple[Floats, Floats]:
            logs, offsets = self._given_condition(at)
            offsets = [values - centre for values, centre in zip(offsets, self._centres, strict=True)]
            others = at.spread(at.formulas[len(self._plan.formulas) :])[1]
            factors = np.array(np.broadcast_arrays(np.ones(logs.shape), *terms(*offsets, *others)))
            sizes = np.where(
                logs > -np.inf,
                logs + np.log(np.abs(np.nan_to_num(factors, nan=np.inf, posinf=np.inf, neginf=np.inf))),
                -np.inf,
            )
            totals = Logs(sizes).sum(1).data if len(logs) > 1 else sizes
            shares = np.where(totals == np.inf, sizes == np.inf, np.nan_to_num(np.exp(sizes - totals)))
            return totals[:, 0].T, np.where(shares > 0, shares * np.sign(factors), 0.0).sum(1).T

        logs, ratios, errors = (column[:, 1:] for column in self._totals(parts, more))
        if logs[0, 0] == -np.inf:
            raise impossible_condition()
        return list(Values(logs, ratios, errors).means()[0].tolist())

    def _given_condition(self, at: _AtPoints) -> tuple[Floats, list[Array]]:
        logs, values = at.spread(at.formulas[: len(self._plan.formulas)])
        if self._has_condition:
            logs = np.where(truth(_defined(values.pop(), logs)), logs, -np.inf)
        return logs, [_defined(one, logs) for one in values]

    @cached_property
    def _centres(self) -> list[float]:
        """Moments are taken about a typical value, so that a large mean does not use up the accuracy."""
        logs, values = self._given_condition(self._at(self._rough, np.zeros(count_of(self._rough)), ()))
        is_typical = logs >= logs.max(0) - 1e-9
        usable = (one[is_typical & (logs > -np.inf) & np.isfinite(one)] for one in values)
        return [float(np.median(one)) if len(one) else 0.0 for one in usable]

    @cached_property
    def _rough(self) -> Spots:
        return self._draws(default_rng(0), _ROUGH, steps=0)

    def _draws(self, random: Generator, count: int, steps: int) -> Spots:
        spots = Sampler(self._network, self._plan.discrete).draw(random, count)
        for integral in self._plan.integrals:
            spots |= integral.draw(random, spots, count, steps)
        return spots | {axis: law.draw(random, (count,)) for axis, law in self._plan.outer.items()}

    def _derived(self, spots: Spots) -> Spots:
        for one in self._plan.unfolded:
            own = {axis: spots[axis] for axis in (*one.integral.axes, *one.integral.parents)} if one.integral else {}
            spots = spots | one.derive(own)
        return spots

    def _at(self, spots: Spots, log_density: Floats, more: Sequence[Formula]) -> _AtPoints:
        point, spots = helper_axis("point", len(log_density)), self._derived(spots)
        network = Network(
            {point: Conditional((point,), Factor((point,), Logs(log_density[None]).normalised()))},
            self._network.conditional,
            False,
        )
        numbers = {
            axis: own if axis.is_continuous else axis.domain.floats[own]
            for axis, own in spots.items()
            if axis.domain.is_numeric
        }
        values = {axis: table(own, position_of(point)) for axis, own in numbers.items()}
        positions = {axis: table(own, position_of(point)) for axis, own in spots.items() if not axis.is_continuous}
        if any(at in self._posterior.drawn for at in self._variables):
            raise InputError(
                "the next draw from an urn cannot stand in this integral", None, "work from `bayes sample`"
            )
        network, formulas = self._expanded(network, values, positions)
        return _AtPoints(network, point, [*formulas, *(fixed(one, values, positions) for one in more)])

    def _expanded(
        self, network: Network, values: dict[Axis, Formula], positions: Mapping[Axis, Formula]
    ) -> tuple[Network, list[Formula]]:
        engine, plan, values = self._engine, self._plan, dict(values)

        def bind(formula: Formula, given: Mapping[Field, Formula]) -> Formula:
            return engine.unknowns.bind(laws.get(formula, formula), given)

        unseen = Unseen(engine, self._posterior, network, bind, self._level)
        for axis in plan.paired:
            values[axis] = unseen.two_points(axis.name, plan.own_laws[axis], "spread")
        for axis, points in plan.stretched.items():
            values[axis] = unseen.stretches(
                axis.name, plan.own_laws[axis], [fixed(one, values, positions) for one in points]
            )
        originals = (engine.model.variables[at].law for at in self._variables)
        laws = {law: fixed(own, values, positions) for law, own in zip(originals, plan.laws.values(), strict=True)}
        formulas = [fixed(formula, values, positions) for formula in plan.formulas]
        condition = formulas.pop() if self._has_condition else None
        formulas = unseen.expanded(formulas, self._variables, self._need, condition)
        self.is_approximate |= unseen.is_approximate
        return unseen.network, formulas

    def _totals(self, parts: Callable[[_AtPoints], tuple[Floats, Floats]], more: Sequence[Formula] = ()) -> Values:
        """[1, part]: the density's own, then those for which `parts` gives each point's log size and ratio."""
        rough = self._at(self._rough, np.zeros(count := count_of(self._rough)), more)
        sizes = np.column_stack([np.zeros(count), parts(rough)[0]])
        step = max(32, _NUMBERS_AT_ONCE // rough.widest)

        # A formula's listed values need hold its mass only where the posterior has some.
        is_cut_off = any(
            node.op == "density" and node.value[1] for law in self._plan.laws.values() for node in law.cases()
        )
        least = self._log_density(self._rough).max() - 30 if is_cut_off and not self.is_simulated else -np.inf

        def leaf(spots: Spots, log_density: Floats) -> Values:
            values = Values.of(log_density, np.zeros((len(log_density), sizes.shape[1] - 1)))
            alive = np.flatnonzero(log_density > least)
            self.points += len(alive) * rough.widest
            for some in (alive[start : start + step] for start in range(0, len(alive), step)):
                own = taken(spots, some)
                logs, ratios = parts(self._at(own, log_density[some], more))
                if (is_infinite := (logs == np.inf).any(1)).any():  # one point that is right on a pole proves nothing
                    beside = {axis: self._nudged(axis, column, is_infinite) for axis, column in own.items()}
                    logs, ratios = parts(self._at(beside, log_density[some], more))
                values.logs[some, 1:], values.ratios[some, 1:] = logs + log_density[some, None], ratios
            return values

        self._refuse_what_floats_hide(lambda spots: np.hstack(parts(self._at(spots, np.zeros(count), more))))
        if self.is_simulated:
            draws = leaf(self._draws(default_rng(0), SIMULATED, steps=8), np.zeros(SIMULATED))
            return _weighted(draws, np.full(SIMULATED, -math.log(SIMULATED)))
        weights = self._network.joint(self._plan.discrete).logs().ravel()
        cells = np.flatnonzero(weights > (-40 if len(weights) > _MOST_CELLS_KEPT_WHOLE else -np.inf))
        hints = np.broadcast_to(
            Logs(np.where(sizes < np.inf, sizes, -np.inf)).sum(0).data - math.log(count), (len(cells), sizes.shape[1])
        )
        nest = Nest(self._plan.dimensions, lambda spots: leaf(spots, self._log_density(spots)))
        totals = _weighted(nest.totals(cells_numbered(self._plan.discrete, cells), hints), weights[cells])
        if (totals.errors[totals.logs < np.inf] > 4 * ACCURACY).any():
            remedy = "it may not exist, or the formula may jump too often; work from `bayes sample`"
            raise UntrustedError("the integral does not settle as it is refined", None, remedy)
        return totals

    def _refuse_what_floats_hide(self, parts: Callable[[Spots], Floats]) -> None:
        """Much of Beta(10, 0.1) is nearer to 1 than a float can tell. That matters to logit(p), but not to p."""
        laws = dict(self._plan.outer)
        for one in self._plan.integrals:
            chances = self._network.joint(one.parents).plain().ravel() if one.parents else np.ones(1)
            laws |= {axis: one.marginal(axis, chances) for axis in one.axes if not Coordinate.of(axis).is_free}
        for axis, *_, extra_decades in self._plan.dimensions:
            for last, end in crowded_ends(axis, laws[axis], extra_decades) if axis in laws else ():
                with suppress(UndefinedError):
                    near, at = (parts(self._rough | {axis: np.full(_ROUGH, value)}) for value in (last, end))
                    if np.allclose(np.exp(near), np.exp(at), 1e-5, 1e-9):
                        continue
                cause = f"the answer depends on values of {axis.name} nearer to {end:g} than a float can tell"
                raise UntrustedError(cause, None, f"ask about {axis.name} itself, or give it a milder prior")

    def _nudged(self, axis: Axis, values: Array, which: Mask) -> Array:
        return values + which * 1e-14 * (self._rough[axis][0] - values) if axis.is_continuous else values

    def _log_density(self, spots: Spots) -> Floats:
        """Given the discrete unknowns."""
        logs = np.zeros(count_of(spots))
        for one in self._plan.integrals:
            own = {axis: spots[axis] for axis in (*one.axes, *one.parents)}
            logs = logs + one.quick_log_density(own) - one.log_masses[cell_of(one.parents, own)]
        return sum((law.density(spots[axis]).data for axis, law in self._plan.outer.items()), logs)


def _weighted(values: Values, log_weights: Floats) -> Values:
    weighted = values._replace(logs=values.logs + log_weights[:, None])
    return added(weighted, np.zeros(1, np.int64), np.zeros(len(log_weights), np.int64))
