import numpy as np
from empiricaldist import Pmf

sizes = np.arange(1, 2001)
belief = Pmf(1 / sizes, sizes)
for number in (30, 60, 90):
    belief *= (sizes >= number) / sizes
    belief.normalize()
print(belief.credible_interval(0.9), "mean(N)", belief.mean())
