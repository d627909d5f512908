"""The `likelihood` and `without_replacement` keys, as observed variables."""

from functools import partial

from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.formula import Field, Formula
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Variable
from bayescli.parse.laws import ROW, LawReader, has_counts
from bayescli.parse.nodes import Node, Pair, Pairs, Scalar, as_list, as_pairs, as_scalar, scalar_at
from bayescli.parse.resolver import read_definition
from bayescli.parse.rows import checked_label, is_rest
from bayescli.parse.scope import Scope
from bayescli.parse.typos import is_slip
from bayescli.parse.vocabulary import Vocabulary


def read_variables(
    likelihood: Node | None, urns: Node | None, scope: Scope, warnings: list[str], is_classifier: bool
) -> tuple[Variable, ...]:
    models: list[Pair] = []
    if likelihood is not None:
        models = [(scalar_at(likelihood, "outcome"), likelihood)]
        if not isinstance(likelihood, Scalar):
            entries = as_pairs(likelihood, "a model for each observed variable", f"cookie: {ROW}")
            are_variables = is_classifier and all(_is_by_class(node, scope) for _, node in entries)
            models = models if not are_variables and _is_single_model(entries, scope) else entries
    drawn = _read_urns(urns, Labels(checked_label(name) for name, _ in models))
    for name, _ in models:
        if name.text not in scope.unread:
            scope.refuse_taken(name)
    readers: list[LawReader] = []
    scope.laws = {name.text: partial(lambda at: readers[at].law(), at) for at, (name, _) in enumerate(models)}
    readers += (LawReader(name, node, at in drawn, scope, warnings) for at, (name, node) in enumerate(models))
    scope.vocabulary = Vocabulary([reader.variable for reader in readers])
    variables = tuple(_completed(reader, scope) for reader in readers)
    scope.vocabulary = Vocabulary(variables)
    warnings += (
        _two_point_chances(variables, scope) if len(scope.parameters) > ("hypothesis" in scope.parameters) else []
    )
    return variables


def _completed(reader: LawReader, scope: Scope) -> Variable:
    variable, law = reader.variable, reader.law()
    name = variable.name
    if Field(name) in law.fields:
        remedy = "its family describes it, and cannot also depend on it"
        raise InputError(f"the model of {quoted(name)} uses {quoted(name)} itself", law.place, remedy)
    if variable.is_urn and (law.fields or not law.is_bound):
        raise InputError("an urn's counts cannot depend on an observation", law.place, "use constants and parameters")
    if counted := [one.name for one in scope.vocabulary.variables if one.frequencies and Field(one.name) in law.fields]:
        cause = f"the model of {quoted(name)} uses {quoted(counted[0])}, which has a table of counts"
        raise InputError(cause, law.place, "give that variable an ordinary row for each hypothesis")
    definition = _definition(name, scope) if name in scope.unread else None
    if definition and (definition.axes or not definition.fields or any(used.is_label for used in definition.fields)):
        unknowns = listed(sorted(axis.name for axis in definition.axes)) or "no numeric field, or on a label"
        cause = f"{quoted(name)} is observed, but its definition depends on {unknowns}"
        raise InputError(cause, definition.place, "define an observed variable from the numbers in its fields alone")
    return variable._replace(law=law, definition=definition, needs=tuple(sorted(law.fields)))


def _definition(name: str, scope: Scope) -> Formula:
    """Of a variable with a table of counts it sees the number that was written, and not the bin that this falls in."""
    others = [one for one in scope.vocabulary.variables if not one.frequencies]
    if len(others) == len(scope.vocabulary.variables):
        return read_definition(name, scope)
    inner = Scope(scope.constants)
    inner.unread, inner.used, inner.vocabulary = scope.unread, scope.used, Vocabulary(others)
    scope.definitions[name] = read_definition(name, inner)
    scope.covariates |= {one: error for one, error in inner.covariates.items() if one not in scope.vocabulary.names}
    return scope.definitions[name]


def _is_by_class(node: Node, scope: Scope) -> bool:
    """A classifier's feature may have the name of a class, so only its model shows that it is a variable."""
    hypothesis = scope.parameters.get("hypothesis")
    names = [key.text for key, _ in node.pairs] if isinstance(node, Pairs) else []
    return has_counts(node, scope) or bool(hypothesis and set(names) == set(hypothesis.domain.labels.names))


def _two_point_chances(variables: tuple[Variable, ...], scope: Scope) -> list[str]:
    """`p: 0..1` reads like an interval, but is two values."""
    chances: list[Formula] = []
    for node in (node for variable in variables for node in variable.law.walk()):
        if node.op == "row" and node.value.has_rest:
            chances += node.args
        elif node.op == "family":
            chances += [
                arg for arg, kind in zip(node.args, node.value.parameters.values(), strict=True) if kind == "chance"
            ]
    used = {
        chance.value.name if chance.op == "axis" else chance.value[0]
        for chance in chances
        if chance.op in ("axis", "member")
    }
    return [
        f"{one.place}: {one.name} is a probability with just the two values 0 and 1: did you mean linspace(0, 1, 101)?"
        for one in scope.parameters.values()
        if one.name in used and one.domain.spacing == "range" and one.domain.size == 2 and not one.domain.floats[0]
    ]


def _is_single_model(entries: list[Pair], scope: Scope) -> bool:
    """Whether the keys are meant as hypotheses or outcomes, even if one is misspelt, and not as variables."""
    hypothesis = scope.parameters.get("hypothesis")
    if any(is_rest(value, scope.constants) for _, value in entries):
        return True
    if hypothesis is None or any(has_counts(value, scope) for _, value in entries):
        return False
    hypotheses = hypothesis.domain.labels
    others = [key.text for key, _ in entries if hypotheses.find(key.text) is None]
    if not others:
        # Events a and b are not the hypotheses A and B.
        inner = [key.text for _, value in entries if isinstance(value, Pairs) for key, _ in value.pairs]
        return not (
            inner
            and all(text in hypotheses for text in inner)
            and all(key.text not in hypotheses for key, _ in entries)
        )
    are_keyed_by_hypothesis = [
        isinstance(value, Pairs) and any(hypotheses.find(key.text) is not None for key, _ in value.pairs)
        for _, value in entries
    ]
    if len(others) == len(entries):
        # Every key is misspelt, or else every row's is. Only a variable has rows within rows.
        is_table = len(entries) == len(hypotheses) > 1 and _are_rows(entries) and len(scope.parameters) == 1
        return is_table and not any(are_keyed_by_hypothesis) and all(hypotheses.nearest(other) for other in others)
    # A variable may share a hypothesis's name, as an alert may be named after the part that it watches.
    if not all(are_keyed_by_hypothesis):
        return True
    return _are_rows(entries) and any(is_slip(other, hypotheses.nearest(other) or "") for other in others)


def _are_rows(entries: list[Pair]) -> bool:
    return all(isinstance(row, Pairs) and all(isinstance(cell, Scalar) for _, cell in row.pairs) for _, row in entries)


def _read_urns(node: Node | None, names: Labels) -> set[int]:
    if node is None:
        return set()
    if isinstance(node, Scalar) and names.find(node.text) is None:
        if fold(node.text) in ("true", "yes"):
            return set(range(len(names)))
        if fold(node.text) in ("false", "no"):
            return set()
    urns = set()
    for item in as_list(node):
        name = as_scalar(item, "the name of an observed variable")
        position = names.find(name.text)
        if position is None:
            cause = f"{quoted(name.text)} is not an observed variable"
            raise InputError(cause, name, names.advice(name.text, "observed variables"))
        urns.add(position)
    return urns
