"""Predictions as CSV: a row for each row that they were wanted for."""

from collections.abc import Iterable, Sequence

import numpy as np

from bayescli.data.columns import joined_numbers
from bayescli.model.weights import Counts, Floats
from bayescli.render.csv_text import cell
from bayescli.render.numbers import for_programs
from bayescli.render.terminal import Terminal


def write_header(terminal: Terminal, kept: Sequence[str], names: Sequence[str]) -> None:
    terminal.write([",".join(map(cell, [*kept, *(f"predicted {name}" if name in kept else name for name in names)]))])


def write_rows(
    terminal: Terminal, kept: Sequence[tuple[Sequence[str | None], Counts]], columns: Floats, digits: int | None
) -> None:
    texts: list[Iterable[str]] = [np.array(_cells(cells), object)[which].tolist() for cells, which in kept]
    texts += [joined_numbers(columns)] if digits is None else [for_programs(column, digits) for column in columns]
    terminal.write(texts[0] if len(texts) == 1 else map(",".join, zip(*texts, strict=True)))


def _cells(texts: Sequence[str | None]) -> list[str]:
    return [text if text.isalnum() else cell(text) for text in (text or "" for text in texts)]
