"""Cross-validation of all the tuning.

Kinds, pooling and weights are chosen for how well they score the same left-out rows. Where the rows are few for so many
choices, luck passes for evidence, and only rows that had no part in any choice can tell by how much.
"""

import math
from collections.abc import Callable

import numpy as np

from bayescli.engines.learning.sample import LeftOut, Sample
from bayescli.engines.learning.weights import fit_weights

_AMPLE_ROWS = 200  # for each feature
_FOLDS = 5
_ENOUGH_HELD_OUT = 2_000
# A wild value, held out, can put any odds against its class. It should cost as much as a bad miss, and not undo a model
# that was fitted with it in view.
_WORST_MISS = 15.0


def needs_validation(sample: Sample, features: int) -> bool:
    return len(sample.rows) < _AMPLE_ROWS * features


def cross_validated(sample: Sample, fit_features: Callable[[Sample], LeftOut]) -> tuple[float, float]:
    """The factor for all the weights that suits rows held out, and their log loss with it.

    `fit_features` gives [feature, class, row], from the rows that its sample does not hold out.
    """
    size = len(sample.rows)
    folds = np.empty(size, np.int64)
    folds[np.lexsort((np.random.default_rng(0).random(size), sample.classes))] = np.arange(size) % _FOLDS
    used = min(_FOLDS, size, math.ceil(_ENOUGH_HELD_OUT * _FOLDS / size))
    combined = np.zeros((len(sample.log_priors), size), np.float32)
    for fold in range(used):
        is_held_out = folds == fold
        logs = fit_features(rest := sample.without(is_held_out))
        weights, _ = fit_weights(logs, rest)
        combined[:, is_held_out] = np.tensordot(weights, logs[:, :, is_held_out], 1)
    own = sample.classes, np.arange(size)
    combined[own] = np.maximum(combined[own], combined.max(0) - _WORST_MISS)
    factors, log_loss = fit_weights(combined[None], sample.without(folds >= used))
    return float(factors[0]), log_loss
