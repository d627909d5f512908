"""A bounded sample of the rows of a stream."""

from collections.abc import Callable

import numpy as np

from bayescli.answers.pictures.panels import MOST_POINTS
from bayescli.model.axes import Array
from bayescli.model.weights import Counts

_GOLDEN = (5**0.5 - 1) / 2


class Thinned:
    """Whether a row stays depends only on its number, and not on how the stream was cut."""

    def __init__(self) -> None:
        self.seen = 0
        self.numbers: Counts = np.zeros(0, np.int64)
        self.columns: list[Array] = []

    def add(self, count: int, take: Callable[[Counts], list[Array]]) -> None:
        """`take` gives the columns of some of the new rows."""
        old, numbers = len(self.numbers), np.append(self.numbers, self.seen + np.arange(count))
        kept = np.sort(np.argpartition(numbers * _GOLDEN % 1, min(MOST_POINTS, len(numbers) - 1))[:MOST_POINTS])
        new = take(kept[kept >= old] - old)
        pairs = zip(self.columns or [one[:0] for one in new], new, strict=True)
        self.columns = [np.concatenate([before[kept[kept < old]], after]) for before, after in pairs]
        self.numbers, self.seen = numbers[kept], self.seen + count
