"""A formula with every name resolved. It is only ever walked, never handed to Python to run."""

import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from bayescli.model.axes import Array, Axis, as_array
from bayescli.model.errors import Place

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
# What can leave a float's range, and so is worked out in logs wherever it is multiplied or added.
WIDE_RANGING = frozenset(["exp", "pdf", "cdf", "sf", "prod", "gamma", "factorial", "choose", "logistic", "^"])


def is_within(values: Any, low: Any, high: Any, ends: str) -> Array:
    """`ends` is as in "[)": which of the two are included."""
    is_above = values >= low if ends[0] == "[" else values > low
    is_below = values <= high if ends[1] == "]" else values < high
    return as_array(is_above & is_below)


class Field(NamedTuple):
    """Part of an observation, and how it is read: as a number, a label, or a part of a date such as "year".

    A variable with named outcomes is read as its outcome's position. A "word" is a label field if the observation has
    one of that name, and otherwise the label itself. A sum's counter is a field of kind "counter".
    """

    name: str
    kind: str = "number"

    @property
    def is_label(self) -> bool:
        return self.kind in ("label", "word")


class Formula:
    """One node. The leaves, with what `value` holds:

    number (a Fraction, or a float if irrational), label (text), field (a Field), axis and position (an Axis: its value,
    its index). Besides operators and functions, the branches are: table (an array, indexed by the arguments), member
    (of a parameter with `for`), same (two labels), pick (the first argument chooses among the others), sum and prod
    (the counter's Field), and the distributions family, row, counts, frequencies, density, cases, dirichlet (its
    parameter's name) and given (a Distribution). Max and Min are families whose first argument is a family or a row.
    """

    __slots__ = ("args", "axes", "depth", "fields", "is_bound", "is_wide", "op", "place", "size", "value")

    def __init__(self, op: str, args: Sequence["Formula"] = (), value: Any = None, place: Place | None = None) -> None:
        self.op = op
        self.args = tuple(args)
        self.value = value
        self.place = place
        self.axes: frozenset[Axis] = frozenset([value] if op in ("axis", "position") else ())
        self.fields: frozenset[Field] = frozenset([value] if op == "field" else ())
        self.size = self.depth = 1
        self.is_bound: bool = op not in ("member", "same")  # it waits for no observation's labels
        is_mild_power = op == "^" and args[1].op == "number" and abs(args[1].value) <= 8
        self.is_wide: bool = op in WIDE_RANGING and not is_mild_power
        for arg in args:
            self.axes |= arg.axes
            self.fields |= arg.fields
            self.size += arg.size
            self.depth = max(self.depth, arg.depth + 1)
            self.is_bound &= arg.is_bound
            self.is_wide |= arg.is_wide and op not in COMPARISONS and not op.startswith("log")
        if op in ("sum", "prod", "density"):
            self.fields -= {value[0] if op == "density" else value}

    def with_args(self, args: Sequence["Formula"]) -> "Formula":
        return Formula(self.op, args, self.value, self.place)

    def uses(self, leaf: Field | Axis) -> bool:
        return leaf in self.fields or leaf in self.axes

    def cases(self) -> Sequence["Formula"]:
        """Of a law: the one under each hypothesis, or itself if they all share it."""
        return self.args[1:] if self.op == "cases" else [self]

    def walk(self) -> Iterator["Formula"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.args


def substituted(
    node: Formula,
    leaf: Callable[[Formula], Formula | None],
    is_affected: Callable[[Formula], bool],
    done: dict[Formula, Formula] | None = None,
) -> Formula:
    """Rebuilt from the leaves up. `leaf` sees each affected node with its arguments already done."""
    done = {} if done is None else done
    if node not in done and is_affected(node):
        rebuilt = (
            node.with_args([substituted(arg, leaf, is_affected, done) for arg in node.args]) if node.args else node
        )
        done[node] = leaf(rebuilt) or rebuilt
    return done.get(node, node)


def number(value: Fraction | float) -> Formula:
    return Formula("number", value=Fraction(value) if isinstance(value, int) else value)


def label(text: str) -> Formula:
    return Formula("label", value=text)


def field(name: str, kind: str = "number") -> Formula:
    return Formula("field", value=Field(name, kind))


def call(op: str, *args: Formula) -> Formula:
    return Formula(op, args)


def table(values: Array, *indices: Formula) -> Formula:
    return Formula("table", indices, values)


def value_of(axis: Axis) -> Formula:
    return Formula("axis", value=axis)


def position_of(axis: Axis) -> Formula:
    return Formula("position", value=axis)


ONE, ZERO = number(1), number(0)
