"""A query about a posterior that is draws. If they are too few for it, the chains are run on."""

import math
from fractions import Fraction

import numpy as np

from bayescli.answers.points import UndefinedError, impossible_condition, truth
from bayescli.answers.question import Question
from bayescli.answers.sample import next_values
from bayescli.answers.sampled.tails import usable_moments
from bayescli.answers.sampled.weighted import Weighted, resampled
from bayescli.answers.statistics import Ranked
from bayescli.answers.unseen import unseen_variables
from bayescli.answers.values import Values, objects
from bayescli.engines.continuous.engine import solutions_of
from bayescli.engines.continuous.integral import every_cell
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.faults import formula_fault
from bayescli.engines.laws import is_discrete
from bayescli.engines.posterior import Posterior
from bayescli.engines.sampling.diagnostics import health
from bayescli.engines.unknowns import fixed
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, UnconvergedError, quoted
from bayescli.model.formula import Field, Formula, number, value_of
from bayescli.model.method import CHAINS
from bayescli.model.queries import Query
from bayescli.model.rough import Rough, error_of
from bayescli.model.weights import Floats, Logs, Weights

_SIMULATED = 100_000  # next values, over all draws
_MOST_POINTS = 2_000_000
_FEWEST_GIVEN = 200  # draws that a condition must leave
_FEWEST_BEYOND = 8  # draws that must lie beyond a quantile


class SampledQuestion:
    def __init__(self, query: Query, engine: Enumeration, posterior: Posterior, exact: bool = False) -> None:
        self._query, self._engine, self._posterior = query, engine, posterior
        self._solution = solutions_of(posterior)[0]
        self._chains = self._solution.chains
        self._given = dict(query.covariates)
        self._subjects = list(map(self._bound, query.subjects))
        self._condition = query.condition and self._bound(query.condition)
        formulas = [*self._subjects, *filter(None, [self._condition])]
        fields = frozenset().union(*(formula.fields for formula in formulas))
        variables = (engine.model.variables[at] for at in unseen_variables(engine.model, fields, self._given))
        self._laws = {Field(one.name): self._bound(one.law) for one in variables}
        self._axes = sorted(
            {axis for one in [*formulas, *self._laws.values()] for axis in one.axes}, key=lambda axis: axis.rank
        )
        urns = [one.name for one in engine.model.variables if one.is_urn and Field(one.name) in self._laws]
        if urns and not self._is_exact:
            cause = f"{quoted(urns[0])} is drawn from an urn, which sampling cannot follow"
            raise InputError(cause, None, "ask about its parameters")

    def values(self) -> Values:
        query = self._query
        if self._is_exact and query.kind != "bayes_factor":
            return Question(query, self._engine, self._solution.discrete, exact=False).values()
        if query.kind in ("map", "mle"):
            return self._at_peak()
        while (shortfall := self._shortfall(points := self.points())) > 1:
            if not self._chains.extend(min(4, 1.2 * shortfall)):
                if not points.masses.any():
                    raise impossible_condition()
                cause = f"the budget gives too few draws that bear on {quoted(query.text)}"
                remedy = (
                    "it is about something rare: give what is known as observations, or allow more with --budget 10"
                )
                raise UnconvergedError(cause, None, remedy)
        return objects([self.answer(points)])

    def points(self) -> Weighted:
        chains, random = self._chains, self._chains.random("next values")
        positions = {axis: values[None] for axis, values in chains.spots(self._axes).items()}
        weights: Floats = np.ones((1, chains.size))
        summed = chains.chances(axis for axis in self._axes if not axis.is_continuous)
        if summed and summed[1].size <= _MOST_POINTS:
            positions |= {axis: own[:, None] for axis, own in every_cell(summed[0]).items()}
            weights = summed[1].T
        repeats = max(1, _SIMULATED // weights.size) if self._laws else 1
        positions = {axis: np.tile(own, (repeats if len(own) > 1 else 1, 1)) for axis, own in positions.items()}
        weights = np.tile(weights, (repeats, 1))
        cells, seen = Cells(positions, shape=weights.shape), self._exact_values()
        for field, law in self._laws.items():
            if field in seen:
                values = cells.value(seen[field])
                logs = self._engine.likelihoods.laws.at(law, cells).density(values).data
                weights = weights * np.nan_to_num(np.exp(logs - np.nanmax(logs)))
            else:
                values = next_values(self._engine, law, cells, random)
                weights = weights * (values == values)
            cells = cells.with_fields({field: np.nan_to_num(values, posinf=np.inf)})
        if self._condition:
            weights = weights * truth(self._defined(self._condition, cells, weights))
        return Weighted([self._defined(subject, cells, weights) for subject in self._subjects], weights)

    def answer(self, points: Weighted) -> object:
        kind, level, labels = self._query.kind, float(self._query.level or 0), self._query.labels
        if kind in ("P", "odds", "bayes_factor"):
            return self._chance(points)
        if kind in ("mean", "sd", "cov", "corr"):
            self._refuse_heavy_tails(points, 1 if kind == "mean" else 2)
            return points.mean() if kind == "mean" else points.covariance(kind)
        if kind in ("median", "quantile", "interval"):
            quantiles = points.quantiles(self._levels)
            return quantiles if kind == "interval" else quantiles[0]
        subject = self._subjects[0]
        ends = subject.value.domain.ends if subject.op == "axis" else (-math.inf, math.inf)
        if kind == "mode":
            mode = points.likeliest() if points.is_discrete else points.mode(ends)
            return labels.names[int(mode)] if labels else mode
        if not points.is_discrete:
            return points.highest_density(level, ends)
        values, chances = points.chances()
        return Ranked(values, Logs.lift(chances[None])).highest_density(Fraction(level))[0]

    @property
    def _is_exact(self) -> bool:
        return not self._query.plugin and self._chains.exact_axes.issuperset(self._axes)

    @property
    def _levels(self) -> list[float]:
        kind, level = self._query.kind, float(self._query.level or 0)
        if kind in ("interval", "hdi"):
            return [(1 - level) / 2, (1 + level) / 2]
        return [level if kind == "quantile" else 0.5]

    def _shortfall(self, points: Weighted) -> float:
        if not points.masses.any():
            return math.inf
        if (beyond := min(min(level, 1 - level) for level in self._levels)) == 0:
            raise UndefinedError("draws cannot show where its values end", None, "use a level between 0 and 1")
        repeats = len(points.weights) if self._laws else 1
        given = points.effective_draws
        shortfalls = [_FEWEST_GIVEN / given, _FEWEST_BEYOND / (beyond * given * repeats)]
        if not (
            self._condition is None and all(one.op == "axis" and one.value.is_continuous for one in self._subjects)
        ):
            series = np.nan_to_num([points.influence(at) for at in range(len(points.columns))])
            shortfalls += health(series.reshape(len(series), CHAINS, -1)).shortfalls.tolist()
        return max(shortfalls)

    def _chance(self, points: Weighted) -> Rough:
        is_true = truth(points.columns[0])
        true, false = ((points.weights * mask).sum(0) for mask in (is_true, ~is_true))
        (chance,) = resampled(lambda times: [true @ times / ((true + false) @ times)], len(true))
        if not (true.any() and false.any()):  # the rule of three: it is within three of these of certainty
            chance = Rough(chance, 1 / (points.effective_draws / 2))
        if self._query.kind == "P":
            return chance
        if not 0 < chance < 1:
            cause = f"{quoted(self._query.text)} is past what draws can tell: all of them are on one side"
            raise UnconvergedError(cause, None, "ask for P(), which gives a bound")
        odds = Rough(chance / (1 - chance), chance.error / (1 - chance) ** 2)
        return odds if self._query.kind == "odds" else self._over_prior_odds(odds)

    def _over_prior_odds(self, odds: Rough) -> Rough:
        from bayescli.answers.queries import answer

        if not self._solution.has_proper_prior:
            raise UndefinedError(
                "the prior is improper, so it gives no odds", None, "give each parameter a proper prior"
            )
        values = answer(self._query._replace(kind="odds"), self._engine, self._engine.prior)
        before = (values.plain() if isinstance(values, Weights) else values).tolist()[0]
        if not 0 < before < math.inf:
            raise UndefinedError(
                "the condition's prior probability is 0 or 1", None, "no evidence can move it: ask P()"
            )
        return Rough(odds / before, odds / before * math.hypot(odds.error / odds, (error_of(before) or 0) / before))

    def _refuse_heavy_tails(self, points: Weighted, moments: int) -> None:
        is_typical = points.weights > 0.01 * points.weights.max()
        pairs = zip(self._subjects, points.columns, strict=True)
        for subject, column in pairs if not points.is_discrete or self._laws else ():
            known = self._chains.moments(subject.value) if subject.op == "axis" and not self._condition else 2
            if min(known, usable_moments(np.sort(column[is_typical]))) < moments:
                cause = "its tails are too heavy for draws to give one, and it may not exist"
                raise UndefinedError(cause, None, "ask for a median or an interval")

    def _defined(self, formula: Formula, cells: Cells, weights: Floats) -> Floats:
        values = np.broadcast_to(cells.value(formula), weights.shape)
        if (is_faulty := np.isnan(values) & (weights > 0)).any():
            cell = cells.single(is_faulty)
            cause = f"{formula_fault(formula, cell)}{' where ' * bool(cell.described())}{cell.described()}"
            raise UndefinedError(cause, None, 'leave those values out with a condition after "|"')
        return np.where(weights > 0, values, 0.0)

    def _exact_values(self) -> dict[Field, Formula]:
        """`| next x == 3.2` has probability 0 for a continuous x, and means one more observation."""
        condition = self._condition
        parts = () if condition is None else condition.args if condition.op == "and" else [condition]
        pairs = (part.args for part in parts if part.op == "==" and part.args[0].op == "field")
        return {
            field.value: value
            for field, value in pairs
            if not (value.axes or value.fields or is_discrete(self._laws[field.value]))
        }

    def _bound(self, formula: Formula) -> Formula:
        formula, plugin = self._engine.unknowns.bind(formula, self._given), self._query.plugin
        if not plugin:
            return formula
        if labelled := next((axis for axis in formula.axes if not axis.domain.is_numeric), None):
            raise InputError(
                f"{quoted(labelled.name)} has labels, so draws give nothing to plug in", None, "leave out plugin"
            )
        queries = {axis: Query(self._query.text, plugin, self._query.place, (value_of(axis),)) for axis in formula.axes}
        estimates = {
            axis: SampledQuestion(one, self._engine, self._posterior).values() for axis, one in queries.items()
        }
        return fixed(formula, {axis: number(float(np.asarray(one)[0])) for axis, one in estimates.items()}, {})

    def _at_peak(self) -> Floats:
        (subject,), kind, fit = self._subjects, self._query.kind, self._chains.fit
        if subject.fields or self._condition:
            raise InputError(f"{kind}() takes parameters, and no condition", None, "for those, ask mode()")
        peak = fit.peak(with_priors=kind == "map") if fit else {}
        if lost := next((axis for axis in subject.axes if axis not in peak), None):
            what = "posterior" if kind == "map" else "likelihood"
            raise UndefinedError(f"no single peak of the {what} in {lost.name} was found", None, "ask for its median")
        return Cells({axis: peak[axis] for axis in subject.axes}).value(subject)
