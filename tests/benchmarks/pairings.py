"""Seconds and megabytes for pairings of command, engine, source and format, on 30, 20,000 and 200,000 rows.

All their combinations would take hours, so these are each command with each engine, each source with two engines, and
each format of each command with two. Any arguments pick those whose names hold them all.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.pairings import COMMANDS, ENGINES, FORMATS, SOURCES, Pairing, rows, write_inputs

SIZES = (30, 20_000, 200_000)
GROUPS = 10
MOST_SECONDS = 15
MOST_ARGUMENTS = 20_000


def pairings():
    own = {"check": "named"}
    chosen = [Pairing(command, engine, own.get(command, "csv"), "") for command in COMMANDS for engine in ENGINES]
    chosen += [Pairing("run", engine, source, "") for source in SOURCES for engine in ("table", "regression")]
    chosen += [Pairing(command, "grid", source, "") for command in COMMANDS for source in ("piped-csv", "state")]
    chosen += [Pairing("run", engine, "csv", output) for engine in ENGINES for output in ("jsonl", "csv", "plot")]
    chosen += [
        Pairing(command, engine, own.get(command, "csv"), output)
        for command in COMMANDS
        for output in (*FORMATS[1:], "plot")
        for engine in ("table", "grid")
    ]
    return list(dict.fromkeys(chosen))


def write(folder, size):
    write_inputs(folder, rows(size, seed=size, groups=GROUPS))


def timed(line, folder):
    """The exit status, and a cell of the table."""
    (folder / "line.sh").write_text(f"exec timeout {MOST_SECONDS} {Path(sys.executable).with_name('bayes')} {line}")
    unset = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "XLA_FLAGS")
    settings = {name: value for name, value in os.environ.items() if name not in unset}
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    began = time.perf_counter()
    process = subprocess.Popen(["sh", "line.sh"], cwd=folder, env=settings, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status = os.waitstatus_to_exitcode(status)
    cell = f"{time.perf_counter() - began:.2f} s, {usage.ru_maxrss >> 10} MB"
    return status, {0: cell, 124: f"over {MOST_SECONDS} s"}.get(status, f"exit {status}")


def line_of(pairing, folders):
    cells = []
    for size, folder in zip(SIZES, folders, strict=True):
        if pairing.source == "arguments" and size > MOST_ARGUMENTS:
            break
        if pairing.source == "state":
            timed(pairing.saving(folder), folder)
        if pairing.engine == "mcmc":  # compiles it
            timed(pairing._replace(command="run", source="csv", output="json").line(folder), folder)
        status, cell = timed(pairing.line(folder), folder)
        cells.append(cell)
        if status:
            break
    return "" if cells == ["exit 2"] else f"| {' '.join(pairing).strip()} | {' | '.join(cells)} |\n"


def main(words):
    print(f"| pairing | {' | '.join(f'{size:,} rows' for size in SIZES)} |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(tempfile.mkdtemp(dir=root)) for _ in SIZES]
        with multiprocessing.Pool(1) as pool:  # a child's peak memory starts from its parent's
            pool.starmap(write, zip(folders, SIZES, strict=True))
        for pairing in pairings():
            if all(word in pairing for word in words):
                print(line_of(pairing, folders), end="", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
