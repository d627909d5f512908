"""The panels of `bayes sweep`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bayescli.answers.pictures.panels import MOST_LINES, PROBABILITIES, Curves, Line, Panel, Picture, Surface
from bayescli.answers.swept import Swept, Varied
from bayescli.answers.values import objects
from bayescli.model.axes import Array
from bayescli.model.weights import Floats, Weights

_MOST_MARKED = 25
_SHARED = {"probability": "Probabilities", "utility": "Expected utilities"}  # one panel each, so that crossings show


def sweep_picture(swept: Swept, footer: Sequence[str]) -> Picture:
    orders = [np.unique(one.values, return_index=True)[1] for one in swept.constants]
    orders = [order[np.isfinite(one.values[order])] for one, order in zip(swept.constants, orders, strict=True)]
    constants = [
        Varied(one.name, [one.texts[at] for at in order], one.values[order])
        for one, order in zip(swept.constants, orders, strict=True)
    ]
    is_turned = len(orders) == 2 and len(orders[1]) > len(orders[0])  # the one with more values runs across
    across, *others = constants[::-1] if is_turned else constants
    panels: list[Panel] = []
    notes = list(footer)
    shared: dict[str, list[Line]] = {measure: [] for measure in _SHARED}
    for query, answers in zip(swept.queries, swept.answers, strict=True):
        values = objects(list(np.exp(answers.logs()) if isinstance(answers, Weights) else answers))
        table = values.reshape([len(one.values) for one in swept.constants])[np.ix_(*orders)]
        table = np.atleast_2d(table if is_turned else table.T)  # [other, across]
        is_utility = re.match(r"\s*utility\s*\(", query.text, re.IGNORECASE)
        measure = "probability" if query.is_probability else "utility" if is_utility else ""
        if not any(isinstance(one, str | list) or np.isfinite(_number(one)) for one in table.flat):
            notes.append(f"{query.text} has no finite answer.")
        elif measure and not others and len(shared[measure]) < MOST_LINES:
            shared[measure] += _lines(query.text, across, table[0], len(shared[measure]))
        else:
            panels += _panels(query.text, query.is_probability, table, across, others[0] if others else None)
    for measure, lines in reversed(shared.items()):
        if lines:
            title = lines[0].name if len(lines) == 1 else _SHARED[measure]
            named = [line._replace(name=line.name * (len(lines) > 1)) for line in lines]
            panel = Curves(title, across.name, measure, named, is_log=_is_geometric(across))
            panels.insert(0, panel._replace(y_range=PROBABILITIES) if measure == "probability" else panel)
    return Picture(swept.title, panels, notes)


def _panels(text: str, is_probability: bool, table: Array, across: Varied, other: Varied | None) -> Iterator[Panel]:
    panel = Curves(text, across.name, "probability" * is_probability, [], is_log=_is_geometric(across))
    has_labels = any(isinstance(one, str) for one in table.flat)
    labels, codes = _coded(table) if has_labels else ([], table)
    if other is None and has_labels:
        yield _stretches(panel, across, labels, codes[0])
    elif other is None or (len(table) <= MOST_LINES and not has_labels):
        names = [f"{other.name} = {one}" for one in other.texts] if other else [""]
        lines = [line for at, name in enumerate(names) for line in _lines(name, across, table[at], at)]
        yield panel._replace(lines=lines, y_range=PROBABILITIES if is_probability else (None, None))
    else:
        names_and_logs = (across.name, other.name), (_is_geometric(across), _is_geometric(other))
        surface = Surface(text, names_and_logs[0], across.values, other.values, codes, names_and_logs[1], labels=labels)
        if any(isinstance(one, list) for one in table.flat):
            ends = np.array([_pieces(one).ravel()[[0, -1]] for one in table.flat]).T.reshape(2, *table.shape)
            yield surface._replace(title=f"{text}: low", heights=ends[0])
            yield surface._replace(title=f"{text}: high", heights=ends[1])
        else:
            yield surface._replace(heights=np.vectorize(_number, [float])(codes))


def _lines(name: str, across: Varied, answers: Array, colour: int) -> list[Line]:
    x = across.values
    if not any(isinstance(one, list) for one in answers):
        style: Any = "marked" if len(x) <= _MOST_MARKED else "line"
        return [Line(name, x, np.array(list(map(_number, answers))), None, style, colour)]
    pieces = list(map(_pieces, answers))
    counts = list(map(len, pieces))
    # A band would fill the gaps of a region that is in several pieces.
    return [
        Line(
            name, x.repeat(counts), None, np.vstack(pieces).T, "line" if max(counts) == 1 < len(x) else "spans", colour
        )
    ]


def _stretches(panel: Curves, across: Varied, labels: Sequence[str], codes: Floats) -> Curves:
    lines, names = [], []
    for at, label in enumerate(labels):
        starts, stops = np.flatnonzero(np.diff(codes == at, prepend=False, append=False)).reshape(-1, 2).T
        ends = [
            dict.fromkeys([across.texts[start], across.texts[stop - 1]])
            for start, stop in zip(starts, stops, strict=True)
        ]
        names.append(f"{label}: {', '.join(' to '.join(one) for one in ends)}")
        lines.append(Line("", across.values, np.where(codes == at, at, np.nan), style="marked", colour=at))
    return panel._replace(lines=lines, y_labels=labels, note="; ".join(names))


def _coded(table: Array) -> tuple[list[str], Floats]:
    """The commonest labels, in the order that they turn up; and each answer's position among them."""
    counts = Counter(str(one) for one in table.flat if one is not None and one == one)
    common = dict(counts.most_common(MOST_LINES + (len(counts) == MOST_LINES + 1)))
    labels = [label for label in counts if label in common]
    positions = dict.fromkeys(counts, len(labels)) | {label: at for at, label in enumerate(labels)}
    codes = np.array([np.nan if one is None else positions.get(str(one), np.nan) for one in table.flat], float)
    return labels + [f"{len(counts) - len(labels):,} others"] * (len(labels) < len(counts)), codes.reshape(table.shape)


def _number(answer: Any) -> float:
    try:
        return float(answer)
    except (TypeError, OverflowError):  # no answer, or a fraction beyond any float
        return np.nan


def _pieces(answer: Any) -> Floats:
    """[piece, low or high]"""
    ends = np.array(answer if isinstance(answer, list) and answer else [None, None], object)
    return np.array(list(map(_number, ends.flat))).reshape(-1, 2)


def _is_geometric(constant: Varied) -> bool:
    """Or near enough, as 1, 2, 5, 10, 20 are."""
    values = constant.values
    if len(values) < 3 or values[0] <= 0:
        return False
    steps, ratios = np.diff(values), np.diff(np.log(values))
    return bool(values[-1] >= 4 * values[0] and 1.5 * ratios.max() / ratios.min() < steps.max() / steps.min())
