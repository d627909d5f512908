"""The arguments of `bayes calc` to a Problem: a row of priors, and a column of likelihoods for each observation."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from bayescli.model.errors import InputError, counted, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants, Model, Observation, Problem
from bayescli.parse.arguments import cut_at, read_items
from bayescli.parse.evidence import read_evidence
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, is_empty, scalar_at, typed
from bayescli.parse.numbers import read_number
from bayescli.parse.parameters import read_hypotheses
from bayescli.parse.rows import by_hypothesis, checked_label, is_rest, read_probability
from bayescli.parse.scope import Scope

_PRIORS = "1%,99% or ill=1%,well=rest"
_LIKELIHOODS = "95%,5% or positive:95%,5%"


class Seen(NamedTuple):
    name: str
    is_named: bool
    likelihoods: Sequence[Fraction]


class Calculation(NamedTuple):
    problem: Problem
    priors: Sequence[Fraction]
    seen: Sequence[Seen]


def read_calculation(priors: str, columns: Sequence[str]) -> Calculation:
    scope, warnings, row = Scope(Constants()), list[str](), typed(priors, "priors")
    parameter = read_hypotheses(_hypotheses(row, scope.constants), None, scope, warnings)
    scope.parameters["hypothesis"], labels = parameter, parameter.domain.labels
    places = [typed(column, f"likelihoods {at}") for at, column in enumerate(columns, 1)]
    observations, seen = [], []
    for at, place in enumerate(places, 1):
        name, entries = _column(place, labels)
        likelihoods = [_likelihood(value, scope.constants) for _, value in entries]
        seen.append(Seen(name or f"observation {at}", bool(name), likelihoods))
        evidence = read_evidence(scalar_at(place, "likelihood"), Pairs(place, entries), scope)
        observations.append(Observation((evidence,), seen[-1].name))
    problem = Problem(
        source=row.source,
        overrides={},
        title="",
        model=Model(scope.constants, labels, (parameter,), {}, (), {}, frozenset()),
        observations=tuple(observations),
        observation_places=tuple(places),
        supplied=frozenset(),
        queries=(),
        expectations=(),
        warnings=tuple(warnings),
    )
    chances = parameter.prior if isinstance(parameter.prior, tuple) else [Fraction(1, len(labels))] * len(labels)
    return Calculation(problem, chances, seen)


def _hypotheses(row: Scalar, constants: Constants) -> Items | Pairs:
    items = read_items(row, _PRIORS)
    parts = list(map(_named, items))
    if len(items) > 1 and all(name is None and _is_word(value) for name, value in parts):
        return Items(row, list(items))
    entries: list[Pair] = [(name or scalar_at(value, f"H{at}"), value) for at, (name, value) in enumerate(parts, 1)]
    for _, value in parts:
        if not is_rest(value, constants):
            _number(value, constants, _PRIORS)
    if len(entries) == 1:  # such as the odds 1:99
        ((name, value),) = parts
        if is_rest(value, constants):
            raise InputError("there is only one hypothesis", value, f"write the priors like {_PRIORS}")
        read_probability(value, constants)
        entries.append((scalar_at(row, f"not {name.text}" if name else "H2"), scalar_at(row, "rest")))
    return Pairs(row, entries)


def _is_word(item: Scalar) -> bool:
    """A name with no prior, and not a mistyped number."""
    is_formula = any(mark in item.text for mark in "(:%")
    return item.text[0].isalpha() and not is_formula and not is_rest(item, Constants())


def _named(item: Scalar) -> tuple[Scalar | None, Scalar]:
    """`name=value` or, unless it reads as odds, `name:value`."""
    name, value = cut_at(item, "=")
    if name is None:
        name, value = cut_at(item, ":")
        if name and read_literal(name.text, name):
            return None, item
    if name:
        checked_label(name)
    return name, value


def _column(place: Scalar, labels: Labels) -> tuple[str, list[Pair]]:
    """The observation's name, if it has one, and its likelihoods in the order of the hypotheses."""
    first, *others = read_items(place, _LIKELIHOODS)
    parts = list(map(_named, others))
    name, rest = cut_at(first, ":") if any(key for key, _ in parts) else _named(first)
    if any(key for key, _ in parts):
        if name is None or _named(rest)[0] is None:  # the first name is a hypothesis's own
            name, rest = None, first
        parts.insert(0, _named(rest))
        if stray := next((value for key, value in parts if key is None), None):
            remedy = "name all of them or none; each observation is an argument of its own"
            raise InputError("this likelihood does not name its hypothesis, as others do", stray, remedy)
        entries = by_hypothesis([(key, value) for key, value in parts if key], labels, "likelihood", place)
    elif name and labels.matches(name.text) and cut_at(first, "=")[0]:
        remedy = f"name every hypothesis or none; to name the observation, write {name.text}:{rest.text},..."
        raise InputError(f"only {quoted(name.text)} is named among these likelihoods", name, remedy)
    elif len(values := [rest, *others]) == len(labels):
        entries = [(scalar_at(value, label), value) for label, value in zip(labels.names, values, strict=True)]
    else:
        cause = f"found {counted(len(values), 'likelihood')} for {len(labels):,} hypotheses"
        remedy = f"give the chance of what was seen under each, with commas and no spaces, like {_LIKELIHOODS}"
        raise InputError(cause, place, remedy)
    if name and re.search(r"[*×]\s*\d+$", name.text):
        remedy = "give the argument once for each time, or raise each likelihood to that power, as in 0.5^3"
        raise InputError("a count does not repeat an observation here", name, remedy)
    return name.text if name else "", entries


def _likelihood(node: Node, constants: Constants) -> Fraction:
    assert isinstance(node, Scalar)
    if is_rest(node, constants):
        remedy = "give a number: they are the chances of one observation under each hypothesis"
        raise InputError('likelihoods need not add up to 1, so there is no "rest"', node, remedy)
    if (value := _number(node, constants, _LIKELIHOODS)) < 0:
        raise InputError(f"the likelihood {node.text} is negative", node, "a likelihood is at least 0")
    return value


def _number(node: Scalar, constants: Constants, example: str) -> Fraction:
    """With advice that suits an argument, where there are no constants and no YAML."""
    if is_empty(node):
        raise InputError("a number is missing here", node, f"write it like {example}")
    try:
        return read_number(node, constants).value
    except InputError as error:
        if "nor a constant" in error.cause:
            error.cause = f"{quoted(node.text)} is not a number"
        raise
