"""A figure to a file: the same bytes for the same input, whatever the user's settings of matplotlib."""

import os
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from bayescli.data.replacing import output_file
from bayescli.model.errors import listed
from bayescli.render.pictures.fonts import families_for
from bayescli.render.pictures.style import SETTINGS

_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save(path: str, draw: Callable[[], Figure]) -> list[str]:
    """Returns warnings."""
    kind = os.path.splitext(path)[1][1:].lower()
    defaults = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"}
    with warnings.catch_warnings(action="ignore"), matplotlib.rc_context(defaults | SETTINGS):
        figure = draw()
        texts = figure.findobj(Text)
        families, missing = families_for("".join(text.get_text() for text in texts))
        for text in texts if len(families) > 2 else ():
            text.set_fontfamily(families)
        with output_file(path) as file:
            figure.savefig(file, format=kind, metadata=_NO_DATE.get(kind))
    remedy = "install one that does, such as Noto Sans CJK for Japanese"
    return [f"no installed font has {listed(missing, 5)}, so {path} may show boxes: {remedy}"] * bool(missing)
