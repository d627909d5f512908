"""Why a formula gave no valid weight at some cell."""

from bayescli.model.axes import number_text
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.formula import Formula
from bayescli.model.rationals import floats
from bayescli.parse.nodes import Scalar

_REMEDY = "correct the formula, or leave those values out, or give them a prior of 0"


def formula_fault(formula: Formula, cell: Cells, in_logs: bool = False) -> str:
    """At a single cell, what is wrong with the formula's value, if anything."""
    value = float(floats(cell.value(formula)).flat[0])
    if value != value:
        families = (node for node in formula.walk() if node.op == "family" and node.fields <= cell.fields.keys())
        return next(filter(None, (cell.family(node).fault() for node in families)), "it is not a number")
    if value < 0 and not in_logs:
        return f"it is {number_text(value)}, and cannot be negative"
    return "it is infinite" if value == float("inf") else ""


def invalid_at(cell: Cells, fault: str, place: Place | None) -> InputError:
    subject = quoted(place.text) if isinstance(place, Scalar) and place.text else "this"
    where = f" where {described}" if (described := cell.described()) else ""
    return InputError(f"{subject} is not valid{where}: {fault}", place, _REMEDY)
