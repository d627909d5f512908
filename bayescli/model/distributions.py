"""A distribution at each of many cells. Invalid arguments give NaN, which the engine reports where it matters."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial, reduce
from operator import add, and_, mul
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model import limits, rationals
from bayescli.model.axes import Array, as_array, number_text
from bayescli.model.errors import InputError
from bayescli.model.family import Chance, Family, Separated, total, varies
from bayescli.model.rationals import floats
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Fractions, Logs, Weights, numbers_for

if TYPE_CHECKING:
    from numpy.random import Generator

ROUNDING = 4 * np.finfo(float).eps
_DEMANDS = {
    "real": "a finite number",
    "positive": "a finite number, at least 0",
    "rate": "a finite number, at least 0",
    "chance": "between 0 and 1",
    "count": "a whole number",
    "whole": "a whole number",
}


class IrrationalError(InputError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not a fraction, so there is no exact answer", None, "leave out --exact")


def is_whole(values: Array) -> Array:
    return as_array(values % 1 == 0 if values.dtype == object else np.floor(values) == values)


def is_one_number(values: Array) -> bool:
    return isinstance(values, np.ndarray) and values.size == 1


def floor(values: Array) -> Array:
    return rationals.from_whole(np.floor(floats(values))) if values.dtype == object else np.floor(values)


class Distribution(ABC):
    numbers: type[Weights]
    is_discrete: bool

    @abstractmethod
    def density(self, x: Array) -> Weights: ...

    @abstractmethod
    def between(self, low: Array, high: Array, ends: str) -> Weights:
        """`ends` is as in "[)": which of the two are included."""

    @abstractmethod
    def moments(self) -> tuple[Array, Array]:
        """The mean and the variance."""

    @abstractmethod
    def bounds(self) -> tuple[Array, Array]: ...

    @abstractmethod
    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array: ...

    def tail(self, x: Array, upper: bool) -> Weights:
        """P(X > x), or P(X <= x)."""
        return self.between(x, np.array([np.inf]), "()") if upper else self.between(np.array([-np.inf]), x, "(]")

    def tail_powers(self) -> tuple[Array, Array]:
        """The lower and the upper tail fall as 1 / |x|^power. It is infinite for one that falls faster than any."""
        return np.array([np.inf]), np.array([np.inf])

    def standardised(self) -> "tuple[Array, Array, Distribution] | None":
        """A location and a scale, and what it is without them, if it has any."""
        return None

    def collapse(self) -> tuple[Array, Array] | None:
        """If a scale of 0 makes it a single point at some cells: at which, and the point."""
        return None

    def possibility(self) -> Weights:
        """1 where something can be observed, 0 where nothing can, and undefined where the arguments are invalid."""
        total = self.between(np.array([-np.inf]), np.array([np.inf]), "()")
        return self.numbers.ones(1).only(total.is_positive()).valid(total.is_finite())

    def chance_of(self, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        """For named outcomes: that it is one of these or, inverted, that it is none of them."""
        raise NotImplementedError

    def stock(self, outcome: int) -> Array:
        """For a row of counts: how many there are of this outcome."""
        raise NotImplementedError

    def support(self) -> Array | None:
        """Its points, if it lists them. Any other discrete distribution is on whole numbers."""
        return None

    def cuts(self) -> list[Array]:
        """Where its density may bend or jump, besides at its ends and its centre."""
        return []

    def bulk(self) -> tuple[Array, Array]:
        """A rough centre and width."""
        mean, variance = self.moments()
        return floats(mean), np.sqrt(floats(variance))

    def total(self, x: Array, counts: Array) -> Weights:
        """The product of the densities of all rows, each so many times."""
        return product_of_rows(self.density(x), counts)

    def fault(self) -> str:
        """At a single cell, what is wrong with the arguments, if anything."""
        return ""


def product_of_rows(weights: Weights, counts: Array) -> Weights:
    if isinstance(weights, Logs):
        return Logs(total(weights.data, counts))
    return (weights.broadcast(np.broadcast_shapes(weights.shape, counts.shape)) ** counts.astype(np.int64)).product()


class FamilyAt(Distribution):
    def __init__(self, family: Family, arguments: Sequence[Array | Chance], exact: bool) -> None:
        self._family = family
        self._arguments = arguments
        self._exact = exact
        self.numbers = numbers_for(exact)
        self.is_discrete = family.is_discrete

    @cached_property
    def _validities(self) -> list[Array]:
        validities = []
        for kind, value in zip(self._family.parameters.values(), self._arguments, strict=True):
            if isinstance(value, Chance):
                validities.append(value.yes.is_finite() & value.no.is_finite())
            elif kind in ("count", "whole"):
                validities.append(is_whole(value) & (np.abs(value) < np.inf))
            else:
                validities.append((value > -np.inf if kind == "real" else value >= 0) & (value < np.inf))
        return validities

    @cached_property
    def _possibilities(self) -> list[Array]:
        """Apart, since each may be far smaller than all of them together."""
        kinds = zip(self._family.parameters.values(), self._arguments, strict=True)
        masks: list[Array] = [
            value > 0 if kind == "positive" else value >= 0
            for kind, value in kinds
            if kind in ("positive", "count") and not isinstance(value, Chance)
        ]
        return masks + ([self._family.is_possible(*self._arguments)] if self._family.is_possible else [])

    def _is_usable(self) -> Array:
        return reduce(and_, [*self._validities, *self._possibilities])

    def _checked(self, weights: Weights, supports: Sequence[Array] = (), counts: Array | None = None) -> Weights:
        def failing(masks: Sequence[Array]) -> list[Array]:
            found = [mask for mask in masks if not mask.all()]
            return (
                found
                if counts is None
                else [as_array(mask.all(0, keepdims=True)) if varies(mask, counts) else mask for mask in found]
            )

        if masks := failing([*self._possibilities, *supports]):
            weights = weights.only(reduce(and_, masks))
        return weights.valid(reduce(and_, masks)) if (masks := failing(self._validities)) else weights

    def _supports(self, x: Array, counts: Array | None = None) -> list[Array]:
        low, high = self.bounds()
        least = x.min(keepdims=True) if counts is not None and not varies(low, counts) else x
        most = x.max(keepdims=True) if counts is not None and not varies(high, counts) else x
        if not (self._exact or self.is_discrete):
            low, high = low - ROUNDING * np.abs(low), high + ROUNDING * np.abs(high)
        supports = [least > low if self._family.excludes_zero else least >= low, most <= high, np.abs(x) < np.inf]
        return [*supports, is_whole(x)] if self.is_discrete else supports

    def density(self, x: Array) -> Weights:
        if not self._exact:
            weights: Weights = Logs(reduce(add, (term.log() for term in self._family.terms(x, *self._arguments))))
        else:
            self._require_rational()
            weights = Fractions(self._exact_product(x))
        weights = weights.broadcast(np.broadcast_shapes(weights.shape, x.shape))
        return self._checked(weights, self._supports(x)).valid(x == x)

    def _exact_product(self, x: Array) -> Array:
        try:
            terms = [term.exact() for term in self._family.terms(x, *self._arguments)]
        except OverflowError:  # a fraction past a float's range has met a float
            raise IrrationalError(f"this density of {self._family.name}") from None
        return as_array(reduce(partial(rationals.safely, mul), terms))

    def total(self, x: Array, counts: Array, separated: Separated | None = None) -> Weights:
        """With `separated`, the family's separable argument is that, and stands here only for its validity."""
        if self._exact or len(counts) == 1:
            return super().total(x, counts)
        named = zip(self._family.parameters, self._arguments, strict=True)
        arguments = [separated if separated and name == self._family.separable else value for name, value in named]
        sums = sorted((term.summed(counts) for term in self._family.terms(x, *arguments)), key=np.size)
        return self._checked(Logs(reduce(add, sums)), self._supports(x, counts), counts)

    def tail(self, x: Array, upper: bool) -> Weights:
        low, high = self.bounds()
        x = floor(x) if self.is_discrete else x
        is_below, is_above = x < low if self.is_discrete else x <= low, x >= high
        is_inside = ~(is_below | is_above)
        inner = self._inner_tail(x, upper, is_inside) if is_inside.any() else self.numbers.ones(1)
        return self._checked(inner.where(is_inside, self.numbers.ones(1).only(is_below == upper)))

    def _inner_tail(self, x: Array, upper: bool, is_inside: Array) -> Weights:
        family = self._family
        if family.tail and (not self._exact or family.name.endswith("Uniform")):
            return family.tail(upper, x, *self._arguments)
        if not self.is_discrete:
            raise IrrationalError(f"a tail of {family.name}")
        adds_upper = upper and not self._exact  # fractions lose nothing by subtraction, and the top may be infinite
        low, high, at = (np.broadcast_to(floats(array), is_inside.shape)[is_inside] for array in (*self.bounds(), x))
        first, last = (np.nanmin(at) + 1, np.nanmax(high)) if adds_upper else (np.nanmin(low), np.nanmax(at))
        shape = np.broadcast_shapes(self.density(x).shape, is_inside.shape)
        cells = int(np.prod(shape))
        if not (last - first <= limits.SUM_TERMS and (last - first) * cells <= limits.SUM_WORK):
            cause = f"this tail of {family.name} is a sum past the limit of {limits.SUM_WORK:,} terms over all cells"
            raise InputError(cause, None, "use a smaller grid, or a family with a closed tail, such as Binomial")
        tail = self.numbers.ones(*shape).only(False)
        for start in range(int(first), int(last) + 1, step := max(1, BLOCK // cells)):
            values = np.arange(start, min(start + step, last + 1), dtype=float).reshape(-1, *[1] * len(shape))
            values = rationals.from_whole(values) if self._exact else values
            tail += self.density(values).only(values > x if adds_upper else values <= x).sum(0)[0]
        return tail if upper == adds_upper else self.numbers.ones(1) - tail

    def between(self, low: Array, high: Array, ends: str) -> Weights:
        if self.is_discrete:
            low = -floor(-low) - 1 if ends[0] == "[" else low
            high = -floor(-high) - 1 if ends[1] == ")" else high
        if (high == np.inf).all():
            return self.tail(low, upper=True)
        up_to_high = self.tail(high, upper=False)
        if (low == -np.inf).all():
            return up_to_high
        # Subtract the two small tails, and never two numbers near 1.
        from_low = self.tail(low, upper=True)
        from_below, from_above = up_to_high - self.tail(low, upper=False), from_low - self.tail(high, upper=True)
        return from_below.where(up_to_high.data < from_low.data, from_above)

    def possibility(self) -> Weights:
        return self._checked(self.numbers.ones(1))

    def moments(self) -> tuple[Array, Array]:
        if self._exact:
            self._require_rational()
        usable = self._is_usable()
        mean, variance = (np.where(usable, moment, np.nan) for moment in self._family.moments(*self._arguments))
        return mean, variance

    def bounds(self) -> tuple[Array, Array]:
        low, high = self._family.bounds(*self._arguments)
        return np.atleast_1d(low), np.atleast_1d(high)

    def bulk(self) -> tuple[Array, Array]:
        return self._family.bulk(*self._arguments) if self._family.bulk else super().bulk()

    def cuts(self) -> list[Array]:
        return list(self._family.landmarks()[:, None]) if self._family.landmarks else []

    def tail_powers(self) -> tuple[Array, Array]:
        lower, upper = self._family.powers(*self._arguments) if self._family.powers else super().tail_powers()
        return np.atleast_1d(lower), np.atleast_1d(upper)

    def standardised(self) -> tuple[Array, Array, Distribution] | None:
        if self._exact or not self._family.standard:
            return None
        location, scale, arguments = self._family.standard(*self._arguments)
        arrays = [np.atleast_1d(1.0 * one) for one in arguments]
        if all(map(is_one_number, arrays)):
            return location, scale, _standard(self._family.name, *(one.item() for one in arrays))
        return location, scale, FamilyAt(self._family._replace(standard=None), arrays, exact=False)

    def draw(self, random: "Generator", shape: tuple[int, ...]) -> Array:
        usable = np.broadcast_to(self._is_usable(), shape)
        plain = (value.yes.plain() if isinstance(value, Chance) else value for value in self._arguments)
        draws = np.full(shape, np.nan)
        try:
            draws[usable] = self._family.draw(random, *(np.broadcast_to(value, shape)[usable] for value in plain))
        except ValueError as error:
            raise InputError(
                f"cannot draw from this {self._family.name}: {error}", None, "use smaller numbers"
            ) from None
        return draws

    def collapse(self) -> tuple[Array, Array] | None:
        if self._family.collapse is None:
            return None
        scale, point = self._family.collapse(*self._arguments)
        is_point = (scale == 0) & reduce(and_, self._validities)
        return (is_point, np.atleast_1d(point)) if is_point.any() else None

    def fault(self) -> str:
        name = self._family.name
        for (argument, kind), value, valid in zip(
            self._family.parameters.items(), self._arguments, self._validities, strict=True
        ):
            if not valid.all():
                if isinstance(value, Chance):
                    value = np.where(value.yes.is_finite(), value.yes.plain(), 1 - value.no.plain())
                found = number_text(floats(value).flat[0]).replace("nan", "not a number")
                signature = f"{name}({', '.join(self._family.parameters)})"
                return f"the {argument} of {signature} is {found}, and must be {_DEMANDS[kind]}"
        return ""

    def _require_rational(self) -> None:
        if not self._family.is_rational:
            raise IrrationalError(f"the density of {self._family.name}")


@lru_cache(maxsize=64)
def _standard(name: str, *arguments: float) -> FamilyAt:
    """The same object each time, so that what is worked out from it can be kept."""
    from bayescli.model.families import FAMILIES

    return FamilyAt(FAMILIES[name]._replace(standard=None), [np.array([one]) for one in arguments], exact=False)
