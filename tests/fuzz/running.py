"""One input through the whole command, in this process, and the verdict on it."""

import contextlib
import functools
import io
import os
import re
import shutil
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import NamedTuple

import pytest
import typer.main

from bayescli.cli import exits
from bayescli.data import files
from bayescli.data.state_file import read_state
from bayescli.model import errors, limits
from tests.support import AMBIENT, ROOT, strict_json

HANG_SECONDS = 60  # the slowest sound queries, such as an hdi of two continuous unknowns, take tens
STATE = "state.json"
STDIN = "stdin"  # the name of the file that is redirected to it
# Work within the real limits may take minutes. Under these it is brief, so whatever is slow has escaped a limit.
_LIMITS = {
    "GRID_CELLS": 200_000,
    "EXACT_CELLS": 500,
    "EXACT_TOTAL_DIGITS": 100_000,
    "SUM_TERMS": 5_000,
    "SUM_WORK": 2_000_000,
    "QUERY_POINTS": 2_000_000,
    "QUADRATURE_POINTS": 300_000,
    "QUADRATURE_WORK": 10_000_000,
    "PAYOFFS": 200_000,
    "OPTIONS": 200,
    "GROUPS": 300,
    "WEIGHTS": 50,
    "TREE_NODES": 500,
    "CONTINUOUS_TREE_NODES": 20,
    "REPLICATED_ROWS": 5_000,
    "REFITS": 5,
}
# A few lines then take the paths of a large input.
_SMALL_BLOCKS = {
    "data.files._CHUNK_BYTES": 97,
    "data.stdin.CHUNK_BYTES": 128,
    "data.blocks.HEAD_BYTES": 150,
    "data.reader._LONG_SOURCE_BYTES": 0,
    "data.reader._LONG_BLOCK_BYTES": 0,
    "model.limits.KEPT_ROWS": 2,
}
_PACKAGE = str(ROOT / "bayescli") + os.sep
_find_paths = files._paths
_built_once = functools.cache(typer.main.get_command)  # building it takes longer than most inputs do


class Case(NamedTuple):
    files: dict[str, bytes]
    arguments: list[str]
    in_small_blocks: bool = False

    def write(self, folder):
        folder.mkdir(parents=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)


class Fault(NamedTuple):
    place: str
    details: str


class Result(NamedTuple):
    status: int | str
    output: str
    fault: Fault | None
    folder: Path  # as the command left it, until the next one runs


class _Hang(BaseException):
    pass


class _Sampled(BaseException):
    pass


def run_case(case, folder, hang=HANG_SECONDS):
    folder = folder / "case"
    shutil.rmtree(folder, ignore_errors=True)
    case.write(folder)
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
    raised = []
    with (
        contextlib.chdir(folder),
        open(STDIN if STDIN in case.files else os.devnull) as stdin,
        pytest.MonkeyPatch.context() as patch,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("error")  # a library's warning would reach the user with a line of source
        _confine(patch, case, raised)
        for name, stream in (("stdin", stdin), ("stdout", out), ("stderr", err)):
            patch.setattr(sys, name, stream)
        try:
            with _cpu_limit(hang):
                status = exits.exit_status(list(case.arguments))
        except _Sampled:
            status = "sampled"
        except (_Hang, Exception) as error:  # what escapes the command is a traceback
            status = "crashed"
            raised.append(error)
    out, err = (stream.detach().getvalue().decode() for stream in (out, err))
    return Result(status, out + err, _fault(raised[0]) if raised else _bad_output(case, status, out, folder), folder)


def _confine(patch, case, raised):
    def unexpected(error, place=None):
        raised.append(error)
        return errors.unexpected(error, place)

    def sampled(*_):
        raise _Sampled

    def paths_within(file):
        if re.match(r"[/~]|.*\.\.", file.pattern, re.DOTALL):
            raise errors.InputError("a fuzzed path stays in its folder")
        return _find_paths(file)

    for name in AMBIENT:
        patch.delenv(name, raising=False)
    for name, value in _LIMITS.items():
        patch.setattr(limits, name, value)
    for name, value in _SMALL_BLOCKS.items() if case.in_small_blocks else ():
        patch.setattr(f"bayescli.{name}", value)
    patch.setattr("bayescli.answers.continuous.curves._MOST_KNOTS", 60)
    patch.setattr(exits, "unexpected", unexpected)
    patch.setattr(exits, "_discard_output", lambda: None)
    patch.setattr(files, "_paths", paths_within)
    patch.setattr(typer.main, "get_command", _built_once)
    patch.setattr("bayescli.answers.check.unexpected", unexpected)
    patch.setattr("bayescli.engines.sampling.chains.Chains.__init__", sampled)


@contextlib.contextmanager
def _cpu_limit(seconds):
    def stop(*_):
        raise _Hang(f"still running after {seconds} CPU seconds")

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def _fault(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(_PACKAGE)]
    places = [f"{Path(frame.filename).relative_to(_PACKAGE).as_posix()}:{frame.name}" for frame in frames]
    if isinstance(error, _Hang):  # the innermost frame is a matter of chance, so the last above the arithmetic
        place = "hang in " + next(place for place in reversed(places) if not place.startswith("model/"))
    elif isinstance(error, RecursionError):
        place = f"RecursionError in {max(places, key=places.count)}"
    else:
        place = f"{type(error).__name__} in {places[-1]}:{frames[-1].lineno}"
    vars(error).pop("__notes__", None)
    return Fault(place, "".join(traceback.format_exception(error, limit=-40)))


def _bad_output(case, status, out, folder):
    if status == 0 and "--format=json" in case.arguments:
        try:
            strict_json(out)
        except (ValueError, AssertionError) as error:
            return Fault(f"invalid JSON from {case.arguments[0]}", f"{out}\n{error}")
    if status == 0 and f"--state={STATE}" in case.arguments:
        try:
            read_state(str(folder / STATE))
        except errors.InputError as error:
            return Fault("a saved state does not open", str(error))
    return None
