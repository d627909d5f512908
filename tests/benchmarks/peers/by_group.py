import sys

import numpy as np
import pandas as pd

counts = pd.read_csv(sys.argv[1], dtype="category").value_counts().unstack(fill_value=0)
p = np.linspace(0, 1, 101)[1:-1]
logs = np.outer(counts["heads"], np.log(p)) + np.outer(counts["tails"], np.log1p(-p))
beliefs = np.exp(logs - logs.max(1, keepdims=True))
counts.assign(mean=beliefs @ p / beliefs.sum(1)).to_csv(sys.stdout)
