"""A state on disk. It is replaced whole, so a reader needs no lock, and a writer that is killed leaves the old one."""

import contextlib
import os
from collections.abc import Iterator

from bayescli.data.replacing import beside, replacing
from bayescli.data.state import State
from bayescli.data.state_format import decoded, encoded
from bayescli.model.errors import InputError, whole_file

_LOCK_SECONDS = 600


def read_state(path: str, like: State | None = None) -> State | None:
    """None if there is none yet. An empty file, as mktemp makes, is none."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise InputError("this is not a file", whole_file(path), "name a file for the state")
    with _as_input_errors(path, "read"), open(path, "rb") as file:
        start = file.read(100)
        data = start + file.read() if b'"format"' in start else start  # it may be a large data file, named by mistake
    return decoded(data, path, like) if data else None


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    """Whoever writes reads the file again under this lock, and adds to what it finds, so two runs lose nothing."""
    from filelock import FileLock

    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise InputError("cannot save the state: its folder does not exist", whole_file(path), "make the folder")
    with _as_input_errors(path, "save"), FileLock(beside(path, "lock"), timeout=_LOCK_SECONDS):
        yield


def write_state(path: str, state: State) -> None:
    """Only under the lock, which is why the temporary name can be fixed, and no killed run leaves more than one."""
    with replacing(path, beside(path, "tmp")) as file:
        file.write(encoded(state))
        file.flush()
        os.fsync(file.fileno())


@contextlib.contextmanager
def _as_input_errors(path: str, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot {verb} the state: {error.strerror or error}"
        raise InputError(cause, whole_file(path), "check the path, its permissions and the free space") from None
