"""`bayes tree`"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from bayescli.answers.report import Heading
from bayescli.answers.run import Run
from bayescli.answers.tree import ObservedPath, Tree, choose_turns, grow_levels, refuse_large_tree
from bayescli.cli.loading import load_problem
from bayescli.cli.talk import tell, warn
from bayescli.data.batch import Tally
from bayescli.data.sources import SourceOptions, Sources
from bayescli.engines.enumeration import Enumeration
from bayescli.model.errors import whole_file
from bayescli.model.problem import Evidence
from bayescli.render import tree_json, tree_table
from bayescli.render.terminal import Terminal


class Shape(NamedTuple):
    depth: int
    after: bool
    variables: Sequence[str]


def show_tree(
    path: str,
    settings: Sequence[str],
    exact: bool,
    options: SourceOptions,
    shape: Shape,
    output: str,
    digits: int | None,
) -> None:
    problem = load_problem(path, settings, options.skip_invalid)
    model = problem.model
    turns = choose_turns(model, shape.variables, shape.depth, whole_file(path))
    sources = Sources(problem, options, tell)
    observed = ObservedPath(turns)
    run = Run(Enumeration(model))
    run.absorb_all(observed.watch(sources.batches()))

    tally = run.tally if shape.after else Tally()
    engine = Enumeration(model, exact)
    if exact:
        refuse_large_tree(engine, tally, turns)
    root = engine.infer(tally)
    tree = Tree(root.weights, shape.after, grow_levels(model, root, turns, [] if shape.after else observed.outcomes()))

    warnings = [*problem.warnings, *sources.warnings()]
    if not shape.after and any(isinstance(fact, Evidence) for fact in run.tally.counts):
        warnings.append("evidence that brings its own likelihood is not in this tree; --after starts from all of it")
    heading = Heading(problem, engine.method, sources.names, ())
    if output == "json":
        tree_json.write_tree(Terminal(sys.stdout), heading, tree, digits, warnings)
    else:
        tree_table.write_tree(Terminal(sys.stdout), heading, tree, digits)
    warn(warnings)
