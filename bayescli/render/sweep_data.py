"""A sweep for programs: every point, as CSV or as JSON."""

import math
from itertools import product, repeat

from bayescli.answers.sweep.sweeping import SweepReport
from bayescli.answers.swept import Swept
from bayescli.answers.values import Values
from bayescli.model.rough import error_of
from bayescli.model.weights import Weights
from bayescli.render.csv_text import cell
from bayescli.render.json_text import SLOT, JsonText
from bayescli.render.numbers import for_programs
from bayescli.render.terminal import Terminal


def _settings(swept: Swept) -> list[tuple[str, ...]]:
    """[constant][point]. They are never rounded, which could make two points one."""
    texts = ([text.removesuffix(".0") for text in for_programs(one.values)] for one in swept.constants)
    return list(zip(*product(*texts), strict=True))


def _objects(values: Values) -> list[object]:
    return [] if isinstance(values, Weights) or values.dtype != object else values.tolist()


def write_csv(terminal: Terminal, report: SweepReport, digits: int | None) -> None:
    swept, columns = report.swept, []
    for values in swept.answers:
        texts, has_text = for_programs(values, digits), any(isinstance(one, str | list) for one in _objects(values))
        columns.append(list(map(cell, texts)) if has_text else texts)
    names = [*(one.name for one in swept.constants), *(query.text for query in swept.queries), "source"]
    rows = zip(*_settings(swept), *columns, repeat(report.heading.source))
    terminal.write([",".join(map(cell, names)), *map(",".join, rows)])


def write_json(terminal: Terminal, report: SweepReport, digits: int | None) -> None:
    text, swept = JsonText(terminal, digits), report.swept
    names, settings = [one.name for one in swept.constants], _settings(swept)
    members = {
        "constants": text.template(dict.fromkeys(names, SLOT)),
        "queries": text.template({query.text: SLOT for query in swept.queries}),
    }
    columns = [*settings, *map(text.numbers, swept.answers)]
    if any(errors := _errors(swept, len(settings[0]))):
        members["mc_errors"] = SLOT
        columns.append(list(map(text.value, errors)))
    facts = {
        "title": swept.title or None,
        "method": ", ".join(report.methods),
        "observations": report.observations[0] if len(report.observations) == 1 else None,
        "source": report.heading.source,
        "swept": names,
    }
    ending = {"columns": report.inputs.columns} if report.inputs.columns else {}
    whole = {key: text.constant(value) for key, value in facts.items()} | {"points": f"[{SLOT}]"}
    whole |= {key: text.constant(value) for key, value in {**ending, "warnings": list(report.warnings)}.items()}
    text.write(text.filled(whole, [[", ".join(text.filled(members, columns, len(settings[0])))]], 1))


def _errors(swept: Swept, size: int) -> list[dict[str, float]]:
    errors: list[dict[str, float]] = [{} for _ in range(size)]
    for query, values in zip(swept.queries, swept.answers, strict=True):
        for point, error in enumerate(map(error_of, _objects(values))):
            if error is not None and math.isfinite(error):
                errors[point][query.text] = error
    return errors
