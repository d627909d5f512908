"""A run in the terminal: the working, as a textbook would show it."""

import numpy as np

from bayescli.answers.overview import COVERED, MOST_LISTED, leading, overview, shares
from bayescli.answers.report import Heading, Report, Steps, Working
from bayescli.model.errors import counted
from bayescli.model.problem import Model
from bayescli.model.weights import Floats
from bayescli.render.layout import GAP, Column, lay_out, left
from bayescli.render.numbers import for_people
from bayescli.render.step_lines import StepLines
from bayescli.render.terminal import Terminal, width_of

_SOURCES = {"file": "the file", "file evidence": "the file's evidence", "stdin": "standard input"}
_MOST_COUNTS = 12
_MOST_TOTALS = 6
_PLOT_WIDTH = 60


class RunTable:
    def __init__(self, terminal: Terminal, heading: Heading, digits: int | None) -> None:
        self._terminal = terminal
        self._heading = heading
        self._digits = digits
        self._names = heading.problem.model.hypotheses.names
        self._step_lines = StepLines(terminal, heading.problem.model, digits)
        self._last_shown = ""  # nothing, "table" or "line"
        self._shown_observations = 0

    def steps(self, steps: Steps) -> None:
        lines = [] if self._last_shown else title_lines(self._terminal, self._heading)
        if steps.working is None:
            lines += [""] * (self._last_shown == "table") + self._step_lines.lines(steps)
        else:
            for row, (number, text) in enumerate(zip(steps.numbers.tolist(), steps.texts, strict=True)):
                lines += [""] * bool(row or self._last_shown)
                lines += self._caption(f"{number}. {text}") + self._table(steps.working.step(row))
        self._shown_observations = int(steps.observations[-1])
        self._last_shown = "line" if steps.working is None else "table"
        self._terminal.write(lines)

    def finish(self, report: Report) -> None:
        count = int(report.last.observations[0])
        ends_in_table = self._last_shown == "table" and self._shown_observations == count
        sections = []
        if not count:
            sections.append(self._caption("The priors, with no observations") + self._priors(report.whole))
        elif not ends_in_table:
            sections.append(self._caption(f"After {counted(count, 'observation')}") + self._counts(report))
            sections.append(self._table(report.whole))
        if len(self._names) > MOST_LISTED:
            sections.append(self._overview(report.whole))
        sections += [self._answers(report), self._notes(report, ends_in_table)]
        lines = [line for section in sections if section for line in ["", *section]]
        self._terminal.write(lines if self._last_shown else title_lines(self._terminal, self._heading) + lines[1:])

    def _caption(self, text: str) -> list[str]:
        return [self._terminal.styled(line, "bold") for line in self._terminal.wrapped(text, "  ", "")]

    def _rows(self, working: Working) -> tuple[list[str], Working]:
        if len(self._names) <= MOST_LISTED:
            return [self._terminal.text(name) for name in self._names], working
        top, working = leading(working)
        return [
            *(self._terminal.text(self._names[at]) for at in top),
            f"{len(self._names) - len(top):,} others",
        ], working

    def _table(self, working: Working) -> list[str]:
        labels, working = self._rows(working)
        prior, likelihood, product, evidence, posterior = (for_people(column, self._digits) for column in working)
        likelihood += [""] * (len(labels) - len(likelihood))
        columns = [
            Column("prior", [*prior, ""]),
            Column("likelihood", [*likelihood, "evidence"]),
            Column(self._terminal.glyphs("prior × likelihood"), product + evidence, "product"),
            Column("posterior", [*posterior, ""]),
        ]
        return lay_out(
            self._terminal, Column("hypothesis", [*labels, ""]), columns, shares(working.posterior)[0].tolist()
        )

    def _priors(self, working: Working) -> list[str]:
        labels, working = self._rows(working)
        column = Column("prior", for_people(working.prior, self._digits))
        return lay_out(self._terminal, Column("hypothesis", labels), [column], shares(working.prior)[0].tolist())

    def _counts(self, report: Report) -> list[str]:
        shown, others = report.counts[:_MOST_COUNTS], report.counts[_MOST_COUNTS:]
        if others:
            shown = [*shown, (counted(len(others), "other"), sum(count for _, count in others))]
        labels = Column("observed", [self._terminal.text(text) for text, _ in shown])
        return lay_out(self._terminal, labels, [Column("count", [f"{count:,}" for _, count in shown])])

    def _overview(self, working: Working) -> list[str]:
        terminal = self._terminal
        summary = overview(working, bins=max(8, min(_PLOT_WIDTH, terminal.width - 14)))
        sentence = (
            f"{summary.possible:,} of the {len(self._names):,} hypotheses remain possible, and {COVERED:.0%} of the "
            f"posterior lies in {summary.covering:,}. In the file's order:"
        )
        return [
            *terminal.wrapped(sentence),
            f"  prior      {self._plot(summary.prior)}",
            f"  posterior  {self._plot(summary.posterior)}",
        ]

    def _plot(self, heights: Floats) -> str:
        levels = np.where(heights > 0, 1 + np.rint(heights / heights.max() * 7), 0).astype(int)
        line = "".join(" ▁▂▃▄▅▆▇█"[level] for level in levels).rstrip()
        return self._terminal.styled(self._terminal.glyphs(line), "cyan")

    def _answers(self, report: Report) -> list[str]:
        terminal = self._terminal
        texts = [terminal.text(query.text) for query in self._heading.queries]
        width = max(map(width_of, texts), default=0)
        lines = []
        for text, query, values in zip(texts, self._heading.queries, report.last.answers, strict=True):
            (number,) = for_people(values, self._digits, are_probabilities=query.kind in ("P", "evidence"))
            fits = width + len(GAP) + len(number) <= terminal.width
            lead = left(text, width) + GAP if fits else f"{text}\n{GAP}"
            lines.append(lead + terminal.styled(number, "bold"))
        return lines

    def _notes(self, report: Report, ends_in_table: bool) -> list[str]:
        count, heading = int(report.last.observations[0]), self._heading
        notes = [f"{counted(count, 'observation')}{source_phrase(heading)}; method: {heading.method}."]
        if ends_in_table and report.last.numbers[0] > 1:
            notes.append(f"Evidence of all of them: {for_people(report.last.evidence, self._digits)[0]}.")
        notes += count_notes(heading.problem.model)
        return [self._terminal.styled(line, "dim") for note in notes for line in self._terminal.wrapped(note)]


def title_lines(terminal: Terminal, heading: Heading) -> list[str]:
    title = " ".join(heading.problem.title.splitlines())
    return [*(terminal.styled(line, "bold") for line in terminal.wrapped(title)), ""] if title else []


def source_phrase(heading: Heading) -> str:
    return " from " + " and ".join(_SOURCES.get(name, name) for name in heading.sources) if heading.sources else ""


def count_notes(model: Model) -> list[str]:
    """What counts were divided by, so that a forgotten percent sign is noticed."""
    notes = []
    if model.prior_total not in (None, 1):
        notes.append(f"The priors are counts, divided by {model.prior_total:,}.")
    for variable in model.variables:
        names = model.hypotheses.names
        rows = [(name, total) for name, total in zip(names, variable.totals, strict=True) if total not in (None, 1)]
        if not rows:
            continue
        totals = ", ".join(f"{total:,} ({name})" for name, total in rows[:_MOST_TOTALS])
        totals += f" and so on for {len(rows) - _MOST_TOTALS:,} more" if len(rows) > _MOST_TOTALS else ""
        if len(rows) == len(names) and len(set(variable.totals)) == 1:
            totals = f"their total, {variable.totals[0]:,}"
        subject = "Counts" if len(model.variables) == 1 else f"Counts of {variable.name}"
        notes.append(f"{subject} are divided by {totals}{', and used up as they are drawn' * variable.is_urn}.")
    return notes
