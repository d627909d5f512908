"""Counts the labels with pandas, and updates once. Takes `--data FILE`, or the kind of its standard input."""

import sys

import numpy as np
import pandas as pd
from empiricaldist import Pmf

source = sys.argv[2] if len(sys.argv) > 2 else sys.stdin.buffer
kind = sys.argv[-1].removesuffix(".gz").rpartition(".")[2]
if kind == "jsonl":
    labels = pd.read_json(source, lines=True)["outcome"]
elif kind == "csv":
    labels = pd.read_csv(source, usecols=["outcome"], dtype="category")["outcome"]
elif kind == "parquet":
    labels = pd.read_parquet(source, columns=["outcome"])["outcome"]
elif kind == "xlsx":
    labels = pd.read_excel(source, usecols=["outcome"])["outcome"]
else:
    labels = pd.read_csv(source, header=None, dtype="category")[0]
counts = labels.value_counts()
logs = counts["vanilla"] * np.log([0.75, 0.5]) + counts["chocolate"] * np.log([0.25, 0.5])
belief = Pmf(np.exp(logs - logs.max()), ["Bowl 1", "Bowl 2"])
belief.normalize()
print("P(Bowl 1)", belief["Bowl 1"])
