"""One run: observations go in, and steps and a report come out."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from bayescli.answers.expectations import Verdict, judge
from bayescli.answers.queries import Values, answer, defined_answer, refuse_two_readings
from bayescli.answers.report import Report, Steps, Working
from bayescli.data.batch import Batch, Tally
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.problem import Outcome
from bayescli.model.queries import Expectation, Query
from bayescli.model.weights import Counts, Mask, Weights
from bayescli.parse.vocabulary import Vocabulary


class ImpossibleError(InputError):
    """An observation that every hypothesis rules out. The run is as it was before it."""


class Run:
    def __init__(self, engine: Enumeration, queries: Sequence[Query] = ()) -> None:
        self.engine = engine
        self.queries = list({query.text: query for query in queries}.values())
        self.tally = Tally()
        self._alive: Mask = engine.prior.prior.is_positive()[0]
        self._followed: Posterior | None = engine.prior  # where `follow` left off, unless more was absorbed since
        self._last: Batch | None = None

    def absorb(self, batch: Batch) -> None:
        """Takes the observations in without working out their steps."""
        self._followed = None
        if impossible := self._take(batch)[1]:
            raise impossible

    def absorb_all(self, batches: Iterable[Batch | None]) -> None:
        for batch in batches:
            if batch is not None:
                self.absorb(batch)

    def follow(self, batch: Batch, with_working: bool = False, every: int = 1) -> Iterator[Steps]:
        """Takes the observations in, with each step that brings their number to a multiple of `every`."""
        for block in batch.blocks(self.engine.block_length):
            start = self._followed or self.posterior()
            self.engine.admit(self.tally, Tally(block))
            likelihoods, path = self.engine.advance(start, block)
            heavy = self.engine.heavy_rows(block, likelihoods)
            if heavy and block.length > 1:
                cuts = sorted({0, block.length, *heavy, *(row + 1 for row in heavy)})
                for first, end in pairwise(cuts):
                    yield from self.follow(block.rows(slice(first, end)), with_working, every)
                continue
            seen = self.tally.observations
            block, impossible = self._take(block)
            if block.length:
                path = self.posterior() if heavy else path[: block.length]
                self._followed = path[-1:]
                counts = seen + block.times.cumsum()
                if with_working:
                    priors = likelihoods.join([start.weights, path.weights[:-1]])
                    working = _working(priors, likelihoods[: block.length], path.weights)
                    yield self._steps(block, counts, path)._replace(working=working)
                elif every == 1:
                    yield self._steps(block, counts, path)
                elif (shown := counts % every == 0).any():
                    yield self._steps(block.rows(shown), counts[shown], path[shown])
            if impossible:
                raise impossible

    def posterior(self) -> Posterior:
        return self.engine.infer(self.tally)

    def last_step(self, posterior: Posterior | None = None) -> Steps:
        return self._steps(self._last, np.array([self.tally.observations]), posterior or self.posterior())

    def verdicts(self, expectations: Sequence[Expectation], posterior: Posterior) -> list[Verdict]:
        """Every query must have an answer by now, whether or not anything is expected of it."""
        answers: dict[str, Values] = {
            query.text: defined_answer(query, posterior, self.engine.prior) for query in self.queries
        }
        return [judge(expectation, answers[expectation.query.text]) for expectation in expectations]

    def report(self, expectations: Sequence[Expectation], warnings: Sequence[str]) -> Report:
        posterior = self.posterior()
        verdicts = self.verdicts(expectations, posterior)
        prior, likelihood = posterior.prior, posterior.likelihood
        whole = Working(prior, likelihood, prior * likelihood, posterior.evidence, posterior.weights)
        vocabulary = Vocabulary(self.engine.model)
        counts: Counter[str] = Counter()
        for fact, count in self.tally.counts.items():
            counts[vocabulary.spelling(fact) if isinstance(fact, Outcome) else "with its own likelihood"] += count
        return Report(self.last_step(posterior), whole, counts.most_common(), verdicts, warnings)

    def _take(self, batch: Batch) -> tuple[Batch, InputError | None]:
        """Tallies the steps up to any that every hypothesis rules out, and returns them with its error."""
        added = Tally(batch)
        alive = self.engine.survivors(self._alive, self.tally, added)
        if not alive.any():
            row = bisect_left(range(batch.length), True, key=lambda row: self._is_fatal(batch.rows(slice(row + 1))))
            possible = self._take(batch.rows(slice(row)))[0]
            return possible, self._impossible(batch.rows([row]))
        self.engine.admit(self.tally, added)
        refuse_two_readings(self.queries, added.counts, self.engine.model)
        self.tally.add(added)
        self._alive = alive
        if batch.length:
            self._last = batch
        return batch, None

    def _is_fatal(self, batch: Batch) -> bool:
        return not self.engine.survivors(self._alive, self.tally, Tally(batch)).any()

    def _impossible(self, step: Batch) -> InputError:
        names = self.engine.model.hypotheses.names
        allowing = self.engine.survivors(np.ones(len(names), bool), self.tally, Tally(step))
        if allowing.any():
            gone = listed([names[at] for at in allowing.nonzero()[0]], most=4)
            remedy = f"it needs {gone}, which the priors or earlier observations rule out"
        elif any(isinstance(fact, Outcome) and fact.variable in self.engine.prior.drawn for fact in Tally(step).counts):
            remedy = "no hypothesis has that many left, as draws are not put back"
        else:
            remedy = "its likelihood is 0 under each of them"
        cause = f"{quoted(_texts(step)[0])} is impossible under every hypothesis"
        place = step.locate(int(step.positions[0]))
        return ImpossibleError(cause, place, f"{remedy}: check the observation and the zeros")

    def _steps(self, batch: Batch | None, counts: Counts, path: Posterior) -> Steps:
        """`path` is the belief after each of the batch's last steps."""
        answers = [answer(query, path, self.engine.prior) for query in self.queries]
        if batch is None:
            return Steps(counts, counts, [""], path.weights, path.evidence[:, 0], answers)
        batch = batch.rows(slice(-len(path), None))
        return Steps(batch.steps, counts, _texts(batch), path.weights, path.evidence[:, 0], answers)


def _working(priors: Weights, likelihoods: Weights, posteriors: Weights) -> Working:
    return Working(priors, likelihoods, priors * likelihoods, priors.average(likelihoods), posteriors)


def _texts(batch: Batch) -> list[str]:
    names = [kind.text if kind.times == 1 else f"{kind.text}*{kind.times}" for kind in batch.kinds]
    return list(map(names.__getitem__, batch.order.tolist()))
