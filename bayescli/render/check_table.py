"""The results of `bayes check` in the terminal."""

from collections import Counter
from collections.abc import Sequence

from bayescli.answers.check import Result, Status
from bayescli.model.errors import counted
from bayescli.render.messages import error_lines, mismatch
from bayescli.render.terminal import Style, Terminal

_MARKS: dict[Status, tuple[str, Style]] = {
    "passed": ("ok", "green"),
    "failed": ("FAILED", "red"),
    "error": ("ERROR", "red"),
    "inconclusive": ("inconclusive", "yellow"),
    "unchecked": ("no expect", "yellow"),
}
_MARK_WIDTH = 11


def result_lines(terminal: Terminal, result: Result) -> list[str]:
    mark, style = _MARKS[result.status]
    lines = [terminal.styled(mark, style) + " " * max(1, _MARK_WIDTH - len(mark)) + terminal.text(result.path)]
    for verdict in result.verdicts:
        if not verdict.holds:
            lines += terminal.wrapped(f"line {verdict.line}: {mismatch(verdict)}", "    ", "  ")
    return lines + ([f"  {line}" for line in error_lines(terminal, result.error)] if result.error else [])


def summary_line(terminal: Terminal, results: Sequence[Result]) -> str:
    counts = Counter(result.status for result in results)
    parts = [f"{counts['passed']:,} passed", f"{counts['failed']:,} failed"]
    parts += [counted(counts["error"], "error")] * bool(counts["error"])
    parts += [f"{counts['inconclusive']:,} inconclusive"] * bool(counts["inconclusive"])
    parts += [f"{counts['unchecked']:,} without expectations"] * bool(counts["unchecked"])
    summary = f"{counted(len(results), 'problem')}: {', '.join(parts)}"
    return terminal.styled(
        summary, "red" if counts["failed"] or counts["error"] else "yellow" if counts["inconclusive"] else "green"
    )
