import sys

import numpy as np
import pandas as pd
from empiricaldist import Pmf
from scipy import stats

rates, columns = np.linspace(0, 10, 101), {}
for team, goals in (("france", 4), ("croatia", 2)):
    belief = Pmf(stats.gamma.pdf(rates, 1.4) * stats.poisson.pmf(goals, rates), rates)
    belief.normalize()
    columns[team] = belief.choice(10**6)
    columns[f"{team} goals"] = np.random.default_rng(0).poisson(columns[team])
pd.DataFrame(columns).to_csv(sys.stdout, index=False)
