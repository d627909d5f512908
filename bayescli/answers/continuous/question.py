"""A query about a posterior with continuous unknowns. Where it touches none, it is answered as on a grid."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from bayescli.answers.cloud import Cloud, Detail
from bayescli.answers.continuous.curves import DistributionCurve, SplineCurve
from bayescli.answers.continuous.integrals import SIMULATED, Integrals
from bayescli.answers.continuous.plan import Plan
from bayescli.answers.continuous.summaries import summaries
from bayescli.answers.mixture import Mixture
from bayescli.answers.points import UndefinedError, impossible_condition
from bayescli.answers.question import Question
from bayescli.answers.roots import solve
from bayescli.answers.statistics import Ranked
from bayescli.answers.unseen import Need
from bayescli.answers.values import Values, objects
from bayescli.engines.continuous.engine import solutions_of
from bayescli.engines.continuous.forms import normal_form
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.continuous.linear import degree, divisors, is_unknown
from bayescli.engines.continuous.marginals import Marginal, distribution_of
from bayescli.engines.continuous.regression import Regression
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.engines.supposing import supposed
from bayescli.engines.unknowns import fixed
from bayescli.model import limits
from bayescli.model.axes import Array, Axis
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution
from bayescli.model.errors import InputError, UntrustedError, quoted
from bayescli.model.formula import ZERO, Field, Formula, call, number, value_of
from bayescli.model.queries import Query
from bayescli.model.weights import Floats, Logs, Weights

_DRAWS = 2000
_MOST_VALUES = 500
_MOST_POINTS = 400_000
_FAR = 1e-3
_MOST_BLOCKS_TOGETHER = 3


def _atoms(draws: Floats) -> list[float]:
    """Values with a probability of their own."""
    values, counts = np.unique(draws, return_counts=True)
    return list(values[counts > max(3, len(draws) / 200)].tolist())


def reaching(query: Query, engine: Enumeration, posterior: Posterior) -> Posterior:
    """With any members of a `for` that only the query names."""
    formulas = [formula for formula in (*query.subjects, query.condition) if formula]
    names = {field.name for formula in formulas for field in formula.fields}
    for variable in reversed(engine.model.variables) if names else ():
        if variable.name in names or any(
            need.name == variable.name for one in engine.model.variables for need in one.needs
        ):
            formulas.append(variable.law)
    axes = (axis for formula in formulas for axis in engine.unknowns.bind(formula, query.covariates).axes)
    return posterior.including(axes)


class ContinuousQuestion(Question):
    aim, enough = 1e-6, 3e-5

    def __init__(self, query: Query, engine: Enumeration, posterior: Posterior, exact: bool) -> None:
        self._is_repeated = False  # whether the same integral is about to be taken many times
        self._visited = 0
        super().__init__(query, engine, reaching(query, engine, posterior), exact)

    @property
    def _solution(self) -> Solution:
        return solutions_of(self._posterior)[0]

    def values(self) -> Values:
        if self._query.kind == "bayes_factor" and not self._solution.has_proper_prior:
            raise UndefinedError(
                "the prior is improper, so it gives no odds", None, "give each parameter a proper prior"
            )
        return super().values()

    def _laws(self, formulas: Sequence[Formula]) -> dict[Field, Formula]:
        variables = (self._engine.model.variables[at] for at in self._variables(formulas))
        return {Field(variable.name): self._bound(variable.law, {}) for variable in variables}

    def _axes(self, *formulas: Formula) -> set[Axis]:
        """The continuous ones, with those that the condition and the next values bring."""
        everything = [*formulas, self._condition, *self._laws(formulas).values()]
        return {axis for formula in everything if formula for axis in formula.axes if axis.is_continuous}

    def _integrals(self, formulas: Sequence[Formula], need: Need, level: int = 0) -> Integrals:
        laws, condition = self._laws(formulas), self._condition
        plan = Plan(self._engine, self._solution, formulas, condition, laws, need, self._is_repeated, self._exact)
        if self._exact and plan.dimensions:
            self._refuse_exact("an integral")
        return Integrals(self._engine, self._posterior, self._network, plan, bool(condition), need, level)

    def _measured(self, formulas: Sequence[Formula], need: Need, level: int, measure: str) -> tuple[Array, bool]:
        if not self._axes(*formulas):
            return super()._measured(formulas, need, level, measure)
        integrals = self._integrals(formulas, need, level)
        result = getattr(integrals.as_points() or integrals, measure)()
        self._visited += integrals.points
        if self._visited > limits.QUERY_POINTS:  # a quantile or a mode takes hundreds of integrals
            cause = f"{quoted(self._query.text)} has not settled within the limit of {limits.QUERY_POINTS:,} points"
            raise UntrustedError(cause, None, "the formula may jump too often; work from `bayes sample`")
        if integrals.is_simulated:
            warning = f"{self._query.text} joins too many unknowns to integrate, so it was simulated"
            self._engine.warnings[f"{warning}: its error is about {1 / math.sqrt(SIMULATED):.1g} sd"] = None
        return result.data if isinstance(result, Weights) else result, integrals.is_approximate

    def _mixture(self, subject: Formula) -> Mixture | None:
        return None if self._axes(subject) else super()._mixture(subject)

    def _are_independent(self, first: Formula, second: Formula) -> bool:
        if not self._axes(first, second):
            return super()._are_independent(first, second)
        blocks = [self._solution.blocks_of(self._axes(one)) for one in (first, second)]
        is_apart = set(blocks[0]).isdisjoint(blocks[1]) and not any(one.parents for own in blocks for one in own)
        return is_apart and super()._are_independent(first, second)

    def _terms(self, subject: Formula, *others: Formula) -> Sequence[Formula]:
        has_many = len(self._solution.blocks_of(self._axes(subject, *others))) > _MOST_BLOCKS_TOGETHER
        return subject.args if subject.op == "+" and has_many else super()._terms(subject, *others)

    def _marginal(self, subject: Formula) -> Marginal | None:
        """If the subject is just one continuous unknown."""
        if subject.op != "axis" or not subject.value.is_continuous or self._condition:
            return None
        return self._solution.marginals(self._solution.block_of[subject.value])[subject.value]

    def _mean(self, subject: Formula) -> Array:
        if not self._exact and (marginal := self._marginal(subject)):
            return distribution_of(marginal).moments()[0]
        if self._passes_a_pole(subject):
            return np.array([math.nan])
        return super()._mean(subject)

    def _covariance(self, first: Formula, second: Formula) -> Array:
        if first is second and not self._exact and (marginal := self._marginal(first)):
            return distribution_of(marginal).moments()[1]
        if any(map(self._passes_a_pole, {first, second})):
            return np.array([math.inf if first is second else math.nan])
        return super()._covariance(first, second)

    def _may_diverge(self, subject: Formula) -> bool:
        """A family knows its own mean, and whether it has one."""
        is_family = subject.op == "field" and all(law.op == "family" for law in self._laws([subject]).values())
        return not (is_family and not self._condition) and super()._may_diverge(subject)

    def _passes_a_pole(self, subject: Formula) -> bool:
        """A ratio has no mean if its divisor can go through 0, however seldom: too seldom for an integral to notice."""
        return any(
            self._masses(call("<", divisor, ZERO)).is_positive().all()
            for divisor in divisors(subject)
            if any(axis.is_continuous for axis in divisor.axes) and degree(divisor, is_unknown) < math.inf
        )

    def _tail(self, subject: Formula, op: str, x: float) -> float:
        return float(self._masses(call(op, subject, number(x))).normalised().plain()[0, 0])

    def _drawn(self, subject: Formula) -> tuple[Floats, float]:
        """Some of its values in order, and how closely its tails can be known."""
        self._refuse_exact("a quantile")
        self._is_repeated = True
        integrals = self._integrals([call("<", subject, number(0))], "distribution")
        return np.sort(self._integrals([subject], "distribution").drawn(_DRAWS)), max(integrals.tolerance, 1e-9)

    def _quantiles(self, subject: Formula, levels: Sequence[Fraction]) -> list[Array]:
        if not self._axes(subject):
            return super()._quantiles(subject, levels)
        if marginal := self._marginal(subject):
            law = distribution_of(marginal)
            return [
                law.bounds()[int(one)] + 0.0 if one in (0, 1) else quantiles(law, np.array([float(one)]))
                for one in levels
            ]
        if any(level in (0, 1) for level in levels):
            raise UndefinedError("its values may have no end", None, "use a level between 0 and 1")
        if predictive := self._predictive(subject, is_far=any(min(one, 1 - one) < _FAR for one in levels)):
            return [quantiles(predictive, np.array([float(level)]), within=1e-11) for level in levels]
        draws, within = self._drawn(subject)
        return [np.array([self._quantile(subject, level, draws, within)]) for level in levels]

    def _predictive(self, subject: Formula, is_far: bool) -> Distribution | None:
        """If the subject is just a next value, and that has a closed form or the integral's own points will do."""
        laws = list(self._laws([subject]).values())
        if subject.op != "field" or self._condition or len(laws) != 1 or laws[0].op != "family":
            return None
        blocks, is_single = self._solution.blocks_of(laws[0].axes), len(self._axes(subject)) == 1
        is_linear = normal_form(laws[0]) and all(isinstance(one, Regression) for one in blocks)
        is_closed = is_linear and all(one.is_closed for one in blocks)
        # One unknown is quickly integrated again for each value that is tried.
        if (is_far and not is_closed) or (is_single and not is_linear):
            return None
        cloud = Cloud(self._engine, self._posterior, laws[0], Detail(1e-12, _MOST_POINTS))
        if cloud.is_closed or cloud.is_simulated or is_far:
            return cloud.predictive({}) if cloud.is_closed else None
        low, high = quantiles(predictive := cloud.predictive({}), np.array([[0.05], [0.95]]), within=1e-3)
        return None if cloud.is_rough({}, high - low).any() else predictive

    def _quantile(self, subject: Formula, level: Fraction, draws: Floats, within: float) -> float:
        def tail(x: float, upper: bool) -> float:
            return self._tail(subject, ">" if upper else "<=", x)

        if len(draws) < 20:  # the condition is rare
            return solve(tail, level, 0.0, 1.0, False, within)
        centre, *sides = np.quantile(draws, np.clip(float(level) + np.array([0, -0.02, 0.02]), 0, 1), method="lower")
        if (draws % 1 == 0).all() and abs(draws).max() < 1e15:
            whole = solve(tail, level, centre, max(1.0, np.ptp(sides) / 4), True)
            if self._tail(subject, "<", whole) < level:
                return whole
        if atoms := _atoms(draws):
            at = bisect_left(atoms, True, key=lambda atom: tail(atom, False) >= float(level) * (1 - 1e-9))
            if at < len(atoms) and self._tail(subject, "<", atoms[at]) < level:
                return float(atoms[at])
        return solve(tail, level, float(centre), float(np.ptp(sides) / 4 or abs(centre) / 100 or 1), False, within)

    def _shape(self, subject: Formula, level: Fraction) -> Array:
        if not self._axes(subject):
            return super()._shape(subject, level)
        is_mode = self._query.kind == "mode"
        if marginal := self._marginal(subject):
            if is_mode:
                return summaries([marginal], self._exact).mode
            return objects([DistributionCurve(distribution_of(marginal)).highest_density(level)])
        if (predictive := self._predictive(subject, is_far=1 - level < 10 * _FAR)) and not predictive.is_discrete:
            own = DistributionCurve(predictive)
            return np.array([own.mode()]) if is_mode else objects([own.highest_density(level)])
        draws, within = self._drawn(subject)
        values = np.unique(draws)
        if len(values) < len(draws) / 4:
            ranked = self._by_value(subject, values)
            return ranked.mode() if is_mode else objects(ranked.highest_density(level))
        if atoms := _atoms(draws):
            if not is_mode:
                raise UndefinedError(
                    f"{atoms[0]:g} has a probability of its own, and no density", None, "ask for an interval"
                )
            return np.array([max(atoms, key=lambda atom: self._tail(subject, "==", atom))])
        ends = [self._quantile(subject, end, draws, within) for end in SplineCurve.ENDS]
        curve = SplineCurve(lambda x: self._tail(subject, "<=", x), draws, *ends)
        return np.array([curve.mode()]) if is_mode else objects([curve.highest_density(level)])

    def _by_value(self, subject: Formula, values: Floats) -> Ranked:
        """For a subject with few values, those that were drawn and the whole numbers between them."""
        if not len(values):
            raise impossible_condition()
        if (values % 1 == 0).all() and np.ptp(values) < _MOST_VALUES:
            values = np.arange(values[0], values[-1] + 1)
        logs = Logs.join(
            [self._masses(call("==", subject, number(one))).normalised()[:, :1] for one in values.tolist()], 1
        )
        rest = Logs.ones(1, 1) - logs.sum()  # it counts towards a level, but can never be among the likeliest
        return Ranked(values, logs, rest.plain())

    def _at_peak(self, subject: Formula) -> Array:
        kind = self._query.kind
        if subject.fields or self._condition:
            return super()._at_peak(subject)
        peak = self._solution.peak(with_priors=kind == "map")
        if lost := next((axis for axis in subject.axes if axis not in peak), None):
            what = "posterior" if kind == "map" else "likelihood"
            raise UndefinedError(f"the {what} has no single peak in {lost.name}", None, "ask for its median")
        return Cells({axis: peak[axis] for axis in subject.axes}, self._exact).value(subject)

    def _plugged(self, formula: Formula) -> Formula:
        axes = [axis for axis in formula.axes if axis.rank[0] >= 0]
        if self._query.plugin == "mean" and (
            labelled := next((one for one in axes if not one.domain.is_numeric), None)
        ):
            raise InputError(f"{quoted(labelled.name)} has labels, and so no mean to plug in", None, "use plugin=map")

        def estimate(subject: Formula) -> Formula:
            query = Query(self._query.text, self._query.plugin, self._query.place, (subject,))
            values = ContinuousQuestion(query, self._engine, self._posterior, self._exact).values()
            assert not isinstance(values, Weights)
            return number(values.tolist()[0])

        discrete = (axis for axis in axes if self._query.plugin == "map" and not axis.is_continuous)
        positions = {axis: number(int(self._solution.peak(with_priors=True)[axis][0])) for axis in discrete}
        return fixed(formula, {axis: estimate(value_of(axis)) for axis in axes if axis.domain.is_numeric}, positions)

    def _observe(self, variable: int, law: Formula, value: Formula) -> None:
        seen = supposed(
            self._engine.model, variable, Cells({}, self._engine.is_exact).value(value).tolist()[0], self._given
        )
        self._posterior = self._engine.infer(seen, self._posterior)
        if not self._posterior.is_possible().all():
            raise impossible_condition()
