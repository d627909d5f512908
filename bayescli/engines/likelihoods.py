"""The likelihood of one fact, as a factor over just the axes that it depends on."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from bayescli.engines.factors import Factor, filled
from bayescli.engines.faults import formula_fault, invalid_at
from bayescli.engines.finite import precise_log
from bayescli.engines.laws import Laws, case_at
from bayescli.engines.logistic import log_likelihood, log_odds
from bayescli.engines.separation import Products, separable, separated
from bayescli.engines.unknowns import Unknowns
from bayescli.engines.urns import Urn
from bayescli.model import limits
from bayescli.model.axes import Array, Axes, Axis, in_order, refuse_large
from bayescli.model.cells import Cells
from bayescli.model.distributions import IrrationalError, is_whole, product_of_rows
from bayescli.model.errors import InputError, quoted
from bayescli.model.family import Extremum
from bayescli.model.formula import Field, Formula, call, label
from bayescli.model.problem import Evidence, Fact, Model, Outcome, Reading
from bayescli.model.threads import BLOCK, sum_over_rows
from bayescli.model.weights import Counts, Logs, Weights, numbers_for

_ZERO = Fraction(0)
_FEW_ROWS = 8
_LOGISTIC_ROWS = 64
_MANY_ROWS = 50_000


class Likelihoods:
    def __init__(self, model: Model, unknowns: Unknowns, exact: bool, warnings: dict[str, None]) -> None:
        self._model = model
        self._unknowns = unknowns
        self._exact = exact
        self._has_continuous = model.has_continuous
        self.laws = Laws(warnings)
        self._bound: dict[tuple[int, tuple[str, ...]], Formula] = {}
        self._remembered: dict[Fact, Factor] = {}
        for variable in model.variables:
            refuse_large(in_order(variable.law.axes), exact, variable.place)
        self.urns = {at: self._urn(at) for at, variable in enumerate(model.variables) if variable.is_urn}

    def formula(self, fact: Fact) -> Formula | None:
        """The fact's law or its own formula, with its labels bound. Evidence of constants has none."""
        if isinstance(fact, Evidence):
            return self._unknowns.bind(fact.likelihood, {}) if isinstance(fact.likelihood, Formula) else None
        variable = self._model.variables[fact.variable]
        if isinstance(fact, Outcome) and variable.law.is_bound:
            return variable.law
        key = (fact.variable, fact.labels if isinstance(fact, Reading) else ())
        if key not in self._bound:
            given = dict(zip((need for need in variable.needs if need.is_label), key[1], strict=True))
            for need, text in given.items():
                if (need.kind, need.name) != ("word", text):
                    self._unknowns.note_observed(text)
            self._bound[key] = self._unknowns.bind(variable.law, {need: label(text) for need, text in given.items()})
        return self._bound[key]

    def axes(self, fact: Fact) -> Axes:
        formula = self.formula(fact)
        return self._unknowns.declared[:1] if formula is None else in_order(formula.axes)

    def each(self, fact: Fact, numbers: Array | None = None) -> Factor:
        """A row for each row of the numbers, or just one for a fact that has none."""
        factor = self._each(fact, numbers)
        return factor if isinstance(fact, Evidence) else self.weighted(fact.variable, factor)

    def weighted(self, position: int, factor: Factor) -> Factor:
        variable, weights = self._model.variables[position], factor.weights
        if variable.weight == 1:
            return factor
        if variable.weight and self._exact:
            raise IrrationalError(f"the likelihood of {quoted(variable.name)}, raised to its weight,")
        return Factor(
            factor.axes, weights ** float(variable.weight) if variable.weight else weights.ones(*weights.shape)
        )

    def _each(self, fact: Fact, numbers: Array | None) -> Factor:
        formula, axes = self.formula(fact), self.axes(fact)
        if formula is None:
            assert isinstance(fact, Evidence)
            return Factor(axes, self._constants(fact)[None])
        if isinstance(fact, Outcome) and formula.op == "counts":
            return Factor(axes, self.laws.columns(formula).chance_of(frozenset([fact.value]), False, self._exact)[None])
        if numbers is None and fact in self._remembered:
            return self._remembered[fact]
        factor = self._filled(fact, numbers, lambda cells: self.at(fact, formula, cells, numbers), 4 * BLOCK)
        if isinstance(fact, Evidence):
            self._unknowns.note_constraint(factor)
        elif numbers is None and (len(self._remembered) + 1) * factor.weights.data.size <= 4 * BLOCK:
            self._remembered[fact] = factor  # every group of --by asks again
        return factor

    def total(self, fact: Reading, numbers: Array, counts: Counts) -> Factor:
        """The product over all rows, each so many times."""
        # Each slab goes over all the rows, so many rows call for few slabs.
        is_mostly_data = len(counts) > _MANY_ROWS and not self._is_dense(fact)
        weigh = self.summing(fact, numbers, counts)
        return self.weighted(fact.variable, self._filled(fact, numbers, weigh, 16 * BLOCK if is_mostly_data else BLOCK))

    def summing(self, fact: Reading, numbers: Array, counts: Counts) -> Callable[[Cells], Weights]:
        """That product at any cells, unchecked."""
        formula = self.formula(fact)
        assert formula is not None
        dense = _dense_axes(formula) if fact.ends == "=" else formula.axes
        odds = log_odds(formula) if len(fact.outcomes) == 1 and not self._exact and len(counts) > _FEW_ROWS else None
        dense = odds[1].axes if odds else dense
        apart = separable(formula) if fact.ends == "=" and not self._exact and len(counts) > _FEW_ROWS else None
        flat = counts.astype(float)

        def weigh(cells: Cells) -> Weights:
            weights = flat.reshape(-1, *[1] * (len(cells.shape) - 1))
            if apart and (whole := self._separately(fact, formula, *apart, cells, numbers, weights)) is not None:
                return whole

            def part(rows: slice) -> Weights:
                if odds:
                    return self._logistic(fact, formula, odds, cells, numbers[rows], weights[rows])
                return self.at(fact, formula, cells, numbers[rows], weights[rows])

            if self._exact:
                return part(slice(None))
            size = math.prod(np.broadcast_shapes(*(cells.positions[axis].shape for axis in dense)))
            step = max(1, 2 * BLOCK // size) if dense else len(counts)
            step = min(step, _LOGISTIC_ROWS) if odds else step
            return Logs(sum_over_rows(lambda rows: part(rows).data, len(counts), step))

        return weigh

    def is_continuous(self, fact: Fact) -> bool:
        formula = self.formula(fact) if self._has_continuous else None
        return bool(formula and any(axis.is_continuous for axis in formula.axes))

    def _is_dense(self, fact: Reading) -> bool:
        formula = self.formula(fact)
        assert formula is not None
        return fact.ends != "=" or (_dense_axes(formula) == formula.axes and not separable(formula))

    def is_costly(self, fact: Fact) -> bool:
        """Whether its total costs the grid times the rows, and not the grid plus the rows."""
        formula = self.formula(fact)
        if formula is None or not isinstance(fact, Reading) or not formula.axes:
            return False
        if any(law.op == "family" and not law.value.has_statistics for law in formula.cases()):
            return True
        return self._is_dense(fact)

    def at(
        self, fact: Fact, formula: Formula, cells: Cells, numbers: Array | None, counts: Array | None = None
    ) -> Weights:
        """Unchecked. With counts, the rows are multiplied together."""
        if isinstance(fact, Evidence):
            return cells.weight(Formula("exp", [formula]) if fact.in_logs else formula)
        if isinstance(fact, Outcome):
            return self.laws.at(formula, cells).chance_of(frozenset([fact.value]))
        own, cells = self.with_numbers(fact, cells, numbers)
        law = self.laws.at(formula, cells)
        if fact.ends == "=":
            return law.density(own[0]) if counts is None else law.total(own[0], counts)
        weights = law.between(own[0], own[1], fact.ends) if fact.ends else law.chance_of(fact.outcomes)
        return weights if counts is None else product_of_rows(weights, counts)

    def precise_logs(self, fact: Fact, cells: list[int]) -> list[Decimal] | None:
        """For hypotheses that allow the fact, if its likelihood is a constant for each."""
        formula = self.formula(fact)
        if isinstance(fact, Outcome) and formula and formula.op == "counts":
            if self._model.variables[fact.variable].weight != 1:
                return None
            return [precise_log(formula.value.chances[fact.value][cell]) for cell in cells]
        if not isinstance(fact, Evidence) or isinstance(fact.likelihood, Formula):
            return None
        values = [fact.likelihood[cell] or _ZERO for cell in cells]
        return [
            Decimal(value.numerator) / value.denominator if fact.in_logs else precise_log(value) for value in values
        ]

    def law_fault(self, law: Formula, cell: Cells, x: Array | None = None) -> InputError:
        law = case_at(law, cell)
        fault = ""
        if law.op == "density" and x is not None:
            cell = cell.with_fields({law.value[0]: x})
            fault = formula_fault(law.args[0], cell)
        fault = fault or self.laws.at(law, cell).fault()
        return invalid_at(
            cell, fault or ("its density is infinite" if law.op == "family" else "it is not a number"), law.place
        )

    def _separately(
        self, fact: Reading, law: Formula, at: int, products: Products, cells: Cells, numbers: Array, counts: Array
    ) -> Weights | None:
        (x,), cells = self.with_numbers(fact, cells, numbers)
        argument = separated(products, cells, law.value.parameters[law.value.separable] == "real")
        if argument is None:
            return None
        stand_in = call("+", *(unknown for _, unknown in products))
        return cells.plain_family(law.with_args([*law.args[:at], stand_in, *law.args[at + 1 :]])).total(
            x, counts, argument
        )

    def _logistic(
        self, fact: Reading, law: Formula, odds: tuple[Formula, Formula], cells: Cells, numbers: Array, counts: Array
    ) -> Weights:
        happened = law.value.outcomes[0] in fact.outcomes
        logs = log_likelihood(odds, happened, self.with_numbers(fact, cells, numbers)[1], counts)
        return self.at(fact, law, cells, numbers, counts) if logs is None else Logs(logs)

    def with_numbers(self, fact: Fact, cells: Cells, numbers: Array | None) -> tuple[list[Array], Cells]:
        """The reading's own numbers, and the cells with its covariates."""
        if numbers is None or not isinstance(fact, Reading):
            return [], cells
        columns = [column.reshape(-1, *[1] * (len(cells.shape) - 1)) for column in numbers.T]
        needs = [need for need in self._model.variables[fact.variable].needs if not need.is_label]
        own = len(columns) - len(needs)
        fields: Mapping[Field, Array] = dict(zip(needs, columns[own:], strict=True))
        inner = cells.with_fields(fields)
        inner.shape = np.broadcast_shapes(inner.shape, *(column.shape for column in columns))
        return columns[:own], inner

    def _filled(self, fact: Fact, numbers: Array | None, weigh: Callable[[Cells], Weights], most_cells: int) -> Factor:
        formula, axes = self.formula(fact), self.axes(fact)
        assert formula is not None
        refuse_large(axes, self._exact, formula.place)

        def checked(cells: Cells) -> Weights:
            return self._unknowns.checked(
                weigh(cells), cells, lambda mask: self.fault(fact, formula, cells.single(mask), numbers)
            )

        try:
            return filled(axes, self._exact, checked, most_cells)
        except InputError as error:
            error.place = error.place or formula.place
            raise

    def fault(self, fact: Fact, formula: Formula, cell: Cells, numbers: Array | None) -> InputError:
        if isinstance(fact, Evidence):
            return invalid_at(cell, formula_fault(formula, cell, fact.in_logs), formula.place)
        if isinstance(fact, Outcome) or numbers is None:
            return self.law_fault(formula, cell)
        row = int(self.at(fact, formula, cell, numbers).is_finite().argmin())
        own, cell = self.with_numbers(fact, cell, numbers[row : row + 1])
        return self.law_fault(formula, cell, own[0] if fact.ends == "=" else None)

    def _constants(self, fact: Evidence) -> Weights:
        values, numbers = fact.likelihood, numbers_for(self._exact)
        assert isinstance(values, tuple)
        if not fact.in_logs:
            return numbers.of(value or _ZERO for value in values)
        if not self._exact:
            return Logs(np.array([-math.inf if log is None else float(log) for log in values]))
        if any(values):
            error = IrrationalError("a log likelihood")
            error.place = fact.place
            raise error
        return numbers.of(Fraction(value is not None) for value in values)

    def _urn(self, position: int) -> Urn:
        variable = self._model.variables[position]
        cells = Cells.grid(axes := in_order(variable.law.axes), exact=False)
        law = self.laws.at(variable.law, cells)

        @lru_cache(maxsize=max(1, 64 * BLOCK // math.prod(cells.shape)))
        def stock(outcome: int) -> Counts:
            counts = np.broadcast_to(law.stock(outcome), cells.shape)
            is_count = is_whole(counts) & (counts >= 0) & (counts <= limits.URN_ITEMS)

            def explain(mask: Array) -> InputError:
                fault = f"drawing without replacement needs counts, and one is {counts[mask][0]:g}"
                return invalid_at(cell := cells.single(mask), fault, case_at(variable.law, cell).place)

            self._unknowns.checked(numbers_for(self._exact).ones(1).valid(is_count), cells, explain)
            return np.where(is_count, counts, 0).astype(np.int64).ravel()

        return Urn(axes, len(variable.outcomes or ()), stock, numbers_for(self._exact))


def _dense_axes(law: Formula) -> frozenset[Axis]:
    """The axes along which summing over observations needs an array for every row."""
    if law.op == "cases":
        return frozenset().union(*map(_dense_axes, law.args[1:]))
    if law.op != "family" or isinstance(law.value, Extremum):
        return law.axes
    dense: frozenset[Axis] = frozenset()
    apart = law.value.sums_apart
    for name, argument in zip(law.value.parameters, law.args, strict=True):
        if argument.fields and not (name in apart[:1] or (name in apart and not argument.axes)):
            return law.axes
        if argument.fields or name == law.value.meets_x:
            dense |= argument.axes
    return dense
