"""`bayes predict`"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from bayescli.answers.feed import Feed
from bayescli.answers.predict import Predictor
from bayescli.answers.run import Run
from bayescli.cli.loading import load_problem
from bayescli.cli.progress import progress, reading_progress
from bayescli.cli.talk import csv_output, tell, warn
from bayescli.data.covariates import CovariateReader
from bayescli.data.sources import SourceOptions
from bayescli.engines.choice import engine_for
from bayescli.model.errors import InputError, counted, quoted, whole_file
from bayescli.parse.nodes import typed
from bayescli.parse.numbers import read_number
from bayescli.render.predictions_csv import write_header, write_rows
from bayescli.render.terminal import Terminal


class Request(NamedTuple):
    rows: str
    keep: Sequence[str]
    level: str
    output: str | None
    digits: int | None


def write_predictions(path: str, settings: Sequence[str], options: SourceOptions, request: Request) -> None:
    problem = load_problem(path, settings, options.skip_invalid)
    model, keep = problem.model, list(dict.fromkeys(request.keep))
    if model.hypotheses or not model.variables:
        cause = (
            "this version does not predict a hypothesis for each row" if model.variables else "nothing can be observed"
        )
        raise InputError(cause, whole_file(path), "`bayes run --by COLUMN` gives a posterior for each group of rows")
    level: Fraction = read_number(place := typed(request.level, "--level"), model.constants).value
    if not 0 < level < 1:
        raise InputError(f"the level {quoted(request.level)} is not between 0 and 1", place, "write 0.95 or 95%")
    run = Run(engine_for(model, method=options.method))
    with Feed(problem, options._replace(asked_about=frozenset(model.covariates)), run.ledgers, tell) as feed:
        with reading_progress(feed.sources):
            feed.absorb_all()
            predictor = Predictor(run.engine, run.trusted_posterior(), level)
        warn([*problem.warnings, *feed.warnings(), *run.grid_warnings(run.posterior())])
    reader, count = CovariateReader(model, keep, options.skip_invalid), 0
    with (
        _output(request.output, [path, request.rows, options.state, *feed.sources.tables]) as terminal,
        progress(lambda: f"{counted(count, 'row')} predicted"),
    ):
        for rows in reader.read(request.rows):
            columns = predictor.columns(rows)
            if not count:
                write_header(terminal, keep, predictor.names)
            write_rows(terminal, rows.kept, columns, request.digits)
            count += rows.size
        if not count:
            write_header(terminal, keep, predictor.names)
    warn([*reader.warnings, *predictor.warnings()])


@contextlib.contextmanager
def _output(path: str | None, inputs: Sequence[str | None]) -> Iterator[Terminal]:
    """A file appears only once it is whole."""
    if path is None or path == "-":
        yield csv_output()
        return
    if os.path.exists(path) and any(one and os.path.exists(one) and os.path.samefile(one, path) for one in inputs):
        raise InputError("the predictions would overwrite one of their inputs", whole_file(path), "name another file")
    real = os.path.realpath(path)
    temporary = real if os.path.exists(real) and not os.path.isfile(real) else f"{real}.{os.getpid()}.tmp"
    try:
        with open(temporary, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield Terminal(file)
        if temporary != real:
            os.replace(temporary, real)
    except OSError as error:
        raise InputError(
            f"cannot write it: {error.strerror}", whole_file(path), "check the path and the free space"
        ) from None
    finally:
        if temporary != real and os.path.exists(temporary):
            os.remove(temporary)
