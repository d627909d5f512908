"""`theta[...]`: which of the parameters declared with `for` an index means."""

from typing import TYPE_CHECKING

import numpy as np

from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Formula, label, number, position_of, table, value_of
from bayescli.model.problem import Parameter
from bayescli.parse.labelled import label_numbers
from bayescli.parse.nodes import Scalar
from bayescli.parse.syntax import Index, Name, is_quoted

if TYPE_CHECKING:
    from bayescli.parse.resolver import Resolver


def group_named(resolver: "Resolver", name: str) -> Parameter:
    parameter = resolver.scope.parameters.get(name)
    if parameter is None:
        raise resolver.scope.unknown(
            name, resolver.place, "is not a parameter declared before this", "check its spelling"
        )
    if not parameter.is_group:
        raise InputError(f"{quoted(name)} is a single parameter", resolver.place, "give it `for`, or drop the [...]")
    resolver.scope.used.add(name)
    return parameter


def member(resolver: "Resolver", syntax: Index, as_position: bool) -> Formula:
    group, index = group_named(resolver, syntax.name), syntax.formula
    members, leaf = group.members, position_of if as_position else value_of
    text = index.text if isinstance(index, Name) else syntax.text

    def by_label(which: Formula) -> Formula:
        return Formula("member", [which], (group.name, as_position), resolver.place)

    if members and text not in resolver.counters and (at := members.find(text)) is not None:
        return leaf(group.axes[at])
    if index is not None and (
        resolver.is_free(index) or (isinstance(index, Name) and text in resolver.scope.vocabulary.names)
    ):
        is_field = text == group.field or text in resolver.scope.covariates or (members and resolver.use != "query")
        if members and not is_field and text not in resolver.scope.vocabulary.names:
            raise _not_a_member(group, text, resolver.place)
        return by_label(
            resolver.covariate(text, "label" if is_field or text in resolver.scope.vocabulary.names else "word")
        )
    indices = [part.strip() for part in text.split(",")]
    if index is None and len(indices) > 1 and resolver.use != "query" and (members or group.field in indices):
        first, second = indices[:2]
        remedy = (
            f"declare one parameter with `for: {first}` and one with `for: {second}`, and write"
            f" a[{first}] + b[{second}]; or give each pair a label in one field, and use `for: pair`"
        )
        raise InputError(
            f"{group.name}[{text}] has more than one index, and a parameter takes one", resolver.place, remedy
        )
    if not members:
        return by_label(label(text))
    if index is None or is_quoted(index):
        raise _not_a_member(group, text, resolver.place)
    if subject := resolver.labelled(index):
        if stray := next((name for name in subject.labels.names if members.find(name) is None), None):
            raise _not_a_member(group, stray, resolver.place)
        which = table(np.array([members.find(name) for name in subject.labels.names]), subject.position)
        return resolver.node("pick", which, *map(leaf, group.axes))
    wanted, numbers = resolver.number(index), label_numbers(members, resolver.place)
    if numbers is None or (wanted.op == "number" and wanted.value not in list(numbers)):
        raise _not_a_member(group, str(wanted.value) if wanted.op == "number" else text, resolver.place)
    if wanted.op == "number":
        return leaf(group.axes[list(numbers).index(wanted.value)])
    steps = (
        resolver.node("*", number(at + 1), resolver.node("==", wanted, number(one))) for at, one in enumerate(numbers)
    )
    return resolver.node("pick", resolver.node("+", number(-1), *steps), *map(leaf, group.axes))


def _not_a_member(group: Parameter, text: str, place: Scalar) -> InputError:
    assert group.members is not None
    return InputError(f"there is no {group.name}[{text}]", place, group.members.advice(text, "labels"))
