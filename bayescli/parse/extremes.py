"""`Max(distribution, n)` and `Min(distribution, n)`, which share their names with the functions max and min."""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.family import Extremum
from bayescli.model.formula import Formula, number
from bayescli.model.problem import Row, Variable
from bayescli.model.rationals import floats
from bayescli.parse.calls import extreme_name, family_name, named_arguments
from bayescli.parse.labelled import Labelled
from bayescli.parse.scope import Scope
from bayescli.parse.syntax import Call, Name, Number, Syntax

if TYPE_CHECKING:
    from bayescli.parse.resolver import Resolver

NOT_IN_A_PRIOR = "in a prior, Max and Min draw from a family, and not from an observed variable"
WITH_A_FAMILY = "write it like Max(DiscreteUniform(1, 6), 3)"


def is_of_a_variable(syntax: Syntax | None, scope: Scope) -> bool:
    """Whether it is written as Max(roll, n) is, with its capital."""
    if not (isinstance(syntax, Call) and syntax.name in ("Max", "Min") and len(syntax.arguments) == 2):
        return False
    first = syntax.arguments[0].value
    return (
        first.text in {*scope.laws, *scope.vocabulary.names.names}
        if isinstance(first, Name)
        else is_of_a_variable(first, scope)
    )


def refuse_as_a_number(resolver: "Resolver", syntax: Call) -> None:
    """Taken for the function, Max(roll, 3) would quietly be the larger of one roll and 3."""
    if syntax.name not in ("Max", "Min") or len(syntax.arguments) != 2:
        return
    first, n = (argument.value for argument in syntax.arguments)
    if isinstance(n, Number) and (n.value < 2 or n.value % 1):
        return
    if resolver.use == "prior" and first and resolver.is_free(first):
        raise InputError(NOT_IN_A_PRIOR, resolver.place, WITH_A_FAMILY)
    if is_of_a_variable(syntax, resolver.scope):
        remedy = f"make it a variable's model, or put it in pdf, cdf or sf; for numbers, write {syntax.name.lower()}"
        raise InputError(f"{syntax.name}(...) is a distribution, and a number is needed here", resolver.place, remedy)


def is_extreme_model(syntax: Syntax | None, scope: Scope) -> bool:
    """As a variable's whole model, max(roll, 6) could be no probability, so it is taken for Max."""
    if not (isinstance(syntax, Call) and extreme_name(syntax) and len(syntax.arguments) == 2):
        return False
    first, n = (argument.value for argument in syntax.arguments)
    if isinstance(first, Name):
        is_drawn = first.text in scope.laws or not (scope.declares(first.text) or syntax.name.islower())
    else:
        is_drawn = is_extreme_model(first, scope)
    return is_of_a_variable(syntax, scope) or (is_drawn and _exceeds_one(n, scope))


def _exceeds_one(syntax: Syntax | None, scope: Scope) -> bool:
    if isinstance(syntax, Name) and syntax.text in scope.constants:
        return scope.constants[syntax.text].value > 1
    if isinstance(syntax, Name) and (parameter := scope.parameters.get(syntax.text)):
        return parameter.domain.is_numeric and parameter.domain.ends[1] > 1
    return isinstance(syntax, Number) and syntax.value > 1


def extreme_arguments(syntax: Call, place: Place) -> tuple[Syntax, Syntax]:
    name = extreme_name(syntax)
    signature = f"write {name}(Normal(0, 1), n), or {name}(roll, n) with an observed variable"
    found = named_arguments(syntax, name, ["distribution", "n"], signature, place)
    if len(found) < 2:
        raise InputError(f"{name} needs a distribution and a number of draws", place, signature)
    return found["distribution"], found["n"]


def read_extreme(resolver: "Resolver", syntax: Call) -> Formula:
    """Of a variable with a model for each hypothesis, it is one for each too."""
    place, name = resolver.place, extreme_name(syntax)
    drawn, count = extreme_arguments(syntax, place)
    if isinstance(drawn, Call) and (family_name(drawn) or extreme_name(drawn)):
        law = resolver.family(drawn)
    elif isinstance(drawn, Name):
        law = _numeric_law(drawn.text, resolver)
    else:
        remedy = f"write {name}(Normal(0, 1), n)"
        raise InputError(f"{name} starts with a family, or the name of an observed variable", place, remedy)
    n = resolver.number(count)
    if n.op == "number" and not (n.value >= 1 and n.value % 1 == 0):
        found = floats(np.array([n.value], object))[0]
        cause = f"the n of {name}(distribution, n) is {found:g}, and must be a whole number from 1 up"
        raise InputError(cause, place, "it is the number of draws")

    def of(each: Formula) -> Formula:
        is_listed = each.op == "row" or each.value.is_listed
        return Formula("family", [each, n], Extremum(name, is_listed or each.value.is_discrete, is_listed), place)

    return Formula("cases", [law.args[0], *map(of, law.cases())], None, place) if law.op == "cases" else of(law)


def _numeric_law(name: str, resolver: "Resolver") -> Formula:
    """With a row's outcomes as the numbers that they are."""
    scope, place = resolver.scope, resolver.place
    if resolver.use in ("prior", "constant"):
        raise InputError(NOT_IN_A_PRIOR, place, WITH_A_FAMILY)
    if (at := scope.vocabulary.names.find(name)) is None:
        remedy = f"for its kernel density estimate, write KDE({name})" if name in scope.samples else ""
        remedy = remedy or scope.vocabulary.names.advice(name, "observed variables")
        raise InputError(f"{quoted(name)} is neither a family nor an observed variable", place, remedy)
    variable = scope.vocabulary.variables[at]
    law = scope.laws[variable.name]() if variable.name in scope.laws else variable.law
    _refuse_unfit(variable, law, place)
    if variable.outcomes is None:
        return law
    numbers = Labelled.variable(scope.vocabulary, at).numbers(place)
    if numbers is None:
        raise InputError(f"the outcomes of {quoted(name)} are not numbers", place, "only numbers have a largest")

    def row(entries: list[Formula], shape: Row) -> Formula:
        return Formula(
            "row", entries, shape._replace(outcomes=tuple(numbers[int(at)] for at in shape.outcomes)), law.place
        )

    if law.op == "counts":
        shape = Row(tuple(map(Fraction, range(len(numbers)))), has_rest=False)
        columns = range(len(law.value.totals))
        rows = [row([number(one.get(column, 0)) for one in law.value.chances], shape) for column in columns]
    else:
        rows = [row(list(case.args), case.value) for case in law.cases()]
    return rows[0] if law.op == "row" else Formula("cases", [law.args[0], *rows], None, law.place)


def _refuse_unfit(variable: Variable, law: Formula, place: Place) -> None:
    if variable.is_urn:
        cause = f"{quoted(variable.name)} is drawn without replacement, so its draws are not independent"
        raise InputError(cause, place, "Max and Min need independent draws")
    if any(case.op not in ("family", "row", "counts") for case in law.cases()):
        cause = f"the model of {quoted(variable.name)} is neither a family nor a row"
        raise InputError(cause, place, "give it one of those, or write the density of its extreme as a formula")
