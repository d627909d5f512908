"""Weights that enter normal means linearly, under normal or flat priors, integrated out exactly.

What is left, such as the noise or a hierarchy's spread, has few dimensions and goes to quadrature.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator

from bayescli.data.statistics import factor_r
from bayescli.engines.continuous.blocks import CLOSED_FORM, REGRESSION, Block, Unfolded
from bayescli.engines.continuous.combinations import Combinations
from bayescli.engines.continuous.coordinates import Coordinate, Spots, count_of, taken
from bayescli.engines.continuous.forms import NormalForm
from bayescli.engines.continuous.integral import Integral, cell_of, mixed_moments
from bayescli.engines.continuous.integrated import in_checking_order, integral_over, parents_of
from bayescli.engines.continuous.linear import factored, linear, power_of
from bayescli.engines.continuous.marginals import Closed, Marginal, NormalMixture, law_of
from bayescli.engines.continuous.nesting import Nodes
from bayescli.engines.continuous.normal_rows import NormalRows, scale_key
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.squares import Fit
from bayescli.engines.continuous.terms import Seen, log_product
from bayescli.model.axes import Axes, Axis, Interval, continuous_axis
from bayescli.model.cells import Cells
from bayescli.model.formula import Formula, call, number, value_of
from bayescli.model.special import LOG_ROOT_TAU
from bayescli.model.weights import Floats, Logs, Weights

_NUMBERS_AT_ONCE = 1 << 21
_NOISE = 1e-12  # of a weight's sd
_QUICKER_THAN_A_ROW = 2  # is each term of a factorisation


def linear_weights(priors: Sequence[Prior], seen: Sequence[Seen]) -> Axes:
    """Those with normal or flat priors on the whole line that nothing uses but linear means."""
    weights = {
        prior.axis
        for prior in priors
        if prior.axis.is_continuous
        and Coordinate.of(prior.axis).is_free
        and (not prior.formula or prior.family == "Normal")
    }
    for one in seen:
        weights -= one.form.scale.axes if isinstance(one.form, NormalForm) and not one.rows else one.formula.axes
    while True:
        before = len(weights)
        for prior in (prior for prior in priors if prior.formula):
            assert prior.formula is not None
            if prior.axis not in weights:
                weights.difference_update(prior.parents)
                continue
            weights -= prior.formula.args[1].axes
            mean = linear(prior.formula.args[0], frozenset(weights))
            is_plain = mean is not None and not any(part.axes for axis, part in mean.items() if axis)
            if not is_plain or prior.axis in prior.formula.axes or not _has_known_factor(prior.formula.args[1]):
                weights.difference_update(prior.parents if not is_plain else [prior.axis])
        if len(weights) == before:
            return tuple(prior.axis for prior in priors if prior.axis in weights)


def _has_known_factor(sd: Formula) -> bool:
    parts = factored(sd)
    return parts is not None and bool(0 < Cells({}).value(parts[0])[0] < math.inf)


class Regression(Block):
    def __init__(self, weights: Axes, priors: Sequence[Prior], seen: Sequence[Seen]) -> None:
        self.weights, self.parents = weights, parents_of(priors, seen)
        self.axes = tuple(prior.axis for prior in priors if prior.axis.is_continuous)
        self._seen = seen
        self._normal = [one for one in seen if isinstance(one.form, NormalForm) and not one.rows]
        self._own_priors = [prior for prior in priors if prior.axis in weights]
        self._other_priors = [prior for prior in priors if prior.axis not in weights]
        self._other_seen = [one for one in seen if one not in self._normal]
        self._rows = NormalRows(weights, self._own_priors, self._normal)
        is_plain = not any(one.formula.fields for one in self._normal) and not self.parents
        is_known = len(weights) == len(self.axes) and not self.parents
        self.is_closed = is_known or self._precision_prior is not None
        self.method = CLOSED_FORM if is_plain and self.is_closed else REGRESSION

    @cached_property
    def integral(self) -> Integral:
        cost = self._rows.squares.cost + sum(one.cost for one in self._other_seen)
        return integral_over(self._other_priors, self._seen, self.parents, self._log_density, cost)

    @property
    def work(self) -> float:
        return 0 if self.is_closed else self.integral.work / _QUICKER_THAN_A_ROW

    @property
    def masses(self) -> Weights:
        return Logs(self.integral.log_masses)

    @property
    def error(self) -> float:
        return self.integral.error

    def is_possible(self) -> bool:
        if not any(one.rows for one in self._other_seen):
            return True
        factors = in_checking_order(self._other_priors, self._other_seen)
        return integral_over(
            self._other_priors, self._seen, self.parents, lambda spots: log_product(factors, spots), 1
        ).has_mass()

    def marginals(self, chances: Floats) -> Mapping[Axis, Marginal]:
        others = {axis: self.integral.marginal(axis, chances) for axis in self.integral.axes}
        return others | dict(zip(self.weights, self.marginals_of(np.eye(len(self.weights)), chances), strict=True))

    def marginals_of(self, forms: Floats, chances: Floats) -> Sequence[Marginal]:
        """Of these combinations of the weights."""
        if self.is_closed:
            means, variances = (column[0].tolist() for column in self.projected(self.typical, forms))
            shape = () if self.degrees is None else (self.degrees,)
            family = "StudentT" if shape else "Normal"
            return [Closed(family, (*shape, mean, math.sqrt(one))) for mean, one in zip(means, variances, strict=True)]
        centres = self.projected(self.integral.at_peaks, forms)[0]

        def factors(spots: Spots) -> list[Floats]:
            means, variances = self.projected(spots, forms)
            offsets = means - centres[cell_of(self.parents, spots)]
            # With the sd added and then taken off again, a mean diverges whenever either of its halves does.
            return [offsets + np.sqrt(variances), np.sqrt(variances), offsets**2 + variances]

        expected, (spots, owners, logs) = self.integral.expected(factors)
        raised, sds, second = np.hsplit(expected, 3)
        mean, variance = mixed_moments(chances, centres, raised - sds, second)
        logs = logs + np.log(chances[owners])
        is_weighty = logs > (-40 if len(logs) * len(forms) < _NUMBERS_AT_ONCE // 16 else -24)
        (means, variances), logs = self.projected(taken(spots, is_weighty), forms), logs[is_weighty]
        return [
            NormalMixture(one, np.sqrt(other), logs, (mean[[at]], variance[[at]]))
            for at, (one, other) in enumerate(zip(means.T, variances.T, strict=True))
        ]

    @cached_property
    def closed_forms(self) -> Mapping[Axis, tuple[str, Closed]]:
        if not self.is_closed:
            return {}
        forms = {axis: (axis.name, one) for axis, one in self.own_marginals.items() if isinstance(one, Closed)}
        if self._precision_prior:
            (axis,), power, (shape, rate) = self.integral.axes, self._precision_prior[0], self._precision
            name = axis.name if abs(power) == 0.5 else f"{axis.name}^{2 * abs(power):g}"
            forms[axis] = name, Closed("InverseGamma" if power > 0 else "Gamma", (shape, rate))
        return forms

    @property
    def degrees(self) -> float | None:
        """Of freedom, if the weights have Student's t."""
        return 2 * self._precision[0] if self._precision_prior else None

    @property
    def typical(self) -> Spots | None:
        """Where there is a closed form, the values at which the weights' sds are its scales."""
        if not self._precision_prior:
            return {} if self.is_closed else None
        shape, rate = self._precision
        return {self.integral.axes[0]: np.array([(shape / rate) ** (-0.5 / self._precision_prior[0])])}

    def has_scale(self, scale: Formula) -> bool:
        return scale_key(scale) in self._rows.scales

    def projected(self, spots: Spots | None, forms: Floats) -> tuple[Floats, Floats]:
        """The means and the variances of these combinations of the weights: [point, form]."""
        parts = [fit.projected(forms) for fit, _ in self._fits(spots or {}, self._rows, len(forms))]
        means, variances = map(np.concatenate, zip(*parts, strict=True))
        return means, variances

    def highest(self, with_priors: bool) -> tuple[Floats, Spots]:
        rows = self._rows if with_priors else NormalRows(self.weights, [], self._normal)
        others = in_checking_order(self._other_priors if with_priors else [], self._other_seen)
        if rows.undetermined:
            nowhere = np.full(count_of(self.integral.at_peaks), np.nan)
            return np.zeros(len(nowhere)), dict.fromkeys(self.axes, nowhere)

        def profile(spots: Spots) -> Floats:
            logs = np.concatenate([logs for _, logs in self._fits(spots, rows)]) + log_product(
                others, spots, with_priors
            )
            return np.where(log_product(self._other_priors, spots) > -np.inf, logs, -np.inf)

        heights, spots = self.integral.highest(profile, not with_priors)
        typical = self.integral.at_peaks  # a scale at the very end of its range is taken just inside it
        inside = {
            axis: np.where(own == 0, 1e-9 * typical[axis], np.nan_to_num(own, nan=1))
            for axis, own in spots.items()
            if axis.is_continuous
        }
        each = np.eye(len(self.weights))
        peaks, sds = rows.fit(spots | inside)[0].projected(each)[0], np.sqrt(self.projected(typical, each)[1])
        peaks = np.where(np.abs(peaks) < _NOISE * sds, 0.0, peaks)
        return heights, spots | dict(zip(self.weights, peaks.T, strict=True))

    def unfold(self, formulas: Sequence[Formula], prefers_marginal: bool) -> Unfolded:
        """Each independent combination that is used is its mean, plus some standard normals."""
        combinations = Combinations(formulas, self.weights)
        forms, others = (
            combinations.basis,
            [axis for axis in self.integral.axes if any(axis in one.axes for one in formulas)],
        )
        has_marginal = not self.parents and (len(forms) + len(others) == 1) and (prefers_marginal or not others)
        if has_marginal or not len(forms):
            axis = others[0] if others else continuous_axis(combinations.name, Interval(-math.inf, math.inf))
            if not has_marginal:
                return Unfolded(combinations.rewritten([]), {}, self.integral)
            marginal = self.integral.marginal(axis, np.ones(1)) if others else self.marginals_of(forms, np.ones(1))[0]
            return Unfolded(combinations.rewritten([value_of(axis)] * len(forms)), {axis: law_of(marginal)})

        def new(count: int) -> list[Axis]:
            return [continuous_axis(combinations.name, Interval(-math.inf, math.inf)) for _ in range(count)]

        normals, derived = new(len(forms)), [new(at + 2) for at in range(len(forms))]

        def derive(spots: Spots) -> Spots:
            parts = [
                (fit.projected(forms)[0], _roots(fit, forms)) for fit, _ in self._fits(spots, self._rows, len(forms))
            ]
            means, roots = map(np.concatenate, zip(*parts, strict=True))
            columns = ((row, [means[:, at], *roots[:, at].T]) for at, row in enumerate(derived))
            return {axis: values for row, own in columns for axis, values in zip(row, own, strict=False)}

        is_known = not (self.integral.axes or self.parents)
        known = derive({}) if is_known else {}
        leaves = [[number(float(known[axis][0])) if is_known else value_of(axis) for axis in row] for row in derived]
        values = [
            call("+", mean, *(call("*", root, value_of(z)) for root, z in zip(roots, normals, strict=False)))
            for mean, *roots in leaves
        ]
        laws = dict.fromkeys(normals, Closed("Normal", (0.0, 1.0)).law)
        if is_known:
            return Unfolded(combinations.rewritten(values), laws)
        return Unfolded(combinations.rewritten(values), laws, self.integral, derive, [row[-1] for row in leaves])

    def draw(self, random: Generator, given: Spots, count: int) -> Spots:
        spots = self.integral.draw(random, given, count)
        draws = [
            fit.drawn(random.normal(size=(len(fit.centre) if spots else count, len(self.weights))))
            for fit, _ in self._fits(spots, self._rows)
        ]
        return spots | dict(zip(self.weights, np.concatenate(draws).T, strict=True))

    def nodes(self, focus: Axis | None) -> Nodes | None:
        """Without the weights, which `projected` gives at them."""
        return self.integral.nodes

    def _fits(self, spots: Spots, rows: NormalRows, forms: int = 1) -> Iterator[tuple[Fit, Floats]]:
        size = len(self.weights)
        step = max(1, _NUMBERS_AT_ONCE // (size + rows.squares.cost + forms))
        return (rows.fit(taken(spots, slice(start, start + step))) for start in range(0, count_of(spots), step))

    def _log_density(self, spots: Spots) -> Floats:
        logs = log_product(in_checking_order(self._other_priors, self._other_seen), spots)
        self._rows.refuse_invalid(spots, logs > -np.inf)
        integrated = np.concatenate([peak + fit.log_volume for fit, peak in self._fits(spots, self._rows)])
        return np.asarray(
            np.nan_to_num(logs + integrated + len(self.weights) * LOG_ROOT_TAU, nan=-np.inf, neginf=-np.inf)
        )

    @cached_property
    def _precision_prior(self) -> tuple[float, float, float] | None:
        """If every sd is a constant times x^k, and 1 / x^2k has a gamma prior, perhaps improper: k, shape and rate."""
        if self.parents or self._other_seen or len(self._other_priors) != 1 or not self._rows.is_all_scaled:
            return None
        (prior,), ((scale, _),) = self._other_priors, self._rows.scales.values()
        power = power_of(scale, prior.axis)
        if not power or prior.is_cut or Coordinate.of(prior.axis) != (0, math.inf):
            return None
        if prior.formula and prior.family:
            if (prior.family, power) not in (("InverseGamma", 0.5), ("Gamma", -0.5), ("Exponential", -0.5)):
                return None
            *shape, rate = (float(Cells({}).value(one)[0]) for one in prior.formula.args)
            return power, shape[0] if shape else 1.0, rate
        own = power_of(prior.formula, prior.axis) if prior.formula else 0.0
        return None if own is None else (power, -(own + 1) / (2 * power), 0.0)

    @cached_property
    def _precision(self) -> tuple[float, float]:
        """The shape and the rate of its posterior."""
        assert self._precision_prior is not None
        _, shape, rate = self._precision_prior
        squares = self._rows.fit({self.integral.axes[0]: np.ones(1)})[0].squares[0]
        return shape + (self._rows.count - len(self.weights)) / 2, rate + float(squares) / 2


def _roots(fit: Fit, forms: Floats) -> Floats:
    """[point, form, form]: lower triangles of their covariance."""
    roots = factor_r(fit.roots(forms).swapaxes(1, 2)).swapaxes(1, 2)
    return np.asarray(roots * np.where(np.diagonal(roots, axis1=1, axis2=2) < 0, -1, 1)[:, None])
