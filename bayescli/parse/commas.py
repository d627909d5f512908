"""Inside brackets YAML cuts text at every comma: join calls again, and refuse numbers that were cut."""

import re
from itertools import pairwise

from bayescli.model.errors import InputError, Place
from bayescli.parse.nodes import Node, Scalar, scalar_at

COMMA_REMEDY = "write decimals with a point (0.5), and thousands with no separator (1000)"
_ENDS_IN_NUMBER = re.compile(r"(?:^|[-+*/:=<>\s])\d+$")
_STARTS_AS_DIGITS = re.compile(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?\s*(?:%|$|[/:±]|\+-)")
_PADDED_THOUSANDS = re.compile(r"0\d\d")


def mend_list(items: list[Node]) -> list[Node]:
    """`[1,2,3]` is three values, but in `[1,200, 1,350]` the spacing shows that two numbers were meant."""
    items = _join_calls(items)
    cuts = [cut for left, right in pairwise(items) if (cut := _cut_number(left, right))]
    if cuts and (
        any(isinstance(left, Scalar) and _gap(left, right) > 1 for left, right in pairwise(items))
        or any(_PADDED_THOUSANDS.fullmatch(right.text) and len(left.text) != 3 for left, right in cuts)
    ):
        raise _cut_error(*cuts[0], ", or put a space after each comma between two values")
    return items


def mend_mapping(pairs: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """Each piece after a cut has become a key with no value, unless the cut was in a key."""
    if not any(_is_absent(value) for _, value in pairs):
        return pairs
    mended: list[tuple[Node, Node]] = []
    loose: list[Node] = []  # all that has stood between two colons
    key: Node | None = None
    for next_key, next_value in [*pairs, (None, None)]:
        if next_key is not None:
            loose.append(next_key)
        if next_value is not None and _is_absent(next_value):
            continue
        loose = _join_calls(loose)
        if key is not None and next_key is not None and len(loose) == 1:
            return pairs  # a bracket opened in one entry and closed in the next: labels, not a call
        following = None if next_key is None else loose.pop()
        if key is not None:
            if len(loose) > 1 and (cut := _cut_number(loose[0], loose[1])):
                raise _cut_error(*cut)
            mended.append((key, loose.pop(0)))
        mended += [(stray, scalar_at(stray, "")) for stray in loose]
        key, loose = following, [] if next_value is None else [next_value]
    return mended


def _is_absent(node: Node) -> bool:
    return isinstance(node, Scalar) and node.is_plain and not node.text


def _gap(left: Node, right: Node) -> int:
    return right.column - left.column - left.length if left.line == right.line else 0


def _cut_number(left: Node, right: Node) -> tuple[Scalar, Scalar] | None:
    if _gap(left, right) != 1 or not (isinstance(left, Scalar) and isinstance(right, Scalar)):
        return None
    is_cut = left.is_plain and right.is_plain and _ENDS_IN_NUMBER.search(left.text)
    return (left, right) if is_cut and _STARTS_AS_DIGITS.match(right.text) else None


def _cut_error(left: Scalar, right: Scalar, alternative: str = "") -> InputError:
    both = Place(left.source, left.line, left.column, left.length + 1 + right.length)
    cause = f'the comma in "{left.text},{right.text}" cuts it in two, as every comma does inside brackets'
    return InputError(cause, both, COMMA_REMEDY + alternative)


def _join_calls(nodes: list[Node]) -> list[Node]:
    joined: list[Node] = []
    pieces: list[Scalar] = []
    depth = 0
    for node in nodes:
        if not (isinstance(node, Scalar) and node.is_plain):
            joined += [*pieces, node]
            pieces, depth = [], 0
        elif pieces or "(" in node.text:
            pieces.append(node)
            depth += node.text.count("(") - node.text.count(")")
            if depth <= 0:
                joined.append(_joined(pieces))
                pieces, depth = [], 0
        else:
            joined.append(node)
    return joined + list(pieces)


def _joined(pieces: list[Scalar]) -> Scalar:
    first, last = pieces[0], pieces[-1]
    rest = (("," if _gap(left, right) == 1 else ", ") + right.text for left, right in pairwise(pieces))
    length = last.column + last.length - first.column if last.line == first.line else first.length
    return Scalar(first.source, first.line, first.column, length, first.text + "".join(rest))
