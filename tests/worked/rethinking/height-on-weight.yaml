title: Height on centred weight
description: >
  Twelve made-up adults, in kilograms and centimetres. The log-normal prior says that the
  heavier are taller on average.
source: after McElreath, Statistical Rethinking, chapter 4
constants: {centre: 45}
parameters:
  a: Normal(178, 20)
  b: LogNormal(0, 1)
  sigma: Uniform(0, 50)
define:
  mu: a + b * (weight - centre)
likelihood:
  height: Normal(mu, sigma)
observations:
  weight: [47.8, 36.5, 31.9, 53.0, 41.3, 62.9, 38.2, 55.5, 34.9, 54.4, 49.9, 33.7]
  height: [152, 141, 139, 158, 147, 166, 150, 168, 147, 163, 153, 145]
queries:
  - mean(b)
  - sd(b)
  - mean(sigma)
  - mean(mu, weight=50)
  - sd(height, weight=50)
  - log_evidence
