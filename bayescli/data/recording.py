"""Standard input and other pipes, kept in temporary files so that a command can read them more than once."""

import contextlib
from collections.abc import Callable, Iterator
from typing import IO

from bayescli.data import stdin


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
