"""Whether a grid, rather than the data, shaped the answer."""

import contextlib
from collections.abc import Iterator

import numpy as np

from bayescli.answers.overview import MOST_LISTED
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.engines.unknowns import fixed, prior_weights
from bayescli.model.axes import Array, Axis, number_text
from bayescli.model.cells import Cells
from bayescli.model.errors import InputError
from bayescli.model.formula import number
from bayescli.model.problem import Evidence, Fact, JointPrior
from bayescli.model.weights import Floats, Weights

_PILED = 0.2  # of the peak: for a bell, a twentieth of the mass would lie beyond such an end
_RISEN = 1.2  # times its prior
_SQUEEZED = 0.95
_FEWEST_POINTS = 5
_SWAYED = 0.1  # sds that the mean would move on a grid twice as long


def grid_warnings(engine: Enumeration, posterior: Posterior) -> Iterator[str]:
    warned: set[str] = set()
    for axis in (axis for axis in posterior.axes if not axis.is_continuous and posterior.likelihoods):
        parameter = engine.unknowns.owner(axis)
        is_grid = (
            axis.domain.spacing != "list" and axis.size >= _FEWEST_POINTS and not isinstance(parameter.prior, tuple)
        )
        if is_grid and parameter.name not in warned and (warning := _warning(engine, posterior, axis)):
            warned.add(parameter.name)
            yield f"{parameter.place}: {warning}"


def density_warnings(engine: Enumeration, posterior: Posterior) -> Iterator[str]:
    """A formula with its support can be checked for a forgotten normalising constant."""
    for variable in engine.model.variables:
        laws = variable.law.cases()
        for law in (law for law in laws if law.op == "density" and law.is_bound and not law.fields):
            peak = posterior.most_probable
            cells = Cells({axis: np.array([peak[axis], *_quartiles(posterior, axis)]) for axis in law.axes})
            with contextlib.suppress(InputError):  # it has no support, or is too rough to integrate
                if not (is_valid := engine.likelihoods.laws.at(law, cells).possibility().is_finite()).all():
                    cell = cells.single(~is_valid)
                    if fault := engine.likelihoods.laws.at(law, cell).fault():
                        yield f"{law.place}: where {cell.described()}, {fault}: is a normalising constant missing?"


def _quartiles(posterior: Posterior, axis: Axis) -> list[int]:
    return list(np.exp(posterior.joint((axis,)).logs()[0]).cumsum().searchsorted([0.25, 0.75]))


def _warning(engine: Enumeration, posterior: Posterior, axis: Axis) -> str:
    logs, prior_logs = (one.joint((axis,)).logs()[0] for one in (posterior, engine.unknowns.network))
    values = axis.domain.floats
    is_whole = axis.domain.spacing == "range" and not (values[:2] % 1).any()
    has_family = (prior := engine.unknowns.prior_formula(axis)) is not None and prior.op == "family"
    is_proportion = sorted(values[[0, -1]]) == [0, 1]
    # A few whole numbers that only evidence bears on are a die's faces or a hand of coins, and not a stretch of a line.
    is_few = is_whole and axis.size <= MOST_LISTED
    is_puzzle = is_few and all(isinstance(fact, Evidence) for fact in _examples(engine, posterior))
    for end, neighbour in () if is_proportion or is_puzzle else ((0, 1), (-1, -2)):
        step = values[end] - values[neighbour]
        beyond = values[end] + (np.sign(step) if is_whole else step / 1000)
        is_pushed = logs[end] > prior_logs[end] + np.log(_RISEN) or (has_family and logs[end] > logs[neighbour])
        is_piled = is_pushed and logs[end] >= logs.max() + np.log(_PILED)
        where, twice = number_text(values[end]), 2 * values[end] - values[-1 - end]
        if is_piled and _is_possible(engine, posterior, axis, end % axis.size, float(beyond)):
            return f"the posterior of {axis.name} is piled against {where}, the end of its grid: extend its values"
        is_heavy = not is_few and _sway(*(own if end else own[::-1] for own in (values, logs))) > _SWAYED
        if is_heavy and _is_possible(engine, posterior, axis, end % axis.size, float(twice)):
            cause = f"the tail of {axis.name} is still heavy at {where}, the end of its grid"
            return f"{cause}, so its mean depends on that end: extend its values"
    peak = int(logs.argmax())
    near = slice(max(0, peak - 1), peak + 2)
    held, held_before = (np.exp(np.sort(column[near])[-2:]).sum() for column in (logs, prior_logs))
    if not is_whole and held >= _SQUEEZED > held_before:
        where = number_text(values[peak])
        return f"the posterior of {axis.name} is squeezed into a cell or two at {where}: use a finer grid around there"
    return ""


def _sway(values: Floats, logs: Floats) -> float:
    """In sds, how far the mean would move if a tail that falls at the last value went on as a power, as far again."""
    span = abs(values[-1] - values[0])
    heights = logs[-2:] - np.log(np.abs(np.diff(values[-3:])) / span)
    # A tail this low cannot move the mean by much of one step, and a large grid is costly to go through.
    if not -4 * np.log(len(values)) < heights[1] < heights[0] - 1e-9:
        return 0.0
    distances, chances = np.abs(values - values[0]) / span, np.exp(logs)
    power, beyond = (heights[1] - heights[0]) / -np.log(distances[-2]), np.linspace(1, 2, 2001)[1::2]
    more = np.exp(heights[1]) * beyond**power / len(beyond)
    mean = chances @ distances
    return float(more @ (beyond - mean) / (1 + more.sum()) / np.sqrt(chances @ np.square(distances - mean)))


def _examples(engine: Enumeration, posterior: Posterior) -> dict[Fact, Array | None]:
    if not engine.model.has_continuous:
        return engine.examples
    from bayescli.engines.continuous.engine import solutions_of

    return engine.examples | {fact: one.sample for fact, one in solutions_of(posterior)[0].seen.items()}


def _peak(engine: Enumeration, posterior: Posterior) -> dict[Axis, Array]:
    if not engine.model.has_continuous:
        return {axis: np.array([at]) for axis, at in posterior.most_probable.items()}
    from bayescli.engines.continuous.engine import solutions_of

    return dict(solutions_of(posterior)[0].peak(with_priors=True))


def _is_possible(engine: Enumeration, posterior: Posterior, axis: Axis, end: int, beyond: float) -> bool:
    """Whether the priors and the observations would allow a value just past the end, with the others at their peak."""
    peak = _peak(engine, posterior) | {axis: np.array([end])}
    if not peak.keys() >= set(posterior.axes):
        return False
    cell, value = Cells(peak), number(beyond)
    facts = _examples(engine, posterior) | dict.fromkeys(map(JointPrior, engine.model.joint_prior))
    weights: list[Weights] = []
    try:
        for other in posterior.axes:
            prior = engine.unknowns.prior_formula(other)
            if prior and other is axis:
                weights.append(prior_weights(axis, fixed(prior, {axis: value}, {}), cell, value))
            elif prior and axis in prior.axes and prior.op == "family":
                weights.append(cell.family(fixed(prior, {axis: value}, {})).possibility())
        for fact, numbers in facts.items():
            formula = engine.likelihoods.formula(fact)
            if formula and axis in formula.axes:
                rows = None if numbers is None else numbers.astype(float)
                weights.append(engine.likelihoods.at(fact, fixed(formula, {axis: value}, {}), cell, rows))
    except InputError:
        return False
    return all((one.is_positive() & one.is_finite()).all() for one in weights)
