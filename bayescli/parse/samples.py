"""The key `samples`, and `KDE`, which makes a distribution of one."""

import math
from typing import TYPE_CHECKING

import numpy as np

from bayescli.model import limits
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, counted, quoted
from bayescli.model.formula import Formula, number
from bayescli.model.kernels import kde_family
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Constants, Model
from bayescli.model.samples import ColumnReader, Sample
from bayescli.parse import data_files
from bayescli.parse.calls import named_arguments
from bayescli.parse.domains import read_value
from bayescli.parse.literals import is_plain_decimal
from bayescli.parse.nodes import Items, Node, Pairs, Scalar, as_pairs, as_scalar, described, keyed
from bayescli.parse.numbers import checked_name
from bayescli.parse.syntax import Call, Name
from bayescli.parse.vocabulary import NOT_OBSERVED

if TYPE_CHECKING:
    from bayescli.parse.resolver import Resolver

KEYS = Labels([*data_files.KEYS.names, "column"])
_FORMS = "write a list like [12, 15.5, 9], or {file: prices.csv, column: price}"
_LARGEST = 1e150  # as of a parameter's values
_SHORT = 100  # characters of a decimal that is surely within that


def read_samples(
    node: Node, constants: Constants, read_column: ColumnReader | None, warnings: list[str]
) -> dict[str, Sample]:
    samples = {}
    for name, value in as_pairs(node, "a name and numbers for each sample", "samples: {prices: [12, 15.5, 9]}"):
        if isinstance(value, Scalar):
            raise InputError(f"expected the numbers of a sample, found {described(value)}", value, _FORMS)
        sample, notes = (
            _listed(value, constants) if isinstance(value, Items) else _filed(name, value, constants, read_column)
        )
        if not sample.size:
            raise InputError(f"the sample {quoted(name.text)} has no values", name, "; ".join(notes) or _FORMS)
        if np.abs(sample.values).max() > _LARGEST:
            raise InputError(f"a value of {quoted(name.text)} is past the limit of 1e150", name, "use larger units")
        samples[checked_name(name)] = sample
        warnings += (f"{name}: in the sample {quoted(name.text)}, {note}" for note in notes)
    return samples


def _listed(node: Items, constants: Constants) -> tuple[Sample, list[str]]:
    items = (as_scalar(item, "a number", _FORMS) for item in node.items)
    values = [
        float(
            item.text
            if len(item.text) < _SHORT and is_plain_decimal(item.text)
            else read_value(item, item.text, constants)
        )
        for item in items
        if item.text in constants or fold(item.text) not in NOT_OBSERVED
    ]
    missing = len(node.items) - len(values)
    notes = [f"{counted(missing, 'value')} blank or NA: left out"] if missing else []
    return Sample(np.array(values, float), np.ones(len(values))), notes


def _filed(
    name: Scalar, node: Pairs, constants: Constants, read_column: ColumnReader | None
) -> tuple[Sample, list[str]]:
    parts = keyed(node, KEYS, "a sample")
    if "file" not in parts:
        raise InputError(f"the sample {quoted(name.text)} has no `file`", node, _FORMS)
    if read_column is None:
        raise InputError("a sample cannot be read from a file here", node, "list its numbers")
    column = as_scalar(parts.get("column", name), "the name of a column").text.strip().strip("`") or name.text
    files = data_files.files_of(parts, Model(constants, Labels(()), (), {}, (), {}, frozenset()))
    return read_column(name.text, files, column, constants)


def read_kde(resolver: "Resolver", syntax: Call) -> Formula:
    place, samples = resolver.place, resolver.scope.samples
    signature = "write KDE(name) or KDE(name, bandwidth), with a name from `samples`"
    found = named_arguments(syntax, "KDE", ["sample", "bandwidth"], signature, place)
    if not isinstance(name := found.get("sample"), Name):
        raise InputError("KDE starts with the name of a sample", place, signature)
    if name.text not in samples:
        remedy = (
            Labels(samples).advice(name.text, "samples") if samples else f"add samples: {{{name.text}: [12, 15, 9]}}"
        )
        raise InputError(f"{quoted(name.text)} is not a sample", place, remedy)
    sample = samples[name.text]
    if "bandwidth" not in found and (len(sample.values) < 2 or not sample.bandwidth):
        fault = "has only one value" if sample.size == 1 else "has values that are all the same"
        cause = f"the sample {quoted(name.text)} {fault}, so it has no spread to choose a bandwidth by"
        raise InputError(cause, place, f"add values, or give the kernel's sd: KDE({name.text}, 0.5)")
    formula = resolver.number(found["bandwidth"]) if "bandwidth" in found else number(sample.bandwidth)
    if formula.axes or formula.fields or not formula.is_bound:
        if len(sample.values) > limits.KDE_FREE_VALUES:
            cause = f"a bandwidth that is no constant has a limit of {limits.KDE_FREE_VALUES:,} different values"
            raise InputError(cause, place, "give a number, or round the sample")
        return Formula("family", [formula], kde_family(sample, None), place)
    bandwidth = float(Cells({}).value(formula)[0])
    if not 0 < bandwidth < math.inf:
        cause = f"the bandwidth of KDE is {bandwidth:g}, and must be a finite number above 0"
        raise InputError(cause, place, "it is the kernel's sd, in the sample's units; without it, Scott's rule is used")
    return Formula("family", [number(bandwidth)], kde_family(sample, bandwidth), place)
