"""Each option's utility at each point of a posterior, averaged over any next values that it depends on."""

import math
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import product
from operator import mul

import numpy as np

from bayescli.answers.decisions.outcomes import Outcomes, Work, law_of
from bayescli.answers.decisions.scenes import Scenes, scenes_of
from bayescli.answers.points import UndefinedError, axes_of
from bayescli.answers.unseen import unseen_variables
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.faults import formula_fault
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.axes import Array, Axis, TooLargeError
from bayescli.model.cells import Cells
from bayescli.model.formula import Field, Formula
from bayescli.model.queries import Given


class Payoffs:
    def __init__(
        self, engine: Enumeration, posterior: Posterior, given: Given, exact: bool, work: Work, *others: Formula
    ) -> None:
        """The points also cover the unknowns of the `others`."""
        decision = engine.model.decision
        assert decision is not None
        self._engine, self._posterior, self._work, self._options = engine, posterior, work, decision.options
        self.formulas: list[Formula] = []
        self._laws: list[dict[int, Formula]] = []  # for each option, by variable
        shared: dict[int, Formula] = {}
        for utility, fields in map(decision.at, range(decision.options.size)):
            self.formulas.append(engine.unknowns.bind(utility, own := {**given, **fields}))
            laws = {}
            for at in unseen_variables(engine.model, self.formulas[-1].fields, own):
                is_shared = engine.model.variables[at].law.fields.isdisjoint(fields)
                laws[at] = (is_shared and shared.get(at)) or law_of(engine, at, own)
            shared |= laws
            self._laws.append(laws)
        self.has_variables = bool(shared)
        laws_used = {law for laws in self._laws for law in laws.values()}
        self.scenes: Scenes = scenes_of(engine, posterior, axes_of(*self.formulas, *laws_used, *others), exact)
        self._tables: dict[Formula, tuple[Array, Array]] = {}

    def cover(self, axis: Axis) -> None:
        """The points become every value of this axis, possible or not."""
        numbers = self.scenes.cells.numbers
        self.scenes = Scenes("grid", {axis: np.arange(axis.size)}, numbers.ones(1, axis.size).normalised())

    @cached_property
    def table(self) -> Array:
        """[option, point]"""
        if len(self.formulas) * self.scenes.size > limits.PAYOFFS:
            cause = f"{len(self.formulas):,} options under {self.scenes.size:,} values of the unknowns"
            raise TooLargeError(f"{cause} go past the limit of {limits.PAYOFFS:,}", None, "use fewer of either")
        cells = self.scenes.cells
        return np.stack([cells.flat(self._row(at, cells)) for at in range(len(self.formulas))])

    @cached_property
    def means(self) -> Array:
        weights = self.scenes.weights.plain()[0]
        return np.asarray(self.table @ weights if self.scenes.is_exact else _finite_product(self.table, weights))

    def _row(self, option: int, cells: Cells) -> Array:
        formula, laws = self.formulas[option], self._laws[option]
        if not laws:
            return self._defined(option, cells, np.True_)
        fields = [Field(self._engine.model.variables[at].name) for at in laws]
        *earlier, (values, chances) = (self._outcomes(at, law) for at, law in laws.items())
        count = math.prod(len(own) for own, _ in earlier)
        self._work.add(count * chances.size // (1 if formula.axes else 20))
        total, is_possible = cells.constant(0), chances > 0 if formula.axes else (chances > 0).any(1, keepdims=True)
        for picks in product(*(range(len(own)) for own, _ in earlier)):
            chosen = [(own[[at]], weights[at]) for at, (own, weights) in zip(picks, earlier, strict=True)]
            share = reduce(mul, (weights for _, weights in chosen), cells.constant(1))
            columns = dict(zip(fields, [*(own for own, _ in chosen), values[:, None]], strict=True))
            is_reached = is_possible & (share > 0 if formula.axes else (share > 0).any())
            utilities = np.where(is_reached, self._defined(option, cells.with_fields(columns), is_reached), 0)
            total = total + share * ((utilities * chances).sum(0) if formula.axes else utilities[:, 0] @ chances)
        return total

    def _outcomes(self, position: int, law: Formula) -> tuple[Array, Array]:
        if law not in self._tables:
            outcomes = Outcomes(self._engine, self._posterior, position, law, self.scenes, self._work)
            lows, highs, values = outcomes.fine()
            if len(values) * self.scenes.size > limits.PAYOFFS:
                raise TooLargeError(f"this goes past the limit of {limits.PAYOFFS:,} cells", None, "use coarser grids")
            values = self.scenes.cells.from_whole(values) if values.dtype.kind == "i" else values
            kept: Sequence[Formula] = [law for laws in self._laws[:1] for law in laws.values()]
            self._tables = {one: own for one, own in self._tables.items() if one in kept}
            self._tables[law] = values, outcomes.chances(lows, highs)
        return self._tables[law]

    def _defined(self, option: int, cells: Cells, matters: Array | np.bool_) -> Array:
        values = cells.value(formula := self.formulas[option])
        if (is_faulty := (values != values) & matters).any():
            cell = cells.single(is_faulty)
            cause = f"in the utility of {self._options.name(option)}, {formula_fault(formula, cell)}"
            where = f" where {cell.described()}" * bool(cell.described())
            raise UndefinedError(cause + where, formula.place, "give it a value there, with `if` and `else`")
        return values


def _finite_product(table: Array, weights: Array) -> Array:
    """An infinite utility counts even where its weight is too small for a float."""
    is_finite = np.isfinite(table)
    if is_finite.all():
        return np.asarray(table @ weights)
    return np.asarray(np.where(is_finite, table, 0) @ weights + np.where(is_finite, 0, table).sum(1))
