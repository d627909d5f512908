"""The observations of data files, counted by workers where no step of theirs is to be shown."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from bayescli.data.batch import Batch
from bayescli.data.blocks import Block
from bayescli.data.cursor import Cursor
from bayescli.data.files import file_blocks, is_live, pipe_blocks
from bayescli.data.intake import Intake
from bayescli.data.reader import BlockReader
from bayescli.data.tally import Arrival, Counted, Tallies
from bayescli.model.errors import InputError


class BlockCount(NamedTuple):
    intake: Intake
    tallies: Tallies


Count = Callable[[Iterator[Block]], Iterator[tuple[Block, BlockCount | None]]]


class FileSource:
    """`new_reader` takes whether steps are to be named. `are_given` is for --data, and not the problem's own files."""

    def __init__(
        self,
        paths: list[str],
        are_given: bool,
        new_reader: Callable[[bool], BlockReader],
        new_intake: Callable[[], Intake],
        count: Count | None,
    ) -> None:
        self._paths, self._are_given, self._new_reader = paths, are_given, new_reader
        self._new_intake = new_intake
        self.reader = new_reader(count is None)
        self._count = count if all(map(os.path.isfile, paths)) else None  # what a pipe brought could not be read again

    def arrivals(self, intake: Intake, cursor: Cursor, shown_steps: int) -> Iterator[Arrival]:
        """A block that ends by step number `shown_steps` keeps its steps apart."""
        blocks, numbers = self._blocks(cursor), {path: at for at, path in enumerate(self._paths, 1)}
        for block, result in self._count(filter(None, blocks)) if self._count else ((one, None) for one in blocks):
            if block is None:
                yield None
                continue
            cursor.position = f"{block.share:.0%} of {block.name}" if block.share else block.name
            cursor.position += f", file {numbers[block.name]:,} of {len(numbers):,}" * (len(numbers) > 1)
            steps_before = intake.steps
            # What a block newly shows of the notation can be judged only after the blocks before it.
            if (
                result is None
                or not intake.knows_signs_of(result.intake)
                or 0 < result.intake.steps <= shown_steps - intake.steps
            ):
                yield from self.reader.batches(block, intake)
            else:
                intake.add(result.intake)
                yield Counted(result.tallies, partial(self._reread, block.name, block.first_line))
            if self._are_given and intake.steps > steps_before:
                cursor.used_paths.add(block.name)
        cursor.position = ""

    def _blocks(self, cursor: Cursor) -> Iterator[Block | None]:
        wanted = self.reader.wanted
        for path in self._paths:
            if self._are_given:
                if cursor.is_stopped():
                    return
                cursor.is_live = is_live(path)
            is_piped = self._are_given and cursor.is_live
            yield from pipe_blocks(path, wanted, cursor.is_stopped) if is_piped else file_blocks(path, wanted)

    def _reread(self, path: str, first_line: int) -> Batch:
        reader = self._new_reader(True)
        for block in file_blocks(path, reader.wanted):
            if block.first_line == first_line:
                return next(reader.batches(block, self._new_intake()))
        raise InputError(f"{path} changed while it was being read", None, "run the command again")
