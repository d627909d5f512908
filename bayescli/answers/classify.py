"""The posterior of the hypotheses for each row of a table, as if that row were the only observation."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bayescli.answers.workers import Workers
from bayescli.data.cases import CaseReader, Cases, Seen
from bayescli.data.codes import rows_of_each
from bayescli.data.files import argument_blocks
from bayescli.data.intake import Intake
from bayescli.data.reader import note_doubts
from bayescli.data.tally import Tally
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axes, cell_count
from bayescli.model.errors import InputError, counted
from bayescli.model.problem import Fact, Outcome, Reading
from bayescli.model.weights import LOG_NEARLY_ONE, Counts, Floats, Logs

_Result = TypeVar("_Result")
_NUMBERS_AT_ONCE = 1 << 17  # they stay in the processor's cache
_FEWEST_ROWS = 64
_FEW_LEADERS = 8


class Classified(NamedTuple):
    cases: Cases
    rows: slice
    logs: Floats  # [row, hypothesis]; NaN where a row has no answer


class Classification:
    def __init__(self, engine: Enumeration, start: Posterior, reader: CaseReader, skip_invalid: bool) -> None:
        self._engine, self._start, self._reader, self._skip_invalid = engine, start, reader, skip_invalid
        self._hypothesis = engine.model.parameters[0].axes
        self.is_table = len(engine.model.parameters) == 1  # anything else keeps notes as it works, so needs one thread
        self.log_priors = start.joint(self._hypothesis).logs()[0]
        self.rows = self._impossible = 0
        self._intake = Intake(exact=False)
        self._weighted = cache(self._weighted_table)
        self._refitted = lru_cache(maxsize=1 << 14)(self._refit)

    def warnings(self) -> list[str]:
        blanks = [f"{counted(self._impossible, 'row')} impossible under every hypothesis: left blank"]
        of_files = dict.fromkeys(self._reader.wanted.warnings)
        return [*of_files, *self._intake.warnings(), *blanks * bool(self._impossible), *self._engine.warnings]

    def results(self, data: str, workers: Workers, finish: Callable[[Classified], _Result]) -> Iterator[_Result]:
        """`finish` runs in the workers too. At each pause of a live stream, all that has come is given."""

        def work(task: tuple[Cases, slice]) -> tuple[int, _Result]:
            logs, impossible = self._posteriors(*task)
            return impossible, finish(Classified(*task, logs))

        for is_pause, blocks in groupby(argument_blocks(data, self._reader.wanted), lambda block: block is None):
            if not is_pause:
                read = workers.in_order(self._reader.cases, filter(None, blocks))
                tasks = (task for _, cases in read for task in self._tasks(cases))
                for (_, rows), (impossible, result) in workers.in_order(work, tasks):
                    self.rows += rows.stop - rows.start
                    self._impossible += impossible
                    yield result

    def _tasks(self, cases: Cases) -> Iterator[tuple[Cases, slice]]:
        self._intake.add(cases.intake)
        note_doubts(cases.table, cases.source, self._reader.wanted, self._intake)
        cells = max(cell_count(one.law.axes | {*self._hypothesis}) for one in self._engine.model.variables)
        size, step = cases.table.size, max(_FEWEST_ROWS if self.is_table else 1, _NUMBERS_AT_ONCE // cells)
        return ((cases, slice(start, min(start + step, size))) for start in range(0, size, step))

    def _posteriors(self, cases: Cases, rows: slice) -> tuple[Floats, int]:
        """And how many rows are impossible."""
        is_bad = cases.is_bad[rows]
        logs = self._one_by_one(cases, rows) if self._engine.model.has_continuous else self._together(cases, rows)
        is_impossible = np.isnan(logs[:, 0]) & ~is_bad
        if is_impossible.any() and not self._skip_invalid:
            place = cases.table.place(rows.start + int(is_impossible.argmax()), "")
            remedy = "check the row and the zeros of the problem, or use --skip-invalid to leave such rows blank"
            raise InputError("this row is impossible under every hypothesis", place, remedy)
        logs[is_bad] = np.nan
        return logs, int(is_impossible.sum())

    def _together(self, cases: Cases, rows: slice) -> Floats:
        size, sums = rows.stop - rows.start, dict[Axes, Floats]()
        times = None if cases.times is None else cases.times[rows]
        for seen in cases.seen:
            for axes, own, logs in self._likelihoods(seen, rows, times):
                if axes not in sums:
                    sums[axes] = np.zeros((size, *(axis.size for axis in axes)))
                sums[axes][own] += logs
        if self.is_table:
            joint = sums.get(self._hypothesis, np.zeros((size, 1))) + self.log_priors
            joint += sums[()][:, None] if () in sums else 0
            return _normalised(joint)
        posterior = Posterior(self._engine.unknowns, self._start.likelihoods, self._start.drawn, size)
        for axes, logs in sums.items():
            posterior = posterior.times(Factor(axes, Logs(logs)))
        return np.where(posterior.is_possible()[:, None], posterior.joint(self._hypothesis).logs(), np.nan)

    def _likelihoods(self, seen: Seen, rows: slice, times: Counts | None) -> Iterator[tuple[Axes, Any, Floats]]:
        """The axes of each, which of the rows it is for, and its logs."""
        likelihoods, codes = self._engine.likelihoods, seen.codes[rows]
        codes = codes if times is None else np.where(times > 0, codes, -1)
        if self._engine.model.variables[seen.variable].frequencies:
            logs = self._weighted(seen.variable).take(codes, axis=0)
            yield self._hypothesis, slice(None), logs if times is None else logs * times[:, None]
            return
        distinct, which = np.unique(codes, return_inverse=True)
        for code, own in zip(distinct.tolist(), rows_of_each(which, len(distinct)), strict=True):
            if code < 0:
                continue
            fact, repeats = seen.facts[code], np.ones(1, np.int64) if times is None else times[own]
            if isinstance(fact, Outcome) and fact.variable in likelihoods.urns:
                drawn = np.repeat(self._start.drawn[fact.variable], len(repeats), axis=0)
                axes, weights = likelihoods.urns[fact.variable].likelihoods(fact.value, repeats, drawn)
            else:
                axes, weights = likelihoods.each(fact, _numbers(fact, seen, rows.start + own))
                weights = weights if times is None else weights ** repeats.reshape(-1, *[1] * len(axes))
            yield axes, own if len(distinct) > 1 else slice(None), weights.data

    def _weighted_table(self, position: int) -> Floats:
        """With a last row for what was not observed."""
        variable = self._engine.model.variables[position]
        assert variable.frequencies is not None
        table = np.zeros((len(variable.frequencies) + 1, len(self.log_priors)))
        np.multiply(variable.frequencies.logs(), float(variable.weight), out=table[:-1])
        return table

    def _one_by_one(self, cases: Cases, rows: slice) -> Floats:
        logs = []
        for row in range(rows.start, rows.stop):
            facts = []
            for seen in cases.seen:
                if (code := int(seen.codes[row])) >= 0:
                    fact = seen.facts[code] if seen.facts else Outcome(seen.variable, code)
                    numbers = _numbers(fact, seen, np.array([row]))
                    facts.append((fact, () if numbers is None else tuple(numbers[0].tolist())))
            logs.append(self._refitted(tuple(facts), 1 if cases.times is None else int(cases.times[row])))
        return np.array(logs)

    def _refit(self, facts: tuple[tuple[Fact, tuple[float, ...]], ...], times: int) -> Floats:
        tally = Tally()
        for fact, numbers in facts if times else ():
            tally.counts[fact], tally.steps, tally.observations = times, 1, times
            if numbers:
                tally.add_rows(fact, np.array([numbers]), np.array([times]))
        posterior = self._engine.infer(tally, self._start)
        is_possible = posterior.is_possible()[0]
        return np.asarray(posterior.joint(self._hypothesis).logs()[0] if is_possible else self.log_priors * np.nan)


def _numbers(fact: Fact, seen: Seen, rows: Counts) -> Floats | None:
    return (
        seen.numbers[rows, : fact.width]
        if isinstance(fact, Reading) and fact.width and seen.numbers is not None
        else None
    )


def _normalised(logs: Floats) -> Floats:
    """In place. A row that is nowhere possible becomes NaN."""
    logs -= logs.max(1, keepdims=True)
    logs -= np.log(np.exp(logs) @ np.ones(logs.shape[1]))[:, None]
    if (is_sure := logs == 0).any():  # only certainty has a log of exactly 0
        logs[is_sure & ((logs > -np.inf).sum(1, keepdims=True) > 1)] = LOG_NEARLY_ONE
    return logs


def leading(logs: Floats, count: int) -> tuple[Counts, Floats]:
    """[row, rank]: the most probable hypotheses, the first of equals first; and their logs."""
    if count > _FEW_LEADERS:
        order = np.argsort(-logs, axis=1, kind="stable")[:, :count]
    else:
        rest, columns = np.maximum(logs, np.finfo(float).min), []
        for _ in range(count):
            columns.append(rest.argmax(1))
            rest[np.arange(len(rest)), columns[-1]] = -np.inf
        order = np.stack(columns, 1)
    return order, np.take_along_axis(logs, order, 1)
