"""`bayes run`"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from bayescli.answers import pacing
from bayescli.answers.expectations import Verdict
from bayescli.answers.feed import Feed
from bayescli.answers.report import Heading, Report, Steps
from bayescli.answers.run import Run
from bayescli.answers.two_readings import refuse_two_readings
from bayescli.api.belief import Belief
from bayescli.api.loading import load_problem, read_covariates
from bayescli.cli.exits import NOT_TRUSTED
from bayescli.cli.progress import reading_progress
from bayescli.cli.talk import PAGES, csv_output, page, say, tell, warn
from bayescli.data.sources import SourceOptions
from bayescli.model import limits
from bayescli.model.errors import ImproperError, InputError
from bayescli.model.problem import Model, Outcome
from bayescli.model.queries import Expectation
from bayescli.parse.expectations import read_statement
from bayescli.parse.nodes import typed
from bayescli.parse.queries import read_query
from bayescli.parse.scope import Scope
from bayescli.render.messages import mismatch
from bayescli.render.notes import column_notes
from bayescli.render.terminal import Terminal

if TYPE_CHECKING:
    from bayescli.answers.decisions.advice import Asked
    from bayescli.answers.pictures.run import RunPicture
    from bayescli.render.run_json import RunJson

# Warnings; each verdict, with what to put before it; and whether every posterior can be trusted.
_Remarks = tuple[Sequence[str], Sequence[tuple[str, Verdict]], bool]


class View(NamedTuple):
    format: str = "table"
    steps: bool = False
    every: int | None = None
    digits: int | None = None
    replicates: bool = False
    plot: str | None = None
    ranks_next: bool = False
    breaks_even: bool = False
    covariates: Sequence[str] = ()

    @property
    def is_page(self) -> bool:
        return self.format in PAGES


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
    if options.by and (view.steps or view.every):
        remedy = "leave one of them out; a `for` parameter follows each group step by step"
        raise InputError("--by gives a line for each group, so it cannot also show steps", None, remedy)
    if view.replicates and (options.by or options.exact or not (view.is_page or view.format == "json")):
        raise InputError(
            "--ppc goes with one posterior, as a table or as JSON", None, "leave out --by, --exact or --format"
        )
    if (view.ranks_next or view.breaks_even) and (options.by or view.format in ("jsonl", "csv")):
        remedy = "leave out --by or --format; or ask the queries information() and value_of()"
        raise InputError("--next and --break-even go with one posterior, as a table or as JSON", None, remedy)
    problem = load_problem(path, settings, options.skip_invalid, options.by)
    scope = Scope.of(problem.model)
    asked = [read_query(typed(query, "--query"), scope) for query in queries]
    expectations = [read_statement(typed(statement, "--expect"), scope) for statement in statements]
    options = options._replace(
        shows_steps=not options.by and bool(view.steps or view.every or view.format in ("jsonl", "csv"))
    )
    wanted = _asked(view, problem.model)
    given = (wanted and wanted.given) or {}
    if problem.model.decision and (options.by or view.format in ("jsonl", "csv")):  # these have no table of options
        asked.append(problem.model.decision.best(given))
    options = options._replace(asked_about=frozenset(field.name for field in given))
    belief = Belief(problem, options, [*problem.queries, *asked, *(one.query for one in expectations)], view.replicates)
    run, picture = belief.run, None
    if view.plot is not None:
        from bayescli.answers.pictures.run import RunPicture
        from bayescli.cli.plot import check_plot, plot

        check_plot(view.plot, [problem], options)
        picture = RunPicture(run)
    warn(problem.warnings)

    with belief.feed(tell, saves=True) as feed, reading_progress(feed.sources, run.engine):
        heading = Heading(problem, feed.sources.names, run.queries, run.tabled, options.by)
        try:
            warnings, verdicts, is_trusted = (_by_group if options.by else partial(_as_one, picture=picture))(
                run, feed, heading, view, expectations
            )
        except ImproperError:
            feed.save()  # the observations are sound, and tomorrow's may make the posterior proper
            raise
        if picture and view.plot:
            plot(view.plot, picture.picture(problem.title, options.by))
        feed.save()  # last, so that a run that fails has added nothing
    if view.format in ("jsonl", "csv"):
        say("note", "cyan", column_notes(feed.inputs()))
    warn(warnings)
    failures, doubts = (
        [whose + mismatch(one) for whose, one in verdicts if one.passed is kind] for kind in (False, None)
    )
    say("failed", "red", failures)
    say("inconclusive", "yellow", doubts)
    return 1 if failures and is_trusted else 0 if is_trusted and not doubts else NOT_TRUSTED


def _as_one(
    run: Run,
    feed: Feed,
    heading: Heading,
    view: View,
    expectations: Sequence[Expectation],
    picture: "RunPicture | None",
) -> _Remarks:
    problem, sources, writer, pace = heading.problem, feed.sources, _writer(view, heading), _pace(view)
    arrivals = feed.arrivals(first_steps=pacing.LISTED_STEPS * view.is_page)
    arrivals = picture.watch(arrivals) if picture else arrivals
    run.answers_each_step = not view.is_page or sources.is_typed  # a table shows only the last answers
    if sources.is_typed:  # better now than after the first line
        refuse_two_readings(run.queries, [Outcome(at, 0) for at in range(len(problem.model.variables))], problem.model)
    for steps in (
        pacing.forgiving(pace, run, arrivals, sources.forget_step) if sources.is_typed else pace(run, arrivals)
    ):
        writer.steps(steps)
    feed.stop_if_asked()
    report = run.report(
        expectations, [*problem.warnings, *feed.warnings()], feed.inputs(), view.is_page, _asked(view, problem.model)
    )
    if view.replicates:
        from bayescli.answers.replication import replicated

        checks, doubts = replicated(run.engine, run.posterior(), feed.seed)
        report = report._replace(replicated=checks, warnings=[*report.warnings, *doubts])
    writer.finish(report)
    return report.warnings[len(problem.warnings) :], [("", one) for one in report.verdicts], True


def _by_group(run: Run, feed: Feed, heading: Heading, view: View, expectations: Sequence[Expectation]) -> _Remarks:
    from bayescli.answers.groups import Groups

    def warnings() -> list[str]:
        return [*feed.warnings(), *groups.warnings()]

    feed.absorb_all()
    groups = Groups(run, expectations)
    if expectations and not len(groups):
        raise InputError("there are no observations, so --expect has no group to test", None, "check the data")
    if view.is_page:
        from bayescli.render.groups_table import write_groups

        write_groups(page(view.format), heading, groups, view.digits, feed.inputs())
    elif view.format == "csv":
        writer = _writer(view, heading)
        for rows in groups.rows():
            writer.steps(rows)
    else:
        _json_writer(view, heading).groups(groups, lambda: [*heading.problem.warnings, *warnings()], feed.inputs())
    return warnings(), [(f"{label}: ", verdict) for label, verdict in groups.verdicts], groups.is_trusted


def _asked(view: View, model: Model) -> "Asked | None":
    if not (view.ranks_next or view.breaks_even or view.covariates):
        return None
    from bayescli.answers.decisions.advice import Asked
    from bayescli.answers.decisions.break_even import refuse_unless_a_table

    if view.breaks_even:
        refuse_unless_a_table(model)
    return Asked(view.ranks_next, view.breaks_even, read_covariates(view.covariates, model))


def _pace(view: View) -> Callable[[Run, pacing.Batches], Iterator[Steps]]:
    if view.every:
        return partial(pacing.every_nth, every=min(view.every, limits.OBSERVATIONS))
    if view.steps or view.format in ("jsonl", "csv"):
        return partial(pacing.all_steps, with_working=view.steps and view.format != "csv")
    return pacing.steps_to_suit if view.is_page else pacing.no_steps


def _writer(view: View, heading: Heading) -> Writer:
    if view.is_page:
        from bayescli.render.run_table import RunTable

        return RunTable(page(view.format), heading, view.digits)
    if view.format == "csv":
        from bayescli.render.run_csv import RunCsv

        return RunCsv(csv_output(), heading, view.digits)
    return _json_writer(view, heading)


def _json_writer(view: View, heading: Heading) -> "RunJson":
    from bayescli.render.run_json import RunJson

    return RunJson(Terminal(sys.stdout), heading, view.digits, view.format == "jsonl", bool(view.steps or view.every))
