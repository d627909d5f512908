"""A variable's next value for the default view, from the draws that there are."""

import math

import numpy as np

from bayescli.answers.points import UndefinedError
from bayescli.answers.report import Prediction
from bayescli.answers.sampled.question import SampledQuestion
from bayescli.answers.sampled.weighted import Weighted
from bayescli.answers.values import objects
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.formula import field
from bayescli.model.problem import Variable
from bayescli.model.queries import Query
from bayescli.model.weights import Logs
from bayescli.parse.queries import DEFAULT_LEVEL


def sampled_prediction(engine: Enumeration, posterior: Posterior, variable: Variable) -> Prediction:
    def question(kind: str) -> SampledQuestion:
        query = Query(variable.name, kind, variable.place, (field(variable.name),), level=DEFAULT_LEVEL)
        return SampledQuestion(query, engine, posterior)

    def answer(kind: str) -> object:
        try:
            return question(kind).answer(points)
        except UndefinedError:
            return math.nan

    points = question("mean").points()
    if variable.outcomes:
        events = (points.columns[0] == at for at in range(len(variable.outcomes)))
        chances = [Weighted([event * 1.0], points.weights).mean() for event in events]
        error = max(chance.error for chance in chances)
        return Prediction(variable.name, variable.outcomes.names, Logs.lift(np.array([chances])), error=error)
    low, high = points.quantiles([float(1 - DEFAULT_LEVEL) / 2, float(1 + DEFAULT_LEVEL) / 2])
    mean, sd = (objects([answer(kind)]) for kind in ("mean", "sd"))
    return Prediction(variable.name, mean=mean, sd=sd, interval=(objects([low]), objects([high])))
