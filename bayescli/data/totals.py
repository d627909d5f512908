"""Rows near the end of a table that sum up the others."""

import math
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from bayescli.data.blocks import decoded
from bayescli.data.header import Layout
from bayescli.model.errors import InputError
from bayescli.parse.nodes import typed

_TAIL_BYTES = 4096
_MOST_CHECKED_ROWS = 1000  # among more, a label that stands once, and last, is sign enough
_KINDS = {
    "total": "(?:grand )?totals?|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|totale|totaal|total général",
    "middle": "mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio",
    "margin": "all|overall",
}
_LABEL = "|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items())

Rows = Sequence[Sequence[str]]


def total_rows(data: bytes, layout: Layout, read_rows: Callable[[], Rows]) -> Iterator[int]:
    """A word such as "Average" may be an honest label, so it takes the row's place or its numbers to tell."""
    labels = _lone_labels(data, layout)
    if not labels:
        return
    rows, used = read_rows(), layout.columns.values()
    kinds = {at: labels[label] for at, cells in enumerate(rows) if (label := _label(cells)) in labels}
    observed = [
        at
        for at, cells in enumerate(rows)
        if at not in kinds and len(cells) > max(used) and any(cells[column].strip() for column in used)
    ]
    for at, (kind, is_used) in kinds.items():
        above = [rows[row] for row in observed if row < at]
        is_last = len(above) == len(observed)
        is_long = is_last and len(above) > _MOST_CHECKED_ROWS
        # In a column that is used, the word may well be a value, and only the numbers can tell.
        is_sure = not is_used and (is_long or (is_last and kind == "total"))
        if is_sure or ((is_last or kind == "total") and _sums_up(rows[at], above, kind, layout, is_long)):
            yield at


def _lone_labels(data: bytes, layout: Layout) -> dict[str, tuple[str, bool]]:
    """Each such word that starts only one row: its kind, and whether its column is used."""
    separator, labels = re.escape(layout.separator), {}
    start = data.rfind(b"\n", 0, max(0, len(data) - _TAIL_BYTES)) + 1
    for found in re.finditer(rf'(?im)^([ "{separator}]*)((?:{_LABEL}):?)"? *{separator}', decoded(data[start:])):
        line = found[0].encode()
        is_used = found[1].count(layout.separator) in layout.columns.values()
        if (found["total"] or not is_used) and data.startswith(line) + data.count(b"\n" + line) == 1:
            labels[found[2]] = next(kind for kind in _KINDS if found[kind]), is_used
    return labels


def _label(cells: Sequence[str]) -> str:
    return next(filter(None, map(str.strip, cells)), "")


def _sums_up(row: Sequence[str], above: Rows, kind: str, layout: Layout, is_long: bool) -> bool:
    """A long table may have had more rows in earlier blocks, so its total may be more than the sum of these."""
    verdicts = []
    for column in layout.columns.values():
        own, values = _numbers([row], column, layout), _numbers(above, column, layout)
        if own and len(values) > 1:
            verdicts.append(_is_summary(own[0], values, kind) or (is_long and abs(own[0]) > abs(sum(values))))
    return bool(verdicts) and all(verdicts)


def _is_summary(own: float, values: list[float], kind: str) -> bool:
    if kind == "margin" and min(values) < own < max(values):  # a mean, by weights that the table does not show
        return True
    summaries = [sum(values) / len(values), statistics.median(values)] if kind == "middle" else [sum(values)]
    return any(math.isclose(own, one, rel_tol=1e-3) or own in (round(one, 1), round(one, 2)) for one in summaries)


def _numbers(rows: Rows, column: int, layout: Layout) -> list[float]:
    numbers = []
    for cells in rows:
        with suppress(IndexError, ValueError, InputError):
            numbers.append(float(layout.notation.plain_number(typed(cells[column], "")).text))
    return list(filter(math.isfinite, numbers))
