import sys

import numpy as np
import pandas as pd
from scipy import stats

rows = pd.read_csv(sys.stdin, sep="[=,]", header=None, usecols=[1, 3], engine="python").to_numpy()
axes = np.ix_(np.linspace(0.9, 1.1, 41), np.linspace(1.9, 2.1, 41), np.linspace(1.9, 2.1, 21))
level, slope, sd = (axis[..., None] for axis in axes)
logs = sum(
    stats.norm.logpdf(y, level + slope * x, sd).sum(-1) for x, y in map(np.transpose, np.array_split(rows, 1000))
)
weights = np.exp(logs - logs.max())
print("mean(slope)", (axes[1] * weights).sum() / weights.sum())
