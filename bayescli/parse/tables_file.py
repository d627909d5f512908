"""The file beside a problem that holds its large tables of counts. docs/learn.md describes the format."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayescli.model import limits
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.frequencies import Frequencies
from bayescli.model.labels import Labels
from bayescli.model.weights import Counts
from bayescli.parse.nodes import Scalar

_FORMAT = "bayescli tables"
_VERSION = 1
_DIGEST_LENGTH = 16
_LEARN_AGAIN = "keep the two files together, as `bayes learn` wrote them, or learn the problem again"


def digest(data: bytes) -> str:
    """Git may change the one line break, at the end."""
    return hashlib.sha256(data.rstrip()).hexdigest()[:_DIGEST_LENGTH]


def encoded(hypotheses: Sequence[str], tables: Mapping[str, Frequencies]) -> bytes:
    def sparse(table: Frequencies) -> dict[str, Any]:
        cells = np.flatnonzero(table.counts)
        gaps, counts = np.diff(cells, prepend=0), table.counts.ravel()[cells]
        return {"outcomes": table.outcomes.names, "gaps": gaps.tolist(), "counts": counts.tolist()}

    content = {"format": _FORMAT, "version": _VERSION, "hypotheses": hypotheses}
    content["tables"] = {name: sparse(table) for name, table in tables.items()}
    return json.dumps(content, separators=(",", ":")).encode() + b"\n"


class TablesFile:
    def __init__(self, node: Scalar) -> None:
        self._node = node
        data = self._read(os.path.join(os.path.dirname(node.source.name), node.text.strip()))
        self._digest = digest(data)
        try:
            self._content = json.loads(data)
            is_ours, version = self._content["format"] == _FORMAT, self._content["version"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._error("is damaged, or is not a file of tables") from None
        if not is_ours:
            raise self._error("is not a file of tables")
        if version != _VERSION:
            raise self._error(f"has format version {version}, and this release reads {_VERSION}", "upgrade bayes")

    def refuse_other(self, expected: Scalar) -> None:
        if expected.text.strip() != self._digest:
            raise self._error("is not the file that was written with this problem")

    def table(self, name: str, hypotheses: Labels) -> tuple[Labels, Counts]:
        """Its outcomes, and its counts [outcome, hypothesis]. Hypotheses are matched by name."""
        try:
            if name not in self._content["tables"]:
                raise self._error(f"has no table for {quoted(name)}")
            own, table = _labels(self._content["hypotheses"]), self._content["tables"][name]
            columns = [own.find(hypothesis) for hypothesis in hypotheses.names]
            if lacking := [one for one, column in zip(hypotheses.names, columns, strict=True) if column is None]:
                raise self._error(f"has no counts for {listed(lacking)}")
            outcomes = _labels(table["outcomes"])
            if len(outcomes) * len(own) > limits.LEARNT_CELLS:
                raise self._error(f"has a table past the limit of {limits.LEARNT_CELLS:,} cells")
            gaps, filled = _whole_numbers(table["gaps"]), _whole_numbers(table["counts"])
            if len(gaps) != len(filled) or not gaps[1:].all() or filled.sum(dtype=float) > limits.OBSERVATIONS:
                raise ValueError
            counts = np.zeros((len(outcomes), len(own)), np.int64)
            counts.ravel()[gaps.cumsum()] = filled
        except (ValueError, LookupError, TypeError, OverflowError):
            raise self._error("is damaged") from None
        return outcomes, counts if own.names == hypotheses.names else counts[:, np.array(columns)]

    def _read(self, path: str) -> bytes:
        if not os.path.isfile(path):
            raise self._error("is not there")
        if os.path.getsize(path) > limits.TABLES_BYTES:
            raise self._error(f"goes past the limit of {limits.TABLES_BYTES:,} bytes")
        try:
            with open(path, "rb") as file:
                return file.read()
        except OSError as error:
            raise self._error(f"cannot be read: {error.strerror}", "check its permissions") from None

    def _error(self, fault: str, remedy: str = _LEARN_AGAIN) -> InputError:
        return InputError(f"{quoted(self._node.text)} {fault}", self._node, remedy)


def _labels(names: Any) -> Labels:
    if not isinstance(names, list) or len(set(stripped := list(map(str.strip, names)))) < len(names):
        raise ValueError
    return Labels(stripped)


def _whole_numbers(values: Any) -> Counts:
    numbers = np.array(values)
    if numbers.dtype.kind != "i" or numbers.ndim != 1 or numbers.min() < 0:
        raise ValueError
    return numbers
