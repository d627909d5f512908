"""Writing a file so that it appears only once it is whole, and whatever fails leaves the old one."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from bayescli.model.errors import InputError, whole_file

_WRITE = "write it"


@contextlib.contextmanager
def replacing(path: str, temporary: str) -> Iterator[BinaryIO]:
    real = os.path.realpath(path)
    try:
        with contextlib.suppress(FileNotFoundError):
            os.remove(temporary)
        with open(temporary, "xb") as file:
            if os.path.exists(real):
                shutil.copymode(real, temporary)
            yield file
        os.replace(temporary, real)
    finally:
        with contextlib.suppress(OSError):
            os.remove(temporary)


def beside(path: str, suffix: str) -> str:
    """The path of a hidden file that belongs to this one."""
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".{name}.{suffix}")


@contextlib.contextmanager
def output_file(path: str) -> Iterator[BinaryIO]:
    """What -o names, which may be a device or a pipe."""
    refuse_unwritable(path)
    with as_input_errors(path), open(path, "wb") if _is_special(path) else replacing(path, _temporary(path)) as file:
        yield file


def write_pair(path: str, content: bytes, companion: str, companion_content: bytes) -> None:
    """Both files are replaced, or neither is."""
    real, aside = os.path.realpath(companion), beside(companion, f"{os.getpid()}.old")
    with contextlib.ExitStack() as undo:
        with output_file(path) as file:
            write_through(file, content)
            with output_file(companion) as other:
                write_through(other, companion_content)
                if os.path.isfile(real):
                    os.replace(real, aside)
                    undo.callback(os.replace, aside, real)
            undo.callback(os.remove, real)
        undo.pop_all()
    with contextlib.suppress(FileNotFoundError):
        os.remove(aside)


def write_through(file: BinaryIO, content: bytes) -> None:
    """Some disks say that they are full only once the bytes have reached them."""
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def refuse_unwritable(path: str, action: str = _WRITE) -> None:
    """For before the work. The folder is tried, since its permissions do not tell of a full disk or a quota."""
    real = os.path.realpath(path)
    folder = os.path.dirname(real)
    if os.path.isdir(real):
        fault, remedy = "this is a folder", "name a file"
    elif os.path.exists(path) and not os.access(path, os.W_OK):  # renaming would replace it all the same
        fault, remedy = "it is read-only", "make it writable, or name another file"
    elif _is_special(path):
        return
    elif not os.path.isdir(folder):
        fault, remedy = "its folder does not exist", "make the folder, or name another"
    elif not os.access(folder, os.W_OK):
        fault, remedy = "its folder is read-only", "make the folder writable, or name another"
    else:
        with as_input_errors(path, action), tempfile.TemporaryFile(dir=folder) as file:
            file.write(b"\n")
        return
    raise InputError(f"cannot {action}: {fault}", whole_file(path), remedy)


@contextlib.contextmanager
def as_input_errors(path: str, action: str = _WRITE) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"cannot {action}: {error.strerror or error}"
        raise InputError(cause, whole_file(path), "check the path, its permissions and the free space") from None


def refuse_overwriting(path: str, inputs: Iterable[str | None]) -> None:
    if os.path.isfile(path) and any(one and os.path.exists(one) and os.path.samefile(one, path) for one in inputs):
        raise InputError("the output would overwrite one of the inputs", whole_file(path), "name another file")


def _is_special(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _temporary(path: str) -> str:
    return beside(path, f"{os.getpid()}.tmp")
