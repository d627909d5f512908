"""Lines of text to observations, at the cost of a look-up for a line seen before, or of a float for a number."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from bayescli.data.stdin import NAME
from bayescli.model.errors import InputError
from bayescli.model.problem import Observation, Reading
from bayescli.model.weights import Counts, Floats
from bayescli.parse.json_reader import essentials
from bayescli.parse.nodes import typed
from bayescli.parse.observations import ObservationReader


class BadLineError(Exception):
    def __init__(self, position: int, error: InputError) -> None:
        self.position = position
        self.error = error


def plain_number_kind(reader: ObservationReader) -> Observation | None:
    """What any line that is a plain number means, if they all mean the same."""
    variables = reader.model.variables
    numeric = [at for at, variable in enumerate(variables) if variable.outcomes is None]
    if len(numeric) != 1 or variables[numeric[0]].needs or variables[numeric[0]].definition:
        return None
    if any(variable.is_event for variable in variables) or not np.isnan(_floats(reader.vocabulary.words.names)).all():
        return None
    return Observation((Reading(numeric[0], "=", frozenset(), (), 1),), "", numbers=(0.0,))


def read_texts(
    texts: Sequence[str], reader: ObservationReader, number_kind: Observation | None
) -> tuple[list[Observation], Counts, Floats | None]:
    """The distinct observations, which of them each line is, and the values of those that are plain numbers."""
    codes = _Codes(reader, number_kind)
    values = None if number_kind is None else _floats(texts)
    others = range(len(texts)) if values is None else np.flatnonzero(~np.isfinite(values)).tolist()
    try:
        if values is None:
            order = np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts))
        else:
            order = np.zeros(len(texts), np.int64)
            order[others] = [codes[texts[position]] for position in others]
    except InputError as error:
        raise BadLineError(next(position for position in others if texts[position] not in codes), error) from None
    return codes.observations, order, values


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _floats(texts: Sequence[str]) -> Floats:
    try:
        return np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return np.fromiter(map(_float, texts), float, len(texts))


class _Codes(dict[str, int]):
    def __init__(self, reader: ObservationReader, first: Observation | None) -> None:
        self._reader = reader
        self._known: dict[Hashable, int] = {}
        self.observations = [first] if first else []

    def __missing__(self, text: str) -> int:
        # Records with an id or a time are all different lines, but few different observations.
        ignored = self._reader.ignored_fields
        meaning = essentials(text, ignored) if ignored else text
        code = self._known.get(meaning)
        if code is None:
            self.observations.append(self._reader.read(typed(text, NAME)))
            code = self._known[meaning] = len(self.observations) - 1
        self[text] = code
        return code
