"""Climbing to a peak by L-BFGS. SciPy's takes long to import, and stops at the first point with no density."""

from collections import deque
from collections.abc import Callable

import numpy as np

from bayescli.model.weights import Floats

_REMEMBERED = 10
_MOST_HALVINGS = 40


def climbed(
    height_at: Callable[[Floats], tuple[float, Floats]], point: Floats, most_steps: int, enough: float
) -> tuple[Floats, float, bool]:
    """The point, its height, and whether the last steps gained less than `enough`."""
    (height, slope), small_gains = height_at(point), 0
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED)
    for _ in range(most_steps):
        move = _direction(slope, history)
        for _ in range(_MOST_HALVINGS):
            trial = height_at(point + move)
            if trial[0] >= height + 1e-4 * (slope @ move):
                break
            move = move / 4
        else:
            return point, height, True
        while trial[1] @ move > 0.9 * (slope @ move) and (further := height_at(point + 4 * move))[0] > trial[0]:
            move, trial = 4 * move, further
        if move @ (bend := slope - trial[1]) > 0:
            history.append((move, bend))
        small_gains = small_gains + 1 if trial[0] - height < enough else 0
        point, (height, slope) = point + move, trial
        if small_gains == 2:
            return point, height, True
    return point, height, False


def _direction(slope: Floats, history: deque[tuple[Floats, Floats]]) -> Floats:
    if not history:
        return slope / max(1.0, float(np.abs(slope).max()))
    move, shares = slope.copy(), []
    for step, bend in reversed(history):
        shares.append(step @ move / (step @ bend))
        move -= shares[-1] * bend
    move *= history[-1][0] @ history[-1][1] / (history[-1][1] @ history[-1][1])
    for (step, bend), share in zip(history, reversed(shares), strict=True):
        move += step * (share - bend @ move / (step @ bend))
    return move
