"""How often each outcome was seen under each hypothesis, and the chances that follow once empty cells are filled."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.labels import Labels
from bayescli.model.weights import Counts, Floats

UNSEEN = -1  # in place of an outcome's position
_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
LONG_DIGITS = 16  # floats merge whole numbers of so many, which are nearly always identifiers
is_long_integer = re.compile(rf"\s*[-+]?0*[1-9][0-9]{{{LONG_DIGITS - 1},}}\s*").fullmatch


def label_number(label: str) -> float | None:
    """The number that it spells plainly, if a float can stand for it."""
    return float(label) if _PLAIN_NUMBER.fullmatch(label) and not is_long_integer(label) else None


def number_labels(numbers: Iterable[float]) -> list[str]:
    return [repr(number + 0.0).removesuffix(".0") for number in numbers]


def bin_labels(edges: Floats) -> Labels:
    names = number_labels(edges.tolist())
    return Labels([f"below {names[0]}", *(f"{low} to {high}" for low, high in pairwise(names)), f"{names[-1]} or more"])


class Frequencies:
    """With pooling, each outcome gets `extra` rows, shared among the hypotheses at their overall rates, and each
    hypothesis gets one, shared among the outcomes at theirs. With smoothing, every cell gets `extra`.

    With `edges`, the outcomes are the bins that they cut, each of which includes its lower edge.
    """

    def __init__(
        self, outcomes: Labels, counts: Counts, extra: Fraction, is_pooled: bool, edges: Floats | None = None
    ) -> None:
        self.outcomes = outcomes
        self.counts = counts  # [outcome, hypothesis]
        self.extra = extra
        self.is_pooled = is_pooled
        self.edges = edges

    def __len__(self) -> int:
        return len(self.counts)

    def filled(self, outcomes: Counts | slice, exact: bool = False) -> tuple[Array, Array]:
        """The counts of these outcomes with the extra rows, and each hypothesis's total with them."""
        kind, size = object if exact else float, len(self.counts)
        extra: Any = self.extra if exact else float(self.extra)
        counts, totals = self.counts[outcomes].astype(kind), self._totals.astype(kind)
        if not self.is_pooled:
            return counts + extra, totals + extra * size
        shares = extra * totals / totals.sum()
        rates = (counts.sum(1, keepdims=True) + extra) / (totals.sum() + extra * size)
        return counts + shares + rates, totals + shares * size + 1

    def logs(self) -> Floats:
        """[outcome, hypothesis]"""
        filled, totals = self.filled(slice(None))
        filled /= totals
        return np.log(filled, out=filled)

    @cached_property
    def is_numeric(self) -> bool:
        return self.edges is not None or all(map(_PLAIN_NUMBER.fullmatch, self.outcomes.names))

    @cached_property
    def is_found_by_number(self) -> bool:
        """Whether a cell's number tells its outcome, however it is spelt. Not so with both 250.1 and 250.10."""
        if self.edges is not None or not self.is_numeric:
            return self.is_numeric
        return len(set(map(label_number, self.outcomes.names)) - {None}) == len(self)

    def positions(self, numbers: Floats) -> Counts:
        """Of the outcomes that these finite numbers are, or fall in."""
        if self.edges is not None:
            return self.edges.searchsorted(numbers, "right")
        points, positions = self._points
        at = points.searchsorted(numbers)
        return np.where(points[at] == numbers, positions[at], UNSEEN)

    @cached_property
    def _totals(self) -> Counts:
        totals: Counts = self.counts.sum(0)
        return totals

    @cached_property
    def _points(self) -> tuple[Floats, Counts]:
        """The outcomes that are numbers, in order, and then infinity. A number that two of them spell is neither."""
        names: Sequence[str] = self.outcomes.names
        positions = [at for at, name in enumerate(names) if _PLAIN_NUMBER.fullmatch(name)]
        points = np.array([*(float(names[at]) for at in positions), np.inf])
        points, firsts, spellings = np.unique(points, return_index=True, return_counts=True)
        return points, np.where(spellings == 1, np.array([*positions, UNSEEN])[firsts], UNSEEN)
