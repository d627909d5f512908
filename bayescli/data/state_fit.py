"""Whether a state's facts are of the kind that a problem's variables give. Its checksum cannot tell."""

from bayescli.data.state import OWN_NUMBERS, State, damaged
from bayescli.model.problem import Evidence, Fact, Model, Outcome


def refuse_misfit(state: State, model: Model, path: str) -> None:
    if not all(_fits(fact, model) for tally in state.tallies.values() for fact in tally.counts):
        raise damaged(path)


def _fits(fact: Fact, model: Model) -> bool:
    assert not isinstance(fact, Evidence)
    variable = model.variables[fact.variable]
    if isinstance(fact, Outcome):
        return not variable.needs
    labels = sum(need.is_label for need in variable.needs)
    numbers = OWN_NUMBERS[fact.ends] + len(variable.needs) - labels
    return (len(fact.labels), fact.width) == (labels, numbers) and not (variable.is_urn or variable.frequencies)
