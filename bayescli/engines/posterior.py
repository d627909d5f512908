"""Belief about the unknowns. Every array has a row for each of several beliefs: a run's steps, a tree's nodes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from operator import mul
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescli.data.tally import Tally
from bayescli.engines.factors import Factor, best_cell, eliminate, product
from bayescli.engines.network import Conditional, Network
from bayescli.engines.unknowns import Unknowns
from bayescli.model.axes import SMALL, Array, Axes, Axis, cell_count
from bayescli.model.running import Running
from bayescli.model.weights import Counts, Mask, Weights, numbers_for

if TYPE_CHECKING:
    from numpy.random import Generator


class Posterior:
    seen: Tally | None = None  # every row behind it, if they were kept

    def __init__(
        self, unknowns: Unknowns, likelihoods: Mapping[Axes, Running], drawn: Mapping[int, Counts], rows: int = 1
    ) -> None:
        self.unknowns = unknowns
        self.likelihoods = likelihoods
        self.drawn = drawn  # for each urn, [row, outcome]
        self._rows = rows

    @classmethod
    def stacked(cls, each: Sequence["Posterior"]) -> "Posterior":
        """A row for each of these, which have one."""
        if len(each) == 1:
            return each[0]
        numbers, likelihoods = numbers_for(each[0].unknowns.network.exact), {}
        for axes in dict.fromkeys(axes for one in each for axes in one.likelihoods):
            ones = numbers.ones(1, *(axis.size for axis in axes))
            columns = zip(*(one.likelihoods.get(axes, (None, None)) for one in each), strict=True)
            parts = ([ones if part is None else part.broadcast(ones.shape) for part in column] for column in columns)
            likelihoods[axes] = Running(*map(numbers.join, parts))
        drawn = {variable: np.concatenate([one.drawn[variable] for one in each]) for variable in each[0].drawn}
        return cls(each[0].unknowns, likelihoods, drawn, len(each))

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, which: Any) -> "Posterior":
        likelihoods = {axes: running.rows(which) for axes, running in self.likelihoods.items()}
        drawn = {variable: counts[which] for variable, counts in self.drawn.items()}
        return Posterior(self.unknowns, likelihoods, drawn, len(np.arange(self._rows)[which]))

    def times(self, factor: Factor, drawn: Mapping[int, Counts] | None = None) -> "Posterior":
        """Each row's belief once it has seen one thing more."""
        known = self.likelihoods.get(factor.axes)
        running = Running(factor.weights)
        if known is not None:
            correction = factor.weights if known.correction is None else known.correction * factor.weights
            running = Running(
                known.product.broadcast(np.broadcast_shapes(known.product.shape, correction.shape)), correction
            )
        return Posterior(self.unknowns, {**self.likelihoods, factor.axes: running}, drawn or self.drawn, self._rows)

    @cached_property
    def axes(self) -> Axes:
        """Those to show."""
        return self.unknowns.shown(axis for axes in self.likelihoods for axis in axes)

    @cached_property
    def _priors(self) -> list[Factor]:
        """Of the axes that the observations bear on. The others keep their priors, and cost nothing."""
        touched = (axis for axes in self.likelihoods for axis in axes)
        return [conditional.factor for conditional in self.unknowns.network.ancestry(touched)]

    def _peak(self, axes: Axes) -> Weights:
        whole = self.likelihoods[axes].product
        for prior in self._priors if len(self._priors) < 100 and whole.data[:1].size <= SMALL else ():
            if set(prior.axes) <= set(axes) and not (is_possible := prior.spread(axes).is_positive()).all():
                whole = whole.only(is_possible)
        peak = whole.flat().peak().reshape(len(whole), *[1] * len(axes))
        return peak.where(peak.is_positive(), peak.ones(1))

    @cached_property
    def _peaks(self) -> dict[Axes, Weights]:
        return {axes: self._peak(axes) for axes in self.likelihoods}

    def _relative(self) -> list[Factor]:
        """Each likelihood over its peak. Its correction would be lost if it met the whole product first."""
        return [Factor(axes, one.whole(one.product / self._peaks[axes])) for axes, one in self.likelihoods.items()]

    @cached_property
    def _solved(self) -> tuple[Network, Weights]:
        """The network, and the evidence but for the peaks."""
        prior, relative = self.unknowns.network, self._relative()
        axes = relative[0].axes if relative else ()
        if len(relative) == 1 and cell_count(axes) <= SMALL and all(set(one.axes) <= set(axes) for one in self._priors):
            # One small block, as every table is: the textbook's steps, which also keep "nearly 1" apart from 1.
            before, likelihood = (
                product(self._priors, axes) if axes else relative[0].weights.ones(1),
                relative[0].weights,
            )
            evidence = before.flat().average(likelihood.flat())
            joint = Conditional(
                axes, Factor(axes, before * likelihood / evidence.reshape(len(evidence), *[1] * len(axes)))
            )
            return Network(dict.fromkeys(axes, joint), prior.conditional, prior.exact), evidence
        buckets, totals = eliminate(self._priors + relative, (), lambda weights, along: weights.sum(along))
        del relative
        conditionals: dict[Axis, Conditional] = {}
        while buckets:
            gone, (axes, whole), message = buckets.pop()
            given_rest = whole / message.where(message.is_positive(), message.ones(1))
            conditionals.update(dict.fromkeys(gone, Conditional(gone, Factor(axes, given_rest))))
        evidence = reduce(mul, (total.weights for total in totals), numbers_for(prior.exact).ones(1))
        return Network(conditionals, prior.conditional, prior.exact), evidence[:, None]

    @property
    def network(self) -> Network:
        return self._solved[0]

    @cached_property
    def evidence(self) -> Weights:
        """[row]"""
        peaks = (peak.reshape(len(peak)) for peak in self._peaks.values())
        return reduce(mul, peaks, self._solved[1][:, 0]).broadcast((self._rows,))

    @property
    def mass(self) -> Weights:
        """The evidence or, under an improper prior, what stands in for it in ratios."""
        return self.evidence

    @property
    def method(self) -> str:
        return "enumeration"

    @property
    def error(self) -> float:
        """An estimate, where the method is approximate."""
        return 0.0

    @property
    def is_closed(self) -> bool:
        """Whether it takes no integral."""
        return True

    @property
    def is_sampled(self) -> bool:
        return False

    def including(self, axes: Iterable[Axis]) -> "Posterior":
        """A grid's network already knows every member of a `for`, seen or not."""
        return self

    def completed(self, random: "Generator", positions: dict[Axis, Array], count: int) -> dict[Axis, Array]:
        """Draws of the discrete unknowns, with draws of any others beside them."""
        return positions

    def is_possible(self) -> Mask:
        return self.evidence.is_positive()

    def joint(self, axes: Axes) -> Weights:
        """[row, cell]"""
        weights = self.network.joint(axes).flat()
        return weights.broadcast((self._rows, weights.shape[1]))

    def likelihood(self, axes: Axes) -> Weights:
        """[1, cell]: of all that was seen, over axes that include all it depends on."""
        ones = Factor(axes, numbers_for(self.network.exact).ones(1, *(axis.size for axis in axes)))
        return product(
            [ones, *(Factor(own, running.whole()) for own, running in self.likelihoods.items())], axes
        ).flat()

    @cached_property
    def most_probable(self) -> dict[Axis, int]:
        """The joint peak of a single row."""
        return self.peak_with(())

    def peak_with(self, axes: Sequence[Axis]) -> dict[Axis, int]:
        return best_cell(conditional.factor for conditional in self.network.ancestry([*self.axes, *axes]))

    @cached_property
    def most_likely(self) -> dict[Axis, int]:
        """The peak of the likelihood alone, on the axes along which it varies."""
        factors = self._relative()
        varied = {axis for axes, weights in factors for at, axis in enumerate(axes, 1) if _varies(weights, at)}
        peak = best_cell([*factors, *self.unknowns.allowed])
        return {axis: at for axis, at in peak.items() if axis in varied or axis.size == 1}


def _varies(weights: Weights, along: int) -> bool:
    data = np.moveaxis(weights.data, along, 0)
    return bool((data[0] != data[-1]).any() or (data != data[:1]).any())
