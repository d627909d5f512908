"""Tasks spread over threads, processes or a cluster, with their results in order. Where a task ran never shows."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from bayescli.model import threads

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_MOST_BY_DEFAULT = 8  # more would only wait for the one that reads, and hold memory
_MOST_WINDOWS_PROCESSES = 61  # that a ProcessPoolExecutor takes


class Spread(NamedTuple):
    jobs: int | None = None
    cluster: str | None = None


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many tasks it works on at once."""

    def start(self, work: Callable[[], _Result]) -> Callable[[], _Result]:
        """Returns what waits for the result."""

    def close(self) -> None: ...


class Workers:
    """Arrow and numpy release the interpreter's lock, so threads suit their work; other work needs processes."""

    def __init__(self, spread: Spread, in_processes: bool = False) -> None:
        # Each job holds its blocks, or is a process that starts at once, whether or not there is a core for it.
        cores = threads.cores()
        self.jobs = min(spread.jobs or min(cores, _MOST_BY_DEFAULT), max(cores, _MOST_BY_DEFAULT))
        if in_processes and sys.platform == "win32":
            self.jobs = min(self.jobs, _MOST_WINDOWS_PROCESSES)
        self.warnings: list[str] = []
        self.tasks = 0
        self._spread = spread
        self._in_processes = in_processes
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        if self._spread.cluster is not None:
            from bayescli.answers.cluster import Cluster

            self._pool = Cluster(self._spread.cluster, self.warnings)
        self._threads_before = threads.limit(self._spread.jobs)
        return self

    def __exit__(self, *_: object) -> None:
        threads.limit(self._threads_before)
        if self._pool:
            self._pool.close()

    def in_order(self, function: Callable[[_Task], _Result], tasks: Iterable[_Task]) -> Iterator[tuple[_Task, _Result]]:
        """Only a few tasks are taken ahead, so memory does not grow with their number."""
        tasks = iter(tasks)
        if self._pool is None:
            first = list(islice(tasks, 2 * (self.jobs > 1)))
            tasks = chain(first, tasks)
            if len(first) < 2:
                yield from ((task, function(task)) for task in tasks)
                return
            self._pool = self._pool or _LocalPool(self.jobs, self._in_processes)  # the tasks may have needed it too
        started: deque[tuple[_Task, Callable[[], _Result]]] = deque()
        for task in tasks:
            started.append((task, self._pool.start(partial(function, task))))
            self.tasks += 1
            while len(started) > 2 * self._pool.width:
                done, wait = started.popleft()
                yield done, wait()
        yield from ((done, wait()) for done, wait in started)


class _LocalPool:
    def __init__(self, width: int, in_processes: bool) -> None:
        from concurrent import futures

        self.width = width
        self._broken = futures.BrokenExecutor
        self._executor: futures.Executor = futures.ThreadPoolExecutor(width)
        # A forked process has the imports already, which is worth a hundred small problems; but not JAX's threads.
        self._is_spawned = in_processes and (sys.platform != "linux" or "jax" in sys.modules)
        if in_processes:
            import multiprocessing

            context = multiprocessing.get_context("spawn" if self._is_spawned else "fork")
            self._executor = futures.ProcessPoolExecutor(width, context, _start_process)

    def start(self, work: Callable[[], _Result]) -> Callable[[], _Result]:
        """If a process dies, as for want of memory, its work is done here."""
        try:
            future = self._executor.submit(work)
        except self._broken:
            return work
        return lambda: work() if isinstance(future.exception(), self._broken) else future.result()

    def close(self) -> None:
        if self._is_spawned:  # their named semaphores are given back only once they have ended
            from multiprocessing import active_children

            for process in active_children():
                process.terminate()
        self._executor.shutdown(wait=self._is_spawned, cancel_futures=True)


def _start_process() -> None:
    from multiprocessing import parent_process

    def end_with(parent: Any) -> None:
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=[parent_process()], daemon=True).start()
    threads.ignore_arithmetic_warnings()
    threads.limit(1)
