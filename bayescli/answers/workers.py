"""Many small jobs, spread over the cores."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_FEWEST_JOBS_A_WORKER = 50
_MOST_WORKERS = 8


def in_order(function: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> Iterator[_Result]:
    """Only where processes can be forked safely: starting one afresh costs as much as a hundred small jobs."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    count = min(cores, _MOST_WORKERS, len(jobs) // _FEWEST_JOBS_A_WORKER)
    if count < 2:
        yield from map(function, jobs)
        return
    import multiprocessing

    context = multiprocessing.get_context("fork")
    readers: list[Any] = []
    workers = []

    def work(share: Sequence[_Job], writer: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for reader in readers:  # or else it would not notice that the parent has gone
            reader.close()
        with contextlib.suppress(Exception):  # the parent does again whatever does not arrive, and reports it
            for job in share:
                writer.send(function(job))

    try:
        for turn in range(1, count):
            reader, writer = context.Pipe(duplex=False)
            readers.append(reader)
            workers.append(context.Process(target=work, args=(jobs[turn::count], writer)))
            workers[-1].start()
            writer.close()
        for at, job in enumerate(jobs):
            try:
                result = readers[at % count - 1].recv() if at % count else function(job)
            except EOFError:
                result = function(job)
            yield result
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
