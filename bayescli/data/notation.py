"""How one table writes its numbers and dates. A cell such as 1,234 or 01/02/2024 cannot tell, but others may."""

import re
from collections.abc import Iterable, Iterator, Set
from typing import Literal, NamedTuple

from bayescli.model.errors import InputError, quoted
from bayescli.model.weights import Floats
from bayescli.parse.nodes import Scalar, scalar_at

Meaning = Literal["decimal", "thousands", "unsure"]
Sign = tuple[str, str]  # what a cell shows of a mark: "decimal", "thousands", or that it could be "either"
_HUNDREDS: Sign = ("hundreds", "")  # beside 987, 1.234 may be its neighbour
_COMMA_NEARBY: Sign = ("nearby", ",")  # a decimal one, in a column that is not used
_HOW_TO_SAVE = "save the table with no marks for thousands, and one for decimals"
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
    signs: frozenset[Sign] = frozenset()  # those of the sample that it was guessed from
    separator: str = ""

    def for_counts(self) -> "Notation":
        """A count has no decimals, so 1.000 is one only where some number shows that mark to be decimal."""
        comma, point = (
            "unsure" if meaning == "decimal" and not self.signs & {("decimal", mark), ("nearby", mark)} else meaning
            for mark, meaning in ((",", self.comma), (".", self.point))
        )
        return self._replace(comma=comma, point=point)

    def unseen_signs(self, values: Floats) -> Iterator[tuple[Sign, str]]:
        """Those that a plain number could add to the sample's and that could matter, each with its pattern."""
        for mark, meaning in ((",", self.comma), (".", self.point)):
            if meaning == "decimal" and not self.signs & {("either", mark), ("decimal", mark)}:
                yield ("either", mark), rf"[1-9]\d{{0,2}}[{mark}]\d{{3}}"
                yield ("decimal", mark), rf"(0\d*|\d{{4,}})[{mark}]\d+|\d+[{mark}](\d\d?|\d{{4,}})"
        is_open = self.separator == ";" and self.point == "decimal" and not self.signs & {_HUNDREDS, ("decimal", ".")}
        if is_open and ((values >= 100) & (values < 1000)).any():
            yield _HUNDREDS, r"\d{3}"

    def contradicted_mark(self, later: Set[Sign]) -> str | None:
        """One that may have been read otherwise than if the sample had shown these signs too."""
        signs = self.signs | later
        for mark, guess, meaning in zip(",.", (self.comma, self.point), _meanings(signs, self.separator), strict=True):
            # Once the sample has shown a decimal mark, plain numbers are not searched for it.
            may_be_used = ("either", mark) in signs or ("decimal", mark) in self.signs
            if may_be_used and guess not in ("unsure", meaning):
                return mark
        return None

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
                    raise InputError(cause, cell, _HOW_TO_SAVE)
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


def contradiction(mark: str, row: Scalar) -> InputError:
    cause = f"the {_MARKS[mark]} in a number such as 1{mark}234 could mark decimals or thousands"
    return InputError(f"{cause}: this row does not agree with those at the top", row, _HOW_TO_SAVE)


def signs_in(cells: Iterable[str]) -> set[Sign]:
    cells = [cell.strip() for cell in cells if NUMERIC_END not in cell]
    signs = {_HUNDREDS for text in cells if len(text) == 3 and text.isdigit()}
    for text in _NUMBER.findall("\n".join(cells)):
        if found := _EITHER.fullmatch(text):
            signs.add(("either", found[1]))
        elif found := _GROUPED.fullmatch(text):
            signs.add(("thousands", found[1]))
            signs.update([("decimal", found[2])] if found[2] else [])
        elif found := _DECIMAL.fullmatch(text):
            signs.add(("decimal", found[1]))
    return signs


def notation_of(numbers: Iterable[str], dates: Iterable[str], others: Iterable[str], separator: str) -> Notation:
    """From a sample of the cells that must be numbers, of those that must be dates, and of all the rest."""
    signs = signs_in(numbers)
    if separator == ";" and any("," in text and _DECIMAL.fullmatch(text.strip()) for text in others):
        signs.add(_COMMA_NEARBY)
    pairs = [(int(found[1]), int(found[2])) for found in map(_DAY_AND_MONTH.match, dates) if found]
    orders = {first > second for first, second in pairs if max(first, second) > 12}
    return Notation(
        *_meanings(signs, separator), orders.pop() if len(orders) == 1 else None, frozenset(signs), separator
    )


def _meanings(signs: Set[Sign], separator: str) -> tuple[Meaning, Meaning]:
    """Of the comma and of the point."""
    decimals, thousands = ({mark for kind, mark in signs if kind == wanted} for wanted in ("decimal", "thousands"))
    is_european = separator == ";"  # the separator of those who write decimal commas
    if is_european and "." not in decimals and signs & {("either", ","), _COMMA_NEARBY}:
        decimals.add(",")
    comma: Meaning = "unsure"
    if "," in decimals or "." in thousands:
        comma = "unsure" if "," in thousands or "." in decimals else "decimal"
    elif "," in thousands or ("." in decimals and not is_european):
        comma = "thousands"
    elif is_european and "." not in decimals:
        comma = "decimal"
    point: Meaning = "decimal"
    if "." not in decimals and ("." in thousands or "," in decimals or (is_european and _HUNDREDS in signs)):
        point = "thousands" if "." in thousands else "unsure"
    return comma, point
