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
    options = read_domain(parts["options"], scope.constants, warnings) if "options" in parts else None
    if options and options.size > limits.OPTIONS:
        cause = f"{options.size:,} options go past the limit of {limits.OPTIONS:,}"
        raise InputError(cause, parts["options"], "use fewer, further apart")
    if options and (isinstance(utility, Scalar) or _names_hypotheses(utility, scope)):
        return _with_formula(options, utility, scope)
    entries = as_pairs(utility, "a utility for each option", _NAMED)
    if options:
        entries = by_hypothesis(entries, options.labels, "utility", utility, "options")
    refuse_repeats([name for name, _ in entries])
    if _names_hypotheses(utility, scope) and _has_options_inside(entries, scope):
        raise InputError("the hypotheses stand where the options should", utility, f"write it like {_NAMED}")
    names = Labels(checked_label(name) for name, _ in entries)
    return Decision(options or Domain(names), tuple(_utility(value, scope) for _, value in entries), node)


def _names_hypotheses(node: Node, scope: Scope) -> bool:
    hypothesis = scope.parameters.get("hypothesis")
    names = [name.text for name, _ in node.pairs] if isinstance(node, Pairs) else []
    return bool(hypothesis and names and all(hypothesis.domain.labels.matches(name) for name in names))


def _has_options_inside(entries: list[tuple[Scalar, Node]], scope: Scope) -> bool:
    return all(isinstance(value, Pairs) and not _names_hypotheses(value, scope) for _, value in entries)


def _with_formula(options: Domain, node: Node, scope: Scope) -> Decision:
    if scope.declares(OPTION):
        raise InputError(f"the name {quoted(OPTION)} is already taken", node, "here it is the option: rename the other")
    formula = _utility(node, scope, OPTION)
    if not any(need.name == OPTION for variable in scope.vocabulary.variables for need in variable.needs):
        scope.covariates.pop(OPTION, None)
    needs = {need for one in (formula, *(one.law for one in scope.vocabulary.variables)) for need in one.fields}
    uses = [need for need in needs if need.name == OPTION]
    if not uses:
        raise InputError("this utility is the same for every option", node, f"use `option` in it: {_BY_FORMULA}")
    if not (options.is_numeric or all(need.is_label for need in uses)):
        remedy = 'compare it, as in option == "treat"; or give a utility for each option'
        raise InputError("the options are labels, and `option` cannot stand as a number", node, remedy)
    return Decision(options, formula, node)


def _utility(node: Node, scope: Scope, free: str = "") -> Formula:
    if isinstance(node, Scalar) or "hypothesis" not in scope.parameters:
        return _formula(node, scope, free)
    hypothesis = scope.parameters["hypothesis"]
    entries = as_pairs(node, "a number, a formula, or one for each hypothesis", _NAMED)
    cases = [
        _formula(value, scope, free) for _, value in by_hypothesis(entries, hypothesis.domain.labels, "utility", node)
    ]
    which = position_of(hypothesis.axes[0])
    if all(case.op == "number" for case in cases):
        return table(np.array([case.value for case in cases], object), which)
    return Formula("pick", [which, *cases], None, node)


def _formula(node: Node, scope: Scope, free: str) -> Formula:
    scalar = as_scalar(node, "a formula", "there are no `hypotheses` to name, so write a number or a formula")
    if is_empty(scalar):
        raise InputError("a utility is missing here", node, "give a number or a formula")
    known = {free, *scope.covariates}
    formula = read_formula(scalar, scope, "model")
    for name, error in scope.covariates.items():
        if name not in known:
            error.cause = error.cause.replace(", and no observation supplies it", "")
            error.remedy = error.remedy.replace(", or give it as a field of each observation", " under `constants`")
            raise error
    return formula
