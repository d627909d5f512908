"""`bayes predict`"""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from bayescli.answers.classify import Classification, Classified, leading
from bayescli.answers.run import Run
from bayescli.answers.scorecard import Marks, Scorecard
from bayescli.answers.workers import Spread, Workers
from bayescli.api.belief import Belief
from bayescli.api.loading import load_problem
from bayescli.cli.progress import progress, reading_progress
from bayescli.cli.talk import tell, warn
from bayescli.data.cases import CaseReader
from bayescli.data.covariates import CovariateReader
from bayescli.data.files import PARQUET, WORKBOOKS, argument_paths, compression, suffix_of
from bayescli.data.replacing import output_file, refuse_overwriting, refuse_unwritable
from bayescli.data.sources import SourceOptions
from bayescli.data.wanted import loose
from bayescli.model.errors import InputError, counted, quoted, whole_file
from bayescli.model.problem import Model
from bayescli.model.weights import Floats, Logs
from bayescli.parse.classifier import refuse_evidence
from bayescli.parse.nodes import typed
from bayescli.parse.numbers import read_number
from bayescli.render import score_output
from bayescli.render.predictions_csv import Predicted, PredictionsCsv
from bayescli.render.terminal import Terminal


class Request(NamedTuple):
    rows: str
    keep: Sequence[str]
    level: str | None
    output: str | None
    digits: int | None
    top: int | None
    score: bool
    target: str | None
    format: str | None
    plot: str | None


class Writer(Protocol):
    def encoded(self, columns: Sequence[Predicted]) -> Any: ...

    def write(self, encoded: Any) -> None: ...

    def close(self) -> None: ...


def write_predictions(path: str, settings: Sequence[str], options: SourceOptions, request: Request) -> None:
    problem = load_problem(path, settings, options.skip_invalid)
    model, request = problem.model, request._replace(keep=list(dict.fromkeys(request.keep)))
    _refuse_misfits(path, model, request)
    if request.output and request.output != "-":
        _refuse_output(request.output)
    if request.plot is not None:
        from bayescli.cli.plot import check_plot

        check_plot(request.plot, [problem], options, [request.rows, request.output])
    if request.rows == "-" and "-" in (*options.arguments, *options.data):
        raise InputError("standard input cannot bring both the rows and the observations", None, "name a file for one")
    options = options._replace(
        asked_about=frozenset(model.covariates),
        has_cases=bool(model.hypotheses),
        no_stdin=options.no_stdin or request.rows == "-" or _is_same_stream(request.rows),
    )
    run = (belief := Belief(problem, options)).run
    with belief.feed(tell) as feed:
        with reading_progress(feed.sources, run.engine):
            feed.absorb_all()
            run.trusted_posterior()
        warn([*problem.warnings, *feed.warnings(), *run.grid_warnings(run.posterior())])
    if request.output not in (None, "-"):
        refuse_overwriting(request.output, [path, *argument_paths(request.rows), options.state, *feed.sources.tables])
    (_classify if model.hypotheses else _forecast)(run, options, request, problem.title)


def _is_same_stream(path: str) -> bool:
    """As standard input, which /dev/stdin is."""
    with contextlib.suppress(AttributeError, OSError, ValueError):  # no such file, or no standard input
        return os.path.samestat(os.stat(path), os.fstat(sys.stdin.fileno()))
    return False


def _refuse_misfits(path: str, model: Model, request: Request) -> None:
    if not model.variables:
        raise InputError("nothing can be observed", whole_file(path), "add a `likelihood`")
    if model.hypotheses and request.level is not None:
        raise InputError("--level is for an interval, and hypotheses have none", whole_file(path), "leave it out")
    if not model.hypotheses and (request.top or request.score):
        cause = f"{'--top' if request.top else '--score'} is for a problem with `hypotheses`"
        raise InputError(cause, whole_file(path), "leave it out; `bayes compare` scores models of numbers")
    if request.score and request.format == "csv":
        raise InputError("a score is not one table, so it has no CSV", None, "use json; -o FILE also writes the rows")
    if not request.score and (request.target or request.format in ("table", "json")):
        remedy = "add --score; the predictions are CSV or, with -o FILE.parquet, Parquet"
        raise InputError(f"{'--target' if request.target else '--format'} belongs to --score", None, remedy)
    if request.target and request.target.strip() != model.target:
        refuse_evidence(model, typed(request.target, "--target"), loose)  # as loosely as a header is matched


def _refuse_output(path: str) -> None:
    """Before the model is fitted, which may take minutes."""
    if (suffix := suffix_of(path)) in (*WORKBOOKS, ".xls", ".json", ".jsonl", ".tsv"):
        raise InputError(f"predictions cannot be written as {suffix}", whole_file(path), "name a .csv or .parquet file")
    refuse_unwritable(path)


def _forecast(run: Run, options: SourceOptions, request: Request, title: str) -> None:
    from bayescli.answers.predict import Predictor

    model, place = run.engine.model, typed(request.level or "0.9", "--level")
    level: Fraction = read_number(place, model.constants).value
    if not 0 < level < 1:
        raise InputError(f"the level {quoted(place.text)} is not between 0 and 1", place, "write 0.95 or 95%")
    predictor = Predictor(run.engine, run.posterior(), level)
    reader, count = CovariateReader(model, request.keep, options.skip_invalid), 0
    if request.plot:
        from bayescli.answers.pictures.predictions import ForecastPicture
        from bayescli.cli.plot import plot

        picture = ForecastPicture(model.variables, level)
    with (
        _writer(request, dict.fromkeys(predictor.names, False)) as writer,
        progress(lambda: f"{counted(count, 'row')} predicted"),
    ):
        for rows in reader.read(request.rows):
            columns = predictor.columns(rows)
            writer.write(writer.encoded([*rows.kept, columns.T]))
            if request.plot:
                picture.add(rows, columns)
            count += rows.size
    warn([*reader.warnings, *predictor.warnings()])
    if request.plot:
        plot(request.plot, picture.picture(title))


def _classify(run: Run, options: SourceOptions, request: Request, title: str) -> None:
    model, names = run.engine.model, run.engine.model.hypotheses.names
    truth = (request.target or model.target or "hypothesis").strip() * request.score
    reader = CaseReader(model, request.keep, truth, options.skip_invalid)
    classification = Classification(run.engine, run.posterior(), reader, options.skip_invalid)
    scorecard, top = Scorecard(model.hypotheses, classification.log_priors), min(request.top or 0, len(names))
    ranks = {
        f"{kind}_{rank}": kind == "hypothesis" for rank in range(1, top + 1) for kind in ("hypothesis", "probability")
    }
    if request.plot:
        from bayescli.answers.pictures.predictions import ClassesPicture
        from bayescli.cli.plot import plot

        picture = ClassesPicture(names)

    def finish(classified: Classified) -> tuple[Any, Marks | None, Floats | None]:
        marks = scorecard.marks(classified) if request.score else None
        return (
            writer and writer.encoded(_columns(classified, names, top)),
            marks,
            classified.logs if request.plot else None,
        )

    is_written = request.output is not None or not request.score
    with (
        _writer(request, ranks or dict.fromkeys(names, False)) if is_written else contextlib.nullcontext() as writer,
        Workers(Spread(options.jobs if classification.is_table else 1)) as workers,
        progress(lambda: f"{counted(classification.rows, 'row')} predicted"),
    ):
        for encoded, marks, logs in classification.results(request.rows, workers, finish):
            if writer:
                writer.write(encoded)
            if marks:
                scorecard.add(marks)
            if logs is not None:
                picture.add(logs)
        score = scorecard.score() if request.score else None  # here, so that a refusal leaves the old output
    warnings = [*classification.warnings(), *scorecard.warnings()]
    if score:
        terminal = Terminal(sys.stderr if request.output == "-" else sys.stdout)
        if request.format == "json":
            score_output.write_json(terminal, score, warnings)
        else:
            score_output.write_table(terminal, score, request.digits)
    warn(warnings)
    if request.plot:
        plot(request.plot, picture.picture(title, score))


def _columns(classified: Classified, names: Sequence[str], top: int) -> list[Predicted]:
    columns: list[Predicted] = [(texts, which[classified.rows]) for texts, which in classified.cases.kept]
    if not top:
        return [*columns, Logs(classified.logs)]
    order, logs = leading(classified.logs, top)
    for rank in range(top):
        columns += [
            ([*names, None], np.where(np.isnan(logs[:, rank]), len(names), order[:, rank])),
            Logs(logs[:, [rank]]),
        ]
    return columns


@contextlib.contextmanager
def _writer(request: Request, are_text: dict[str, bool]) -> Iterator[Writer]:
    """A file appears only once it is whole."""
    path, keep = request.output or "-", request.keep
    names = [*keep, *(f"predicted {name}" if name in keep else name for name in are_text)]
    with contextlib.ExitStack() as stack:
        stream = sys.stdout.buffer if path == "-" else stack.enter_context(output_file(path))
        stream = stack.enter_context(packing.open(stream, "wb")) if (packing := compression(path)) else stream
        if suffix_of(path) in PARQUET:
            from bayescli.render.predictions_parquet import PredictionsParquet

            writer: Writer = PredictionsParquet(stream, names, [*[True] * len(keep), *are_text.values()])
            stack.callback(writer.close)
            yield writer
        else:
            yield (writer := PredictionsCsv(stream, names, request.digits))
            writer.close()
