"""What two readings of a problem file, under different constants, have in common."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from bayescli.model.errors import Place
from bayescli.model.formula import ONE, Formula
from bayescli.model.problem import Problem


def read_data_alike(one: Problem, other: Problem) -> bool:
    """Whether the same sources give the same tally, unless the data itself names a constant."""

    def reading(problem: Problem) -> Any:
        model = problem.model
        # All that a reader takes from a law is which labels it knows.
        labels = [node.value for one in model.variables for node in one.law.walk() if node.op in ("member", "same")]
        members = [parameter.members for parameter in model.parameters] if labels else []
        variables = [variable._replace(law=ONE) for variable in model.variables]
        return problem.observations, variables, labels, members, list(model.covariates)

    return _alike(reading(one), reading(other))


def have_same_laws(one: Problem, other: Problem) -> bool:
    return _alike(one.model.variables, other.model.variables)


def have_same_grid(one: Problem, other: Problem) -> bool:
    grids = ([own._replace(prior=None, prior_total=None) for own in side.model.parameters] for side in (one, other))
    return _alike(*grids)


def _alike(one: Any, other: Any) -> bool:
    """Part by part, so that a field that is added later is compared too. Where something was typed does not count."""
    if one is other or (isinstance(one, Place) and isinstance(other, Place)):
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, str | int | float | Fraction | frozenset):
        return bool(one == other or (one != one and other != other))
    if isinstance(one, np.ndarray):
        return bool(np.array_equal(one, other))
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(_alike, one, other))
    if isinstance(one, Mapping):
        return _alike(list(one.items()), list(other.items()))
    parts = _parts(one)
    return bool(parts) and _alike(parts, _parts(other))


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, Formula):
        return [thing.op, thing.value, thing.args]
    names = getattr(thing, "__slots__", None) or getattr(thing, "__dict__", ())
    return [getattr(thing, name) for name in names if not isinstance(getattr(type(thing), name, None), cached_property)]
