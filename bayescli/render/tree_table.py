"""An update tree in the terminal."""

from collections.abc import Sequence

from bayescli.answers.overview import leaders
from bayescli.answers.report import Heading
from bayescli.answers.tree import Tree
from bayescli.model.weights import Weights
from bayescli.render.layout import Column, lay_out
from bayescli.render.numbers import for_people
from bayescli.render.run_table import count_notes, source_phrase, title_lines
from bayescli.render.terminal import Terminal

_MOST_COLUMNS = 8
_LONGEST_LEADER = 30


def write_tree(terminal: Terminal, heading: Heading, tree: Tree, digits: int | None) -> None:
    names = heading.problem.model.hypotheses.names
    chances = [for_people(level.chances, digits) for level in tree.levels]
    beliefs = [_beliefs(terminal, names, level.posteriors, digits) for level in tree.levels]
    labels = ["posterior" if tree.is_after else "prior"]
    rows = [["", *_beliefs(terminal, names, tree.root, digits)[0]]]
    stems = [""]  # what stands before a node of each depth
    branch, last_branch, trunk, mark = map(terminal.glyphs, ("├── ", "└── ", "│   ", "  ◀ observed"))
    for node in tree.nodes():
        stem = stems[node.depth]
        stems[node.depth + 1 :] = [stem + ("    " if node.is_last else trunk)]
        note = mark * node.is_observed + "  (impossible)" * (node.row is None)
        labels.append(stem + (last_branch if node.is_last else branch) + terminal.text(node.observation) + note)
        belief = [""] * (len(rows[0]) - 1) if node.row is None else beliefs[node.depth][node.row]
        rows.append([chances[node.depth][node.number], *belief])

    headings = ["chance", *(map(terminal.text, names) if len(names) <= _MOST_COLUMNS else ["leader", "posterior"])]
    columns = [Column(name, cells) for name, cells in zip(headings, zip(*rows, strict=True), strict=True)]
    notes = count_notes(heading.problem.model)
    if heading.sources:
        subject = "The root follows the observations" if tree.is_after else "The observations are"
        notes.insert(0, f"{subject}{source_phrase(heading)}.")
    footer = [terminal.styled(line, "dim") for note in notes for line in terminal.wrapped(note)]
    table = lay_out(terminal, Column("", labels), columns, indent="")
    terminal.write([*title_lines(terminal, heading), *table, *[""] * bool(footer), *footer])


def _beliefs(terminal: Terminal, names: Sequence[str], posteriors: Weights, digits: int | None) -> list[Sequence[str]]:
    """Each row's cells: every hypothesis or, among many, the one that leads."""
    if len(names) <= _MOST_COLUMNS:
        return list(zip(*[iter(for_people(posteriors, digits))] * len(names), strict=True))
    top, chances = leaders(posteriors)
    shown = [terminal.shortened(terminal.text(names[at]), _LONGEST_LEADER) for at in top]
    return list(zip(shown, for_people(chances, digits), strict=True))
