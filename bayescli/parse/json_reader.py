"""One line of JSON Lines to nodes. As in YAML, a number stays the text that was typed."""

import json
from collections.abc import Container, Hashable

from bayescli.model import limits
from bayescli.model.errors import InputError, Place
from bayescli.parse.nodes import Items, Node, Pairs, scalar_at

_decoder = json.JSONDecoder(object_pairs_hook=tuple, parse_float=str, parse_int=str, parse_constant=str)
_WORDS = {True: "true", False: "false", None: ""}


def read_json(text: str, place: Place) -> Node:
    try:
        return _node(_decoder.decode(text), place, 0)
    except json.JSONDecodeError as error:
        cause = f"this is neither an outcome nor valid JSON: {error.msg.lower().removesuffix(' at')}"
        remedy = 'put each record on one line, like {"test": "positive"}, or write test=positive'
        raise InputError(cause, place, remedy) from None
    except RecursionError:
        cause = f"the nesting goes past the limit of {limits.YAML_DEPTH} levels"
        raise InputError(cause, place, "give one flat record a line") from None


def essentials(line: str, ignored: Container[str]) -> Hashable:
    """What decides a line's meaning: for a JSON record, the fields that are not ignored."""
    try:
        record, end = _decoder.raw_decode(line)
        if end == len(line) and line[0] == "{":
            kept = tuple([field for field in record if field[0] not in ignored])
            hash(kept)
            return kept
    except (ValueError, TypeError, RecursionError):
        pass
    return line


def _node(value: object, place: Place, depth: int) -> Node:
    if isinstance(value, str):
        return scalar_at(place, value)
    if depth >= limits.YAML_DEPTH:
        raise RecursionError
    if isinstance(value, tuple):
        return Pairs(place, [(scalar_at(place, key), _node(item, place, depth + 1)) for key, item in value])
    if isinstance(value, list):
        return Items(place, [_node(item, place, depth + 1) for item in value])
    return scalar_at(place, _WORDS[None if value is None else bool(value)])
