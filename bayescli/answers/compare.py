"""Several models of the same observations, side by side."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from bayescli.answers.pairing import Points, difference_error, outcome_key, points_by_variable
from bayescli.answers.points import UndefinedError
from bayescli.answers.run import Run
from bayescli.answers.scores import Score, score_with_parts
from bayescli.data.tally import Tally
from bayescli.engines.laws import is_discrete
from bayescli.model.errors import InputError, UntrustedError, counted, listed, quoted, whole_file
from bayescli.model.formula import Formula
from bayescli.model.labels import label_key
from bayescli.model.method import NO_EVIDENCE
from bayescli.model.problem import Evidence, Fact, Outcome, Problem, Variable
from bayescli.model.weights import Floats, Logs

_SAME_DATA = "models can be compared only on the same observations: give them all the same file with --data"
_EVIDENCE = "evidence with its own likelihood"
_AS_PRIOR = "evidence counts as data: if it stands for a constraint or a prior, write it under `joint_prior`"


class Observed(NamedTuple):
    """One variable's values, whatever the covariates and however the model spells them."""

    labels: Counter[Hashable]
    numbers: Floats  # [distinct, value or count]
    is_discrete: bool | None  # None for a bare formula

    @property
    def size(self) -> int:
        return self.labels.total() + int(self.numbers[:, 1].sum())


class Candidate(NamedTuple):
    path: str
    title: str
    method: str
    observations: int
    log_evidence: float  # NaN under an improper prior
    scores: dict[str, Score]
    observed: dict[str, Observed]
    warnings: Sequence[str]
    points: dict[str, Points]  # with their loo


class Comparison(NamedTuple):
    candidates: Sequence[Candidate]
    factors: Logs  # [candidate]: against the one with the most evidence
    probabilities: Logs  # from equal priors
    loo_differences: Sequence[Score]  # from the one with the highest loo


def candidate(path: str, problem: Problem, run: Run, warnings: Sequence[str]) -> Candidate:
    if any(variable.weight != 1 for variable in problem.model.variables):
        cause = "likelihoods with `weights` are not probabilities, so their evidence cannot be compared"
        raise InputError(cause, whole_file(path), "score each classifier on new rows, with `bayes predict --score`")
    posterior, scores, notes = run.trusted_posterior(), {}, [*warnings, *run.warnings()]
    points: dict[str, Points] = {}
    for kind in ("waic", "loo"):
        try:
            scores[kind], parts = score_with_parts(kind, run.engine, posterior)
            points = points_by_variable(parts, problem.model.variables) if kind == "loo" else {}
        except (UndefinedError, UntrustedError) as error:
            scores[kind] = Score(math.nan, math.nan)
            notes.append(f"no {kind}: {error.cause}")
    log_evidence = float(posterior.evidence.logs()[0])
    if math.isnan(log_evidence):
        improper = "its prior is improper, so only waic and loo compare the models"
        notes.append(f"it has no evidence: {NO_EVIDENCE if posterior.is_sampled else improper}")
    assert posterior.seen is not None
    observed = _observed(posterior.seen, problem.model.variables)
    notes = [*problem.warnings, *(f"{path}: {note}" for note in dict.fromkeys([*notes, *run.engine.warnings]))]
    return Candidate(
        path, problem.title, posterior.method, run.observations, log_evidence, scores, observed, notes, points
    )


def compared(candidates: Sequence[Candidate]) -> Comparison:
    for other in candidates[1:]:
        _refuse_unlike(candidates[0], other)
    if not candidates[0].observations:
        raise InputError("there are no observations to compare the models on", None, "give a file of them with --data")
    evidence = Logs(np.array([one.log_evidence for one in candidates]))
    best = max(candidates, key=lambda one: (bool(one.points), one.scores["loo"].value))
    differences = [_loo_difference(one, best) for one in candidates]
    return Comparison(candidates, evidence / evidence.peak(), evidence.normalised(), differences)


def _loo_difference(one: Candidate, best: Candidate) -> Score:
    error = 0.0 if one is best and one.points else difference_error(one.points, best.points)
    return Score(float(one.scores["loo"].value) - float(best.scores["loo"].value), error)


def _refuse_unlike(first: Candidate, other: Candidate) -> None:
    ours, theirs = first.observed, other.observed
    if len(ours) == len(theirs) == 1 and "outcome" in [*ours, *theirs]:  # a table's variable has no name of its own
        theirs = dict(zip(ours, theirs.values(), strict=True))
    place = whole_file(other.path)
    if ours.keys() != theirs.keys():
        mine, others = (listed(list(one)) or "nothing" for one in (theirs, ours))
        cause = f"it observes {mine}, and {first.path} observes {others}"
        remedy = "the observed quantities must be the same: to compare a model of log(y) with one of y, write LogNormal"
        if ours.keys() ^ theirs.keys() == {_EVIDENCE}:
            raise InputError(cause, place, _AS_PRIOR)
        raise InputError(cause, place, remedy if ours and theirs else _SAME_DATA)
    for name, own in ours.items():
        their = theirs[name]
        if own.size != their.size:
            cause = f"it has {counted(their.size, 'observation')} of {quoted(name)}, and {first.path} has {own.size:,}"
            remedy = _AS_PRIOR if name == _EVIDENCE else f"{_SAME_DATA}; a row is skipped if it lacks a covariate"
            raise InputError(cause, place, remedy)
        is_same = own.numbers.shape == their.numbers.shape and np.allclose(own.numbers, their.numbers, 1e-13, 0)
        if own.labels != their.labels or not is_same:
            raise InputError(f"its observations of {quoted(name)} differ from those of {first.path}", place, _SAME_DATA)
        if {own.is_discrete, their.is_discrete} == {True, False}:
            kinds = ("a density", "a probability")[:: 1 if own.is_discrete else -1]
            cause = f"it gives the observed {quoted(name)} {kinds[0]}, and {first.path} gives it {kinds[1]}"
            raise InputError(cause, place, "use families that are all discrete, or all continuous")


def _observed(tally: Tally, variables: Sequence[Variable]) -> dict[str, Observed]:
    labels: dict[int | None, Counter[Hashable]] = {}
    numbers: dict[int | None, list[Floats]] = {}
    for fact, count in tally.counts.items():
        at = None if isinstance(fact, Evidence) else fact.variable
        _add(
            fact, count, tally, variables, labels.setdefault(at, Counter()), numbers.setdefault(at, [np.zeros((0, 2))])
        )
    if tally.summed_evidence:
        labels.setdefault(None, Counter())["evidence"] += tally.summed_evidence
    observed = {}
    for at, own in labels.items():
        values, counts = np.vstack(numbers.get(at, [np.zeros((0, 2))])).T
        distinct, which = np.unique(values, return_inverse=True)
        law = None if at is None else variables[at].law
        name = _EVIDENCE if at is None else label_key(variables[at].name)
        observed[name] = Observed(
            own,
            np.column_stack([distinct, np.bincount(which, counts)]),
            _is_discrete(law) if law else None,
        )
    return observed


def _is_discrete(law: Formula) -> bool | None:
    """A formula with no support tells only through the families that it uses."""
    bare = [part for part in law.cases() if part.op == "density" and len(part.args) == 1 and not part.value[1]]
    used = (
        node.args[0]
        for part in bare
        for node in part.walk()
        if node.op == "pdf" and part.value[0] in node.args[1].fields
    )
    kinds = set(map(is_discrete, used if bare else [law]))
    return kinds.pop() if len(kinds) == 1 else None


def _add(
    fact: Fact,
    count: int,
    tally: Tally,
    variables: Sequence[Variable],
    labels: Counter[Hashable],
    numbers: list[Floats],
) -> None:
    if isinstance(fact, Evidence):
        labels["evidence"] += count
    elif isinstance(fact, Outcome) or not fact.ends:
        if isinstance(key := outcome_key(fact, variables[fact.variable]), float):
            numbers.append(np.array([[key, count]]))
        else:
            labels[key] += count
    else:
        rows, counts = tally.distinct(fact)
        if fact.ends == "=":
            numbers.append(np.column_stack([rows[:, 0], counts]).astype(float))
        for ends, times in zip(rows[:, :2].tolist(), counts.tolist(), strict=True) if fact.ends != "=" else ():
            labels[fact.ends, *ends] += times
