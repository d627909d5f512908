"""What the user has said of how to solve a problem."""

from typing import NamedTuple

MCMC = "MCMC"
CHAINS = 4
NO_EVIDENCE = "draws show the posterior's shape and not the area under it, so only waic and loo compare such models"


class Method(NamedTuple):
    name: str = ""
    seed: int = 0
    budget: int = 1  # times the usual, for sampling


ANY_METHOD = Method()


def can_sample() -> bool:
    from importlib.util import find_spec

    return all(map(find_spec, ("jax", "blackjax", "flatbuffers", "arviz_stats")))
