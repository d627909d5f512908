"""Long sums of arrays, on every core. numpy releases the interpreter's lock while it computes."""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # help and completion load this file, and have no need of numpy
    from bayescli.model.axes import Array

BLOCK = 1 << 16  # numbers in an array that stays in the processor's cache
_SHARES = 8  # fixed, so that the order of additions does not depend on the machine
_FEWEST_BLOCKS = 2 * _SHARES
_most: int | None = None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def limit(most: int | None) -> int | None:
    """Sets how many threads one sum may use, or None for every core. Returns the limit before."""
    global _most
    before, _most = _most, most
    return before


def allowed() -> int:
    return _most or cores()


def ignore_arithmetic_warnings() -> None:
    """Infinities and NaNs are part of the arithmetic, and each answer is checked for them."""
    warnings.filterwarnings("ignore", ".* encountered", RuntimeWarning)


def sum_over_rows(part: Callable[[slice], "Array"], rows: int, rows_at_once: int) -> "Array":
    blocks = [slice(start, start + rows_at_once) for start in range(0, rows, rows_at_once)]
    if len(blocks) < _FEWEST_BLOCKS or threading.current_thread().name.startswith(__name__):
        return reduce(add, map(part, blocks))
    from concurrent.futures import ThreadPoolExecutor

    is_abandoned = threading.Event()

    def share(first: int) -> "Array":
        total = part(blocks[first])
        for block in blocks[first + _SHARES :: _SHARES]:
            if is_abandoned.is_set():
                break
            total = total + part(block)
        return total

    with ThreadPoolExecutor(min(_SHARES, allowed()), thread_name_prefix=__name__) as pool:
        try:
            return reduce(add, pool.map(share, range(_SHARES)))
        finally:
            is_abandoned.set()  # after Ctrl-C or an error, the pool would otherwise finish its work first
