"""What a sweep shows if nothing is asked: any best option, each label's probability, and each number's mean."""

from collections.abc import Iterator

from bayescli.answers.overview import MOST_LISTED
from bayescli.engines.posterior import Posterior
from bayescli.model.decision import Decision
from bayescli.model.formula import position_of, value_of
from bayescli.model.queries import Query
from bayescli.parse.labelled import Labelled

_MOST_UTILITIES = 4


def default_queries(posterior: Posterior, decision: Decision | None) -> Iterator[Query]:
    if decision:
        options = decision.options
        yield Query("best_option", "best_option", decision.place, labels=None if options.is_numeric else options.labels)
        yield from (decision.query(at, {}) for at in range(options.size) if options.size <= _MOST_UTILITIES)
    for axis in posterior.axes:
        parameter = posterior.unknowns.owner(axis)
        if axis.domain.is_numeric:
            yield Query(f"mean({axis.name})", "mean", parameter.place, (value_of(axis),))
        elif axis.size > MOST_LISTED:
            yield Query(f"mode({axis.name})", "mode", parameter.place, (position_of(axis),), labels=axis.domain.labels)
        else:
            owner = "" if axis.name == "hypothesis" else f"{axis.name} == "
            subject = Labelled.parameter(parameter, position_of(axis))
            for at, name in enumerate(axis.domain.labels.names):
                yield Query(f"P({owner}{name})", "P", parameter.place, (subject.is_at(at),))
