"""A query that could be about an observation already made, or about one more."""

from collections.abc import Iterable

from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Field
from bayescli.model.problem import Evidence, Fact, Model
from bayescli.model.queries import Query


def refuse_two_readings(queries: Iterable[Query], seen: Iterable[Fact], model: Model) -> None:
    """Once a test has been seen, `P(sick | positive)` could mean that test or another."""
    for query in queries:
        if query.unmarked and (
            repeated := query.unmarked.intersection(fact.variable for fact in seen if not isinstance(fact, Evidence))
        ):
            asked, _, given = (part.strip() for part in query.text.strip()[:-1].rpartition("|"))
            given = f"({given})" if {"and", "or"} & set(given.split()) else given
            name = model.variables[min(repeated)].name
            cause = f"{quoted(query.text)} could mean the {name} already observed, or another one"
            remedy = f"write {asked}) for what was observed, or {asked} | next {given}) for one more"
            if any(Field(name) in subject.fields for subject in query.subjects):
                remedy = f"write {asked}): it is about the next {name}, and already follows all that was observed"
            raise InputError(cause, query.place, remedy)
