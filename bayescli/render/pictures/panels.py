"""Drawing each kind of panel."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from bayescli.answers.pictures.panels import (
    MOST_NAMED,
    MOST_PANELS,
    PROBABILITIES,
    Bars,
    Curves,
    Intervals,
    Line,
    Panel,
    Picture,
    Surface,
    spread,
)
from bayescli.model.weights import Floats
from bayescli.render.numbers import for_people
from bayescli.render.pictures.style import COLOURS, DASHES, GREY, INK, MARKERS, PALE, breadth, label
from bayescli.render.terminal import visible

_WIDTH, _HEIGHT = 5.4, 3.5  # of a panel, in inches
_CHARACTERS = 12  # an inch
_SHADES = ("#D3E6F2", "#85B8D9", COLOURS[0])
_NOISE = 1e-10  # a smaller relative change is rounding
_Key = list[tuple[Any, str]]  # what a legend shows


def figure_of(picture: Picture) -> Figure:
    panels, notes = picture.panels[:MOST_PANELS], list(picture.notes)
    notes += [f"Only the first {MOST_PANELS} panels are drawn."] * (len(picture.panels) > MOST_PANELS)
    notes += ["There is nothing to draw."] * (not panels)
    columns = 1 if len(panels) < 2 else 2 if len(panels) in (2, 4) else 3
    heights = [max(map(_height, panels[at : at + columns])) for at in range(0, len(panels), columns)]
    width = max(6.5, _WIDTH * columns)
    footer = _wrapped(" ".join(notes), width * _CHARACTERS)
    figure = Figure((width, sum(heights) + 0.8), layout="constrained")
    figure.get_layout_engine().set(w_pad=0.1, h_pad=0.08)  # type: ignore[union-attr, call-arg]
    if picture.title:
        figure.suptitle(label(" ".join(picture.title.split()), int(width * 8)), x=0.1 / width, ha="left", size=13)
    if footer:
        figure.supxlabel(footer, x=0.1 / width, ha="left", size=8.5, color=INK)
    grid = figure.add_gridspec(max(1, len(heights)), columns, height_ratios=heights or None)
    for at, panel in enumerate(panels):
        _draw(figure.add_subplot(grid[divmod(at, columns)]), panel)
    return figure


def _wrapped(note: str, width: float) -> str:
    text = visible(note)
    return textwrap.fill(text, max(10, int(width * len(text) / (breadth(text) or 1))), max_lines=4, placeholder=" …")


def _height(panel: Panel) -> float:
    if isinstance(panel, Bars):
        return max(_HEIGHT, 1.2 + len(panel.names) * (0.08 + 0.16 * len(panel.series)))
    if isinstance(panel, Curves):  # long names take a line each of the legend
        return _HEIGHT + 0.15 * sum(width > 15 for width in (breadth(line.name) for line in panel.lines))
    rows = len(panel.names) if isinstance(panel, Intervals) and len(panel.names) <= MOST_NAMED else 0
    return max(_HEIGHT, 1.4 + 0.18 * rows)


def _draw(axes: Axes, panel: Panel) -> None:
    match panel:
        case Bars():
            key = _bars(axes, panel)
        case Intervals():
            key = _intervals(axes, panel)
        case Curves():
            key = _curves(axes, panel)
        case Surface():
            key = _surface(axes, panel)
    axes.yaxis.get_offset_text().set(x=-0.01, ha="right")  # out of the legend's way
    rows = 0
    if names := [label(name, 36) for _, name in key if name]:
        columns = max(
            1, min(len(names), (44 if isinstance(panel, Bars) else 56) // (round(max(map(breadth, names))) + 6))
        )
        handles, rows = [handle for handle, name in key if name], -(-len(names) // columns)
        place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2, "borderpad": 0.1}
        legend = axes.legend(handles, ["-"] * len(names), ncols=columns, columnspacing=1.2, **place)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)  # given at once, one that starts with an underscore may be dropped
    axes.set_title(label(panel.title, 44), pad=8 + 14 * rows)
    if note := _note(panel):
        below: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        axes.annotate(_wrapped(note, 60), (0, 0), (0, -36), va="top", size=8.5, color=INK, **below)


def _steadied(low: float, high: float) -> tuple[float, float]:
    """The ends of a scale, on which a constant looks like one."""
    size = max(abs(low), abs(high))
    return (low - size / 20, high + size / 20) if high - low < _NOISE * size else (low, high)


def _note(panel: Panel) -> str:
    if not isinstance(panel, Bars):
        return panel.note
    return f"The other {panel.others[0]:,} have {for_people(panel.others[1])[0]} in all." if panel.others else ""


def _bars(axes: Axes, panel: Bars) -> _Key:
    key: _Key = []
    count, rows = len(panel.series), np.arange(len(panel.names))
    for at, (name, logs) in enumerate(panel.series.items()):
        colour = COLOURS[0] if at == count - 1 else PALE
        bars = axes.barh(rows + (at - (count - 1) / 2) * 0.8 / count, logs.plain(), 0.76 / count, color=colour)
        axes.bar_label(bars, for_people(logs), padding=3, size=8.5, color=INK)
        key.append((bars, name))
    top = max(float(np.nanmax(logs.plain())) for logs in panel.series.values())
    axes.set(xlim=(0, 1.2 * top), xlabel=panel.measure)
    axes.set_xticks(
        [tick for tick in MaxNLocator(5, steps=[1, 2, 5]).tick_values(0, 1.2 * top) if tick <= min(1.001, 1.2 * top)]
    )
    _name_rows(axes, panel.names)
    return key


def _intervals(axes: Axes, panel: Intervals) -> _Key:
    rows, (middle, *ends), is_crowded = np.arange(len(panel.names)), panel.values, len(panel.names) > MOST_NAMED
    if ends:
        width = max(0.3, min(1.8, 120 / len(rows)))
        axes.hlines(rows, ends[0], ends[1], color=_SHADES[1] if is_crowded else COLOURS[0], linewidth=width)
    axes.plot(middle, rows, "o", color=COLOURS[0], markersize=1.5 if is_crowded else 5)
    for row in () if is_crowded else rows[~np.isfinite(middle)]:
        axes.text(0.02, row, "undefined", transform=axes.get_yaxis_transform(), va="center", size=8.5, color=INK)
    axes.set_xlim(PROBABILITIES if panel.measure == "probability" else _steadied(*axes.get_xlim()))
    axes.set_xlabel(label(panel.measure, 44))
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x", color="#E8E8E8")
    axes.set_axisbelow(True)
    _name_rows(axes, panel.names)
    return []


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    rows, margin = spread(len(names), MOST_NAMED if len(names) <= MOST_NAMED else 9), 0.6 + len(names) / 100
    axes.set_yticks(rows, [label(names[at], 26) for at in rows])
    axes.set_ylim(len(names) - 1 + margin, -margin)


def _curves(axes: Axes, panel: Curves) -> _Key:
    _scale(axes.xaxis, np.concatenate([line.x for line in panel.lines]), panel.is_log)
    key = [(_line(axes, line, bool(panel.y_labels)), line.name) for line in panel.lines]
    axes.set(xlabel=label(panel.x_name, 44), ylabel=label(panel.y_name, 28))
    if panel.y_labels:
        _name_rows(axes, panel.y_labels)
    elif panel.y_range != (None, None):
        axes.set_ylim(*panel.y_range)
    else:
        axes.set_ylim(_steadied(*axes.get_ylim()))
    return key


def _line(axes: Axes, line: Line, is_stretch: bool) -> Any:
    """Returns what stands for it in a legend."""
    x, y, colour, kind = line.x, line.y, COLOURS[line.colour], max(0, line.colour) % len(DASHES)
    if line.band is not None and line.style == "spans":
        return axes.vlines(x, line.band[0], line.band[1], color=colour, alpha=0.5, linewidth=2.5)
    if line.band is not None:
        band = axes.fill_between(x, line.band[0], line.band[1], color=colour, alpha=0.18, linewidth=0)
        if y is None:
            return band, axes.plot(x, line.band.T, color=colour, linestyle=DASHES[kind], linewidth=1.2)[0]
    assert y is not None
    if line.style == "area":
        axes.fill_between(x, y, color=colour, alpha=0.18, linewidth=0)
    look: dict[str, Any] = {"color": colour, "linestyle": DASHES[kind], "linewidth": 1.8}
    if line.style == "reference":
        look |= {"color": GREY, "linestyle": "--", "linewidth": 1.4}
    elif line.style == "dots":
        size, alpha = (4.5, 0.75) if len(x) < 200 else (2.5, 0.4)
        look |= {"linestyle": "", "marker": MARKERS[kind], "markersize": size, "alpha": alpha, "mew": 0, "zorder": 1.5}
    elif is_stretch:
        look |= {"linestyle": "-", "linewidth": 7, "marker": "s", "markersize": 6}
    elif line.style == "marked":
        look |= {"marker": MARKERS[kind], "markersize": 4}
    return axes.plot(x, y, **look)[0]


def _scale(axis: Axis, values: Floats, is_log: bool) -> None:
    """A log axis gets plain numbers, since matplotlib's own are mathematical text."""
    if not is_log:
        has_long_numbers = np.ptp(values) < 1e-3 * np.abs(values).max() or np.abs(values).max() > 1e5
        is_whole = bool((values % 1 == 0).all())
        axis.set_major_locator(MaxNLocator(4 if has_long_numbers else 7, steps=[1, 2, 5, 10], integer=is_whole))
        return
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log", nonpositive="mask")  # type: ignore[attr-defined]
    decades = np.ptp(np.log10(values[values > 0]))
    axis.set_major_locator(
        MaxNLocator(5) if decades < 0.8 else LogLocator(subs=(1, 2, 5)) if decades < 2.5 else LogLocator(numticks=6)
    )
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axis.set_minor_formatter(NullFormatter())


def _surface(axes: Axes, panel: Surface) -> _Key:
    for axis, values, is_log in zip((axes.xaxis, axes.yaxis), (panel.x, panel.y), panel.are_logs, strict=True):
        _scale(axis, values, is_log)
    axes.set(xlabel=label(panel.names[0], 44), ylabel=label(panel.names[1], 28))
    if panel.box is not None:
        axes.set(xlim=panel.box[0], ylim=panel.box[1])
    if panel.regions:
        # Regions that coincide, as on a coarse grid, are drawn as one.
        shades: dict[float, tuple[float, str]] = {}
        for (share, height), shade in zip(panel.regions, _SHADES, strict=True):
            shades.setdefault(height, (share, shade))
        levels, colours = [*shades, 2 * panel.heights.max()], [shade for _, shade in shades.values()]
        axes.contourf(panel.x, panel.y, panel.heights, levels, colors=colours)
        axes.contour(panel.x, panel.y, panel.heights, levels[:-1], colors=COLOURS[0], linewidths=0.6)
        return [(Patch(color=shade), f"{share:.0%}") for share, shade in shades.values()][::-1]
    x, y = map(_edges, (panel.x, panel.y), panel.are_logs)
    look: dict[str, Any] = {"cmap": "viridis", "rasterized": True}
    look |= {"cmap": ListedColormap(COLOURS), "vmin": -0.5, "vmax": len(COLOURS) - 0.5} if panel.labels else {}
    mesh = axes.pcolormesh(x, y, np.ma.masked_invalid(panel.heights), **look)
    if not panel.labels:
        mesh.set_clim(*_steadied(*mesh.get_clim()))
        axes.figure.colorbar(mesh, ax=axes)
    return [(Patch(color=colour), name) for colour, name in zip(COLOURS, panel.labels, strict=False)]


def _edges(values: Floats, is_log: bool) -> Floats:
    if is_log:
        return np.exp(_edges(np.log(values), False))
    if len(values) == 1:
        return np.array([values[0] - 0.5, values[0] + 0.5])
    wider = np.pad(values, 1, "reflect", reflect_type="odd")
    return np.asarray((wider[:-1] + wider[1:]) / 2)
