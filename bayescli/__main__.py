"""The `bayes` process."""

import contextlib
import gc
import os
import sys


def main() -> None:
    # A run makes many objects and almost no cycles: the collector's usual pace would only slow it.
    gc.set_threshold(200_000, 20, 50)
    # Long sums have threads of their own, and OpenBLAS's idle threads would cost a tenth of a small run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Once it has freed a block this large, glibc keeps smaller ones for reuse. Paging them in afresh costs a third of
    # the time that a large table takes to read.
    bytes(1 << 24)
    try:
        from bayescli.cli.exits import exit_status
        from bayescli.cli.stdout import guard_stdout

        guard_stdout()
        status = exit_status(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    # Every file is closed by now, and taking the interpreter apart would add a twentieth to a small run.
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError):  # whoever wrote has already met the error
            stream.flush()
    if "matplotlib" in sys.modules:  # with a read-only home it makes a temporary folder, which it removes at exit
        sys.exit(status)
    os._exit(status)


if __name__ == "__main__":
    main()
