"""`bayes compare`"""

import os
import sys
from collections.abc import Iterator, Sequence

from bayescli.answers.compare import Candidate, candidate, compared
from bayescli.api.belief import Belief
from bayescli.api.loading import read_settings, refuse_unused
from bayescli.cli.progress import reading_progress
from bayescli.cli.talk import csv_output, page, tell, warn
from bayescli.data.recording import recording, refuse_unrecorded
from bayescli.data.samples import SampleFiles
from bayescli.data.sources import SourceOptions
from bayescli.model.errors import InputError, whole_file
from bayescli.model.problem import Problem
from bayescli.parse.files import read_source
from bayescli.parse.problem import read_problem
from bayescli.render import compare_output
from bayescli.render.terminal import Terminal


def compare_models(
    settings: Sequence[str],
    options: SourceOptions,
    output: str,
    digits: int | None,
    plot: str | None,
) -> None:
    """The options' arguments hold the problem files among the observations."""
    paths = [argument for argument in options.arguments if _is_problem(argument, options)]
    options = options._replace(arguments=[argument for argument in options.arguments if argument not in paths])
    if len(paths) < 2:
        raise InputError(
            "a comparison needs two problem files or more", None, "for one, ask `bayes run` for waic or loo"
        )
    overrides = read_settings(settings)
    problems = [
        read_problem(read_source(path), overrides, options.skip_invalid, read_column=SampleFiles()) for path in paths
    ]
    refuse_unused(overrides, (name for problem in problems for name in problem.model.constants))
    if plot is not None:
        from bayescli.answers.pictures.comparison import comparison_picture
        from bayescli.cli import plot as plotting

        plotting.check_plot(plot, problems, options)
    with recording():
        candidates = list(_candidates(paths, problems, options))
    comparison = compared(candidates)
    if output == "csv":
        compare_output.write_csv(csv_output(), comparison, digits)
    elif output == "json":
        compare_output.write_json(Terminal(sys.stdout), comparison, digits)
    else:
        compare_output.write_table(page(output), comparison, digits)
    warn(warning for one in candidates for warning in one.warnings)
    if plot:
        plotting.plot(plot, comparison_picture(comparison))


def _is_problem(argument: str, options: SourceOptions) -> bool:
    """A shell turns `--data *.csv` into one option and many arguments, so files with its suffix are data."""
    suffix = os.path.splitext(argument)[1].lower()
    is_data = suffix and any(path.lower().endswith(suffix) for path in options.data)
    return suffix in (".yaml", ".yml") or (os.path.exists(argument) and not is_data)


def _candidates(paths: Sequence[str], problems: Sequence[Problem], options: SourceOptions) -> Iterator[Candidate]:
    """Each model reads the observations in its turn."""
    read: Sequence[str] = ()
    for path, problem in zip(paths, problems, strict=True):
        refuse_unrecorded(read)
        try:
            belief = Belief(problem, options, keeps_rows=True)
            with belief.feed(tell) as feed, reading_progress(feed.sources, belief.run.engine):
                feed.absorb_all()
                yield candidate(path, problem, belief.run, feed.warnings())
        except InputError as error:
            error.place = error.place or whole_file(path)
            raise
        read = feed.sources.paths
