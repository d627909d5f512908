"""Rows of outcomes, one for each hypothesis: their outcomes, and their numbers where all are constants."""

from fractions import Fraction

from bayescli.model import limits
from bayescli.model.errors import InputError, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants, Table
from bayescli.parse.nodes import Pair, Scalar
from bayescli.parse.rows import Shares, checked_label, read_probability, read_row, rescaling_warning
from bayescli.parse.typos import lookalikes

_MOST_RESCALING_WARNINGS = 5


def outcomes_of(rows: list[list[Pair]]) -> Labels:
    first_mentions: dict[str, Scalar] = {}
    for row in rows:
        for outcome, _ in row:
            if outcome.text not in first_mentions:
                first_mentions[checked_label(outcome)] = outcome
    if all(len(row) < len(first_mentions) for row in rows):
        _refuse_typos(list(first_mentions.values()), rows)
    return Labels(first_mentions)


def event_table(entries: list[Pair], constants: Constants) -> Table:
    yes = {hypothesis: read_probability(value, constants) for hypothesis, (_, value) in enumerate(entries)}
    return Table((yes, {hypothesis: 1 - chance for hypothesis, chance in yes.items()}), (None,) * len(entries))


def constant_row(
    key: Scalar, row: list[Pair], outcomes: int, constants: Constants, is_urn: bool, warnings: list[str]
) -> Shares:
    owner = f"the likelihoods under {quoted(key.text)}"
    shares = read_row(row, constants, owner, key, is_complete=len(row) == outcomes, is_urn=is_urn)
    if is_urn and (shares.total or 0) > limits.URN_ITEMS:
        cause = f"this urn goes past the limit of {limits.URN_ITEMS:,} items"
        raise InputError(cause, key, "one this large hardly changes: remove it from without_replacement")
    warnings += rescaling_warning(shares, owner, key)
    return shares


def constant_table(
    keys: list[Scalar],
    rows: list[list[Pair]],
    outcomes: Labels,
    constants: Constants,
    is_urn: bool,
    warnings: list[str],
) -> Table:
    chances: dict[str, dict[int, Fraction]] = {name: {} for name in outcomes.names}
    totals = []
    rescalings: list[str] = []
    for hypothesis, (key, row) in enumerate(zip(keys, rows, strict=True)):
        shares = constant_row(key, row, len(chances), constants, is_urn, rescalings)
        totals.append(shares.total)
        for (outcome, _), chance in zip(row, shares.chances, strict=True):
            chances[outcome.text][hypothesis] = chance
    warnings += rescalings[:_MOST_RESCALING_WARNINGS]
    if len(rescalings) > _MOST_RESCALING_WARNINGS:
        warnings.append(f"in all, {len(rescalings):,} rows of this table were rescaled to 1")
    return Table(tuple(chances.values()), tuple(totals))


def _refuse_typos(outcomes: list[Scalar], rows: list[list[Pair]]) -> None:
    mentioned_by: dict[str, set[int]] = {outcome.text: set() for outcome in outcomes}
    for hypothesis, row in enumerate(rows):
        for outcome, _ in row:
            mentioned_by[outcome.text].add(hypothesis)
    for first, second in lookalikes([outcome.text for outcome in outcomes]):
        usual, odd = outcomes[first], outcomes[second]
        if mentioned_by[usual.text].isdisjoint(mentioned_by[odd.text]):
            if len(mentioned_by[odd.text]) > len(mentioned_by[usual.text]):
                usual, odd = odd, usual
            cause = f"{quoted(odd.text)} looks like a typo for {quoted(usual.text)} (line {usual.line_number})"
            remedy = f"spell them alike or, if they do differ, add {quoted(usual.text + ': 0')} to this row"
            raise InputError(cause, odd, remedy)
