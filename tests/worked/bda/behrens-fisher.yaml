title: Two means with unequal variances
description: >
  Made-up measurements of a control group and an exposed one. Each mean has a Student-t
  posterior, and their difference has the Behrens-Fisher distribution.
source: after Gelman and others, Bayesian Data Analysis, the exercises of chapter 3
parameters:
  mu: {prior: Flat(), for: group}
  sigma: {range: [0, inf], prior: 1/sigma, for: group}
likelihood:
  y: Normal(mu[group], sigma[group])
observations:
  group: [control, control, control, control, control, control, exposed, exposed, exposed, exposed, exposed]
  y: [1.02, 0.81, 1.25, 0.97, 1.10, 0.88, 1.31, 1.05, 1.62, 0.94, 1.40]
queries:
  - P(mu[exposed] > mu[control])
  - interval(mu[exposed] - mu[control], 0.95)
  - P(sigma[exposed] > sigma[control])
