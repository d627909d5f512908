"""What a sweep has to show, unrounded."""

from collections.abc import Sequence
from typing import NamedTuple

from bayescli.answers.values import Values
from bayescli.model.queries import Query
from bayescli.model.weights import Floats


class Varied(NamedTuple):
    name: str
    texts: Sequence[str]  # its values, as they are shown
    values: Floats


class Swept(NamedTuple):
    """The points are every combination of the constants' values, with the last constant changing fastest."""

    title: str
    constants: Sequence[Varied]  # one or two
    queries: Sequence[Query]
    answers: Sequence[Values]  # [query][point]: a number, a label, an interval, or None or NaN where there is none
