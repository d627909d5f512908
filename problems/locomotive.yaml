title: How many locomotives?
description: >
  A railway numbers its locomotives from 1 to N, and you see number 60.
  With a flat prior, the answer leans on the upper bound: try --set most=2000.
source: Downey, Think Bayes 2, chapter 5
constants: {most: 1000}
parameters:
  N: 1..most
likelihood:
  number: DiscreteUniform(1, N)
observations: [60]
expect:
  mean(N): 333.42
  mode(N): 60
