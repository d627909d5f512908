"""A classifier's score: as tables, or as JSON."""

import math
from collections.abc import Sequence

import numpy as np

from bayescli.answers.scorecard import Score
from bayescli.model.errors import counted
from bayescli.model.weights import Logs
from bayescli.render.json_text import JsonText
from bayescli.render.layout import Column, lay_out
from bayescli.render.notes import note_lines
from bayescli.render.numbers import for_people, value_for_people
from bayescli.render.terminal import Terminal


def write_table(terminal: Terminal, score: Score, digits: int | None) -> None:
    def shares(*values: float) -> list[str]:
        return for_people(Logs.lift(np.array(values)), digits)

    def section(title: str, labels: Column, *columns: Column) -> list[str]:
        return [terminal.styled(title, "bold"), *lay_out(terminal, labels, columns), ""]

    losses = [value_for_people(loss, digits or 4) for loss in (score.log_loss, score.prior_log_loss)]
    lines = section(
        f"The score of {counted(score.rows, 'row')}",
        Column("", ["the posterior", "the priors alone"]),
        Column("log loss", losses),
        Column("accuracy", shares(score.accuracy, score.prior_accuracy)),
    )
    if score.confusions:
        truths, guesses, counts = zip(*score.confusions, strict=True)
        lines += section(
            "The commonest confusions",
            Column("true class", list(map(terminal.text, truths))),
            Column("taken for", list(map(terminal.text, guesses))),
            Column("rows", [f"{count:,}" for count in counts]),
        )
    bands = score.calibration
    lines += section(
        "Calibration of the leading hypothesis",
        Column("probability", [f"{band.low:.1f} to {band.high:.1f}" for band in bands]),
        Column("rows", [f"{band.rows:,}" for band in bands]),
        Column("claimed", shares(*(band.claimed for band in bands))),
        Column("right", shares(*(band.right for band in bands))),
    )
    notes = [f"Claimed and right differ by {shares(score.calibration_error)[0]} on average."]
    terminal.write([*lines, *note_lines(terminal, [*notes, "Log loss is in natural logs, and lower is better."])])


def write_json(terminal: Terminal, score: Score, warnings: Sequence[str]) -> None:
    members: dict[str, object] = {
        name: "inf" if value == math.inf else value for name, value in score._asdict().items()
    }
    members |= {name: [one._asdict() for one in getattr(score, name)] for name in ("confusions", "calibration")}
    terminal.write([JsonText(terminal, None).value(members | {"warnings": warnings})])
