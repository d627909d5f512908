"""Which observations a run uses, and reading them into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import NamedTuple

from bayescli.data import stdin
from bayescli.data.batch import Batch
from bayescli.data.intake import Intake
from bayescli.data.lines import BadLineError, LineReader
from bayescli.model.errors import InputError, Place, counted, listed
from bayescli.model.problem import Evidence, Observation, Problem
from bayescli.model.queries import Query
from bayescli.parse.nodes import typed
from bayescli.parse.observations import ObservationReader
from bayescli.parse.scope import Scope

Tell = Callable[[str | InputError], None]


class SourceOptions(NamedTuple):
    arguments: Sequence[str] = ()
    append: bool = False
    no_stdin: bool = False
    skip_invalid: bool = False
    exact: bool = False
    decides_exit_status: bool = False
    asked_about: frozenset[str] = frozenset()  # fields that queries give values to

    def asking(self, queries: Iterable[Query]) -> "SourceOptions":
        return self._replace(asked_about=frozenset(field.name for query in queries for field in query.covariates))


class Sources:
    """`tell` takes hints and, from a person who is typing, errors that need not end the run."""

    def __init__(self, problem: Problem, options: SourceOptions, tell: Tell = lambda _: None) -> None:
        self._problem = problem
        self._options = options
        self._tell = tell
        self._intake = Intake(options.exact)
        self._lines: Iterator[stdin.Lines] | None = None
        self._notices: list[str] = []
        self._dash = self._dash_position()
        self.is_typed = self._dash is not None and stdin.is_terminal()

        if self._dash is not None:
            if options.no_stdin:
                raise InputError('"-" reads standard input, which --no-stdin forbids', None, "leave one of them out")
            self._lines = stdin.read_lines(partial(tell, "waiting for observations on standard input"))
        elif not options.arguments and not options.no_stdin and stdin.is_redirected():
            self._lines = self._lines_unless_empty()

        given = ["stdin" if self._dash is not None and text == "-" else "arguments" for text in options.arguments]
        given = list(dict.fromkeys(given)) or (["stdin"] if self._lines else [])
        self._keeps_all = options.append or not given
        kept = any(map(self._is_kept, problem.observations))
        own = ["file" if self._keeps_all else "file evidence"] if kept else []
        self.names: list[str] = own + given

    @cached_property
    def _reader(self) -> ObservationReader:
        return ObservationReader(self._problem.model, Scope.of(self._problem.model), self._options.skip_invalid)

    @cached_property
    def _line_reader(self) -> LineReader:
        return LineReader(self._reader, self._options.exact)

    def batches(self) -> Iterator[Batch | None]:
        """None marks a pause in a live stream."""
        problem = self._problem
        kept = [at for at, observation in enumerate(problem.observations) if self._is_kept(observation)]
        if kept:
            places = [problem.observation_places[at] for at in kept]
            yield self._intake.listing([problem.observations[at] for at in kept], places)
        arguments = [typed(text, f"observation {at}") for at, text in enumerate(self._options.arguments, 1)]
        before = arguments[: self._dash]
        after = [argument for argument in arguments[len(before) :] if argument.text != "-"]
        read_before, read_after = ([self._reader.read(argument) for argument in part] for part in (before, after))
        if before:
            yield self._intake.listing(read_before, before)
        if self.is_typed:
            yield None
            self._tell("type one observation a line; Ctrl-D ends")
        steps_before = self._intake.steps
        for lines in self._lines or ():
            yield from [None] if lines.text is None else self._read(lines.first_number, lines.text)
        if after:
            yield self._intake.listing(read_after, after)
        self._refuse_unsupplied()
        if (
            self._options.decides_exit_status
            and self._lines
            and self._dash is None
            and self._intake.steps == steps_before
        ):
            raise _doubt("standard input held no usable observation")

    def forget_step(self, error: InputError) -> None:
        """The step that was just typed is taken back."""
        self._tell(error)
        self._intake.steps -= 1

    def warnings(self) -> list[str]:
        """Complete once the batches have been read."""
        intake, warnings = self._intake, list(self._notices)
        if intake.blanks:
            warnings.append(f"{counted(intake.blanks, 'value')} blank or NA: taken as not observed")
        if intake.incomplete:
            warnings.append(f"skipped {counted(intake.incomplete, 'observation')} for want of a covariate")
        if intake.invalid:
            warnings.append(f"skipped {counted(intake.invalid, 'invalid observation')}, from {intake.first_invalid}")
        if self._lines and (ignored := list(self._reader.ignored_fields)):
            warnings.append(f"ignored fields that the likelihood does not use: {listed(ignored)}")
        return warnings

    def _dash_position(self) -> int | None:
        """Where "-" asks for standard input. Among other observations, a declared label "-" wins."""
        arguments = list(self._options.arguments)
        if "-" not in arguments:
            return None
        if "-" not in self._reader.vocabulary.words:
            return arguments.index("-")
        if arguments == ["-"]:
            remedy = "write -- '-*1' for the outcome; a pipe is read without any argument"
            raise InputError('"-" could be the outcome of that name, or standard input', None, remedy)
        return None

    def _refuse_unsupplied(self) -> None:
        """A name that nothing declares is a covariate only if some observation, or some query, gives it a value."""
        problem = self._problem
        if not problem.model.covariates:
            return
        supplied = self._reader.supplied | (problem.supplied if self._keeps_all else set())
        if not self._intake.incomplete:  # nothing that was used went without it
            supplied |= problem.supplied | self._options.asked_about
        for name, error in problem.model.covariates.items():
            if name not in supplied:
                raise error

    def _is_kept(self, observation: Observation) -> bool:
        return self._keeps_all or any(isinstance(fact, Evidence) for fact in observation.facts)

    def _lines_unless_empty(self) -> Iterator[stdin.Lines] | None:
        hint = "waiting for observations on standard input; --no-stdin uses those in the file instead"
        stream = stdin.read_lines(partial(self._tell, hint))
        blank_lines = 0
        for lines in stream:
            if lines.text and lines.text.strip():
                self._intake.blanks += blank_lines
                return chain([lines], stream)
            blank_lines += 0 if lines.text is None else lines.text.count("\n") + 1
        if self._options.decides_exit_status:
            raise _doubt("standard input is empty")
        self._notices.append("standard input is empty, so the file's own observations stand")
        return None

    def _read(self, first_number: int, text: str) -> Iterator[Batch]:
        """The lines before a bad one are still handed over, so that output does not depend on how input was cut."""
        if self.is_typed and not text.strip():
            return
        # Batches wait with the text whole, since a million separate lines would take ten times the memory.
        lines = cache(partial(text.split, "\n"))

        def place(position: int) -> Place:
            return typed(lines()[position], stdin.NAME, first_number + position)

        try:
            observations, order, matches = self._line_reader.read(text)
        except BadLineError as bad:
            if bad.position:
                yield from self._read(first_number, "\n".join(lines()[: bad.position]))
            bad.error.place = place(bad.position)
            if not self.is_typed:
                raise bad.error from None
            self._tell(bad.error)
        else:
            own = [(match.rows, match.numbers) for match in matches]
            yield self._intake.batch(observations, order, place, own, lambda at: self._line_reader.text_of(lines()[at]))


def _doubt(cause: str) -> InputError:
    remedy = 'if the file\'s observations are meant, add --no-stdin; if none is an answer too, add "-"'
    return InputError(f"{cause}, so --expect may not be testing what you meant", None, remedy)
