"""Problem files against their own expectations."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple, NoReturn

from bayescli.answers.expectations import Verdict
from bayescli.answers.feed import Feed
from bayescli.answers.run import Run
from bayescli.answers.workers import Spread, Workers
from bayescli.data.samples import SampleFiles
from bayescli.data.sources import SourceOptions
from bayescli.engines.choice import engine_for
from bayescli.model.errors import InputError, Source, UnconvergedError, unexpected, whole_file
from bayescli.model.method import ANY_METHOD, Method
from bayescli.model.problem import DataFile, Problem
from bayescli.parse.files import find_problems, read_source
from bayescli.parse.nodes import Scalar
from bayescli.parse.problem import read_problem

Status = Literal["passed", "failed", "error", "inconclusive", "unchecked"]
# Starting processes costs as much as a hundred small problems, so by default they wait for more work than that.
_FEWEST_TO_SPREAD = 100
_SECONDS_ALONE = 0.3
_MOST_A_TASK = 25


class Result(NamedTuple):
    path: str
    title: str = ""
    verdicts: Sequence[Verdict] = ()
    warnings: Sequence[str] = ()
    error: InputError | None = None
    constants: Iterable[str] = ()

    @property
    def status(self) -> Status:
        if self.error:
            return "inconclusive" if isinstance(self.error, UnconvergedError) else "error"
        if not self.verdicts:
            return "unchecked"
        if any(verdict.is_decided and not verdict.holds for verdict in self.verdicts):
            return "failed"
        return "passed" if all(verdict.holds for verdict in self.verdicts) else "inconclusive"


class Checking(NamedTuple):
    overrides: Mapping[str, Scalar]
    exact: bool
    spread: Spread
    method: Method = ANY_METHOD
    is_far_away: bool = False  # on a cluster, where a problem's data files are not


def check_paths(paths: Sequence[str], checking: Checking, warnings: list[str]) -> Iterator[Result]:
    found, spread, began = list(find_problems(paths)), checking.spread, time.monotonic()
    done = 0
    while spread == Spread() and done < len(found) < _FEWEST_TO_SPREAD and time.monotonic() - began < _SECONDS_ALONE:
        yield from filter(None, _check_each(checking, [_source(found[done])]))
        done += 1
    with Workers(spread, in_processes=True) as workers:
        size = max(1, min(_MOST_A_TASK, len(found) // (16 * workers.jobs)))
        tasks = (list(map(_source, found[start : start + size])) for start in range(done, len(found), size))
        is_alone = len(found) - done <= size
        elsewhere = checking._replace(spread=Spread(spread.jobs if is_alone else 1), is_far_away=bool(spread.cluster))
        for sources, results in workers.in_order(partial(_check_each, elsewhere), tasks):
            for source, result in zip(sources, results, strict=True):
                yield from filter(None, [result] if result else _check_each(checking, [source]))
    warnings += workers.warnings


def _source(found: str | InputError) -> Source | Result:
    if isinstance(found, InputError):
        return Result(str(found.place), error=found)
    try:
        return read_source(found)
    except InputError as error:
        return Result(found, error=error)


def _check_each(checking: Checking, sources: Sequence[Source | Result]) -> list[Result | None]:
    """None for a problem that must be checked where its data is."""
    return [source if isinstance(source, Result) else _check(source, checking) for source in sources]


class _NotHereError(Exception):
    """A sample's file is on another machine."""


def _not_here(*_: object) -> NoReturn:
    raise _NotHereError


def _check(source: Source, checking: Checking) -> Result | None:
    path = source.name
    try:
        read_column = _not_here if checking.is_far_away else SampleFiles()
        problem = read_problem(source, checking.overrides, is_checked=True, read_column=read_column)
        if checking.is_far_away and any(isinstance(one, DataFile) for one in problem.observations):
            return None
        return _result(path, problem, checking)
    except _NotHereError:
        return None
    except InputError as error:
        error.place = error.place or whole_file(path)
        return Result(path, error=error)
    except Exception as error:  # even a fault of ours in one file must hide no other
        return Result(path, error=unexpected(error, whole_file(path)))


def _result(path: str, problem: Problem, checking: Checking) -> Result:
    queries = [*problem.queries, *(expectation.query for expectation in problem.expectations)]
    run = Run(engine_for(problem.model, checking.exact, checking.method), queries)
    jobs, cluster = checking.spread
    options = SourceOptions(no_stdin=True, exact=checking.exact, jobs=jobs, cluster=cluster).asking(queries)
    with Feed(problem, options, run.ledgers) as feed:
        feed.absorb_all()
        results = run.verdicts(problem.expectations, run.answers(problem.expectations))
    warnings = [*problem.warnings, *(f"{path}: {warning}" for warning in feed.warnings()), *run.warnings()]
    return Result(path, problem.title, results, warnings, constants=tuple(problem.model.constants))
