"""The results of `bayes check` as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from bayescli.answers.check import Result, Status
from bayescli.answers.expectations import Verdict
from bayescli.render.json_text import JsonText
from bayescli.render.terminal import Terminal


def write_results(terminal: Terminal, results: Sequence[Result]) -> None:
    text = JsonText(terminal, None)
    counts = Counter(result.status for result in results)
    summary = {"problems": len(results), **{status: counts[status] for status in get_args(Status)}}
    problems = ", ".join(_problem(text, result) for result in results)
    terminal.write([f'{{"summary": {text.value(summary)}, "problems": [{problems}]}}'])


def _problem(text: JsonText, result: Result) -> str:
    error = result.error and {
        "line": result.error.place and result.error.place.line_number,
        "message": result.error.cause,
        "remedy": result.error.remedy,
    }
    members = {"file": result.path, "title": result.title or None, "status": result.status, "error": error}
    expectations = ", ".join(_expectation(text, verdict) for verdict in result.verdicts)
    return f'{text.value({**members, "warnings": list(result.warnings)})[:-1]}, "expectations": [{expectations}]}}'


def _expectation(text: JsonText, verdict: Verdict) -> str:
    members = {"query": verdict.query, "line": verdict.line, "passed": verdict.passed, "expected": verdict.expected}
    return f'{text.value(members)[:-1]}, "actual": {text.numbers(verdict.actual)[0]}}}'
