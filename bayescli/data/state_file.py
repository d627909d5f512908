"""A state on disk. It is replaced whole, so a reader needs no lock, and a writer that is killed leaves the old one."""

import contextlib
import os
from collections.abc import Iterator

from bayescli.data.replacing import as_input_errors, beside, refuse_unwritable, replacing, write_through
from bayescli.data.state import State
from bayescli.data.state_format import decoded, encoded
from bayescli.model.errors import InputError, whole_file

_LOCK_SECONDS = 600
_SAVE = "save the state"


def read_state(path: str, like: State | None = None) -> State | None:
    """None if there is none yet. An empty file, as mktemp makes, is none."""
    if not os.path.exists(path):
        return None
    _refuse_unless_a_file(path)
    with as_input_errors(path, "read the state"), open(path, "rb") as file:
        start = file.read(100)
        data = start + file.read() if b'"format"' in start else start  # it may be a large data file, named by mistake
    return decoded(data, path, like) if data else None


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    """Whoever writes reads the file again under this lock, and adds to what it finds, so two runs lose nothing."""
    from filelock import FileLock, Timeout

    _refuse_unless_a_file(path)
    refuse_unwritable(path, _SAVE)
    lock = beside(path, "lock")
    with as_input_errors(path, f"lock the state with {os.path.basename(lock)}"):
        try:
            held = FileLock(lock).acquire(_LOCK_SECONDS)
        except Timeout:
            cause = f"cannot {_SAVE}: another run has held its lock for {_LOCK_SECONDS} seconds"
            raise InputError(cause, whole_file(path), "end that run, or let it go on if it is suspended") from None
    with held:
        yield


def write_state(path: str, state: State) -> None:
    """Only under the lock, which is why the temporary name can be fixed, and no killed run leaves more than one."""
    with as_input_errors(path, _SAVE), replacing(path, beside(path, "tmp")) as file:
        write_through(file, encoded(state))


def _refuse_unless_a_file(path: str) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError("this is not a file", whole_file(path), "name a file for the state")
