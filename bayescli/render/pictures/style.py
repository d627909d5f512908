"""The colours, the settings and the treatment of labels that all pictures share."""

from typing import Any

from rich.cells import chop_cells

from bayescli.render.terminal import visible, width_of

# Okabe and Ito's, which stay apart in every common kind of colour blindness. Lines differ in dashes or markers too.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#222222")
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 2.5)), (0, (8, 1.5, 1, 1.5, 1, 1.5)))
MARKERS = "os^DvP"
GREY, PALE, INK = "#777777", "#BBBBBB", "#444444"
SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titley": 1.0,  # or each title's place is searched for, which is slow
    "axes.formatter.limits": (-4, 7),
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "savefig.dpi": 130,
    "svg.fonttype": "none",
    "svg.hashsalt": "bayes",  # or its ids are random
}


def breadth(text: str) -> float:
    """In ordinary letters, roughly."""
    return width_of(text) + sum(0.7 if one in "MWmw@%" else 0.2 * one.isupper() for one in text)


def label(text: str, most: int = 32) -> str:
    """A user's text on one line. A long one loses its middle, since labels often differ only at their ends."""
    text = visible(text if len(text) < 1000 else text[:500] + text[-500:])
    if breadth(text) <= most:
        return text
    most = int(most * width_of(text) / breadth(text))
    return f"{chop_cells(text, most - most // 3 - 1)[0]}…{chop_cells(text[::-1], most // 3)[0][::-1]}"
