"""A run as CSV: a row for each step."""

import csv
import io
import re

from bayescli.answers.report import Heading, Report, Steps
from bayescli.render.numbers import for_programs
from bayescli.render.terminal import Terminal, visible

_OWN_COLUMNS = ("step", "observation", "observations", "log_evidence", "source")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠](?![0-9]*\.?[0-9]+\Z)|\s*[=@]")


def cell(text: str) -> str:
    """One field. A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(["'" * bool(_FORMULA.match(text)) + visible(text), ""])
    return line.getvalue()[:-1]


class RunCsv:
    def __init__(self, terminal: Terminal, heading: Heading, digits: int | None) -> None:
        self._terminal = terminal
        self._heading = heading
        self._digits = digits
        self._has_started = False
        self._queries = [at for at, query in enumerate(heading.queries) if query.text not in _OWN_COLUMNS]

    def steps(self, steps: Steps) -> None:
        if not self._has_started:
            self._terminal.write([self._header()])
            self._has_started = True
        cells = {text: cell(text) for text in set(steps.texts)}
        posteriors = iter(for_programs(steps.posterior, self._digits))
        columns = [
            map(str, steps.numbers.tolist()),
            map(cells.__getitem__, steps.texts),
            map(str, steps.observations.tolist()),
            *[posteriors] * steps.posterior.data.shape[1],
            *(for_programs(steps.answers[at], self._digits) for at in self._queries),
            for_programs(steps.evidence.logs(), self._digits),
            [self._heading.source] * len(steps.texts),
        ]
        self._terminal.write(map(",".join, zip(*columns, strict=True)))

    def finish(self, report: Report) -> None:
        if not self._has_started:
            self.steps(report.last)

    def _header(self) -> str:
        queries = [self._heading.queries[at].text for at in self._queries]
        taken = {*_OWN_COLUMNS, *queries}
        names = [
            f"hypothesis={name}" if name in taken else name for name in self._heading.problem.model.hypotheses.names
        ]
        return ",".join(map(cell, [*_OWN_COLUMNS[:3], *names, *queries, *_OWN_COLUMNS[3:]]))
