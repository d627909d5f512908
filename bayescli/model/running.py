"""A long product of likelihoods, kept with what rounding took from it."""

from typing import Any, NamedTuple

from bayescli.model.axes import SMALL
from bayescli.model.weights import Logs, Weights


class Running(NamedTuple):
    """The likelihood of all that was seen on some axes."""

    product: Weights
    correction: Weights | None = None  # the factor that rounding took from it

    def rows(self, which: Any) -> "Running":
        if len(self.product) == 1:
            return self
        return Running(self.product[which], None if self.correction is None else self.correction[which])

    def whole(self, product: Weights | None = None) -> Weights:
        product = self.product if product is None else product
        return product if self.correction is None else product * self.correction

    def in_logs(self) -> "Running":
        return self if isinstance(self.product, Logs) else Running(Logs(self.whole().logs()))

    def times(self, other: "Running") -> "Running":
        """Each has one row. Fractions stay so only if both are."""
        if type(self.product) is not type(other.product):
            return self.in_logs().times(other.in_logs())
        both = running_products(self, other.product)
        if other.correction is None:
            return both
        return Running(
            both.product, other.correction if both.correction is None else both.correction * other.correction
        )


def running_products(start: Running | None, rows: Weights) -> Running:
    """The likelihood after each row."""
    if start is None and len(rows) == 1:
        return Running(rows)
    if start is not None and len(rows) == 1 and rows.data.size > SMALL:
        return Running(start.product * rows, start.correction)
    ones = rows.ones(1, *rows.shape[1:])
    product, correction = start or (ones, None)
    return Running(*rows.running_product(product, ones if correction is None else correction))
