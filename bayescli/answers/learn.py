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
from bayescli.engines.learning.sample import draw_sample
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
    weight: float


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
        training, classes = self._training, self._training.classes
        sample = draw_sample(training.class_chunks(), classes.counts, len(training.features))
        logs = np.empty((len(training.features), len(classes.names), len(sample.rows)), np.float32)

        def learn(numbered: tuple[int, Feature]) -> tuple[Learnt | str, list[str]]:
            learner = FeatureLearner(numbered[1], training, sample, self._skip_invalid)
            learnt = learner.learnt(self._is_plain)
            if isinstance(learnt, Learnt) and not self._is_plain:
                logs[numbered[0]] = learnt.left_out()
            return learnt, learner.warnings

        kept: list[tuple[Feature, str, Frequencies | Normals, float]] = []
        for (at, feature), (learnt, own) in workers.in_order(learn, enumerate(list(training.features))):
            warnings += own
            if isinstance(learnt, str):
                training.wanted.left_out[feature.name] = learnt
            else:
                logs[len(kept)] = logs[at]
                kept.append((feature, learnt.kind, learnt.likelihood, max(0.0, learnt.gain) / training.rows))
        left_out = training.wanted.left_out
        if not kept:
            reasons = "; ".join(f"{quoted(name)}: {reason}" for name, reason in list(left_out.items())[:8])
            raise InputError("there is no feature to learn from", None, reasons or "the table needs another column")
        weights, log_loss = (np.ones(len(kept)), None) if self._is_plain else fit_weights(logs[: len(kept)], sample)
        entropy = float(-classes.counts @ sample.log_priors / training.rows)
        ranked = [
            Ranked(feature, kind, likelihood, gain / math.log(2), gain / entropy, round(weight, _WEIGHT_DECIMALS))
            for (feature, kind, likelihood, gain), weight in zip(kept, weights.tolist(), strict=True)
        ]
        ranked.sort(key=lambda one: -round(one.information, 9))
        warnings = [*training.warnings(), *warnings, *(_leak(one) for one in ranked if one.share >= _GIVES_AWAY)]
        target = training.wanted.target
        return Classifier(target, classes.names, classes.counts, ranked, left_out, entropy, log_loss, warnings)


def _leak(ranked: Ranked) -> str:
    how = (
        "--feature" if ranked.feature.is_asked_for else f"the model with --exclude {quoted(ranked.feature.sources[0])}"
    )
    return (
        f"{quoted(ranked.feature.name)} gives the label away: alone it removes {min(ranked.share, 1):.1%} of the doubt."
        f" If it is known only once the class is, leave it out of {how}"
    )
