"""The task that reads one block of a data file into tallies."""

import threading
from functools import cached_property, lru_cache
from typing import Any

from bayescli.data.blocks import Block
from bayescli.data.file_source import BlockCount
from bayescli.data.intake import Intake
from bayescli.data.reader import BlockReader
from bayescli.data.sources import SourceOptions, file_entry, observation_reader
from bayescli.data.tally import Tally, tallies_of
from bayescli.engines.choice import engine_for
from bayescli.engines.condensing import condensed
from bayescli.engines.enumeration import Enumeration
from bayescli.model import limits
from bayescli.model.errors import InputError, Source
from bayescli.model.problem import Evidence, Fact, Observation, Problem
from bayescli.model.samples import Sample
from bayescli.parse.nodes import typed
from bayescli.parse.problem import read_problem


class Counting:
    """`entry` is the data file's position among the problem's own observations; --data has none."""

    def __init__(self, problem: Problem, options: SourceOptions, entry: int | None, keeps_rows: bool) -> None:
        self._problem = problem
        self._keeps_rows = keeps_rows
        self._options = SourceOptions(skip_invalid=options.skip_invalid, exact=options.exact, by=options.by)
        self._entry = entry
        self._local = threading.local()

    def __call__(self, block: Block) -> BlockCount | None:
        """None if the block has a fault. Read again in its turn, it gives the error that one reader would."""
        if not hasattr(self._local, "tools"):
            self._local.tools = _Tools(self._problem, self._options, self._entry)
        tools, intake = self._local.tools, Intake(self._options.exact, self._options.by)
        try:
            batches = list(tools.reader.batches(block, intake))  # at most one
            tallies = tallies_of(batches[0]) if batches else {}
            return BlockCount(intake, {key: tools.shortened(tally, self._keeps_rows) for key, tally in tallies.items()})
        except InputError:
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as the problem's text and samples, which each worker reads once."""
        overrides = tuple((name, value.text) for name, value in self._problem.overrides.items())
        samples = tuple(self._problem.model.samples.items())
        return _rebuilt, (self._problem.source, overrides, samples, self._options, self._entry, self._keeps_rows)


@lru_cache(maxsize=2)
def _rebuilt(
    source: Source,
    texts: tuple[tuple[str, str], ...],
    samples: tuple[tuple[str, Sample], ...],
    options: SourceOptions,
    entry: int | None,
    keeps_rows: bool,
) -> Counting:
    overrides = {name: typed(text, "--set") for name, text in texts}
    problem = read_problem(
        source, overrides, options.skip_invalid, options.by, read_column=lambda name, *_: (dict(samples)[name], [])
    )
    return Counting(problem, options, entry, keeps_rows)


class _Tools:
    """Readers and engines remember things as they work, so each thread has its own."""

    def __init__(self, problem: Problem, options: SourceOptions, entry: int | None) -> None:
        self._problem = problem
        self._exact = options.exact
        self.reader = BlockReader(observation_reader(problem, options), file_entry(problem, entry), options.exact)

    @cached_property
    def _engine(self) -> Enumeration:
        engine, constraints = engine_for(self._problem.model, self._exact), Tally()
        for observation in self._problem.observations:
            facts = observation.facts if isinstance(observation, Observation) else ()
            constraints.counts.update((fact, 1) for fact in facts if isinstance(fact, Evidence))
        engine.infer(constraints)
        return engine

    def shortened(self, tally: Tally, keeps_rows: bool) -> Tally:
        """A likelihood that costs the whole grid for each row is worked out here. Other rows are cheaper in bulk."""
        has_evidence = Evidence in map(type, tally.counts)
        if not has_evidence and (keeps_rows or tally.row_count <= limits.KEPT_ROWS):
            return tally
        likelihoods = self._engine.likelihoods

        def is_worth_it(fact: Fact) -> bool:
            return not keeps_rows and (likelihoods.is_continuous(fact) or likelihoods.is_costly(fact))

        short = (
            condensed(self._engine, tally, is_worth_it) if has_evidence or any(map(is_worth_it, tally.rows)) else tally
        )
        if Evidence in map(type, short.counts):
            raise InputError("evidence about continuous unknowns cannot travel")
        return short
