"""The axes of a problem and their priors. Parameters with `for` gain an axis for each label that turns up."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

import numpy as np

from bayescli.engines.factors import Factor, filled
from bayescli.engines.faults import formula_fault, invalid_at
from bayescli.engines.network import Conditional, Network
from bayescli.model import limits, rationals
from bayescli.model.axes import Array, Axes, Axis, in_order, refuse_large
from bayescli.model.cells import Cells
from bayescli.model.distributions import IrrationalError
from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.formula import COMPARISONS, Field, Formula, label, number, position_of, substituted, table, value_of
from bayescli.model.labels import Labels, label_key, same_label
from bayescli.model.problem import Model, Parameter
from bayescli.model.weights import Fractions, Weights, numbers_for
from bayescli.parse.typos import is_slip

_MOST_CUT_OFF = 0.1
_NEW_GROUP = "new"
_MOST_CONSTRAINTS = 4
_SAME_TOTAL = 1e-3  # in logs


def is_condition(formula: Formula) -> bool:
    return formula.op in (*COMPARISONS, "and", "or", "not")


def rescaling_warning(axis: Axis, formula: Formula, log_totals: Array) -> str:
    """If a bare formula's total varies with other numbers, it may have been meant as their joint prior."""
    parents, log_totals = in_order(formula.axes - {axis}), log_totals[np.isfinite(log_totals)]
    if formula.op == "family" or is_condition(formula) or not all(one.domain.is_numeric for one in parents):
        return ""
    if len(log_totals) < 2 or np.ptp(log_totals) < _SAME_TOTAL:
        return ""
    names = listed(list(dict.fromkeys(one.name.partition("[")[0] for one in parents)))
    cause = f"this prior's total varies with {names}, and it is normalised for each value"
    return f"{formula.place}: {cause}: for a joint prior, write it under `joint_prior`"


def fixed(formula: Formula, values: Mapping[Axis, Formula], positions: Mapping[Axis, Formula]) -> Formula:
    """With some parameters set."""
    return substituted(
        formula,
        lambda node: (
            (values if node.op == "axis" else positions).get(node.value) if node.op in ("axis", "position") else None
        ),
        lambda node: not (node.axes.isdisjoint(values) and node.axes.isdisjoint(positions)),
    )


class Unknowns:
    def __init__(self, model: Model, exact: bool, warnings: dict[str, None]) -> None:
        self._exact = exact
        self._warnings = warnings
        self._parameters = {parameter.name: parameter for parameter in model.parameters}
        self._owners: dict[Axis, tuple[Parameter, str]] = {}
        for parameter in model.parameters:
            names = parameter.members.names if parameter.members else [""] * len(parameter.axes)
            self._owners.update((axis, (parameter, name)) for axis, name in zip(parameter.axes, names, strict=True))
        self.declared: Axes = tuple(self._owners)
        self.has_open_groups = any(parameter.field for parameter in model.parameters)
        self._members: dict[tuple[str, str], Axis] = {}
        self._observed: dict[str, str] = {}  # labels that observations had, by their key
        self._mentions: dict[Axis, Place | None] = {}
        self._priors: dict[Axis, Conditional] = {}
        self._constraints: list[Factor] = []
        self.has_overlooked_faults = False
        self.network = Network({}, self._prior, exact)
        self.allowed: list[Factor] = []  # 1 where the network's parts of `joint_prior` are not 0
        self._joint_prior = model.joint_prior

    def owner(self, axis: Axis) -> Parameter:
        return self._owners[axis][0]

    def name_of(self, axis: Axis) -> tuple[str, str]:
        parameter, text = self._owners[axis]
        return parameter.name, text if parameter.members else label_key(text)

    def axis_named(self, name: str, member: str) -> Axis | None:
        parameter = self._parameters.get(name)
        if parameter is None or parameter.is_group != bool(member):
            return None
        return self._member(parameter, member, None) if member else parameter.axes[0]

    def shown(self, touched: Iterable[Axis]) -> Axes:
        """The declared axes, and the members that these reach, in the order of the file and then of the data."""
        if not self.has_open_groups:
            return self.declared
        reached = (axis for one in self.network.ancestry(touched) for axis in one.children)
        return tuple(sorted(dict.fromkeys([*self.declared, *reached]), key=lambda axis: axis.rank[0]))

    def take_joint_prior(self, network: Network, factors: Iterable[Factor]) -> None:
        self.network, self._constraints = network, []
        self.allowed = [Factor(axes, own.ones(*own.shape).only(own.is_positive())) for axes, own in factors]

    def continuous_ancestors(self, formula: Formula) -> Axes:
        return tuple(axis for axis in self._ancestors(self.bind(formula, {}).axes) if axis.is_continuous)

    def is_reweighed(self, axis: Axis) -> bool:
        """Whether `joint_prior` may change its distribution in a way that only an integral would show."""
        parts = (self.bind(one, {}) for one in self._joint_prior if self.continuous_ancestors(one))
        return any(not set(self._ancestors(one.axes)).isdisjoint(self._ancestors([axis])) for one in parts)

    def _ancestors(self, axes: Iterable[Axis]) -> Axes:
        return in_order(axis for one in self.network.ancestry(axes) for axis in one.children)

    def note_constraint(self, evidence: Factor) -> None:
        """Evidence such as `a + b <= 1` is how a prior is cut to a region."""
        if len(self._constraints) < _MOST_CONSTRAINTS and not evidence.weights.is_positive().all():
            self._constraints.append(evidence)

    def note_observed(self, text: str) -> None:
        self._observed.setdefault(label_key(text), text)

    def unobserved_members(self) -> list[Axis]:
        """Those that have been named, and whose labels no observation has."""
        keys = ((axis, label_key(self._owners[axis][1])) for axis in self._mentions)
        return [axis for axis, key in keys if self._observed and key not in self._observed]

    def refuse_unobserved_members(self) -> None:
        """Each mention is judged once, so that a slip in one query does not fail the next."""
        for axis, place in [(axis, self._mentions.pop(axis)) for axis in self.unobserved_members()]:
            parameter, text = self._owners[axis]
            is_pooled = bool((prior := self.prior_formula(axis)) and prior.axes)
            if not (is_pooled and label_key(text) == _NEW_GROUP):
                remedy = Labels(dict.fromkeys(self._observed.values())).advice(text, "labels")
                remedy += f"\n{quoted(_NEW_GROUP)} stands for a group that has not been seen" * is_pooled
                raise InputError(
                    f"there is no {axis.name}: no observation has {parameter.field} = {text}", place, remedy
                )

    def bind(self, formula: Formula, given: Mapping[Field, Formula]) -> Formula:
        """With these fields set, and each member and comparison of labels resolved that then can be."""
        if formula.is_bound and formula.fields.isdisjoint(given):
            return formula
        if formula.op == "density":
            given = {field: value for field, value in given.items() if field != formula.value[0]}

        def leaf(node: Formula) -> Formula | None:
            if node.op == "field":
                return given.get(node.value) or (label(node.value.name) if node.value.kind == "word" else None)
            if node.op == "member" and node.args[0].op == "label":
                axis = self._member(self._parameters[node.value[0]], node.args[0].value, node.place)
                return position_of(axis) if node.value[1] else value_of(axis)
            return self._same(node) if node.op == "same" and node.args[0].op == "label" else None

        def is_affected(node: Formula) -> bool:
            return not node.is_bound or any(field in given or field.kind == "word" for field in node.fields)

        return substituted(formula, leaf, is_affected)

    def _same(self, node: Formula) -> Formula:
        text, other = node.args[0].value, node.args[1]
        if other.op != "label":
            return table(np.arange(len(node.value)) == node.value.find(text), other)
        if not same_label(text, other.value) and is_slip(text, other.value):
            self._warnings[
                f"{node.place}: the observed label {quoted(text)} is not {quoted(other.value)}, but looks like it"
            ] = None
        return number(int(same_label(text, other.value)))

    def _member(self, parameter: Parameter, text: str, place: Place | None) -> Axis:
        if parameter.members:
            if (position := parameter.members.find(text)) is None:
                raise InputError(
                    f"there is no {parameter.name}[{text}]", place, parameter.members.advice(text, "labels")
                )
            return parameter.axes[position]
        key = label_key(text)
        if (parameter.name, key) not in self._members:
            if len(self._members) >= limits.GROUPS:
                cause = f"{quoted(parameter.field)} goes past the limit of {limits.GROUPS:,} labels"
                raise InputError(cause, parameter.place, "is it an identifier, and not a group?")
            axis = Axis("", parameter.domain, (1 + list(self._parameters).index(parameter.name), key))
            self._members[parameter.name, key], self._owners[axis] = axis, (parameter, text)
        axis = self._members[parameter.name, key]
        self._mentions.setdefault(axis, place)
        axis.name = f"{parameter.name}[{self._observed.get(key, text)}]"
        return axis

    def checked(
        self, weights: Weights, cells: Cells, explain: Callable[[Array], InputError], own: Axis | None = None
    ) -> Weights:
        """A weight that is undefined or infinite is an error, except where the prior or a constraint is 0 anyway."""
        is_valid = weights.is_finite()
        if not is_valid.all():
            if (is_faulty := ~is_valid & self.is_possible(cells, own=own)).any():
                raise explain(is_faulty)
            self.has_overlooked_faults |= own is None
            weights = weights.only(is_valid)
        if isinstance(weights, Fractions) and not rationals.is_rational(weights.data):
            raise IrrationalError("a prior or a likelihood here")
        return weights

    def is_possible(self, cells: Cells, with_constraints: bool = True, own: Axis | None = None) -> Array:
        axes = in_order(
            axis for axis in cells.positions if axis is not own and axis in self._owners and not axis.is_continuous
        )
        is_possible = Factor(axes, self.network.joint(axes)).at(cells).is_positive()
        for constraint in self._constraints if with_constraints else ():
            if cells.positions.keys() >= set(constraint.axes):
                is_possible = is_possible & constraint.at(cells).is_positive()
        return is_possible

    def prior_formula(self, axis: Axis) -> Formula | None:
        parameter, text = self._owners[axis]
        prior = parameter.prior
        return self.bind(prior, {Field(parameter.field, "label"): label(text)}) if isinstance(prior, Formula) else None

    def _prior(self, axis: Axis) -> Conditional:
        if axis not in self._priors:
            parameter, numbers = self.owner(axis), numbers_for(self._exact)
            refuse_large((axis,), self._exact, parameter.place)
            formula = self.prior_formula(axis)
            if axis.is_continuous or (formula and any(other.is_continuous for other in formula.axes)):
                # Only a placeholder that names its parents: the continuous engine has the prior itself.
                axes = in_order({axis, *(formula.axes if formula else ())})
                equal = numbers.of([Fraction(1, axis.size)]).reshape(1, *[1] * len(axes))
                factor = Factor(axes, equal.broadcast((1, *(other.size for other in axes))))
            elif formula:
                factor = self._normalised(axis, formula)
            elif isinstance(parameter.prior, tuple):
                factor = Factor((axis,), numbers.of(parameter.prior)[None])
            else:
                factor = Factor((axis,), numbers.of([Fraction(1, axis.size)])[None].broadcast((1, axis.size)))
            self._priors[axis] = Conditional((axis,), factor)
        return self._priors[axis]

    def _normalised(self, axis: Axis, formula: Formula) -> Factor:
        axes = in_order(formula.axes | {axis})
        refuse_large(axes, self._exact, formula.place)

        def weigh(cells: Cells) -> Weights:
            def explain(mask: Array) -> InputError:
                cell = cells.single(mask)
                is_family = formula.op == "family"
                fault = cell.family(formula).fault() if is_family else formula_fault(formula, cell)
                return invalid_at(cell, fault or "its density is infinite", formula.place)

            try:
                return self.checked(prior_weights(axis, formula, cells, value_of(axis)), cells, explain, own=axis)
            except IrrationalError as error:
                error.place = formula.place
                raise

        weights = filled(axes, self._exact, weigh).weights
        totals = weights.sum(1 + axes.index(axis))
        parents = tuple(other for other in axes if other is not axis)
        is_alive = Factor(parents, self.network.joint(parents)).spread(axes).is_positive()
        if (is_empty := is_alive & ~totals.is_positive()).any():
            cell = Cells.grid(parents, False).single(is_empty.squeeze(1 + axes.index(axis)))
            raise invalid_at(cell, f"it is 0 for every value of {axis.name}", formula.place)
        if parents and formula.op == "family":
            self._warn_if_cut_off(axis, formula, parents)
        elif parents and (warning := rescaling_warning(axis, formula, totals.only(is_alive).logs())):
            self._warnings[warning] = None
        return Factor(axes, (weights / totals).only(totals.is_positive()) if parents else weights / totals)

    def _warn_if_cut_off(self, axis: Axis, family: Formula, parents: Axes) -> None:
        cells, values = Cells.grid(parents, False), axis.domain.floats
        kept = cells.family(family).between(values.min(keepdims=True), values.max(keepdims=True), "[]").plain()
        lost = np.where(self.network.joint(parents).is_positive(), 1 - kept, 0.0)
        if lost.max() > _MOST_CUT_OFF:
            name, worst = self.owner(axis).name, cells.single(lost == lost.max()).described()
            warning = f"the values of {name} cut off {lost.max():.0%} of its prior where {worst}: widen them"
            if not any(f"the values of {name} cut off" in known for known in self._warnings):
                self._warnings[f"{family.place}: {warning}"] = None


def prior_weights(axis: Axis, formula: Formula, cells: Cells, value: Formula) -> Weights:
    """Before they are normalised."""
    if formula.op != "family":
        return cells.weight(formula)
    family = cells.family(formula)
    weights = family.density(cells.value(value))
    # A point of a geomspace stands for a stretch in proportion to itself.
    is_stretched = axis.domain.spacing == "geomspace" and not family.is_discrete
    return weights * cells.numbers.lift(np.abs(cells.value(value))) if is_stretched else weights
