title: A binomial with unknown N
description: >
  Five made-up counts of one herd, each of which sees an animal with the same unknown chance.
  How large is the herd, if it is at most 1,000?
source: after Gelman and others, Bayesian Data Analysis, the exercises of chapter 3
parameters:
  N: {values: 1..1000, prior: 1/N}
  theta: Uniform(0, 1)
likelihood:
  seen: Binomial(N, theta)
observations: [31, 38, 29, 35, 40]
queries:
  - P(N > 100)
  - median(N)
  - mean(theta)
  - mean(seen)
  - log_evidence
