"""`Max` and `Min`: the largest or the smallest of n independent draws.

The largest lies in an interval if all n are short of its top, and then any is inside it. Each of those is worked out
from a small chance, so no two powers are subtracted.
"""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model import summing
from bayescli.model.axes import Array, Symbolic, as_array, number_text
from bayescli.model.distributions import Distribution, is_one_number, is_whole
from bayescli.model.rationals import floats, quotient
from bayescli.model.special import log_one_minus
from bayescli.model.weights import Logs, Weights

if TYPE_CHECKING:
    from numpy.random import Generator

_BOTTOM, _TOP = np.array([-np.inf]), np.array([np.inf])
_LOG_RARE = -600  # n times a smaller chance is the chance of any
_FEW_DRAWS = 64
_LOG_ONE_SD = np.log(0.16)


class Extreme(Distribution):
    def __init__(self, each: Distribution, n: Array, is_max: bool, is_of_uniform: bool = False) -> None:
        self._each, self._given_n, self._is_max, self._is_of_uniform = each, n, is_max, is_of_uniform
        self.numbers, self.is_discrete = each.numbers, each.is_discrete
        self._is_valid, self._has_draws = is_whole(n) & (np.abs(n) < np.inf), n >= 1
        self._n = np.where(self._is_valid & self._has_draws, n, 1)

    def _checked(self, weights: Weights) -> Weights:
        return weights.only(self._has_draws).valid(self._is_valid)

    def _short_of(self, x: Array, is_included: bool) -> Weights:
        """That one draw is no more extreme. Near 1 its log comes from the other side, since n magnifies any error."""
        is_below = is_included == self._is_max
        below = self._each.between(_BOTTOM, x, "(]" if is_below else "()")
        above = self._each.between(x, _TOP, "()" if is_below else "[)")
        short, beyond = (below, above) if self._is_max else (above, below)
        return Logs(log_one_minus(beyond.data)).where(beyond.data < short.data, short) if self._in_logs else short

    @property
    def _in_logs(self) -> bool:
        return self.numbers is Logs

    def _any(self, chance: Weights) -> Weights:
        """1 - (1 - chance)^n"""
        if not self._in_logs:
            one = self.numbers.ones(1)
            return one - (one - chance) ** self._n
        log = np.minimum(chance.data, 0.0)
        return Logs(np.where(log < _LOG_RARE, log + np.log(self._n), log_one_minus(self._n * log_one_minus(log))))

    def _reaching(self, inside: Weights, short: Weights) -> Weights:
        return self._checked((short**self._n * self._any(inside / short)).only(inside.data != inside.ZERO))

    def density(self, x: Array) -> Weights:
        own, short = self._each.density(x), self._short_of(x, is_included=True)
        if self.is_discrete:
            return self._reaching(own, short)
        several = (own * short ** (self._n - 1)).only((short.data != short.ZERO) | (own.data != own.data))
        return self._checked(own.where(self._n == 1, several * self.numbers.lift(self._n)))

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        is_open_below, is_open_above = (low == -np.inf).all(), (high == np.inf).all()
        if is_open_above if self._is_max else is_open_below:
            return self._checked(self._any(self._each.between(low, high, ends)))
        short = self._short_of(high, ends[1] == "]") if self._is_max else self._short_of(low, ends[0] == "[")
        if is_open_below or is_open_above:
            return self._checked(short**self._n)
        return self._reaching(self._each.between(low, high, ends), short)

    def possibility(self) -> Weights:
        return self._checked(self._each.possibility())

    def bounds(self) -> tuple[Array, Array]:
        return self._each.bounds()

    def support(self) -> Array | None:
        return self._each.support()

    def cuts(self) -> list[Array]:
        return [] if self.is_discrete else [self._each.bulk()[0], *self._each.cuts()]

    def collapse(self) -> tuple[Array, Array] | None:
        return self._each.collapse()

    def tail_powers(self) -> tuple[Array, Array]:
        """To be far out on the other side, all n must be."""
        lower, upper = self._each.tail_powers()
        return (lower * self._n, upper) if self._is_max else (lower, upper * self._n)

    def standardised(self) -> tuple[Array, Array, Distribution] | None:
        if (found := self._each.standardised()) is None:
            return None
        (location, scale, each), n = found, self._given_n
        is_fixed = is_one_number(n) and is_one_number(each.density(np.ones(1)).data)
        return location, scale, _kept(each, n.item(), self._is_max) if is_fixed else Extreme(each, n, self._is_max)

    def moments(self) -> tuple[Array, Array]:
        is_usable = self.possibility().is_positive()
        mean, variance = (np.where(is_usable, moment, np.nan) for moment in self._moments)
        return mean, variance

    @cached_property
    def _moments(self) -> tuple[Array, Array]:
        if self._is_of_uniform:
            (low, high), n = self.bounds(), self._n
            gap = quotient(high - low, n + 1)
            return high - gap if self._is_max else low + gap, quotient(gap**2 * n, n + 2)
        if self.is_discrete:
            return summing.summed_moments(self)
        if found := self.standardised():
            location, scale, standard = found
            mean, variance = standard.moments()
            return location + scale * mean, scale**2 * variance
        return summing.integrated_moments(self)

    def bulk(self) -> tuple[Array, Array]:
        return self._bulk

    @cached_property
    def _bulk(self) -> tuple[Array, Array]:
        if not self._in_logs or self.support() is not None:
            return super().bulk()
        if found := self.standardised():
            location, scale, standard = found
            centre, width = standard.bulk()
            return as_array(location + scale * centre), as_array(scale * width)
        if isinstance(self.density(np.ones(1)).data, Symbolic):  # the sampler cannot search, and needs only a hint
            return self._each.bulk()
        low, high = (summing.quantile(self, np.array([_LOG_ONE_SD]), upper) for upper in (False, True))
        return summing.quantile(self, np.log([0.5]), upper=False), (high - low) / 2

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        if (most := int(self._n.max())) > _FEW_DRAWS:
            draws = summing.quantile(self, -random.standard_exponential(shape), upper=True)
        else:
            draws, pick = self._each.draw(random, shape), np.maximum if self._is_max else np.minimum
            for done in range(1, most):
                draws = np.where(done < self._n, pick(draws, self._each.draw(random, shape)), draws)
        return np.where(self.possibility().is_positive(), draws, np.nan)

    def fault(self) -> str:
        if self._is_valid.all():
            return self._each.fault()
        found = number_text(floats(self._given_n).flat[0]).replace("nan", "not a number")
        return f"the n of {'Max' if self._is_max else 'Min'}(distribution, n) is {found}, and must be a whole number"


@lru_cache(maxsize=64)  # an integral over a location and a scale asks for the same moments at every step
def _kept(each: Distribution, n: float, is_max: bool) -> Extreme:
    return Extreme(each, np.array([n]), is_max)
