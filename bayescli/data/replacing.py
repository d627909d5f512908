"""Writing a file so that it appears only once it is whole, and whatever fails leaves the old one."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from bayescli.model.errors import InputError, whole_file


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
    is_special = os.path.exists(path) and not os.path.isfile(path)
    try:
        with open(path, "wb") if is_special else replacing(path, beside(path, f"{os.getpid()}.tmp")) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"cannot write it: {error.strerror or error}"
        raise InputError(cause, whole_file(path), "check the path, its permissions and the free space") from None


def refuse_overwriting(path: str, inputs: Iterable[str | None]) -> None:
    if os.path.isfile(path) and any(one and os.path.exists(one) and os.path.samefile(one, path) for one in inputs):
        raise InputError("the output would overwrite one of the inputs", whole_file(path), "name another file")
