"""What a distribution family must provide. `families.py` has them all, and is loaded only when one is used."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.formula import Formula
from bayescli.model.weights import Weights

# positive: exactly 0 makes every value impossible. count: a whole number; below 0, every value is impossible.
Kind = Literal["real", "positive", "rate", "chance", "count", "whole"]


def varies(array: Any, counts: Array) -> bool:
    return np.ndim(array) == counts.ndim and len(array) > 1


def total(array: Any, counts: Array) -> Array:
    if not varies(array, counts):
        return np.asarray(counts.sum() * array)
    return np.asarray(counts.ravel() @ array.reshape(len(array), -1)).reshape(1, *array.shape[1:])


class Term:
    """A factor of a density. `terms.py` has the kinds."""

    def log(self) -> Array:
        raise NotImplementedError

    def summed(self, counts: Array) -> Array:
        return total(self.log(), counts)

    def exact(self) -> Array:
        """Floats, unless the term is rational."""
        return np.asarray(np.exp(self.log())).astype(object)


class Chance(NamedTuple):
    """A probability and its complement, each to full precision: 1 - logistic(40) is not 0."""

    yes: Weights
    no: Weights


class Separated(NamedTuple):
    """The sum of each array of data times its array of unknowns."""

    data: list[Array]
    unknowns: list[Array]


class Family(NamedTuple):
    name: str
    parameters: dict[str, Kind]
    terms: Callable[..., Sequence[Term]]  # (x, *arguments)
    tail: Callable[..., Weights] | None  # (upper, x, *arguments): P(X > x) or P(X <= x); None to add up the terms
    moments: Callable[..., tuple[Any, Any]]  # mean and variance
    bounds: Callable[..., tuple[Any, Any]]
    draw: Callable[..., Array]  # (generator, *arguments)
    is_discrete: bool = False
    is_rational: bool = False
    is_possible: Callable[..., Any] | None = None
    excludes_zero: bool = False
    has_statistics: bool = True  # or else each row must be gone through again for each value of its arguments
    meets_x: str = ""  # an argument that `terms` combines with x, into an array as large as both
    # Arguments that may vary by row and still leave the others out of the sum: the first freely, the rest if known.
    sums_apart: tuple[str, ...] = ()
    separable: str = ""  # an argument that `terms` also takes as Separated: a location, or a rate of one product
    collapse: Callable[..., tuple[Any, Any]] | None = None  # its scale, and where it all lies when that is 0
    bulk: Callable[..., tuple[Any, Any]] | None = None  # a centre and a width, where the moments are no guide
    powers: Callable[..., tuple[Any, Any]] | None = None  # a lower and an upper tail that fall only as 1 / |x|^power
    # A location, a scale, and its arguments where those are 0 and 1.
    standard: Callable[..., tuple[Any, Any, tuple[Any, ...]]] | None = None
    landmarks: Callable[[], Array] | None = None  # points that lead to each of its peaks, if it may have many
    digest: str = ""  # of the sample that it was made from
    is_listed: bool = False


class Extremum(NamedTuple):
    """Max or Min, in the place of a family. The node's arguments are the law of one draw, and n."""

    name: str
    is_discrete: bool
    is_listed: bool  # it is drawn from a row
    parameters: Mapping[str, str] = MappingProxyType({"distribution": "law", "n": "count"})
    has_statistics: bool = False
    separable: str = ""
    tail: None = None
    bulk: None = None
    digest: str = ""


def drawn_from(law: Formula) -> Formula:
    """The law within any Max and Min, which has the same support."""
    while isinstance(law.value, Extremum):
        law = law.args[0]
    return law
