"""Adaptive integrals along many lines at once.

A line's position t is centre + width * sinh(u), which makes a heavy tail short. Panels in u are halved until their
Legendre series have died away, and added at the ends until nothing is left beyond them. The rule is Gauss-Lobatto:
as it looks at both ends of a panel, no jump and no flank of a peak can hide between two panels.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from bayescli.model.errors import UntrustedError
from bayescli.model.weights import Counts, Floats, Mask

_COUNT = 15
NODES = np.concatenate([[-1.0], np.sort(legendre.Legendre.basis(_COUNT - 1).deriv().roots().real), [1.0]])
WEIGHTS = 2 / (_COUNT * (_COUNT - 1) * legendre.Legendre.basis(_COUNT - 1)(NODES) ** 2)
TO_SERIES = np.linalg.inv(legendre.legvander(NODES, _COUNT - 1))
_JUST_INSIDE = NODES * np.where(np.abs(NODES) == 1, 1 - 1e-11, 1.0)  # so each panel sees its own side of a jump
_GAPS = np.diff(NODES)
WIDTH_IN_SDS = 3.0
_FIRST_EDGES = np.arcsinh(np.array([-7.0, -1.9, 1.9, 7.0]) / WIDTH_IN_SDS)
_FAR_EDGES = np.sort([*_FIRST_EDGES, *np.arcsinh(np.array([-1000, -60, 60, 1000]) / WIDTH_IN_SDS)])
_MOST_PANELS = 4000
_MOST_ROUNDS = 80
_LEAST_DECAY = 1e-3
_FAR_BELOW = 12.0


class Values(NamedTuple):
    """Each is [point, part]. The first part is a density; the others may have either sign."""

    logs: Floats  # of the size: infinite for an integral that diverges
    ratios: Floats  # the value over its size
    errors: Floats  # relative to the size

    @classmethod
    def of(cls, log_density: Floats, *factors: Floats) -> "Values":
        """The density, and the density times each factor, or times each of its columns."""
        columns = np.column_stack([np.ones(len(log_density)), *factors])
        logs = np.where(log_density[:, None] > -np.inf, log_density[:, None] + np.log(np.abs(columns)), -np.inf)
        return cls(logs, np.sign(columns), np.zeros(columns.shape))

    def means(self) -> Floats:
        """[point, part]: of each factor."""
        return np.asarray(np.where(self.logs > -np.inf, np.exp(self.logs - self.logs[:, :1]) * self.ratios, 0.0))[:, 1:]


class Guide(NamedTuple):
    """Where to look first along each line."""

    centre: Floats
    width: Floats
    breaks: Floats  # [line, break]: where something may jump or peak; NaN for none
    limits: tuple[float, float]
    is_free: bool  # the position is the value itself, and not its log or the like
    looks_far: bool  # for another branch of a curved ridge

    def stretched(self, lines: Counts, t: Floats) -> Floats:
        return np.arcsinh((t - self.centre[lines]) / self.width[lines])

    def position(self, lines: Counts, u: Floats) -> Floats:
        return self.centre[lines] + self.width[lines] * np.sinh(u)

    def log_slope(self, lines: Counts, u: Floats) -> Floats:
        return np.asarray(np.log(self.width[lines] * np.cosh(u)))


class Panels(NamedTuple):
    line: Counts
    start: Floats
    end: Floats
    density: Floats  # [panel, node]: the log of the first part, for a unit of u
    tickets: Counts  # [panel, node]: what the integrand called each point
    size: Floats  # [panel, part], in logs
    ratio: Floats
    error: Floats  # its own, relative to its size
    inherited: Floats
    hidden: Floats  # the log of what a peak between its nodes might hold
    edges: Floats  # [panel, side, outermost or next, part], like `density`

    def rows(self, which: Counts | Mask) -> "Panels":
        return Panels(*(column[which] for column in self))  # type: ignore[arg-type]

    @classmethod
    def joined(cls, parts: Sequence["Panels"]) -> "Panels":
        """In order along each line."""
        whole = parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))
        return whole.rows(np.lexsort([whole.start, whole.line]))

    def nodes(self) -> Floats:
        return np.asarray(((self.start + self.end)[:, None] + (self.end - self.start)[:, None] * _JUST_INSIDE) / 2)


class Lines(NamedTuple):
    totals: Values  # [line, part]
    panels: Panels
    beyond: Floats  # [line, side]: the log of the first part's mass past the limits
    guide: Guide


# Takes each point's line, its position, and for each part the size below which only absolute accuracy matters.
Integrand = Callable[[Counts, Floats, Floats], tuple[Values, Counts]]


def integrate(integrand: Integrand, guide: Guide, floors: Floats, hints: Floats, tolerance: float) -> Lines:
    """A part needs the tolerance relative to its total or, if that is larger, its floor. `hints` guess the totals."""
    count = len(guide.centre)
    bounds = guide.stretched(np.arange(count)[:, None], np.array(guide.limits))
    lines, starts, ends = _first_panels(guide, bounds)
    if not len(lines):
        cause = "an unknown's range is too narrow, beside its size, for a float to tell its values apart"
        raise UntrustedError(cause, None, "use other units, or measure it from a nearer origin")
    # Rounding in the position, and in the terms of a density that is this narrow, bounds what can be had.
    noise = 3e-15 * (np.abs(guide.centre) / guide.width + (0 if guide.is_free else np.minimum(guide.width**-2, 1e11)))
    scales, open_panels, done = np.maximum(floors, hints), list[Panels](), list[Panels]()
    bars = np.empty(scales.shape)
    for turn in range(_MOST_ROUNDS):
        panels = Panels.joined([*open_panels, _evaluated(integrand, guide, lines, starts, ends, scales)])
        firsts, lasts, which = _runs(panels.line)
        own = panels.line[firsts]
        totals = _summed(panels.size, firsts, which)
        scales[own] = scale = np.maximum(totals, floors[own])
        least = np.log(
            np.maximum(np.maximum(tolerance, noise[own]), 4e-15 * np.nan_to_num(np.abs(totals[:, 0]), posinf=0))
        )
        bars[own] = bar = scale + least[:, None]
        is_rough = (panels.size + np.log(panels.error) > bar[which]).any(1) | (panels.hidden > bar[which, 0])
        is_rough &= panels.end - panels.start > 1e-13 * np.maximum(np.abs(panels.start), 0.01)
        may_go_on = (lasts - firsts < _MOST_PANELS) & (totals[:, 0] < np.inf) & (turn + 1 < _MOST_ROUNDS)
        is_rough &= may_go_on[which]
        middles = (panels.start + panels.end)[is_rough] / 2
        new = [
            (panels.line[is_rough], *pair)
            for pair in ((panels.start[is_rough], middles), (middles, panels.end[is_rough]))
        ]
        for side, (last, edge) in enumerate([(firsts, panels.start[firsts]), (lasts, panels.end[lasts])]):
            at, before = panels.edges[last, side, 0], panels.edges[last, side, 1]
            is_rising = (at[:, 0] > before[:, 0]) & (at[:, 0] >= totals[:, 0] - 3)
            goes_on = ((at > bar - math.log(100)).any(1) | is_rising) & (edge != bounds[own, side]) & may_go_on
            further = (edge + (2 * side - 1) * np.maximum(0.7, 0.6 * np.abs(edge))).clip(*bounds[own].T)[goes_on]
            new.append((own[goes_on], np.minimum(edge[goes_on], further), np.maximum(edge[goes_on], further)))
        lines, starts, ends = map(np.concatenate, zip(*new, strict=True))
        is_open = np.zeros(count, bool)
        is_open[lines] = True
        done.append(panels.rows(~is_open[panels.line]) if len(lines) else panels)
        if not len(lines):
            break
        open_panels = [panels.rows(is_open[panels.line] & ~is_rough)]
    return _totalled(done[0] if len(done) == 1 else Panels.joined(done), integrand, guide, bounds, bars)


def _first_panels(guide: Guide, bounds: Floats) -> tuple[Counts, Floats, Floats]:
    count = len(bounds)
    edges = np.tile(_FAR_EDGES if guide.looks_far else _FIRST_EDGES, (count, 1))
    if guide.breaks.size:
        breaks = guide.stretched(np.arange(count)[:, None], guide.breaks)
        breaks = np.where((breaks > bounds[:, :1]) & (breaks < bounds[:, 1:]), breaks, _FIRST_EDGES[1])
        past = [np.minimum(breaks.min(1) - 0.1, edges[:, 0]), np.maximum(breaks.max(1) + 0.1, edges[:, -1])]
        edges = np.sort(np.column_stack([edges, breaks, *past]))
    edges = edges.clip(bounds[:, :1], bounds[:, 1:])
    lines, at = (edges[:, 1:] > edges[:, :-1]).nonzero()
    return lines, edges[lines, at], edges[lines, at + 1]


def _evaluated(
    integrand: Integrand, guide: Guide, lines: Counts, starts: Floats, ends: Floats, scales: Floats
) -> Panels:
    halves = (ends - starts) / 2
    u = (starts + halves)[:, None] + halves[:, None] * _JUST_INSIDE
    slopes = guide.log_slope(lines[:, None], u)
    floors = (scales[lines, None] - slopes[..., None] - math.log(4)).reshape(u.size, -1)
    values, tickets = integrand(np.repeat(lines, _COUNT), guide.position(lines[:, None], u).ravel(), floors)
    # [panel, part, node]
    logs, ratios, errors = (column.reshape(len(u), _COUNT, -1).transpose(0, 2, 1) for column in values)
    logs = np.add(logs, slopes[:, None], order="C")
    top = logs.max(2)
    sizes = np.exp(logs - np.where(top > -np.inf, top, 0.0)[..., None])
    if (top == np.inf).any():
        sizes = np.where((top == np.inf)[..., None], logs == np.inf, sizes)
    signed = np.where(sizes > 0, sizes * ratios, 0.0).reshape(-1, _COUNT)
    total = np.maximum(sizes.reshape(-1, _COUNT) @ WEIGHTS, 1e-300).reshape(top.shape)
    return Panels(
        lines,
        starts,
        ends,
        logs[:, 0],
        tickets.reshape(u.shape),
        top + np.log(total * halves[:, None]),
        (signed @ WEIGHTS).reshape(top.shape) / total,
        np.abs(signed @ TO_SERIES[-2:].T).sum(1).reshape(top.shape) / total,
        ((sizes * errors).reshape(-1, _COUNT) @ WEIGHTS).reshape(top.shape) / total,
        _hidden_peak(logs[:, 0]) + np.log(halves),
        logs[:, :, [[0, 1], [-1, -2]]].transpose(0, 2, 3, 1),
    )


def _hidden_peak(logs: Floats) -> Floats:
    """How high the density might go between two nodes, if that is well above both.

    However narrow a peak is, the log of the density is smooth, and shows slopes that lead up to it.
    """
    hidden, rises = np.full(len(logs), -np.inf), np.diff(logs)
    steep = np.flatnonzero((np.abs(rises) > 5).any(1))
    slopes = np.pad(rises[steep] / _GAPS, ((0, 0), (1, 1)), constant_values=np.nan)
    slopes[np.isinf(slopes)] = np.nan  # beside a zero, as at the panel's end, only the other side tells anything
    up, own, down, left, right = slopes[:, :-2], slopes[:, 1:-1], slopes[:, 2:], logs[steep, :-1], logs[steep, 1:]
    heights = np.fmin(left + up * _GAPS, right - down * _GAPS)
    heights = np.fmin(heights, left + up * _GAPS * (own - down) / (up - down))
    heights += np.fmax(up, -down) * _GAPS / 2  # a flank may also grow steeper towards the top
    is_peak = ~(up <= 0) & ~(down >= 0) & (heights > np.maximum(left, right) + 3)
    hidden[steep] = np.where(is_peak, heights, -np.inf).max(1, initial=-np.inf)
    return hidden


def _runs(lines: Counts) -> tuple[Counts, Counts, Counts]:
    """Each line's first and last panel, and each panel's line among those that are here."""
    is_first = np.concatenate([[True], lines[1:] != lines[:-1]])
    firsts = is_first.nonzero()[0]
    return firsts, np.append(firsts[1:], len(lines)) - 1, is_first.cumsum() - 1


def _summed(logs: Floats, firsts: Counts, which: Counts) -> Floats:
    top = np.maximum.reduceat(logs, firsts)
    top = np.where(np.isfinite(top), top, 0.0)
    return np.asarray(top + np.log(np.add.reduceat(np.exp(logs - top[which]), firsts)))


def _totalled(panels: Panels, integrand: Integrand, guide: Guide, bounds: Floats, bars: Floats) -> Lines:
    """`bars` are the errors that each line's parts were allowed."""
    firsts, lasts, which = _runs(panels.line)
    totals = added(Values(panels.size, panels.ratio, panels.error + panels.inherited), firsts, which)
    beyond = np.full((len(firsts), 2), -np.inf)
    for side, (last, edge) in enumerate([(firsts, panels.start[firsts]), (lasts, panels.end[lasts])]):
        matters = panels.edges[last, side, 0] > bars - _FAR_BELOW
        if len(cut := np.flatnonzero((edge == bounds[:, side]) & matters.any(1))):
            more = _past_the_limit(integrand, guide, cut, side, bars[cut])
            more = more._replace(logs=np.where(matters[cut], more.logs, -np.inf))
            pairs = (
                np.stack([old[cut], new], 1).reshape(2 * len(cut), -1) for old, new in zip(totals, more, strict=True)
            )
            both = added(Values(*pairs), np.arange(0, 2 * len(cut), 2), np.arange(2 * len(cut)) // 2)
            for column, values in zip(totals, both, strict=True):
                column[cut] = values
            beyond[cut, side] = more.logs[:, 0]
    return Lines(totals, panels, beyond, guide)


def added(values: Values, firsts: Counts, which: Counts) -> Values:
    """The sums of runs of points: `firsts` start them, and `which` is each point's."""
    logs = _summed(values.logs, firsts, which)
    shares = np.where(logs[which] == np.inf, values.logs == np.inf, np.nan_to_num(np.exp(values.logs - logs[which])))
    ratios = np.add.reduceat(np.where(shares > 0, shares * values.ratios, 0.0), firsts)
    errors = np.add.reduceat(shares * np.nan_to_num(values.errors), firsts)
    if (is_endless := logs == np.inf).any():  # only an integral that diverges one way has a sign
        is_one_way = np.abs(ratios) > 0.999 * np.add.reduceat(shares, firsts)
        ratios = np.where(is_endless, np.where(is_one_way, np.sign(ratios), np.nan), ratios)
    return Values(logs, ratios, errors)


def _past_the_limit(integrand: Integrand, guide: Guide, lines: Counts, side: int, bars: Floats) -> Values:
    """[line, part]: so far out, a tail is a power of the value, which either has a sum or diverges."""
    limit = guide.limits[side]
    t = np.array([limit, limit / math.e if guide.is_free else limit - math.copysign(1, limit)])
    floors = np.full((2 * len(lines), bars.shape[1]), -np.inf)
    values = integrand(np.repeat(lines, 2), np.tile(t, len(lines)), floors)[0]
    at, before = (values.logs[step::2] + math.log(abs(t[step])) * guide.is_free for step in (0, 1))
    logs = np.where(before - at > _LEAST_DECAY, at - np.log(before - at), np.inf)
    return Values(np.where(at > -np.inf, logs, -np.inf), values.ratios[::2], np.full(logs.shape, 1e-4))
