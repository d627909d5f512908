"""Bayes's rule over a finite list of hypotheses: prior times likelihood, normalised."""

from collections.abc import Mapping, Sequence
from decimal import Decimal, localcontext
from functools import reduce
from operator import mul

import numpy as np

from bayescli.data.batch import Batch, Tally
from bayescli.engines.exact_size import ExactSize
from bayescli.engines.posterior import Posterior
from bayescli.engines.tables import Tables
from bayescli.model.problem import Model, Observation, Outcome
from bayescli.model.weights import Counts, Fractions, Logs, Mask, Weights

_BLOCK_CELLS = 1 << 16  # the arrays of one block stay in the processor's cache
# A float holds a log likelihood of this size to about 1e-11. Larger ones are worked out again in decimals.
_HEAVY_LOG = 1e5
_HEAVY_DRAWS = 1000
_REFINED_HYPOTHESES = 256
_DECIMAL_DIGITS = 50


class Enumeration:
    method = "enumeration"

    def __init__(self, model: Model, exact: bool = False) -> None:
        self.model = model
        self.is_exact = exact
        self._numbers: type[Weights] = Fractions if exact else Logs
        self._tables = tables = Tables(model, self._numbers)
        self._exact_size = ExactSize(model, tables) if exact else None
        self.admit()
        drawn = {at: np.zeros((1, len(model.variables[at].outcomes)), np.int64) for at in tables.urns}
        ones = self._numbers.ones(1, len(model.priors))
        self.prior = Posterior(tables, self._numbers.of(model.priors)[None], ones, ones, drawn)
        width = max([len(model.priors), *(counts.size for counts in drawn.values())])
        self.block_length = max(1, _BLOCK_CELLS // width // (64 if exact else 1))

    def admit(self, *tallies: Tally, unseen: Sequence[int] = ()) -> None:
        """Refuses observations, and any `unseen` values of these variables, whose exact answer would be too long."""
        if self._exact_size:
            self._exact_size.admit(tallies, unseen)

    def advance(self, start: Posterior, batch: Batch) -> tuple[Weights, Posterior]:
        """Each step's likelihood, and the belief after each step."""
        likelihoods = self._numbers.stack([self._with_replacement(kind) for kind in batch.kinds])[batch.order]
        likelihoods **= batch.times[:, None]
        drawn = {}
        for variable, urn in self._tables.urns.items():
            outcomes = batch.outcomes(variable)
            taken = (outcomes[:, None] == np.arange(start.drawn[variable].shape[1])) * batch.times[:, None]
            drawn[variable] = start.drawn[variable] + taken.cumsum(0)
            if (rows := outcomes >= 0).any():
                draws = urn.likelihoods(outcomes[rows], batch.times[rows], (drawn[variable] - taken)[rows])
                likelihoods.data[rows] = (likelihoods[rows] * draws).data
        return likelihoods, start.moved_to(*likelihoods.running_product(start.product, start.correction), drawn)

    def infer(self, tally: Tally) -> Posterior:
        """The belief after all that was tallied, at a cost that does not depend on the counts."""
        posterior = self.prior
        heavy: list[tuple[Batch, Mapping[int, Counts]]] = []
        for block in tally.as_batch().blocks(self.block_length):
            likelihoods, path = self.advance(posterior, block)
            heavy += [(block.rows([row]), path[[row]].drawn) for row in self.heavy_rows(block, likelihoods)]
            posterior = path[-1:]
        return self._refined(posterior, heavy) if heavy else posterior

    def heavy_rows(self, batch: Batch, likelihoods: Weights) -> list[int]:
        """The steps whose log likelihood is so large that a float loses digits that matter."""
        if self.is_exact:
            return []
        sizes = np.abs(likelihoods.data)
        is_heavy = ((sizes > _HEAVY_LOG) & (sizes < np.inf)).any(1)
        if self._tables.urns:
            is_heavy |= batch.times > _HEAVY_DRAWS  # a small likelihood there is a difference of large logs
        return list(is_heavy.nonzero()[0])

    def survivors(self, alive: Mask, before: Tally, added: Tally) -> Mask:
        """Which of the living hypotheses also allow the added observations."""
        for fact, count in added.counts.items():
            if isinstance(fact, Outcome) and fact.variable in self._tables.urns:
                alive = alive & (self._tables.urns[fact.variable].stock(fact.value) >= before.counts[fact] + count)
            elif fact not in before.counts:
                alive = alive & self._tables.column(fact).is_positive()
        return alive

    def _with_replacement(self, kind: Observation) -> Weights:
        columns = [self._tables.column(fact) for fact in kind.facts if not self._tables.is_drawn(fact)]
        return reduce(mul, columns) if columns else self.prior.product[0]

    def _refined(self, posterior: Posterior, heavy: list[tuple[Batch, Mapping[int, Counts]]]) -> Posterior:
        """Puts back what rounding took from the heavy steps, for the hypotheses that lead."""
        log_weights = posterior.weights.data[0]
        leaders = [at for at in np.argsort(-log_weights)[:_REFINED_HYPOTHESES].tolist() if log_weights[at] > -np.inf]
        correction = posterior.correction.data.copy()
        with localcontext(prec=_DECIMAL_DIGITS):
            for step, drawn_after in heavy:
                fact, times = step.kinds[step.order[0]].facts[0], int(step.times[0])
                drawn = {variable: counts.copy() for variable, counts in drawn_after.items()}
                urn = self._tables.urns.get(fact.variable) if isinstance(fact, Outcome) else None
                if urn and isinstance(fact, Outcome):
                    drawn[fact.variable][0, fact.value] -= times
                    precise = [urn.precise_log(fact.value, times, drawn[fact.variable][0], at) for at in leaders]
                else:
                    precise = [times * self._tables.precise_log(fact, at) for at in leaders]
                start = self.prior.moved_to(self.prior.product, self.prior.correction, drawn)
                rounded = self.advance(start, step)[0].data[0, leaders].tolist()
                correction[0, leaders] += [float(a - Decimal(b)) for a, b in zip(precise, rounded, strict=True)]
        return posterior.moved_to(posterior.product, Logs(correction), posterior.drawn)
