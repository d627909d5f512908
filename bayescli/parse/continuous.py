"""A parameter with no `values`: its range, from `range` and from its prior."""

import math
import re
from fractions import Fraction

import numpy as np

from bayescli.model.axes import Domain, Interval, Progression
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.formula import Formula
from bayescli.model.labels import fold
from bayescli.model.problem import Constants, Parameter
from bayescli.parse.calls import extreme_name, family_arguments, family_name
from bayescli.parse.domains import checked_size, range_ends, read_value
from bayescli.parse.extremes import extreme_arguments
from bayescli.parse.nodes import Items, Node, Scalar, as_scalar, scalar_at
from bayescli.parse.resolver import Resolver, read_syntax
from bayescli.parse.scope import Scope
from bayescli.parse.syntax import Call

_ANYWHERE = (-math.inf, math.inf, False)
_LIST_OF_SIZES = re.compile(r"(?i)(\s*dirichlet\s*\()\s*\[(.*)\]\s*(\)\s*)")


def read_support(prior: Node | None, ends: Node | None, scope: Scope, place: Place) -> Domain:
    """Whole numbers, if the prior is a family of those."""
    if prior is None and ends is None:
        remedy = "give it a `prior` such as Normal(0, 10) or Flat(), a `range`, or `values`"
        raise InputError("this does not say what the parameter could be", place, remedy)
    low, high = (-math.inf, math.inf) if ends is None else _read_ends(ends, scope.constants)
    if prior is None:
        return Interval(low, high)
    prior = _without_brackets(
        as_scalar(prior, "a family or a formula", "a row of priors needs the parameter's `values`")
    )
    syntax = read_syntax(prior, scope)
    if not isinstance(syntax, Call) or (name := family_name(syntax)) in (None, "Flat"):
        return Interval(low, high)
    if name == "Dirichlet":
        if ends is not None:
            raise InputError("the shares of a Dirichlet lie between 0 and 1", ends, "leave out `range`")
        return Interval(0.0, 1.0)
    first, last, is_discrete = _family_bounds(syntax, prior, scope)
    if not max(low, first) < min(high, last) + is_discrete:
        raise InputError(f"{quoted(prior.text)} is 0 all through this range", ends or prior, "check its arguments")
    low, high, is_cut = max(low, first), min(high, last), low > first or high < last
    if not is_discrete:
        return Interval(low, high, is_cut)
    if math.isinf(high - low):
        remedy = f"list those that matter: {{values: 0..100, prior: {prior.text}}}"
        raise InputError(
            f"{name} gives whole numbers with no fixed end, so this parameter needs its `values`", prior, remedy
        )
    return Progression(
        Fraction(math.ceil(low)), Fraction(1), checked_size(math.floor(high) - math.ceil(low) + 1, prior), "range"
    )


def read_dirichlet(node: Scalar, parameter: Parameter, scope: Scope) -> Formula | None:
    """None if the prior is something else."""
    syntax = read_syntax(node := _without_brackets(node), scope)
    if not isinstance(syntax, Call) or family_name(syntax) != "Dirichlet" or not parameter.domain.is_continuous:
        return None
    count = len(parameter.axes)
    if not parameter.members or count < 2:
        raise InputError("a Dirichlet needs a list of two labels or more", node, "add, for example, for: [lion, tiger]")
    resolver = Resolver(scope, node, "constant")
    sizes = [resolver.number(argument.value) for argument in syntax.arguments if argument.value]
    if len(sizes) not in (1, count) or any(size.axes or not 0 < Cells({}).value(size)[0] < math.inf for size in sizes):
        remedy = f"write Dirichlet(1), or a constant above 0 for each of the {count} labels"
        raise InputError(f"{quoted(node.text)} does not give a size to each share", node, remedy)
    return Formula("dirichlet", sizes * (count // len(sizes)), parameter.name, node)


def _without_brackets(node: Scalar) -> Scalar:
    return scalar_at(node, "".join(found.groups())) if (found := _LIST_OF_SIZES.fullmatch(node.text)) else node


def _read_ends(node: Node, constants: Constants) -> tuple[float, float]:
    ends = [as_scalar(item, "a number") for item in node.items] if isinstance(node, Items) else range_ends(node)
    if len(ends) != 2:
        raise InputError("a range has two ends", node, "write range: [0, inf]")
    infinite = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "infinity": math.inf, "-infinity": -math.inf}
    low, high = (
        infinite.get(fold(end.text).replace(".", "")) or float(read_value(end, end.text, constants)) for end in ends
    )
    if not low < high:
        raise InputError("this range is empty", node, "write it from low to high")
    return low, high


def _family_bounds(syntax: Call, node: Scalar, scope: Scope) -> tuple[float, float, bool]:
    """An end that depends on another parameter is as far out as that one's own."""
    if extreme_name(syntax):
        drawn = extreme_arguments(syntax, node)[0]
        is_family = isinstance(drawn, Call) and (family_name(drawn) or extreme_name(drawn))
        return _family_bounds(drawn, node, scope) if isinstance(drawn, Call) and is_family else _ANYWHERE
    if family_name(syntax) == "KDE":
        return _ANYWHERE
    family, arguments = family_arguments(syntax, node)
    reaches = []
    for argument in arguments:
        try:
            formula = Resolver(scope, node, "prior").number(argument)
        except InputError:  # it will be read again, with all that a member of `for` may mention
            formula = Formula("field")
        if formula.op == "axis":
            reaches.append(formula.value.domain.ends)
        else:
            is_constant = not (formula.axes or formula.fields) and formula.is_bound
            reaches.append((float(Cells({}).value(formula)[0]),) * 2 if is_constant else (-math.inf, math.inf))
    low, high = (
        np.asarray(family.bounds(*column)[side], float) for side, column in enumerate(zip(*reaches, strict=True))
    )
    return (
        float(np.nan_to_num(low, nan=-np.inf, neginf=-np.inf)),
        float(np.nan_to_num(high, nan=np.inf, posinf=np.inf)),
        family.is_discrete,
    )
