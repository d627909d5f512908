"""How far the reading has come, for those who show its progress or save it."""

from collections.abc import Callable


class Cursor:
    def __init__(self, is_stopped: Callable[[], bool]) -> None:
        self.is_stopped = is_stopped
        self.is_live = False  # reading what cannot be read again
        self.position = ""
        self.used_paths: set[str] = set()  # those of --data that have given an observation
