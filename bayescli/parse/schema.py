"""The JSON Schema of a problem file. The keys are the parser's own; a key with no entry here fails the tests.

It judges the file as an editor reads it, with YAML's own typing: any single value may arrive as a number, a boolean or
null, and a call that was cut at its commas leaves keys with no value.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from bayescli.model.families import FAMILIES
from bayescli.parse import data_files, decision, frequencies, laws, observations, parameters, problem, queries, samples

Schema = dict[str, Any]

_SCALAR: Schema = {"type": ["string", "number", "boolean", "null"]}
_MERGE: Schema = {"^<<$": {"type": ["object", "array"]}}
_CUT_CALL: Schema = {"type": "null", "errorMessage": "This key is not known here."}
_DATA_PATH = r"\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx|gz|bz2|xz)$"


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _list(items: Schema = _SCALAR) -> Schema:
    return {"type": ["array"], "items": items}


def _mapping(values: Schema = _SCALAR) -> Schema:
    return {"type": ["object"], "patternProperties": _MERGE, "additionalProperties": values}


def _either(*shapes: Schema) -> Schema:
    """Of different types. One schema, unlike `anyOf`, lets an editor point at the fault itself."""
    merged = {keyword: value for shape in shapes for keyword, value in shape.items()}
    return merged | {"type": list(dict.fromkeys(kind for shape in shapes for kind in shape["type"]))}


def _said(description: str, shape: Schema = _SCALAR) -> Schema:
    return {"description": description, **shape}


def _keyed(path: str, keys: Iterable[str], shapes: Mapping[str, Schema], others: Schema = _CUT_CALL) -> Schema:
    """As `nodes.keyed` reads them: in any letter case, and with a space or a hyphen for an underscore."""

    def respelt(key: str) -> str:
        return f"^(?!{key}$)" + "".join("[-_ ]" if one == "_" else f"[{one}{one.upper()}]" for one in key) + "$"

    properties = {key: shapes[key] for key in keys}
    spellings = {respelt(key): {"$ref": f"{path}/properties/{key}"} for key in properties}
    return _mapping(others) | {"properties": properties, "patternProperties": spellings | _MERGE}


def _or_empty(shape: Schema) -> Schema:
    """A section with nothing in it is as good as absent."""
    nothing = {"array": {"maxItems": 0}, "object": {"maxProperties": 0}, "string": {"maxLength": 0}, "null": {}}
    return _either(shape, *({"type": [kind], **limit} for kind, limit in nothing.items() if kind not in shape["type"]))


_CALLS = [f"{name}({', '.join(family.parameters)})" for name, family in FAMILIES.items()]
_FAMILY = _SCALAR | {"examples": [*_CALLS, "KDE(sample)", "Max(distribution, n)", "Min(distribution, n)"]}
_PRIOR = _SCALAR | {"examples": list(dict.fromkeys([*_FAMILY["examples"], "Dirichlet(1)", "Flat()"]))}
_GRID = {"type": ["string"], "examples": ["1..100", "0..1 step 0.1", "linspace(0, 1, 101)", "geomspace(1, 100, 101)"]}
_VALUES = _either(_GRID, _list() | {"minItems": 1})
_ENDS = _list() | {"minItems": 2, "anyOf": [{"maxItems": 2}, {"contains": {"type": "string", "pattern": r"\("}}]}
_ONE_OR_MORE = _either(_SCALAR, _list())
_BY_HYPOTHESIS = _either(_SCALAR, _mapping())
_QUERY = _SCALAR | {"examples": [f"{kind}({form})" if form else kind for kind, form in queries.FORMS.items()]}
_EXPECTED = _mapping(_either(_SCALAR, _list(_ONE_OR_MORE)))

_PARAMETER = {
    "values": _said("Its values: a list, a range or a grid. Without them it is continuous.", _VALUES),
    "prior": _said("A family, a formula, or a prior for each value.", _either(_PRIOR, _list(), _mapping())),
    "for": _said("One parameter for each value of this field, or for each of these labels.", _ONE_OR_MORE),
    "range": _said("The ends of a continuous parameter, such as [0, inf].", _either({"type": ["string"]}, _ENDS)),
}
_SUPPORT = {
    "formula": _said("The variable's density or probability, as a formula that mentions it."),
    "range": _said("The ends of the variable's support, such as [0, inf].", _ENDS),
    "values": _said("The values that the variable can take: a list, a range or a grid.", _VALUES),
}
_COUNTS = {
    "counts": _said("For each hypothesis, the count of each outcome or bin.", _mapping(_either(_list(), _mapping()))),
    "file": _said("The file of large tables that `bayes learn` wrote, in place of `counts`."),
    "digest": _said("The checksum of that file."),
    "bins": _said("The edges between the bins of a number, from low to high.", _ONE_OR_MORE),
    "pooling": _said("Extra rows for each hypothesis, shared out as the outcomes are overall."),
    "smoothing": _said("An extra count in every cell, in place of `pooling`."),
}
_OBSERVATION = {
    "times": _said("How many times this was seen; beside `file`, the column of counts.", _ONE_OR_MORE),
    "note": _said("Words to show beside this observation.", _ONE_OR_MORE),
    "likelihood": _said("This evidence's likelihood, by hypothesis or as a formula.", _either(_BY_HYPOTHESIS, _list())),
    "log_likelihood": _said("Its likelihood in natural logs, or -inf.", _either(_BY_HYPOTHESIS, _list())),
    "file": _said("A data file, a pattern or a list of them, relative to this file.", _ONE_OR_MORE),
    "where": _said("Keeps the rows of `file` for which this condition holds.", _ONE_OR_MORE),
    "sheet": _said("The sheet to read, if `file` is a workbook.", _ONE_OR_MORE),
}
_SAMPLE = _OBSERVATION | {
    "column": _said("The column that holds the numbers. Without it, the one with the sample's name."),
    "times": _said("The column that says how often each number counts."),
}
_DECISION = {
    "options": _said(
        "The options, written as a parameter's values. In `utility` each is `option`.",
        _either(_VALUES, _mapping(_VALUES)),
    ),
    "utility": _said(
        "For each option a number, a formula, or one for each hypothesis; with `options`, one formula.",
        _either(_SCALAR, _mapping(_BY_HYPOTHESIS)),
    ),
}
_SECTIONS = {
    "title": _said("Shown above the results."),
    "description": _said("Free text: what the problem is about."),
    "source": _said("Free text: where the problem comes from."),
    "constants": _said("name: number. `--set name=value` overrides one.", _mapping()),
    "samples": _said("name: a list of numbers, or a column of a data file, for `KDE(name)`.", _mapping(_ref("sample"))),
    "hypotheses": _said("A list, with equal priors; or name: prior.", _either(_list(_BY_HYPOTHESIS), _mapping())),
    "priors": _said("The priors of a list of `hypotheses`, by name or in their order.", _either(_list(), _mapping())),
    "parameters": _said("Further unknowns, each with its values or its prior.", _mapping(_ref("parameter"))),
    "joint_prior": _said("Formulas or conditions of the unknowns, which multiply their prior.", _ONE_OR_MORE),
    "define": _said("name: formula, over constants, parameters, fields and earlier definitions.", _mapping()),
    "likelihood": _said(
        "Each observed variable's model; or, for one variable, each hypothesis's.",
        _either(_FAMILY, _mapping(_ref("model"))),
    ),
    "without_replacement": _said("The variables whose counts are used up as they are drawn.", _ONE_OR_MORE),
    "weights": _said("variable: the power, from 0 to 1, that its likelihood is raised to.", _mapping()),
    "target": _said("The column that holds the true hypothesis, for `bayes predict --score`."),
    "observations": _said(
        "What was seen: a list, a tally, columns of fields or a data file.",
        _either(_SCALAR, _list(_ref("observation")), {"type": ["object"]})
        | {"if": {"type": "array"}, "else": _ref("observation")},
    ),
    "decision": _said("The options to choose among, and their utility.", {"type": ["object"]})
    | {"if": {"type": "object"}, "then": _ref("decision")},
    "queries": _said("What `bayes run` answers besides the posterior.", _either(_QUERY, _list(_QUERY))),
    "expect": _said("query: value, for `bayes check`.", _either(_EXPECTED, _list(_EXPECTED))),
}


def _having(key: str, shape: Schema) -> Schema:
    return {"type": "object", "required": [key], "properties": {key: shape}}


def _model(entry: Schema, known: Mapping[str, Schema], *forms: tuple[Schema, str]) -> Schema:
    """An outcome or a hypothesis may have any name, so keys are fixed only once the mapping shows one of the forms."""
    rule = _either(_SCALAR, _mapping(entry) | {"minProperties": 1})
    for sign, name in forms:
        rule = {"if": sign, "then": _ref(name), "else": rule}
    hints = {key: {"description": shape["description"]} for key, shape in known.items()}
    description = "A family, a formula, a row of outcomes, or one of those for each hypothesis."
    return _said(description, {"properties": hints, "examples": _FAMILY["examples"], **rule})


def _definitions() -> dict[str, Schema]:
    def keyed(name: str, keys: Iterable[str], shapes: Mapping[str, Schema], others: Schema = _CUT_CALL) -> Schema:
        return _keyed(f"#/definitions/{name}", keys, shapes, others)

    def spelt(*keys: str) -> Schema:
        return {"anyOf": [{"required": [one]} for key in keys for one in (key, key.title(), key.upper())]}

    has_support = {"type": "object", "allOf": [spelt("formula"), spelt("range", "values")]}
    has_rows = _having("counts", {"type": "object", "additionalProperties": {"type": ["array", "object"]}})
    has_counts = {"anyOf": [has_rows, _having("file", {"type": "string", "pattern": r"\.json$"})]}
    fields = dict.fromkeys([*observations.OWN_FIELDS.names, *data_files.KEYS.names])
    unknown = {"type": ["string", "null"], "examples": [*_GRID["examples"], *_PRIOR["examples"]]}
    return {
        "parameter": _said(
            "Its values, its prior if it is continuous, or a mapping with both.",
            _either(_VALUES, unknown, keyed("parameter", parameters.KEYS.names, _PARAMETER)),
        ),
        "model": _model(_ref("case"), _SUPPORT | _COUNTS, (has_support, "support"), (has_counts, "counts")),
        "case": _model(_SCALAR, _SUPPORT, (has_support, "support")),
        "support": keyed("support", laws.SUPPORT_KEYS.names, _SUPPORT),
        "counts": keyed("counts", frequencies.KEYS.names, _COUNTS),
        "observation": _either(_SCALAR, keyed("observation", fields, _OBSERVATION, _ONE_OR_MORE))
        | {"if": _having("file", {"type": "string", "pattern": _DATA_PATH}), "then": _ref("data")},
        "data": keyed("data", data_files.KEYS.names, _OBSERVATION),
        "sample": _either(_list() | {"minItems": 1}, keyed("sample", samples.KEYS.names, _SAMPLE)),
        "decision": keyed("decision", decision.KEYS.names, _DECISION),
    }


def problem_schema() -> Schema:
    sections = {key: _or_empty(shape) for key, shape in _SECTIONS.items()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A problem for bayes",
        **_keyed("#", problem.KEYS.names, sections),
        "additionalProperties": False,
        "definitions": _definitions(),
    }
