"""Standard input as runs of lines, handed over as they arrive."""

import codecs
import io
import os
import queue
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, Source

NAME = "<stdin>"
_CHUNK_BYTES = 1 << 18
_SILENCE_SECONDS = 1.0
# A stream that brings no more lines than a person could read in this time is live, and is answered at once.
_PAUSE_SECONDS = 0.2
_READABLE_LINES = 50
# A busier one is answered once a second, unless it comes as fast as a file that is being copied.
_BUSY_SECONDS = 1.0
_BUSY_LINES = 10_000


class Lines(NamedTuple):
    first_number: int
    text: str | None  # whole lines, without the last one's end; None when the stream has only paused


def is_redirected() -> bool:
    """Whether standard input is a pipe or a file, and not a terminal or the null device."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError, ValueError):  # closed
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_lines(on_silence: Callable[[], None]) -> Iterator[Lines]:
    if sys.stdin is None:
        return
    encoding = sys.stdin.encoding if is_terminal() else "utf-8-sig"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("surrogateescape"), translate=True)
    number, unfinished = 1, ""
    for chunk in _chunks(on_silence):
        if chunk is None:
            yield Lines(number, None)
            continue
        text, has_line, unfinished = (unfinished + decoder.decode(chunk, final=not chunk)).rpartition("\n")
        if not chunk and unfinished:
            text, has_line = text + has_line + unfinished, "\n"
        if has_line:
            yield Lines(number, text)
            number += text.count("\n") + 1
        if len(unfinished) > limits.LINE_CHARACTERS:
            cause = f"this line goes past the limit of {limits.LINE_CHARACTERS:,} characters"
            raise InputError(cause, Place(Source(NAME, "", number)), "give one observation a line")


def _chunks(on_silence: Callable[[], None]) -> Iterator[bytes | None]:
    """Bytes as they come, None at each pause, and no bytes at the end."""
    descriptor = sys.stdin.fileno()
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        yield from _read(descriptor)
    elif is_terminal():
        for line in _read(descriptor):
            yield from (line, None)
    else:
        yield from _watch(descriptor, on_silence)


def _read(descriptor: int) -> Iterator[bytes]:
    with io.FileIO(descriptor, closefd=False) as stream:
        while (chunk := stream.read(_CHUNK_BYTES)) != b"":
            if chunk is None:  # the parent process left the pipe non-blocking
                time.sleep(0.01)
            else:
                yield chunk
    yield b""


def _watch(descriptor: int, on_silence: Callable[[], None]) -> Iterator[bytes | None]:
    # A thread does the waiting, because select() cannot wait on a pipe on Windows.
    arrivals: queue.Queue[bytes | OSError] = queue.Queue(maxsize=4)

    def pump() -> None:
        try:
            for chunk in _read(descriptor):
                arrivals.put(chunk)
        except OSError as error:
            arrivals.put(error)

    def take(timeout: float | None) -> bytes | None:
        try:
            arrival = arrivals.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(arrival, OSError):
            raise arrival
        return arrival

    threading.Thread(target=pump, daemon=True).start()
    chunk = take(_SILENCE_SECONDS)
    if chunk is None:
        on_silence()
        chunk = take(None)
    began, lines = time.monotonic(), 0
    while chunk:
        lines += chunk.count(b"\n") if lines <= _BUSY_LINES else 0
        yield chunk
        patience = _PAUSE_SECONDS if lines <= _READABLE_LINES else _BUSY_SECONDS
        left = began + patience - time.monotonic()
        chunk = take(_PAUSE_SECONDS if lines > _BUSY_LINES else max(0.0, min(left, _PAUSE_SECONDS)))
        if chunk is None:
            yield None
            chunk = take(None)
            began, lines = time.monotonic(), 0
        elif lines > _BUSY_LINES and left < 0:
            began, lines = time.monotonic(), 0
    yield b""
