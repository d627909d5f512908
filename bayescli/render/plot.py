"""A prior and a posterior, drawn in characters."""

import numpy as np

from bayescli.answers.overview import profile, window
from bayescli.model.axes import Axis
from bayescli.model.weights import Floats, Weights
from bayescli.render.layout import Curve, Page, left
from bayescli.render.numbers import value_for_people
from bayescli.render.terminal import Style, Terminal, width_of

_BLOCKS = " ▁▂▃▄▅▆▇█"
_WIDEST = 60
_MARGIN = 13


def plot_lines(terminal: Terminal, axis: Axis, prior: Weights | None, posterior: Weights, height: int) -> list[str]:
    """Each curve is scaled to its own peak. A narrow posterior is shown close up."""
    domain = axis.domain
    shown = window(posterior) if domain.is_numeric else slice(0, axis.size)
    bins = max(8, min(_WIDEST, terminal.width - _MARGIN - 1))
    both = (("prior", prior, 1), ("posterior", posterior, height))
    curves = [
        Curve(name, profile(weights[:, shown], bins), rows) for name, weights, rows in both if weights is not None
    ]
    lines = []
    for name, heights, rows in curves:
        style: Style = "dim" if name == "prior" and prior is not posterior else "cyan"
        bars = [terminal.styled(terminal.glyphs(row), style) for row in _bars(heights, rows)]
        lines += [(left(f"  {name}" * (row == rows - 1), _MARGIN) + bar).rstrip() for row, bar in enumerate(bars)]
    first, last = (
        value_for_people(float(domain.floats[at]), is_listed=True)
        if domain.is_numeric
        else terminal.text(domain.name(at))
        for at in (shown.start, shown.stop - 1)
    )
    gap = " " * max(2, len(heights) - width_of(first) - width_of(last))
    lines.append(terminal.styled(" " * _MARGIN + first + gap + last, "dim"))
    return terminal.plot(curves, (first, last), lines) if isinstance(terminal, Page) else lines


def _bars(heights: Floats, rows: int) -> list[str]:
    """From the top. Whatever is possible shows at least the thinnest block."""
    eighths = np.where(heights > 0, np.maximum(1, np.rint(heights / heights.max() * 8 * rows)), 0).astype(int)
    return [
        "".join(_BLOCKS[level] for level in np.clip(eighths - 8 * row, 0, 8)).rstrip() for row in reversed(range(rows))
    ]
