"""`bayes schema`"""

import json
import sys

from bayescli.parse.schema import problem_schema
from bayescli.render.terminal import Terminal


def print_schema() -> None:
    Terminal(sys.stdout).write([json.dumps(problem_schema(), indent=2)])
