"""Texts in a column of measurements: a placeholder, a slip, or a number with its unit."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from bayescli.data.training.column import Gathered
from bayescli.data.training.features import Feature
from bayescli.model.errors import InputError, quoted
from bayescli.model.frequencies import is_long_integer

WITH_UNITS = "numbers with a unit"
MANY_MEASUREMENTS = 25  # fewer different values do well enough as categories
_LABELS_TRIED = 200
_NEARLY_ALL, _MOST = 0.9, 2 / 3
_AMOUNT = r"[-+−]?[.,]?\d(?:[\d.,\s'’]*\d)?"
_CURRENCY = r"[A-Z]{0,2}[$¢£¥\u20a0-\u20c0]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr\.?)(?=\s)"
# Letters before a number make a code, such as C85, so only a currency may stand there. Nor is 21st a measurement.
_PRICE = re.compile(rf"[-+−(]?({_CURRENCY})\s*{_AMOUNT}\s*[kKmMbB]?\)?")
_MEASUREMENT = re.compile(rf"{_AMOUNT}\s*(?!(?:st|nd|rd|th)$)({_CURRENCY}|(?:[^\W\d_]|[°/'\"]){{1,12}}[23.]?)")


def have_units(labels: Iterable[str | None]) -> bool:
    """Of different labels. Seats such as 12A and 12B do not, since they share no one unit."""
    tried = list(islice(filter(None, labels), _LABELS_TRIED))
    units = Counter(filter(None, map(_unit, tried)))
    are_many = units.total() >= max(MANY_MEASUREMENTS, _NEARLY_ALL * len(tried))
    return are_many and max(units.values()) >= _MOST * units.total()


def stray_label_error(feature: Feature, column: Gathered) -> InputError:
    assert column.first_label is not None
    cell, name = column.first_label(), feature.name
    text, as_labels = cell.text.strip(), f"--kind {name}=categories"
    if is_long_integer(text):
        cause = f"{quoted(text)} has so many digits that it is a label, and {quoted(name)} needs a number"
        return InputError(cause, cell, f"use --kind {name}=bins or --kind {name}=density; or {as_labels}")
    if unit := _unit(text):
        cause = f"{quoted(text)} has the unit {quoted(unit)}, and {quoted(name)} needs a plain number"
        return InputError(cause, cell, f"take the unit out of the cells; or use --skip-invalid, or {as_labels}")
    cause = f"{quoted(text)} is not a number, and {quoted(name)} needs one"
    return InputError(cause, cell, f"correct it or write NA; or use --skip-invalid, or {as_labels}")


def _unit(text: str) -> str:
    found = _PRICE.fullmatch(text.strip()) or _MEASUREMENT.fullmatch(text.strip())
    return found[1] if found else ""
