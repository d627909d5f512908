"""One observation that has not been made, as a tally."""

from fractions import Fraction

import numpy as np

from bayescli.data.tally import Tally
from bayescli.model.problem import Fact, Model, Outcome, Reading
from bayescli.model.queries import Given


def supposed(model: Model, position: int, value: Fraction | float, given: Given) -> Tally:
    """The value is a number, or the position of a named outcome."""
    variable, tally = model.variables[position], Tally()
    labels = tuple(given[need].value if need in given else need.name for need in variable.needs if need.is_label)
    numbers = [*[value] * (not variable.outcomes), *(given[need].value for need in variable.needs if not need.is_label)]
    fact: Fact = Reading(position, "=", frozenset(), labels, len(numbers))
    if variable.outcomes:
        outcome = int(value)
        fact = (
            Reading(position, "", frozenset([outcome]), labels, len(numbers))
            if variable.needs
            else Outcome(position, outcome)
        )
    tally.counts[fact] = tally.steps = tally.observations = 1
    if numbers:
        tally.add_rows(fact, np.array([numbers], object), np.ones(1, np.int64))
    return tally
