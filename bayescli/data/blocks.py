"""A source's bytes, cut into blocks of whole records. A block can be read on its own: in a thread, or far away."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bayescli.data.header import HEAD_BYTES, Layout, find_header
from bayescli.data.notation import NUMERIC_END
from bayescli.data.quoting import Quotes
from bayescli.data.stdin import Chunks
from bayescli.data.wanted import Wanted
from bayescli.model import limits
from bayescli.model.errors import InputError, Place, Source, whole_file
from bayescli.parse.nodes import Scalar, typed
from bayescli.parse.observations import encoding_error

_MOST_PAUSES = 5  # that a live stream may take to show whether it is a table
# How a workbook, Parquet, gzip, bzip2 and xz begin.
_PACKED = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|PAR1\x15|\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ")


class Block(NamedTuple):
    name: str
    first_line: int
    data: Any  # whole lines, each ending in "\n"; or, from Parquet, an Arrow record batch
    offset: int = 0  # how far its source had been read
    layout: Layout | None = None  # without one, it has an observation a line
    share: float = 0  # of its file, that had been read

    def lines(self) -> list[str]:
        return decoded(self.data[:-1]).split("\n")

    def place(self, line: int) -> Scalar:
        ends = line_ends(self.data)
        text = decoded(self.data[ends[line - 1] + 1 if line else 0 : ends[line]])
        return typed(text.replace(NUMERIC_END, ""), self.name, self.first_line + line)

    def cut(self, at: int) -> tuple["Block", "Block"]:
        before = self.data[:at]
        after = self._replace(data=self.data[at:], first_line=self.first_line + line_count(before))
        return self._replace(data=before), after


def decoded(data: bytes) -> str:
    """Bytes that are not UTF-8 are refused only if they are used."""
    return data.decode(errors="surrogateescape")


def line_ends(data: bytes) -> Any:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))


def line_count(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # seven times as fast as bytes.count


def text_blocks(name: str, chunks: Chunks, wanted: Wanted) -> Iterator[Block | None]:
    """Lines, or a table if there is a header. None is a pause."""
    blocks, head, pauses = line_blocks(name, chunks), Block(name, 1, b""), 0
    for block in blocks:
        if block is None:
            pauses += bool(head.data.strip())
            if find_header(head.data, name, wanted, can_wait=pauses < _MOST_PAUSES):
                blocks = chain([None], blocks)
                break
            yield None
        else:
            head = head._replace(data=head.data + block.data, offset=block.offset)
            if len(head.data) >= HEAD_BYTES:
                break
    header = find_header(head.data, name, wanted, can_wait=False)
    assert header is not None
    if header.layout is None:
        yield from chain([head] if head.data else [], blocks)
    else:
        wanted.note(name, header.layout, header.warnings)
        yield from _records(chain([head.cut(header.end)[1]], blocks), header.layout)


def line_blocks(name: str, chunks: Chunks) -> Iterator[Block | None]:
    number, offset, unfinished, ended_in_return = 1, 0, b"", False
    for chunk in chunks:
        if chunk is None:
            yield None
            continue
        if not offset and _PACKED.match(chunk):
            raise encoding_error(whole_file(name))
        offset += len(chunk)
        data = chunk.removeprefix(b"\n") if ended_in_return else chunk
        ended_in_return = chunk.endswith(b"\r")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not chunk and unfinished:
            data = b"\n"
        if len(unfinished) + len(data) > limits.LINE_CHARACTERS:
            _refuse_long(unfinished + data.partition(b"\n")[0], name, number)
        if end := data.rfind(b"\n") + 1:
            whole, unfinished = b"".join([unfinished, memoryview(data)[:end]]), data[end:]
            yield Block(name, number, whole.removeprefix(codecs.BOM_UTF8) if number == 1 else whole, offset)
            number += line_count(whole)
        else:
            unfinished += data


def _refuse_long(line: bytes, name: str, number: int) -> None:
    if len(line) > limits.LINE_CHARACTERS and len(decoded(line)) > limits.LINE_CHARACTERS:
        cause = f"this line goes past the limit of {limits.LINE_CHARACTERS:,} characters"
        raise InputError(cause, Place(Source(name, "", number)), "give one observation a line")


def _records(blocks: Iterator[Block | None], layout: Layout) -> Iterator[Block | None]:
    """A quoted cell may hold line breaks, so a block that ends inside one gives that row to the next."""
    unfinished: Block | None = None
    for block in blocks:
        if block is None:
            yield None
            continue
        if unfinished:
            block = unfinished._replace(data=unfinished.data + block.data, offset=block.offset)
        end, unfinished = Quotes(block.data, layout.separator).end_of_rows(), None
        if end < len(block.data):
            block, unfinished = block.cut(end)
        if block.data:
            yield block._replace(layout=layout)
        if unfinished and len(unfinished.data) > limits.LINE_CHARACTERS:
            raise unclosed_quote(unfinished.place(0))
    if unfinished:
        raise unclosed_quote(unfinished.place(0))


def unclosed_quote(place: Place) -> InputError:
    remedy = 'close it; a quote that is part of the text is written twice, inside quotes, as in "5"" disk"'
    return InputError("a quote opens in this row, and runs on over the rows below", place, remedy)
