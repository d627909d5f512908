"""Summaries of weighted values. Weights are [row, point], and add up to 1 in each row."""

from fractions import Fraction
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np

from bayescli.engines.factors import TIED_WITHIN, first_peak
from bayescli.model import rationals
from bayescli.model.axes import Array, to_decimals
from bayescli.model.distributions import ROUNDING
from bayescli.model.formula import COMPARISONS
from bayescli.model.rationals import floats
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Logs, Weights

_NOISE = 1e-14


def _total(chances: Array, values: Array) -> Array:
    terms = chances * values
    if terms.dtype == object:
        rationals.admit_sum(terms[-1:], 1)
    return np.asarray(terms.sum(-1))


class Moments:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._chances = weights.plain()

    def _of(self, values: Array) -> Array:
        """An infinite value counts wherever its weight is not exactly 0, however small."""
        is_finite = np.abs(values) < np.inf
        if is_finite.all():
            return _total(self._chances, values)
        wild = np.where(is_finite | ~self._weights.is_positive(), 0, values).sum(-1)
        return np.asarray(_total(self._chances, np.where(is_finite, values, 0)) + wild)

    def mean(self, values: Array) -> Array:
        if values.dtype == object:
            return self._of(values)
        # About the likeliest value, or else the weights' own rounding would be multiplied by the values' size.
        values = np.atleast_2d(values)
        centre = (
            np.take_along_axis(values, self._chances.argmax(-1, keepdims=True), -1)
            if len(values) > 1
            else values[0, self._chances.argmax(-1, keepdims=True)]
        )
        centre = np.where(np.isfinite(centre), centre, 0.0)
        offsets = values - centre
        mean = centre[:, 0] + self._of(offsets)
        return _without_noise(mean, np.abs(centre[:, 0]) + self._of(np.abs(offsets, out=offsets)))

    def covariance(self, first: Array, second: Array, means: tuple[Array, Array]) -> Array:
        offsets = first - means[0][:, None]
        if first is second:
            return np.where(np.abs(means[0]) == np.inf, np.inf, self._of(offsets * offsets))
        products = offsets * (second - means[1][:, None])
        return (
            self._of(products)
            if products.dtype == object
            else _without_noise(self._of(products), self._of(np.abs(products)))
        )


def _without_noise(total: Array, size: Array) -> Array:
    """A symmetric distribution has mean 0, and not 1e-17."""
    return np.where((np.abs(total) <= _NOISE * size) & (size < np.inf), 0.0, total)


def root(variance: Array) -> Array:
    return rationals.power(variance, np.array([Fraction(1, 2)])) if variance.dtype == object else np.sqrt(variance)


class Ranked:
    """A discrete distribution, with its distinct values in increasing order."""

    def __init__(self, values: Array, weights: Weights, rest: Any = 0) -> None:
        """`rest` is the chance of other values, each too rare to matter to a mode or an hdi."""
        self._rest = np.ravel(rest)[0]
        if len(values) > 1 and not (values[1:] > values[:-1]).all():
            order = values.argsort(kind="stable")
            values, weights = values[order], weights[:, order]
        self.values = values
        self.weights = weights

    @cached_property
    def _cumulative(self) -> Array:
        return np.asarray(self.weights.plain().cumsum(-1))

    def _needed(self, level: Fraction, total: Array) -> Array:
        """Forgiving the rounding of a long sum, so that the median of 1..12 is 6."""
        return (
            total * level
            if total.dtype == object
            else total * (float(level) * (1 - TIED_WITHIN - 1e-16 * len(self.values)))
        )

    def quantile(self, level: Fraction) -> Array:
        """The smallest value whose cumulative probability reaches the level."""
        if level in (0, 1):
            is_possible = self.weights.is_positive()
            return np.asarray(
                self.values[is_possible.argmax(-1) if level == 0 else -1 - is_possible[:, ::-1].argmax(-1)]
            )
        return np.asarray(self.values[(self._cumulative >= self._needed(level, self._cumulative[:, -1:])).argmax(-1)])

    def mode(self) -> Array:
        return np.asarray(self.values[first_peak(self.weights)])

    def highest_density(self, level: Fraction) -> list[list[list[object]]]:
        """For each row, the runs of the likeliest values that reach the level. Ties are all in, or all out."""
        regions = []
        for row in range(len(self.weights)):
            chances = self.weights[row].plain()
            falling = np.sort(chances)[::-1]
            cumulative = falling.cumsum()
            least = falling[(cumulative >= self._needed(level, cumulative[-1:] + self._rest)).argmax()]
            is_in = chances >= (least if chances.dtype == object else least * (1 - TIED_WITHIN))
            is_in = self.weights[row].is_positive() if level == 1 else is_in
            edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).reshape(-1, 2)
            edges[:, 1] -= 1
            regions.append(self.values[edges].tolist())
        return regions


def compared(op: str, left: Ranked, right: Ranked) -> Weights:
    """[row, 2]: the chance that a comparison of two independent quantities is true, and false. It takes a search for
    each value of one, and not a look at every pair."""
    slack = np.where(np.isfinite(left.values), 2 * ROUNDING * np.abs(left.values), 0.0)
    first, end = right.values.searchsorted(left.values - slack), right.values.searchsorted(left.values + slack, "right")
    logs = np.pad(right.weights.data, ((0, 0), (1, 1)), constant_values=-np.inf)
    below, above = np.logaddexp.accumulate(logs, 1), np.logaddexp.accumulate(logs[:, ::-1], 1)[:, ::-1]
    parts = {1: Logs(below[:, first]), 0: Logs(logs[:, first + 1]).only(end > first), -1: Logs(above[:, end + 1])}
    masses = [
        (left.weights * reduce(add, (part for sign, part in parts.items() if COMPARISONS[op](sign, 0) == truth))).sum()
        for truth in (True, False)
    ]
    return Logs.join(masses, 1)


def groups(values: Array, slack: Array | None) -> tuple[Array, Array, Array]:
    """The distinct values, the order that sorts all of them, and where each group starts in that order.

    Values that differ by no more than their slack are one value, written as briefly as the slack allows.
    """
    order = values.argsort()
    ranked = values[order]
    if slack is None:
        starts = np.flatnonzero(np.concatenate([[True], ranked[1:] != ranked[:-1]]))
        return ranked[starts], order, starts
    slack = np.where(np.isfinite(ranked), slack[order], 0.0)
    is_same = (ranked[1:] == ranked[:-1]) | (np.diff(ranked) <= slack[1:] + slack[:-1]) | np.isnan(ranked[:-1])
    starts = np.flatnonzero(np.concatenate([[True], ~is_same]))
    distinct, slack = ranked[starts], slack[starts]
    del ranked
    for some in (slice(start, start + BLOCK) for start in range(0, len(distinct), BLOCK)):  # to spare memory
        brief = to_decimals(distinct[some], np.floor(-np.log10(slack[some])) - 2) + 0.0
        distinct[some] = np.where(np.abs(brief - distinct[some]) <= slack[some], brief, distinct[some])
    return distinct, order, starts


def merged(values: Array, weights: Weights, slack: Array | None) -> tuple[Array, Weights]:
    is_float = values.dtype != object or not rationals.is_rational(values)
    distinct, order, starts = groups(floats(values) if is_float else values, slack if is_float else None)
    if len(distinct) == len(values):
        return distinct, weights[:, order]
    chances = np.add.reduceat(weights.plain()[:, order], starts, axis=1)
    totals = weights.lift(chances)
    if weights.data.dtype != object and not chances.all():  # a group too unlikely for a float is still possible
        totals.data = np.where(chances > 0, totals.data, np.maximum.reduceat(weights.data[:, order], starts, axis=1))
    return distinct, totals
