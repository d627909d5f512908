"""The same tasks on Dask. Each carries its data, so workers need no shared disk, and a lost one can be run again."""

import contextlib
import logging
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from bayescli import __version__
from bayescli.model import threads
from bayescli.model.errors import InputError

_Result = TypeVar("_Result")
_PATIENCE_SECONDS = 10
_INSTALL = "run pip install '.[cluster]' in a clone of bayescli"


class Cluster:
    def __init__(self, address: str, told: list[str]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--cluster needs Dask, which is not installed", None, _INSTALL) from None
        for name in ("distributed", "tornado", "asyncio"):  # we say what went wrong, once
            logging.getLogger(name).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module="distributed")
        self._told = told
        self._is_lost = False
        try:
            if not address.strip():  # Dask would start a cluster of its own
                raise ValueError("the address is empty")
            self._client: Any = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            remedy = "give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}", None, remedy) from None
        try:
            self.width = self._checked_width(address)
        except BaseException:
            self.close()
            raise

    def start(self, work: Callable[[], _Result]) -> Callable[[], _Result]:
        with contextlib.suppress(Exception):
            if not self._is_lost:
                return partial(self._result, self._client.submit(partial(_work, work, __version__), pure=False), work)
        return work

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._client.close(timeout=1)

    def _checked_width(self, address: str) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise InputError(f"the cluster at {address} has no workers", None, f"run `dask worker {address}`") from None
        try:
            self._client.submit(_work, int, __version__, pure=False).result(timeout=6 * _PATIENCE_SECONDS)
        except Exception as error:
            cause = f"the cluster at {address} cannot run bayescli {__version__}: {error}"
            raise InputError(cause, None, f"on the scheduler and on each worker, {_INSTALL}") from None
        return max(1, sum(self._client.nthreads().values()))

    def _result(self, future: Any, work: Callable[[], _Result]) -> _Result:
        """Dask gives a dead worker's tasks to the others. If it cannot, they are done here."""
        last_seen = time.monotonic()
        try:
            while not self._is_lost:
                with contextlib.suppress(TimeoutError):
                    result: _Result = future.result(timeout=1)
                    return result
                last_seen = time.monotonic() if self._client.nthreads() else last_seen
                if time.monotonic() - last_seen > _PATIENCE_SECONDS:
                    raise ConnectionError("it has no workers left")
        except Exception as error:
            self._is_lost = True
            self._told.append(f"the cluster failed ({type(error).__name__}: {error}), so the rest was done here")
        return work()


def _work(work: Callable[[], _Result], version: str) -> _Result:
    if version != __version__:
        raise RuntimeError(f"a worker has version {__version__}")
    threads.ignore_arithmetic_warnings()
    threads.limit(1)  # Dask has a task for each core already
    return work()
