"""A traced calculation as a list of steps. Its numbers are kept apart, so the steps say nothing of the data."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayescli.engines.sampling.reach import CONDITIONS, KEEPS_VALUES
from bayescli.engines.sampling.tracing import Traced, reach
from bayescli.model.axes import Array

_LITERALS = (0, 1, -1, 2, -2, 0.5, -0.5, np.inf, -np.inf)
_SMOOTH_ANYWHERE = {"add", "negative", "where", "sum", "cumsum", "concatenate", "add_at", *KEEPS_VALUES, *CONDITIONS}
_FEWEST_IN_A_MATRIX = 3


class Step(NamedTuple):
    op: str
    args: tuple[int, ...]  # earlier steps
    shape: tuple[int, ...]
    setting: Any = None
    is_guarded: bool = False  # its slope may be no number where its value is not used


class Graph:
    def __init__(self, outputs: Mapping[str, Any]) -> None:
        self.steps: list[Step] = []
        self._arrays: list[Array] = []
        self._scalars: dict[float, int] = {}
        self._known: dict[Any, int] = {}
        self._numbered: dict[int, int] = {}
        self._alive: list[Any] = []  # so that no id is used again
        self.outputs = {name: self._number(node) for name, node in outputs.items()}
        self.data = (np.array([*self._scalars, 0.0]), *self._arrays)
        self._known, self._numbered, self._alive = {}, {}, []

    @property
    def cost(self) -> int:
        """About how many numbers one evaluation works out."""
        own = sum(np.prod(step.shape, dtype=int) for step in self.steps if step.op not in ("array", "reshape"))
        return int(own + sum(array.size for array in self._arrays))

    @property
    def digest(self) -> str:
        kinds = [(array.shape, array.dtype.str) for array in self.data]
        return hashlib.sha256(repr((self.steps, self.outputs, kinds)).encode()).hexdigest()

    def _number(self, root: Any) -> int:
        waiting = [root]
        while waiting:
            if id(node := waiting[-1]) in self._numbered:
                waiting.pop()
            elif not isinstance(node, Traced):
                self._note(node, self._constant(np.asarray(node)))
            elif node.op == "combination":
                self._alive.append(simpler := _written_out(node))
                self._note(node, self._number(simpler))
            elif unnumbered := [arg for arg in node.args if id(arg) not in self._numbered]:
                waiting += unnumbered
            else:
                args = tuple(self._numbered[id(arg)] for arg in node.args)
                self._note(node, self._step(Step(node.op, args, node.shape, node.setting, _needs_guard(node))))
        return self._numbered[id(root)]

    def _note(self, node: Any, number: int) -> None:
        self._alive.append(node)
        self._numbered[id(node)] = number

    def _step(self, step: Step) -> int:
        if (key := repr(step)) not in self._known:
            self._known[key] = len(self.steps)
            self.steps.append(step)
        return self._known[key]

    def _constant(self, array: Array) -> int:
        array = array.astype(float) if array.dtype.kind not in "bf" and not _is_index(array) else array
        if array.size and array.dtype.kind != "i" and (array.size == 1 or (array == array.flat[0]).all()):
            value = array.flat[0].item()
            if value in _LITERALS or value != value:
                return self._step(Step("literal", (), array.shape, value))
            return self._step(Step("scalar", (), array.shape, self._scalars.setdefault(value, len(self._scalars))))
        array = np.ascontiguousarray(array)
        if (
            key := (array.shape, array.dtype.str, hashlib.sha1(array.data, usedforsecurity=False).digest())
        ) not in self._known:
            self._arrays.append(array)
            self._known[key] = self._step(Step("array", (), array.shape, len(self._arrays)))
        return self._known[key]


def _is_index(array: Array) -> bool:
    return array.dtype.kind == "i" and array.ndim == 1


def _needs_guard(node: Traced) -> bool:
    if node.op in _SMOOTH_ANYWHERE or not node.args:
        return False
    is_steep = node.op in ("sqrt", "power") and reach(node.args[0]).low <= 0
    return is_steep or not all(reach(one).is_finite for one in (node, *node.args))


def _written_out(node: Traced) -> Traced:
    count = len(node.args) // 2
    weights, columns = node.args[:count], node.args[count:]
    if count >= _FEWEST_IN_A_MATRIX:
        matrix = np.stack([column.ravel() for column in columns], dtype=float)
        total = Traced("dot", [_vector(weights), matrix], (node.size,))
        total.reach = node.reach
        return total.reshape(*node.shape)
    products = [Traced("multiply", pair, node.shape) for pair in zip(weights, columns, strict=True)]
    return products[0] if count == 1 else Traced("add", products, node.shape)


def _vector(scalars: Sequence[Traced]) -> Traced:
    """Those that come from one array are taken from it together."""
    runs: list[tuple[Traced, list[int]]] = []
    for scalar in scalars:
        inner = scalar.args[0] if scalar.op == "reshape" else scalar
        is_picked = inner.op == "index" and isinstance(inner.setting, int) and inner.args[0].ndim == 1
        source, at = (inner.args[0], inner.setting) if is_picked else (inner.reshape(1), 0)
        if not runs or runs[-1][0] is not source:
            runs.append((source, []))
        runs[-1][1].append(at)
    vector: Traced = np.concatenate([source[np.array(positions)] for source, positions in runs])  # type: ignore[assignment]
    return vector
