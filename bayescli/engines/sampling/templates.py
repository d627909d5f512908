"""Formulas that differ only in their unknowns, as those of a thousand groups do, are worked out as one."""

from collections.abc import Hashable

from bayescli.model.axes import Axis
from bayescli.model.formula import Formula


def template(*formulas: Formula | None, first: Axis | None = None) -> tuple[Hashable, list[Axis]]:
    """What they say, with each unknown replaced by a number; and the unknowns in the order of those numbers."""
    slots = {first: 0} if first else {}

    def described(node: Formula) -> Hashable:
        value = node.value
        if node.op in ("axis", "position"):
            value = slots.setdefault(value, len(slots))
        elif node.op == "table":
            value = value.shape, tuple(value.ravel().tolist())
        elif node.op not in ("number", "field", "label", "sum", "prod", "dirichlet"):
            value = value and id(value)
        return node.op, value, *map(described, node.args)

    return tuple(formula and described(formula) for formula in formulas), list(slots)
