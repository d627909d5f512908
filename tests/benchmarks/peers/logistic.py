import sys

import numpy as np
from scipy import special, stats

x, y = np.loadtxt((line.replace("x=", "").replace("y=", "") for line in sys.stdin), delimiter=",", unpack=True)
a, b = np.meshgrid(np.linspace(-0.5, 0.5, 200), np.linspace(0.5, 1.5, 200), indexing="ij")
chunks = np.array_split(np.arange(len(x)), 100)
logs = sum(
    stats.bernoulli.logpmf(y[rows], special.expit(a[..., None] + b[..., None] * x[rows])).sum(-1) for rows in chunks
)
weights = np.exp(logs - logs.max())
print("mean(b)", (b * weights).sum() / weights.sum())
