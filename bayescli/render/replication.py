"""The posterior predictive check in the terminal."""

from collections.abc import Sequence

from bayescli.answers.replication import SURPRISING, Replicated
from bayescli.render.layout import Column, lay_out
from bayescli.render.numbers import earned, value_for_people
from bayescli.render.terminal import Terminal


def replication_lines(terminal: Terminal, checks: Sequence[Replicated], digits: int | None) -> list[str]:
    def number(value: float, check: Replicated) -> str:
        is_plain = digits is not None or value.is_integer() or check.high == check.low
        return value_for_people(value, digits) if is_plain else earned(value, (check.high - check.low) / 20)

    def p(check: Replicated) -> str:
        return f"{check.p:.2f}" if SURPRISING <= check.p <= 1 - SURPRISING else "<0.01" if check.p < 0.5 else ">0.99"

    labels = Column("", [terminal.text(f"{one.variable}: {one.statistic}") for one in checks])
    columns = [
        Column("observed", [number(one.observed, one) for one in checks]),
        Column("90% of replicates", [f"[{number(one.low, one)}, {number(one.high, one)}]" for one in checks]),
        Column("share above", list(map(p, checks))),
    ]
    return [
        terminal.styled("The data, beside data that the fitted model makes up", "bold"),
        *lay_out(terminal, labels, columns),
    ]
