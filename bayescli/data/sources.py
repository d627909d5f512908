"""Which observations a run uses, and reading them into batches."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from bayescli.data import stdin
from bayescli.data.batch import Batch, Intake
from bayescli.model.errors import InputError, Place, counted, listed
from bayescli.model.problem import Evidence, Observation, Problem
from bayescli.parse.json_reader import essentials
from bayescli.parse.nodes import typed
from bayescli.parse.observations import ObservationReader
from bayescli.parse.vocabulary import Vocabulary


class SourceOptions(NamedTuple):
    arguments: Sequence[str] = ()
    append: bool = False
    no_stdin: bool = False
    skip_invalid: bool = False
    decides_exit_status: bool = False


class Sources:
    """`tell` takes hints and, from a person who is typing, errors that need not end the run."""

    def __init__(
        self, problem: Problem, options: SourceOptions, tell: Callable[[str | InputError], None] = lambda _: None
    ) -> None:
        self._problem = problem
        self._options = options
        self._tell = tell
        self._reader = ObservationReader(Vocabulary(problem.model), options.skip_invalid)
        self._intake = Intake()
        self._lines: Iterator[stdin.Lines] | None = None
        self._notices: list[str] = []
        self.is_typed = "-" in options.arguments and stdin.is_terminal()

        if "-" in options.arguments:
            if options.no_stdin:
                raise InputError('"-" reads standard input, which --no-stdin forbids', None, "leave one of them out")
            self._lines = stdin.read_lines(partial(tell, "waiting for observations on standard input"))
        elif not options.arguments and not options.no_stdin and stdin.is_redirected():
            self._lines = self._lines_unless_empty()

        given = ["stdin" if argument == "-" else "arguments" for argument in options.arguments]
        given = list(dict.fromkeys(given)) or (["stdin"] if self._lines else [])
        self._keeps_all = options.append or not given
        kept = any(map(self._is_kept, problem.observations))
        own = ["file" if self._keeps_all else "file evidence"] if kept else []
        self.names: list[str] = own + given

    def batches(self) -> Iterator[Batch | None]:
        """None marks a pause in a live stream."""
        problem = self._problem
        kept = [at for at, observation in enumerate(problem.observations) if self._is_kept(observation)]
        if kept:
            places = [problem.observation_places[at] for at in kept]
            yield self._intake.listing([problem.observations[at] for at in kept], places)
        arguments = [typed(text, f"observation {at}") for at, text in enumerate(self._options.arguments, 1)]
        dash = next((at for at, argument in enumerate(arguments) if argument.text == "-"), len(arguments))
        before, after = arguments[:dash], [argument for argument in arguments[dash:] if argument.text != "-"]
        read_before, read_after = list(map(self._reader.read, before)), list(map(self._reader.read, after))
        if before:
            yield self._intake.listing(read_before, before)
        if self.is_typed:
            yield None
            self._tell("type one observation a line; Ctrl-D ends")
        for lines in self._lines or ():
            yield from self._read(lines) if lines.texts else [None]
        if after:
            yield self._intake.listing(read_after, after)

    def warnings(self) -> list[str]:
        """Complete once the batches have been read."""
        intake, warnings = self._intake, list(self._notices)
        if intake.blanks:
            warnings.append(f"{counted(intake.blanks, 'value')} blank or NA: taken as not observed")
        if intake.invalid:
            warnings.append(f"skipped {counted(intake.invalid, 'invalid observation')}, from {intake.first_invalid}")
        if ignored := list(self._reader.ignored_fields):
            warnings.append(f"ignored fields that are not observed variables: {listed(ignored)}")
        return warnings

    def _is_kept(self, observation: Observation) -> bool:
        return self._keeps_all or any(isinstance(fact, Evidence) for fact in observation.facts)

    def _lines_unless_empty(self) -> Iterator[stdin.Lines] | None:
        hint = "waiting for observations on standard input; --no-stdin uses those in the file instead"
        stream = stdin.read_lines(partial(self._tell, hint))
        blank_lines = 0
        for lines in stream:
            if any(map(str.strip, lines.texts)):
                self._intake.blanks += blank_lines
                return chain([lines], stream)
            blank_lines += len(lines.texts)
        if self._options.decides_exit_status:
            remedy = 'if the file\'s observations are meant, add --no-stdin; if none is an answer too, add "-"'
            raise InputError("standard input is empty, so --expect may not be testing what you meant", None, remedy)
        self._notices.append("standard input is empty, so the file's own observations stand")
        return None

    def _read(self, lines: stdin.Lines) -> Iterator[Batch]:
        """The lines before a bad one are still handed over, so that output does not depend on how input was cut."""
        first_number, texts = lines

        def locate(position: int) -> Place:
            return typed(texts[position], stdin.NAME, first_number + position)

        codes = _Codes(self._reader)
        try:
            order = np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts))
        except InputError as error:
            bad = next(position for position, text in enumerate(texts) if text not in codes)
            if bad:
                yield from self._read(stdin.Lines(first_number, texts[:bad]))
            error.place = locate(bad)
            if not self.is_typed:
                raise
            self._tell(error)
        else:
            yield self._intake.batch(codes.kinds, order, locate)


class _Codes(dict[str, int]):
    """Each line's kind. A line that was seen before costs one look-up."""

    def __init__(self, reader: ObservationReader) -> None:
        self._reader = reader
        self._codes: dict[Observation, int] = {}
        self._known: dict[Hashable, int] = {}

    def __missing__(self, text: str) -> int:
        # Records with an id or a time are all different lines, but few different observations.
        ignored = self._reader.ignored_fields
        meaning = essentials(text, ignored) if ignored else text
        code = self._known.get(meaning)
        if code is None:
            observation = self._reader.read(typed(text, stdin.NAME))
            code = self._known[meaning] = self._codes.setdefault(observation, len(self._codes))
        self[text] = code
        return code

    @property
    def kinds(self) -> list[Observation]:
        return list(self._codes)
