"""Shares with a Dirichlet prior but no closed form. They are integrated as the parts broken in turn off a stick."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator

from bayescli.engines.continuous.blocks import Unfolded
from bayescli.engines.continuous.coordinates import Spots, cells_at, count_of
from bayescli.engines.continuous.integrated import Integrated, in_checking_order, integral_over, parents_of
from bayescli.engines.continuous.marginals import Marginal
from bayescli.engines.continuous.nesting import Nodes
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.terms import Seen, log_product
from bayescli.engines.unknowns import fixed
from bayescli.model.axes import Axis, Interval, continuous_axis
from bayescli.model.families import FAMILIES
from bayescli.model.formula import COMPARISONS, ONE, Formula, call, value_of
from bayescli.model.weights import Floats


def broken_stick(
    shares: Sequence[Axis], sizes: Sequence[Formula], count: int
) -> tuple[dict[Axis, Formula], dict[Axis, Formula]]:
    """The laws of the independent parts that the first so many shares are made of, and the shares' formulas.

    The first share is its own part, and so has no formula.
    """
    laws, formulas, left = {}, {}, list[Formula]()
    for at, share in enumerate(shares[:count]):
        if at == len(sizes) - 1:
            formulas[share] = call("*", ONE, *left)
            break
        part = continuous_axis(share.name, Interval(0.0, 1.0)) if at else share
        laws[part] = Formula("family", [sizes[at], call("+", *sizes[at + 1 :])], FAMILIES["Beta"])
        formulas |= {share: call("*", value_of(part), *left)} if at else {}
        left.append(call("+", ONE, call("neg", value_of(part))))
    return laws, formulas


def unnormalised(shares: Mapping[Axis, Formula], formulas: Sequence[Formula]) -> Unfolded | None:
    """Shares are independent gammas over their sum, which cancels if only their ratios matter. `shares` has sizes."""

    def power(node: Formula) -> float:
        """Of a factor common to the shares, or NaN if it does not factor out."""
        if node.op == "axis" or node.axes.isdisjoint(shares):
            return float(node.op == "axis" and node.value in shares)
        powers = [power(arg) for arg in node.args]
        if node.op in ("*", "1/"):
            return sum(powers) if node.op == "*" else -powers[0]
        keeps = node.op in ("+", "neg", "abs", "min", "max")
        if all(one == powers[0] for one in powers) and (keeps or node.op in COMPARISONS or powers[0] == 0):
            return powers[0] * keeps
        return math.nan

    if any(power(formula) != 0 for formula in formulas):
        return None
    gammas = {share: continuous_axis(share.name, Interval(0.0, math.inf)) for share in shares}
    values = {share: value_of(gamma) for share, gamma in gammas.items()}
    laws = {gammas[share]: Formula("family", [size, ONE], FAMILIES["Gamma"]) for share, size in shares.items()}
    return Unfolded([fixed(formula, values, {}) for formula in formulas], laws)


class OnSimplex(Integrated):
    def __init__(self, priors: Sequence[Prior], seen: Sequence[Seen], first: Axis | None = None) -> None:
        """The share `first` is broken off first, which makes it one of the integral's own axes."""
        self._priors, self._formulas, self._parts = priors, dict[Axis, Formula](), list[list[Axis]]()
        own = [prior for prior in priors if not prior.is_dirichlet]
        for dirichlet in dict.fromkeys(prior.formula for prior in priors if prior.is_dirichlet):
            assert dirichlet is not None
            shares = [prior.axis for prior in priors if prior.formula is dirichlet]
            order = sorted(range(len(shares)), key=lambda at: shares[at] is not first)
            laws, formulas = broken_stick(
                [shares[at] for at in order], [dirichlet.args[at] for at in order], len(shares)
            )
            own[:0] = [Prior(part, law) for part, law in laws.items()]
            self._formulas |= formulas
            self._parts.append(list(laws))
        self.parents, self._seen = parents_of(priors, seen), seen
        self.axes = tuple(prior.axis for prior in priors if prior.axis.is_continuous)
        log_density = partial(self._log_product, in_checking_order(own, seen))
        self._integral = integral_over(own, seen, self.parents, log_density, sum(one.cost for one in seen))

    def marginals(self, chances: Floats) -> Mapping[Axis, Marginal]:
        return {axis: self._turned.get(axis, self)._integral.marginal(axis, chances) for axis in self.axes}

    def highest(self, with_priors: bool) -> tuple[Floats, Spots]:
        def of_shares(spots: Spots) -> Floats:
            """A density of shares, and not of parts."""
            stretches = (at * np.log1p(-spots[part]) for parts in self._parts for at, part in enumerate(parts[::-1]))
            return np.asarray(self._integral.log_density(spots) - sum(stretches))

        log_density = of_shares if with_priors else partial(self._log_product, self._seen, with_joint_prior=False)
        heights, spots = self._integral.highest(log_density, not with_priors)
        return heights, self._with_shares(spots)

    def unfold(self, formulas: Sequence[Formula], prefers_marginal: bool) -> Unfolded:
        return Unfolded([fixed(formula, self._formulas, {}) for formula in formulas], {}, self._integral)

    def draw(self, random: Generator, given: Spots, count: int) -> Spots:
        return self._with_shares(self._integral.draw(random, given, count))

    def nodes(self, focus: Axis | None) -> Nodes | None:
        return self._integral.nodes._replace(spots=self._with_shares(self._integral.nodes.spots))

    @cached_property
    def _turned(self) -> dict[Axis, "OnSimplex"]:
        return {share: OnSimplex(self._priors, self._seen, share) for share in self._formulas}

    def _with_shares(self, spots: Spots) -> Spots:
        cells = cells_at(spots)
        return spots | {
            share: cells.value(formula).reshape(count_of(spots)) for share, formula in self._formulas.items()
        }

    def _log_product(self, factors: Sequence[Seen | Prior], spots: Spots, with_joint_prior: bool = True) -> Floats:
        return log_product(factors, self._with_shares(spots), with_joint_prior)
