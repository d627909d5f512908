"""What is shown of each node of an update tree, in a table or in a graph."""

from bayescli.answers.report import Beliefs, Heading
from bayescli.answers.tree import Node, Tree
from bayescli.render.belief_columns import belief_columns
from bayescli.render.layout import Column
from bayescli.render.numbers import for_people
from bayescli.render.terminal import Terminal

_MOST_COLUMNS = 8
_MOST_SUMMARIES = 4


class TreeCells:
    def __init__(self, terminal: Terminal, heading: Heading, tree: Tree, digits: int | None) -> None:
        def columns_of(beliefs: Beliefs) -> list[Column]:
            columns = belief_columns(terminal, heading, beliefs, digits, _MOST_COLUMNS)
            return columns if heading.tabled else columns[: max(2, min(_MOST_SUMMARIES, 2 * len(beliefs.each)))]

        def rows_of(beliefs: Beliefs | None) -> list[tuple[str, ...]]:
            return [] if beliefs is None else list(zip(*(column.cells for column in columns_of(beliefs)), strict=True))

        self.headings = [column.heading for column in columns_of(tree.root)]
        self.root_name = "posterior" if tree.is_after else "prior"
        self.root = rows_of(tree.root)[0]
        self._chances = [for_people(level.chances, digits) for level in tree.levels]
        self._beliefs = [rows_of(level.beliefs) for level in tree.levels]

    def chance(self, node: Node) -> str:
        return self._chances[node.depth][node.number]

    def belief(self, node: Node) -> tuple[str, ...]:
        """Blank if it is impossible."""
        return ("",) * len(self.headings) if node.row is None else self._beliefs[node.depth][node.row]
