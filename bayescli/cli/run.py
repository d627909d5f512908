"""`bayes run`"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from bayescli.answers import pacing
from bayescli.answers.report import Heading, Report, Steps
from bayescli.answers.run import Run
from bayescli.answers.two_readings import refuse_two_readings
from bayescli.cli.loading import load_problem
from bayescli.cli.talk import csv_output, say, tell, warn
from bayescli.data.sources import SourceOptions, Sources
from bayescli.engines.enumeration import Enumeration
from bayescli.model import limits
from bayescli.model.problem import Outcome
from bayescli.parse.expectations import read_statement
from bayescli.parse.nodes import typed
from bayescli.parse.queries import read_query
from bayescli.parse.scope import Scope
from bayescli.render.messages import mismatch
from bayescli.render.terminal import Terminal


class View(NamedTuple):
    format: str = "table"
    steps: bool = False
    every: int | None = None
    digits: int | None = None


_DEFAULT_VIEW = View()


class Writer(Protocol):
    def steps(self, steps: Steps) -> None: ...

    def finish(self, report: Report) -> None: ...


def run_problem(
    path: str,
    options: SourceOptions,
    view: View = _DEFAULT_VIEW,
    settings: Sequence[str] = (),
    queries: Sequence[str] = (),
    statements: Sequence[str] = (),
) -> int:
    problem = load_problem(path, settings, options.skip_invalid)
    scope = Scope.of(problem.model)
    asked = [read_query(typed(query, "--query"), scope) for query in queries]
    expectations = [read_statement(typed(statement, "--expect"), scope) for statement in statements]
    engine = Enumeration(problem.model, options.exact)
    run = Run(engine, [*problem.queries, *asked, *(expectation.query for expectation in expectations)])
    warn(problem.warnings)

    sources = Sources(problem, options.asking(run.queries), tell)
    writer = _writer(view, Heading(problem, engine.method, sources.names, run.queries, run.tabled))
    pace, batches = _pace(view), sources.batches()
    if sources.is_typed:  # better now than after the first line
        refuse_two_readings(run.queries, [Outcome(at, 0) for at in range(len(problem.model.variables))], problem.model)
    for steps in pacing.forgiving(pace, run, batches, sources.forget_step) if sources.is_typed else pace(run, batches):
        writer.steps(steps)
    report = run.report(expectations, [*problem.warnings, *sources.warnings()], predicts=view.format == "table")
    writer.finish(report)

    warn(report.warnings[len(problem.warnings) :])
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

        return RunCsv(csv_output(), heading, view.digits)
    from bayescli.render.run_json import RunJson

    return RunJson(Terminal(sys.stdout), heading, view.digits, view.format == "jsonl", bool(view.steps or view.every))
