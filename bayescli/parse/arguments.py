"""Lists typed as one argument, such as `1%,5%,10%`. Each item keeps its place in the argument."""

import re

from bayescli.model.errors import InputError
from bayescli.parse.commas import mend_list
from bayescli.parse.nodes import Scalar, as_scalar, is_empty

_BRACKETS = ("[]", "{}")


def part_of(whole: Scalar, start: int, end: int | None = None) -> Scalar:
    """Without the spaces around it."""
    text = whole.text[start:end]
    column = whole.column + start + len(text) - len(text.lstrip())
    return Scalar(whole.source, whole.line, column, len(text.strip()), text.strip())


def cut_at(whole: Scalar, marks: str) -> tuple[Scalar | None, Scalar]:
    """What stands before the first of these marks, if there is one outside any brackets, and the rest."""
    found = re.match(rf"(?:[^{marks}()]|\([^()]*\))*[{marks}]", whole.text)
    return (part_of(whole, 0, found.end() - 1), part_of(whole, found.end())) if found else (None, part_of(whole, 0))


def read_items(whole: Scalar, example: str) -> list[Scalar]:
    """Commas separate them as they do in a file's brackets, which are optional here."""
    inner = part_of(whole, 1, -1) if whole.text[:1] + whole.text[-1:] in _BRACKETS else whole
    pieces = (part_of(inner, *found.span()) for found in re.finditer(r"(?:^|(?<=,))[^,]*", inner.text))
    try:
        items = [as_scalar(item, "a value") for item in mend_list(list(pieces))]
    except InputError as error:
        error.cause = error.cause.replace("does inside brackets", "does here")
        raise
    if missing := next(filter(is_empty, items), None):
        raise InputError("a value is missing here", missing, f"write it like {example}, quoted if it has spaces")
    return items
