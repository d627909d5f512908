"""A problem file's keys to a Problem."""

from collections.abc import Mapping
from fractions import Fraction

from bayescli.model.errors import InputError, Place, Source, quoted, whole_file
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Model, Problem
from bayescli.model.queries import Expectation
from bayescli.parse.expectations import read_expectation
from bayescli.parse.likelihood import read_variables
from bayescli.parse.nodes import (
    Items,
    Node,
    Pair,
    Pairs,
    Scalar,
    as_list,
    as_pairs,
    as_scalar,
    described,
    is_empty,
    refuse_repeats,
    repeat_error,
)
from bayescli.parse.numbers import Constants, read_constants
from bayescli.parse.observations import ObservationReader
from bayescli.parse.queries import read_query
from bayescli.parse.rows import Row, by_hypothesis, checked_label, read_row, rescaling_warning
from bayescli.parse.vocabulary import Vocabulary
from bayescli.parse.yaml_errors import hidden_cause
from bayescli.parse.yaml_reader import read_yaml

_TEXT_KEYS = ("title", "description", "source")
KEYS = Labels(
    [
        *_TEXT_KEYS,
        *("constants", "hypotheses", "priors", "likelihood", "without_replacement"),
        *("observations", "queries", "expect"),
    ]
)
_RESERVED_KEYS = ("parameters", "define", "decision")
_START = "start with a line like `hypotheses: [Bowl 1, Bowl 2]`; `bayes example cookie` prints a whole problem"


def read_problem(source: Source, overrides: Mapping[str, Scalar], skip_invalid: bool = False) -> Problem:
    """`overrides` replace the constants of the same name, where the file has them."""
    try:
        return _problem(source, overrides, skip_invalid)
    except InputError as error:
        if error.place and error.place.source is source and (cause := hidden_cause(error.place.line_text)):
            error.remedy = f"{error.remedy}\n{cause}".lstrip()
        raise


def _problem(source: Source, overrides: Mapping[str, Scalar], skip_invalid: bool) -> Problem:
    sections = _sections(read_yaml(source))
    if "hypotheses" not in sections:
        raise InputError("the problem has no hypotheses", whole_file(source.name), _START)
    title, *_ = (as_scalar(sections[key], "text").text if key in sections else "" for key in _TEXT_KEYS)

    warnings: list[str] = []
    constants = read_constants(sections.get("constants"), overrides)
    hypotheses, priors = _read_hypotheses(sections["hypotheses"], sections.get("priors"), constants, warnings)
    urns = sections.get("without_replacement")
    variables = read_variables(sections.get("likelihood"), urns, hypotheses, constants, warnings)
    model = Model(constants, hypotheses, tuple(priors.chances), priors.total, variables)

    vocabulary = Vocabulary(model)
    listing = []
    if "observations" in sections:
        listing = ObservationReader(vocabulary, skip_invalid).read_listing(sections["observations"])
    queries = as_list(sections["queries"]) if "queries" in sections else []
    return Problem(
        title=title.strip(),
        model=model,
        observations=tuple(observation for observation, _ in listing),
        observation_places=tuple(place for _, place in listing),
        queries=tuple(read_query(as_scalar(query, "a query"), vocabulary) for query in queries),
        expectations=_read_expectations(sections.get("expect"), vocabulary),
        warnings=tuple(warnings),
    )


def _sections(document: Node | None) -> dict[str, Node]:
    if document is None:
        return {}
    if not isinstance(document, Pairs):
        raise InputError(f"expected keys such as hypotheses, found {described(document)}", document, _START)
    sections: dict[str, Pair] = {}
    for key, value in document.pairs:
        name = fold(key.text).replace(" ", "_").replace("-", "_")
        if name in _RESERVED_KEYS:
            remedy = "it works on `hypotheses` with likelihood tables; `bayes example` lists some"
            raise InputError(f"this version does not support {quoted(name)}", key, remedy)
        if name not in KEYS:
            raise InputError(f"{quoted(key.text)} is not a key of a problem file", key, KEYS.advice(name, "keys"))
        if name in sections:
            raise repeat_error(key, sections[name][0])
        sections[name] = (key, value)
    return {name: value for name, (_, value) in sections.items() if not _is_unused(value)}


def _is_unused(node: Node) -> bool:
    if isinstance(node, Scalar):
        return is_empty(node)
    return not (node.items if isinstance(node, Items) else node.pairs)


def _read_hypotheses(node: Node, priors: Node | None, constants: Constants, warnings: list[str]) -> tuple[Labels, Row]:
    entries: list[Pair] | None = None
    if isinstance(node, Items) and not all(isinstance(item, Pairs) and len(item.pairs) == 1 for item in node.items):
        names = [as_scalar(item, "the name of a hypothesis") for item in node.items]
    else:
        example = "[Bowl 1, Bowl 2], or with priors, {sick: 1%, healthy: rest}"
        entries = [pair for item in as_list(node) for pair in as_pairs(item, "a list of hypotheses", example)]
        names = [name for name, _ in entries]
    refuse_repeats(names)
    hypotheses = Labels(map(checked_label, names))

    place: Place = node
    if priors is not None:
        if entries is not None:
            raise InputError("the priors are given twice", priors, "make `hypotheses` a list, or remove `priors`")
        entries, place = _separate_priors(priors, names, hypotheses), priors
    if entries is None:
        return hypotheses, Row([Fraction(1, len(names))] * len(names))
    row = read_row(entries, constants, "the priors", place, is_complete=True)
    warnings += rescaling_warning(row, "the priors", place)
    return hypotheses, row


def _separate_priors(priors: Node, names: list[Scalar], hypotheses: Labels) -> list[Pair]:
    example = f"priors: {{{hypotheses.names[0]}: 1%, ...}}"
    if not isinstance(priors, Items):
        return by_hypothesis(as_pairs(priors, "a prior for each hypothesis", example), hypotheses, "prior", priors)
    if len(priors.items) != len(names):
        cause = f"the list of priors has {len(priors.items):,} entries, and that of hypotheses {len(names):,}"
        raise InputError(cause, priors, f"every comma starts a new entry; names are safer: {example}")
    return list(zip(names, priors.items, strict=True))


def _read_expectations(node: Node | None, vocabulary: Vocabulary) -> tuple[Expectation, ...]:
    example = f"P({vocabulary.model.hypotheses.names[0]}): 3/5"
    return tuple(
        read_expectation(read_query(key, vocabulary), value, vocabulary.model.constants)
        for item in ([] if node is None else as_list(node))
        for key, value in as_pairs(item, "a query and its value", example)
    )
