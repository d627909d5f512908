"""Draws of the unknowns, and of the next observation under each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from bayescli.answers.unseen import MissingCovariateError, unseen_variables
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.finite import Listed
from bayescli.engines.network import Sampler
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array, Domain
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError
from bayescli.model.formula import Field
from bayescli.model.queries import Given

_AT_ONCE = 1 << 15


class Column(NamedTuple):
    name: str
    domain: Domain | None  # what its draws are positions in; None if they are numbers


class Draws:
    def __init__(self, engine: Enumeration, posterior: Posterior, shown: Posterior, given: Given) -> None:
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
        self._sampler = Sampler(posterior.network, [axis for axis in self._axes if not axis.is_continuous])
        self.columns = [Column(axis.name, None if axis.is_continuous else axis.domain) for axis in self._axes]
        for variable in (variables[at] for at in sorted(order)):
            self.columns.append(Column(variable.name, Domain(variable.outcomes) if variable.outcomes else None))

    def blocks(self, count: int, seed: int) -> Iterator[Sequence[Array]]:
        """NaN where nothing could be observed, as from an empty urn."""
        random = default_rng(seed)
        step = max(1, min(_AT_ONCE, 64 * _AT_ONCE // len(self.columns or [0])))
        for start in range(0, count, step):
            size = min(step, count - start)
            positions = self._posterior.completed(random, self._sampler.draw(random, size), size)
            cells, values = Cells(positions), {}
            for at in self._laws:
                values[at] = self._draw(at, cells, random, size)
                cells = cells.with_fields({Field(self._engine.model.variables[at].name): values[at]})
            yield [*(positions[axis] for axis in self._axes), *(values[at] for at in sorted(values))]

    def _draw(self, position: int, cells: Cells, random: Generator, size: int) -> Array:
        engine, law = self._engine, self._laws[position]
        if position in self._posterior.drawn:
            outcomes = range(len(engine.model.variables[position].outcomes or ()))
            chances = [engine.next_chance(self._posterior, position, law, frozenset([at])).at(cells) for at in outcomes]
            return Listed(cells, np.array(outcomes), chances).draw(random, (size,))
        distribution = engine.likelihoods.laws.at(law, cells, predicts=True)
        is_known = np.all([values == values for values in cells.fields.values()], axis=0)
        possibility = distribution.possibility()
        engine.checked(law, cells, possibility.where(is_known, possibility.ones(1)))
        return distribution.draw(random, (size,))
