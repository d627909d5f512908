"""Normal observations and priors whose means are linear in some weights, as sets of rows for least squares."""

import math
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from bayescli.data.statistics import triangle
from bayescli.engines.continuous.coordinates import Spots, cells_at, count_of
from bayescli.engines.continuous.forms import NormalForm
from bayescli.engines.continuous.linear import factored, linear, power_of
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.squares import Fit, Squares, squares_of, undetermined
from bayescli.engines.continuous.terms import Seen
from bayescli.engines.faults import invalid_at
from bayescli.model.axes import Axes, Axis
from bayescli.model.cells import Cells
from bayescli.model.errors import ImproperError, UntrustedError, listed
from bayescli.model.formula import ONE, ZERO, Formula, value_of
from bayescli.model.special import LOG_ROOT_TAU
from bayescli.model.weights import Floats, Mask

_LARGEST = 1e150


def _constant(formula: Formula) -> float:
    return float(Cells({}).value(formula)[0])


class NormalRows:
    """Rows whose sds are the same formula, but for a known factor, make one set."""

    def __init__(self, weights: Axes, priors: Sequence[Prior], seen: Sequence[Seen]) -> None:
        self._weights = weights
        self._columns: dict[Axis | Formula | None, int] = {axis: at for at, axis in enumerate(weights)}
        self._log_constant = 0.0
        self.scales: dict[Hashable, tuple[Formula, Formula]] = {}  # each with a law that has it, to name in an error
        self._counts: dict[Hashable, float] = {None: 0.0}
        self._pieces: dict[Hashable, list[tuple[list[int], Floats]]] = {None: []}
        for one in seen:
            form, statistics = one.form, one.statistics
            assert isinstance(form, NormalForm)
            assert statistics is not None
            assert statistics.triangle is not None
            self._add([*form.axes, None], statistics.triangle, form.scale, one.formula, *statistics.sums)
        for prior in (prior for prior in priors if prior.formula):
            assert prior.formula is not None
            mean, sd = linear(prior.formula.args[0], frozenset(weights)) or {}, factored(prior.formula.args[1])
            assert sd is not None
            rest, known = mean.pop(None, ZERO), _constant(sd[0])
            row = [1.0, *(-_constant(one) for one in mean.values()), -1.0 if rest.axes else _constant(rest)]
            columns = [prior.axis, *mean, rest if rest.axes else None]
            self._add(columns, np.array([row]) / known, sd[1], prior.formula, -math.log(known) - LOG_ROOT_TAU, 1)

    @property
    def count(self) -> float:
        return sum(self._counts.values())

    @property
    def is_all_scaled(self) -> bool:
        """Whether one unknown scale multiplies every row, and nothing else is unknown."""
        return len(self.scales) == 1 and not self._counts[None] and len(self._columns) <= len(self._weights) + 1

    @cached_property
    def undetermined(self) -> list[Axis]:
        return [self._weights[at] for at in undetermined(self._sets, len(self._weights))]

    @cached_property
    def squares(self) -> Squares:
        if loose := self.undetermined:
            names = listed([axis.name for axis in loose])
            raise ImproperError(f"the observations do not fix {'some combination of ' * (len(loose) > 1)}{names}")
        return squares_of(self._sets, len(self._weights))

    def fit(self, spots: Spots) -> tuple[Fit, Floats]:
        """And the log of the density at the best weights."""
        cells, count = cells_at(spots), count_of(spots)

        def values(formula: Formula) -> Floats:
            return np.broadcast_to(cells.value(formula), (1, count)).ravel()

        scales = [values(scale) for scale, _ in self.scales.values()]
        is_usable = np.logical_and.reduce([np.ones(count, bool), *((one > 1e-140) & (one < 1e140) for one in scales)])
        scales = [np.where(is_usable, scale, 1.0) for scale in scales]
        sides = [
            np.ones(count) if key is None else -values(value_of(key) if isinstance(key, Axis) else key)
            for key in list(self._columns)[len(self._weights) :]
        ]
        fit = self.squares.fit(scales, np.column_stack(sides) if sides else np.zeros((count, 0)))
        logs = self._log_constant - fit.squares / 2
        logs = logs - sum(self._counts[key] * np.log(scale) for key, scale in zip(self.scales, scales, strict=True))
        return fit, np.where(is_usable & (logs == logs), logs, -np.inf)

    def refuse_invalid(self, spots: Spots, is_allowed: Mask) -> None:
        cells = cells_at(spots)
        for scale, law in self.scales.values():
            if (is_invalid := ~(cells.value(scale) >= 0) & is_allowed).any():
                cell = Cells({axis: cells.positions[axis] for axis in scale.axes}).single(is_invalid)
                raise invalid_at(cell, "its sd is negative, or is not a number", law.place)

    def _add(
        self,
        columns: Sequence[Axis | Formula | None],
        rows: Floats,
        scale: Formula,
        law: Formula,
        constant: float,
        count: float,
    ) -> None:
        key = scale_key(scale)
        if key is not None:
            first = self.scales.setdefault(key, (scale, law))[0]
            one = Cells({axis: np.ones(1) for axis in scale.axes})
            factor = float((one.value(scale) / one.value(first))[0]) if key[0] == "power" else 1.0
            rows, constant = rows / factor, constant - count * math.log(factor)
        if not (np.abs(rows) <= _LARGEST).all():
            cause = "a number here is over 1e150 times the sd, and its square would be lost"
            raise UntrustedError(cause, law.place, "use units that bring the data and the priors nearer to 1")
        self._log_constant += constant
        self._counts[key] = self._counts.get(key, 0.0) + count
        self._pieces.setdefault(key, []).append(
            ([self._columns.setdefault(one, len(self._columns)) for one in columns], rows)
        )

    @cached_property
    def _sets(self) -> list[Floats]:
        sets = []
        for pieces in self._pieces.values():
            rows, start = np.zeros((sum(len(piece) for _, piece in pieces), len(self._columns))), 0
            for columns, piece in pieces:
                rows[start : (start := start + len(piece)), columns] = piece
            sets.append(triangle(rows) if len(rows) > len(self._columns) else rows)
        return sets


def scale_key(scale: Formula) -> tuple[object, ...] | None:
    """The same for two formulas that differ at most by a constant factor, as far as can easily be told."""
    if scale is ONE or not scale.axes:
        return None
    (axis, *others) = scale.axes
    if not others and axis.is_continuous and (power := power_of(scale, axis)):
        return "power", axis, power
    return "formula", *(
        (node.op, node.value if isinstance(node.value, Hashable) else node, len(node.args)) for node in scale.walk()
    )
