"""The engine for a problem with continuous unknowns. Whatever is discrete in it is still enumerated."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from bayescli.data.batch import Batch, with_columns
from bayescli.data.statistics import Statistics
from bayescli.data.tally import Tally
from bayescli.engines.continuous.coordinates import Spots
from bayescli.engines.continuous.forms import Form, NormalForm, form_of, statistics_of
from bayescli.engines.continuous.methods import Methods
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.continuous.terms import Seen
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor
from bayescli.engines.posterior import Posterior
from bayescli.engines.sums import stale_error
from bayescli.model.axes import Array, Axes, Axis
from bayescli.model.distributions import IrrationalError
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import ZERO, Formula, value_of
from bayescli.model.method import ANY_METHOD, Method
from bayescli.model.problem import Fact, JointPrior, Model
from bayescli.model.queries import Given
from bayescli.model.running import Running
from bayescli.model.weights import Counts, Mask, Weights, numbers_for

_STEPS_AT_ONCE = 256
_MOST_REMEMBERED = 4096


class MixedPosterior(Posterior):
    """What it inherits is about the discrete unknowns, and holds only for a single row."""

    def __init__(self, solutions: Sequence[Solution]) -> None:
        self.solutions = solutions
        self.unknowns, self.drawn = solutions[-1].discrete.unknowns, solutions[-1].discrete.drawn
        self._rows = len(solutions)

    @classmethod
    def stacked(cls, each: Sequence[Posterior]) -> Posterior:
        return each[0] if len(each) == 1 else cls([solution for one in each for solution in solutions_of(one)])

    def __getitem__(self, which: Any) -> Posterior:
        return MixedPosterior([self.solutions[at] for at in np.arange(self._rows)[which].tolist()])

    @property
    def likelihoods(self) -> Mapping[Axes, Running]:  # type: ignore[override]
        return self.solutions[0].posterior.likelihoods

    @property
    def method(self) -> str:
        return self.solutions[-1].method

    @property
    def error(self) -> float:
        last = self.solutions[-1]
        blocks = last.blocks if last.is_sound and not last.is_sampled else ()
        return max((block.error for block in blocks if not block.is_closed), default=0.0)

    @property
    def is_closed(self) -> bool:
        return not self.is_sampled and all(block.is_closed for block in self.solutions[-1].blocks)

    @property
    def is_sampled(self) -> bool:
        return self.solutions[-1].is_sampled

    @cached_property
    def axes(self) -> Axes:
        return self.solutions[-1].axes

    @cached_property
    def evidence(self) -> Weights:
        """Undefined under an improper prior, or from draws."""
        one = numbers_for(self.unknowns.network.exact).ones(1)
        return one.join(
            [
                own.evidence if not own.is_sampled and own.is_sound and own.has_proper_prior else one.valid(False)
                for own in self.solutions
            ]
        )

    @property
    def mass(self) -> Weights:
        return numbers_for(self.unknowns.network.exact).join([solution.mass for solution in self.solutions])

    @cached_property
    def _solved(self) -> Any:
        return self.solutions[0].posterior._solved

    def including(self, axes: Iterable[Axis]) -> Posterior:
        return MixedPosterior([self.solutions[0].including(axes)])

    def completed(self, random: Generator, positions: Spots, count: int) -> Spots:
        spots = {axis: values for axis, values in positions.items() if not axis.is_continuous}
        for block in self.solutions[0].blocks:
            spots |= block.draw(random, spots, count)
        return spots

    def is_possible(self) -> Mask:
        return np.array([solution.is_possible() for solution in self.solutions])


def solutions_of(posterior: Posterior) -> Sequence[Solution]:
    assert isinstance(posterior, MixedPosterior)
    return posterior.solutions


def _tied(part: Formula, ancestor: Axis) -> Formula:
    """A formula of discrete unknowns joins the block that their priors depend on, through a factor of 1."""
    if any(axis.is_continuous for axis in part.axes):
        return part
    return Formula("*", [part, Formula("^", [value_of(ancestor), ZERO])], None, part.place)


class Mixed(Enumeration):
    def __init__(self, model: Model, exact: bool = False, method: Method = ANY_METHOD) -> None:
        super().__init__(model, exact)
        if urn := next(
            (one for one in model.variables if one.is_urn and any(a.is_continuous for a in one.law.axes)), None
        ):
            raise InputError("an urn's counts cannot be continuous", urn.place, "give its parameters `values`")
        methods = Methods(self, method)
        self.prior = MixedPosterior([Solution(methods, self.prior, {})])
        dirichlets = (one for one in model.parameters if getattr(one.prior, "op", "") == "dirichlet")
        self.simplexes = {axis: parameter.axes for parameter in dirichlets for axis in parameter.axes}
        self._forms: dict[Fact, Form | None] = {}
        self._single_rows: dict[tuple[Fact, int, tuple[Any, ...]], Seen] = {}
        joint = Tally()
        for part in model.joint_prior:
            if ancestors := self.unknowns.continuous_ancestors(part):
                joint.counts[JointPrior(_tied(self.unknowns.bind(part, {}), ancestors[0]))] = 1
        if joint.counts:
            self.prior = self.infer(joint)
            (methods.joint_prior,) = solutions_of(self.prior)

    def infer(self, tally: Tally, start: Posterior | None = None) -> Posterior:
        (before,) = solutions_of(start or self.prior)
        discrete, seen = Tally(), []
        discrete.sums = tally.sums
        for fact, count in tally.counts.items():
            if self.likelihoods.is_continuous(fact):
                numbers, counts = tally.distinct(fact) if fact in tally.rows else (None, np.array([count]))
                seen.append(self._seen(fact, numbers, counts, tally.statistics.get(fact)))
            else:
                discrete.copy_fact(fact, tally)
        is_news = discrete.counts or discrete.sums
        return MixedPosterior([before.after(super().infer(discrete, before.discrete) if is_news else None, seen)])

    def blocks(self, start: Posterior, batch: Batch) -> Iterator[Batch]:
        """Each new fact starts a run, since it may bring a new group."""
        known = solutions_of(start)[0].seen
        cuts = {0, batch.length, *(int(rows[0]) for fact, rows, _ in batch.facts() if fact not in known)}
        for first, end in pairwise(sorted(cuts)):
            yield from batch.rows(slice(first, end)).blocks(_STEPS_AT_ONCE)

    def advance(self, start: Posterior, batch: Batch) -> tuple[list[Factor], Posterior, list[int]]:
        solutions = list(solutions_of(start))
        for row, kind, times in zip(range(batch.length), batch.order.tolist(), batch.times.tolist(), strict=True):
            if all(map(self.likelihoods.is_continuous, facts := batch.kinds[kind])):
                parts = (
                    (fact, () if own is None else batch.numbers[row, own].tolist()) for fact, own in with_columns(facts)
                )
                solutions.append(
                    solutions[-1].after(None, [self._single(fact, times, tuple(own)) for fact, own in parts])
                )
            else:
                solutions += solutions_of(self.infer(Tally.of(batch.rows([row])), MixedPosterior(solutions[-1:])))
        return [], MixedPosterior(solutions[1:]), []

    def reaching(self, posterior: Posterior, variables: Iterable[int], given: Given) -> Posterior:
        laws = (self.unknowns.bind(self.model.variables[variable].law, given) for variable in set(variables))
        return posterior.including(axis for law in laws for axis in law.axes)

    def statistics(self, fact: Fact, numbers: Array | None, counts: Counts) -> Statistics | None:
        form = self.form(fact)
        return form and statistics_of(form, fact, self.likelihoods, numbers, counts, self.is_exact)

    def form(self, fact: Fact) -> Form | None:
        if fact not in self._forms:
            law = self.likelihoods.formula(fact)
            self._forms[fact] = (
                form_of(fact, law, self.simplexes) if law and self.likelihoods.is_continuous(fact) else None
            )
        return self._forms[fact]

    def _single(self, fact: Fact, times: int, numbers: tuple[Any, ...]) -> Seen:
        if (key := (fact, times, numbers)) not in self._single_rows:
            if len(self._single_rows) >= _MOST_REMEMBERED:
                self._single_rows.clear()
            self._single_rows[key] = self._seen(fact, np.array([numbers]) if numbers else None, np.array([times]), None)
        return self._single_rows[key]

    def _seen(self, fact: Fact, numbers: Array | None, counts: Counts, stored: Statistics | None) -> Seen:
        numbers, form = None if numbers is None else self.as_ours(numbers), self.form(fact)
        shape = (2, len(form.axes) + 1) if isinstance(form, NormalForm) else (4, 0)
        if stored and (form is None or stored.shape != shape):
            raise stale_error(f"only sums of {quoted(self.model.variables[getattr(fact, 'variable', 0)].name)}")
        if self.is_exact and (stored or isinstance(form, NormalForm)):
            raise IrrationalError("the state's likelihood" if stored else "the density of Normal")
        # A few rows, spread from one end of the data to the other, to say where the mass may be.
        example = (
            None if numbers is None else numbers[np.linspace(0, len(numbers) - 1, min(len(numbers), 64)).astype(int)]
        )
        seen = Seen(fact, self.likelihoods, form, example)
        seen.statistics = self.statistics(fact, numbers, counts)
        if seen.statistics is None:
            seen.rows = Tally()
            seen.rows.counts[fact] = int(counts.sum())
            if numbers is not None:
                seen.rows.add_rows(fact, numbers, counts)
        if stored:
            seen.statistics = seen.statistics.plus(stored) if seen.statistics else stored
        return seen
