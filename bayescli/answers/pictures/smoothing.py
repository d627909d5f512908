"""Taking the noise out of a histogram."""

import numpy as np

from bayescli.model.weights import Floats


def smoothed(counts: Floats, width: float) -> Floats:
    """By a bell of so many bins along each axis. It is reflected at the ends, so that a bound loses nothing."""
    for size in counts.shape:
        at = np.arange(size)
        bell = sum(np.exp(-(((at[:, None] - to) / width) ** 2) / 2) for to in (at, -1 - at, 2 * size - 1 - at))
        counts = ((bell / np.sum(bell, 0)) @ counts).T
    return counts
