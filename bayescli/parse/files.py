"""Problem files on disk: reading one, finding them in folders, and those that ship with the package."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from yaml.reader import Reader, ReaderError

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, Source, whole_file

SUFFIXES = (".yaml", ".yml")


def read_source(path: str) -> Source:
    try:
        with open(path, "rb") as file:
            content = file.read(65_536)
            if len(content) == 65_536:  # asking for the limit at once would allocate it for every small file
                content += file.read(limits.FILE_BYTES)
    except OSError as error:
        raise _unreadable(path, error) from None
    if len(content) > limits.FILE_BYTES:
        cause = f"the file goes past the limit of {limits.FILE_BYTES:,} bytes"
        raise InputError(cause, whole_file(path), "keep the observations apart, and pipe them in")
    try:
        text: str = Reader(content).buffer
    except ReaderError as error:
        raise _not_text(path, content, error) from None
    # Text copied from a web page has no-break spaces, which YAML does not take for spaces.
    return Source(path, text.removeprefix("\ufeff").removesuffix("\0").replace("\xa0", " "))


def find_problems(paths: Iterable[str]) -> Iterator[str | InputError]:
    """The named files, and the YAML files under the named folders but not under hidden ones; each once."""
    seen: set[tuple[int, int]] = set()
    waiting = [(path, True) for path in paths][::-1]
    while waiting:
        path, is_named = waiting.pop()
        try:
            status = os.stat(path)
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            if not os.path.isdir(path):
                if is_named or os.path.isfile(path):
                    yield path
                continue
            with os.scandir(path) as entries:
                wanted = [entry.path for entry in entries if _is_wanted(entry)]
            waiting += [(found, False) for found in sorted(wanted, reverse=True)]
        except OSError as error:
            yield _unreadable(path, error)


def shipped_problems() -> dict[str, Path]:
    package = Path(__file__).parent.parent
    folder = package / "problems"
    if not folder.is_dir():  # a checkout keeps them beside the package
        folder = package.parent / "problems"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def _is_wanted(entry: os.DirEntry[str]) -> bool:
    return not entry.name.startswith(".") and (entry.name.lower().endswith(SUFFIXES) or entry.is_dir())


def _unreadable(path: str, error: OSError) -> InputError:
    place = whole_file(path)
    if os.path.isdir(path) and os.access(path, os.R_OK):
        return InputError("this is a folder, not a problem file", place, f"to test all in it, run `bayes check {path}`")
    if not isinstance(error, FileNotFoundError):
        return InputError(f"cannot read it: {error.strerror}", place, "check the path and its permissions")
    name = os.path.splitext(os.path.basename(path))[0]
    candidates = [os.path.splitext(path)[0] + suffix for suffix in SUFFIXES]
    candidates += [os.path.join("problems", name + suffix) for suffix in SUFFIXES]
    if nearby := next(filter(os.path.isfile, candidates), None):
        remedy = f"did you mean {nearby}?"
    elif name in shipped_problems():
        remedy = f"`bayes example {name} > {name}.yaml` writes the example of that name"
    else:
        remedy = "check the path; `bayes example` lists problems to start from"
    return InputError("there is no such file", place, remedy)


def _not_text(path: str, content: bytes, error: ReaderError) -> InputError:
    line = content[: error.position].count(b"\n")
    if error.encoding == "unicode":  # decoded, so the position counts characters
        line = content.decode(errors="replace")[: error.position].count("\n")
        cause = f"this is not a text file: it has the control character U+{error.character:04X}"
    else:
        cause = "this is not UTF-8 text"
    return InputError(cause, Place(Source(path), line), "a problem file is YAML: save it as plain text, in UTF-8")
