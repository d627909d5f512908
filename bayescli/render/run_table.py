"""A run in the terminal: the working, as a textbook would show it."""

from collections.abc import Callable, Sequence
from functools import cached_property

from bayescli.answers.overview import COVERED, MOST_LISTED, coverage, leading, shares
from bayescli.answers.report import Heading, Report, Steps, Working
from bayescli.model.errors import counted, listed
from bayescli.parse.vocabulary import Vocabulary
from bayescli.render.cell_names import cell_heading, cell_names
from bayescli.render.layout import Column, answer_lines, lay_out
from bayescli.render.notes import count_notes, input_notes, note_lines, sampling_notes, source_phrase, title_lines
from bayescli.render.numbers import answers_for_people, for_people
from bayescli.render.terminal import Terminal

_MOST_COUNTS = 12
_NARROW = 60


class RunTable:
    def __init__(self, terminal: Terminal, heading: Heading, digits: int | None) -> None:
        self._terminal = terminal
        self._heading = heading
        self._digits = digits
        self._names = cell_names(heading.tabled) if heading.tabled else ()
        self._last_shown = ""  # nothing, "table" or "line"
        self._shown_observations = 0

    @cached_property
    def _step_lines(self) -> Callable[[Steps], list[str]]:
        from bayescli.render.step_lines import StepLines

        return StepLines(self._terminal, self._heading, self._digits).lines

    def steps(self, steps: Steps) -> None:
        lines = [] if self._last_shown else title_lines(self._terminal, self._heading)
        if steps.working is None:
            lines += [""] * (self._last_shown == "table") + self._step_lines(steps)
        else:
            for row, (number, text) in enumerate(zip(steps.numbers.tolist(), steps.texts, strict=True)):
                lines += [""] * bool(row or self._last_shown)
                lines += self._caption(f"{number}. {text}")
                lines += (
                    self._features(*steps.by_feature[row]) if steps.by_feature else self._table(steps.working.step(row))
                )
        self._shown_observations = int(steps.observations[-1])
        self._last_shown = "line" if steps.working is None else "table"
        self._terminal.write(lines)

    def finish(self, report: Report) -> None:
        count, whole = int(report.last.observations[0]), report.whole
        ends_in_table = self._last_shown == "table" and self._shown_observations == count
        sections = []
        if not count:
            sections.append(self._caption("The priors, with no observations") + (self._priors(whole) if whole else []))
        elif not ends_in_table:
            is_counted = len(report.counts) > (0 if whole else 1) and report.has_named_outcomes
            sections.append(
                self._caption(f"After {counted(count, 'observation')}") + (self._counts(report) if is_counted else [])
            )
            sections.append(self._table(whole) if whole else [])
        if whole and len(self._names) > MOST_LISTED:
            sections.append(self._overview(whole))
        if report.estimates or report.predictions:
            from bayescli.render.estimates import estimate_sections

            sections += estimate_sections(self._terminal, report, self._digits)
        if report.advice:
            from bayescli.render.advice import advice_sections

            sections += advice_sections(self._terminal, report.advice, self._digits)
        sections.append(self._answers(report))
        if report.replicated:
            from bayescli.render.replication import replication_lines

            sections.append(replication_lines(self._terminal, report.replicated, self._digits))
        sections += [self._notes(report, ends_in_table)]
        lines = [line for section in sections if section for line in ["", *section]]
        self._terminal.write(lines if self._last_shown else title_lines(self._terminal, self._heading) + lines[1:])

    def _caption(self, text: str) -> list[str]:
        return [self._terminal.styled(line, "bold") for line in self._terminal.wrapped(text, "  ", "")]

    def _features(self, texts: Sequence[str], working: Working) -> list[str]:
        return [
            line for at, text in enumerate(texts) for line in ["", *self._caption(text), *self._table(working.step(at))]
        ]

    def _rows(self, working: Working) -> tuple[Column, Working]:
        text = self._terminal.text
        heading = text(cell_heading(self._heading.tabled))
        if len(self._names) <= MOST_LISTED:
            return Column(heading, [text(name) for name in self._names]), working
        top, working = leading(working)
        return Column(
            heading, [*(text(self._names[at]) for at in top), f"{len(self._names) - len(top):,} others"]
        ), working

    def _table(self, working: Working) -> list[str]:
        labels, working = self._rows(working)
        prior, likelihood, product, evidence, posterior = (for_people(column, self._digits) for column in working)
        likelihood += [""] * (len(labels.cells) - len(likelihood))
        is_narrow = self._terminal.width < _NARROW  # the table may be split, and part the word from its number
        columns = [
            Column("prior", [*prior, ""]),
            Column("likelihood", [*likelihood, "" if is_narrow else "evidence"]),
            Column(self._terminal.glyphs("prior × likelihood"), product + evidence, "product"),
            Column("posterior", [*posterior, ""]),
        ]
        labels = labels._replace(cells=[*labels.cells, "evidence" if is_narrow else ""])
        return lay_out(self._terminal, labels, columns, shares(working.posterior)[0].tolist())

    def _priors(self, working: Working) -> list[str]:
        labels, working = self._rows(working)
        column = Column("prior", for_people(working.prior, self._digits))
        return lay_out(self._terminal, labels, [column], shares(working.prior)[0].tolist())

    def _counts(self, report: Report) -> list[str]:
        shown, others = report.counts[:_MOST_COUNTS], report.counts[_MOST_COUNTS:]
        if others:
            shown = [*shown, (counted(len(others), "other"), sum(count for _, count in others))]
        labels = Column("observed", [self._terminal.text(text) for text, _ in shown])
        return lay_out(self._terminal, labels, [Column("count", [f"{count:,}" for _, count in shown])])

    def _overview(self, working: Working) -> list[str]:
        from bayescli.render.plot import plot_lines

        possible, covering = coverage(working.posterior)
        sentence = (
            f"{possible:,} of the {len(self._names):,} hypotheses remain possible, and {COVERED:.0%} of the "
            f"posterior lies in {covering:,}. In the file's order:"
        )
        plot = plot_lines(self._terminal, self._heading.tabled[0], working.prior, working.posterior, height=1)
        return self._terminal.wrapped(sentence) + plot

    def _answers(self, report: Report) -> list[str]:
        terminal = self._terminal
        queries = self._heading.queries
        answers = [
            terminal.text(terminal.glyphs(answers_for_people(values, self._digits, query.kind)[0]))
            for query, values in zip(queries, report.last.answers, strict=True)
        ]
        return answer_lines(terminal, [terminal.text(query.text) for query in queries], answers)

    def _notes(self, report: Report, ends_in_table: bool) -> list[str]:
        count, heading = int(report.last.observations[0]), self._heading
        model, figure = heading.problem.model, self._terminal.figure
        error = f", with an error of about {figure(f'{report.error:.0e}')}" * bool(report.error)
        notes = [f"{counted(count, 'observation')}{source_phrase(heading)}; method: {report.last.method}{error}."]
        notes += sampling_notes(report.sampling)
        if ends_in_table and report.last.numbers[0] > 1:
            notes.append(f"Evidence of all of them: {figure(for_people(report.last.evidence, self._digits)[0])}.")
        if not count and (spellings := Vocabulary(model.variables).spellings()):
            notes.append(f"What can be observed: {listed(spellings)}.")
        return note_lines(self._terminal, notes + input_notes(report.inputs) + count_notes(model))
