"""Questions about a posterior, and what their answers are expected to be."""

from fractions import Fraction
from typing import Literal, NamedTuple

from bayescli.model.errors import Place


class Among(NamedTuple):
    """The hypothesis (`variable` is None), or a variable's next value, is one of `members`; or, if inverted, is not."""

    variable: int | None
    members: frozenset[int]
    inverted: bool = False


class Junction(NamedTuple):
    """All of the parts hold, or any of them does."""

    needs_all: bool
    parts: tuple["Condition", ...]


Condition = Among | Junction
ALWAYS = Junction(needs_all=True, parts=())
NEVER = Junction(needs_all=False, parts=())


def negated(condition: Condition) -> Condition:
    if isinstance(condition, Among):
        return Among(condition.variable, condition.members, not condition.inverted)
    return Junction(not condition.needs_all, tuple(map(negated, condition.parts)))


QueryKind = Literal["P", "odds", "bayes_factor", "evidence", "log_evidence"]


class Query(NamedTuple):
    text: str
    kind: QueryKind
    place: Place
    condition: Condition = ALWAYS
    given: Condition = ALWAYS
    # Variables after the bar that lack `next`: once one has been observed, the query has two readings.
    unmarked: frozenset[int] = frozenset()


class Expectation(NamedTuple):
    """`query relation value`. Equality holds within `tolerance` or, with none, to nine digits."""

    query: Query
    text: str
    place: Place
    relation: str
    value: Fraction | float  # a float only when infinite
    tolerance: Fraction | None = None
