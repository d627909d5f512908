"""The density as a function that can be probed: for starts, peaks, curvature, and the coordinates that suit it."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bayescli.engines.continuous.coordinates import Coordinate
from bayescli.engines.sampling.ascent import climbed
from bayescli.engines.sampling.density import Density
from bayescli.engines.sampling.layers import Layer
from bayescli.engines.sampling.metric import Metric
from bayescli.engines.sampling.programs import Programs
from bayescli.model.axes import Array, cell_count
from bayescli.model.landmarks import landmarks
from bayescli.model.method import CHAINS
from bayescli.model.weights import Floats

_STARTS, _MANY_UNKNOWNS = 8, 200
_MOST_TRIES = 400
_MOST_LANDMARKS = 32
_MOST_RETREATS = 16
_CLIFF = 1000
_MOST_ROUNDS = 12
_STEPS_A_ROUND = 60
_NEGLIGIBLE, _ANY_WIDTH = 7.0, 100.0  # below the leading peak, in logs
_SWITCHED_VOLUME = 3.0
_FEW_MEMBERS = 32
_NUDGE = 1e-3
_TAIL_STRIDE, _TAIL_STRIDES, _STEEP = 2.0, 7, 30.0  # in logs
_LARGEST_SHAPE = 1e12  # past this, the log of a beta or gamma density is rounding noise, which a climb would follow up
_DENSE_UP_TO, _MOST_DIRECTIONS, _FEWEST_DIRECTIONS = 40, 150, 8


class Peak(NamedTuple):
    metric: Metric  # about it
    height: float = 0.0
    log_volume: float = 0.0
    supposed: Floats | None = None

    @property
    def log_mass(self) -> float:
        return self.height + self.log_volume

    def is_like(self, other: "Peak") -> bool:
        is_near = np.abs(other.metric.positions(self.metric.origin)).max() < 2
        return bool(is_near and abs(self.log_volume - other.log_volume) < 1.5)


class Landscape:
    def __init__(self, density: Density, random: Generator) -> None:
        self._density, self._random, self._size = density, random, (size := density.size)
        self._hierarchical = [layer for layer in density.layers if layer.is_hierarchical]
        self.inputs = {"precision": np.zeros(size), "pull": np.zeros(size), "priors": np.ones(len(density.layers))}
        self.inputs |= {"slope": np.ones(1), "wall": np.full(1, -np.inf)}
        self.inputs |= {"supposed": np.zeros(cell_count(density.discrete.shared))}
        # Discrete cells whose peak is far wider or narrower than the leading one, and about its mass beside that one's.
        self.switched: list[tuple[Floats, float]] = []
        self._is_movable, self._has_shapes = np.ones(size, bool), np.zeros(size, bool)
        for layer in self._hierarchical:
            self._has_shapes[layer.span] = layer.prior.family in ("Beta", "Gamma")
        # As many directions as cost less than the density itself.
        rank = np.clip(density.graph.cost // (6 * size), _FEWEST_DIRECTIONS, _MOST_DIRECTIONS)
        self.metric = Metric.unit(size, size if size <= _DENSE_UP_TO else min(size, int(rank)))
        self.programs = Programs(density.graph, self.inputs, tuple(self.metric))

    def at(self, z: Floats, **changed: Array) -> dict[str, Array]:
        return self.programs.evaluate(z, self.inputs | changed)

    def height(self, z: Floats) -> float:
        """Minus infinity where it or its gradient is no number."""
        return self._height(self.at(z))

    def _height(self, found: dict[str, Array]) -> float:
        height = float(found["log_density"])
        shapes = (found["widths"] ** -2.0 - self.inputs["precision"])[self._has_shapes]
        is_sound = height < math.inf and np.isfinite(found["gradient"]).all() and (shapes < _LARGEST_SHAPE).all()
        return height if is_sound else -math.inf

    def starts(self, on_fault: Callable[[Floats], None]) -> list[Floats]:
        """In turn as wide as the priors, and near 0 on each unknown's line. `on_fault` gets values of no density."""
        starts: list[Floats] = []
        middle = self.height(np.zeros(self._size))
        for attempt in range(_MOST_TRIES):
            z = self._random.uniform(-2, 2, self._size) * (1, 1, 1, 1, 0.3, 0.3, 0.03, 4)[attempt // 2 % 8]
            z = self._coordinates_of(z) if attempt % 2 else z
            z = np.where(self._is_movable, z, z / 4 * (attempt % 2 == 0))
            found = self.at(z)
            if np.isnan(found["log_density"]) and attempt < 2 * _STARTS:
                on_fault(found["values"])
            # Beside large covariates, even a modest weight is down a cliff that would take long to climb.
            height = self._height(found)
            for _ in range(_MOST_RETREATS):
                if height < middle - _CLIFF * (1 + abs(middle)):
                    height = self.height(z := z / 5)
            starts += [z] * (height > -math.inf)
            if len(starts) == (_STARTS if self._size <= _MANY_UNKNOWNS else CHAINS):
                break
        return starts + list(self._on_landmarks(max(starts, key=self.height))) if starts else []

    def _on_landmarks(self, start: Floats) -> Iterator[Floats]:
        """A KDE may have a peak far beyond its sd, which no random start would find."""
        for layer in self._density.layers:
            marks = landmarks(layer.prior.formula) if layer.prior.formula else np.zeros(0)
            marks = Coordinate.of(layer.prior.axis).position(marks)
            marks = marks[np.isfinite(marks)]
            gaps = np.diff(marks, prepend=-np.inf, append=np.inf)
            for mark in marks[np.argsort(-np.maximum(gaps[:-1], gaps[1:]))[:_MOST_LANDMARKS]]:
                line = self._line(start)
                line[layer.span] = mark
                if self.height(z := self._coordinates_of(line)) > -math.inf:
                    yield z

    def peaks(self, points: list[Floats]) -> list[Peak]:
        """The different ones that matter, the weightiest first. The metric is left fitted to that one."""
        best = -math.inf
        points = self.recentred(points, [max(points, key=self.height)])
        self._probe(max(points, key=self.height), 0.01)
        for _ in range(_MOST_ROUNDS):
            climbs = sorted((self.climb(z, _STEPS_A_ROUND, 0.01) for z in points), key=lambda climb: -climb[1])
            points, heights = [climb[0] for climb in climbs], [climb[1] for climb in climbs]
            points = self.recentred(points, points[:1])
            self._probe(points[0], 0.01)
            new = self._distinct(points)
            points, heights = [points[at] for at in new], [heights[at] for at in new]
            is_settled = (
                all(climb[2] or climb[1] < heights[0] - 100 for climb in climbs) and abs(heights[0] - best) < 0.5
            )
            best = heights[0]
            if is_settled:
                break
        self._probe(points[0], 1.0)
        if not self._is_movable.all():  # these are no true peaks
            return [Peak(self.metric._replace(origin=z)) for z in points]
        if self._size > _MANY_UNKNOWNS:  # their volumes could not be measured well enough to compare
            points = [z for z, height in zip(points, heights, strict=True) if height >= best - _NEGLIGIBLE]
            return [Peak(self.metric._replace(origin=z)) for z in points]
        if len(points) == 1 and not self._density.discrete.shared:
            return [Peak(self.metric._replace(origin=points[0]))]
        found = [self._measured(z) for z, height in zip(points, heights, strict=True) if height >= best - _ANY_WIDTH]
        found += self._under_suppositions(points[0])
        weighty = self._weighty(found)
        self.switched = [
            (peak.supposed, math.exp(peak.log_mass - weighty[0].log_mass))
            for peak in found
            if peak.supposed is not None and abs(peak.log_volume - weighty[0].log_volume) > _SWITCHED_VOLUME
        ]
        return weighty

    def _distinct(self, points: Sequence[Floats]) -> list[int]:
        positions = self.metric.positions(np.array(points))
        return [at for at, own in enumerate(positions) if (np.abs(positions[:at] - own).max(1) > 1).all()]

    def _measured(self, z: Floats, climbs: bool = False) -> Peak:
        before = self.metric
        for _ in range(3):
            self._probe(z, 0.01)
            z = self.climb(z, _STEPS_A_ROUND, 0.01)[0] if climbs else z
        self.metric, metric = before, self.metric._replace(origin=z)
        return Peak(metric, self.height(z), float(np.log(metric.scales).sum() + np.log(metric.stretches).sum()))

    def _under_suppositions(self, z: Floats) -> Iterator[Peak]:
        """A discrete unknown can switch a continuous one off. Then each of its values has mass in a place of its own,
        to which no slope need lead."""
        for supposed in self._density.discrete.suppositions():
            inputs, self.inputs = self.inputs, self.inputs | {"supposed": supposed}
            peak = self._measured(z, climbs=True) if self.height(z) > -math.inf else None
            self.inputs = inputs
            if peak:
                yield peak._replace(supposed=supposed)
                onwards = self.climb(peak.metric.origin, _STEPS_A_ROUND, 0.01)[0]
                yield from [self._measured(onwards, climbs=True)] if len(self._distinct([z, onwards])) > 1 else []

    def _weighty(self, peaks: Sequence[Peak]) -> list[Peak]:
        """A low, wide peak can hold more than a high, narrow one."""
        first, *others = sorted(peaks, key=lambda peak: -peak.log_mass)
        kept = [first]
        for peak in others:
            if peak.log_mass >= first.log_mass - _NEGLIGIBLE and not any(map(peak.is_like, kept)):
                kept.append(peak)
        self.metric = first.metric
        return kept

    def hold_scales(self) -> None:
        """Starts afresh, and from now on no climb moves an unknown that has a bound and no parents. With latent values
        that can fit the data exactly, a scale would otherwise climb to 0, down a neck that holds no mass."""
        for layer in self._density.layers:
            self._is_movable[layer.span] = bool(layer.prior.parents) or Coordinate.of(layer.prior.axis).is_free
        self.inputs |= {"precision": np.zeros(self._size), "pull": np.zeros(self._size)}
        self.metric = Metric.unit(self._size, len(self.metric.stretches))

    def climb(self, z: Floats, most_steps: int, enough: float, **changed: Array) -> tuple[Floats, float, bool]:
        metric = self.metric._replace(origin=z, scales=self.metric.scales * self._is_movable)

        def height_at(position: Floats) -> tuple[float, Floats]:
            found = self.at(metric.coordinates(position), **changed)
            return self._height(found), metric.slope_by_position(found["gradient"])

        position, height, is_top = climbed(height_at, np.zeros(self._size), most_steps, enough)
        return metric.coordinates(position), height, is_top

    def tail_slope(self, z: Floats, at: int) -> float:
        """How fast the log of one coordinate's own density falls, far above z. The others are integrated out as if
        they were normal. It is infinite unless the fall is gentle and steady."""
        is_other, before, logs = np.arange(self._size) != at, self._is_movable, list[float]()
        self._is_movable, last = is_other, self.height(z)
        for _ in range(_TAIL_STRIDES):
            z, height, _ = self.climb(z + _TAIL_STRIDE * ~is_other, 4 * _STEPS_A_ROUND, 1e-5)
            if not height > last - _STEEP:
                break
            last = height
            logs.append(height - self._log_curvature(z, is_other) / 2)
        self._is_movable = before
        slopes = -np.diff(logs[-3:]) / _TAIL_STRIDE
        return float(slopes[-1]) if len(logs) == _TAIL_STRIDES and np.ptp(slopes) < 0.05 else math.inf

    def _log_curvature(self, z: Floats, which: Array) -> float:
        here, nudges = self.at(z)["gradient"], _NUDGE * np.eye(self._size)[which]
        bends = np.reshape([(here - self.at(z + one)["gradient"])[which] for one in nudges], (len(nudges),) * 2)
        return float(np.linalg.slogdet(bends)[1])

    def recentred(self, points: Sequence[Floats], probes: Sequence[Floats]) -> list[Floats]:
        """Estimates at the probes what the data say of each member of a hierarchy. That changes the coordinates, and
        the points are returned in the new ones."""
        if not self._hierarchical:
            return list(points)
        lines, probed = ([self._line(z) for z in own] for own in (points, probes))
        for layer in reversed(self._hierarchical):
            each = [self._data_term(layer, self._coordinates_of(line)) for line in probed]
            precision, pull = np.mean(each, axis=0)
            is_usable = (precision > 0) & np.isfinite(precision + pull)
            for name, values in (("precision", precision), ("pull", pull)):
                self.inputs[name] = self.inputs[name].copy()
                self.inputs[name][layer.span] = np.where(is_usable, values, 0)
        return list(map(self._coordinates_of, lines))

    def _line(self, z: Floats) -> Floats:
        found = self.at(z)
        return np.asarray(found["centres"] + found["widths"] * z)

    def _coordinates_of(self, line: Floats) -> Floats:
        """From positions on the whole line. A layer's centre depends on the layers before it."""
        z = np.zeros(self._size)
        for _ in range(1 + len(self._hierarchical)):
            found = self.at(z)
            z = np.nan_to_num((line - found["centres"]) / found["widths"])
        return z

    def _data_term(self, layer: Layer, z: Floats) -> Floats:
        """The precision and the pull, by differences of the gradient without the layer's own prior."""
        priors, span = self.inputs["priors"] * [one is not layer for one in self._density.layers], layer.span
        found = self.at(z, priors=priors)
        nudges = np.eye(layer.size) if layer.size <= _FEW_MEMBERS else self._random.choice([-1.0, 1.0], (2, layer.size))
        bends = np.zeros(layer.size)
        for nudge in nudges:
            moved = z.copy()
            moved[span] += _NUDGE * nudge
            bends += nudge * (found["gradient"] - self.at(moved, priors=priors)["gradient"])[span] / _NUDGE
        width = found["widths"][span]
        precision = bends / np.square(nudges).sum(0) / np.square(width)
        line = found["centres"][span] + width * z[span]
        return np.array([precision, precision * line + found["gradient"][span] / width])

    def _probe(self, z: Floats, distance: float) -> None:
        """Fits the metric to points about so far off, or nearer if the density bends too sharply for that."""
        rank, here = len(self.metric.stretches), self.at(z)
        count = self._size + 8 if rank == self._size else 3 * rank + 8
        moves = self.metric._replace(origin=np.zeros(self._size)).coordinates(
            self._random.normal(size=(count, self._size))
        )
        for _ in range(_MOST_RETREATS):
            bends = [
                self.height(z + distance * one) - here["log_density"] - distance * one @ here["gradient"]
                for one in moves[:3]
            ]
            if np.median(np.abs(bends)) < 10 + 2 * self._size + 1e-9 * abs(here["log_density"]):
                break
            distance /= 8
        found = [self.at(point) for point in z + distance * moves]
        is_usable = np.isfinite(list(map(self._height, found)))
        if 2 * is_usable.sum() > count:
            gradients = np.array([one["gradient"] for one in found])
            self.metric = self.metric.refitted((z + distance * moves)[None, is_usable], gradients[None, is_usable])
