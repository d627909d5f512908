"""A line on the terminal that says how far long work has got."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator

from bayescli.data.sources import Sources
from bayescli.engines.enumeration import Enumeration
from bayescli.model.errors import counted
from bayescli.render.terminal import Terminal

_FIRST_SECONDS = 1.0
_EVERY_SECONDS = 0.25


def reading_progress(sources: Sources, engine: Enumeration) -> contextlib.AbstractContextManager[None]:
    def describe() -> str:
        read = f"{counted(sources.observations, 'observation')} read" if sources.observations else "working"
        return ", ".join(filter(None, [read, sources.cursor.position, engine.status]))

    return contextlib.nullcontext() if sources.is_typed else progress(describe)


@contextlib.contextmanager
def progress(describe: Callable[[], str]) -> Iterator[None]:
    """It appears once the screen has been still for a second, and gives way to anything else that is written."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    terminal, began, is_done = Terminal(sys.stderr), time.monotonic(), threading.Event()

    def tick() -> None:
        while not is_done.wait(_EVERY_SECONDS):
            if time.monotonic() - max(began, Terminal.last_shown) >= _FIRST_SECONDS:
                with contextlib.suppress(OSError):
                    terminal.show_status(f"{time.monotonic() - began:.0f} s: {describe()}")

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_done.set()
        thread.join()
        terminal.write([])
