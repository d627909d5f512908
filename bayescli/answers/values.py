"""An answer for each row: weights, floats, or objects (fractions, labels, lists of numbers, or None for no answer)."""

from collections.abc import Sequence

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.weights import Weights

Values = Weights | Array


def objects(rows: Sequence[object]) -> Array:
    return np.fromiter(rows, object, len(rows))


def is_undefined(values: Values) -> Array:
    data = values.data if isinstance(values, Weights) else values
    return np.asarray(data != data)


def joined(parts: Sequence[Values]) -> Values:
    kinds = {type(part) for part in parts if isinstance(part, Weights)}
    if len(kinds) != 1:
        return np.concatenate([part.plain() if isinstance(part, Weights) else part for part in parts])
    kind = kinds.pop()
    return kind(
        np.concatenate([part.data if isinstance(part, Weights) else np.full(len(part), np.nan) for part in parts])
    )
