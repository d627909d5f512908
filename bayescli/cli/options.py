"""The arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer

from bayescli.cli.completion import complete_observation
from bayescli.model import limits


class RunFormat(StrEnum):
    table = "table"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"


class TableFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"


class TreeFormat(StrEnum):
    table = "table"
    json = "json"
    markdown = "markdown"
    latex = "latex"
    mermaid = "mermaid"
    dot = "dot"


class PredictFormat(StrEnum):
    csv = "csv"
    table = "table"
    json = "json"


class SampleFormat(StrEnum):
    csv = "csv"


class Format(StrEnum):
    table = "table"
    json = "json"


File = Annotated[str, typer.Argument(metavar="FILE", help="The problem, a YAML file.", show_default=False)]
Observations = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[OBSERVATION]...",
        help="Such as vanilla, 'heads*140' or first=red,second=blue; - reads standard input. "
        "They replace the file's own.",
        show_default=False,
        autocompletion=complete_observation,
    ),
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Override a constant. Repeatable.")
]
Covariates = Annotated[
    list[str] | None, typer.Option("--at", metavar="NAME=VALUE", help="A covariate of what is to come. Repeatable.")
]
Append = Annotated[bool, typer.Option("--append", help="Keep the file's observations, and add these.")]
NoStdin = Annotated[bool, typer.Option("--no-stdin", help="Do not read a pipe or a redirected file.")]
SkipInvalid = Annotated[bool, typer.Option("--skip-invalid", help="Skip and count observations that cannot be read.")]
Data = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATH",
        help="A file of observations: CSV, TSV, lines or JSON Lines (also .gz), Parquet or xlsx. "
        "A pattern works too. Repeatable.",
    ),
]
ReadState = Annotated[
    str | None, typer.Option(metavar="FILE", help="Start from this saved state, leaving it as it is.")
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=limits.JOBS, help="Use N cores; by default all, up to 8.")
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")]
MethodName = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        show_default=False,
        help="Insist on enumeration, closed-form, linear-regression, quadrature or mcmc; by default the most exact.",
    ),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same draws.")]
Budget = Annotated[int, typer.Option(metavar="N", min=1, max=100, help="Let MCMC do N times the usual work.")]
Exact = Annotated[bool, typer.Option("--exact", help="Work in fractions.")]
Digits = Annotated[int | None, typer.Option(metavar="N", min=1, max=15, help="Decimal places; tables show 4.")]
TableOrJson = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to write the result.")]
AnyTable = Annotated[TableFormat, typer.Option("--format", case_sensitive=False, help="How to write the result.")]
Queries = Annotated[
    list[str] | None,
    typer.Option("--query", "-q", metavar="QUERY", help="Also answer this, such as 'P(Bowl 1)'. Repeatable."),
]
Plot = Annotated[str | None, typer.Option(metavar="FILE", help="Also draw a picture: .png, .svg or .pdf.")]
