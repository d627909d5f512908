"""Many rows of a logistic regression, with no exponential and hardly a log for each row and cell.

exp(a + b x) is exp(a) exp(b x), and each of those has far fewer values than the grid has cells.
"""

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.cells import Cells
from bayescli.model.formula import Formula, call

_LARGEST_LOG = 700.0


def log_odds(law: Formula) -> tuple[Formula, Formula] | None:
    """If the law is an event of probability logistic(z): the part of z that is the same for all rows, and the rest."""
    if law.op != "row" or not law.value.has_rest or len(law.args) != 1 or law.args[0].op != "logistic":
        return None
    (z,) = law.args[0].args
    fixed, varying = ([term for term in z.args if bool(term.fields) == has_fields] for has_fields in (False, True))
    return (call("+", *fixed), call("+", *varying)) if z.op == "+" and fixed and varying else None


def log_likelihood(parts: tuple[Formula, Formula], happened: bool, cells: Cells, counts: Array) -> Array | None:
    """Of rows that all have the same outcome. None where the odds could overflow, or are not numbers."""
    fixed, varying = (cells.value(part) * (-1 if happened else 1) for part in parts)
    reach = float(np.abs(fixed).max() + np.abs(varying).max()) + 1
    if not reach < _LARGEST_LOG:
        return None
    fixed, varying, at_once = np.exp(fixed), np.exp(varying), int(_LARGEST_LOG / reach)
    logs = np.zeros(np.broadcast_shapes(fixed.shape, varying[:1].shape))
    product, factor = np.ones_like(logs), np.empty_like(logs)
    for row, count in enumerate(counts.ravel().tolist()):
        np.multiply(fixed, varying[row], out=factor)
        factor += 1
        if count == 1:
            product *= factor
        else:
            logs -= count * np.log(factor)
        if (row + 1) % at_once == 0 or row + 1 == len(counts):
            logs -= np.log(product)
            product.fill(1)
    return logs
