"""Rows that each have a small whole number, which stands for what they have in common."""

from collections.abc import Sequence

import numpy as np

from bayescli.model.weights import Counts, Mask

_MOST_LOOKED_UP = 1 << 20


def combined(columns: Sequence[Counts | Mask]) -> tuple[Counts, Counts]:
    """A code for each distinct combination, in the order they first come; and the first row of each."""
    codes, size, rows = np.zeros(len(columns[0]), np.int64), 1, np.arange(len(columns[0]))
    for column in columns:
        if (width := int(column.max(initial=0)) + 1) > 1:
            codes, size = codes * width + column, size * width
        if size > _MOST_LOOKED_UP:
            distinct, codes = np.unique(codes, return_inverse=True)
            size = len(distinct)
    firsts = np.full(size, len(rows))
    np.minimum.at(firsts, codes, rows)
    firsts = np.sort(firsts[firsts < len(rows)])
    renumbered = np.zeros(size, np.int64)
    renumbered[codes[firsts]] = np.arange(len(firsts))
    return renumbered[codes], firsts


def rows_of_each(codes: Counts, size: int) -> list[Counts]:
    if size == 1:
        return [np.arange(len(codes))]
    ranked = codes.astype(np.min_scalar_type(size)).argsort(kind="stable")  # a radix sort, for up to 16 bits
    ends = np.bincount(codes, minlength=size).cumsum().tolist()
    return [ranked[start:end] for start, end in zip([0, *ends], ends, strict=False)]
