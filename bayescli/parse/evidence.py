"""Evidence that brings its own likelihood: a number for each hypothesis, or a formula. Also `joint_prior`."""

from fractions import Fraction

from bayescli.model import limits
from bayescli.model.errors import InputError, listed
from bayescli.model.formula import Formula, number, position_of
from bayescli.model.labels import fold
from bayescli.model.problem import Evidence
from bayescli.parse.folding import constant_value
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Node, Scalar, as_list, as_pairs, as_scalar, is_empty
from bayescli.parse.numbers import read_number
from bayescli.parse.resolver import read_formula
from bayescli.parse.rows import by_hypothesis
from bayescli.parse.scope import Scope


def read_evidence(key: Scalar, node: Node, scope: Scope) -> Evidence:
    in_logs = fold(key.text) == "log_likelihood"
    hypothesis = scope.parameters.get("hypothesis")
    if hypothesis is None or (isinstance(node, Scalar) and not is_empty(node)):
        remedy = "there are no `hypotheses` to name, so write a formula or a condition, such as a > b"
        return Evidence(_formula(as_scalar(node, "a formula", remedy), scope), in_logs, node)
    labels = hypothesis.domain.labels
    entries = as_pairs(node, "a number for each hypothesis", f"{key.text}: {{{labels.names[0]}: 0.5, ...}}")
    nodes = [value for _, value in by_hypothesis(entries, labels, "likelihood", key)]
    strengths = [_strength(value, in_logs, scope) for value in nodes]
    numbers = [strength for strength in strengths if not isinstance(strength, Formula)]
    if len(numbers) < len(strengths):
        cases = [
            one if isinstance(one, Formula) else number(float("-inf") if one is None else one) for one in strengths
        ]
        return Evidence(Formula("pick", [position_of(hypothesis.axes[0]), *cases], None, key), in_logs, key)
    odds = next((value for value in nodes if isinstance(value, Scalar) and ":" in value.text), None)
    if odds and any(value is not None and value >= 1 for value in numbers):
        raise InputError("these odds could be a probability or a ratio", odds, "write 3:1 as 3/4, or as 3")
    return Evidence(tuple(numbers), in_logs, key)


def read_joint_prior(node: Node, scope: Scope) -> tuple[Formula, ...]:
    parts = [as_scalar(part, "a formula or a condition", "such as joint_prior: low < high") for part in as_list(node)]
    formulas = [_formula(part, scope, "this prior") for part in parts]
    return tuple(Formula(one.op, one.args, one.value, part) for one, part in zip(formulas, parts, strict=True))


def how_to_relate(condition: str) -> str:
    return f"to condition on it, ask a query such as P(... | {condition})"


def _formula(node: Scalar, scope: Scope, what: str = "this evidence") -> Formula:
    formula = read_formula(node, scope, "prior")
    if fields := sorted(used.name for used in formula.fields if used.kind != "word"):
        remedy = f"observe it instead, as in {{{fields[0]}: ...}}"
        if sum(name in scope.vocabulary.names for name in fields) > 1:
            remedy = how_to_relate(node.text)
        raise InputError(f"{what} mentions the observed field {listed(fields)}", node, remedy)
    return formula


def _strength(node: Node, in_logs: bool, scope: Scope) -> Fraction | Formula | None:
    if in_logs and isinstance(node, Scalar) and fold(node.text) in ("-inf", "-.inf", "-infinity"):
        return None
    if isinstance(node, Scalar) and not is_empty(node) and not read_literal(node.text, node):
        formula = _formula(node, scope)
        if formula.op != "number" or isinstance(formula.value, float):
            return formula
        value = constant_value(formula, node)[0]
    else:
        value = read_number(node, scope.constants).value
    if in_logs and abs(value) > limits.LOG_LIKELIHOOD:
        cause = f"this goes past the limit of {limits.LOG_LIKELIHOOD:,} on the size of a log likelihood"
        raise InputError(cause, node, "write -inf to rule a hypothesis out")
    if value < 0 and not in_logs:
        cause = f"the likelihood {as_scalar(node, 'a number').text} is negative"
        raise InputError(cause, node, "if these are logs, name them log_likelihood")
    return value
