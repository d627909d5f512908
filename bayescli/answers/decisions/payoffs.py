"""Each option's utility at each point of a posterior, averaged over any next values that it depends on."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from itertools import product
from operator import mul
from typing import NamedTuple

import numpy as np

from bayescli.answers.decisions.outcomes import Outcomes, Work, law_of
from bayescli.answers.decisions.scenes import Scenes, scenes_of
from bayescli.answers.points import UndefinedError, axes_of
from bayescli.answers.unseen import unseen_variables
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.faults import formula_fault
from bayescli.engines.laws import is_discrete
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.axes import Array, Axes, Axis, TooLargeError
from bayescli.model.cells import Cells
from bayescli.model.formula import COMPARISONS, Field, Formula
from bayescli.model.queries import Given, Query
from bayescli.model.rationals import floats
from bayescli.model.solving import cuts, is_linear

_NEGLIGIBLE_TAIL = 1e-9
_JUMPING = frozenset([*COMPARISONS, "floor", "ceil", "round", "mod"])


class Utility(NamedTuple):
    """One option's, with the laws of the variables in it, by their positions."""

    text: str
    formula: Formula
    laws: Mapping[int, Formula]
    curved: Mapping[int, Field]  # those of the variables for which their means cannot stand

    @property
    def axes(self) -> Axes:
        return axes_of(self.formula, *self.laws.values())

    @property
    def needs_integral(self) -> bool:
        """Over a next value."""
        return not all(is_discrete(self.laws[at]) for at in self.curved)

    @property
    def suits_points(self) -> bool:
        """Not if it jumps between them, or between the edges of their bins: that error would be of the first order."""
        return not any(
            any(axis.is_continuous for axis in node.axes) or (self.needs_integral and node.fields and not _is_cut(node))
            for node in self.formula.walk()
            if node.op in _JUMPING
        )


def _is_cut(jump: Formula) -> bool:
    """Whether it is at fixed values of one variable, which become edges."""
    field, *others = jump.fields
    return not (others or jump.axes) and cuts(jump, field)[1]


def utilities_of(engine: Enumeration, queries: Sequence[Query]) -> list[Utility]:
    """Options share a law, as one object, unless they set a covariate of it."""
    variables, found, known = engine.model.variables, [], dict[tuple[object, ...], Formula]()
    for query in queries:
        formula, laws, given = engine.unknowns.bind(query.subjects[0], query.covariates), {}, query.covariates
        for at in unseen_variables(engine.model, formula.fields, given):
            key = (at, *(given[need].value for need in variables[at].needs if need in given))
            laws[at] = known[key] = known.get(key) or law_of(engine, at, given)
        fields = {at: Field(variables[at].name) for at in laws}
        curved = {at: one for at, one in fields.items() if variables[at].outcomes or not is_linear(formula, one)}
        found.append(Utility(query.text, formula, laws, curved))
    return found


def all_utilities(engine: Enumeration, given: Given) -> list[Utility]:
    decision = engine.model.decision
    assert decision is not None
    return utilities_of(engine, [decision.query(at, given) for at in range(decision.options.size)])


class Payoffs:
    def __init__(
        self,
        engine: Enumeration,
        posterior: Posterior,
        utilities: Sequence[Utility],
        exact: bool,
        work: Work,
        *others: Formula,
    ) -> None:
        """The points also cover the unknowns of the `others`."""
        self._engine, self._posterior, self._work, self._utilities = engine, posterior, work, utilities
        self.formulas = [one.formula for one in utilities]
        laws = {law for one in utilities for law in one.laws.values()}
        self.has_variables = bool(laws)
        self.scenes: Scenes = scenes_of(engine, posterior, axes_of(*self.formulas, *laws, *others), exact)
        self.heavy_tailed: set[int] = set()  # options whose utility the farthest bins still add to
        self._tables: dict[Formula, tuple[Array, Array]] = {}

    def cover(self, axis: Axis) -> None:
        """The points become every value of this axis, possible or not."""
        numbers = self.scenes.cells.numbers
        self.scenes = Scenes("grid", {axis: np.arange(axis.size)}, numbers.ones(1, axis.size).normalised())

    @cached_property
    def table(self) -> Array:
        """[option, point]"""
        self._refuse_large(len(self.formulas), "options")
        self._work.add(len(self.formulas) * self.scenes.size)
        cells = self.scenes.cells
        return np.stack([cells.flat(self._row(at, cells)) for at in range(len(self.formulas))])

    @cached_property
    def means(self) -> Array:
        weights = self.scenes.weights.plain()[0]
        return np.asarray(self.table @ weights if self.scenes.is_exact else _finite_product(self.table, weights))

    def _row(self, option: int, cells: Cells) -> Array:
        utility, variables = self._utilities[option], self._engine.model.variables
        means = {
            Field(variables[at].name): self._outcomes(at, law).means()
            for at, law in utility.laws.items()
            if at not in utility.curved
        }
        cells, varies = cells.with_fields(means), bool(utility.formula.axes or means)
        if not utility.curved:
            return _defined(utility, cells, np.True_)
        self._tables = {law: own for law, own in self._tables.items() if law in utility.laws.values()}
        *earlier, (values, chances) = (self._binned(at, utility.laws[at]) for at in utility.curved)
        self._work.add(math.prod(len(own) for own, _ in earlier) * chances.size // (1 if varies else 20))
        total, is_possible = cells.constant(0), chances > 0 if varies else chances.max(1, keepdims=True) > 0
        for picks in product(*(range(len(own)) for own, _ in earlier)):
            chosen = [(own[[at]], weights[at]) for at, (own, weights) in zip(picks, earlier, strict=True)]
            share = reduce(mul, (weights for _, weights in chosen), cells.constant(1))
            columns = dict(zip(utility.curved.values(), [*(own for own, _ in chosen), values[:, None]], strict=True))
            is_reached = is_possible & (share > 0 if varies else (share > 0).any())
            each = np.where(is_reached, _defined(utility, cells.with_fields(columns), is_reached), 0)
            total = total + share * ((each * chances).sum(0) if varies else each[:, 0] @ chances)
        if not self.scenes.is_exact:
            outer = np.abs(floats(values)).argsort()[-4:]
            ends = np.abs(each[outer] * chances[outer]).sum(0) @ self.scenes.weights.plain()[0]
            self.heavy_tailed |= set() if ends <= _NEGLIGIBLE_TAIL * np.median(np.abs(total)) else {option}
        return total

    def _outcomes(self, position: int, law: Formula) -> Outcomes:
        return Outcomes(self._engine, self._posterior, position, law, self.scenes, self._work)

    def _binned(self, position: int, law: Formula) -> tuple[Array, Array]:
        """Values, and their chances [value, point]."""
        if law not in self._tables:
            outcomes, field = self._outcomes(position, law), Field(self._engine.model.variables[position].name)
            formulas = (one.formula for one in self._utilities if one.laws.get(position) is law)
            found = (cut for formula in formulas for cut in cuts(formula, field)[0] if not (cut.axes or cut.fields))
            bends = [Cells({}).value(cut)[0] for cut in found] if outcomes.listed is None else []
            lows, highs, values = outcomes.fine(np.array(bends, float))
            self._refuse_large(len(values), "outcomes")
            chances = np.concatenate([outcomes.chances(lows[own], highs[own]) for own in outcomes.pieces(len(values))])
            self._tables[law] = self.scenes.cells.from_whole(values) if values.dtype.kind == "i" else values, chances
        return self._tables[law]

    def _refuse_large(self, count: int, what: str) -> None:
        if count * self.scenes.size > limits.PAYOFFS:
            cause = f"{count:,} {what} under {self.scenes.size:,} values of the unknowns"
            raise TooLargeError(f"{cause} go past the limit of {limits.PAYOFFS:,}", None, "use fewer of either")


def _defined(utility: Utility, cells: Cells, matters: Array | np.bool_) -> Array:
    values = cells.value(utility.formula)
    if (is_faulty := (values != values) & matters).any():
        cell = cells.single(is_faulty)
        where = f" where {cell.described()}" * bool(cell.described())
        cause = f"{utility.text} is undefined: {formula_fault(utility.formula, cell)}{where}"
        raise UndefinedError(cause, utility.formula.place, "give it a value there, with `if` and `else`")
    return values


def _finite_product(table: Array, weights: Array) -> Array:
    """An infinite utility counts even where its weight is too small for a float."""
    is_finite = np.isfinite(table)
    if is_finite.all():
        return np.asarray(table @ weights)
    return np.asarray(np.where(is_finite, table, 0) @ weights + np.where(is_finite, 0, table).sum(1))
