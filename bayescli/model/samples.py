"""A named list of numbers, from which a density can be estimated."""

import hashlib
import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model.axes import Array

if TYPE_CHECKING:
    from bayescli.model.problem import Constants, DataFile

_BANDWIDTHS_APART = 6


class Sample:
    """Its distinct values in order, and how often each came. Two with the same numbers are equal."""

    def __init__(self, values: Array, counts: Array) -> None:
        self.values, which = np.unique(values + 0.0, return_inverse=True)  # -0.0 is 0.0
        self.counts = np.bincount(which, counts, len(self.values))
        self.size = int(self.counts.sum())
        content = np.concatenate([self.values, self.counts]).astype("<f8")
        self.digest = hashlib.sha256(content.data).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sample) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def mean(self) -> float:
        return float(self.values @ (self.counts / self.size))

    @cached_property
    def variance(self) -> float:
        return float(np.square(self.values - self.mean) @ (self.counts / self.size))

    @property
    def bandwidth(self) -> float:
        """By Scott's rule, for two different values or more."""
        return math.sqrt(self.variance * (self.size / (self.size - 1))) * math.pow(self.size, -1 / 5)

    def landmarks(self, bandwidth: float) -> Array:
        """Between two neighbours among these lie only a few bandwidths, or else no value."""
        values, step = self.values, _BANDWIDTHS_APART * bandwidth
        starts_a_step = np.diff(np.floor((values - values[0]) / step), prepend=-1) != 0
        return np.asarray(values[starts_a_step | (np.diff(values, append=np.inf) > step)])


# Takes a sample's name, its files, its column and the problem's constants. Gives the sample, and any warnings.
ColumnReader = Callable[[str, "list[DataFile]", str, "Constants"], tuple[Sample, list[str]]]
