"""Counts the labels with pandas, and updates once."""

import sys

import numpy as np
import pandas as pd
from empiricaldist import Pmf

if sys.argv[1:] == ["jsonl"]:
    labels = pd.read_json(sys.stdin, lines=True)["outcome"]
else:
    labels = pd.read_csv(sys.stdin.buffer, header=None, dtype="category")[0]
counts = labels.value_counts()
logs = counts["vanilla"] * np.log([0.75, 0.5]) + counts["chocolate"] * np.log([0.25, 0.5])
belief = Pmf(np.exp(logs - logs.max()), ["Bowl 1", "Bowl 2"])
belief.normalize()
print("P(Bowl 1)", belief["Bowl 1"])
