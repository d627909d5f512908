"""Answers to queries, for each row of a posterior."""

import numpy as np

from bayescli.answers.points import UndefinedError
from bayescli.answers.question import Question
from bayescli.answers.unseen import MissingCovariateError
from bayescli.answers.values import Values, is_undefined, joined, objects
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.distributions import IrrationalError
from bayescli.model.errors import ImproperError, InputError, UnconvergedError, quoted
from bayescli.model.method import NO_EVIDENCE
from bayescli.model.problem import Model
from bayescli.model.queries import Query


def answer(query: Query, engine: Enumeration, posterior: Posterior) -> Values:
    try:
        try:
            values = _answer(query, engine, posterior, engine.is_exact)
        except IrrationalError:
            values = _answer(query, engine, posterior, exact=False)
        if is_undefined(values).any() and not query.is_evidence:  # that is null under an improper prior
            raise UndefinedError(
                "it does not exist, or is infinity over infinity", None, "ask for a median or an interval"
            )
    except MissingCovariateError as error:
        text = query.text.strip()
        start = f"{text[:-1]}, " if text.endswith(")") else f"{text}("
        remedy = f"add it as an argument, like {start}{error.remedy})"
        raise InputError(error.cause.replace("this", quoted(query.text), 1), query.place, remedy) from None
    except UndefinedError as error:
        if " is undefined: " in error.cause:  # a query within this one has said so
            raise
        raise UndefinedError(f"{quoted(query.text)} is undefined: {error.cause}", query.place, error.remedy) from None
    except InputError as error:
        if query.plugin == "mean" and "must be a whole number" in error.cause:
            cause = f"{quoted(query.text)} cannot plug in the mean: {error.cause.rpartition(': ')[2]}"
            raise InputError(cause, query.place, "use plugin=map, or the full predictive") from None
        error.place = error.place or query.place
        raise
    return values


def answer_or_blank(query: Query, engine: Enumeration, posterior: Posterior) -> Values:
    """A step on the way may have no answer, though the last must."""
    try:
        return answer(query, engine, posterior)
    except (UndefinedError, ImproperError, UnconvergedError):
        if len(posterior) == 1:
            return objects([None])
    halves = (posterior[: len(posterior) // 2], posterior[len(posterior) // 2 :])
    return joined([answer_or_blank(query, engine, half) for half in halves])


def _answer(query: Query, engine: Enumeration, posterior: Posterior, exact: bool) -> Values:
    if query.needs_rows:
        from bayescli.answers.scores import score

        return objects([score(query.kind, engine, posterior).value])
    if query.weighs_choices:
        from bayescli.answers.decisions.queries import decided

        return decided(query, engine, posterior, exact)
    if query.is_evidence:
        if posterior.is_sampled:
            engine.warnings[f"{query.text} is null: {NO_EVIDENCE}"] = None
        return posterior.evidence if query.kind == "evidence" else posterior.evidence.logs()
    if len(posterior) > 1 and _goes_row_by_row(query, engine.model):
        return joined([_answer(query, engine, posterior[row : row + 1], exact) for row in range(len(posterior))])
    values = _values(query, engine, posterior, exact)
    if len(values) == len(posterior):
        return values
    return values[np.zeros(len(posterior), int)]


def _goes_row_by_row(query: Query, model: Model) -> bool:
    names = {field.name for formula in (*query.subjects, query.condition) if formula for field in formula.fields}
    variables = (variable for variable in model.variables if variable.name in names)
    is_special = bool(query.plugin) or query.kind in ("map", "mle") or model.has_continuous
    return is_special or any(not one.outcomes or one.needs for one in variables)


def _values(query: Query, engine: Enumeration, posterior: Posterior, exact: bool) -> Values:
    if not engine.model.has_continuous:
        return Question(query, engine, posterior, exact).values()
    if not posterior.is_sampled:
        from bayescli.answers.continuous.question import ContinuousQuestion, reaching

        if not (posterior := reaching(query, engine, posterior)).is_sampled:
            return ContinuousQuestion(query, engine, posterior, exact).values()
    from bayescli.answers.sampled.question import SampledQuestion

    return SampledQuestion(query, engine, posterior).values()
