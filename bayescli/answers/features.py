"""Why a classifier chose its class: one observation's update, a feature at a time."""

from bayescli.answers.report import Working
from bayescli.data.batch import Batch
from bayescli.engines.enumeration import Enumeration
from bayescli.model.axes import number_text
from bayescli.model.problem import Evidence, Outcome
from bayescli.model.weights import Weights
from bayescli.parse.vocabulary import Vocabulary


def feature_steps(engine: Enumeration, step: Batch, prior: Weights) -> tuple[list[str], Working]:
    """What each is called, and a row of the working for each."""
    vocabulary, texts, rows = Vocabulary(engine.model.variables), [], []
    for fact, _, numbers in step.facts():
        text = "its own likelihood"
        if not isinstance(fact, Evidence):
            variable = engine.model.variables[fact.variable]
            is_value = not isinstance(fact, Outcome) and fact.ends == "=" and numbers is not None
            text = (
                f"{variable.name}={number_text(numbers[0, 0])}" if is_value and numbers is not None else variable.name
            )
            text = vocabulary.as_field(fact) if isinstance(fact, Outcome) else text
            text += f", with weight {number_text(variable.weight)}" * (variable.weight != 1)
        likelihood = engine.likelihoods.each(fact, numbers).weights.flat().broadcast(prior.shape) ** step.times[:, None]
        rows.append(
            Working(prior, likelihood, product := prior * likelihood, prior.average(likelihood), product.normalised())
        )
        texts.append(text)
        prior = rows[-1].posterior
    return texts, Working(*(prior.join(column) for column in zip(*rows, strict=True)))
