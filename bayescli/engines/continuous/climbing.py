"""Climbing from many starting points at once, with no derivatives and no idea of the scale.

Each step tries Newton's direction and the axes of a frame, at lengths over many powers of ten. The frame follows the
peak's shape, so in the end its axes are about one sd long. A kink or an edge spoils only Newton's part.
"""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bayescli.model.weights import Counts, Floats, Mask

Height = Callable[[Counts, Floats], Floats]  # takes each point's cell, and its position [point, axis]
_PROBE = 0.003  # of a frame's axes
_LENGTHS = 4.0 ** np.arange(-7, 6)
_ONE = 7  # the position of length 1
_MOST_STEPS = 150


class Peaks(NamedTuple):
    cells: Counts
    positions: Floats  # [peak, axis]
    heights: Floats
    frames: Floats  # [peak, axis, direction]

    def rows(self, which: Counts | Mask) -> "Peaks":
        return Peaks(*(column[which] for column in self))  # type: ignore[arg-type]


def climbed(height: Height, start: Peaks, limits: Floats, least_gain: float) -> Peaks:
    """`limits` is [side, axis]."""
    peaks, is_busy = Peaks(*(column.copy() for column in start)), np.ones(len(start.cells), bool)  # type: ignore[arg-type]
    calm = np.zeros(len(is_busy), int)
    for _ in range(_MOST_STEPS):
        if not len(busy := np.flatnonzero(is_busy)):
            break
        before = peaks.rows(busy)
        after, is_fitting = _step(height, before, limits)
        for column, values in zip(peaks, after, strict=True):
            column[busy] = values
        is_level = after.heights - before.heights <= least_gain + 1e-15 * np.abs(after.heights)
        calm[busy] = np.where(is_level, calm[busy] + 1, 0)
        is_busy[busy] = calm[busy] < np.where(is_fitting, 2, 6)
        is_busy &= ~is_repeat(peaks, 0.3)
    return peaks.rows(~is_repeat(peaks, 1.0))


def longest_frame(limits: Floats) -> float:
    return 10 * max(1e24, float(limits.max()))


def is_repeat(peaks: Peaks, within: float) -> Mask:
    """Those that lie within so many sds of a higher peak of the same cell, by the frames of both."""
    order = np.lexsort([-peaks.heights, peaks.cells])
    ranked, repeats = peaks.rows(order), np.zeros(len(order), bool)
    inverses = _inverses(ranked.frames)
    for gap in range(1, int(np.bincount(peaks.cells).max(initial=0))):
        offsets = (ranked.positions[gap:] - ranked.positions[:-gap])[..., None]
        distances = np.maximum(*(np.abs(frames @ offsets).max((1, 2)) for frames in (inverses[gap:], inverses[:-gap])))
        repeats[order[gap:]] |= (ranked.cells[gap:] == ranked.cells[:-gap]) & (distances < within)
    return repeats


def _inverses(frames: Floats) -> Floats:
    sizes = np.abs(frames).max(2, keepdims=True)
    return np.asarray(np.linalg.pinv(frames / sizes, rcond=1e-15) / sizes.transpose(0, 2, 1))


def _step(height: Height, peaks: Peaks, limits: Floats) -> tuple[Peaks, Mask]:
    count, size = peaks.positions.shape

    def tried(offsets: Floats) -> tuple[Floats, Floats]:
        """Offsets are [peak, point, axis]."""
        positions = (peaks.positions[:, None] + offsets).clip(*limits)
        heights = height(np.repeat(peaks.cells, offsets.shape[1]), positions.reshape(-1, size))
        return positions, heights.reshape(count, -1) - peaks.heights[:, None]

    pairs = list(combinations(range(size), 2))
    stencil = np.vstack([np.eye(size), *(np.eye(size)[[first, second]].sum(0) for first, second in pairs)]) * _PROBE
    near = tried(np.vstack([stencil, -stencil]) @ peaks.frames.transpose(0, 2, 1))[1].reshape(count, 2, -1)
    is_smooth = np.asarray((np.abs(near) < 1e100).all((1, 2)))
    near = np.where(is_smooth[:, None, None], near, 0.0)
    slopes, bends = (near[:, 0] - near[:, 1])[:, :size] / (2 * _PROBE), -near.sum(1) / _PROBE**2
    curvature = bends[:, :size, None] * np.eye(size)
    for at, (first, second) in enumerate(pairs, size):
        curvature[:, first, second] = curvature[:, second, first] = (
            bends[:, at] - bends[:, first] - bends[:, second]
        ) / 2
    sizes, turns = np.linalg.eigh(np.where(is_smooth[:, None, None], curvature, np.eye(size)))
    sizes = np.maximum(np.abs(sizes), 1e-4)
    turned = peaks.frames @ turns
    newton = turned @ ((slopes[:, None] @ turns)[:, 0] / sizes)[..., None]
    frames = turned / np.sqrt(sizes)[:, None]

    directions = np.concatenate([frames, -frames, newton], 2).transpose(0, 2, 1)
    positions, gains = tried((directions[:, :, None] * _LENGTHS[:, None]).reshape(count, -1, size))
    best, rows = gains.argmax(1), np.arange(count)
    is_better = gains[rows, best] > 0
    # An axis should be so long that the height falls by about a half along it, on its gentler side.
    falls = -gains.reshape(count, -1, len(_LENGTHS))[:, :-1].reshape(count, 2, size, -1)
    is_stuck = (
        (positions == peaks.positions[:, None]).all(2).reshape(count, -1, len(_LENGTHS))[:, :-1].reshape(falls.shape)
    )
    falls = np.where(is_stuck & (_LENGTHS >= 1), np.inf, falls).min(1)
    gentle = np.logical_and.accumulate(falls < 2, axis=2).sum(2) - 1
    stretches = np.where((gentle < _ONE - 1) | (gentle > _ONE), 4.0 ** (gentle - _ONE), 1.0)
    frames = frames * stretches[:, None]
    longest = np.abs(frames).max(1, keepdims=True)
    frames = frames * (longest.clip(1e-100, longest_frame(limits)) / longest)
    moved = np.where(is_better[:, None], positions[rows, best], peaks.positions)
    heights = peaks.heights + np.where(is_better, gains[rows, best], 0.0)
    if (is_far := np.abs(heights) < 1e-3 * np.abs(peaks.heights)).any():  # the sum has lost the new height's digits
        heights[is_far] = height(peaks.cells[is_far], moved[is_far])
    return Peaks(peaks.cells, moved, heights, frames), (stretches == 1).all(1)
