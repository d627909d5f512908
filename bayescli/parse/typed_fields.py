"""Text such as `machine=A,loss` to fields. An outcome needs no name beside them, and a label may hold a comma."""

import re

from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.labels import Labels, fold
from bayescli.parse.nodes import Pair, Scalar, is_empty, scalar_at
from bayescli.parse.readings import Readings, looks_like_number
from bayescli.parse.vocabulary import Vocabulary

_BETWEEN_FIELDS = re.compile(r"[,;](?=[^,;=<>]+[=<>])")
_FIELD = re.compile(r"\s*+([^=<>]*[^=<>\s])\s*(?:=|(?=[<>]))(.*)", re.DOTALL)
_COMMA = re.compile("[,;]")
_NAME_INSIDE = re.compile(r"[\s&|](\w++)\s*+[=<>]")
_MOST_COMMAS = 100  # in one value; the search for outcomes among them is quadratic
_FREE_TEXT = ("note", "likelihood", "log_likelihood")


class TypedFields:
    def __init__(self, vocabulary: Vocabulary, readings: Readings, fields: Labels) -> None:
        self._vocabulary = vocabulary
        self._readings = readings
        self._fields = fields

    def split(self, text: str, place: Place) -> list[Pair]:
        """None at all, unless something has a name and all else is an outcome."""
        pieces = _BETWEEN_FIELDS.split(text)
        found = [_FIELD.fullmatch(piece) for piece in pieces]
        if not (found[-1] and all(found[1:])):
            return []
        fields = [] if found[0] else self._outcomes(pieces[0], place)
        if fields is None:
            return []
        for one in filter(None, found):
            fields += self._with_outcomes(one[1], one[2], place)
        return fields

    def with_bare_keys(self, fields: list[Pair]) -> list[Pair]:
        """To YAML, the `loss` of `{machine: A, loss}` is a key with a blank value."""

        def is_bare(key: Scalar) -> bool:
            return not key.line_text[key.column + key.length :].lstrip().startswith(":")

        return [
            (is_empty(value) and is_bare(key) and self._outcome(key.text, key)) or (key, value) for key, value in fields
        ]

    def _with_outcomes(self, name: str, value: str, place: Place) -> list[Pair]:
        """A field, and the outcomes that follow its value."""
        key = scalar_at(place, name)
        is_free_text = fold(name) in _FREE_TEXT and not self._fields.matches(name)
        if is_free_text or not (_COMMA.search(value) or _FIELD.fullmatch(f"_{value}")) or self._declares(name, value):
            return [(key, scalar_at(place, value))]
        if value.startswith("="):
            remedy = f"write {name}={value.lstrip('= ')}, or give a condition on the unknowns as `likelihood: a == b`"
            raise InputError('a field takes its value after one "="', place, remedy)
        inside = (found[1] for found in _NAME_INSIDE.finditer(value))
        if other := next((one for one in inside if self._fields.matches(one) or fold(one) == "times"), None):
            cause = f"{quoted(other)} would be read as part of the value of {quoted(name)}"
            raise InputError(cause, place, "put a comma between fields")
        own, outcomes = value, list[Pair]()
        for comma in [*_COMMA.finditer(value)][:_MOST_COMMAS]:
            before, after = value[: comma.start()], value[comma.end() :]
            following = _COMMA.split(after, 1)[0]
            if looks_like_number(following) and before[-1:].isdigit():  # a decimal comma
                continue
            if found := self._outcomes(after, place):
                own, outcomes = before, found
                break
            if self._vocabulary.words.matches(following) and not looks_like_number(following):
                cause = f"{quoted(following.strip())} could be an outcome, or part of the value of {quoted(name)}"
                raise InputError(cause, place, "check what follows it; a label with such a comma goes in a JSON record")
        return [(key, scalar_at(place, own)), *outcomes]

    def _declares(self, name: str, label: str) -> bool:
        position = self._fields.find(name)
        return position is not None and self._readings.declares(self._fields.names[position], label)

    def _outcomes(self, text: str, place: Place) -> list[Pair] | None:
        """If the text is nothing else."""
        parts = [text] if self._vocabulary.outcomes(text) else _COMMA.split(text)
        outcomes = []
        for part in parts:
            if not (outcome := self._outcome(part, place)):
                return None
            outcomes.append(outcome)
        return outcomes

    def _outcome(self, text: str, place: Place) -> Pair | None:
        vocabulary = self._vocabulary
        if not (outcomes := vocabulary.outcomes(text)):
            return None
        if len(outcomes) > 1:
            remedy = f"write one of {listed([vocabulary.as_field(outcome) for outcome in outcomes])}"
            raise InputError(f"{quoted(text.strip())} could be more than one outcome", place, remedy)
        name = vocabulary.variables[outcomes[0].variable].name
        return scalar_at(place, name), scalar_at(place, vocabulary.label(outcomes[0]))
