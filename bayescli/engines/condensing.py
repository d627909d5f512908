"""A tally cut down to a size that does not grow with the data, for saving or sending."""

from collections.abc import Callable

import numpy as np

from bayescli.data.tally import Tally
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.sums import stored
from bayescli.model import limits
from bayescli.model.problem import Evidence, Fact


def condensed(engine: Enumeration, tally: Tally, is_worth_it: Callable[[Fact], bool] = lambda _: True) -> Tally:
    """Evidence, and the rows of a fact that has many, give way to their likelihood at every cell, or to statistics."""
    short, evidence, many = Tally(tally.label), Tally(), Tally()
    short.add(tally)
    short.rows, short.row_count = {}, 0
    is_continuous = engine.likelihoods.is_continuous
    own = [fact for fact in tally.counts if isinstance(fact, Evidence) and not is_continuous(fact)]
    evidence.counts.update({fact: short.counts.pop(fact) for fact in own})
    short.summed_evidence += sum(evidence.counts.values())
    for fact in tally.rows:
        numbers, counts = tally.distinct(fact)
        if len(counts) > limits.KEPT_ROWS and not engine.is_exact and is_worth_it(fact):
            # The two most extreme rows stay, since they show whether the data would allow a wider grid.
            stays = np.zeros(len(counts), bool)
            stays[[numbers[:, 0].argmin(), numbers[:, 0].argmax()]] = True
            if not is_continuous(fact):
                many.counts[fact] = int(counts[~stays].sum())
                many.add_rows(fact, numbers[~stays], counts[~stays])
            elif statistics := engine.statistics(fact, numbers, counts * ~stays):
                short.add_statistics(fact, statistics)
            else:
                stays[:] = True
            numbers, counts = numbers[stays], counts[stays]
        short.add_rows(fact, numbers, counts)
    for part in (evidence, many):
        # Not the continuous engine's, whose likelihoods have integrals over the prior in them.
        likelihoods = Enumeration.infer(engine, part, engine.discrete_prior).likelihoods if part.counts else {}
        for axes, running in likelihoods.items():
            short.add_sum(*stored(axes, running, engine.unknowns, is_evidence=part is evidence))
    return short
