title: Fitting a polynomial
description: >
  Fifteen made-up points on a sine wave, with noise. The prior on the weights keeps the
  curve from chasing that noise. Try --set degree=9, or --set spread=1.
source: ridge regression; values from the normal equations
constants: {degree: 3, spread: 20, noise: 0.2}
parameters:
  w: {prior: Normal(0, spread), for: 0..degree}
likelihood:
  y: Normal(sum(w[j] * x^j, j, 0, degree), noise)
observations:
  - {x: 0.1, y: 0.59}
  - {x: 0.9, y: -0.32}
  - {x: 0.5, y: 0.24}
  - {x: 0.3, y: 0.85}
  - {x: 0.7, y: -1.01}
  - {x: 0, y: -0.11}
  - {x: 1, y: 0.11}
  - {x: 0.2, y: 0.94}
  - {x: 0.6, y: -0.44}
  - {x: 0.8, y: -1.32}
  - {x: 0.4, y: 0.9}
  - {x: 0.05, y: 0.29}
  - {x: 0.95, y: -0.17}
  - {x: 0.45, y: 0.28}
  - {x: 0.75, y: -1.08}
queries:
  - interval(y, x=0.25)
expect:
  mean(w[3]): 23.42927
  mean(y, x=0.25): 1.031859
  sd(y, x=0.25): 0.223584
  log_evidence: -14.71748
