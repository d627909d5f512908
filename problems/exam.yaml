title: Who passes the exam?
description: >
  A logistic regression on forty made-up students: their hours of study and of sleep, and whether they
  had a tutor. Try --ppc, or -q 'mean(passed, studied=2, slept=5, tutored=0)'.
source: Gauss-Hermite quadrature over the four weights
parameters:
  base: Normal(0, 2)
  w: {prior: Normal(0, 1), for: [study, sleep, tutor]}
likelihood:
  passed: Bernoulli(logistic(base + w[study] * (studied - 6) + w[sleep] * (slept - 7) + w[tutor] * tutored))
observations:
  - {studied: 6, slept: 8, tutored: 0, passed: 0}
  - {studied: 0, slept: 4, tutored: 1, passed: 0}
  - {studied: 2, slept: 6, tutored: 0, passed: 0}
  - {studied: 10, slept: 5, tutored: 1, passed: 1}
  - {studied: 0, slept: 9, tutored: 1, passed: 1}
  - {studied: 7, slept: 8, tutored: 1, passed: 1}
  - {studied: 0, slept: 7, tutored: 1, passed: 0}
  - {studied: 4, slept: 6, tutored: 1, passed: 1}
  - {studied: 12, slept: 5, tutored: 1, passed: 1}
  - {studied: 4, slept: 9, tutored: 1, passed: 1}
  - {studied: 4, slept: 9, tutored: 0, passed: 0}
  - {studied: 1, slept: 5, tutored: 0, passed: 0}
  - {studied: 10, slept: 5, tutored: 1, passed: 1}
  - {studied: 2, slept: 5, tutored: 1, passed: 0}
  - {studied: 6, slept: 6, tutored: 0, passed: 1}
  - {studied: 0, slept: 5, tutored: 0, passed: 0}
  - {studied: 0, slept: 6, tutored: 1, passed: 0}
  - {studied: 10, slept: 9, tutored: 0, passed: 1}
  - {studied: 0, slept: 6, tutored: 0, passed: 0}
  - {studied: 6, slept: 9, tutored: 1, passed: 1}
  - {studied: 5, slept: 7, tutored: 1, passed: 0}
  - {studied: 1, slept: 6, tutored: 1, passed: 0}
  - {studied: 8, slept: 9, tutored: 0, passed: 0}
  - {studied: 9, slept: 6, tutored: 1, passed: 1}
  - {studied: 12, slept: 8, tutored: 1, passed: 1}
  - {studied: 2, slept: 5, tutored: 0, passed: 0}
  - {studied: 12, slept: 9, tutored: 0, passed: 1}
  - {studied: 0, slept: 8, tutored: 0, passed: 0}
  - {studied: 1, slept: 9, tutored: 1, passed: 0}
  - {studied: 7, slept: 4, tutored: 0, passed: 1}
  - {studied: 11, slept: 4, tutored: 1, passed: 1}
  - {studied: 11, slept: 4, tutored: 1, passed: 1}
  - {studied: 9, slept: 7, tutored: 0, passed: 0}
  - {studied: 0, slept: 6, tutored: 0, passed: 0}
  - {studied: 5, slept: 9, tutored: 1, passed: 1}
  - {studied: 10, slept: 5, tutored: 0, passed: 0}
  - {studied: 6, slept: 5, tutored: 1, passed: 1}
  - {studied: 2, slept: 9, tutored: 0, passed: 1}
  - {studied: 8, slept: 5, tutored: 1, passed: 1}
  - {studied: 1, slept: 8, tutored: 0, passed: 0}
queries:
  - P(w[tutor] > 0)
expect:
  mean(w[study]): 0.449 +- 0.02
  sd(w[study]): 0.131 +- 0.02
  mean(w[tutor]): 1.355 +- 0.12
  mean(passed, studied=8, slept=7, tutored=1): 0.864 +- 0.02
