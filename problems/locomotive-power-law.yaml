title: Locomotives, with a power-law prior
description: >
  Small railways are commoner than large ones. With a prior that says so, and three
  sightings, the upper bound hardly matters: try --set most=1000.
source: Downey, Think Bayes 2, chapter 5
constants: {most: 2000}
parameters:
  N: {values: 1..most, prior: 1/N}
likelihood:
  number: DiscreteUniform(1, N)
observations: [30, 60, 90]
queries:
  - P(N <= 100)
expect:
  mean(N): 133.997
  median(N): 113
  interval(N, 0.9): [91, 243]
