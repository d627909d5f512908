"""Labels, and how typed text finds the one it means."""

import difflib
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from bayescli.model.errors import listed, quoted


def fold(text: str) -> str:
    """The text without letter case, surrounding spaces or Unicode form."""
    if text.isascii():
        return text.strip().lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).strip()


def label_key(text: str) -> str:
    """Labels in fields match as outcomes do; and 2.0, as a program writes it, is 2."""
    text = fold(text)
    whole, point, zeros = text.partition(".")
    return whole if point and whole.lstrip("-").isdigit() and not zeros.strip("0") else text


def same_label(one: str, other: str) -> bool:
    return label_key(one) == label_key(other)


class Labels:
    """Distinct names in the order they were declared."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self._positions = {name: position for position, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, text: str) -> bool:
        return text in self._positions

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        folded: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            folded.setdefault(fold(name), []).append(position)
        return folded

    def matches(self, text: str) -> list[int]:
        """The exact label or, failing that, all that fold to the same text."""
        position = self._positions.get(text)
        return self._folded.get(fold(text), []) if position is None else [position]

    def find(self, text: str) -> int | None:
        position = self._positions.get(text)
        if position is None and len(alike := self.matches(text)) == 1:
            return alike[0]
        return position

    def nearest(self, text: str) -> str | None:
        close = difflib.get_close_matches(fold(text)[:200], self._folded, n=1, cutoff=0.65)
        return self.names[self._folded[close[0]][0]] if close else None

    def advice(self, text: str, plural: str) -> str:
        """What to tell someone whose text found no label."""
        if len(alike := self.matches(text)) > 1:
            return f"it could be any of {listed([self.names[i] for i in alike])}: type one exactly"
        if (nearest := self.nearest(text)) is not None:
            return f"did you mean {quoted(nearest)}?"
        return f"the {plural} are {listed(self.names, most=12)}" if self.names else f"the problem has no {plural}"
