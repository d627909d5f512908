"""An argument such as `a + b * x` or `rate * exposure`, as a sum of products of data and of parameters.

Kept in that form, it leaves a family its sufficient statistics, covariates and all.
"""

from itertools import product

import numpy as np

from bayescli.model.cells import Cells
from bayescli.model.family import Separated
from bayescli.model.formula import ONE, Formula, call

_MOST_PRODUCTS = 32
Products = list[tuple[Formula, Formula]]  # data, and parameters


def _products(formula: Formula) -> Products | None:
    if not formula.axes or not formula.fields:
        return [(formula, ONE)] if formula.fields else [(ONE, formula)]
    parts = [_products(arg) for arg in formula.args] if formula.op in ("+", "*", "neg", "1/") else [None]
    sums = [part for part in parts if part is not None]
    if len(sums) < len(parts) or (formula.op == "1/" and len(sums[0]) > 1):
        return None
    if formula.op == "+":
        found = [pair for part in sums for pair in part]
    elif formula.op == "*":
        if np.prod([float(len(part)) for part in sums]) > _MOST_PRODUCTS:
            return None
        found = [
            (call("*", *(data for data, _ in pairs)), call("*", *(rest for _, rest in pairs)))
            for pairs in product(*sums)
        ]
    else:
        found = [(call("1/", data) if formula.op == "1/" else data, call(formula.op, rest)) for data, rest in sums[0]]
    return found if len(found) <= _MOST_PRODUCTS else None


def separable(law: Formula) -> tuple[int, Products] | None:
    """Which argument can be kept in this form, if that leaves nothing else to work out for every row and cell."""
    if law.op != "family" or not law.value.separable:
        return None
    names = list(law.value.parameters)
    at = names.index(law.value.separable)
    others = [(name, arg) for name, arg in zip(names, law.args, strict=True) if arg is not law.args[at] and arg.fields]
    if not (law.args[at].fields and law.args[at].axes) or any(
        arg.axes or name not in law.value.sums_apart for name, arg in others
    ):
        return None
    products = _products(law.args[at])
    is_location = law.value.parameters[names[at]] == "real"
    return (at, products) if products and (is_location or len(products) == 1) else None


def separated(products: Products, cells: Cells, is_location: bool) -> Separated | None:
    """None if the data has a value whose meaning only the plain form gets right, such as an exposure of 0."""
    data = [cells.value(part) for part, _ in products]
    if not all(np.isfinite(column).all() and (is_location or column.min() > 0) for column in data):
        return None
    return Separated(data, [cells.value(part) for _, part in products])
