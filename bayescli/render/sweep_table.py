"""A sweep for people: some of its points, and the shape of all of them."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count

import numpy as np

from bayescli.answers.sweep.sweeping import SweepReport
from bayescli.answers.swept import Swept
from bayescli.answers.values import Values, is_undefined
from bayescli.model.errors import counted
from bayescli.model.queries import Query
from bayescli.model.weights import Floats, Logs, Weights
from bayescli.render.layout import GAP, Column, lay_out
from bayescli.render.notes import input_notes, note_lines, source_phrase, title_lines
from bayescli.render.numbers import answers_for_people
from bayescli.render.terminal import Terminal

_MOST_ROWS = 25
_MOST_GRID_ROWS, _MOST_GRID_COLUMNS = 12, 7
_MOST_CHANGES = 8
_PLOT_WIDTH, _GRID_PLOT_WIDTH, _NARROWEST_PLOT = 40, 20, 10
_BLOCKS = "▁▂▃▄▅▆▇█"
_FLAT = 1e-9  # less of a change is rounding, and no shape


def write_table(terminal: Terminal, report: SweepReport, digits: int | None, draws: bool) -> None:
    swept = report.swept
    sizes = [len(one.texts) for one in swept.constants]
    if len(sizes) == 1:
        shown = [sorted({*_thinned(sizes[0], _MOST_ROWS), *_changes(swept)})]
        sections = [_listing(terminal, swept, shown[0], digits), _ranges(terminal, swept, digits, draws)]
    else:
        shown = list(map(_thinned, sizes, (_MOST_GRID_ROWS, _MOST_GRID_COLUMNS)))
        sections = [_grid(terminal, swept, at, shown, digits, draws) for at in range(len(swept.queries))]
    notes = [observed_note(report), *input_notes(report.inputs)]
    notes += [
        f"{len(kept)} of the {size:,} values of {one.name} are listed; --format csv has them all."
        for one, kept, size in zip(swept.constants, shown, sizes, strict=True)
        if len(kept) < size
    ]
    lines = [line for section in sections if section for line in [*section, ""]]
    terminal.write([*title_lines(terminal, report.heading), *lines, *note_lines(terminal, notes)])


def observed_note(report: SweepReport) -> str:
    seen = "".join(f"{fewest:,} to " for fewest in report.observations[:-1])
    seen += counted(report.observations[-1], "observation") + source_phrase(report.heading)
    return f"{seen}; method: {', '.join(report.methods)}."


def _thinned(size: int, most: int) -> list[int]:
    """Both ends, and a round stride between them, so that round values are the ones kept."""
    strides = (digit * 10**power for power in count() for digit in (1, 2, 5))
    stride = next(stride for stride in strides if size - 1 <= stride * (most - 1))
    return [*range(0, size - 1, stride), size - 1]


def _changes(swept: Swept) -> list[int]:
    """The points on either side of a change of label, such as that of the best option."""
    points: list[int] = []
    for values in swept.answers:
        if not isinstance(values, Weights) and any(isinstance(value, str) for value in values.tolist()):
            before = np.flatnonzero(values[1:] != values[:-1])
            points += [*before.tolist(), *(before + 1).tolist()] if len(before) <= _MOST_CHANGES else []
    return points


def _cells(terminal: Terminal, query: Query, values: Values, points: Sequence[int], digits: int | None) -> list[str]:
    values = values[np.array(points)]
    texts = answers_for_people(values, digits, query.kind)
    data = values.data if isinstance(values, Weights) else values
    return [
        "-" if is_blank or value is None else terminal.text(terminal.glyphs(text))
        for text, value, is_blank in zip(texts, data.tolist(), is_undefined(values), strict=True)
    ]


def _listing(terminal: Terminal, swept: Swept, rows: Sequence[int], digits: int | None) -> list[str]:
    (constant,) = swept.constants
    columns = [
        Column(terminal.text(query.text), _cells(terminal, query, values, rows, digits))
        for query, values in zip(swept.queries, swept.answers, strict=True)
    ]
    labels = Column(terminal.text(constant.name), [terminal.text(constant.texts[row]) for row in rows])
    return lay_out(terminal, labels, columns)


def _ranges(terminal: Terminal, swept: Swept, digits: int | None, draws: bool) -> list[str]:
    """How far each number moves, over every point."""
    (constant,) = swept.constants
    rows = []
    for query, values in zip(swept.queries, swept.answers, strict=True):
        if len(values) > 2 and not np.isnan(numbers := _numbers(values)).all():
            order = values.data if isinstance(values, Logs) else numbers
            ends = _cells(terminal, query, values, [int(np.nanargmin(order)), int(np.nanargmax(order))], digits)
            rows.append((terminal.text(query.text), *ends, _levels(numbers)))
    if not rows:
        return []
    names, lowest, highest, levels = zip(*rows, strict=True)
    labels, columns = Column("query", names), [Column("lowest", lowest), Column("highest", highest)]
    room = terminal.width - sum(len(GAP) + column.width for column in [labels, *columns]) - len(GAP)
    if draws:
        span = terminal.text(f"{constant.texts[0]} to {constant.texts[-1]}")
        width = min(_PLOT_WIDTH, max(_NARROWEST_PLOT, room))
        columns.append(Column(span, [_plot(terminal, one, width) for one in levels]))
    return lay_out(terminal, labels, columns)


def _grid(
    terminal: Terminal, swept: Swept, at: int, shown: Sequence[Sequence[int]], digits: int | None, draws: bool
) -> list[str]:
    """One query: the first constant goes down, and the second across."""
    (down, across), (rows, kept), query, values = swept.constants, shown, swept.queries[at], swept.answers[at]
    width = len(across.texts)
    columns = [
        Column(
            terminal.text(across.texts[column]),
            _cells(terminal, query, values, [row * width + column for row in rows], digits),
        )
        for column in kept
    ]
    if draws and width > 2 and (levels := _levels(_numbers(values)).reshape(-1, width)).max() >= 0:
        columns.append(Column("", [_plot(terminal, levels[row], _GRID_PLOT_WIDTH) for row in rows]))
    caption = terminal.wrapped(f"{query.text}, with {across.name} across")
    labels = Column(terminal.text(down.name), [terminal.text(down.texts[row]) for row in rows])
    return [*(terminal.styled(line, "bold") for line in caption), *lay_out(terminal, labels, columns)]


def _numbers(values: Values) -> Floats:
    """NaN for a blank, a label or an interval."""
    plain = values.plain() if isinstance(values, Weights) else values
    if plain.dtype != object:
        return plain.astype(float)
    return np.array([_number(value) for value in plain.tolist()])


def _number(value: object) -> float:
    if isinstance(value, Fraction):
        return float(value) if abs(value) < 1e308 else np.inf if value > 0 else -np.inf
    return value if isinstance(value, int | float) else np.nan


def _levels(numbers: Floats) -> Floats:
    """From 0 at the lowest finite number to 1 at the highest; -1 where there is none."""
    finite = numbers[np.isfinite(numbers)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    is_flat = high - low <= _FLAT * max(abs(low), abs(high))
    levels = np.where(np.isinf(numbers), numbers > 0, 0.5 if is_flat else (numbers - low) / (high - low))
    return np.where(np.isnan(numbers), -1.0, levels)


def _plot(terminal: Terminal, levels: Floats, most: int) -> str:
    """Few points get the same number of characters each."""
    size = len(levels)
    picked = levels.repeat(most // size) if size <= most else levels[np.linspace(0, size - 1, most).round().astype(int)]
    blocks = (" " if level < 0 else _BLOCKS[round(level * (len(_BLOCKS) - 1))] for level in picked.tolist())
    return terminal.glyphs("".join(blocks))
