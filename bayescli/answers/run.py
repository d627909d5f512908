"""One run: observations go in, and steps and a report come out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from bayescli.answers.beliefs import beliefs, estimates, tabled_axes
from bayescli.answers.expectations import Verdict, judge
from bayescli.answers.impossible import impossible
from bayescli.answers.ledger import Ledgers
from bayescli.answers.report import Inputs, Prediction, Report, Steps, Working
from bayescli.answers.values import Values
from bayescli.data.batch import Batch
from bayescli.data.tally import Tally, total
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor, product
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axes, cell_count
from bayescli.model.errors import InputError, whole_file
from bayescli.model.problem import Evidence, Outcome
from bayescli.model.queries import Expectation, Query
from bayescli.model.weights import Counts, Weights
from bayescli.parse.vocabulary import Vocabulary

if TYPE_CHECKING:
    from bayescli.answers.decisions.advice import Asked


class Run:
    def __init__(self, engine: Enumeration, queries: Sequence[Query] = (), keeps_rows: bool = False) -> None:
        self.engine = engine
        self.queries = list({query.text: query for query in queries}.values())
        self.ledgers = Ledgers(engine, self.queries, keeps_rows or any(query.needs_rows for query in queries))
        engine.needs_evidence |= any(query.is_evidence for query in queries)
        self.names_repeats = True
        self.answers_each_step = True
        self._has_parameters = len(engine.model.parameters) > bool(engine.model.hypotheses)

    @cached_property
    def tabled(self) -> Axes:
        return tabled_axes(self.engine)

    @property
    def observations(self) -> int:
        return self.ledgers.of().observations

    @property
    def has_evidence(self) -> bool:
        return None in self.ledgers.of().counts

    def posterior(self) -> Posterior:
        return self.ledgers.of().posterior()

    def trusted_posterior(self) -> Posterior:
        """Only a step on the way may be improper, or beyond the method's reach."""
        posterior = self.posterior()
        try:
            posterior.mass.is_positive()
        except InputError as error:
            error.place = error.place or whole_file(self.engine.model.parameters[0].place.source.name)
            raise
        return posterior

    def follow(self, batch: Batch, with_working: bool = False, every: int = 1) -> Iterator[Steps]:
        """Takes the observations in, with each step that brings their number to a multiple of `every`."""
        for block in self.engine.blocks(self.posterior(), batch):
            start = self.posterior()
            likelihoods, path, heavy = self.engine.advance(start, block)
            if heavy and block.length > 1:
                for first, end in pairwise(sorted({0, block.length, *heavy, *(row + 1 for row in heavy)})):
                    yield from self.follow(block.rows(slice(first, end)), with_working, every)
                continue
            path = self.engine.infer(Tally.of(block), start) if heavy else path
            is_possible = path.is_possible()
            length = block.length if is_possible.all() else int(is_possible.argmin())
            if length:
                good, path = (block, path) if length == block.length else (block.rows(slice(length)), path[:length])
                counts = self.observations + good.times.cumsum()
                self.ledgers.followed(good, path if length == 1 else path[-1:])
                if every == 1:
                    steps = self._steps(good, counts, path)
                    if with_working and (working := self._working(start, likelihoods, path)):
                        steps = steps._replace(working=working, by_feature=self._by_feature(good, working))
                    yield steps
                elif (shown := counts % every == 0).any():
                    yield self._steps(good.rows(shown), counts[shown], path[shown])
            if length < block.length:
                raise impossible(self.engine, block.rows([length]), self.posterior())

    def last_step(self, answers: Sequence[Values] | None = None) -> Steps:
        last = self.ledgers.last and self.ledgers.last.rows([-1])
        numbers, texts = (
            (last.steps, last.texts(self.names_repeats)) if last else (np.array([self.ledgers.steps]), [""])
        )
        return self.steps_of(numbers, np.array([self.observations]), texts, self.posterior(), answers)

    def answers(self, expectations: Sequence[Expectation]) -> dict[str, Values]:
        """Every query must have one by now, whether or not anything is expected of it."""
        posterior = self.trusted_posterior()

        def answered() -> dict[str, Values]:
            texts = (query.text for query in self.queries)
            return dict(zip(texts, self._answered(posterior, is_last=True), strict=True))

        if posterior.is_sampled:
            from bayescli.answers.sampled.settling import settled

            answers = settled(posterior, answered, expectations)
        else:
            answers = answered()
        self.engine.unknowns.refuse_unobserved_members()
        return answers

    def verdicts(self, expectations: Sequence[Expectation], answers: dict[str, Values]) -> list[Verdict]:
        """Draws say nothing of the evidence, for or against."""
        is_sampled = self.posterior().is_sampled
        each = ((judge(one, answers[one.query.text]), one.query.is_evidence and is_sampled) for one in expectations)
        return [verdict._replace(is_decided=False) if is_unknown else verdict for verdict, is_unknown in each]

    def would_sample(self, batches: Sequence[Batch]) -> bool:
        if not self.engine.model.has_continuous:
            return False
        return self.engine.infer(total(map(Tally.of, batches)), self.posterior()).is_sampled

    def warnings(self) -> list[str]:
        return [*self.grid_warnings(self.posterior()), *self.engine.warnings]

    def grid_warnings(self, posterior: Posterior) -> list[str]:
        parameters = self.engine.model.parameters
        if not self._has_parameters or all(one.domain.is_continuous for one in parameters) or posterior.is_sampled:
            return []
        from bayescli.answers.grid_warnings import density_warnings, grid_warnings

        densities = [] if self.engine.model.has_continuous else density_warnings(self.engine, posterior)
        return [*densities, *grid_warnings(self.engine, posterior)]

    def report(
        self,
        expectations: Sequence[Expectation],
        warnings: Sequence[str],
        inputs: Inputs,
        predicts: bool,
        asked: "Asked | None" = None,
    ) -> Report:
        posterior, answers, engine = self.posterior(), self.answers(expectations), self.engine
        advised = None
        if asked or engine.model.decision:
            from bayescli.answers.decisions.advice import Asked, advice

            advised = advice(engine, posterior, asked or Asked())
            engine.unknowns.refuse_unobserved_members()
        whole, sampled, last = None, None, self.last_step(list(answers.values()))
        if posterior.is_sampled:
            from bayescli.answers.sampled.beliefs import sampling

            sampled = sampling(posterior)
        if self.tabled:
            prior, likelihood = engine.prior.joint(self.tabled), posterior.likelihood(self.tabled)
            whole = Working(
                prior, likelihood, prior * likelihood, posterior.evidence[None], posterior.joint(self.tabled)
            )
        vocabulary = Vocabulary(engine.model.variables)
        counts: Counter[str] = Counter()
        for fact, count in self.ledgers.of().counts.items():
            name = vocabulary.spelling(fact) if isinstance(fact, Outcome) else "with its own likelihood"
            counts[
                name if isinstance(fact, Outcome | Evidence | None) else vocabulary.variables[fact.variable].name
            ] += count
        return Report(
            last=last,
            whole=whole,
            estimates=estimates(engine, posterior, last.beliefs.each, draws=predicts),
            predictions=self._predictions() if predicts and self._has_parameters else [],
            counts=counts.most_common(),
            has_named_outcomes=any(isinstance(fact, Outcome) for fact in self.ledgers.of().counts),
            verdicts=self.verdicts(expectations, answers),
            warnings=[*warnings, *self.warnings()],
            inputs=inputs,
            error=posterior.error,
            sampling=sampled,
            advice=advised,
        )

    def _answered(self, posterior: Posterior, is_last: bool) -> list[Values]:
        if not self.queries:
            return []
        from bayescli.answers.queries import answer, answer_or_blank

        return [(answer if is_last else answer_or_blank)(query, self.engine, posterior) for query in self.queries]

    def _predictions(self) -> list[Prediction]:
        from bayescli.answers.predictions import predictions

        return list(predictions(self.engine, self.posterior()))

    def steps_of(
        self,
        numbers: Counts,
        counts: Counts,
        texts: Sequence[str],
        path: Posterior,
        answers: Sequence[Values] | None = None,
    ) -> Steps:
        if answers is None:
            answers = self._answered(path, is_last=False) if self.answers_each_step else []
        return Steps(numbers, counts, texts, beliefs(path, self.tabled), path.evidence, answers, path.method)

    def _steps(self, batch: Batch, counts: Counts, path: Posterior) -> Steps:
        return self.steps_of(batch.steps, counts, batch.texts(self.names_repeats), path)

    def _by_feature(self, batch: Batch, working: Working) -> list[tuple[list[str], Working]]:
        if not self.engine.model.target or self._has_parameters or self.engine.likelihoods.urns:
            return []
        from bayescli.answers.features import feature_steps

        return [feature_steps(self.engine, batch.rows([row]), working.prior[[row]]) for row in range(batch.length)]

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
