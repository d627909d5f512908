"""An integral over a few unknowns, as one adaptive integral inside another.

Each inner line is centred and refined for itself, so a curved or a very thin ridge costs no more than a round peak.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayescli.engines.continuous.coordinates import Coordinate, Spots, cells_at, count_of, taken
from bayescli.engines.continuous.lines import WEIGHTS, WIDTH_IN_SDS, Guide, Lines, Panels, Values, integrate
from bayescli.model import limits
from bayescli.model.axes import Array, Axis
from bayescli.model.errors import UntrustedError
from bayescli.model.formula import Field, Formula
from bayescli.model.weights import Counts, Floats

TOLERANCES = (0.0, 1e-10, 1e-8, 2e-6)  # for each panel, by the number of unknowns
# How many powers of ten each level reaches. An inner line must hold the mass that a far point of an outer one implies.
FEWEST_DECADES = 25
_DECADES = ((), (60,), (35, 100), (FEWEST_DECADES, 55, 120))
_NUMBERS_AT_ONCE = 1 << 13
_LIGHTEST_NODE = -45.0


class Cut(NamedTuple):
    """A value of an unknown at which something jumps or bends: one for each row of the fields."""

    formula: Formula
    fields: Mapping[Field, Array] = {}


class Dimension(NamedTuple):
    axis: Axis
    # Given the outer unknowns, in positions: the centre, the sd, and the places of any other peaks [line, break].
    aim: Callable[[Spots], tuple[Floats, Floats, Floats]]
    cuts: Sequence[Cut] = ()
    looks_far: bool = False
    extra_decades: float = 0.0


class Nodes(NamedTuple):
    spots: Spots
    owners: Counts  # which of the starting points each belongs to, in order
    log_weights: Floats  # they add up to 1 for each of those


class Nest:
    """`leaf` takes values of all the dimensions, beside those of the starting points, and gives densities of values."""

    def __init__(self, dimensions: Sequence[Dimension], leaf: Callable[[Spots], Values], keeps: bool = False) -> None:
        self._dimensions = dimensions
        self._leaf = leaf
        self._keeps = keeps
        self._kept: list[list[Lines]] = [[] for _ in dimensions]
        self._tickets = [0] * len(dimensions)
        self._points = 0
        self._start: Spots = {}

    def totals(self, start: Spots, hints: Floats, floors: Floats | None = None) -> Values:
        """[starting point, part]"""
        self._start = start
        return self._level(0, start, np.full(hints.shape, -np.inf) if floors is None else floors, hints)[0]

    def outermost(self) -> Lines:
        return self._lines(0)

    def nodes(self) -> Nodes:
        spots, tickets = self._start, np.arange(count_of(self._start))
        owners, logs = tickets, np.zeros(len(tickets))
        for depth, dimension in enumerate(self._dimensions):
            lines, parent = self._lines(depth), np.full(self._tickets[depth], -1)
            parent[tickets] = np.arange(len(tickets))
            shares = node_shares(lines)
            is_alive = parent[lines.panels.line] >= 0
            panels, shares = (
                lines.panels.rows(is_alive),
                shares[is_alive] + logs[parent[lines.panels.line[is_alive]], None],
            )
            at, node = (shares > _LIGHTEST_NODE).nonzero()
            order = np.argsort(owners[parent[panels.line[at]]], kind="stable")
            at, node = at[order], node[order]
            above = parent[panels.line[at]]
            values = Coordinate.of(dimension.axis).value(
                lines.guide.position(panels.line[at], panels.nodes()[at, node])
            )
            spots, owners = taken(spots, above) | {dimension.axis: values}, owners[above]
            logs, tickets = shares[at, node], panels.tickets[at, node]
        return Nodes(spots, owners, logs)

    def _lines(self, depth: int) -> Lines:
        """All that were kept of one level, numbered by their tickets."""
        parts = self._kept[depth]
        if len(parts) > 1:
            firsts = np.cumsum([0, *(len(part.beyond) for part in parts)])
            panels = [
                part.panels._replace(line=part.panels.line + first) for part, first in zip(parts, firsts, strict=False)
            ]
            centre, width = (np.concatenate([part.guide[at] for part in parts]) for at in (0, 1))
            parts[:] = [
                Lines(
                    Values(*map(np.concatenate, zip(*(part.totals for part in parts), strict=True))),
                    Panels(*map(np.concatenate, zip(*panels, strict=True))),
                    np.concatenate([part.beyond for part in parts]),
                    parts[0].guide._replace(centre=centre, width=width),
                )
            ]
        return parts[0]

    def _level(self, depth: int, spots: Spots, floors: Floats, hints: Floats) -> tuple[Values, Counts]:
        count = len(floors)
        if depth == len(self._dimensions):
            self._points += count
            if self._points > limits.QUADRATURE_POINTS:
                cause = f"the integral has not settled within the limit of {limits.QUADRATURE_POINTS:,} points"
                raise UntrustedError(cause, None, "the posterior may be improper, or have very many peaks or jumps")
            return self._leaf(spots), np.zeros(count, np.int64)
        step = max(16, _NUMBERS_AT_ONCE // floors.shape[1])
        pieces = [slice(start, start + step) for start in range(0, count, step)]
        parts = [self._some_lines(depth, taken(spots, piece), floors[piece], hints[piece]) for piece in pieces]
        values = Values(*map(np.concatenate, zip(*(values for values, _ in parts), strict=True)))
        return values, np.concatenate([tickets for _, tickets in parts])

    def _some_lines(self, depth: int, spots: Spots, floors: Floats, hints: Floats) -> tuple[Values, Counts]:
        axis, aim, cuts, looks_far, extra_decades = self._dimensions[depth]
        coordinate, count = Coordinate.of(axis), len(floors)
        reach = coordinate.limits(_DECADES[len(self._dimensions)][depth] + extra_decades)
        centre, scale, peaks = aim(spots)
        breaks = [np.broadcast_to(peaks, (count, peaks.shape[1]))]
        for formula, fields in cuts:
            if formula.axes <= spots.keys():
                values = np.atleast_2d(cells_at(spots).with_fields(fields).value(formula)).T
                breaks.append(coordinate.position(np.broadcast_to(values, (count, values.shape[1]))))
        centre = np.broadcast_to(np.nan_to_num(centre).clip(*reach), count)
        width = np.maximum(WIDTH_IN_SDS * np.nan_to_num(scale, nan=1.0), 1e-13 * np.abs(centre) + 1e-150)
        guide = Guide(
            centre,
            np.minimum(width, 1e100 if coordinate.is_free else 9.0),
            np.hstack(breaks),
            reach,
            coordinate.is_free,
            looks_far,
        )

        def integrand(lines: Counts, positions: Floats, floors: Floats) -> tuple[Values, Counts]:
            x = coordinate.value(positions)
            slopes = coordinate.log_slope(x)[:, None]
            values, tickets = self._level(depth + 1, taken(spots, lines) | {axis: x}, floors - slopes, floors - slopes)
            return values._replace(logs=values.logs + slopes), tickets

        lines = integrate(integrand, guide, floors, hints, TOLERANCES[len(self._dimensions)])
        if self._keeps or not depth:
            self._kept[depth].append(lines)
        self._tickets[depth] += count
        return lines.totals, np.arange(self._tickets[depth] - count, self._tickets[depth])


def node_shares(lines: Lines) -> Floats:
    """[panel, node]: the log of each one's share of its line. What lies past the limits goes to the outermost."""
    panels = lines.panels
    shares = panels.density + np.log(WEIGHTS * (panels.end - panels.start)[:, None] / 2)
    is_first = np.diff(panels.line, prepend=-1) != 0
    for side, is_outermost in ((0, is_first), (-1, np.roll(is_first, -1))):
        shares[is_outermost, side] = np.logaddexp(shares[is_outermost, side], lines.beyond[:, side])
    return np.where(shares > -np.inf, shares - lines.totals.logs[panels.line, :1], -np.inf)
