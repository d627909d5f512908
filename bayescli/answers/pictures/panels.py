"""The kinds of panel that a picture is made of."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bayescli.answers.overview import LEADERS
from bayescli.model.weights import Floats, Logs
from bayescli.parse.queries import DEFAULT_LEVEL

MOST_LINES = 6  # that colours and dashes can tell apart
MOST_NAMED = 40  # rows
MOST_POINTS = 2000
MOST_PANELS = 12
INTERVAL = f"{float(DEFAULT_LEVEL):.0%} interval"
MOST_BARS = 13
PROBABILITIES = (-0.04, 1.04)  # the range of an axis


class Bars(NamedTuple):
    title: str
    names: Sequence[str]
    series: dict[str, Logs]  # each is [name]; the last is the one that matters
    measure: str = "probability"
    others: tuple[int, Logs] | None = None  # how many are left out, and [1] their total in the last series


class Intervals(NamedTuple):
    title: str
    names: Sequence[str]
    values: Floats  # [middle, then any low and high; name]
    measure: str
    note: str = ""


class Line(NamedTuple):
    name: str
    x: Floats
    y: Floats | None
    band: Floats | None = None  # [low or high, point]
    style: Literal["line", "marked", "area", "reference", "dots", "spans"] = "line"
    colour: int = 0


class Curves(NamedTuple):
    title: str
    x_name: str
    y_name: str
    lines: Sequence[Line]
    note: str = ""
    is_log: bool = False
    y_range: tuple[float | None, float | None] = (None, None)
    y_labels: Sequence[str] = ()  # if heights are positions among these


class Surface(NamedTuple):
    """Contours if it has `regions`, and otherwise a map."""

    title: str
    names: tuple[str, str]
    x: Floats
    y: Floats
    heights: Floats  # [y, x]
    are_logs: tuple[bool, bool] = (False, False)
    regions: Sequence[tuple[float, float]] = ()  # a probability, and the height above which it lies; the widest first
    box: Floats | None = None  # [x or y, low or high]
    labels: Sequence[str] = ()  # if heights are positions among these
    note: str = ""


Panel = Bars | Intervals | Curves | Surface


class Picture(NamedTuple):
    title: str
    panels: Sequence[Panel]
    notes: Sequence[str] = ()


def leading_bars(title: str, names: Sequence[str], series: dict[str, Logs], measure: str = "probability") -> Bars:
    """Of many, those that lead in the last series."""
    if len(names) <= MOST_BARS:
        return Bars(title, names, series, measure)
    last = [*series.values()][-1]
    top, rest = np.split(np.argsort(-last.data, kind="stable"), [LEADERS])
    cut = {name: one[top] for name, one in series.items()}
    return Bars(title, [names[at] for at in top], cut, measure, (len(rest), last[rest].sum()))


def intervals(title: str, names: Sequence[str], values: Floats, measure: str, note: str = "") -> Intervals:
    """Too many to name are put in order and, if there are too many to see, thinned."""
    if len(names) <= MOST_NAMED:
        return Intervals(title, names, values, measure, note)
    order = np.argsort(values[0], kind="stable")[spread(len(names), MOST_POINTS)]
    shown = "All" if len(order) == len(names) else f"{len(order):,} of"
    note = f"{shown} {len(names):,}, in order; only some are named. {note}".strip()
    return Intervals(title, [names[at] for at in order], values[:, order], measure, note)


def spread(count: int, most: int) -> list[int]:
    """Evenly spaced positions, with both ends."""
    return [round(at) for at in np.linspace(0, count - 1, min(count, most)).tolist()]
