"""A problem and what has been observed. Each command holds one; a Python program asks it questions."""

import copy
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bayescli.answers.feed import Feed
from bayescli.answers.report import Heading, Inputs
from bayescli.answers.run import Run
from bayescli.answers.two_readings import refuse_two_readings
from bayescli.api.calls import as_text, public_call, source_options
from bayescli.api.loading import read_covariates
from bayescli.data.sources import SourceOptions, Tell
from bayescli.engines.choice import engine_for
from bayescli.model.axes import Array, Axis, Domain
from bayescli.model.errors import InputError, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Problem
from bayescli.model.queries import Query
from bayescli.model.weights import Weights
from bayescli.parse.nodes import typed
from bayescli.parse.queries import read_query
from bayescli.parse.scope import Scope

if TYPE_CHECKING:
    from bayescli.render.terminal import Terminal


class Marginal(NamedTuple):
    values: Array  # numbers, or labels
    probabilities: Array  # floats or, with `exact`, fractions


class Belief:
    """`observe`, `ask`, `posterior` and `sample` are public, and leave it as it is. The commands also use `run`,
    `feed` and `absorb`, to show the working as observations stream in."""

    def __init__(
        self, problem: Problem, options: SourceOptions, queries: Sequence[Query] = (), keeps_rows: bool = False
    ) -> None:
        self._problem, self._options = problem, options.asking(queries) if queries else options
        self.run = Run(engine_for(problem.model, options.exact, options.method), queries, keeps_rows)
        self._sources: Sequence[str] = ()

    def feed(self, tell: Tell = lambda _: None, saves: bool = False) -> Feed:
        return Feed(self._problem, self._options, self.run.ledgers, tell, saves)

    def absorb(self) -> list[str]:
        """Takes in all the observations, and returns the warnings."""
        self._options = self._options._replace(asked_about=frozenset(self._problem.model.covariates))
        with self.feed() as feed:
            feed.absorb_all()
            self.run.posterior()
        self._sources = list(dict.fromkeys([*self._sources, *feed.sources.names]))
        self._options = self._options._replace(table=None, arguments=())
        return feed.warnings()

    def observe(self, *observations: object, data: Any = None) -> "Belief":
        """A new belief, which has seen these as well. They are as for `Problem.observe`."""
        later, own = copy.copy(self), self._options
        later._problem = self._problem._replace(observations=(), observation_places=())
        with public_call() as warnings:
            later._options = source_options(observations, data)._replace(exact=own.exact, method=own.method)
            later.run = Run(self.run.engine)
            later.run.ledgers = self.run.ledgers.forked()
            warnings += later.absorb()
        return later

    def ask(self, query: str) -> Any:
        """A float, a fraction, a label or, for an interval, an array. From draws, a float also has an `error`."""
        with public_call() as warnings:
            asked = read_query(typed(query, "query"), Scope.of(self._problem.model))
            (values,) = self._asking([asked]).answers(()).values()
            warnings += self._new_warnings()
        (answer,) = (values.plain() if isinstance(values, Weights) else values).tolist()
        return np.array(answer) if isinstance(answer, list) else answer

    def posterior(self, name: str = "") -> Marginal:
        """Of the hypotheses or the only unknown, or else of a parameter with `values`, such as "N" or "rate[north]"."""
        from bayescli.answers.beliefs import beliefs

        with public_call() as warnings:
            posterior = self.run.trusted_posterior()
            axis = _named(
                posterior.axes, name or (posterior.axes[0].name if len(posterior.axes) == 1 else "hypothesis")
            )
            weights = next(one.weights for one in beliefs(posterior, ()).each if one.axis is axis)
            assert weights is not None
            warnings += self.run.grid_warnings(posterior)
            return Marginal(_values(axis.domain, self._options.exact), np.array(weights.plain()[0]))

    def sample(self, count: int = 1000, seed: int = 0, at: dict[str, object] | None = None) -> dict[str, Array]:
        """The columns of `bayes sample`. `at` gives covariates their values."""
        from bayescli.answers.sample import Draws

        if count < 1 or self._options.exact:
            raise InputError("draws need a count of at least 1, and a belief that is not `exact`")
        with public_call() as warnings:
            settings = [f"{name}={as_text(value)}" for name, value in (at or {}).items()]
            given, posterior = read_covariates(settings, self._problem.model), self.run.trusted_posterior()
            draws = Draws(self.run.engine, posterior, posterior, given, as_chains=False)
            draws.reserve(count)
            self.run.engine.unknowns.refuse_unobserved_members()
            columns = map(np.concatenate, zip(*draws.blocks(count, seed), strict=True))
            warnings += [*draws.warnings, *self._new_warnings()]
            return {name: _drawn(domain, own) for (name, domain), own in zip(draws.columns, columns, strict=True)}

    def __repr__(self) -> str:
        from bayescli.render.terminal import Terminal

        stream = io.StringIO()
        self._show(Terminal(stream))
        return stream.getvalue().rstrip()

    def _repr_markdown_(self) -> str:
        from bayescli.render.markdown import as_markdown

        return as_markdown(self._show)

    def _show(self, page: "Terminal") -> None:
        from bayescli.render.run_table import RunTable

        with public_call() as warnings:
            run = self._asking(self._problem.queries)
            report = run.report((), (), Inputs({}), predicts=True)
            RunTable(page, Heading(self._problem, self._sources, run.queries, run.tabled), None).finish(report)
            warnings += [*run.grid_warnings(run.posterior()), *self._new_warnings()]

    def _asking(self, queries: Sequence[Query]) -> Run:
        ledgers = self.run.ledgers
        if not ledgers.keeps_rows and any(query.needs_rows for query in queries):
            raise InputError("waic and loo need every row", None, "leave out keep_rows=False")
        refuse_two_readings(queries, filter(None, ledgers.of().counts), self._problem.model)
        run = Run(self.run.engine, queries)
        run.ledgers = ledgers
        return run

    def _new_warnings(self) -> list[str]:
        said = list(self.run.engine.warnings)
        self.run.engine.warnings.clear()
        return said


def _named(axes: Sequence[Axis], name: str) -> Axis:
    names = Labels(axis.name for axis in axes)
    if (position := names.find(name)) is None:
        raise InputError(f"{quoted(name)} is not an unknown of this problem", None, names.advice(name, "unknowns"))
    if axes[position].is_continuous:
        raise InputError(
            f"{quoted(name)} is continuous, so its values have no probabilities", None, "use ask or sample"
        )
    return axes[position]


def _values(domain: Domain, exact: bool = False) -> Array:
    return np.array(domain.numbers(exact) if domain.is_numeric else domain.labels.names)


def _drawn(domain: Domain | None, draws: Array) -> Array:
    """Where nothing could be observed, a number is NaN and a label is empty."""
    if domain is None:
        return draws
    values = _values(domain)
    values = values.astype(float) if values.dtype.kind == "U" and set(values) == {"0", "1"} else values
    values = np.append(values, "" if values.dtype.kind == "U" else np.nan)
    return np.asarray(values[np.nan_to_num(draws, nan=-1).astype(int)])
