"""How well the posteriors of a table's rows match their true classes. Scores of runs of rows add up."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayescli.answers.classify import Classified
from bayescli.model.errors import InputError, counted, listed
from bayescli.model.labels import Labels, fold, label_key
from bayescli.model.weights import Counts, Floats
from bayescli.parse.vocabulary import NOT_OBSERVED

BANDS = 10
_BLANK, _UNKNOWN = -1, -2
_MOST_CONFUSIONS = 5
_MOST_UNKNOWN_NAMES = 20


class Marks(NamedTuple):
    """Of the rows that have both a posterior and a class."""

    truths: Counts
    guesses: Counts
    log_truths: Floats
    confidences: Floats
    unlabelled: int
    unknown: Sequence[str]  # each row's class, where it is none of the hypotheses


class Band(NamedTuple):
    low: float
    high: float
    rows: int
    claimed: float  # the mean probability of the leading hypothesis
    right: float


class Confusion(NamedTuple):
    truth: str
    guess: str
    rows: int


class Score(NamedTuple):
    rows: int
    log_loss: float
    accuracy: float
    prior_log_loss: float
    prior_accuracy: float
    confusions: Sequence[Confusion]
    calibration: Sequence[Band]
    calibration_error: float  # the mean gap between claimed and right


class Scorecard:
    def __init__(self, hypotheses: Labels, log_priors: Floats) -> None:
        self._hypotheses, self._log_priors = hypotheses, log_priors
        self._by_key = {label_key(name): at for at, name in enumerate(hypotheses.names)}
        self._truths = np.zeros(len(hypotheses), np.int64)
        self._confusions: Counter[int] = Counter()
        self._bands = np.zeros((3, BANDS))  # rows, what they claimed, and how many were right
        self._log_total = 0.0
        self._unlabelled = self._unknown = 0
        self._unknown_names: dict[str, None] = {}

    def marks(self, classified: Classified) -> Marks:
        assert classified.cases.truth is not None
        (texts, which), logs = classified.cases.truth, classified.logs
        distinct, which = np.unique(which[classified.rows], return_inverse=True)
        names = [(texts[at] or "").strip() for at in distinct.tolist()]
        truths = np.array(list(map(self._position, names)))[which]
        rows = np.flatnonzero((truths >= 0) & ~np.isnan(logs[:, 0]))
        guesses = logs.argmax(1)[rows]
        unknown = [names[at] for at in which[truths == _UNKNOWN].tolist()]
        log_truths, confidences = logs[rows, truths[rows]], np.exp(logs[rows, guesses])
        return Marks(truths[rows], guesses, log_truths, confidences, int((truths == _BLANK).sum()), unknown)

    def add(self, marks: Marks) -> None:
        size, is_right = len(self._hypotheses), marks.truths == marks.guesses
        self._truths += np.bincount(marks.truths, minlength=size)
        pairs, counts = np.unique((marks.truths * size + marks.guesses)[~is_right], return_counts=True)
        self._confusions.update(dict(zip(pairs.tolist(), counts.tolist(), strict=True)))
        bands = np.minimum(marks.confidences * BANDS + 1e-9, BANDS - 1).astype(int)
        self._bands += [np.bincount(bands, weights, BANDS) for weights in (None, marks.confidences, is_right)]
        self._log_total += marks.log_truths.sum()
        self._unlabelled += marks.unlabelled
        self._unknown += len(marks.unknown)
        if len(self._unknown_names) < _MOST_UNKNOWN_NAMES:
            self._unknown_names |= dict.fromkeys(marks.unknown)

    def warnings(self) -> list[str]:
        unknown = (
            f"{counted(self._unknown, 'row')} whose class is not a hypothesis: {listed(list(self._unknown_names)[:3])}"
        )
        counts = {
            f"{counted(self._unlabelled, 'row')} whose class is blank or NA": self._unlabelled,
            unknown: self._unknown,
        }
        return [f"the score leaves out {text}" for text, count in counts.items() if count]

    def score(self) -> Score:
        names, rows = self._hypotheses.names, int(self._truths.sum())
        if not rows:
            remedy = "\n".join(self.warnings()) or "check the data"
            raise InputError("there is no row to score", None, remedy)
        worst = sorted(self._confusions.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_CONFUSIONS]
        is_seen = self._truths > 0
        return Score(
            rows=rows,
            log_loss=float(-self._log_total / rows) + 0.0,
            accuracy=float(self._bands[2].sum() / rows),
            prior_log_loss=float(-self._log_priors[is_seen] @ self._truths[is_seen] / rows) + 0.0,
            prior_accuracy=int(self._truths[self._log_priors.argmax()]) / rows,
            confusions=[Confusion(names[pair // len(names)], names[pair % len(names)], count) for pair, count in worst],
            calibration=[
                Band(at / BANDS, (at + 1) / BANDS, int(count), claimed / count, right / count)
                for at, (count, claimed, right) in enumerate(self._bands.T.tolist())
                if count
            ],
            calibration_error=float(np.abs(self._bands[1] - self._bands[2]).sum() / rows),
        )

    def _position(self, text: str) -> int:
        if (position := self._hypotheses.find(text)) is not None:
            return position
        return _BLANK if fold(text) in NOT_OBSERVED else self._by_key.get(label_key(text), _UNKNOWN)
