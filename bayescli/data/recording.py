"""Standard input and other pipes, kept in temporary files so that a command can read them more than once."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from bayescli.data import stdin
from bayescli.model.errors import InputError, whole_file


@contextlib.contextmanager
def recording() -> Iterator[None]:
    files: dict[str, IO[bytes]] = {}

    def replayed(name: str, chunks: Callable[[], stdin.Chunks]) -> stdin.Chunks:
        if name not in files:
            import tempfile

            files[name] = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            files[name].writelines(filter(None, chunks()))
        files[name].seek(0)
        while chunk := files[name].read(stdin.CHUNK_BYTES):
            yield chunk
        yield b""

    with contextlib.ExitStack() as stack:
        stack.callback(setattr, stdin, "opening", stdin.opening)
        stdin.opening = replayed
        yield


def refuse_unrecorded(paths: Iterable[str]) -> None:
    """Before they are read again. Only plain text is recorded."""
    for path in (path for path in paths if not os.path.isfile(path)):
        from bayescli.data.files import is_live

        if not is_live(path):
            cause = "the data has to be read again, and this pipe can be read only once"
            raise InputError(cause, whole_file(path), "save it as a file, or unpack it into the pipe")
