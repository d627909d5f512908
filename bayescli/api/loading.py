"""A problem file, with `--set` applied."""

from collections.abc import Iterable, Mapping, Sequence

from bayescli.data.samples import SampleFiles
from bayescli.model.errors import InputError, Source, quoted
from bayescli.model.labels import Labels
from bayescli.model.problem import Model, Problem
from bayescli.model.queries import Given
from bayescli.parse.files import read_source
from bayescli.parse.nodes import Scalar, scalar_at, typed
from bayescli.parse.problem import read_problem
from bayescli.parse.queries import read_given
from bayescli.parse.scope import Scope


def load_problem(path: str, settings: Sequence[str], skip_invalid: bool = False, by: str = "") -> Problem:
    return parsed_problem(read_source(path), settings, skip_invalid, by)


def parsed_problem(source: Source, settings: Sequence[str], skip_invalid: bool = False, by: str = "") -> Problem:
    overrides = read_settings(settings)
    problem = read_problem(source, overrides, skip_invalid, by, read_column=SampleFiles())
    refuse_unused(overrides, problem.model.constants)
    return problem


def read_covariates(settings: Sequence[str], model: Model) -> Given:
    values = read_settings(settings, "--at", "dose=0.5")
    return (
        read_given([(scalar_at(value, name), value) for name, value in values.items()], Scope.of(model))
        if values
        else {}
    )


def read_settings(settings: Sequence[str], option: str = "--set", example: str = "prevalence=1%") -> dict[str, Scalar]:
    overrides = {}
    for setting in settings:
        place = typed(setting, option)
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not (name and equals):
            raise InputError(f"{quoted(setting)} is not NAME=VALUE", place, f"write it like {option} {example}")
        overrides[name] = scalar_at(place, value)
    return overrides


def refuse_unused(overrides: Mapping[str, Scalar], declared: Iterable[str]) -> None:
    constants = Labels(dict.fromkeys(declared))
    for name, place in overrides.items():
        if name not in constants:
            raise InputError(f"{quoted(name)} is not a constant", place, constants.advice(name, "constants"))
