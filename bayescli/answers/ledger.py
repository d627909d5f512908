"""Belief as tallies come in. Counts are only added up until an answer is wanted, so the answer does not depend on how
they were cut, and a long stream costs the engine nothing."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from bayescli.answers.impossible import Suspect, first_impossible
from bayescli.answers.two_readings import refuse_two_readings
from bayescli.data.batch import Batch
from bayescli.data.tally import Counted, Tallies, Tally, tallies_of, total
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.axes import SMALL, cell_count
from bayescli.model.errors import InputError
from bayescli.model.labels import label_key
from bayescli.model.problem import Evidence, Fact
from bayescli.model.queries import Query

# Rows wait to be worked in together. The bounds keep memory flat, and are fixed so that rounding is repeatable.
_MOST_WAITING = 1 << 20
_FEWEST_WAITING = 1 << 14
_NUMBERS_FOR_A_SMALL_GRID = 1 << 19
_MOST_WAITING_BYTES = 1 << 25
_MOST_WAITING_FACTS = 1 << 16
_MOST_UNCHECKED = 400
_MOST_UNSAVED = 1 << 16


class Ledger:
    def __init__(self, engine: Enumeration, label: str = "", keeps_rows: bool = False) -> None:
        self.label = label
        self.steps = self.observations = 0
        self.counts: Counter[Fact | None] = Counter()  # None is all evidence that brings its own likelihood
        self._engine = engine
        self._posterior = engine.prior
        self._waiting = Tally()
        self._everything = Tally() if keeps_rows else None
        # Kept only to name an impossible observation: what came since the last belief known to be possible.
        self._suspects: list[Suspect] = []
        self._checked = engine.prior
        # For a state: what waits and is to be saved, and what was worked in and is to be saved.
        self._fresh: Tally | None = None
        self._unsaved = Tally(label)
        self._most_unsaved = _MOST_UNSAVED

    def take(self, tally: Tally, reread: Callable[[], Batch] | None) -> bool:
        """Returns whether it could make the observations impossible: one more of what was seen before cannot."""
        is_news = bool(
            tally.rows or tally.sums or self._engine.likelihoods.urns or not tally.counts.keys() <= self.counts.keys()
        )
        if is_news:
            self._suspects.append(Suspect(tally, reread))
        self._note(tally)
        waiting = self._waiting if self._fresh is None else self._fresh
        waiting.add(tally)
        if len(waiting.counts) > _MOST_WAITING_FACTS:
            self.posterior()
        return is_news

    def followed(self, tally: Tally, posterior: Posterior) -> None:
        """The caller has worked these in, step by step."""
        self._note(tally)
        self._posterior = self._checked = posterior
        self._keep(tally)

    def posterior(self) -> Posterior:
        fresh = self._take_fresh()
        if self._waiting.steps:
            waiting, self._waiting = self._waiting, Tally()
            self._posterior = self._check(waiting, self._posterior)
        self._keep(fresh)
        self._posterior.seen = self._everything
        return self._posterior

    def check(self) -> None:
        if self._suspects:
            self._check(total(suspect.tally for suspect in self._suspects), self._checked)

    def settle(self) -> None:
        """Lets go of all that grows with the input."""
        if any(tally and (tally.rows or tally.sums or tally.statistics) for tally in (self._waiting, self._fresh)):
            self.posterior()
        else:
            self.check()

    def forked(self) -> "Ledger":
        """A copy that can take more without changing this one."""
        posterior = self.posterior()
        fork = copy.copy(self)
        fork.counts, fork._waiting, fork._suspects = self.counts.copy(), Tally(), []
        fork._posterior = fork._checked = posterior[:]
        fork._everything = self._everything and total([self._everything])
        return fork

    def start_keeping(self) -> None:
        self._fresh = Tally()

    def unsaved(self) -> Tally:
        """What has come since keeping started or since the last call, all of it known to be possible."""
        self.settle()
        self._keep(self._take_fresh())
        unsaved, self._unsaved = self._unsaved, Tally(self.label)
        return unsaved

    def _note(self, tally: Tally) -> None:
        if self._everything:
            self._everything.add(tally)
        self.steps += tally.steps
        self.observations += tally.observations
        for fact, count in tally.counts.items():
            self.counts[None if isinstance(fact, Evidence) else fact] += count
        if tally.summed_evidence:
            self.counts[None] += tally.summed_evidence

    def _take_fresh(self) -> Tally:
        """Condensed first, so that the answer and the state share one evaluation of its likelihood."""
        if self._fresh is None or not self._fresh.steps:
            return Tally()
        fresh, self._fresh = self._condensed(self._fresh), Tally()
        self._waiting.add(fresh)
        return fresh

    def _keep(self, tally: Tally) -> None:
        if self._fresh is not None:
            self._unsaved.add(tally)
            if self._unsaved.row_count + len(self._unsaved.counts) > self._most_unsaved:
                self._unsaved = self._condensed(self._unsaved)
                self._most_unsaved = _MOST_UNSAVED + 2 * (self._unsaved.row_count + len(self._unsaved.counts))

    def _condensed(self, tally: Tally) -> Tally:
        from bayescli.engines.condensing import condensed

        return condensed(self._engine, tally)

    def _check(self, tally: Tally, start: Posterior) -> Posterior:
        posterior = self._engine.infer(tally, start)
        if not posterior.is_possible()[0]:
            raise first_impossible(self._engine, self._checked, self._suspects)
        self._suspects, self._checked = [], posterior[:] if self.label else posterior  # a copy, without its working
        return self._checked


class Ledgers:
    """One for each value of the field that --by names, or just one. `common` is what every one of them starts from."""

    def __init__(self, engine: Enumeration, queries: Sequence[Query] = (), keeps_rows: bool = False) -> None:
        self.engine = engine
        self.each: dict[str, Ledger] = {}
        self.steps = 0
        self.last: Batch | None = None
        self.keeps = False  # whether what comes after a resumed state is to be saved
        self.keeps_rows = keeps_rows  # all of them, whatever that takes
        self._queries = queries
        self._common: Batch | None = None
        self._is_keeping = self._is_grouped = False
        self._waiting_steps = self._unchecked = self._stretch = 0

    @cached_property
    def _cells(self) -> int:
        return max((cell_count(variable.law.axes) for variable in self.engine.model.variables), default=1)

    @property
    def _most_waiting(self) -> int:
        """Steps. Working them in costs the whole grid each time, so more wait where that is large."""
        width = sum(len(variable.needs) + 1 for variable in self.engine.model.variables)
        numbers = _NUMBERS_FOR_A_SMALL_GRID * (1 if self._cells <= SMALL and not self._is_grouped else 4)
        return min(_MOST_WAITING, max(_FEWEST_WAITING, numbers // max(1, width)))

    def of(self, label: str = "") -> Ledger:
        if (key := label_key(label)) not in self.each:
            self._refuse_too_many()
            self._is_grouped = bool(label)
            ledger = self.each[key] = Ledger(self.engine, label, self.keeps_rows)
            if common := self._common:
                ledger.take(Tally.of(common), lambda: common)
            if self._is_keeping:
                ledger.start_keeping()
        return self.each[key]

    def forked(self) -> "Ledgers":
        self.settle()
        fork = copy.copy(self)
        fork.each = {key: ledger.forked() for key, ledger in self.each.items()}
        return fork

    def share(self, common: Batch) -> None:
        self._common = common
        self.engine.infer(Tally.of(common))  # any constraint among it is known from now on

    def absorb(self, arrival: Batch | Counted) -> None:
        if isinstance(arrival, Counted):
            self._absorb_counted(arrival)
            return
        if (stretch := max(0, arrival.origin.offset - 1) // _MOST_WAITING_BYTES) != self._stretch:
            self._stretch = stretch
            self.settle()
        start = 0
        while start < arrival.length:
            end = start + self._most_waiting - self._waiting_steps
            self.last = arrival if end - start >= arrival.length and not start else arrival.rows(slice(start, end))
            self._unchecked += self._take(tallies_of(self.last), partial(_same, self.last))
            start = end
        if self._unchecked > _MOST_UNCHECKED:
            self._unchecked = 0
            for ledger in self.each.values():
                ledger.check()

    def followed(self, batch: Batch, posterior: Posterior) -> None:
        tally = Tally.of(batch)
        refuse_two_readings(self._queries, tally.counts, self.engine.model)
        self.of().followed(tally, posterior)
        self.steps += batch.length
        self.last = batch

    def unsaved(self) -> Tallies:
        return {key: tally for key, ledger in self.each.items() if (tally := ledger.unsaved()).steps}

    def _absorb_counted(self, counted: Counted) -> None:
        if counted.is_resumed:
            self.settle()  # so that a constraint among the file's evidence is known
        self.last = None
        self._take(*counted)
        if counted.is_resumed and self.keeps:
            self._is_keeping = True
            for ledger in self.each.values():
                ledger.start_keeping()

    def _take(self, tallies: Tallies, reread: Callable[[], Batch] | None) -> bool:
        is_news = False
        for key, tally in tallies.items():
            refuse_two_readings(self._queries, tally.counts, self.engine.model)
            is_news |= (self.each.get(key) or self.of(tally.label)).take(
                tally, reread and partial(_of_group, reread, key)
            )
            self.steps += tally.steps
            self._waiting_steps += tally.steps if reread else 0
        if self._waiting_steps >= self._most_waiting:
            self.settle()
        return is_news

    def settle(self) -> None:
        self._waiting_steps = self._unchecked = 0
        for ledger in self.each.values():
            ledger.settle()

    def _refuse_too_many(self) -> None:
        count = len(self.each) + 1
        if count > limits.GROUPS or (count > 1 and count * self._cells > limits.GROUP_CELLS):
            cause = f"--by goes past the limit of {limits.GROUPS:,} groups, or of {limits.GROUP_CELLS:,} cells in all"
            raise InputError(cause, None, "is the column an identifier? If not, split the data, or use a smaller grid")


def _same(batch: Batch) -> Batch:
    return batch


def _of_group(reread: Callable[[], Batch], key: str) -> Batch:
    batch = reread()
    if batch.groups is None:
        return batch
    return batch.rows(np.array([label_key(label) == key for label in batch.groups.labels])[batch.groups.codes])
