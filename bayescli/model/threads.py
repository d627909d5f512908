"""Long sums of arrays, on every core. numpy releases the interpreter's lock while it computes."""

import os
import threading
from collections.abc import Callable
from functools import reduce
from operator import add

from bayescli.model.axes import Array

BLOCK = 1 << 16  # numbers in an array that stays in the processor's cache
_SHARES = 8  # fixed, so that the order of additions does not depend on the machine
_FEWEST_BLOCKS = 2 * _SHARES


def sum_over_rows(part: Callable[[slice], Array], rows: int, rows_at_once: int) -> Array:
    blocks = [slice(start, start + rows_at_once) for start in range(0, rows, rows_at_once)]
    if len(blocks) < _FEWEST_BLOCKS or threading.current_thread().name.startswith(__name__):
        return reduce(add, map(part, blocks))
    from concurrent.futures import ThreadPoolExecutor

    is_abandoned = threading.Event()

    def share(first: int) -> Array:
        total = part(blocks[first])
        for block in blocks[first + _SHARES :: _SHARES]:
            if is_abandoned.is_set():
                break
            total = total + part(block)
        return total

    with ThreadPoolExecutor(min(_SHARES, os.cpu_count() or 1), thread_name_prefix=__name__) as pool:
        try:
            return reduce(add, pool.map(share, range(_SHARES)))
        finally:
            is_abandoned.set()  # after Ctrl-C or an error, the pool would otherwise finish its work first
