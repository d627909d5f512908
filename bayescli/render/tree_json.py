"""An update tree as JSON: the root node, with the run's own keys beside it."""

from collections.abc import Sequence

from bayescli.answers.report import Beliefs, Heading
from bayescli.answers.tree import Tree
from bayescli.model.weights import numbers_for
from bayescli.render.json_text import JsonText
from bayescli.render.terminal import Terminal


def write_tree(terminal: Terminal, heading: Heading, tree: Tree, digits: int | None, warnings: Sequence[str]) -> None:
    text = JsonText(terminal, digits)

    def members(beliefs: Beliefs | None) -> list[str]:
        if beliefs is None:
            return []
        rows = beliefs.rows
        pairs = zip(text.posteriors(beliefs.each, rows), text.summaries(beliefs.each, rows), strict=True)
        return [f'"posterior": {posterior}, "summary": {summary}' for posterior, summary in pairs]

    chances = [text.numbers(level.chances) for level in tree.levels]
    beliefs = [members(level.beliefs) for level in tree.levels]
    impossible = '"posterior": null, "summary": null'
    quoted = {word: text.value(word) for level in tree.levels for word in (level.variable, *level.outcomes)}
    frame = {"title": heading.problem.title or None, "method": tree.method, "source": heading.source}
    certain = text.numbers(numbers_for(tree.is_exact).ones(1))[0]
    parts = [
        text.value({**frame, "warnings": list(warnings)})[:-1],
        f', "observation": null, "probability": {certain}, {members(tree.root)[0]}, "children": [',
    ]
    open_nodes = 0
    for node in tree.nodes():
        if open_nodes > node.depth:
            parts.append("]}" * (open_nodes - node.depth) + ", ")
        open_nodes = node.depth + 1
        parts.append(
            f'{{"observation": {quoted[node.observation]}, "variable": {quoted[tree.levels[node.depth].variable]}, '
            f'"observed": {"true" if node.is_observed else "false"}, '
            f'"probability": {chances[node.depth][node.number]}, '
            f'{impossible if node.row is None else beliefs[node.depth][node.row]}, "children": ['
        )
    text.write(["".join(parts) + "]}" * (open_nodes + 1)])
