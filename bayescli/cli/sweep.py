"""`bayes sweep`"""

import sys
from collections.abc import Sequence
from itertools import takewhile

from bayescli.answers.sweep.sweeping import Sweep
from bayescli.api.loading import read_settings, refuse_unused
from bayescli.cli.exits import NOT_TRUSTED
from bayescli.cli.progress import progress
from bayescli.cli.talk import csv_output, page, say, tell, warn
from bayescli.data.samples import SampleFiles
from bayescli.data.sources import SourceOptions, observation_reader
from bayescli.model.errors import InputError, listed, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants
from bayescli.parse.arguments import cut_at
from bayescli.parse.files import read_source
from bayescli.parse.nodes import Scalar, typed
from bayescli.parse.observations import OWN_FIELDS
from bayescli.parse.sweeps import EXAMPLES, Setting, read_sweep, refuse_many, with_steps_joined
from bayescli.parse.variants import Overrides, Variants
from bayescli.render.notes import column_notes
from bayescli.render.terminal import Terminal


def sweep_problem(
    path: str,
    settings: Sequence[str],
    options: SourceOptions,
    queries: Sequence[str],
    output: str,
    digits: int | None,
    plot: str | None,
) -> int:
    """The options' arguments hold the sweeps among the observations."""
    overrides = read_settings(settings)
    variants = Variants(read_source(path), overrides, queries, options.skip_invalid, SampleFiles())
    constants, warnings = variants.constants({}), list[str]()
    named, observations = _told_apart(options.arguments, constants, overrides)
    sweeps = _read_sweeps(named, constants, warnings)
    options = options._replace(arguments=observations)
    _refuse_misspelt(variants, sweeps, options)
    refuse_unused(overrides, constants)
    if plot is not None:
        from bayescli.cli.plot import check_plot, plot_sweep

        check_plot(plot, [variants.problem({name: own[0].typed for name, own in sweeps.items()})[0]], options)
    sweep = Sweep(variants, sweeps, options, tell)
    with progress(sweep.status):
        report = sweep.report(warnings)
    if output == "csv":
        from bayescli.render.sweep_data import write_csv

        write_csv(csv_output(), report, digits)
        say("note", "cyan", column_notes(report.inputs))
    elif output == "json":
        from bayescli.render.sweep_data import write_json

        write_json(Terminal(sys.stdout), report, digits)
    else:
        from bayescli.render.sweep_table import write_table

        write_table(page(output), report, digits, draws=output == "table")
    warn(report.warnings)
    if plot:
        from bayescli.render.sweep_table import observed_note

        fixed = ", ".join(f"{name}={value.text}" for name, value in overrides.items())
        plot_sweep(plot, report.swept, [observed_note(report), *[f"With {fixed}."] * bool(fixed)])
    return 0 if report.is_trusted else NOT_TRUSTED


def _told_apart(
    arguments: Sequence[str], constants: Constants, overrides: Overrides
) -> tuple[dict[str, Scalar], list[str]]:
    """No field can have a constant's name, so the name tells a sweep from an observation such as dose=1."""
    named: dict[str, Scalar] = {}
    observations = []
    for argument in with_steps_joined(arguments):
        name, values = cut_at(typed(argument, f"sweep {len(named) + 1}"), "=")
        if name is None or name.text not in constants:
            observations.append(argument)
        elif name.text in named or name.text in overrides:
            remedy = "leave it out of --set" if name.text in overrides else "join its values with commas"
            raise InputError(f"{quoted(name.text)} is given twice", name, remedy)
        elif len(named) == 2:
            raise InputError("a sweep varies one constant or two", name, "fix the others with --set")
        else:
            named[name.text] = values
    return named, observations


def _read_sweeps(named: dict[str, Scalar], constants: Constants, warnings: list[str]) -> dict[str, list[Setting]]:
    """Values may use the constants that stand above the swept ones, which cannot vary."""
    steady = Constants(takewhile(lambda pair: pair[0] not in named, constants.items()))
    sweeps: dict[str, list[Setting]] = {}
    for name, values in named.items():
        sweeps[name] = read_sweep(values, steady, warnings)
        refuse_many([len(settings) for settings in sweeps.values()], values)
        if len(sweeps[name]) == 1:
            remedy = "join values with commas and no spaces, or write a range like 500..2000"
            warnings.append(f"{name} has only one value, {sweeps[name][0].value:.14g}: {remedy}")
    return sweeps


def _refuse_misspelt(variants: Variants, sweeps: dict[str, list[Setting]], options: SourceOptions) -> None:
    """Otherwise a slip in a constant's name would be reported as a bad observation, or skipped as one."""
    arguments = [typed(argument, f"sweep {len(sweeps) + 1}") for argument in options.arguments]
    names = [name for name, _ in (cut_at(argument, "=") for argument in arguments) if name]
    constants = Labels(variants.constants({}))
    if sweeps and not any(constants.nearest(name.text) for name in names):
        return
    fields = observation_reader(variants.problem({})[0], options).fields
    if not constants:
        remedy = "give the number a name, like `constants: {prevalence: 1%}`, and use that name in its place"
        raise InputError("the problem has no constants to sweep", arguments[0], remedy)
    for name in names:
        if not (fields.matches(name.text) or OWN_FIELDS.matches(name.text)):
            refuse_unused({name.text: name}, constants.names)
    if not sweeps:
        remedy = f"write NAME=VALUES, like {EXAMPLES}\nthe constants are {listed(constants.names)}"
        raise InputError("no constant is given values", arguments[0], remedy)
