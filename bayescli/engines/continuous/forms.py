"""Likelihoods whose rows reduce to a few sufficient statistics, whatever the prior.

Chances and rates give p^a (1-p)^b exp(-r p). A normal whose mean is linear gives the triangle of a QR factorisation,
which unlike the normal equations keeps its digits when the columns are nearly collinear.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bayescli.data.statistics import Statistics, triangle
from bayescli.engines.continuous.linear import Linear, factored, linear
from bayescli.engines.likelihoods import Likelihoods
from bayescli.model.axes import Array, Axes, Axis, as_array
from bayescli.model.cells import Cells
from bayescli.model.formula import ONE, ZERO, Formula, call, number
from bayescli.model.labels import label_key
from bayescli.model.problem import Evidence, Fact, Outcome, Reading
from bayescli.model.rationals import floats
from bayescli.model.special import LOG_ROOT_TAU, log_power
from bayescli.model.weights import Counts, Floats


class Rows(NamedTuple):
    own: list[Array]  # [row]: the values, or the ends of their intervals
    cells: Cells  # with the covariates
    counts: Counts


class PowerForm(NamedTuple):
    """The sums are [the log of a constant, a, b, r]."""

    axis: Axis
    family: str  # "" for a row, or else that of the law
    factor: Formula = ONE  # of the rate
    is_flipped: bool = False  # the chance is 1 - p
    is_share: bool = False  # p is one member of a Dirichlet

    @property
    def axes(self) -> Axes:
        return (self.axis,)

    @property
    def is_rate(self) -> bool:
        return self.family in ("Poisson", "Exponential", "Gamma")

    def exponents(self, law: Formula, rows: Rows, is_censored: bool) -> Array | None:
        """[a, b, r]"""
        x = rows.own[0] if rows.own else 0
        known = rows.cells.value(law.args[0]) if len(law.args) == 2 and self.family else 1
        factor = rows.cells.value(self.factor)
        if not (factor >= 0).all() or (is_censored and not (rows.own[1] == np.inf).all()):
            return None
        a, b, r = {
            "": (1, 0, 0),
            "Binomial": (x, known - x, 0),
            "Geometric": (1, x - 1, 0),
            "NegativeBinomial": (known, x, 0),
            "Poisson": (x, 0, factor),
            "Exponential": (0, 0, factor * np.maximum(x, 0)) if is_censored else (1, 0, factor * x),
            "Gamma": (known, 0, factor * x),
        }[self.family]
        counts = rows.counts.astype(object if rows.cells.exact else float)
        return np.array([(column * counts).sum() for column in ((b, a, r) if self.is_flipped else (a, b, r))])

    def log_at(self, statistics: Statistics, cells: Cells) -> Floats:
        constant, a, b, r = floats(statistics.sums)
        p = cells.positions[self.axis]
        logs = constant + log_power(a, np.log(p)) + (-r * p if self.is_rate else log_power(b, np.log1p(-p)))
        return np.where((p >= 0) & (self.is_rate | (p <= 1)), logs, np.nan)


class NormalForm(NamedTuple):
    """The sums are [the log of a constant, the count]. The triangle's columns are the axes' and then the value's."""

    axes: Axes
    mean: Linear
    known_sd: Formula
    scale: Formula  # the rest of the sd, which is the same for every row
    is_log: bool

    def design(self, cells: Cells, count: int) -> Floats:
        """[row, column]: each axis's coefficient, and then what is left of the mean."""
        design = np.empty((count, len(self.axes) + 1), order="F")
        for at, axis in enumerate([*self.axes, None]):
            design[:, at] = cells.value(self.mean.get(axis, ZERO)).ravel()
        return design

    def statistics(self, rows: Rows) -> Statistics | None:
        design, counts = self.design(rows.cells, len(rows.counts)), rows.counts.astype(float)
        y = np.log(rows.own[0]) if self.is_log else rows.own[0]
        design[:, -1], sd = y - design[:, -1], rows.cells.value(self.known_sd)
        if counts.max() > 1 or self.known_sd.fields or sd[0] != 1:
            design *= (np.sqrt(counts) / sd)[:, None]
        design[np.flatnonzero(counts == 0)] = 0
        if not ((sd > 0).all() and np.isfinite(design).all()):
            return None
        constant = -(counts * (np.log(sd) + LOG_ROOT_TAU + (y if self.is_log else 0))).sum()
        return Statistics(np.array([constant, counts.sum()]), triangle(design))

    def log_at(self, statistics: Statistics, cells: Cells) -> Floats:
        assert statistics.triangle is not None
        logs = self.log_front(statistics.sums, cells) + self.log_fit(statistics.triangle.T[..., None], cells).sum(0)
        return np.where(cells.value(self.scale) == 0, -np.inf, logs)

    def log_front(self, sums: Floats, cells: Cells) -> Floats:
        return as_array(sums[0] - sums[1] * np.log(cells.value(self.scale)))

    def log_fit(self, columns: Floats, cells: Cells) -> Floats:
        """For each row of the triangle."""
        residuals = columns[-1] - sum(columns[at] * cells.positions[axis] for at, axis in enumerate(self.axes))
        return as_array(np.square(residuals / cells.value(self.scale)) / -2)


Form = PowerForm | NormalForm


def form_of(fact: Fact, law: Formula, simplexes: Mapping[Axis, Axes]) -> Form | None:
    if isinstance(fact, Evidence) or not all(axis.is_continuous for axis in law.axes):
        return normal_form(law) if isinstance(fact, Reading) and fact.ends == "=" else None  # its sd may be discrete
    if law.op == "row":
        outcomes = [fact.value] if isinstance(fact, Outcome) else list(fact.outcomes)
        return row_form(law, outcomes[0], simplexes) if len(outcomes) == 1 else None
    if law.op != "family" or not isinstance(fact, Reading):
        return None
    name, (*others, last) = law.value.name, law.args
    if fact.ends != "=" and name != "Exponential":
        return None
    if len(last.axes) != 1 or any(other.axes for other in others) or name in ("Normal", "LogNormal"):
        return normal_form(law)
    (axis,), form = last.axes, linear(last, last.axes)
    if name in ("Poisson", "Exponential", "Gamma"):
        return PowerForm(axis, name, form[axis]) if form and len(form) == 1 else None
    is_flipped = _is_complement(last, axis)
    is_chance = name in ("Binomial", "Geometric", "NegativeBinomial") and is_flipped is not None
    return PowerForm(axis, name, is_flipped=bool(is_flipped)) if is_chance else None


def normal_form(law: Formula) -> NormalForm | None:
    if law.op != "family" or law.value.name not in ("Normal", "LogNormal"):
        return None
    mean, sd = linear(law.args[0], law.args[0].axes), factored(law.args[1])
    if mean is None or sd is None or not all(axis.is_continuous for axis in law.args[0].axes):
        return None
    return NormalForm(tuple(sorted(law.args[0].axes, key=_lasting_name)), mean, *sd, law.value.name != "Normal")


def _lasting_name(axis: Axis) -> tuple[str, str]:
    """A state has the columns in this order, whatever the order in the file and the spelling in the data."""
    name, _, member = axis.name.partition("[")
    return name, label_key(member[:-1])


def row_form(law: Formula, outcome: int, simplexes: Mapping[Axis, Axes]) -> PowerForm | None:
    row, entries = law.value, list(law.args)
    if outcome not in row.outcomes or law.fields:
        return None
    members = [entry.value for entry in entries if entry.op == "axis"]
    if members and len(set(members)) == len(entries) and (simplex := simplexes.get(members[0])):
        members += [axis for axis in simplex if axis not in members] * row.has_rest
        is_whole = len(members) == len(row.outcomes) and set(members) == set(simplex)
        return PowerForm(members[row.outcomes.index(outcome)], "", is_share=True) if is_whole else None
    if len(row.outcomes) != 2 or len(law.axes) != 1:
        return None
    (axis,) = law.axes
    entries += [call("+", ONE, call("neg", entries[0]))] * row.has_rest
    flips = [_is_complement(entry, axis) for entry in entries]
    return (
        PowerForm(axis, "", is_flipped=bool(flips[row.outcomes.index(outcome)]))
        if set(flips) == {True, False}
        else None
    )


def _is_complement(chance: Formula, axis: Axis) -> bool | None:
    """True for 1 - p, False for p, and None for anything else."""
    form = linear(chance, frozenset([axis])) or {}
    constants = tuple(
        part.value if part.op == "number" else None for part in (form.get(None, ZERO), form.get(axis, ZERO))
    )
    return constants == (1, -1) if constants in ((0, 1), (1, -1)) else None


def statistics_of(
    form: Form, fact: Fact, likelihoods: Likelihoods, numbers: Array | None, counts: Counts, exact: bool
) -> Statistics | None:
    """None if some row is out of the ordinary: the likelihood itself then says what is wrong."""
    law = likelihoods.formula(fact)
    assert law is not None
    own, cells = likelihoods.with_numbers(fact, Cells({}, exact), numbers)
    if isinstance(form, NormalForm):
        return form.statistics(Rows(own, cells, counts))
    exponents = form.exponents(law, Rows(own, cells, counts), isinstance(fact, Reading) and fact.ends not in ("=", ""))
    if exponents is None or not form.family:
        return None if exponents is None else Statistics(np.array([0, *exponents]))
    # The constant is whatever the family's own density has besides the powers, so it is not written a second time.
    a, b, r = exponents
    at_half = law.with_args([*law.args[:-1], form.factor if form.is_rate else number(Fraction(1, 2))])
    whole = likelihoods.at(fact, at_half, Cells({}, exact), numbers, counts.astype(float)).data[0]
    if not (whole > 0 if exact else np.isfinite(whole)):
        return None
    constant = whole * 2 ** (a + b) if exact else whole + (r if form.is_rate else (a + b) * math.log(2))
    return Statistics(np.array([0 if exact else constant, a, b, r]), factor=constant if exact else Fraction(1))
