import sys

import pandas as pd
import yaml
from empiricaldist import Pmf

with open(sys.argv[1]) as file:
    problem = yaml.load(file, yaml.CSafeLoader)
counts = pd.DataFrame.from_dict(problem["likelihood"], orient="index")
chances = counts.div(counts.sum(axis=1), axis=0)
belief = Pmf(problem["hypotheses"], dtype=float)
for outcome, times in problem["observations"].items():
    belief *= chances[outcome] ** times
belief.normalize()
print("P(h75000)", belief["h75000"])
