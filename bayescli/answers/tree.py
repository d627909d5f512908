"""Every way that the next few observations could go."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from bayescli.data.batch import Batch, Tally
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model import limits
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.problem import Model, Outcome
from bayescli.model.weights import Mask, Weights
from bayescli.parse.vocabulary import Vocabulary


class Level(NamedTuple):
    """The children of every possible node above, parent by parent, with one child for each outcome."""

    variable: str
    outcomes: Sequence[str]
    chances: Weights  # [node]: given the path so far
    is_possible: Mask  # [node]
    posteriors: Weights  # [possible node, hypothesis]
    observed: int | None  # the node on the observed path


class Node(NamedTuple):
    depth: int  # its level's position
    number: int  # among that level's nodes
    row: int | None  # of its posterior; None if it is impossible
    observation: str
    is_last: bool  # among its siblings
    is_observed: bool


class Tree(NamedTuple):
    root: Weights  # [1, hypothesis]
    is_after: bool  # the root is the posterior, and not the prior
    levels: Sequence[Level]

    def nodes(self) -> Iterator[Node]:
        """Depth first."""
        rows = [np.where(level.is_possible, level.is_possible.cumsum() - 1, -1).tolist() for level in self.levels]

        def children(depth: int, parent_row: int) -> list[Node]:
            if depth == len(self.levels):
                return []
            level = self.levels[depth]
            last = (parent_row + 1) * len(level.outcomes) - 1
            return [
                Node(
                    depth, at, None if rows[depth][at] < 0 else rows[depth][at], text, at == last, at == level.observed
                )
                for at, text in zip(range(last, -1, -1), reversed(level.outcomes), strict=False)
            ]

        waiting = children(0, 0)
        while waiting:
            node = waiting.pop()
            yield node
            if node.row is not None:
                waiting += children(node.depth + 1, node.row)


def choose_turns(model: Model, names: Sequence[str], depth: int, file: Place) -> list[int]:
    """The variable of each level: those named, or else all of them, take turns."""
    variables = Vocabulary(model).variables
    if not variables:
        remedy = "add a `likelihood` table: evidence that brings its own likelihood has no other outcomes"
        raise InputError("a tree needs an observed variable, and this problem has none", file, remedy)
    if depth > limits.TREE_DEPTH:
        raise InputError(f"the depth is past the limit of {limits.TREE_DEPTH}", None, "use a smaller --depth")
    chosen = []
    for name in names:
        if (position := variables.find(name)) is None:
            remedy = variables.advice(name, "observed variables")
            raise InputError(f"--variable: {quoted(name)} is not an observed variable", None, remedy)
        chosen.append(position)
    return list(islice(cycle(chosen or range(len(variables))), depth))


class ObservedPath:
    """Each level takes the next observation of its own variable."""

    def __init__(self, turns: Sequence[int]) -> None:
        self._turns = turns
        self._seen: dict[int, list[int]] = {variable: [] for variable in turns}

    def watch(self, batches: Iterable[Batch | None]) -> Iterator[Batch | None]:
        for batch in batches:
            for variable, seen in self._seen.items():
                if batch is not None and len(seen) < len(self._turns):
                    outcomes = batch.outcomes(variable)
                    for row in (outcomes >= 0).nonzero()[0][: len(self._turns)]:
                        seen += [int(outcomes[row])] * min(int(batch.times[row]), len(self._turns))
            yield batch

    def outcomes(self) -> list[int]:
        remaining = {variable: iter(seen) for variable, seen in self._seen.items()}
        path = [next(remaining[variable], -1) for variable in self._turns]
        return path[: path.index(-1)] if -1 in path else path


def refuse_large_tree(engine: Enumeration, tally: Tally, turns: Sequence[int]) -> None:
    """Before any exact work: fractions are too slow to find a limit by running into it."""
    levels = grow_levels(engine.model, Enumeration(engine.model).infer(tally), turns, [])
    engine.admit(tally, unseen=turns[: len(levels)])


def grow_levels(model: Model, root: Posterior, turns: Sequence[int], path: Sequence[int]) -> list[Level]:
    vocabulary = Vocabulary(model)
    most_nodes = min(limits.TREE_NODES, limits.TREE_PROBABILITIES // len(model.priors))
    levels: list[Level] = []
    frontier, nodes = root, 1
    observed_row: int | None = 0
    for depth, variable in enumerate(turns):
        count, parents = len(model.variables[variable].outcomes), len(frontier)
        nodes += count * parents
        if nodes > most_nodes:
            cause = f"a tree of depth {len(turns)} goes past this problem's limit of {most_nodes:,} nodes"
            raise InputError(cause, None, f"use --depth {depth} or less" if depth else "pick another --variable")
        branches = [frontier.weights.average(frontier.chance_of(variable, frozenset([at]))) for at in range(count)]
        joined = branches[0].join(branches, axis=1)
        chances = type(joined)(joined.data.ravel())
        is_possible = chances.is_positive()
        parent_rows, outcomes = np.divmod(is_possible.nonzero()[0], count)
        frontier = Posterior.join([frontier[parent_rows[outcomes == at]].after(variable, at) for at in range(count)])
        frontier = frontier[np.argsort(np.argsort(outcomes, kind="stable"))]

        observed = observed_row * count + path[depth] if observed_row is not None and depth < len(path) else None
        observed_row = int(is_possible[:observed].sum()) if observed is not None and is_possible[observed] else None
        texts = [vocabulary.spelling(Outcome(variable, at)) for at in range(count)]
        levels.append(Level(model.variables[variable].name, texts, chances, is_possible, frontier.weights, observed))
        if not len(frontier):
            break
    return levels
