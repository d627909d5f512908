"""One query, put to a posterior on a grid."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from operator import add

import numpy as np

from bayescli.answers.mixture import Mixture
from bayescli.answers.points import Points, UndefinedError, axes_of, impossible_condition, is_large
from bayescli.answers.roots import solve
from bayescli.answers.statistics import Ranked, compared, root
from bayescli.answers.unseen import Need, Unseen, unseen_variables
from bayescli.answers.values import Values, objects
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor, first_peak
from bayescli.engines.laws import is_discrete
from bayescli.engines.posterior import Posterior
from bayescli.engines.unknowns import fixed
from bayescli.model.axes import Array, Axis, TooLargeError
from bayescli.model.cells import Cells
from bayescli.model.distributions import IrrationalError
from bayescli.model.errors import InputError, UntrustedError, quoted
from bayescli.model.formula import COMPARISONS, Field, Formula, call, number, value_of
from bayescli.model.quadrature import LEVELS
from bayescli.model.queries import Query
from bayescli.model.rationals import floats, quotient
from bayescli.model.weights import Weights

_SETTLED = 1e-7  # each level about doubles the digits, so the last is far closer than its change
_TRUSTED = 1e-6
_CONVERGING = 1e-2
_FAR_TAIL = Fraction(1, 10**12)
_MOST_PIECES = 10
_HALF = Fraction(1, 2)


class Question:
    aim, enough = _SETTLED, _TRUSTED

    def __init__(self, query: Query, engine: Enumeration, posterior: Posterior, exact: bool) -> None:
        self._query = query
        self._engine = engine
        self._exact = exact
        self._given = dict(query.covariates)
        self._posterior = posterior
        self._subjects = [self._bound(subject, {}) for subject in query.subjects]
        self._condition = query.condition and self._bound(query.condition, {})
        if self._condition and self._condition.fields:
            self._take_exact_values(self._condition)
        self._network = self._posterior.network if exact == engine.is_exact else self._posterior.network.in_logs()

    def values(self) -> Values:
        kind, level, (subject, *others) = self._query.kind, self._query.level or Fraction(0), self._subjects
        if kind in ("P", "odds", "bayes_factor"):
            return self._chance(kind, subject)
        if kind == "mean":
            return self._mean(subject)
        if kind in ("sd", "cov"):
            covariance = self._covariance(subject, others[0] if others else subject)
            return root(covariance) if kind == "sd" else covariance
        if kind == "corr":
            spread = self._covariance(subject, subject) * self._covariance(others[0], others[0])
            if not (spread > 0).all():
                raise UndefinedError("one of the two does not vary", None, "ask for cov() instead")
            return np.clip(quotient(self._covariance(subject, others[0]), root(spread)), -1, 1)
        if kind == "interval":
            return objects(np.stack(self._quantiles(subject, [(1 - level) / 2, (1 + level) / 2]), axis=1).tolist())
        if kind in ("median", "quantile"):
            return self._quantiles(subject, [_HALF if kind == "median" else level])[0]
        values = self._shape(subject, level) if kind in ("mode", "hdi") else self._at_peak(subject)
        labels = self._query.labels
        return values if labels is None else objects([labels.names[int(position)] for position in values])

    def _refuse_exact(self, what: str) -> None:
        if self._exact:
            raise IrrationalError(what)

    def _bound(self, formula: Formula, given: Mapping[Field, Formula]) -> Formula:
        formula = self._engine.unknowns.bind(formula, {**self._given, **given})
        return self._plugged(formula) if self._query.plugin else formula

    def _plugged(self, formula: Formula) -> Formula:
        """With each parameter at its estimate."""
        posterior, axes = self._posterior, [axis for axis in formula.axes if axis.rank[0] >= 0]
        if self._query.plugin == "map":
            peak = posterior.peak_with(axes)
            numeric = [axis for axis in axes if axis.domain.is_numeric]
            values = {axis: number(axis.domain.numbers(self._exact).tolist()[peak[axis]]) for axis in numeric}
            return fixed(formula, values, {axis: number(peak[axis]) for axis in axes})
        if labelled := next((axis for axis in axes if not axis.domain.is_numeric), None):
            raise InputError(f"{quoted(labelled.name)} has labels, and so no mean to plug in", None, "use plugin=map")
        means = {axis: number(Points(posterior.network, [value_of(axis)]).mean().tolist()[0]) for axis in axes}
        return fixed(formula, means, {})

    def _plugged_urn(self, chances: Factor) -> Factor:
        if self._query.plugin != "map":
            raise InputError("an urn's counts have no mean to plug in", None, "use plugin=map")
        peak = self._posterior.peak_with(chances.axes)
        return Factor((), chances.weights[(slice(None), *(peak[axis] for axis in chances.axes))])

    def _take_exact_values(self, condition: Formula) -> None:
        """`| next x == 3.2` has probability 0 for a continuous x, and means one more observation."""
        for part in condition.args if condition.op == "and" else [condition]:
            field, value = part.args if part.op == "==" else (part, part)
            if field.op != "field" or value.axes or value.fields:
                continue
            variable = next((one for one in self._engine.model.variables if Field(one.name) == field.value), None)
            law = variable and self._bound(variable.law, {})
            if variable and law and not law.fields and not is_discrete(law):
                self._observe(self._engine.model.variables.index(variable), law, value)
                self._given[field.value] = value
        self._subjects = [self._bound(subject, {}) for subject in self._subjects]
        self._condition = self._bound(condition, {})

    def _observe(self, variable: int, law: Formula, value: Formula) -> None:
        engine = self._engine
        seen = engine.predictive(
            law, engine.is_exact, lambda cells: engine.likelihoods.laws.at(law, cells).density(cells.value(value))
        )
        self._posterior = self._posterior.times(seen)
        if not self._posterior.evidence.is_positive().all():
            raise impossible_condition()

    def _variables(self, formulas: Sequence[Formula]) -> list[int]:
        fields = frozenset().union(*(formula.fields for formula in [*formulas, self._condition] if formula))
        return unseen_variables(self._engine.model, fields, self._given) if fields else []

    def _points(self, formulas: Sequence[Formula], need: Need, level: int = 0) -> tuple[Points, bool]:
        """And whether they are approximate."""
        if not (variables := self._variables(formulas)):
            return Points(self._network, formulas, self._condition), False
        unseen = Unseen(
            self._engine,
            self._posterior,
            self._network,
            self._bound,
            level,
            self._plugged_urn if self._query.plugin else None,
        )
        distinct = list(dict.fromkeys(formulas))
        expanded = unseen.expanded(distinct, variables, need, self._condition)
        subjects = [expanded[distinct.index(formula)] for formula in formulas]
        return Points(unseen.network, subjects, expanded[-1] if self._condition else None), unseen.is_approximate

    def _measured(self, formulas: Sequence[Formula], need: Need, level: int, measure: str) -> tuple[Array, bool]:
        """`measure` names a method of the points."""
        points, is_approximate = self._points(formulas, need, level)
        result = getattr(points, measure)()
        return result.data if isinstance(result, Weights) else result, is_approximate

    def _settled(self, formulas: Sequence[Formula], need: Need, measure: str, rough: float = 0.0) -> Array:
        """Refined until it stops changing, where the variables' values could not all be taken exactly."""
        before, change, aim, enough = None, np.inf, max(rough, self.aim), max(rough, self.enough)
        for level in LEVELS:
            try:
                now, is_approximate = self._measured(formulas, need, level, measure)
            except TooLargeError:
                if before is None or change > enough:
                    raise
                return before
            if not is_approximate:
                return now
            if before is not None:
                scale = np.maximum(1, np.abs(now)) if need == "distribution" else np.abs(now)  # masses are logs
                change = float(np.where(now == before, 0, np.abs(now - before) / scale).max())
                if not change > aim:
                    return now
            before = now
        if change > enough:
            cause = f"{quoted(self._query.text)} does not settle as its sum or integral is refined"
            raise UntrustedError(
                cause, None, "it may not exist, or the formula may jump too often; work from `bayes sample`"
            )
        return now

    def _masses(self, event: Formula) -> Weights:
        if event.op in COMPARISONS and is_large(event) and not (event.fields or self._condition or self._exact):
            left, right = event.args
            are_plain = all(len(side.axes) == 1 or (side.axes and not is_large(side)) for side in event.args)
            if are_plain and not (left.is_wide or right.is_wide) and self._are_independent(left, right):
                return compared(event.op, self._ranked(left, True), self._ranked(right, True))
        numbers = Cells({}, self._exact).numbers
        masses = numbers(self._settled([event], "distribution", "masses"))
        if not masses.is_positive().any(-1).all():
            raise impossible_condition()
        return masses

    def _chance(self, kind: str, event: Formula) -> Weights:
        masses = self._masses(event)
        if kind == "P":
            return masses.normalised()[:, 0]
        if kind == "bayes_factor":
            before = type(self)(self._query, self._engine, self._engine.prior, self._exact)
            prior = before._masses(before._subjects[0])
            if not prior.is_positive().all():
                raise UndefinedError(
                    "the condition's prior probability is 0 or 1", None, "no evidence can move it: ask P()"
                )
            masses = masses / prior
        return masses[:, 0] / masses[:, 1]

    def _mixture(self, subject: Formula) -> Mixture | None:
        """If the subject is just the next value of one numeric variable."""
        variables = self._variables([subject])
        if subject.op != "field" or self._condition or len(variables) != 1:
            return None
        variable = self._engine.model.variables[variables[0]]
        return None if variable.outcomes else Mixture(self._engine, self._network, self._bound(variable.law, {}))

    def _terms(self, subject: Formula, *others: Formula) -> Sequence[Formula]:
        """A sum is taken term by term where all of them together would be too many points."""
        model = self._engine.model
        laws = [self._bound(model.variables[at].law, {}) for at in self._variables([subject, *others])]
        return subject.args if subject.op == "+" and is_large(subject, *others, *laws) else [subject]

    def _mean(self, subject: Formula) -> Array:
        if mixture := self._mixture(subject):
            return mixture.moments()[0]
        if len(terms := self._terms(subject)) > 1:
            return reduce(add, map(self._mean, terms))
        if self._may_diverge(subject):  # two infinite halves could cancel, and pass for a mean
            self._settled([call("abs", subject)], "mean", "mean", _CONVERGING)
        return self._settled([subject], "mean", "mean")

    def _may_diverge(self, subject: Formula) -> bool:
        laws = [self._engine.model.variables[at].law for at in self._variables([subject])]
        has_pole = any(node.op in ("1/", "tan", "^") and node.fields for node in subject.walk())
        parts = (node for law in laws for node in law.walk())
        return has_pole or any(node.op == "density" or (node.op == "family" and node.value.bulk) for node in parts)

    def _covariance(self, first: Formula, second: Formula) -> Array:
        if first is second and (mixture := self._mixture(first)):
            return mixture.moments()[1]
        left, right = self._terms(first, second), self._terms(second, first)
        if len(left) * len(right) > 1:
            return reduce(add, (self._covariance(one, other) for one in left for other in right))
        if not self._condition and self._are_independent(first, second):
            return Cells({}, self._exact).constant(0)
        return self._settled([first, second], "spread", "covariance")

    def _are_independent(self, first: Formula, second: Formula) -> bool:
        def reach(formula: Formula) -> set[Axis | int]:
            variables = self._variables([formula])
            laws = [self._bound(self._engine.model.variables[at].law, {}) for at in variables]
            return {
                *variables,
                *(axis for one in self._network.ancestry(axes_of(formula, *laws)) for axis in one.children),
            }

        return reach(first).isdisjoint(reach(second))

    def _is_continuous(self, subject: Formula) -> bool:
        laws = (self._engine.model.variables[at].law for at in self._variables([subject]))
        return not all(map(is_discrete, laws))

    def _ranked(self, subject: Formula, needs_ends: bool = False) -> Ranked:
        points, is_approximate = self._points([subject], "distribution")
        if is_approximate and needs_ends:
            raise UndefinedError("its values may have no end", None, "use a level between 0 and 1")
        return points.ranked(needs_ends)

    def _quantiles(self, subject: Formula, levels: Sequence[Fraction]) -> list[Array]:
        mixture = self._mixture(subject)
        if mixture and not (mixture.is_discrete and (self._exact or mixture.support() is not None)):
            return [np.array([mixture.quantile(level)]) for level in levels]
        if not self._is_continuous(subject) or (self._condition and not subject.fields):
            ranked = self._ranked(subject, needs_ends=any(min(level, 1 - level) < _FAR_TAIL for level in levels))
            return [ranked.quantile(level) for level in levels]
        self._refuse_exact("a quantile")
        if any(level in (0, 1) for level in levels):
            raise UndefinedError("its values may have no end", None, "use a level between 0 and 1")

        def tail(x: float, upper: bool) -> float:
            return float(self._masses(call(">" if upper else "<=", subject, number(x))).normalised().plain()[0, 0])

        return [np.array([solve(tail, level, 0.0, 1.0, is_whole=False)]) for level in levels]

    def _shape(self, subject: Formula, level: Fraction) -> Array:
        is_mode = self._query.kind == "mode"
        if subject.op == "position" and not self._condition:
            return first_peak(self._network.joint((subject.value,)))
        if not (subject.fields and self._is_continuous(subject)):
            ranked = self._ranked(subject, needs_ends=level == 1)
            if is_mode:
                return ranked.mode()
            regions = ranked.highest_density(level)
            if len(regions[-1]) > _MOST_PIECES:
                warning = (
                    f"{self._query.text} is ragged, as the grid gives neighbouring values uneven shares: use interval()"
                )
                self._engine.warnings[warning] = None
            return objects(regions)
        self._refuse_exact("a density")
        if (mixture := self._mixture(subject)) is None:
            cause = f"{self._query.kind}() needs a density, which is known only for a continuous variable by itself"
            raise InputError(cause, None, "ask for its median or an interval")
        return np.array([mixture.mode()]) if is_mode else objects([mixture.highest_density(level)])

    def _at_peak(self, subject: Formula) -> Array:
        kind = self._query.kind
        if subject.fields or self._condition:
            raise InputError(f"{kind}() takes parameters, and no condition", None, "for those, ask mode()")
        peak = self._posterior.peak_with(list(subject.axes)) if kind == "map" else self._posterior.most_likely
        if flat := next((axis for axis in subject.axes if axis not in peak), None):
            raise UndefinedError(
                f"the likelihood is the same for every {flat.name}", None, "no likelihood that was observed mentions it"
            )
        values = Cells({axis: np.array([peak[axis]]) for axis in subject.axes}, self._exact).value(subject)
        return floats(values) if self._query.labels else values
