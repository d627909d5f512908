"""A classifier as a problem file, and the file of its large tables."""

import math
from collections.abc import Mapping
from typing import Any

import yaml

from bayescli.answers.learn import Classifier
from bayescli.engines.learning.normals import Normals
from bayescli.model.errors import counted
from bayescli.model.frequencies import Frequencies
from bayescli.parse import tables_file
from bayescli.render.terminal import visible

_MOST_READ_OUTCOMES = 32
_MOST_READ_CELLS = 400
_ALL_READ_CELLS = 10_000
_SD_DIGITS, _PLAIN_SD_DIGITS = 4, 10


class _Lines(dict[str, Any]):
    """A mapping with an entry a line, however short they are."""


class _Dumper(yaml.SafeDumper):
    pass


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Only escapes keep odd spaces and line breaks from being read back as plain spaces."""
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')


_Dumper.add_representer(str, _text)
_Dumper.add_representer(_Lines, lambda dumper, lines: dumper.represent_mapping("tag:yaml.org,2002:map", lines, False))


def problem_files(classifier: Classifier, data_name: str, tables_name: str) -> tuple[bytes, bytes | None]:
    features, room, large = classifier.features, _ALL_READ_CELLS, {}
    for one in features:
        if isinstance(table := one.likelihood, Frequencies):
            if len(table) <= _MOST_READ_OUTCOMES and table.counts.size <= min(room, _MOST_READ_CELLS):
                room -= table.counts.size
            else:
                large[one.feature.name] = table
    tables = tables_file.encoded(classifier.classes, large) if large else None
    beside = {"file": tables_name, "digest": tables_file.digest(tables or b"")}
    likelihood = {
        one.feature.name: _normals(one.likelihood, classifier)
        if isinstance(one.likelihood, Normals)
        else _table(one.likelihood, classifier, beside if one.feature.name in large else None)
        for one in features
    }
    is_plain = classifier.log_loss is None
    sections = {
        "title": f"{classifier.target}, learnt from {visible(data_name)}",
        "description": f"{'Plain naive' if is_plain else 'Pooled and weighted naive'} Bayes,"
        f" from {counted(int(classifier.counts.sum()), 'row')}.",
        "target": classifier.target,
        "hypotheses": dict(zip(classifier.classes, classifier.counts.tolist(), strict=True)),
        "define": _Lines({one.feature.name: one.feature.formula for one in features if one.feature.formula}),
        "weights": _Lines({} if is_plain else {one.feature.name: _number(one.weight) for one in features}),
        "likelihood": likelihood,
    }
    used = {key: value for key, value in sections.items() if value}
    text = yaml.dump(used, Dumper=_Dumper, default_flow_style=None, sort_keys=False, allow_unicode=True, width=110)
    return text.replace("\xa0", "\\xA0").encode(errors="backslashreplace"), tables


def _number(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _table(table: Frequencies, classifier: Classifier, beside: Mapping[str, str] | None) -> _Lines:
    entry = _Lines({"pooling" if table.is_pooled else "smoothing": _number(float(table.extra))})
    if table.edges is not None:
        entry["bins"] = list(map(_number, table.edges.tolist()))
    if beside:
        return _Lines(entry | dict(beside))
    rows: list[Any] = table.counts.T.tolist()
    if table.edges is None:
        rows = [dict(zip(table.outcomes.names, row, strict=True)) for row in rows]
    return _Lines(entry, counts=dict(zip(classifier.classes, rows, strict=True)))


def _normals(normals: Normals, classifier: Classifier) -> _Lines:
    digits = _PLAIN_SD_DIGITS if classifier.log_loss is None else _SD_DIGITS
    lines = _Lines()
    for name, mean, sd in zip(classifier.classes, normals.means.tolist(), normals.sds.tolist(), strict=True):
        decimals = digits - 1 - math.floor(math.log10(sd))
        lines[name] = f"Normal({_number(round(mean, decimals))}, {_number(round(sd, decimals))})"
    return lines
