"""Standard output that is written in full, or fails under its own name."""

import io
import sys
from typing import Any

STANDARD_OUTPUT = "standard output"


class _Named(io.BufferedWriter):
    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            error.filename = STANDARD_OUTPUT
            raise

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            error.filename = STANDARD_OUTPUT
            raise


def guard_stdout() -> None:
    """Under PYTHONUNBUFFERED, Python's own silently drops the rest of a write that a filling disk cuts short."""
    if isinstance(own := sys.stdout, io.TextIOWrapper):
        raw: Any = getattr(own.buffer, "raw", own.buffer)
        sys.stdout = io.TextIOWrapper(_Named(raw), own.encoding, line_buffering=own.line_buffering)
