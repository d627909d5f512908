"""Draws as CSV."""

from collections.abc import Sequence

import numpy as np

from bayescli.answers.sample import Column
from bayescli.model.axes import Array
from bayescli.render.csv_text import cell
from bayescli.render.numbers import for_programs
from bayescli.render.terminal import Terminal


def write_header(terminal: Terminal, columns: Sequence[Column]) -> None:
    terminal.write([",".join(cell(column.name) for column in columns)])


def write_draws(terminal: Terminal, columns: Sequence[Column], draws: Sequence[Array], digits: int | None) -> None:
    cells = [_cells(column, values, digits) for column, values in zip(columns, draws, strict=True)]
    terminal.write(map(",".join, zip(*cells, strict=True)))


def _cells(column: Column, draws: Array, digits: int | None) -> list[str]:
    domain = column.domain
    if domain is None and not (np.floor(draws) == draws)[~np.isnan(draws)].all():
        return for_programs(draws, digits)
    distinct, which = np.unique(draws, return_inverse=True)
    known = distinct[~np.isnan(distinct)]
    if domain is not None and not domain.is_numeric:
        texts = [cell(domain.name(int(at))) for at in known]
    else:
        numbers = known if domain is None else domain.floats[known.astype(int)]
        texts = [text.removesuffix(".0") for text in for_programs(numbers, digits)]
    return list(np.array([*texts, ""], dtype=object)[which])
