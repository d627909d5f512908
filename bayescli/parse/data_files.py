"""An entry `{file, where, times}` among a problem's observations."""

import os
import re

from bayescli.model.errors import InputError, listed
from bayescli.model.formula import Formula
from bayescli.model.labels import Labels
from bayescli.model.problem import DataFile, Model
from bayescli.parse.nodes import Node, Pairs, Scalar, as_list, as_scalar, is_empty, keyed
from bayescli.parse.resolver import read_formula
from bayescli.parse.scope import Scope

KEYS = Labels(["file", "where", "times", "sheet"])
_QUOTED = re.compile(r"""(["'`]).*?\1""")
_BARE_DATE = re.compile(r"\b(\d{4}([-/])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})\b")


def read_data_files(node: Pairs, model: Model) -> list[DataFile]:
    return files_of(keyed(node, KEYS, "a data file"), model)


def files_of(parts: dict[str, Node], model: Model) -> list[DataFile]:
    paths = [as_scalar(path, "the path of a file") for path in as_list(parts["file"])]
    if not paths or any(map(is_empty, paths)):
        raise InputError("`file` has no path", parts["file"], "write it like {file: lamps.csv}")
    times, sheet = (as_scalar(parts[key], "a name").text.strip() if key in parts else "" for key in ("times", "sheet"))
    has_where = "where" in parts and not is_empty(parts["where"])
    where = _condition(as_scalar(parts["where"], "a condition"), model) if has_where else None
    folder = os.path.dirname(parts["file"].source.name)
    return [DataFile(path.text.strip(), path, folder, where, times.strip("`"), sheet) for path in paths]


def _condition(node: Scalar, model: Model) -> Formula:
    """It sees cells as they are written, so it can leave out a value that is none of a variable's outcomes."""
    if bare := _BARE_DATE.search(_QUOTED.sub("", node.text)):
        raise InputError(f"{bare[0]} would be read as arithmetic", node, f'write a date in quotes: "{bare[0]}"')
    scope = Scope(model.constants)
    named = {variable.name for variable in model.variables if variable.outcomes}
    scope.definitions = {
        name: formula
        for name, formula in model.definitions.items()
        if named.isdisjoint(used.name for used in formula.fields)
    }
    formula = read_formula(node, scope, "model")
    parameters = {parameter.name for parameter in model.parameters}
    unknowns = {axis.name for axis in formula.axes} | {part.value[0] for part in formula.walk() if part.op == "member"}
    if unknowns := unknowns | parameters.intersection(scope.covariates):
        cause = f"`where` depends on the parameter {listed(sorted(unknowns))}"
        raise InputError(cause, node, "it can use only columns and constants")
    if not formula.fields:
        raise InputError("`where` names no column", node, "write a condition such as hours > 0")
    return formula
