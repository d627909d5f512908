"""Which steps of a run are worked out and shown."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from bayescli.answers.impossible import ImpossibleError
from bayescli.answers.report import Steps
from bayescli.answers.run import Run
from bayescli.data.batch import Batch
from bayescli.data.tally import Arrival, Counted, Tally, total
from bayescli.model.axes import cell_count
from bayescli.model.errors import InputError

Batches = Iterable[Arrival]

TABLED_STEPS = 8
LISTED_STEPS = 60
_MOST_FOLLOWED_CELLS = 2_000_000
_MOST_FOLLOWED_UNKNOWNS = 20
_MARKS_AT_ONCE = 1 << 16
_NO_STEPS = "each step would need chains of its own, so only the last is shown; --every N shows more"
# Past this many numbers between two shown steps, inferring each from the tally beats following all the steps.
_NUMBERS_WORTH_SKIPPING = 10_000
_STEPS_WORTH_SKIPPING = 4  # with continuous unknowns


def no_steps(run: Run, batches: Batches) -> Iterator[Steps]:
    for batch in filter(None, batches):
        run.ledgers.absorb(batch)
    return iter(())


def _in_order(run: Run, batches: Batches) -> Iterator[Batch]:
    """Those that have steps. What a state holds has none, and is taken in at its turn."""
    for batch in batches:
        if isinstance(batch, Counted):
            run.ledgers.absorb(batch)
        elif batch is not None and batch.length:
            yield batch


def all_steps(run: Run, batches: Batches, with_working: bool) -> Iterator[Steps]:
    """Once the problem has to be sampled, only the last step before each pause is shown."""
    is_behind = False
    for batch in chain(batches, [None]):
        if batch is None:
            yield from [run.last_step()] if is_behind else ()
            is_behind = False
        elif isinstance(batch, Counted):
            run.ledgers.absorb(batch)
        elif batch.length and (is_behind or run.would_sample([batch])):
            run.ledgers.absorb(batch)
            run.engine.warnings[_NO_STEPS] = None
            is_behind = True
        elif batch.length:
            yield from run.follow(batch, with_working)


def every_nth(run: Run, batches: Batches, every: int) -> Iterator[Steps]:
    """Belief after every so many observations, counting repeats, and after the last."""
    skips = every * cell_count(run.engine.unknowns.declared) > _NUMBERS_WORTH_SKIPPING
    skips |= run.engine.model.has_continuous and every > _STEPS_WORTH_SKIPPING
    run.names_repeats = False
    for batch in _in_order(run, batches):
        skips = skips or run.would_sample([batch])
        for piece in _cut_at_multiples(batch, run.observations, every, 1 if skips else _MARKS_AT_ONCE):
            if skips:
                run.ledgers.absorb(piece)
                yield from [run.last_step()] if run.observations % every == 0 else []
            else:
                yield from run.follow(piece, every=every)
    if run.observations % every:
        yield run.last_step()


def steps_to_suit(run: Run, batches: Batches) -> Iterator[Steps]:
    """A table for each step of a short run, a line for each of a longer one, and nothing for a very long one.

    A live stream cannot wait to learn its length: at each pause, what has come is shown by the same rule.
    """
    held: list[Batch] = []
    held_steps = resumed_steps = 0
    # Each step of a large grid costs as much as the whole run.
    cells = max([cell_count(variable.law.axes) for variable in run.engine.model.variables], default=1)
    most_steps = LISTED_STEPS if run.tabled else min(LISTED_STEPS, _MOST_FOLLOWED_CELLS // cells)

    if run.engine.model.has_continuous:
        most_steps = LISTED_STEPS if len(run.engine.unknowns.declared) <= _MOST_FOLLOWED_UNKNOWNS else 0

    def is_quick() -> bool:
        """Each step of a quadrature would cost as much as the whole run."""
        return (
            not run.engine.model.has_continuous
            or run.engine.infer(total(map(Tally.of, held)), run.posterior()).is_closed
        )

    def release(is_pause: bool = False) -> Iterator[Steps]:
        with_working = bool(held) and held[-1].steps[-1] - resumed_steps <= TABLED_STEPS
        if held and not is_quick():
            while held:
                run.ledgers.absorb(held.pop(0))
            yield from [run.last_step()] if is_pause else []
        while held:
            yield from run.follow(held.pop(0), with_working)

    for batch in batches:
        if batch is None:
            yield from [run.last_step()] if held_steps > most_steps else release(is_pause=True)
            held_steps = 0
        elif isinstance(batch, Counted) and batch.is_resumed:
            yield from release()
            run.ledgers.absorb(batch)
            held_steps, resumed_steps = 0, batch.length
        elif batch.length:
            held_steps += batch.length
            if isinstance(batch, Batch) and held_steps <= most_steps:
                held.append(batch)
                continue
            for earlier in [*held, batch]:
                run.ledgers.absorb(earlier)
            held.clear()
    yield from release()


def forgiving(
    pace: Callable[[Run, Batches], Iterator[Steps]], run: Run, batches: Batches, tell: Callable[[InputError], None]
) -> Iterator[Steps]:
    """For a person at the keyboard: an impossible observation is reported, and the run goes on without it."""
    remaining = iter(batches)
    while True:
        try:
            yield from pace(run, remaining)
        except ImpossibleError as error:
            tell(error)
        else:
            return


def _cut_at_multiples(batch: Batch, seen: int, every: int, marks_at_once: int) -> Iterator[Batch]:
    """The batch with its repeats split, so that a step ends wherever the count is a multiple of `every`."""
    ends = seen + batch.times.cumsum()
    low, last = seen, int(ends[-1])
    while low < last:
        high = min(last, (low // every + marks_at_once) * every)
        first_row, last_row = ends.searchsorted([low + 1, high])
        piece = batch.rows(slice(first_row, last_row + 1))
        if piece.times.max() > 1:
            marks = np.arange((low // every + 1) * every, high, every)
            bounds = np.union1d(marks, np.minimum(ends[first_row : last_row + 1], high))
            piece = batch.rows(ends.searchsorted(bounds))._replace(times=np.diff(bounds, prepend=low))
        yield piece
        low = high
