"""A run's `--state`: resumed at the start, and added to at the end, on the way and on a signal."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from bayescli.answers.ledger import Ledgers
from bayescli.data.sources import Sources
from bayescli.data.state import State, Taken
from bayescli.data.state_file import locked, read_state, write_state
from bayescli.data.state_fit import refuse_misfit
from bayescli.data.tally import Arrival, Counted
from bayescli.engines.condensing import condensed
from bayescli.model.errors import InputError, Stopped, counted
from bayescli.model.fingerprint import fingerprints
from bayescli.model.problem import Evidence

_SAVE_SECONDS = 2.0
_MOST_SAVING_SHARE = 0.1  # of the time, where a state is large


class Keeper:
    def __init__(self, path: str, ledgers: Ledgers, by: str, sources: Sources) -> None:
        self._path = path
        self._ledgers = ledgers
        self._sources = sources
        self._like = State(fingerprints(ledgers.engine.model), by)
        self._resumed = read_state(path, self._like)
        if self._resumed:
            refuse_misfit(self._resumed, ledgers.engine.model, path)
        self._files: dict[str, Taken] = {}
        self._saved = 0
        self._saved_up_to = ""
        self._steps_at_save = -1
        self._signal = 0
        self._is_saving = False

    @property
    def exists(self) -> bool:
        return self._resumed is not None

    def resumed(self) -> Counted:
        return Counted(self._resumed.tallies if self._resumed else {})

    def is_stopped(self) -> bool:
        return bool(self._signal)

    def refuse_own_files(self) -> None:
        if self._resumed and self._resumed.files:
            remedy = "the problem reads it too, so it would count twice: leave out --append"
            self._resumed.refuse_taken(list(self._taken(self._sources.own_paths()).values()), remedy)

    def expect(self) -> None:
        """Whatever would keep the run from being saved is better found before the data is read."""
        self._ledgers.keeps = True
        self._files = self._taken(self._sources.paths)
        (self._resumed or self._like).refuse_taken(list(self._files.values()))
        with locked(self._path):
            pass  # taking the lock tries the file and its folder

    @contextlib.contextmanager
    def guarding(self) -> Iterator[None]:
        """Whatever ends the run early also says what the state now holds."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = [
            one for one in (signal.SIGINT, signal.SIGTERM) if is_main and signal.getsignal(one) != signal.SIG_IGN
        ]
        before = {number: signal.signal(number, self._on_signal) for number in numbers}
        try:
            yield
        except BaseException as error:
            error.add_note(self._standing())
            raise
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def watch(self, arrivals: Iterable[Arrival]) -> Iterator[Arrival]:
        """Only a stream is saved on the way: half of a file could not be told from all of it when it is given again."""
        due = time.monotonic() + _SAVE_SECONDS
        for arrival in arrivals:
            yield arrival
            is_all_in = self._ledgers.steps == self._sources.steps != self._steps_at_save
            if self._sources.cursor.is_live and is_all_in and time.monotonic() >= due:
                self._ledgers.settle()
                began = time.monotonic()
                self.save()
                due = time.monotonic() + max(_SAVE_SECONDS, (time.monotonic() - began) / _MOST_SAVING_SHARE)

    def stop_if_asked(self) -> None:
        if self._signal:
            self.save()
            raise Stopped(self._signal)

    def save(self, even_if_empty: bool = False) -> None:
        tallies = self._ledgers.unsaved() if self._ledgers.keeps else {}
        for fact in (fact for tally in tallies.values() for fact in tally.counts if isinstance(fact, Evidence)):
            if self._ledgers.engine.likelihoods.is_continuous(fact):
                cause = "a state cannot hold a likelihood of its own for continuous unknowns"
                raise InputError(
                    cause, fact.place, "put this among the problem file's observations, where it always counts"
                )
        files = [self._files.pop(path) for path in list(self._files) if path in self._sources.cursor.used_paths]
        if tallies or files or (even_if_empty and self._ledgers.keeps and not self.exists):
            with locked(self._path):
                state = read_state(self._path, self._like) or State(self._like.variables, self._like.by)
                state.take(tallies, files)
                state.tallies |= {key: condensed(self._ledgers.engine, state.tallies[key]) for key in tallies}
                self._is_saving = True  # a signal waits, so that what is said of the file is true
                write_state(self._path, state)
                self._saved += sum(tally.observations for tally in tallies.values())
                last = self._ledgers.last
                line = last and last.origin.place(int(last.positions[-1])).line_number
                self._saved_up_to = f", up to line {line:,}" if line and self._sources.cursor.is_live else ""
                self._is_saving = False
        self._steps_at_save = self._ledgers.steps

    def _taken(self, paths: Iterable[str]) -> dict[str, Taken]:
        return {path: Taken.of(path, self._path) for path in paths if os.path.isfile(path) and os.path.getsize(path)}

    def _on_signal(self, number: int, _: Any) -> None:
        """A stream is first brought to an orderly end, unless the signal comes twice."""
        if not self._is_saving and (self._signal or not self._sources.cursor.is_live):
            raise Stopped(number)
        self._signal = number

    def _standing(self) -> str:
        if self._saved:
            return (
                f"{self._path} was last saved with {counted(self._saved, 'observation')} of this run{self._saved_up_to}"
            )
        return f"{self._path} is as it was: nothing of this run was saved"
