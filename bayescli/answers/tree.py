"""Every way that the next few observations could go."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from bayescli.answers.beliefs import beliefs, tabled_axes
from bayescli.answers.mixture import Mixture
from bayescli.answers.report import Beliefs
from bayescli.answers.unseen import MissingCovariateError
from bayescli.data.batch import Batch
from bayescli.data.tally import Arrival
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor
from bayescli.engines.laws import is_discrete
from bayescli.engines.posterior import Posterior
from bayescli.engines.supposing import supposed
from bayescli.model import limits
from bayescli.model.axes import Array, cell_count, number_text
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.formula import Formula
from bayescli.model.labels import same_label
from bayescli.model.problem import Model, Outcome, Reading
from bayescli.model.queries import Given
from bayescli.model.weights import Counts, Mask, Weights
from bayescli.parse.vocabulary import Vocabulary


class Level(NamedTuple):
    """The children of every possible node above, parent by parent, with one child for each outcome."""

    variable: str
    outcomes: Sequence[str]
    chances: Weights  # [node]: given the path so far
    is_possible: Mask  # [node]
    beliefs: Beliefs | None  # [possible node]
    observed: int | None  # the node on the observed path


class Node(NamedTuple):
    depth: int  # its level's position
    number: int  # among that level's nodes
    row: int | None  # of its beliefs; None if it is impossible
    observation: str
    is_last: bool  # among its siblings
    is_observed: bool


class Tree(NamedTuple):
    root: Beliefs
    is_after: bool  # the root is the posterior, and not the prior
    levels: Sequence[Level]
    method: str
    is_exact: bool

    def nodes(self) -> Iterator[Node]:
        """Depth first."""
        rows = [np.where(level.is_possible, level.is_possible.cumsum() - 1, -1).tolist() for level in self.levels]

        def children(depth: int, parent_row: int) -> list[Node]:
            if depth == len(self.levels):
                return []
            level, row = self.levels[depth], rows[depth]
            last = (parent_row + 1) * len(level.outcomes) - 1
            return [
                Node(depth, at, None if row[at] < 0 else row[at], text, at == last, at == level.observed)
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
    variables = Vocabulary(model.variables).names
    if not variables:
        remedy = "add a `likelihood`: evidence that brings its own likelihood has no other outcomes"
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
    """Each level takes the next observation of its own variable: a number, or the position of an outcome."""

    def __init__(self, model: Model, turns: Sequence[int], given: Given) -> None:
        self._model = model
        self._turns = turns
        self._given = given
        self._seen: dict[int, list[float]] = {variable: [] for variable in turns}

    def watch(self, batches: Iterable[Arrival]) -> Iterator[Arrival]:
        depth = len(self._turns)
        for batch in batches:
            if not isinstance(batch, Batch) or all(len(seen) >= depth for seen in self._seen.values()):
                yield batch
                continue
            found = []
            for fact, rows, numbers in batch.facts():
                if isinstance(fact, Outcome | Reading) and fact.variable in self._seen:
                    alike = self._are_as_given(fact, numbers, len(rows))[:depth].tolist()
                    found += [(int(rows[at]), fact.variable, _value(fact, numbers, at)) for at in alike]
            for row, variable, value in sorted(found):
                self._seen[variable] += [value] * min(int(batch.times[row]), depth)
            yield batch

    def _are_as_given(self, fact: Outcome | Reading, numbers: Array | None, count: int) -> Counts:
        """Which of its rows have the covariates that the tree is drawn at."""
        needs = self._model.variables[fact.variable].needs
        labels = zip(
            (need for need in needs if need.is_label), fact.labels if isinstance(fact, Reading) else (), strict=True
        )
        is_same = np.full(
            count, all(need not in self._given or same_label(text, self._given[need].value) for need, text in labels)
        )
        for column, need in enumerate(reversed([need for need in needs if not need.is_label]), 1):
            if need in self._given and numbers is not None:
                is_same &= numbers[:, -column].astype(float) == float(self._given[need].value)
        return np.flatnonzero(is_same)

    def values(self) -> list[float]:
        remaining = {variable: iter(seen) for variable, seen in self._seen.items()}
        return [next(remaining[variable], math.nan) for variable in self._turns]


def _value(fact: Outcome | Reading, numbers: Array | None, row: int) -> float:
    if isinstance(fact, Outcome):
        return fact.value
    if fact.ends == "=" and numbers is not None:
        return float(numbers[row, 0])
    return min(fact.outcomes) if len(fact.outcomes) == 1 else math.nan


_Path = tuple[tuple[int, int], ...]  # variables and their outcomes, sorted


class _Branching:
    """One variable's outcomes, and their chances under each cell."""

    def __init__(
        self, engine: Enumeration, root: Posterior, position: int, given: Given, most_nodes: int, paths: list[_Path]
    ) -> None:
        """`paths` lead to the frontier, and are shared by all the variables."""
        self._engine, self._given, self._paths = engine, given, paths
        self._known: dict[_Path, Posterior] = {}
        self.position = position
        self.variable = variable = engine.model.variables[position]
        self.law = engine.unknowns.bind(variable.law, given)
        if self.law.fields:
            name = min(self.law.fields).name
            raise MissingCovariateError(
                f"the chances of {quoted(variable.name)} depend on {quoted(name)}", None, f"{name}=..."
            )
        vocabulary = Vocabulary(engine.model.variables)
        if variable.outcomes:
            self.values: Array = np.arange(len(variable.outcomes))
            self.texts = [vocabulary.spelling(Outcome(position, at)) for at in self.values.tolist()]
        else:
            self.values = self._numbers(root, self.law, most_nodes)
            prefix = f"{variable.name}=" * (len(engine.model.variables) > 1)
            self.texts = [prefix + number_text(value) for value in self.values]

    def _numbers(self, root: Posterior, law: Formula, most_nodes: int) -> Array:
        ends, listed = self._support(root, law) if is_discrete(law) else ((math.inf,), None)
        if math.inf in ends:
            cause = f"{quoted(self.variable.name)} has infinitely many outcomes, and a tree needs finitely many"
            raise InputError(
                cause, self.variable.place, "pick another --variable, or see what may come with `bayes sample`"
            )
        if listed is not None and law.op != "cases":
            return listed
        if ends[1] - ends[0] >= most_nodes:
            raise _too_many(1, 0, most_nodes)
        whole = Cells({}, self._engine.is_exact).from_whole(np.arange(math.ceil(ends[0]), ends[1] + 1))
        return whole if listed is None else np.union1d(whole, listed)

    def _support(self, root: Posterior, law: Formula) -> tuple[tuple[float, ...], Array | None]:
        if not any(axis.is_continuous for axis in law.axes):
            mixture = Mixture(self._engine, root.network, law)
            return mixture.bounds(), mixture.support()
        from bayescli.answers.cloud import Cloud, Detail

        predictive = Cloud(self._engine, root, law, Detail(1e-9, 1000)).predictive({})
        return tuple(float(end[0]) for end in predictive.bounds()), predictive.support()

    def children(self, frontier: Posterior) -> tuple[Weights, Posterior]:
        """[parent × outcome]: the chance of each; and the beliefs after those that are possible."""
        if self._engine.model.has_continuous:
            return self._refitted(frontier)
        count, parents = len(self.values), len(frontier)
        axes, weights = self._chances(frontier)
        by_cell = weights.reshape(count, weights.shape[1], cell_count(axes))
        chances = (
            frontier.joint(axes)[:, None].average(type(weights)(by_cell.data.swapaxes(0, 1))).reshape(parents * count)
        )
        rows, outcomes = np.divmod(chances.is_positive().nonzero()[0], count)
        frontier = frontier[rows]
        drawn = dict(frontier.drawn)
        if self.position in drawn:
            drawn[self.position] = drawn[self.position] + (outcomes[:, None] == np.arange(count))
        seen = Factor(axes, weights[outcomes, rows if weights.shape[1] > 1 else 0])
        return chances, frontier.times(self._engine.likelihoods.weighted(self.position, seen), drawn)

    def _refitted(self, frontier: Posterior) -> tuple[Weights, Posterior]:
        """A child's chance is its evidence over its parent's. Paths with the same counts end in the same belief."""
        engine, chances, children = self._engine, [], []
        tallies = [supposed(engine.model, self.position, value, self._given) for value in self.values.tolist()]
        paths, self._paths[:] = list(self._paths), []
        for row, path in enumerate(paths):
            parent = frontier[row : row + 1]
            for outcome, tally in enumerate(tallies):
                key = tuple(sorted([*path, (self.position, outcome)]))
                child = self._known[key] = self._known.get(key) or engine.infer(tally, parent)
                _refuse_sampled(child)
                is_possible = child.is_possible()[0]
                chances.append(child.mass / parent.mass if is_possible else parent.mass.only(False))
                children += [child] if is_possible else []
                self._paths += [key] if is_possible else []
        return chances[0].join(chances), type(frontier).stacked(children) if children else frontier

    def _chances(self, frontier: Posterior) -> Factor:
        """[outcome, row, …]"""
        engine, law = self._engine, self.law
        if self.variable.outcomes:
            factors = [engine.next_chance(frontier, self.position, law, frozenset([at])) for at in self.values.tolist()]
            return Factor(factors[0].axes, factors[0].weights.stack([factor.weights for factor in factors]))

        def weigh(cells: Cells) -> Weights:
            return engine.likelihoods.laws.at(law, cells).density(self.values.reshape(-1, *[1] * len(law.axes)))

        axes, weights = engine.predictive(law, engine.is_exact, weigh)
        return Factor(axes, weights[:, None])


def _refuse_sampled(posterior: Posterior) -> None:
    if posterior.is_sampled:
        cause = "this problem has to be sampled, and a tree would need chains of its own for every branch"
        raise InputError(cause, None, "ask `bayes run` about the next observation, or take draws with `bayes sample`")


def _too_many(depth: int, reached: int, most_nodes: int) -> InputError:
    cause = f"a tree of depth {depth} goes past this problem's limit of {most_nodes:,} nodes"
    return InputError(
        cause, None, f"use --depth {reached} or less" if reached else "pick another --variable, or a smaller grid"
    )


def grow(
    engine: Enumeration, root: Posterior, turns: Sequence[int], given: Given, path: Sequence[float]
) -> list[Level]:
    _refuse_sampled(root)
    laws = [engine.unknowns.bind(engine.model.variables[at].law, given) for at in set(turns)]
    axes = [*root.axes, *(axis for law in laws for axis in law.axes)]
    reached = [one.factor.axes for one in root.network.ancestry(axes)]
    cells = max(sum(map(cell_count, reached)), *(cell_count(law.axes) for law in laws), 1)
    most_nodes = min(limits.TREE_NODES, limits.TREE_PROBABILITIES // cells)
    most_nodes = min(most_nodes, limits.CONTINUOUS_TREE_NODES) if engine.model.has_continuous else most_nodes
    paths: list[_Path] = [()]
    branchings = {at: _Branching(engine, root, at, given, most_nodes, paths) for at in dict.fromkeys(turns)}
    shapes = []
    frontier, nodes = root, 1
    observed_row: int | None = 0
    for depth, variable in enumerate(turns):
        branching = branchings[variable]
        count, parents = len(branching.values), len(frontier)
        nodes += count * parents
        if nodes > most_nodes:
            raise _too_many(len(turns), depth, most_nodes)
        chances, frontier = branching.children(frontier)
        is_possible = chances.is_positive()
        matches = np.flatnonzero(branching.values.astype(float) == (path[depth] if path else math.nan))
        observed = observed_row * count + int(matches[0]) if observed_row is not None and len(matches) else None
        observed_row = int(is_possible[:observed].sum()) if observed is not None and is_possible[observed] else None
        shapes.append((Level(branching.variable.name, branching.texts, chances, is_possible, None, observed), frontier))
        if not is_possible.any():
            break
    tabled = tabled_axes(engine)
    return [level._replace(beliefs=beliefs(after, tabled) if len(after) else None) for level, after in shapes]
