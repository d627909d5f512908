"""Labels so alike that one is probably a slip of the other."""

import re
from collections.abc import Iterator, Sequence

from bayescli.model.labels import fold

_LONGEST = 60  # beyond this, labels are compared only by case and form
_SERIAL = re.compile(r"\d+|\b\w\b|[^\w\s.,_'-]|^-|-$")  # what tells "door 2" from "door 3", or "AB+" from "AB-"


def lookalikes(labels: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of positions, the earlier first. Near-linear: labels one slip apart share a one-letter deletion."""
    sharing: dict[tuple[str, ...], list[int]] = {}
    for position, label in enumerate(labels):
        text = fold(label)
        serial = _SERIAL.findall(text)
        deletions = [text[:at] + text[at + 1 :] for at in range(len(text))] if 3 <= len(text) <= _LONGEST else []
        earlier: set[int] = set()
        for variant in {text, *deletions}:
            group = sharing.setdefault((variant, *serial), [])
            earlier.update(group)
            group.append(position)
        yield from ((other, position) for other in sorted(earlier) if is_slip(labels[other], label))


def is_slip(one: str, other: str) -> bool:
    """Whether they differ only in case or form, or by one letter added, changed or swapped with its neighbour."""
    # Short words (cat, car) and codes (HHTH, HHHT) differ by one letter on purpose.
    shortest = 6 if one.isupper() and other.isupper() else 4
    short, long = sorted((fold(one), fold(other)), key=len)
    if short == long:
        return True
    if _SERIAL.findall(short) != _SERIAL.findall(long):
        return False
    at = next((at for at, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    if len(short) != len(long):
        return len(long) >= shortest and short[at:] == long[at + 1 :]
    is_swap = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return len(long) >= shortest - is_swap and (is_swap or short[at + 1 :] == long[at + 1 :])
