"""A run as CSV: a row for each step or, under --by, for each group."""

from collections.abc import Iterable

from bayescli.answers.overview import MOST_LISTED
from bayescli.answers.report import Belief, Heading, Report, Steps
from bayescli.answers.values import Values
from bayescli.model.weights import Weights
from bayescli.render.cell_names import cell_names
from bayescli.render.csv_text import cell
from bayescli.render.numbers import for_programs
from bayescli.render.terminal import Terminal

_OWN_COLUMNS = ("step", "observation", "observations", "log_evidence", "source")
_STATISTICS = ("mean", "sd", "median", "low", "high", "mode")


class RunCsv:
    """Where observations bring new groups, the columns cannot be known in advance, so each parameter has a row."""

    def __init__(self, terminal: Terminal, heading: Heading, digits: int | None) -> None:
        self._terminal = terminal
        self._heading = heading
        self._digits = digits
        self._shown: int | None = None  # observations
        self._own = (heading.by, *_OWN_COLUMNS[2:]) if heading.by else _OWN_COLUMNS
        self._is_long = any(parameter.field for parameter in heading.problem.model.parameters)

    def steps(self, steps: Steps) -> None:
        texts = {text: cell(text) for text in set(steps.texts)}
        numbers = [] if self._heading.by else [map(str, steps.numbers.tolist())]
        fronts = zip(*numbers, map(texts.__getitem__, steps.texts), map(str, steps.observations.tolist()), strict=True)
        quantities = self._quantities(steps)
        backs = [f"{number},{self._heading.source}" for number in for_programs(steps.evidence.logs(), self._digits)]
        if self._shown is None:
            names = ["quantity", "value"] if self._is_long else [name for names, _ in quantities for name in names]
            self._terminal.write([",".join(map(cell, [*self._own[:-2], *names, *self._own[-2:]]))])
        self._shown = int(steps.observations[-1])
        columns: list[Iterable[str]] = []
        for names, values in quantities:
            columns += [iter(self._cells(values))] * len(names)
        rows = zip(map(",".join, fronts), *columns, backs, strict=True)
        if not self._is_long:
            self._terminal.write(map(",".join, rows))
            return
        names = [cell(name) for names, _ in quantities for name in names]
        self._terminal.write(
            f"{row[0]},{name},{value},{row[-1]}" for row in rows for name, value in zip(names, row[1:], strict=False)
        )

    def finish(self, report: Report) -> None:
        if self._shown != report.last.observations[0]:
            self.steps(report.last)

    def _cells(self, values: Values) -> list[str]:
        texts = for_programs(values, self._digits)
        if isinstance(values, Weights) or values.dtype.kind not in "OU":
            return texts
        return [
            cell(text) if isinstance(value, str | list) else text for text, value in zip(texts, values, strict=True)
        ]

    def _quantities(self, steps: Steps) -> list[tuple[list[str], Values]]:
        """Column names with their values, [step] or [step, column]."""
        asked = {query.text: values for query, values in zip(self._heading.queries, steps.answers, strict=True)}
        taken = {*self._own, *asked}
        quantities = [part for belief in steps.beliefs.each for part in _of_belief(belief, taken)]
        return quantities + [([text], values) for text, values in asked.items() if text not in self._own]


def _of_belief(belief: Belief, taken: set[str]) -> list[tuple[list[str], Values]]:
    axis, weights, summary, *_ = belief
    parts: list[tuple[list[str], Values]] = []
    if weights is not None and (summary is None or axis.size <= MOST_LISTED):
        names = cell_names((axis,), with_owner=True)
        parts.append(([f"hypothesis={name}" if name in taken else name for name in names], weights))
    for statistic, values in zip(_STATISTICS, summary or (), strict=False):
        if f"{statistic}({axis.name})" not in taken:
            parts.append(([f"{statistic}({axis.name})"], values))
    return parts
