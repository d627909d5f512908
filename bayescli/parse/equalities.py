"""Comparisons in a formula, where either side may be a number, a label, or a field that holds one."""

from itertools import pairwise
from typing import TYPE_CHECKING

from bayescli.model.errors import InputError
from bayescli.model.formula import Formula, field, label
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
    return resolver.node(op, resolver.number(left), resolver.number(right))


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
