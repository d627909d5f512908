"""All that stands between a command's options and its ledgers: the sources, the workers and the state."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from bayescli.answers.ledger import Ledgers
from bayescli.answers.report import Inputs
from bayescli.answers.workers import Spread, Workers
from bayescli.data.sources import SourceOptions, Sources, Tell
from bayescli.data.tally import Arrival
from bayescli.model.problem import Problem

if TYPE_CHECKING:
    from bayescli.answers.keeping import Keeper
    from bayescli.data.blocks import Block
    from bayescli.data.file_source import BlockCount


class Feed:
    """A context. Without `saves`, a state is only read."""

    def __init__(
        self,
        problem: Problem,
        options: SourceOptions,
        ledgers: Ledgers,
        tell: Tell = lambda _: None,
        saves: bool = False,
    ) -> None:
        self._problem = problem
        self._options = options
        self.seed = options.method.seed
        self._ledgers = ledgers
        self._saves = saves
        self._keeper: Keeper | None = None
        self._workers = Workers(Spread(options.jobs, options.cluster))
        self.sources = Sources(problem, options, tell, lambda: bool(self._keeper and self._keeper.is_stopped()))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._options.state is not None:
                from bayescli.answers.keeping import Keeper

                self._keeper = Keeper(self._options.state, self._ledgers, self._options.by, self.sources)
                if self._saves:
                    stack.enter_context(self._keeper.guarding())
            stack.enter_context(self._workers)
            self.sources.open()
            if self._keeper:
                self._keeper.refuse_own_files()
            if self._keeper and self._saves and self.sources.brings_more:
                self._keeper.expect()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        self._stack.__exit__(kind, error, traceback)

    def arrivals(self, first_steps: int = 0) -> Iterator[Arrival]:
        """So many steps of the data files are kept apart, if there are no more."""
        sources, keeper = self.sources, self._keeper
        if common := sources.common():
            self._ledgers.share(common)
        arrivals = sources.arrivals(
            keeper.resumed() if keeper else None, None if self._options.shows_steps else self._count, first_steps
        )
        return keeper.watch(arrivals) if keeper and self._saves else arrivals

    def absorb_all(self) -> None:
        for arrival in self.arrivals():
            if arrival is not None:
                self._ledgers.absorb(arrival)
        self.stop_if_asked()

    def stop_if_asked(self) -> None:
        if self._keeper:
            self._keeper.stop_if_asked()

    def save(self) -> None:
        if self._keeper:
            self._keeper.save(even_if_empty=True)

    def inputs(self) -> Inputs:
        return Inputs(self.sources.tables, self._keeper.resumed().observations if self._keeper else None)

    def warnings(self) -> list[str]:
        warnings = [*self.sources.warnings(), *self._workers.warnings]
        if self._options.cluster is not None and not self._workers.tasks:
            warnings.append("the cluster had nothing to do: it reads data files, unless every step is to be shown")
        if self._keeper and not self._keeper.exists and not self._ledgers.keeps:
            warnings.append(f"there is no state {self._options.state} yet")
        return warnings

    def _count(self, entry: int | None, blocks: Iterator["Block"]) -> Iterator[tuple["Block", "BlockCount | None"]]:
        from bayescli.answers.counting import Counting

        return self._workers.in_order(Counting(self._problem, self._options, entry, self._ledgers.keeps_rows), blocks)
