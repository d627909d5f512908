"""Belief about the hypotheses. Every array has a row for each of several beliefs: a run's steps, a tree's nodes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bayescli.engines.tables import Tables
from bayescli.model.weights import Counts, Weights


class Posterior:
    def __init__(
        self, tables: Tables, prior: Weights, product: Weights, correction: Weights, drawn: Mapping[int, Counts]
    ) -> None:
        self._tables = tables
        self.prior = prior  # [1, hypothesis]
        self.product = product  # [row, hypothesis]: the likelihood of all that was seen, as rounded
        self.correction = correction  # [row, hypothesis]: the factor that rounding took from it
        self.drawn = drawn  # for each urn, [row, outcome]

    def __len__(self) -> int:
        return len(self.product)

    def __getitem__(self, rows: Any) -> "Posterior":
        drawn = {variable: counts[rows] for variable, counts in self.drawn.items()}
        return self.moved_to(self.product[rows], self.correction[rows], drawn)

    def moved_to(self, product: Weights, correction: Weights, drawn: Mapping[int, Counts]) -> "Posterior":
        return Posterior(self._tables, self.prior, product, correction, drawn)

    @staticmethod
    def join(parts: Sequence["Posterior"]) -> "Posterior":
        first = parts[0]
        return first.moved_to(
            first.product.join([part.product for part in parts]),
            first.product.join([part.correction for part in parts]),
            {variable: np.concatenate([part.drawn[variable] for part in parts]) for variable in first.drawn},
        )

    @cached_property
    def _scaled(self) -> tuple[Weights, Weights]:
        """The likelihood as a peak and a remainder. The correction would be lost if it met the product first."""
        peak = self.product.only(self.prior.is_positive()).peak()
        return peak, self.product / peak * self.correction

    @property
    def likelihood(self) -> Weights:
        return self.product * self.correction

    @cached_property
    def weights(self) -> Weights:
        """[row, hypothesis]: the posterior probabilities."""
        return (self.prior * self._scaled[1]).normalised()

    @cached_property
    def evidence(self) -> Weights:
        """[row, 1]"""
        peak, remainder = self._scaled
        return peak * self.prior.average(remainder)

    def chance_of(self, variable: int, outcomes: frozenset[int], inverted: bool = False) -> Weights:
        """[row, hypothesis]: that the variable's next value is one of these outcomes or, inverted, is not."""
        if variable in self.drawn:
            return self._tables.urns[variable].chance_of(outcomes, inverted, self.drawn[variable])
        return self._tables.chance_of(variable, outcomes, inverted)[None]

    def after(self, variable: int, outcome: int) -> "Posterior":
        """Each row's belief once it has also seen this outcome."""
        drawn = dict(self.drawn)
        if variable in drawn:
            drawn[variable] = drawn[variable] + (np.arange(drawn[variable].shape[1]) == outcome)
        return self.moved_to(self.product, self.correction * self.chance_of(variable, frozenset([outcome])), drawn)
