"""A few columns that stand for a belief, where each belief has only a line: in a run's steps, and in a tree."""

from collections.abc import Sequence

from bayescli.answers.overview import leaders
from bayescli.answers.report import Beliefs, Heading
from bayescli.model.weights import Weights
from bayescli.render.cell_names import cell_names
from bayescli.render.estimates import INTERVAL, summary_cells
from bayescli.render.layout import Column
from bayescli.render.numbers import for_people
from bayescli.render.terminal import Terminal

_LONGEST_LEADER = 30
_MOST_LABELS = 3


def belief_columns(
    terminal: Terminal, heading: Heading, beliefs: Beliefs, digits: int | None, most: int
) -> list[Column]:
    """The more telling come first. A table of more than `most` hypotheses shows the one that leads."""
    if beliefs.table is not None and (len(beliefs.each) == 1 or beliefs.table.shape[1] <= most):
        names = cell_names(heading.tabled, with_owner=True)
        if len(names) <= most or not beliefs.each[0].summary:
            return _chances(terminal, "leader", names, beliefs.table, digits, most)
    first: list[Column] = []
    later: list[Column] = []
    for belief in beliefs.each[: 2 * most]:
        name = terminal.text(belief.axis.name)
        if belief.summary is None:
            assert belief.weights is not None
            names = cell_names((belief.axis,), with_owner=True)
            first += _chances(terminal, name, names, belief.weights, digits, _MOST_LABELS)
            continue
        cells = summary_cells(belief, digits)
        first.append(Column(f"mean({name})", cells["mean"]))
        later.append(Column(f"sd({name})", cells["sd"]))
        if len(beliefs.each) == 1 and any(belief.forms):
            later.append(Column(name, [str(form[1]) if form else "" for form in belief.forms]))
        if len(beliefs.each) == 1:
            later += [Column(INTERVAL, cells[INTERVAL]), Column(f"mode({name})", cells["mode"])]
    return first + later


def _chances(
    terminal: Terminal, title: str, names: Sequence[str], weights: Weights, digits: int | None, most: int
) -> list[Column]:
    if len(names) <= most:
        return [Column(terminal.text(name), for_people(weights[:, at], digits)) for at, name in enumerate(names)]
    top, chances = leaders(weights)
    shown = {at: terminal.shortened(terminal.text(names[at]), _LONGEST_LEADER) for at in set(top.tolist())}
    return [Column(title, [shown[at] for at in top.tolist()]), Column("posterior", for_people(chances, digits))]
