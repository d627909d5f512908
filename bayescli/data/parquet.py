"""A Parquet file or a table in memory, a run of rows at a time. A row's number stands for its line."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet

from bayescli.data.blocks import Block
from bayescli.data.columns import Column, Table
from bayescli.data.header import Layout
from bayescli.data.notation import Notation
from bayescli.data.wanted import Wanted
from bayescli.model.errors import InputError, quoted, whole_file
from bayescli.parse.nodes import Scalar, scalar_at, typed

_ROWS = 1 << 18
_TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def parquet_blocks(name: str, stream: BinaryIO, wanted: Wanted) -> Iterator[Block]:
    try:
        file = pyarrow.parquet.ParquetFile(
            stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        layout, used = _layout(name, file.schema_arrow, wanted)
        yield from _blocks(
            name, file.iter_batches(_ROWS, columns=used, use_threads=False), layout, file.metadata.num_rows
        )
    except MemoryError:  # which is an ArrowException too, and no fault of the file
        raise
    except (pa.ArrowException, OSError) as error:
        cause = f"cannot read it as Parquet: {error}"
        raise InputError(cause, whole_file(name), "check that the file is whole") from None


def memory_blocks(data: Any, wanted: Wanted) -> Iterator[Block]:
    try:
        if isinstance(data, list):  # Arrow would keep only the fields of the first row
            data = {key: [row.get(key) for row in data] for key in dict.fromkeys(chain.from_iterable(data))}
        if hasattr(data, "keys"):  # a column that is not used may hold anything
            keys, place = {str(key): key for key in data}, scalar_at(whole_file("data"), "")
            used = [list(keys)[at] for at in wanted.columns(list(keys), place).values()]
            data = {name: data[key] if name in used else pa.nulls(len(data[key])) for name, key in keys.items()}
        table = pa.table(data)
    except MemoryError:
        raise
    except (pa.ArrowException, AttributeError, LookupError, TypeError, ValueError) as error:
        remedy = "give a path, a DataFrame, or a dict of columns of one length, each of one type"
        raise InputError(f"cannot take it as a table: {error}", whole_file("data"), remedy) from None
    layout, used = _layout("data", table.schema, wanted)
    return _blocks("data", table.select(used).to_batches(_ROWS), layout, table.num_rows)


def _layout(name: str, schema: pa.Schema, wanted: Wanted) -> tuple[Layout, list[str]]:
    """And the columns that are used."""
    place, names = scalar_at(whole_file(name), ""), schema.names
    layout = Layout(names, wanted.columns(names, place))
    wanted.note(name, layout)
    used = [names[at] for at in sorted(set(layout.columns.values()))]
    for column in used:
        if pa.types.is_nested(kind := schema.field(column).type):
            raise InputError(f"the column {quoted(column)} holds {kind}", place, "give it one value a row")
    return layout, used


def _blocks(name: str, batches: Iterable[pa.RecordBatch], layout: Layout, count: int) -> Iterator[Block]:
    first = 1
    for rows in filter(len, batches):
        yield Block(name, first, rows, layout=layout, share=first / count)
        first += rows.num_rows


def parquet_table(block: Block, layout: Layout) -> Table:
    columns = {name: _column(block.data.column(layout.names[at])) for name, at in layout.columns.items()}

    def place(row: int, _: str) -> Scalar:
        text = ", ".join(f"{name}={column.text(row)}" for name, column in columns.items())
        return typed(text, block.name, block.first_line + row)

    return Table(columns, block.data.num_rows, place)


def _column(array: pa.Array) -> Column:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_duration(array.type):
        ticks = Column(array.view(pa.int64())).floats(Notation())
        return Column.of_floats(ticks / _TICKS_A_SECOND[array.type.unit], null="")
    # As text, a float32 is the decimal that it prints as.
    is_kept = array.type in (pa.float64(), pa.binary()) or pa.types.is_integer(array.type)
    return Column(array if is_kept else array.cast(pa.string()))
