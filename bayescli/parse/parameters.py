"""The unknowns: `hypotheses`, `priors` and `parameters`."""

import re
from fractions import Fraction

from bayescli.model import limits
from bayescli.model.axes import Axis, Domain
from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.formula import Formula
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Parameter
from bayescli.parse.calls import family_name, is_family
from bayescli.parse.domains import FORMS, is_range, range_ends, read_domain
from bayescli.parse.literals import DECIMAL, read_literal
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, as_list, as_pairs, as_scalar, keyed, refuse_repeats
from bayescli.parse.numbers import checked_name
from bayescli.parse.resolver import Resolver, read_syntax
from bayescli.parse.rows import by_hypothesis, checked_label, read_row, rescaling_warning
from bayescli.parse.scope import Scope
from bayescli.parse.syntax import Call

KEYS = Labels(["values", "prior", "for", "range"])
_UNSPACED_PRIOR = re.compile(rf"\D[^:]*:{DECIMAL}[%/\d]*")


def read_hypotheses(node: Node, priors: Node | None, scope: Scope, warnings: list[str]) -> Parameter:
    entries: list[Pair] | None = None
    if is_range(node):
        raise InputError(
            "a range is not a list of hypotheses", node, "make it a parameter, like parameters: {N: 1..100}"
        )
    if isinstance(node, Items) and not all(isinstance(item, Pairs) and len(item.pairs) == 1 for item in node.items):
        names = [as_scalar(item, "the name of a hypothesis", 'write "name: prior" for each') for item in node.items]
        if all(name.is_plain and _UNSPACED_PRIOR.fullmatch(name.text) for name in names):
            remedy = "put a space after each colon, or quotes around a label that has one"
            raise InputError(f"{quoted(names[0].text)} is one label to YAML, not a name and a prior", names[0], remedy)
    else:
        example = "[Bowl 1, Bowl 2], or with priors, {sick: 1%, healthy: rest}"
        entries = [pair for item in as_list(node) for pair in as_pairs(item, "a list of hypotheses", example)]
        names = [name for name, _ in entries]
    refuse_repeats(names)
    domain = Domain(Labels(map(checked_label, names)))
    parameter = Parameter("hypothesis", domain, node, axes=(Axis("hypothesis", domain, (0, "")),))
    if priors is not None:
        if entries is not None:
            raise InputError("the priors are given twice", priors, "make `hypotheses` a list, or remove `priors`")
        return _with_row(parameter, _row_entries(priors, domain, "hypotheses"), priors, scope, warnings)
    return parameter if entries is None else _with_row(parameter, entries, node, scope, warnings)


def read_parameters(node: Node, scope: Scope, warnings: list[str]) -> None:
    """Declares each in turn, since a prior may use those above it."""
    entries = as_pairs(node, "a name and values for each parameter", "parameters: {N: 1..1000}")
    for name, _ in entries:
        scope.refuse_taken(name)
        scope.upcoming.add(checked_name(name))
    for name, value in entries:
        parts = (
            keyed(value, KEYS, "a parameter")
            if isinstance(value, Pairs)
            else {"prior" if is_family(value) else "values": value}
        )
        prior = parts.get("prior")
        if "values" in parts and "range" in parts:
            raise InputError(
                "a parameter has `values`, or else a `range`", parts["range"], "a `range` makes it continuous"
            )
        if "values" in parts:
            _refuse_unknown_end(parts["values"], scope, f"cut it with joint_prior: {name.text} <= {{}}")
            domain = read_domain(parts["values"], scope.constants, warnings)
        else:
            from bayescli.parse.continuous import read_support

            domain = read_support(prior, parts.get("range"), scope, name)
        parameter = _with_axes(Parameter(name.text, domain, name), parts.get("for"), scope, warnings)
        scope.upcoming.remove(name.text)
        scope.parameters[name.text] = parameter
        if isinstance(prior, Scalar):
            scope.parameters[name.text] = parameter._replace(prior=_prior_formula(prior, parameter, scope))
        elif prior is not None:
            scope.parameters[name.text] = _with_row(
                parameter, _row_entries(prior, domain, "values"), prior, scope, warnings
            )


def _with_axes(parameter: Parameter, each: Node | None, scope: Scope, warnings: list[str]) -> Parameter:
    rank = len(scope.parameters) + 1
    if each is None:
        return parameter._replace(axes=(Axis(parameter.name, parameter.domain, (rank, "")),))
    if isinstance(each, Scalar) and not is_range(each):
        if read_literal(each.text, each) or not each.text.strip() or each.text in scope.constants:
            raise InputError("`for` takes the name of a field, or labels", each, FORMS.partition(", linspace")[0])
        return parameter._replace(field=each.text)
    _refuse_unknown_end(
        each, scope, "use {} in formulas to leave members out; or write a file for each size, for `bayes compare`"
    )
    labels = read_domain(each, scope.constants, warnings)
    if labels.size > limits.GROUPS:
        raise InputError(f"`for` goes past the limit of {limits.GROUPS:,} labels", each, "use fewer")
    names = enumerate(labels.labels.names)
    axes = (Axis(f"{parameter.name}[{name}]", parameter.domain, (rank, f"{at:09}")) for at, name in names)
    return parameter._replace(axes=tuple(axes), members=labels.labels)


def _refuse_unknown_end(node: Node, scope: Scope, advice: str) -> None:
    words = (word for end in range_ends(node) for word in re.findall(r"\w+", end.text))
    if name := next((word for word in words if word in scope.parameters or word in scope.upcoming), None):
        remedy = f"end it at the largest value, and {advice.replace('{}', name)}"
        raise InputError(f"a range has fixed ends, and {quoted(name)} is a parameter", node, remedy)


def _prior_formula(node: Scalar, parameter: Parameter, scope: Scope) -> Formula | None:
    if fold(node.text) in ("", "flat", "uniform") and not scope.declares(node.text):
        return None
    if parameter.domain.is_continuous:
        from bayescli.parse.continuous import read_dirichlet

        if dirichlet := read_dirichlet(node, parameter, scope):
            return dirichlet
    syntax = read_syntax(node, scope)
    resolver = Resolver(scope, node, "prior", parameter if parameter.is_group else None)
    if not (isinstance(syntax, Call) and (family := family_name(syntax))):
        formula = resolver.whole(syntax)
    elif family == "Flat":
        return None
    elif parameter.domain.is_numeric:
        formula = resolver.family(syntax)
    else:
        raise InputError(f"{family} needs values that are numbers", node, "give labels a row, like {girl: 1, boy: 1}")
    if any(
        node.op == "member" and node.value[0] == parameter.name and node.args[0].op == "label"
        for node in formula.walk()
    ):
        remedy = "for a random walk, give each step a prior, and add the steps up in the likelihood"
        raise InputError(f"the prior of {quoted(parameter.name)} uses another of its own members", node, remedy)
    if strays := sorted(used.name for used in formula.fields if used.name != parameter.field and used.kind != "word"):
        remedy = "a prior is what is believed before any observation: use constants and earlier parameters"
        raise InputError(f"this prior depends on the field {listed(strays)}", node, remedy)
    return formula


def _row_entries(priors: Node, domain: Domain, plural: str) -> list[Pair]:
    example = f"{{{domain.name(0)}: 1%, ...}}"
    if not isinstance(priors, Items):
        entries = as_pairs(priors, "a prior for each one", example)
        return by_hypothesis(entries, domain.labels, "prior", priors, plural)
    if len(priors.items) != domain.size:
        cause = f"the list of priors has {len(priors.items):,} entries, and that of {plural} {domain.size:,}"
        raise InputError(cause, priors, f"every comma starts a new entry; names are safer: {example}")
    return [(as_scalar(item, "a number"), item) for item in priors.items]


def _with_row(parameter: Parameter, entries: list[Pair], place: Place, scope: Scope, warnings: list[str]) -> Parameter:
    owner = "the priors" if parameter.name == "hypothesis" else f"the priors of {quoted(parameter.name)}"
    row = read_row(entries, scope.constants, owner, place, is_complete=True)
    warnings += rescaling_warning(row, owner, place)
    chances: tuple[Fraction, ...] = tuple(row.chances)
    return parameter._replace(prior=chances, prior_total=row.total)
