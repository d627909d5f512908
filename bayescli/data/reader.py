"""A block of any kind, to batches."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from bayescli.data.batch import Batch
from bayescli.data.blocks import Block, decoded
from bayescli.data.intake import BadRowError, Intake, Read
from bayescli.data.lines import LineReader
from bayescli.data.notation import Sign, contradiction, signs_in
from bayescli.data.wanted import Wanted
from bayescli.model.errors import InputError
from bayescli.model.problem import DataFile
from bayescli.parse.nodes import typed
from bayescli.parse.observations import ObservationReader

if TYPE_CHECKING:
    from bayescli.data.columns import Table
    from bayescli.data.rows import RowReader

# Tables always need Arrow. Lines are quicker without it, until there are enough of them to pay for importing it.
_LONG_SOURCE_BYTES = 1 << 20
_LONG_BLOCK_BYTES = 1 << 14


class BlockReader:
    """`names_steps` keeps each record's numbers as they were written, for those who will see them."""

    def __init__(self, reader: ObservationReader, file: DataFile, exact: bool, names_steps: bool = False) -> None:
        self.wanted = Wanted(reader, file)
        self._reader = reader
        self._exact = exact
        self._names_steps = names_steps
        self._lines = LineReader(reader, exact)

    @cached_property
    def _rows(self) -> "RowReader":
        from bayescli.data.rows import RowReader

        return RowReader(self._reader, self.wanted, self._exact)

    def batches(self, block: Block, intake: Intake) -> Iterator[Batch]:
        try:
            read = self._read(block, intake)
        except BadRowError as bad:
            if bad.before:
                yield intake.batch(bad.before, block.offset)
            elif (
                not block.layout and block.first_line == 1 and block.data.count(b"\n") > 1 and block.data[:1].isalpha()
            ):
                bad.error.remedy += f"\nif this line is a header, it must name {self.wanted.observed_names}"
            raise bad.error from None
        intake.supplied |= self._reader.supplied
        intake.ignored_fields |= self._reader.ignored_fields
        if len(read.order):
            yield intake.batch(read, block.offset)

    def _read(self, block: Block, intake: Intake) -> Read:
        if block.layout or self.wanted.file.where or self.wanted.file.times:
            table, repeats = table_of(block, self.wanted, may_guess_types=not self._exact)
            intake.counts["header"] += repeats
            read = self._rows.read(table, intake)
            note_doubts(table, block.name, self.wanted, intake)
            return read
        is_long = _is_long(block)
        is_json = is_long and block.data.startswith(b"{") and not (self._names_steps or self._exact)
        return (self._records(block, intake) if is_json else None) or self._lines.read(block, is_long)

    def _records(self, block: Block, intake: Intake) -> Read | None:
        """Whatever is out of the ordinary, and every error, is left to the reader of lines."""
        from bayescli.data.records import regular_table, sample_lines

        with suppress(InputError, BadRowError):
            for line in map(decoded, sample_lines(block)):  # so that it sees every field that the table can have
                self._reader.read(typed(line, ""), may_skip=False)
            if table := regular_table(block, self.wanted):
                return self._rows.read(table, intake)
        return None


def note_doubts(table: "Table", name: str, wanted: Wanted, intake: Intake) -> None:
    """Once its cells have been read."""
    if table.swallowed:
        intake.counts["swallowed"] += table.swallowed[0]
        intake.first_swallowed = intake.first_swallowed or str(table.swallowed[1])
    if table.signs:
        _check_notation(table, table.signs, wanted, intake.signs.setdefault(name, set()))


def _check_notation(table: "Table", signs: set[Sign], wanted: Wanted, earlier: set[Sign]) -> None:
    """It was guessed from the top of the table, which for a pipe is whatever came first."""
    if mark := table.notation.contradicted_mark(earlier | signs):
        columns = [column for name, column in table.columns.items() if name in wanted.numbers_and_dates[0]]
        for row in range(table.size):
            earlier |= signs & signs_in(column.text(row) or "" for column in columns)
            if table.notation.contradicted_mark(earlier):
                break
        raise contradiction(mark, table.place(row, ""))
    earlier |= signs - table.notation.signs


def table_of(block: Block, wanted: Wanted, may_guess_types: bool) -> tuple["Table", int]:
    """And how often the header came again."""
    if block.layout is None:
        from bayescli.data.records import any_table, regular_table

        return (regular_table(block, wanted) if may_guess_types and _is_long(block) else None) or any_table(
            block, wanted
        ), 0
    if not isinstance(block.data, bytes):
        from bayescli.data.parquet import parquet_table

        return parquet_table(block, block.layout), 0
    from bayescli.data.delimited import delimited_table, without_headers

    clean, repeats = without_headers(block, block.layout)
    return delimited_table(clean, block.layout), repeats


def _is_long(block: Block) -> bool:
    return block.offset >= _LONG_SOURCE_BYTES and len(block.data) >= _LONG_BLOCK_BYTES
