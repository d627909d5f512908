"""A likelihood that has been worked out, put with other priors."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

from bayescli.engines.enumeration import Enumeration
from bayescli.engines.factors import Factor
from bayescli.engines.network import Conditional, Network
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axis
from bayescli.model.problem import Evidence, Fact
from bayescli.model.weights import Counts, Weights


class SingleRowError(Exception):
    """Something wanted one row of a posterior whose rows have priors of their own."""


class _ManyPriors(Posterior):
    """A part of it would be left with all the priors, so it cannot be cut."""

    def __getitem__(self, which: Any) -> Posterior:
        raise SingleRowError

    def times(self, factor: Factor, drawn: Mapping[int, Counts] | None = None) -> Posterior:
        after = super().times(factor, drawn)
        return _ManyPriors(after.unknowns, after.likelihoods, after.drawn, len(after))


def under_priors(engine: Enumeration, posterior: Posterior, priors: Weights) -> tuple[Enumeration, Posterior]:
    """Of a table, with a row for each of these priors [row, hypothesis].

    They must rule out what the engine's own does, since a faulty likelihood is excused only where the prior is 0.
    """
    engine, unknowns = copy(engine), copy(engine.unknowns)
    axes = unknowns.declared
    own = dict.fromkeys(axes, Conditional(axes, Factor(axes, priors)))
    unknowns.network = Network(own, engine.unknowns.network.conditional, engine.is_exact)
    engine.unknowns, engine.prior = unknowns, _ManyPriors(unknowns, {}, engine.prior.drawn, len(priors))
    return engine, _ManyPriors(unknowns, posterior.likelihoods, posterior.drawn, len(priors))


def carried_over(posterior: Posterior, engine: Enumeration, facts: Iterable[Fact]) -> Posterior:
    """To an engine whose grid and likelihood are the same. It meets the facts for their groups and constraints."""
    for fact in facts:
        engine.likelihoods.each(fact) if isinstance(fact, Evidence) else engine.likelihoods.formula(fact)

    def twin(axis: Axis) -> Axis:
        found = engine.unknowns.axis_named(*posterior.unknowns.name_of(axis))
        assert found is not None
        return found

    likelihoods = {tuple(map(twin, axes)): running for axes, running in posterior.likelihoods.items()}
    return Posterior(engine.unknowns, likelihoods, posterior.drawn)
