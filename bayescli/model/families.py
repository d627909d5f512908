"""The distribution families. Each density is written once, as a product of terms.

These functions see only valid arguments and values inside the support; `model/distributions.py` deals with the rest.
"""

import math
from typing import Any

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.family import Chance, Family, Term
from bayescli.model.rationals import floats, is_exact, quotient
from bayescli.model.special import (
    log_beta_tail,
    log_gamma,
    log_gamma_tail,
    log_half_normal_tail,
    log_normal_cdf,
    log_one_minus,
)
from bayescli.model.terms import Bell, Decay, Falling, Power, Rising, Stretched, Student, Tent
from bayescli.model.weights import Logs, Weights, numbers_for

INF = math.inf
_ROOT_TAU = math.sqrt(math.tau)


def _from_upper(upper: bool, log_upper: Array) -> Logs:
    return Logs(log_upper if upper else log_one_minus(log_upper))


def _symmetric(upper: bool, z: Array, log_beyond: Array) -> Logs:
    """From the chance of lying further out than z, on its own side."""
    return Logs(np.where((z > 0) == upper, log_beyond, log_one_minus(log_beyond)))


def _beta_side(upper: bool, a: Array, b: Array, log_x: Array, log_rest: Array) -> Logs:
    return Logs(log_beta_tail(b, a, log_rest, log_x) if upper else log_beta_tail(a, b, log_x, log_rest))


def _share(part: Array, whole: Array) -> Weights:
    return numbers_for(is_exact(part)).lift(quotient(part, whole))


def _choose(n: Array, k: Array) -> list[Term]:
    return [Falling(n, k), Rising(1, k, -1)]


def _one_over_gamma(a: Array) -> Term:
    return Rising(1, a - 1, -1) if is_exact(a) else Decay(log_gamma(a))


def _student(x: Array, df: Any, location: Array, scale: Array) -> list[Term]:
    front = [Rising(df / 2, 0.5), Power(scale * np.sqrt(df * math.pi), -1)]
    return [*front, Student(x, location, scale, df)]


def _student_tail(upper: bool, x: Array, df: Array, location: Array, scale: Array) -> Logs:
    z = (x - location) / scale
    log_ratio = 2 * np.log(np.abs(z)) - np.log(df)
    both = log_beta_tail(df / 2, np.array(0.5), -np.logaddexp(0, log_ratio), -np.logaddexp(0, -log_ratio))
    return _symmetric(upper, z, both - math.log(2))


def _beta_binomial_moments(n: Array, a: Array, b: Array) -> tuple[Array, Array]:
    p = quotient(a, a + b)
    return n * p, n * p * (1 - p) * quotient(a + b + n, a + b + 1)


def _hypergeometric_moments(population: Array, successes: Array, draws: Array) -> tuple[Array, Array]:
    p = quotient(successes, np.maximum(population, 1))
    return draws * p, draws * p * (1 - p) * quotient(population - draws, np.maximum(population - 1, 1))


def _weibull_moments(shape: Array, scale: Array) -> tuple[Array, Array]:
    first, second = log_gamma(1 + 1 / shape), log_gamma(1 + 2 / shape)
    return scale * np.exp(first), scale**2 * np.exp(2 * first) * np.expm1(second - 2 * first)


def _failures(n: Any, p: Chance) -> tuple[Array, Array]:
    odds = (p.no / p.yes).plain()
    return n * odds, n * odds * (1 + odds)


def _whole(values: Array) -> Array:
    return floats(values).astype(np.int64)


def _from_zero(*_: Any) -> tuple[float, float]:
    return 0, INF


def _anywhere(*_: Any) -> tuple[float, float]:
    return -INF, INF


_DISCRETE = [
    Family(
        "Bernoulli",
        {"p": "chance"},
        terms=lambda x, p: [Power(p.yes, x), Power(p.no, 1 - x)],
        tail=lambda upper, x, p: p.yes if upper else p.no,
        moments=lambda p: (p.yes.plain(), (p.yes * p.no).plain()),
        bounds=lambda p: (0, 1),
        draw=lambda random, p: random.binomial(1, p),
        is_rational=True,
    ),
    Family(
        "Binomial",
        {"n": "count", "p": "chance"},
        terms=lambda x, n, p: [*_choose(n, x), Power(p.yes, x), Power(p.no, n - x)],
        tail=lambda upper, x, n, p: _beta_side(upper, n - x, x + 1, p.no.data, p.yes.data),
        moments=lambda n, p: (n * p.yes.plain(), n * (p.yes * p.no).plain()),
        bounds=lambda n, p: (0, n),
        draw=lambda random, n, p: random.binomial(_whole(n), p),
        is_rational=True,
        meets_x="n",
        sums_apart=("n",),
    ),
    Family(
        "BetaBinomial",
        {"n": "count", "a": "positive", "b": "positive"},
        terms=lambda x, n, a, b: [*_choose(n, x), Rising(a, x), Rising(b, n - x), Rising(a + b, n, -1)],
        tail=None,
        moments=_beta_binomial_moments,
        bounds=lambda n, a, b: (0, n),
        draw=lambda random, n, a, b: random.binomial(_whole(n), random.beta(a, b)),
        is_rational=True,
        meets_x="n",
        sums_apart=("n",),
    ),
    Family(
        "Poisson",
        {"rate": "rate"},
        terms=lambda x, rate: [Power(rate, x), Decay(rate), Rising(1, x, -1)],
        tail=lambda upper, x, rate: Logs(log_gamma_tail(x + 1, rate, not upper)),
        moments=lambda rate: (rate, rate),
        bounds=_from_zero,
        draw=lambda random, rate: random.poisson(rate),
        separable="rate",
    ),
    Family(
        "Geometric",
        {"p": "chance"},
        terms=lambda x, p: [Power(p.yes), Power(p.no, x - 1)],
        tail=lambda upper, x, p: _from_upper(upper, x * p.no.data),
        moments=lambda p: (1 + _failures(1, p)[0], _failures(1, p)[1]),
        bounds=lambda p: (1, INF),
        draw=lambda random, p: np.where(p > 0, np.maximum(1, np.ceil(random.exponential(-1 / np.log1p(-p)))), INF),
        is_rational=True,
    ),
    Family(
        "NegativeBinomial",
        {"n": "positive", "p": "chance"},
        terms=lambda x, n, p: [Rising(n, x), Rising(1, x, -1), Power(p.yes, n), Power(p.no, x)],
        tail=lambda upper, x, n, p: _beta_side(upper, n, x + 1, p.yes.data, p.no.data),
        moments=_failures,
        bounds=_from_zero,
        draw=lambda random, n, p: np.where(p > 0, random.negative_binomial(n, np.where(p > 0, p, 1)), INF),
        is_rational=True,
    ),
    Family(
        "Hypergeometric",
        {"population": "count", "successes": "count", "draws": "count"},
        terms=lambda x, population, successes, draws: [
            *_choose(draws, x),
            Falling(successes, x),
            Falling(population - successes, draws - x),
            Falling(population, draws, -1),
        ],
        tail=None,
        moments=_hypergeometric_moments,
        bounds=lambda all, good, draws: (np.maximum(0, draws - (all - good)), np.minimum(good, draws)),
        draw=lambda random, all, good, draws: random.hypergeometric(_whole(good), _whole(all - good), _whole(draws)),
        is_rational=True,
        is_possible=lambda population, successes, draws: (successes <= population) & (draws <= population),
        meets_x="draws",
    ),
    Family(
        "DiscreteUniform",
        {"low": "whole", "high": "whole"},
        terms=lambda x, low, high: [Power(high - low + 1, -1)],
        tail=lambda upper, x, low, high: _share(high - x if upper else x - low + 1, high - low + 1),
        moments=lambda low, high: ((low + high) / 2, (high - low) * (high - low + 2) / 12),
        bounds=lambda low, high: (low, high),
        draw=lambda random, low, high: random.integers(_whole(low), _whole(high), endpoint=True),
        is_rational=True,
        is_possible=lambda low, high: low <= high,
    ),
]

_CONTINUOUS = [
    Family(
        "Uniform",
        {"low": "real", "high": "real"},
        terms=lambda x, low, high: [Power(high - low, -1)],
        tail=lambda upper, x, low, high: _share(high - x if upper else x - low, high - low),
        moments=lambda low, high: ((low + high) / 2, (high - low) ** 2 / 12),
        bounds=lambda low, high: (low, high),
        draw=lambda random, low, high: random.uniform(low, high),
        is_rational=True,
        is_possible=lambda low, high: low < high,
        standard=lambda low, high: (low, high - low, (0, 1)),
    ),
    Family(
        "Normal",
        {"mean": "real", "sd": "positive"},
        terms=lambda x, mean, sd: [Power(sd * _ROOT_TAU, -1), Bell(x, mean, sd)],
        tail=lambda upper, x, mean, sd: Logs(log_normal_cdf((mean - x if upper else x - mean) / sd)),
        moments=lambda mean, sd: (mean, sd**2),
        bounds=_anywhere,
        draw=lambda random, mean, sd: random.normal(mean, sd),
        collapse=lambda mean, sd: (sd, mean),
        standard=lambda mean, sd: (mean, sd, (0, 1)),
        sums_apart=("mean", "sd"),
        separable="mean",
    ),
    Family(
        "HalfNormal",
        {"sd": "positive"},
        terms=lambda x, sd: [Power(sd * _ROOT_TAU / 2, -1), Bell(x, np.zeros(1), sd)],
        tail=lambda upper, x, sd: Logs(log_half_normal_tail(x / sd, upper)),
        moments=lambda sd: (sd * 2 / _ROOT_TAU, sd**2 * (1 - 2 / math.pi)),
        bounds=_from_zero,
        draw=lambda random, sd: np.abs(random.normal(0, sd)),
        collapse=lambda sd: (sd, 0.0),
        standard=lambda sd: (0, sd, (1,)),
    ),
    Family(
        "LogNormal",
        {"mu": "real", "sigma": "positive"},
        terms=lambda x, mu, sigma: [Power(x, -1), Power(sigma * _ROOT_TAU, -1), Bell(np.log(x), mu, sigma)],
        tail=lambda upper, x, mu, sigma: Logs(log_normal_cdf((np.log(x) - mu) / (-sigma if upper else sigma))),
        moments=lambda mu, sigma: (np.exp(mu + sigma**2 / 2), np.expm1(sigma**2) * np.exp(2 * mu + sigma**2)),
        bounds=_from_zero,
        draw=lambda random, mu, sigma: random.lognormal(mu, sigma),
        collapse=lambda mu, sigma: (sigma, np.exp(floats(mu))),
        standard=lambda mu, sigma: (0, np.exp(mu), (0, sigma)),
        sums_apart=("mu", "sigma"),
        separable="mu",
        excludes_zero=True,
        bulk=lambda mu, sigma: (np.exp(mu), np.exp(mu) * sigma),
    ),
    Family(
        "StudentT",
        {"df": "positive", "location": "real", "scale": "positive"},
        terms=_student,
        tail=_student_tail,
        moments=lambda df, location, scale: (
            np.where(df > 1, location, np.nan),
            np.where(df > 2, scale**2 * df / (df - 2), INF),
        ),
        bounds=_anywhere,
        draw=lambda random, df, location, scale: location + scale * random.standard_t(df),
        collapse=lambda df, location, scale: (scale, location),
        standard=lambda df, location, scale: (location, scale, (df, 0, 1)),
        powers=lambda df, location, scale: (df, df),
        sums_apart=("location",),
        bulk=lambda df, location, scale: (location, scale),
        has_statistics=False,
    ),
    Family(
        "Cauchy",
        {"location": "real", "scale": "positive"},
        terms=lambda x, location, scale: _student(x, 1.0, location, scale),
        tail=lambda upper, x, location, scale: Logs(
            np.log(np.arctan2(scale, x - location if upper else location - x) / math.pi)
        ),
        moments=lambda location, scale: (np.nan, INF),
        bounds=_anywhere,
        draw=lambda random, location, scale: location + scale * random.standard_cauchy(scale.shape),
        collapse=lambda location, scale: (scale, location),
        sums_apart=("location",),
        bulk=lambda location, scale: (location, scale),
        standard=lambda location, scale: (location, scale, (0, 1)),
        powers=lambda location, scale: (1, 1),
        has_statistics=False,
    ),
    Family(
        "HalfCauchy",
        {"scale": "positive"},
        terms=lambda x, scale: [Power(2.0), *_student(x, 1.0, np.zeros(1), scale)],
        tail=lambda upper, x, scale: Logs(np.log(np.arctan2(*((scale, x) if upper else (x, scale))) * 2 / math.pi)),
        moments=lambda scale: (INF, INF),
        bounds=_from_zero,
        draw=lambda random, scale: scale * np.abs(random.standard_cauchy(scale.shape)),
        collapse=lambda scale: (scale, 0.0),
        bulk=lambda scale: (scale, scale),
        standard=lambda scale: (0, scale, (1,)),
        powers=lambda scale: (INF, 1),
        has_statistics=False,
    ),
    Family(
        "Laplace",
        {"location": "real", "scale": "positive"},
        terms=lambda x, location, scale: [Power(2 * scale, -1), Tent(x, location, scale)],
        tail=lambda upper, x, at, scale: _symmetric(upper, x - at, -np.abs(x - at) / scale - math.log(2)),
        moments=lambda location, scale: (location, 2 * scale**2),
        bounds=_anywhere,
        draw=lambda random, location, scale: random.laplace(location, scale),
        standard=lambda location, scale: (location, scale, (0, 1)),
        collapse=lambda location, scale: (scale, location),
        sums_apart=("location",),
    ),
    Family(
        "Exponential",
        {"rate": "rate"},
        terms=lambda x, rate: [Power(rate), Decay(rate, x)],
        tail=lambda upper, x, rate: _from_upper(upper, -rate * x),
        moments=lambda rate: (1 / rate, rate**-2),
        bounds=_from_zero,
        draw=lambda random, rate: random.exponential(1 / rate),
        standard=lambda rate: (0, 1 / rate, (1,)),
        separable="rate",
    ),
    Family(
        "Gamma",
        {"shape": "positive", "rate": "rate"},
        terms=lambda x, shape, rate: [Power(rate, shape), _one_over_gamma(shape), Power(x, shape - 1), Decay(rate, x)],
        tail=lambda upper, x, shape, rate: Logs(log_gamma_tail(shape, rate * x, upper)),
        moments=lambda shape, rate: (shape / rate, shape / rate**2),
        bounds=_from_zero,
        draw=lambda random, shape, rate: random.gamma(shape, 1 / rate),
        standard=lambda shape, rate: (0, 1 / rate, (shape, 1)),
        separable="rate",
    ),
    Family(
        "InverseGamma",
        {"shape": "positive", "scale": "positive"},
        terms=lambda x, a, scale: [Power(scale, a), _one_over_gamma(a), Power(x, -a - 1), Decay(scale, 1 / x)],
        tail=lambda upper, x, shape, scale: Logs(log_gamma_tail(shape, scale / x, not upper)),
        moments=lambda a, scale: (
            np.where(a > 1, scale / (a - 1), INF),
            np.where(a > 2, (scale / (a - 1)) ** 2 / (a - 2), INF),
        ),
        bounds=_from_zero,
        draw=lambda random, shape, scale: scale / random.gamma(shape),
        collapse=lambda shape, scale: (scale, 0.0),
        excludes_zero=True,
        bulk=lambda shape, scale: (scale / shape, scale / shape**1.5),
        standard=lambda shape, scale: (0, scale, (shape, 1)),
        powers=lambda shape, scale: (INF, shape),
    ),
    Family(
        "Beta",
        {"a": "positive", "b": "positive"},
        terms=lambda x, a, b: [Rising(a, b), _one_over_gamma(b), Power(x, a - 1), Power(1 - x, b - 1)],
        tail=lambda upper, x, a, b: _beta_side(upper, a, b, np.log(x), np.log1p(-x)),
        moments=lambda a, b: (quotient(a, a + b), quotient(a * b, (a + b) ** 2 * (a + b + 1))),
        bounds=lambda a, b: (0, 1),
        draw=lambda random, a, b: random.beta(a, b),
        is_rational=True,
    ),
    Family(
        "Weibull",
        {"shape": "positive", "scale": "positive"},
        terms=lambda x, k, scale: [Power(k), Power(scale, -k), Power(x, k - 1), Stretched(x, scale, k)],
        tail=lambda upper, x, shape, scale: _from_upper(upper, -((x / scale) ** shape)),
        moments=_weibull_moments,
        bounds=_from_zero,
        draw=lambda random, shape, scale: scale * random.weibull(shape),
        collapse=lambda shape, scale: (scale, 0.0),
        bulk=lambda shape, scale: (scale, scale / shape),
        standard=lambda shape, scale: (0, scale, (shape, 1)),
    ),
]

FAMILIES = {family.name: family._replace(is_discrete=True) for family in _DISCRETE}
FAMILIES |= {family.name: family for family in _CONTINUOUS}
