"""Formulas evaluated over arrays: at every cell of a grid, or at a list of points."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul, sub
from typing import Any

import numpy as np

from bayescli.model import limits, rationals
from bayescli.model.axes import Array, Axes, Axis, Slab, Symbolic, as_array, cell_count, number_text
from bayescli.model.distributions import ROUNDING, Distribution, FamilyAt, floor
from bayescli.model.errors import InputError
from bayescli.model.family import Chance, Extremum
from bayescli.model.formula import COMPARISONS, ONE, Field, Formula, call, number
from bayescli.model.functions import IN_LOGS, apply
from bayescli.model.rationals import floats
from bayescli.model.signed import Signed
from bayescli.model.special import log_logistic
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Fractions, Logs, Weights, log_of, numbers_for

_HALF = number(Fraction(1, 2))
_SHALLOW = 10
_RECENT_VALUES = 32
_LOG_BASES = {"log": 1.0, "log2": math.log(2), "log10": math.log(10)}


class Cells:
    """Each axis has an array of positions and each field an array of values, and they all broadcast together."""

    def __init__(
        self, positions: Mapping[Axis, Array], exact: bool = False, whole_size: int = 1, shape: tuple[int, ...] = ()
    ) -> None:
        self.positions = positions
        self.exact = exact
        self.numbers = numbers_for(exact)
        self.fields: Mapping[Field, Array] = {}
        self.shape = shape or np.broadcast_shapes((1,), *(array.shape for array in positions.values()))
        self._whole_size = whole_size  # of the grid that these cells are part of
        self._repeats = 1  # the terms of the sums that enclose them
        self._outer: Cells | None = None
        self._own_fields: frozenset[Field] = frozenset()
        self._remembered: dict[tuple[str, Formula], Any] = {}
        self._recent: Callable[[Formula], Array] | None = None

    @classmethod
    def grid(cls, axes: Axes, exact: bool, slab: Slab | None = None) -> "Cells":
        """[1, *axes]: the first dimension is for rows of observations."""
        positions = {}
        for at, axis in enumerate(axes):
            indices = np.arange(*(slab or {}).get(axis, slice(None)).indices(axis.size))
            positions[axis] = indices.reshape(1, *[1] * at, -1, *[1] * (len(axes) - at - 1))
        return cls(positions, exact, cell_count(axes), (1, *(indices.size for indices in positions.values())))

    def with_fields(self, fields: Mapping[Field, Array]) -> "Cells":
        """What does not depend on these fields is worked out once, however many such cells are made."""
        shape = np.broadcast_shapes(self.shape, *(array.shape for array in fields.values()))
        inner = Cells(self.positions, self.exact, self._whole_size, shape)
        inner.fields, inner._own_fields, inner._outer = {**self.fields, **fields}, frozenset(fields), self
        inner._repeats = self._repeats
        return inner

    def single(self, mask: Array) -> "Cells":
        """The first cell where the mask holds."""
        shape = np.broadcast_shapes(self.shape, mask.shape)
        at = np.unravel_index(np.broadcast_to(mask, shape).argmax(), shape)

        def pick(array: Array) -> Array:
            return np.array([np.broadcast_to(array, shape)[at]], dtype=array.dtype)

        cell = Cells({axis: pick(array) for axis, array in self.positions.items()}, self.exact)
        return cell.with_fields({field: pick(array) for field, array in self.fields.items()})

    def described(self) -> str:
        """A single cell, as in "N = 3, dose = 0.5"."""
        named = {
            axis.name: f"{at[0]:.4g}" if axis.is_continuous else axis.domain.name(int(at[0]))
            for axis, at in self.positions.items()
            if axis.rank[0] >= 0
        }
        named |= {field.name: number_text(value[0]) for field, value in self.fields.items() if field.kind == "number"}
        return ", ".join(f"{name} = {text}" for name, text in named.items())

    def flat(self, values: Array) -> Array:
        """One for each cell."""
        return (values if values.shape == self.shape else np.broadcast_to(values, self.shape)).ravel()

    def constant(self, value: Fraction | float) -> Array:
        values = np.array([Fraction(value) if isinstance(value, int) else value], dtype=object)
        return values if self.exact else floats(values)

    def _shared(self, method: Callable[["Cells", Formula], Any], formula: Formula) -> Any:
        outer = self._outer
        assert outer is not None
        if (key := (method.__name__, formula)) not in outer._remembered:
            outer._remembered[key] = method(outer, formula)
        return outer._remembered[key]

    def _is_shared(self, formula: Formula) -> bool:
        return self._outer is not None and self._own_fields.isdisjoint(formula.fields)

    def value(self, formula: Formula) -> Array:
        """Allowing for rounding asks for a part's value again, which would double the work at each level of nesting."""
        if formula.depth <= (3 if formula.op in ("mod", "round", "floor", "ceil") else _SHALLOW):
            return self._value(formula)
        if recent := self._recent:
            return recent(formula)
        self._recent = lru_cache(_RECENT_VALUES)(self._value)
        try:
            return self._value(formula)
        finally:
            self._recent = None

    def _value(self, formula: Formula) -> Array:
        if self._is_shared(formula):
            return as_array(self._shared(Cells.value, formula))
        op, args = formula.op, formula.args
        match op:
            case "number":
                return self.constant(formula.value)
            case "axis" if formula.value.is_continuous:
                values = self.positions[formula.value]
                assert values.dtype.kind != "i", "a grid has no cells for a continuous unknown"
                return values
            case "axis":
                return as_array(formula.value.domain.numbers(self.exact)[self.positions[formula.value]])
            case "position":
                return self.from_whole(self.positions[formula.value])
            case "field":
                return self.fields[formula.value]
            case "table":
                return self._looked_up(formula.value, args)
            case "logistic" if isinstance(z := self.value(args[0]), Symbolic):
                return as_array(z.apply("logistic", z))
            case "+" | "*" | "sum" | "prod" | "pdf" | "cdf" | "sf" if formula.is_wide and not self.exact:
                signed = self.signed(formula)
                if op in ("+", "*") and isinstance(signed.is_negative, Symbolic):  # a gradient needs no signs apart
                    return reduce(add if op == "+" else mul, map(self.value, args))
                return signed.plain()
            case "log" | "log2" | "log10" if args[0].is_wide and not self.exact:
                return self.signed(args[0]).positive_log() / _LOG_BASES[op]
            case "+":
                return self._sum_of(formula)
            case "*":
                return reduce(self._times, args[1:], self.value(args[0]))
            case "and" | "or" | "not":
                return self._logic(op, [self.value(arg) for arg in args])
            case "if":
                test = self.value(args[0])
                return self._unless_nan(np.where(test != 0, self.value(args[1]), self.value(args[2])), test)
            case "pick":
                which = self.index(args[0])
                options = ((at, self.value(args[1 + at])) for at in np.unique(which).tolist() if at >= 0)
                return reduce(lambda rest, one: np.where(which == one[0], one[1], rest), options, self.constant(np.nan))
            case "sum" | "prod":
                return self._series(formula)
            case "pdf" | "cdf" | "sf":
                return self._probability(formula).plain()
            case "floor" | "ceil":
                return apply(op, [self.whole(args[0])], self.exact)
            case "round":  # halves go away from zero
                size = floor(self.whole(call("+", call("abs", args[0]), _HALF)))
                return np.where(self.value(args[0]) < 0, -size, size)
            case "mod":
                multiple = call("*", args[1], call("floor", call("*", args[0], call("1/", args[1]))))
                return self._sum_of(call("+", args[0], call("neg", multiple)), is_careful=True)
            case _ if op in COMPARISONS:
                return self._comparison(op, *args)
        return apply(op, [self.value(arg) for arg in args], self.exact)

    def _looked_up(self, table: Array, keys: Sequence[Formula]) -> Array:
        """A key is undefined where it was drawn from a law that is not valid."""
        values = {key: floats(self.value(key)) for key in keys if key.op != "position"}
        at = (np.nan_to_num(values[key]).astype(int) if key in values else self.index(key) for key in keys)
        found = table[tuple(at)] if keys else table.reshape(1)
        found = self.from_whole(found) if found.dtype.kind in "bi" else found if self.exact else floats(found)
        return self._unless_nan(found, *values.values())

    def from_whole(self, values: Array) -> Array:
        return rationals.from_whole(values) if self.exact else values.astype(float)

    def index(self, formula: Formula) -> Array:
        return self.positions[formula.value] if formula.op == "position" else floats(self.value(formula)).astype(int)

    def whole(self, formula: Formula) -> Array:
        """The value, made whole where only rounding keeps it from being so: 0.57 * 100 is 57."""
        values = self.value(formula)
        if self.exact or isinstance(values, Symbolic) or (nearest := np.rint(values)).tobytes() == values.tobytes():
            return values
        return np.where(np.abs(values - nearest) <= ROUNDING * self.magnitude(formula), nearest, values)

    def magnitude(self, formula: Formula) -> Array:
        """The size of the numbers that went into the value, which is what its rounding error is relative to."""
        if self._is_symbolic(formula):
            return np.zeros(1)
        if formula.is_wide:
            size = np.abs(floats(self.value(formula)))
            return as_array(np.where(size > 0, size * (4 + np.abs(np.log(size))), 0.0))
        if formula.op in ("+", "neg", "abs", "min", "max"):
            return reduce(add if formula.op == "+" else np.maximum, map(self.magnitude, formula.args))
        if formula.op == "*":
            return reduce(np.multiply, map(self.magnitude, formula.args))
        return np.abs(floats(self.value(formula)))

    def _is_symbolic(self, formula: Formula) -> bool:
        return any(axis.is_continuous and isinstance(self.positions[axis], Symbolic) for axis in formula.axes)

    def _times(self, product: Array, factor: Formula) -> Array:
        if factor.op == "1/":
            return rationals.quotient(product, self.value(factor.args[0]))
        return rationals.safely(mul, product, self.value(factor))

    def _sum_of(self, formula: Formula, is_careful: bool = False) -> Array:
        total = self.value(formula.args[0])
        for term in formula.args[1:]:
            operation, term = (sub, term.args[0]) if term.op == "neg" else (add, term)
            total = rationals.safely(operation, total, self.value(term))
        # 1 - p - q must be 0, and not -1e-17, where p + q is 1. Sums over data are too many to pay for that.
        is_sound = (formula.fields and not is_careful) or (len(formula.args) == 2 and _are_plain(formula.args))
        if self.exact or is_sound or isinstance(total, Symbolic):
            return total
        is_noise = (np.abs(total) <= ROUNDING * self.magnitude(formula)) & np.isfinite(total)
        return np.where(is_noise, 0.0, total)

    def _comparison(self, op: str, left: Formula, right: Formula) -> Array:
        if (left.is_wide or right.is_wide) and not self.exact:
            first, second = self.signed(left), self.signed(right)
            gap = first.plus(second.negated())
            is_equal = (gap.log <= first.log + np.log(4 * ROUNDING * (1 + np.abs(first.log)))) & (first.log < np.inf)
            difference = np.where(is_equal | (gap.log == -np.inf), 0.0, np.where(gap.is_negative, -1.0, 1.0))
            return self._unless_nan(COMPARISONS[op](difference, 0).astype(float), first.log, second.log)
        one, other = self.value(left), self.value(right)
        if self.exact and rationals.is_rational(one) and rationals.is_rational(other):
            return self._unless_nan(self.from_whole(COMPARISONS[op](one, other)), one, other)
        slack = [ROUNDING * floats(self.magnitude(side)) for side in (left, right)]
        near, far = (np.where(np.isfinite(margin), margin, 0.0) for margin in slack)
        one, other = floats(one), floats(other)
        holds: Array = one - near > other + far if op in (">", "<=") else one + near < other - far
        if op in ("==", "!="):
            holds |= one - near > other + far
        return self._unless_nan(self.from_whole(holds if op in (">", "<", "!=") else ~holds), one, other)

    def _logic(self, op: str, operands: list[Array]) -> Array:
        if op == "not":
            return self._unless_nan(self.from_whole(operands[0] == 0), operands[0])
        # A decisive operand hides an undefined one, so that `x > 0 and log(x) < 1` works.
        decided = reduce(np.logical_or, (value == 0 if op == "and" else np.abs(value) > 0 for value in operands))
        otherwise = self._unless_nan(self.constant(int(op == "and")), *operands)
        return np.where(decided, self.constant(int(op == "or")), otherwise)

    @staticmethod
    def _unless_nan(result: Array, *operands: Array) -> Array:
        for operand in operands:
            if (is_nan := operand != operand).any():
                result = np.where(is_nan, np.nan, result)
        return result

    def _counters(self, formula: Formula) -> Iterator[tuple["Cells", Array]]:
        """A series' terms a block at a time, on a new first axis, with a mask of those that each cell includes."""
        first, last = (floats(self.whole(bound)) for bound in formula.args[1:])
        if (first % 1 > 0).any() or (last % 1 > 0).any():
            raise InputError(f"{formula.op}() counts between whole numbers", formula.place, "use floor() or ceil()")
        if len(self.shape) > limits.GRID_AXES + 1:
            cause = f"the unknowns and the counters here go past the limit of {limits.GRID_AXES} in one grid"
            raise InputError(cause, formula.place, "nest fewer sums")
        low, high = first.min(), last.max()
        terms = max(1, high - low + 1) * self._repeats if np.isfinite([low, high]).all() else np.inf
        if terms > limits.SUM_TERMS or terms * max(self._whole_size, math.prod(self.shape)) > limits.SUM_WORK:
            limit = f"{limits.SUM_TERMS:,} terms, or {limits.SUM_WORK:,} over all cells"
            cause = f"{formula.op}() goes past the limit of {limit}"
            raise InputError(cause, formula.place, "give it nearer, finite ends, or use a smaller grid")
        step = max(1, BLOCK // math.prod(self.shape))
        for start in range(int(low), int(max(low, high)) + 1, step):
            counter = np.arange(start, min(start + step, max(low, high) + 1)).reshape(-1, *[1] * len(self.shape))
            inner = self.with_fields({formula.value: self.from_whole(counter)})
            inner._repeats = int(terms)
            yield inner, (counter >= first) & (counter <= last)

    def _series(self, formula: Formula) -> Array:
        is_sum = formula.op == "sum"
        result = empty = self.constant(int(not is_sum))
        for inner, included in self._counters(formula):
            terms = np.where(included, inner.value(formula.args[0]), empty)
            if self.exact and is_sum:
                rationals.admit_sum(np.append(terms, result), 1)
            elif self.exact:
                rationals.admit((rationals.digits(terms).sum(0) + rationals.digits(result)).max())
            result = result + terms.sum(0) if is_sum else result * terms.prod(0)
        return result

    def signed(self, formula: Formula) -> Signed:
        """The value as a log, which a float's range does not bound."""
        if self._is_shared(formula):
            shared: Signed = self._shared(Cells.signed, formula)
            return shared
        op, args = formula.op, formula.args
        match op:
            case "number":
                return Signed(np.array([log_of(abs(formula.value))]), bool(formula.value < 0))
            case "*":
                return reduce(Signed.times, sorted(map(self.signed, args), key=lambda factor: factor.log.size))
            case "+" if formula.is_wide:
                parts = list(map(self.signed, args))
                if self._is_symbolic(formula) and any(part.is_negative is not False for part in parts):
                    return Signed.of(reduce(add, map(self.value, args)))  # a difference in logs has a costly gradient
                return reduce(Signed.plus, parts)
            case "neg":
                return self.signed(args[0]).negated()
            case "abs":
                return Signed(self.signed(args[0]).log)
            case "1/" | "sqrt" | "^":
                exponent = self.whole(args[1]) if op == "^" else np.array([0.5 if op == "sqrt" else -1.0])
                return self.signed(args[0]).to_the(exponent)
            case "if":
                test = self.value(args[0])
                chosen = self.signed(args[1]).where(test != 0, self.signed(args[2]))
                return chosen._replace(log=self._unless_nan(chosen.log, test))
            case "min" | "max" if formula.is_wide:
                chosen = self.signed(args[0])
                for other in map(self.signed, args[1:]):
                    gap = chosen.plus(other.negated())
                    chosen = chosen.where(gap.is_negative == (op == "min"), other)
                    chosen = chosen._replace(log=self._unless_nan(chosen.log, gap.log))
                return chosen
            case "pick":
                which = self.index(args[0])
                options = ((at, self.signed(args[1 + at])) for at in np.unique(which).tolist() if at >= 0)
                return reduce(
                    lambda rest, one: one[1].where(which == one[0], rest), options, Signed(np.full(1, np.nan))
                )
            case "sum" | "prod" if formula.is_wide:
                result = empty = Signed(np.array([-np.inf if op == "sum" else 0.0]))
                for inner, included in self._counters(formula):
                    terms = inner.signed(args[0]).where(included, empty)
                    result = result.plus(terms.summed()) if op == "sum" else result.times(terms.multiplied())
                return result
            case "pdf" | "cdf" | "sf":
                return Signed(self._probability(formula).data)
            case _ if op in IN_LOGS:
                return IN_LOGS[op](*map(self.value if op in ("exp", "logistic") else self.whole, args))
        return Signed.of(self.value(formula))

    def weight(self, formula: Formula) -> Weights:
        return Fractions.lift(self.value(formula)) if self.exact else Logs(self.signed(formula).positive_log())

    def chance(self, formula: Formula) -> Chance:
        """Outside 0 to 1, one side is NaN."""
        if self._is_shared(formula):
            shared: Chance = self._shared(Cells.chance, formula)
            return shared
        args = formula.args
        if (
            formula.op == "+"
            and len(args) == 2
            and args[0].op == "number"
            and args[0].value == 1
            and args[1].op == "neg"
        ):
            return Chance(*self.chance(args[1].args[0])[::-1])
        if self.exact or formula.op == "number":
            complement = number(1 - formula.value) if formula.op == "number" else call("+", ONE, call("neg", formula))
            return Chance(self.weight(formula), self.weight(complement))
        if formula.op == "logistic":
            z = self.value(args[0])
            shortfall = log_logistic(np.abs(z))
            return Chance(Logs(shortfall + np.minimum(z, 0)), Logs(shortfall - np.maximum(z, 0)))
        if formula.op in ("cdf", "sf"):
            return Chance(self.weight(formula), self.weight(Formula("sf" if formula.op == "cdf" else "cdf", args)))
        if formula.op == "if":
            test, first, second = self.value(args[0]), self.chance(args[1]), self.chance(args[2])
            return Chance(*(a.where(test != 0, b).valid(test == test) for a, b in zip(first, second, strict=True)))
        if formula.is_wide:
            log = self.signed(formula).positive_log()
            log = np.where((log > 0) & (log <= 4 * ROUNDING), 0.0, log)
            return Chance(Logs(log), (Logs.ones(1) - Logs(log)).valid(log <= 0))
        values = self.value(formula)
        if not ((values > ROUNDING) & (values < 1 - ROUNDING)).all():
            values = self.whole(formula)
        return Chance(Logs(np.log(values)), Logs(np.log1p(-values)))

    def family(self, formula: Formula) -> Distribution:
        if not isinstance(formula.value, Extremum):
            return self.plain_family(formula)
        from bayescli.model.extremes import Extreme
        from bayescli.model.finite import RowAt

        law, n = formula.args
        each = RowAt(law, self) if law.op == "row" else self.family(law)
        is_of_uniform = law.op == "family" and law.value.name == "Uniform"
        return Extreme(each, self.whole(n), formula.value.name == "Max", is_of_uniform)

    def plain_family(self, formula: Formula) -> FamilyAt:
        readers = {"chance": self.chance, "count": self.whole, "whole": self.whole}
        kinds = zip(formula.value.parameters.values(), formula.args, strict=True)
        arguments: list[Any] = [readers.get(kind, self.value)(arg) for kind, arg in kinds]
        return FamilyAt(formula.value, arguments, self.exact)

    def _probability(self, formula: Formula) -> Weights:
        family = self.family(formula.args[0])
        x = self.whole(formula.args[1]) if family.is_discrete else self.value(formula.args[1])
        return family.density(x) if formula.op == "pdf" else family.tail(x, upper=formula.op == "sf").valid(x == x)


def _are_plain(terms: tuple[Formula, ...]) -> bool:
    """The difference of two correctly rounded numbers is 0 whenever it should be."""
    return all((term.args[0] if term.op == "neg" else term).op in ("number", "axis") for term in terms)
