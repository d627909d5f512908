"""Queries about a decision, and about what to observe next."""

from bayescli.model.decision import Decision
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Formula, field
from bayescli.model.queries import Query
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import scalar_at
from bayescli.parse.numbers import read_number
from bayescli.parse.scope import Scope


def completed(query: Query, name: str, scope: Scope) -> Query:
    """`name` is the option or the variable in its brackets."""
    decision = scope.decision
    if decision is None and query.kind != "information":
        remedy = "add one to the problem, like decision: {utility: {treat: {sick: 80, healthy: -10}, wait: 0}}"
        raise InputError(f"{query.kind} needs a `decision`", query.place, remedy)
    if decision and query.kind == "best_option":
        return query._replace(labels=None if decision.options.is_numeric else decision.options.labels)
    if decision and query.kind == "utility":
        return _utility(query, name, decision, scope)
    variables = scope.vocabulary.names
    if (position := variables.find(name)) is None:
        remedy = variables.advice(name, "observed variables")
        raise InputError(f"{quoted(name)} is not an observed variable", query.place, remedy)
    return query._replace(subjects=(field(variables.names[position]),))


def _utility(query: Query, name: str, decision: Decision, scope: Scope) -> Query:
    """Where one formula serves all, any number can be the option."""
    options, node = decision.options, scalar_at(query.place, name)
    is_number = options.is_numeric and bool(read_literal(name, node) or name in scope.constants)
    value = read_number(node, scope.constants).value if is_number else None
    if value is not None and isinstance(decision.utility, Formula):
        utility, fields = decision.utility, decision.fields(name, value)
    else:
        position = options.labels.find(name)
        if position is None and value is not None and value in list(options.fractions):
            position = list(options.fractions).index(value)
        if position is None:
            raise InputError(f"{quoted(name)} is not an option", node, options.labels.advice(name, "options"))
        utility, fields = decision.at(position)
    return query._replace(subjects=(utility,), covariates={**query.covariates, **fields})
