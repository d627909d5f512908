"""A problem file's keys to a Problem."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from bayescli.model.errors import InputError, Source, whole_file
from bayescli.model.labels import Labels
from bayescli.model.problem import Model, Problem
from bayescli.parse.classifier import with_target, with_weights
from bayescli.parse.evidence import read_joint_prior
from bayescli.parse.expectations import read_expectation
from bayescli.parse.likelihood import read_variables
from bayescli.parse.listing import read_listing
from bayescli.parse.nodes import Items, Node, Pairs, Scalar, as_list, as_pairs, as_scalar, described, is_empty, keyed
from bayescli.parse.numbers import checked_name, read_constants
from bayescli.parse.observations import ObservationReader
from bayescli.parse.parameters import read_hypotheses, read_parameters
from bayescli.parse.queries import read_query
from bayescli.parse.resolver import read_definition
from bayescli.parse.scope import Scope
from bayescli.parse.vocabulary import Vocabulary
from bayescli.parse.yaml_errors import hidden_cause
from bayescli.parse.yaml_reader import read_yaml

if TYPE_CHECKING:
    from bayescli.model.samples import ColumnReader

_TEXT_KEYS = ("title", "description", "source")
KEYS = Labels(
    [
        *_TEXT_KEYS,
        *("constants", "samples", "hypotheses", "priors", "parameters", "joint_prior", "define", "likelihood"),
        *("without_replacement", "weights", "target", "observations", "decision", "queries", "expect"),
    ]
)
_START = "start with a line like `hypotheses: [Bowl 1, Bowl 2]`; `bayes example cookie` prints a whole problem"


def read_problem(
    source: Source,
    overrides: Mapping[str, Scalar],
    skip_invalid: bool = False,
    by: str = "",
    is_checked: bool = False,
    read_column: "ColumnReader | None" = None,
) -> Problem:
    """`overrides` replace the constants of the same name, where the file has them.

    They may leave `expect` with no meaning, so it is then read only if it is to be checked. `read_column` comes from
    the package `data`, for samples that are kept in files.
    """
    try:
        return _problem(source, overrides, skip_invalid, by, is_checked, read_column)
    except InputError as error:
        if error.place and error.place.source is source and (cause := hidden_cause(error.place.line_text)):
            error.remedy = f"{error.remedy}\n{cause}".lstrip()
        raise


def _problem(
    source: Source,
    overrides: Mapping[str, Scalar],
    skip_invalid: bool,
    by: str,
    is_checked: bool,
    read_column: "ColumnReader | None",
) -> Problem:
    sections = _sections(read_yaml(source))
    if "hypotheses" not in sections and "parameters" not in sections:
        raise InputError("the problem has no hypotheses or parameters", whole_file(source.name), _START)
    title, *_ = (as_scalar(sections[key], "text").text if key in sections else "" for key in _TEXT_KEYS)
    warnings: list[str] = []
    scope = Scope(read_constants(sections.get("constants"), overrides))
    if "samples" in sections:
        from bayescli.parse.samples import read_samples

        scope.samples = read_samples(sections["samples"], scope.constants, read_column, warnings)
    model = _model(sections, scope, warnings)

    reader = ObservationReader(model, scope, skip_invalid, by)
    listing = read_listing(sections["observations"], reader, warnings) if "observations" in sections else []
    queries = as_list(sections["queries"]) if "queries" in sections else []
    reads_expect = "expect" in sections and (is_checked or overrides.keys().isdisjoint(scope.constants))
    expectations = as_list(sections["expect"]) if reads_expect else []
    return Problem(
        source=source,
        overrides=overrides,
        title=title.strip(),
        model=model,
        observations=tuple(observation for observation, _ in listing),
        observation_places=tuple(place for _, place in listing),
        supplied=frozenset(reader.supplied),
        queries=tuple(read_query(as_scalar(query, "a query"), scope) for query in queries),
        expectations=tuple(
            read_expectation(read_query(key, scope), value, scope.constants)
            for item in expectations
            for key, value in as_pairs(item, "a query and its value", "P(Bowl 1): 3/5")
        ),
        warnings=tuple(warnings),
    )


def _model(sections: Mapping[str, Node], scope: Scope, warnings: list[str]) -> Model:
    hypotheses = Labels(())
    if "hypotheses" in sections:
        scope.parameters["hypothesis"] = read_hypotheses(
            sections["hypotheses"], sections.get("priors"), scope, warnings
        )
        hypotheses = scope.parameters["hypothesis"].domain.labels
    elif "priors" in sections:
        remedy = "give a parameter its own, like N: {values: 1..100, prior: 1/N}"
        raise InputError("`priors` belongs to a list of `hypotheses`", sections["priors"], remedy)
    if "define" in sections:
        for name, formula in as_pairs(
            sections["define"], "a name and a formula for each", "define: {odds: p / (1 - p)}"
        ):
            scope.refuse_taken(name)
            scope.unread[checked_name(name)] = as_scalar(formula, "a formula")
    if "parameters" in sections:
        read_parameters(sections["parameters"], scope, warnings)
    scope.used.clear()
    likelihood, urns = sections.get("likelihood"), sections.get("without_replacement")
    variables = read_variables(likelihood, urns, scope, warnings, is_classifier="target" in sections)
    in_use = frozenset(scope.used)
    for text in scope.unread:
        read_definition(text, scope)
    parameters = tuple(scope.parameters.values())
    model = Model(scope.constants, hypotheses, parameters, scope.definitions, variables, scope.covariates, in_use)
    model = with_target(model, sections["target"]) if "target" in sections else model
    scope.target = model.target
    model = with_weights(model, sections["weights"]) if "weights" in sections else model
    scope.vocabulary = scope.vocabulary if model.variables is variables else Vocabulary(model.variables)
    if "joint_prior" in sections:
        model = model._replace(joint_prior=read_joint_prior(sections["joint_prior"], scope))
    if "decision" in sections:
        from bayescli.parse.decision import read_decision

        scope.decision = read_decision(sections["decision"], scope, warnings)
    return model._replace(decision=scope.decision, samples=scope.samples)


def _sections(document: Node | None) -> dict[str, Node]:
    if document is None:
        return {}
    if not isinstance(document, Pairs):
        raise InputError(f"expected keys such as hypotheses, found {described(document)}", document, _START)
    return {name: value for name, value in keyed(document, KEYS, "a problem file").items() if not _is_unused(value)}


def _is_unused(node: Node) -> bool:
    if isinstance(node, Scalar):
        return is_empty(node)
    return not (node.items if isinstance(node, Items) else node.pairs)
