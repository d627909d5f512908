"""A prediction of each observed variable, for each row of a table."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from bayescli.answers.forecast import Forecast, column_names
from bayescli.data.codes import combined, rows_of_each
from bayescli.data.covariates import Covariates
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.errors import counted, listed
from bayescli.model.formula import label
from bayescli.model.weights import Counts, Floats


class Predictor:
    def __init__(self, engine: Enumeration, posterior: Posterior, level: Fraction) -> None:
        self._engine, self._posterior, self._level = engine, posterior, level
        self._variables = engine.model.variables
        self._forecast = lru_cache(maxsize=1024)(self._new_forecast)
        self._blanks = 0

    @property
    def names(self) -> list[str]:
        """Of several variables, each column names its own."""
        if len(self._variables) == 1:
            return list(column_names(self._variables[0]))
        return [
            f"{one.name}={name}" if one.outcomes and not one.is_bernoulli else f"{name}({one.name})"
            for one in self._variables
            for name in column_names(one)
        ]

    def warnings(self) -> list[str]:
        blanks = [f"{counted(self._blanks, 'prediction')} left blank for want of a covariate"] * bool(self._blanks)
        names = [axis.name for axis in self._engine.unknowns.unobserved_members()]
        new = [f"no observation bears on {listed(names)}: such a group is predicted as a new one"] * bool(names)
        return [*blanks, *new, *self._engine.warnings]

    def columns(self, rows: Covariates) -> Floats:
        """[column, row]"""
        return np.vstack([self._of_variable(at, rows) for at in range(len(self._variables))])

    def _of_variable(self, position: int, rows: Covariates) -> Floats:
        variable = self._variables[position]
        needs = [need for need in variable.needs if need in rows.parts]
        table = np.full((len(column_names(variable)), rows.size), np.nan)
        is_blank = np.logical_or.reduce([np.zeros(rows.size, bool), *(rows.is_blank[need] for need in needs)])
        self._blanks += int(is_blank.sum())
        labelled, numeric = [need for need in needs if need.is_label], [need for need in needs if not need.is_label]
        groups, firsts = combined([is_blank, *(rows.parts[need].codes for need in labelled)])
        for first, own in zip(firsts.tolist(), rows_of_each(groups, len(firsts)), strict=True):
            if not is_blank[first]:
                labels = tuple((need, rows.parts[need].shapes[rows.parts[need].codes[first]]) for need in labelled)
                distinct, which = _distinct([rows.parts[need].numbers[own, 0] for need in numeric], len(own))
                fields = {need: column[:, None] for need, column in zip(numeric, distinct, strict=True)}
                table[:, own] = self._forecast(position, labels).at(fields)[:, which]
        return table

    def _new_forecast(self, position: int, labels: tuple[tuple[object, object], ...]) -> Forecast:
        needs = (need for need in self._variables[position].needs if need.is_label)
        given = {need: label(str(dict(labels).get(need, need.name))) for need in needs}
        return Forecast(self._engine, self._posterior, position, given, self._level)


def _distinct(columns: list[Floats], count: int) -> tuple[list[Floats], Counts]:
    """Unless a sample shows that nearly all rows differ."""
    if any(len(np.unique(column[:2000])) > 1900 for column in columns):
        return columns, np.arange(count)
    which, firsts = combined(
        [np.zeros(count, bool), *(np.unique(column, return_inverse=True)[1] for column in columns)]
    )
    return [column[firsts] for column in columns], which
