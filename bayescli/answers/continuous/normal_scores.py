"""The chance of an event among next values whose laws have independent unknowns, such as two teams' goals.

Each unknown becomes a grid of its own, so the work is the sum of the grids and not their product. The trapezoid rule on
normal scores doubles its digits with each halving of the step, if the laws are smooth.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.special import ndtr

from bayescli.answers.continuous.plan import Plan
from bayescli.answers.points import Points
from bayescli.engines.continuous.inverses import quantiles
from bayescli.engines.factors import Factor
from bayescli.engines.network import Network
from bayescli.model.axes import Axis, helper_axis
from bayescli.model.errors import InputError
from bayescli.model.formula import Formula, position_of, table
from bayescli.model.weights import Logs, Weights

_REACH = 7.5  # beyond lies 6e-14 of each unknown
_COUNTS = (21, 41, 81, 161)
_LEAST_LOG_MASS, _SETTLED = -14.0, 1e-7


def masses_by_scores(
    plan: Plan, network: Network, points: Callable[[Network, dict[Axis, Formula]], Points]
) -> Weights | None:
    """None where only an adaptive integral will do: at a jump, or far in a tail."""
    direct = {axis for formula in plan.formulas for axis in formula.axes}
    if plan.integrals or len(plan.outer) < 2 or not direct.isdisjoint(plan.outer):
        return None
    before = None
    with suppress(InputError):  # the integral will say why, if it is so there too
        for count in _COUNTS:
            scores, grids, values = np.linspace(-_REACH, _REACH, count), network, {}
            weights = Logs(-np.square(scores)[None] / 2).normalised()
            for axis, law in plan.outer.items():
                grid = helper_axis(axis.name, count)
                grids = grids.with_child(grid, Factor((grid,), weights))
                values[axis] = table(quantiles(law, ndtr(scores), within=1e-10), position_of(grid))
            masses = points(grids, values).masses()
            if not masses.data.min() > _LEAST_LOG_MASS:
                break
            if before is not None and np.abs(masses.data - before).max() < _SETTLED:
                return masses
            before = masses.data
    return None
