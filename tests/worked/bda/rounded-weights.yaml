title: Rounded measurements
description: >
  An object is weighed five times, to the nearest pound: 10, 10, 12, 11 and 9. Each reading
  says only that the measurement lay within half a pound of it.
source: after Gelman and others, Bayesian Data Analysis, the exercises of chapter 3
parameters:
  mu: Flat()
  sigma: {range: [0, inf], prior: 1/sigma}
likelihood:
  y: Normal(mu, sigma)
observations: [9.5..10.5, 9.5..10.5, 11.5..12.5, 10.5..11.5, 8.5..9.5]
queries:
  - mean(mu)
  - sd(mu)
  - mean(sigma)
  - P(y > 12)
