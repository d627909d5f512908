"""Why a command lacks an option, or a format, that others have."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile

from bayescli.model.errors import InputError, listed

_GROUPS = ("it works from one posterior, and --by gives many", "use `bayes run --by`, or a parameter with `for`")
_STEPS = ("it works from all the observations together", "`bayes run` shows the steps")
_OWN = ("each problem is held to what it expects of its own observations", "use `bayes run --expect` on others")
_NO_FILE = ("its observations are its columns of likelihoods", "write a problem file, and use `bayes run`")
_NO_NUMBERS = ("it gives no posterior", "use `bayes run` on what it writes")
_SHARED = {"--by": _GROUPS, "--steps": _STEPS, "--every": _STEPS}
_OPTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "tree": {"--seed": ("a tree is worked out, and never sampled", "leave it out")},
    "sample": {
        "--exact": ("draws are decimals", "`bayes run --exact` gives fractions"),
        "--plot": ("it writes draws", "`bayes run --plot` draws the posterior"),
    },
    "predict": {"--exact": ("predictions are decimals", "ask `bayes run --exact` for one, with -q")},
    "compare": {"--exact": ("it compares logs, which are no fractions", "ask `bayes run --exact` for the evidence")},
    "sweep": {"--cluster": ("it reads the data once, and works out the points here", "leave it out")},
    "check": {
        **dict.fromkeys(["--data", "--state", "--append", "--by"], _OWN),
        "--plot": ("it gives only verdicts", "use `bayes run --plot`"),
    },
    "calc": dict.fromkeys(["--data", "--state", "--append", "--by", "--method", "--plot"], _NO_FILE),
    "learn": {
        **dict.fromkeys(["--exact", "--method", "--plot", "--by"], _NO_NUMBERS),
        "--data": ("the rows are its first argument", "give a file there, or a pattern in quotes"),
        "--state": ("a state keeps no labelled rows", "give all the rows, as a pattern in quotes"),
    },
    "merge": {
        **dict.fromkeys(["--format", "--exact", "--method", "--plot", "--by"], _NO_NUMBERS),
        **dict.fromkeys(["--data", "--state"], ("its arguments are the states", "add data with `bayes run --state`")),
    },
}
_FORMATS = {
    **dict.fromkeys(["table", "json"], "it writes rows, of which there may be millions"),
    "jsonl": "jsonl is a line for each step of `bayes run`",
    "csv": "csv is for a result that is one table",
    **dict.fromkeys(["markdown", "latex"], "handouts are for posteriors"),
    **dict.fromkeys(["mermaid", "dot"], "graphs are for `bayes tree`"),
}


def refuse_misfits(command: str, arguments: Sequence[str], choices: Mapping[str, Sequence[str]]) -> None:
    """`choices` has each of the command's own options."""
    options = takewhile("--".__ne__, arguments)
    words = [part for word in options for part in (word.split("=", 1) if word.startswith("--") else [word])]
    for option, value in pairwise([*words, ""]):
        if option not in choices and (reason := (_SHARED | _OPTIONS.get(command, {})).get(option)):
            raise InputError(f"`bayes {command}` has no {option}: {reason[0]}", None, reason[1])
        if option == "--format" and option in choices and value.lower() in _FORMATS.keys() - choices[option]:
            cause = f"`bayes {command}` has no --format {value}: {_FORMATS[value.lower()]}"
            raise InputError(cause, None, f"its formats are {listed(choices[option])}")
