"""An update tree as JSON: the root node, with the run's own keys beside it."""

from collections.abc import Sequence

from bayescli.answers.report import Heading
from bayescli.answers.tree import Tree
from bayescli.render.run_json import JsonText
from bayescli.render.terminal import Terminal


def write_tree(terminal: Terminal, heading: Heading, tree: Tree, digits: int | None, warnings: Sequence[str]) -> None:
    text = JsonText(terminal, heading.problem.model.hypotheses.names, digits)
    chances = [text.numbers(level.chances) for level in tree.levels]
    posteriors = [list(text.rows(text.posterior, level.posteriors)) for level in tree.levels]
    quoted = {word: text.value(word) for level in tree.levels for word in (level.variable, *level.outcomes)}
    frame = {"title": heading.problem.title or None, "method": heading.method, "source": heading.source}
    parts = [
        text.value({**frame, "warnings": list(warnings)})[:-1],
        f', "observation": null, "probability": {text.numbers(tree.root.ones(1))[0]}',
        f', "posterior": {next(text.rows(text.posterior, tree.root))}, "children": [',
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
            f'"posterior": {"null" if node.row is None else posteriors[node.depth][node.row]}, "children": ['
        )
    terminal.write(["".join(parts) + "]}" * (open_nodes + 1)])
