"""`--plot`: what is refused before any work, and the drawing after it."""

import contextlib
import importlib.util
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from bayescli.cli.talk import warn
from bayescli.data.replacing import refuse_overwriting, refuse_unwritable
from bayescli.data.sources import SourceOptions
from bayescli.model.errors import InputError, whole_file
from bayescli.model.problem import DataFile, Problem

if TYPE_CHECKING:
    from bayescli.answers.pictures.panels import Picture
    from bayescli.answers.report import Heading
    from bayescli.answers.swept import Swept
    from bayescli.answers.tree import Tree

_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot(
    path: str, problems: Sequence[Problem], options: SourceOptions, others: Iterable[str | None] = ()
) -> None:
    """`others` are any further files that the command reads or writes."""
    place, real = whole_file(path or "--plot"), os.path.realpath(path)
    if os.path.splitext(path)[1].lower() not in _SUFFIXES:
        raise InputError("a picture's suffix says what to write", place, "name a .png, .svg or .pdf file")
    refuse_unwritable(path)
    named = [one for one in (options.state, *others) if one]
    if real in map(os.path.realpath, named):  # these may not exist yet
        raise InputError("the picture would overwrite another of this command's files", place, "name another file")
    if os.path.isfile(path):
        from bayescli.data.files import find_files

        files = [one for problem in problems for one in problem.observations if isinstance(one, DataFile)]
        inputs = [*(problem.source.name for problem in problems), *named, *options.arguments, "/dev/stdin"]
        for file in [*files, *map(DataFile, [*options.data, *named])]:
            with contextlib.suppress(InputError):  # whoever reads it will say what is wrong
                inputs += find_files([file])
        refuse_overwriting(path, inputs)
    if not importlib.util.find_spec("matplotlib"):
        cause = "--plot needs matplotlib, which is not installed"
        raise InputError(cause, None, "run pip install '.[plot]' in a clone of bayescli")


def plot(path: str, picture: "Picture") -> None:
    from bayescli.render.pictures import panels, saving

    warn(saving.save(path, lambda: panels.figure_of(picture)))


def plot_tree(path: str, heading: "Heading", tree: "Tree", digits: int | None) -> None:
    from bayescli.render.pictures.saving import save
    from bayescli.render.pictures.tree import figure_of_tree

    warn(save(path, lambda: figure_of_tree(heading, tree, digits)))


def plot_sweep(path: str, swept: "Swept", notes: Sequence[str] = ()) -> None:
    from bayescli.answers.pictures.sweep import sweep_picture

    plot(path, sweep_picture(swept, notes))
