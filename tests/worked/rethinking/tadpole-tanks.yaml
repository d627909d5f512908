title: Tadpole tanks
description: >
  Survivors in eight made-up tanks, with a varying intercept for each. All ten survived in
  tank 2: how far is that shrunk, and what should be expected of a new tank?
source: after McElreath, Statistical Rethinking, chapter 13
parameters:
  a_bar: Normal(0, 1.5)
  sigma: Exponential(1)
  a: {prior: Normal(a_bar, sigma), for: tank}
likelihood:
  survivors: Binomial(tadpoles, logistic(a[tank]))
observations:
  tank: [1, 2, 3, 4, 5, 6, 7, 8]
  tadpoles: [10, 10, 10, 25, 25, 25, 35, 35]
  survivors: [9, 10, 4, 23, 13, 7, 33, 22]
queries:
  - mean(a_bar)
  - mean(sigma)
  - mean(logistic(a[2]))
  - mean(survivors, tadpoles=10, tank=new)
