"""YAML text to nodes. Built from the parser's events, so that nothing is typed and nothing grows without bound."""

from typing import Any

import yaml

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, Source
from bayescli.parse.commas import mend_list, mend_mapping
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, as_scalar, refuse_repeats, scalar_at
from bayescli.parse.yaml_errors import QUOTE_IT, syntax_error

_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HARMLESS_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map")}


def read_yaml(source: Source) -> Node | None:
    """The one document in the source, if there is any."""
    try:
        return _Composer(source).only_document()
    except yaml.MarkedYAMLError as error:
        raise syntax_error(error, source) from None


class _Composer:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._next_event = _Parser(source.text).get_event
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # each with its size and its depth
        self._size = 0
        self._deepest = 0

    def only_document(self) -> Node | None:
        document = None
        while not isinstance(event := self._next_event(), yaml.StreamEndEvent):
            if not isinstance(event, yaml.NodeEvent):
                continue
            node = self._node(event, 0)
            if isinstance(node, Scalar) and not node.text:
                continue
            if document is not None:
                raise InputError("a second YAML document starts here", node, "keep one problem in a file")
            document = node
        return document

    def _node(self, event: Any, depth: int) -> Node:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.tag is not None and event.tag not in _HARMLESS_TAGS:
            raise InputError('text that starts with "!" is a YAML tag, which means nothing here', *self._quote(event))
        if event.anchor is None:
            return self._scalar(event) if type(event) is yaml.ScalarEvent else self._collection(event, depth + 1)
        size_before, deepest_before = self._size, self._deepest
        self._deepest = depth
        node = self._scalar(event) if type(event) is yaml.ScalarEvent else self._collection(event, depth + 1)
        if isinstance(node, Scalar) and not node.text:
            raise InputError('text that starts with "&" is a YAML anchor, here on nothing', *self._quote(event))
        self._anchors[event.anchor] = (node, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _scalar(self, event: Any) -> Scalar:
        self._size += 1
        start, end = event.start_mark, event.end_mark
        length = end.column - start.column if end.line == start.line else 1
        if event.style in (">", "|") and not event.value:
            raise InputError(f'YAML takes "{event.style}" for the start of a block of text', *self._quote(event))
        return Scalar(self._source, start.line, start.column, length, event.value, not event.style)

    def _collection(self, event: Any, depth: int) -> Node:
        place = self._place(event)
        self._grow(1, depth, place)
        children = []
        while not isinstance(child := self._next_event(), yaml.CollectionEndEvent):
            children.append(self._node(child, depth))
            if self._size > limits.YAML_VALUES:
                self._grow(0, depth, children[-1])
        if type(event) is yaml.SequenceStartEvent:
            return Items(place, mend_list(children) if event.flow_style else children)
        pairs = list(zip(children[::2], children[1::2], strict=True))
        if len(pairs) == 1 and all(isinstance(node, Scalar) and node.is_plain and not node.text for node in children):
            return scalar_at(place, "?")  # to YAML, a lone question mark opens a mapping
        return Pairs(place, _with_merges(mend_mapping(pairs) if event.flow_style else pairs))

    def _alias(self, event: Any, depth: int) -> Node:
        place = self._place(event)
        if event.anchor not in self._anchors:
            remedy = f"mark a finished value above with &{event.anchor}; if this is text, {QUOTE_IT}"
            raise InputError(f"the alias *{event.anchor} has no anchor before it", place, remedy)
        node, size, own_depth = self._anchors[event.anchor]
        self._grow(size, depth + own_depth, place)
        return node

    def _grow(self, size: int, depth: int, place: Place) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > limits.YAML_DEPTH:
            cause = f"the nesting goes past the limit of {limits.YAML_DEPTH} levels"
            raise InputError(cause, place, "a problem needs about four: look for brackets that are never closed")
        if self._size > limits.YAML_VALUES:
            cause = f"with its aliases expanded, the file goes past the limit of {limits.YAML_VALUES:,} values"
            raise InputError(cause, place, "use fewer aliases of aliases, and pipe long lists of observations in")

    def _place(self, event: Any) -> Place:
        return Place(self._source, event.start_mark.line, event.start_mark.column, 1)

    def _quote(self, event: Any) -> tuple[Place, str]:
        return self._place(event), QUOTE_IT


def _with_merges(pairs: list[tuple[Node, Node]]) -> list[Pair]:
    named = [(as_scalar(key, "a name before the colon"), value) for key, value in pairs]
    refuse_repeats([key for key, _ in named])
    merge = next(((key, value) for key, value in named if key.text == "<<" and key.is_plain), None)
    if merge is None:
        return named
    merged: dict[str, Pair] = {}
    for parent in merge[1].items if isinstance(merge[1], Items) else [merge[1]]:
        if not isinstance(parent, Pairs):
            raise InputError('"<<" merges mappings, and this is none', merge[0], "write <<: *name")
        for key, value in parent.pairs:
            merged.setdefault(key.text, (key, value))
    merged.update((key.text, (key, value)) for key, value in named if key is not merge[0])
    return list(merged.values())
