"""A posterior for each value of the field that --by names. Like a run's steps, they are the rows of one array."""

import copy
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from bayescli.answers.expectations import Verdict, judge
from bayescli.answers.ledger import Ledger
from bayescli.answers.report import Steps
from bayescli.answers.run import Run
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import cell_count
from bayescli.model.errors import UntrustedError, counted, quoted
from bayescli.model.queries import Expectation
from bayescli.model.threads import BLOCK

_MOST_WARNED = 3


class Groups:
    def __init__(self, run: Run, expectations: Sequence[Expectation]) -> None:
        self._run = run
        self._expectations = expectations
        self._ledgers = [run.ledgers.each[key] for key in sorted(run.ledgers.each, key=_naturally)]
        self.verdicts: list[tuple[str, Verdict]] = []  # complete once the rows have been taken
        self._untrusted: list[str] = []
        for ledger in self._ledgers:  # any error comes before any output
            try:
                ledger.posterior().mass.is_positive() if run.engine.model.has_continuous else ledger.posterior()
            except UntrustedError as error:
                self._untrusted.append(f"{quoted(ledger.label)} has no answer: {error.cause}")
        self.method = (self._ledgers[0].posterior() if self._ledgers else run.engine.prior).method

    @property
    def is_trusted(self) -> bool:
        return not self._untrusted

    def __len__(self) -> int:
        return len(self._ledgers)

    @property
    def observations(self) -> int:
        return sum(ledger.observations for ledger in self._ledgers)

    def rows(self) -> Iterator[Steps]:
        """A row's text is its group's label."""
        run, engine = self._run, self._run.engine
        cells = max(cell_count(axes) for axes in [(), *(one.law.axes for one in engine.model.variables)])
        cells += sum(axis.size for axis in engine.unknowns.declared)
        at_once = 1 if engine.unknowns.has_open_groups or run.ledgers.keeps_rows else max(1, BLOCK // cells)
        for start in range(0, len(self), at_once):
            ledgers = self._ledgers[start : start + at_once]
            steps, counts = np.array([(ledger.steps, ledger.observations) for ledger in ledgers]).T
            labels = [ledger.label for ledger in ledgers]
            rows = run.steps_of(steps, counts, labels, type(engine.prior).stacked(list(map(self._posterior, ledgers))))
            texts = [query.text for query in run.queries if run.answers_each_step]
            answers = dict(zip(texts, rows.answers, strict=True))
            self.verdicts += [
                (label, judge(expectation, answers[expectation.query.text][row : row + 1]))
                for row, label in enumerate(labels)
                for expectation in self._expectations
            ]
            yield rows
        engine.unknowns.refuse_unobserved_members()

    def warnings(self) -> list[str]:
        warnings = [warning for own in self._own_warnings[:_MOST_WARNED] for warning in own]
        if others := len(self._own_warnings[_MOST_WARNED:]):
            warnings.append(f"{counted(others, 'more group has', 'more groups have')} such a warning")
        return [
            *["there are no observations, and so no groups"] * (not self._ledgers),
            *warnings,
            *self._run.engine.warnings,
        ]

    def _posterior(self, ledger: Ledger) -> Posterior:
        """A grid's is a copy, so that its working, which is several times its size, is not kept for every group."""
        own = ledger.posterior()
        return own if self._run.engine.model.has_continuous else copy.copy(own)

    @cached_property
    def _own_warnings(self) -> list[list[str]]:
        def own(ledger: Ledger) -> list[str]:
            return [f"for {quoted(ledger.label)}: {one}" for one in self._run.grid_warnings(self._posterior(ledger))]

        return [*([one] for one in self._untrusted), *filter(None, map(own, self._ledgers))]


def _naturally(key: str) -> tuple[float, list[str]]:
    """Numbers by their values, and test_9 before test_10."""
    number = float(key) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key) else np.inf
    return number, [part.zfill(20) if part.isdigit() else part for part in re.split("([0-9]+)", key)]
