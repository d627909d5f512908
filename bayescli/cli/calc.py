"""`bayes calc`"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bayescli.answers import pacing
from bayescli.answers.natural import natural_frequencies
from bayescli.answers.report import Heading, Inputs
from bayescli.answers.run import Run
from bayescli.cli.talk import PAGES, csv_output, page, warn
from bayescli.data.intake import Intake
from bayescli.engines.choice import engine_for
from bayescli.model.problem import Observation
from bayescli.parse.calculation import read_calculation
from bayescli.parse.nodes import typed
from bayescli.parse.queries import read_query
from bayescli.parse.scope import Scope
from bayescli.render.natural_output import CalcJson, natural_lines
from bayescli.render.run_csv import RunCsv
from bayescli.render.run_table import RunTable
from bayescli.render.terminal import Terminal

if TYPE_CHECKING:
    from bayescli.cli.run import Writer


def calculate(
    priors: str, columns: Sequence[str], queries: Sequence[str], exact: bool, output: str, digits: int | None
) -> None:
    calculation = read_calculation(priors, columns)
    problem, scope = calculation.problem, Scope.of(calculation.problem.model)
    run = Run(engine_for(problem.model, exact), [read_query(typed(query, "--query"), scope) for query in queries])
    run.answers_each_step = output not in PAGES
    observations = [one for one in problem.observations if isinstance(one, Observation)]
    batch = Intake(exact).listing(observations, problem.observation_places)
    steps = list(pacing.all_steps(run, [batch], with_working=output != "csv"))  # any error comes before any output
    report = run.report((), problem.warnings, Inputs({}), predicts=False)
    heading, natural = Heading(problem, ["arguments"], run.queries, run.tabled), natural_frequencies(calculation)
    writer: Writer
    if output == "csv":
        writer = RunCsv(csv_output(), heading, digits)
    elif output == "json":
        writer = CalcJson(Terminal(sys.stdout), heading, digits, natural)
    else:
        writer = RunTable(terminal := page(output), heading, digits)
    for step in steps:
        writer.steps(step)
    writer.finish(report)
    if output in PAGES:
        terminal.write(["", *natural_lines(terminal, calculation, natural)])
    warn(report.warnings)
