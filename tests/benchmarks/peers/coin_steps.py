import sys

import numpy as np
from empiricaldist import Pmf

chances = np.linspace(0, 1, 101)
belief = Pmf(1.0, chances)
for step, line in enumerate(sys.stdin, 1):
    belief *= chances if line.strip() == "heads" else 1 - chances
    belief.normalize()
    print(step, belief.mean(), belief.std(), belief.max_prob(), *belief.credible_interval(0.9), sep=",")
