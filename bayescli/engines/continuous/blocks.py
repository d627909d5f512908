"""Continuous unknowns that priors or observations tie together. Given the discrete unknowns, blocks are independent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bayescli.engines.continuous.coordinates import Spots
from bayescli.engines.continuous.integral import Integral
from bayescli.engines.continuous.marginals import Closed, Marginal
from bayescli.engines.continuous.nesting import Nodes
from bayescli.model.axes import Axes, Axis
from bayescli.model.formula import Formula
from bayescli.model.weights import Floats, Weights

CLOSED_FORM, REGRESSION, QUADRATURE = "closed form", "linear regression", "quadrature"


class Unfolded(NamedTuple):
    """The fewest and simplest quantities that some formulas depend on, in place of a block's own unknowns."""

    formulas: Sequence[Formula]  # rewritten
    laws: Mapping[Axis, Formula]  # those that are independent of all else
    integral: Integral | None = None  # the others
    derive: Callable[[Spots], Spots] = lambda _: {}  # further values, which follow from the integral's
    spreads: Sequence[Formula] = ()  # a mean exists only if theirs do


class Block(ABC):
    axes: Axes
    parents: Axes = ()  # the discrete unknowns that it depends on
    method: str
    is_closed = False

    @property
    @abstractmethod
    def masses(self) -> Weights:
        """[cell of the parents]: the prior times the likelihood, integrated."""

    @property
    def error(self) -> float:
        return 0.0

    def is_possible(self) -> bool:
        return True

    @abstractmethod
    def marginals(self, chances: Floats) -> Mapping[Axis, Marginal]:
        """Given the chances of the parents' cells."""

    @cached_property
    def own_marginals(self) -> Mapping[Axis, Marginal]:
        """If it has no parents."""
        return self.marginals(np.ones(1))

    @cached_property
    def closed_forms(self) -> Mapping[Axis, tuple[str, Closed]]:
        """What has one, and the form: for a spread, that may be its square."""
        return {}

    @abstractmethod
    def highest(self, with_priors: bool) -> tuple[Floats, Spots]:
        """For each cell, the log of the peak of the posterior or the likelihood, and where it is: NaN for nowhere."""

    @abstractmethod
    def unfold(self, formulas: Sequence[Formula], prefers_marginal: bool) -> Unfolded: ...

    @abstractmethod
    def draw(self, random: Generator, given: Spots, count: int) -> Spots: ...

    @property
    def work(self) -> float:
        """About how many terms its integral takes."""
        return 0

    def nodes(self, focus: Axis | None) -> Nodes | None:
        """Weighted points for smooth functions of its unknowns, or at least of the one in focus; if it has any."""
        return None
