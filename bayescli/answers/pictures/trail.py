"""Belief over the steps. It is worked out afterwards, by an engine of its own, so the run is just as without it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bayescli.answers.beliefs import beliefs
from bayescli.answers.pictures.panels import MOST_LINES, PROBABILITIES, Curves, Line, spread
from bayescli.answers.pictures.unknowns import MEDIANS, MOST_OVERLAID, by_parameter, middles
from bayescli.answers.run import Run
from bayescli.data.batch import Batch
from bayescli.data.tally import Tally, total
from bayescli.engines.choice import engine_for
from bayescli.model.axes import cell_count
from bayescli.model.weights import Floats

_EVERY_STEP_UP_TO = 100
_GROWTH = 20  # then the steps between two points are this fraction of those before them
_MOST_HELD = 200_000  # rows and facts
_MOST_INTEGRATED = 40  # points, where continuous unknowns are several
_MOST_CELLS = 300_000
_MOST_UNKNOWNS = 20
_MOST_PANELS = 3
_MOST_MARKED = 30
_LOG_AXIS_FROM = 5000


class Trail:
    """Keeps the observations as a tally for each point. The points get further apart, so there are never many."""

    def __init__(self) -> None:
        self._tallies = [Tally()]
        self._steps = self._held = 0
        self._due = 1

    @property
    def is_full(self) -> bool:
        return self._held >= _MOST_HELD

    def follow(self, batch: Batch) -> None:
        start = 0
        while start < batch.length and not self.is_full:
            end = start + self._due - self._steps
            self.add(Tally.of(batch.rows(slice(start, end))))
            start = end

    def add(self, tally: Tally) -> None:
        if self.is_full:
            return
        last, self._steps = self._tallies[-1], self._steps + tally.steps
        last.add(tally)
        if self._steps >= self._due:  # only here, so that where it ends does not depend on how a pipe cut the input
            self._held += last.row_count + len(last.counts)
            self._held += sum(one.product.data.size for one in last.sums.values()) // 10
            self._tallies.append(Tally())
            self._due = self._steps + (1 if self._steps < _EVERY_STEP_UP_TO else self._steps // _GROWTH)

    def panels(self, run: Run) -> Iterator[Curves]:
        final, model = run.posterior(), run.engine.model
        cells = max([cell_count(one.law.axes) for one in model.variables] + [sum(axis.size for axis in final.axes)])
        if self._steps < 2 or cells > _MOST_CELLS or len(final.axes) > _MOST_UNKNOWNS or not final.is_closed:
            return
        if self._steps <= len(run.ledgers.of().counts) and run.observations > 2 * self._steps:
            return  # a tally, such as all the heads and then all the tails, has no order to show
        groups = [pair for pair in by_parameter(run.engine, beliefs(final, ()).each) if len(pair[1]) <= MOST_OVERLAID]
        if not 0 < len(groups) <= _MOST_PANELS:
            return
        leading = {
            one.axis.name: np.sort(np.argsort(-one.weights.logs()[0], kind="stable")[:MOST_LINES])
            for _, own in groups
            for one in own
            if len(own) == 1 and one.weights is not None and (not one.summary or one.axis.size <= MOST_LINES)
        }
        rows: defaultdict[str, list[Floats]] = defaultdict(list)  # observations, and then what is drawn
        engine, count, points = engine_for(model), 0, 0
        posterior, tallies = engine.prior, [one for one in self._tallies if one.steps]
        if model.has_continuous and len(final.axes) > 1:
            cuts = spread(len(tallies) + 1, _MOST_INTEGRATED + 1)
            tallies = [total(tallies[start:stop]) for start, stop in pairwise(cuts)]
        for tally in [Tally(), *tallies]:
            after = engine.infer(tally, posterior) if tally.steps else posterior
            if after.is_sampled or not after.is_possible()[0]:  # a person's mistake, which the run left out too
                continue
            posterior, count, points = after, count + tally.observations, points + bool(tally.steps)
            for one in beliefs(posterior, ()).each:
                if (name := one.axis.name) in leading and one.weights is not None:
                    rows[name].append(np.append(count, one.weights.plain()[0, leading[name]]))
                elif one.summary:
                    rows[name].append(np.append(count, middles(one)))
        if count != run.observations and not self.is_full:
            return
        notes = [f"The first {count:,} observations."] * (count < run.observations)
        notes += [f"At {points:,} of {self._steps:,} steps."] * (len(tallies) < self._steps)
        for name, own in groups:
            if any(len(rows[one.axis.name]) < 2 for one in own):  # a member that only the last step named
                continue
            tables = {one.axis.name: np.array(rows[one.axis.name]).T for one in own}
            title = "Belief over the steps" if name == "hypothesis" else f"Belief in {name} over the steps"
            if name in leading:
                (x, *chances), axis = tables[name], own[0].axis
                lines = [Line(axis.domain.name(at), x, y) for at, y in zip(leading[name], chances, strict=True)]
                note = [f"The {len(lines)} of {axis.size:,} that lead at the end."] * (len(lines) < axis.size)
                panel = Curves(
                    title,
                    "observations",
                    "probability",
                    lines,
                    " ".join(note + notes),
                    y_range=(0, None) if note else PROBABILITIES,
                )
            else:
                lines = [Line(label * (len(own) > 1), one[0], one[1], one[2:]) for label, one in tables.items()]
                panel = Curves(title, "observations", name, lines, " ".join([MEDIANS, *notes]), y_range=_range(lines))
            lines = [
                line._replace(colour=at, style="marked" if points <= _MOST_MARKED else "line")
                for at, line in enumerate(lines)
            ]
            yield panel._replace(lines=lines, is_log=points > _MOST_MARKED and self._steps >= _LOG_AXIS_FROM)


def _range(lines: list[Line]) -> tuple[float | None, float | None]:
    """A vague prior would leave the rest a hairline, so the first bands may run off the panel."""
    later = np.concatenate([np.asarray(line.band)[:, -(-len(line.x) // 8) :].ravel() for line in lines])
    whole = np.concatenate([np.ravel(np.asarray(line.band)) for line in lines])
    later, whole = later[np.isfinite(later)], whole[np.isfinite(whole)]
    if not len(later) or np.ptp(whole) <= 4 * np.ptp(later) or not np.ptp(later):
        return None, None
    return max(whole.min(), later.min() - np.ptp(later)), min(whole.max(), later.max() + np.ptp(later))
