"""A run as JSON, or as JSON Lines."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bayescli.answers.expectations import Verdict
from bayescli.answers.report import Heading, Inputs, Report, Steps
from bayescli.answers.values import Values, objects
from bayescli.model.axes import Axis
from bayescli.model.method import MCMC
from bayescli.model.rough import error_of
from bayescli.render.cell_names import cell_heading, cell_names
from bayescli.render.json_text import SLOT, JsonText
from bayescli.render.terminal import Terminal

if TYPE_CHECKING:
    from bayescli.answers.groups import Groups


class RunJson:
    def __init__(
        self, terminal: Terminal, heading: Heading, digits: int | None, lines: bool, lists_steps: bool
    ) -> None:
        self._heading = heading
        self._json = JsonText(terminal, digits)
        self._is_lines = lines
        self._steps: list[str] | None = [] if lists_steps and not lines else None
        self._shown: int | None = None  # observations

    def steps(self, steps: Steps) -> None:
        text, rows, self._shown = self._json, len(steps.texts), int(steps.observations[-1])
        members, columns = self._members(steps, None)
        quoted = {name: text.value(name or None) for name in set(steps.texts)}
        columns = [steps.numbers.tolist(), map(quoted.__getitem__, steps.texts), *columns]
        if self._is_lines:
            members = self._framed(members, steps.method, self._heading.problem.warnings)
        members = {"step": SLOT, "observation": SLOT, **members}
        if working := steps.working:
            axes = self._heading.tabled
            members |= dict.fromkeys(["prior", "likelihood", "product"], text.template({cell_heading(axes): SLOT}))
            members["evidence"] = SLOT
            columns += [
                text.by_name(cell_names(axes), table) for table in (working.prior, working.likelihood, working.product)
            ]
            columns.append(text.numbers(working.evidence))
        if self._steps is None:
            text.write(text.filled(members, columns, rows))
        else:
            self._steps += text.filled(members, columns, rows)

    def finish(self, report: Report) -> None:
        if self._is_lines:
            if self._shown != report.last.observations[0]:
                self.steps(report.last)
            return
        peaks: dict[Axis, dict[str, Values]] = {}
        for belief, estimate in zip(report.last.beliefs.each, report.estimates, strict=False):
            both = {"map": estimate.most_probable, "mle": estimate.most_likely}
            peaks[belief.axis] = {name: objects([None]) if value is None else value for name, value in both.items()}
            if belief.health:
                peaks[belief.axis] |= dict(zip(("r_hat", "ess_bulk", "ess_tail"), belief.health, strict=True))
        members, columns = self._members(report.last, peaks)
        members = self._framed(members, report.last.method, report.warnings) | self._ending(
            report.inputs, map(_verdict, report.verdicts)
        )
        if report.error:
            members["error"] = f"{report.error:.0e}"
        if report.sampling:
            members["sampling"] = self._json.constant(report.sampling._asdict())
        if report.replicated:
            members["replicated"] = self._json.constant([one._asdict() for one in report.replicated])
        if report.advice:
            from bayescli.render.advice import advice_members

            members |= advice_members(self._json, report.advice)
        if self._steps is not None:
            members["steps"] = SLOT
            columns.append([f"[{', '.join(self._steps)}]"])
        self._json.write(self._json.filled(members, columns, 1))

    def groups(self, groups: "Groups", warnings: Callable[[], Sequence[str]], inputs: Inputs) -> None:
        """A line for each, or one object that has them under their labels."""
        text, objects = self._json, list[str]()
        for rows in groups.rows():
            members, columns = self._members(rows, None)
            labels = map(text.value, rows.texts)
            if self._is_lines:
                members = {"group": SLOT, **self._framed(members, rows.method, self._heading.problem.warnings)}
                text.write(text.filled(members, [labels, *columns], len(rows.texts)))
            else:
                objects += map(": ".join, zip(labels, text.filled(members, columns, len(rows.texts)), strict=True))
        if not self._is_lines:
            verdicts = ({"group": label, **_verdict(verdict)} for label, verdict in groups.verdicts)
            members = self._framed({"by": text.constant(self._heading.by), "groups": SLOT}, groups.method, warnings())
            members |= self._ending(inputs, verdicts)
            text.write(text.filled(members, [[groups.observations], [f"{{{', '.join(objects)}}}"]], 1))

    def _ending(self, inputs: Inputs, verdicts: Iterable[dict[str, object]]) -> dict[str, str]:
        members = {"columns": inputs.columns, "expectations": list(verdicts)}
        return {key: self._json.constant(value) for key, value in members.items() if value}

    def _members(
        self, steps: Steps, peaks: Mapping[Axis, Mapping[str, Values]] | None
    ) -> tuple[dict[str, str], list[Iterable[object]]]:
        """What changes from step to step: a template's members, and a column for each of their slots."""
        text, rows = self._json, len(steps.texts)
        queries = text.template({query.text: SLOT for query in self._heading.queries})
        members = {"observations": SLOT, "log_evidence": SLOT, "posterior": SLOT, "summary": SLOT, "queries": queries}
        columns: list[Iterable[object]] = [
            steps.observations.tolist(),
            text.numbers(steps.evidence.logs()),
            text.posteriors(steps.beliefs.each, rows),
            text.summaries(steps.beliefs.each, rows, peaks),
            *map(text.numbers, steps.answers),
        ]
        if steps.method == MCMC:
            members["mc_errors"] = SLOT
            columns.append([text.value(_errors(self._heading, steps, row)) for row in range(rows)])
        return members, columns

    def _framed(self, members: dict[str, str], method: str, warnings: Sequence[str]) -> dict[str, str]:
        heading, constant = self._heading, self._json.constant
        front = {"title": constant(heading.problem.title or None), "method": constant(method)}
        front |= {"observations": SLOT, "source": constant(heading.source)}
        return front | members | {"warnings": constant(list(warnings))}


def _verdict(verdict: Verdict) -> dict[str, object]:
    return {"query": verdict.query, "expected": verdict.expected, "passed": verdict.passed}


def _errors(heading: Heading, steps: Steps, row: int) -> dict[str, float]:
    """Of each mean and each query, under the query's text."""
    named = {f"mean({one.axis.name})": one.summary.mean for one in steps.beliefs.each if one.summary}
    named |= {
        query.text: one
        for query, one in zip(heading.queries, steps.answers, strict=True)
        if isinstance(one, np.ndarray)
    }
    errors = {name: error_of(values[row]) for name, values in named.items()}
    return {name: error for name, error in errors.items() if error is not None and math.isfinite(error)}
