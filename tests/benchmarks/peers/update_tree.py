import sys

from empiricaldist import Pmf

LIKELIHOOD = {"vanilla": [0.75, 0.5], "chocolate": [0.25, 0.5]}


def branch(belief, depth):
    for outcome, likelihood in LIKELIHOOD.items() if depth < int(sys.argv[1]) else ():
        child = belief * likelihood
        chance = child.normalize()
        print("    " * depth, outcome, *(f"{value:.4f}" for value in (chance, *child.ps)))
        branch(child, depth + 1)


branch(Pmf.from_seq(["Bowl 1", "Bowl 2"]), 0)
