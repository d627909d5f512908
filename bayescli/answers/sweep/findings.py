"""A sweep's answers and warnings, gathered in whatever order its points are worked out."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from bayescli.answers.values import Values, is_undefined, joined, objects
from bayescli.model.errors import InputError, UntrustedError, counted
from bayescli.model.queries import Query
from bayescli.model.weights import Weights

_MOST_WARNINGS = 8


class Findings:
    def __init__(self, size: int, describe: Callable[[int], str]) -> None:
        self.queries: dict[str, Query] = {}
        self.methods: dict[str, None] = {}
        self.observations: set[int] = set()
        self.first_failure: tuple[int, InputError] | None = None
        self.is_trusted = True
        self._size = size
        self._describe = describe
        self._parts: dict[str, list[tuple[Sequence[int], Values]]] = {}
        self._warnings: dict[str, set[int]] = {}

    @property
    def is_empty(self) -> bool:
        return not self._parts

    def add(self, points: Sequence[int], query: Query, values: Values) -> None:
        self.queries.setdefault(query.text, query)
        self._parts.setdefault(query.text, []).append((points, values))

    def warn(self, points: Sequence[int], warnings: Iterable[str]) -> None:
        for warning in warnings:
            self._warnings.setdefault(warning, set()).update(points)

    def fail(self, point: int, error: InputError) -> None:
        self.first_failure = self.first_failure or (point, error)
        self.is_trusted &= not isinstance(error, UntrustedError)
        self.warn([point], [error.cause])

    def answers(self) -> list[Values]:
        return [self._column(self._parts.get(text, [])) for text in self.queries]

    def warnings(self) -> list[str]:
        """Each once, saying where it holds unless that is everywhere."""
        said = []
        for warning, points in sorted(self._warnings.items(), key=lambda pair: min(pair[1])):
            more = f" and at {counted(len(points) - 1, 'more point')}" * (len(points) > 1)
            said.append(
                warning if len(points) == self._size else f"with {self._describe(min(points))}{more}: {warning}"
            )
        if len(said) > _MOST_WARNINGS + 1:
            said[_MOST_WARNINGS:] = [f"and {len(said) - _MOST_WARNINGS:,} more about other points"]
        return said

    def _column(self, parts: Sequence[tuple[Sequence[int], Values]]) -> Values:
        order = [point for points, _ in parts for point in points]
        each = [values for _, values in parts]
        # `joined` takes whatever stands beside weights for a blank, but another method may have given plain numbers.
        if any(not isinstance(values, Weights) and not is_undefined(values).all() for values in each):
            each = [values.plain() if isinstance(values, Weights) else values for values in each]
        if blanks := sorted(set(range(self._size)).difference(order)):
            each.append(objects([None] * len(blanks)))
        return joined(each)[np.argsort(order + blanks)]
