"""Natural frequencies: as a table with a sentence, and in a run's JSON."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from bayescli.answers.natural import Natural
from bayescli.answers.overview import MOST_LISTED
from bayescli.answers.report import Heading, Inputs
from bayescli.model.errors import quoted
from bayescli.parse.calculation import Calculation, Seen
from bayescli.render.layout import Column, lay_out
from bayescli.render.notes import note_lines
from bayescli.render.run_json import RunJson
from bayescli.render.terminal import Terminal

_MOST_NAMED = 4


def natural_lines(terminal: Terminal, calculation: Calculation, natural: Natural) -> list[str]:
    names, seen = calculation.problem.model.hypotheses.names, calculation.seen
    headings = ["cases", *(f"{'then ' * bool(at)}{one.name}" for at, one in enumerate(seen))]
    columns = [
        Column(terminal.text(heading), [_count(count) for count in [*counts, sum(counts, Fraction(0))]])
        for heading, counts in zip(headings, natural.counts, strict=True)
    ]
    labels = Column("hypothesis", [*map(terminal.text, names), "in all"])
    lines = [terminal.styled(line, "bold") for line in terminal.wrapped("In natural frequencies")]
    lines += lay_out(terminal, labels, columns) if len(names) <= MOST_LISTED and sum(natural.counts[-1]) >= 1 else []
    lines += ["", *terminal.wrapped(_sentence(names, seen, natural))]
    notes = [
        f"The likelihoods of {_mention(one)} go above 1, so they were divided by {_power(divisor)} here:"
        " only the ratios of the counts mean anything."
        for one, divisor in zip(seen, natural.divisors, strict=True)
        if divisor > 1
    ]
    return lines + note_lines(terminal, dict.fromkeys(notes))


def _count(count: Fraction) -> str:
    if count.denominator == 1:
        return f"{count.numerator:,}"
    return "less than 1" if count < 1 else f"about {int(count + Fraction(1, 2)):,}"


def _power(of_ten: int) -> str:
    return f"{of_ten:,}" if of_ten < 10**9 else f"1e{len(str(of_ten)) - 1}"


def _mention(seen: Seen) -> str:
    return quoted(seen.name) if seen.is_named else seen.name


def _sentence(names: Sequence[str], seen: Sequence[Seen], natural: Natural) -> str:
    counts = natural.counts[-1]
    if len(seen) <= _MOST_NAMED and all(one.is_named for one in seen):
        what = " then ".join(map(_mention, seen))
    else:
        what = {1: "the observation", 2: "both observations"}.get(len(seen), f"all {len(seen):,} observations")
    if (total := sum(counts, Fraction(0))) < 1:
        return f"Not even 1 of {natural.population:,} cases would show {what}, so there is nothing to count."
    # Of two, the first is the one that was asked about.
    told = range(1 if len(names) == 2 else len(names)) if len(names) <= _MOST_NAMED else [counts.index(max(counts))]
    parts = [
        f"{_count(counts[at]) if counts[at] else 'none'}{' of those' * (at == told[0])} "
        f"{'is' if _is_singular(counts[at]) else 'are'} {quoted(names[at])}"
        for at in told
    ]
    start = f"Of {natural.population:,} cases, {_count(total)} show{'s' * _is_singular(total)} {what}"
    return f"{start}, and {parts[0]}." if len(parts) == 1 else f"{start}: {', '.join(parts[:-1])} and {parts[-1]}."


def _is_singular(count: Fraction) -> bool:
    return 0 < count < Fraction(3, 2)


def _plain(count: Fraction) -> float:
    return count.numerator if count.denominator == 1 else max(float(count), math.ulp(0.0))


class CalcJson(RunJson):
    """A run's object with its steps, and `frequencies`."""

    def __init__(self, terminal: Terminal, heading: Heading, digits: int | None, natural: Natural) -> None:
        super().__init__(terminal, heading, digits, lines=False, lists_steps=True)
        self._natural = natural

    def _ending(self, inputs: Inputs, verdicts: Iterable[dict[str, object]]) -> dict[str, str]:
        names, (population, stages, divisors) = self._heading.problem.model.hypotheses.names, self._natural
        counts = [dict(zip(names, map(_plain, stage), strict=True)) for stage in stages]
        frequencies = {"population": population, "counts": counts, "divisors": divisors}
        return super()._ending(inputs, verdicts) | {"frequencies": self._json.constant(frequencies)}
