"""`bayes compare`"""

import os
import sys
from collections.abc import Sequence

from bayescli.answers.compare import candidate, compared
from bayescli.api.belief import Belief
from bayescli.api.loading import read_settings, refuse_unused
from bayescli.cli.progress import reading_progress
from bayescli.cli.talk import csv_output, page, warn
from bayescli.data.sources import SourceOptions
from bayescli.model.errors import InputError, whole_file
from bayescli.parse.files import read_source
from bayescli.parse.problem import read_problem
from bayescli.render import compare_output
from bayescli.render.terminal import Terminal


def compare_models(
    paths: Sequence[str],
    settings: Sequence[str],
    options: SourceOptions,
    output: str,
    digits: int | None,
    plot: str | None,
) -> None:
    if len(paths) < 2:
        raise InputError(
            "a comparison needs two problem files or more", None, "for one, ask `bayes run` for waic or loo"
        )
    if stream := next(
        (
            path
            for path in options.data
            if path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)))
        ),
        None,
    ):
        raise InputError(
            f"each model reads the data in its turn, and {stream} can be read only once", None, "save it as a file"
        )
    overrides = read_settings(settings)
    problems = [read_problem(read_source(path), overrides, options.skip_invalid) for path in paths]
    refuse_unused(overrides, (name for problem in problems for name in problem.model.constants))
    if plot is not None:
        from bayescli.answers.pictures.comparison import comparison_picture
        from bayescli.cli import plot as plotting

        plotting.check_plot(plot, problems, options)
    candidates = []
    for path, problem in zip(paths, problems, strict=True):
        try:
            belief = Belief(problem, options, keeps_rows=True)
            with belief.feed() as feed, reading_progress(feed.sources, belief.run.engine):
                feed.absorb_all()
                candidates.append(candidate(path, problem, belief.run, feed.warnings()))
        except InputError as error:
            error.place = error.place or whole_file(path)
            raise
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
