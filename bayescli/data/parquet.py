"""A Parquet file, a run of rows at a time. A row's number stands for its line."""

from collections.abc import Iterator
from typing import BinaryIO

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
    place = scalar_at(whole_file(name), "")
    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        layout = Layout(names, wanted.columns(names, place))
        wanted.note(name, layout)
        used = [names[at] for at in sorted(set(layout.columns.values()))]
        for column in used:
            if pa.types.is_nested(kind := file.schema_arrow.field(column).type):
                raise InputError(f"the column {quoted(column)} holds {kind}", place, "give it one value a row")
        first = 1
        for rows in file.iter_batches(_ROWS, columns=used, use_threads=False):
            yield Block(name, first, rows, layout=layout, share=first / file.metadata.num_rows)
            first += rows.num_rows
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot read it as Parquet: {error}", place, "check that the file is whole") from None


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
