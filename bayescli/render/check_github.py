"""The results of `bayes check` as GitHub Actions annotations, which show beside the lines of a pull request."""

import os

from bayescli.answers.check import Result
from bayescli.render.messages import mismatch
from bayescli.render.terminal import Terminal


def annotations(terminal: Terminal, result: Result) -> list[str]:
    faults = [(verdict.line, mismatch(verdict)) for verdict in result.verdicts if not verdict.holds]
    if error := result.error:
        faults.append(
            (error.place.line_number if error.place else None, "; ".join(filter(None, [error.cause, error.remedy])))
        )
    path = _escaped(terminal, _from_workspace(result.path)).replace(":", "%3A").replace(",", "%2C")
    lines = []
    for number, message in faults:
        line = f",line={number}" if number else ""
        lines.append(f"::error file={path}{line},title=bayes check::{_escaped(terminal, message)}")
    return lines


def _from_workspace(path: str) -> str:
    """GitHub finds a file by its path from the repository's root, wherever the step runs."""
    workspace = os.path.join(os.path.abspath(os.environ.get("GITHUB_WORKSPACE") or os.curdir), "")
    absolute = os.path.abspath(path)
    return absolute.removeprefix(workspace).replace(os.sep, "/") if absolute.startswith(workspace) else path


def _escaped(terminal: Terminal, text: str) -> str:
    return terminal.text(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
