"""Arrays put by for later: in memory at first, and then in a temporary file that has no name."""

import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.errors import InputError

Stored = Callable[[], Array]
_IN_MEMORY_BYTES = 1 << 27


class Spool:
    def __init__(self) -> None:
        self._room = _IN_MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put(self, array: Array) -> Stored:
        """All are put before any is fetched."""
        self._room -= array.nbytes
        if self._room >= 0:
            return lambda: array
        folder = "any folder"
        try:
            folder = tempfile.gettempdir()
            file = self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            offset, size, kind = file.tell(), array.nbytes, array.dtype
            file.write(array.tobytes())
            file.flush()
        except OSError as error:
            cause = f"cannot keep the rows in a temporary file in {folder}: {error.strerror}"
            raise InputError(cause, None, "set TMPDIR to a folder with more room") from None

        def fetch() -> Array:
            with self._lock:
                file.seek(offset)
                return np.frombuffer(file.read(size), kind)

        return fetch

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # a full disk has been reported already
                self._file.close()
