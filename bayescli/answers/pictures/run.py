"""The panels that suit a run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from bayescli.answers.beliefs import beliefs
from bayescli.answers.groups import Groups
from bayescli.answers.pictures.fit import Fit, only_covariate
from bayescli.answers.pictures.joint import joint_panels
from bayescli.answers.pictures.panels import MOST_LINES, Panel, Picture, intervals
from bayescli.answers.pictures.trail import Trail
from bayescli.answers.pictures.unknowns import MEDIANS, by_parameter, leaders_of, middles, unknown_panel
from bayescli.answers.report import Belief
from bayescli.answers.run import Run
from bayescli.data.batch import Batch
from bayescli.data.tally import Arrival, Counted, total
from bayescli.model.errors import InputError, counted
from bayescli.model.weights import Floats

_MOST_UNKNOWNS = 6
_MOST_FITS = 2
_REREAD_SHARE = 0.2


class RunPicture:
    def __init__(self, run: Run) -> None:
        self._run, self._trail = run, Trail()
        variables = enumerate(run.engine.model.variables)
        self._fits = [Fit(at, one) for at, one in variables if only_covariate(one)][:_MOST_FITS]
        self._steps = self._steps_at_reread = 0

    def watch(self, arrivals: Iterable[Arrival]) -> Iterator[Arrival]:
        for arrival in arrivals:
            yield arrival  # first, so that a live stream's answer is not kept waiting
            if arrival is not None and arrival.length:
                self._note(self._in_order(arrival))
                self._steps += arrival.length

    def _in_order(self, arrival: Batch | Counted) -> Batch | Counted:
        """A file's block that was only counted is read again. That means finding it, so it is done ever less often."""
        is_due = self._steps - self._steps_at_reread + arrival.length >= _REREAD_SHARE * self._steps
        if isinstance(arrival, Counted) and arrival.reread and is_due and (self._fits or not self._steps):
            self._steps_at_reread = self._steps + arrival.length
            return arrival.reread()
        return arrival

    def _note(self, arrival: Batch | Counted) -> None:
        if isinstance(arrival, Batch):
            self._trail.follow(arrival)
            for fit in self._fits:
                fit.add(list(arrival.facts()))
            return
        self._trail.add(tally := total(arrival.tallies.values()))
        for fit in self._fits if arrival.is_resumed else ():
            fit.add([(fact, np.arange(len(counts)), numbers) for fact, numbers, counts in tally.observed()])

    def picture(self, title: str, by: str) -> Picture:
        if by:
            return _of_groups(self._run, title, by)
        run, posterior = self._run, self._run.posterior()
        groups = list(by_parameter(run.engine, beliefs(posterior, ()).each))
        shown = [(unknown_panel(run.engine, posterior, *one) for one in [group]) for group in groups[:_MOST_UNKNOWNS]]
        notes = [f"{counted(run.observations, 'observation')}; method: {posterior.method}.", *_left_out(len(groups))]
        panels: list[Panel] = []
        for part in (
            *(fit.panels(run) for fit in self._fits),
            *shown,
            joint_panels(posterior),
            self._trail.panels(run),
        ):
            try:
                panels += part
            except InputError as error:  # the run has its answer, and the other panels are still of use
                notes.append(f"A panel is left out: {error.cause}.")
        return Picture(title, panels, notes)


def _left_out(unknowns: int) -> list[str]:
    return [f"Only the first {_MOST_UNKNOWNS} of {unknowns:,} unknowns are drawn."] * (unknowns > _MOST_UNKNOWNS)


def _of_groups(run: Run, title: str, by: str) -> Picture:
    groups, run.answers_each_step = Groups(run, ()), False
    names: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    values: defaultdict[tuple[str, str], list[Floats]] = defaultdict(list)
    unknowns: dict[str, int] = {}
    for rows in groups.rows():
        for belief in rows.beliefs.each:
            if unknowns.setdefault(belief.axis.name, len(unknowns)) < _MOST_UNKNOWNS:
                for key, texts, numbers in _columns(belief, list(rows.texts)):
                    names[key] += texts
                    values[key].append(numbers)
    panels = [
        intervals(f"{subject} by {by}", names[subject, measure], table, measure, MEDIANS * (len(table) > 1))
        for (subject, measure), table in zip(values, map(np.hstack, values.values()), strict=True)
    ]
    counts = f"{counted(groups.observations, 'observation')} in {counted(len(groups), 'group')}"
    return Picture(title, panels, [f"{counts}; method: {groups.method}.", *_left_out(len(unknowns))])


def _columns(belief: Belief, groups: list[str]) -> Iterator[tuple[tuple[str, str], list[str], Floats]]:
    """For each of an unknown's panels: its subject and measure, the names of its rows, and their values."""
    axis = belief.axis
    if belief.summary or belief.weights is None:
        yield (axis.name, axis.name), groups, middles(belief)
    elif axis.size > MOST_LINES:
        labels, chances = leaders_of(belief)
        names = [f"{group}: {label}" for group, label in zip(groups, labels, strict=True)]
        yield (f"The most probable {axis.name}", "probability"), names, chances
    else:
        for at, label in enumerate(axis.domain.labels.names[: 1 if axis.size == 2 else None]):
            subject = label if axis.name == "hypothesis" else f"{axis.name}={label}"
            yield (f"P({subject})", "probability"), groups, np.exp(belief.weights[:, at].logs())[None]
