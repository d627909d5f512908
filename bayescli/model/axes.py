"""The values that an unknown can take, and its axis in an array."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, listed
from bayescli.model.labels import Labels

Array = NDArray[Any]  # of floats or, under --exact, of fractions
Spacing = Literal["list", "range", "linspace", "geomspace", "continuous"]
SMALL = 1 << 17  # cells: up to here, care for the last digit costs nothing that anyone would notice


class Symbolic:
    """Stands for an array that depends on the unknowns, and records what numpy is asked to do to it. That is how the
    sampler gets gradients of the code that every other method runs on numbers."""

    @staticmethod
    def apply(name: str, *operands: Any) -> Any:
        raise NotImplementedError


def as_array(values: Any) -> Array:
    array: Array = values if isinstance(values, Symbolic) else np.asarray(values)  # type: ignore[assignment]
    return array


def number_text(value: float | Fraction) -> str:
    return f"{float(value):.15g}"


def to_decimals(values: Array, decimals: Array) -> Array:
    """Each to its own number of decimals, up to the 22 for which a power of ten is an exact float."""
    units = 10.0 ** np.clip(decimals, 0, 22)
    return np.asarray(np.rint(values * units) / units)


class Domain:
    """Values given one by one. They are numbers only if every one is."""

    spacing: Spacing = "list"

    def __init__(self, labels: Labels | None, values: Sequence[Fraction | float] | Array | None = None) -> None:
        self._labels = labels
        self._values = values
        self.size = len(labels if labels is not None else () if values is None else values)
        self.is_numeric = values is not None

    @property
    def is_continuous(self) -> bool:
        return self.spacing == "continuous"

    @property
    def ends(self) -> tuple[float, float]:
        return float(self.floats.min()), float(self.floats.max())

    @cached_property
    def labels(self) -> Labels:
        return self._labels or Labels(self.names(0, self.size))

    @cached_property
    def floats(self) -> Array:
        return np.array(self._values, dtype=float)

    @cached_property
    def fractions(self) -> Array:
        return np.array(self._values, dtype=object)

    def numbers(self, exact: bool) -> Array:
        return self.fractions if exact else self.floats

    def names(self, start: int, stop: int) -> Sequence[str]:
        if self._labels:
            return self._labels.names[start:stop]
        return [repr(value + 0.0).removesuffix(".0") for value in self.floats[start:stop].tolist()]

    def name(self, position: int) -> str:
        return self.names(position, position + 1)[0]


class Progression(Domain):
    """Evenly spaced values. Nothing is allocated until they are used."""

    def __init__(self, first: Fraction, step: Fraction, size: int, spacing: Spacing) -> None:
        super().__init__(None, ())
        self.first, self.step, self.size, self.spacing = first, step, size, spacing

    @cached_property
    def floats(self) -> Array:
        # One division of whole numbers gives the nearest float: the fourth of linspace(0, 1, 11) is the literal 0.3.
        denominator = math.lcm(self.first.denominator, self.step.denominator)
        first, step = int(self.first * denominator), int(self.step * denominator)
        if max(denominator, abs(first) + abs(step) * self.size) < 2**53:
            return np.asarray((first + step * np.arange(self.size, dtype=float)) / denominator)
        return np.linspace(float(self.first), float(self.first + self.step * (self.size - 1)), self.size)

    @cached_property
    def fractions(self) -> Array:
        return np.array([self.first + self.step * at for at in range(self.size)], dtype=object)


class Geometric(Domain):
    spacing = "geomspace"

    def __init__(self, first: Fraction, last: Fraction, size: int) -> None:
        super().__init__(None, ())
        self._first, self._last, self.size = first, last, size

    @cached_property
    def floats(self) -> Array:
        points = np.geomspace(float(self._first), float(self._last), self.size)
        short = to_decimals(points, 3 - np.floor(np.log10(np.abs(points))))  # 10, and not 9.999999999999998
        return np.where(np.abs(short - points) < 1e-14 * np.abs(points), short, points)

    @cached_property
    def fractions(self) -> Array:
        """Floats, which --exact refuses, unless the ratio of neighbours is a fraction."""
        ratio = Fraction(self.floats[1] / self.floats[0]).limit_denominator(1000)
        if self.size < 1000 and self._first * ratio ** (self.size - 1) == self._last:
            return np.array([self._first * ratio**at for at in range(self.size)], dtype=object)
        return self.floats.astype(object)


class Interval(Domain):
    """All values between two ends. It counts as one cell, and a point's position on it is the value itself."""

    spacing = "continuous"

    def __init__(self, low: float, high: float, is_cut: bool = False) -> None:
        super().__init__(None, [math.nan])
        self.low, self.high = low, high
        self.is_cut = is_cut  # it is narrower than its prior's family

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high


class Axis:
    """One unknown. `rank` fixes the order of axes in every array."""

    __slots__ = ("domain", "is_continuous", "name", "rank", "size")

    def __init__(self, name: str, domain: Domain, rank: tuple[int, str]) -> None:
        self.name = name
        self.domain = domain
        self.rank = rank
        self.size = domain.size
        self.is_continuous = domain.is_continuous


_helpers = itertools.count(1)


def helper_axis(name: str, size: int) -> Axis:
    """One that a query adds for its own use. It comes before all that there are so far."""
    return Axis(name, Progression(Fraction(0), Fraction(1), size, "range"), (-next(_helpers), ""))


def continuous_axis(name: str, domain: Interval) -> Axis:
    """A quantity that stands in for some unknowns."""
    return Axis(name, domain, (-next(_helpers), ""))


Axes = tuple[Axis, ...]
Slab = dict[Axis, slice]


def in_order(axes: Iterable[Axis]) -> Axes:
    return tuple(sorted(axes, key=lambda axis: axis.rank))


def cell_count(axes: Iterable[Axis]) -> int:
    return math.prod([axis.size for axis in axes])


class TooLargeError(InputError):
    """More cells than the limit."""


def refuse_large(axes: Axes, exact: bool, place: Place | None = None) -> None:
    count, limit = cell_count(axes), limits.EXACT_CELLS if exact else limits.GRID_CELLS
    if count > limit:
        size = f"{count:,}" if count < 10**30 else f"about 1e{math.log10(count):.0f}"
        names = listed(list(dict.fromkeys(axis.name for axis in axes)))
        cause = f"the grid of {names} has {size} cells, past the limit of {limit:,}{' for --exact' * exact}"
        raise TooLargeError(cause, place, "give these fewer values" + ", or leave out --exact" * exact)
    if len(axes) > limits.GRID_AXES:
        cause = f"one grid joins {listed([axis.name for axis in axes])}, past the limit of {limits.GRID_AXES} unknowns"
        raise TooLargeError(cause, place, "make those with a single value constants")


def slabs(axes: Axes, most_cells: int, box: Slab | None = None) -> Iterator[Slab]:
    """Cuts a grid, or a box within it, into boxes of at most so many cells, keeping the later axes whole."""
    box = box or {}
    spans = [range(axis.size)[box.get(axis, slice(None))] for axis in axes]
    if math.prod(map(len, spans)) <= max(1, most_cells):
        yield box
        return
    step = max(1, most_cells // math.prod(map(len, spans[1:])))
    for start in spans[0][::step]:
        yield from slabs(axes[1:], most_cells, {**box, axes[0]: slice(start, min(start + step, spans[0].stop))})


def slab_index(axes: Axes, slab: Slab) -> tuple[slice, ...]:
    """For an array [row, *axes]."""
    return (slice(None), *(slab.get(axis, slice(None)) for axis in axes))
