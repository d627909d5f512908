"""`bayes learn`"""

import os
import sys
from typing import NamedTuple

from bayescli.answers.learn import Learner
from bayescli.answers.workers import Spread
from bayescli.cli.exits import already_written
from bayescli.cli.progress import progress
from bayescli.cli.talk import warn
from bayescli.data.files import argument_paths
from bayescli.data.replacing import output_file, refuse_overwriting, refuse_unwritable, write_pair, write_through
from bayescli.data.training.features import Choices
from bayescli.model.errors import InputError
from bayescli.parse.files import SUFFIXES
from bayescli.parse.nodes import typed
from bayescli.render import learn_output
from bayescli.render.learnt_problem import problem_files
from bayescli.render.terminal import Terminal


class Request(NamedTuple):
    output: str
    is_plain: bool
    skip_invalid: bool
    format: str


def learn_problem(data: str, choices: Choices, request: Request, spread: Spread) -> None:
    path, inputs = request.output, argument_paths(data)
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        remedy = "name a file, such as model.yaml: large tables are written beside it"
        raise InputError("this cannot be a problem file", typed(path, "--output"), remedy)
    stem, suffix = os.path.splitext(path)
    tables_path = f"{stem if suffix == SUFFIXES[0] else path}.tables.json"
    for one in (path, tables_path):
        refuse_overwriting(one, inputs)
        refuse_unwritable(one)
    learner = Learner(choices, request.is_plain, request.skip_invalid)
    with progress(learner.progress):
        classifier = learner.learn(data, spread)
    name = "standard input" if data == "-" else os.path.basename(data)
    problem, tables = problem_files(classifier, name, os.path.basename(tables_path))
    if tables:
        write_pair(path, problem, tables_path, tables)
    else:
        with output_file(path) as file:
            write_through(file, problem)
    write = learn_output.write_json if request.format == "json" else learn_output.write_table
    with already_written(path):
        write(Terminal(sys.stdout), classifier, [path, tables_path] if tables else [path])
    warn(classifier.warnings)
