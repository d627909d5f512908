"""Two models' scores of the same observations, set against each other one observation at a time.

A tally keeps no order, so an observation is known by its value and by the covariates that both models read. That is
enough as long as, among those that look alike, one of the two models gives all the same score.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bayescli.answers.scores import Scored, standard_error
from bayescli.model.fingerprint import digest
from bayescli.model.formula import Field
from bayescli.model.labels import label_key
from bayescli.model.problem import YES, Outcome, Reading, Variable
from bayescli.model.weights import Floats

_ROUNDING = 1e-9


class Points(NamedTuple):
    """One variable's distinct observations."""

    seen: Floats  # [point, 3]: what kind of value, and its two ends
    covariates: Mapping[Field, Floats]
    scores: Floats
    counts: Floats


def outcome_key(fact: Outcome | Reading, variable: Variable) -> float | frozenset[str]:
    """Named outcomes, however a model spells them."""
    assert variable.outcomes is not None
    positions = [fact.value] if isinstance(fact, Outcome) else sorted(fact.outcomes)
    names = [str(int(at == YES)) if variable.is_event else label_key(variable.outcomes.names[at]) for at in positions]
    with suppress(ValueError):
        (name,) = names
        return float(name)
    return frozenset(names)


def points_by_variable(parts: Sequence[Scored], variables: Sequence[Variable]) -> dict[str, Points]:
    each: dict[str, list[Points]] = {}
    # Such a field is held as a position, which another model may number differently.
    named = {variable.name for variable in variables if variable.outcomes}
    for part in parts:
        variable = variables[part.fact.variable]
        each.setdefault(label_key(variable.name), []).append(_points(part, variable, named))
    return {name: _joined(own) for name, own in each.items()}


def difference_error(ours: Mapping[str, Points], theirs: Mapping[str, Points]) -> float:
    """The standard error of the difference of the two sums. NaN if the observations cannot be paired."""
    if not (ours and theirs):
        return math.nan
    pairs = [(own, theirs[name] if len(theirs) > 1 else next(iter(theirs.values()))) for name, own in ours.items()]
    differences, counts = np.hstack([_differences(*pair) for pair in pairs])
    return standard_error(differences, counts)


def _differences(one: Points, other: Points) -> Floats:
    """[difference or count, pair]"""
    shared = sorted(one.covariates.keys() & other.covariates.keys())
    for fields in (shared, []):  # a covariate of one name may have been rescaled for one of the models
        keys = np.vstack(
            [np.column_stack([own.seen, *map(own.covariates.__getitem__, fields)]) for own in (one, other)]
        )
        distinct, groups = np.unique(keys + 0.0, axis=0, return_inverse=True)
        sides = list(zip((one, other), np.split(groups.ravel(), [len(one.scores)]), strict=True))
        sizes = [np.bincount(at, own.counts, len(distinct)) for own, at in sides]
        if not np.array_equal(sizes[0], sizes[1]):
            continue
        means = [np.bincount(at, own.counts * own.scores) / sizes[0] for own, at in sides]
        offsets = [own.scores - mean[at] for (own, at), mean in zip(sides, means, strict=True)]
        varies = [np.bincount(at, np.abs(own) > _ROUNDING) > 0 for (_, at), own in zip(sides, offsets, strict=True)]
        if (varies[0] & varies[1]).any():
            break
        (_, first), (_, second) = sides
        return np.hstack(
            [
                np.array([one.scores - means[1][first], one.counts])[:, ~varies[1][first]],
                np.array([means[0][second] - other.scores, other.counts])[:, varies[1][second]],
            ]
        )
    return np.full((2, 1), np.nan)


def _points(part: Scored, variable: Variable, named: set[str]) -> Points:
    fact, numbers, counts, scores = part
    seen, columns = np.zeros((len(counts), 3)), [] if numbers is None else list(numbers.T)
    needs = [need for need in variable.needs if not need.is_label]
    own = len(columns) - len(needs)
    if isinstance(fact, Reading) and fact.ends:
        seen[:] = np.column_stack([np.full(len(counts), _code(fact.ends)), columns[0], columns[own - 1]])
    elif isinstance(key := outcome_key(fact, variable), float):
        seen[:] = _code("="), key, key
    else:
        seen[:, 0] = _code(sorted(key))
    covariates = {need: column for need, column in zip(needs, columns[own:], strict=True) if need.name not in named}
    labels = zip((need for need in variable.needs if need.is_label), getattr(fact, "labels", ()), strict=True)
    covariates |= {need: np.full(len(counts), _code(label_key(text))) for need, text in labels}
    return Points(seen, covariates, np.broadcast_to(scores, len(counts)), counts.astype(float))


def _joined(parts: Sequence[Points]) -> Points:
    seen, covariates, scores, counts = zip(*parts, strict=True)
    columns = {field: np.concatenate([one[field] for one in covariates]) for field in covariates[0]}
    return Points(np.vstack(seen), columns, np.concatenate(scores), np.concatenate(counts))


def _code(text: str | list[str]) -> float:
    return float(int(digest(text)[:13], 16))
