"""The names and arguments of functions and families."""

import re
from fractions import Fraction
from functools import cache

from bayescli.model.errors import InputError, Place, counted, quoted
from bayescli.model.family import Family
from bayescli.model.functions import ARITIES
from bayescli.model.labels import Labels
from bayescli.parse.formula import parse_formula
from bayescli.parse.nodes import Node, Scalar
from bayescli.parse.other_names import translation
from bayescli.parse.syntax import Argument, Call, Chain, Number, Syntax

_STARTS_WITH_A_CALL = re.compile(r"\s*(\w+)\s*\(.*\)\s*", re.DOTALL)
_OTHER_KEYWORDS = {("Normal", "mu"): "mean", ("Normal", "sigma"): "sd", ("HalfNormal", "sigma"): "sd"}


@cache
def _families() -> dict[str, Family]:
    from bayescli.model.families import FAMILIES

    return FAMILIES


@cache
def _family_names() -> Labels:
    return Labels([*_families(), "Categorical", "Dirichlet", "Flat", "KDE"])


def extreme_name(syntax: Call) -> str:
    """Max or Min, if it calls one of those or else the function of that name."""
    return name if (name := syntax.name.title()) in ("Max", "Min") else ""


def family_name(syntax: Syntax | None) -> str | None:
    """The family that this calls, if it does. `gamma` with one argument is the function, and so is `max` of numbers."""
    if isinstance(syntax, Call) and (extreme := extreme_name(syntax)):
        is_drawn = any(family_name(one.value) or one.keyword in ("distribution", "n") for one in syntax.arguments)
        return extreme if is_drawn else None
    if not isinstance(syntax, Call) or (syntax.name == "gamma" and len(syntax.arguments) == 1):
        return None
    position = _family_names().find(syntax.name)
    return None if position is None else _family_names().names[position]


def is_family(node: Node) -> bool:
    call = _STARTS_WITH_A_CALL.fullmatch(node.text) if isinstance(node, Scalar) else None
    if not call or call[1].lower() in ("linspace", "geomspace"):
        return False
    return bool(family_name(parse_formula(call[0], node) if extreme_name(bare := Call(call[1], ())) else bare))


def family_arguments(syntax: Call, place: Place) -> tuple[Family, list[Syntax]]:
    name = family_name(syntax)
    if name not in _families():
        remedy = "Flat and Dirichlet are priors of continuous parameters, and Categorical is a variable's whole model"
        raise InputError(f"{name} cannot be used here", place, remedy)
    family = _families()[name]
    names = list(family.parameters)
    signature = f"write {name}({', '.join(names)})" + ", or scale= in place of the rate" * (name == "Gamma")
    found = named_arguments(syntax, family.name, names, signature, place)
    if missing := [keyword for keyword in names if keyword not in found]:
        raise InputError(f"{name} needs its argument {quoted(missing[0])}", place, signature)
    return family, [found[keyword] for keyword in names]


def named_arguments(syntax: Call, name: str, names: list[str], signature: str, place: Place) -> dict[str, Syntax]:
    found: dict[str, Syntax] = {}
    for at, argument in enumerate(syntax.arguments):
        keyword, value = argument.keyword or (names[at] if at < len(names) else ""), _formula(argument, place)
        if not keyword:
            raise InputError(
                f"{name} takes {counted(len(names), 'argument')}, not {len(syntax.arguments)}", place, signature
            )
        if (name, keyword) == ("Gamma", "scale"):
            keyword, value = "rate", Chain(("^",), (value, Number("-1", Fraction(-1))))
        keyword = _OTHER_KEYWORDS.get((name, keyword), keyword)
        if keyword not in names:
            raise InputError(f"{name} has no argument {quoted(keyword)}", place, signature)
        if keyword in found:
            raise InputError(f"the {keyword} of {name} is given twice", place, signature)
        found[keyword] = value
    return found


def function_arguments(syntax: Call, place: Place) -> tuple[str, list[Syntax]]:
    name, count = syntax.name.lower(), len(syntax.arguments)
    if family := family_name(syntax):
        remedy = f"write pdf({family}(...), x) for its density at x, or cdf or sf for its tails"
        raise InputError(f"{family}(...) is a distribution, and a number is needed here", place, remedy)
    if name not in ARITIES:
        known = Labels([*ARITIES, *(other for other in _family_names().names if other != "Gamma")])
        nearest = known.nearest(name)
        is_product = count == 1 and not nearest and len(name) <= 2
        remedy = translation(name) or (
            f"multiplication needs its star: {syntax.name} * (...)"
            if is_product
            else f"did you mean {quoted(nearest)}?"
            if nearest
            else f"the functions are {', '.join(ARITIES)}"
        )
        raise InputError(f"{quoted(syntax.name)} is not a function or a family", place, remedy)
    wanted = ARITIES[name]
    if count != (wanted or max(2, count)) or any(argument.keyword for argument in syntax.arguments):
        takes = "two or more arguments" if wanted is None else counted(wanted, "argument")
        form = {4: "expression, i, from, to", 1: "x"}.get(wanted or 0, "a, b" if name[-1] != "f" else "Normal(0, 1), x")
        raise InputError(f"{name}() takes {takes}, by position", place, f"write {name}({form})")
    return name, [_formula(argument, place) for argument in syntax.arguments]


def _formula(argument: Argument, place: Place) -> Syntax:
    if argument.value is None:
        raise InputError(f"cannot read the argument {quoted(argument.text)}", place, "write a number or a formula")
    return argument.value
