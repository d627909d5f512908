title: Four slot machines
description: Thompson sampling plays each machine with the probability that it is the best.
source: after Downey, Think Bayes 2, with made-up data
parameters:
  p: {prior: "Beta(1, 1)", for: machine}
likelihood:
  wins: Binomial(plays, p[machine])
observations:
  machine: [A, B, C, D]
  plays: [10, 12, 5, 2]
  wins: [1, 4, 2, 0]
queries:
  - P(p[C] > max(p[A], p[B], p[D]))
  - P(p[D] > max(p[A], p[B], p[C]))
  - P(wins == 0, machine=C, plays=3)
