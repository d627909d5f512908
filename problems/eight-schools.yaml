title: Eight schools
description: >
  Each school measured what coaching adds to a test score, with a standard error. How much should each
  estimate be pulled towards the others? This one has an exact answer; try --method mcmc beside it.
source: data from Rubin (1981); values from a sum over spread, with the rest integrated by hand
parameters:
  typical: Normal(0, 5)
  spread: HalfCauchy(5)
  gain: {prior: Normal(typical, spread), for: school}
likelihood:
  estimate: Normal(gain[school], error)
observations:
  - {school: A, estimate: 28, error: 15}
  - {school: B, estimate: 8, error: 10}
  - {school: C, estimate: -3, error: 16}
  - {school: D, estimate: 7, error: 11}
  - {school: E, estimate: -1, error: 9}
  - {school: F, estimate: 1, error: 11}
  - {school: G, estimate: 18, error: 10}
  - {school: H, estimate: 12, error: 18}
expect:
  mean(typical): 4.397 +- 0.5
  mean(spread): 3.598 +- 0.5
  mean(gain[A]): 6.212 +- 0.8
