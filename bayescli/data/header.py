"""Whether text is a table, and which of its columns the problem uses. A header names what is observed."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from bayescli.data.notation import Notation, notation_of
from bayescli.data.wanted import Wanted
from bayescli.model import limits
from bayescli.model.errors import InputError, counted, quoted
from bayescli.model.labels import fold
from bayescli.parse.nodes import Scalar, scalar_at, typed
from bayescli.parse.observations import is_undecoded
from bayescli.parse.vocabulary import ANSWERS, NOT_OBSERVED

HEAD_BYTES = 1 << 18
NO_SEPARATOR = "\x1f"  # a table of one column, whose commas are decimal
_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 2_000
_FEW_ROWS = 20
_LONGEST_HEADER = 1 << 20
_WORD = re.compile(r"[^\W\deE]")

csv.field_size_limit(2 * limits.LINE_CHARACTERS)


class Layout(NamedTuple):
    names: Sequence[str]  # of all its columns
    columns: Mapping[str, int]  # the position of each field that is used
    separator: str = NO_SEPARATOR
    notation: Notation = Notation()
    header: bytes = b""  # as written, to know it if it comes again
    has_spaces: bool = False  # between a separator and a quote


class Header(NamedTuple):
    layout: Layout | None = None  # None: there is an observation a line
    end: int = 0  # in bytes
    warnings: Sequence[str] = ()


class _Candidate(NamedTuple):
    matches: int
    fits_next_line: bool
    earliness: int
    separator: str
    names: list[str]
    length: int  # in lines


def find_header(head: bytes, name: str, wanted: Wanted, can_wait: bool) -> Header | None:
    """None if the lines so far do not tell, and more may come."""
    text = head[: max(HEAD_BYTES, head.find(b"\n", HEAD_BYTES) + 1)].decode(errors="surrogateescape")
    lines = text.split("\n", limits.LINES_ABOVE_HEADER + _SAMPLE_ROWS)[:-1]
    filled = [at for at, line in enumerate(lines[: limits.LINES_ABOVE_HEADER + 1]) if line.strip()]
    if not filled:
        return None if can_wait else Header()
    first = filled[0]
    warnings = []
    _refuse_row_names(name, lines, filled, wanted)
    if wanted.is_observation(lines[first]):
        _refuse_bare_csv(name, lines, filled, wanted)
        # The name of an event, alone on a line, says that it happened. Above nothing but answers, it is a header.
        below = {fold(lines[at].strip('"')) for at in filled[1:]} - {fold(lines[first].strip('"'))}
        if not wanted.count_observed([lines[first].strip('"')]) or not below <= {*ANSWERS, *NOT_OBSERVED}:
            return Header()
        if not below:
            return None if can_wait and len(filled) == 1 else Header()
        warnings.append(f"{name}:{first + 1}: took {quoted(lines[first].strip())} for a header, not an observation")
        filled = [first]
    best = max(_candidates(lines, filled, wanted), default=None)
    if best is None:
        if any(wanted.is_observation(lines[at]) for at in filled):
            return Header()
        if not can_wait:
            _refuse_low_header(name, lines, wanted)
            _refuse_other_table(name, lines, filled, wanted)
        return None if can_wait else Header()
    at = -best.earliness
    above = [line for line in filled if line < at]
    if best.separator == NO_SEPARATOR and any(wanted.is_observation(lines[line]) for line in above):
        return Header()
    columns = wanted.columns(best.names, typed(lines[at], name, at + 1))
    header = "\n".join(lines[at : at + best.length])
    layout = Layout(best.names, columns, best.separator, header=_encoded(header))
    if above:
        _refuse_data_above(typed(lines[above[-1]], name, above[-1] + 1), layout, wanted)
    if not all(re.fullmatch(r'"?sep=."?|[\s,;"]*', lines[line]) for line in above):
        warnings.append(f"{name}: skipped {counted(at, 'line')} above the header")
    end = len(_encoded("\n".join(lines[: at + best.length]))) + 1
    return Header(_sampled(layout, head[end : end + HEAD_BYTES], wanted), end, warnings)


def split_rows(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _candidates(lines: list[str], filled: list[int], wanted: Wanted) -> Iterable[_Candidate]:
    """A title may name a variable too, so the first line that could be the header need not be it."""
    for at in filled:
        is_wrapped = lines[at].count('"') % 2  # a quoted name may go on over several lines
        if len(lines[at]) > _LONGEST_HEADER or not (is_wrapped or wanted.may_be_named_in(lines[at])):
            continue
        is_whole = False
        for separator in [*(one for one in _SEPARATORS if one in lines[at]), NO_SEPARATOR]:
            rows = split_rows((f"{line}\n" for line in lines[at : at + 20]), separator)
            names = [" ".join(name.split()) if "\n" in name else name.strip() for name in next(rows)]
            length = rows.line_num
            if wanted.count_observed(names):
                below = next(filter(None, rows), names)
                fits = len(below) == len(names) > 1 or (len(names) == 1 and wanted.reads_as_row(names, below))
                yield _Candidate(wanted.count_named(names), fits, -at, separator, names, length)
                is_whole |= fits and wanted.is_satisfied_by(names) and wanted.reads_as_row(names, below)
        if is_whole:
            return


def _refuse_bare_csv(name: str, lines: list[str], filled: list[int], wanted: Wanted) -> None:
    """Elsewhere a line 1,5 is one and a half."""
    pairs = (at for at in filled if re.fullmatch(r"\s*-?\d+,\d+\s*", lines[at]))
    if re.search(r"(?i)\.csv(\.\w+)?$", name) and (at := next(pairs, None)) is not None:
        cause = f"{quoted(lines[at].strip())} could be two cells, or one with a decimal comma"
        raise InputError(cause, typed(lines[at], name, at + 1), f"add a header that names {wanted.observed_names}")


def _refuse_row_names(name: str, lines: list[str], filled: list[int], wanted: Wanted) -> None:
    """R's write.table puts a quoted name before each row, and nothing above those names."""
    top = [lines[at] for at in filled[:_FEW_ROWS]]
    if len(top) < 2 or not all(line.startswith('"') and len(line) <= _LONGEST_HEADER for line in top):
        return
    for separator in f"{_SEPARATORS} ":
        names, *rows = (next(split_rows([line], separator)) for line in top)
        is_shifted = all(len(cells) == len(names) + 1 and cells[-1].strip() for cells in rows)
        if is_shifted and wanted.count_observed(names) and wanted.count_named(rows[0]) == 0:
            cause = "each row has one cell more than this header, as when R writes row names"
            remedy = "save it with write.csv, or give the first column a name"
            raise InputError(cause, typed(top[0], name, filled[0] + 1), remedy)


def _refuse_low_header(name: str, lines: list[str], wanted: Wanted) -> None:
    for one in _candidates(lines, list(range(limits.LINES_ABOVE_HEADER + 1, len(lines))), wanted):
        if one.fits_next_line and not wanted.is_observation(lines[at := -one.earliness]):
            cause = f"this header has more than the limit of {limits.LINES_ABOVE_HEADER:,} lines above it"
            raise InputError(cause, typed(lines[at], name, at + 1), "remove them")


def _refuse_other_table(name: str, lines: list[str], filled: list[int], wanted: Wanted) -> None:
    """Lines that have the shape of a table, none of which names what is observed."""
    for at, below in pairwise(filled):
        if lines[at].lstrip().startswith(("{", "[", "#")) or "=" in lines[at] or is_undecoded(lines[at]):
            continue
        for separator in _SEPARATORS:
            names, cells = (next(split_rows([lines[line]], separator)) for line in (at, below))
            if len(names) == len(cells) > 1 and wanted.fields:
                raise wanted.no_header_error(names, typed(lines[at], name, at + 1))


def _refuse_data_above(line: Scalar, layout: Layout, wanted: Wanted) -> None:
    cells = next(split_rows([line.text], layout.separator))
    if len(cells) == len(layout.names) and wanted.reads_as_row(layout.names, cells):
        remedy = "move the header to the top or, if this is a note, remove it"
        raise InputError("this line reads as an observation, but stands above the header", scalar_at(line, ""), remedy)


def _sampled(layout: Layout, body: bytes, wanted: Wanted) -> Layout:
    separator = layout.separator
    spaced = f'{separator} "'.encode()
    layout = layout._replace(has_spaces=spaced in body or spaced in layout.header)
    numbers, dates = (
        {at for name, at in layout.columns.items() if name in names} for names in wanted.numbers_and_dates
    )
    if not dates and not numbers:
        return layout
    size = _FEW_ROWS if separator == "," and b'"' not in body else _SAMPLE_ROWS  # then no cell has a comma
    text = io.StringIO(body[: body.rfind(b"\n") + 1].decode(errors="replace"))
    rows = list(islice(split_rows(text, separator), None if dates else size))

    def cells(columns: Iterable[int]) -> Iterable[str]:
        return (row[at] for at in columns for row in rows if at < len(row))

    others = cells(at for at in range(len(layout.names)) if at not in numbers)
    plain = (cell for cell in cells(numbers) if not _WORD.search(cell))  # "1,000 Main St" says nothing of numbers
    return layout._replace(notation=notation_of(plain, cells(dates), others, separator))
