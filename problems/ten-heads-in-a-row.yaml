title: Ten heads in a row
description: >
  A coin about which you know nothing lands heads ten times. The maximum likelihood estimate
  says that it always will. The posterior leaves room for tails.
source: Laplace's rule of succession; worked by hand
parameters:
  p: Beta(1, 1)
likelihood:
  toss: {heads: p, tails: rest}
observations: {heads: 10}
queries:
  - P(p > 0.9)
expect:
  mle(p): 1
  P(toss == heads): 11/12
  P(p > 0.5): 2047/2048   # 1 - 0.5^11
  evidence: 1/11
