"""`bayes check`"""

import os
import sys
from collections.abc import Sequence

from bayescli.answers.check import Checking, Result, check_paths
from bayescli.answers.workers import Spread
from bayescli.api.loading import read_settings, refuse_unused
from bayescli.cli.progress import progress
from bayescli.cli.talk import warn
from bayescli.data.replacing import as_input_errors, output_file, refuse_unwritable
from bayescli.model.errors import InputError, UntrustedError, counted, listed, whole_file
from bayescli.model.method import Method
from bayescli.parse.files import SUFFIXES, find_problems
from bayescli.render.check_github import annotations
from bayescli.render.check_table import result_lines, summary_line
from bayescli.render.terminal import Terminal


def check_problems(
    paths: Sequence[str],
    settings: Sequence[str],
    exact: bool,
    spread: Spread,
    method: Method,
    output: str,
    junit: str | None,
) -> int:
    overrides = read_settings(settings)
    if junit is not None:
        _prepare_junit(junit)
    terminal = Terminal(sys.stdout)
    # The runner reads annotations from either stream, and JSON must have stdout to itself.
    annotated = Terminal(sys.stderr) if output == "json" else terminal
    results: list[Result] = []
    warnings: list[str] = []
    with progress(lambda: f"{counted(len(results), 'problem')} checked"):
        for result in check_paths(paths, Checking(overrides, exact, spread, method), warnings):
            results.append(result)
            if output == "table":
                terminal.write(result_lines(terminal, result))
            warn(result.warnings)
            if os.environ.get("GITHUB_ACTIONS") == "true":
                annotated.write(annotations(annotated, result))
    warn(warnings)
    if not results:
        remedy = "problem files end in .yaml or .yml; hidden folders are not searched"
        raise InputError(f"no problem was found in {listed(paths)}", None, remedy)
    folders = [path for path in paths if os.path.isdir(path)] if len(paths) > 1 else []
    warn(f"no problem was found in {folder}" for folder in folders if next(find_problems([folder]), None) is None)

    if output == "json":
        from bayescli.render.check_json import write_results

        write_results(terminal, results)
    else:
        terminal.write(["", summary_line(terminal, results)])
    if junit is not None:
        from bayescli.render.check_junit import junit_xml

        with output_file(junit) as file:
            file.write(junit_xml(results))
    statuses = {result.status for result in results}
    if "error" in statuses:
        return 3 if all(isinstance(result.error, UntrustedError | None) for result in results) else 2
    refuse_unused(overrides, (name for result in results for name in result.constants))
    return 1 if "failed" in statuses else 3 if "inconclusive" in statuses else 0


def _prepare_junit(path: str) -> None:
    if path.lower().endswith(SUFFIXES):
        remedy = "name the report first, like --junit report.xml"
        raise InputError("--junit would overwrite what looks like a problem file", whole_file(path), remedy)
    with as_input_errors(path):
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    refuse_unwritable(path)
