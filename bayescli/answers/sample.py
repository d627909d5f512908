"""Draws of the unknowns, and of the next observation under each."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from bayescli.answers.unseen import MissingCovariateError, unseen_variables
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.finite import Listed
from bayescli.engines.network import Sampler
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array, Axis, Domain
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError
from bayescli.model.formula import Field, Formula
from bayescli.model.method import CHAINS
from bayescli.model.queries import Given

if TYPE_CHECKING:
    from bayescli.engines.sampling.chains import Chains

_AT_ONCE = 1 << 15


class Column(NamedTuple):
    name: str
    domain: Domain | None  # what its draws are positions in; None if they are numbers


def _chains_and_draws(start: int, size: int, count: int) -> tuple[Array, Array]:
    return np.divmod(np.arange(start, start + size), -(-count // CHAINS))


class _Source:
    """Independent draws of some unknowns or, from chains, evenly spaced ones."""

    def __init__(self, posterior: Posterior, axes: Sequence[Axis]) -> None:
        self._posterior, self._axes = posterior, axes
        self._chains: Chains | None = None
        if posterior.is_sampled:
            from bayescli.engines.continuous.engine import solutions_of

            self._chains = solutions_of(posterior)[0].chains
            self._chains.spots(axes)  # any refusal comes before any output
        else:
            self._sampler = Sampler(posterior.network, [axis for axis in axes if not axis.is_continuous])

    def reserve(self, count: int) -> None:
        """Chains must be long enough that no draw is used twice."""
        while self._chains and self._chains.size < count:
            if not self._chains.extend(max(1.2, count / self._chains.size)):
                cause = f"the budget gives {self._chains.size:,} draws, and not {count:,}"
                raise InputError(cause, None, "ask for fewer, or allow more with --budget 10")

    def spots(self, random: Generator, start: int, size: int, count: int) -> dict[Axis, Array]:
        """So many of `count`, from `start` on."""
        if not (chains := self._chains):
            return self._posterior.completed(random, self._sampler.draw(random, size), size)
        chain, draw = _chains_and_draws(start, size, count)
        rows = chain * chains.length + draw * chains.length // -(-count // CHAINS)
        return {axis: chains.values(axis)[rows] for axis in self._axes}


def posterior_spots(posterior: Posterior, axes: Sequence[Axis], count: int, random: Generator) -> dict[Axis, Array]:
    return _Source(posterior, posterior.unknowns.shown([*posterior.axes, *axes])).spots(random, 0, count, count)


class Draws:
    def __init__(
        self, engine: Enumeration, posterior: Posterior, shown: Posterior, given: Given, as_chains: bool
    ) -> None:
        """`shown` has the axes to draw: the prior knows no groups that only the observations name."""
        self._engine = engine
        self._posterior = posterior
        self.warnings: list[str] = []
        variables = engine.model.variables
        order: dict[int, None] = {}
        for variable in variables:
            try:
                wanted = unseen_variables(engine.model, frozenset([Field(variable.name)]), given)
                for law in (variables[at].law for at in wanted):
                    if any(
                        part.op == "density" and len(part.args) == 1 and not part.value[1] for part in (law, *law.args)
                    ):
                        raise InputError("its formula has no support", None, "give it a `range` or `values`")
                order.update(dict.fromkeys(wanted))
            except InputError as error:
                remedy = f"add --at {error.remedy}" if isinstance(error, MissingCovariateError) else error.remedy
                self.warnings.append(f"{variable.name} is not drawn: {error.cause.replace('this', 'it', 1)}; {remedy}")
        self._laws = {at: engine.unknowns.bind(variables[at].law, given) for at in order}
        self._axes = engine.unknowns.shown([*shown.axes, *(axis for law in self._laws.values() for axis in law.axes)])
        self._posterior = posterior = posterior.including(self._axes)
        self._source = _Source(posterior, self._axes)
        self._has_chains = as_chains or posterior.is_sampled
        self.columns = [Column(name, None) for name in ("chain", "draw") if self._has_chains]
        self.columns += [Column(axis.name, None if axis.is_continuous else axis.domain) for axis in self._axes]
        for variable in (variables[at] for at in sorted(order)):
            self.columns.append(Column(variable.name, Domain(variable.outcomes) if variable.outcomes else None))

    def reserve(self, count: int) -> None:
        self._source.reserve(count)

    def blocks(self, count: int, seed: int) -> Iterator[Sequence[Array]]:
        """NaN where nothing could be observed, as from an empty urn."""
        random = default_rng(seed)
        step = max(1, min(_AT_ONCE, 64 * _AT_ONCE // len(self.columns or [0])))
        for start in range(0, count, step):
            size = min(step, count - start)
            chain, draw = _chains_and_draws(start, size, count)
            positions = self._source.spots(random, start, size, count)
            cells, values = Cells(positions, shape=(size,)), {}
            for at in self._laws:
                values[at] = self._draw(at, cells, random, size)
                cells = cells.with_fields({Field(self._engine.model.variables[at].name): values[at]})
            yield [
                *[chain * 1.0, draw * 1.0] * self._has_chains,
                *(positions[axis] for axis in self._axes),
                *(values[at] for at in sorted(values)),
            ]

    def _draw(self, position: int, cells: Cells, random: Generator, size: int) -> Array:
        engine, law = self._engine, self._laws[position]
        if position in self._posterior.drawn:
            outcomes = range(len(engine.model.variables[position].outcomes or ()))
            chances = [engine.next_chance(self._posterior, position, law, frozenset([at])).at(cells) for at in outcomes]
            return Listed(cells, np.array(outcomes), chances).draw(random, (size,))
        return next_values(engine, law, cells, random)


def next_values(engine: Enumeration, law: Formula, cells: Cells, random: Generator) -> Array:
    """One for each cell; NaN where nothing can be observed."""
    distribution = engine.likelihoods.laws.at(law, cells, predicts=True)
    is_known = reduce(and_, (values == values for values in cells.fields.values()), np.True_)
    possibility = distribution.possibility()
    engine.checked(law, cells, possibility.where(is_known, possibility.ones(1)))
    return distribution.draw(random, cells.shape)
