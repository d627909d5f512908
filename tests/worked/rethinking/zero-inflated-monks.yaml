title: Zero-inflated manuscripts
description: >
  A day with no manuscript is either a day off or a working day on which none was finished.
  From 100 made-up days, how often do the monks take the day off?
source: after McElreath, Statistical Rethinking, chapter 12
parameters:
  logit_off: Normal(-1.5, 1)
  log_rate: Normal(1, 0.5)
define:
  off: logistic(logit_off)
  rate: exp(log_rate)
likelihood:
  finished:
    formula: off * (finished == 0) + (1 - off) * pmf(Poisson(rate), finished)
    values: 0..100
observations: {0: 46, 1: 29, 2: 16, 3: 6, 4: 2, 5: 1}
queries:
  - mean(off)
  - mean(rate)
  - P(finished == 0)
  - mean(finished)
  - log_evidence
