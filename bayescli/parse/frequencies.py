"""A variable's model that is counts from data: `{counts or file, pooling or smoothing, bins}`."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from bayescli.model import limits
from bayescli.model.errors import InputError, quoted
from bayescli.model.frequencies import Frequencies, bin_labels
from bayescli.model.labels import Labels
from bayescli.model.weights import Counts, Floats
from bayescli.parse.nodes import Items, Node, Pairs, Scalar, as_list, as_pairs, as_scalar, keyed
from bayescli.parse.numbers import read_count, read_number
from bayescli.parse.rows import by_hypothesis, checked_label
from bayescli.parse.scope import Scope
from bayescli.parse.tables_file import TablesFile

KEYS = Labels(["counts", "file", "digest", "bins", "pooling", "smoothing"])
_FLOAT_RANGE = Fraction(10**308)


def read_frequencies(name: Scalar, node: Pairs, scope: Scope) -> Frequencies:
    parts = keyed(node, KEYS, "a table of counts")
    for one, other in (("counts", "file"), ("pooling", "smoothing")):
        if (one in parts) == (other in parts):
            raise InputError(f"a table of counts has `{one}`, or else `{other}`", name, "give exactly one of the two")
    extra = read_number(place := parts.get("pooling") or parts["smoothing"], scope.constants).value
    if not Fraction(1, limits.OBSERVATIONS) <= extra <= limits.OBSERVATIONS:
        raise InputError("this is a number of extra rows, and must be above 0", place, "write a number such as 1")
    edges = _edges(parts["bins"], scope) if "bins" in parts else None
    hypotheses = scope.parameters["hypothesis"].domain.labels
    if "file" in parts:
        outcomes, counts = _file(parts, scope).table(name.text, hypotheses)
    else:
        entries = as_pairs(parts["counts"], "a row of counts for each hypothesis", "Bowl 1: {vanilla: 30}")
        rows = [row for _, row in by_hypothesis(entries, hypotheses, "row", name)]
        outcomes, counts = _by_name(rows, scope) if edges is None else (Labels(()), _by_bin(rows, edges, scope))
    if edges is not None and len(counts) != len(outcomes := bin_labels(edges)):
        raise InputError(f"these edges make {len(outcomes):,} bins, and the table has {len(counts):,}", parts["bins"])
    if not 0 < counts.sum(dtype=float) <= limits.OBSERVATIONS:
        cause = f"the counts of {quoted(name.text)} must add up to between 1 and {limits.OBSERVATIONS:,}"
        raise InputError(cause, name, "check the counts")
    return Frequencies(outcomes, counts, extra, "pooling" in parts, edges)


def _file(parts: dict[str, Node], scope: Scope) -> TablesFile:
    path = as_scalar(parts["file"], "the path of a file")
    if path.text not in scope.tables_files:
        scope.tables_files[path.text] = TablesFile(path)
    file = scope.tables_files[path.text]
    if "digest" in parts:
        file.refuse_other(as_scalar(parts["digest"], "a digest"))
    return file


def _edges(node: Node, scope: Scope) -> Floats:
    values = [read_number(item, scope.constants).value for item in as_list(node)]
    edges = [float(value) for value in values if abs(value) <= _FLOAT_RANGE]
    if not values or len(edges) < len(values) or any(low >= high for low, high in pairwise(edges)):
        raise InputError("`bins` lists the edges between the bins, from low to high", node, "write bins: [18, 65]")
    return np.array(edges)


def _by_bin(rows: list[Node], edges: Floats, scope: Scope) -> Counts:
    for row in rows:
        if not isinstance(row, Items) or len(row.items) != len(edges) + 1:
            remedy = "the first is for all below the first edge, and the last for the last edge or more"
            raise InputError(f"expected a list of {len(edges) + 1:,} counts, one for each bin", row, remedy)
    return np.array([[read_count(item, scope.constants) for item in as_list(row)] for row in rows], np.int64).T


def _by_name(rows: list[Node], scope: Scope) -> tuple[Labels, Counts]:
    """A hypothesis whose row is {} was never seen with the variable."""
    outcomes: dict[str, int] = {}
    cells = []
    for hypothesis, row in enumerate(rows):
        for key, count in row.pairs if isinstance(row, Pairs) else as_pairs(row, "a row of counts", "{vanilla: 30}"):
            outcome = outcomes.setdefault(checked_label(key), len(outcomes))
            cells.append((outcome, hypothesis, read_count(count, scope.constants)))
    if len(outcomes) * len(rows) > limits.LEARNT_CELLS:
        raise InputError(
            f"this table goes past the limit of {limits.LEARNT_CELLS:,} cells", rows[0], "use fewer outcomes"
        )
    counts = np.zeros((len(outcomes), len(rows)), np.int64)
    for outcome, hypothesis, times in cells:
        counts[outcome, hypothesis] = times
    return Labels(outcomes), counts
