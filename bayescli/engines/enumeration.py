"""Bayes's rule over every combination of values: prior times likelihood, normalised. A table is a grid of one axis."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal, localcontext
from functools import reduce
from itertools import pairwise

import numpy as np

from bayescli.data.batch import Batch
from bayescli.data.statistics import Statistics
from bayescli.data.tally import Tally
from bayescli.engines.factors import Factor, filled
from bayescli.engines.likelihoods import Likelihoods
from bayescli.engines.network import Network
from bayescli.engines.posterior import Posterior
from bayescli.engines.unknowns import Unknowns
from bayescli.model.axes import SMALL, Array, Axes, cell_count, in_order
from bayescli.model.cells import Cells
from bayescli.model.distributions import IrrationalError
from bayescli.model.errors import InputError
from bayescli.model.formula import Formula
from bayescli.model.problem import Fact, JointPrior, Model, Outcome, Reading
from bayescli.model.queries import Given
from bayescli.model.running import Running, running_products
from bayescli.model.threads import BLOCK
from bayescli.model.weights import Counts, Logs, Weights, numbers_for

# A float holds a log likelihood of this size to about 1e-11. Larger ones are worked out again in decimals.
_HEAVY_LOG = 1e5
_HEAVY_DRAWS = 1000  # in an urn even a small likelihood is a difference of large logs
_REFINED_CELLS = 256
_DECIMAL_DIGITS = 50
_MOST_EXAMPLES = 200

_Heavy = tuple[Fact, int, Counts | None, Factor]  # with its count, what its urn had lost before it, and its likelihood


class Enumeration:
    def __init__(self, model: Model, exact: bool = False) -> None:
        if exact and model.constants.rounded:
            error = IrrationalError("this number")
            error.place = model.constants.rounded
            raise error
        self.model = model
        self.is_exact = exact
        self.warnings: dict[str, None] = {}
        self.needs_evidence = False  # which draws cannot give, so an integral is worth waiting for
        self.status = ""  # what it is busy with, if that takes long
        self.unknowns = Unknowns(model, exact, self.warnings)
        self.likelihoods = Likelihoods(model, self.unknowns, exact, self.warnings)
        self.unknowns.network.ancestry(self.unknowns.declared)  # a faulty prior is reported before any input is read
        drawn = {at: np.zeros((1, len(model.variables[at].outcomes or ())), np.int64) for at in self.likelihoods.urns}
        self._weigh_prior([one for one in model.joint_prior if not self.unknowns.continuous_ancestors(one)])
        self.prior: Posterior = Posterior(self.unknowns, {}, drawn)
        self.discrete_prior = self.prior  # what the continuous engine leaves to this one
        self.examples: dict[Fact, Array | None] = {}  # some facts with their most extreme numbers

    def _weigh_prior(self, parts: list[Formula]) -> None:
        """These parts of `joint_prior` become part of the network of priors, so nothing else need know of them."""
        if not parts:
            return
        factors = [self.likelihoods.each(JointPrior(part)) for part in parts]
        weighed = reduce(Posterior.times, factors, Posterior(self.unknowns, {}, {}))
        if not weighed.is_possible()[0]:
            raise self.empty_prior_error()
        self.unknowns.take_joint_prior(weighed.network, factors)

    def empty_prior_error(self) -> InputError:
        cause = "`joint_prior` rules out all the values that the other priors allow"
        return InputError(cause, self.model.joint_prior[0].place, "check it against the parameters' values and ranges")

    def infer(self, tally: Tally, start: Posterior | None = None) -> Posterior:
        """The belief after all that was tallied, at a cost that does not depend on the counts."""
        start = start or self.prior
        likelihoods, drawn = dict(start.likelihoods), dict(start.drawn)
        waiting: dict[Axes, list[Weights]] = {}
        heavy: list[_Heavy] = []
        sums = self._restored(tally, is_evidence=True)  # first, since it may excuse a fault in the others
        if tally.statistics:
            from bayescli.engines.sums import stale_error

            raise stale_error("only sums that are meant for continuous parameters")
        for fact, count in tally.counts.items():
            before, numbers = None, None
            if isinstance(fact, Outcome) and fact.variable in drawn:
                before = drawn[fact.variable]
                factor = self.likelihoods.urns[fact.variable].likelihoods(fact.value, np.array([count]), before)
                drawn[fact.variable] = before + count * (np.arange(before.shape[1]) == fact.value)
            elif isinstance(fact, Reading) and fact.width:
                numbers, counts = tally.distinct(fact)
                numbers = self.as_ours(numbers)
                factor = self.likelihoods.total(fact, numbers, counts)
            else:
                factor = self.likelihoods.each(fact)
                factor = factor if count == 1 else Factor(factor.axes, factor.weights ** np.array([count]))
            self._keep_example(fact, numbers)
            if numbers is None and self._is_heavy(fact, factor, np.array([count])).any():
                heavy.append((fact, count, before, factor))
            parts = waiting.setdefault(factor.axes, [])
            parts.append(factor.weights)
            if len(parts) * cell_count(factor.axes) >= BLOCK:
                self._multiply(likelihoods, factor.axes, waiting.pop(factor.axes))
        for axes, parts in waiting.items():
            self._multiply(likelihoods, axes, parts)
        for axes, running in [*sums, *self._restored(tally, is_evidence=False)]:
            likelihoods[axes] = likelihoods[axes].times(running) if axes in likelihoods else running
        posterior = Posterior(self.unknowns, likelihoods, drawn)
        return self._refined(posterior, heavy) if heavy and posterior.is_possible()[0] else posterior

    def statistics(self, fact: Fact, numbers: Array | None, counts: Counts) -> Statistics | None:
        """A grid keeps the likelihood itself instead."""
        return None

    def blocks(self, start: Posterior, batch: Batch) -> Iterator[Batch]:
        """Runs of steps whose beliefs fit in the processor's cache together. Each new group starts a run."""
        scopes, cuts = set(start.likelihoods), {0, batch.length}
        for fact, rows, _ in sorted(batch.facts(), key=lambda found: found[1][0]):
            if (axes := self.likelihoods.axes(fact)) not in scopes:
                scopes.add(axes)
                cuts.add(int(rows[0]))
        shown = sum(axis.size for axis in self.unknowns.declared)
        width = max([sum(map(cell_count, scopes)), shown, *(counts.size for counts in start.drawn.values())])
        for first, end in pairwise(sorted(cuts)):
            yield from batch.rows(slice(first, end)).blocks(max(1, BLOCK // width // (64 if self.is_exact else 1)))

    def advance(self, start: Posterior, batch: Batch) -> tuple[list[Factor], Posterior, list[int]]:
        """Each step's likelihood; the belief after each; and the steps too heavy to follow in floats."""
        steps: dict[Axes, Weights] = {}
        is_heavy = np.zeros(batch.length, bool)
        facts = list(batch.facts())
        taken = {
            variable: np.zeros((batch.length, counts.shape[1]), np.int64) for variable, counts in start.drawn.items()
        }
        for fact, rows, _ in facts:
            if isinstance(fact, Outcome) and fact.variable in taken:
                taken[fact.variable][rows, fact.value] = batch.times[rows]
        drawn = {variable: start.drawn[variable] + counts.cumsum(0) for variable, counts in taken.items()}
        for fact, rows, numbers in sorted(facts, key=lambda found: getattr(found[0], "variable", -1)):
            times = batch.times[rows]
            if isinstance(fact, Outcome) and fact.variable in drawn:
                before = drawn[fact.variable][rows] - taken[fact.variable][rows]
                axes, weights = self.likelihoods.urns[fact.variable].likelihoods(fact.value, times, before)
            else:
                axes, weights = self.likelihoods.each(fact, numbers)
                weights = weights if times.max() == 1 else weights ** times.reshape(-1, *[1] * len(axes))
            self._keep_example(fact, numbers)
            if numbers is None:
                is_heavy[rows] |= self._is_heavy(fact, Factor(axes, weights), times)
            if axes not in steps:
                steps[axes] = numbers_for(self.is_exact).ones(batch.length, *(axis.size for axis in axes))
            steps[axes].data[rows] = (steps[axes][rows] * weights).data
        likelihoods = {
            **start.likelihoods,
            **{axes: running_products(start.likelihoods.get(axes), steps[axes]) for axes in steps},
        }
        path = Posterior(self.unknowns, likelihoods, drawn, batch.length)
        return [Factor(*step) for step in steps.items()], path, is_heavy.nonzero()[0].tolist()

    def reaching(self, posterior: Posterior, variables: Iterable[int], given: Given) -> Posterior:
        """The same belief, showing also the groups that these variables would be observed in."""
        for variable in set(variables) if self.unknowns.has_open_groups else ():
            for axis in self.unknowns.bind(self.model.variables[variable].law, given).axes:
                posterior = posterior.times(Factor((axis,), numbers_for(self.is_exact).ones(1, axis.size)))
        return posterior

    def next_chance(
        self,
        posterior: Posterior,
        variable: int,
        law: Formula,
        outcomes: frozenset[int],
        inverted: bool = False,
        may_round: bool = False,
    ) -> Factor:
        """That the variable's next value is one of these named outcomes or, inverted, is not."""
        if variable in posterior.drawn:
            return self.likelihoods.urns[variable].chance_of(outcomes, inverted, posterior.drawn[variable])
        if law.op == "counts" and law.args[0].op == "position":
            return Factor(
                tuple(law.axes), self.likelihoods.laws.columns(law).chance_of(outcomes, inverted, self.is_exact)[None]
            )
        return self.predictive(
            law,
            self.is_exact and not may_round,
            lambda cells: self.likelihoods.laws.at(law, cells).chance_of(outcomes, inverted),
        )

    def predictive(self, law: Formula, exact: bool, weigh: Callable[[Cells], Weights]) -> Factor:
        def checked(cells: Cells) -> Weights:
            return self.checked(law, cells, weigh(cells))

        return filled(in_order(law.axes), exact, checked)

    def note_unobservable(self, law: Formula, network: Network, cells: Cells, is_empty: Array) -> None:
        """A prediction supposes that there is a next value, which some cells may rule out."""
        axes = in_order(law.axes)
        if (
            is_empty.any()
            and (is_dropped := is_empty & Factor(axes, network.joint(axes)).at(cells).is_positive()).any()
        ):
            start, where = f"{law.place}: nothing can be observed where", cells.single(is_dropped).described()
            if not any(warning.startswith(start) for warning in self.warnings):
                self.warnings[f"{start} {where}: predictions leave such values out"] = None

    def checked(self, law: Formula, cells: Cells, weights: Weights) -> Weights:
        return self.unknowns.checked(weights, cells, lambda mask: self.likelihoods.law_fault(law, cells.single(mask)))

    def _restored(self, tally: Tally, is_evidence: bool) -> list[tuple[Axes, Running]]:
        if not (sums := {key: running for key, running in tally.sums.items() if key.is_evidence == is_evidence}):
            return []
        from bayescli.engines.sums import restored

        return list(restored(sums, self.unknowns, self.is_exact))

    def as_ours(self, numbers: Array) -> Array:
        """A state may have been saved with or without --exact."""
        if not self.is_exact or numbers.dtype == object:
            return numbers if self.is_exact else numbers.astype(float, copy=False)
        from bayescli.engines.sums import as_fractions

        return as_fractions(numbers)

    def _multiply(self, likelihoods: dict[Axes, Running], axes: Axes, parts: list[Weights]) -> None:
        rows = parts[0] if len(parts) == 1 else parts[0].join(parts)
        likelihoods[axes] = running_products(likelihoods.get(axes), rows).rows(slice(-1, None))

    def _keep_example(self, fact: Fact, numbers: Array | None) -> None:
        if len(self.examples) < _MOST_EXAMPLES or fact in self.examples:
            if numbers is not None:
                known = self.examples.get(fact)
                numbers = numbers if known is None else np.concatenate([known, numbers])
                numbers = numbers[[numbers[:, 0].argmin(), numbers[:, 0].argmax()]]
            self.examples[fact] = numbers

    def _is_heavy(self, fact: Fact, factor: Factor, times: Counts) -> Array:
        is_drawn = isinstance(fact, Outcome) and fact.variable in self.likelihoods.urns
        if self.is_exact or (isinstance(fact, Outcome) and times.max() == 1) or cell_count(factor.axes) > SMALL:
            return np.zeros(1, bool)
        if is_drawn:
            return times > _HEAVY_DRAWS
        sizes = np.abs(factor.weights.flat().data)
        is_heavy = np.asarray(((sizes > _HEAVY_LOG) & (sizes < np.inf)).any(1))
        return (
            is_heavy if not is_heavy.any() or self.likelihoods.precise_logs(fact, []) is not None else is_heavy & False
        )

    def _refined(self, posterior: Posterior, heavy: list[_Heavy]) -> Posterior:
        """Puts back what rounding took from the heavy facts, for the cells that lead."""
        likelihoods = dict(posterior.likelihoods)
        for fact, count, drawn, (axes, rounded) in heavy:
            log_weights = posterior.joint(axes).data[0]
            leaders = [at for at in np.argsort(-log_weights)[:_REFINED_CELLS].tolist() if log_weights[at] > -np.inf]
            with localcontext(prec=_DECIMAL_DIGITS):
                if isinstance(fact, Outcome) and drawn is not None:
                    precise = self.likelihoods.urns[fact.variable].precise_logs(fact.value, count, drawn, leaders)
                else:
                    precise = [count * log for log in self.likelihoods.precise_logs(fact, leaders) or ()]
                lost = Logs.ones(*rounded.shape)
                pairs = zip(precise, rounded.data.ravel()[leaders].tolist(), strict=True)
                lost.data.ravel()[leaders] = [float(exact - Decimal(rough)) for exact, rough in pairs]
            whole, correction = likelihoods[axes]
            likelihoods[axes] = Running(whole, lost if correction is None else correction * lost)
        return Posterior(self.unknowns, likelihoods, posterior.drawn)
