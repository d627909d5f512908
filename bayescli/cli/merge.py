"""`bayes merge`"""

import os
import sys
from collections.abc import Sequence

from bayescli.cli.exits import already_written
from bayescli.data.state import State
from bayescli.data.state_file import locked, read_state, write_state
from bayescli.model.errors import InputError, counted, whole_file
from bayescli.render.terminal import Terminal


def merge_states(paths: Sequence[str], output: str) -> None:
    with locked(output):
        first = _existing(paths[0], None)
        merged = State(first.variables, first.by)
        for at, path in enumerate(paths):
            merged.merge(_existing(path, merged) if at else first, path)
        if (replaced := read_state(output)) and not merged.covers(replaced):
            remedy = "name it among the states to merge as well, or write to another file"
            raise InputError("the merge would lose observations that this state holds", whole_file(output), remedy)
        write_state(output, merged)
    terminal = Terminal(sys.stdout)
    groups = f" in {counted(len(merged.tallies), 'group')}" * bool(merged.by)
    summary = f"{output}: {counted(merged.observations, 'observation')}{groups}, from {counted(len(paths), 'state')}"
    with already_written(output):
        terminal.write(terminal.wrapped(summary))


def _existing(path: str, like: State | None) -> State:
    if state := read_state(path, like):
        return state
    cause = "this file is empty" if os.path.exists(path) else "there is no such file"
    raise InputError(cause, whole_file(path), "`bayes run FILE --state STATE` saves a state")
