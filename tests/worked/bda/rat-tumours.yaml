title: Tumour rates in ten experiments
description: >
  Each experiment's rate comes from Beta(alpha, beta), and is integrated out. The counts are
  modelled on the book's.
source: after Gelman and others, Bayesian Data Analysis, chapter 5
parameters:
  alpha: {range: [0, inf]}
  beta: {range: [0, inf]}
joint_prior: (alpha + beta)^(-5/2)
likelihood:
  tumours: BetaBinomial(rats, alpha, beta)
observations:
  - {tumours: 0, rats: 20}
  - {tumours: 0, rats: 19}
  - {tumours: 1, rats: 20}
  - {tumours: 2, rats: 25}
  - {tumours: 2, rats: 17}
  - {tumours: 5, rats: 46}
  - {tumours: 4, rats: 20}
  - {tumours: 9, rats: 24}
  - {tumours: 16, rats: 52}
  - {tumours: 4, rats: 14}
queries:
  - mean(alpha / (alpha + beta))
  - mean(log(alpha + beta))
  - mean((alpha + 4) / (alpha + beta + 14))  # the last experiment's rate
  - P(tumours == 0, rats=20)
