"""A posterior as weighted points, for a law that is to be taken at many rows of covariates. It serves every engine."""

import copy
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from bayescli.answers.thinning import matched, sampled
from bayescli.engines.continuous.coordinates import Coordinate, Spots, cells_at, count_of, taken
from bayescli.engines.continuous.engine import MixedPosterior
from bayescli.engines.continuous.forms import NormalForm, normal_form
from bayescli.engines.continuous.integral import cell_of, cells_numbered
from bayescli.engines.continuous.marginals import Blended, NormalMixture
from bayescli.engines.continuous.regression import Regression
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.network import Sampler
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Array, Axis, in_order
from bayescli.model.cells import Cells
from bayescli.model.distributions import Distribution, FamilyAt
from bayescli.model.families import FAMILIES
from bayescli.model.family import drawn_from
from bayescli.model.formula import Field, Formula
from bayescli.model.weights import Floats, Logs, Mask

_MOST_JOINED = 6_000_000
_DRAWS = 100_000
Fields = Mapping[Field, Array]  # each is [row, 1]


class Detail(NamedTuple):
    negligible: float  # the lightest points are left out, up to this total
    most_nodes: int  # of integrals; past that, a sample stands for the lighter ones


class Normals(NamedTuple):
    """[row, point]: given a point, the mean of a normal law is itself normal."""

    mean: Floats
    variance: Floats  # of that mean
    sd: Floats  # about it


class Cloud:
    """A regression's weights have no points: at each point of its other unknowns, they are integrated out exactly."""

    def __init__(
        self, engine: Enumeration, posterior: Posterior, law: Formula, detail: Detail, focus: Axis | None = None
    ) -> None:
        """With a `focus`, only that share of a simplex counts."""
        self._engine, self._law = engine, law
        self.form: NormalForm | None = None
        self.is_simulated = False
        self.sampled_weight = 0.0  # of each point that stands for others
        self._regressions: list[Regression] = []
        solution = posterior.solutions[0].including(law.axes) if isinstance(posterior, MixedPosterior) else None
        self.is_sampled = bool(solution and solution.is_sampled)
        if solution and self.is_sampled:
            self._spots, logs = solution.chains.spots(law.axes), np.zeros(solution.chains.size)
        else:
            self._spots, logs = self._points(solution, posterior, detail, focus)
        self.log_weights = Logs(logs).normalised().data

    def _points(
        self, solution: Solution | None, posterior: Posterior, detail: Detail, focus: Axis | None
    ) -> tuple[Spots, Floats]:
        law, negligible = self._law, detail.negligible
        blocks = solution.blocks_of(law.axes) if solution else []
        network = solution.posterior.network if solution else posterior.network
        regressions = [one for one in blocks if isinstance(one, Regression) and not law.axes.isdisjoint(one.weights)]
        self.form = form = normal_form(law) if regressions else None
        is_linear = form and all(form.scale.axes.isdisjoint(one.weights) for one in regressions)
        discrete = in_order(
            {axis for axis in law.axes if not axis.is_continuous}.union(*(one.parents for one in blocks))
        )
        logs = network.joint(discrete).logs().ravel()
        kept = _weighty(logs, negligible)
        spots = cells_numbered(discrete, kept)
        logs, self.is_simulated = logs[kept], bool(regressions and not is_linear)
        for block in blocks:
            nodes = None if self.is_simulated else block.nodes(focus)
            nodes = nodes if nodes and len(nodes.owners) else None  # all its mass may be nearer an end than floats go
            self.is_simulated = nodes is None or len(logs) * len(nodes.owners) > _MOST_JOINED * (nodes.owners[-1] + 1)
            if nodes is None or self.is_simulated:
                break
            cells = np.broadcast_to(cell_of(block.parents, spots), len(logs))
            firsts, counts = (
                nodes.owners.searchsorted(cells),
                np.bincount(nodes.owners, minlength=cells.max() + 1)[cells],
            )
            old = np.repeat(np.arange(len(logs)), counts)
            new = np.arange(len(old)) + np.repeat(firsts - counts.cumsum() + counts, counts)
            kept = _weighty(logs := logs[old] + nodes.log_weights[new], negligible)
            logs = logs[kept]
            if len(kept) > detail.most_nodes:
                chosen, logs, self.sampled_weight = sampled(logs, detail.most_nodes)
                kept = kept[chosen]
            spots = taken(spots, old[kept]) | taken(nodes.spots, new[kept])
        if self.is_simulated:
            random = default_rng(0)
            spots, logs, self.form = Sampler(network, discrete).draw(random, _DRAWS), np.zeros(_DRAWS), None
            for block in blocks:
                spots |= block.draw(random, spots, _DRAWS)
        self._regressions = regressions if self.form else []
        return spots, logs

    def __len__(self) -> int:
        return len(self.log_weights)

    @property
    def dimensions(self) -> int:
        return len(self._spots)

    def warn_if_simulated(self) -> None:
        if self.is_simulated:
            warning = f"this law joins too many unknowns to integrate, so it was simulated with {_DRAWS:,} draws"
            self._engine.warnings[f"{self._law.place}: {warning}"] = None

    def is_rough(self, fields: Fields, widths: Floats) -> Mask:
        """[row]: whether the law's own noise is so narrow beside these intervals that it falls between the points."""
        law = self._law
        if self.is_simulated or self.form or law.op != "family" or not any(axis.is_continuous for axis in law.axes):
            return np.full(count_of(fields), self.is_simulated)
        cells = cells_at(taken(self._spots, [self.log_weights.argmax()])).with_fields(fields)
        noise = np.ravel(self._engine.likelihoods.laws.at(law, cells, predicts=True).bulk()[1])
        has_edges = (each := drawn_from(law)).op == "family" and each.value.name == "Uniform"
        return np.asarray((noise < widths / 8) | has_edges)

    def reduced(self, degree: int) -> "Cloud | None":
        """A few points for smooth functions, which are nearly polynomials of that degree."""
        if not all(axis.domain.is_numeric for axis in self._spots):
            return None
        columns = [
            Coordinate.of(axis).position(own) if axis.is_continuous else axis.domain.floats[own]
            for axis, own in self._spots.items()
        ]
        points = np.column_stack(columns)
        if not np.isfinite(points).all() or (found := matched(points, self.log_weights, degree)) is None:
            return None
        few = copy.copy(self)
        few._spots, few.log_weights = taken(self._spots, found[0]), found[1]
        return few

    @property
    def is_closed(self) -> bool:
        """Whether the prediction is a normal or Student's t, whatever the number of points."""
        if self.form is None or len(self._regressions) > 1:
            return False
        (block,) = self._regressions
        if block.typical is None or block.typical.keys() != self._spots.keys():
            return False
        return not block.degrees or (block.has_scale(self.form.scale) and not self.form.is_log)

    def cells(self, fields: Fields) -> Cells:
        """[row, point]"""
        return cells_at(self._spots).with_fields(fields)

    def normals(self, fields: Fields, spots: Spots | None = None) -> Normals:
        """Only where there is a `form`."""
        form, spots = self.form, self._spots if spots is None else spots
        assert form is not None
        cells, rows = cells_at(spots).with_fields(fields), count_of(fields)
        design = dict(zip([*form.axes, None], form.design(Cells({}).with_fields(fields), rows).T, strict=True))
        mean, variance = design.pop(None)[:, None], np.zeros((1, 1))
        for block in self._regressions:
            forms = np.column_stack([design.pop(axis, np.zeros(rows)) for axis in block.weights])
            own = {axis: spots[axis] for axis in (*block.integral.axes, *block.parents)}
            means, variances = block.projected(own, forms)
            mean, variance = mean + means.T, variance + variances.T
        mean = sum((column[:, None] * spots[axis] for axis, column in design.items() if axis), mean)
        return Normals(mean, variance, cells.value(form.known_sd) * cells.value(form.scale))

    def predictive(self, fields: Fields) -> Distribution:
        """[row]"""
        if self.form is None:
            cells = self.cells(fields)
            law = self._engine.likelihoods.laws.at(self._law, cells, predicts=True)
            possible = self._engine.checked(self._law, cells, law.possibility()).broadcast(cells.shape)
            if possible.is_positive().all():
                return Blended(law, self.log_weights)
            return Blended(law, Logs(possible.data + self.log_weights).normalised().data)
        block, family = self._regressions[0], FAMILIES["LogNormal" if self.form.is_log else "Normal"]
        mean, variance, sd = self.normals(fields, block.typical if self.is_closed else None)
        arguments = np.broadcast_arrays(mean, np.sqrt(variance + sd**2))
        if not (self.is_closed or self.form.is_log):
            return NormalMixture(arguments[0], arguments[1], self.log_weights)
        if not self.is_closed:
            return Blended(FamilyAt(family, arguments, False), self.log_weights)
        degrees = [np.array([block.degrees])] if block.degrees else []
        return FamilyAt(
            FAMILIES["StudentT"] if degrees else family, [*degrees, *(one[:, 0] for one in arguments)], False
        )


def _weighty(logs: Floats, negligible: float) -> Array:
    ranked = np.sort(logs)
    return np.flatnonzero(logs >= ranked[np.exp(ranked).cumsum().searchsorted(negligible)])
