"""A sweep: every point is the run that --set would give, and a table's priors go together as rows of one array."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from bayescli.answers.impossible import ImpossibleError
from bayescli.answers.overview import MOST_LISTED
from bayescli.answers.points import UndefinedError
from bayescli.answers.queries import answer
from bayescli.answers.report import Heading, Inputs
from bayescli.answers.run import Run
from bayescli.answers.sweep.defaults import default_queries
from bayescli.answers.sweep.findings import Findings
from bayescli.answers.sweep.observing import Observer
from bayescli.answers.swept import Swept, Varied
from bayescli.answers.values import Values
from bayescli.data.recording import recording
from bayescli.data.sources import SourceOptions, Tell
from bayescli.engines.reweighing import SingleRowError, under_priors
from bayescli.model.axes import SMALL
from bayescli.model.errors import InputError, UntrustedError
from bayescli.model.problem import Constants
from bayescli.model.queries import Query
from bayescli.model.weights import numbers_for
from bayescli.parse.sweeps import Setting
from bayescli.parse.variants import Overrides, Variants

_Priors = dict[int, tuple[Fraction, ...]]  # by point


class SweepReport(NamedTuple):
    swept: Swept
    heading: Heading
    inputs: Inputs
    methods: Sequence[str]
    observations: Sequence[int]  # the fewest and the most; just one if they are the same
    warnings: Sequence[str]
    is_trusted: bool


class _Solved(NamedTuple):
    run: Run
    queries: Sequence[Query]
    warnings: Sequence[str]


class Sweep:
    def __init__(
        self, variants: Variants, sweeps: Mapping[str, Sequence[Setting]], options: SourceOptions, tell: Tell
    ) -> None:
        self._variants = variants
        self._sweeps = sweeps
        self._is_exact = options.exact
        self._points = list(product(*sweeps.values()))
        self._observer = Observer(options, tell)
        self._findings = Findings(len(self._points), self._described)
        self._done = 0

    def status(self) -> str:
        return f"{self._done:,} of {len(self._points):,} points"

    def report(self, warnings: Sequence[str]) -> SweepReport:
        findings, points = self._findings, range(len(self._points))
        findings.warn(points, warnings)
        for point in (0, points[-1]):  # a range that goes too far is better found before the work
            with self._naming(point):
                self._variants.problem(self._overrides(point))
        with recording():
            for point in self._table_first() if self._variants.reach_only_priors(self._sweeps) else points:
                self._alone(point)
        if findings.is_empty and findings.first_failure:
            with self._naming(findings.first_failure[0]):
                raise findings.first_failure[1]
        if not findings.queries:
            remedy = "give observations that name its groups, or ask something with --query"
            raise InputError("the problem has no unknown to show yet", None, remedy)
        reading = self._observer.reading
        assert reading is not None
        varied = [
            Varied(name, [one.shown for one in settings], np.array([one.value for one in settings]))
            for name, settings in self._sweeps.items()
        ]
        queries = list(findings.queries.values())
        return SweepReport(
            Swept(reading.problem.title, varied, queries, findings.answers()),
            Heading(reading.problem, reading.sources, queries, ()),
            reading.inputs,
            list(findings.methods),
            sorted({min(findings.observations), max(findings.observations)}),
            findings.warnings(),
            findings.is_trusted,
        )

    def _overrides(self, point: int) -> Overrides:
        return {name: one.typed for name, one in zip(self._sweeps, self._points[point], strict=True)}

    def _described(self, point: int) -> str:
        return ", ".join(f"{name}={one.shown}" for name, one in zip(self._sweeps, self._points[point], strict=True))

    @contextlib.contextmanager
    def _naming(self, point: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            error.cause = f"with {self._described(point)}: {error.cause}"
            raise

    def _alone(self, point: int) -> _Solved | None:
        """Returns it only if every query has an answer."""
        self._done += 1
        with self._naming(point):
            problem, queries = self._variants.problem(self._overrides(point))
            try:
                run = self._observer.run(problem, queries)
                posterior = run.trusted_posterior()
                defaults = (
                    [] if queries else list(islice(default_queries(posterior, problem.model.decision), MOST_LISTED + 1))
                )
                queries = run.queries or defaults[:MOST_LISTED]
                answers = self._answers(point, run, queries)
            except (ImpossibleError, UntrustedError) as error:
                self._findings.fail(point, error)
                return None
            run.engine.unknowns.refuse_unobserved_members()
        assert self._observer.reading is not None
        warnings = [*problem.warnings, *self._observer.reading.warnings, *run.warnings()]
        warnings += [f"only the first {MOST_LISTED} answers are shown: choose with -q"] * (len(defaults) > MOST_LISTED)
        for query in queries:
            self._findings.queries.setdefault(query.text, query)
            if query.text in answers:
                self._findings.add([point], query, answers[query.text])
        self._findings.warn([point], warnings)
        self._findings.methods[posterior.method] = None
        self._findings.observations.add(run.observations)
        return _Solved(run, queries, warnings) if len(answers) == len(queries) else None

    def _answers(self, point: int, run: Run, queries: Sequence[Query]) -> dict[str, Values]:
        posterior, failures = run.posterior(), list[InputError]()

        def answered() -> dict[str, Values]:
            answers = {}
            failures.clear()
            for query in queries:
                try:
                    answers[query.text] = answer(query, run.engine, posterior)
                except (UndefinedError, UntrustedError) as error:
                    failures.append(error)
            return answers

        if posterior.is_sampled:
            from bayescli.answers.sampled.settling import settled

            answers = settled(posterior, answered, ())
        else:
            answers = answered()
        for failure in failures:
            self._findings.fail(point, failure)
        return answers

    def _constants(self, point: int) -> Constants:
        try:
            return self._variants.constants(self._overrides(point))
        except InputError:
            with self._naming(point):
                raise

    def _table_first(self) -> Iterator[int]:
        """Works out together what it can, and yields the other points."""
        first, waiting, cells = self._constants(0), dict[tuple[bool, ...], _Priors](), 0
        changed = set(self._sweeps)  # with the constants that depend on them
        for point in range(len(self._points)):
            constants = self._constants(point)
            changed.update(name for name, value in constants.items() if name not in changed and value != first[name])
            if priors := not (constants.rounded and self._is_exact) and self._variants.priors(constants):
                waiting.setdefault(tuple(map(bool, priors)), {})[point] = priors
                cells += len(priors)
            else:
                yield point
            if cells >= SMALL or point == len(self._points) - 1:
                for group in waiting.values():
                    yield from self._together(group, changed) if self._variants.reach_only_priors(changed) else group
                waiting, cells = {}, 0

    def _together(self, group: _Priors, changed: set[str]) -> Sequence[int]:
        """These priors all rule out the same hypotheses. Returns the points that are still to do."""
        first, *others = group
        solved, reading = self._alone(first), self._observer.reading
        if not (others and solved and reading and changed.isdisjoint(reading.named)):
            return others
        run, queries, warnings = solved
        if any(
            query.needs_rows or query.kind in ("information", "value_of") for query in queries
        ):  # these answer for one belief only
            return others
        priors = numbers_for(self._is_exact).of(chance for point in others for chance in group[point])
        try:
            engine, posterior = under_priors(run.engine, run.posterior(), priors.reshape(len(others), -1))
            answers = [answer(query, engine, posterior) for query in queries]
        except (InputError, SingleRowError):
            return others
        for query, values in zip(queries, answers, strict=True):
            self._findings.add(others, query, values)
        self._findings.warn(others, [*warnings, *engine.warnings])
        self._done += len(others)
        return []
