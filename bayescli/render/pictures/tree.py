"""An update tree, from left to right. Everything is measured in inches."""

import io

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from bayescli.answers.pictures.panels import MOST_LINES
from bayescli.answers.report import Beliefs, Heading
from bayescli.answers.tree import Node, Tree
from bayescli.model.weights import Floats
from bayescli.render.belief_columns import belief_columns
from bayescli.render.cell_names import cell_names
from bayescli.render.numbers import for_people
from bayescli.render.pictures.style import COLOURS, GREY, INK, PALE, breadth, label
from bayescli.render.terminal import Terminal

_ROW, _GAP, _MARGIN, _CHARACTER, _LINE = 0.68, 0.55, 0.2, 0.078, 0.2
_MOST_SUMMARIES = 2
_OBSERVED = "#000000"


def figure_of_tree(heading: Heading, tree: Tree, digits: int | None) -> Figure:
    digits = 3 if digits is None and not tree.is_exact else digits
    has_bars = tree.root.table is not None and tree.root.table.shape[1] <= MOST_LINES
    chances = [for_people(level.chances, digits) for level in tree.levels]
    beliefs = [_described(heading, one, digits, has_bars) for one in [*(at.beliefs for at in tree.levels), tree.root]]
    nodes = [Node(-1, 0, 0, "posterior" if tree.is_after else "prior", True, False), *tree.nodes()]
    heads = [
        label(one.observation, 24) + (f"  ({label(chances[one.depth][one.number], 20)})" if one.depth >= 0 else "")
        for one in nodes
    ]
    feet = ["impossible" if one.row is None else beliefs[one.depth][one.row][0] for one in nodes]
    box = _CHARACTER * max(14, *(1.12 * breadth(head) for head in heads), *(0.92 * breadth(one) for one in feet))
    parents, rows = _layout(nodes)
    names = [label(name, 56) for name in cell_names(heading.tabled, with_owner=True)] if has_bars else []
    is_marked = any(one.is_observed for one in nodes)
    note = (
        "In brackets, the chance of each branch; under it, belief after it." + " The observed path is bold." * is_marked
    )
    width = max(7.0, 2 * _MARGIN + (len(tree.levels) + 1) * (box + _GAP) - _GAP)
    top = 0.85 + _LINE * len(names)
    height = top + _ROW * (max(rows) + 1)
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    axes.text(_MARGIN, 0.32, label(" ".join(heading.problem.title.split()) or "Update tree", int(width * 8)), size=13)
    axes.text(_MARGIN, 0.56, note, size=8.5, color=INK)
    boxes, colours, branches = [], [], []

    def bar(x: float, y: float, length: float, colour: str) -> None:
        boxes.append([(x, y - 0.055), (x + length, y - 0.055), (x + length, y + 0.055), (x, y + 0.055)])
        colours.append(colour)

    for at, name in enumerate(names):
        bar(_MARGIN, 0.76 + _LINE * at, 0.22, COLOURS[at])
        axes.text(_MARGIN + 0.3, 0.76 + _LINE * at, name, va="center", size=9)
    for node, head, foot, parent, row in zip(nodes, heads, feet, parents, rows, strict=True):
        x, y = _MARGIN + (node.depth + 1) * (box + _GAP), top + _ROW * (row + 0.45)
        ink, weight = GREY if node.row is None else "black", "bold" if node.is_observed else "normal"
        axes.text(x, y - (0.1 if has_bars else 0.07), head, size=9, color=ink, weight=weight)
        axes.text(
            x, y + (0.2 if has_bars else 0.16), foot, size=8.5, color=ink, weight=weight if not has_bars else "normal"
        )
        shares = np.zeros(0) if node.row is None else beliefs[node.depth][node.row][1]
        for start, share, colour in zip(shares.cumsum() - shares, shares, COLOURS, strict=False):
            bar(x + box * start, y, box * share, colour)
        if node.depth >= 0:
            above, fork = top + _ROW * (rows[parent] + 0.45), x - _GAP / 2
            end = x - 0.05 if len(shares) else x + box
            branches.append(
                (node.is_observed, [(x - _GAP + 0.05 * has_bars, above), (fork, above), (fork, y), (end, y)])
            )
        elif not len(shares):
            branches.append((is_marked, [(x, y), (x + box, y)]))
    axes.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors="white", linewidths=0.5))
    for is_observed, colour, thickness in ((False, PALE, 1.1), (True, _OBSERVED, 2.2)):
        paths = [path for kind, path in branches if kind == is_observed]
        axes.add_collection(LineCollection(paths, colors=colour, linewidths=thickness))
    return figure


def _described(
    heading: Heading, beliefs: Beliefs | None, digits: int | None, has_bars: bool
) -> list[tuple[str, Floats]]:
    """Each row's text, and the shares of its bar."""
    if beliefs is None:
        return []
    if has_bars and (table := beliefs.table) is not None:
        texts = (" · ".join(label(one, 15) for one in for_people(table[row], digits)) for row in range(len(table)))
        return list(zip(texts, np.exp(table.logs()), strict=True))
    columns = belief_columns(Terminal(io.StringIO()), heading, beliefs, digits, MOST_LINES)[:_MOST_SUMMARIES]
    cells = ([f"{label(column.heading, 20)} {label(cell, 20)}" for cell in column.cells] for column in columns)
    return [(", ".join(row), np.zeros(0)) for row in zip(*cells, strict=True)]


def _layout(nodes: list[Node]) -> tuple[list[int], list[float]]:
    """Each node's parent and row. Ends have a row each, and a parent is midway between its children."""
    latest: dict[int, int] = {}
    parents, children = [], [list[int]() for _ in nodes]
    for at, node in enumerate(nodes):
        latest[node.depth] = at
        parents.append(latest.get(node.depth - 1, 0))
        children[parents[-1]] += [at] * bool(at)
    rows: list[float] = (np.cumsum([not own for own in children]) - 1.0).tolist()
    for at, own in reversed(list(enumerate(children))):
        rows[at] = (rows[own[0]] + rows[own[-1]]) / 2 if own else rows[at]
    return parents, rows
