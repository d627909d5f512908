"""Comparisons in a formula, where either side may be a number, a label, or a field that holds one."""

from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Formula, field, label, number
from bayescli.parse.dates import date_part
from bayescli.parse.labelled import Labelled
from bayescli.parse.syntax import Chain, Name, Number, Syntax, is_quoted

if TYPE_CHECKING:
    from bayescli.parse.resolver import Resolver


def comparison(resolver: "Resolver", op: str, left: Syntax, right: Syntax) -> Formula:
    if op == "!=":
        return resolver.node("not", comparison(resolver, "==", left, right))
    if op == "==":
        first, second = resolver.labelled(left), resolver.labelled(right)
        if first and isinstance(right, Name | Number) and (at := first.find(right.text)) is not None:
            return first.is_at(at)
        if first and second:
            return first.equals(second)
        if subject := first or second:
            if equality := _equality(resolver, subject, right if first else left):
                return equality
        elif same := _same_labels(resolver, left, right) or (is_quoted(left) and _same_labels(resolver, right, left)):
            return same
    elif resolver.use == "model" and (days := _days(resolver, left, right)):
        return resolver.node(op, *days)
    return resolver.node(op, resolver.number(left), resolver.number(right))


def _days(resolver: "Resolver", *sides: Syntax) -> list[Formula]:
    """Both sides of `day >= "2024-02-01"`, as numbers of days."""
    names = [side for side in sides if isinstance(side, Name) and (side.is_quoted or resolver.is_free(side))]
    texts = [name.text for name in names if name.is_quoted]
    if len(names) != 2 or len(texts) != 1 or not texts[0][:1].isdigit():
        return []
    if ":" in texts[0]:
        remedy = 'compare with a day, such as "2024-02-01", and use hour() and minute() for the time'
        raise InputError(f"{quoted(texts[0])} has a time of day", resolver.place, remedy)
    day = number(Fraction(date_part(texts[0], "date", resolver.place)))
    return [day if name.is_quoted else resolver.covariate(name.text, "date") for name in names]


def _equality(resolver: "Resolver", subject: Labelled, other: Syntax) -> Formula | None:
    if not isinstance(other, Name | Number):
        return None
    if (at := subject.find(other.text)) is not None:
        return subject.is_at(at)
    is_word = resolver.is_free(other)
    if subject.numbers(resolver.place) is not None and not is_quoted(other):
        return None
    if is_word and (resolver.use == "model" or other.text in resolver.scope.covariates):
        resolver.scope.covariates.setdefault(other.text, subject.lacks(other.text, resolver.place))
        return Formula("same", [field(other.text, "label"), subject.position], subject.labels, resolver.place)
    raise subject.lacks(other.text, resolver.place)


def _same_labels(resolver: "Resolver", left: Syntax, right: Syntax) -> Formula | None:
    """A field beside a label, as in `group == treated`."""
    if not (isinstance(left, Name) and isinstance(right, Name) and (right.is_quoted or resolver.is_free(right))):
        return None
    is_numeric_variable = not left.is_quoted and left.text in resolver.scope.vocabulary.names
    if not (resolver.is_free(left) or (is_numeric_variable and right.is_quoted)):
        return None
    word = label(right.text) if right.is_quoted else field(right.text, "word")
    return Formula("same", [resolver.covariate(left.text, "label"), word], None, resolver.place)


def refuse_loose_value(resolver: "Resolver", operands: tuple[Syntax, ...]) -> None:
    """`roll == 5 or 6` would be read as `(roll == 5) or 6`."""
    for before, loose in pairwise(operands):
        is_equality = isinstance(before, Chain) and before.operators == ("==",)
        if (
            is_equality
            and isinstance(loose, Number)
            and isinstance(before, Chain)
            and isinstance(before.operands[0], Name)
        ):
            remedy = f"write {before.operands[0].text} == {loose.text}"
            raise InputError(f"{loose.text} stands alone as a condition", resolver.place, remedy)
