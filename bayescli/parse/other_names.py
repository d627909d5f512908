"""What R, Stan, PyMC and SciPy call our functions and families, for messages."""

import re

from bayescli.model.errors import quoted

_FUNCTIONS = {
    "logistic": "expit sigmoid invlogit inverselogit ilogit plogis antilogit",
    "logit": "qlogis",
    "log": "ln",
    "choose": "comb nchoosek",
    "lgamma": "gammaln loggamma",
    "gamma": "tgamma",
    "ceil": "ceiling",
    "abs": "fabs",
    "max": "pmax fmax",
    "min": "pmin fmin",
    "Max": "maximum",
    "Min": "minimum",
    "KDE": "gaussiankde",
}
_FAMILIES = {
    "Bernoulli(p)": "bern bernoulli",
    "Binomial(n, p)": "binom binomial",
    "BetaBinomial(n, a, b)": "betabinom betabinomial",
    "Poisson(rate)": "pois poisson",
    "Geometric(p), which counts trials from 1": "geom",
    "NegativeBinomial(n, p)": "nbinom negbinomial negbin",
    "Hypergeometric(population, successes, draws)": "hyper hypergeom",
    "DiscreteUniform(low, high)": "randint",
    "Uniform(low, high)": "unif uniform",
    "Beta(a, b)": "beta",
    "Normal(mean, sd)": "norm normal gaussian gauss",
    "HalfNormal(sd)": "halfnorm",
    "LogNormal(mu, sigma)": "lnorm lognorm lognormal",
    "StudentT(df, location, scale)": "student studentt",
    "Cauchy(location, scale)": "cauchy",
    "Laplace(location, scale)": "doubleexponential",
    "Exponential(rate)": "exp expon exponential",
    "Gamma(shape, rate)": "gamma",
    "InverseGamma(shape, scale)": "invgamma",
    "Weibull(shape, scale)": "weibull weibullmin",
}
_BY_HAND = {
    "use Categorical(p), with the counts as a tally: observations: {a: 3, b: 2}": "multinomial multinom dmultinom",
    "write cdf(Normal(0, 1), x)": "phi ndtr",
    "write a ^ b": "pow power",
    'write "a if condition else b"': "ifelse where switch",
    "write Bernoulli(logistic(x))": "bernoullilogit",
    "write Binomial(n, logistic(x))": "binomiallogit",
    "write Poisson(exp(x))": "poissonlog",
    "write {prior: Normal(0, 1), range: [low, high]} for a prior that is cut off": "truncnorm truncatednormal",
    "write its formula, as in p * (y == 0) + (1 - p) * pmf(Poisson(rate), y)": "zeroinflatedpoisson dzipois",
    "write a row of differences of logistic(cut - x), with joint_prior: c1 < c2": "orderedlogistic dordlogit",
}
# R marks the density, the tail and a draw with a first letter, and Stan with an ending.
_MARKED = re.compile(r"([dpr]?)(.+?)(lpdf|lpmf|pdf|pmf|lcdf|cdf|rng)?")


def _meaning(name: str, table: dict[str, str]) -> str:
    return next((ours for ours, theirs in table.items() if name in theirs.split()), "")


def translation(name: str) -> str:
    """A remedy, if another tool has a function or a family of this name."""
    name = name.lower().replace("_", "")
    if function := _meaning(name, _FUNCTIONS):
        return f"did you mean {quoted(function)}?"
    if remedy := _meaning(name, _BY_HAND):
        return remedy
    if not (marked := _MARKED.fullmatch(name)):
        return ""
    letter, stem, ending = marked.groups("")
    if family := _meaning(letter + stem, _FAMILIES):
        letter = ""
    elif not (family := _meaning(stem, _FAMILIES)):
        return ""
    function = "cdf" if letter == "p" or ending.endswith("cdf") else "pdf"
    usage = f"; in a formula, write {function}({family.partition('(')[0]}(...), x)"
    return f"the family is {family}{usage if letter or ending else ''}"
