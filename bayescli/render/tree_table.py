"""An update tree in the terminal."""

from bayescli.answers.report import Beliefs, Heading, Inputs
from bayescli.answers.tree import Tree
from bayescli.render.belief_columns import belief_columns
from bayescli.render.layout import Column, lay_out
from bayescli.render.notes import column_notes, count_notes, note_lines, source_phrase, title_lines
from bayescli.render.numbers import for_people
from bayescli.render.terminal import Terminal

_MOST_COLUMNS = 8
_MOST_SUMMARIES = 4


def write_tree(terminal: Terminal, heading: Heading, tree: Tree, digits: int | None, inputs: Inputs) -> None:
    def columns_of(beliefs: Beliefs) -> list[Column]:
        columns = belief_columns(terminal, heading, beliefs, digits, _MOST_COLUMNS)
        return columns if heading.tabled else columns[: max(2, min(_MOST_SUMMARIES, 2 * len(beliefs.each)))]

    def rows_of(beliefs: Beliefs | None) -> list[tuple[str, ...]]:
        return [] if beliefs is None else list(zip(*(column.cells for column in columns_of(beliefs)), strict=True))

    headings = ["chance", *(column.heading for column in columns_of(tree.root))]
    chances = [for_people(level.chances, digits) for level in tree.levels]
    beliefs = [rows_of(level.beliefs) for level in tree.levels]
    labels = ["posterior" if tree.is_after else "prior"]
    rows = [("", *rows_of(tree.root)[0])]
    stems = [""]  # what stands before a node of each depth
    branch, last_branch, trunk, mark = map(terminal.glyphs, ("├── ", "└── ", "│   ", "  ◀ observed"))
    for node in tree.nodes():
        stem = stems[node.depth]
        stems[node.depth + 1 :] = [stem + ("    " if node.is_last else trunk)]
        note = mark * node.is_observed + "  (impossible)" * (node.row is None)
        labels.append(stem + (last_branch if node.is_last else branch) + terminal.text(node.observation) + note)
        belief = ("",) * (len(headings) - 1) if node.row is None else beliefs[node.depth][node.row]
        rows.append((chances[node.depth][node.number], *belief))

    columns = [Column(name, cells) for name, cells in zip(headings, zip(*rows, strict=True), strict=True)]
    notes = column_notes(inputs) + count_notes(heading.problem.model)
    if heading.sources:
        subject = "The root follows the observations" if tree.is_after else "The observations are"
        notes.insert(0, f"{subject}{source_phrase(heading)}.")
    footer = note_lines(terminal, notes)
    table = lay_out(terminal, Column("", labels), columns, indent="")
    terminal.write([*title_lines(terminal, heading), *table, *[""] * bool(footer), *footer])
