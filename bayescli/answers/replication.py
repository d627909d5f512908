"""The posterior predictive check: statistics of the data, beside those of data that the fitted model makes up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from bayescli.answers.sample import next_values, posterior_spots
from bayescli.data.tally import Tally
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.laws import is_discrete
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.axes import Array
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Formula
from bayescli.model.problem import Outcome, Reading, Variable
from bayescli.model.weights import Counts, Floats

SURPRISING = 0.01
_MOST_REPLICATES, _FEWEST_REPLICATES = 1000, 200
_NUMBERS = 20_000_000
_NUMBERS_AT_ONCE = 1 << 18
_MOST_OUTCOMES = 12

_Rows = tuple[Outcome | Reading, Array | None, Counts]


class Replicated(NamedTuple):
    variable: str
    statistic: str
    observed: float
    low: float  # of the central 90% of the replicates
    high: float
    p: float  # the share of replicates above what was observed, with half of those that equal it
    replicates: int


def replicated(engine: Enumeration, posterior: Posterior, seed: int) -> tuple[list[Replicated], list[str]]:
    """And warnings, of what could not be checked or does not fit."""
    seen, random = posterior.seen or Tally(), default_rng(seed)
    if seen.statistics or any(not key.is_evidence for key in seen.sums):
        return [], ["--ppc needs every row, and the state has kept only sums"]
    checks: list[Replicated] = []
    warnings, everything = [], list(seen.observed())
    for at, variable in enumerate(engine.model.variables):
        try:
            rows = [one for one in everything if one[0].variable == at]
            checks += _checks(engine, posterior, variable, rows, random) if rows else []
        except InputError as error:
            warnings.append(f"--ppc leaves out {quoted(variable.name)}: {error.cause}; {error.remedy}")
    if misfits := [f"{one.statistic} of {one.variable}" for one in checks if min(one.p, 1 - one.p) < SURPRISING]:
        warnings.append(f"the model seldom makes data like these: look at the {', the '.join(misfits)}")
    return checks, warnings if checks or warnings else ["--ppc has no observations to check"]


def _checks(
    engine: Enumeration, posterior: Posterior, variable: Variable, rows: Sequence[_Rows], random: Generator
) -> Iterator[Replicated]:
    if variable.is_urn or any(
        isinstance(fact, Reading) and fact.ends != "=" and len(fact.outcomes) != 1 for fact, *_ in rows
    ):
        raise InputError(
            "its values are censored, or drawn without replacement", None, "look at its predictions instead"
        )
    if (size := sum(int(counts.sum()) for *_, counts in rows)) > limits.REPLICATED_ROWS:
        raise InputError(f"it has more than the limit of {limits.REPLICATED_ROWS:,} rows", None, "check a part of them")
    count = int(np.clip(_NUMBERS // size, _FEWEST_REPLICATES, _MOST_REPLICATES))
    laws = [law for fact, *_ in rows if (law := engine.likelihoods.formula(fact))]
    axes = sorted({axis for law in laws for axis in law.axes}, key=lambda axis: axis.rank)
    spots = posterior_spots(posterior, axes, count, random)
    observed, made_up = _Statistics(variable, laws[0], 1), _Statistics(variable, laws[0], count)
    for (fact, numbers, counts), law in zip(rows, laws, strict=True):
        each = np.repeat(np.arange(len(counts)), counts)
        for some in np.array_split(each, 1 + len(each) * count // _NUMBERS_AT_ONCE):
            cells = Cells({axis: spots[axis][None] for axis in law.axes}, shape=(len(some), count))
            own, cells = engine.likelihoods.with_numbers(fact, cells, None if numbers is None else numbers[some])
            outcome = fact.value if isinstance(fact, Outcome) else min(fact.outcomes, default=0)
            observed.add(own[0] if own else np.full((len(some), 1), float(outcome)))
            made_up.add(next_values(engine, law, cells, random))
    for (name, (value,)), others in zip(observed.values().items(), made_up.values().values(), strict=True):
        if np.isfinite(others).all() and (others != value).any():
            is_same = np.isclose(others, value, rtol=1e-12, atol=0)
            p = ((others > value) & ~is_same).mean() + is_same.mean() / 2
            low, high = np.quantile(others, [0.05, 0.95], method="inverted_cdf").tolist()
            yield Replicated(variable.name, name, float(value), low, high, float(p), count)


class _Statistics:
    """Of each replicate, gathered some rows at a time."""

    def __init__(self, variable: Variable, law: Formula, count: int) -> None:
        names = variable.outcomes.names if variable.outcomes else ()
        self._shares = {
            f"share {name}": at for at, name in enumerate(names[: 1 if len(names) == 2 else _MOST_OUTCOMES])
        }
        self._shares |= {"share 0": 0} if not names and is_discrete(law) else {}
        self._is_numeric = not names
        self._rows, self._centre = 0, np.zeros(count)
        self._powers, self._hits = np.zeros((3, count)), np.zeros((len(self._shares), count))
        self._least, self._most = np.full(count, np.inf), np.full(count, -np.inf)

    def add(self, values: Floats) -> None:
        """[row, replicate]"""
        if not len(values):
            return
        self._centre = self._centre if self._rows else values.mean(0)
        offsets = values - self._centre
        self._rows += len(values)
        self._powers += [offsets.sum(0), np.square(offsets).sum(0), (offsets * offsets * offsets).sum(0)]
        self._hits += np.array([(values == at).sum(0) for at in self._shares.values()]).reshape(self._hits.shape)
        self._least, self._most = np.minimum(self._least, values.min(0)), np.maximum(self._most, values.max(0))

    def values(self) -> dict[str, Floats]:
        shares = dict(zip(self._shares, self._hits / self._rows, strict=True))
        first, second, third = self._powers / self._rows
        sd = np.sqrt(np.maximum(second - first**2, 0))
        skew = np.where(sd > 0, (third - 3 * first * second + 2 * first**3) / sd**3, 0)
        shape = {"sd": sd, "skewness": skew, "minimum": self._least, "maximum": self._most} if self._rows > 2 else {}
        return {"mean": self._centre + first, **shape, **shares} if self._is_numeric else shares
