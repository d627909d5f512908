"""scipy.stats over a mesh, with the observations in chunks."""

import sys

import numpy as np
from grids import GRIDS
from scipy import stats

grid = GRIDS[sys.argv[1]]
a, b = np.meshgrid(*(np.linspace(*ends, 200) for ends in grid.ranges), indexing="ij")
distribution = grid.scipy(stats, a[..., None], b[..., None])
log_density = distribution.logpmf if hasattr(distribution.dist, "pmf") else distribution.logpdf
data = np.loadtxt(sys.stdin)
logs = sum(log_density(data[start : start + 50]).sum(-1) for start in range(0, len(data), 50))
weights = np.exp(logs - logs.max())
print("mean(a)", (a * weights).sum() / weights.sum())
