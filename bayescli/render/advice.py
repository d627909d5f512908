"""The options ranked, what to observe next, and break-even priors: for people, and as JSON."""

from collections.abc import Iterable, Mapping
from typing import Any

from bayescli.answers.decisions.advice import Advice
from bayescli.answers.decisions.break_even import BreakEven
from bayescli.answers.values import objects
from bayescli.model.errors import counted
from bayescli.model.weights import Weights
from bayescli.render.json_text import JsonText
from bayescli.render.layout import Column, lay_out
from bayescli.render.notes import note_lines
from bayescli.render.numbers import answers_for_people, for_people, value_for_people
from bayescli.render.terminal import Terminal


def advice_sections(terminal: Terminal, advice: Advice, digits: int | None) -> list[list[str]]:
    def column(heading: str, values: Iterable[Any]) -> Column:
        texts = ("" if one is None else answers_for_people(objects([one]), digits, "")[0] for one in values)
        return Column(heading, list(map(terminal.glyphs, texts)))

    def labels(heading: str, names: Iterable[str]) -> Column:
        return Column(heading, list(map(terminal.text, names)))

    sections = []
    if advice.options:
        names, utilities, regrets = zip(*advice.options, strict=True)
        columns = [column("expected utility", utilities), column("expected regret", regrets)]
        rest = [f"The best first; {counted(advice.unranked, 'other')} not shown."] * bool(advice.unranked)
        sections.append(
            lay_out(terminal, labels("option", (value_for_people(one, None, is_listed=True) for one in names)), columns)
            + note_lines(terminal, rest)
        )
    if advice.candidates:
        ceiling = [("perfect information", None, advice.perfect_information)] * bool(advice.options)
        names, bits, values = zip(*advice.candidates, *ceiling, strict=True)
        columns = [column("information (bits)", bits), *[column("value", values)] * bool(ceiling)]
        sections.append(lay_out(terminal, labels("observe next", names), columns))
    if advice.break_evens is not None:
        sentences = [_sentence(terminal, one, digits) for one in advice.break_evens]
        sentences = sentences or ["No prior between 0 and 1 would change the answer."]
        sections.append([line for sentence in sentences for line in terminal.wrapped(sentence, "  ", "")])
    return sections


def _sentence(terminal: Terminal, one: BreakEven, digits: int | None) -> str:
    prior, point = (terminal.figure(for_people(own, digits)[0]) for own in (one.prior, one.at))
    change = f"the best option would be {one.becomes}" if one.what == "option" else f"{one.becomes} would lead"
    return (
        f"If the prior of {one.hypothesis}, now {prior}, were {'above' if one.is_above else 'below'} {point}, {change}."
    )


def advice_members(text: JsonText, advice: Advice) -> dict[str, str]:
    def value(one: Any) -> str:
        if isinstance(one, str):
            return text.constant(one)
        return text.numbers(one if isinstance(one, Weights) else objects([one]))[0]

    def rows(each: Iterable[Mapping[str, Any]]) -> str:
        return f"[{', '.join(text.template({key: value(one) for key, one in row.items()}) for row in each)}]"

    members = {}
    if advice.options:
        members["options"] = rows(one._asdict() for one in advice.options)
        members["perfect_information"] = value(advice.perfect_information)
    if advice.candidates:
        members["next"] = rows(one._asdict() for one in advice.candidates)
    if advice.break_evens is not None:
        members["break_even"] = rows(
            {"hypothesis": one.hypothesis, "side": "above" if one.is_above else "below", "prior": one.at}
            | {"best_option" if one.what == "option" else "leader": one.becomes}
            for one in advice.break_evens
        )
    return members
