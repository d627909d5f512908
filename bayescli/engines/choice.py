"""The one place where an engine is chosen."""

from bayescli.engines.enumeration import Enumeration
from bayescli.model.errors import InputError, quoted
from bayescli.model.labels import Labels
from bayescli.model.method import ANY_METHOD, MCMC, Method
from bayescli.model.problem import Model

_METHODS = Labels(["auto", "enumeration", "closed form", "linear regression", "quadrature", "mcmc"])
_KNOWN_AS = {
    "conjugate": "closed form",
    "regression": "linear regression",
    "linear": "linear regression",
    "grid": "enumeration",
    **dict.fromkeys(["nuts", "sampling", "sampler", "sample"], "mcmc"),
}


def engine_for(model: Model, exact: bool = False, wanted: Method = ANY_METHOD) -> Enumeration:
    text = wanted.name.strip().lower().replace("-", " ").replace("_", " ")
    method = _KNOWN_AS.get(text, text or "auto")
    if method not in _METHODS:
        raise InputError(f"{quoted(text)} is not a method", None, _METHODS.advice(text, "methods"))
    continuous = next((parameter for parameter in model.parameters if parameter.domain.is_continuous), None)
    if continuous is None:
        if method not in ("auto", "enumeration"):
            remedy = "leave out --method; a parameter with a prior and no `values` is continuous"
            raise InputError(
                f"the method {method!r} is for continuous unknowns, and this problem has none", None, remedy
            )
        return Enumeration(model, exact)
    if method == "enumeration":
        cause = f"{quoted(continuous.name)} is continuous, so its values cannot be enumerated"
        raise InputError(cause, continuous.place, "leave out --method, or give it `values`")
    if method == "mcmc" and exact:
        raise InputError("draws are no fractions", None, "leave out --exact or --method")
    from bayescli.engines.continuous.engine import Mixed

    return Mixed(model, exact, wanted._replace(name={"auto": "", "mcmc": MCMC}.get(method, method)))
