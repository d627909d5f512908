"""MODEL DATA DRAWS: prints a posterior mean, and fails unless every bulk and tail ESS is 1,000."""

import os
import sys

import jax
import numpy as np
import numpyro
import pandas as pd
from arviz_stats.base import array_stats
from numpyro import distributions as dist
from numpyro import sample

numpyro.set_host_device_count(4)
jax.config.update("jax_compilation_cache_dir", os.path.abspath("numpyro-cache"))
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
table, draws = pd.read_csv(sys.argv[2]), int(sys.argv[3])


def schools():
    mu, tau = sample("mu", dist.Normal(0, 5)), sample("tau", dist.HalfCauchy(5))
    theta = numpyro.deterministic("theta", mu + tau * sample("z", dist.Normal().expand([len(table)])))
    sample("effect", dist.Normal(theta, table.error.values), obs=table.effect.values)


def logistic():
    predictors = table.drop(columns="y").values
    mu = sample("mu", dist.Normal(0, 2.5).expand([predictors.shape[1]]))
    sample("y", dist.Bernoulli(logits=predictors @ mu), obs=table.y.values)


def logits():
    each = dist.Normal(sample("mu", dist.Normal(0, 2)), sample("tau", dist.HalfNormal(1))).expand([len(table)])
    sample("y", dist.Binomial(table.n.values, logits=sample("t", each)), obs=table.y.values)


def betas():
    mu, size = sample("mu", dist.Beta(1, 1)), sample("size", dist.Gamma(2, 0.05))
    chances = sample("p", dist.Beta(mu * size, (1 - mu) * size).expand([len(table)]))
    sample("y", dist.Binomial(table.n.values, chances), obs=table.y.values)


kernel = numpyro.infer.NUTS(globals()[sys.argv[1]])
chains = numpyro.infer.MCMC(kernel, num_warmup=500, num_samples=draws, num_chains=4, progress_bar=False)
chains.run(jax.random.key(1))
samples = {name: np.asarray(one) for name, one in chains.get_samples(group_by_chain=True).items()}
kinds = ({"method": "bulk"}, {"method": "tail", "prob": (0.05, 0.95)})
least = min(array_stats.ess(one, 0, 1, **kind).min() for one in samples.values() for kind in kinds)
print("least ESS", least, "mean(mu)", samples["mu"].mean((0, 1)).ravel()[0])
sys.exit(int(least < 1000))
