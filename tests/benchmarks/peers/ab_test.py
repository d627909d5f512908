"""problems/ab-test.yaml, by a million draws."""

import numpy as np
from scipy import stats

random = np.random.default_rng(1)
old, new = (stats.beta(a, b).rvs(10**6, random) for a, b in ((49, 1153), (68, 1115)))
print(np.quantile(new / old - 1, [0.05, 0.95]))
print("P(rate[new] > rate[old])", (new > old).mean())
