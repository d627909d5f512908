"""The arguments of `bayes calc` to a Problem: a row of priors, and a column of likelihoods for each observation."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from bayescli.model.errors import InputError, counted, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants, Model, Observation, Problem
from bayescli.parse.arguments import cut_at, part_of, read_items
from bayescli.parse.evidence import read_evidence
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, is_empty, scalar_at, typed
from bayescli.parse.numbers import read_number
from bayescli.parse.parameters import read_hypotheses
from bayescli.parse.rows import by_hypothesis, checked_label, is_rest, read_probability
from bayescli.parse.scope import Scope

_PRIORS = "1%,99% or ill=1%,well=rest"
_LIKELIHOODS = "95%,5% or positive:95%,5%"
# It may start with a sign, as ~H does, or with a number, as 6 sides does; but 1 in 6 and 30 percent are no names.
_WORD = re.compile(r"[^\w.]*[^\W\d_]|\d+[- ](?!per ?cent)[^\W\d_]{2}\D*$", re.IGNORECASE)
_NO_LABELS = Labels(())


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
    if len(items) == 1 and (terms := _ratio(items[0])):
        items = _as_shares(terms, constants)
    parts = list(map(_named, items))
    if len(items) > 1 and all(name is None and _is_word(value) for name, value in parts):
        return Items(row, list(items))
    unnamed = [value for name, value in parts if name is None]
    for item, (name, _) in zip(items, parts, strict=True):
        # Each reading is in doubt if the other one is how the rest are written.
        if ":" in item.text and read_literal(item.text, item) and (unnamed if name else all(map(_is_odds, unnamed))):
            raise _two_readings(item, item)
    entries: list[Pair] = [(name or scalar_at(value, f"H{at}"), value) for at, (name, value) in enumerate(parts, 1)]
    for _, value in parts:
        if not is_rest(value, constants):
            _number(value, constants, _PRIORS)
    if len(entries) == 1:
        ((name, value),) = parts
        if is_rest(value, constants):
            raise InputError("there is only one hypothesis", value, f"write the priors like {_PRIORS}")
        read_probability(value, constants)
        entries.append((scalar_at(row, f"not {name.text}" if name else "H2"), scalar_at(row, "rest")))
    return Pairs(row, entries)


def _is_word(item: Scalar) -> bool:
    """A name with no prior, and not a mistyped number."""
    is_formula = any(mark in item.text for mark in "(:%")
    return bool(_WORD.match(item.text)) and not is_formula and not is_rest(item, Constants())


def _ratio(item: Scalar) -> list[Scalar]:
    """The terms of 1:2:3, or none. In 1:50%, the first is a name."""
    terms = [part_of(item, *found.span()) for found in re.finditer(r"(?:^|(?<=:))[^:]*", item.text)]
    are_alike = len({"%" in term.text for term in terms}) == 1
    return terms if len(terms) > 1 and are_alike and all(read_literal(term.text, term) for term in terms) else []


def _as_shares(terms: list[Scalar], constants: Constants) -> list[Scalar]:
    values = [read_number(term, constants).value for term in terms]
    if min(values) < 0 or not (total := sum(values)):
        return terms  # to be refused as any row is
    return [scalar_at(term, str(value / total)) for term, value in zip(terms, values, strict=True)]


def _is_odds(item: Scalar, labels: Labels = _NO_LABELS) -> bool:
    """Whether it could sensibly be. Nobody writes odds of 3:0.25 or 6:0 in a list, so there the number is a name."""
    first, second = cut_at(item, ":")
    if first is None or labels.matches(first.text) or not read_literal(first.text, first):
        return False
    if "/" in item.text or "%" in item.text or ":" in second.text or not (chance := read_literal(second.text, second)):
        return False
    return first.text[0] != "-" and (chance.value >= 1 or (chance.value > 0 and not first.text.isdigit()))


def _two_readings(item: Scalar, odds: Scalar) -> InputError:
    """`odds` is the end of the item."""
    name, value = cut_at(item, ":")
    assert name is not None
    chance = read_number(odds, Constants()).value
    as_name = f"{name.text}:({value.text})" if "=" in name.text else f"{name.text}={value.text}"
    as_odds = f"{item.text.removesuffix(odds.text)}{chance}"
    remedy = f"write {as_name} if {name.text} is a name, or {as_odds} for the odds"
    return InputError(f"{quoted(item.text)} could be a name and a number, or odds", item, remedy)


def _named(item: Scalar, labels: Labels = _NO_LABELS) -> tuple[Scalar | None, Scalar]:
    """`name=value` or, unless it reads as odds, `name:value`."""
    name, value = cut_at(item, "=")
    if name is None and not _is_odds(item, labels):
        name, value = cut_at(item, ":")
    if name:
        checked_label(name)
    return name, value


def _headed(first: Scalar, others: list[Scalar], labels: Labels) -> tuple[Scalar | None, list[Scalar]]:
    """The observation's name, which may be like x=3, and likelihoods that stand in order."""
    name, rest = cut_at(first, "=")
    if not others:
        name, rest = (name, rest) if name or _ratio(first) else cut_at(first, ":")
        others = _ratio(rest)
        rest = others.pop(0) if others else rest
    elif _is_odds(rest, labels) != any(map(_is_odds, others)) and ":" in rest.text and read_literal(rest.text, rest):
        raise _two_readings(first, rest)
    elif not _is_odds(rest, labels) and cut_at(first, ":")[0]:
        name, rest = cut_at(first, ":")
    if name:
        checked_label(name)
    return name, [rest, *others]


def _column(place: Scalar, labels: Labels) -> tuple[str, list[Pair]]:
    """The observation's name, if it has one, and its likelihoods in the order of the hypotheses."""
    first, *others = read_items(place, _LIKELIHOODS)
    parts = [_named(item, labels) for item in others]
    if any(key for key, _ in parts):
        name, rest = cut_at(first, ":")
        if name is None or _named(rest, labels)[0] is None:  # the first name is a hypothesis's own
            name, rest = None, first
        parts.insert(0, _named(rest, labels))
        if stray := next((value for key, value in parts if key is None), None):
            remedy = "name all of them or none; each observation is an argument of its own"
            raise InputError("this likelihood does not name its hypothesis, as others do", stray, remedy)
        entries = by_hypothesis([(key, value) for key, value in parts if key], labels, "likelihood", place)
    else:
        name, values = _headed(first, others, labels)
        if name and labels.matches(name.text) and cut_at(first, "=")[0]:
            remedy = f"name every hypothesis or none; to name the observation, write {name.text}:{values[0].text},..."
            raise InputError(f"only {quoted(name.text)} is named among these likelihoods", name, remedy)
        if len(values) != len(labels):
            cause = f"found {counted(len(values), 'likelihood')} for {len(labels):,} hypotheses"
            remedy = f"give the chance of what was seen under each, with commas and no spaces, like {_LIKELIHOODS}"
            raise InputError(cause, place, remedy)
        entries = [(scalar_at(value, label), value) for label, value in zip(labels.names, values, strict=True)]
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
