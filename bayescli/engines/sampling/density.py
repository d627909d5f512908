"""The log posterior of a whole problem, traced through the same priors and likelihoods that the exact methods use."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from bayescli.data.statistics import Statistics
from bayescli.engines.continuous.forms import NormalForm
from bayescli.engines.continuous.priors import Prior
from bayescli.engines.continuous.terms import Seen
from bayescli.engines.factors import Factor
from bayescli.engines.likelihoods import Likelihoods
from bayescli.engines.sampling.bounds import Bounds
from bayescli.engines.sampling.discrete import Discrete
from bayescli.engines.sampling.graph import Graph
from bayescli.engines.sampling.layers import Layer, layers_of
from bayescli.engines.sampling.reach import HUGE, Reach
from bayescli.engines.sampling.templates import template
from bayescli.engines.sampling.tracing import UntraceableError, unknown
from bayescli.model.axes import Array, Axis, cell_count, in_order
from bayescli.model.cells import Cells
from bayescli.model.errors import UntrustedError
from bayescli.model.formula import COMPARISONS, Formula
from bayescli.model.problem import Evidence, Reading

_Members = Sequence[Sequence[Axis]]
_STEPS = (*COMPARISONS, "floor", "ceil", "round", "mod")


class Density:
    """The graph's inputs are the coordinates `z`; the `precision` and `pull` of `layers.py`; `priors`, the power of
    each layer's prior; `slope`, that of the change of variables; `wall`, the log that stands for a constraint's 0; and
    `supposed`, logs that are added to the shared discrete cells.
    """

    def __init__(
        self, priors: Sequence[Prior], seen: Sequence[Seen], tables: Sequence[Factor], likelihoods: Likelihoods
    ) -> None:
        """`tables` are the factors that have only discrete axes."""
        self._likelihoods = likelihoods
        bounds = Bounds(priors, seen)
        self.layers = layers_of(priors, bounds.each)
        self.axes = [slots[0] for layer in self.layers for slots in layer.members]
        self.size = self.layers[-1].span.stop
        scopes = [*({prior.axis, *prior.parents} for prior in priors), *(one.formula.axes for one in seen)]
        scopes += [frozenset(table.axes) for table in tables]
        discrete = dict.fromkeys(axis for scope in scopes for axis in scope if not axis.is_continuous)
        self.discrete = Discrete(list(discrete), scopes)
        self._dimensions = 1 if self.discrete.is_empty else 3
        self._homes = {slots[0]: (layer, at) for layer in self.layers for at, slots in enumerate(layer.members)}
        self._values: dict[Layer, Any] = {}
        self._total: Any = np.zeros(())
        self._walls: list[Any] = []
        self._powers = unknown("priors", len(self.layers))
        outputs = self._add_layers()
        self._add_discrete_priors([prior for prior in priors if not prior.axis.is_continuous])
        self._add_tables(tables)
        self._add_seen([one for one in seen if one not in bounds.met])
        steps = (node for one in seen if one not in bounds.met for node in one.formula.walk() if node.op in _STEPS)
        # The density jumps as these unknowns move, and no gradient shows it.
        self.jumping = list(dict.fromkeys(axis for node in steps for axis in in_order(node.axes) if axis.is_continuous))
        outputs["outside"] = sum(self._walls, np.zeros(()))
        if not self.discrete.is_empty:
            log_total, cells = self.discrete.summed(
                unknown("supposed", cell_count(self.discrete.shared), Reach(-np.inf, 0))
            )
            self._total = self._total + log_total
            outputs |= {f"cells {at}": logs for at, logs in enumerate(cells)}
        self.graph = Graph({"log_density": self._total, **outputs})

    def _add_layers(self) -> dict[str, Any]:
        z, pull, precision = (
            unknown("z", self.size),
            unknown("pull", self.size),
            unknown("precision", self.size, Reach(0, HUGE)),
        )
        powers, slope = self._powers, unknown("slope", 1)[0]
        centres, widths = [], []
        for at, layer in enumerate(self.layers):
            span, members, every = layer.span, layer.members, np.arange(len(layer.members))
            with _tracing(layer.prior.formula):
                parents = {
                    axis: self._gathered(members, slot, every)
                    for slot, axis in enumerate(members[0])
                    if slot and axis.is_continuous
                }
                stretched = layer.stretched(z[span], precision[span], pull[span], Cells(parents))
                self._values[layer] = stretched.values
                log_slope = slope * np.broadcast_to(stretched.log_slope, (layer.size,)).sum()
                if stretched.own_log_prior is None:
                    self._add(members, every, lambda cells: powers[at] * layer.prior.log_at(cells))  # noqa: B023
                else:
                    self._total = self._total + powers[at] * stretched.own_log_prior.sum()
            self._total = self._total + powers[at] * log_slope
            centres.append(np.broadcast_to(stretched.centre, (layer.size,)))
            widths.append(np.broadcast_to(stretched.width, (layer.size,)))
        return {
            "values": np.concatenate([*self._values.values()]),
            "centres": np.concatenate(centres),
            "widths": np.concatenate(widths),
        }

    def _add_discrete_priors(self, priors: Sequence[Prior]) -> None:
        alike: dict[Hashable, tuple[Prior, list[list[Axis]]]] = {}
        for prior in priors:
            form, slots = template(prior.formula, first=prior.axis)
            alike.setdefault((form, self._roles(slots)), (prior, []))[1].append(slots)
        for prior, members in alike.values():
            with _tracing(prior.formula):
                self._add(members, np.arange(len(members)), prior.log_at)

    def _add_tables(self, tables: Sequence[Factor]) -> None:
        alike: dict[Hashable, list[Factor]] = {}
        for table in tables:
            alike.setdefault(self._roles(table.axes), []).append(table)
        for own in alike.values():
            cells = Cells({axis: self.discrete.positions(axis) for axis in own[0].axes})
            logs = np.concatenate([Factor(own[0].axes, table.weights).at(cells).data for table in own])
            self.discrete.add(logs, [table.axes for table in own], np.arange(len(own)))

    def _add_seen(self, seen: Sequence[Seen]) -> None:
        alike: dict[tuple[Hashable, ...], list[tuple[Seen, list[Axis]]]] = {}
        for one in seen:
            form, slots = template(one.formula)
            fact = one.fact._replace(labels=()) if isinstance(one.fact, Reading) else one.fact
            kind = (fact.in_logs, one.is_prior) if isinstance(fact, Evidence) else fact
            key: tuple[Hashable, ...] = kind, form, self._roles(slots)
            if one.rows:
                alike.setdefault((*key, None), []).append((one, slots))
            if one.form and one.statistics:
                alike.setdefault((*key, tuple(map(slots.index, one.form.axes))), []).append((one, slots))
        for key, pairs in alike.items():
            own, members = zip(*pairs, strict=True)
            with _tracing(own[0].formula):
                (self._add_rows if key[-1] is None else self._add_statistics)(own, members)

    def _add_rows(self, seen: Sequence[Seen], members: _Members) -> None:
        first, (numbers, counts) = seen[0], zip(*(one.distinct for one in seen), strict=True)
        rows = None if numbers[0] is None else np.concatenate(numbers)
        weights, which = np.concatenate(counts).astype(float), np.repeat(np.arange(len(seen)), list(map(len, counts)))
        if rows is not None:  # the last row is split into equal parts
            padded = np.arange(_round_size(len(rows))).clip(max=len(rows) - 1)
            weights[-1] /= len(padded) - len(rows) + 1
            rows, weights, which = rows[padded], weights[padded], which[padded]
        times = self._column(weights)

        def logs(cells: Cells) -> Any:
            own = self._likelihoods.at(first.fact, first.formula, cells, rows).data
            if first.is_condition and all(axis.is_continuous for axis in first.formula.axes):
                self._walls.append((is_outside := own == -np.inf).astype(float).sum())
                return np.where(is_outside, unknown("wall", 1, Reach(-np.inf, 0))[0], own)
            if first.is_prior:  # it is left out when all the layers' priors are, but for its zeros
                return np.where(own == -np.inf, own, self._powers.max() * own)
            return times * own

        self._add(members, which, logs)

    def _add_statistics(self, seen: Sequence[Seen], members: _Members) -> None:
        form, each, every = seen[0].form, [one.statistics for one in seen if one.statistics], np.arange(len(seen))
        sums = self._column(np.array([one.sums for one in each], float).T)
        assert form is not None
        if not isinstance(form, NormalForm):
            self._add(members, every, lambda cells: form.log_at(Statistics(sums), cells))
            return
        triangles = [one.triangle for one in each if one.triangle is not None]
        columns = self._column(np.concatenate(triangles).T)
        self._add(members, every, lambda cells: form.log_front(sums, cells))
        self._add(members, np.repeat(every, list(map(len, triangles))), lambda cells: form.log_fit(columns, cells))

    def _add(self, members: _Members, which: Array, logs_at: Callable[[Cells], Any]) -> None:
        """One formula for several members, each with its own unknowns in its slots. `which` is each row's member."""
        discrete = [axis for axis in members[0] if not axis.is_continuous]
        self.discrete.refuse_large(len(which), discrete)
        positions = {
            axis: self._column(self._gathered(members, slot, which))
            if axis.is_continuous
            else self.discrete.positions(axis)
            for slot, axis in enumerate(members[0])
        }
        logs = logs_at(Cells(positions))
        logs = np.broadcast_to(logs, np.broadcast_shapes(logs.shape, self._column(which).shape))
        if discrete:
            self.discrete.add(logs, members, which)
        else:
            self._total = self._total + logs.sum()

    def _gathered(self, members: _Members, slot: int, which: Array) -> Any:
        values = self._values[self._homes[members[0][slot]][0]]
        positions = np.array([self._homes[own[slot]][1] for own in members])
        return values[int(positions[0])].reshape(1) if (positions == positions[0]).all() else values[positions[which]]

    def _column(self, values: Any) -> Any:
        """With its last axis for the rows."""
        return values.reshape(*values.shape, *[1] * (self._dimensions - 1))

    def _roles(self, axes: Sequence[Axis]) -> Hashable:
        return tuple(self._homes[axis][0] if axis.is_continuous else self.discrete.role(axis) for axis in axes)


def _round_size(count: int) -> int:
    """So that data of about one size shares a compiled program, as a state's runs and the groups of --by should."""
    step = 16 if count <= 16 else 64 if count <= 256 else max(128, 1 << (count.bit_length() - 5))
    return -(-count // step) * step


@contextmanager
def _tracing(formula: Formula | None) -> Iterator[None]:
    try:
        yield
    except UntraceableError:
        cause = "this cannot be sampled: it uses a continuous unknown as an index or a count, or needs an integral"
        remedy = "give that unknown `values`, or write the formula with families"
        raise UntrustedError(cause, formula.place if formula else None, remedy) from None
