import sys

from empiricaldist import Pmf

LIKELIHOOD = {"vanilla": [0.75, 0.5], "chocolate": [0.25, 0.5]}
belief = Pmf.from_seq(["Bowl 1", "Bowl 2"])
for step, line in enumerate(sys.stdin, 1):
    belief *= LIKELIHOOD[line.strip()]
    belief.normalize()
    print(step, line.strip(), *belief.ps, sep=",")
