"""`decision`: the options, and what each is worth."""

import numpy as np

from bayescli.model import limits
from bayescli.model.axes import Domain
from bayescli.model.decision import OPTION, Decision
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Formula, position_of, table
from bayescli.model.labels import Labels
from bayescli.parse.domains import read_domain
from bayescli.parse.nodes import Node, Pairs, Scalar, as_pairs, as_scalar, is_empty, keyed, refuse_repeats
from bayescli.parse.numbers import checked_name
from bayescli.parse.resolver import read_formula
from bayescli.parse.rows import by_hypothesis, checked_label
from bayescli.parse.scope import Scope

KEYS = Labels(["options", "utility"])
_NAMED = "decision: {utility: {treat: {sick: 80, healthy: -10}, wait: 0}}"
_BY_FORMULA = "decision: {options: 0..10, utility: -abs(option - x)}"


def read_decision(node: Node, scope: Scope, warnings: list[str]) -> Decision:
    as_pairs(node, "`utility`, and perhaps `options`", _NAMED)
    assert isinstance(node, Pairs)
    parts = keyed(node, KEYS, "a decision")
    if "utility" not in parts or ("options" not in parts and isinstance(parts["utility"], Scalar)):
        missing = "options" if "utility" in parts else "utility"
        raise InputError(f"this decision has no `{missing}`", node, f"write it like {_BY_FORMULA}\nor like {_NAMED}")
    utility = parts["utility"]
    name, values = OPTION, parts.get("options")
    if isinstance(values, Pairs) and len(values.pairs) == 1:
        name, values = checked_name(values.pairs[0][0]), values.pairs[0][1]
    options = values and read_domain(values, scope.constants, warnings)
    if options and options.size > limits.OPTIONS:
        cause = f"{options.size:,} options go past the limit of {limits.OPTIONS:,}"
        raise InputError(cause, parts["options"], "use fewer, further apart")
    if options and (isinstance(utility, Scalar) or _names_hypotheses(utility, scope)):
        return _with_formula(options, name, utility, scope)
    entries = as_pairs(utility, "a utility for each option", _NAMED)
    if options:
        entries = by_hypothesis(entries, options.labels, "utility", utility, "options")
    refuse_repeats([key for key, _ in entries])
    if _names_hypotheses(utility, scope) and _has_options_inside(entries, scope):
        raise InputError("the hypotheses stand where the options should", utility, f"write it like {_NAMED}")
    names = Labels(checked_label(key) for key, _ in entries)
    return Decision(options or Domain(names), tuple(_utility(value, scope) for _, value in entries), node)


def _names_hypotheses(node: Node, scope: Scope) -> bool:
    hypothesis = scope.parameters.get("hypothesis")
    names = [name.text for name, _ in node.pairs] if isinstance(node, Pairs) else []
    return bool(hypothesis and names and all(hypothesis.domain.labels.matches(name) for name in names))


def _has_options_inside(entries: list[tuple[Scalar, Node]], scope: Scope) -> bool:
    return all(isinstance(value, Pairs) and not _names_hypotheses(value, scope) for _, value in entries)


def _with_formula(options: Domain, name: str, node: Node, scope: Scope) -> Decision:
    if taken := next((one for one in (OPTION, name) if scope.declares(one)), None):
        raise InputError(f"the name {quoted(taken)} is already taken", node, "here it is the option: rename the other")
    formula, laws = _utility(node, scope, OPTION, name), [variable.law for variable in scope.vocabulary.variables]
    for own in {OPTION, name} - {need.name for law in laws for need in law.fields}:
        scope.covariates.pop(own, None)
    uses = [need for one in (formula, *laws) for need in one.fields if need.name in (OPTION, name)]
    if not uses:
        raise InputError("this utility is the same for every option", node, f"use `{name}` in it: {_BY_FORMULA}")
    if not (options.is_numeric or all(need.is_label for need in uses)):
        remedy = f'compare it, as in {name} == "treat"; or give a utility for each option'
        raise InputError(f"the options are labels, and `{name}` cannot stand as a number", node, remedy)
    for sides in (part.args for part in formula.walk() if part.op == "same" and part.value is None):
        first, second = (side.value if side.op == "label" else side.value.name for side in sides)
        other = second if first in (OPTION, name) else first if second in (OPTION, name) else None
        if other and not options.labels.matches(other) and other not in scope.covariates:
            raise InputError(f"{quoted(other)} is not an option", node, options.labels.advice(other, "options"))
    return Decision(options, formula, node, name)


def _utility(node: Node, scope: Scope, *free: str) -> Formula:
    if isinstance(node, Scalar) or "hypothesis" not in scope.parameters:
        return _formula(node, scope, *free)
    hypothesis = scope.parameters["hypothesis"]
    entries = as_pairs(node, "a number, a formula, or one for each hypothesis", _NAMED)
    cases = [
        _formula(value, scope, *free) for _, value in by_hypothesis(entries, hypothesis.domain.labels, "utility", node)
    ]
    which = position_of(hypothesis.axes[0])
    if all(case.op == "number" for case in cases):
        return table(np.array([case.value for case in cases], object), which)
    return Formula("pick", [which, *cases], None, node)


def _formula(node: Node, scope: Scope, *free: str) -> Formula:
    scalar = as_scalar(node, "a formula", "there are no `hypotheses` to name, so write a number or a formula")
    if is_empty(scalar):
        raise InputError("a utility is missing here", node, "give a number or a formula")
    known = {*free, *scope.covariates}
    formula = read_formula(scalar, scope, "model")
    for name, error in scope.covariates.items():
        if name not in known:
            error.cause = error.cause.replace(", and no observation supplies it", "")
            error.remedy = error.remedy.replace(", or give it as a field of each observation", " under `constants`")
            raise error
    return formula
