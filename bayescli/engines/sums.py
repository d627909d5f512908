"""Likelihoods over a grid, to and from the form in which a tally holds them, which no order in the file affects."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

import numpy as np

from bayescli.data.tally import SumKey, Unknown
from bayescli.engines.factors import Factor
from bayescli.engines.unknowns import Unknowns
from bayescli.model import rationals
from bayescli.model.axes import Array, Axes, Axis, Domain, in_order
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError, quoted
from bayescli.model.fingerprint import digest
from bayescli.model.running import Running
from bayescli.model.weights import Counts, Logs

_AGAIN = "go back to the problem that it was saved with, or start a new state from the data"


def stored(axes: Axes, running: Running, unknowns: Unknowns, is_evidence: bool) -> tuple[SumKey, Running]:
    if unknowns.has_overlooked_faults:
        # These zeros may stand for a likelihood that is undefined, which would matter under another prior.
        is_checked = unknowns.is_possible(Cells.grid(axes, exact=False), with_constraints=not is_evidence)
        running = running._replace(product=running.product.valid(is_checked | running.product.is_positive()))
    names = [Unknown(*unknowns.name_of(axis), _sorted(axis.domain)[0]) for axis in axes]
    turn = sorted(range(len(axes)), key=names.__getitem__)

    def arranged(data: Array) -> Array:
        data = np.broadcast_to(data, (1, *(axis.size for axis in axes)))
        return _along(data, axes, lambda order: order).transpose(0, *(1 + at for at in turn))

    return SumKey(tuple(sorted(names)), is_evidence), _mapped(running, arranged)


def restored(sums: Mapping[SumKey, Running], unknowns: Unknowns, exact: bool) -> Iterator[tuple[Axes, Running]]:
    for key, running in sums.items():
        if exact and isinstance(running.product, Logs):
            raise _inexact_error()
        yield _restored(key, running if exact else running.in_logs(), unknowns)


def as_fractions(numbers: Array) -> Array:
    """Only a whole number, or an interval's open end, is surely what was observed: 0.1 may have been 1/10 or not."""
    is_whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53)
    if not (is_whole | np.isinf(numbers)).all():
        raise _inexact_error()
    return np.where(is_whole, rationals.from_whole(np.where(is_whole, numbers, 0).astype(np.int64)), numbers)


def stale_error(held: str) -> InputError:
    return InputError(f"the state holds {held}", None, _AGAIN)


def _inexact_error() -> InputError:
    cause = "the state holds rounded numbers, so it cannot answer in fractions"
    return InputError(cause, None, "leave out --exact, or start a new state with it")


def _restored(key: SumKey, running: Running, unknowns: Unknowns) -> tuple[Axes, Running]:
    saved = [_axis(unknown, unknowns) for unknown in key.unknowns]
    axes = in_order(saved)
    if len(set(saved)) < len(saved) or running.product.shape[1:] != tuple(axis.size for axis in saved):
        raise stale_error("a likelihood whose shape is not that of its parameters")
    turn = [1 + saved.index(axis) for axis in axes]
    running = _mapped(running, lambda data: _along(data.transpose(0, *turn), axes, np.argsort))
    cells = Cells.grid(axes, exact=False)

    def explain(mask: Array) -> InputError:
        cause = f"the state has no likelihood where {cells.single(mask).described()}, which was ruled out then"
        return InputError(cause, None, _AGAIN)

    product = unknowns.checked(running.product, cells, explain)
    if key.is_evidence:
        unknowns.note_constraint(Factor(axes, product))
    return axes, running._replace(product=product)


def _axis(unknown: Unknown, unknowns: Unknowns) -> Axis:
    axis = unknowns.axis_named(unknown.parameter, unknown.member)
    if axis is None or axis.is_continuous or _sorted(axis.domain)[0] != unknown.values:
        raise stale_error(f"its likelihood only at the values that {quoted(unknown.parameter)} had before")
    return axis


@lru_cache(maxsize=64)
def _sorted(domain: Domain) -> tuple[str, Counts | None]:
    """A digest of its values in order, and their positions unless they already stand so."""
    values = domain.floats + 0.0 if domain.is_numeric else np.array(domain.labels.names, object)
    order = None if (values[1:] > values[:-1]).all() else values.argsort(kind="stable")
    values = values if order is None else values[order]
    return digest(values.astype("<f8").tobytes() if domain.is_numeric else values.tolist()), order


def _along(data: Array, axes: Axes, positions: Callable[[Counts], Counts]) -> Array:
    for at, axis in enumerate(axes, 1):
        if (order := _sorted(axis.domain)[1]) is not None:
            data = data.take(positions(order), at)
    return data


def _mapped(running: Running, change: Callable[[Array], Array]) -> Running:
    product, correction = running
    kind = type(product)
    return Running(kind(change(product.data)), None if correction is None else kind(change(correction.data)))
