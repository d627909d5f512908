"""Models side by side: as a table, as JSON or as CSV."""

import math

import numpy as np

from bayescli.answers.compare import Comparison
from bayescli.answers.values import Values
from bayescli.model.errors import counted
from bayescli.render.csv_text import cell
from bayescli.render.json_text import SLOT, JsonText
from bayescli.render.layout import Column, lay_out
from bayescli.render.notes import note_lines
from bayescli.render.numbers import for_people, for_programs
from bayescli.render.terminal import Terminal

_KINDS = ("waic", "loo")


def _numbers(comparison: Comparison) -> dict[str, Values]:
    models = comparison.candidates
    columns: dict[str, Values] = {"log_evidence": np.array([one.log_evidence for one in models])}
    columns |= {"bayes_factor": comparison.factors, "probability": comparison.probabilities}
    for kind in _KINDS:
        columns[kind], columns[f"{kind}_se"] = np.array([one.scores[kind] for one in models]).T
    columns["loo_difference"], columns["loo_difference_se"] = np.array(comparison.loo_differences).T
    return columns


def write_table(terminal: Terminal, comparison: Comparison, digits: int | None) -> None:
    models, places = comparison.candidates, 2 if digits is None else digits
    has_evidence = not any(math.isnan(one.log_evidence) for one in models)
    columns = []
    if has_evidence:
        columns = [
            Column("log evidence", [f"{one.log_evidence:.{places}f}" for one in models]),
            Column("Bayes factor", for_people(comparison.factors, digits, are_probabilities=False)),
            Column("probability", for_people(comparison.probabilities, digits)),
        ]
    scores = {kind: [one.scores[kind] for one in models] for kind in _KINDS}
    for kind, own in {**scores, "loo - best": comparison.loo_differences}.items():
        pairs = ([f"{part:.{places}f}" for part in one if part == part] for one in own)
        columns.append(Column(kind, [terminal.glyphs(" ± ").join(pair) or "-" for pair in pairs]))
    methods = ", ".join(dict.fromkeys(one.method for one in models))
    notes = [f"{counted(models[0].observations, 'observation')}; method: {methods}."]
    notes += ["Bayes factors are against the best model, and the probabilities start from equal ones."] * has_evidence
    notes.append("waic and loo are expected log predictive densities, with their standard errors: higher is better.")
    if any(math.isnan(error) and not math.isnan(value) for value, error in comparison.loo_differences):
        notes.append("A difference has no standard error where the rows of the two models cannot be paired.")
    table = lay_out(terminal, Column("model", [terminal.text(one.path) for one in models]), columns)
    terminal.write([*table, "", *note_lines(terminal, notes)])


def write_json(terminal: Terminal, comparison: Comparison, digits: int | None) -> None:
    text, models, numbers = JsonText(terminal, digits), comparison.candidates, _numbers(comparison)
    names = zip(*(map(text.value, (one.path, one.title or None, one.method)) for one in models), strict=True)
    members = dict.fromkeys(["file", "title", "method", *numbers], SLOT)
    objects = ", ".join(text.filled(members, [*names, *map(text.numbers, numbers.values())], len(models)))
    warnings = text.value([warning for one in models for warning in one.warnings])
    text.write([f'{{"observations": {models[0].observations}, "models": [{objects}], "warnings": {warnings}}}'])


def write_csv(terminal: Terminal, comparison: Comparison, digits: int | None) -> None:
    numbers = _numbers(comparison)
    names = (f"{cell(one.path)},{one.method}" for one in comparison.candidates)
    rows = zip(names, *(for_programs(values, digits) for values in numbers.values()), strict=True)
    terminal.write([",".join(["file", "method", *numbers]), *map(",".join, rows)])
