"""The bioassay of Gelman and others, Bayesian Data Analysis, section 3.7, by PyMC's default sampler."""

import numpy as np

DOSES, DEATHS = np.array([-0.86, -0.30, -0.05, 0.73]), [0, 1, 3, 5]

if __name__ == "__main__":
    import pymc as pm

    with pm.Model():
        a, b = pm.Uniform("a", -5, 7), pm.Uniform("b", 0, 50)
        pm.Binomial("deaths", 5, logit_p=a + b * DOSES, observed=DEATHS)
        draws = pm.sample(random_seed=1, progressbar=False).posterior
    print("median(-a / b)", float((-draws["a"] / draws["b"]).median()))
    print("mean(b)", float(draws["b"].mean()))
