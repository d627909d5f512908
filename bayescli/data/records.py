"""A block of JSON Lines to columns."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.json

from bayescli.data.blocks import Block, line_count
from bayescli.data.columns import Column, Fault, Table
from bayescli.data.wanted import Wanted
from bayescli.model import limits
from bayescli.model.errors import InputError, quoted
from bayescli.parse.json_reader import read_json
from bayescli.parse.nodes import Pairs, Scalar, typed
from bayescli.parse.observations import OWN_FIELDS

_SAMPLE_LINES = 16


def sample_lines(block: Block) -> list[bytes]:
    data = block.data
    starts = {data.rfind(b"\n", 0, at) + 1 for at in range(0, len(data), 1 + len(data) // _SAMPLE_LINES)}
    return [data[start : data.index(b"\n", start)] for start in sorted(starts)]


def regular_table(block: Block, wanted: Wanted) -> Table | None:
    """If every record has just the fields and types of a sample, and those can be read as a table's cells are."""
    sample = sample_lines(block)
    if any(line.count(b"{") + line.count(b"[") >= limits.YAML_DEPTH for line in sample):
        return None
    try:
        schema = _parsed(b"\n".join(sample), None).schema
        columns = wanted.found(schema.names)
        is_plain = not any(
            OWN_FIELDS.matches(name) for at, name in enumerate(schema.names) if at not in columns.values()
        )
        if not (is_plain and wanted.is_satisfied_by(schema.names)) or wanted.is_ambiguous(schema.names):
            return None
        labels = {at for name, at in columns.items() if name not in wanted.numbers_and_dates[0]}
        kinds = [_widened(kind, at in labels) for at, kind in enumerate(schema.types)]
        if any(
            pa.types.is_nested(kinds[at]) or (at in labels and kinds[at] == pa.float64()) for at in columns.values()
        ):
            return None
        parsed = _parsed(block.data, pa.schema(zip(schema.names, kinds, strict=True)))
    except (pa.ArrowException, UnicodeError):
        return None
    size = parsed.num_rows
    if size != line_count(block.data):
        return None
    found = {}
    for name, at in columns.items():
        array = parsed.column(at).combine_chunks()
        # Arrow has one null for a field that is null and for one that is missing, but only the first is a blank.
        is_everywhere = array.null_count and block.data.count(f'"{schema.names[at]}"'.encode()) == size
        if array.null_count and not is_everywhere and b"null" in block.data:
            return None
        found[name] = Column(array, "" if is_everywhere else None)
    observed = [found[name].is_absent() for name in wanted.fields if name in found]
    if np.logical_and.reduce(observed).any() or (wanted.by and found[wanted.by].is_absent().any()):
        return None
    return Table(found, size, lambda row, _: block.place(row))


def any_table(block: Block, wanted: Wanted) -> Table:
    """A field that a record lacks is not observed there."""
    lines = [(at, line) for at, line in enumerate(block.lines()) if line.strip()]
    cells: dict[str, list[str | None]] = {name: [None] * len(lines) for name in wanted.names}
    positions: dict[tuple[str, ...], dict[str, int]] = {}
    faults = {}
    for row, (_, line) in enumerate(lines):
        try:
            for name, text in _cells(line, wanted, positions):
                cells[name][row] = text
        except InputError as error:
            faults[row] = Fault(error.cause, error.remedy)
    words = {used.name for used in wanted.words}.difference(*wanted.numbers_and_dates)
    columns = {name: Column.of_texts(texts) for name, texts in cells.items() if name not in words or any(texts)}
    return Table(columns, len(lines), lambda row, _: block.place(lines[row][0]), faults=faults)


def _cells(line: str, wanted: Wanted, positions: dict[tuple[str, ...], dict[str, int]]) -> Iterator[tuple[str, str]]:
    record = read_json(line, typed(line, "")) if line.lstrip().startswith("{") else None
    pairs = record.pairs if isinstance(record, Pairs) else wanted.as_record(line)
    keys = tuple(key.text for key, _ in pairs)
    if keys not in positions:
        positions[keys] = wanted.found(keys)
    if not positions[keys] or wanted.file.times not in ("", *positions[keys]):
        wanted.columns(keys, typed(line, ""))
    for name, at in positions[keys].items():
        if not isinstance(value := pairs[at][1], Scalar):
            raise InputError(f"{quoted(name)} has more than one value", None, "give one flat record a line")
        yield name, value.text


def _parsed(data: bytes, schema: pa.Schema | None) -> pa.Table:
    parsing = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="infer" if schema is None else "error")
    return pyarrow.json.read_json(
        pa.py_buffer(data), pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1), parsing
    )


def _widened(kind: pa.DataType, is_label: bool) -> pa.DataType:
    """What looked like a date stays text, and what looked whole may have decimals further on."""
    if pa.types.is_timestamp(kind) or pa.types.is_null(kind):
        return pa.string()
    return pa.float64() if pa.types.is_integer(kind) and not is_label else kind
