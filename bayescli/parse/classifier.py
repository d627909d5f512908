"""The `target` and `weights` keys."""

from collections.abc import Callable

from bayescli.model.errors import InputError, quoted
from bayescli.model.problem import Model
from bayescli.parse.nodes import Node, Scalar, as_pairs, as_scalar, repeat_error
from bayescli.parse.numbers import read_number
from bayescli.parse.vocabulary import Vocabulary


def with_target(model: Model, node: Node) -> Model:
    name = as_scalar(node, "the name of a column")
    if not model.hypotheses:
        raise InputError("`target` names the column of the true hypothesis, and there are none", node, "remove it")
    refuse_evidence(model, name)
    return model._replace(target=name.text.strip())


def refuse_evidence(model: Model, target: Scalar, key: Callable[[str], str] = str) -> None:
    name, used = target.text.strip(), [*(variable.name for variable in model.variables), *model.covariates]
    used += [one.name for variable in model.variables if variable.definition for one in variable.definition.fields]
    if key(name) in map(key, used):
        cause = f"{quoted(name)} holds the answer, and the likelihood uses it too"
        raise InputError(cause, target, "take it out of the likelihood, or name another column")


def with_weights(model: Model, node: Node) -> Model:
    if len(model.parameters) > bool(model.hypotheses):
        raise InputError("`weights` work only where the hypotheses are the only unknown", node, "remove them")
    variables, names = list(model.variables), Vocabulary(model.variables).names
    keys: dict[int, Scalar] = {}
    for key, value in as_pairs(node, "a weight for each observed variable", "weights: {fever: 0.5}"):
        if (at := names.find(key.text)) is None:
            remedy = names.advice(key.text, "observed variables")
            raise InputError(f"{quoted(key.text)} is not an observed variable", key, remedy)
        if at in keys:
            raise repeat_error(key, keys[at])
        keys[at] = key
        if not 0 <= (weight := read_number(value, model.constants).value) <= 1:
            raise InputError("a weight lies between 0 and 1", value, "1 takes a likelihood at face value; 0 ignores it")
        if variables[at].is_urn:
            raise InputError("draws without replacement cannot have a weight", key, "remove it")
        variables[at] = variables[at]._replace(weight=weight)
    return model._replace(variables=tuple(variables))
