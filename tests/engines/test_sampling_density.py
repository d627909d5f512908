"""The density that the chains follow, and its gradient, against SciPy. Nothing is sampled here."""

import json

import numpy as np
import pytest
from scipy import special, stats

from bayescli.engines.sampling import chains, programs
from bayescli.model.axes import cell_count
from bayescli.model.functions import ARITIES, DATE_PARTS
from tests import oracle
from tests.sampled import MCMC, observations
from tests.support import csv_text

ALL_WHOLE = {"Hypergeometric": (50, 20, 12), "DiscreteUniform": (2, 15)}
LEARNABLE = [name for name in oracle.FAMILIES if name not in ALL_WHOLE]
TRIALS = {"Binomial": (6,), "BetaBinomial": (6,)}
QUICK_TO_COMPILE = {"xla_backend_optimization_level": 0}


class TracedError(BaseException):
    """Gets past the command's own handlers."""


@pytest.fixture
def matches(bayes, monkeypatch):
    def stop(density, *_):
        raise TracedError(density)

    def check(problem, log_density, *arguments, slack=1e-6):
        """`log_density` takes the unknowns in a dictionary."""
        with pytest.raises(TracedError) as caught:
            pytest.fail(bayes.run(problem, *MCMC, *arguments).err)
        (density,) = caught.value.args
        at, random = evaluator(density), np.random.default_rng(1)

        def theirs(z):
            return float(log_density(dict(zip((axis.name for axis in density.axes), at(z)[1], strict=True))))

        first, *others = random.uniform(-0.8, 0.8, (3, density.size))
        constant = at(first)[0] - theirs(first)  # which changes no draw
        for z in others:
            log, _, gradient = at(z)
            assert np.isfinite(log)
            assert log - constant == pytest.approx(theirs(z), rel=1e-9, abs=1e-8)
            assert gradient == pytest.approx(slopes(theirs, z), rel=slack, abs=slack)
            # The last of some shares follows from the others, so it has no row in the Jacobian.
            jacobian = slopes(lambda z: at(z)[1], z)[:, : density.size]
            assert at(z, slope=1)[0] - log == pytest.approx(np.linalg.slogdet(jacobian)[1], abs=1e-6)
        return True

    monkeypatch.setattr(chains, "Fit", stop)
    return check


def evaluator(density):
    jax, graph, size = programs._jax(), density.graph, density.size
    from bayescli.engines.sampling.operations import evaluated

    # Any precision and pull must make a valid change of variables.
    inputs = {"precision": np.full(size, 0.3), "pull": np.full(size, 0.1), "priors": np.ones(len(density.layers))}

    def log_density(z, slope):
        own = inputs | {
            "z": z,
            "slope": slope,
            "supposed": np.zeros(cell_count(density.discrete.shared)),
            "wall": np.full(1, -np.inf),
        }
        outputs = evaluated(graph, own, jax.device_put(graph.data), ["log_density", "values"])
        return outputs["log_density"], outputs["values"]

    compiled = jax.jit(jax.value_and_grad(log_density, has_aux=True), compiler_options=QUICK_TO_COMPILE)

    def at(z, slope=0):
        (log, values), gradient = compiled(z, np.full(1, float(slope)))
        return float(log), np.asarray(values), np.asarray(gradient)

    return at


def slopes(function, z, step=1e-5):
    return np.array([(function(z + move) - function(z - move)) / (2 * step) for move in step * np.eye(len(z))])


class Family:
    """With an unknown, close to a usual value, for each argument that need not be whole."""

    def __init__(self, name):
        self._make, (usual, *_) = oracle.FAMILIES[name]
        self._fixed = TRIALS.get(name, ())
        self.usual = self._make(*self._fixed, *usual[len(self._fixed) :])
        self._centres = {"k": 0.7} | {f"p{at}": value for at, value in enumerate(usual[len(self._fixed) :])}
        self.text = f"{name}({', '.join(map(str, [*self._fixed, *list(self._centres)[1:]]))})"
        self.parameters = "parameters:\n" + "".join(f"  {k}: Normal({v}, 0.05)\n" for k, v in self._centres.items())
        self.is_discrete = hasattr(self.usual, "pmf")

    def law(self, at):
        return self._make(*self._fixed, *(at[name] for name in list(self._centres)[1:]))

    def log_prior(self, at):
        return sum(stats.norm.logpdf(at[name], centre, 0.05) for name, centre in self._centres.items())


@pytest.mark.parametrize("name", [name for name in LEARNABLE if name != "Bernoulli"])
def test_a_family_as_a_likelihood_of_plain_and_censored_values(matches, name):
    family = Family(name)
    plain = family.usual.ppf([0.2, 0.5, 0.5, 0.9]).round(3)
    low, high = family.usual.ppf([0.3, 0.8]).round(3)
    seen = [*plain.tolist(), f"> {high}", f"<= {low}", f">= {high}", f"{low}..{high}", {"likelihood": "k"}]

    def log_density(at):
        law, step = family.law(at), family.is_discrete
        censored = [law.sf(high), law.cdf(low), law.sf(high - step), law.cdf(high) - law.cdf(low - step), at["k"]]
        return family.log_prior(at) + oracle.log_density(law, plain).sum() + np.log(censored).sum()

    problem = f"{family.parameters}likelihood:\n  y: {family.text}\nobservations: {json.dumps(seen)}"
    assert matches(problem, log_density, slack=1e-5)


@pytest.mark.parametrize("name", LEARNABLE)
def test_a_family_as_a_prior_with_unknown_arguments(matches, name):
    family, values = Family(name), np.arange(9)
    prior = f"{{values: 0..8, prior: '{family.text}'}}" if family.is_discrete else family.text

    def log_density(at):
        law = family.law(at)
        if family.is_discrete:
            own = np.log(np.average(stats.norm.pdf(1.7, at["k"] * values, 3), weights=law.pmf(values)))
        else:
            own = law.logpdf(at["u"]) + stats.norm.logpdf(1.7, at["k"] * at["u"], 3)
        return family.log_prior(at) + own

    assert matches(
        f"{family.parameters}  u: {prior}\nlikelihood:\n  y: Normal(k * u, 3)\nobservations: [1.7]", log_density
    )


def test_bernoulli_and_the_families_whose_arguments_are_all_whole(matches):
    problem = """\
parameters:
  p: Beta(2, 3)
  red: {values: 2..15, prior: 'DiscreteUniform(4, 12)'}
  top: {values: 0..12, prior: 'Hypergeometric(50, 20, 12)'}
likelihood:
  drawn: Hypergeometric(20, red, 5)
  rolled: DiscreteUniform(0, top)
  hit: Bernoulli(p^(red / 8) * (1 + top) / 14)
observations: [drawn=2, drawn>2, rolled=3, rolled<=4, hit=1, hit=0, hit=0]
"""
    red, top = np.arange(4, 13)[:, None], np.arange(13)
    drawn, rolled = stats.hypergeom(20, red, 5), stats.randint(0, top + 1)
    weights = stats.hypergeom.pmf(top, 50, 20, 12) * drawn.pmf(2) * drawn.sf(2) * rolled.pmf(3) * rolled.cdf(4)

    def log_density(at):
        hit = at["p"] ** (red / 8) * (1 + top) / 14
        return stats.beta.logpdf(at["p"], 2, 3) + np.log((weights * hit * (1 - hit) ** 2).sum())

    assert matches(problem, log_density)


def test_every_continuous_family_as_a_fixed_prior(matches):
    laws = {name: (make(*usual), usual) for name, (make, (usual, *_)) in oracle.FAMILIES.items()}
    laws = {name: pair for name, pair in laws.items() if hasattr(pair[0].dist, "pdf")}
    priors = "".join(f"  u{name}: {name}({', '.join(map(str, usual))})\n" for name, (_, usual) in laws.items())
    total = " + ".join(f"u{name}" for name in laws)

    def log_density(at):
        own = sum(law.logpdf(at[f"u{name}"]) for name, (law, _) in laws.items())
        return own + stats.norm.logpdf(20, sum(at.values()), 3)

    assert matches(
        f"parameters:\n{priors}  level: Flat()\nlikelihood:\n  y: Normal({total} + level, 3)\nobservations: [20]",
        log_density,
    )


def test_a_cut_prior_is_rescaled_for_each_value_of_its_parent(matches):
    problem = "parameters:\n  m: Normal(1, 2)\n  u: {prior: 'Normal(m, 1.5)', range: [0, 3]}\n"

    def log_density(at):
        cut = stats.truncnorm(-at["m"] / 1.5, (3 - at["m"]) / 1.5, at["m"], 1.5)
        return stats.norm.logpdf(at["m"], 1, 2) + cut.logpdf(at["u"]) + stats.poisson.logpmf(2, at["u"])

    assert matches(problem + "likelihood: {y: Poisson(u)}\nobservations: [2]", log_density)


def test_shares_with_a_categorical_likelihood(matches):
    problem = "parameters:\n  w: {prior: 'Dirichlet(2, 0.7, 3.5)', for: [a, b, c]}\nlikelihood: {y: Categorical(w)}\n"

    def log_density(at):
        shares = [at[f"w[{label}]"] for label in "abc"]
        return stats.dirichlet.logpdf(shares, [2, 0.7, 3.5]) + np.log(shares) @ [3, 1, 5]

    assert matches(problem + "observations: {a: 3, b: 1, c: 5}", log_density)


def test_a_label_for_each_row_is_summed_out(matches):
    y = np.random.default_rng(2).normal(1, 2, 10).round(2)
    problem = "parameters:\n  p: Beta(2, 3)\n  m: Normal(2, 1)\n  z: {values: [0, 1], prior: Bernoulli(p), for: row}\n"
    problem += "likelihood:\n  y: Normal(m * z[row], 1.2)\n" + observations(row=range(10), y=y)

    def log_density(at):
        each = at["p"] * stats.norm.pdf(y, at["m"], 1.2) + (1 - at["p"]) * stats.norm.pdf(y, 0, 1.2)
        return stats.beta.logpdf(at["p"], 2, 3) + stats.norm.logpdf(at["m"], 2, 1) + np.log(each).sum()

    assert matches(problem, log_density)


def test_many_rows_in_groups_that_are_kept_as_sums(matches, bayes):
    random, group = np.random.default_rng(3), np.arange(7500) % 3
    x = random.uniform(0.5, 2, len(group)).round(6)
    y, n = random.normal(group + x, 2).round(6), random.poisson(x)
    problem = "parameters:\n  m: Normal(0, 1)\n  s: LogNormal(0.7, 0.2)\n  a: {prior: 'Normal(m, 1)', for: g}\n"
    problem += "likelihood:\n  y: Normal(a[g] + m * x, s)\n  n: Poisson(s * x)\n"

    def log_density(at):
        a = np.array([at[f"a[{g}]"] for g in range(3)])
        priors = stats.norm.logpdf([at["m"], *(a - at["m"])]).sum() + stats.lognorm.logpdf(at["s"], 0.2, 0, np.exp(0.7))
        return (
            priors
            + (stats.norm.logpdf(y, a[group] + at["m"] * x, at["s"]) + stats.poisson.logpmf(n, at["s"] * x)).sum()
        )

    assert matches(
        problem, log_density, "--data", bayes.write(csv_text(g=group, x=x, y=y, n=n), "rows.csv"), slack=1e-5
    )


# u is between 0.1 and 0.9, and v between 2.1 and 2.9.
FORMULAS = {
    "powers": {
        "exp(u) + log(v) + log2(v) * log10(u) + log1p(u)": lambda u, v: (
            np.exp(u) + np.log(v) + np.log2(v) * np.log10(u) + np.log1p(u)
        ),
        "sqrt(v) + u^v - (u - v)^3 / v + 2^u": lambda u, v: np.sqrt(v) + u**v - (u - v) ** 3 / v + 2**u,
        "sin(u) + cos(v) * tan(u)": lambda u, v: np.sin(u) + np.cos(v) * np.tan(u),
        "logistic(u - v) + logit(u)": lambda u, v: special.expit(u - v) + special.logit(u),
    },
    "corners": {
        "abs(u - v) + min(u, v, 3) * max(u, v, 1)": lambda u, v: v - u + u * v,
        "floor(v) * u + ceil(u) * v + round(v + 0.5) + mod(v, 1)": lambda u, v: 2 * u + v + 3 + v - 2,
        "u if u < v and not v < 1 or u > 5 else v": lambda u, v: u,
        # At the points that are tried, the branch that is not taken has no value and no slope.
        "v * sqrt(u - 0.8) + log(u - 0.8) if u > 0.8 else u * v": lambda u, v: u * v,
    },
    "counting": {
        "gamma(v) + lgamma(u) + factorial(u) + gamma(-u) / 9": lambda u, v: (
            special.gamma(v) + special.gammaln(u) + special.gamma(u + 1) + special.gamma(-u) / 9
        ),
        "choose(v + 3, 2)": lambda u, v: special.binom(v + 3, 2),
        "sum(u^i, i, 1, 4) + prod(1 + v / i, i, 1, 3)": lambda u, v: (
            u + u**2 + u**3 + u**4 + (1 + v) * (1 + v / 2) * (1 + v / 3)
        ),
    },
    "distributions": {
        "pdf(Normal(u, v), 1) + pmf(Poisson(v), 2)": lambda u, v: stats.norm.pdf(1, u, v) + stats.poisson.pmf(2, v),
        "cdf(Normal(0, v), u) + sf(Gamma(v, 2), u)": lambda u, v: stats.norm.cdf(u / v) + stats.gamma.sf(2 * u, v),
        "cdf(Beta(2, 3), u) + sf(StudentT(4, u, 1), v)": lambda u, v: stats.beta.cdf(u, 2, 3) + stats.t.sf(v - u, 4),
    },
}


def test_every_function_is_in_a_formula():
    texts = " " + " ".join(text for formulas in FORMULAS.values() for text in formulas)
    assert {name for name in ARITIES if f" {name}(" not in texts} == set(DATE_PARTS)


@pytest.mark.parametrize("kind", FORMULAS)
def test_formula_functions(matches, kind):
    problem = "parameters:\n  u: Uniform(0.1, 0.9)\n  v: Uniform(2.1, 2.9)\nlikelihood:\n"
    problem += "".join(f"  y{at}: Normal({text}, 2)\n" for at, text in enumerate(FORMULAS[kind]))
    problem += observations(**{f"y{at}": [0.3] for at in range(len(FORMULAS[kind]))})

    def log_density(at):
        return stats.norm.logpdf(0.3, [one(**at) for one in FORMULAS[kind].values()], 2).sum()

    assert matches(problem, log_density)
