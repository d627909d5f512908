"""How heavy the tails of some draws are, by ArviZ's fit of a Pareto distribution. It is loaded only when needed."""

import importlib
import warnings
from typing import Any

import numpy as np

from bayescli.engines.sampling.programs import require_libraries
from bayescli.model.weights import Floats

HIGHEST_SHAPE = 0.7  # past this, an average of draws settles too slowly to be used
_FAR = 12  # times the interquartile range: the largest of many Cauchy draws is hundreds


def arviz() -> Any:
    require_libraries()
    return importlib.import_module("arviz_stats.base").array_stats


def usable_moments(ranked: Floats) -> int:
    """0 if draws in this order cannot give a mean, 1 if they can give no sd, and otherwise 2."""
    low, middle, high = ranked[[len(ranked) // 4, len(ranked) // 2, -len(ranked) // 4]]
    if not np.isfinite(ranked[[0, -1]]).all():
        return 0
    if max(ranked[-1] - middle, middle - ranked[0]) <= _FAR * (high - low) or high == low:
        return 2
    try:
        with warnings.catch_warnings(action="ignore"):
            shape = float(arviz().pareto_khat(np.abs(ranked - middle)[None], r_eff=1, tail="right"))
    except ValueError:  # the farthest draws are all equal, as those of a capped quantity are
        return 2
    return 0 if shape > HIGHEST_SHAPE else 1 if shape > HIGHEST_SHAPE * 0.8 else 2
