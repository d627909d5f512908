"""Where an integral must look so as to miss no peak of a kernel density estimate."""

import numpy as np

from bayescli.model import limits
from bayescli.model.axes import Array, Axis
from bayescli.model.errors import UntrustedError
from bayescli.model.family import drawn_from
from bayescli.model.formula import Field, Formula, number
from bayescli.model.solving import meetings


def landmarks(law: Formula) -> Array:
    families = (one.value for one in map(drawn_from, law.cases()) if one.op == "family")
    return np.unique(np.concatenate([np.zeros(0), *(one.landmarks() for one in families if one.landmarks)]))


def landmarks_to_visit(law: Formula) -> list[float]:
    if len(marks := landmarks(law)) > limits.KDE_STRETCHES:
        cause = f"this KDE is too rough to integrate over, past the limit of {limits.KDE_STRETCHES:,} stretches"
        raise UntrustedError(cause, law.place, "give it a wider bandwidth, or use a grid, with `values`")
    return list(marks.tolist())


def landmark_cuts(formula: Formula, unknown: Field | Axis) -> list[Formula]:
    """The values of the unknown that put the x of some pdf(KDE(...), x) on a landmark."""
    return [
        cut
        for node in formula.walk()
        if node.op == "pdf" and node.args[1].uses(unknown)
        for mark in landmarks_to_visit(node.args[0])
        for cut in meetings(node.args[1], number(mark), unknown) or ()
    ]
