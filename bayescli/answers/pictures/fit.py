"""A variable against its one numeric covariate: the data, and what is predicted."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from bayescli.answers.pictures.panels import INTERVAL, MOST_LINES, PROBABILITIES, Curves, Line, spread
from bayescli.answers.pictures.thinned import Thinned
from bayescli.answers.run import Run
from bayescli.answers.values import objects
from bayescli.engines.laws import is_discrete
from bayescli.model.axes import Array
from bayescli.model.errors import InputError
from bayescli.model.formula import Field, label
from bayescli.model.problem import YES, Fact, Reading, Variable
from bayescli.model.weights import Counts, Floats
from bayescli.parse.queries import DEFAULT_LEVEL

_POINTS = 81
_FEWEST_VALUES = 3  # of the covariate, in each group
_MOST_MARKED = 12


def only_covariate(variable: Variable) -> Field | None:
    numeric = [need for need in variable.needs if not need.is_label]
    return numeric[0] if len(numeric) == 1 else None


def forecast_panel(
    variable: Variable,
    groups: Mapping[str, tuple[Floats, Floats]],
    level: Fraction,
    note: str,
    dots: Sequence[Line] = (),
) -> Curves:
    """Each group has values of the covariate, and a forecast's columns at them."""
    lines: list[Line] = []
    for group, (x, columns) in groups.items():
        if variable.outcomes and not variable.is_event:
            leading = np.sort(np.argsort(-columns.max(1), kind="stable")[: max(1, MOST_LINES // len(groups))])
            names = [", ".join(filter(None, [variable.outcomes.names[at], group])) for at in leading]
            lines += [Line(name, x, columns[at]) for name, at in zip(names, leading, strict=True)]
        else:
            lines.append(Line(group or "predicted", x, columns[0], columns[2:] if len(columns) > 2 else None))
    lines = [
        line._replace(colour=at, style="marked" if len(line.x) <= _MOST_MARKED and not dots else "line")
        for at, line in enumerate(lines)
    ]
    covariate = only_covariate(variable)
    assert covariate is not None
    x_name = covariate.name if covariate.kind == "number" else f"{covariate.kind}({covariate.name})"
    panel = Curves(f"{variable.name} against {x_name}", x_name, variable.name, [*lines, *dots])
    if not variable.outcomes:
        return panel._replace(note=f"{predictive_note(level)} {note}".strip())
    note = f"Its probability, with a {INTERVAL}. {note}".strip() if lines[0].band is not None else note
    return panel._replace(y_name="probability", y_range=PROBABILITIES, note=note)


def predictive_note(level: Fraction) -> str:
    return f"Predictive mean and {float(level) * 100:.10g}% interval."


class Fit:
    def __init__(self, position: int, variable: Variable) -> None:
        self.position, self._variable, self._rows = position, variable, Thinned()

    def add(self, facts: Sequence[tuple[Fact, Counts, Array | None]]) -> None:
        """Facts with their steps and numbers. A censored value has no place to be drawn at."""
        own = [
            (fact, steps, numbers)
            for fact, steps, numbers in facts
            if isinstance(fact, Reading) and fact.variable == self.position and numbers is not None
            if fact.ends == "=" or len(fact.outcomes) == 1
        ]
        if own:
            order = np.argsort(np.concatenate([steps for _, steps, _ in own]), kind="stable")
            labels = objects([fact.labels for fact, *_ in own]).repeat([len(steps) for _, steps, _ in own])
            x = np.concatenate([numbers[:, -1] for *_, numbers in own])
            y = np.concatenate(
                [one[:, 0] if fact.ends else np.full(len(one), YES in fact.outcomes) for fact, _, one in own]
            )
            self._rows.add(len(order), lambda rows: [column[order[rows]] for column in (labels, x, y)])

    def panels(self, run: Run) -> Iterator[Curves]:
        if not self._rows.seen:
            return
        variable, (labels, *numbers) = self._variable, self._rows.columns
        x, y = np.array(numbers, float)
        members = {
            key: np.array([one == key for one in labels]) for key in list(dict.fromkeys(labels))[: MOST_LINES + 1]
        }
        if len(members) > MOST_LINES or any(len(set(x[own])) < _FEWEST_VALUES for own in members.values()):
            return
        names = {key: ", ".join(key) * (len(members) > 1) for key in members}
        groups = {names[key]: self._predicted(run, key, np.unique(x[own])) for key, own in members.items()}
        dots = [
            Line("observed" * (len(members) == 1), x[own], y[own], style="dots", colour=at if len(members) > 1 else -1)
            for at, own in enumerate(members.values())
            if variable.is_event or not variable.outcomes
        ]
        counts = run.ledgers.of().counts.items()
        total = sum(count for fact, count in counts if isinstance(fact, Reading) and fact.variable == self.position)
        note = f"{len(x):,} dots for {total:,} observations." * (bool(dots) and len(x) < total)
        yield forecast_panel(variable, groups, DEFAULT_LEVEL, note, dots)

    def _predicted(self, run: Run, labels: tuple[str, ...], seen: Floats) -> tuple[Floats, Floats]:
        from bayescli.answers.pictures.rough_forecast import RoughForecast

        needs = self._variable.needs
        given = dict(zip((need for need in needs if need.is_label), map(label, labels), strict=True))
        forecast = RoughForecast(run.engine, run.posterior(), self.position, given, DEFAULT_LEVEL)

        def at(x: Floats) -> tuple[Floats, Floats]:
            return x, forecast.at({need: x[:, None] for need in needs if not need.is_label})

        x = np.linspace(seen[0], seen[-1], _POINTS)
        may_be_trials = not self._variable.outcomes and is_discrete(self._variable.law) and (seen % 1 == 0).all()
        try:
            return at(np.unique(x.round()) if may_be_trials else x)
        except InputError:  # the law need not hold between the values that were seen
            return at(seen[spread(len(seen), _POINTS)])
