"""The values in one observation's fields, as facts with their numbers."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, Place, quoted, shortened
from bayescli.model.formula import Field, is_within
from bayescli.model.frequencies import Frequencies, is_long_integer
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import YES, Observation, Outcome, Reading
from bayescli.parse.dates import date_part
from bayescli.parse.labelled import label_numbers
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Scalar, scalar_at
from bayescli.parse.numbers import read_number
from bayescli.parse.scope import Scope
from bayescli.parse.vocabulary import ANSWERS, NOT_OBSERVED

Number = Fraction | float
_BOUND = re.compile(r"(>=|<=|[<>≥≤])\s*(.+)")
_INTERVAL = re.compile(r"(.+?)(?<!\s)\s*+(?<!\.)\.\.(?!\.)\s*(.+)")
_BRACKETED = re.compile(r"\s*\(\s*([\d.,]+%?)\s*\)\s*")
_REPEATED = re.compile(r"[*×]\s*+\d++\s*+\Z")
_HOW_TO_REPEAT = "a field holds one value: put the count in a field or a column `times`, as in times: [1, 1, 4]"
_ENDS = {">": "()", ">=": "[)", "≥": "[)", "<": "()", "<=": "(]", "≤": "(]"}
_INFINITIES = {"inf": math.inf, "-inf": -math.inf}
_LARGEST = Fraction(10**308)
_MOST_SEARCHED = 2_000
NEVER_SEEN = "unseen"  # in place of a reading's ends
# Among labels, 120/80 and 3-1 are labels too.
looks_like_number = re.compile(r"\s*+[-+−]?\s*+[.,]?\d[\d.,\s'’]*+(?:[eE][-+]?\d{1,3}|%)?\s*").fullmatch


class Readings:
    def __init__(self, scope: Scope, skip_invalid: bool = False) -> None:
        self._vocabulary = scope.vocabulary
        self._constants = scope.constants
        self._choices = _choices(scope)
        self._skip_invalid = skip_invalid
        self._is_advised: set[int] = set()  # looking for the nearest label is slow, and only the first is shown

    def observation(self, fields: Mapping[str, Scalar]) -> Observation:
        """`fields` are under their declared names."""
        vocabulary = self._vocabulary
        fields = self._with_definitions(fields)
        facts: list[Outcome | Reading] = []
        numbers: list[Number] = []
        unseen: list[str] = []
        blanks = incomplete = 0
        for position, variable in enumerate(vocabulary.variables):
            if variable.name not in fields:
                continue
            if (seen := self.seen(position, fields[variable.name])) is None:
                blanks += 1
                continue
            ends, outcomes, values = seen
            if ends == NEVER_SEEN:
                unseen.append(self.unseen_text(position, fields[variable.name].text.strip()))
                continue
            needs = [self.covariate(need, fields.get(need.name)) for need in variable.needs]
            if any(need is None for need in needs):
                incomplete += 1
            elif len(outcomes) == 1 and not needs:
                facts.append(Outcome(position, *outcomes))
            else:
                values += [need for need in needs if isinstance(need, Fraction | float)]
                labels = tuple(need for need in needs if isinstance(need, str))
                facts.append(Reading(position, ends, outcomes, labels, len(values)))
                numbers += values
        lone = facts[0] if len(fields) == 1 and facts else None
        text = vocabulary.spelling(lone) if isinstance(lone, Outcome) else self.text(fields)
        blanks = blanks or int(not (facts or incomplete or unseen))
        return Observation(tuple(facts), text, 1, tuple(numbers), blanks, incomplete, tuple(unseen))

    def unseen_text(self, position: int, text: str) -> str:
        variable, nearest = self._vocabulary.variables[position], None
        if position not in self._is_advised and variable.outcomes and len(variable.outcomes) <= _MOST_SEARCHED:
            nearest = variable.outcomes.nearest(text) if re.search(r"[^\W\d]", text) else None
        self._is_advised.add(position)
        return f"{variable.name}={shortened(text)}" + (f"; did you mean {quoted(nearest)}?" if nearest else "")

    def text(self, fields: Mapping[str, Scalar]) -> str:
        return ", ".join(self._spelling(*field) for field in fields.items() if not self._is_blank(*field))

    def covariate(self, need: Field, node: Scalar | None) -> Number | str | None:
        if node is None:
            return need.name if need.kind == "word" else None
        if self._is_blank(need.name, node):
            return None
        position = self._vocabulary.names.find(need.name) if need.name in self._vocabulary.names else None
        variable = None if position is None else self._vocabulary.variables[position]
        if position is not None and variable and variable.outcomes and not variable.frequencies:
            outcome = Outcome(position, self._outcome(position, node))
            return self._vocabulary.label(outcome) if need.is_label else Fraction(outcome.value)
        if need in self._choices:
            return self._chosen(self._choices[need], node, need.name)
        if need.is_label:
            return node.text.strip()
        if need.kind != "number":
            return Fraction(date_part(node.text, need.kind, node))
        return self._required_number(node.text, node, need.name)

    def declares(self, name: str, label: str) -> bool:
        """Whether the problem lists this label for that field."""
        names = self._vocabulary.names
        if name in names and self._vocabulary.value_of(names.matches(name)[0], label) is not None:
            return True
        return any(need.name == name and labels.matches(label) for need, labels in self._choices.items())

    def _chosen(self, labels: Labels, node: Scalar, name: str) -> str:
        position = labels.find(node.text)
        if position is None and (number := self.number(node.text, node)) is not None:
            position = labels.find(str(number))
        if position is None:
            remedy = labels.advice(node.text, "labels")
            raise InputError(f"{quoted(node.text.strip())} is not a label that {quoted(name)} can have", node, remedy)
        return labels.names[position]

    def is_value(self, text: str, place: Place) -> bool:
        """Whether it reads as a number, or as a censored one."""
        return self.number(text, place) is not None or self._censored(text, place) is not None

    def number(self, text: str, place: Place) -> Fraction | None:
        """Not 1:30 or 2020-01-02, which would pass for odds and for a subtraction."""
        if ":" in text:
            return None
        if bracketed := _BRACKETED.fullmatch(text):
            remedy = f"write -{bracketed[1]} or {bracketed[1]}"
            raise InputError(f"{quoted(text.strip())} could be negative, as in accounts, or not", place, remedy)
        literal = read_literal(text, place)
        if literal is None and ("(" in text or any(word in self._constants for word in re.findall(r"\w+", text))):
            try:
                literal = (
                    None if "*" in text and "(" not in text else read_number(scalar_at(place, text), self._constants)
                )
            except InputError:
                return None
        if literal and abs(literal.value) > _LARGEST:
            raise InputError(f"{quoted(text)} is past the limit of 1e308 for an observed number", place, "use its log")
        return literal and literal.value

    def _required_number(self, text: str, place: Place, name: str) -> Fraction:
        if (value := self.number(text, place)) is not None:
            return value
        if (answer := ANSWERS.get(fold(text))) is not None:
            return Fraction(answer == YES)
        remedy = "write a number like 2.5, with no unit, or NA if it was not observed"
        remedy = _HOW_TO_REPEAT if _REPEATED.search(text) else remedy
        raise InputError(f"{quoted(text.strip())} is not a number, and {quoted(name)} needs one", place, remedy)

    def _censored(self, text: str, place: Place) -> tuple[str, list[Number]] | None:
        def end(text: str) -> Number | None:
            return _INFINITIES.get(fold(text)) or self.number(text, place)

        if (bound := _BOUND.fullmatch(text.strip())) and (value := end(bound[2])) is not None:
            return _ENDS[bound[1]], [value, math.inf] if bound[1][0] in ">≥" else [-math.inf, value]
        if interval := _INTERVAL.fullmatch(text.strip()):
            low, high = end(interval[1]), end(interval[2])
            if low is not None and high is not None:
                if low > high:
                    raise InputError(f"the interval {quoted(text)} is empty", place, "write it from low to high")
                return "[]", [low, high]
        return None

    def seen(self, position: int, node: Scalar) -> tuple[str, frozenset[int], list[Number]] | None:
        """A variable's value as a reading's ends, outcomes and own numbers, unless it was not observed."""
        variable = self._vocabulary.variables[position]
        if self._is_blank(variable.name, node):
            return None
        if variable.frequencies:
            outcome = self._counted_outcome(variable.frequencies, node, variable.name)
            return (NEVER_SEEN, frozenset(), []) if outcome < 0 else ("", frozenset([outcome]), [])
        if variable.outcomes is None:
            ends, values = self._censored(node.text, node) or (
                "=",
                [self._required_number(node.text, node, variable.name)],
            )
            return ends, frozenset(), values
        if self._vocabulary.value_of(position, node.text) is None and not (variable.is_event or variable.is_urn):
            numbers = label_numbers(variable.outcomes, node)
            if numbers is not None and (censored := self._censored(node.text, node)):
                ends, (low, high) = censored
                inside = is_within(numbers, low, high, ends)
                return "", frozenset(inside.nonzero()[0].tolist()), []
        return "", frozenset([self._outcome(position, node)]), []

    def _counted_outcome(self, table: Frequencies, node: Scalar, name: str) -> int:
        if (position := table.outcomes.find(node.text.strip())) is not None:
            return position
        if table.is_numeric and self._censored(node.text, node):
            cause = f"{quoted(node.text.strip())} is a range, and {quoted(name)} has a table of counts"
            raise InputError(f"{cause}, which needs one value", node, "give the value, or NA if it is not known")
        if table.edges is not None:
            number: Fraction | None = self._required_number(node.text, node, name)
        else:
            is_number = looks_like_number(node.text) and not is_long_integer(node.text)
            number = self.number(node.text, node) if is_number else None
        return -1 if number is None else int(table.positions(np.array([float(number)]))[0])

    def _outcome(self, position: int, node: Scalar) -> int:
        variable = self._vocabulary.variables[position]
        assert variable.outcomes is not None
        if (value := self._vocabulary.value_of(position, node.text)) is not None:
            return value
        if (number := self.number(node.text, node)) is not None:  # 6.0, as a program writes the outcome 6
            numbers = label_numbers(variable.outcomes, node)
            if numbers is not None and len(equal := (numbers == number).nonzero()[0]) == 1:
                return int(equal[0])
        remedy = "" if self._skip_invalid else variable.outcomes.advice(node.text, "outcomes")
        remedy = _HOW_TO_REPEAT if _REPEATED.search(node.text) else remedy
        raise InputError(f"{quoted(node.text.strip())} is not an outcome of {quoted(variable.name)}", node, remedy)

    def _is_blank(self, name: str, node: Scalar) -> bool:
        if fold(node.text) not in NOT_OBSERVED:
            return False
        names = self._vocabulary.names
        outcomes = self._vocabulary.variables[names.matches(name)[0]].outcomes if name in names else None
        return not (outcomes and outcomes.matches(node.text))

    def _spelling(self, name: str, node: Scalar) -> str:
        vocabulary, text = self._vocabulary, node.text.strip()
        position = vocabulary.names.matches(name)[0] if name in vocabulary.names else None
        if position is not None and (value := vocabulary.value_of(position, text)) is not None:
            return vocabulary.as_field(Outcome(position, value))
        if len(vocabulary.variables) == 1 and position is not None and not vocabulary.variables[0].needs:
            return text
        return f"{name} {text}" if _BOUND.fullmatch(text) else f"{name}={text}"

    def _with_definitions(self, fields: Mapping[str, Scalar]) -> Mapping[str, Scalar]:
        for variable in self._vocabulary.variables:
            definition = variable.definition
            if definition is None or variable.name in fields:
                continue
            sources = [fields[used.name] for used in sorted(definition.fields) if used.name in fields]
            if not sources:
                continue
            values = {used: self.covariate(used, fields.get(used.name)) for used in definition.fields}
            text = ""
            if None not in values.values():
                cells = Cells({}).with_fields({used: np.array([value], float) for used, value in values.items()})
                value = float(cells.value(definition)[0])
                if not math.isfinite(value):
                    cause = (
                        f"{quoted(variable.name)} is not a finite number where its field is {quoted(sources[0].text)}"
                    )
                    raise InputError(cause, sources[0], "correct the value or the definition, or use --skip-invalid")
                text = repr(value + 0.0).removesuffix(".0")
                if not value.is_integer():
                    self._constants.rounded = self._constants.rounded or definition.place
            fields = {**fields, variable.name: scalar_at(sources[0], text)}
        return fields


def _choices(scope: Scope) -> dict[Field, Labels]:
    """The fields whose labels the problem lists, because they pick a member or are compared with a parameter."""
    choices = {}
    for variable in scope.vocabulary.variables:
        for node in () if variable.law.is_bound else variable.law.walk():
            if node.op in ("member", "same") and node.args[0].op == "field":
                labels = scope.parameters[node.value[0]].members if node.op == "member" else node.value
                if labels:
                    choices[node.args[0].value] = labels
    return choices
