"""Sampling until the draws can be trusted, or saying why they cannot."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator

from bayescli.engines.continuous.coordinates import Coordinate, Spots
from bayescli.engines.continuous.integral import cells_numbered
from bayescli.engines.continuous.integrated import in_checking_order
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.terms import Seen, log_product
from bayescli.engines.sampling.density import Density
from bayescli.engines.sampling.diagnostics import HIGHEST_R_HAT, LOWEST_ESS, Health, health, pieces, r_hat
from bayescli.engines.sampling.nuts import BudgetError, Nuts, Records, StuckError, in_threads, joined
from bayescli.model import limits
from bayescli.model.axes import Array, Axes, Axis, cell_count
from bayescli.model.errors import ImproperError, InputError, UnconvergedError, counted, listed, quoted
from bayescli.model.method import CHAINS, Method
from bayescli.model.weights import Floats, Logs

_ACCEPTANCES = (0.8, 0.95, 0.99)
_MOST_RESTARTS = 4
_STRAY_DIVERGENCES = 0.001
_SLOW_ESS = 100  # after the first draws, below this the warm-up was not enough
_STUCK_ESS = 10
_MIXING_R_HAT = 1.1
_SLIGHT_SHORTFALL = 1.5
_MOST_SWITCH_VALUES = 5
_WORTH_VISITING, _FEWEST_VISITS = 1e-3, 40
_MOST_FOR_A_PEAK = 300
_FARTHEST_PEAK = 30
_RUNAWAY = 1e11
_MOST_TAILS = 8


class Fit:
    """Arrays of draws have each chain's in turn."""

    def __init__(
        self,
        density: Density,
        priors: Sequence[Prior],
        seen: Sequence[Seen],
        method: Method,
        report: Callable[[str], None],
    ) -> None:
        self._density, self._priors, self._seen, self._report = density, priors, seen, report
        self._columns = {axis: at for at, axis in enumerate(density.axes)}
        width = (
            len(density.axes) + cell_count(density.discrete.shared) + sum(axis.size for axis in density.discrete.homes)
        )
        self._most_draws = min(method.budget * limits.DRAWS, method.budget * limits.DRAWN_NUMBERS // width) // CHAINS
        self._nuts = Nuts(density, method, report)
        self._records: list[Records] = []
        self.health = Health(*np.full((3, len(density.axes)), np.nan))
        try:
            try:
                self._converge()
            except StuckError:
                self._nuts.become_careful()
                self._converge()
        except (BudgetError, UnconvergedError) as error:
            raise self._runaway() or (error if isinstance(error, UnconvergedError) else self._unconverged()) from None

    @property
    def length(self) -> int:
        """Of each chain."""
        return len(self._records[0]["values"]) if self._records else 0

    @property
    def divergences(self) -> int:
        return sum(int(one["is_divergent"].sum()) for one in self._records)

    def has(self, axis: Axis) -> bool:
        return axis in self._columns or axis in self._density.discrete.homes or axis in self._density.discrete.shared

    def values(self, axis: Axis) -> Array:
        if axis.is_continuous:
            return np.ravel(self._by_axis[self._columns[axis]])
        return cells_numbered(self._density.discrete.clump_of(axis), self._of_clump(axis, "picks"))[axis]

    def chances(self, axis: Axis) -> tuple[Axes, Floats]:
        """The discrete unknowns that are summed out with this one; and [draw, cell], their chances under each draw."""
        return self._density.discrete.clump_of(axis), self._of_clump(axis, "chances").astype(float)

    def health_of(self, axis: Axis) -> Health:
        return Health(*(column[[self._columns[axis]]] for column in self.health))

    def extend(self, factor: float) -> bool:
        """Whether the budget allowed more draws."""
        length = min(math.ceil(self.length * factor / 50) * 50, self._most_draws // 2 * 2)
        if length < 1.1 * self.length or self._nuts.steps * length / self.length > 2 * self._nuts.most_steps:
            return False
        try:
            self._draw(length - self.length)
            self._lengthen()
        except BudgetError:
            if max(self.health.shortfalls.max(), self._too_few_visits) > 1:
                raise self._unconverged() from None
            return False
        self._finish()
        return True

    def peak(self, with_priors: bool) -> Spots:
        """Of the density of the unknowns themselves, or of the likelihood. Empty unless it has one near the draws."""
        landscape, density = self._nuts.landscape, self._density
        if not density.discrete.is_empty or density.size > _MOST_FOR_A_PEAK:
            return {}
        changed = {"slope": np.zeros(1), "priors": np.full(len(density.layers), float(with_priors))}
        starts = [landscape.metric.coordinates(one["position"][-1]) for one in self._records[:2]]
        tops = [landscape.climb(z, 500, 1e-10, **changed) for z in starts]
        first, second = (landscape.at(z)["values"] for z, _, _ in tops)
        middle, spread = np.median(self._by_axis, (1, 2)), self._by_axis.std((1, 2))
        if not all(is_top for _, _, is_top in tops) or abs(tops[0][1] - tops[1][1]) > 1e-3:
            return {}
        is_peak = (np.abs(first - second) < 1e-3 * spread) & (np.abs(first - middle) < _FARTHEST_PEAK * spread)
        return {axis: first[[at]] for axis, at in self._columns.items() if is_peak[at]}

    def moments(self, axis: Axis) -> int:
        """0 if it has no mean, 1 if it has no sd, and otherwise 2, as far as a tail beyond all the draws shows."""
        return sum(self._tail_slopes.get(axis, math.inf) > power + 0.05 for power in (1, 2))

    @cached_property
    def _tail_slopes(self) -> dict[Axis, float]:
        """Against the log of each unknown that has only a lower end, and no family to hold its tail down."""
        landscape, density = self._nuts.landscape, self._density
        layers = (one for one in density.layers if one.is_open_above and not (one.prior.family or one.prior.parents))
        loose = [(slots[0], at) for one in layers for at, slots in enumerate(one.members, one.span.start)]
        if density.size > _MOST_FOR_A_PEAK:
            return {}
        z = landscape.metric.coordinates(self._records[0]["position"][-1])
        return {axis: landscape.tail_slope(z, at) for axis, at in loose[:_MOST_TAILS]}

    @cached_property
    def _by_axis(self) -> Floats:
        """[axis, chain, draw]"""
        return np.stack([one["values"].T for one in self._records], 1)

    def _of_clump(self, axis: Axis, name: str) -> Array:
        home = self._density.discrete.homes.get(axis)
        kind, clump = (home.kind + 1, home.clump) if home else (0, 0)
        return np.concatenate([one[f"{name} {kind}"][:, clump] for one in self._records])

    def _converge(self) -> None:
        first = 50 * round(7 + 1.6 * math.log(self._density.size))  # the worst of many needs more than the worst of few
        level = 0
        if not (starts := self._nuts.landscape.starts(self._refuse_fault)):
            remedy = "check them against the ranges of the priors; or give a prior that is near where they allow"
            raise InputError("no values of the unknowns were found that allow all the observations", None, remedy)
        self._nuts.start(starts)
        for restart in range(_MOST_RESTARTS + 1):
            self._records = []
            self._nuts.settle(_ACCEPTANCES[level])
            self._draw(min(first, self._most_draws // 2 * 2))
            self._nuts.is_short &= bool(self.health.shortfalls.max() < _SLIGHT_SHORTFALL)
            is_slow = self.health.bulk.min() < _SLOW_ESS
            self._refuse_modes()
            if self.health.bulk.min() < _STUCK_ESS and not self._nuts.is_careful:
                raise StuckError
            if not (is_slow and restart < 2):
                self._lengthen()
            is_last = restart == _MOST_RESTARTS or (self._diverges and level + 1 == len(_ACCEPTANCES))
            if is_last or not (self._diverges or (is_slow and restart < 2)):
                break
            level += self._diverges and (restart > 0 or not is_slow)
            self._nuts.adapt(self._records)
        self._finish()

    def _lengthen(self) -> None:
        while (shortfall := max(self.health.shortfalls.max(), self._too_few_visits)) > 1 and not self._diverges:
            length = min(math.ceil(self.length * min(4, 1.2 * shortfall) / 50) * 50, self._most_draws // 2 * 2)
            if length <= self.length or (self.length >= 2000 and self.length * shortfall > 4 * self._most_draws):
                raise self._unconverged()
            self._draw(length - self.length)
            self._refuse_modes()

    def _finish(self) -> None:
        if self._diverges:
            cause = f"{counted(self.divergences, 'draw')} of {CHAINS * self.length:,} diverged, even with small steps"
            remedy = "the posterior has a sharp edge or a narrow neck: give any scales and shapes firmer priors,"
            remedy += " and use a likelihood whose ends do not move with the unknowns"
            raise UnconvergedError(
                f"{cause}, so the chains may have missed part of the posterior", None, remedy + self._suspects
            )
        if any(one["outside"].any() for one in self._records):
            remedy = "check the constraint; or write it as a bound, with one unknown alone on a side"
            raise UnconvergedError(
                "the observations pull far across a constraint, and the chains with them", None, remedy
            )

    @property
    def _too_few_visits(self) -> float:
        """A switch's rare value can hold much of the variance, and R-hat sees nothing wrong if no chain goes there."""
        shortfall = 0.0
        for supposed, mass in self._nuts.landscape.switched:
            chances = np.array([one["chances 0"][:, 0] @ np.exp(supposed) for one in self._records])
            visits = (np.diff(chances > max(chances.max() / 2, min(mass, 0.5) / 2), axis=1)).sum() / 2
            shortfall = max(shortfall, _FEWEST_VISITS / max(visits, 1) * (mass > _WORTH_VISITING))
        return shortfall

    @property
    def _diverges(self) -> bool:
        return self.divergences > max(1, _STRAY_DIVERGENCES * CHAINS * self.length)

    def _draw(self, count: int) -> None:
        new = self._nuts.draw(count, self._digest)
        self._records = [joined(pair) for pair in zip(self._records, new, strict=True)] if self._records else new
        self.__dict__.pop("_by_axis", None)
        self._report(f"checking {CHAINS * self.length:,} draws")
        if not np.isfinite(self._by_axis).all():
            raise self._unconverged()
        self.health = Health(*map(np.concatenate, zip(*in_threads(health, pieces(self._by_axis)), strict=True)))
        self.health.r_hat[(np.ptp(self._by_axis, axis=2) == 0).any(1)] = np.inf  # a chain that never moved

    def _digest(self, records: Records, random: Generator) -> Records:
        """The logs of the discrete cells give way to each clump's chances, and to one joint draw."""
        if "cells 0" not in records:
            return records
        shared = Logs(records.pop("cells 0")[:, 0, :, 0]).normalised().data
        picked, rows = (shared + random.gumbel(size=shared.shape)).argmax(1), np.arange(len(shared))
        records |= {"chances 0": np.exp(shared)[:, None], "picks 0": picked[:, None]}
        for kind in range(1, 1 + len(self._density.discrete.kinds)):
            logs = Logs(records.pop(f"cells {kind}")).normalised().data  # [draw, clump, shared cell, own cell]
            weights = np.exp(shared)[:, None, :, None] if logs.shape[2] > 1 else 1
            given = logs[rows, :, picked if logs.shape[2] > 1 else 0]
            records[f"chances {kind}"] = np.nansum(np.exp(logs) * weights, 2).astype(np.float32)
            records[f"picks {kind}"] = (given + random.gumbel(size=given.shape)).argmax(2).astype(np.int32)
        return records

    def _refuse_fault(self, values: Floats) -> None:
        """Where the density is no number, the ordinary likelihood says whether the model is at fault."""
        if np.isfinite(values).all():
            random, discrete = np.random.default_rng(0), self._density.discrete
            spots: Spots = {axis: np.full(8, values[at]) for axis, at in self._columns.items()}
            spots |= {axis: random.integers(axis.size, size=8) for axis in [*discrete.shared, *discrete.homes]}
            log_product(
                [one for one in in_checking_order(self._priors, self._seen) if not getattr(one, "is_dirichlet", 0)],
                spots,
            )

    def _refuse_modes(self) -> None:
        """Each chain agrees with itself, and not with the others."""
        apart = np.flatnonzero(self.health.r_hat > 1.2)
        halves = self._by_axis.reshape(-1, 2, self.length // 2)
        if len(apart) and (r_hat(halves) < _MIXING_R_HAT).all():
            worst = apart[self.health.r_hat[apart].argmax()]
            middles = ", ".join(f"{middle:.3g}" for middle in np.median(self._by_axis[worst], 1))
            cause = f"the chains are in different modes: {quoted(self._density.axes[worst].name)} is near {middles}"
            remedy = "if parts of the model can swap places, put them in order with"
            remedy += " `joint_prior: low < high`; otherwise rule all modes but one out, by a prior or a `range`"
            remedy += self._suspects
            raise UnconvergedError(cause, None, remedy)

    def _runaway(self) -> ImproperError | None:
        """Chains that failed far out in the tail of a prior that may be improper were following it without end."""
        suspects = {prior.axis for prior in self._priors if not prior.is_proper}
        suspects.update(
            axis for one in self._seen if one.is_prior and not one.is_condition for axis in one.formula.axes
        )
        ends = np.array(self._nuts.latest_values())
        for axis, at in self._columns.items() if len(ends) else ():
            coordinate = Coordinate.of(axis)
            places = coordinate.position(ends[:, at])
            farthest = places[np.abs(places).argmax()]
            if axis in suspects and abs(farthest) > (_RUNAWAY if coordinate.is_free else math.log(_RUNAWAY)):
                error = ImproperError(f"the chains ran off as {axis.name} goes to {coordinate[int(farthest > 0)]:g}")
                error.remedy += "".join(f"\n{prior.rescaling}" for prior in self._priors if prior.rescaling)
                return error
        return None

    def _unconverged(self) -> UnconvergedError:
        cause = "the chains did not converge within the budget"
        if self._records and self._too_few_visits > 1:
            cause += ": they seldom cross between the values of a discrete unknown"
        elif not np.isnan(self.health.r_hat).all():
            worst = self.health.shortfalls.argmax()
            r_hats, bulk, tail = (column[worst] for column in self.health)
            cause += (
                f": {quoted(self._density.axes[worst].name)} has R-hat {r_hats:.3f} and an effective sample size of"
            )
            cause += f" {min(bulk, tail):,.0f}, and needs below {HIGHEST_R_HAT} and {LOWEST_ESS:,}"
        remedy = (
            "the data may not tell some unknowns apart: give those firmer priors, or remove one. --budget 10 allows"
        )
        return UnconvergedError(cause, None, f"{remedy} ten times the work{self._suspects}")

    @property
    def _suspects(self) -> str:
        improper = [prior.axis.name for prior in self._priors if not prior.is_proper]
        jumping = [axis.name for axis in self._density.jumping]
        advice = f"\nthe posterior may be improper, as the prior of {listed(improper)} is" * bool(improper)
        advice += f"\nthe density jumps as {listed(jumping)} moves: with `values`, it is summed out" * bool(jumping)
        switches = [axis.name for axis in self._density.discrete.shared if axis.size <= _MOST_SWITCH_VALUES]
        return advice + f"\nif {listed(switches)} switches an unknown off, give that a narrower prior" * bool(switches)
