"""Standard input, or a pipe that has a path, as chunks of bytes, handed over as they arrive."""

import contextlib
import io
import os
import queue
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator

NAME = "<stdin>"
# No chunk crosses a multiple of this, so some cuts fall in the same places however a pipe delivers its bytes.
CHUNK_BYTES = 1 << 20
_SILENCE_SECONDS = 1.0
# A stream that brings no more lines than a person could read in this time is live, and is answered at once.
_PAUSE_SECONDS = 0.2
_READABLE_LINES = 50
# A busier one is answered once a second, unless it comes as fast as a file that is being copied.
_BUSY_SECONDS = 1.0
_BUSY_LINES = 10_000

Chunks = Iterator[bytes | None]  # None is a pause; no bytes is the end, unless the stream was cut short
# Takes a stream's name, and what starts reading it. A recording puts itself here.
opening: Callable[[str, Callable[[], Chunks]], Chunks] = lambda _, chunks: chunks()  # noqa: E731


def is_redirected() -> bool:
    """Whether standard input is a pipe or a file, and not a terminal or the null device."""
    mode = _mode()
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def is_stream() -> bool:
    """Whether what it brings cannot be read a second time."""
    return not stat.S_ISREG(_mode())


def read_chunks(on_silence: Callable[[], None], is_stopped: Callable[[], bool]) -> Chunks:
    """While nothing comes, pauses keep coming. Once stopped, it ends with what had already been read."""
    return opening(NAME, lambda: _stdin_chunks(on_silence, is_stopped))


def _stdin_chunks(on_silence: Callable[[], None], is_stopped: Callable[[], bool]) -> Chunks:
    if sys.stdin is None:
        yield b""
    elif not is_stream():
        yield from _read(_opened())
    elif is_terminal():
        for line in _Pump(_opened).arrivals(is_stopped, lambda: _PAUSE_SECONDS):
            yield from (line.decode(sys.stdin.encoding, "replace").encode(), None) if line else (line,)
    else:
        yield from _watch(_Pump(_opened), on_silence, is_stopped)


def pipe_chunks(path: str, is_stopped: Callable[[], bool]) -> Chunks:
    return opening(path, lambda: _watch(_Pump(lambda: io.FileIO(path)), lambda: None, is_stopped))


def _opened() -> io.FileIO:
    return io.FileIO(sys.stdin.fileno(), closefd=False)


def _mode() -> int:
    try:
        return os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError, ValueError):  # closed
        return 0


def _read(stream: io.FileIO) -> Iterator[bytes]:
    offset = 0
    with stream:
        while (chunk := stream.read(CHUNK_BYTES - offset % CHUNK_BYTES)) != b"":
            if chunk is None:  # the parent process left the pipe non-blocking
                time.sleep(0.01)
            else:
                offset += len(chunk)
                yield chunk
    yield b""


class _Pump:
    """A thread does the waiting, because select() cannot wait on a pipe on Windows."""

    def __init__(self, opened: Callable[[], io.FileIO]) -> None:
        self._chunks: queue.Queue[bytes | OSError] = queue.Queue(maxsize=8)
        threading.Thread(target=self._pump, args=[opened], daemon=True).start()

    def _pump(self, opened: Callable[[], io.FileIO]) -> None:
        try:
            stream = opened()  # a named pipe waits here for its writer
            if sys.platform == "linux":
                import fcntl

                with contextlib.suppress(OSError):  # a larger pipe brings larger chunks, which cost less a line
                    fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, CHUNK_BYTES)
            for chunk in _read(stream):
                self._chunks.put(chunk)
        except OSError as error:
            self._chunks.put(error)

    def arrivals(self, is_stopped: Callable[[], bool], patience: Callable[[], float]) -> Chunks:
        chunk: bytes | OSError | None = None
        chunks_after_stop = self._chunks.maxsize + 2
        while chunk != b"" and chunks_after_stop:
            was_stopped = is_stopped()
            chunks_after_stop -= was_stopped
            try:
                chunk = self._chunks.get(timeout=_PAUSE_SECONDS / 4 if was_stopped else patience())
            except queue.Empty:
                chunk, chunks_after_stop = None, 0 if was_stopped else chunks_after_stop
            if isinstance(chunk, OSError):
                raise chunk
            # Ctrl-C also ends whatever writes to the pipe, perhaps in the middle of a line.
            if chunk == b"" and is_stopped():
                return
            yield chunk


def _watch(pump: _Pump, on_silence: Callable[[], None], is_stopped: Callable[[], bool]) -> Chunks:
    began, lines = time.monotonic(), 0
    hint_at: float | None = began + _SILENCE_SECONDS

    def left() -> float:
        return began + (_PAUSE_SECONDS if lines <= _READABLE_LINES else _BUSY_SECONDS) - time.monotonic()

    def patience() -> float:
        return max(0.0, min(left(), _PAUSE_SECONDS)) if 0 < lines <= _BUSY_LINES else _PAUSE_SECONDS

    for chunk in pump.arrivals(is_stopped, patience):
        if chunk is None:
            lines = 0
            if hint_at and time.monotonic() >= hint_at:
                hint_at = None
                on_silence()
        else:
            hint_at = None
            if not lines or (lines > _BUSY_LINES and left() < 0):
                began, lines = time.monotonic(), 0
            lines += max(1, chunk.count(b"\n")) if lines <= _BUSY_LINES else 0
        yield chunk
