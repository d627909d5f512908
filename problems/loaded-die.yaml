title: A die that favours six
description: >
  Forty-eight made-up rolls. The prior is worth two rolls of each face.
source: the Dirichlet-categorical model; worked by hand
parameters:
  share: {prior: Dirichlet(2), for: 1..6}
likelihood:
  roll: Categorical(share)
observations: {1: 4, 2: 7, 3: 6, 4: 8, 5: 7, 6: 16}
queries:
  - P(share[6] > 1/6)
expect:
  P(roll == 6): 18/60
  mode(share[6]): 17/58
  mean(share[6] - share[1]): 12/60
