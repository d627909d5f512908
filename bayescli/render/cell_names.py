"""What the rows of a textbook table are called."""

from collections.abc import Sequence
from itertools import product

from bayescli.model.axes import Axes


def cell_names(axes: Axes, with_owner: bool = False) -> Sequence[str]:
    """One hypothesis is its label, and a cell of a small grid is its values. `with_owner` gives "sides=6"."""
    names = [
        [f"{axis.name}={name}" for name in axis.domain.labels.names]
        if with_owner and axis.name != "hypothesis"
        else axis.domain.labels.names
        for axis in axes
    ]
    return names[0] if len(axes) == 1 else [", ".join(cell) for cell in product(*names)]


def cell_heading(axes: Axes) -> str:
    return ", ".join(axis.name for axis in axes)
