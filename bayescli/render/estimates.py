"""Parameters in the terminal: their summaries, their shapes, and the next observation."""

from collections.abc import Sequence

from bayescli.answers.overview import MOST_LISTED, shares
from bayescli.answers.report import Belief, Estimate, Prediction, Report
from bayescli.model.axes import Axis
from bayescli.model.rationals import floats
from bayescli.model.rough import error_of
from bayescli.model.weights import Weights
from bayescli.parse.queries import DEFAULT_LEVEL
from bayescli.render.layout import Column, lay_out
from bayescli.render.numbers import earned, earned_digits, for_people, value_for_people
from bayescli.render.plot import plot_lines
from bayescli.render.terminal import Terminal

INTERVAL = f"{float(DEFAULT_LEVEL):.0%} interval"
_MOST_DRAWN = 8
_MOST_BARS = 12
_MOST_FORMS = 12
_PLOT_HEIGHT = 6


def estimate_sections(terminal: Terminal, report: Report, digits: int | None) -> list[list[str]]:
    pairs = list(zip(report.last.beliefs.each, report.estimates, strict=False))
    numeric = [(belief, estimate) for belief, estimate in pairs if belief.summary]
    forms = dict(form for belief, _ in pairs for form in belief.forms if form)
    sections = [[line for name, form in forms.items() for line in terminal.wrapped(f"{name} ~ {form}", "      ", "  ")]]
    sections = sections if len(forms) <= _MOST_FORMS else []
    if numeric and report.sampling:
        sections.append(_sampled_summaries(terminal, [belief for belief, _ in numeric], digits))
    elif numeric:
        sections.append(_summaries(terminal, numeric, len(pairs) > 1, digits))
    for belief, (_, _, axis, prior, posterior) in pairs if report.whole is None else ():
        if axis is None or posterior is None or (belief.summary and len(numeric) > _MOST_DRAWN):
            continue
        if axis.size <= (_MOST_BARS if belief.summary else MOST_LISTED):
            sections.append(_bars(terminal, axis, prior, posterior, earned_digits(belief.error, digits)))
        else:
            title = terminal.styled(f"  {terminal.text(axis.name)}", "bold")
            sections.append([title, *plot_lines(terminal, axis, prior, posterior, max(1, _PLOT_HEIGHT // len(pairs)))])
    summarised = [prediction for prediction in report.predictions if prediction.chances is None]
    sections += [
        _outcomes(terminal, prediction, digits) for prediction in report.predictions if prediction.chances is not None
    ]
    return sections + ([_next_values(terminal, summarised, digits)] if summarised else [])


def summary_cells(belief: Belief, digits: int | None) -> dict[str, list[str]]:
    """Each is [row]."""
    summary = belief.summary
    assert summary is not None
    spreads = floats(summary.sd).tolist()

    def cells(values: Sequence[object], is_listed: bool) -> list[str]:
        return [
            value_for_people(value, digits, spread, is_listed) for value, spread in zip(values, spreads, strict=True)
        ]

    return {
        "mean": cells(summary.mean.tolist(), False),
        "sd": for_people(summary.sd, digits),
        "mode": cells(summary.mode.tolist(), not belief.axis.is_continuous),
        "median": cells(summary.median.tolist(), not belief.axis.is_continuous),
        INTERVAL: cells([list(ends) for ends in zip(summary.low.tolist(), summary.high.tolist(), strict=True)], True),
    }


def _summaries(
    terminal: Terminal, pairs: Sequence[tuple[Belief, Estimate]], is_joint: bool, digits: int | None
) -> list[str]:
    rows = []
    for belief, estimate in pairs:
        cells = {name: column[0] for name, column in summary_cells(belief, digits).items()}
        assert belief.summary is not None
        spread, is_listed = float(belief.summary.sd[0]), not belief.axis.is_continuous
        for name, value in (("MAP", estimate.most_probable), ("MLE", estimate.most_likely)):
            cells[name] = "-" if value is None else value_for_people(value.tolist()[0], digits, spread, is_listed)
        rows.append(cells)
    # With one parameter, the peak of its own distribution is the joint peak.
    peaks = {"mode": "mode", "MAP": "MAP"} if is_joint else {"mode": "mode (MAP)"}
    headings = {"mean": "mean (EAP)", **peaks, "median": "median", "sd": "sd", INTERVAL: INTERVAL, "MLE": "MLE"}
    columns = [Column(heading, [row[name] for row in rows], name) for name, heading in headings.items()]
    return lay_out(terminal, Column("", [terminal.text(belief.axis.name) for belief, _ in pairs]), columns)


def _sampled_summaries(terminal: Terminal, beliefs: Sequence[Belief], digits: int | None) -> list[str]:
    columns: dict[str, list[str]] = {}
    for belief in beliefs:
        cells = {name: column[0] for name, column in summary_cells(belief, digits).items()}
        error = belief.summary and error_of(belief.summary.mean[0])
        r_hat, bulk, tail = (float(one[0]) for one in belief.health) if belief.health else (None, 0, 0)
        row = {"mean": cells["mean"], terminal.glyphs("±"): earned(error, error) if error else ""}
        row |= {name: cells[name] for name in ("median", "sd", INTERVAL)}
        row |= {
            "R-hat": f"{r_hat:.3f}" if r_hat else "",
            "bulk ESS": f"{bulk:,.0f}" * bool(r_hat),
            "tail ESS": f"{tail:,.0f}" * bool(r_hat),
        }
        for name, text in row.items():
            columns.setdefault(name, []).append(text)
    names = Column("", [terminal.text(belief.axis.name) for belief in beliefs])
    return lay_out(terminal, names, [Column(name, cells) for name, cells in columns.items()])


def _bars(terminal: Terminal, axis: Axis, prior: Weights | None, posterior: Weights, digits: int | None) -> list[str]:
    labels = Column(terminal.text(axis.name), [terminal.text(name) for name in axis.domain.labels.names])
    both = {"prior": prior, "posterior": posterior}
    columns = [Column(name, for_people(weights, digits)) for name, weights in both.items() if weights is not None]
    return lay_out(terminal, labels, columns, shares(posterior)[0].tolist())


def _outcomes(terminal: Terminal, prediction: Prediction, digits: int | None) -> list[str]:
    assert prediction.chances is not None
    labels = Column(f"next {terminal.text(prediction.name)}", [terminal.text(name) for name in prediction.outcomes])
    return lay_out(
        terminal,
        labels,
        [Column("chance", for_people(prediction.chances, earned_digits(prediction.error, digits)))],
        shares(prediction.chances)[0].tolist(),
    )


def _next_values(terminal: Terminal, predictions: Sequence[Prediction], digits: int | None) -> list[str]:
    cells: dict[str, list[str]] = {"mean": [], "sd": [], INTERVAL: []}
    for _, _, _, mean, sd, interval, _ in predictions:
        assert mean is not None
        assert sd is not None
        cells["mean"].append(value_for_people(mean.tolist()[0], digits, float(sd[0])))
        cells["sd"] += for_people(sd, digits)
        cells[INTERVAL].append(
            value_for_people([end.tolist()[0] for end in interval], digits, float(sd[0])) if interval else ""
        )
    labels = Column("", [f"next {terminal.text(prediction.name)}" for prediction in predictions])
    return lay_out(terminal, labels, [Column(name, column) for name, column in cells.items() if any(column)])
