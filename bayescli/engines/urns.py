"""A variable whose counts are used up as they are drawn."""

from collections.abc import Callable
from decimal import Decimal

import numpy as np

from bayescli.engines.factors import Factor
from bayescli.model.axes import Axes
from bayescli.model.special import precise_log_falling
from bayescli.model.weights import Counts, Weights


class Urn:
    """`drawn` is always [row, outcome]: how many have been taken out. The cells of `axes` are held flat."""

    def __init__(self, axes: Axes, outcomes: int, stock: Callable[[int], Counts], numbers: type[Weights]) -> None:
        self._axes = axes
        self._stock = stock
        self._numbers = numbers
        self._totals = sum(map(stock, range(1, outcomes)), stock(0))

    def likelihoods(self, outcome: int, times: Counts, drawn: Counts) -> Factor:
        """For each row, the chance of drawing this outcome so many times running."""
        return self._factor(self._draws(self._stock(outcome) - drawn[:, [outcome]], times[:, None], drawn))

    def chance_of(self, outcomes: frozenset[int], inverted: bool, drawn: Counts) -> Factor:
        """That the next draw is one of these outcomes; inverted, that it is not, or that the urn is empty."""
        all_left = self._all_left(drawn)
        left = sum((self._stock(outcome) - drawn[:, [outcome]] for outcome in outcomes), 0 * all_left)
        chance = self._draws(all_left - left if inverted else left, np.ones_like(left), drawn)
        return self._factor(chance + self._numbers.ones(1, 1).only(all_left <= 0) if inverted else chance)

    def precise_logs(self, outcome: int, times: int, drawn: Counts, cells: list[int]) -> list[Decimal]:
        lefts, totals = (self._stock(outcome) - drawn[0, outcome])[cells], self._all_left(drawn)[0, cells]
        pairs = zip(lefts.tolist(), totals.tolist(), strict=True)
        return [precise_log_falling(left, times) - precise_log_falling(total, times) for left, total in pairs]

    def _factor(self, weights: Weights) -> Factor:
        return Factor(self._axes, weights.reshape(len(weights), *(axis.size for axis in self._axes)))

    def _all_left(self, drawn: Counts) -> Counts:
        all_left: Counts = self._totals - drawn.sum(1, keepdims=True)
        return all_left

    def _draws(self, left: Counts, times: Counts, drawn: Counts) -> Weights:
        all_left = self._all_left(drawn)
        possible = (times <= left) & (left <= all_left)
        left, all_left, times = (np.where(possible, counts, 1) for counts in (left, all_left, times))
        ways, all_ways = (self._numbers.rising(count - times + 1, times) for count in (left, all_left))
        return (ways / all_ways).only(possible)
