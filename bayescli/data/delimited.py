"""A block of CSV or TSV to columns of text. Nothing is given a type here: "no" and "007" stay as they were written."""

import codecs
import re
from collections.abc import Iterator
from functools import cache

import pyarrow as pa
import pyarrow.csv

from bayescli.data.blocks import Block, line_count, unclosed_quote
from bayescli.data.columns import Column, Fault, Table
from bayescli.data.header import Layout, split_rows
from bayescli.data.quoting import Quotes
from bayescli.data.totals import total_rows
from bayescli.model.errors import counted
from bayescli.parse.nodes import Scalar

_TOTAL = Fault("this row looks like a total, and not an observation", "remove it, or leave it out with --skip-invalid")


def without_headers(block: Block, layout: Layout) -> tuple[Block, int]:
    """Files joined end to end bring their header again. Its lines stay, empty, so that the numbering holds."""
    header = layout.header + b"\n"
    if header not in block.data:
        return block, 0
    pattern = b"(?m)^(?:%s)?%s" % (codecs.BOM_UTF8, re.escape(header))
    data, count = re.subn(pattern, b"\n" * header.count(b"\n"), block.data)
    return block._replace(data=data), count


def delimited_table(block: Block, layout: Layout) -> Table:
    columns, faults = None if layout.has_spaces else _regular(block.data, layout), dict[int, Fault]()
    lines = line_count(block.data)
    may_span_lines = (columns is None or _size(columns) != lines) and b'"' in block.data
    swallowed = None
    if may_span_lines:
        quotes = Quotes(block.data, layout.separator)
        if (line := quotes.runaway_line()) is not None:
            raise unclosed_quote(block.place(line))
        if len(inside := quotes.swallowed_lines(len(layout.names))):
            swallowed = len(inside), block.place(int(inside[0]))
    if columns is None:
        columns, faults = _irregular(block, layout)
    size = _size(columns)
    faults |= dict.fromkeys(
        total_rows(block.data, layout, lambda: [cells for _, cells in _rows(block, layout)]), _TOTAL
    )
    row_lines = cache(lambda: [line for line, _ in _rows(block, layout)])

    def place(row: int, name: str) -> Scalar:
        line = block.place(row if size == lines else row_lines()[row])
        cells = line.text.split(layout.separator)
        if name in layout.columns and len(cells) == len(layout.names):
            at = layout.columns[name]
            line.column, line.length = sum(map(len, cells[:at])) + at, len(cells[at])
        return line

    return Table(columns, size, place, layout.notation, faults, set(), swallowed)


def _size(columns: dict[str, Column]) -> int:
    return len(next(iter(columns.values())))


def _regular(data: bytes, layout: Layout) -> dict[str, Column] | None:
    """If every row has a cell for each column."""
    width = len(layout.names)
    first = data[: data.find(b"\n")]
    extra = width > 1 and first.endswith(separator := layout.separator.encode()) and first.count(separator) == width
    used = [str(at) for at in sorted({*layout.columns.values(), *[width] * extra})]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=list(map(str, range(width + extra)))
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=width > 1),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(used, pa.binary()), include_columns=used),
        )
    except pa.ArrowInvalid:
        return None
    if not table.num_rows:
        return None
    columns = {int(name): Column(_in_one_piece(table[name])) for name in used}
    if extra and columns[width].distinct[0] != [""]:  # only a separator at the end of each row
        return None
    return {name: columns[at] for name, at in layout.columns.items()}


def _in_one_piece(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # that would copy even one


def _rows(block: Block, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each with its line. A table of one column has no empty lines, only blank cells."""
    rows, line, width = split_rows((f"{line}\n" for line in block.lines()), layout.separator), 0, len(layout.names)
    for cells in rows:
        if len(cells) == width or width == 1 or any(map(str.strip, cells)):
            yield line, cells or [""]
        line = rows.line_num


def _irregular(block: Block, layout: Layout) -> tuple[dict[str, Column], dict[int, Fault]]:
    width = len(layout.names)
    named = max(at for at, name in enumerate(layout.names, 1) if name)
    rows: list[list[str] | list[None]] = []
    faults = {}
    for _, cells in _rows(block, layout):
        if len(cells) == width or (len(cells) >= named and not any(map(str.strip, cells[named:]))):
            rows.append(cells)
        else:
            faults[len(rows)] = _ragged(cells, layout)
            rows.append([None] * width)
    return {name: Column.of_texts([row[at] for row in rows]) for name, at in layout.columns.items()}, faults


def _ragged(cells: list[str], layout: Layout) -> Fault:
    remedy = "give each row a cell for each column, even if it is empty"
    if cells[0].startswith(("#", "//")):
        remedy = "put notes above the header"
    elif len(cells) > len(layout.names):
        remedy = f"put quotes round a cell that has {layout.separator!r} in it"
    return Fault(f"this row has {counted(len(cells), 'cell')}, and the header has {len(layout.names):,}", remedy)
