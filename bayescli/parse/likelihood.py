"""The `likelihood` and `without_replacement` keys, as variables with their tables."""

from fractions import Fraction

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Variable
from bayescli.parse.nodes import Node, Pair, Pairs, Scalar, as_list, as_pairs, as_scalar, is_empty, scalar_at
from bayescli.parse.numbers import Constants
from bayescli.parse.rows import by_hypothesis, checked_label, read_probability, read_row, rescaling_warning
from bayescli.parse.typos import is_slip, lookalikes

_ROW = "{vanilla: 30, chocolate: 10}"
_MOST_RESCALING_WARNINGS = 5


def read_variables(
    likelihood: Node | None, urns: Node | None, hypotheses: Labels, constants: Constants, warnings: list[str]
) -> tuple[Variable, ...]:
    models: list[Pair] = []
    if likelihood is not None and not is_empty(likelihood):
        models = as_pairs(likelihood, "a row for each hypothesis", f"{hypotheses.names[0]}: {_ROW}")
        if _is_single_table(models, hypotheses):
            models = [(scalar_at(likelihood, "outcome"), likelihood)]
    urn_places = _read_urns(urns, Labels(checked_label(name) for name, _ in models))
    variables = []
    for position, (name, model) in enumerate(models):
        if isinstance(model, Scalar) and "(" in model.text:
            remedy = f"give a row for each hypothesis, like {hypotheses.names[0]}: {_ROW}"
            raise InputError("this version has no distribution families or formula likelihoods", model, remedy)
        entries = as_pairs(model, "a row or a probability for each hypothesis", f"{hypotheses.names[0]}: {_ROW}")
        is_event = all(isinstance(value, Scalar) for _, value in entries)
        entries = by_hypothesis(entries, hypotheses, "probability" if is_event else "row", name)
        if not is_event:
            variables.append(_read_table(name.text, entries, constants, position in urn_places, warnings))
        elif position in urn_places:
            cause = f"{quoted(name.text)} is a yes-or-no event, which has no counts to use up"
            raise InputError(cause, urn_places[position], f"give each hypothesis a row of counts, like {_ROW}")
        else:
            variables.append(_read_event(name.text, entries, constants))
    return tuple(variables)


def _is_single_table(entries: list[Pair], hypotheses: Labels) -> bool:
    """Whether the keys are meant as hypotheses, even if one is misspelt, and not as variables."""
    others = [key.text for key, _ in entries if hypotheses.find(key.text) is None]
    if not others:
        return True
    are_keyed_by_hypothesis = [
        isinstance(value, Pairs) and any(hypotheses.find(key.text) is not None for key, _ in value.pairs)
        for _, value in entries
    ]
    if len(others) == len(entries):
        # Every key is misspelt, or else every row's is. Only a variable has rows within rows.
        return not any(are_keyed_by_hypothesis) and len(entries) == len(hypotheses) > 1 and _are_rows(entries)
    # A variable may share a hypothesis's name, as an alert may be named after the part that it watches.
    if not all(are_keyed_by_hypothesis):
        return True
    return _are_rows(entries) and any(is_slip(other, hypotheses.nearest(other) or "") for other in others)


def _are_rows(entries: list[Pair]) -> bool:
    return all(isinstance(row, Pairs) and all(isinstance(cell, Scalar) for _, cell in row.pairs) for _, row in entries)


def _read_urns(node: Node | None, names: Labels) -> dict[int, Place]:
    if node is None:
        return {}
    if isinstance(node, Scalar) and names.find(node.text) is None:
        if fold(node.text) in ("true", "yes"):
            return dict.fromkeys(range(len(names)), node)
        if fold(node.text) in ("false", "no"):
            return {}
    urns: dict[int, Place] = {}
    for item in as_list(node):
        name = as_scalar(item, "the name of an observed variable")
        position = names.find(name.text)
        if position is None:
            cause = f"{quoted(name.text)} is not an observed variable"
            raise InputError(cause, name, names.advice(name.text, "observed variables"))
        urns[position] = name
    return urns


def _read_event(name: str, entries: list[Pair], constants: Constants) -> Variable:
    yes = {hypothesis: read_probability(value, constants) for hypothesis, (_, value) in enumerate(entries)}
    no = {hypothesis: 1 - chance for hypothesis, chance in yes.items()}
    return Variable(name, Labels(["yes", "no"]), (yes, no), (None,) * len(entries), is_event=True)


def _read_table(name: str, entries: list[Pair], constants: Constants, is_urn: bool, warnings: list[str]) -> Variable:
    rows = [as_pairs(row, f"a row of outcomes for {quoted(key.text)}", _ROW) for key, row in entries]
    first_mentions: dict[str, Scalar] = {}
    chances: dict[str, dict[int, Fraction]] = {}
    mentioned_by: dict[str, set[int]] = {}
    for hypothesis, row in enumerate(rows):
        for outcome, _ in row:
            if outcome.text not in first_mentions:
                first_mentions[checked_label(outcome)] = outcome
                chances[outcome.text], mentioned_by[outcome.text] = {}, set()
            mentioned_by[outcome.text].add(hypothesis)
    if all(len(row) < len(chances) for row in rows):
        _refuse_typos(list(first_mentions.values()), mentioned_by)

    totals = []
    rescalings = []
    for hypothesis, ((key, _), row) in enumerate(zip(entries, rows, strict=True)):
        owner = f"the likelihoods under {quoted(key.text)}"
        read = read_row(row, constants, owner, key, is_complete=len(row) == len(chances), is_urn=is_urn)
        if is_urn and (read.total or 0) > limits.URN_ITEMS:
            cause = f"this urn goes past the limit of {limits.URN_ITEMS:,} items"
            raise InputError(cause, key, "one this large hardly changes: remove it from without_replacement")
        totals.append(read.total)
        rescalings += rescaling_warning(read, owner, key)
        for (outcome, _), chance in zip(row, read.chances, strict=True):
            chances[outcome.text][hypothesis] = chance
    warnings += rescalings[:_MOST_RESCALING_WARNINGS]
    if len(rescalings) > _MOST_RESCALING_WARNINGS:
        warnings.append(f"in all, {len(rescalings):,} rows of {quoted(name)} were rescaled to 1")
    return Variable(name, Labels(chances), tuple(chances.values()), tuple(totals), is_urn=is_urn)


def _refuse_typos(outcomes: list[Scalar], mentioned_by: dict[str, set[int]]) -> None:
    for first, second in lookalikes([outcome.text for outcome in outcomes]):
        usual, odd = outcomes[first], outcomes[second]
        if mentioned_by[usual.text].isdisjoint(mentioned_by[odd.text]):
            if len(mentioned_by[odd.text]) > len(mentioned_by[usual.text]):
                usual, odd = odd, usual
            cause = f"{quoted(odd.text)} looks like a typo for {quoted(usual.text)} (line {usual.line_number})"
            remedy = f"spell them alike or, if they do differ, add {quoted(usual.text + ': 0')} to this row"
            raise InputError(cause, odd, remedy)
