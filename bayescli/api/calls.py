"""Between Python and the rest: values become the text that a person would type, and warnings become Python's."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from bayescli.data.sources import SourceOptions
from bayescli.model import threads
from bayescli.model.errors import InputError


class BayesWarning(UserWarning):
    """What the command would print after `warning:`."""


@contextmanager
def public_call() -> Iterator[list[str]]:
    said: list[str] = []
    try:
        with warnings.catch_warnings():
            threads.ignore_arithmetic_warnings()
            yield said
    except InputError as error:
        if error.remedy and error.remedy not in getattr(error, "__notes__", ()):
            error.add_note(error.remedy)
        raise
    for text in dict.fromkeys(said):
        warnings.warn(text, BayesWarning, stacklevel=4)


def as_text(value: object) -> str:
    if isinstance(value, Mapping):
        return json.dumps({str(name): as_text(one) for name, one in value.items()})
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return "NA" if str(value) in ("None", "<NA>", "NaT") and not isinstance(value, str) else str(value)


def source_options(observations: Iterable[object], data: Any) -> SourceOptions:
    each = list(observations)
    if any(hasattr(one, "columns") for one in each):
        raise InputError("a table is not one observation", None, "pass it as data=...")
    texts = [as_text(one) for item in each for one in (item if _is_many(item) else [item])]  # type: ignore[attr-defined]
    options = SourceOptions(texts, no_stdin=True, has_cases=bool(each))
    paths = [data] if isinstance(data, str | os.PathLike) else data
    if isinstance(paths, list | tuple) and all(isinstance(path, str | os.PathLike) for path in paths):
        return options._replace(data=list(map(os.fspath, paths)), has_cases=True)
    return options._replace(
        table=data.to_frame() if hasattr(data, "to_frame") and not hasattr(data, "columns") else data
    )


def _is_many(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping)
