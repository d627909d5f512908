"""Data files: finding them, and opening each by its suffix. A path is only ever handed to `open`, so it is local."""

import glob
import importlib
import lzma
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from types import ModuleType
from typing import BinaryIO

from bayescli.data import stdin
from bayescli.data.blocks import Block, text_blocks
from bayescli.data.wanted import Wanted
from bayescli.model.errors import InputError, quoted, whole_file
from bayescli.model.labels import Labels
from bayescli.model.problem import DataFile
from bayescli.parse.nodes import typed

_CHUNK_BYTES = 1 << 21
_MOST_LISTED = 100
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".ods")


def find_files(files: Iterable[DataFile]) -> list[str]:
    """A file that several patterns match is read once."""
    paths: dict[str, str] = {}
    named: set[str] = set()
    for file in files:
        found, is_named = _paths(file)
        for path in found:
            real = os.path.realpath(path)
            if is_named and real in named:
                cause = f"{quoted(file.pattern)} is given twice"
                raise InputError(cause, file.place, "give it once, or else its observations would count twice")
            named.update([real] if is_named else [])
            paths.setdefault(real, path)
    return list(paths.values())


def argument_blocks(pattern: str, wanted: Wanted) -> Iterator[Block | None]:
    """Of a command's DATA, where "-" is standard input."""
    if pattern == "-":
        yield from text_blocks(stdin.NAME, stdin.read_chunks(lambda: None, lambda: False), wanted)
    for path in argument_paths(pattern):
        yield from pipe_blocks(path, wanted, lambda: False) if is_live(path) else file_blocks(path, wanted)


def argument_paths(pattern: str) -> list[str]:
    return [] if pattern == "-" else find_files([DataFile(pattern, typed(pattern, "DATA"))])


def is_live(path: str) -> bool:
    """Whether it is a pipe of plain text, which can be read as it comes."""
    return not os.path.isfile(path) and suffix_of(path) not in (*_COMPRESSIONS, *PARQUET, *WORKBOOKS)


def pipe_blocks(path: str, wanted: Wanted, is_stopped: Callable[[], bool]) -> Iterator[Block | None]:
    return _checked(path, text_blocks(path, stdin.pipe_chunks(path, is_stopped), wanted), wanted)


def file_blocks(path: str, wanted: Wanted) -> Iterator[Block]:
    def blocks() -> Iterator[Block]:
        with open(path, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size * stream.seekable()
            for block in filter(None, _blocks(path, stream, wanted)):
                yield block._replace(share=stream.tell() / size) if size and not block.share else block

    return filter(None, _checked(path, blocks(), wanted))


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def compression(path: str) -> ModuleType | None:
    name = _COMPRESSIONS.get(suffix_of(path))
    return importlib.import_module(name) if name else None


def _checked(path: str, blocks: Iterator[Block | None], wanted: Wanted) -> Iterator[Block | None]:
    is_empty = True
    try:
        for block in blocks:
            is_empty = is_empty and (block is None or (isinstance(block.data, bytes) and block.data.isspace()))
            yield block
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = f"cannot read it: {getattr(error, 'strerror', None) or error}"
        raise InputError(cause, whole_file(path), "check that it is whole, and is what its suffix says") from None
    if is_empty:
        wanted.warnings.append(f"{path} has no observations")


def _blocks(path: str, stream: BinaryIO, wanted: Wanted) -> Iterator[Block | None]:
    suffix = suffix_of(path)
    if wanted.file.sheet and suffix not in WORKBOOKS:
        raise InputError(f"{path} is not a workbook", wanted.file.place, "leave out `sheet`")
    if suffix in PARQUET:
        from bayescli.data.parquet import parquet_blocks

        return parquet_blocks(path, stream, wanted)
    if suffix in WORKBOOKS:
        from bayescli.data.workbook import workbook_blocks

        return workbook_blocks(path, stream, wanted)
    if packing := compression(path):
        stream = packing.open(stream)
    size = _CHUNK_BYTES * wanted.chunks_at_once
    return text_blocks(path, chain(iter(partial(stream.read, size), b""), [b""]), wanted)


def _pattern_for(folder: str) -> str:
    """One that matches the commonest kind of file among its first few. Markers such as _SUCCESS are no data."""
    names = islice(glob.iglob("**/[!_]*.*", root_dir=folder, recursive=True), _MOST_LISTED)
    patterns = Counter(
        os.path.join("**" if os.path.dirname(name) else "", f"*{os.path.splitext(name)[1]}")
        for name in names
        if os.path.isfile(os.path.join(folder, name))
    )
    return max(patterns, key=patterns.__getitem__, default="*")


def _paths(file: DataFile) -> tuple[list[str], bool]:
    """And whether it is the file's own name, which wins over reading it as a pattern."""
    pattern, place = os.path.expanduser(file.pattern), file.place
    path = os.path.join(file.folder, pattern)
    if "\0" not in path and os.path.isdir(path):
        remedy = f"name its files with a pattern, such as {quoted(os.path.join(file.pattern, _pattern_for(path)))}"
        raise InputError(f"{quoted(file.pattern)} is a folder", place, remedy)
    if os.path.exists(path):
        short = os.path.normpath(path)
        return [short if os.path.realpath(short) == os.path.realpath(path) else path], True
    if re.match(r"[a-zA-Z][\w+.-]+://", pattern):
        remedy = "download it, and give its path; or pipe it in"
        raise InputError(f"{quoted(file.pattern)} is an address, and nothing is fetched from a network", place, remedy)
    found = [] if "\0" in path else glob.glob(pattern, root_dir=file.folder or None, recursive=True)
    if paths := sorted(filter(os.path.isfile, (os.path.join(file.folder, one) for one in found))):
        return paths, False
    folder, name = os.path.split(path)
    remedy = "a path is relative to the problem file" if file.folder else "check the path"
    if "\0" not in path and os.path.isdir(folder or ".") and (near := Labels(os.listdir(folder or ".")).nearest(name)):
        remedy = f"did you mean {quoted(os.path.join(os.path.dirname(file.pattern), near))}?"
    raise InputError(
        f"{'no file matches' if re.search('[*?[]', pattern) else 'there is no file'} {path}", place, remedy
    )
