"""A number that was estimated from draws."""

from typing import Any


class Rough(float):
    error: float  # its Monte Carlo standard error

    def __new__(cls, value: float, error: float = 0.0) -> "Rough":
        number = super().__new__(cls, value)
        number.error = float(error)
        return number


class Unsure(str):
    """A label that more draws might change."""


def error_of(value: Any) -> float | None:
    """The largest in an answer, which may be a list. None if it is exact."""
    if isinstance(value, list):
        return max((error for error in map(error_of, value) if error is not None), default=None)
    return value.error if isinstance(value, Rough) else None
