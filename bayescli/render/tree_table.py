"""An update tree as a table."""

from bayescli.answers.report import Heading, Inputs
from bayescli.answers.tree import Tree
from bayescli.render.layout import Column, lay_out
from bayescli.render.notes import column_notes, count_notes, note_lines, source_phrase, title_lines
from bayescli.render.terminal import Terminal
from bayescli.render.tree_cells import TreeCells


def write_tree(terminal: Terminal, heading: Heading, tree: Tree, digits: int | None, inputs: Inputs) -> None:
    cells = TreeCells(terminal, heading, tree, digits)
    headings = ["chance", *cells.headings]
    labels = [cells.root_name]
    rows = [("", *cells.root)]
    stems = [""]  # what stands before a node of each depth
    branch, last_branch, trunk, mark = map(terminal.glyphs, ("├── ", "└── ", "│   ", "  ◀ observed"))
    for node in tree.nodes():
        stem = stems[node.depth]
        stems[node.depth + 1 :] = [stem + ("    " if node.is_last else trunk)]
        note = mark * node.is_observed + "  (impossible)" * (node.row is None)
        stem += last_branch if node.is_last else branch
        labels.append(terminal.nested(stem, terminal.text(node.observation) + note))
        rows.append((cells.chance(node), *cells.belief(node)))

    columns = [Column(name, column) for name, column in zip(headings, zip(*rows, strict=True), strict=True)]
    notes = column_notes(inputs) + count_notes(heading.problem.model)
    if heading.sources:
        subject = "The root follows the observations" if tree.is_after else "The observations are"
        notes.insert(0, f"{subject}{source_phrase(heading)}.")
    footer = note_lines(terminal, notes)
    table = lay_out(terminal, Column("", labels), columns, indent="")
    terminal.write([*title_lines(terminal, heading), *table, *[""] * bool(footer), *footer])
