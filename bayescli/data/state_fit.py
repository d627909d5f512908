"""Whether a state's facts are of the kind that a problem's variables give. Its checksum cannot tell."""

import numpy as np

from bayescli.data.state import OWN_NUMBERS, State, damaged
from bayescli.data.tally import Tally
from bayescli.model.formula import Field
from bayescli.model.problem import Evidence, Fact, Model, Outcome


def refuse_misfit(state: State, model: Model, path: str) -> None:
    if not all(_fits(fact, tally, model) for tally in state.tallies.values() for fact in tally.counts):
        raise damaged(path)


def _fits(fact: Fact, tally: Tally, model: Model) -> bool:
    assert not isinstance(fact, Evidence)
    variable = model.variables[fact.variable]
    if isinstance(fact, Outcome):
        return not variable.needs
    numeric, own = [need for need in variable.needs if not need.is_label], OWN_NUMBERS[fact.ends]
    sizes = len(variable.needs) - len(numeric), own + len(numeric)
    if (len(fact.labels), fact.width) != sizes or variable.is_urn or variable.frequencies:
        return False
    # Another variable's outcome is kept as its position.
    counts = {Field(one.name): len(one.outcomes) for one in model.variables if one.outcomes}
    named = ((own + at, counts[need]) for at, need in enumerate(numeric) if need in counts and fact in tally.rows)
    return all(np.isin(tally.distinct(fact)[0][:, column], range(count)).all() for column, count in named)
