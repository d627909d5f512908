"""JSON by templates.

Filling a template is several times faster than `json.dumps` of a million dictionaries, and it can write a probability
such as 1e-400, which no float holds.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from bayescli.answers.report import Belief
from bayescli.answers.values import Values
from bayescli.model.axes import Axis
from bayescli.model.weights import Weights
from bayescli.render.numbers import for_programs
from bayescli.render.terminal import Terminal

SLOT = "%s"
_AT_ONCE = 1 << 16
_LONG = "\0"  # stands for a posterior too long to hold as text; JSON itself never has this character unescaped


class JsonText:
    def __init__(self, terminal: Terminal, digits: int | None) -> None:
        self._terminal = terminal
        self._digits = digits
        self._templates: dict[Axis, str] = {}
        self._long: list[tuple[Axis, Weights]] = []

    def value(self, value: object) -> str:
        text = json.dumps(value, ensure_ascii=not self._terminal.is_unicode)
        return text if text.isprintable() else json.dumps(value)

    def constant(self, value: object) -> str:
        return self.value(value).replace("%", "%%")

    def template(self, members: Mapping[str, str]) -> str:
        return "{" + ", ".join(f"{self.constant(key)}: {member}" for key, member in members.items()) + "}"

    def filled(self, members: Mapping[str, str], columns: Sequence[Iterable[object]], rows: int) -> Iterable[str]:
        template = self.template(members)
        return map(template.__mod__, zip(*columns, strict=True)) if columns else [template % ()] * rows

    def numbers(self, values: Values) -> list[str]:
        return for_programs(values, self._digits, as_json=True)

    def by_name(self, names: Sequence[str], weights: Weights) -> Iterator[str]:
        return self._rows(self.template(dict.fromkeys(names, SLOT)), weights)

    def posteriors(self, beliefs: Sequence[Belief], rows: int) -> Iterable[str]:
        columns = {one.axis.name: self._posterior(one.axis, one.weights) for one in beliefs if one.weights is not None}
        return self.filled(dict.fromkeys(columns, SLOT), list(columns.values()), rows)

    def summaries(
        self, beliefs: Sequence[Belief], rows: int, extras: Mapping[Axis, Mapping[str, Values]] | None = None
    ) -> Iterable[str]:
        members: dict[str, str] = {}
        columns: list[list[str]] = []
        for axis, _, summary, forms, *_ in beliefs:
            if summary:
                extra = (extras or {}).get(axis, {})
                slots = {"mean": SLOT, "sd": SLOT, "median": SLOT, "interval": f"[{SLOT}, {SLOT}]", "mode": SLOT}
                members[axis.name] = self.template(slots | dict.fromkeys([*extra, *["closed_form"] * any(forms)], SLOT))
                columns += map(self.numbers, [*summary, *extra.values()])
                columns += [[self.value(form and f"{form[0]} ~ {form[1]}") for form in forms]] if any(forms) else []
        return self.filled(members, columns, rows)

    def write(self, objects: Iterable[str]) -> None:
        if not self._long:
            self._terminal.write(objects)
            return
        long, self._long = self._long, []
        for text in objects:
            for at, part in enumerate(text.split(_LONG)):
                for piece in self._pieces(*long[int(part)]) if at % 2 else [part]:
                    self._terminal.write([piece], end="")
            self._terminal.write([""])

    def _posterior(self, axis: Axis, weights: Weights) -> Iterable[str]:
        if axis.size > _AT_ONCE:
            self._long += [(axis, weights[row]) for row in range(len(weights))]
            return [f"{_LONG}{at}{_LONG}" for at in range(len(self._long) - len(weights), len(self._long))]
        if axis not in self._templates:
            self._templates[axis] = "{" + self._members(axis, 0, axis.size, [SLOT] * axis.size, "%%") + "}"
        return self._rows(self._templates[axis], weights)

    def _members(self, axis: Axis, start: int, stop: int, numbers: Sequence[str], percent: str = "%") -> str:
        names = axis.domain.names(start, stop)
        if axis.domain.spacing == "list":
            names = [self.value(name)[1:-1].replace("%", percent) for name in names]
        return '"' + ', "'.join(map('": '.join, zip(names, numbers, strict=True)))

    def _pieces(self, axis: Axis, weights: Weights) -> Iterator[str]:
        for start in range(0, axis.size, _AT_ONCE):
            numbers = self.numbers(weights[start : start + _AT_ONCE])
            yield (", " if start else "{") + self._members(axis, start, start + _AT_ONCE, numbers)
        yield "}"

    def _rows(self, template: str, weights: Weights) -> Iterator[str]:
        numbers = iter(self.numbers(weights))
        return map(template.__mod__, zip(*[numbers] * weights.shape[1], strict=True))
