"""Problem files against their own expectations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from bayescli.answers.expectations import Verdict
from bayescli.answers.run import Run, verdicts
from bayescli.answers.workers import in_order
from bayescli.data.sources import SourceOptions, Sources
from bayescli.engines.enumeration import Enumeration
from bayescli.model.errors import InputError, unexpected, whole_file
from bayescli.model.problem import Problem
from bayescli.parse.files import find_problems, read_source
from bayescli.parse.nodes import Scalar
from bayescli.parse.problem import read_problem

Status = Literal["passed", "failed", "error", "unchecked"]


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
            return "error"
        if not self.verdicts:
            return "unchecked"
        return "passed" if all(verdict.holds for verdict in self.verdicts) else "failed"


def check_paths(paths: Sequence[str], overrides: Mapping[str, Scalar], exact: bool) -> Iterator[Result]:
    def result(found: str | InputError) -> Result:
        if isinstance(found, InputError):
            return Result(str(found.place), error=found)
        try:
            return _check(found, read_problem(read_source(found), overrides), exact)
        except InputError as error:
            error.place = error.place or whole_file(found)
            return Result(found, error=error)
        except Exception as error:  # even a fault of ours in one file must hide no other
            return Result(found, error=unexpected(error, whole_file(found)))

    return in_order(result, list(find_problems(paths)))


def _check(path: str, problem: Problem, exact: bool) -> Result:
    queries = [*problem.queries, *(expectation.query for expectation in problem.expectations)]
    run = Run(Enumeration(problem.model, exact), queries)
    sources = Sources(problem, SourceOptions(no_stdin=True, exact=exact).asking(queries))
    run.absorb_all(sources.batches())
    results = verdicts(problem.expectations, run.answers())
    warnings = [*problem.warnings, *(f"{path}: {warning}" for warning in sources.warnings()), *run.warnings()]
    return Result(path, problem.title, results, warnings, constants=tuple(problem.model.constants))
