"""`best_option`, `utility`, `information` and `value_of`, for each row of a posterior."""

from bayescli.answers.decisions.choice import FEW_OPTIONS, Choice, expected_utility
from bayescli.answers.decisions.outcomes import Work
from bayescli.answers.decisions.worth import Worth
from bayescli.answers.values import Values, joined, objects
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.queries import Query


def decided(query: Query, engine: Enumeration, posterior: Posterior, exact: bool) -> Values:
    model = engine.model
    are_few = model.decision and model.decision.options.size <= FEW_OPTIONS
    goes_at_once = query.kind == "utility" or (query.kind == "best_option" and are_few)
    if len(posterior) > 1 and (model.has_continuous or not goes_at_once):
        return joined([decided(query, engine, posterior[row : row + 1], exact) for row in range(len(posterior))])
    if query.kind == "utility":
        return expected_utility(query, engine, posterior)
    if query.kind == "best_option":
        return Choice(engine, posterior, query.covariates, exact).best()
    position = [variable.name for variable in model.variables].index(query.subjects[0].value.name)
    worth = Worth(engine, posterior, position, query.covariates, Work())
    return objects([worth.information() if query.kind == "information" else worth.value(exact)])
