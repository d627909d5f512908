"""The factors of a posterior over continuous unknowns: what was seen of each fact, and each prior."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bayescli.data.statistics import Statistics
from bayescli.data.tally import Tally
from bayescli.engines.continuous.coordinates import Spots, cells_at, count_of, taken
from bayescli.engines.continuous.forms import Form
from bayescli.engines.continuous.nesting import Cut
from bayescli.engines.likelihoods import Likelihoods
from bayescli.engines.unknowns import is_condition
from bayescli.model.axes import Array, Axis
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError
from bayescli.model.family import drawn_from
from bayescli.model.formula import Field, Formula, call, number
from bayescli.model.landmarks import landmark_cuts
from bayescli.model.problem import Evidence, Fact, JointPrior, Reading
from bayescli.model.solving import cuts
from bayescli.model.weights import Counts, Floats

if TYPE_CHECKING:
    from bayescli.engines.continuous.priors import Prior

_POINTS_AT_ONCE = 1 << 13
_MOST_CUTS = 300
_NOT_NUMBERS = ("family", "row", "cases", "density", "counts", "frequencies", "label")


class Seen:
    """All observations of one fact: as statistics where it has a form, and otherwise as its distinct rows."""

    def __init__(self, fact: Fact, likelihoods: Likelihoods, form: Form | None, example: Array | None) -> None:
        formula = likelihoods.formula(fact)
        assert formula is not None
        self.fact, self.formula, self.form = fact, formula, form
        self.is_prior = isinstance(fact, JointPrior)
        self.is_condition = isinstance(fact, Evidence) and is_condition(formula)
        self.statistics: Statistics | None = None
        self.rows: Tally | None = None
        self._likelihoods = likelihoods
        self._example = example  # a few of its rows

    def plus(self, other: "Seen") -> "Seen":
        both = Seen(self.fact, self._likelihoods, self.form, self._example)
        parts = [one.statistics for one in (self, other) if one.statistics]
        both.statistics = parts[0].plus(parts[1]) if len(parts) == 2 else next(iter(parts), None)
        for one in (self, other):
            if one.rows:
                both.rows = both.rows or Tally()
                both.rows.counts[self.fact] += one.rows.counts[self.fact]
                if one.distinct[0] is not None:
                    both.rows.add_rows(self.fact, one.distinct[0], one.distinct[1])
        return both

    @cached_property
    def distinct(self) -> tuple[Array | None, Counts]:
        if self.rows and self.rows.rows:
            return self.rows.distinct(self.fact)
        return None, np.array([self.rows.counts[self.fact]] if self.rows else [], np.int64)

    @property
    def cost(self) -> int:
        """About how many rows each point must go through."""
        return len(self.distinct[1]) if self.rows and self._likelihoods.is_costly(self.fact) else 1

    @property
    def sample(self) -> Array | None:
        """Some of its rows."""
        return self._example if self.distinct[0] is None else self.distinct[0]

    @cached_property
    def _of_rows(self) -> Callable[[Cells], Floats]:
        (numbers, counts), fact = self.distinct, self.fact
        if numbers is not None and isinstance(fact, Reading):
            weigh = self._likelihoods.summing(fact, numbers, counts)
            return lambda cells: weigh(cells).data
        return lambda cells: counts[0] * self._likelihoods.at(fact, self.formula, cells, None).data

    def log_at(self, cells: Cells) -> Floats:
        logs = self.form.log_at(self.statistics, cells) if self.form and self.statistics else np.zeros(1)
        return logs + self._of_rows(cells) if self.rows else logs

    def fault(self, cell: Cells) -> InputError | None:
        """None where it is only that some number is too large for a float, as happens far out in a tail."""
        numbers = self.sample
        if _overflows(self.formula, self._likelihoods.with_numbers(self.fact, cell, numbers)[1]):
            return None
        return self._likelihoods.fault(self.fact, self.formula, cell, numbers)

    def edges(self, law: Formula) -> list[Formula]:
        """That the ends of the law's support, if it has any that move, lie beyond what was seen."""
        law = drawn_from(law)
        has_ends = len(law.args) > 1 and (law.op == "density" or (law.op == "family" and law.value.name == "Uniform"))
        if not has_ends or not (own := self._likelihoods.with_numbers(self.fact, Cells({}), self.sample)[0]):
            return []
        lowest, highest = number(float(own[-1].min())), number(float(own[0].max()))
        return [call("<", law.args[-2], lowest), call(">", law.args[-1], highest)]

    def cuts(self, axis: Axis) -> Iterator[Cut]:
        own, cells = self._likelihoods.with_numbers(self.fact, Cells({}, shape=(1, 1)), self.sample)
        fields = dict(cells.fields)
        conditions = [self.formula]
        for law in self.formula.cases() if own else ():
            fields |= {law.value[0]: own[0]} if law.op == "density" else {}
            conditions += self.edges(law)
        for cut in (cut for condition in conditions for cut in cuts(condition, axis)[0]):
            if not cut.fields:
                yield Cut(cut)
            elif cut.fields <= fields.keys():
                used = sorted(cut.fields)
                rows = np.unique(np.hstack([fields[field] for field in used]), axis=0)
                if len(rows) <= _MOST_CUTS:
                    yield Cut(cut, {field: rows[:, [at]] for at, field in enumerate(used)})
        # A peak of the product over all rows is near one of each row's.
        first_row = {field: column[:1] for field, column in fields.items()}
        yield from (Cut(cut, first_row) for cut in landmark_cuts(self.formula, axis) if cut.fields <= fields.keys())


def _overflows(formula: Formula, cells: Cells) -> bool:
    known: set[Field] = set(cells.fields)
    parts = (node for node in formula.walk() if node.axes and node.op not in _NOT_NUMBERS and node.fields <= known)
    return any((np.abs(cells.value(node)) > 1e100).any() or _has_vanished(node, cells) for node in parts)


def _has_vanished(node: Formula, cells: Cells) -> bool:
    return node.op in ("exp", "logistic") and bool((np.abs(cells.value(node.args[0])) > 36).any())


def log_product(factors: Sequence["Seen | Prior"], spots: Spots, with_joint_prior: bool = True) -> Floats:
    """An undefined factor is an error, except where a prior, or evidence such as `a > b`, rules the point out.

    Without the joint prior, its zeros still count.
    """
    count = count_of(spots)
    if count > _POINTS_AT_ONCE:
        pieces = (taken(spots, slice(at, at + _POINTS_AT_ONCE)) for at in range(0, count, _POINTS_AT_ONCE))
        return np.concatenate([log_product(factors, piece, with_joint_prior) for piece in pieces])
    cells, total, excused = cells_at(spots), np.zeros(count), np.zeros(count, bool)
    for factor in factors:
        logs = np.broadcast_to(factor.log_at(cells), (1, count))[0]
        if not (is_valid := logs < math.inf).all():
            faulty = np.flatnonzero(~is_valid & ~excused)
            if len(faulty) and (error := factor.fault(_single(spots, faulty[total[faulty].argmax()]))):
                raise error
            logs = np.where(is_valid, logs, -np.inf)
        if not with_joint_prior and isinstance(factor, Seen) and factor.is_prior:
            logs = np.where(logs > -np.inf, 0.0, logs)
        total = total + logs
        if not isinstance(factor, Seen) or isinstance(factor.fact, Evidence):
            excused |= logs == -np.inf
    return total


def _single(spots: Spots, at: int) -> Cells:
    return Cells(taken(spots, [at]))
