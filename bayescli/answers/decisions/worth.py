"""What seeing a variable next is expected to bring: in bits, and in utility."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from bayescli.answers.decisions.choice import Choice
from bayescli.answers.decisions.outcomes import Bins, Outcomes, Work, law_of
from bayescli.answers.decisions.payoffs import Payoffs, all_utilities
from bayescli.answers.decisions.scenes import Scenes, cloud_of, dense, nodes_of, scenes_of
from bayescli.answers.points import UndefinedError, axes_of
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.engines.supposing import supposed
from bayescli.model.axes import Array
from bayescli.model.distributions import Distribution, FamilyAt
from bayescli.model.errors import InputError, UntrustedError, quoted
from bayescli.model.formula import Formula, call, field, number, table
from bayescli.model.queries import Given

_TOLERANCE = 3e-10  # of one bin's gain
_TOLERANCE_OF_DRAWS = 1e-6
_NOISE = 1e-13
_RESOLVED_BY_NODES = 1.5  # bits; past this, the noise may be narrower than the gaps between an integral's points
_SPARE_BITS = {"nodes": 2.0, "draws": 5.0, "chains": 4.0}
_MOST_REGIONS, _MOST_SLOW_REGIONS = 30, 2
_CLOSE_CALL, _MOST_CLOSE_CALLS = 0.05, 4


class Worth:
    """Of a single row."""

    def __init__(self, engine: Enumeration, posterior: Posterior, position: int, given: Given, work: Work) -> None:
        self._engine, self._posterior, self._position, self._given = engine, posterior, position, given
        self._variable, self._work = engine.model.variables[position], work
        if self._variable.weight != 1:
            cause = f"{quoted(self._variable.name)} has a weight, so its likelihood is no probability"
            raise InputError(cause, None, "`bayes learn` ranks features by their information")
        self._law = law_of(engine, position, given)

    def information(self) -> float:
        """Between the variable and all the unknowns."""
        engine, posterior, axes = self._engine, self._posterior.including(self._law.axes), axes_of(self._law)
        if any(axis.is_continuous for axis in axes) and not posterior.is_sampled:
            cloud = cloud_of(engine, posterior, self._law)
            if cloud.form is not None:  # given a point, a regression's weights tell this much more
                from bayescli.model.families import FAMILIES

                scenes, (mean, variance, sd) = nodes_of(cloud), cloud.normals({})
                arguments = np.broadcast_arrays(mean, np.sqrt(variance + sd**2), scenes.weights.data)[:2]
                more = scenes.mean(np.log1p(variance / sd**2)[0] / math.log(4))
                return self._bits(scenes, FamilyAt(FAMILIES["Normal"], arguments, False)) + float(more)
        scenes = scenes_of(engine, posterior, axes, exact=False)
        bits = self._bits(scenes)
        if scenes.kind == "nodes" and bits > _RESOLVED_BY_NODES:
            bits = self._bits(scenes := dense(posterior, axes))
        if scenes.kind in _SPARE_BITS and any(axis.is_continuous for axis in axes):
            held = -float(scenes.weights.plain()[0] @ scenes.weights.logs()[0]) / math.log(2)
            if bits > held - _SPARE_BITS[scenes.kind]:
                cause = f"{quoted(self._variable.name)} would tell more than {held - _SPARE_BITS[scenes.kind]:.0f} bits"
                raise UntrustedError(f"{cause}, which is past what can be measured", None, "use a narrower prior")
        return bits

    def _bits(self, scenes: Scenes, distribution: Distribution | None = None) -> float:
        outcomes, weights = self._outcomes(scenes, distribution), scenes.weights.plain()[0]

        def terms(chances: Array) -> Array:
            """[bin, point]. None is negative, so a little information is not lost in a difference."""
            overall = (chances @ weights)[:, None]
            ratios = np.where(overall > 0, chances / overall, 1.0)
            bits = overall * np.where(ratios > 0, ratios * np.log(ratios) - (ratios - 1), 1.0) / math.log(2)
            return np.where(np.abs(ratios - 1) < _NOISE, 0.0, bits)

        bins = outcomes.scored(lambda chances: (terms(chances) @ weights)[:, None], _tolerance(scenes))
        empty = terms(outcomes.unobservable()[None])[0]
        if scenes.kind in ("grid", "nodes"):
            return float(bins.scores.sum() + empty @ weights)
        parts = (terms(chances).sum(0) for _, chances in _chances(outcomes, bins))
        bits: float = scenes.mean(sum(parts, empty))
        return bits

    def value(self, exact: bool) -> Any:
        """The best option after each outcome is found on weighted points. Unless those are a whole grid, what it gains
        is then integrated, and a border that is a little off costs almost nothing."""
        engine, posterior = self._engine, self._posterior
        is_exact = exact and not engine.model.has_continuous
        payoffs = Payoffs(engine, posterior, all_utilities(engine, self._given), is_exact, self._work, self._law)
        if payoffs.has_variables and self._variable.is_urn:
            cause = "the utility depends on a next value, and an urn changes with each draw"
            raise InputError(cause, None, "observe each outcome in turn, and ask for utility()")
        scenes, best = payoffs.scenes, int(payoffs.means.argmax())
        if not np.all(np.abs(payoffs.table) < math.inf):
            raise UndefinedError("a utility is infinite", None, "use a large number instead")
        gains, outcomes = payoffs.table - payoffs.table[best], self._outcomes(scenes)
        weighted = (gains * scenes.weights.plain()).T
        size = np.abs(weighted).sum(0).max()

        def score(chances: Array) -> Array:
            """[bin, option]: the gain from changing to it there."""
            self._work.add(chances.size * len(gains) // 50)
            scores: Array = chances @ weighted
            return scores if is_exact else scores * (np.abs(scores) > _NOISE * (chances @ np.abs(weighted)))

        bins = outcomes.scored(score, 0 if is_exact else size * _tolerance(scenes))
        empty = outcomes.unobservable()[None]
        choices = np.where(bins.scores.max(1) > 0, bins.scores.argmax(1), best)
        if scenes.kind in ("nodes", "draws") and not (payoffs.has_variables or empty.any()):
            choice = Choice(engine, posterior, self._given, exact)
            if outcomes.listed is not None:
                self._settle_close_calls(choices, bins, outcomes, np.abs(weighted), payoffs, choice)
            if exact and outcomes.listed is not None:
                pairs = zip(outcomes.listed.tolist(), choices.tolist(), strict=True)
                return sum((self._gain_after(x, at, best) for x, at in pairs if at != best), Fraction(0))
            events = list(self._events(bins, choices, best))
            if len(events) <= (_MOST_REGIONS if posterior.is_closed else _MOST_SLOW_REGIONS):
                old = call("neg", payoffs.formulas[best])
                means = [choice.mean(call("*", event, call("+", payoffs.formulas[at], old))) for at, event in events]
                return sum((mean for mean in means if mean > 0), Fraction(0) if exact else 0.0)
        if scenes.kind in ("grid", "nodes"):
            return np.asarray(bins.scores.max(1).sum() + score(empty).max()).tolist()
        parts = ((chances * gains[choices[own]]).sum(0) for own, chances in _chances(outcomes, bins))
        return scenes.mean(sum(parts, empty[0] * gains[score(empty).argmax()]))

    def _gain_after(self, outcome: float, option: int, best: int) -> Any:
        """Times its chance. A closed form has fractions for these, though not for their product as one query."""
        engine = self._engine
        after = engine.infer(supposed(engine.model, self._position, Fraction(outcome), self._given), self._posterior)
        choice, chance = Choice(engine, after, self._given, exact=True), (after.mass / self._posterior.mass).plain()[0]
        return chance * (choice.utilities(option).tolist()[0] - choice.utilities(best).tolist()[0])

    def _settle_close_calls(
        self, choices: Array, bins: Bins, outcomes: Outcomes, sizes: Array, payoffs: Payoffs, choice: Choice
    ) -> None:
        """Points can misjudge a utility that jumps, so where two options are near each other an integral decides."""
        ranks = np.argsort(-bins.scores, 1, kind="stable")[:, :2]
        scales = np.concatenate([chances @ sizes for _, chances in _chances(outcomes, bins)])
        gaps = np.ptp(np.take_along_axis(bins.scores, ranks, 1), axis=1)
        close = np.flatnonzero(gaps < _CLOSE_CALL * np.take_along_axis(scales, ranks, 1).max(1))
        for at in close[np.argsort(-bins.masses[close])][:_MOST_CLOSE_CALLS].tolist():
            ((_, event),) = self._events(bins, (np.arange(len(choices)) == at) * 1, 0)
            first, second = (payoffs.formulas[one] for one in ranks[at])
            choices[at] = ranks[at, int(choice.mean(call("*", event, call("+", first, call("neg", second)))) < 0)]

    def _events(self, bins: Bins, choices: Array, best: int) -> Iterator[tuple[int, Formula]]:
        """Each other option that some outcomes call for, and the condition that one of those comes."""
        variable, x = self._variable, field(self._variable.name)
        if variable.outcomes:
            yield from ((at, table(choices == at, x)) for at in np.unique(choices).tolist() if at != best)
            return
        borders = [-math.inf, *bins.highs[:-1].tolist(), math.inf]
        for at, run in groupby(range(len(choices)), choices.__getitem__):
            first, *_, last = [*(own := list(run)), own[-1]]
            ends = ((">", borders[first]), ("<=", borders[last + 1]))
            tests = [call(op, x, number(end)) for op, end in ends if math.isfinite(end)]
            if at != best:
                yield int(at), call("and", *tests) if len(tests) > 1 else tests[0] if tests else number(1)

    def _outcomes(self, scenes: Scenes, distribution: Distribution | None = None) -> Outcomes:
        return Outcomes(self._engine, self._posterior, self._position, self._law, scenes, self._work, distribution)


def _tolerance(scenes: Scenes) -> float:
    return _TOLERANCE if scenes.kind in ("grid", "nodes") else _TOLERANCE_OF_DRAWS


def _chances(outcomes: Outcomes, bins: Bins) -> Iterator[tuple[slice, Array]]:
    return ((own, outcomes.chances(bins.lows[own], bins.highs[own])) for own in outcomes.pieces(len(bins.highs)))
