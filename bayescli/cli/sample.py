"""`bayes sample`"""

from collections.abc import Sequence
from typing import NamedTuple

from bayescli.answers.sample import Draws
from bayescli.api.belief import Belief
from bayescli.api.loading import load_problem, read_covariates
from bayescli.cli.progress import reading_progress
from bayescli.cli.talk import csv_output, say, tell, warn
from bayescli.data.sources import SourceOptions
from bayescli.model.errors import ImproperError, UntrustedError, whole_file
from bayescli.render.notes import column_notes
from bayescli.render.sample_csv import write_draws, write_header


class Request(NamedTuple):
    size: int
    from_prior: bool
    covariates: Sequence[str]
    digits: int | None
    as_chains: bool


def write_sample(path: str, settings: Sequence[str], options: SourceOptions, request: Request) -> None:
    problem = load_problem(path, settings, options.skip_invalid)
    given = read_covariates(request.covariates, problem.model)
    belief = Belief(problem, options._replace(asked_about=frozenset(field.name for field in given)))
    run, engine, feed = belief.run, belief.run.engine, belief.feed(tell)
    # The prior needs the observations only to know the groups that they name.
    needs_input = not request.from_prior or engine.unknowns.has_open_groups
    if needs_input:
        with feed, reading_progress(feed.sources, run.engine):
            feed.absorb_all()
            run.posterior() if request.from_prior else run.trusted_posterior()
    try:
        posterior = engine.prior if request.from_prior else run.posterior()
        with reading_progress(feed.sources, engine):
            draws = Draws(engine, posterior, run.posterior(), given, request.as_chains)
            draws.reserve(request.size)
    except ImproperError:
        raise UntrustedError(
            "the prior is improper, so it cannot be drawn from", whole_file(path), "leave out --prior"
        ) from None
    engine.unknowns.refuse_unobserved_members()
    say("note", "cyan", column_notes(feed.inputs()))
    warn([*problem.warnings, *feed.warnings(), *([] if request.from_prior else run.warnings()), *draws.warnings])
    terminal = csv_output()
    write_header(terminal, draws.columns)
    for block in draws.blocks(request.size, options.method.seed):
        write_draws(terminal, draws.columns, block, request.digits)
