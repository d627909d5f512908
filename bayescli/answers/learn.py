"""A classifier from labelled rows: the classes' counts, each feature's likelihood, and its weight."""

import math
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from bayescli.answers.workers import Spread, Workers
from bayescli.data.training.blocks import try_columns
from bayescli.data.training.features import Choices, Feature
from bayescli.data.training.spool import Spool
from bayescli.data.training.table import Training
from bayescli.engines.learning.feature import FeatureLearner, Learnt
from bayescli.engines.learning.normals import Normals
from bayescli.engines.learning.sample import LeftOut, Sample, draw_sample
from bayescli.engines.learning.screening import Screened, blanks_warning, screen
from bayescli.engines.learning.validation import cross_validated, needs_validation
from bayescli.engines.learning.weights import fit_weights
from bayescli.model.errors import InputError, quoted
from bayescli.model.frequencies import Frequencies
from bayescli.model.weights import Counts

_GIVES_AWAY = 0.95
_WEIGHT_DECIMALS = 3


class Ranked(NamedTuple):
    feature: Feature
    kind: str
    likelihood: Frequencies | Normals
    information: float  # in bits a row, about rows that were left out
    share: float  # of the doubt about the class that the priors leave
    weight: float = 1.0


class Classifier(NamedTuple):
    target: str
    classes: Sequence[str]
    counts: Counts
    features: Sequence[Ranked]  # the most informative first
    left_out: dict[str, str]  # columns, with the reason
    entropy: float  # the log loss of the priors alone
    log_loss: float | None  # expected of new rows; a plain classifier is not tuned, and has none
    warnings: Sequence[str]

    @property
    def bits(self) -> float:
        return self.entropy / math.log(2)


class Learner:
    def __init__(self, choices: Choices, is_plain: bool, skip_invalid: bool) -> None:
        self._spool = Spool()
        self._training = Training(choices, self._spool, skip_invalid)
        self._is_plain = is_plain
        self._skip_invalid = skip_invalid
        self._stage = ""

    def progress(self) -> str:
        return f"{self._training.rows:,} rows read, {self._stage or self._training.position}"

    def learn(self, data: str, spread: Spread) -> Classifier:
        with closing(self._spool):
            with Workers(spread) as workers:
                self._training.read(data, partial(workers.in_order, try_columns))
            self._stage = "tuning"
            with Workers(Spread(spread.jobs)) as local:
                return self._fitted(local, workers.warnings)

    def _fitted(self, workers: Workers, warnings: list[str]) -> Classifier:
        training, classes, left_out = self._training, self._training.classes, self._training.wanted.left_out
        sample = draw_sample(training.class_chunks(), classes.counts, len(training.features))
        logs = np.empty((len(training.features), len(classes.names), len(sample.rows)), np.float32)

        def learn(numbered: tuple[int, Feature]) -> tuple[Screened, Learnt | str, str | None]:
            at, feature = numbered
            learner = FeatureLearner(feature, training, sample, self._is_plain)
            screened = screen(feature, training.features[feature], learner.sampled, self._skip_invalid)
            learnt = screened.reason or learner.learnt(screened.kind)
            if isinstance(learnt, Learnt) and not self._is_plain:
                logs[at] = learnt.left_out()
            return screened, learnt, blanks_warning(feature, training)

        ranked: list[Ranked] = []
        kinds: dict[Feature, str] = {}
        for (at, feature), (screened, learnt, blanks) in workers.in_order(learn, enumerate(list(training.features))):
            warnings += screened.warnings
            if blanks and blanks not in warnings:  # the parts of a date share theirs
                warnings.append(blanks)
            if isinstance(learnt, str):
                left_out[feature.name] = learnt
                continue
            logs[len(ranked)], kinds[feature] = logs[at], screened.kind
            gain = max(0.0, learnt.gain) / training.rows
            ranked.append(Ranked(feature, learnt.kind, learnt.likelihood, gain / math.log(2), gain / classes.entropy))
        if not ranked:
            reasons = "; ".join(f"{quoted(name)}: {reason}" for name, reason in list(left_out.items())[:8])
            raise InputError("there is no feature to learn from", None, reasons or "the table needs another column")
        log_loss = None
        if not self._is_plain:
            weights, log_loss = self._weights(workers, kinds, logs[: len(ranked)], sample)
            ranked = [one._replace(weight=weight) for one, weight in zip(ranked, weights, strict=True)]
        ranked.sort(key=lambda one: -round(one.information, 9))
        warnings = [*training.warnings(), *warnings, *(_leak(one) for one in ranked if one.share >= _GIVES_AWAY)]
        target = training.wanted.target
        return Classifier(target, classes.names, classes.counts, ranked, left_out, classes.entropy, log_loss, warnings)

    def _weights(
        self, workers: Workers, kinds: dict[Feature, str], logs: LeftOut, sample: Sample
    ) -> tuple[list[float], float]:
        """And the log loss to expect. Each fold writes over `logs`, which may be most of the memory in use."""

        def fit_features(fold: Sample) -> LeftOut:
            def fit(feature: Feature) -> LeftOut | float:
                learnt = FeatureLearner(feature, self._training, fold, is_plain=False).learnt(kinds[feature])
                return 0.0 if isinstance(learnt, str) else learnt.left_out()

            for at, (_, own) in enumerate(workers.in_order(fit, kinds)):
                logs[at] = own
            return logs

        weights, log_loss = fit_weights(logs, sample)
        if needs_validation(sample, len(kinds)):
            factor, log_loss = cross_validated(sample, fit_features)
            weights *= factor
        return [round(weight, _WEIGHT_DECIMALS) for weight in weights.tolist()], log_loss


def _leak(ranked: Ranked) -> str:
    how = (
        "--feature" if ranked.feature.is_asked_for else f"the model with --exclude {quoted(ranked.feature.sources[0])}"
    )
    return (
        f"{quoted(ranked.feature.name)} gives the label away: alone it removes {min(ranked.share, 1):.1%} of the doubt."
        f" If it is known only once the class is, leave it out of {how}"
    )
