"""What was learnt: as a table, or as JSON."""

from collections.abc import Sequence

from bayescli.answers.learn import Classifier, Ranked
from bayescli.model.errors import counted, listed
from bayescli.model.frequencies import Frequencies
from bayescli.render.json_text import JsonText
from bayescli.render.layout import Column, lay_out
from bayescli.render.notes import note_lines
from bayescli.render.terminal import Terminal

_MOST_SHOWN = 40


def write_table(terminal: Terminal, classifier: Classifier, written: Sequence[str]) -> None:
    shown, rows = classifier.features[:_MOST_SHOWN], int(classifier.counts.sum())
    title = f"{classifier.target}: {len(classifier.classes):,} classes, from {counted(rows, 'row')}"
    columns = [Column("taken as", list(map(_taken_as, shown)))]
    if classifier.log_loss is not None:
        columns.append(Column("weight", [f"{one.weight:.2f}" for one in shown]))
    columns.append(Column("bits", [f"{one.information:.3f}" for one in shown]))
    names = Column("feature", [terminal.text(one.feature.name) for one in shown])
    table = lay_out(terminal, names, columns, [min(1.0, one.share) for one in shown])
    hidden = len(classifier.features) - len(shown)
    notes = [f"The file has {counted(hidden, 'feature')} more."] * bool(hidden)
    notes.append(f"Bits are what a feature alone tells of a new row's class, of the {classifier.bits:.3f} in doubt.")
    for reason in dict.fromkeys(classifier.left_out.values()):
        columns_left_out = [name for name, why in classifier.left_out.items() if why == reason]
        notes.append(f"Left out, {reason}: {listed(columns_left_out)}.")
    if (loss := classifier.log_loss) is not None:
        notes.append(f"Cross-validated log loss: {loss:.4f}; with the priors alone, {classifier.entropy:.4f}.")
    notes.append(f"Wrote {' and '.join(written)}.")
    heading = [terminal.styled(line, "bold") for line in terminal.wrapped(title)]
    terminal.write([*heading, "", *table, "", *note_lines(terminal, notes)])


def write_json(terminal: Terminal, classifier: Classifier, written: Sequence[str]) -> None:
    features = [
        {"name": one.feature.name, "kind": one.kind, "bits": one.information, "weight": one.weight}
        for one in classifier.features
    ]
    summary = {
        "target": classifier.target,
        "classes": dict(zip(classifier.classes, classifier.counts.tolist(), strict=True)),
        "features": features,
        "left_out": classifier.left_out,
        "log_loss": classifier.log_loss,
        "prior_log_loss": classifier.entropy,
        "files": written,
        "warnings": classifier.warnings,
    }
    terminal.write([JsonText(terminal, None).value(summary)])


def _taken_as(ranked: Ranked) -> str:
    is_table = isinstance(ranked.likelihood, Frequencies)
    return f"{len(ranked.likelihood):,} {ranked.kind}" if is_table else "a normal density"
