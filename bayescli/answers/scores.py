"""How well a model would predict new observations like its own: WAIC, and leaving each one out in turn.

Both are expected log predictive densities: here from integrals, and in `sampled/scores.py` from draws.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bayescli.answers.cloud import Cloud, Detail
from bayescli.answers.points import UndefinedError
from bayescli.answers.sampled.scores import SampledScorer
from bayescli.data.tally import Tally, total
from bayescli.engines.continuous.coordinates import cells_at
from bayescli.engines.continuous.engine import solutions_of
from bayescli.engines.continuous.integral import cells_numbered
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.axes import Array, Axis
from bayescli.model.cells import Cells
from bayescli.model.errors import ImproperError, UntrustedError
from bayescli.model.formula import Formula
from bayescli.model.problem import Evidence, Fact, Outcome, Reading
from bayescli.model.rough import Rough
from bayescli.model.special import LOG_ROOT_TAU
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Counts, Floats, Logs, Mask


class Score(NamedTuple):
    value: float
    error: float  # its standard error, over the observations


class Scored(NamedTuple):
    """One fact's distinct rows, and the score of each."""

    fact: Outcome | Reading
    numbers: Array | None
    counts: Counts
    values: Floats


def standard_error(values: Floats, counts: Array) -> float:
    """Of the sum of these values, each so many times."""
    count = counts.sum(dtype=float)
    squares = float(np.square(values - values @ counts / count) @ counts)
    return math.sqrt(squares * count / (count - 1)) if count > 1 else math.nan


def score(kind: str, engine: Enumeration, posterior: Posterior) -> Score:
    return score_with_parts(kind, engine, posterior)[0]


def score_with_parts(kind: str, engine: Enumeration, posterior: Posterior) -> tuple[Score, list[Scored]]:
    rows = posterior.seen
    if rows is None:
        raise UndefinedError("it is worked out only for the last step", None, "")
    if any(not key.is_evidence for key in rows.sums) or rows.statistics:
        raise UndefinedError(
            "it needs every row, and the state has kept only sums", None, "give the data again, without --state"
        )
    if any(not isinstance(fact, Evidence) and fact.variable in engine.likelihoods.urns for fact in rows.counts):
        raise UndefinedError("draws without replacement are not independent", None, "compare the evidence instead")
    if any(variable.weight != 1 for variable in engine.model.variables):
        raise UndefinedError("likelihoods with `weights` are not probabilities", None, "use `bayes predict --score`")
    if engine.is_exact:
        raise UndefinedError("it is no fraction", None, "leave out --exact")
    scorer: _Scorer | SampledScorer = (
        SampledScorer(engine, solutions_of(posterior)[0].chains, kind == "loo")
        if posterior.is_sampled
        else _Scorer(engine, posterior, rows, kind == "loo")
    )
    parts = [Scored(*observed, scorer.pointwise(*observed)) for observed in rows.observed()]
    if not parts:
        raise UndefinedError(
            "there are no observations to score", None, "evidence with its own likelihood does not count"
        )
    if isinstance(scorer, _Scorer):
        scorer.refit()
    values, counts = np.concatenate([one.values for one in parts]), np.concatenate([one.counts for one in parts])
    whole = float(values @ counts)
    whole = whole if isinstance(scorer, _Scorer) else Rough(whole, scorer.error())
    return Score(whole, standard_error(values, counts)), parts


class _Scorer:
    def __init__(self, engine: Enumeration, posterior: Posterior, rows: Tally, leaves_out: bool) -> None:
        self._engine, self._posterior, self._rows, self._leaves_out = engine, posterior, rows, leaves_out
        self._to_refit: list[tuple[Floats, Fact, Array | None, Counts, int]] = []

    def pointwise(self, fact: Fact, numbers: Array | None, counts: Counts) -> Floats:
        law = self._engine.likelihoods.formula(fact)
        assert law is not None
        is_continuous = self._engine.likelihoods.is_continuous(fact)
        detail = Detail(1e-18 if is_continuous else 1e-30, 150_000)
        cloud = Cloud(self._engine, self._posterior, law, detail, _share_of(fact, law))
        cloud.warn_if_simulated()
        # Leaving a row out weighs each point by 1 / its likelihood, which fails if that favours the cloud's thin edge.
        order = cloud.log_weights.argsort()
        fringe = order[np.exp(cloud.log_weights[order]).cumsum() < (1e-8 if is_continuous else 1e-22)]
        parts = [
            self._of_rows(cloud, fringe, fact, law, None if numbers is None else numbers[some])
            for some in _pieces(len(counts), len(cloud))
        ]
        values = np.concatenate(parts)
        if self._leaves_out:
            rows = np.flatnonzero(~np.isfinite(values) | self._bound_the_support(fact, law, numbers, counts))
            self._to_refit += [(values, fact, numbers, counts, row) for row in rows.tolist()]
        return values

    def _of_rows(self, cloud: Cloud, fringe: Counts, fact: Fact, law: Formula, numbers: Array | None) -> Floats:
        likelihoods, weights = self._engine.likelihoods, Logs(cloud.log_weights)
        if cloud.form:
            (y,), cells = likelihoods.with_numbers(fact, Cells({}, shape=(1, 1)), numbers)
            mean, variance, sd = cloud.normals(cells.fields)
            y, front = (np.log(y), np.log(y) + LOG_ROOT_TAU) if cloud.form.is_log else (y, LOG_ROOT_TAU)
            squares, share, front = np.square((y - mean) / sd), variance / sd**2, front + np.log(sd)
            log_mean = -front - (np.log1p(share) + squares / (1 + share)) / 2
            mean_log, spread = -front - (squares + share) / 2, share * (share / 2 + squares)
            log_inverse = front + (squares / (1 - share) - np.log(np.where(share < 1 - 1e-7, 1 - share, 0))) / 2
        else:
            log_mean = mean_log = likelihoods.at(fact, law, cloud.cells({}), numbers).data
            log_inverse, spread = -log_mean, np.zeros(1)
        log_mean, mean_log, log_inverse = (
            np.broadcast_to(one, (len(np.atleast_2d(one)), len(cloud))) for one in (log_mean, mean_log, log_inverse)
        )
        if self._leaves_out:
            favoured = weights * Logs(log_inverse)
            whole = favoured.sum()
            shares, is_sampled = (favoured / whole).plain(), weights.plain() < 1.001 * cloud.sampled_weight
            is_sound = (shares[:, fringe].sum(1) < 1e-5) & (np.linalg.norm(shares[:, is_sampled], axis=1) < 3e-4)
            return np.where(is_sound, -whole.data[:, 0], np.nan)
        chances = weights.plain()
        variance = (spread + np.square(mean_log - (mean_log @ chances)[:, None])) @ chances
        return np.asarray((weights * Logs(log_mean)).sum().data[:, 0] - variance)

    def _bound_the_support(self, fact: Fact, law: Formula, numbers: Array | None, counts: Counts) -> Mask:
        """The rows that may be alone in ruling some values out, which the posterior then knows nothing of."""
        likelihoods = self._engine.likelihoods
        is_alone: Mask = counts == 1
        if likelihoods.is_continuous(fact):
            has_edges = any(
                node.op in ("density", "<", "<=", ">", ">=") or "Uniform" in str(getattr(node.value, "name", ""))
                for node in law.walk()
            )
            if numbers is None or not has_edges or len(counts) <= 50:
                return is_alone & bool(has_edges or any(not axis.is_continuous for axis in law.axes))
            is_extreme: Mask = ((numbers == numbers.min(0)) | (numbers == numbers.max(0))).any(1)
            return is_alone & is_extreme
        axes = likelihoods.axes(fact)
        ruled_out = np.flatnonzero(self._posterior.joint(axes).logs()[0] == -np.inf)
        if not (len(ruled_out) and is_alone.any()):
            return is_alone & False
        cells = cells_at(cells_numbered(axes, ruled_out))
        zeros, culprits = np.zeros(len(ruled_out)), np.zeros(len(ruled_out), np.int64)
        for some in _pieces(len(counts), len(ruled_out)):
            is_zero = likelihoods.at(fact, law, cells, None if numbers is None else numbers[some]).data == -np.inf
            is_zero = np.broadcast_to(is_zero, (len(counts[some]), len(ruled_out)))
            zeros += counts[some] @ is_zero
            culprits = np.where(is_zero.any(0), some.start + is_zero.argmax(0), culprits)
        return np.isin(np.arange(len(counts)), culprits[zeros == 1])

    def refit(self) -> None:
        """Completes what `pointwise` returned. It comes last, so that too many are refused before the first."""
        if len(self._to_refit) > limits.REFITS:
            cause = f"loo would have to refit the model for more than the limit of {limits.REFITS:,} observations"
            raise UntrustedError(cause, None, "single observations sway it that much; ask for waic")
        for values, fact, numbers, counts, row in self._to_refit:
            values[row] = self._refitted(fact, numbers, counts, row)

    def _refitted(self, fact: Fact, numbers: Array | None, counts: Counts, row: int) -> float:
        others, counts = total([self._rows]), counts - (np.arange(len(counts)) == row)
        others.counts[fact] -= 1
        if numbers is not None:
            others.rows[fact] = [(numbers[counts > 0], counts[counts > 0])]
        if not counts.any():
            others.counts.pop(fact)
        try:
            return float((self._posterior.mass / self._engine.infer(others).mass).data[0])
        except ImproperError:
            raise UndefinedError(
                "without one of the observations the posterior is improper", None, "ask for waic"
            ) from None


def _pieces(rows: int, points: int) -> Iterator[slice]:
    step = max(1, 2 * BLOCK // points)
    return (slice(start, start + step) for start in range(0, rows, step))


def _share_of(fact: Fact, law: Formula) -> Axis | None:
    """The unknown that is this outcome's chance, if one is."""
    if law.op == "row" and isinstance(fact, Outcome) and fact.value in law.value.outcomes[: len(law.args)]:
        entry = law.args[law.value.outcomes.index(fact.value)]
        return entry.value if entry.op == "axis" else None
    return None
