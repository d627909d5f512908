"""An array that records what numpy is asked to do to it. Running the ordinary formulas and densities on these gives
the graph that the sampler differentiates.

Where that code takes a short cut if `any` or `all` allows, the answer here is the one that is always safe.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from bayescli.engines.sampling.reach import CONDITIONS, FINITE, KEEPS_VALUES, Reach, reach_of
from bayescli.model.axes import Symbolic
from bayescli.model.special import log_logistic

_SAME_AS = {"bitwise_and": "logical_and", "bitwise_or": "logical_or", "bitwise_xor": "logical_xor"}
_SAME_AS |= {"invert": "logical_not", "true_divide": "divide"}


class UntraceableError(Exception):
    """The code needed an unknown's value to go on, as an index or the end of a sum does."""


class Traced(Symbolic, NDArrayOperatorsMixin):
    """`args` are other nodes and constant arrays; `setting` is anything else that the operation takes."""

    def __init__(self, op: str, args: Sequence[Any], shape: tuple[int, ...], setting: Any = None) -> None:
        self.op, self.args, self.shape, self.setting = op, tuple(args), tuple(shape), setting
        self.reach = reach_of(op, list(map(reach, args))) if args else FINITE
        is_mask = op in CONDITIONS or (op in KEEPS_VALUES - {"as_float"} and args[0].dtype == bool)
        self.dtype = np.dtype(bool if is_mask or (op == "where" and args[1].dtype == args[2].dtype == bool) else float)
        self.ndim, self.size = len(shape), math.prod(shape)

    @staticmethod
    def apply(name: str, *operands: Any) -> Any:
        if name == "logsumexp":
            return _reduced(name, operands[0], operands[1], keepdims=True)
        if name == "log_gamma_tail":
            return _elementwise("log_gamma_above" if operands[2] else "log_gamma_below", *operands[:2])
        return _elementwise(name, *operands)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **_: Any) -> Any:
        if method != "__call__":
            raise UntraceableError
        return _elementwise(_SAME_AS.get(ufunc.__name__, ufunc.__name__), *operands)

    def __array_function__(self, function: Callable[..., Any], _: Any, args: Any, named: Any) -> Any:
        if function not in _FUNCTIONS:
            raise UntraceableError
        return _FUNCTIONS[function](*args, **named)

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise UntraceableError

    def __bool__(self) -> bool:
        raise UntraceableError

    def __getattr__(self, name: str) -> Any:
        if name in ("flat", "min", "tolist", "argmax", "argmin", "prod"):
            raise UntraceableError
        raise AttributeError(name)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> "Traced":
        if isinstance(index, np.ndarray):
            is_all = np.array_equal(index, np.arange(len(self)))
            return self if is_all else Traced("take", [self, index], (*index.shape, *self.shape[1:]))
        shape = np.broadcast_to(0, self.shape)[index].shape
        return self.reshape(*shape) if math.prod(shape) == self.size else Traced("index", [self], shape, index)

    def reshape(self, *sizes: Any) -> "Traced":
        shape, inner = np.broadcast_to(0, self.size).reshape(*sizes or [()]).shape, _unshaped(self)
        return inner if shape == inner.shape else Traced("reshape", [inner], shape)

    def ravel(self) -> "Traced":
        return self.reshape(-1)

    def astype(self, kind: type, copy: bool = True) -> "Traced":
        if kind is not float:
            raise UntraceableError
        return self if self.dtype == float else Traced("as_float", [self], self.shape)

    def sum(self, axis: int | None = None, keepdims: bool = False) -> Any:
        return _reduced("sum", self, axis, keepdims)

    def max(self, axis: int | None = None, keepdims: bool = False) -> Any:
        return _reduced("max", self, axis, keepdims)

    def cumsum(self) -> "Traced":
        return Traced("cumsum", [self], self.shape)

    def any(self) -> bool:
        return True

    def all(self) -> bool:
        return self.reach.low > 0 or self.reach.high < 0


def unknown(name: str, size: int, within: Reach = FINITE) -> Traced:
    leaf = Traced("input", [], (size,), name)
    leaf.reach = within
    return leaf


def added_at(values: Any, positions: np.ndarray[Any, Any], size: int) -> Any:
    """Each row of the values, added to that row of the result."""
    if isinstance(values, Traced):
        return Traced("add_at", [values, positions], (size, *values.shape[1:]))
    total = np.zeros((size, *values.shape[1:]))
    np.add.at(total, positions, values)
    return total


def reach(operand: Any) -> Reach:
    return operand.reach if isinstance(operand, Traced) else Reach.of(operand)


def _is(operand: Any, op: str) -> bool:
    return isinstance(operand, Traced) and operand.op == op


def _unshaped(node: Traced) -> Traced:
    inner: Traced = node.args[0] if node.op == "reshape" else node
    return inner


def _constant(operand: Any) -> float | None:
    """If it is the same all through."""
    if isinstance(operand, Traced) or not operand.size:
        return None
    return float(first) if (operand == (first := operand.flat[0])).all() else None


def _broadcast(values: Any, shape: Sequence[int]) -> Any:
    if values.shape == tuple(shape):
        return values
    return (
        Traced("broadcast_to", [values], tuple(shape)) if isinstance(values, Traced) else np.broadcast_to(values, shape)
    )


def _reduced(op: str, values: Traced, axis: Any, keepdims: bool) -> Traced:
    along = tuple(range(values.ndim)) if axis is None else tuple(int(at) % values.ndim for at in np.atleast_1d(axis))
    kept = [1 if at in along else size for at, size in enumerate(values.shape)]
    whole = values if math.prod(kept) == values.size else Traced(op, [values], tuple(kept), along)
    return whole if keepdims else whole.reshape(*(size for at, size in enumerate(kept) if at not in along))


def _elementwise(op: str, *given: Any) -> Any:
    args = [one if isinstance(one, Traced) else np.asarray(one) for one in given]
    shape = np.broadcast_shapes(*(one.shape for one in args))
    if op in _REWRITES:
        return _REWRITES[op](*args)
    if (simpler := _simplified(op, args, shape)) is not None:
        return _broadcast(simpler, shape)
    node = Traced(op, args, shape)
    is_decided = op in CONDITIONS and node.reach.low == node.reach.high
    return np.broadcast_to(bool(node.reach.low), shape) if is_decided else node


def _simplified(op: str, args: list[Any], shape: tuple[int, ...]) -> Any:
    first, values = args[0], list(map(_constant, args))
    if op == "where":
        return None if values[0] is None else args[1 if values[0] else 2]
    if op == "equal" and first is args[1] and not first.reach.may_be_nan:
        return np.array(True)
    for own, other in zip(values, args[::-1], strict=True) if len(args) == 2 else ():
        if (op, own) in (("add", 0), ("multiply", 1), ("logical_xor", 0), ("logical_and", 1), ("logical_or", 0)):
            if other.dtype == (bool if op in CONDITIONS else float):
                return other
        elif (op, own) in (("logical_and", 0), ("logical_or", 1)) or (
            (op, own) == ("multiply", 0) and reach(other).is_finite
        ):
            return np.array(own, bool if op in CONDITIONS else float)
    if op == "power" and values[1] in (1, 2):
        return first if values[1] == 1 else np.square(first)
    if op == "minimum" and values[1] == 0 and reach(first).low >= 0:
        return np.zeros(())
    if op == "absolute" and first.reach.low >= 0:
        return first
    return _in_logs(op, first) if op in ("log", "log1p") else _combined(op, args, shape)


def _in_logs(op: str, x: Traced) -> Any:
    """An unknown near an end of its range keeps its digits, and its log costs nothing."""
    if op == "log1p":
        return np.log(1 + x) if _is(x, "negative") and _source(x.args[0]).op == "logistic" else None
    if x.op == "add" and _constant(x.args[0]) == 1 and _is(x.args[1], "negative"):
        chance = x.args[1].args[0]
        inner = _source(chance)
        return _moved(chance, _log_share(inner.args[0], -inner.args[0])) if inner.op == "logistic" else None
    inner = _source(x)
    if inner.op in ("exp", "logistic"):
        return _moved(x, inner.args[0] if inner.op == "exp" else _log_share(inner.args[0], inner.args[0]))
    return None


def _log_share(t: Any, signed: Any) -> Any:
    """Of logistic(signed), where that is t or -t. Both then share one exponential and one log."""
    return log_logistic(np.abs(t)) + np.minimum(signed, 0)


def _source(node: Traced) -> Traced:
    """What its values are picked out of."""
    while node.op in ("index", "take", "reshape", "broadcast_to"):
        node = node.args[0]
    return node


def _moved(node: Traced, source: Traced) -> Traced:
    """The same picks from another source."""
    if node is _source(node):
        return source
    return Traced(node.op, [_moved(node.args[0], source), *node.args[1:]], node.shape, node.setting)


def _combined(op: str, args: list[Any], shape: tuple[int, ...]) -> Any:
    """A sum of unknowns times columns of data becomes one node, with the unknowns first: a matrix times a vector."""
    if op == "multiply":
        for weight, column in (args, args[::-1]):
            if isinstance(weight, Traced) and weight.size == 1 and not isinstance(column, Traced) and column.size > 1:
                return Traced("combination", [weight.astype(float), _broadcast(column, shape)], shape)
    if op == "negative" and _is(args[0], "combination"):
        parts = args[0].args
        return Traced("combination", [*parts[: len(parts) // 2], *(-one for one in parts[len(parts) // 2 :])], shape)
    if op == "add" and _is(args[1], "combination") and args[1].shape == shape:
        if _is(args[0], "combination") and args[0].shape == shape:
            halves = [(one.args[: len(one.args) // 2], one.args[len(one.args) // 2 :]) for one in args]
            return Traced("combination", [*halves[0][0], *halves[1][0], *halves[0][1], *halves[1][1]], shape)
        if _is(args[0], "add") and any(are_sums := [_is(one, "combination") for one in args[0].args]):
            earlier, rest = args[0].args if are_sums[0] else args[0].args[::-1]
            return Traced("add", [rest, earlier + args[1]], shape)
    return None


def _concatenated(parts: Sequence[Any]) -> Any:
    return parts[0] if len(parts) == 1 else Traced("concatenate", parts, (sum(map(len, parts)), *parts[0].shape[1:]))


_REWRITES: dict[str, Callable[..., Any]] = {
    "subtract": lambda a, b: a + -b,
    "greater": lambda a, b: np.less(b, a),
    "greater_equal": lambda a, b: np.less_equal(b, a),
    "not_equal": lambda a, b: np.logical_not(a == b),
    "isnan": lambda a: a != a,
}
_FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    np.where: lambda *args: _elementwise("where", *args),
    np.broadcast_to: _broadcast,
    np.concatenate: _concatenated,
    np.interp: lambda x, *table: Traced("interp", [x, *table], x.shape),
    np.atleast_1d: lambda x: x if x.ndim else x.reshape(1),
    np.all: Traced.all,
    np.shape: lambda x: x.shape,
    np.ndim: lambda x: x.ndim,
}
