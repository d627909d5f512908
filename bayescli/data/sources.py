"""Which observations a run uses, and in what order they arrive."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from bayescli.data import stdin
from bayescli.data.batch import Batch
from bayescli.data.cursor import Cursor
from bayescli.data.intake import Intake
from bayescli.data.tally import Arrival, Counted
from bayescli.model.errors import InputError, listed, whole_file
from bayescli.model.method import ANY_METHOD, Method
from bayescli.model.problem import DataFile, Evidence, Observation, Problem
from bayescli.model.queries import Query
from bayescli.parse.nodes import Scalar, typed
from bayescli.parse.observations import ObservationReader
from bayescli.parse.scope import Scope

if TYPE_CHECKING:
    from bayescli.data.blocks import Block
    from bayescli.data.file_source import BlockCount
    from bayescli.data.reader import BlockReader

Tell = Callable[[str | InputError], None]
_MOST_FILE_WARNINGS = 6
_IF_NONE_IS_MEANT = 'if none is an answer too, pipe the observations in and add "-"'
_IF_STDIN_IS_NOT_MEANT = 'if the file\'s observations are meant, add --no-stdin; if none is an answer too, add "-"'


class SourceOptions(NamedTuple):
    arguments: Sequence[str] = ()
    append: bool = False
    no_stdin: bool = False
    skip_invalid: bool = False
    exact: bool = False
    decides_exit_status: bool = False
    asked_about: frozenset[str] = frozenset()  # fields that queries give values to
    shows_steps: bool = False  # every one, so data files are read in order and not just counted
    method: Method = ANY_METHOD
    data: Sequence[str] = ()
    state: str | None = None
    by: str = ""
    jobs: int | None = None
    cluster: str | None = None
    table: Any = None  # rows in memory, as anything that Arrow can make a table of
    has_cases: bool = False  # rows to classify, or an empty list: they replace the file's observations

    def asking(self, queries: Sequence[Query]) -> "SourceOptions":
        names = frozenset(field.name for query in queries for field in query.covariates)
        return self._replace(asked_about=self.asked_about | names)


# Takes the position of a data file among the problem's observations, and its blocks.
Count = Callable[[int | None, Iterator["Block"]], Iterator[tuple["Block", "BlockCount | None"]]]


def observation_reader(problem: Problem, options: SourceOptions) -> ObservationReader:
    return ObservationReader(problem.model, Scope.of(problem.model), options.skip_invalid, options.by)


def file_entry(problem: Problem, entry: int | None) -> DataFile:
    file = DataFile("") if entry is None else problem.observations[entry]
    assert isinstance(file, DataFile)
    return file


class Sources:
    """`tell` takes hints and, from a person who is typing, errors that need not end the run."""

    def __init__(self, problem: Problem, options: SourceOptions, tell: Tell, is_stopped: Callable[[], bool]) -> None:
        self._problem = problem
        self._options = options
        self._tell = tell
        self.cursor = Cursor(is_stopped)
        self._new_intake = partial(Intake, options.exact, options.by)
        self._intake = self._new_intake()
        self._arguments = [typed(text, f"observation {at}") for at, text in enumerate(options.arguments, 1)]
        self._piped: Iterator[Block | None] | None = None
        self._readers: list[BlockReader] = []
        self._notices: list[str] = []
        self._resumed_steps = 0
        self._dash: int | None = None
        self._keeps_all = True
        self.paths: list[str] = []  # those of --data
        self.names: list[str] = []
        self.brings_more = False  # than the problem and the state hold
        self.is_typed = False

    def open(self) -> None:
        """This may wait, to see whether a pipe brings anything."""
        options = self._options
        self._find_data()
        self._dash = self._dash_position()
        self.is_typed = self._dash is not None and stdin.is_terminal()
        if self._dash is not None:
            if options.no_stdin:
                raise InputError('"-" reads standard input, which --no-stdin forbids', None, "leave one of them out")
            self._piped = self._stdin_blocks("waiting for observations on standard input")
        elif not (options.arguments or options.data or options.has_cases or options.no_stdin) and stdin.is_redirected():
            self._piped = self._blocks_unless_empty()

        given = ["stdin" if self._dash is not None and one.text == "-" else "arguments" for one in self._arguments]
        given = list(
            dict.fromkeys(
                ["data"] * (bool(self.paths) or options.table is not None) + given + ["stdin"] * bool(self._piped)
            )
        )
        self.brings_more = bool(given)
        given = ["state"] * (options.state is not None) + given
        self._keeps_all = options.append or not (given or options.has_cases)
        kept = any(map(self._is_kept, self._problem.observations))
        self.names = ["file" if self._keeps_all else "file evidence"] * kept + given
        if self.paths:
            given_paths = set(map(os.path.realpath, self.paths))
            if twice := next((path for path in self.own_paths() if os.path.realpath(path) in given_paths), None):
                cause = "--data names this file, which the problem reads too, so its observations would count twice"
                raise InputError(cause, whole_file(twice), "leave out --append, or leave this file out of --data")

    def own_paths(self) -> list[str]:
        """Of the problem's data files, if they are used."""
        files = [one for one in self._problem.observations if isinstance(one, DataFile) and self._keeps_all]
        if not files:
            return []
        from bayescli.data.files import find_files

        return [path for file in files for path in find_files([file])]

    @property
    def steps(self) -> int:
        return self._intake.steps

    @property
    def observations(self) -> int:
        return self._intake.observations

    @property
    def tables(self) -> dict[str, list[str]]:
        """The columns that were used of each."""
        return {name: columns for reader in self._readers for name, columns in reader.wanted.tables.items()}

    def common(self) -> Batch | None:
        """Under --by, the file's own evidence belongs to every group."""
        problem = self._problem
        pairs = zip(problem.observations, problem.observation_places, strict=True)
        shared = [(one, place) for one, place in pairs if self._is_common(one)]
        observations = [one for one, _ in shared if isinstance(one, Observation)]
        return Intake(self._options.exact).listing(observations, [place for _, place in shared]) if shared else None

    def arrivals(self, resumed: Counted | None, count: Count | None, first_steps: int) -> Iterator[Arrival]:
        """Data files go to `count`, if there is one, but for the first few steps."""
        intake = self._intake
        before = self._arguments[: self._dash]
        after = [argument for argument in self._arguments[len(before) :] if argument.text != "-"]
        read_before, read_after = ([self._reader.read(argument) for argument in part] for part in (before, after))
        yield from self._own(count, first_steps)
        if resumed is not None:
            self._resumed_steps = resumed.length
            intake.steps += resumed.length
            intake.observations += resumed.observations
            yield resumed
        steps_before = intake.steps
        if self.paths:
            yield from self._files(None, self.paths, count, first_steps)
            if self.cursor.is_stopped():
                return
        if self._options.table is not None:
            from bayescli.data.parquet import memory_blocks

            self._readers.append(reader := self._block_reader(None, names_steps=False))
            for block in memory_blocks(self._options.table, reader.wanted):
                yield from reader.batches(block, intake)
        if before:
            yield intake.listing(read_before, before)
        if self._piped:
            yield from self._from_stdin(self._piped)
        if self.cursor.is_stopped():
            return
        if after:
            yield intake.listing(read_after, after)
        self._refuse_unsupplied()
        if self._dash is None and intake.steps == steps_before and not self._resumed_steps:
            self._refuse_nothing_new()

    def forget_step(self, error: InputError) -> None:
        """The step that was just typed is taken back."""
        self._tell(error)
        self._intake.steps -= 1

    def warnings(self) -> list[str]:
        """Complete once the observations have been read."""
        of_files = list(dict.fromkeys(warning for reader in self._readers for warning in reader.wanted.warnings))
        if len(of_files) > _MOST_FILE_WARNINGS + 1:
            of_files[_MOST_FILE_WARNINGS:] = [f"and {len(of_files) - _MOST_FILE_WARNINGS:,} more about the data files"]
        return [*self._notices, *of_files, *self._intake.warnings()]

    @cached_property
    def _reader(self) -> ObservationReader:
        return observation_reader(self._problem, self._options)

    def _block_reader(self, entry: int | None, names_steps: bool) -> "BlockReader":
        from bayescli.data.reader import BlockReader

        return BlockReader(self._reader, file_entry(self._problem, entry), self._options.exact, names_steps)

    def _own(self, count: Count | None, first_steps: int) -> Iterator[Arrival]:
        problem = self._problem
        kept = [
            (at, one) for at, one in enumerate(problem.observations) if self._is_kept(one) and not self._is_common(one)
        ]
        # Entries of one `file` list share their place, and are read as one.
        for place, run in groupby(
            kept, lambda pair: isinstance(pair[1], DataFile) and problem.observation_places[pair[0]]
        ):
            positions, entries = zip(*run, strict=True)
            if place:
                from bayescli.data.files import find_files

                yield from self._files(positions[0], find_files(entries), count, first_steps)
            else:
                yield self._intake.listing(entries, [problem.observation_places[at] for at in positions])

    def _files(self, entry: int | None, paths: list[str], count: Count | None, first_steps: int) -> Iterator[Arrival]:
        from bayescli.data.file_source import FileSource

        source = FileSource(
            paths, entry is None, partial(self._block_reader, entry), self._new_intake, count and partial(count, entry)
        )
        self._readers.append(source.reader)
        intake, counts_before = self._intake, self._intake.counts.copy()
        yield from source.arrivals(intake, self.cursor, first_steps + self._resumed_steps)
        if where := source.reader.wanted.file.where:
            from bayescli.data.selection import checked_use

            self._notices += checked_use(where, intake.counts - counts_before, intake.matched_labels)

    def _find_data(self) -> None:
        """A shell turns `--data *.csv` into one option and many arguments, so those that can only be files are."""
        patterns = [typed(pattern, "--data") for pattern in self._options.data]
        if not patterns:
            return
        from bayescli.data.files import find_files

        files = [one for one in self._arguments if os.path.isfile(one.text) and not self._is_observation(one)]
        self._arguments = [one for one in self._arguments if one not in files]
        self.paths = find_files(DataFile(one.text, one) for one in [*patterns, *files] if one.text != "-")
        own = (one for one in self._problem.observations if isinstance(one, DataFile))
        if keys := next((key for one in own for key in ("where", "times") if getattr(one, key)), None):
            self._notices.append(f"`{keys}` belongs to the problem's own data file, and was not applied to --data")

    def _is_observation(self, argument: Scalar) -> bool:
        try:
            return bool(self._reader.read(argument, may_skip=False))
        except InputError:
            return False

    def _dash_position(self) -> int | None:
        """Where "-" asks for standard input. Among other observations, a declared label "-" wins."""
        arguments = [argument.text for argument in self._arguments]
        if "-" in arguments and "-" not in self._reader.vocabulary.words:
            return arguments.index("-")
        if "-" in self._options.data:
            return len(arguments)
        if arguments == ["-"]:
            remedy = "write -- '-*1' for the outcome; a pipe is read without any argument"
            raise InputError('"-" could be the outcome of that name, or standard input', None, remedy)
        return None

    def _refuse_unsupplied(self) -> None:
        """A name that nothing declares is a covariate only if some observation, or some query, gives it a value."""
        problem = self._problem
        if not problem.model.covariates:
            return
        supplied = self._reader.supplied | self._intake.supplied | (problem.supplied if self._keeps_all else set())
        if not self._intake.counts["incomplete"]:  # nothing that was used went without it
            if (
                self.paths
                or self._options.state is not None
                or any(isinstance(one, DataFile) for one in problem.observations)
            ):
                return
            supplied |= problem.supplied | self._options.asked_about
        for variable in problem.model.variables:  # one that was given itself has no need of its definition
            if variable.definition and (variable.name in supplied or problem.model.target):
                supplied = supplied | {used.name for used in variable.definition.fields}
        for name, error in problem.model.covariates.items():
            if name not in supplied:
                raise error

    def _is_common(self, one: Observation | DataFile) -> bool:
        return bool(self._options.by) and isinstance(one, Observation) and _is_evidence(one) and one.group is None

    def _is_kept(self, observation: Observation | DataFile) -> bool:
        return self._keeps_all or _is_evidence(observation)

    @cached_property
    def _stdin_reader(self) -> "BlockReader":
        self._readers.append(reader := self._block_reader(None, names_steps=self._options.shows_steps))
        return reader

    def _stdin_blocks(self, hint: str) -> Iterator["Block | None"]:
        from bayescli.data.blocks import line_blocks, text_blocks

        self.cursor.is_live = stdin.is_stream()
        chunks = stdin.read_chunks(partial(self._tell, hint), self.cursor.is_stopped)
        if self.is_typed:
            yield None
            self._tell("type one observation a line; Ctrl-D ends")
            yield from (block for block in line_blocks(stdin.NAME, chunks) if block is None or block.data.strip())
        else:
            yield from text_blocks(stdin.NAME, chunks, self._stdin_reader.wanted)

    def _blocks_unless_empty(self) -> Iterator["Block | None"] | None:
        instead = "uses those in the file instead" if self._options.state is None else "only shows the state"
        blocks = self._stdin_blocks(f"waiting for observations on standard input; --no-stdin {instead}")
        blank_lines = 0
        for block in blocks:
            if self.tables or (block and block.data.strip()):
                self._intake.counts["blank"] += blank_lines
                return chain([block], blocks)
            blank_lines += block.data.count(b"\n") if block else 0
        if self.tables:
            return iter([None])
        if self._options.state is None:
            self._refuse_doubt("standard input is empty")
            self._notices.append("standard input is empty, so the file's own observations stand")
        return None

    def _from_stdin(self, blocks: Iterator["Block | None"]) -> Iterator[Arrival]:
        for block in blocks:
            try:
                yield from [None] if block is None else self._stdin_reader.batches(block, self._intake)
            except InputError as error:
                if not self.is_typed:
                    raise
                self._tell(error)

    def _refuse_nothing_new(self) -> None:
        if (state := self._options.state) is not None:
            self._refuse_doubt(f"{state} holds no observations, and none came", f"check its path; {_IF_NONE_IS_MEANT}")
        elif self._piped:
            self._refuse_doubt("standard input held no usable observation")
        elif self.paths or (self._readers and not self.steps):
            cause = f"{listed(self.paths or self.own_paths())} held no usable observation"
            self._refuse_doubt(cause, f"check the data; {_IF_NONE_IS_MEANT}")

    def _refuse_doubt(self, cause: str, remedy: str = _IF_STDIN_IS_NOT_MEANT) -> None:
        if self._options.decides_exit_status:
            raise InputError(f"{cause}, so --expect may not be testing what you meant", None, remedy)


def _is_evidence(observation: Observation | DataFile) -> bool:
    return isinstance(observation, Observation) and any(isinstance(fact, Evidence) for fact in observation.facts)
