"""A posterior as draws. What no observation bears on is drawn straight from its prior, given the rest."""

import math
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.random import Generator, default_rng

from bayescli.engines.continuous.coordinates import Coordinate, Spots, cells_at, taken
from bayescli.engines.continuous.methods import Methods
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.terms import Seen
from bayescli.engines.factors import Factor
from bayescli.engines.network import Sampler
from bayescli.engines.posterior import Posterior
from bayescli.engines.sampling.density import Density
from bayescli.engines.sampling.diagnostics import Health, health
from bayescli.engines.sampling.discrete import linked
from bayescli.engines.sampling.fit import Fit
from bayescli.engines.sampling.programs import require_libraries
from bayescli.model import limits
from bayescli.model.axes import Array, Axes, Axis
from bayescli.model.cells import Cells
from bayescli.model.errors import ImproperError, InputError, UntrustedError, listed, quoted
from bayescli.model.method import CHAINS
from bayescli.model.weights import Floats

_PRIOR_DRAWS = 2500  # in each chain
_MOST_REDRAWS = 10_000


class Chains:
    def __init__(self, methods: Methods, axes: Axes, discrete: Posterior, seen: Sequence[Seen]) -> None:
        self._methods, self._discrete, self._unknowns = methods, discrete, discrete.unknowns
        self._drawn: Spots = {}
        self._length = _PRIOR_DRAWS
        priors = methods.priors(axes)
        used = {axis for one in seen for axis in one.formula.axes}.union(*discrete.likelihoods)
        _refuse_improper(priors, used)
        # Whatever is observed or cannot be drawn directly is sampled, and so is all that its prior depends on.
        needed = [*sorted(used, key=lambda axis: axis.rank), *(one.axis for one in priors if not _is_drawable(one))]
        needed += [
            axis for axis in axes if not (axis.is_continuous or any(one.is_continuous for one in self._ancestors(axis)))
        ]
        ancestry = self._unknowns.network.ancestry(needed)
        sampled = {axis for one in ancestry for axis in one.children}
        shares = {self._unknowns.owner(axis).name for axis in sampled if self._is_share(axis)}
        priors = [one for one in priors if one.axis in sampled or self._unknowns.owner(one.axis).name in shares]
        tables = [Factor(own, running.whole()) for own, running in discrete.likelihoods.items() if own]
        tables += [one.factor for one in ancestry if not any(axis.is_continuous for axis in one.factor.axes)]
        scopes = [*({one.axis, *one.parents} for one in priors), *(one.formula.axes for one in seen)]
        sets = linked(sampled, [*scopes, *(table.axes for table in tables)])
        self.exact_axes = frozenset(axis for own in sets if not any(one.is_continuous for one in own) for axis in own)
        self.fit: Fit | None = None
        if count := sum(prior.axis.is_continuous for prior in priors):
            if count > limits.SAMPLED_UNKNOWNS:
                cause = f"{count:,} continuous unknowns are past the limit of {limits.SAMPLED_UNKNOWNS:,}"
                raise InputError(cause, None, "is a `for` naming an identifier? To keep groups apart, use --by")
            require_libraries()
            tables = [table for table in tables if self.exact_axes.isdisjoint(table.axes)]
            density = Density(priors, seen, tables, methods.engine.likelihoods)
            self.fit = Fit(density, priors, seen, methods.wanted, self._report)
        self._report("")

    @property
    def length(self) -> int:
        """Of each chain."""
        return self.fit.length if self.fit else self._length

    @property
    def size(self) -> int:
        return CHAINS * self.length

    @property
    def seed(self) -> int:
        return self._methods.wanted.seed

    def random(self, purpose: str) -> Generator:
        """The same for the same purpose, whatever else was asked before."""
        return default_rng([self.seed, zlib.crc32(purpose.encode(errors="replace"))])

    def spots(self, axes: Iterable[Axis]) -> Spots:
        return {axis: self.values(axis) for axis in axes}

    def values(self, axis: Axis) -> Array:
        """Each chain's draws in turn; of a discrete unknown, its positions."""
        if self.fit and self.fit.has(axis):
            return self.fit.values(axis)
        if axis not in self._drawn:
            self._drawn |= self._from_prior(axis)
        return self._drawn[axis]

    def chances(self, axes: Iterable[Axis]) -> tuple[Axes, Floats] | None:
        """If these discrete unknowns were summed out together: all that were, and [draw, cell] their chances."""
        wanted = set(axes)
        if not (wanted and self.fit and all(map(self.fit.has, wanted))):
            return None
        clump, chances = self.fit.chances(next(iter(wanted)))
        return (clump, chances) if wanted.issubset(clump) else None

    def health(self, axis: Axis) -> Health:
        if self.fit and self.fit.has(axis):
            return self.fit.health_of(axis)
        return health(self.values(axis).reshape(1, CHAINS, -1))

    def moments(self, axis: Axis) -> int:
        return self.fit.moments(axis) if self.fit else 2

    def extend(self, factor: float) -> bool:
        """Whether the budget allowed more draws."""
        before = self.length
        if self.fit:
            self.fit.extend(factor)
        else:
            self._length = min(math.ceil(before * factor / 2) * 2, self._methods.wanted.budget * limits.DRAWS // CHAINS)
        self._drawn = self._drawn if self.length == before else {}
        self._report("")
        return self.length > before

    def _report(self, status: str) -> None:
        self._methods.engine.status = status

    def _ancestors(self, axis: Axis) -> Iterable[Axis]:
        return (own for one in self._unknowns.network.ancestry([axis]) for own in one.children)

    def _is_share(self, axis: Axis) -> bool:
        return getattr(self._unknowns.owner(axis).prior, "op", "") == "dirichlet"

    def _from_prior(self, axis: Axis) -> Spots:
        owner, priors = self._unknowns.owner(axis), self._methods.priors([axis])
        if axis in self.exact_axes:
            ranked = sorted(self.exact_axes, key=lambda one: one.rank)
            return Sampler(self._discrete.network, ranked).draw(self.random("discrete"), self.size)
        random, table = self.random(axis.name), self._unknowns.network.conditional(axis).factor
        parents = self.spots(other for other in table.axes if other is not axis)
        if not axis.is_continuous:
            cells = Cells(
                {**{one: values[:, None] for one, values in parents.items()}, axis: np.arange(axis.size)[None]}
            )
            logs = priors[0].log_at(cells) if priors else table.at(cells).data
            return {axis: (logs + random.gumbel(size=(self.size, axis.size))).argmax(1)}
        if priors[0].formula and priors[0].is_dirichlet:
            sizes = [Cells({}).value(size)[0] for size in priors[0].formula.args]
            return dict(zip(owner.axes, self.random(owner.name).dirichlet(sizes, self.size).T, strict=True))
        return {axis: _drawn(priors[0], parents, random, self.size)}


def _is_drawable(prior: Prior) -> bool:
    is_uniform = prior.formula is None and prior.is_proper
    return bool(prior.family) or prior.is_dirichlet or is_uniform or not prior.axis.is_continuous


def _drawn(prior: Prior, parents: Spots, random: Generator, count: int) -> Floats:
    """Those outside its range are drawn again."""
    values, waiting, (low, high) = np.empty(count), np.arange(count), Coordinate.of(prior.axis)
    for _ in range(_MOST_REDRAWS * _is_drawable(prior)):
        values[waiting] = own = prior.guesses(random, taken(parents, waiting), len(waiting))
        if np.isnan(own).any() and (error := prior.fault(cells_at(taken(parents, waiting[np.isnan(own)][:1])))):
            raise error
        if not len(waiting := waiting[~((own >= low) & (own <= high))]):
            return values
    cause = f"{quoted(prior.axis.name)} has no observations, and cannot be drawn straight from its prior"
    raise UntrustedError(
        cause, prior.formula.place if prior.formula else None, "give it a family with most of its mass in range"
    )


def _refuse_improper(priors: Sequence[Prior], used: set[Axis]) -> None:
    informed = set(used)
    for prior in reversed(priors):
        informed.update(prior.parents if prior.axis in informed else ())
    if names := [one.axis.name for one in priors if one.axis not in informed and not one.is_proper]:
        raise ImproperError(f"no observation bears on {listed(names)}, whose prior is improper")
