"""The commands and their options. Each body is imported only when it runs, so help and completion stay quick."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from bayescli import __version__
from bayescli.cli.completion import complete_example
from bayescli.cli.misfits import refuse_misfits
from bayescli.cli.options import (
    AnyTable,
    Append,
    Budget,
    Cluster,
    Covariates,
    Data,
    Digits,
    Exact,
    File,
    Format,
    Jobs,
    MethodName,
    NoStdin,
    Observations,
    Plot,
    PredictFormat,
    Queries,
    ReadState,
    RunFormat,
    SampleFormat,
    Seed,
    Settings,
    SkipInvalid,
    TableFormat,
    TableOrJson,
    TreeFormat,
)
from bayescli.model import limits
from bayescli.model.method import Method

app = typer.Typer(
    help="The Bayesian calculator for the command line: hypotheses, priors and likelihoods in, the posterior out.",
    epilog="""\b
Start here:
  bayes example cookie > cookie.yaml
  bayes run cookie.yaml vanilla chocolate
  bayes tree cookie.yaml

\b
Exit status: 0 done, 1 an expectation failed, 2 bad input, 3 no answer to trust.""",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # as it is for completion
            choices = {option: getattr(one.type, "choices", ()) for one in self.params for option in one.opts}
            refuse_misfits(self.name or "", args, choices)
        return super().parse_args(ctx, args)


def _command(*examples: str) -> Callable[[Callable[..., None]], Any]:
    return app.command(cls=_Command, epilog="\n  ".join(["\b\nExamples:", *examples]))


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"bayes {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@_command(
    "bayes run cookie.yaml",
    "bayes run cookie.yaml vanilla 'chocolate*3' --exact",
    "bayes run medical-test.yaml --set prevalence=10% -q 'odds(sick)'",
    "tail -f draws.log | bayes run cookie.yaml --format jsonl",
    "bayes run cookie.yaml --expect 'P(Bowl 1) > 0.95' < draws.txt",
    "bayes run euro.yaml --data 'spins/*.csv' --state euro.state",
    "bayes run flaky.yaml --data runs.csv --by test",
)
def run(
    file: File,
    observations: Observations = None,
    query: Queries = None,
    expect: Annotated[
        list[str] | None,
        typer.Option(metavar="TEST", help="Exit with 1 unless this holds, such as 'P(broken) < 0.05'. Repeatable."),
    ] = None,
    settings: Settings = None,
    data: Data = None,
    state: Annotated[
        str | None, typer.Option(metavar="FILE", help="Resume from this file, add the new observations, and save.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A separate posterior for each of its values.")
    ] = None,
    output: Annotated[
        RunFormat, typer.Option("--format", case_sensitive=False, help="How to write the result.")
    ] = RunFormat.table,
    plot: Plot = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show the working of every step, however many.")] = False,
    every: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Show the posterior after every N observations.")
    ] = None,
    ppc: Annotated[
        bool, typer.Option("--ppc", help="Compare the data with data that the fitted model makes up.")
    ] = False,
    next_: Annotated[
        bool, typer.Option("--next", help="Rank what could be observed next, by what it would bring.")
    ] = False,
    break_even: Annotated[
        bool, typer.Option("--break-even", help="Give the priors at which the answer would change.")
    ] = False,
    at: Covariates = None,
    exact: Exact = False,
    digits: Digits = None,
    append: Append = False,
    no_stdin: NoStdin = False,
    skip_invalid: SkipInvalid = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    method: MethodName = "",
    seed: Seed = 0,
    budget: Budget = 1,
) -> None:
    """Update on the observations, and show the working."""
    from bayescli.cli.run import View, run_problem
    from bayescli.data.sources import SourceOptions

    sources = SourceOptions(observations or (), append, no_stdin, skip_invalid, exact, decides_exit_status=bool(expect))
    sources = sources._replace(
        data=data or (),
        state=state,
        by=(by or "").strip(),
        jobs=jobs,
        cluster=cluster,
        method=Method(method, seed, budget),
    )
    view = View(output.value, steps, every, digits, ppc, plot, next_, break_even, at or ())
    raise typer.Exit(run_problem(file, sources, view, settings or (), query or (), expect or ()))


@_command(
    "bayes tree cookie.yaml",
    "bayes tree cookie.yaml vanilla chocolate --depth 2 --exact",
    "bayes tree pandas.yaml --after --variable birth --format json",
)
def tree(
    file: File,
    observations: Observations = None,
    depth: Annotated[int, typer.Option(metavar="N", min=0, help="How many observations to look ahead.")] = 3,
    after: Annotated[bool, typer.Option("--after", help="Start from the posterior, not the prior.")] = False,
    variable: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Branch on this variable. Repeatable; by default all take turns."),
    ] = None,
    at: Covariates = None,
    settings: Settings = None,
    output: Annotated[
        TreeFormat, typer.Option("--format", case_sensitive=False, help="How to write the result.")
    ] = TreeFormat.table,
    plot: Plot = None,
    exact: Exact = False,
    digits: Digits = None,
    append: Append = False,
    no_stdin: NoStdin = False,
    skip_invalid: SkipInvalid = False,
    data: Data = None,
    state: ReadState = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    method: MethodName = "",
) -> None:
    """Show every way that the observations could go."""
    from bayescli.cli.tree import Shape, show_tree
    from bayescli.data.sources import SourceOptions

    sources = SourceOptions(observations or (), append, no_stdin, skip_invalid, exact)
    sources = sources._replace(data=data or (), state=state, jobs=jobs, cluster=cluster, method=Method(method))
    show_tree(file, settings or (), sources, Shape(depth, after, variable or (), at or ()), output.value, digits, plot)


@_command(
    "bayes sample euro.yaml -n 10000 > draws.csv",
    "bayes sample euro.yaml --prior --seed 7",
    "bayes sample bioassay.yaml --at dose=0.5",
)
def sample(
    file: File,
    observations: Observations = None,
    count: Annotated[int, typer.Option("-n", metavar="N", min=0, max=limits.SAMPLES, help="How many draws.")] = 1000,
    chains: Annotated[
        bool, typer.Option("--chains", help="Add chain and draw columns, as MCMC does by itself.")
    ] = False,
    prior: Annotated[bool, typer.Option("--prior", help="Draw from the prior, before any observation.")] = False,
    at: Covariates = None,
    settings: Settings = None,
    _output: Annotated[
        SampleFormat, typer.Option("--format", case_sensitive=False, help="Draws are always CSV.")
    ] = SampleFormat.csv,
    digits: Digits = None,
    append: Append = False,
    no_stdin: NoStdin = False,
    skip_invalid: SkipInvalid = False,
    data: Data = None,
    state: ReadState = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    method: MethodName = "",
    seed: Seed = 0,
    budget: Budget = 1,
) -> None:
    """Draw the unknowns and the next observation, as CSV."""
    from bayescli.cli.sample import Request, write_sample
    from bayescli.data.sources import SourceOptions

    sources = SourceOptions(observations or (), append, no_stdin, skip_invalid)
    sources = sources._replace(
        data=data or (), state=state, jobs=jobs, cluster=cluster, method=Method(method, seed, budget)
    )
    write_sample(file, settings or (), sources, Request(count, prior, at or (), digits, chains))


@_command(
    "bayes learn penguins.csv --target species -o penguins.yaml",
    "bayes learn calls.csv --target kind --feature district --feature 'hr=hour(time)' -o calls.yaml",
    "bayes predict penguins.yaml new.csv --score",
)
def learn(
    data: Annotated[
        str,
        typer.Argument(metavar="DATA", help="A table of labelled rows; - reads standard input.", show_default=False),
    ],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column of classes.", show_default=False)],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The problem file to write.", show_default=False)
    ],
    feature: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=FORMULA]",
            help="A column, or a formula of columns. Repeatable; by default every other column but identifiers.",
        ),
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave this out. Repeatable.")] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=KIND", help="Take a feature as categories, bins or a density. Repeatable."),
    ] = None,
    plain: Annotated[bool, typer.Option("--plain", help="Textbook naive Bayes: no pooling and no weights.")] = False,
    summary: TableOrJson = Format.table,
    skip_invalid: SkipInvalid = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Learn a classifier from labelled rows, as a problem file."""
    from bayescli.answers.workers import Spread
    from bayescli.cli.learn import Request, learn_problem
    from bayescli.data.training.features import Choices

    choices = Choices(target, feature or (), exclude or (), kind or ())
    learn_problem(data, choices, Request(output, plain, skip_invalid, summary.value), Spread(jobs, cluster))


@_command(
    "bayes predict penguins.yaml new.csv --keep id --top 2",
    "bayes predict penguins.yaml held-out.csv --score",
    "bayes predict curve-fitting.yaml new.csv --keep x",
    "bayes predict line.yaml new.csv --data old.csv --level 95% -o predictions.csv",
)
def predict(
    file: File,
    rows: Annotated[
        str, typer.Argument(metavar="DATA", help="The rows to predict; - reads standard input.", show_default=False)
    ],
    observations: Observations = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Carry this column over. Repeatable.")
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="K", min=1, help="Only the K most probable hypotheses.")] = None,
    score: Annotated[
        bool, typer.Option("--score", help="Report log loss, accuracy and calibration. Rows are written only with -o.")
    ] = False,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The true classes, if the problem has no `target`.")
    ] = None,
    summary: Annotated[
        PredictFormat | None, typer.Option("--format", case_sensitive=False, help="csv, or how to write the score.")
    ] = None,
    level: Annotated[
        str | None, typer.Option(metavar="P", help="The probability of an interval; 0.9 by default.")
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here: CSV or, by its suffix, Parquet.")
    ] = None,
    plot: Plot = None,
    settings: Settings = None,
    digits: Digits = None,
    append: Append = False,
    no_stdin: NoStdin = False,
    skip_invalid: SkipInvalid = False,
    data: Data = None,
    state: ReadState = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    method: MethodName = "",
    seed: Seed = 0,
    budget: Budget = 1,
) -> None:
    """For each row of a table: the probability of each hypothesis, or else a prediction."""
    from bayescli.cli.predict import Request, write_predictions
    from bayescli.data.sources import SourceOptions

    sources = SourceOptions(observations or (), append, no_stdin, skip_invalid)
    sources = sources._replace(
        data=data or (), state=state, jobs=jobs, cluster=cluster, method=Method(method, seed, budget)
    )
    request = Request(rows, keep or (), level, output, digits, top, score, target, summary and summary.value, plot)
    write_predictions(file, settings or (), sources, request)


@_command(
    "bayes compare line.yaml parabola.yaml",
    "bayes compare fair.yaml biased.yaml --data tosses.csv --format json",
)
def compare(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE... [OBSERVATION]...",
            help="Problems with the same observations. Any other argument is an observation, as for run.",
            show_default=False,
        ),
    ],
    settings: Settings = None,
    output: AnyTable = TableFormat.table,
    plot: Plot = None,
    digits: Digits = None,
    append: Append = False,
    no_stdin: NoStdin = False,
    skip_invalid: SkipInvalid = False,
    data: Data = None,
    state: ReadState = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    method: MethodName = "",
    seed: Seed = 0,
    budget: Budget = 1,
) -> None:
    """Put models side by side: evidence, Bayes factors, waic and loo."""
    from bayescli.cli.compare import compare_models
    from bayescli.data.sources import SourceOptions

    sources = SourceOptions(arguments, append, no_stdin, skip_invalid)
    sources = sources._replace(
        data=data or (), state=state, jobs=jobs, cluster=cluster, method=Method(method, seed, budget)
    )
    compare_models(settings or (), sources, output.value, digits, plot)


@_command(
    "bayes sweep medical-test.yaml prevalence=0.1%,1%,10% -q 'P(sick)'",
    "bayes sweep medical-test.yaml 'prevalence=linspace(0, 1, 101)' positive negative",
    "bayes sweep medical-test.yaml prevalence=1%,10% 'specificity=90%..99% step 3%'",
    "bayes sweep locomotive.yaml most=500,1000,2000 --data seen.txt --format csv",
)
def sweep(
    file: File,
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=VALUES... [OBSERVATION]...",
            help="One or two of the file's constants, each with a list, a range or a grid. "
            "Any other argument is an observation, as for run.",
            show_default=False,
        ),
    ],
    query: Queries = None,
    settings: Settings = None,
    data: Data = None,
    state: ReadState = None,
    output: AnyTable = TableFormat.table,
    plot: Plot = None,
    exact: Exact = False,
    digits: Digits = None,
    append: Append = False,
    no_stdin: NoStdin = False,
    skip_invalid: SkipInvalid = False,
    jobs: Jobs = None,
    method: MethodName = "",
    seed: Seed = 0,
    budget: Budget = 1,
) -> None:
    """Show how the answers change as a constant does, such as a prior."""
    from bayescli.cli.sweep import sweep_problem
    from bayescli.data.sources import SourceOptions

    sources = SourceOptions(arguments, append, no_stdin, skip_invalid, exact)
    sources = sources._replace(data=data or (), state=state, jobs=jobs, method=Method(method, seed, budget))
    raise typer.Exit(sweep_problem(file, settings or (), sources, query or (), output.value, digits, plot))


@_command(
    "bayes calc 1%,99% 95%,5%",
    "bayes calc ill=1%,well=rest positive:95%,5% positive:95%,5% -q 'odds(ill)'",
    "bayes calc 'Bowl 1,Bowl 2' vanilla:3/4,1/2 --exact",
)
def calc(
    priors: Annotated[
        str,
        typer.Argument(
            metavar="PRIORS",
            help="One for each hypothesis, such as 1%,99% or ill=1%,well=rest.",
            show_default=False,
        ),
    ],
    likelihoods: Annotated[
        list[str],
        typer.Argument(
            metavar="LIKELIHOODS...",
            help="For each observation, its chance under each hypothesis, such as 95%,5% or positive:95%,5%.",
            show_default=False,
        ),
    ],
    query: Queries = None,
    output: AnyTable = TableFormat.table,
    exact: Exact = False,
    digits: Digits = None,
) -> None:
    """Update priors on likelihoods, with no file."""
    from bayescli.cli.calc import calculate

    calculate(priors, likelihoods, query or (), exact, output.value, digits)


@_command(
    "bayes check problems",
    "bayes check lesson-1 extra.yaml --junit report.xml",
)
def check(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Problem files, or folders of them.", show_default=False)
    ],
    junit: Annotated[str | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    settings: Settings = None,
    output: TableOrJson = Format.table,
    exact: Exact = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    method: MethodName = "",
    seed: Seed = 0,
    budget: Budget = 1,
) -> None:
    """Test problems against their `expect`."""
    from bayescli.answers.workers import Spread
    from bayescli.cli.check import check_problems

    raise typer.Exit(
        check_problems(
            paths, settings or (), exact, Spread(jobs, cluster), Method(method, seed, budget), output.value, junit
        )
    )


@_command(
    "bayes merge north.state south.state -o all.state",
    "bayes run euro.yaml --state all.state",
)
def merge(
    states: Annotated[
        list[str], typer.Argument(metavar="STATE...", help="Files that --state saved.", show_default=False)
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="STATE", help="Where to write their sum.", show_default=False)
    ],
) -> None:
    """Add up the states of separate runs or machines."""
    from bayescli.cli.merge import merge_states

    merge_states(states, output)


@_command(
    "bayes schema > bayes.schema.json",
)
def schema() -> None:
    """Print the JSON Schema of a problem file, for editors."""
    from bayescli.cli.schema import print_schema

    print_schema()


@_command(
    "bayes example",
    "bayes example monty-hall > monty-hall.yaml",
)
def example(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="The one to print.", show_default=False, autocompletion=complete_example),
    ] = None,
) -> None:
    """List the worked examples, or print one."""
    from bayescli.cli.example import list_examples, print_example

    if name is None:
        list_examples()
    else:
        print_example(name)
