"""The next value of each observed variable, for the default view."""

from collections.abc import Iterator

import numpy as np

from bayescli.answers.mixture import Mixture
from bayescli.answers.points import Points
from bayescli.answers.report import INTERVAL_ENDS, Prediction
from bayescli.answers.unseen import Unseen
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import cell_count, number_text
from bayescli.model.errors import InputError
from bayescli.model.formula import field
from bayescli.model.problem import Outcome, Variable
from bayescli.model.weights import Logs
from bayescli.parse.queries import DEFAULT_LEVEL
from bayescli.parse.vocabulary import Vocabulary

_MOST_OUTCOMES = 13
_MOST_VARIABLES = 8
# Nobody asked for these predictions, so they must not be what makes a run slow. A query has no such bound.
_MOST_TERMS = 2_000_000
_COST_OF_AN_INTERVAL = 40
_COST_OF_AN_INTEGRAL = 500


def predictions(engine: Enumeration, posterior: Posterior) -> Iterator[Prediction]:
    """For the variables that need no covariate, where that is cheap."""
    for position, variable in enumerate(engine.model.variables[:_MOST_VARIABLES]):
        try:
            if (
                not variable.needs
                and variable.law.is_bound
                and (prediction := _prediction(engine, posterior, position))
            ):
                yield prediction
        except InputError:
            continue  # a query for it says why not


def _prediction(engine: Enumeration, posterior: Posterior, position: int) -> Prediction | None:
    variable = engine.model.variables[position]
    if posterior.is_sampled:
        from bayescli.answers.sampled.predictions import sampled_prediction

        is_short = len(variable.outcomes or ()) <= _MOST_OUTCOMES and not _has_formula(variable)
        return sampled_prediction(engine, posterior, variable) if is_short else None
    if any(axis.is_continuous for axis in variable.law.axes):
        return _forecast(engine, posterior, position)
    law, cells = variable.law, cell_count(variable.law.axes)
    is_slow = any(part.op == "density" or (part.op == "family" and part.value.tail is None) for part in law.cases())
    cost = _COST_OF_AN_INTEGRAL if is_slow else 1
    if cells * max(cost, len(variable.outcomes or ())) > _MOST_TERMS:
        return None
    if variable.outcomes:
        return _chances(engine, posterior, position) if len(variable.outcomes) <= _MOST_OUTCOMES else None
    network = posterior.network.in_logs() if engine.is_exact else posterior.network
    mixture = Mixture(engine, network, law, negligible=1e-8)
    low, high = mixture.bounds()
    if mixture.is_discrete and high - low < _MOST_OUTCOMES and cells * _MOST_OUTCOMES <= _MOST_TERMS:
        return _chances(engine, posterior, position)
    mean, variance = mixture.moments()
    prediction = Prediction(variable.name, mean=mean, sd=np.sqrt(variance))
    if mixture.support() is not None or mixture.weighty_cells() * cost * _COST_OF_AN_INTERVAL > _MOST_TERMS:
        return prediction
    first, last = (np.array([mixture.quantile(level)]) for level in INTERVAL_ENDS)
    return prediction._replace(interval=(first, last))


def _forecast(engine: Enumeration, posterior: Posterior, position: int) -> Prediction | None:
    from bayescli.answers.forecast import Forecast

    variable = engine.model.variables[position]
    if len(variable.outcomes or ()) > _MOST_OUTCOMES or _has_formula(variable):
        return None
    columns = Forecast(engine, posterior, position, {}, DEFAULT_LEVEL).at({})
    if variable.outcomes:
        chances = np.array([columns[0, 0], 1 - columns[0, 0]]) if variable.is_bernoulli else columns[:, 0]
        is_known = np.isfinite(chances).all()
        return Prediction(variable.name, variable.outcomes.names, Logs.lift(chances[None])) if is_known else None
    return Prediction(variable.name, mean=columns[0], sd=columns[1], interval=(columns[2], columns[3]))


def _has_formula(variable: Variable) -> bool:
    return any(part.op == "density" for part in variable.law.cases())


def _chances(engine: Enumeration, posterior: Posterior, position: int) -> Prediction:
    variable = engine.model.variables[position]
    unseen = Unseen(engine, posterior, posterior.network, engine.unknowns.bind, 0)
    formulas = unseen.expanded([field(variable.name)], [position], "distribution", None)
    ranked = Points(unseen.network, formulas).ranked()
    vocabulary = Vocabulary(engine.model.variables)
    names = [
        vocabulary.label(Outcome(position, int(at))) if variable.outcomes else number_text(at) for at in ranked.values
    ]
    return Prediction(variable.name, names, ranked.weights)
