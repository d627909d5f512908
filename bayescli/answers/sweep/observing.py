"""The observations, put to each point of a sweep. As little as can be shown to differ is done again."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bayescli.answers.feed import Feed
from bayescli.answers.impossible import ImpossibleError
from bayescli.answers.report import Inputs
from bayescli.answers.run import Run
from bayescli.answers.sweep.likeness import have_same_grid, have_same_laws, read_data_alike
from bayescli.data.recording import refuse_unrecorded
from bayescli.data.sources import SourceOptions, Tell
from bayescli.data.tally import Tally, total
from bayescli.engines.choice import engine_for
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.engines.reweighing import carried_over
from bayescli.model.problem import Constants, Evidence, Fact, Observation, Problem, Quantity
from bayescli.model.queries import Query


class _Watched(Constants):
    """Notes which constants the data names, as in `heads*n`."""

    def __init__(self, constants: Constants) -> None:
        super().__init__(constants)
        self.rounded = constants.rounded
        self.named: set[str] = set()

    def __getitem__(self, name: str) -> Quantity:
        self.named.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self.named.update({name} & self.keys())
        return super().get(name, default)


class Reading(NamedTuple):
    """What one pass over the sources gave."""

    problem: Problem
    tally: Tally
    named: dict[str, Quantity]
    sources: Sequence[str]
    inputs: Inputs
    warnings: Sequence[str]


class _Worked(NamedTuple):
    problem: Problem
    engine: Enumeration
    posterior: Posterior


class Observer:
    def __init__(self, options: SourceOptions, tell: Tell) -> None:
        self._options = options
        self._tell = tell
        self._worked: _Worked | None = None
        self._paths: Sequence[str] = ()
        self.reading: Reading | None = None

    def run(self, problem: Problem, queries: Sequence[Query]) -> Run:
        """With every observation taken in."""
        reading = self.reading
        if reading is None or not self._holds_for(reading, problem):
            return self._read(problem, queries)
        run = Run(self._engine(problem), queries, keeps_rows=True)
        tally = total([reading.tally])
        tally.counts.clear()
        twins = _twins(reading.problem, problem)
        tally.counts.update((twins.get(fact, fact), count) for fact, count in reading.tally.counts.items())
        posterior = self._reweighed(problem, run.engine, tally)
        if posterior is None:
            posterior = run.engine.infer(tally)
            self._worked = _Worked(problem, run.engine, posterior)
        if not posterior.is_possible()[0]:
            raise ImpossibleError("the observations are impossible under every hypothesis")
        run.ledgers.of().followed(tally, posterior)
        return run

    def _engine(self, problem: Problem) -> Enumeration:
        return engine_for(problem.model, self._options.exact, self._options.method)

    def _holds_for(self, reading: Reading, problem: Problem) -> bool:
        # Evidence from outside the file was read as a formula of another point's parameters, or already summed.
        evidence = {fact for fact in reading.tally.counts if isinstance(fact, Evidence)}
        return (
            all(problem.model.constants[name] == value for name, value in reading.named.items())
            and not reading.tally.summed_evidence
            and evidence <= set(_evidence(reading.problem))
            and (self._options.state is None or have_same_laws(reading.problem, problem))
            and read_data_alike(reading.problem, problem)
        )

    def _reweighed(self, problem: Problem, engine: Enumeration, tally: Tally) -> Posterior | None:
        """None unless only the priors differ from the last point whose likelihood was worked out."""
        worked = self._worked
        if worked is None or problem.model.has_continuous or worked.engine.unknowns.has_overlooked_faults:
            return None
        if not (have_same_grid(worked.problem, problem) and have_same_laws(worked.problem, problem)):
            return None
        twins = _twins(worked.problem, problem)
        engine.examples = {twins.get(fact, fact): rows for fact, rows in worked.engine.examples.items()}
        return carried_over(worked.posterior, engine, tally.counts)

    def _read(self, problem: Problem, queries: Sequence[Query]) -> Run:
        refuse_unrecorded(self._paths)
        constants = _Watched(problem.model.constants)
        problem = problem._replace(model=problem.model._replace(constants=constants))
        run = Run(self._engine(problem), queries, keeps_rows=True)
        with Feed(problem, self._options.asking(run.queries), run.ledgers, self._tell) as feed:
            self._paths = feed.sources.paths
            self._tell = lambda _: None  # once is enough
            feed.absorb_all()
            posterior = run.posterior()
        assert posterior.seen is not None
        tally = total([posterior.seen])
        tally.rows = {fact: [tally.distinct(fact)] for fact in tally.rows}
        named = {name: constants[name] for name in [*constants.named]}
        self.reading = Reading(problem, tally, named, feed.sources.names, feed.inputs(), feed.warnings())
        self._worked = _Worked(problem, run.engine, posterior)
        return run


def _evidence(problem: Problem) -> list[Fact]:
    own = (one for one in problem.observations if isinstance(one, Observation))
    return [fact for one in own for fact in one.facts if isinstance(fact, Evidence)]


def _twins(before: Problem, after: Problem) -> dict[Fact, Fact]:
    """Each reading of a file makes its own evidence anew."""
    return dict(zip(_evidence(before), _evidence(after), strict=True))
