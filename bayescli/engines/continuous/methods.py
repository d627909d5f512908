"""Splitting the continuous unknowns into blocks, and choosing the most exact method for each."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from bayescli.engines.continuous.blocks import CLOSED_FORM, QUADRATURE, REGRESSION, Block
from bayescli.engines.continuous.conjugate import conjugate
from bayescli.engines.continuous.integrated import Integrated
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.regression import Regression, linear_weights
from bayescli.engines.continuous.simplex import OnSimplex
from bayescli.engines.continuous.terms import Seen
from bayescli.engines.enumeration import Enumeration
from bayescli.model import limits
from bayescli.model.axes import Axes, Axis
from bayescli.model.distributions import IrrationalError
from bayescli.model.errors import BeyondQuadratureError, InputError, listed
from bayescli.model.method import Method, can_sample

if TYPE_CHECKING:
    from bayescli.engines.continuous.solution import Solution


class Methods:
    def __init__(self, engine: Enumeration, wanted: Method) -> None:
        self.engine, self.wanted = engine, wanted
        self.joint_prior: Solution | None = None  # the prior, if `joint_prior` has continuous unknowns
        self._unknowns = engine.unknowns
        self._exact = engine.is_exact
        self._wanted = wanted.name
        self._priors: dict[Axis, Prior | None] = {}
        # One more observation leaves all blocks but one as they were.
        self._latest: dict[Axes, tuple[list[Seen], Block]] = {}

    def priors(self, axes: Iterable[Axis]) -> list[Prior]:
        """Those that are not the discrete network's business."""
        for axis in axes:
            if axis not in self._priors:
                formula = self._unknowns.prior_formula(axis)
                is_ours = axis.is_continuous or (formula and any(parent.is_continuous for parent in formula.axes))
                self._priors[axis] = Prior(axis, formula, self.engine.warnings) if is_ours else None
        return [prior for axis in axes if (prior := self._priors[axis])]

    def blocks(self, priors: Sequence[Prior], seen: Sequence[Seen]) -> list[Block]:
        leaders = {prior.axis: prior.axis for prior in priors}

        def leader(axis: Axis) -> Axis:
            while leaders[axis] is not axis:
                leaders[axis] = leaders[leaders[axis]]
                axis = leaders[axis]
            return axis

        def link(axes: Iterable[Axis]) -> Axis:
            first, *others = (leader(axis) for axis in axes if axis.is_continuous)
            leaders.update(dict.fromkeys(others, first))
            return first

        links = [link([prior.axis, *prior.parents, *self._siblings(prior)]) for prior in priors]
        links += [link(one.formula.axes) for one in seen]
        members: dict[Axis, tuple[list[Prior], list[Seen]]] = {leader(axis): ([], []) for axis in links}
        for axis, prior in zip(links, priors, strict=False):
            members[leader(axis)][0].append(prior)
        for axis, one in zip(links[len(priors) :], seen, strict=True):
            members[leader(axis)][1].append(one)
        return [self._block(*own) for own in members.values()]

    def _siblings(self, prior: Prior) -> Axes:
        return self._unknowns.owner(prior.axis).axes[:1] if prior.is_dirichlet else ()

    def _block(self, priors: list[Prior], seen: list[Seen]) -> Block:
        key = tuple(prior.axis for prior in priors)
        if key not in self._latest or self._latest[key][0] != seen:
            self._latest[key] = seen, self._chosen(priors, seen)
        return self._latest[key][1]

    def _chosen(self, priors: list[Prior], seen: list[Seen]) -> Block:
        axes = [prior.axis for prior in priors if prior.axis.is_continuous]
        names, place = listed([axis.name for axis in axes]), self._unknowns.owner(axes[0]).place
        block = None if self._wanted == QUADRATURE else conjugate(priors, seen, self._exact)
        if block is None and self._exact:
            error = IrrationalError(f"the posterior of {names}")
            error.place = place
            raise error
        weights = () if block or self._wanted == QUADRATURE else linear_weights(priors, seen)
        simplexes = {prior.formula.value for prior in priors if prior.formula and prior.is_dirichlet}
        weights = () if simplexes else weights
        if len(weights) > limits.WEIGHTS:
            cause = f"{names} are linked in one regression, past the limit of {limits.WEIGHTS:,} weights"
            raise BeyondQuadratureError(cause, place)
        if block is None and (count := len(axes) - len(weights) - len(simplexes)) > limits.QUADRATURE_UNKNOWNS:
            names = listed([axis.name for axis in axes if axis not in weights])
            cause = f"{names} are {count} linked continuous unknowns"
            cause += f", past the limit of {limits.QUADRATURE_UNKNOWNS} for quadrature"
            raise BeyondQuadratureError(cause, place)
        if block is None:
            block = (
                Regression(weights, priors, seen) if weights else (OnSimplex if simplexes else Integrated)(priors, seen)
            )
        if isinstance(block, Regression) and not block.is_closed:
            block.integral  # noqa: B018 - it refuses what is past a limit
        if block.work > limits.PATIENT_WORK and not (self._wanted or self.engine.needs_evidence) and can_sample():
            raise BeyondQuadratureError(f"integrating over {names} would take minutes", place)
        fits = {CLOSED_FORM: block.is_closed, REGRESSION: bool(weights)}
        if not all(one.is_prior for one in seen) and not fits.get(self._wanted, True):
            cause = f"the method {self._wanted!r} does not apply to {names}"
            raise InputError(cause, place, f"leave out --method, and {block.method} is used")
        block.method = self._wanted if seen and self._wanted and fits.get(self._wanted, True) else block.method
        return block
