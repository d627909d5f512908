"""A run as JSON, or as JSON Lines.

Objects are filled into a template: that is several times faster than `json.dumps` of a million dictionaries, and it
can write a probability such as 1e-400, which no float holds.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from bayescli.answers.queries import Values
from bayescli.answers.report import Heading, Report, Steps
from bayescli.model.weights import Weights
from bayescli.render.numbers import for_programs
from bayescli.render.terminal import Terminal

SLOT = "%s"


class JsonText:
    """Builds `%` templates of JSON, and the text for their slots."""

    def __init__(self, terminal: Terminal, hypotheses: Sequence[str], digits: int | None) -> None:
        self._ascii_only = not terminal.is_unicode
        self._digits = digits
        self.by_hypothesis = self.template(dict.fromkeys(hypotheses, SLOT))
        self.posterior = self.template({"hypothesis": self.by_hypothesis})

    def value(self, value: object) -> str:
        text = json.dumps(value, ensure_ascii=self._ascii_only)
        return text if text.isprintable() else json.dumps(value)

    def constant(self, value: object) -> str:
        return self.value(value).replace("%", "%%")

    def template(self, members: Mapping[str, str]) -> str:
        return "{" + ", ".join(f"{self.constant(key)}: {member}" for key, member in members.items()) + "}"

    def numbers(self, values: Values) -> list[str]:
        return for_programs(values, self._digits, as_json=True)

    def rows(self, template: str, weights: Weights) -> Iterator[str]:
        """The template filled with each row of [row, hypothesis]."""
        numbers = iter(self.numbers(weights))
        return map(template.__mod__, zip(*[numbers] * weights.data.shape[1], strict=True))


class RunJson:
    def __init__(
        self, terminal: Terminal, heading: Heading, digits: int | None, lines: bool, lists_steps: bool
    ) -> None:
        self._terminal = terminal
        self._heading = heading
        self._json = JsonText(terminal, heading.problem.model.hypotheses.names, digits)
        self._is_lines = lines
        self._steps: list[str] | None = [] if lists_steps and not lines else None

    def steps(self, steps: Steps) -> None:
        members, columns = self._members(steps)
        quoted = {text: self._json.value(text or None) for text in set(steps.texts)}
        columns = [steps.numbers.tolist(), map(quoted.__getitem__, steps.texts), *columns]
        if self._is_lines:
            members = self._framed(members, self._heading.problem.warnings)
        members = {"step": SLOT, "observation": SLOT, **members}
        if working := steps.working:
            members |= dict.fromkeys(["prior", "likelihood", "product"], SLOT) | {"evidence": SLOT}
            tables = (working.prior, working.likelihood, working.product)
            columns += [self._json.rows(self._json.posterior, table) for table in tables]
            columns.append(self._json.numbers(working.evidence))
        objects = map(self._json.template(members).__mod__, zip(*columns, strict=True))
        if self._steps is None:
            self._terminal.write(objects)
        else:
            self._steps += objects

    def finish(self, report: Report) -> None:
        if self._is_lines:
            if not report.last.observations[0]:
                self.steps(report.last)
            return
        members, columns = self._members(report.last)
        members = self._framed(members, report.warnings)
        if report.verdicts:
            members["expectations"] = self._json.constant(
                [
                    {"query": expected.query.text, "expected": expected.text, "passed": holds}
                    for expected, _, holds in report.verdicts
                ]
            )
        if self._steps is not None:
            members["steps"] = SLOT
            columns.append([f"[{', '.join(self._steps)}]"])
        self._terminal.write(map(self._json.template(members).__mod__, zip(*columns, strict=True)))

    def _members(self, steps: Steps) -> tuple[dict[str, str], list[Iterable[object]]]:
        """What changes from step to step: a template's members, and a column for each of their slots."""
        text = self._json
        queries = text.template({query.text: SLOT for query in self._heading.queries})
        members = {"observations": SLOT, "log_evidence": SLOT, "posterior": SLOT, "summary": "{}", "queries": queries}
        columns: list[Iterable[object]] = [
            steps.observations.tolist(),
            text.numbers(steps.evidence.logs()),
            text.rows(text.posterior, steps.posterior),
            *map(text.numbers, steps.answers),
        ]
        return members, columns

    def _framed(self, members: dict[str, str], warnings: Sequence[str]) -> dict[str, str]:
        heading, constant = self._heading, self._json.constant
        front = {"title": constant(heading.problem.title or None), "method": constant(heading.method)}
        front |= {"observations": SLOT, "source": constant(heading.source)}
        return front | members | {"warnings": constant(list(warnings))}
