title: Is the Euro coin fair?
description: >
  Spun on its edge 250 times, a Belgian one-euro coin came up heads 140 times.
source: Downey, Think Bayes 2, chapters 4 and 10, after MacKay
parameters:
  p: linspace(0, 1, 101)
likelihood:
  spin: {heads: p, tails: rest}
observations: {heads: 140, tails: 110}
queries:
  - P(p > 0.5)
expect:
  mode(p): 0.56
  mean(p): 0.5595         # Laplace's rule gives 141/252
  interval(p, 0.9): [0.51, 0.61]
