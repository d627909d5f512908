"""MODEL DATA DRAWS: prints a posterior mean, and fails unless every bulk and tail ESS is 1,000."""

import sys

import arviz as az
import pandas as pd
import pymc as pm

model, table, draws = sys.argv[1], pd.read_csv(sys.argv[2]), int(sys.argv[3])
with pm.Model():
    if model == "schools":
        mu, tau = pm.Normal("mu", 0, 5), pm.HalfCauchy("tau", 5)
        theta = pm.Deterministic("theta", mu + tau * pm.Normal("z", shape=len(table)))
        pm.Normal("effect", theta, table.error.values, observed=table.effect.values)
    elif model == "logistic":
        predictors = table.drop(columns="y").values
        mu = pm.Normal("mu", 0, 2.5, shape=predictors.shape[1])
        pm.Bernoulli("y", logit_p=predictors @ mu, observed=table.y.values)
    elif model == "logits":
        logits = pm.Normal("t", pm.Normal("mu", 0, 2), pm.HalfNormal("tau", 1), shape=len(table))
        pm.Binomial("y", table.n.values, logit_p=logits, observed=table.y.values)
    else:
        mu, size = pm.Beta("mu", 1, 1), pm.Gamma("size", 2, 0.05)
        chances = pm.Beta("p", mu * size, (1 - mu) * size, shape=len(table))
        pm.Binomial("y", table.n.values, chances, observed=table.y.values)
    trace = pm.sample(
        draws, tune=500, chains=4, cores=2, random_seed=1, progressbar=False, compute_convergence_checks=False
    )
least = min(float(one.min()) for kind in ("bulk", "tail") for one in az.ess(trace, method=kind).values())
print("least ESS", least, "mean(mu)", trace.posterior.mu.mean(("chain", "draw")).values.ravel()[0])
sys.exit(least < 1000)
