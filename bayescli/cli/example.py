"""`bayes example`"""

import sys

from bayescli.api.loading import load_problem
from bayescli.model.errors import InputError, quoted
from bayescli.model.labels import Labels
from bayescli.parse.files import shipped_problems
from bayescli.render.terminal import Terminal


def list_examples() -> None:
    terminal = Terminal(sys.stdout)
    problems = shipped_problems()
    width = max(map(len, problems)) + 2
    for name, path in problems.items():
        terminal.write(terminal.wrapped(load_problem(str(path), ()).title, " " * width, name.ljust(width)))
    terminal.write(["", *terminal.wrapped("To copy one: bayes example cookie > cookie.yaml")])


def print_example(name: str) -> None:
    problems = shipped_problems()
    names = Labels(problems)
    position = names.find(name.removesuffix(".yaml").replace("_", "-").replace(" ", "-"))
    if position is None:
        starting = [known for known in problems if known.startswith(name.lower())]
        remedy = f"did you mean {quoted(starting[0])}?" if starting else names.advice(name, "examples")
        raise InputError(f"there is no example named {quoted(name)}", None, remedy)
    sys.stdout.buffer.write(problems[names.names[position]].read_bytes())
    sys.stdout.buffer.flush()
