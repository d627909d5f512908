"""One run: observations go in, and steps and a report come out."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from bayescli.answers.beliefs import beliefs, estimates, tabled_axes
from bayescli.answers.expectations import Verdict, judge
from bayescli.answers.report import Prediction, Report, Steps, Working
from bayescli.answers.two_readings import refuse_two_readings
from bayescli.answers.values import Values
from bayescli.data.batch import Batch, Tally
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor, product
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axes, cell_count
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.problem import Evidence, Fact, Outcome
from bayescli.model.queries import Expectation, Query
from bayescli.model.weights import Counts, Weights
from bayescli.parse.vocabulary import Vocabulary

# Steps that wait to be worked in together. The bound keeps memory flat, and is fixed so that rounding is repeatable.
_MOST_WAITING = 1 << 20
_MOST_WAITING_FACTS = 1 << 16
_MOST_UNCHECKED = 400


class ImpossibleError(InputError):
    """An observation that every hypothesis rules out. The run is as it was before it."""


class Run:
    def __init__(self, engine: Enumeration, queries: Sequence[Query] = ()) -> None:
        self.engine = engine
        self.queries = list({query.text: query for query in queries}.values())
        self.observations = 0
        self.names_repeats = True
        self._counts: Counter[Fact | None] = Counter()  # None is all evidence that brings its own likelihood
        self._posterior = engine.prior
        self._waiting = Tally()
        self._waiting_steps = 0
        # Kept only to name an impossible observation: the batches since the last belief known to be possible.
        self._unchecked: list[Batch] = []
        self._checked = engine.prior
        self._last: Batch | None = None
        self._has_parameters = len(engine.model.parameters) > bool(engine.model.hypotheses)

    @cached_property
    def tabled(self) -> Axes:
        return tabled_axes(self.engine)

    @property
    def has_evidence(self) -> bool:
        return None in self._counts

    def absorb(self, batch: Batch) -> None:
        """Takes the observations in without working out their steps."""
        while batch.length:
            room = _MOST_WAITING - self._waiting_steps
            part, batch = (
                (batch, batch.rows(slice(0)))
                if batch.length <= room
                else (batch.rows(slice(room)), batch.rows(slice(room, None)))
            )
            self._note(part)
            self._waiting.add(part)
            self._waiting_steps += part.length
            self._unchecked.append(part)
            if self._waiting_steps == _MOST_WAITING or len(self._waiting.counts) > _MOST_WAITING_FACTS:
                self.posterior()
            elif len(self._unchecked) > _MOST_UNCHECKED:
                self._check(Tally(self._unchecked), self._checked)

    def absorb_all(self, batches: Iterable[Batch | None]) -> None:
        for batch in batches:
            if batch is not None:
                self.absorb(batch)

    def posterior(self) -> Posterior:
        if self._waiting_steps:
            waiting, self._waiting, self._waiting_steps = self._waiting, Tally(), 0
            self._posterior = self._check(waiting, self._posterior)
        return self._posterior

    def follow(self, batch: Batch, with_working: bool = False, every: int = 1) -> Iterator[Steps]:
        """Takes the observations in, with each step that brings their number to a multiple of `every`."""
        for block in self.engine.blocks(self.posterior(), batch):
            start = self._posterior
            likelihoods, path, heavy = self.engine.advance(start, block)
            if heavy and block.length > 1:
                for first, end in pairwise(sorted({0, block.length, *heavy, *(row + 1 for row in heavy)})):
                    yield from self.follow(block.rows(slice(first, end)), with_working, every)
                continue
            path = self.engine.infer(Tally([block]), start) if heavy else path
            is_possible = path.evidence.is_positive()
            length = block.length if is_possible.all() else int(is_possible.argmin())
            if length:
                good, path = (block, path) if length == block.length else (block.rows(slice(length)), path[:length])
                counts = self.observations + good.times.cumsum()
                self._note(good)
                self._posterior = self._checked = path if length == 1 else path[-1:]
                if every == 1:
                    steps = self._steps(good, counts, path)
                    yield steps._replace(working=self._working(start, likelihoods, path)) if with_working else steps
                elif (shown := counts % every == 0).any():
                    yield self._steps(good.rows(shown), counts[shown], path[shown])
            if length < block.length:
                raise self._impossible(block.rows([length]), self._posterior)

    def last_step(self, answers: Sequence[Values] | None = None) -> Steps:
        last = self._last and self._last.rows([-1])
        return self._steps(last, np.array([self.observations]), self.posterior(), answers)

    def answers(self) -> dict[str, Values]:
        """Every query must have one by now, whether or not anything is expected of it."""
        posterior = self.posterior()
        answers = dict(
            zip((query.text for query in self.queries), self._answered(posterior, is_last=True), strict=True)
        )
        self.engine.unknowns.refuse_unobserved_members()
        return answers

    def warnings(self) -> list[str]:
        if not self._has_parameters:
            return list(self.engine.warnings)
        from bayescli.answers.grid_warnings import density_warnings, grid_warnings

        engine, posterior = self.engine, self.posterior()
        return [*density_warnings(engine, posterior), *grid_warnings(engine, posterior), *engine.warnings]

    def report(self, expectations: Sequence[Expectation], warnings: Sequence[str], predicts: bool) -> Report:
        posterior, answers, engine = self.posterior(), self.answers(), self.engine
        whole = None
        if self.tabled:
            prior, likelihood = engine.prior.joint(self.tabled), posterior.likelihood(self.tabled)
            whole = Working(
                prior, likelihood, prior * likelihood, posterior.evidence[None], posterior.joint(self.tabled)
            )
        vocabulary = Vocabulary(engine.model.variables)
        counts: Counter[str] = Counter()
        for fact, count in self._counts.items():
            name = vocabulary.spelling(fact) if isinstance(fact, Outcome) else "with its own likelihood"
            counts[
                name if isinstance(fact, Outcome | Evidence | None) else vocabulary.variables[fact.variable].name
            ] += count
        return Report(
            last=self.last_step(list(answers.values())),
            whole=whole,
            estimates=estimates(engine, posterior),
            predictions=self._predictions() if predicts and self._has_parameters else [],
            counts=counts.most_common(),
            has_named_outcomes=any(isinstance(fact, Outcome) for fact in self._counts),
            verdicts=verdicts(expectations, answers),
            warnings=[*warnings, *self.warnings()],
        )

    def _answered(self, posterior: Posterior, is_last: bool) -> list[Values]:
        if not self.queries:
            return []
        from bayescli.answers.queries import answer, answer_or_blank

        return [(answer if is_last else answer_or_blank)(query, self.engine, posterior) for query in self.queries]

    def _predictions(self) -> list[Prediction]:
        from bayescli.answers.predictions import predictions

        return list(predictions(self.engine, self.posterior()))

    def _note(self, batch: Batch) -> None:
        counts = batch.counts()
        refuse_two_readings(self.queries, counts, self.engine.model)
        for fact, count in counts.items():
            self._counts[None if isinstance(fact, Evidence) else fact] += count
        self.observations += int(batch.times.sum())
        self._last = batch

    def _check(self, tally: Tally, start: Posterior) -> Posterior:
        posterior = self.engine.infer(tally, start)
        if not posterior.evidence.is_positive()[0]:
            raise self._first_impossible(self._unchecked)
        self._unchecked, self._checked = [], posterior
        return posterior

    def _first_impossible(self, batches: list[Batch]) -> InputError:
        def after(parts: list[Batch], start: Posterior) -> Posterior:
            return self.engine.infer(Tally(parts), start)

        def is_fatal(parts: list[Batch], start: Posterior) -> bool:
            return not after(parts, start).evidence.is_positive()[0]

        at = bisect_left(range(len(batches)), True, key=lambda at: is_fatal(batches[: at + 1], self._checked))
        start, batch = after(batches[:at], self._checked), batches[at]
        row = bisect_left(range(batch.length), True, key=lambda row: is_fatal([batch.rows(slice(row + 1))], start))
        return self._impossible(batch.rows([row]), after([batch.rows(slice(row))], start))

    def _impossible(self, step: Batch, before: Posterior) -> InputError:
        factors = self.engine.advance(before, step)[0]
        axes, weights = next((factor for factor in factors if not factor.weights.is_positive().any()), factors[0])
        allowing = weights.is_positive().ravel().nonzero()[0]
        if len(allowing) and len(axes) == 1 and len(factors) == 1 and axes[0].name == "hypothesis":
            gone = listed([axes[0].domain.name(at) for at in allowing.tolist()], most=4)
            remedy = f"it needs {gone}, which the priors or earlier observations rule out"
        elif len(allowing):
            remedy = "what would allow it is ruled out by the priors or by other observations"
        elif any(isinstance(fact, Outcome) and fact.variable in before.drawn for fact in step.counts()):
            remedy = "no hypothesis has that many left, as draws are not put back"
        elif step.numbers.size and step.numbers[0, 0] % 1 and self._is_counted(step):
            remedy = "its family gives only whole numbers"
        else:
            remedy = "its likelihood is 0 under each of them"
        cause = f"{quoted(step.texts()[0])} is impossible under every hypothesis"
        suspect = "the parameters' values" if any(axis.domain.is_numeric for axis in axes) else "the zeros"
        return ImpossibleError(
            cause, step.origin.place(int(step.positions[0])), f"{remedy}: check the observation and {suspect}"
        )

    def _is_counted(self, step: Batch) -> bool:
        law = self.engine.likelihoods.formula(step.kinds[step.order[0]][0])
        return law is not None and law.op == "family" and bool(law.value.is_discrete)

    def _steps(
        self, batch: Batch | None, counts: Counts, path: Posterior, answers: Sequence[Values] | None = None
    ) -> Steps:
        if answers is None:
            answers = self._answered(path, is_last=False)
        numbers, texts = (counts, [""]) if batch is None else (batch.steps, batch.texts(self.names_repeats))
        return Steps(numbers, counts, texts, beliefs(path, self.tabled), path.evidence, answers)

    def _working(self, start: Posterior, likelihoods: list[Factor], path: Posterior) -> Working | None:
        if not self.tabled:
            return None
        posteriors = path.joint(self.tabled)
        priors = posteriors.join([start.joint(self.tabled), posteriors[:-1]])
        whole: Weights = product(likelihoods, self.tabled)[: len(path)]
        whole = whole.broadcast((len(path), *(axis.size for axis in self.tabled))).reshape(
            len(path), cell_count(self.tabled)
        )
        return Working(priors, whole, priors * whole, priors.average(whole), posteriors)


def verdicts(expectations: Sequence[Expectation], answers: dict[str, Values]) -> list[Verdict]:
    return [judge(expectation, answers[expectation.query.text]) for expectation in expectations]
