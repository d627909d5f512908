"""An update tree for Mermaid or Graphviz: chances on the edges, and beliefs in the nodes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bayescli.answers.report import Heading
from bayescli.answers.tree import Tree
from bayescli.render.terminal import Terminal
from bayescli.render.tree_cells import TreeCells

# Mermaid reads Markdown, HTML, mathematics, icons and some keywords even between quotes, so all else is a code.
_MERMAID_SPECIAL = re.compile(
    r"[!-'*+;<>@\[-`{-~°¶]|\A[\s=-]|\s\Z|(?<=\s)\s|(?<=direction)\s|:(?! )|\.(?![0-9])|(?<=[0-9])\)"
)
# Some versions look for these after they have undone the codes, so an invisible word joiner goes in between.
_MERMAID_PAIR = re.compile(r"(?<=\$)(?=\$)|(?<=:)(?=fa-)|(?<=\\)(?=n)|(?<=ﬂ)(?=°)|(?<=¶)(?=ß)")
_PLAIN_TITLE = re.compile(r'[^"#$%&<>\\°¶]+')
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
_DOT_PIECE = 2000  # characters; Graphviz takes no longer string than 16 kB


class _Branch(NamedTuple):
    parent: int
    child: int
    edge: Sequence[str]  # lines of text
    node: Sequence[str]
    is_observed: bool
    is_possible: bool


def write_graph(terminal: Terminal, heading: Heading, tree: Tree, digits: int | None, output: str) -> None:
    cells = TreeCells(terminal, heading, tree, digits)
    title = terminal.text(" ".join(heading.problem.title.splitlines()))
    root = [cells.root_name, *_belief_lines(cells, cells.root)]
    terminal.write((_mermaid if output == "mermaid" else _dot)(title, root, _branches(terminal, tree, cells)))


def _belief_lines(cells: TreeCells, belief: Sequence[str]) -> list[str]:
    return [f"{name}: {cell}" for name, cell in zip(cells.headings, belief, strict=True)]


def _branches(terminal: Terminal, tree: Tree, cells: TreeCells) -> Iterator[_Branch]:
    path = [0]  # the latest node of each depth
    for number, node in enumerate(tree.nodes(), 1):
        path[node.depth + 1 :] = [number]
        edge = [terminal.text(node.observation), cells.chance(node), *["(observed)"] * node.is_observed]
        lines = ["impossible"] if node.row is None else _belief_lines(cells, cells.belief(node))
        yield _Branch(path[node.depth], number, edge, lines, node.is_observed, node.row is not None)


def _mermaid(title: str, root: Sequence[str], branches: Iterable[_Branch]) -> Iterator[str]:
    def quoted(lines: Sequence[str]) -> str:
        parted = (_MERMAID_PAIR.sub("\u2060", line) for line in lines)
        return '"' + "<br>".join(_MERMAID_SPECIAL.sub(lambda found: f"#{ord(found[0])};", one) for one in parted) + '"'

    if _PLAIN_TITLE.fullmatch(title):
        yield from ("---", f'title: "{title}"', "---")
    elif title:  # no escape means the same in the title of every version
        root = [title, *root]
    yield from ("flowchart LR", f"  n0[{quoted(root)}]")
    for parent, child, edge, node, is_observed, is_possible in branches:
        arrow = "==>" if is_observed else "-->" if is_possible else "-.->"
        kind = ":::impossible" if not is_possible else ":::observed" * is_observed
        yield f"  n{parent} {arrow}|{quoted(edge)}| n{child}[{quoted(node)}]{kind}"
    yield from ("  classDef observed stroke-width:3px", "  classDef impossible fill:none,stroke-dasharray:4")


def _dot(title: str, root: Sequence[str], branches: Iterable[_Branch]) -> Iterator[str]:
    def quoted(lines: Sequence[str]) -> str:
        text = "\n".join(lines)
        pieces = (text[at : at + _DOT_PIECE].translate(_DOT_ESCAPES) for at in range(0, len(text), _DOT_PIECE))
        return '"' + '" + "'.join(pieces) + '"'

    yield "digraph {"
    yield f"  graph [rankdir=LR, fontname=Helvetica, labelloc=t, label={quoted([title])}]"
    yield "  node [shape=box, fontname=Helvetica, fontsize=11]"
    yield "  edge [fontname=Helvetica, fontsize=10]"
    yield f"  n0 [label={quoted(root)}]"
    for parent, child, edge, node, is_observed, is_possible in branches:
        look = ", penwidth=3" * is_observed + ", style=dashed" * (not is_possible)
        yield f"  n{child} [label={quoted(node)}{look}]"
        yield f"  n{parent} -> n{child} [label={quoted(edge)}{look}]"
    yield "}"
