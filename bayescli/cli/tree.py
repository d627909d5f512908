"""`bayes tree`"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from bayescli.answers.beliefs import beliefs, tabled_axes
from bayescli.answers.pacing import no_steps
from bayescli.answers.report import Heading
from bayescli.answers.tree import ObservedPath, Tree, choose_turns, grow
from bayescli.answers.unseen import MissingCovariateError
from bayescli.api.belief import Belief
from bayescli.api.loading import load_problem, read_covariates
from bayescli.cli.progress import reading_progress
from bayescli.cli.talk import PAGES, csv_output, page, tell, warn
from bayescli.data.sources import SourceOptions
from bayescli.engines.choice import engine_for
from bayescli.model.errors import ImproperError, InputError, UntrustedError, whole_file
from bayescli.render import tree_json, tree_table
from bayescli.render.terminal import Terminal


class Shape(NamedTuple):
    depth: int
    after: bool
    variables: Sequence[str]
    covariates: Sequence[str]


def show_tree(
    path: str,
    settings: Sequence[str],
    options: SourceOptions,
    shape: Shape,
    output: str,
    digits: int | None,
    plot: str | None,
) -> None:
    if options.state is not None and not shape.after:
        raise InputError("a state keeps no order, so it marks no path", None, "add --after, to start from it")
    problem = load_problem(path, settings, options.skip_invalid)
    model, exact = problem.model, options.exact
    turns = choose_turns(model, shape.variables, shape.depth, whole_file(path))
    given = read_covariates(shape.covariates, model)
    if plot is not None:
        from bayescli.answers.pictures.tree import refuse_unreadable
        from bayescli.cli.plot import check_plot, plot_tree

        check_plot(plot, [problem], options)
        if not shape.after:
            refuse_unreadable(trial := engine_for(model, wanted=options.method), trial.prior, turns, given)
    # From the prior, observations only mark a path, and there may be too many of them for fractions.
    options = options._replace(exact=exact and shape.after, asked_about=frozenset(field.name for field in given))
    belief = Belief(problem, options._replace(shows_steps=not shape.after))
    observed, run = ObservedPath(model, turns, given), belief.run
    with belief.feed(tell) as feed, reading_progress(feed.sources, run.engine):
        no_steps(run, observed.watch(feed.arrivals()))
        posterior = run.trusted_posterior() if shape.after else run.posterior()
    if plot and shape.after:
        refuse_unreadable(run.engine, posterior, turns, given)

    engine = run.engine if exact == options.exact else engine_for(model, exact, options.method)
    try:
        if exact and not shape.after:  # fractions are too slow to find the limit by running into it
            grow(run.engine, run.engine.prior, turns, given, [])
        root = engine.reaching(posterior if shape.after else engine.prior, turns, given)
        if not root.axes:
            raise InputError("there is no unknown to show", whole_file(path), "use the parameters in the likelihood")
        levels = grow(engine, root, turns, given, [] if shape.after else observed.values())
    except ImproperError:
        raise UntrustedError(
            "the prior is improper, so a tree cannot start from it", whole_file(path), "add --after"
        ) from None
    except MissingCovariateError as error:
        error.remedy = f"add --at {error.remedy}, or pick another --variable"
        raise
    engine.unknowns.refuse_unobserved_members()
    tree = Tree(beliefs(root, tabled_axes(engine)), shape.after, levels, root.method, exact)

    warnings = [*problem.warnings, *feed.warnings(), *engine.warnings]
    if run.has_evidence and not shape.after:
        warnings.append("evidence that brings its own likelihood is not in this tree; --after starts from all of it")
    heading = Heading(problem, feed.sources.names, (), tabled_axes(engine))
    if output == "json":
        tree_json.write_tree(Terminal(sys.stdout), heading, tree, digits, warnings)
    elif output in PAGES:
        tree_table.write_tree(page(output), heading, tree, digits, feed.inputs())
    else:
        from bayescli.render.tree_graph import write_graph

        write_graph(csv_output(), heading, tree, digits, output)
    warn(warnings)
    if plot:
        plot_tree(plot, heading, tree, digits)
