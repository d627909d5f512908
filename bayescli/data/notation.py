"""How one table writes its numbers and dates. A cell such as 1,234 or 01/02/2024 cannot tell, but others may."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from bayescli.model.errors import InputError, quoted
from bayescli.parse.nodes import Scalar, scalar_at

Meaning = Literal["decimal", "thousands", "unsure"]
_SPACES = " \xa0\u202f'’"
_NUMBER = re.compile(rf"(?<![\w.,])\d+(?:[.,]\d+|[{_SPACES}]\d{{3}}(?!\d))+")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL = re.compile(r"\d+([.,])\d+")
_GROUPED = re.compile(rf"[1-9]\d{{0,2}}([.,{_SPACES}])\d{{3}}(?:\1\d{{3}})*(?:(?!\1)([.,])\d+)?")
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)")
# Ends a workbook's numeric cell, which is in no notation. To all else it is white space, and no text cell has it.
NUMERIC_END = "\f"
_MARKS = {",": "comma", ".": "point"}


class Notation(NamedTuple):
    comma: Meaning = "unsure"  # before exactly three digits
    point: Meaning = "decimal"
    is_day_first: bool | None = None

    def plain_number(self, cell: Scalar) -> Scalar:
        """With a decimal point, and no marks for thousands."""
        if cell.text.endswith(NUMERIC_END):
            return scalar_at(cell, cell.text.strip())

        def plain(found: re.Match[str]) -> str:
            text = found[0]
            if either := _EITHER.fullmatch(text):
                meaning = self.comma if either[1] == "," else self.point
                if meaning == "unsure":
                    cause = f"the {_MARKS[either[1]]} in {quoted(text)} could mark decimals or thousands"
                    raise InputError(cause, cell, "save the table with no marks for thousands, and one for decimals")
                return text.replace(either[1], "." if meaning == "decimal" else "")
            if grouped := _GROUPED.fullmatch(text):
                return text.replace(grouped[1], "").replace(",", ".")
            return text.replace(",", ".") if _DECIMAL.fullmatch(text) else text

        return scalar_at(cell, _NUMBER.sub(plain, cell.text))

    def plain_date(self, cell: Scalar) -> Scalar:
        found = _DAY_AND_MONTH.match(cell.text)
        if found is None or self.is_day_first is None:
            return cell
        day, month = found.group(1, 2) if self.is_day_first else found.group(2, 1)
        return scalar_at(cell, f"{found[3]}-{month:0>2}-{day:0>2}{cell.text[found.end() :]}")


def notation_of(numbers: Iterable[str], dates: Iterable[str], others: Iterable[str], separator: str) -> Notation:
    """From a sample of the cells that must be numbers, of those that must be dates, and of all the rest."""
    decimals, thousands, either, has_hundreds = set(), set(), set(), False
    for text in _NUMBER.findall("\n".join(numbers := list(numbers))):
        if found := _EITHER.fullmatch(text):
            either.add(found[1])
        elif found := _GROUPED.fullmatch(text):
            thousands.add(found[1])
            decimals.add(found[2])
        elif found := _DECIMAL.fullmatch(text):
            decimals.add(found[1])
    if separator == ";":  # the separator of those who write decimal commas
        has_hundreds = any(len(text) == 3 and text.isdigit() for text in numbers)
        if "." not in decimals and ("," in either or any("," in text and _DECIMAL.fullmatch(text) for text in others)):
            decimals.add(",")
    comma: Meaning = "unsure"
    if "," in decimals or "." in thousands:
        comma = "unsure" if "," in thousands or "." in decimals else "decimal"
    elif "," in thousands or ("." in decimals and separator != ";"):
        comma = "thousands"
    elif separator == ";" and "." not in decimals:
        comma = "decimal"
    point: Meaning = "decimal"
    if "." not in decimals and ("." in thousands or "," in decimals or has_hundreds):
        point = "thousands" if "." in thousands else "unsure"
    pairs = [(int(found[1]), int(found[2])) for found in map(_DAY_AND_MONTH.match, dates) if found]
    orders = {first > second for first, second in pairs if max(first, second) > 12}
    return Notation(comma, point, orders.pop() if len(orders) == 1 else None)
