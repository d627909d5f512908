"""The next value of a variable, for many rows of covariates at once."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from bayescli.answers.cloud import Cloud, Detail, Fields
from bayescli.answers.continuous.plan import LINEAR_IN
from bayescli.answers.continuous.summaries import zeroed
from bayescli.answers.points import UndefinedError
from bayescli.answers.queries import answer
from bayescli.engines.continuous.coordinates import count_of
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.continuous.linear import degree, is_unknown
from bayescli.engines.continuous.marginals import NormalMixture
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.laws import is_discrete
from bayescli.engines.posterior import Posterior
from bayescli.model.distributions import Distribution
from bayescli.model.errors import InputError, UntrustedError, quoted
from bayescli.model.formula import Field, Formula, field, number, table, value_of
from bayescli.model.problem import YES, Variable
from bayescli.model.queries import Query
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Floats

STATISTICS = ("mean", "sd", "low", "high")
_DETAIL = Detail(1e-9, 60_000)
_DEGREES = (3, 5, 8, 12, 18, 28)
_CLOSE, _CLOSE_TO_A_SAMPLE = 3e-6, 3e-5  # in sds
_PROBES = 4
_MATCHING_STEPS = 300  # matching n moments takes about n^4 steps, and this many cost what one row at one point does
_MOST_INTEGRATED = 100  # rows
_FEWEST_ROWS = 20
_WORTH_REDUCING = 500_000  # rows times points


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
        self._cloud = Cloud(engine, posterior, self._law, _DETAIL) if posterior.is_sampled or not self._shares else None
        self._level, self._integrals_left = level, _MOST_INTEGRATED
        self._reduced: dict[int, Cloud | None] = {}
        self._work = 0  # rows times points, so far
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
        count = count_of(fields)
        if self._cloud is None:
            shares, subjects = tuple(one.value for one in self._law.args), self._indicators()
            is_simplex = len(shares) == len(subjects) and shares == getattr(self._engine, "simplexes", {}).get(
                shares[0]
            )
            return np.array(
                [[self._asked("mean", one, {})] for one in (self._law.args if is_simplex else subjects)], float
            )
        if self._cloud.is_sampled:
            draws = (
                f"{len(self._cloud):,} draws, so their Monte Carlo error is up to about 0.03 of the parameters' doubt"
            )
            self._engine.warnings[f"the predictions are averages over {draws}"] = None
            return self._table(self._cloud, fields)
        is_long = count > _FEWEST_ROWS and count * len(self._cloud) > _WORTH_REDUCING and not self._cloud.is_closed
        columns = self._table(self._enough_for(self._cloud, fields) if is_long else self._cloud, fields)
        if not self._variable.outcomes and self._engine.model.has_continuous:
            self._mend(self._cloud, columns, fields)
            for row, limit in zip(columns, self._missing_moments(fields), strict=False):
                row[:] = row if limit is None else limit
        else:
            self._cloud.warn_if_simulated()
        return columns

    def _mend(self, cloud: Cloud, columns: Floats, fields: Fields) -> None:
        """Noise that is narrow beside the parameters' doubt falls between the points, so its rows are integrated."""
        is_rough = cloud.is_rough(fields, columns[3] - columns[2])
        rows, subject = np.flatnonzero(is_rough), field(self._variable.name)
        self._integrals_left -= len(rows)
        if self._integrals_left < 0 and len(rows):
            warning = "too many rows to integrate one by one: their intervals are good only to about 0.03 sd"
            self._engine.warnings[f"{self._law.place}: {warning}"] = None
            return
        for row in rows.tolist():
            given = {name: number(float(column[row, 0])) for name, column in fields.items()}
            if cloud.is_simulated:
                columns[:2, row] = [self._asked(kind, subject, given) for kind in STATISTICS[:2]]
            columns[2:, row] = self._asked("interval", subject, given, self._level)

    def _table(self, cloud: Cloud, fields: Fields) -> Floats:
        count, step = count_of(fields), max(1, BLOCK // (1 if cloud.is_closed else len(cloud)))
        pieces = ({name: column[at : at + step] for name, column in fields.items()} for at in range(0, count, step))
        return np.hstack([self._columns(cloud.predictive(piece), count_of(piece)) for piece in pieces])

    def _enough_for(self, whole: Cloud, fields: Fields) -> Cloud:
        """The fewest points that agree with the whole cloud on the hardest rows, the extremes, and on a few others."""
        ends = [find(column) for column in fields.values() for find in (np.argmin, np.argmax)]
        rows = np.unique([*ends, *np.linspace(0, count_of(fields) - 1, _PROBES).astype(int)])
        probes = {name: column[rows] for name, column in fields.items()}
        right = self._table(whole, probes)
        scale = np.sqrt(right * (1 - right))
        if column_names(self._variable) is STATISTICS:
            scale = np.fmin(right[1], np.where(right[3] > right[2], right[3] - right[2], np.inf))
        allowed = scale * (_CLOSE if not whole.sampled_weight else _CLOSE_TO_A_SAMPLE)
        self._work += count_of(fields) * len(whole)
        for order in _DEGREES:
            if order not in self._reduced:
                if math.comb(order + whole.dimensions, order) ** 4 > _MATCHING_STEPS * self._work:
                    break
                self._reduced[order] = whole.reduced(order)
            few = self._reduced[order]
            if few and np.isclose(self._table(few, probes), right, 0, allowed, equal_nan=True).all():
                return few
        return whole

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
            low, high = self._ends(law, count)
            columns = [zeroed(mean, low, high), np.sqrt(variance), low, high]
        return np.array([np.broadcast_to(column, count) for column in columns], float)

    def _ends(self, law: Distribution, count: int) -> Floats:
        if isinstance(law, NormalMixture) and count > _FEWEST_ROWS:
            return law.quick_quantiles(np.broadcast_to(self._levels, (2, count)))
        if (points := law.support()) is None:
            return quantiles(law, np.broadcast_to(self._levels, (2, count)), within=1e-9)
        below = np.array([law.between(np.array([-np.inf]), np.array([point]), "(]").plain() for point in points])
        return np.asarray(points[(below[:, None] >= self._levels * (1 - 1e-12)).argmax(0)], float)

    def _missing_moments(self, fields: Fields) -> list[float | None]:
        """A sum over points is always finite, so whether the mean and the sd exist is asked of the integrals, once."""
        if self._limits is None and self._inherits_moments():
            self._limits = []
        if self._limits is None:
            first = {name: number(float(column[0, 0])) for name, column in fields.items()}
            values = (self._asked(kind, field(self._variable.name), first) for kind in STATISTICS[:2])
            self._limits = [None if np.isfinite(value) else value for value in values]
        return self._limits

    def _inherits_moments(self) -> bool:
        """A location and a scale that are linear in parameters with sds of their own add no heavy tail."""
        law = self._law
        if law.op != "family" or law.value.name not in LINEAR_IN:
            return False
        is_linear = all(degree(arg, is_unknown) <= 1 for arg in law.args) and not any(arg.axes for arg in law.args[:-2])
        sds = (self._asked("sd", value_of(axis), {}) for axis in law.axes if axis.is_continuous)
        return is_linear and all(map(np.isfinite, sds))

    def _asked(self, kind: str, subject: Formula, given: Mapping[Field, Formula], level: Fraction | None = None) -> Any:
        text, place = f"{kind}({self._variable.name})", self._variable.place
        query = Query(text, kind, place, (subject,), level=level, covariates={**self._labels, **given})
        try:
            return np.asarray(answer(query, self._engine, self._posterior))[0]
        except (UndefinedError, UntrustedError):
            return float("nan")
