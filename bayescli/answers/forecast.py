"""The next value of a variable, for many rows of covariates at once."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from bayescli.answers.cloud import Cloud, Fields
from bayescli.answers.points import UndefinedError
from bayescli.answers.queries import answer
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.laws import is_discrete
from bayescli.engines.posterior import Posterior
from bayescli.model.distributions import Distribution
from bayescli.model.errors import InputError, UntrustedError, quoted
from bayescli.model.formula import Field, Formula, field, number, table
from bayescli.model.problem import YES, Variable
from bayescli.model.queries import Query
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Floats

STATISTICS = ("mean", "sd", "low", "high")
_NEGLIGIBLE = 1e-9


def column_names(variable: Variable) -> Sequence[str]:
    return variable.outcomes.names if variable.outcomes and not variable.is_bernoulli else STATISTICS


class Forecast:
    """For one value of each covariate that is a label. It gives a column for each outcome, or else the statistics."""

    def __init__(
        self, engine: Enumeration, posterior: Posterior, position: int, labels: Mapping[Field, Formula], level: Fraction
    ) -> None:
        self._engine, self._posterior, self._labels = engine, posterior, labels
        self._variable = variable = engine.model.variables[position]
        if variable.is_urn:
            raise InputError(f"{quoted(variable.name)} is drawn from an urn", variable.place, "use `bayes tree`")
        self._law = engine.unknowns.bind(variable.law, labels)
        is_discrete(self._law)
        self._levels = np.array([[float(1 - level) / 2], [float(1 + level) / 2]])
        self._cloud = Cloud(engine, posterior, self._law, _NEGLIGIBLE) if not self._shares else None
        self._limits: list[float | None] | None = None

    @property
    def _shares(self) -> bool:
        """Whether each outcome's chance is simply an unknown, as with a Dirichlet."""
        law = self._law
        return (
            law.op == "row"
            and not law.fields
            and len(law.args) > 1
            and all(one.op == "axis" and one.value.is_continuous for one in law.args)
        )

    def at(self, fields: Fields) -> Floats:
        """[column, row]"""
        count = max((len(column) for column in fields.values()), default=1)
        if self._cloud is None:
            return np.array([[self._asked("mean", one, {})] for one in self._indicators()])
        step = max(1, 2 * BLOCK // len(self._cloud))
        pieces = ({name: column[at : at + step] for name, column in fields.items()} for at in range(0, count, step))
        columns = np.hstack(
            [
                self._columns(self._cloud.predictive(piece), min(step, count - at * step))
                for at, piece in enumerate(pieces)
            ]
        )
        if not self._variable.outcomes and self._engine.model.has_continuous:
            for row, limit in zip(columns, self._missing_moments(fields), strict=False):
                row[:] = row if limit is None else limit
        return columns

    def _indicators(self) -> list[Formula]:
        count = len(self._variable.outcomes or ())
        return [table(np.arange(count) == at, field(self._variable.name)) for at in range(count)]

    def _columns(self, law: Distribution, count: int) -> Floats:
        variable = self._variable
        if variable.is_bernoulli:
            yes, no = (law.chance_of(frozenset([YES]), inverted).plain() for inverted in (False, True))
            columns = [yes, np.sqrt(yes * no), *(no < self._levels).astype(float)]
        elif variable.outcomes:
            columns = [law.chance_of(frozenset([at])).plain() for at in range(len(variable.outcomes))]
        else:
            mean, variance = law.moments()
            columns = [mean, np.sqrt(variance), *self._ends(law, count)]
        return np.array([np.broadcast_to(column, count) for column in columns], float)

    def _ends(self, law: Distribution, count: int) -> Floats:
        if (points := law.support()) is None:
            return quantiles(law, np.broadcast_to(self._levels, (2, count)), within=1e-9)
        below = np.array([law.between(np.array([-np.inf]), np.array([point]), "(]").plain() for point in points])
        return np.asarray(points[(below[:, None] >= self._levels * (1 - 1e-12)).argmax(0)], float)

    def _missing_moments(self, fields: Fields) -> list[float | None]:
        """A sum over points is always finite, so whether the mean and the sd exist is asked of the integrals, once."""
        if self._limits is None:
            first = {name: number(float(column[0, 0])) for name, column in fields.items()}
            values = (self._asked(kind, field(self._variable.name), first) for kind in STATISTICS[:2])
            self._limits = [None if np.isfinite(value) else value for value in values]
        return self._limits

    def _asked(self, kind: str, subject: Formula, given: Mapping[Field, Formula]) -> float:
        query = Query(
            f"{kind}({self._variable.name})",
            kind,
            self._variable.place,
            (subject,),
            covariates={**self._labels, **given},
        )
        try:
            return float(np.asarray(answer(query, self._engine, self._posterior))[0])
        except (UndefinedError, UntrustedError):
            return float("nan")
