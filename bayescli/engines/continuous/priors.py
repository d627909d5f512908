"""The prior of a continuous unknown, or of a discrete one that depends on a continuous one."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.polynomial.legendre import legval
from numpy.random import Generator

from bayescli.engines.continuous.coordinates import Coordinate, Spots, cells_at, count_of, taken
from bayescli.engines.continuous.lines import NODES, TO_SERIES, Values
from bayescli.engines.continuous.nesting import Cut, Dimension, Nest
from bayescli.engines.continuous.search import Search
from bayescli.engines.faults import formula_fault, invalid_at
from bayescli.engines.unknowns import prior_weights, rescaling_warning
from bayescli.model.axes import Array, Axes, Axis, Interval, Symbolic, as_array, in_order
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, UntrustedError
from bayescli.model.family import drawn_from
from bayescli.model.formula import ONE, Formula, call, number, value_of
from bayescli.model.landmarks import landmark_cuts, landmarks_to_visit
from bayescli.model.solving import cuts
from bayescli.model.weights import Floats

_NEAR = 10  # on an unknown's whole line


def _refuse_invalid_constants(law: Formula) -> None:
    """Closed forms take them as they are. A gamma with a 0 passes: it is only improper."""
    cell, kinds = Cells({}), law.value.parameters
    known = law.with_args([ONE if argument.axes else argument for argument in law.args])
    named = zip(kinds, known.args, strict=True)
    positive = [] if law.value.name == "Gamma" else [name for name in kinds if kinds[name] == "positive"]
    zeros = (name for name, argument in named if name in positive and cell.value(argument)[0] == 0)
    if fault := cell.family(known).fault() or next((f"its {name} is 0, and must be above 0" for name in zeros), ""):
        error = invalid_at(cell, fault, law.place)
        error.remedy = "correct the prior's arguments"
        raise error


class Prior:
    def __init__(self, axis: Axis, formula: Formula | None, warnings: dict[str, None] | None = None) -> None:
        self.axis, self.formula = axis, formula
        self.rescaling = ""  # the warning, once its total has been seen to vary with its parents
        self._warnings = {} if warnings is None else warnings
        self.parents: Axes = in_order(formula.axes - {axis}) if formula else ()
        self.family = formula.value.name if formula and formula.op == "family" else ""
        self.is_dirichlet = bool(formula and formula.op == "dirichlet")
        self.is_cut = isinstance(axis.domain, Interval) and axis.domain.is_cut
        self._is_endless: bool | None = None
        self._series: dict[float, Floats] = {}
        if formula and self.family and axis.is_continuous:
            if axis in formula.axes:
                remedy = f"to use it as a formula, write pdf({self.family}(...), {axis.name}) and give a `range`"
                raise InputError(
                    "a family's arguments cannot use the parameter that it describes", formula.place, remedy
                )
            if (law := drawn_from(formula)).op == "family":
                _refuse_invalid_constants(law)

    @property
    def is_proper(self) -> bool:
        """With parents, that is known only once it has been used."""
        if self.formula is None:
            return math.isfinite(self._span)
        if self.family or self.is_dirichlet or not self.axis.is_continuous:
            return True
        return not self._is_endless if self.parents else bool(self._own_total[0] < np.inf)

    @property
    def ends(self) -> tuple[Formula, ...]:
        """Of its support, if arguments set them."""
        law = drawn_from(self.formula) if self.formula and self.family else None
        return law.args if law and law.op == "family" and law.value.name == "Uniform" else ()

    @property
    def _span(self) -> float:
        low, high = Coordinate.of(self.axis)
        return high - low

    def log_at(self, cells: Cells) -> Floats:
        """An improper one is taken as it is written."""
        axis, formula = self.axis, self.formula
        if formula is None:
            return np.full(1, -math.log(self._span) if self.is_proper else 0.0)
        logs = prior_weights(axis, formula, cells, value_of(axis)).data
        if not axis.is_continuous:  # the network has equal priors for it, which these replace
            every = Cells({**cells.positions, axis: np.arange(axis.size).reshape(-1, *[1] * len(cells.shape))})
            total = prior_weights(axis, formula, every, value_of(axis)).broadcast(every.shape).sum(0).data[0]
            self._note_totals(cells.positions, total)
            return as_array(np.where(total > -np.inf, logs - total, total) + math.log(axis.size))
        if self.family:
            low, high = (np.array([end]) for end in Coordinate.of(axis))
            total = cells.family(formula).between(low, high, "[]").data if self.is_cut else np.zeros(1)
        elif any(isinstance(cells.positions[parent], Symbolic) for parent in self.parents):
            total = self._tabled_total(cells)
        else:
            total = self._log_total({parent: cells.positions[parent].ravel() for parent in self.parents})
        return np.where((logs == -np.inf) | (total == -np.inf), -np.inf, logs - total)

    def fault(self, cell: Cells) -> InputError | None:
        assert self.formula is not None
        fault = cell.family(self.formula).fault() if self.family else formula_fault(self.formula, cell)
        is_far = any(not 1e-20 < abs(values[0]) < 1e20 for axis, values in cell.positions.items() if axis.is_continuous)
        return invalid_at(cell, fault, self.formula.place) if fault and ("negative" in fault or not is_far) else None

    def cuts(self, axis: Axis) -> Iterator[Cut]:
        if self.formula:
            ends = self.ends if self.parents else ()
            conditions = [self.formula, *(call("<", value_of(self.axis), end) for end in ends)]
            yield from (Cut(cut) for condition in conditions for cut in cuts(condition, axis)[0] if not cut.fields)
            yield from map(Cut, landmark_cuts(self.formula, axis))
            yield from (Cut(number(mark)) for mark in landmarks_to_visit(self.formula) if axis is self.axis)

    def guesses(self, random: Generator, spots: Spots, count: int) -> Floats:
        """Draws, where those are easy; otherwise NaN."""
        if self.formula and self.family and spots.keys() >= set(self.parents):
            return Cells(spots).family(self.formula).draw(random, (count,))
        low, high = Coordinate.of(self.axis)
        return random.uniform(low, high, count) if math.isfinite(self._span) else np.full(count, np.nan)

    def _tabled_total(self, cells: Cells) -> Floats:
        """For the sampler, which cannot wait for an integral at each step."""
        assert self.formula is not None
        typical = {
            one: Coordinate.of(one).value(np.array([-0.7, 0.1, 0.9])) for one in self.parents if one.is_continuous
        }
        if len(typical) == len(self.parents):
            self._integrated(typical)
        if self._is_endless:
            return np.zeros(1)
        if len(self.parents) > 1:
            cause = "this prior would have to be normalised for each value of several unknowns, at every draw"
            raise UntrustedError(cause, self.formula.place, "write it as a family, such as Gamma(a, b)")
        (parent,), places = self.parents, np.linspace(-4, 4, 8001)
        coordinate = Coordinate.of(parent)
        places = places * (5 if coordinate.is_free else 1)
        totals = self._log_total({parent: coordinate.value(np.sinh(places))})
        here, is_known = np.arcsinh(coordinate.position(cells.positions[parent])), np.isfinite(totals)
        return as_array(np.interp(here, places[is_known], totals[is_known]))

    def _log_total(self, parents: Spots) -> Floats:
        """Of a formula, for each value of its parents."""
        if not parents:
            return self._own_total if self.is_proper else np.zeros(1)
        (parent, values), *others = parents.items()
        if others or not parent.is_continuous or self._is_endless is not False:
            return self._integrated(parents)
        # An integral for each point of another would be slow, so a series stands for it wherever it is smooth.
        coordinate, totals = Coordinate.of(parent), np.full(len(values), np.nan)
        pieces, places = np.divmod(2 * np.arcsinh(coordinate.position(values)), 1)
        for piece in np.unique(pieces[np.isfinite(pieces)]).tolist():
            if piece not in self._series:
                logs = self._integrated({parent: coordinate.value(np.sinh((piece + (NODES + 1) / 2) / 2))})
                self._series[piece] = series = TO_SERIES @ logs
                series[0] = series[0] if np.abs(series[-2:]).sum() < 1e-9 else np.nan
            totals[pieces == piece] = legval(2 * places[pieces == piece] - 1, self._series[piece])
        if (is_rough := np.isnan(totals)).any():
            totals[is_rough] = self._integrated({parent: values[is_rough]})
        return totals

    def _integrated(self, parents: Spots) -> Floats:
        if self._is_endless:
            return np.zeros(1)
        distinct, firsts, which = np.unique(np.column_stack([*parents.values()]), True, True, axis=0)
        no_peaks = np.zeros(1), np.ones(1), np.zeros((1, 0))
        # It must reach further than any parent does, to hold the mass that a far parent implies.
        line = Dimension(self.axis, lambda _: no_peaks, list(self.cuts(self.axis)), extra_decades=200)
        nest = Nest([line], self._unscaled)
        totals = nest.totals(taken(parents, firsts), np.full((len(distinct), 1), -np.inf)).logs[:, 0]
        if self._is_endless is None:  # the first parents are typical ones; far out, a total may only seem endless
            self._is_endless = bool((totals == np.inf).mean() > 0.5)
        if self._is_endless:
            return np.zeros(1)
        self._note_totals(taken(parents, firsts), totals)
        return as_array(totals[which.ravel()])

    def _note_totals(self, parents: Mapping[Axis, Array], totals: Floats) -> None:
        """Far out, a total may only seem to vary."""
        if self.formula and not (self.rescaling or self.family or isinstance(totals, Symbolic)):
            for parent in (parent for parent in self.parents if parent.is_continuous):
                totals = np.where(np.abs(Coordinate.of(parent).position(parents[parent])) < _NEAR, totals, np.nan)
            if warning := rescaling_warning(self.axis, self.formula, totals):
                self.rescaling, self._warnings[warning] = warning, None

    @cached_property
    def _own_total(self) -> Floats:
        from bayescli.engines.continuous.integral import Integral

        search = Search((self.axis,), {}, 1, lambda random, _, count: {self.axis: self.guesses(random, {}, count)}, 1)
        integral = Integral((self.axis,), (), lambda spots: self._unscaled(spots).logs[:, 0], search, self.cuts)
        total = integral.log_masses_or_infinity()
        if total[0] == -np.inf and self.formula:
            raise invalid_at(Cells({}), f"it is 0 for every value of {self.axis.name}", self.formula.place)
        return total

    def _unscaled(self, spots: Spots) -> Values:
        assert self.formula is not None
        logs = np.broadcast_to(cells_at(spots).weight(self.formula).data, (1, count_of(spots)))[0]
        if (is_nan := np.isnan(logs)).any():
            middle = np.flatnonzero(is_nan)[np.abs(np.log(np.abs(spots[self.axis][is_nan]))).argmin()]
            if error := self.fault(Cells(taken(spots, [middle]))):
                raise error
        return Values.of(np.where(logs < np.inf, logs, -np.inf))
