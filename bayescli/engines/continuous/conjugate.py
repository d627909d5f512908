"""A beta, gamma or Dirichlet prior whose posterior is of the same family."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.random import Generator

from bayescli.engines.continuous.blocks import CLOSED_FORM, Block, Unfolded
from bayescli.engines.continuous.coordinates import Coordinate, Spots
from bayescli.engines.continuous.forms import PowerForm
from bayescli.engines.continuous.inverses import aimed
from bayescli.engines.continuous.linear import power_of
from bayescli.engines.continuous.lines import Values
from bayescli.engines.continuous.marginals import Closed, Marginal, Number, closed_together
from bayescli.engines.continuous.nesting import Dimension, Nest, Nodes
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.simplex import broken_stick, unnormalised
from bayescli.engines.continuous.terms import Seen
from bayescli.engines.unknowns import fixed
from bayescli.model import rationals
from bayescli.model.axes import Axes, Axis
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution, IrrationalError
from bayescli.model.errors import ImproperError
from bayescli.model.formula import ONE, Formula, number
from bayescli.model.special import log_rising
from bayescli.model.weights import Floats, Fractions, Logs, Weights


def own_dimension(axis: Axis, distribution: Distribution) -> Dimension:
    """For an unknown that is independent of all others."""
    coordinate = Coordinate.of(axis)
    peaks = coordinate.position(np.concatenate([np.zeros(0), *distribution.cuts()]))
    aim = (*aimed(distribution, coordinate), peaks[None])
    return Dimension(axis, lambda _: aim)


def _constants(formulas: Sequence[Formula], exact: bool) -> list[Number]:
    return [one.value if exact and one.op == "number" else Cells({}, exact).value(one).tolist()[0] for one in formulas]


class _Conjugate(Block):
    """Its density is a product of powers and, for a rate, an exponential."""

    method, is_closed = CLOSED_FORM, True

    def __init__(self, axes: Axes, seen: Sequence[Seen], exact: bool) -> None:
        self.axes, self._exact = axes, exact
        self._sums = {axis: np.zeros(4, object if exact else float) for axis in axes}
        self._factor = Fraction(1)
        for one in seen:
            assert one.form is not None
            assert one.statistics is not None
            self._sums[one.form.axes[0]] = self._sums[one.form.axes[0]] + one.statistics.sums
            self._factor *= one.statistics.factor if exact else 1

    @cached_property
    def closed_forms(self) -> Mapping[Axis, tuple[str, Closed]]:
        return {axis: (axis.name, one) for axis, one in self.own_marginals.items() if isinstance(one, Closed)}

    def _nodes_of(self, axis: Axis) -> Nodes:
        closed = self.own_marginals[axis]
        assert isinstance(closed, Closed)
        law = closed_together([closed])
        nest = Nest(
            [own_dimension(axis, law)], lambda spots: Values.of(law.density(spots[axis]).data, spots[axis] ** 2), True
        )
        nest.totals({}, np.zeros((1, 2)))
        return nest.nodes()


class Shares(_Conjugate):
    """A Dirichlet; or a beta, which is one of two shares whose second has no name."""

    def __init__(self, axes: Axes, before: Sequence[Number], seen: Sequence[Seen], exact: bool, name: str = "") -> None:
        super().__init__(axes, seen, exact)
        self._name = name
        self._counts = list(self._sums[axes[0]][1:3]) if len(axes) == 1 else [self._sums[axis][1] for axis in axes]
        self._before = before
        self._after = [prior + count for prior, count in zip(before, self._counts, strict=True)]

    @cached_property
    def masses(self) -> Weights:
        firsts, counts = (
            np.array([*own, sum(own)], object if self._exact else float) for own in (self._before, self._counts)
        )
        if self._exact:
            if not (rationals.is_rational(firsts) and all(count % 1 == 0 for count in counts)):
                raise IrrationalError("the evidence")
            *parts, whole = rationals.rising(firsts, counts)
            return Fractions(np.array([self._factor * math.prod(parts) / whole], object))
        logs = log_rising(firsts, counts)
        return Logs(np.array([sum(own[0] for own in self._sums.values()) + logs[:-1].sum() - logs[-1]]))

    def marginals(self, chances: Floats) -> Mapping[Axis, Marginal]:
        if len(self.axes) == 1:
            return {self.axes[0]: Closed("Beta", tuple(self._after))}
        total = sum(self._after)
        return {axis: Closed("Beta", (own, total - own)) for axis, own in zip(self.axes, self._after, strict=True)}

    @cached_property
    def closed_forms(self) -> Mapping[Axis, tuple[str, Closed]]:
        family = "Dirichlet" if self._name else "Beta"
        return dict.fromkeys(self.axes, (self._name or self.axes[0].name, Closed(family, tuple(self._after))))

    def highest(self, with_priors: bool) -> tuple[Floats, Spots]:
        powers = [max(own - 1, 0) for own in self._after] if with_priors else self._counts
        if with_priors and not any(powers) and max(self._after) > min(self._after):  # it is infinite at an edge
            powers = [int(own == max(self._after)) for own in self._after]
        peaks = (
            Fraction(power) / sum(powers) if self._exact else power / sum(powers) for power in powers if any(powers)
        )
        return np.zeros(1), {axis: np.array([next(peaks, math.nan)]) for axis in self.axes}

    def unfold(self, formulas: Sequence[Formula], prefers_marginal: bool) -> Unfolded:
        """Each share that is used takes a beta's part of what those before it have left."""
        used = [axis for axis in self.axes if any(axis in formula.axes for formula in formulas)]
        sizes = [self._after[self.axes.index(axis)] for axis in used]
        if len(used) > 2 and (apart := unnormalised(dict(zip(used, map(number, sizes), strict=True)), formulas)):
            return apart
        sizes += [sum(self._after) - sum(sizes)] * (len(used) < len(self._after))
        laws, values = broken_stick(used, [number(size) for size in sizes], len(used))
        return Unfolded([fixed(formula, values, {}) for formula in formulas], laws)

    def draw(self, random: Generator, given: Spots, count: int) -> Spots:
        return dict(zip(self.axes, random.dirichlet(np.array(self._after, float), count).T, strict=False))

    def nodes(self, focus: Axis | None) -> Nodes | None:
        if len(self.axes) == 1 or focus not in self.axes:
            return self._nodes_of(self.axes[0]) if len(self.axes) == 1 else None
        assert focus is not None
        nodes = self._nodes_of(focus)
        return nodes._replace(
            spots=dict.fromkeys(self.axes, (1 - nodes.spots[focus]) / (len(self.axes) - 1)) | nodes.spots
        )


class Rate(_Conjugate):
    def __init__(self, axis: Axis, before: tuple[float, float], log_constant: float, seen: Sequence[Seen]) -> None:
        super().__init__((axis,), seen, exact=False)
        self._before, self._log_constant = before, log_constant
        _, self._count, _, self._exposure = self._sums[axis].tolist()
        self._closed = Closed("Gamma", (before[0] + self._count, before[1] + self._exposure))

    @cached_property
    def masses(self) -> Weights:
        (shape, rate), (new_shape, new_rate) = self._before, map(float, self._closed.arguments)
        if new_shape <= 0 or new_rate <= 0:
            raise ImproperError(f"it does not die away as {self.axes[0].name} goes to {0 if new_rate > 0 else 'inf'}")
        if rate:
            logs = (
                log_rising(shape, self._count)
                - shape * math.log1p(self._exposure / rate)
                - self._count * math.log(new_rate)
            )
        else:
            logs = np.array(self._log_constant + math.lgamma(new_shape) - new_shape * math.log(new_rate))
        return Logs(np.array([self._sums[self.axes[0]][0] + logs]))

    def marginals(self, chances: Floats) -> Mapping[Axis, Marginal]:
        return {self.axes[0]: self._closed}

    def highest(self, with_priors: bool) -> tuple[Floats, Spots]:
        shape, rate = self._closed.arguments if with_priors else (self._count + 1, self._exposure)
        return np.zeros(1), {self.axes[0]: np.array([max(shape - 1, 0) / rate if rate else math.nan])}

    def unfold(self, formulas: Sequence[Formula], prefers_marginal: bool) -> Unfolded:
        return Unfolded(formulas, {self.axes[0]: self._closed.law})

    def draw(self, random: Generator, given: Spots, count: int) -> Spots:
        return {self.axes[0]: closed_together([self._closed]).draw(random, (count,))}

    def nodes(self, focus: Axis | None) -> Nodes | None:
        return self._nodes_of(self.axes[0])


def conjugate(priors: Sequence[Prior], seen: Sequence[Seen], exact: bool) -> Block | None:
    forms = [one.form for one in seen if isinstance(one.form, PowerForm) and not one.rows]
    (axis, *others), prior = (one.axis for one in priors), priors[0]
    if len(forms) < len(seen) or any(one.parents or not one.axis.is_continuous for one in priors):
        return None
    if prior.formula and prior.is_dirichlet:
        is_conjugate = len(priors) == len(prior.formula.args) and all(form.is_share for form in forms)
        before = _constants(prior.formula.args, exact)
        return Shares((axis, *others), before, seen, exact, prior.formula.value) if is_conjugate else None
    if others or prior.is_cut:
        return None
    is_usable = prior.family in ("Beta", "Gamma", "Exponential")
    arguments = _constants(prior.formula.args, exact) if prior.formula and is_usable else []
    is_flat = prior.formula is None or prior.family == "Uniform"
    if Coordinate.of(axis) == (0, 1) and (is_flat or prior.family == "Beta") and not any(one.is_rate for one in forms):
        return Shares((axis,), [Fraction(1) if exact else 1.0] * 2 if is_flat else arguments, seen, exact)
    if Coordinate.of(axis) != (0, math.inf) or not all(one.is_rate for one in forms) or exact:
        return None
    if prior.family in ("Gamma", "Exponential"):
        return Rate(axis, (float(arguments[0]) if len(arguments) == 2 else 1.0, float(arguments[-1])), 0.0, seen)
    power = 0.0 if prior.formula is None else None if prior.family else power_of(prior.formula, axis)
    at_one = float(Cells({axis: np.ones(1)}).weight(prior.formula or ONE).data[0]) if power is not None else math.nan
    return Rate(axis, (power + 1, 0.0), at_one, seen) if power is not None and math.isfinite(at_one) else None
