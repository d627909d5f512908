"""Labels so alike that one is probably a slip of the other."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from bayescli.model.labels import fold

_LONGEST = 60  # beyond this, labels are compared only by case and form
_SERIAL = re.compile(r"\d+|\b\w\b|[^\w\s.,_'-]|^-|-$")  # what tells "door 2" from "door 3", or "AB+" from "AB-"
_NEEDLESS = re.compile(r"(?<=[^\W\d])[\s_-]+(?=\w)|(?<=\d)[\s_]+(?=[^\W\d])|(?<=\d)\.0+$")


def _bare(label: str) -> str:
    """Without case, accents, the separators between words, or a whole number's point."""
    letters = "".join(
        letter for letter in unicodedata.normalize("NFD", fold(label)) if not unicodedata.combining(letter)
    )
    return _NEEDLESS.sub("", letters)


def lookalikes(labels: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of positions, the earlier first. Near-linear: labels one slip apart share a one-letter deletion."""
    sharing: dict[tuple[str, ...], list[int]] = {}
    for position, label in enumerate(labels):
        text = fold(label)
        serial = _SERIAL.findall(text)
        deletions = [text[:at] + text[at + 1 :] for at in range(len(text))] if 3 <= len(text) <= _LONGEST else []
        earlier: set[int] = set()
        for key in {(_bare(label),), *((variant, *serial) for variant in (text, *deletions))}:
            group = sharing.setdefault(key, [])
            earlier.update(group)
            group.append(position)
        yield from ((other, position) for other in sorted(earlier) if is_slip(labels[other], label))


def is_slip(one: str, other: str) -> bool:
    """Whether they differ only in spelling's details, or by one letter added, changed or swapped with the next."""
    if _bare(one) == _bare(other):
        return True
    # Short words (cat, car) and codes (HHTH, HHHT) differ by one letter on purpose.
    shortest = 4 if not (one.isupper() and other.isupper()) else 5 if len(set(one + other)) > 3 else 99
    short, long = sorted((fold(one), fold(other)), key=len)
    if _SERIAL.findall(short) != _SERIAL.findall(long):
        return False
    at = next((at for at, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    if len(short) != len(long):
        return len(long) >= shortest and short[at:] == long[at + 1 :]
    is_swap = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return len(long) >= shortest - (is_swap and one.islower()) and (is_swap or short[at + 1 :] == long[at + 1 :])
