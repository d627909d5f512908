"""A spreadsheet, as the CSV that its sheet would be saved as. A row's number is its line."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from bayescli.data.blocks import Block, text_blocks
from bayescli.data.header import find_header
from bayescli.data.notation import NUMERIC_END
from bayescli.data.wanted import Wanted
from bayescli.model import limits
from bayescli.model.errors import InputError, listed, quoted, whole_file
from bayescli.model.labels import Labels

_ROWS_AT_ONCE = 20_000


def workbook_blocks(name: str, stream: BinaryIO, wanted: Wanted) -> Iterator[Block | None]:
    try:
        if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > limits.WORKBOOK_BYTES:
            cause = f"unpacked, the workbook goes past the limit of {limits.WORKBOOK_BYTES:,} bytes"
            raise InputError(cause, whole_file(name), "save the sheet as CSV")
        stream.seek(0)
        sheet = _chosen(CalamineWorkbook.from_filelike(stream), name, wanted)
        yield from text_blocks(name, _chunks(sheet), wanted)
    except (CalamineError, zipfile.BadZipFile) as error:
        remedy = "save it again as .xlsx, with no password, or as CSV"
        raise InputError(f"cannot read it as a workbook: {error}", whole_file(name), remedy) from None


def _chosen(book: CalamineWorkbook, name: str, wanted: Wanted) -> Any:
    """The one that is named, or else the one whose header names what is observed."""
    read = partial(book.get_sheet_by_name, load_merged_cells=False)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted.file.sheet:
        names = Labels(sheet.name for sheet in sheets)
        if (at := names.find(wanted.file.sheet)) is None:
            cause = f"{name} has no sheet {quoted(wanted.file.sheet)}"
            raise InputError(cause, wanted.file.place, names.advice(wanted.file.sheet, "sheets"))
        return read(names.names[at])
    visible = (read(sheet.name) for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in visible if sheet.height]
    tables = [sheet for sheet in filled if _is_table(sheet, wanted)] if len(filled) > 1 else filled
    if len(tables := tables or filled) > 1:
        remedy = "name one in the problem, as {file: ..., sheet: ...}, or save it as a file of its own"
        cause = f"the observations could be in any of the sheets {listed([sheet.name for sheet in tables])}"
        raise InputError(cause, whole_file(name), remedy)
    return tables[0] if tables else None


def _is_table(sheet: Any, wanted: Wanted) -> bool:
    try:
        header = find_header(next(_chunks(sheet, limits.LINES_ABOVE_HEADER + 2)), "", wanted, can_wait=False)
    except InputError:
        return False
    return bool(header and header.layout)


def _chunks(sheet: Any, rows_at_once: int = _ROWS_AT_ONCE) -> Iterator[bytes]:
    rows: Iterator[list[Any]] = iter(sheet.iter_rows(preserve_errors=True) if sheet and sheet.height else ())
    while some := list(islice(rows, rows_at_once)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_cells, some))
        yield text.getvalue().encode()
    yield b""


def _cells(row: list[Any]) -> Iterable[Any]:
    return map(_cell, row) if row.count("") < len(row) else ()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else f"{value}{NUMERIC_END}"
    if isinstance(value, str):
        return " ".join(value.splitlines())
    return value.value if isinstance(value, CellError) else value
