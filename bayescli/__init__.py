"""The Bayesian calculator for the command line, and for Python: `load(path).observe("vanilla").ask("P(Bowl 1)")`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayescli.api.belief import Belief, Marginal
    from bayescli.api.calls import BayesWarning
    from bayescli.api.problem import Problem, load, loads
    from bayescli.model.errors import InputError, UntrustedError

__version__ = "0.3.0"
__all__ = ["BayesWarning", "Belief", "InputError", "Marginal", "Problem", "UntrustedError", "load", "loads"]


def __getattr__(name: str) -> Any:
    """Late, because the command must set numpy up before it is imported."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bayescli.api import belief, calls, problem
    from bayescli.model import errors

    return next(getattr(module, name) for module in (errors, calls, problem, belief) if hasattr(module, name))
