"""The panels that suit the rows of `bayes predict`."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from bayescli.answers.pictures.fit import forecast_panel, only_covariate, predictive_note
from bayescli.answers.pictures.panels import (
    MOST_LINES,
    PROBABILITIES,
    Bars,
    Curves,
    Line,
    Panel,
    Picture,
    intervals,
    leading_bars,
)
from bayescli.answers.pictures.thinned import Thinned
from bayescli.answers.scorecard import BANDS, Score
from bayescli.answers.values import objects
from bayescli.data.covariates import Covariates
from bayescli.model.axes import Array
from bayescli.model.errors import counted
from bayescli.model.problem import Variable
from bayescli.model.weights import Counts, Floats, Logs


class ForecastPicture:
    def __init__(self, variables: Sequence[Variable], level: Fraction) -> None:
        self._variables, self._level = variables, level
        self._rows = [Thinned() for _ in variables]

    def add(self, rows: Covariates, columns: Floats) -> None:
        from bayescli.answers.forecast import column_names

        ends = np.cumsum([len(column_names(one)) for one in self._variables])
        for variable, thinned, own in zip(self._variables, self._rows, np.split(columns, ends[:-1]), strict=True):

            def take(which: Counts, variable: Variable = variable, own: Floats = own) -> list[Array]:
                parts = [rows.parts[need] for need in variable.needs if need.is_label and need in rows.parts]
                labels = [", ".join(str(part.shapes[part.codes[at]]) for part in parts) for at in which]
                kept = [", ".join(texts[codes[at]] or "" for texts, codes in rows.kept) for at in which]
                covariate = only_covariate(variable)
                x = rows.parts[covariate].numbers[which, 0] if covariate else np.zeros(len(which))
                return [objects(labels), objects(kept), x, own.T[which]]

            thinned.add(rows.size, take)

    def picture(self, title: str) -> Picture:
        panels = [panel for pair in zip(self._variables, self._rows, strict=True) for panel in self._panels(*pair)]
        seen, kept = self._rows[0].seen, len(self._rows[0].numbers)
        return Picture(title, panels, [f"A sample of {kept:,} of " * (kept < seen) + f"{counted(seen, 'row')}."])

    def _panels(self, variable: Variable, rows: Thinned) -> Iterator[Panel]:
        if not rows.seen or not (is_known := ~np.isnan(rows.columns[3]).all(1)).any():
            return
        numbers, labels, kept, x, table = (one[is_known] for one in (rows.numbers, *rows.columns))
        members = {name: np.flatnonzero(labels == name) for name in list(dict.fromkeys(labels))[: MOST_LINES + 1]}
        distinct = {name: own[np.unique(x[own], return_index=True)[1]] for name, own in members.items()}
        if len(members) <= MOST_LINES and all(len(own) > 1 for own in distinct.values()):
            groups = {
                name: (x[own], table[own].T[: 1 if variable.is_event else None]) for name, own in distinct.items()
            }
            yield forecast_panel(variable, groups, self._level, "")
            return
        title = f"Predicted {variable.name}"
        names = [
            text or f"row {at + 1:,}" + f": {label}" * bool(label)
            for at, label, text in zip(numbers, labels, kept, strict=True)
        ]
        if variable.is_event:
            yield intervals(title, names, table.T[:1], "probability")
        elif variable.outcomes:
            yield leading_bars(title, variable.outcomes.names, {"": Logs.lift(table.mean(0))}, "mean probability")
        else:
            yield intervals(title, names, table.T[[0, 2, 3]], variable.name, predictive_note(self._level))


class ClassesPicture:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._chances, self._leads, self._bands = np.zeros(len(names)), np.zeros(len(names)), np.zeros(BANDS)

    def add(self, logs: Floats) -> None:
        chances = np.exp(logs[~np.isnan(logs[:, 0])])
        self._chances += chances.sum(0)
        self._leads += np.bincount(chances.argmax(1), minlength=len(self._names))
        self._bands += np.histogram(np.minimum(chances.max(1) + 1e-10, 1), BANDS, (0, 1))[0]

    def picture(self, title: str, score: Score | None) -> Picture:
        rows = int(self._leads.sum())
        if not rows:
            return Picture(title, [], ["0 rows."])
        shares = {"share of rows where it leads": self._leads, "mean probability": self._chances}
        bands = [f"{at / BANDS:g} to {(at + 1) / BANDS:g}" for at in range(BANDS)]
        panels: list[Panel] = [
            leading_bars("Predictions", self._names, {name: Logs.lift(one / rows) for name, one in shares.items()}, ""),
            Bars("Probability of the leader", bands, {"": Logs.lift(self._bands / rows)}, "share of rows"),
        ]
        notes = [f"{counted(rows, 'row')}."]
        if score:
            panels += _score_panels(score)
        return Picture(title, panels, notes)


def _score_panels(score: Score) -> Iterator[Panel]:
    rows, claimed, right = np.array([(band.rows, band.claimed, band.right) for band in score.calibration]).T
    # Wilson's interval, so that a band with few rows does not look like a fault.
    z = 1.6448536269514722
    reach = z * np.sqrt(right * (1 - right) * rows + z * z / 4)
    ends = (right * rows + z * z / 2 + np.array([-reach, reach])) / (rows + z * z)
    lines = [
        Line("perfect", np.array([0.0, 1]), np.array([0.0, 1]), style="reference"),
        Line("observed", claimed, right, style="marked"),
        Line("90% interval", claimed, None, ends, "spans"),
    ]
    note = f"{counted(score.rows, 'row')} with a class."
    yield Curves(
        "Calibration", "probability of the leader", "share that were right", lines, note, y_range=PROBABILITIES
    )
    if score.confusions:
        names = [f"{one.truth} → {one.guess}" for one in score.confusions]
        shares = Logs.lift(np.array([one.rows for one in score.confusions]) / score.rows)
        yield Bars("Commonest confusions (true → predicted)", names, {"": shares}, "share of rows")
