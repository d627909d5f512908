"""The groups of --by in the terminal: a line for each."""

from bayescli.answers.groups import Groups
from bayescli.answers.report import Heading, Inputs
from bayescli.model.errors import counted
from bayescli.render.belief_columns import belief_columns
from bayescli.render.layout import GAP, Column, lay_out
from bayescli.render.notes import count_notes, input_notes, note_lines, source_phrase, title_lines
from bayescli.render.numbers import answers_for_people
from bayescli.render.terminal import Terminal

_MOST_HYPOTHESES = 6


def write_groups(terminal: Terminal, heading: Heading, groups: Groups, digits: int | None, inputs: Inputs) -> None:
    labels: list[str] = []
    cells: dict[tuple[bool, str, int], list[str]] = {}  # by whether the column must be shown, and its heading
    for rows in groups.rows():
        beliefs = belief_columns(terminal, heading, rows.beliefs, digits, _MOST_HYPOTHESES)
        answers = [
            Column(
                terminal.text(query.text),
                [terminal.text(terminal.glyphs(one)) for one in answers_for_people(values, digits, query.kind)],
            )
            for query, values in zip(heading.queries, rows.answers, strict=True)
        ]
        seen = Column("seen", [f"{count:,}" for count in rows.observations.tolist()])
        needed = 1 + (len(beliefs) if heading.tabled and not rows.beliefs.each[0].summary else len(rows.beliefs.each))
        headings: list[str] = []
        for at, column in enumerate([seen, *(one for one in beliefs if one not in answers), *answers]):
            key = (at < needed or column in answers, column.heading, headings.count(column.heading))
            headings.append(column.heading)
            known = cells.setdefault(key, [])
            known += [""] * (len(labels) - len(known)) + list(column.cells)  # a group may lack a member of `for`
        labels += map(terminal.text, rows.texts)
    columns = {key: Column(key[1], own + [""] * (len(labels) - len(own))) for key, own in cells.items()}
    first = Column(terminal.text(heading.by), labels)
    for key in reversed([key for key in columns if not key[0]]):  # rather than take more than a line for a group
        if 2 + first.width + sum(len(GAP) + column.width for column in columns.values()) > terminal.width:
            del columns[key]
    count = f"{counted(groups.observations, 'observation')} in {counted(len(groups), 'group')}"
    notes = [f"{count}{source_phrase(heading)}; method: {groups.method}.", *input_notes(inputs)]
    table = [*lay_out(terminal, first, list(columns.values())), ""] if labels else []
    terminal.write(
        [*title_lines(terminal, heading), *table, *note_lines(terminal, notes + count_notes(heading.problem.model))]
    )
