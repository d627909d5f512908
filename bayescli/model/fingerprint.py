"""A digest of what a likelihood says, whatever the order and the spelling in which a file says it.

Saved states hold these digests, so what goes into one must never change.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from bayescli.model.formula import Formula
from bayescli.model.problem import Model, Variable


class Fingerprint(NamedTuple):
    name: str  # of an observed variable
    outcomes: tuple[str, ...]
    digest: str


def digest(content: Any) -> str:
    data = content if isinstance(content, bytes) else json.dumps(content, default=str).encode()
    return hashlib.sha256(data).hexdigest()


def fingerprints(model: Model) -> tuple[Fingerprint, ...]:
    return tuple(
        Fingerprint(variable.name, _outcomes(variable), digest(_Description(model, variable).whole()))
        for variable in model.variables
    )


def _outcomes(variable: Variable) -> tuple[str, ...]:
    return variable.outcomes.names if variable.outcomes else ()


def _by_label(labels: Sequence[Any], items: Iterable[Any]) -> list[Any]:
    return sorted(zip(map(str, labels), items, strict=True), key=lambda pair: pair[0])


class _Description:
    """Whatever is looked up by a label's position is described by the label."""

    def __init__(self, model: Model, variable: Variable) -> None:
        self._variable = variable
        self._outcomes = {one.name: _outcomes(one) for one in model.variables}
        self._domains = {parameter.name: parameter.domain for parameter in model.parameters}

    def whole(self) -> Any:
        variable = self._variable
        # A row holds another variable's outcome by its position, so there the order counts.
        needs = [[*need, () if need.is_label else self._outcomes.get(need.name, ())] for need in variable.needs]
        definition = variable.definition and self._formula(variable.definition)
        whole = [sorted(_outcomes(variable)), variable.is_urn, needs, definition, self._formula(variable.law)]
        return whole if variable.weight == 1 else [*whole, variable.weight]

    def _formula(self, node: Formula, is_drawn_from: bool = False) -> Any:
        """A row that Max or Min draws from has numbers for outcomes, whatever this variable has."""
        args, value = [self._formula(arg, node.op == "family") for arg in node.args], node.value
        match node.op:
            case "number" if isinstance(value, float) or 2**40 < value.denominator < 2**100:
                value = f"{float(value):.13g}"  # machines may differ in the last bit of log(2)
            case "axis" | "position":
                value = value.name
            case "family":
                value = [value.name, list(value.parameters), *filter(None, [value.digest])]
            case "same":
                value = None
            case "cases" | "pick":
                args = [args[0], _by_label(self._labels(node.args[0], len(args) - 1), args[1:])]
            case "table":
                entries = value.ravel().tolist()
                value = _by_label(self._labels(node.args[0], len(entries)), entries) if len(args) == 1 else entries
            case "counts":
                names = self._labels(node.args[0], len(value.totals))
                columns = ({names[at]: chance for at, chance in one.items() if chance} for one in value.chances)
                totals = _by_label(names, value.totals) if self._variable.is_urn else None
                value = [_by_label(_outcomes(self._variable), (sorted(one.items()) for one in columns)), totals]
            case "frequencies":
                names = self._labels(node.args[0], value.counts.shape[1])
                rows, order = (sorted(range(len(one)), key=one.__getitem__) for one in (value.outcomes.names, names))
                counts = value.counts[rows][:, order].astype("<i8").tobytes()
                value = [sorted(names), value.extra, value.is_pooled, digest(counts)]
            case "row":
                points = value.outcomes if is_drawn_from else self._points(value.outcomes)
                args, value = _by_label(points, [*args, *["rest"] * value.has_rest]), None
            case "density":
                value = value[1] and sorted(self._points(value[1].floats.tolist()))
        return [node.op, value, args]

    def _points(self, points: Sequence[Fraction | float]) -> Sequence[Any]:
        outcomes = _outcomes(self._variable)
        return [outcomes[int(point)] for point in points] if outcomes else points

    def _labels(self, index: Formula, count: int) -> Sequence[Any]:
        if index.op == "position":
            return tuple(index.value.domain.labels.names)
        if index.op == "member":
            return self._domains[index.value[0]].labels.names
        return (index.op == "field" and self._outcomes.get(index.value.name)) or range(count)
