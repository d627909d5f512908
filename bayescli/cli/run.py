"""`bayes run`"""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from bayescli.answers import pacing
from bayescli.answers.report import Heading, Report, Steps
from bayescli.answers.run import Run
from bayescli.cli.loading import load_problem
from bayescli.cli.talk import say, tell, warn
from bayescli.data.sources import SourceOptions, Sources
from bayescli.engines.enumeration import Enumeration
from bayescli.model import limits
from bayescli.parse.expectations import read_statement
from bayescli.parse.nodes import typed
from bayescli.parse.queries import read_query
from bayescli.parse.vocabulary import Vocabulary
from bayescli.render.messages import mismatch
from bayescli.render.terminal import Terminal


class View(NamedTuple):
    format: str
    steps: bool
    every: int | None
    digits: int | None


class Writer(Protocol):
    def steps(self, steps: Steps) -> None: ...

    def finish(self, report: Report) -> None: ...


def run_problem(
    path: str,
    settings: Sequence[str],
    queries: Sequence[str],
    statements: Sequence[str],
    exact: bool,
    options: SourceOptions,
    view: View,
) -> int:
    problem = load_problem(path, settings, options.skip_invalid)
    vocabulary = Vocabulary(problem.model)
    asked = [read_query(typed(query, "--query"), vocabulary) for query in queries]
    expectations = [read_statement(typed(statement, "--expect"), vocabulary) for statement in statements]
    engine = Enumeration(problem.model, exact)
    run = Run(engine, [*problem.queries, *asked, *(expectation.query for expectation in expectations)])
    warn(problem.warnings)

    sources = Sources(problem, options, tell)
    writer = _writer(view, Heading(problem, engine.method, sources.names, run.queries))
    pace, batches = _pace(view), sources.batches()
    for steps in pacing.forgiving(pace, run, batches, tell) if sources.is_typed else pace(run, batches):
        writer.steps(steps)
    report = run.report(expectations, [*problem.warnings, *sources.warnings()])
    writer.finish(report)

    warn(sources.warnings())
    failures = [mismatch(verdict) for verdict in report.verdicts if not verdict.holds]
    say("failed", "red", failures)
    return 1 if failures else 0


def _pace(view: View) -> Callable[[Run, pacing.Batches], Iterator[Steps]]:
    if view.every:
        return partial(pacing.every_nth, every=min(view.every, limits.OBSERVATIONS))
    if view.steps or view.format in ("jsonl", "csv"):
        return partial(pacing.all_steps, with_working=view.steps and view.format != "csv")
    return pacing.steps_to_suit if view.format == "table" else pacing.no_steps


def _writer(view: View, heading: Heading) -> Writer:
    if view.format == "table":
        from bayescli.render.run_table import RunTable

        return RunTable(Terminal(sys.stdout), heading, view.digits)
    if view.format == "csv":
        from bayescli.render.run_csv import RunCsv

        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # CSV has no escapes to keep a label by
        return RunCsv(Terminal(sys.stdout), heading, view.digits)
    from bayescli.render.run_json import RunJson

    return RunJson(Terminal(sys.stdout), heading, view.digits, view.format == "jsonl", bool(view.steps or view.every))
