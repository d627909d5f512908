"""The title above a result, and the small print below it."""

from collections.abc import Iterable

from bayescli.answers.report import Heading, Inputs, Sampling
from bayescli.model.errors import counted, listed
from bayescli.model.problem import Model
from bayescli.render.terminal import Terminal

_SOURCES = {
    "file": "the file",
    "file evidence": "the file's evidence",
    "stdin": "standard input",
    "state": "the state",
    "data": "--data",
}
_MOST_TOTALS = 6


def title_lines(terminal: Terminal, heading: Heading) -> list[str]:
    title = " ".join(heading.problem.title.splitlines())
    return [*(terminal.styled(line, "title") for line in terminal.wrapped(title)), ""] if title else []


def note_lines(terminal: Terminal, notes: Iterable[str]) -> list[str]:
    return [terminal.styled(line, "dim") for note in notes for line in terminal.wrapped(note)]


def source_phrase(heading: Heading) -> str:
    return " from " + " and ".join(_SOURCES.get(name, name) for name in heading.sources) if heading.sources else ""


def sampling_notes(sampling: Sampling | None) -> list[str]:
    if sampling is None:
        return []
    seed, chains, draws, divergences, r_hat, bulk, tail = sampling
    if divergences is None:
        return [f"{chains * draws:,} draws straight from the priors, with seed {seed}."]
    sizes = f"ESS at least {bulk:,.0f} (bulk) and {tail:,.0f} (tail)"
    return [
        f"{chains} chains of {draws:,} draws, with seed {seed}: R-hat at most {r_hat:.3f}, {sizes},"
        f" {counted(divergences, 'divergence')}. Each number ends where its Monte Carlo error begins."
    ]


def input_notes(inputs: Inputs) -> list[str]:
    held = (
        [] if inputs.resumed is None else [f"The state held {counted(inputs.resumed, 'observation')} before this run."]
    )
    return held + column_notes(inputs)


def column_notes(inputs: Inputs) -> list[str]:
    name = next(iter(inputs.tables)) if len(inputs.tables) == 1 else f"{len(inputs.tables):,} tables"
    return [f"Columns used of {name}: {listed(inputs.columns, most=20)}."] if inputs.tables else []


def count_notes(model: Model) -> list[str]:
    """What counts were divided by, so that a forgotten percent sign is noticed."""
    notes = []
    for parameter in model.parameters:
        if parameter.prior_total not in (None, 1):
            owner = "" if parameter.name == "hypothesis" else f" of {parameter.name}"
            notes.append(f"The priors{owner} are counts, divided by {parameter.prior_total:,}.")
    if any(variable.weight != 1 for variable in model.variables):
        notes.append("Each likelihood is raised to the power of its weight.")
    for variable in model.variables:
        if variable.law.op != "counts":
            continue
        names, all_totals = model.hypotheses.names, variable.law.value.totals
        rows = [(name, total) for name, total in zip(names, all_totals, strict=True) if total not in (None, 1)]
        if not rows:
            continue
        totals = ", ".join(f"{total:,} ({name})" for name, total in rows[:_MOST_TOTALS])
        totals += f" and so on for {len(rows) - _MOST_TOTALS:,} more" if len(rows) > _MOST_TOTALS else ""
        if len(set(all_totals)) == 1:
            totals = f"their total, {all_totals[0]:,}"
        subject = "Counts" if len(model.variables) == 1 else f"Counts of {variable.name}"
        notes.append(f"{subject} are divided by {totals}{', and used up as they are drawn' * variable.is_urn}.")
    return notes
