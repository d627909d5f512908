"""The panels of `bayes compare`."""

import os

import numpy as np

from bayescli.answers.compare import Comparison
from bayescli.answers.pictures.panels import Panel, Picture, intervals, leading_bars
from bayescli.model.errors import counted


def comparison_picture(comparison: Comparison) -> Picture:
    models = comparison.candidates
    files = [os.path.basename(one.path) for one in models]
    names = files if len(set(files)) == len(files) else [one.path for one in models]
    panels: list[Panel] = []
    notes = [f"{counted(models[0].observations, 'observation')}."]
    if np.isnan(comparison.probabilities.data).any():
        notes.append("Not every model has an evidence, so they have no probabilities.")
    else:
        panels.append(leading_bars("Probability, from equal priors", names, {"": comparison.probabilities}))
    for kind in ("waic", "loo"):
        value, error = np.array([one.scores[kind] for one in models]).T
        if np.isfinite(value).any():
            table, note = np.array([value, value - error, value + error]), "± one standard error. Higher is better."
            panels.append(intervals(kind, names, table, "expected log predictive density", note))
    return Picture("Models compared", panels, notes)
