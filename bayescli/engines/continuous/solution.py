"""One belief about a problem with continuous unknowns: their blocks, and what those imply for the discrete ones."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from operator import mul
from typing import TYPE_CHECKING

import numpy as np

from bayescli.engines.continuous.blocks import CLOSED_FORM, QUADRATURE, REGRESSION, Block
from bayescli.engines.continuous.integral import cell_of
from bayescli.engines.continuous.marginals import Marginal
from bayescli.engines.continuous.methods import Methods
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.terms import Seen
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array, Axes, Axis
from bayescli.model.errors import BeyondQuadratureError, InputError, UntrustedError
from bayescli.model.method import MCMC
from bayescli.model.problem import Fact
from bayescli.model.running import Running
from bayescli.model.weights import Floats, Logs, Weights

if TYPE_CHECKING:
    from bayescli.engines.sampling.chains import Chains


class Solution:
    """Nothing is worked out until it is asked for. `extra` are members of `for` that only a query has named."""

    def __init__(
        self, methods: Methods, discrete: Posterior, seen: Mapping[Fact, Seen], extra: Sequence[Axis] = ()
    ) -> None:
        self._methods = methods
        self.discrete, self.seen, self.extra = discrete, seen, extra
        self._peaks: dict[bool, dict[Axis, Array]] = {}
        self._marginals: dict[Block, Mapping[Axis, Marginal]] = {}

    def after(self, discrete: Posterior | None, seen: Sequence[Seen]) -> "Solution":
        both = {one.fact: self.seen[one.fact].plus(one) if one.fact in self.seen else one for one in seen}
        later = Solution(self._methods, discrete or self.discrete, {**self.seen, **both}, self.extra)
        if discrete is None and len(later.seen) == len(self.seen):
            later.axes, later._priors = self.axes, self._priors
        return later

    def including(self, axes: Iterable[Axis]) -> "Solution":
        missing = sorted(set(axes).difference(self.axes), key=lambda axis: axis.rank)
        if not missing or self.is_sampled:  # chains draw any other unknown when it is asked for
            return self
        return Solution(self._methods, self.discrete, self.seen, [*self.extra, *missing])

    @cached_property
    def is_sampled(self) -> bool:
        """If any block is beyond the exact methods, the whole problem is."""
        try:
            return self._methods.wanted.name == MCMC or self.blocks is None
        except BeyondQuadratureError:
            if self._methods.wanted.name:
                raise
            return True

    @property
    def chains(self) -> "Chains":
        if isinstance(self._chains, InputError):
            raise self._chains
        return self._chains

    @cached_property
    def _chains(self) -> "Chains | InputError":
        from bayescli.engines.sampling.chains import Chains

        try:
            return Chains(self._methods, self.axes, self.discrete, list(self.seen.values()))
        except InputError as error:  # it would take as long to find again
            return error

    @cached_property
    def axes(self) -> Axes:
        touched = [axis for axes in self.discrete.likelihoods for axis in axes]
        touched += [axis for one in self.seen.values() for axis in one.formula.axes]
        return self.discrete.unknowns.shown([*touched, *self.extra])

    @cached_property
    def blocks(self) -> Sequence[Block]:
        return self._methods.blocks(self._priors, list(self.seen.values()))

    @cached_property
    def block_of(self) -> Mapping[Axis, Block]:
        return {axis: block for block in self.blocks for axis in block.axes}

    def blocks_of(self, axes: Iterable[Axis]) -> list[Block]:
        ranked = sorted((axis for axis in axes if axis.is_continuous), key=lambda axis: axis.rank)
        return list(dict.fromkeys(self.block_of[axis] for axis in ranked))

    @property
    def method(self) -> str:
        if self.is_sampled:
            return MCMC
        used = {block.method for block in self.blocks}
        return next((name for name in (QUADRATURE, REGRESSION) if name in used), CLOSED_FORM)

    @property
    def has_proper_prior(self) -> bool:
        if (start := self._start) is None:
            return all(prior.is_proper for prior in self._priors)
        # A joint prior can make flat priors proper, and proper ones improper.
        return all(prior.is_proper or prior.axis in start.axes for prior in self._priors) and start.is_sound

    @property
    def evidence(self) -> Weights:
        """[1], if the prior is proper."""
        return self.mass / self._start.mass if self._start else self.mass

    @property
    def _start(self) -> "Solution | None":
        """The prior, if `joint_prior` has left it with a total that only an integral can tell."""
        return self._methods.joint_prior

    def is_possible(self) -> bool:
        is_allowed = not self.discrete.likelihoods or bool(self.discrete.is_possible()[0])
        if is_allowed and (self.is_sampled or all(block.is_possible() for block in self.blocks)):
            return True
        self._refuse_empty_prior()
        return False

    def _refuse_empty_prior(self) -> None:
        if self._start and (self._start is self or not self._start.is_possible()):
            raise self._methods.engine.empty_prior_error()

    @cached_property
    def posterior(self) -> Posterior:
        """Of the discrete unknowns."""
        if self.is_sampled:
            remedy = "ask `bayes run` a query, or take draws with `bayes sample`"
            raise InputError("this needs exact probabilities, and this problem has to be sampled", None, remedy)
        posterior = self._with([(block, block.masses) for block in self.blocks])
        if not (posterior.is_possible()[0] and all(block.masses.is_positive().any() for block in self.blocks)):
            self._refuse_empty_prior()
            remedy = "check them against the ranges of the priors; or give a prior that is near where they allow"
            raise InputError("no values of the unknowns were found that allow all the observations", None, remedy)
        return posterior

    @cached_property
    def mass(self) -> Weights:
        """[1]: the evidence, but that an improper prior is taken as it is written. Draws give none."""
        if self.is_sampled and self.chains:
            return Logs(np.full(1, np.nan))
        return reduce(mul, (block.masses for block in self.blocks if not block.parents), self.posterior.evidence)

    @cached_property
    def is_sound(self) -> bool:
        """A step on the way may be improper, though the last must not be."""
        try:
            return bool(self.mass.is_positive()[0]) or self.is_sampled
        except UntrustedError:
            return False

    def chances(self, parents: Axes) -> Floats:
        return np.exp(self.posterior.joint(parents).logs()[0]) if parents else np.ones(1)

    def marginals(self, block: Block) -> Mapping[Axis, Marginal]:
        if not block.parents:
            return block.own_marginals
        if block not in self._marginals:
            self._marginals[block] = block.marginals(self.chances(block.parents))
        return self._marginals[block]

    def peak(self, with_priors: bool) -> Mapping[Axis, Array]:
        """[1]: each unknown's value or position at the posterior's or the likelihood's peak, if it has one."""
        if with_priors not in self._peaks:
            highest = [(block, *block.highest(with_priors)) for block in self.blocks]
            profile = self._with(
                [(block, Logs(np.nan_to_num(heights, neginf=-np.inf))) for block, heights, _ in highest]
            )
            discrete = [axis for axis in self.axes if not axis.is_continuous]
            cell = profile.peak_with(discrete) if with_priors else profile.most_likely
            peak = {axis: np.array([at]) for axis, at in cell.items() if not axis.is_continuous}
            for block, _, spots in highest:
                at = cell_of(block.parents, {axis: np.array([cell.get(axis, 0)]) for axis in block.parents})
                peak |= {axis: own for axis in block.axes if (own := spots[axis][at]) == own}
            if not with_priors:  # some are there only for the sake of a prior
                scopes = [(one.formula.axes, one.is_prior) for one in self.seen.values()]
                used = set[Axis]().union(*self.discrete.likelihoods, *(own for own, is_prior in scopes if not is_prior))
                idle = set(discrete).union(*(own for own, _ in scopes)) - used
                peak = {axis: at for axis, at in peak.items() if axis not in idle}
            self._peaks[with_priors] = peak
        return self._peaks[with_priors]

    @cached_property
    def _priors(self) -> list[Prior]:
        return self._methods.priors(self.axes)

    def _with(self, factors: Sequence[tuple[Block, Weights]]) -> Posterior:
        likelihoods = dict(self.discrete.likelihoods)
        for parents, weights in ((block.parents, weights) for block, weights in factors if block.parents):
            running = Running(weights.reshape(1, *(axis.size for axis in parents)))
            likelihoods[parents] = likelihoods[parents].times(running) if parents in likelihoods else running
        is_same = not any(block.parents for block, _ in factors)
        return self.discrete if is_same else Posterior(self.discrete.unknowns, likelihoods, self.discrete.drawn)
