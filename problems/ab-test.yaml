title: Which page sells more?
description: >
  Made-up visitors saw one of two pages. Each page has its own rate of sales.
source: the beta-binomial model; the probability is from SciPy's quadrature
parameters:
  rate: {prior: Beta(1, 1), for: page}
likelihood:
  sales: Binomial(visitors, rate[page])
observations:
  - {page: old, visitors: 1200, sales: 48}
  - {page: new, visitors: 1181, sales: 67}
queries:
  - P(rate[new] > rate[old])
  - interval(rate[new] / rate[old] - 1)
expect:
  mean(rate[new]): 68/1183
  P(rate[new] > rate[old]): 0.971244
