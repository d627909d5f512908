"""Four chains of NUTS: their warm-up, and as many draws as it takes to trust them."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.random import Generator, default_rng

from bayescli.engines.sampling.density import Density
from bayescli.engines.sampling.landscape import Landscape
from bayescli.model import limits, threads
from bayescli.model.axes import Array
from bayescli.model.method import CHAINS, Method
from bayescli.model.weights import Floats

Records = dict[str, Array]  # each is [draw, ...]

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_DRAWS_A_TRY = 5  # of one step size
_WINDOWS, _CAREFUL_WINDOWS = (20, 40), (20, 20, 40, 80, 160)
_LONGEST_PATH, _MOST_LONGEST_PATHS = 1000, 30
_LAST_WINDOW = 30
# In a posterior that is nearly a standard normal, a third of an orbit gives a new draw, and NUTS would go on to twice
# that. So paths are cut short at first, where there are unknowns enough to measure the angle by.
_SHORT_TURN, _FEWEST_FOR_SHORT = -0.3, 10
# Beyond a constraint that bounds no single unknown, the density is only this much lower: too low ever to be kept, but
# not taken for a divergence.
_WALL = -500.0
# A step costs about as much as this many numbers besides the density's own, and the budget is for a minute or so.
_STEP_COST, _WORK, _FEWEST_STEPS = 5_000, 10**11, 100_000


class BudgetError(Exception):
    pass


class StuckError(Exception):
    """A chain keeps taking the longest paths that NUTS allows."""


def in_threads(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    pool = ThreadPoolExecutor(min(len(items), threads.allowed()))
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class Chain:
    def __init__(self, z: Floats, random: Generator, log_volume: float) -> None:
        self.z, self.random, self.log_volume = z, random, log_volume
        self.step_size = len(z) ** -0.25
        self.steps = self.draws = self.longest_paths = 0


class Nuts:
    """Each chain has its own random numbers and its own share of the budget, so threads change no draw."""

    def __init__(self, density: Density, method: Method, report: Callable[[str], None]) -> None:
        self._density, self._report = density, report
        self._seeds = default_rng(method.seed)
        self._random, *self._randoms = self._seeds.spawn(1 + CHAINS)
        report("compiling the model")
        self.landscape = Landscape(density, self._random)
        cost = _STEP_COST + density.graph.cost + 10 * density.size
        self.most_steps = method.budget * int(np.clip(_WORK // cost, _FEWEST_STEPS, limits.LEAPFROG_STEPS))
        self._chains: list[Chain] = []
        self._is_abandoned = self.is_careful = False
        self.is_short = density.size >= _FEWEST_FOR_SHORT and not density.jumping

    @property
    def steps(self) -> int:
        return sum(chain.steps for chain in self._chains)

    def latest_values(self) -> list[Floats]:
        return [self.landscape.at(chain.z)["values"] for chain in self._chains]

    def become_careful(self) -> None:
        """For another start. It must not depend on how far the other threads had got."""
        self._randoms, self._chains, self.is_careful, self.is_short = self._seeds.spawn(CHAINS), [], True, False
        self.landscape.hold_scales()

    def start(self, starts: list[Floats]) -> None:
        """Each start is taken up to its peak, and the chains are scattered widely about those."""
        self._report("looking for peaks")
        landscape, peaks = self.landscape, self.landscape.peaks(starts)
        for at, random in enumerate(self._randoms):
            about = (peak := peaks[at % len(peaks)]).metric
            lowest = landscape.height(about.origin) - 50 - 10 * self._density.size
            spread = math.sqrt(1 + min(3, 10 / self._density.size))
            tries = (
                about.coordinates(random.normal(0, spread / 2**halvings, len(about.origin))) for halvings in range(20)
            )
            z = next((z for z in tries if landscape.height(z) > lowest), about.origin)
            self._chains.append(Chain(z, random, peak.log_volume))
        for length in _CAREFUL_WINDOWS if self.is_careful else _WINDOWS:
            self.adapt(self._each(lambda chain, length=length: self._tuned(chain, length, 0.8), "warming up"))  # type: ignore[misc]

    def adapt(self, records: Sequence[Records]) -> None:
        """The coordinates and the metric, to the later part of these draws."""
        landscape, metric = self.landscape, self.landscape.metric
        length = len(records[0]["position"])
        rows = np.unique(np.linspace(length // 4, length - 1, 100).astype(int))
        heights = np.array([one["log_density"][rows] for one in records])
        # A chain that is left far below another has found nothing that matters, unless its peak is that much wider.
        best, volumes = int(heights.mean(1).argmax()), np.array([chain.log_volume for chain in self._chains])
        lowest = heights[best].mean() - 10 - 4 * heights[best].std()
        is_lost = heights.mean(1) + np.maximum(0, volumes - volumes[best]) < lowest
        kept = [records[best if lost else at] for at, lost in enumerate(is_lost)]
        points = metric.coordinates(np.array([one["position"][rows] for one in kept]))
        gradients = metric.slope_by_coordinate(np.array([one["gradient"][rows] for one in kept]))
        if any(layer.is_hierarchical for layer in self._density.layers):
            flat = points.reshape(-1, points.shape[2])
            moved = landscape.recentred(list(flat), list(flat[:: len(flat) // 8]))
            points = np.reshape(moved, points.shape)
            gradients = np.reshape([landscape.at(z)["gradient"] for z in moved], points.shape)
        landscape.metric = metric.refitted(points, gradients)
        for at, chain in enumerate(self._chains):
            chain.z = points[at, -1 - at * is_lost[at]]
            guide = self._chains[best if is_lost[at] else at]
            chain.step_size, chain.log_volume = guide.step_size, guide.log_volume

    def settle(self, acceptance: float) -> None:
        """The step size, which is then left as it is."""
        self._each(lambda chain: self._tuned(chain, _LAST_WINDOW, acceptance), "warming up")
        sizes = np.array([chain.step_size for chain in self._chains])
        for chain in self._chains if sizes.max() < 3 * sizes.min() else ():
            chain.step_size = float(np.exp(np.log(sizes).mean()))

    def draw(self, count: int, digest: Callable[[Records, Generator], Records]) -> list[Records]:
        """`digest` cuts each run of draws down to what is kept."""
        return self._each(
            lambda chain: self._run(chain, count, lambda records: digest(records, chain.random)), "sampling"
        )

    def _each(self, work: Callable[[Chain], Records], stage: str) -> list[Records]:
        self._stage, self._is_abandoned = stage, False
        try:
            return in_threads(work, self._chains)
        except BaseException:
            self._is_abandoned = True  # after Ctrl-C, the other threads would otherwise finish their work
            raise

    def _tuned(self, chain: Chain, count: int, target: float) -> Records:
        """By stochastic approximation, on the odds of acceptance."""
        parts, near = [], 0
        for _ in range(count // _DRAWS_A_TRY):
            parts.append(self._run(chain, _DRAWS_A_TRY))
            rate = float(np.nan_to_num(parts[-1]["acceptance"]).mean())
            miss = math.log(max(1 - rate, 1e-3) / (1 - target))
            near += rate > 0.1 and abs(miss) < 2
            chain.step_size *= 0.2 if rate < 0.1 else math.exp(-0.5 * miss / max(1, near))
            if self._density.jumping:  # no step is small enough to be always accepted
                chain.step_size = max(chain.step_size, (1 - target) * len(chain.z) ** -0.25)
        return joined(parts)

    def _run(self, chain: Chain, count: int, digest: Callable[[Records], Records] = lambda records: records) -> Records:
        landscape, metric, parts = self.landscape, self.landscape.metric, []
        inputs = landscape.inputs | {"wall": np.full(1, _WALL)}
        for start in range(0, count, most := landscape.programs.most_draws):
            if chain.steps * CHAINS > self.most_steps or self._is_abandoned or chain not in self._chains:
                raise BudgetError
            seed, size = chain.random.integers(1 << 32, size=2, dtype=np.uint32), min(most, count - start)
            stride = np.array([chain.step_size, _SHORT_TURN if self.is_short else -np.inf])
            records = landscape.programs.run(seed, metric.positions(chain.z), size, stride, tuple(metric), inputs)
            chain.z = metric.coordinates(records["position"][-1])
            chain.steps, chain.draws = chain.steps + int(records["steps"].sum()), chain.draws + size
            chain.longest_paths += int((records["steps"] >= _LONGEST_PATH).sum())
            if chain.longest_paths > _MOST_LONGEST_PATHS + chain.draws / 10 and not self.is_careful:
                raise StuckError
            parts.append(digest(records))
            draws = sum(one.draws for one in self._chains)
            self._report(f"{self._stage}: {draws:,} draws, {self.steps / self.most_steps:.0%} of the budget")
        return joined(parts)


def joined(parts: Sequence[Records]) -> Records:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
