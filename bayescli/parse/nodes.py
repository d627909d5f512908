"""Values as they were typed, each knowing where it stood."""

from bayescli.model.errors import InputError, Place, Source, quoted
from bayescli.model.labels import Labels, fold


class Scalar(Place):
    __slots__ = ("is_plain", "text")

    def __init__(self, source: Source, line: int, column: int, length: int, text: str, is_plain: bool = True) -> None:
        # Large files make a million of these, so the parent's constructor is not called.
        self.source = source
        self.line = line
        self.column = column
        self.length = length
        self.text = text
        self.is_plain = is_plain  # neither quoted nor a block


class Items(Place):
    __slots__ = ("items",)

    def __init__(self, place: Place, items: list["Node"]) -> None:
        super().__init__(place.source, place.line, place.column, place.length)
        self.items = items


class Pairs(Place):
    __slots__ = ("pairs",)

    def __init__(self, place: Place, pairs: list["Pair"]) -> None:
        super().__init__(place.source, place.line, place.column, place.length)
        self.pairs = pairs


Node = Scalar | Items | Pairs
Pair = tuple[Scalar, Node]


def scalar_at(place: Place, text: str) -> Scalar:
    return Scalar(place.source, place.line, place.column, place.length, text)


def typed(text: str, name: str, line_number: int | None = None) -> Scalar:
    """An argument, or one line of input."""
    return Scalar(Source(name, text, line_number), 0, 0, len(text), text)


def is_empty(node: Node) -> bool:
    return isinstance(node, Scalar) and not node.text.strip()


def described(node: Node) -> str:
    if isinstance(node, Scalar):
        return "nothing" if is_empty(node) else quoted(node.text)
    return "a list" if isinstance(node, Items) else "a mapping"


def as_scalar(node: Node, expected: str, remedy: str = "") -> Scalar:
    if not isinstance(node, Scalar):
        remedy = remedy or 'give a single value; if this is one, with a bracket or ": " in it, put it in quotes'
        raise InputError(f"expected {expected}, found {described(node)}", node, remedy)
    return node


def as_pairs(node: Node, expected: str, example: str) -> list[Pair]:
    if not isinstance(node, Pairs) or not node.pairs:
        found = "nothing" if isinstance(node, Pairs) else described(node)
        raise InputError(f"expected {expected}, found {found}", node, f"write it like this: {example}")
    return node.pairs


def as_list(node: Node) -> list[Node]:
    """A list's items; a lone value is a list of one."""
    if isinstance(node, Items):
        return node.items
    return [] if is_empty(node) else [node]


def keyed(node: Pairs, keys: Labels, owner: str) -> dict[str, Node]:
    """A mapping whose keys are fixed, in any letter case and with a space or a hyphen for an underscore."""
    found: dict[str, Pair] = {}
    for key, value in node.pairs:
        name = fold(key.text).replace(" ", "_").replace("-", "_")
        if name not in keys:
            raise InputError(f"{quoted(key.text)} is not a key of {owner}", key, keys.advice(name, "keys"))
        if name in found:
            raise repeat_error(key, found[name][0])
        found[name] = (key, value)
    return {name: value for name, (_, value) in found.items()}


def refuse_repeats(names: list[Scalar]) -> None:
    if len({name.text for name in names}) == len(names):
        return
    seen: dict[str, Scalar] = {}
    for name in names:
        if name.text in seen:
            raise repeat_error(name, seen[name.text])
        seen[name.text] = name


def repeat_error(again: Scalar, first: Scalar) -> InputError:
    where = "" if first.line == again.line else f" (first on line {first.line_number})"
    return InputError(f"{quoted(again.text)} is given twice{where}", again, "remove or rename one of them")
