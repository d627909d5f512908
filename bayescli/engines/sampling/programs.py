"""A graph's compiled programs. They are cached by the graph's form, which has none of the data's values in it."""

import contextlib
import hashlib
import importlib.util
import os
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from bayescli.data.replacing import beside, replacing
from bayescli.engines.sampling.graph import Graph
from bayescli.model.axes import Array
from bayescli.model.errors import InputError
from bayescli.model.method import can_sample

# Each chain has one thread; and compiled whole, the loops of a small model run five times as fast.
_XLA_FLAGS = (
    "--xla_cpu_multi_thread_eigen=false --xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"
)
_CACHE_BYTES = 200_000_000
_MOST_FORMS = 200
_NUMBERS_A_RUN = 2_000_000
_MOST_DRAWS_A_RUN = 50


def require_libraries() -> None:
    if not can_sample():
        cause = "this problem has to be sampled, which needs libraries that are not installed"
        raise InputError(cause, None, "run pip install '.[mcmc]' in a clone of bayescli")


@cache
def _folder() -> Path | None:
    """None if there is to be no cache, or there cannot be one."""
    named = os.environ.get("BAYES_CACHE")
    if named == "":
        return None
    try:
        folder = Path(named or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bayescli"))
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _jax() -> Any:
    os.environ["XLA_FLAGS"] = f"{_XLA_FLAGS} {os.environ.get('XLA_FLAGS', '')}"
    jax = importlib.import_module("jax")
    settings: dict[str, Any] = {"enable_x64": True, "platforms": "cpu", "cpu_enable_async_dispatch": False}
    if folder := _folder():
        _remove_unfinished(folder / "compiled")
        settings |= {"compilation_cache_dir": str(folder / "compiled"), "compilation_cache_max_size": _CACHE_BYTES}
        settings |= {"persistent_cache_min_compile_time_secs": 0}
    for name, value in settings.items():
        jax.config.update(f"jax_{name}", value)
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    return jax


def _remove_unfinished(folder: Path) -> None:
    """JAX writes an entry in place and then its time of use. One that a full disk cut short it would never replace."""
    with contextlib.suppress(OSError):
        sizes = {entry.name: entry.stat().st_size for entry in os.scandir(folder)}
        for name in sizes:
            if name.endswith("-cache") and not sizes.get(f"{name.removesuffix('-cache')}-atime"):
                (folder / name).unlink()


class Programs:
    def __init__(self, graph: Graph, inputs: Mapping[str, Array], metric: tuple[Array, ...]) -> None:
        """The inputs and the metric are examples, for their shapes."""
        jax, z = _jax(), metric[0]
        self._data = jax.device_put(graph.data)
        numbers = sum(np.prod(graph.steps[at].shape, dtype=int) for at in graph.outputs.values())
        self.most_draws = most = int(np.clip(_NUMBERS_A_RUN // numbers, 1, _MOST_DRAWS_A_RUN))
        form = f"{graph.digest} {[part.shape for part in metric]} {sorted(inputs)} {_versions()}"
        start = (np.zeros(2, np.uint32), z, np.int64(1), np.ones(2), metric)
        jobs = {"evaluation": ((), (z, dict(inputs), self._data)), "run": ((most,), (*start, dict(inputs), self._data))}
        pool = ThreadPoolExecutor(1)
        self._run = pool.submit(_program, "run", form, graph, *jobs["run"])  # while the other is already in use
        pool.shutdown(wait=False)
        self._evaluate = _program("evaluation", form, graph, *jobs["evaluation"])

    def evaluate(self, z: Array, inputs: Mapping[str, Array]) -> dict[str, Array]:
        return {name: np.asarray(value) for name, value in self._evaluate(z, inputs, self._data).items()}

    def run(
        self,
        seed: Array,
        start: Array,
        count: int,
        stride: Array,
        metric: tuple[Array, ...],
        inputs: Mapping[str, Array],
    ) -> dict[str, Array]:
        records = self._run.result()(seed, start, np.int64(count), stride, metric, inputs, self._data)
        return {name: np.asarray(value)[:count] for name, value in records.items()}


@lru_cache(maxsize=16)
def _slot(key: str) -> list[Callable[..., Any]]:
    """Models of one form, such as the groups of --by, share a program within a process."""
    return []


def _program(name: str, form: str, graph: Graph, settings: tuple[int, ...], arguments: Any) -> Callable[..., Any]:
    key = hashlib.sha256(f"{name} {form}".encode()).hexdigest()
    if not (slot := _slot(key)):
        jax, folder = _jax(), _folder()
        path = folder and folder / f"{key}.traced"
        if (traced := _loaded(path) if path else None) is None:
            kernels = importlib.import_module("bayescli.engines.sampling.kernels")
            with jax.threefry_partitionable(True):  # or a user's setting would change the draws, and stay in the cache
                blob = jax.export.export(jax.jit(getattr(kernels, name)(graph, *settings)))(*arguments).serialize()
            traced = jax.export.deserialize(blob)
            if path:
                _store(path, bytes(blob))
        slot.append(jax.jit(traced.call).lower(*arguments).compile())
    return slot[0]


def _loaded(path: Path) -> Any:
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return _jax().export.deserialize(bytearray(content[32:]))
    return None


def _store(path: Path, blob: bytes) -> None:
    with contextlib.suppress(OSError):
        with replacing(str(path), beside(str(path), f"{os.getpid()}.tmp")) as file:
            file.write(hashlib.sha256(blob).digest() + blob)
        for old in sorted(path.parent.glob("*.traced"), key=os.path.getmtime)[:-_MOST_FORMS]:
            old.unlink()


@cache
def _versions() -> str:
    """Of all that goes into a program besides the graph. Asking BlackJAX for its own would mean importing it."""
    spec = importlib.util.find_spec("blackjax")
    assert spec is not None
    files = [*(Path(__file__).with_name(name) for name in ("kernels.py", "operations.py")), Path(spec.origin or "")]
    return f"{_jax().__version__} {[(path.stat().st_mtime_ns, path.stat().st_size) for path in files]}"
